//! Vector ALU instructions, with operands that the encodings can hold.

use super::Selector;
use super::operands::{Copied, joined};
use crate::machine::{Inst, InstFlags, Operand, OperandFlags, OperandKind, Register};
use crate::scalar::{Class, Mods, Op, Value};
use smallvec::SmallVec;
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Flags, Form, Generation, Modifiers, OperandType};

const SIGNS: OperandFlags = OperandFlags::NEG.union(OperandFlags::ABS);

fn is_wide(ty: OperandType) -> bool {
    matches!(ty, OperandType::B64 | OperandType::I64 | OperandType::F64)
}

/// What one instruction has put on the constant bus.
#[derive(Default)]
struct Bus {
    used: [Option<(OperandKind, u32, bool)>; 3],
    count: usize,
    has_literal: bool,
}

impl Bus {
    /// Takes the operand if it is there already or there is room.
    fn take(&mut self, operand: Operand, limit: usize) -> bool {
        // A double's upper word is another literal than the same bits as a word.
        let is_upper = operand.kind == OperandKind::Constant && operand.has(OperandFlags::HIGH);
        let key = Some((operand.kind, operand.value, is_upper));
        if self.used.contains(&key) {
            return true;
        }
        let is_literal = operand.kind != OperandKind::Temp;
        if self.count >= limit || is_literal && self.has_literal {
            return false;
        }
        self.used[self.count] = key;
        self.count += 1;
        self.has_literal |= is_literal;
        true
    }
}

impl Selector<'_> {
    /// How much a VGPR with this scalar source of `user` would save: most if there is one already,
    /// and otherwise by how often the next nodes read the source beside another scalar.
    fn worth_of_copy(&self, user: Value, index: usize) -> (bool, usize, u32) {
        const AHEAD: usize = 24;
        let (graph, source) = (self.graph, self.graph.arg(user, index));
        let needs_it = |&next: &Value| {
            let scalars = graph.args(next).iter().filter(|&&arg| graph[arg].class == Class::Scalar);
            graph[next].uses > 0
                && graph[next].class != Class::Scalar
                && graph.args(next).contains(&source)
                && scalars.count() > 1
        };
        let later = std::iter::successors(graph.next(user), |&node| graph.next(node));
        let near = later.take(AHEAD).filter(needs_it).count();
        (self.has_vgpr_copy(self.word(source)), near, graph[source].uses)
    }

    #[inline(never)]
    pub(super) fn vector_alu(&mut self, value: Value, opcode: Opcode) {
        let mods = self.graph[value].mods;
        let mut args = self.graph.args(value).iter().copied();
        let (mut sources, mut count) = ([Operand::ABSENT; 7], 0);
        for (index, &ty) in opcode.src_types().iter().enumerate() {
            let Some(arg) = args.next() else { break };
            let mut operand = if ty == OperandType::LaneMask {
                self.mask_in_register(arg)
            } else {
                self.defined(arg)
            };
            if ty.is_16_bit() && operand.kind == OperandKind::Constant {
                operand.value &= 0xffff;
                if !self.target.has(Feature::Insts16Bit) {
                    // An inline float would be 32 bits wide, and assemblers make one of any match.
                    operand = self.in_sgpr(operand);
                }
            }
            if (mods.neg | mods.abs) != 0 {
                operand.flags.set(OperandFlags::NEG, mods.neg >> index & 1 != 0);
                operand.flags.set(OperandFlags::ABS, mods.abs >> index & 1 != 0);
            }
            sources[count] = operand;
            count += 1;
            if is_wide(ty)
                && let Some(high) = args.next()
            {
                sources[count] = joined(self.defined(high), true);
                count += 1;
            }
        }
        let sources = &mut sources[..count];
        if matches!(opcode, v_mul_f32 | v_mad_f32 | v_fma_f32)
            && sources[..2].iter().all(|&it| it.temp().is_some() && !self.is_vgpr(it))
            && self.target.generation() < Generation::Gfx10
        {
            // The second one goes to a VGPR, which had better serve as often as it can.
            // In a product of two matrices, copies of the first one's words need the fewest VGPRs.
            let [first, second] = [0, 1].map(|index| self.graph[self.graph.arg(value, index)].uses);
            if first == second || self.worth_of_copy(value, 0) >= self.worth_of_copy(value, 1) {
                sources.swap(0, 1);
            }
        }
        if opcode.src_types().first() == Some(&OperandType::F16) {
            self.read_high_halves(value, opcode, sources);
        } else if opcode == v_fma_f32
            && self.graph.widens_halves
            && v_fma_mix_f32.is_available(self.target)
            && let halves @ 1.. = self.read_mixed(value, sources)
        {
            let result = self.new_vgpr();
            let inst = self.emit_with(v_fma_mix_f32, &[result], sources, mods);
            inst.modifiers = inst.modifiers.with_op_sel_hi(halves);
            return self.define(value, result);
        } else if self.target.has(Feature::Sdwa) && self.alu_on_fields(value, opcode, sources) {
            return;
        }
        match opcode.def_type() {
            Some(OperandType::LaneMask) => {
                let mask = self.new_mask();
                self.emit_with(opcode, &[mask], sources, mods);
                self.define(value, mask);
                self.state.places[value].within_exec =
                    if self.in_whole_wave { 0 } else { self.exec_epoch };
            }
            Some(ty) if is_wide(ty) || opcode.has_carry_out() || opcode.reads_vcc() => {
                self.uncommon_alu(value, opcode, sources, args.next());
            }
            _ => {
                let result = self.new_vgpr();
                self.emit_with(opcode, &[result], sources, mods);
                self.define(value, result);
            }
        }
    }

    /// An operation with a 64-bit result, a second result, or `vcc` as an implied last argument.
    fn uncommon_alu(
        &mut self,
        value: Value,
        opcode: Opcode,
        sources: &mut [Operand],
        vcc: Option<Value>,
    ) {
        let mut defs = super::Operands::new();
        self.push_new(&mut defs, 1 + u32::from(opcode.def_type().is_some_and(is_wide)), false);
        if opcode.has_carry_out() {
            defs.push(self.new_mask());
        }
        let mut sources: SmallVec<[Operand; 7]> = SmallVec::from_slice(sources);
        if let Some(vcc) = vcc {
            sources.push(self.mask_in_register(vcc).pinned(Register::VCC));
        }
        let must_not_overlap = matches!(opcode, v_mad_u64_u32 | v_mad_i64_i32)
            && self.target.has(Feature::MadIntraFwdBug);
        let inst = self.emit_with(opcode, &defs, &mut sources, self.graph[value].mods);
        inst.flags.set(InstFlags::EARLY_CLOBBER, must_not_overlap);
        self.define_all(value, &defs);
    }

    pub(super) fn emit_vector(
        &mut self,
        opcode: Opcode,
        defs: &[Operand],
        sources: &mut [Operand],
    ) {
        self.emit_with(opcode, defs, sources, Mods::NONE);
    }

    /// A 32-bit vector operation into a new register.
    pub(super) fn vector<const N: usize>(
        &mut self,
        opcode: Opcode,
        mut sources: [Operand; N],
    ) -> Operand {
        let result = self.new_vgpr();
        self.emit_vector(opcode, &[result], &mut sources);
        result
    }

    /// Each 64-bit source is two joined operands.
    #[inline]
    fn emit_with(
        &mut self,
        mut opcode: Opcode,
        defs: &[Operand],
        sources: &mut [Operand],
        mods: Mods,
    ) -> &mut Inst {
        let mut with_carry = [defs[0], Operand::ABSENT];
        let mut defs = defs;
        if matches!(opcode, v_add_nc_u32 | v_sub_nc_u32) && !self.target.has(Feature::AddNoCarry) {
            opcode = if opcode == v_add_nc_u32 { v_add_co_u32 } else { v_sub_co_u32 };
            with_carry[1] = self.new_mask();
            if sources
                .iter()
                .any(|&source| source.temp().is_none() && !self.is_inline(source, OperandType::B32))
            {
                with_carry[1] = with_carry[1].pinned(Register::VCC);
            }
            defs = &with_carry;
        }
        let mut count = sources.len();
        if !self.surely_fit(opcode, sources) {
            let has_output_mods = mods.clamp || mods.omod != 0;
            match self.with_literal_form(opcode, sources).filter(|_| !has_output_mods) {
                Some(short) => opcode = short,
                None => count = self.fit_sources(opcode, defs, sources, has_output_mods),
            }
        }
        let inst = self.emit(opcode, defs, &sources[..count]);
        inst.modifiers = Modifiers::NONE.with_omod(mods.omod);
        inst.modifiers.flags.set(Flags::CLAMP, mods.clamp);
        inst
    }

    /// Whether the sources are single registers or zeros, with few enough SGPRs.
    #[inline(always)]
    fn surely_fit(&self, opcode: Opcode, sources: &[Operand]) -> bool {
        let mut sgprs = 0;
        for &source in sources {
            match source.kind {
                _ if source.has(OperandFlags::JOINED) => return false,
                OperandKind::Temp => sgprs += u8::from(!self.is_vgpr(source)),
                OperandKind::Constant if source.value == 0 => {}
                _ => return false,
            }
        }
        sgprs == 0
            || opcode != v_div_scale_f32 && sgprs <= opcode.bus_room(Form::E64, self.target).values
    }

    /// Before GFX10, only these forms of a multiply-add hold a literal.
    fn with_literal_form(&self, opcode: Opcode, sources: &mut [Operand]) -> Option<Opcode> {
        if opcode != v_mad_f32
            || opcode.bus_room(Form::E64, self.target).literal
            || sources.iter().any(|s| s.has(SIGNS))
        {
            return None;
        }
        let is_literal = |source: Operand| {
            source.kind == OperandKind::Constant && !self.is_inline(source, OperandType::F32)
        };
        let is_free =
            |source: Operand| self.is_vgpr(source) || self.is_inline(source, OperandType::F32);
        let [a, b, c] = sources.try_into().ok()?;
        let (short, a, b) = [(a, b), (b, a)].into_iter().find_map(|(a, b)| match is_free(a) {
            true if is_literal(c) && self.is_vgpr(b) => Some((v_madak_f32, a, b)),
            true if is_literal(b) && self.is_vgpr(c) => Some((v_madmk_f32, a, b)),
            _ => None,
        })?;
        (sources[0], sources[1]) = (a, b);
        Some(short)
    }

    /// Moves to registers the sources that the constant bus cannot carry. Returns how many
    /// operands remain, as a 64-bit inline constant takes one.
    fn fit_sources(
        &mut self,
        opcode: Opcode,
        defs: &[Operand],
        sources: &mut [Operand],
        is_long: bool,
    ) -> usize {
        let types = opcode.src_types();
        let room = opcode.bus_room(Form::E64, self.target);
        let limit = room.values as usize;
        let takes_literal = room.literal || !is_long && self.is_short(opcode, defs, sources);
        let mut bus = Bus::default();
        if let Some(&mask) = sources
            .last()
            .filter(|_| opcode.reads_vcc() || types.last() == Some(&OperandType::LaneMask))
        {
            bus.take(mask, limit);
        }
        // The first source of v_div_scale must be the very operand that it repeats.
        let limit = if matches!(opcode, v_div_scale_f32 | v_div_scale_f64) { 0 } else { limit };

        let (mut read, mut written) = (0, 0);
        for &ty in types {
            let source = sources[read];
            read += 1;
            if is_wide(ty) {
                let pair =
                    self.fit_pair([source, sources[read]], ty, &mut bus, limit, room.literal);
                read += 1;
                for operand in pair.into_iter().flatten() {
                    sources[written] = operand;
                    written += 1;
                }
                continue;
            }
            let is_packed = matches!(ty, OperandType::PackedB16 | OperandType::PackedF16);
            sources[written] = match source.kind {
                _ if ty == OperandType::LaneMask || self.is_vgpr(source) => source,
                // Generations disagree on the high half of a packed inline constant.
                OperandKind::Constant
                    if self.is_inline(source, ty) && (!is_packed || source.value == 0) =>
                {
                    source
                }
                OperandKind::Temp if bus.take(source, limit) => source,
                OperandKind::Temp => self.in_vgpr(source),
                _ if takes_literal
                    && !(is_packed && self.is_inline(source, ty))
                    && bus.take(source, limit) =>
                {
                    source
                }
                _ if bus.count < limit => {
                    let copy = self.in_sgpr(source);
                    bus.take(copy, limit);
                    copy
                }
                _ => self.in_vgpr(source),
            };
            written += 1;
        }
        sources.copy_within(read.., written);
        sources.len() - (read - written)
    }

    /// Whether the instruction is sure of its 32-bit form, should it hold a literal.
    pub(super) fn is_short(&self, opcode: Opcode, defs: &[Operand], sources: &[Operand]) -> bool {
        let has_free_mask = opcode.is_compare()
            || defs.get(1).is_some_and(|carry| !carry.has(OperandFlags::PINNED));
        let swaps = || opcode.commuted().is_some_and(|twin| twin.has_form(Form::E32, self.target));
        !has_free_mask
            && !sources.iter().any(|source| source.has(SIGNS))
            && opcode.has_form(Form::E32, self.target)
            && match *sources {
                [_] => true,
                [a, b] => self.is_vgpr(b) || self.is_vgpr(a) && swaps(),
                _ => false,
            }
    }

    fn fit_pair(
        &mut self,
        [low, high]: [Operand; 2],
        ty: OperandType,
        bus: &mut Bus,
        limit: usize,
        takes_literal: bool,
    ) -> [Option<Operand>; 2] {
        let is_constant = low.kind == OperandKind::Constant && high.kind == OperandKind::Constant;
        if is_constant && high.value == (low.value as i32 >> 31) as u32 && self.is_inline(low, ty) {
            return [Some(low), None];
        }
        if is_constant && ty == OperandType::F64 && low.value == 0 {
            // A double's literal is its upper word.
            let upper = Operand::constant(high.value).with(low.flags | OperandFlags::HIGH);
            let bits = u64::from(high.value) << 32;
            if texelc_isa::Operand::inline(bits, ty, self.target).is_some()
                || takes_literal && bus.take(upper, limit)
            {
                return [Some(upper), None];
            }
        }
        if bus.count < limit && is_constant {
            bus.count += 1;
            let half = |this: &mut Self, index: u8, half: Operand| {
                let key = Copied::InPair(low.value, high.value, index);
                Some(this.remembered(key, |this| this.fresh_sgpr(half)).with(half.flags))
            };
            return [half(self, 0, low), half(self, 1, high)];
        }
        if bus.count < limit && !self.is_vgpr(low) && !self.is_vgpr(high) {
            bus.count += 1;
            let mut own = |half: Operand| {
                if half.temp().is_some() { half } else { self.fresh_sgpr(half).with(half.flags) }
            };
            return [Some(own(low)), Some(own(high))];
        }
        // Shared copies keep equal operands equal.
        [low, high].map(|half| {
            let half = if limit == 0 { self.in_vgpr(half) } else { half };
            Some(self.own_vgpr(half))
        })
    }

    /// `opcodes` are the vector and the scalar one.
    pub(super) fn sign_bit(&mut self, value: Value, [vector, scalar]: [Opcode; 2], bits: u32) {
        let sources = [Operand::constant(bits), self.defined(self.graph.arg(value, 0))];
        let result = match self.graph[value].class {
            Class::Scalar => self.scalar(scalar, sources),
            _ => self.vector(vector, sources),
        };
        self.define(value, result);
    }

    pub(super) fn pack(&mut self, value: Value) {
        let [low, high] = [0, 1].map(|index| self.defined(self.graph.arg(value, index)));
        let (sixteen, half) = (Operand::constant(16), Operand::constant(0xffff));
        let generation = self.target.generation();
        let packed = match self.graph[value].class {
            Class::Scalar if generation >= Generation::Gfx9 => {
                self.scalar(s_pack_ll_b32_b16, [low, high])
            }
            Class::Scalar => {
                let halves =
                    [self.scalar(s_and_b32, [low, half]), self.scalar(s_lshl_b32, [high, sixteen])];
                self.scalar(s_or_b32, halves)
            }
            _ if high == Operand::constant(0) => self.vector(v_and_b32, [half, low]),
            _ if low == Operand::constant(0) => self.vector(v_lshlrev_b32, [sixteen, high]),
            _ if generation >= Generation::Gfx8 => {
                self.vector(v_perm_b32, [high, low, Operand::constant(0x0504_0100)])
            }
            _ => {
                let high = self.vector(v_lshlrev_b32, [sixteen, high]);
                self.vector(v_bfi_b32, [half, low, high])
            }
        };
        self.define(value, packed);
    }

    pub(super) fn wide_sum(&mut self, value: Value) {
        let [a_low, a_high, b_low, b_high] =
            [0, 1, 2, 3].map(|index| self.defined(self.graph.arg(value, index)));
        let node = &self.graph[value];
        let sum = self.sum64(
            [a_low, a_high],
            [b_low, b_high],
            node.op == Op::Sub64,
            node.class == Class::Scalar,
        );
        self.define_all(value, &sum);
    }

    pub(super) fn sum64(
        &mut self,
        a: [Operand; 2],
        b: [Operand; 2],
        subtracts: bool,
        is_scalar: bool,
    ) -> [Operand; 2] {
        if is_scalar {
            let (first, second) =
                if subtracts { (s_sub_u32, s_subb_u32) } else { (s_add_u32, s_addc_u32) };
            let mut highs = [a[1], b[1]];
            self.fit_scalar_sources(&mut highs);
            return [self.scalar(first, [a[0], b[0]]), self.scalar(second, highs)];
        }
        let (first, second) = if subtracts {
            (v_sub_co_u32, v_sub_co_ci_u32)
        } else {
            (v_add_co_u32, v_add_co_ci_u32)
        };
        let (sum, carries) =
            ([self.new_vgpr(), self.new_vgpr()], [self.new_mask(), self.new_mask()]);
        self.emit_vector(first, &[sum[0], carries[0]], &mut [a[0], b[0]]);
        self.emit_vector(second, &[sum[1], carries[1]], &mut [a[1], b[1], carries[0]]);
        sum
    }
}
