//! Joins the loads, and the stores, of neighbouring bytes and halves in global memory into those of
//! words, which the code generator joins further. The word need not be aligned.

use crate::effects::{Freedom, freedom};
use crate::origins::address_operands;
use rustc_hash::FxHashMap;
use texelc_ir::address_space::{CONSTANT, GLOBAL};
use texelc_ir::{
    Access, BinaryOp, CastOp, Flags, FunctionBuilder, InstId, Op, Ordering, Type, TypeId, Value,
};

/// A load or a store of one or two bytes.
#[derive(Clone, Copy)]
struct Piece {
    /// Pieces may be joined only if these are equal.
    base: Value,
    period: u32,
    is_store: bool,
    flags: Flags,

    offset: i64,
    size: i64,
    position: usize,
    id: InstId,
}

/// It needs blocks without replaced instructions.
pub fn join_short_accesses(b: &mut FunctionBuilder) -> bool {
    for &block in &b.flow().order {
        let accesses =
            b[block].body.iter().filter(|&&id| matches!(b[id].op, Op::Load(_) | Op::Store(_)));
        if accesses.filter(|&&id| piece(b, id, 0).is_some()).nth(1).is_none() {
            continue;
        }
        let mut groups = FxHashMap::<_, Vec<Piece>>::default();
        for piece in pieces(b, &b[block].body) {
            groups
                .entry((piece.base, piece.period, piece.is_store, piece.flags.bits()))
                .or_default()
                .push(piece);
        }
        // Each word is made where its first load or its last store stands.
        let mut words = FxHashMap::<usize, &[Piece]>::default();
        let mut is_joined = vec![false; b[block].body.len()];
        for group in groups.values_mut() {
            group.sort_by_key(|piece| piece.offset);
            let is_written_twice =
                |pair: &[Piece]| pair[0].is_store && pair[0].offset + pair[0].size > pair[1].offset;
            let mut rest = if group.windows(2).any(is_written_twice) { &[] } else { &group[..] };
            while !rest.is_empty() {
                let Some(word) = first_word(rest) else {
                    rest = &rest[1..];
                    continue;
                };
                let positions = word.iter().map(|piece| piece.position);
                positions.clone().for_each(|position| is_joined[position] = true);
                words.extend(
                    if word[0].is_store { positions.max() } else { positions.min() }
                        .map(|at| (at, word)),
                );
                rest = &rest[word.len()..];
            }
        }
        if words.is_empty() {
            continue;
        }
        b.block = block;
        for (position, id) in std::mem::take(&mut b[block].body).into_iter().enumerate() {
            b.offset = b[id].offset;
            match words.get(&position) {
                Some(word) => access_word(b, word),
                None if is_joined[position] => {}
                None => b[block].body.push(id),
            }
        }
    }
    false
}

/// A period ends wherever moving a load up, or a store down, could change what is read or written.
fn pieces(b: &FunctionBuilder, body: &[InstId]) -> Vec<Piece> {
    let (mut found, mut load_period, mut store_period, mut last_stored) = (Vec::new(), 1, 0, None);
    for (position, &id) in body.iter().enumerate() {
        let own = piece(b, id, position);
        let is_invariant = b[id].flags.contains(Flags::INVARIANT);
        let stored = own.filter(|piece| piece.is_store).map(|piece| (piece.base, piece.flags));
        load_period += u32::from(freedom(b, id) == Freedom::None);
        if freedom(b, id) < Freedom::Share && (stored.is_none() || stored != last_stored) {
            (store_period, last_stored) = (store_period + 1, stored);
        }
        let period = if stored.is_some() {
            store_period
        } else if is_invariant {
            0
        } else {
            load_period
        };
        found.extend(own.map(|piece| Piece { period, ..piece }));
    }
    found
}

fn piece(b: &FunctionBuilder, id: InstId, position: usize) -> Option<Piece> {
    let (inst, types) = (&b[id], &b.module.types);
    let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
    let is_store = matches!(inst.op, Op::Store(_));
    let bits = types.bits(if is_store { b.ty(b.arg(id, 0)) } else { inst.ty });
    matches!(bits, 8 | 16).then_some(())?;
    let pointer = b.arg(id, address_operands(inst.op).start);
    let is_plain = access.ordering == Ordering::NotAtomic && !inst.flags.contains(Flags::VOLATILE);
    if !is_plain || !matches!(types.address_space(b.ty(pointer)), Some(GLOBAL | CONSTANT)) {
        return None;
    }
    let (base, offset) = match b.definition(pointer) {
        Some((step, Op::PtrAdd { stride: 1 }))
            if let Some(offset @ ..0x4000_0000) = b.signed_of(b.arg(step, 1)) =>
        {
            (b.arg(step, 0), offset)
        }
        _ => (pointer, 0),
    };
    let flags = inst.flags - Flags::RANGE;
    Some(Piece { base, period: 0, is_store, flags, offset, size: (bits / 8).into(), position, id })
}

/// The first pieces, if they fill a word exactly.
fn first_word(sorted: &[Piece]) -> Option<&[Piece]> {
    let mut end = sorted[0].offset;
    for (count, piece) in (1..).zip(sorted) {
        end = (piece.offset == end).then_some(end + piece.size)?;
        if end - sorted[0].offset >= 4 {
            return (end - sorted[0].offset == 4).then(|| &sorted[..count]);
        }
    }
    None
}

fn access_word(b: &mut FunctionBuilder, word: &[Piece]) {
    let Piece { base, offset: start, flags, is_store, id: first, .. } = word[0];
    let (Op::Load(access) | Op::Store(access)) = b[first].op else { return };
    let access = Access { align_log2: access.align_log2.min(2), ..access };
    let bytes = b.bits(TypeId::I64, start as u64);
    let pointer = b.ptr_add(base, bytes, 1);
    // A vector of equal pieces is what the code generator packs best.
    let size = word.iter().fold(2, |size, piece| piece.size.min(size));
    let lane = b.module.types.intern(Type::Int(8 * size as u32));
    let lanes = b.vector_type(lane, 4 / size as u32);
    if is_store {
        let mut whole = b.undef(lanes);
        for piece in word {
            let own = b.vector_type(lane, (piece.size / size) as u32);
            let value = b.cast(CastOp::Bitcast, b.arg(piece.id, 0), own);
            for index in 0..(piece.size / size) as u32 {
                let part = if own == lane { value } else { b.extract(value, index) };
                whole = b.insert(whole, part, ((piece.offset - start) / size) as u32 + index);
            }
        }
        b.push(Op::Store(access), TypeId::VOID, flags, &[whole, pointer]);
        return;
    }
    let whole = b.push(Op::Load(access), TypeId::I32, flags, &[pointer]);
    for piece in word {
        let (amount, own) = (
            b.i32(8 * (piece.offset - start) as u32),
            b.module.types.intern(Type::Int(8 * piece.size as u32)),
        );
        let shifted = b.binary(BinaryOp::LShr, whole, amount);
        let bits = b.cast(CastOp::Trunc, shifted, own);
        let value = b.cast(CastOp::Bitcast, bits, b[piece.id].ty);
        b.replace(piece.id, value);
    }
}
