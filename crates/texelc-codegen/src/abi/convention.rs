//! The shader calling conventions, as llc has them: which registers hold each argument and result.

use super::{Launch, Settings, argument_places};
use crate::machine::Register;
use crate::types::{Type, leaves};
use crate::{Error, Os, Result};
use smallvec::SmallVec;
use texelc_ir::{self as ir, CallConv, EntityRef, TypeId, address_space};
use texelc_isa::{Feature, Target};

/// The most registers that llc's shaders take or return.
const MAX_SGPRS: u16 = 44;
const MAX_VGPRS: u16 = 136;

/// Outside HSA a kernel's arguments lie in memory, after nine words of grid sizes.
const KERNEL_ARGUMENTS_START: u32 = 36;

/// The hardware numbers a pixel shader's first vector arguments, and loads only those asked for.
const PS_INPUTS: u32 = 16;
const PERSPECTIVE_MODES: u32 = 0xf;
const INTERPOLATION_MODES: u32 = 0x7f;
const POSITION_W: u32 = 1 << 11;

/// How a scalar or a vector is spread over 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// Each lane has registers of its own, lowest word first.
    Lanes,
    /// Two 16-bit lanes share a register.
    Pairs,
    /// Before GFX8: each half is converted to a float.
    HalfAsFloat,
    /// Before GFX8: each bfloat is the high half of a float.
    BfloatAsFloat,
    /// Buffer pointers: the descriptors of all lanes, then their offsets.
    DescriptorsThenOffsets,
}

impl Passing {
    #[inline(always)]
    fn of(types: &ir::Types, ty: TypeId, target: Target) -> Passing {
        let (element, has_halves) = (types.scalar(ty), target.has(Feature::Insts16Bit));
        match element {
            TypeId::I32 | TypeId::FLOAT => Passing::Lanes,
            TypeId::HALF if !has_halves => Passing::HalfAsFloat,
            TypeId::BFLOAT if !has_halves => Passing::BfloatAsFloat,
            _ if has_halves && types.lanes(ty) > 1 && types.bits(element) == 16 => Passing::Pairs,
            _ if types.address_space(ty) == Some(address_space::BUFFER_FAT) => {
                Passing::DescriptorsThenOffsets
            }
            _ => Passing::Lanes,
        }
    }

    pub fn registers(self, ty: Type) -> u32 {
        match self {
            Passing::Pairs => ty.lanes().div_ceil(2),
            _ => ty.lanes() * ty.element_bits().div_ceil(32),
        }
    }

    /// Which of its registers holds word `index` of a value that has whole words for each lane. A
    /// buffer pointer's first word is its offset.
    pub fn register_of_word(self, ty: Type, index: u32) -> u32 {
        match (self, index / 5, index % 5) {
            (Passing::DescriptorsThenOffsets, lane, 0) => 4 * ty.lanes() + lane,
            (Passing::DescriptorsThenOffsets, lane, word) => 4 * lane + word - 1,
            _ => index,
        }
    }

    /// A value's words, sorted by their registers.
    pub fn in_register_order<T: Copy>(self, ty: Type, words: &[T]) -> SmallVec<[T; 16]> {
        let mut sorted = SmallVec::from_slice(words);
        for (index, &word) in (0..).zip(words) {
            sorted[self.register_of_word(ty, index) as usize] = word;
        }
        sorted
    }

    /// How many of a pixel shader's numbered inputs the value is.
    fn ps_inputs(self) -> u32 {
        1 + u32::from(self == Passing::DescriptorsThenOffsets)
    }
}

/// Where a function finds an argument.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// In the registers from this one on.
    Registers(Register, Passing),
    /// Nowhere: it is a pixel-shader input that nothing uses.
    Skipped,
    /// This many bytes behind the pointer to a kernel's arguments.
    Memory(u32),
    /// `byref`: the argument is the address of that place.
    Address(u32),
}

/// One scalar or vector of a parameter. Those of a structure follow each other.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub parameter: ir::InstId,
    pub ty: Type,
    pub source: Source,
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub arguments: Vec<Argument>,
    /// The scalars and vectors of the result.
    pub results: Vec<(Type, Passing)>,
    /// Where each word of those goes. An SGPR gets the first active lane's.
    pub result_registers: Vec<Register>,
    /// The registers that hold arguments, used or not.
    pub sgprs: u16,
    pub vgprs: u16,
    pub(super) user_sgprs: u16,
    pub(super) ps_input_addr: u32,
    pub(super) ps_input_enable: u32,
}

/// Hands out the registers of both files in order.
#[derive(Default)]
struct Registers {
    sgprs: u16,
    vgprs: u16,
}

impl Registers {
    /// The first of `count` registers.
    fn take(&mut self, is_scalar: bool, count: u32, purpose: &str) -> Result<Register> {
        let (used, limit, file) = match is_scalar {
            true => (&mut self.sgprs, MAX_SGPRS, "SGPRs"),
            false => (&mut self.vgprs, MAX_VGPRS, "VGPRs"),
        };
        if u32::from(*used) + count > limit.into() {
            return Err(Error::limit(format!("the {purpose} need more than {limit} {file}"))
                .with_remedy("pass some of them through memory"));
        }
        let first = std::mem::replace(used, *used + count as u16);
        Ok(if is_scalar { Register::sgpr(first) } else { Register::vgpr(first) })
    }
}

impl Signature {
    pub(super) fn new(
        module: &ir::Module,
        function: &ir::Function,
        settings: &Settings,
        os: Os,
        launch: Option<&Launch>,
    ) -> Result<Signature> {
        let is_kernel = function.call_conv == CallConv::Kernel;
        let gets_scratch_base = settings.has_flat_scratch && os != Os::AmdPal;
        let user_sgprs =
            2 * (u16::from(os == Os::Mesa3d || is_kernel) + u16::from(gets_scratch_base));
        let arguments = Vec::with_capacity(function.params.len());
        let mut signature =
            Signature { arguments, user_sgprs, sgprs: user_sgprs, ..Self::default() };
        if let Some(launch) = launch {
            (signature.sgprs, signature.vgprs) = (launch.sgprs(), launch.vgprs());
            signature.kernel_arguments(&module.types, function, 0)?;
        } else if is_kernel {
            signature.kernel_arguments(&module.types, function, KERNEL_ARGUMENTS_START)?;
        } else {
            if function.call_conv == CallConv::Ps {
                signature.choose_ps_inputs(&module.types, function, settings, os);
            }
            signature.shader_arguments(&module.types, function, settings.target)?;
        }
        signature.assign_results(&module.types, function.return_type, settings.target)?;
        Ok(signature)
    }

    fn kernel_arguments(
        &mut self,
        types: &ir::Types,
        function: &ir::Function,
        start: u32,
    ) -> Result<()> {
        for (index, (param, place)) in
            function.params.iter().zip(argument_places(types, function)?).enumerate()
        {
            for &(ty, offset) in &leaves(types, param.ty) {
                let offset = start + place.offset + offset as u32;
                let source = match (param.byref, types.address_space(ty)) {
                    (None, _) => Source::Memory(offset),
                    (
                        Some(_),
                        Some(address_space::FLAT | address_space::GLOBAL | address_space::CONSTANT),
                    ) => Source::Address(offset),
                    (Some(_), _) => {
                        return Err(Error::invalid("a `byref` parameter must be a 64-bit pointer")
                            .with_remedy("make it `ptr addrspace(4)`"));
                    }
                };
                let parameter = ir::InstId::new(index);
                self.arguments.push(Argument { parameter, ty: Type::of(types, ty), source });
            }
        }
        Ok(())
    }

    fn shader_arguments(
        &mut self,
        types: &ir::Types,
        function: &ir::Function,
        target: Target,
    ) -> Result<()> {
        let is_pixel = function.call_conv == CallConv::Ps;
        // The two VGPRs of a forced first mode belong to no argument.
        let present = self.ps_input_addr & !u32::from(self.vgprs > 0);
        let is_present = |input: u32| !is_pixel || input >= PS_INPUTS || present >> input & 1 != 0;
        let mut registers = Registers { sgprs: self.sgprs, vgprs: self.vgprs };
        let (mut input, mut unclaimed) = (0, 0);
        for (index, param) in function.params.iter().enumerate() {
            let (members, first_input) = (leaves(types, param.ty), input);
            for &(ty, _) in members.iter().filter(|_| !param.inreg) {
                input += Passing::of(types, ty, target).ps_inputs();
            }
            // As in llc, a structure that lacks one of its inputs takes no register at all.
            let is_skipped = !(first_input..input).all(is_present);
            let is_partly_loaded = is_skipped && (first_input..input).any(is_present);
            for &(ty, _) in &members {
                let (passing, ty) = (Passing::of(types, ty, target), Type::of(types, ty));
                let count = passing.registers(ty);
                unclaimed += if is_partly_loaded { count } else { 0 };
                let source = match is_skipped {
                    true => Source::Skipped,
                    false => {
                        Source::Registers(registers.take(param.inreg, count, "arguments")?, passing)
                    }
                };
                self.arguments.push(Argument { parameter: ir::InstId::new(index), ty, source });
            }
        }
        // The hardware writes the others of them all the same.
        registers.take(false, unclaimed, "arguments")?;
        (self.sgprs, self.vgprs) = (registers.sgprs, registers.vgprs);
        Ok(())
    }

    /// Enables the inputs that the code uses, and one more where the GPU would otherwise hang.
    fn choose_ps_inputs(
        &mut self,
        types: &ir::Types,
        function: &ir::Function,
        settings: &Settings,
        os: Os,
    ) {
        let (used, mut input) = (used_parameters(function), 0);
        for (param, used) in function.params.iter().zip(used).filter(|(param, _)| !param.inreg) {
            for &(ty, _) in &leaves(types, param.ty) {
                for _ in 0..Passing::of(types, ty, settings.target).ps_inputs() {
                    self.ps_input_enable |=
                        if input < PS_INPUTS { u32::from(used) << input } else { 0 };
                    input += 1;
                }
            }
        }
        self.ps_input_addr = settings.initial_ps_inputs | self.ps_input_enable;
        if lacks_interpolation(self.ps_input_addr) {
            // The first mode is turned on, and its two VGPRs come before the arguments.
            self.vgprs = 2;
            self.ps_input_addr |= 1;
            self.ps_input_enable |= 1;
        }
        // Under Mesa the driver completes the mask when it links a prolog; PAL takes it as it is.
        if os == Os::AmdPal && lacks_interpolation(self.ps_input_enable) {
            self.ps_input_enable |= 1 << self.ps_input_addr.trailing_zeros();
        }
    }

    /// Floats of up to 32 bits return in VGPRs, and all else in SGPRs.
    fn assign_results(&mut self, types: &ir::Types, result: TypeId, target: Target) -> Result<()> {
        let mut registers = Registers::default();
        for (leaf, _) in leaves(types, result) {
            let (passing, ty) = (Passing::of(types, leaf, target), Type::of(types, leaf));
            let is_scalar = match types.scalar(leaf) {
                TypeId::HALF | TypeId::FLOAT => false,
                TypeId::BFLOAT => passing == Passing::Pairs,
                _ => true,
            };
            self.results.push((ty, passing));
            for _ in 0..passing.registers(ty) {
                self.result_registers.push(registers.take(is_scalar, 1, "results")?);
            }
        }
        Ok(())
    }
}

/// Whether these pixel-shader inputs would hang the GPU.
fn lacks_interpolation(inputs: u32) -> bool {
    inputs & INTERPOLATION_MODES == 0 || inputs & PERSPECTIVE_MODES == 0 && inputs & POSITION_W != 0
}

/// Whether reachable code reads each parameter.
fn used_parameters(function: &ir::Function) -> SmallVec<[bool; 64]> {
    let mut used = SmallVec::from_elem(false, function.params.len());
    let (count, flags) = (used.len() as u32, &mut used[..]);
    let number = |arg: &ir::Value| arg.as_inst().map_or(u32::MAX, ir::InstId::as_u32);
    let mut mark = |args: &[ir::Value]| {
        // Few operands are parameters, and the processor tests several at once.
        let has_any = |chunk: &&[ir::Value; 8]| {
            chunk.iter().fold(false, |any, arg| any | (number(arg) < count))
        };
        let (chunks, rest) = args.as_chunks();
        chunks.iter().filter(has_any).flatten().chain(rest).for_each(|arg| {
            flags.get_mut(number(arg) as usize).into_iter().for_each(|flag| *flag = true);
        });
    };
    let reachable = (function.blocks.len() > 1).then(|| function.reverse_post_order());
    match reachable.filter(|blocks| blocks.len() < function.blocks.len()) {
        None => mark(function.all_args()),
        Some(blocks) => {
            let insts = blocks.iter().flat_map(|&block| function.block_insts(block));
            insts.for_each(|id| mark(function.args(id)));
        }
    }
    used
}
