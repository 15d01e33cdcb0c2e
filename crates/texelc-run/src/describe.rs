//! Puts one lane's image operation into words, for `--pixel`.

use crate::scene::{COMPARISONS, WRAPS};
use crate::texture::{Choice, Filter, Image, Log, Sampler, TexelRead, from_register};
use std::fmt::Write;
use texelc_emu::world::{ImageAccess, ImageLane};
use texelc_isa::Generation;
use texelc_isa::image::{ImageKind, ImageMods};

/// In the words of a scene file.
fn sampler_state(sampler: &Sampler, access: &ImageAccess) -> String {
    let filter = |is_linear| if is_linear { "linear" } else { "nearest" };
    let mip = if sampler.mip_filter == Filter::None {
        "none"
    } else {
        filter(sampler.mip_filter == Filter::Linear)
    };
    let wraps: Vec<_> =
        sampler.wrap[..access.dim.gradients()].iter().map(|&code| WRAPS[code as usize]).collect();
    let mut parts = vec![
        format!("filter {}", filter(sampler.linear_magnification)),
        format!("min_filter {}", filter(sampler.linear_minification)),
        format!("mip_filter {mip}"),
        format!("anisotropy {}", 1 << sampler.log2_anisotropy),
        format!("lod {} to {}", sampler.min_lod, sampler.max_lod),
        format!("lod_bias {}", sampler.lod_bias),
        format!("wrap {}", wraps.join(" ")),
    ];
    parts.extend(
        access
            .op
            .has(ImageMods::COMPARE)
            .then(|| format!("compare {}", COMPARISONS[sampler.compare as usize])),
    );
    parts.extend((sampler.unnormalized || access.unorm).then(|| "unnormalized".into()));
    parts.extend(
        matches!(sampler.reduction, 1 | 2)
            .then(|| format!("reduction {}", ["min", "max"][sampler.reduction as usize - 1])),
    );
    parts.join(", ")
}

/// The way from the derivatives to the levels that are read.
fn reasons(choice: &Choice, sampler: &Sampler, axes: usize, mut line: impl FnMut(&str, String)) {
    if let Some((gradients, lengths)) = choice.gradients {
        for ((name, along), length) in ["d/dx", "d/dy"].into_iter().zip(gradients).zip(lengths) {
            line(
                name,
                format!("{} ({length:.3} texels)", list(&along.map(f32::to_bits)[..axes], true)),
            );
        }
        let ratio = lengths[0].max(lengths[1]) / lengths[0].min(lengths[1]);
        let most = 1 << sampler.log2_anisotropy;
        if !ratio.is_nan() {
            line(
                "anisotropy",
                format!(
                    "{ratio:.2} to 1; the sampler takes {} of at most {most} samples",
                    choice.samples
                ),
            );
        }
    }
    let [derived, biased, clamped] = choice.lods;
    let mut steps = format!("{derived:.3}");
    if biased != derived {
        _ = write!(steps, ", {biased:.3} with the bias");
    }
    // The level is kept in 256ths.
    if (clamped - biased).abs() > 1.0 / 256.0 {
        _ = write!(steps, ", clamped to {clamped:.3}");
    }
    let (level, share) = (choice.level.floor(), choice.level.fract());
    let read = match share > 0.0 {
        true => format!(
            "{:.0}% of level {level} and {:.0}% of level {}",
            100.0 - 100.0 * share,
            100.0 * share,
            level + 1.0
        ),
        false => format!("level {level}"),
    };
    line(
        "level of detail",
        format!("{steps}; {}, from {read}", if clamped > 0.0 { "minified" } else { "magnified" }),
    );
}

fn list(words: &[u32], floats: bool) -> String {
    let text = |&word: &u32| {
        if floats { f32::from_bits(word).to_string() } else { (word as i32).to_string() }
    };
    words.iter().map(text).collect::<Vec<_>>().join(", ")
}

/// One lane's operands, texels and result, as indented lines.
pub fn describe(
    access: &ImageAccess,
    [before, after]: [&ImageLane; 2],
    log: &Log,
    generation: Generation,
) -> String {
    let Ok(image) = Image::decode(&access.resource, generation) else {
        return "    no image\n".into();
    };
    let (op, axes, mut text) = (access.op, access.dim.gradients(), String::new());
    let mut line = |name: &str, value: String| _ = writeln!(text, "    {name}: {value}");
    let [width, height, depth] = image.size;
    let levels = format!("levels {} to {}", image.base_level, image.last_level);
    line(
        "image",
        format!("{} {width}x{height}x{depth} {}, {levels}", image.dim.name(), image.format),
    );
    let sampler = Sampler::decode(&access.sampler, generation);
    if op.has_sampler() {
        line("sampler", sampler_state(&sampler, access));
    }
    if op.kind() != ImageKind::GetResInfo {
        line(
            "coordinates",
            list(&before.coords[..access.dim.coordinates().len()], op.has_sampler()),
        );
    }
    let offsets = [0, 8, 16].map(|shift| (((before.offset >> shift) as i32) << 26 >> 26) as u32);
    for (modifier, name, words, floats) in [
        (ImageMods::OFFSET, "offset", &offsets[..axes], false),
        (ImageMods::BIAS, "bias", &[before.bias.to_bits()], true),
        (ImageMods::COMPARE, "compare", &[before.compare.to_bits()], true),
        (ImageMods::LOD, "lod", &[before.level], true),
        (ImageMods::CLAMP, "clamp", &[before.level], true),
        (ImageMods::MIP, "mip", &[before.level], false),
    ] {
        if op.has(modifier) {
            line(name, list(words, floats));
        }
    }
    let floats = !image.format.is_integer();
    if let Some(choice) = &log.choice {
        reasons(choice, &sampler, axes, &mut line);
    }
    let sample_of = |texel: &TexelRead| texel.share.map(|share| share.0);
    for texels in log.texels.chunk_by(|a, b| sample_of(a) == sample_of(b)) {
        let sample = sample_of(&texels[0]).zip(log.choice);
        if let Some((nth, choice)) = sample {
            let weight: f32 = texels.iter().filter_map(|texel| Some(texel.share?.1)).sum();
            line(
                &format!("sample {} of {}", nth + 1, choice.samples),
                format!("weight {weight:.4}"),
            );
        }
        for TexelRead { level, position, value, share } in texels {
            let name = position.map_or("border".into(), |at| {
                format!("texel ({}) of level {level}", list(&at, false))
            });
            let value = list(&value[..image.format.channels()], floats);
            match share {
                Some((_, weight)) => line(&format!("  {weight:.4} x {name}"), value),
                None => line(&name, value),
            }
        }
    }
    let floats = op.kind() == ImageKind::GetLod
        || floats && !op.is_atomic() && op.kind() != ImageKind::GetResInfo;
    let data = |lane: &ImageLane| {
        let channels = lane.data.map(|word| from_register(word, image.format, access.d16));
        list(&channels[..op.channels(access.dmask) as usize], floats)
    };
    if op.writes_memory() {
        line("data", data(before));
    }
    if op.kind() != ImageKind::Store {
        line("result", data(after));
    }
    if access.tfe {
        line("resident", (after.status == 0).to_string());
    }
    text
}
