//! Encodes and decodes image instructions.

use super::fields::Fields;
use super::inst::{ImageInst, RESOURCE, SAMPLER, set_data};
use super::rules::{self, address_range, descriptor_code, trap_temporaries};
use super::{ImageKind, ImageOp};
use crate::{
    Addresses, DecodeError, EncodeError, Encoded, Feature, Flags, Form, Generation, Inst, Opcode,
    Operand, OperandKind, Target,
};

pub(crate) fn encode(inst: &Inst, target: Target) -> Result<Encoded, EncodeError> {
    let image = inst.image().ok_or_else(|| rules::Fault::Operation.into_error(ImageOp::LOAD))?;
    rules::check(image, &target).map_err(|fault| fault.into_error(image.op))?;
    Ok(fields_of(image, &target).pack(&target))
}

/// Ray instructions have no such modifiers in assembly, but the hardware needs these bits set.
const RAY_FLAGS: Flags = Flags::R128.union(Flags::UNORM);

fn fields_of(image: ImageInst, target: &Target) -> Fields {
    let (op, inst) = (image.op, image.inst);
    let mut addresses = [0; Addresses::CAPACITY];
    for (field, address) in addresses.iter_mut().zip(inst.addresses.iter()) {
        *field = address.value as u8;
    }
    let scattered = inst.addresses.len().saturating_sub(1).div_ceil(4) as u8;
    Fields {
        vsample: op.uses_sampler_unit(),
        opcode: op.opcode(target.generation()).unwrap_or_default(),
        dmask: if op.is_ray() { 0xf } else { inst.mods.dmask() },
        dim: image.dim(target).unwrap_or_default() as u8,
        nsa: if target.generation() < Generation::Gfx12 { scattered } else { 0 },
        flags: if op.is_ray() { inst.mods.flags | RAY_FLAGS } else { inst.mods.flags },
        cache: inst.mods.cache(),
        acc: image.data().kind == OperandKind::Agpr,
        data: image.data().value as u8,
        addresses,
        resource: descriptor_code(image.resource(), target).unwrap_or_default(),
        sampler: descriptor_code(image.sampler(), target).unwrap_or_default(),
    }
}

/// Decodes with the register widths that the hardware uses, and gives the length in dwords.
pub(crate) fn decode(words: &[u32], target: Target) -> Result<(Inst, usize), DecodeError> {
    let (fields, length) = Fields::unpack(words, &target)?;
    let (mut inst, op) = without_vector_operands(&fields, &target)?;
    if inst.mods.has(Flags::R128) {
        inst.srcs[RESOURCE].dwords = 4;
    }
    let image = ImageInst { inst: &inst, op };
    let (data_width, mut address_width) =
        (image.true_width(fields.data.into(), &target), image.address_layout(&target).dwords());
    if target.generation() < Generation::Gfx10 {
        // The width is only a guess there, so it gives way to the register file's end and to
        // the rule that a tuple starts on an even register.
        let first = u32::from(fields.addresses[0]);
        let alone = first % 2 == 1 && target.has(Feature::AlignedVgprTuples);
        address_width = address_width.min(if alone { 1 } else { 256 - first });
    }
    set_data(&mut inst, op, data(&fields, data_width));
    inst.addresses = addresses(&fields, op, address_width, &target).ok_or(DecodeError::Invalid)?;
    // Old compilers gave gathers any dmask.
    let is_old = target.generation() < Generation::Gfx10;
    let lenient =
        inst.with_mods(inst.mods.with(if is_old { Flags::ANY_DMASK } else { Flags::empty() }));
    rules::check(ImageInst { inst: &lenient, op }, &target).map_err(|_| DecodeError::Invalid)?;
    Ok((inst, length))
}

/// Decodes with the register widths that LLVM prints, which can be too narrow, and without
/// asking whether the modifiers go together. Also gives the bytes that LLVM shows for it.
pub(crate) fn decode_like_llvm(
    words: &[u32],
    target: Target,
) -> Result<(Inst, usize, Encoded), DecodeError> {
    let (fields, length) = Fields::unpack(words, &target)?;
    let (mut inst, op) = without_vector_operands(&fields, &target)?;
    let image = ImageInst { inst: &inst, op };
    if descriptor_code(image.resource(), &target).is_none()
        || op.has_sampler() && descriptor_code(image.sampler(), &target).is_none()
        || rules::is_query(op) && image.has(Flags::D16)
    {
        return Err(DecodeError::Invalid);
    }

    // LLVM decodes one variant of each opcode, and keeps it if no variant has the right widths.
    let range = address_range(op);
    let first_address = match slots(&fields, op, &target) {
        _ if op.is_ray() => image.address_layout(&target).dwords(),
        1 => *range.start(),
        slots => slots.min(*range.end()),
    };
    let (first_data, data_widths): (u8, &[u8]) = match op.kind() {
        ImageKind::Atomic(atomic) if atomic.compares() => (2, &[2, 3, 4, 5]),
        ImageKind::Atomic(_) => (1, &[1, 2, 3]),
        ImageKind::Gather4 => (2, &[2, 4, 5]),
        ImageKind::MsaaLoad => (2, &[2, 3, 4, 5]),
        ImageKind::Ray(_) => (image.written_width(&target), &[]),
        _ => (1, &[1, 2, 3, 4, 5]),
    };
    let right_address = if image.dim(&target).is_some() {
        image.address_layout(&target).dwords()
    } else {
        first_address
    };
    let address_exists = range.contains(&right_address)
        || slots(&fields, op, &target) == 1 && rules::takes_tuple(op, right_address);
    let right_data = Some(image.written_width(&target))
        .filter(|width| data_widths.contains(width) && address_exists);
    let variant = |data_width: u8, address_width| {
        let addresses = addresses(&fields, op, address_width, &target)?;
        let in_file = |registers: Operand| registers.value + u32::from(registers.dwords) <= 256;
        (in_file(data(&fields, data_width)) && addresses.iter().all(in_file))
            .then_some((data_width, addresses))
    };
    let first = variant(first_data, first_address).ok_or(DecodeError::Invalid)?;
    let (data_width, addresses) =
        right_data.and_then(|width| variant(width, right_address)).unwrap_or(first);
    set_data(&mut inst, op, data(&fields, data_width));
    inst.addresses = addresses;
    let encoded = fields_of(ImageInst { inst: &inst, op }, &target).pack(&target);
    Ok((inst, length, encoded))
}

fn without_vector_operands(
    fields: &Fields,
    target: &Target,
) -> Result<(Inst, ImageOp), DecodeError> {
    let op =
        ImageOp::from_opcode(fields.opcode, target.generation()).filter(|op| op.exists_on(target));
    let op = op.ok_or(DecodeError::Invalid)?;
    let mut inst = Inst::bare(Opcode::image, Form::E32);
    inst.mods = inst.mods.with_image_op(op.id().into()).with_cache(fields.cache);
    if op.is_ray() {
        if fields.dmask != 0xf || fields.dim != 0 || !fields.flags.contains(Flags::R128) {
            return Err(DecodeError::Invalid);
        }
        inst.mods = inst.mods.with(fields.flags - RAY_FLAGS);
    } else {
        inst.mods = inst.mods.with(fields.flags).with_dmask(fields.dmask).with_dim(fields.dim);
    }
    let (flags, cache) = rules::allowed_modifiers(op, target);
    let right_encoding =
        target.generation() < Generation::Gfx12 || fields.vsample == op.uses_sampler_unit();
    let stray_sampler = !op.has_sampler() && fields.sampler != 0;
    if !right_encoding
        || stray_sampler
        || !flags.contains(inst.mods.flags)
        || fields.cache & !cache != 0
    {
        return Err(DecodeError::Invalid);
    }
    inst.srcs[RESOURCE] = descriptor(fields.resource, if op.is_ray() { 4 } else { 8 }, target);
    if op.has_sampler() {
        inst.srcs[SAMPLER] = descriptor(fields.sampler, 4, target);
    }
    Ok((inst, op))
}

fn descriptor(code: u16, dwords: u8, target: &Target) -> Operand {
    match u32::from(code).checked_sub(trap_temporaries(target).0) {
        Some(index) => Operand::of(OperandKind::Ttmp, index, dwords),
        None => Operand::sgprs(code.into(), dwords),
    }
}

fn data(fields: &Fields, dwords: u8) -> Operand {
    Operand::of(
        if fields.acc { OperandKind::Agpr } else { OperandKind::Vgpr },
        fields.data.into(),
        dwords,
    )
}

/// The address operands that the instruction has room for.
fn slots(fields: &Fields, op: ImageOp, target: &Target) -> u32 {
    if target.generation() >= Generation::Gfx12 {
        5 - u32::from(op.uses_sampler_unit())
    } else {
        1 + 4 * u32::from(fields.nsa)
    }
}

/// Spreads an address of `dwords` over the instruction's address fields.
fn addresses(fields: &Fields, op: ImageOp, dwords: u32, target: &Target) -> Option<Addresses> {
    let slots = slots(fields, op, target);
    let generation = target.generation();
    let last_is_tuple = slots == 1 || generation >= Generation::Gfx11;
    if dwords > slots && !last_is_tuple || dwords == 1 && fields.nsa > 0 {
        return None;
    }
    let mut addresses = Addresses::NONE;
    let fits = if op.is_ray() && slots > 1 && generation >= Generation::Gfx11 {
        let widths = op.ray_operand_dwords(fields.flags.contains(Flags::A16));
        fields.addresses.iter().zip(widths).all(|(&first, &width)| addresses.push(first, width))
    } else {
        let count = dwords.min(slots);
        (1..=count).zip(fields.addresses).all(|(nth, first)| {
            addresses.push(first, if nth == count { (dwords - count + 1) as u8 } else { 1 })
        })
    };
    fits.then_some(addresses)
}
