//! The world that a scene's shader runs in.

use crate::memory::Memory;
use crate::results::FIRST_PARAMETER;
use crate::scene::Scene;
use crate::texture::{self, Buffer, Buffers, Image, Storage, TexelRead, from_register};
use crate::vulkan::RING_ADDRESS;
use std::collections::BTreeMap;
use std::fmt::Write;
use texelc_emu::float::{Float, Half};
use texelc_emu::wave::lanes_of;
use texelc_emu::world::{
    Atomic, BufferPlace, Export, FormatAccess, ImageAccess, ImageLane, Place, Ray, World,
};
use texelc_isa::image::{Dim, ImageKind, ImageMods, ImageOp};
use texelc_isa::{Generation, Target};

/// One workgroup's view of a scene.
pub struct Unit<'a> {
    scene: &'a Scene,
    memory: &'a Memory,
    target: Target,
    /// What each lane exported, by target.
    pub exports: BTreeMap<u8, [[u32; 4]; 64]>,
    /// The first thing that the unit could not do.
    pub refusal: Option<String>,
    /// The thread whose image operations are described.
    watched: Option<u32>,
    /// An entry for each image operation of the watched thread's wave: `None` if it took no part.
    pub descriptions: Vec<Option<String>>,
}

impl<'a> Unit<'a> {
    pub fn new(scene: &'a Scene, target: Target, watched: Option<u32>) -> Self {
        let (memory, exports) = (&scene.memory, BTreeMap::new());
        Unit { scene, memory, target, exports, refusal: None, watched, descriptions: Vec::new() }
    }

    fn refuse(&mut self, reason: impl Into<String>) {
        self.refusal.get_or_insert_with(|| reason.into());
    }

    fn buffers(&self) -> Buffers<'a, Memory> {
        Buffers(self.memory, self.target.generation())
    }
}

impl World for Unit<'_> {
    fn load(&mut self, place: Place, bytes: &mut [u8]) {
        match place {
            Place::Global(address) => self.memory.read(address, bytes),
            Place::Buffer(place) => self.buffers().load(place, bytes),
        }
    }

    fn store(&mut self, _: u32, place: Place, bytes: &[u8]) {
        if let Place::Buffer(BufferPlace { descriptor, index: Some(vertex), offset }) = place
            && self.scene.is_spirv
            && Buffer::decode(&descriptor, self.target.generation()).address == RING_ADDRESS
        {
            for (word, &bytes) in (offset / 4..).zip(bytes.as_chunks().0) {
                let lanes = self
                    .exports
                    .entry(FIRST_PARAMETER + (word / 4 % 32) as u8)
                    .or_insert([[0; 4]; 64]);
                lanes[vertex as usize % 64][word as usize % 4] = u32::from_le_bytes(bytes);
            }
            return;
        }
        match place {
            Place::Global(address) => self.memory.write(address, bytes),
            Place::Buffer(place) => self.buffers().store(place, bytes),
        }
    }

    fn atomic(&mut self, _: u32, place: Place, atomic: Atomic) -> u64 {
        match place {
            Place::Global(address) => self.memory.atomic(address, atomic),
            Place::Buffer(place) => self.buffers().atomic(place, atomic),
        }
    }

    fn load_format(&mut self, access: &FormatAccess) -> [u32; 4] {
        self.buffers().load_format(access).unwrap_or_else(|reason| {
            self.refuse(reason);
            [0; 4]
        })
    }

    fn store_format(&mut self, _: u32, access: &FormatAccess, channels: &[u32]) {
        if let Err(reason) = self.buffers().store_format(access, channels) {
            self.refuse(reason);
        }
    }

    fn image_dim(&mut self, _: ImageOp, resource: &[u32; 8], array: bool) -> Dim {
        texture::image_dim(resource, array)
    }

    fn image(&mut self, access: &ImageAccess, active: u64, lanes: &mut [ImageLane]) {
        let watched = self.watched.map(|thread| thread.wrapping_sub(access.first_thread) as usize);
        let watched = watched.and_then(|lane| Some((lane, *lanes.get(lane)?)));
        let mut texels = Vec::new();
        let watch = watched.map(|(lane, _)| (lane, &mut texels));
        if let Err(reason) =
            texture::run_image(self.memory, self.target, access, (active, lanes), watch)
        {
            self.refuse(reason);
        }
        if let Some((lane, before)) = watched {
            let description =
                || describe(access, [&before, &lanes[lane]], &texels, self.target.generation());
            self.descriptions.push((active >> lane & 1 != 0).then(description));
        }
    }

    fn intersect_ray(&mut self, _: [u32; 4], _: &Ray) -> [u32; 4] {
        self.refuse("the texture unit lacks ray tracing");
        [0; 4]
    }

    fn attribute(&mut self, _: u32, _: u32, attribute: u8, channel: u8) -> [u32; 3] {
        let Some(corners) = self.scene.attributes.get(usize::from(attribute)) else {
            self.refuse(format!(
                "the shader reads attribute {attribute}, which the scene's `attributes` lacks"
            ));
            return [0; 3];
        };
        let [origin, right, down] = corners.map(|corner| corner[usize::from(channel & 3)]);
        [origin, right - origin, down - origin].map(f32::to_bits)
    }

    fn export(&mut self, export: &Export, active: u64, lanes: &[[u32; 4]]) {
        let results = self.exports.entry(export.target).or_insert([[0; 4]; 64]);
        // From GFX11 on only the colour buffer's format tells that an export is packed.
        let packed = export.compressed || self.scene.half_export && export.target == 0;
        for lane in lanes_of(active) {
            let half = |at: usize| {
                (Half((lanes[lane][at / 2] >> (16 * (at % 2))) as u16).widen() as f32).to_bits()
            };
            results[lane] = std::array::from_fn(|at| {
                let bit = if packed && !export.compressed { at / 2 } else { at };
                match export.enabled >> bit & 1 {
                    0 if at == 3 => 1f32.to_bits(),
                    0 => 0,
                    _ if packed => half(at),
                    _ => lanes[lane][at],
                }
            });
        }
    }

    fn message(&mut self, _: u32, _: u16, _: u32) {}
}

fn list(words: &[u32], floats: bool) -> String {
    let text = |&word: &u32| {
        if floats { f32::from_bits(word).to_string() } else { (word as i32).to_string() }
    };
    words.iter().map(text).collect::<Vec<_>>().join(", ")
}

/// One lane's operands, texels and result, as indented lines.
fn describe(
    access: &ImageAccess,
    [before, after]: [&ImageLane; 2],
    texels: &[TexelRead],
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
    if op.kind() != ImageKind::GetResInfo {
        line(
            "coordinates",
            list(&before.coords[..access.dim.coordinates().len()], op.has_sampler()),
        );
    }
    let offsets = [0, 8, 16].map(|shift| (((before.offset >> shift) as i32) << 26 >> 26) as u32);
    let gradients = before.gradients.map(|along| along.map(f32::to_bits));
    for (modifier, name, words, floats) in [
        (ImageMods::OFFSET, "offset", &offsets[..axes], false),
        (ImageMods::BIAS, "bias", &[before.bias.to_bits()], true),
        (ImageMods::COMPARE, "compare", &[before.compare.to_bits()], true),
        (ImageMods::GRADIENTS, "d/dx", &gradients[0][..axes], true),
        (ImageMods::GRADIENTS, "d/dy", &gradients[1][..axes], true),
        (ImageMods::LOD, "lod", &[before.level], true),
        (ImageMods::CLAMP, "clamp", &[before.level], true),
        (ImageMods::MIP, "mip", &[before.level], false),
    ] {
        if op.has(modifier) {
            line(name, list(words, floats));
        }
    }
    let floats = !image.format.is_integer();
    for TexelRead { level, position, value } in texels {
        let name = position
            .map_or("border".into(), |at| format!("texel ({}) of level {level}", list(&at, false)));
        line(&name, list(&value[..image.format.channels()], floats));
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
