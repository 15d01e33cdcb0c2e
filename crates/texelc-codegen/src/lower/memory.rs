//! Addresses, loads and stores.

use super::{Inst, Lowerer, Pair, Words};
use crate::scalar::{
    Access, AccessFlags, Action, Class, Kind, MAX_OFFSET, Marks, Node, Op, Space, Value,
    VectorMemory,
};
use crate::types::{Type, is_aggregate, leaves};
use crate::{Error, Result};
use texelc_ir::{self as ir, Flags, Intrinsic, Ordering, address_space};
use texelc_isa::Opcode::*;
use texelc_isa::{Feature, Generation};

/// Words that one node moves.
const MAX_WORDS: usize = 16;
/// The longest copy that is unrolled.
const MAX_COPY_BYTES: u64 = 4096;

/// Where an access goes, before its action is known.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The address, and padding.
    words: [Value; 7],
    pub access: Access,
}

impl Place {
    #[inline(always)]
    pub fn new(space: Space, address: &[Value], offset: u32) -> Place {
        let (action, flags, offset) = (Action::Load, AccessFlags::empty(), offset as i32);
        let access = Access {
            space,
            action,
            flags,
            offset,
            align: 4,
            cache: 0,
            formats: [0; 4],
            least_words: 0,
            short_bytes: 0,
            is_gds: false,
        };
        let words =
            std::array::from_fn(|index| address.get(index).copied().unwrap_or(Value::ABSENT));
        Place { words, access }
    }

    #[inline(always)]
    pub fn address(&self) -> &[Value] {
        &self.words[..self.access.space.address_args()]
    }

    /// The place of a structure's member.
    fn member(&self, offset: u64) -> Place {
        Place { access: self.at(offset as u32, self.access.action), ..*self }
    }

    /// The access, `bytes` further on.
    fn at(&self, bytes: u32, action: Action) -> Access {
        let align = 1 << (self.access.align | bytes).trailing_zeros();
        Access { offset: self.access.offset + bytes as i32, align, action, ..self.access }
    }
}

impl Lowerer<'_> {
    fn global_place(&mut self, space: Space, mut base: Pair) -> Place {
        let (mut variable, mut offset) = (Value::ZERO, 0);
        let least = VectorMemory::of(space, self.target).least_offset(self.target);
        if let Some([inner, addend]) = self.addends(base)
            && let Some(constant) = self.constant_of(addend)
            && (least.into()..MAX_OFFSET.into()).contains(&constant.cast_signed())
        {
            (base, offset) = (inner, constant as u32);
        }
        if space == Space::Global
            && let Some([inner, [addend, Value::ZERO]]) = self.addends(base)
        {
            let (addend, more) = self.b.peel_offset(addend, false);
            (base, variable, offset) = (inner, addend, offset.wrapping_add(more));
        }
        Place::new(space, &[base[0], base[1], variable], offset)
    }

    pub(super) fn space_of(&self, pointer: ir::Value) -> u32 {
        self.ty(pointer).address_space().unwrap_or(address_space::FLAT)
    }

    /// The place that `words` give as a pointer into `space`.
    pub(super) fn place(&mut self, space: u32, words: &[Value], align: u32) -> Result<Place> {
        use address_space::*;
        let mut place = match space {
            GLOBAL | CONSTANT => self.global_place(Space::Global, [words[0], words[1]]),
            FLAT if self.target.has(Feature::Flat) => {
                self.global_place(Space::Flat, [words[0], words[1]])
            }
            FLAT => {
                return Err(self.lacks("flat addressing; a pointer to memory needs `addrspace(1)`"));
            }
            CONSTANT_32BIT => {
                let ((low, offset), high) = (
                    self.b.peel_offset(words[0], false),
                    self.b.word(self.abi.settings.address_high_bits),
                );
                Place::new(Space::Global, &[low, high, Value::ZERO], offset)
            }
            // Its offset is split off once the frame is laid out.
            PRIVATE => Place::new(Space::Scratch, &[words[0]], 0),
            LOCAL => {
                let (base, offset) = match self.target.generation() {
                    Generation::Gfx6 => self.b.peel_checked_offset(words[0]),
                    _ => self.b.peel_offset(words[0], true),
                };
                Place::new(Space::Lds, &[base], offset)
            }
            REGION => {
                self.require_gds()?;
                let place = self.place(LOCAL, words, align)?;
                Place { access: Access { is_gds: true, ..place.access }, ..place }
            }
            BUFFER_FAT => {
                self.buffer_place(&words[1..], Value::ABSENT, words[0], Value::ZERO, false)
            }
            _ => {
                return Err(Error::unsupported(format!("memory in address space {space} is not supported"))
                    .with_remedy("use address space 1 (global), 2 (GDS), 3 (LDS), 4 or 6 (constant), 5 (scratch) or 7 (buffer)"));
            }
        };
        place.access.align = align;
        let graph = &mut *self.b.graph;
        if place.access.space == Space::Global
            && matches!(
                graph[place.words[0]],
                Node { op: Op::Argument(_), class: Class::Scalar, .. }
            )
            && let Some(high) = graph.constant(place.words[1])
            && !graph.short_pointers.contains(&(place.words[0], high))
            && graph.short_pointers.len() < graph.arguments.len()
        {
            graph.short_pointers.push((place.words[0], high));
        }
        if space == LOCAL {
            let known =
                self.b.graph.possible_bits(place.words[0]) | place.access.offset as u32 | 16;
            place.access.align = align.max(1 << known.trailing_zeros());
        }
        let is_invariant =
            matches!(space, CONSTANT | CONSTANT_32BIT) || self.flags.contains(Flags::INVARIANT);
        let is_unwritten = is_invariant || self.flags.contains(Flags::NOCLOBBER);
        place.access.flags.set(AccessFlags::INVARIANT, is_invariant);
        place
            .access
            .flags
            .set(AccessFlags::SCALAR, is_unwritten && place.access.space == Space::Global);
        Ok(place)
    }

    fn accessed_place(
        &mut self,
        pointer: ir::Value,
        access: ir::Access,
        is_store: bool,
    ) -> Result<Place> {
        let words = self.homes.words(pointer);
        let words: [Value; 5] =
            std::array::from_fn(|index| *words.get(index).unwrap_or(&Value::ABSENT));
        let mut place = self.place(self.space_of(pointer), &words, access.align())?;
        let (space, is_volatile) = (place.access.space, self.flags.contains(Flags::VOLATILE));
        if is_volatile {
            place.access.flags = AccessFlags::VOLATILE;
        } else if access.ordering > Ordering::Unordered {
            place.access.flags = AccessFlags::ALONE | AccessFlags::ORDERED;
        }
        if space == Space::Flat && access.ordering >= Ordering::Unordered {
            place.access.flags |= AccessFlags::WHOLE | AccessFlags::ALONE;
        }
        if place.access.align < 4
            && self.options.takes_unaligned()
            && space == Space::Global
            && !self.is_launch_pointer(place.address())
        {
            place.access.align = 4;
            // The scalar unit ignores an address's lowest bits.
            place.access.flags -= AccessFlags::SCALAR;
        }
        place.access.cache = match space {
            Space::Lds => 0,
            // No other lane sees it, so it has no scope.
            Space::Scratch => self.hinted(0, is_volatile, is_store),
            _ => self.access_policy(access, is_store),
        };
        if (space, is_store, place.access.cache) == (Space::Global, false, 0)
            && place.access.flags.is_empty()
            && access.align() >= 4
        {
            place.access.flags = AccessFlags::PLAIN;
        }
        Ok(place)
    }

    pub(super) fn load(&mut self, inst: &Inst, access: ir::Access) -> Result<()> {
        let (place, types) =
            (self.accessed_place(inst.operands[0], access, false)?, &self.module.types);
        self.before_ordered(&place, access, false);
        if is_aggregate(types, self.function[inst.id].ty) {
            let mut words = Words::new();
            for (ty, offset) in leaves(types, self.function[inst.id].ty) {
                let ty = Type::of(types, ty);
                let raw = self.read(&place.member(offset), ty.bits().div_ceil(8));
                words.extend(self.unpack_raw(ty, &raw));
            }
            self.define(inst, &words);
        } else {
            self.read_result(inst, &place);
        }
        self.after_ordered(&place, access);
        Ok(())
    }

    /// Defines a scalar or a vector as what lies at `place`.
    pub(super) fn read_result(&mut self, inst: &Inst, place: &Place) {
        let (ty, count) = (inst.ty, inst.ty.words());
        if place.access.align >= 4 && ty.bits() == 32 * count as u32 && count <= MAX_WORDS {
            let node = self.load_words(place, 0, count as u32);
            return self.define_parts(inst, node);
        }
        let words = self.read(place, ty.bits().div_ceil(8));
        self.define_raw(inst, &words);
    }

    /// A load of aligned words, `position` bytes on, still without its parts.
    #[inline(always)]
    fn load_words(&mut self, place: &Place, position: u32, count: u32) -> Value {
        let least_words =
            if place.access.flags.contains(AccessFlags::ALONE) { count as u8 } else { 0 };
        self.access(
            Access { least_words, ..place.at(position, Action::Load) },
            place.address(),
            &[],
        )
    }

    pub(super) fn store(&mut self, inst: &Inst, access: ir::Access) -> Result<()> {
        let (value, types) = (inst.operands[0], &self.module.types);
        let (place, all) =
            (self.accessed_place(inst.operands[1], access, true)?, self.words(value));
        self.before_ordered(&place, access, true);
        let ty = self.ty(value);
        if ty.bits() == 32 * all.len() as u32
            && !is_aggregate(types, self.module.type_of(self.function, value))
        {
            self.write(&place, &all, ty.bits() / 8);
            return Ok(());
        }
        let mut rest = &all[..];
        for (ty, offset) in leaves(types, self.module.type_of(self.function, value)) {
            let (ty, leaf) = (Type::of(types, ty), rest);
            rest = &leaf[ty.words()..];
            let mut words = self.pack_raw(ty, Words::from_slice(&leaf[..ty.words()]));
            if let Some(last) = words.last_mut().filter(|_| !ty.bits().is_multiple_of(8)) {
                *last = self.b.zero_extend(*last, ty.bits() % 32);
            }
            self.write(&place.member(offset), &words, ty.bits().div_ceil(8));
        }
        Ok(())
    }

    /// Adds a memory node. One with data, or that is ordered, is kept.
    pub(super) fn access(
        &mut self,
        mut access: Access,
        address: &[Value],
        data: &[Value],
    ) -> Value {
        // So it is never taken for an access to the same address in LDS.
        if access.is_gds {
            access.flags =
                access.flags & AccessFlags::AWAITED | AccessFlags::ALONE | AccessFlags::ORDERED;
        }
        let op = Op::Memory(self.b.graph.accesses.push(access));
        let mut joined = Words::new();
        let args = if data.is_empty() {
            address
        } else {
            address.iter().chain(data).for_each(|&word| joined.push(word));
            &joined
        };
        let node = self.b.unique(op, Kind::Tuple, args);
        self.b.graph.accessors.push(node);
        if !data.is_empty() || access.flags.contains(AccessFlags::ORDERED) {
            self.b.graph[node].marks |= Marks::ROOT;
        }
        node
    }

    /// An access of one or two bytes, `position` bytes on.
    fn short(&self, place: &Place, position: u32, bytes: u32, is_store: bool) -> Access {
        let opcode = match place.access.space {
            Space::Scratch => {
                let action = if is_store { Action::Store } else { Action::Load };
                return Access { short_bytes: bytes as u8, ..place.at(position, action) };
            }
            Space::Lds => [[ds_read_u8, ds_read_u16], [ds_write_b8, ds_write_b16]]
                [usize::from(is_store)][bytes as usize - 1],
            space => VectorMemory::of(space, self.target).opcode(is_store, bytes),
        };
        place.at(position, Action::Single { opcode, results: (!is_store).into() })
    }

    /// The short accesses for what is not whole aligned words: their positions and sizes.
    fn short_pieces(place: &Place, bytes: u32) -> impl Iterator<Item = (u32, u32)> + use<> {
        let (start, size) =
            if place.access.align >= 4 { (bytes & !3, 2) } else { (0, place.access.align) };
        let positions = std::iter::successors(Some(start), move |position| Some(position + size));
        positions
            .take_while(move |&position| position < bytes)
            .map(move |position| (position, size.min(bytes - position)))
    }

    pub(super) fn read(&mut self, place: &Place, mut bytes: u32) -> Words {
        let (mut words, skew) = (Words::new(), place.access.offset as u32 % 4);
        if place.access.align < 4
            && place.access.flags.contains(AccessFlags::SCALAR)
            && (skew == 0 || skew + bytes <= 4)
            && self.is_launch_pointer(place.address())
        {
            let access = Access { offset: place.access.offset & !3, align: 4, ..place.access };
            words = self.read(&Place { access, ..*place }, skew + bytes);
            words.iter_mut().for_each(|word| *word = self.b.shift(v_lshrrev_b32, *word, 8 * skew));
            return words;
        }
        if place.access.align >= 4 {
            // The rest of an aligned word is always there to be read.
            if place.access.flags.contains(AccessFlags::SCALAR) {
                bytes = bytes.next_multiple_of(4);
            }
            for position in (0..bytes & !3).step_by(4 * MAX_WORDS) {
                let count = ((bytes - position) / 4).min(MAX_WORDS as u32);
                let node = self.load_words(place, position, count);
                self.b.add_parts(node, count);
                words.extend((0..count).map(|index| node.part(index)));
            }
        }
        for (position, size) in Self::short_pieces(place, bytes) {
            let mut access = self.short(place, position, size, false);
            access.least_words = 1;
            let node = self.access(access, place.address(), &[]);
            words.extend(self.parts(node, 1));
            if let (offset @ 1.., [.., word, piece]) = (8 * (position % 4), &mut words[..]) {
                let shifted = self.b.shift(v_lshlrev_b32, *piece, offset);
                *word = self.b.alu(v_or_b32, &[*word, shifted]);
                words.pop();
            }
        }
        words
    }

    pub(super) fn write(&mut self, place: &Place, words: &[Value], bytes: u32) {
        let whole = if place.access.align >= 4 { bytes as usize / 4 } else { 0 };
        for (position, data) in (0..).step_by(4 * MAX_WORDS).zip(words[..whole].chunks(MAX_WORDS)) {
            self.access(place.at(position, Action::Store), place.address(), data);
        }
        for (position, size) in Self::short_pieces(place, bytes) {
            let data = self.bits_from(words[position as usize / 4], 8 * (position % 4), 8 * size);
            self.access(self.short(place, position, size, true), place.address(), &[data]);
        }
    }

    /// `memcpy`, `memmove` and `memset`. All is read before anything is written.
    pub(super) fn block_transfer(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Result<()> {
        let operands = inst.operands;
        let Some(bytes) = self.module.bits_of(operands[2]).filter(|&bytes| bytes <= MAX_COPY_BYTES)
        else {
            return Err(Error::limit(format!(
                "llvm.{} needs a constant length of at most {MAX_COPY_BYTES} bytes",
                intrinsic.name()
            ))
            .with_remedy("write it as a loop"));
        };
        if self.immediate(inst, 3) != 0 {
            self.flags |= Flags::VOLATILE;
        }
        let mut place_of = |pointer: ir::Value, is_store| {
            let low_bits = self.b.graph.possible_bits(self.word_at(pointer, 0)) | 4;
            let align_log2 = low_bits.trailing_zeros().max(self.flags.transfer_align().ilog2());
            let (ordering, scope) = (Ordering::NotAtomic, ir::Scope::System);
            let access = ir::Access { align_log2: align_log2 as u8, ordering, scope };
            self.accessed_place(pointer, access, is_store)
        };
        let to = place_of(operands[0], true)?;
        let words = if intrinsic == Intrinsic::MemSet {
            let byte = self.b.zero_extend(self.operand(inst, 1), 8);
            Words::from_elem(
                self.b.alu_imm(v_mul_lo_u32, byte, 0x0101_0101),
                bytes.div_ceil(4) as usize,
            )
        } else {
            let from = place_of(operands[1], false)?;
            self.read(&from, bytes as u32)
        };
        self.write(&to, &words, bytes as u32);
        Ok(())
    }
}
