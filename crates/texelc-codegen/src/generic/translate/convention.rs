//! The shader calling conventions, as llc has them: which register holds each argument and result.

use texelc_ir::{self as ir, BinaryOp, CallConv, CastOp, EntityRef, Flags, TypeId};
use texelc_isa::{Feature, Generation};

use super::Walk;
use crate::generic::builder::Regs;
use crate::generic::{Op, PhysReg, Reg, Type};
use crate::{Error, Os, Result};

/// The most registers that llc's shaders take or return.
const MAX_SGPRS: u16 = 44;
const MAX_VGPRS: u16 = 136;

/// The hardware numbers a pixel shader's first vector arguments, and loads only those asked for.
const PS_INPUTS: u32 = 16;
const PERSPECTIVE_MODES: u32 = 0xf;
const INTERPOLATION_MODES: u32 = 0x7f;
const POSITION_W: u32 = 1 << 11;

/// Whether these pixel-shader inputs would hang the GPU.
fn lacks_interpolation(inputs: u32) -> bool {
    inputs & INTERPOLATION_MODES == 0 || inputs & PERSPECTIVE_MODES == 0 && inputs & POSITION_W != 0
}

/// Hands out the registers of both files in order.
#[derive(Default)]
struct Registers {
    sgprs: u16,
    vgprs: u16,
}

impl Registers {
    fn next(&mut self, scalar: bool, purpose: &str) -> Result<PhysReg> {
        let (used, limit, file) = match scalar {
            true => (&mut self.sgprs, MAX_SGPRS, "SGPRs"),
            false => (&mut self.vgprs, MAX_VGPRS, "VGPRs"),
        };
        if *used == limit {
            return Err(Error::new(format!("the {purpose} need more than {limit} {file}"))
                .with_remedy("pass some of them through memory"));
        }
        *used += 1;
        Ok(if scalar { PhysReg::Sgpr(*used - 1) } else { PhysReg::Vgpr(*used - 1) })
    }
}

impl Walk<'_> {
    /// Emits the arguments, given the reachable blocks.
    pub fn arguments(&mut self, blocks: &[ir::BlockId]) -> Result<()> {
        let mut registers = Registers::default();
        let is_kernel = self.source.call_conv == CallConv::Kernel;
        if self.options.os == Os::Mesa3d || is_kernel {
            registers.sgprs = 2;
        }
        self.info.user_sgprs = registers.sgprs;
        if is_kernel {
            self.kernel_arguments();
        } else {
            self.shader_arguments(blocks, &mut registers)?;
        }
        let target = self.info.target;
        // Merged stages get their system values in the first eight SGPRs.
        let merged = target.generation() >= Generation::Gfx9
            && matches!(self.info.call_conv, CallConv::Hs | CallConv::Gs);
        self.info.scratch_offset = (!target.has(Feature::ArchitectedFlatScratch))
            .then_some(if merged { 5 } else { registers.sgprs });
        (self.info.input_sgprs, self.info.input_vgprs) = (registers.sgprs, registers.vgprs);
        Ok(())
    }

    /// Outside HSA a kernel's arguments lie in memory, after nine dwords of grid sizes.
    fn kernel_arguments(&mut self) {
        let builder = &mut self.state.builder;
        let halves =
            [0, 1].map(|sgpr| builder.emit(Op::Argument(PhysReg::Sgpr(sgpr)), Type::S32, &[]));
        let base = builder.emit(Op::Merge, Type::pointer(ir::address_space::CONSTANT), &halves);
        self.state.builder.in_prologue = false;
        let mut start = 0u64;
        for (index, param) in self.source.params.iter().enumerate() {
            start = start.next_multiple_of(self.module.types.align(param.ty).into());
            let mut leaves = Regs::new();
            for (ty, offset) in self.leaf_places(param.ty) {
                let (ty, offset) = (self.low_type(ty), 36 + start + offset);
                let pointer = self.offset_pointer(base, offset, Flags::INBOUNDS);
                let align_log2 = offset.trailing_zeros().min(4) as u8;
                let access = ir::Access {
                    align_log2,
                    ordering: ir::Ordering::NotAtomic,
                    scope: ir::Scope::System,
                };
                leaves.push(self.state.builder.push(
                    Op::Load(access),
                    Flags::INVARIANT,
                    &[ty],
                    &[pointer],
                ));
            }
            self.define(ir::InstId::new(index), &leaves);
            start += self.module.types.size(param.ty);
        }
    }

    fn shader_arguments(
        &mut self,
        blocks: &[ir::BlockId],
        registers: &mut Registers,
    ) -> Result<()> {
        let is_pixel = self.info.call_conv == CallConv::Ps;
        let mut present = u32::MAX;
        if is_pixel {
            present = self.choose_ps_inputs(blocks) | u32::MAX << PS_INPUTS;
            if lacks_interpolation(self.info.ps_input_addr) {
                // The first mode is turned on, and its two VGPRs come before the arguments.
                registers.vgprs = 2;
                self.info.ps_input_addr |= 1;
                self.info.ps_input_enable |= 1;
            }
            // Under Mesa the driver completes the mask when it links a prolog; PAL takes it as it is.
            if self.options.os == Os::AmdPal && lacks_interpolation(self.info.ps_input_enable) {
                self.info.ps_input_enable |= 1 << self.info.ps_input_addr.trailing_zeros();
            }
        }

        let mut input = 0;
        for (index, param) in self.source.params.iter().enumerate() {
            let mut leaves = Regs::new();
            for (ty, _) in self.leaf_places(param.ty) {
                let skipped = !param.inreg && present >> input.min(PS_INPUTS) & 1 == 0;
                input += u32::from(!param.inreg);
                leaves.push(match skipped {
                    true => self.state.builder.undef(self.low_type(ty)),
                    false => self.argument(ty, param.inreg, registers)?,
                });
            }
            self.define(ir::InstId::new(index), &leaves);
        }
        Ok(())
    }

    /// Enables the inputs that the code uses, and returns those that have registers.
    fn choose_ps_inputs(&mut self, blocks: &[ir::BlockId]) -> u32 {
        let source = self.source;
        // The last entry stands for all that is no parameter.
        let (mut used, other) = (vec![false; source.params.len() + 1], source.params.len());
        let mut mark = |args: &[ir::Value]| {
            args.iter().for_each(|arg| {
                used[arg.as_inst().map_or(other, |arg| arg.index().min(other))] = true
            })
        };
        if blocks.len() == source.blocks.len() {
            mark(source.all_args());
        } else {
            blocks
                .iter()
                .flat_map(|&block| source.block_insts(block))
                .for_each(|id| mark(source.args(id)));
        }
        let vector_params = source.params.iter().zip(used).filter(|(param, _)| !param.inreg);
        let inputs = vector_params
            .flat_map(|(param, used)| std::iter::repeat_n(used, self.leaf_count(param.ty)));
        let enabled =
            (0..PS_INPUTS).zip(inputs).map(|(input, used)| u32::from(used) << input).sum();
        self.info.ps_input_enable = enabled;
        self.info.ps_input_addr |= enabled;
        self.info.ps_input_addr
    }

    /// Whether two lanes of `ty` share a register.
    fn is_packed(&self, ty: Type) -> bool {
        ty.is_vector() && ty.element_bits() == 16 && self.info.target.has(Feature::Insts16Bit)
    }

    /// Whether `element` is a 16-bit float that travels as a `float`, as it does before GFX8.
    fn is_promoted(&self, element: TypeId) -> bool {
        matches!(element, TypeId::HALF | TypeId::BFLOAT)
            && !self.info.target.has(Feature::Insts16Bit)
    }

    fn argument(
        &mut self,
        source_type: TypeId,
        inreg: bool,
        registers: &mut Registers,
    ) -> Result<Reg> {
        let ty = self.low_type(source_type);
        let mut receive = |walk: &mut Self, part: Type, count: u32| -> Result<Regs> {
            let mut next = || registers.next(inreg, "arguments").map(Op::Argument);
            (0..count).map(|_| Ok(walk.state.builder.emit(next()?, part, &[]))).collect()
        };
        if self.is_packed(ty) {
            let pairs = receive(self, Type::V2S16, ty.lanes().div_ceil(2))?;
            let padded = self.state.builder.join(&pairs);
            return Ok(self.state.builder.with_lanes(padded, ty.lanes()));
        }
        let (element, source_element) = (ty.element(), self.module.types.scalar(source_type));
        let mut lanes = Regs::new();
        for _ in 0..ty.lanes() {
            let part = if element.bits() == 32 { element } else { Type::S32 };
            let dwords = receive(self, part, element.bits().div_ceil(32))?;
            lanes.push(self.join_dwords(element, source_element, &dwords));
        }
        Ok(self.state.builder.vector(&lanes))
    }

    fn join_dwords(&mut self, ty: Type, source_type: TypeId, dwords: &[Reg]) -> Reg {
        let mut whole = dwords[0];
        if dwords.len() > 1 {
            let bits = 32 * dwords.len() as u32;
            let merged = if ty.bits() == bits { ty } else { Type::scalar(bits) };
            whole = self.state.builder.emit(Op::Merge, merged, dwords);
        } else if self.is_promoted(source_type) && source_type == TypeId::HALF {
            return self.state.builder.cast(CastOp::FpTrunc, ty, whole);
        } else if self.is_promoted(source_type) {
            whole = self.shift_by_half(BinaryOp::LShr, whole);
        }
        self.state.builder.cast(CastOp::Trunc, ty, whole)
    }

    fn shift_by_half(&mut self, shift: BinaryOp, dword: Reg) -> Reg {
        let amount = self.constant(Type::S32, 16);
        self.state.builder.emit(Op::Binary(shift), Type::S32, &[dword, amount])
    }

    /// Floats of up to 32 bits return in VGPRs, and all else in SGPRs.
    pub fn assign_returns(&mut self) -> Result<()> {
        let mut registers = Registers::default();
        for (source_type, _) in self.leaf_places(self.source.return_type) {
            let ty = self.low_type(source_type);
            let scalar = match self.module.types.scalar(source_type) {
                TypeId::HALF | TypeId::FLOAT => false,
                TypeId::BFLOAT => self.is_packed(ty),
                _ => true,
            };
            let count = match self.is_packed(ty) {
                true => ty.lanes().div_ceil(2),
                false => ty.lanes() * ty.element_bits().div_ceil(32),
            };
            for _ in 0..count {
                self.info.returns.push(registers.next(scalar, "results")?);
            }
        }
        Ok(())
    }

    pub fn return_values(&mut self, value: Option<ir::Value>) {
        let leaves = value.map(|value| self.leaves(value)).unwrap_or_default();
        let mut dwords = Regs::new();
        for (leaf, (source_type, _)) in
            leaves.into_iter().zip(self.leaf_places(self.source.return_type))
        {
            let ty = self.state.builder.ty(leaf);
            if self.is_packed(ty) {
                let padded = self.state.builder.with_lanes(leaf, ty.lanes().next_multiple_of(2));
                dwords.extend(self.state.builder.dwords(padded));
                continue;
            }
            for lane in self.state.builder.lanes(leaf) {
                let wide = self.widen(lane, self.module.types.scalar(source_type));
                dwords.extend(self.state.builder.dwords(wide));
            }
        }
        self.state.builder.push(Op::Return, Flags::empty(), &[], &dwords);
    }

    /// A scalar as whole dwords.
    fn widen(&mut self, reg: Reg, source_type: TypeId) -> Reg {
        let bits = self.state.builder.ty(reg).bits();
        if bits.is_multiple_of(32) {
            return reg;
        }
        if self.is_promoted(source_type) && source_type == TypeId::HALF {
            return self.state.builder.cast(CastOp::FpExt, Type::S32, reg);
        }
        let wide = self.state.builder.any_extend(Type::scalar(bits.next_multiple_of(32)), reg);
        if self.is_promoted(source_type) { self.shift_by_half(BinaryOp::Shl, wide) } else { wide }
    }
}
