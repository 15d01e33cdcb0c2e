//! Which registers hold a shader's parameters and results, as llc's calling conventions have it.

use crate::float::{Denormals, Float, FloatMode, Half, flush};
use crate::interpret::{is_extended, part_widths};
use crate::word::{Word, ones};
use texelc_ir::address_space::BUFFER_FAT;
use texelc_ir::{CallConv, EntityRef, Function, Module, Type, TypeId, Types};
use texelc_isa::{Feature, Generation, Target};

/// Some bits of a slot, and where they lie in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Which of the value's slots.
    pub slot: usize,
    /// The first bit in the slot.
    pub from: u32,
    /// The first bit in the register.
    pub to: u32,
    pub width: u32,
    /// A `half` that travels as a `float`.
    pub promoted: bool,
}

impl Piece {
    /// The bits of a known piece in their place in a register.
    pub fn bits(self, value: u64) -> u64 {
        match self.promoted {
            true => half::f16::from_bits(value as u16).to_f32().raw(),
            false => self.place(Word::known(value)).bits,
        }
    }

    /// What is left of a value that has made the trip. A promoted denormal may be flushed.
    pub fn carried(self, value: u64, mode: FloatMode) -> u64 {
        match self.promoted && mode.half_and_double != Denormals::KEEP {
            true => flush(Half::from_raw(value)).raw(),
            false => value,
        }
    }

    /// The bits of the register that the piece fills.
    pub fn mask(self) -> u64 {
        if self.promoted { ones(32) } else { ones(self.width) << self.to }
    }

    /// The piece in its place in a register; the rest is unknown.
    pub fn place(self, value: Word) -> Word {
        if self.promoted {
            let wide = Half::from_raw(value.bits).widen() as f32;
            return if wide.is_nan() { Word::nan(32) } else { Word::known(wide.raw()) }
                .doubted_if(!value.is_known());
        }
        let mask = self.mask();
        Word {
            bits: value.bits >> self.from << self.to & mask,
            unknown: value.unknown >> self.from << self.to | !mask,
        }
    }
}

/// One register of a parameter or a result.
#[derive(Clone, Debug, Default)]
pub struct Register {
    pub scalar: bool,
    pub number: u16,
    pub pieces: Vec<Piece>,
}

/// Splits a value into its members, and those into unnumbered registers; `scalar` says where a
/// result would go.
fn split(types: &Types, ty: TypeId, target: Target) -> Vec<Vec<Register>> {
    let has_16_bits = target.has(Feature::Insts16Bit);
    let (mut members, mut pending, mut slot) = (Vec::new(), vec![ty], 0);
    while let Some(ty) = pending.pop() {
        if matches!(types[ty], Type::Struct(_) | Type::Array(..)) {
            pending.extend(
                (0..types.member_count(ty))
                    .rev()
                    .filter_map(|index| Some(types.member(ty, index)?.0)),
            );
            continue;
        }
        let (element, mut registers) = (types.scalar(ty), Vec::<Register>::new());
        let scalar = !matches!(element, TypeId::HALF | TypeId::FLOAT) && (ty != TypeId::BFLOAT);
        for (index, width) in part_widths(types, ty).into_iter().enumerate() {
            let to = if element == TypeId::BFLOAT && !has_16_bits { 16 } else { 0 };
            let piece = Piece {
                slot,
                from: 0,
                to,
                width,
                promoted: element == TypeId::HALF && !has_16_bits,
            };
            match registers.last_mut() {
                Some(low) if width == 16 && has_16_bits && index % 2 == 1 => {
                    low.pieces.push(Piece { to: 16, ..piece })
                }
                _ => registers.extend((0..width).step_by(32).map(|from| Register {
                    scalar,
                    number: 0,
                    pieces: vec![Piece { from, width: (width - from).min(32), ..piece }],
                })),
            }
            slot += 1;
        }
        // Fat pointers travel as two members: all descriptors, and then all offsets.
        if types.address_space(ty) == Some(BUFFER_FAT) {
            let pointers = registers.chunks(5);
            members.push(pointers.clone().flat_map(|words| words[..4].to_vec()).collect());
            members.push(pointers.map(|words| words[4].clone()).collect());
        } else if !registers.is_empty() {
            members.push(registers);
        }
    }
    members
}

/// What the object says about the state in which its code starts.
#[derive(Clone, Copy, Default)]
pub struct Interface {
    /// Mesa passes a pointer in the first two SGPRs.
    pub implicit_pointer: bool,
    /// The next two have the address of scratch memory.
    pub scratch_base: bool,
    pub uses_scratch: bool,
    /// The pixel inputs that have registers, and those that hardware fills in.
    pub pixel_inputs: Option<(u32, u32)>,
}

#[derive(Default)]
pub struct Convention {
    pub implicit_pointer: bool,
    /// The first of the SGPRs with the address of scratch memory.
    pub scratch_base: Option<u16>,
    /// For each parameter; none if hardware does not provide it.
    pub parameters: Vec<Vec<Register>>,
    pub results: Vec<Register>,
    pub scratch_wave_offset: Option<u16>,
}

impl Convention {
    pub fn new(module: &Module, function: &Function, target: Target, interface: Interface) -> Self {
        let after_pointer = 2 * u16::from(interface.implicit_pointer);
        let mut next = [0, after_pointer + 2 * u16::from(interface.scratch_base)];
        let number = |next: &mut [u16; 2], register: &mut Register| {
            register.number = next[usize::from(register.scalar)];
            next[usize::from(register.scalar)] = register.number.saturating_add(1);
        };
        let used = used_parameters(function);
        let declared = function
            .attribute("InitialPSInputAddr")
            .and_then(|text| text.parse().ok())
            .unwrap_or(0u32);
        let (mut parameters, mut input) = (Vec::new(), 0);
        for (parameter, used) in function.params.iter().zip(used) {
            let (mut registers, mut provided, mut skipped) = (Vec::new(), true, false);
            for mut member in split(&module.types, parameter.ty, target) {
                if function.call_conv == CallConv::Ps && !parameter.inreg && input < 16 {
                    let named = used || declared >> input & 1 != 0;
                    let bit = |mask: u32| mask >> input & 1 != 0;
                    let (allocated, enabled) = interface
                        .pixel_inputs
                        .map_or((named, used), |(address, enable)| (bit(address), bit(enable)));
                    // Hardware needs one pair of barycentrics, so a compiler may enable the first unasked.
                    if allocated && input == 0 && !named {
                        next[0] += 2;
                    }
                    if !allocated || !named && input == 0 {
                        member.clear();
                        skipped = true;
                    }
                    provided &= enabled;
                    input += 1;
                }
                registers.append(&mut member);
            }
            // If one member has no registers, none has.
            for register in registers.iter_mut().filter(|_| !skipped) {
                register.scalar = parameter.inreg;
                number(&mut next, register);
            }
            parameters.push(if provided && !skipped { registers } else { Vec::new() });
        }
        let merged = target.generation() >= Generation::Gfx9
            && matches!(function.call_conv, CallConv::Gs | CallConv::Hs);
        let scratch_wave_offset = (interface.uses_scratch
            && !target.has(Feature::ArchitectedFlatScratch))
        .then_some(if merged { 5 } else { next[1] });
        let returned =
            if is_extended(module, function) { TypeId::I32 } else { function.return_type };
        let (mut results, mut next) = (split(&module.types, returned, target).concat(), [0, 0]);
        results.iter_mut().for_each(|register| number(&mut next, register));
        Self {
            implicit_pointer: interface.implicit_pointer,
            scratch_base: interface.scratch_base.then_some(after_pointer),
            parameters,
            results,
            scratch_wave_offset,
        }
    }
}

/// Whether a shader has asked for scratch instructions where it must set up their base itself.
pub fn has_flat_scratch(function: &Function, target: Target) -> bool {
    let mut switches = function.attribute("target-features").unwrap_or_default().rsplit(',');
    function.call_conv.is_shader()
        && target.generation() >= Generation::Gfx9
        && !target.has(Feature::ArchitectedFlatScratch)
        && switches
            .find(|switch| switch.ends_with("enable-flat-scratch"))
            .is_some_and(|switch| !switch.trim().starts_with('-'))
}

fn used_parameters(function: &Function) -> Vec<bool> {
    let mut used = vec![false; function.params.len()];
    let instructions =
        function.reverse_post_order().into_iter().flat_map(|block| function.block_insts(block));
    for operand in instructions.flat_map(|id| function.args(id)).filter_map(|value| value.as_inst())
    {
        if let Some(used) = used.get_mut(operand.index()) {
            *used = true;
        }
    }
    used
}
