//! Spells addresses, loads, stores, atomics and buffer instructions.

use texelc_ir::address_space::{CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE};
use texelc_ir::{
    Access, AtomicOp, BufferFormat, BufferIntrinsic, BufferOp, Flags, GlobalId, Linkage, Ordering,
    Scope,
};
use texelc_isa::{Feature, Generation};

use super::body::Speller;
use super::lines::{Operand, Value};
use super::vectors::fills_registers;
use crate::generic::{Inst, Op, Reg, Type};
use crate::{Dialect, Os};

/// A pointer, and its access with the offset from the whole.
type Piece = (Value, (Access, u32));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
    Both,
}

impl Direction {
    /// The access, and the word that leads to its place.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Load => ("load", "from"),
            Self::Store => ("store", "into"),
            Self::Both => ("load store", "on"),
        }
    }
}

/// llc shows an alignment that is not the size.
fn alignment(ty: Type, align: u32) -> String {
    if ty.bits().div_ceil(8) == align { String::new() } else { format!(", align {align}") }
}

fn scope_name(scope: Scope, flags: Flags) -> String {
    match (scope, flags.contains(Flags::ONE_ADDRESS_SPACE)) {
        (scope, false) => scope.name().into(),
        (Scope::System, true) => "one-as".into(),
        (scope, true) => format!("{}-one-as", scope.name()),
    }
}

/// Whether every GPU has the atomic, so that llc selects it as it is.
fn is_plain_atomic(op: AtomicOp) -> bool {
    op <= AtomicOp::UMin && op != AtomicOp::Nand
}

/// An atomic's name in an opcode.
fn atomic_name(op: AtomicOp, on_buffer: bool) -> String {
    let name = match op {
        AtomicOp::Xchg if on_buffer => "swap",
        AtomicOp::SMax if on_buffer => "smax",
        AtomicOp::SMin if on_buffer => "smin",
        AtomicOp::IncWrap if on_buffer => "inc",
        AtomicOp::DecWrap if on_buffer => "dec",
        op => op.name(),
    };
    name.to_uppercase()
}

impl Speller<'_> {
    pub fn global_address(&mut self, id: GlobalId, ty: Type) -> Value {
        let global = &self.module[id];
        let half = |half| {
            vec![Operand::text(format_args!(
                "target-flags(amdgpu-abs32-{half}) @{}",
                texelc_ir::quoted_name(&global.name)
            ))]
        };
        if matches!(global.address_space, GLOBAL | CONSTANT) && self.options.os != Os::None {
            let halves = ["lo", "hi"].map(|name| {
                let value = self.lines.push("S_MOV_B32", &[Type::S32], half(name))[0];
                self.lines.set_class(value, "sreg_32")
            });
            return self.lines.typed("G_MERGE_VALUES", ty, &halves);
        }
        let value = self.lines.push("G_GLOBAL_VALUE", &[ty], half("lo"))[0];
        // Other LDS gets its place from llc's legalizer.
        let is_symbol = global.linkage == Linkage::External && self.options.os != Os::AmdPal;
        self.lines.require(global.address_space == LOCAL && is_symbol);
        value
    }

    pub fn add_to_pointer(&mut self, pointer: Value, bytes: Value) -> Value {
        let ty = self.lines.ty(pointer);
        let value = self.lines.push(
            "G_PTR_ADD",
            &[ty],
            vec![Operand::Bare(pointer), Operand::Typed(bytes)],
        )[0];
        self.lines.require(ty.bits() <= 64);
        value
    }

    /// The memory operand of an access through a descriptor of `kind`, `Image` or `Buffer`.
    pub fn resource_memory(
        &self,
        direction: Direction,
        kind: &str,
        ty: Type,
        align: u32,
    ) -> String {
        let volatile = if direction == Direction::Both { "volatile " } else { "" };
        let ((access, link), align) = (direction.words(), alignment(ty, align));
        match self.options.dialect {
            Dialect::Llvm14 => format!(
                "{volatile}dereferenceable {access} ({ty}) {link} custom \"{kind}Resource\"{align}"
            ),
            _ => format!("{volatile}dereferenceable {access} ({ty}){align}, addrspace 8"),
        }
    }

    fn memory(
        &mut self,
        direction: Direction,
        inst: &Inst,
        (access, offset): (Access, u32),
        ty: Type,
        pointer: Reg,
    ) -> String {
        let space = self.function.ty(pointer).address_space().unwrap_or(FLAT);
        let mut flags = inst.flags;
        if matches!(space, CONSTANT | CONSTANT_32BIT)
            && !flags.contains(Flags::VOLATILE)
            && self.options.dialect >= Dialect::Llvm22
        {
            flags |= Flags::INVARIANT;
        }
        let names = [
            (Flags::VOLATILE, "volatile "),
            (Flags::NONTEMPORAL, "non-temporal "),
            (Flags::INVARIANT, "invariant "),
        ];
        let mut text: String =
            names.iter().filter(|name| flags.contains(name.0)).map(|name| name.1).collect();
        let (verb, link) = direction.words();
        text += verb;
        if access.ordering != Ordering::NotAtomic {
            let scope = scope_name(access.scope, inst.flags);
            if !scope.is_empty() {
                text += &format!(" syncscope(\"{scope}\")");
            }
            text += &format!(" {}", access.ordering.name());
        }
        if let Op::CmpXchg(_, failure) = inst.op {
            text += &format!(" {}", failure.name());
        }
        text += &format!(" ({ty})");
        if self.function.def(pointer).op == Op::Undef && self.options.dialect > Dialect::Llvm14 {
            let word =
                if self.function.poison_pointers.contains(&pointer) { "poison" } else { "undef" };
            text += &format!(" {link} `ptr addrspace({space}) {word}`");
        } else if let Some(name) = self.pointer_name(inst) {
            text += &format!(" {link} %ir.{name}");
            if offset != 0 {
                text += &format!(" + {offset}");
            }
            self.named_pointers.insert(name, space);
        }
        text += &alignment(ty, access.align());
        if space != FLAT {
            text += &format!(", addrspace {space}");
        }
        text
    }

    fn pointer_name(&self, inst: &Inst) -> Option<String> {
        let name = texelc_ir::value_name_at(self.text, self.source[inst.pointer?].offset)?;
        super::document::is_plain(&name).then_some(name)
    }

    /// The pieces that llc selects as one instruction each, and their type.
    fn pieces(&mut self, pointer: Reg, access: Access, ty: Type) -> (Vec<Piece>, Type) {
        let mut base = self.value(pointer);
        let space = self.function.ty(pointer).address_space();
        if space == Some(CONSTANT_32BIT) {
            let low = self.lines.typed("G_PTRTOINT", Type::S32, &[base]);
            let high = self.lines.constant(Type::S32, self.abi.settings.address_high_bits.into());
            base = self.lines.typed("G_MERGE_VALUES", Type::pointer(CONSTANT), &[low, high]);
        }
        let most_dwords = match space {
            Some(LOCAL | PRIVATE) => 1,
            Some(CONSTANT | CONSTANT_32BIT) => 16,
            _ => 4,
        };
        let dwords = ty.bits() / 32;
        let whole = dwords.is_power_of_two() && dwords <= most_dwords;
        if !fills_registers(ty)
            || access.ordering != Ordering::NotAtomic
            || whole && !ty.is_vector()
        {
            return (vec![(base, (access, 0))], ty);
        }
        let step = (1 << dwords.trailing_zeros()).min(most_dwords);
        let piece = |offset: u32| {
            let align_log2 = access.align_log2.min(offset.trailing_zeros() as u8);
            let bytes = self
                .lines
                .constant(Type::scalar(self.lines.ty(base).bits().min(64)), offset.into());
            (
                if offset == 0 { base } else { self.add_to_pointer(base, bytes) },
                (Access { align_log2, ..access }, offset),
            )
        };
        (
            (0..4 * dwords).step_by(4 * step as usize).map(piece).collect(),
            Type::S32.with_lanes(step),
        )
    }

    /// Completes the line of an access.
    fn accessed(
        &mut self,
        direction: Direction,
        inst: &Inst,
        (access, offset): (Access, u32),
        ty: Type,
        pointer: Reg,
    ) {
        let space = self.function.ty(pointer).address_space();
        let reachable = match space {
            Some(FLAT) => self.info.target.has(Feature::Flat),
            Some(CONSTANT | CONSTANT_32BIT) => direction == Direction::Load,
            Some(PRIVATE) => access.ordering == Ordering::NotAtomic,
            Some(LOCAL) => ty.bits() <= 32 || access.align() >= 8,
            space => space == Some(GLOBAL),
        };
        let sized = matches!(ty.bits(), 8 | 16) && !ty.is_vector() || fills_registers(ty);
        self.lines.require(reachable && sized && access.align() >= (ty.bits() / 8).min(4));
        let memory = self.memory(direction, inst, (access, offset), ty, pointer);
        let line = self.lines.last();
        line.memory = Some(memory);
        line.live |= inst.flags.contains(Flags::VOLATILE) || access.ordering != Ordering::NotAtomic;
    }

    pub fn load(&mut self, inst: &Inst, access: Access, ty: Type) -> Value {
        let pointer = self.function.operands(inst)[0];
        let (pieces, piece) = self.pieces(pointer, access, ty);
        let register = if ty.bits() < 32 && !ty.is_vector() { Type::S32 } else { piece };
        let load = |(address, access)| {
            let value = self.lines.typed("G_LOAD", register, &[address]);
            self.accessed(Direction::Load, inst, access, piece, pointer);
            value
        };
        let values: Vec<Value> = pieces.into_iter().map(load).collect();
        let whole = match values[..] {
            [narrow] if register != piece => return self.truncate(ty, narrow),
            [whole] => whole,
            _ if piece.is_vector() => self.concatenate(&values),
            _ => self.vector(&values),
        };
        self.bitcast(ty, whole)
    }

    pub fn store(&mut self, inst: &Inst, access: Access) -> Vec<Value> {
        let regs = self.function.operands(inst);
        let (value, ty) = (self.value(regs[0]), self.function.ty(regs[0]));
        let (pieces, piece) = self.pieces(regs[1], access, ty);
        let values = if pieces.len() > 1 {
            self.dwords(value)
                .chunks(piece.lanes() as usize)
                .map(|dwords| self.vector(dwords))
                .collect()
        } else if ty.bits() < 32 && !ty.is_vector() {
            vec![self.any_extend(Type::S32, value)]
        } else {
            vec![self.bitcast(piece, value)]
        };
        for (value, (address, access)) in values.into_iter().zip(pieces) {
            self.lines.push("G_STORE", &[], [value, address].map(Operand::Typed).into());
            self.accessed(Direction::Store, inst, access, piece, regs[1]);
        }
        Vec::new()
    }

    /// `atomicrmw`, `cmpxchg` or `fence`.
    pub fn atomic(&mut self, inst: &Inst, operands: &[Value]) -> Vec<Value> {
        let (opcode, access, legal) = match inst.op {
            Op::AtomicRmw(op, access) => {
                (format!("G_ATOMICRMW_{}", atomic_name(op, false)), access, is_plain_atomic(op))
            }
            Op::CmpXchg(access, _) => ("G_ATOMIC_CMPXCHG_WITH_SUCCESS".into(), access, false),
            _ => {
                // Scopes have no fixed numbers, so this is the strongest fence: seq_cst, system-wide.
                self.lines.push("G_FENCE 7, 1", &[], Vec::new());
                return Vec::new();
            }
        };
        let types = self.result_types(inst);
        let data = operands[1..].iter().copied().map(Operand::Bare);
        let operands = [Operand::Typed(operands[0])].into_iter().chain(data);
        let values = self.lines.push(opcode, &types, operands.collect());
        let pointer = self.function.operands(inst)[0];
        self.accessed(Direction::Both, inst, (access, 0), types[0], pointer);
        // llc tests a flat address for scratch before it makes MIR.
        let flat = self.function.ty(pointer).address_space() == Some(FLAT);
        self.lines.require(legal && !flat && matches!(types[0].bits(), 32 | 64));
        values
    }

    pub fn scalar_buffer_load(&mut self, inst: &Inst, ty: Type) -> Value {
        let regs = self.function.operands(inst);
        let resource = self.bitcast(Type::S32.with_lanes(4), self.value(regs[0]));
        let policy = Operand::text(self.immediate(regs[2]) as i32);
        let operands = vec![Operand::Typed(resource), Operand::Typed(self.value(regs[1])), policy];
        let loaded = if ty.element_bits() == 32 {
            ty.with_lanes(ty.lanes().next_power_of_two())
        } else {
            ty
        };
        let value = self.lines.push("G_AMDGPU_S_BUFFER_LOAD", &[loaded], operands)[0];
        self.lines.require(ty.element() == Type::S32 && ty.lanes() <= 16);
        self.lines.last().memory =
            Some(format!("dereferenceable invariant load ({loaded}){}", alignment(loaded, 4)));
        if loaded == ty {
            return value;
        }
        let lanes = self.lanes(value);
        self.vector(&lanes[..ty.lanes() as usize])
    }

    pub fn buffer(&mut self, inst: &Inst, buffer: BufferIntrinsic) -> Vec<Value> {
        let function = self.function;
        let call = buffer.split(function.operands(inst), |reg| self.immediate(reg));
        let results = self.result_types(inst);
        let ty = call.data.map_or_else(|| results[0], |data| function.ty(data));
        let (direction, action) = match buffer.op {
            BufferOp::Load | BufferOp::AtomicLoad => (Direction::Load, "LOAD".into()),
            BufferOp::Store => (Direction::Store, "STORE".into()),
            BufferOp::CmpSwap => (Direction::Both, "ATOMIC_CMPSWAP".into()),
            BufferOp::Atomic(op) => (Direction::Both, format!("ATOMIC_{}", atomic_name(op, true))),
        };
        let (typed, converts) =
            (buffer.format == BufferFormat::Typed, buffer.format != BufferFormat::Plain);
        let d16 = converts && ty.element_bits() == 16;
        let target = &self.info.target;
        let selects = match ty.element_bits() {
            16 => {
                d16 && fills_registers(ty)
                    && target.has(Feature::D16)
                    && !target.has(Feature::UnpackedD16)
            }
            32 => {
                ty.lanes() <= 4
                    && (converts || ty.lanes() != 3 || target.generation() > Generation::Gfx6)
            }
            bits => bits == 64 && direction == Direction::Both,
        };
        let legal = !matches!(buffer.op, BufferOp::Atomic(op) if !is_plain_atomic(op))
            && selects
            && results.len() <= 1
            && !buffer.pointer
            && call.cache_policy >> 31 == 0;

        let index = call.index.map(|index| self.value(index));
        let index = index.unwrap_or_else(|| self.lines.constant(Type::S32, 0));
        let mut operands: Vec<Value> =
            call.data.into_iter().chain(call.compare).map(|reg| self.value(reg)).collect();
        operands.extend([
            self.value(call.resource),
            index,
            self.value(call.offset),
            self.value(call.scalar_offset),
        ]);
        let immediates = [
            Some(0),
            typed.then_some(call.format as i32),
            Some(call.cache_policy as i32),
            Some(-i32::from(buffer.indexed)),
        ];
        let operands = operands
            .into_iter()
            .map(Operand::Typed)
            .chain(immediates.into_iter().flatten().map(Operand::text));
        let opcode = format!(
            "G_AMDGPU_{}BUFFER_{}{}{}",
            if typed { "T" } else { "" },
            action,
            if converts { "_FORMAT" } else { "" },
            if d16 { "_D16" } else { "" },
        );
        let values = self.lines.push(opcode, &results, operands.collect());
        self.lines.require(legal);
        let memory = self.resource_memory(direction, "Buffer", ty, 1);
        let line = self.lines.last();
        line.memory = Some(memory);
        line.live |= direction == Direction::Both;
        values
    }
}
