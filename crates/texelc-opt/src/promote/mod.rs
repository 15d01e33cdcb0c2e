//! Turns allocas into values: scalar replacement of aggregates, and then SSA construction.
//!
//! An alloca qualifies if its address serves only plain loads, stores and copies at known offsets.
//! [`split`] first rewrites those as accesses of single scalars. The alloca is then cut wherever an
//! access starts or ends, and [`rename`] makes each slice a variable of its own.

mod phis;
mod rename;
mod split;

use texelc_ir::{
    BlockId, CastOp, EntityRef, Flags, Flow, FunctionBuilder, InstId, Intrinsic, Op, Ordering,
    Pool, TypeId, Types, Value, refill,
};

/// The most bytes in a copy or a fill that is taken apart.
const COPY_BYTES: u64 = 1024;
/// An array with variable indices becomes selects if it has at most this many bytes, each access
/// chooses among at most this many places, and all accesses together among at most this many. Each
/// place costs one or two instructions, against some hundred cycles for a load from scratch memory.
const ARRAY_BYTES: u32 = 1024;
const CHOICES: u64 = 64;
const ALL_CHOICES: u64 = 768;
/// A written array also holds a register for each word.
const WRITTEN_ARRAY_BYTES: u32 = 256;

/// A pointer into an alloca: `offset` plus some multiple of `step`.
#[derive(Clone, Copy)]
struct Address {
    object: u32,
    offset: i32,
    /// 0 if the offset is all.
    step: u32,
}

#[derive(Clone, Copy, Default)]
struct Object {
    size: u32,
    stays: bool,
    is_read: bool,
    /// Some store has a value that is no constant, or a variable index.
    is_computed: bool,
    /// The places that the accesses with variable indices choose among.
    choices: u64,
    /// Some access is not of an `i1`.
    holds_more_than_flags: bool,
    /// Some access is not of one scalar at a known offset.
    needs_split: bool,
}

#[derive(Default)]
struct Analysis {
    /// For each instruction, its place among the addresses, or [`NONE`].
    numbers: Vec<u32>,
    addresses: Vec<Address>,
    objects: Vec<Object>,
    /// The loads, stores, copies and fills that touch an alloca, in reverse post order.
    accesses: Vec<(BlockId, InstId)>,
}

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Buffers {
    analysis: Analysis,
    rename: rename::Buffers,
}

#[inline(never)]
pub fn promote(b: &mut FunctionBuilder, buffers: &mut Buffers, takes_arrays: bool) -> bool {
    let (count, (blocks, pool)) = (b.block_count(), b.split());
    let is_alloca = |&id: &InstId| matches!(pool[id].op, Op::Alloca { .. });
    if !blocks[..count].iter().any(|block| block.body.iter().any(is_alloca)) {
        return false;
    }
    let (flow, analysis) = (b.flow(), &mut buffers.analysis);
    analysis.run(b, &flow, takes_arrays);
    let splits = analysis.objects.iter().any(|object| !object.stays && object.needs_split);
    if splits {
        split::split(b, analysis);
        analysis.run(b, &flow, false);
    }
    rename::rename(b, &flow, analysis, &mut buffers.rename) || splits
}

/// Arithmetic, which is most of a function, does not.
#[inline(always)]
fn may_take_address(op: Op) -> bool {
    !matches!(
        op,
        Op::Binary(_)
            | Op::FNeg
            | Op::FCmp(_)
            | Op::ExtractElement
            | Op::Call(Intrinsic::Fma | Intrinsic::SBufferLoad)
    )
}

fn gcd(x: u32, y: u32) -> u32 {
    if y == 0 { x } else { gcd(y, x % y) }
}

impl Analysis {
    fn run(&mut self, b: &mut FunctionBuilder, flow: &Flow, takes_arrays: bool) {
        refill(&mut self.numbers, b.inst_count(), NONE);
        self.addresses.clear();
        self.objects.clear();
        self.accesses.clear();
        let (blocks, mut pool) = b.split();
        for &block in &flow.order {
            for &id in &blocks[block.index()].body {
                if may_take_address(pool[id].op) && !pool.is_replaced(id) {
                    let (numbers, mut all) = (&self.numbers[..], NONE);
                    pool.refresh_and_visit(id, |arg| {
                        all &= numbers.get(arg.index()).unwrap_or(&NONE)
                    });
                    if all != NONE || matches!(pool[id].op, Op::Alloca { .. }) {
                        self.visit(&pool, block, id);
                    }
                }
            }
        }
        for &block in &flow.order {
            for &id in blocks[block.index()].phis.iter().chain(&blocks[block.index()].terminator) {
                pool.refresh_and_visit(id, |arg| self.escape(arg));
            }
        }
        for object in self.objects.iter_mut().filter(|object| object.choices > 0) {
            let most = if object.is_computed { WRITTEN_ARRAY_BYTES } else { ARRAY_BYTES };
            object.stays |= object.is_read
                && (!takes_arrays || object.size > most || object.choices > ALL_CHOICES);
        }
    }

    #[inline]
    fn address(&self, value: Value) -> Option<Address> {
        self.addresses.get(*self.numbers.get(value.index())? as usize).copied()
    }

    fn set_address(&mut self, id: InstId, address: Address) {
        self.numbers[id.index()] = self.addresses.len() as u32;
        self.addresses.push(address);
    }

    /// The address, if it leads into an alloca that is promoted.
    fn promoted(&self, value: Value) -> Option<Address> {
        self.address(value).filter(|address| !self.objects[address.object as usize].stays)
    }

    fn escape(&mut self, value: Value) {
        if let Some(address) = self.address(value) {
            self.objects[address.object as usize].stays = true;
        }
    }

    #[inline(never)]
    fn visit(&mut self, pool: &Pool, block: BlockId, id: InstId) {
        let (inst, args, module) = (&pool[id], pool.args(id), pool.module);
        if let Op::Alloca { size, .. } = inst.op {
            self.set_address(id, Address { object: self.objects.len() as u32, offset: 0, step: 0 });
            return self.objects.push(Object { size, ..Object::default() });
        }
        let is_plain = |access: texelc_ir::Access| {
            access.ordering == Ordering::NotAtomic && !inst.flags.contains(Flags::VOLATILE)
        };
        match (inst.op, args) {
            (Op::PtrAdd { stride }, &[pointer, index]) => {
                let moved =
                    self.address(pointer).and_then(|address| match module.signed_of(index) {
                        Some(index) => {
                            let bytes = index.checked_mul(stride.into())?.try_into().ok()?;
                            Some(Address { offset: address.offset.checked_add(bytes)?, ..address })
                        }
                        None => Some(Address { step: gcd(address.step, stride), ..address }),
                    });
                return match moved {
                    Some(moved) => self.set_address(id, moved),
                    None => self.escape(pointer),
                };
            }
            (Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), &[pointer])
                if module.types.scalar(inst.ty) == inst.ty =>
            {
                return self.numbers[id.index()] = self.numbers[pointer.index()];
            }
            (Op::Load(access), &[pointer]) if is_plain(access) => {
                self.access(&module.types, pointer, inst.ty, None)
            }
            (Op::Store(access), &[value, pointer]) if is_plain(access) => {
                self.escape(value);
                self.access(&module.types, pointer, pool.ty(value), Some(value));
            }
            (
                Op::Call(Intrinsic::MemCpy | Intrinsic::MemMove | Intrinsic::MemSet),
                &[to, from, bytes, is_volatile],
            ) => {
                let is_small = module.bits_of(bytes).is_some_and(|bytes| bytes <= COPY_BYTES)
                    && module.bits_of(is_volatile) == Some(0);
                for (pointer, is_read) in [(to, false), (from, true)] {
                    let Some(address) = self.address(pointer) else { continue };
                    let object = &mut self.objects[address.object as usize];
                    object.stays |= !is_small || address.step != 0;
                    (object.needs_split, object.is_computed) = (true, true);
                    object.is_read |= is_read;
                    object.holds_more_than_flags = true;
                }
            }
            _ => return args.iter().for_each(|&arg| self.escape(arg)),
        }
        self.accesses.push((block, id));
    }

    #[inline(always)]
    fn access(&mut self, types: &Types, pointer: Value, ty: TypeId, stored: Option<Value>) {
        let Some(address) = self.address(pointer) else { return };
        let object = &mut self.objects[address.object as usize];
        let is_scalar = types.bits(ty) != 0 && types.scalar(ty) == ty;
        object.needs_split |= !is_scalar || address.step != 0;
        object.is_read |= stored.is_none();
        object.holds_more_than_flags |= ty != TypeId::I1;
        object.is_computed |=
            stored.is_some_and(|value| value.as_const().is_none() || address.step != 0);
        if !is_scalar {
            // The elements of a vector of `i1` share bytes.
            types.for_each_scalar(ty, 0, &mut |scalar, _| {
                object.stays |= !types.bits(scalar).is_multiple_of(8)
            });
        }
        if let Some(steps) = object.size.checked_div(address.step) {
            let places = u64::from(steps) + 1;
            object.choices += if places > CHOICES + 1 {
                ALL_CHOICES + 1
            } else {
                places * u64::from(types.scalar_count(ty).max(1))
            };
        }
    }
}
