//! Runs an image instruction for the active lanes of a wave.

use super::image::Fetcher;
use super::sample::Sample;
use super::{Format, Image, Log, Sampler, Storage, Texel, View};
use crate::float::{Float, Half};
use crate::wave::lanes_of;
use crate::world::{Atomic, ImageAccess, ImageLane};
use texelc_isa::image::{Dim, ImageKind, ImageMods};
use texelc_isa::{Feature, Target};

/// The dimension that an instruction before GFX10 works in, given its `da` bit.
pub fn image_dim(resource: &[u32; 8], array: bool) -> Dim {
    match (Image::dim_of(resource).unwrap_or_default(), array) {
        (Dim::D1, true) => Dim::D1Array,
        (Dim::D2, true) => Dim::D2Array,
        (Dim::D2Msaa, true) => Dim::D2ArrayMsaa,
        (Dim::D1Array, false) => Dim::D1,
        (Dim::D2Array, false) => Dim::D2,
        (Dim::D2ArrayMsaa, false) => Dim::D2Msaa,
        (dim, _) => dim,
    }
}

/// A channel as a register gets it.
pub fn to_register(channel: u32, format: Format, d16: bool) -> u32 {
    match d16 {
        false => channel,
        true if format.is_integer() => channel & 0xffff,
        true => Half::narrow(f32::from_bits(channel).into()).0.into(),
    }
}

pub fn from_register(word: u32, format: Format, d16: bool) -> u32 {
    match d16 {
        false => word,
        true if format.is_signed_integer() => word as i16 as u32,
        true if format.is_integer() => word & 0xffff,
        true => (Half(word as u16).widen() as f32).to_bits(),
    }
}

/// `watch` is a lane and the log of what it does.
pub fn run_image(
    memory: &impl Storage,
    target: Target,
    access: &ImageAccess,
    (active, lanes): (u64, &mut [ImageLane]),
    mut watch: Option<(usize, &mut Log)>,
) -> Result<(), String> {
    let (op, generation) = (access.op, target.generation());
    if access.resource == [0; 8] {
        // A null descriptor reads as 0, and swallows stores.
        lanes_of(active).for_each(|lane| lanes[lane].data = [0; 4]);
        return Ok(());
    }
    let view = View::new(Image::decode(&access.resource, generation)?, generation);
    let (image, format) = (&view.image, view.image.format);
    if op.mods().intersects(ImageMods::PACKED | ImageMods::HORIZONTAL) {
        return Err(format!("the texture unit lacks {}", op.mnemonic(generation)));
    }
    if op.writes_memory() && format.block_size() > 1 {
        return Err(format!("an image of format {format} cannot be written"));
    }
    let sampler = Sampler::decode(&access.sampler, generation);
    let derives = op.takes_derivatives_on(&target);
    let chosen = || lanes_of((access.dmask & 15).max(1).into());
    let first_chosen = chosen().next().unwrap_or(0);
    let swizzled = |texel| image.swizzle.apply(texel, format);
    for at in lanes_of(active) {
        let log = watch.as_mut().filter(|watch| watch.0 == at).map(|watch| &mut *watch.1);
        let mut fetcher = Fetcher { view: &view, memory, missed: false, log };
        let lane = lanes[at];
        let gradients = if derives { quad_gradients(&lanes[at & !3..]) } else { lane.gradients };
        let (level, position, sample) = texel_position(image, access.dim, &lane);
        let address = || view.address(level, position, sample).filter(|&at| memory.is_resident(at));
        let channels = match op.kind() {
            ImageKind::Sample => swizzled(
                Sample::new(&mut fetcher, &sampler, access, &lane, gradients, generation)
                    .filtered(),
            ),
            ImageKind::Gather4 => {
                let texels =
                    Sample::new(&mut fetcher, &sampler, access, &lane, gradients, generation)
                        .gathered();
                texels.map(|texel| swizzled(texel)[first_chosen])
            }
            ImageKind::GetLod => {
                let sample =
                    Sample::new(&mut fetcher, &sampler, access, &lane, gradients, generation);
                [sample.level(), sample.raw_lod, 0.0, 0.0].map(f32::to_bits)
            }
            ImageKind::GetResInfo => dimensions(&view, level),
            ImageKind::Load => swizzled(fetcher.texel(level, position, sample)),
            ImageKind::MsaaLoad => [0, 1, 2, 3].map(|next| {
                swizzled(fetcher.texel(level, position, sample & !3 | next))[first_chosen]
            }),
            ImageKind::Store => {
                let omitted =
                    if target.has(Feature::DefaultComponentBroadcast) { lane.data[0] } else { 0 };
                let mut channels = [omitted; 4];
                chosen().zip(lane.data).for_each(|(channel, word)| channels[channel] = word);
                let texel = image
                    .swizzle
                    .undo(channels.map(|word| from_register(word, format, access.d16)));
                address().inspect(|&address| view.write(memory, address, texel));
                continue;
            }
            ImageKind::Atomic(kind) => {
                let words = chosen().count() >> u32::from(kind.compares());
                let wide = words > 1;
                let operand = |first: usize| {
                    u64::from(lane.data[first]) | u64::from(lane.data[first + 1]) << 32
                };
                let compare = if kind.compares() { operand(words.min(2)) } else { 0 };
                let atomic = Atomic { op: kind.into(), wide, data: operand(0), compare };
                let old = address().map_or(0, |address| memory.atomic(address, atomic));
                lanes[at].data = [old as u32, (old >> 32) as u32, 0, 0];
                continue;
            }
            _ => return Err(format!("the texture unit lacks {}", op.mnemonic(generation))),
        };
        let mut data = if op.gathers() { channels } else { [0; 4] };
        if !op.gathers() {
            data.iter_mut().zip(chosen()).for_each(|(word, channel)| *word = channels[channel]);
        }
        lanes[at].data = data.map(|channel| to_register(channel, format, access.d16));
        lanes[at].status = u32::from(fetcher.missed && access.tfe);
    }
    Ok(())
}

/// The differences to the right of and below a quad's first pixel, which all four share.
fn quad_gradients(quad: &[ImageLane]) -> [[f32; 3]; 2] {
    let coordinate = |lane: usize, axis: usize| f32::from_bits(quad[lane].coords[axis]);
    [1, 2].map(|lane| [0, 1, 2].map(|axis| coordinate(lane, axis) - coordinate(0, axis)))
}

/// The level, the position and the sample that integer coordinates name.
fn texel_position(image: &Image, dim: Dim, lane: &ImageLane) -> (u32, [u32; 3], u32) {
    let [x, second, third, fourth] = lane.coords;
    let (y, z, sample) = match dim {
        Dim::D1Array => (0, second, 0),
        Dim::D2Msaa => (second, 0, third),
        _ => (second, third, fourth),
    };
    (
        lane.level.saturating_add(image.base_level),
        [x, y, z.saturating_add(image.base_layer)],
        sample,
    )
}

/// The size of a level, or zeros if there is none such, and the number of levels.
fn dimensions(view: &View, level: u32) -> Texel {
    let image = &view.image;
    let [width, height, depth] =
        if level <= image.last_level { view.level(level).size } else { [0; 3] };
    let (layers, levels) =
        (depth.saturating_sub(image.base_layer), image.last_level - image.base_level + 1);
    [width, if image.dim == Dim::D1Array { layers } else { height }, layers, levels]
}
