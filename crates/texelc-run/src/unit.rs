//! The world that a scene's shader runs in.

use crate::describe::describe;
use crate::memory::Memory;
use crate::results::FIRST_PARAMETER;
use crate::scene::Scene;
use crate::texture::{self, Buffer, Buffers, Log, Storage};
use crate::vulkan::RING_ADDRESS;
use std::collections::BTreeMap;
use texelc_emu::float::{Float, Half};
use texelc_emu::wave::lanes_of;
use texelc_emu::world::{
    Atomic, BufferPlace, Export, FormatAccess, ImageAccess, ImageLane, Place, Ray, World,
};
use texelc_isa::Target;
use texelc_isa::image::{Dim, ImageOp};

/// How many loads from outside a buffer are remembered.
const MOST_STRAYS: usize = 64;

/// One workgroup's view of a scene.
pub struct Unit<'a> {
    scene: &'a Scene,
    memory: &'a Memory,
    target: Target,
    /// What each lane exported, by target.
    pub exports: BTreeMap<u8, [[u32; 4]; 64]>,
    /// The first thing that the unit could not do.
    pub refusal: Option<String>,
    /// The first descriptor in use that was read from outside its buffer.
    pub warning: Option<String>,
    /// Each four words that a load took from outside a buffer. A load may be wider than its data.
    strays: Vec<([u32; 4], Place)>,
    /// The thread whose image operations are described.
    watched: Option<u32>,
    /// An entry for each image operation of the watched thread's wave: `None` if it took no part.
    pub descriptions: Vec<Option<String>>,
}

impl<'a> Unit<'a> {
    pub fn new(scene: &'a Scene, target: Target, watched: Option<u32>) -> Self {
        let (memory, exports) = (&scene.memory, BTreeMap::new());
        Unit {
            scene,
            memory,
            target,
            exports,
            refusal: None,
            warning: None,
            strays: Vec::new(),
            watched,
            descriptions: Vec::new(),
        }
    }

    fn refuse(&mut self, reason: impl Into<String>) {
        self.refusal.get_or_insert_with(|| reason.into());
    }

    fn note_strays(&mut self, place: Place, bytes: &[u8]) {
        for (at, chunk) in (0..).step_by(16).zip(bytes.as_chunks::<16>().0) {
            let (place, is_inside) = match place {
                Place::Global(start) => {
                    let address = start.wrapping_add(at.into());
                    (Place::Global(address), self.memory.holds(address, 16))
                }
                Place::Buffer(start) => {
                    let (offset, size) = (
                        start.offset.saturating_add(at),
                        Buffer::decode(&start.descriptor, self.target.generation()).bytes,
                    );
                    (Place::Buffer(BufferPlace { offset, ..start }), u64::from(offset) + 16 <= size)
                }
            };
            if !is_inside && self.strays.len() < MOST_STRAYS {
                let words =
                    std::array::from_fn(|word| u32::from_le_bytes(chunk.as_chunks().0[word]));
                self.strays.push((words, place));
            }
        }
    }

    fn check_descriptor(&mut self, what: &str, words: &[u32]) {
        let Some(&(_, place)) = self.strays.iter().find(|stray| words.starts_with(&stray.0)) else {
            return;
        };
        let place = match place {
            Place::Global(address) => format!("{address:#x}"),
            Place::Buffer(place) => format!("byte {}", place.offset),
        };
        self.warning.get_or_insert_with(|| {
            format!("{what} descriptor is read from outside its buffer, at {place}; check the index and the table's length")
        });
    }

    fn check_place(&mut self, place: Place) {
        if let Place::Buffer(place) = place {
            self.check_descriptor("a buffer's", &place.descriptor);
        }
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
        self.check_place(place);
        self.note_strays(place, bytes);
    }

    fn store(&mut self, _: u32, place: Place, bytes: &[u8]) {
        self.check_place(place);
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
        self.check_place(place);
        match place {
            Place::Global(address) => self.memory.atomic(address, atomic),
            Place::Buffer(place) => self.buffers().atomic(place, atomic),
        }
    }

    fn load_format(&mut self, access: &FormatAccess) -> [u32; 4] {
        self.check_place(Place::Buffer(access.place));
        self.buffers().load_format(access).unwrap_or_else(|reason| {
            self.refuse(reason);
            [0; 4]
        })
    }

    fn store_format(&mut self, _: u32, access: &FormatAccess, channels: &[u32]) {
        self.check_place(Place::Buffer(access.place));
        if let Err(reason) = self.buffers().store_format(access, channels) {
            self.refuse(reason);
        }
    }

    fn image_dim(&mut self, _: ImageOp, resource: &[u32; 8], array: bool) -> Dim {
        texture::image_dim(resource, array)
    }

    fn image(&mut self, access: &ImageAccess, active: u64, lanes: &mut [ImageLane]) {
        self.check_descriptor("an image's", &access.resource);
        if access.op.has_sampler() {
            self.check_descriptor("a sampler's", &access.sampler);
        }
        let watched = self.watched.map(|thread| thread.wrapping_sub(access.first_thread) as usize);
        let watched = watched.and_then(|lane| Some((lane, *lanes.get(lane)?)));
        let mut log = Log::default();
        let watch = watched.map(|(lane, _)| (lane, &mut log));
        if let Err(reason) =
            texture::run_image(self.memory, self.target, access, (active, lanes), watch)
        {
            self.refuse(reason);
        }
        if let Some((lane, before)) = watched {
            let description =
                || describe(access, [&before, &lanes[lane]], &log, self.target.generation());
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
