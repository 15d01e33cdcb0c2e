//! An image operation given by name, and an instruction that performs it.

use texelc_isa::image::{Dim, ImageKind, ImageMods, ImageOp, ImageUse, RayOp};
use texelc_isa::suggest::closest;
use texelc_isa::{Feature, Flags, Generation, Inst, Opcode, Operand, cache};

use super::ExplainOptions;
use crate::{Diagnostic, Target};

const PREFIX: &str = "llvm.amdgcn.image.";

pub struct Call {
    op: ImageOp,
    pub dim: Dim,
    dmask: u8,
    usage: ImageUse,
}

impl Call {
    /// Reads an intrinsic's name or a mnemonic. One without a dimension takes that of the options, or else 2D.
    pub fn from_name(name: &str, options: &ExplainOptions) -> Result<Call, Diagnostic> {
        let name = name.trim_start_matches('@');
        let short = name.strip_prefix(PREFIX).or(name.strip_prefix("image.")).unwrap_or(name);
        let bare = || {
            ImageOp::from_dotted(short).or_else(|| ImageOp::from_mnemonic(name, Generation::Gfx12))
        };
        let (op, named_dim) = ImageOp::from_intrinsic(&format!("{PREFIX}{short}"))
            .or_else(|| Some((bare()?, None)))
            .ok_or_else(|| unknown(name, short))?;
        let dim = named_dim.or(options.dim).unwrap_or(if op.has(ImageMods::MSAA) {
            Dim::D2Msaa
        } else {
            Dim::D2
        });

        // The suffixes are the data's type, any bias or gradient type, the coordinates' type and,
        // from LLVM 19 on, the descriptors' types.
        let is_type = |word: &&str| word.starts_with("sl_") || element(word).is_some();
        let mut types: Vec<&str> = short
            .split('.')
            .skip_while(|word| !op.is_ray() && *word != dim.name())
            .filter(is_type)
            .collect();
        let data = (!types.is_empty() && !op.is_ray() && !op.has(ImageMods::NO_RETURN))
            .then(|| types.remove(0));
        types.retain(|word| !matches!(*word, "v8i32" | "v4i32"));
        let is_half = |word: Option<&&str>| word.is_some_and(|word| word.ends_with("16"));
        let status = data.and_then(|word| word.strip_prefix("sl_")?.strip_suffix("i32s"));
        let data = status.or(data).and_then(element);

        let a16 = options.a16 || is_half(types.last());
        let g16 = options.g16 || options.a16 || op.has(ImageMods::G16) || is_half(types.first());
        let d16 = options.d16 || op.takes_d16() && data.is_some_and(|(_, bits)| bits == 16);
        let tfe = options.tfe || status.is_some() && !options.lwe;
        let channels = match (op.kind(), data) {
            (ImageKind::Atomic(atomic), data) => {
                data.map_or(1, |(lanes, bits)| (lanes * bits).div_ceil(32))
                    << u32::from(atomic.compares())
            }
            _ if op.gathers() => 1,
            (_, data) => data.map_or(4, |(lanes, _)| lanes),
        };
        let dmask = options.dmask.unwrap_or((1 << channels.min(4)) - 1);
        Ok(Call {
            op,
            dim,
            dmask,
            usage: ImageUse::new(a16, g16, d16, u32::from(tfe) | u32::from(options.lwe) << 1),
        })
    }

    /// The instruction, with its address from `v0` on and its data after that.
    pub fn instruction(&self, target: Target) -> Result<Inst, String> {
        let Call { mut op, dim, dmask, usage } = *self;
        op.check(usage, &target).map_err(|illegal| illegal.to_string())?;
        if op.has(ImageMods::GRADIENTS) && usage.g16 && target.has(Feature::G16) {
            op = op.with_g16().unwrap_or(op);
        }
        let dwords = op.address_layout(dim, op.packing(usage.a16, &target)).dwords() as u8;
        let width = op.data_dwords(
            dmask,
            usage.d16,
            usage.tfe || usage.lwe && !op.writes_memory(),
            &target,
        ) as u8;
        let data = if width == 0 {
            Operand::NONE
        } else {
            Operand::vgprs(dwords.next_multiple_of(2).into(), width)
        };
        let resource = Operand::sgprs(0, if op.is_ray() { 4 } else { 8 });
        let sampler = if op.has_sampler() { Operand::sgprs(8, 4) } else { Operand::NONE };
        let (result, stored) = match op.kind() {
            ImageKind::Store => (Operand::NONE, data),
            ImageKind::Atomic(atomic) => {
                (Operand::vgprs(data.value, width.div_ceil(1 + u8::from(atomic.compares()))), data)
            }
            _ => (data, Operand::NONE),
        };

        let mut inst =
            Inst::new(Opcode::image, &[result], &[Operand::NONE, resource, sampler, stored]);
        inst.mods = inst.mods.with_image_op(op.id().into()).with_cache(if op.is_atomic() {
            cache::GLC
        } else {
            0
        });
        if !op.is_ray() {
            inst.mods = inst.mods.with_dmask(dmask).with_dim(dim as u8);
        }
        let generation = target.generation();
        let has_all_bits = generation < Generation::Gfx12 || op.uses_sampler_unit();
        let unorm = !op.has_sampler() && !op.is_ray() && has_all_bits;
        let da = dim.da() && generation < Generation::Gfx10;
        let flags = [
            (Flags::A16, usage.a16),
            (Flags::D16, usage.d16),
            (Flags::TFE, usage.tfe),
            (Flags::LWE, usage.lwe && has_all_bits),
            (Flags::UNORM, unorm),
            (Flags::DA, da),
        ];
        flags.into_iter().for_each(|(flag, on)| inst.mods.flags.set(flag, on));

        let mut next = 0;
        for width in operand_widths(op, dwords, usage.a16, target) {
            let fits = inst.addresses.push(next, width);
            debug_assert!(fits, "an address has at most five operands here");
            next += width;
        }
        texelc_isa::encode(&inst, target).map(|_| inst).map_err(|error| error.to_string())
    }
}

/// One tuple wherever the GPU takes one.
fn operand_widths(op: ImageOp, dwords: u8, a16: bool, target: Target) -> Vec<u8> {
    match op.kind() {
        _ if target.generation() < Generation::Gfx12 => vec![dwords],
        ImageKind::Ray(ray) => {
            op.ray_operand_dwords(a16 && matches!(ray, RayOp::Bvh | RayOp::Bvh64)).to_vec()
        }
        _ => {
            let singles = dwords.min(target.nsa_max_size(op.uses_sampler_unit()) as u8) - 1;
            std::iter::repeat_n(1, singles.into()).chain([dwords - singles]).collect()
        }
    }
}

/// The lanes and the element width of a type suffix such as `v4f16`.
fn element(word: &str) -> Option<(u32, u32)> {
    let (lanes, element) = word.split_at(word.find(['b', 'f', 'i'])?);
    let lanes: u8 = if lanes.is_empty() { 1 } else { lanes.strip_prefix('v')?.parse().ok()? };
    let bits: u8 = element.trim_start_matches(['b', 'f', 'i']).parse().ok()?;
    Some((lanes.into(), bits.into()))
}

fn unknown(name: &str, short: &str) -> Diagnostic {
    let words: Vec<&str> = short
        .split('.')
        .take_while(|word| !word.starts_with("sl_") && element(word).is_none())
        .collect();
    let dim_at = words.iter().position(|word| Dim::from_name(word).is_some());
    if let Some(at) = dim_at
        && let Some(op) = ImageOp::from_dotted(&words[..at].join("."))
            .filter(|op| op.has_intrinsic() && !op.is_ray())
        && at + 1 == words.len()
    {
        let dims: Vec<_> =
            Dim::ALL.into_iter().filter(|&dim| op.takes_dim(dim)).map(Dim::name).collect();
        return Diagnostic::error(format!("{} has no {} form", words[..at].join("."), words[at]))
            .with_help(format!("it takes {}", dims.join(", ")));
    }
    let ops = || ImageOp::all().filter(|op| op.has_intrinsic());
    let intrinsics = ops().flat_map(|op| {
        Dim::ALL
            .into_iter()
            .filter(move |&dim| op.takes_dim(dim) || op.is_ray())
            .map(move |dim| op.intrinsic_name(dim)[PREFIX.len()..].to_owned())
    });
    let mnemonics = ImageOp::all().map(|op| op.mnemonic(Generation::Gfx10).to_owned());
    let help = match closest(&words.join("."), intrinsics.chain(mnemonics)) {
        Some(near) => format!("did you mean {near}?"),
        None => "give a name such as sample.lz.2d, a line of assembly in quotes, or hex; `texelc upgrade` renames retired intrinsics".to_owned(),
    };
    Diagnostic::error(format!("{name:?} is not an image intrinsic")).with_help(help)
}
