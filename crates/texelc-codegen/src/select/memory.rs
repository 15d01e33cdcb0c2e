//! Scalar, buffer, global and scratch accesses.

use super::descriptors::Descriptors;
use super::operands::{Copied, joined};
use super::{Operands, Selector};
use crate::machine::{InstFlags, Operand, OperandKind, Pseudo, Register, Temp, fits_scalar_load};
use crate::scalar::{Access, AccessFlags, Action, Class, Op, Space, Value, VectorMemory, low_bits};
use smallvec::SmallVec;
use texelc_isa::Opcode::{self, *};
use texelc_isa::hsa::Field;
use texelc_isa::{Feature, Flags, Generation, Modifiers, OperandType, cache};

/// The words of a load or store that no instruction covers yet.
pub(super) struct Words {
    pub left: u32,
    first_part: usize,
}

impl Words {
    /// The first word left, and how many follow it without a gap.
    pub fn next_run(&self) -> (u32, u32) {
        let first = self.left.trailing_zeros();
        (first, (self.left >> first).trailing_ones())
    }
}

/// The last word of a descriptor for all of memory on GFX6 and GFX7: any valid data format.
const ADDR64_FORMAT: u32 = 0xf000;
/// The bit of that word for addresses of the host's process, which HSA hands out.
const HOST_TRANSLATION: u32 = 1 << 24;

const TYPED_LOADS: [Opcode; 4] = [
    tbuffer_load_format_x,
    tbuffer_load_format_xy,
    tbuffer_load_format_xyz,
    tbuffer_load_format_xyzw,
];

impl Selector<'_> {
    #[inline(never)]
    pub(super) fn memory(&mut self, value: Value, access: Access) {
        match access.space {
            Space::Lds => self.lds(value, access),
            Space::Scratch => self.scratch(value, access),
            _ if self.graph[value].class == Class::Scalar => self.scalar_load(value, access),
            _ => self.vector_memory(value, access),
        }
    }

    /// For an access that is one instruction: the opcode and the words that it returns.
    pub(super) fn single_opcode(&self, value: Value, access: Access) -> Option<(Opcode, u32)> {
        match access.action {
            Action::Load | Action::Store => None,
            Action::Single { opcode, results } => Some((opcode, results.into())),
            Action::Atomic { opcodes, .. }
                if self.graph[value].used_parts == 0 && access.least_words == 0 =>
            {
                Some((opcodes[1], 0))
            }
            Action::Atomic { opcodes, results } => Some((opcodes[0], results.into())),
        }
    }

    pub(super) fn words_of(&mut self, value: Value, access: Access) -> Words {
        let data = &self.graph.args(value)[access.space.address_args()..];
        let stored =
            data.iter().rev().fold(0, |mask, &word| mask << 1 | u32::from(word != Value::ABSENT));
        let left = stored | self.graph[value].used_parts | low_bits(access.least_words.into());
        Words { left, first_part: self.define_tuple(value, 32 - left.leading_zeros()) }
    }

    /// Takes `count` words from `first` on as done, and for a load appends their registers.
    pub(super) fn cover(
        &mut self,
        words: &mut Words,
        first: u32,
        count: u32,
        defs: Option<&mut Operands>,
        is_scalar: bool,
    ) {
        if let Some(defs) = defs {
            let (start, first_temp) = (defs.len(), self.out.temps.len() as u32);
            self.push_new(defs, count, is_scalar);
            defs[start] = joined(defs[start], start > 0);
            let mut wanted = words.left >> first & low_bits(count);
            while wanted != 0 {
                let index = wanted.trailing_zeros();
                self.state.parts[words.first_part + (first + index) as usize] =
                    Temp(first_temp + index).into();
                wanted &= wanted - 1;
            }
        }
        words.left &= !(low_bits(count) << first);
    }

    /// A VGPR with `value + constant`.
    pub(super) fn vgpr_plus(&mut self, value: Value, constant: u32) -> Operand {
        let (base, addend) = (self.defined(value), Operand::constant(constant));
        match base.kind {
            _ if constant == 0 => self.in_vgpr(base),
            OperandKind::Constant => {
                self.in_vgpr(Operand::constant(base.value.wrapping_add(constant)))
            }
            _ => self.remembered(Copied::Sum(value, constant), |this| {
                this.vector(v_add_nc_u32, [addend, base])
            }),
        }
    }

    /// A load that may be replayed after a page fault must leave its address as it was.
    pub(super) fn replay_flags(&self) -> InstFlags {
        if self.target.has(Feature::Xnack) { InstFlags::EARLY_CLOBBER } else { InstFlags::empty() }
    }

    /// Pushes a uniform 64-bit address.
    pub(super) fn push_scalar_address(&mut self, sources: &mut Operands, address: &[Value]) {
        let is_it = |&(low, high): &(Value, u32)| {
            low == address[0] && self.graph.constant(address[1]) == Some(high)
        };
        match self.graph.short_pointers.iter().position(is_it) {
            Some(index) => sources
                .extend([self.word(address[0]), joined(self.state.address_highs[index], true)]),
            None => self.push_sgprs(sources, address),
        }
    }

    fn scalar_load(&mut self, value: Value, access: Access) {
        let args = self.graph.args(value);
        let is_buffer = access.space == Space::Buffer;
        let opcodes = match is_buffer {
            true => [
                s_buffer_load_dword,
                s_buffer_load_dwordx2,
                s_buffer_load_dwordx4,
                s_buffer_load_dwordx8,
                s_buffer_load_dwordx16,
            ],
            false => {
                [s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16]
            }
        };
        // The policy is a vector load's. A scalar load has two of the temporal hint's three bits.
        let policy = match self.target.generation() {
            _ if !is_buffer => 0,
            Generation::Gfx12 => access.cache & !0b100,
            Generation::Gfx6 | Generation::Gfx7 => 0,
            _ => access.cache & (cache::GLC | cache::DLC),
        };
        let mut words = self.words_of(value, access);
        let arguments = self.argument_words(args, access);
        // Past its end a buffer reads zeros, but other memory may fault (*scalar-overshoot*).
        let may_overshoot = is_buffer && self.target.generation() >= Generation::Gfx8;
        while words.left != 0 {
            let (first, _) = words.next_run();
            let left = words.left >> first;
            let is_worthwhile = |log2: &usize| {
                let (count, wanted) = (1 << log2, left & low_bits(1 << log2));
                let is_argument = first + count <= arguments;
                (4 * wanted.count_ones() >= 3 * count || is_argument && count == 4 && wanted > 3)
                    && (may_overshoot || is_argument || left >> (count - 1) != 0)
            };
            let log2 = (0..opcodes.len()).rev().find(is_worthwhile).unwrap_or(0);
            let (mut defs, mut sources) = (Operands::new(), Operands::new());
            let offset = access.offset + 4 * first as i32;
            let (register, offset) = if is_buffer {
                self.push_sgprs(&mut sources, &args[..4]);
                self.scalar_offset(args[5], offset as u32)
            } else {
                self.push_scalar_base(&mut sources, args, offset)
            };
            sources.push(register);
            self.cover(&mut words, first, 1 << log2, Some(&mut defs), true);
            let flags = self.replay_flags();
            let inst = self.emit(opcodes[log2], &defs, &sources);
            inst.modifiers = Modifiers::NONE.with_offset(offset as i32).with_cache(policy);
            (inst.flags, inst.effects) = (flags, access.effects(false));
        }
    }

    /// Pushes the base of a scalar load, and gives what [`Self::scalar_offset`] makes of the rest.
    ///
    /// The hardware drops the two low bits of each term, where only their sum is sure to have none. So
    /// a term that may have some is added to the base first, as is a negative one.
    fn push_scalar_base(
        &mut self,
        sources: &mut Operands,
        address: &[Value],
        mut offset: i32,
    ) -> (Operand, u32) {
        let (mut variable, mut addends) = (address[2], SmallVec::<[_; 2]>::new());
        if !self.graph.possible_bits(variable).is_multiple_of(4) {
            addends.push([self.in_sgpr(self.defined(variable)), Operand::constant(0)]);
            variable = Value::ZERO;
        }
        if offset < 0 || offset % 4 != 0 {
            addends.push([offset, offset >> 31].map(|word| Operand::constant(word as u32)));
            offset = 0;
        }
        if addends.is_empty() {
            self.push_scalar_address(sources, &address[..2]);
        } else {
            let base = [0, 1].map(|index| self.in_sgpr(self.defined(address[index])));
            let add = |sum, addend| self.sum64(sum, addend, false, true);
            let [low, high] = addends.into_iter().fold(base, add);
            sources.extend([low, joined(high, true)]);
        }
        self.scalar_offset(variable, offset as u32)
    }

    /// If a load reads a kernel's arguments, how many words of those lie from its address on.
    fn argument_words(&self, address: &[Value], access: Access) -> u32 {
        let Some(launch) = &self.abi.info.launch else { return 0 };
        let Some(first) = launch.user_sgpr(Field::KernargPointer) else { return 0 };
        let is_half = |half: u16| {
            self.graph[address[usize::from(half)]].op == Op::Argument(Register::sgpr(first + half))
        };
        match u32::try_from(access.offset) {
            Ok(offset) if is_half(0) && is_half(1) && address[2..] == [Value::ZERO] => {
                launch.kernarg_bytes.saturating_sub(offset) / 4
            }
            _ => 0,
        }
    }

    /// A scalar load's offset register, or an absent one, and its immediate offset.
    fn scalar_offset(&mut self, variable: Value, offset: u32) -> (Operand, u32) {
        let fits = fits_scalar_load(self.target.generation(), offset, variable != Value::ZERO)
            && (variable == Value::ZERO || offset.is_multiple_of(4));
        let constant = Operand::constant(offset);
        match (variable, fits) {
            (Value::ZERO, true) => (Operand::ABSENT, offset),
            (Value::ZERO, false) => (self.in_sgpr(constant), 0),
            (_, true) => (self.in_sgpr(self.word(variable)), offset),
            (_, false) => {
                let register = self.in_sgpr(self.word(variable));
                (self.scalar(s_add_i32, [register, constant]), 0)
            }
        }
    }

    fn vector_memory(&mut self, value: Value, access: Access) {
        let (address, data) = self.graph.args(value).split_at(access.space.address_args());
        let family = VectorMemory::of(access.space, self.target);
        if let Some((opcode, results)) = self.single_opcode(value, access) {
            let mut defs = Operands::new();
            self.push_new(&mut defs, results, false);
            self.define_all(value, &defs);
            return self.vector_access(opcode, access, address, data, &mut defs);
        }
        let mut words = self.words_of(value, access);
        while words.left != 0 {
            let (first, run) = words.next_run();
            let run = run.min(self.widest_access(access, first));
            let count = if run == 3 && !self.target.has(Feature::CiInsts) { 2 } else { run };
            let (is_store, mut defs) = (access.action == Action::Store, Operands::new());
            self.cover(&mut words, first, count, (!is_store).then_some(&mut defs), false);
            let stored = if is_store { &data[first as usize..][..count as usize] } else { data };
            let formats = [access.formats[count as usize - 1]; 4];
            let piece = Access { offset: access.offset + 4 * first as i32, formats, ..access };
            let opcode = if formats[0] == 0 {
                family.opcode(is_store, 4 * count)
            } else {
                TYPED_LOADS[count as usize - 1]
            };
            self.vector_access(opcode, piece, address, stored, &mut defs);
        }
    }

    /// The most words that one instruction may move, from the word `first` on.
    fn widest_access(&self, access: Access, first: u32) -> u32 {
        let target = self.target;
        if access.space != Space::Flat || access.flags.contains(AccessFlags::WHOLE) {
            4
        } else if target.generation() < Generation::Gfx9 && self.abi.info.scratch.sets_flat_base() {
            // *flat-scratch-width*
            1
        } else if target.has(Feature::LdsMisalignedBug) && !target.has(Feature::CuMode) {
            // *lds-misaligned*
            (1 << (access.align | (4 * first) | 16).trailing_zeros()) / 4
        } else {
            4
        }
    }

    fn vector_access(
        &mut self,
        opcode: Opcode,
        access: Access,
        address: &[Value],
        data: &[Value],
        defs: &mut Operands,
    ) {
        let (mut sources, mut descriptors) = (Operands::new(), Descriptors::default());
        let family = VectorMemory::of(access.space, self.target);
        let mut modifiers = match access.space {
            Space::Buffer => {
                self.buffer_address(&mut sources, address, access.offset as u32, &mut descriptors)
            }
            _ => self.global_address(&mut sources, family, address, access.offset),
        };
        let returns_old = !data.is_empty() && !defs.is_empty();
        modifiers = modifiers
            .with_cache(access.cache | if returns_old { cache::GLC } else { 0 })
            .with_format(access.formats[0]);
        if returns_old && family == VectorMemory::Buffer {
            self.push_tied(&mut sources, data);
        } else if access.flags.contains(AccessFlags::INTO_LDS) {
            // Only the opcodes that always go there have no flag for it.
            modifiers.flags.set(Flags::LDS, !opcode.reads_m0(self.target));
            self.set_m0(self.defined(data[0]));
        } else if access.flags.contains(AccessFlags::STATUS) {
            modifiers = modifiers.with(Flags::TFE);
            self.push_status_zeros(&mut sources, defs.len() as u32, defs.len() as u32 - 1);
        } else {
            self.push_vgprs(&mut sources, data);
        }
        let flags =
            if data.is_empty() { self.replay_flags() } else { self.without_helpers(&mut sources) };
        let flags = self.waterfall(defs, &mut sources, &descriptors, flags) | access.inst_flags();
        let inst = self.emit(opcode, defs, &sources);
        (inst.flags, inst.modifiers, inst.effects) =
            (flags, modifiers, access.effects(!data.is_empty()));
    }

    fn buffer_address(
        &mut self,
        sources: &mut Operands,
        address: &[Value],
        offset: u32,
        descriptors: &mut Descriptors,
    ) -> Modifiers {
        let (index, variable, scalar_offset) = (address[4], address[5], address[6]);
        let field = if self.target.generation() >= Generation::Gfx12 { 0x7f_ffff } else { 0xfff };
        let mut modifiers = Modifiers::NONE.with_offset((offset & field) as i32);
        let has_offset = variable != Value::ZERO || offset > field;
        modifiers.flags.set(Flags::IDXEN, index != Value::ABSENT);
        modifiers.flags.set(Flags::OFFEN, has_offset);
        match (index != Value::ABSENT, has_offset) {
            (false, false) => sources.push(Operand::ABSENT),
            (true, false) => sources.push(self.vgpr(index)),
            (false, true) => sources.push(self.vgpr_plus(variable, offset & !field)),
            (true, true) => {
                let (index, offset) =
                    (self.own_vgpr(self.word(index)), self.vgpr_plus(variable, offset & !field));
                sources.extend([index, joined(self.own_vgpr(offset), true)]);
            }
        }
        self.push_descriptor(sources, &address[..4], descriptors);
        let word = self.defined(scalar_offset);
        match self.target.has(Feature::RestrictedSoffset) {
            true if word == Operand::constant(0) => sources.push(Operand::fixed(Register::NULL, 1)),
            false if self.is_inline(word, OperandType::B32) => sources.push(word),
            _ => self.push_descriptor(sources, &[scalar_offset], descriptors),
        }
        modifiers
    }

    fn global_address(
        &mut self,
        sources: &mut Operands,
        family: VectorMemory,
        address: &[Value],
        offset: i32,
    ) -> Modifiers {
        let field = match family {
            // Lowering gives it no negative offset that does not fit.
            VectorMemory::Global if offset < 0 => !0,
            VectorMemory::Flat => 0,
            _ => low_bits(self.target.global_offset_bits()).cast_signed(),
        };
        let (excess, modifiers) =
            ((offset & !field).cast_unsigned(), Modifiers::NONE.with_offset(offset & field));
        let variable = address.get(2).copied().unwrap_or(Value::ZERO);
        let is_scalar = address[..2].iter().all(|&word| self.graph[word].class == Class::Scalar);
        let fits =
            || excess == 0 || self.graph.possible_bits(variable).checked_add(excess).is_some();
        if family == VectorMemory::Global && is_scalar && fits() {
            sources.push(self.vgpr_plus(variable, excess));
            self.push_scalar_address(sources, &address[..2]);
            return modifiers;
        }
        let (mut pointer, zero) =
            ([0, 1].map(|index| self.defined(address[index])), Operand::constant(0));
        let constant = [excess, (offset >> 31).cast_unsigned()].map(Operand::constant);
        for addend in
            [[self.defined(variable), zero], constant].into_iter().filter(|it| it[0] != zero)
        {
            pointer = self.sum64(pointer, addend, false, false);
        }
        sources.extend([self.own_vgpr(pointer[0]), joined(self.own_vgpr(pointer[1]), true)]);
        if family != VectorMemory::Buffer {
            sources.push(Operand::ABSENT);
            return modifiers;
        }
        let translation = if self.abi.info.launch.is_some() { HOST_TRANSLATION } else { 0 };
        for (index, word) in (0..).zip([0, 0, 0, ADDR64_FORMAT | translation]) {
            let word = self
                .remembered(Copied::Addr64(index), |this| this.fresh_sgpr(Operand::constant(word)));
            sources.push(joined(word, index > 0));
        }
        sources.push(zero);
        modifiers.with(Flags::ADDR64)
    }

    fn scratch(&mut self, value: Value, access: Access) {
        let (address, data) = (self.graph.arg(value, 0), &self.graph.args(value)[1..]);
        let mut words = self.words_of(value, access);
        while words.left != 0 {
            let (first, run) = words.next_run();
            let (count, offset) = (run.min(4), access.offset as u32 + 4 * first);
            let bytes = if access.short_bytes > 0 { access.short_bytes.into() } else { 4 * count };
            let (base, offset) = match address {
                Value::ZERO => (Operand::ABSENT, offset),
                _ => (self.vgpr_plus(address, offset & !0x3ff), offset & 0x3ff),
            };
            let (is_store, mut defs) = (access.action == Action::Store, Operands::new());
            let mut sources =
                Operands::from_slice(&[base, Operand::constant(offset), Operand::constant(bytes)]);
            if is_store {
                self.push_vgprs(&mut sources, &data[first as usize..][..count as usize]);
            }
            self.cover(&mut words, first, count, (!is_store).then_some(&mut defs), false);
            let flags = if is_store { InstFlags::empty() } else { self.replay_flags() };
            let inst = self.emit(
                if is_store { Pseudo::ScratchStore } else { Pseudo::ScratchLoad },
                &defs,
                &sources,
            );
            (inst.flags, inst.effects) = (flags | access.inst_flags(), access.effects(is_store));
            inst.modifiers = Modifiers::NONE.with_cache(access.cache);
        }
    }
}
