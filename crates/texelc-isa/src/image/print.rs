//! Prints image instructions.

use super::rules::{QUERY_D16, is_query};
use super::{ImageKind, ImageMods, ImageOp};
use crate::syntax::text::push_hex;
use crate::syntax::{cache, register};
use crate::{Access, Flags, Inst, Operand, Target};

/// The one-bit modifiers that follow the cache policy, in the order that assembly requires.
pub(super) const LATE_FLAGS: [(&str, Flags); 6] = [
    ("r128", Flags::R128),
    ("a16", Flags::A16),
    ("tfe", Flags::TFE),
    ("lwe", Flags::LWE),
    ("da", Flags::DA),
    ("d16", Flags::D16),
];

pub(super) const DIM_PREFIX: &str = "SQ_RSRC_IMG_";

/// Which names GFX12 gives the operation's temporal hints.
pub(super) fn access(op: ImageOp) -> Access {
    match op.kind() {
        ImageKind::Store => Access::Store,
        ImageKind::Atomic(_) => Access::Atomic,
        _ => Access::Load,
    }
}

pub(crate) fn print(inst: &Inst, target: Target, out: &mut String) {
    let Some(image) = inst.image() else { return out.push_str("image_unknown") };
    let op = image.op;
    out.extend([op.mnemonic(target.generation()), " "]);
    // Assembly has no room for LWE's status, nor for registers that are only set aside.
    let data = match image.data() {
        _ if op.has(ImageMods::NO_RETURN) => Operand::NONE,
        data if image.has_sound_width(&target) => {
            Operand { dwords: image.written_width(&target), ..data }
        }
        data => data,
    };
    register::print(data, out);

    let scattered = inst.addresses.len() != 1;
    out.push_str(if scattered { ", [" } else { ", " });
    for (nth, address) in inst.addresses.iter().enumerate() {
        out.push_str(if nth == 0 { "" } else { ", " });
        register::print(address, out);
    }
    out.push_str(if scattered { "], " } else { ", " });
    register::print(image.resource(), out);
    if op.has_sampler() {
        out.push_str(", ");
        register::print(image.sampler(), out);
    }

    if inst.mods.dmask() != 0 && !op.is_ray() {
        out.push_str(" dmask:");
        push_hex(inst.mods.dmask().into(), out);
    }
    if let Some(dim) = image.dim(&target) {
        out.extend([" dim:", DIM_PREFIX, dim.assembly_name()]);
    }
    if image.has(Flags::UNORM) {
        out.push_str(" unorm");
    }
    cache::print(inst.mods.cache(), access(op), false, target, out);
    if image.has(Flags::NV) {
        out.push_str(" nv");
    }
    for &(name, flag) in LATE_FLAGS.iter().filter(|&&(_, flag)| image.has(flag)) {
        out.extend([" ", if flag == Flags::D16 && is_query(op) { QUERY_D16 } else { name }]);
    }
}
