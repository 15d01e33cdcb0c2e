//! The scene file: which shader to run, and what to bind to it. `docs/run.md` has the format.

mod bindings;
mod files;
mod keys;
#[cfg(test)]
mod tests;
mod textures;

pub(crate) use bindings::{Element, Pipeline};

pub(crate) use self::textures::{COMPARISONS, WRAPS};
use crate::memory::{MAX_BYTES, Memory};
use crate::texture::{Buffer, Format, Storage, View};
use keys::{Item, Result, Table, advice};
use std::collections::BTreeMap;
use texelc::Diagnostic;
use texelc_ir::FileKind;
use texelc_isa::{Feature, Generation, Gpu, Target};
use toml::de::{DeTable, DeValue};

/// The version of the format that this reader knows.
const VERSION: u32 = 1;
const MAX_SCENE_BYTES: usize = 16 << 20;
const MAX_PICTURE_SIDE: u32 = 8192;
const MAX_WORKGROUP: u32 = 1024;
/// Arguments must leave room for the scratch pointer and offset among the scalar registers.
const MAX_ARGUMENT_WORDS: usize = 96;
const WORKGROUP_IDS: [&str; 3] = ["workgroup.x", "workgroup.y", "workgroup.z"];

/// The keys of `[shader]` for what a SPIR-V module says itself.
const MACHINE_KEYS: [&str; 3] = ["arguments", "workgroup", "half_export"];

/// Reads a file that a scene names.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> std::io::Result<Vec<u8>>;

/// What a scalar register holds when the shader starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    Word(u32),
    /// The workgroup's number along an axis.
    Workgroup(usize),
}

/// A scene, laid out in memory for one GPU.
pub struct Scene {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// The shader's file, as the scene names it.
    pub shader_file: String,
    pub(crate) shader_bytes: Vec<u8>,
    pub(crate) function: String,
    pub(crate) target: Target,
    pub(crate) features: String,
    pub(crate) arguments: Vec<Argument>,
    /// Present for a compute shader, and so is `output`.
    pub(crate) workgroup: Option<[u32; 2]>,
    pub(crate) output: Option<View>,
    /// Each attribute at the top left, top right and bottom left corners.
    pub(crate) attributes: Vec<[[f32; 4]; 3]>,
    pub(crate) half_export: bool,
    pub(crate) srgb: bool,
    pub(crate) memory: Memory,
    pub(crate) resources: BTreeMap<String, Resource>,
    /// Empty unless the shader is SPIR-V.
    pub(crate) pipeline: Pipeline,
    pub(crate) is_spirv: bool,
}

pub(crate) struct Resource {
    descriptor: Vec<u32>,
    pub address: Option<u64>,
    /// A buffer's size.
    pub bytes: u64,
    pub view: Option<View>,
}

/// Puts resources into memory and remembers their names.
struct Binder<'a> {
    generation: Generation,
    read_file: ReadFile<'a>,
    memory: Memory,
    resources: BTreeMap<String, Resource>,
}

fn no_room(item: &Item) -> Diagnostic {
    item.error(format!("does not fit: a scene has {} MiB of memory", MAX_BYTES >> 20))
}

impl Scene {
    /// Reads a scene. `gpu` overrides the scene's own, and `features` is a list such as
    /// `+wavefrontsize64`.
    pub fn read(
        bytes: &[u8],
        gpu: Option<Gpu>,
        features: &str,
        read_file: ReadFile,
    ) -> Result<Scene> {
        if bytes.len() > MAX_SCENE_BYTES {
            let message = format!("a scene may have up to {} MiB", MAX_SCENE_BYTES >> 20);
            return Err(Diagnostic::error(message).with_help("put large data in a file of its own"));
        }
        let text = texelc::decode_text(bytes)?;
        let document = DeTable::parse(&text).map_err(|error| {
            Diagnostic::error(format!("the scene is not valid TOML: {}", error.message()))
                .at(&text, error.span().unwrap_or(0..0))
        })?;
        let document = DeValue::Table(document.into_inner());
        let root = Item::root(&text, &document);
        // A later version may have other keys, so the version is looked at first.
        match root.entries()?.iter().find(|entry| entry.0 == "version") {
            Some((_, item)) if item.count(VERSION..=VERSION).is_ok() => {}
            Some((_, item)) => {
                return Err(item
                    .error(format!("must be {VERSION}, the only version that this texelc reads")));
            }
            None => {
                return Err(root
                    .error("needs the key `version`")
                    .with_help(format!("start it with `version = {VERSION}`")));
            }
        }
        let root = root.table(&[
            "version",
            "gpu",
            "size",
            "srgb",
            "attributes",
            "shader",
            "textures",
            "samplers",
            "buffers",
            "bindings",
        ])?;
        let target = target(&root, gpu, features)?;
        let size = root.need("size")?.array(|side| side.count(1..=MAX_PICTURE_SIDE))?;
        let mut binder = Binder {
            generation: target.generation(),
            read_file,
            memory: Memory::default(),
            resources: BTreeMap::new(),
        };
        binder.bind_all(&root)?;

        let keys =
            [&["file", "function", "output"][..], &MACHINE_KEYS, &bindings::SHADER_KEYS].concat();
        let shader = root.need("shader")?.table(&keys)?;
        let workgroup = shader.or("workgroup", None, |item| {
            match item.array(|side| side.count(1..=MAX_WORKGROUP))? {
                [x, y] if x * y > MAX_WORKGROUP => {
                    Err(item.error(format!("may have up to {MAX_WORKGROUP} threads")))
                }
                sides => Ok(Some(sides)),
            }
        })?;
        if workgroup.is_none() && !target.has(Feature::Export) {
            return Err(shader
                .item
                .error(format!("is a fragment shader, which {} cannot run", target.gpu())));
        }
        let output =
            if workgroup.is_some() { Some(shader.need("output")?) } else { shader.get("output") };
        // A whole number in quotes is the bits of an integer.
        let channel =
            |value: &Item| match value.value.as_str().and_then(|text| text.parse::<i32>().ok()) {
                Some(integer) => Ok(f32::from_bits(integer as u32)),
                None => value.number(f32::MIN..=f32::MAX),
            };
        let corners = |item: &Item| item.array(|corner| corner.array(channel));
        let mut scene = Scene {
            size,
            shader_file: shader.need("file")?.text()?.to_owned(),
            function: shader.or("function", "main", Item::text)?.to_owned(),
            target,
            features: features.to_owned(),
            arguments: shader.or("arguments", Vec::new(), |item| binder.arguments(item))?,
            workgroup,
            output: output.map(|item| binder.output(item, size)).transpose()?,
            attributes: root.or("attributes", Vec::new(), |item| {
                item.list(0..=32)?.iter().map(corners).collect()
            })?,
            half_export: shader.or("half_export", false, Item::flag)?,
            srgb: root.or("srgb", false, Item::flag)?,
            shader_bytes: binder.file(shader.need("file")?)?,
            pipeline: binder.pipeline(&root, &shader)?,
            is_spirv: false,
            memory: binder.memory,
            resources: binder.resources,
        };
        scene.is_spirv = FileKind::of_binary(&scene.shader_bytes) == Some(FileKind::SpirV);
        let (foreign, rule) = match scene.is_spirv {
            true => (MACHINE_KEYS.iter().find_map(|key| shader.get(key)), "is not for"),
            false => (
                bindings::SHADER_KEYS
                    .iter()
                    .find_map(|key| shader.get(key))
                    .or(root.get("bindings")),
                "is only for",
            ),
        };
        foreign.map_or(Ok(scene), |item| {
            Err(item.error(format!("{rule} a SPIR-V shader")).with_help("remove the key"))
        })
    }
}

fn target(root: &Table, gpu: Option<Gpu>, features: &str) -> Result<Target> {
    let named = |item: &Item| {
        Gpu::from_name(item.text()?)
            .map(Some)
            .map_err(|error| item.error(format!("is wrong: {error}")))
    };
    let gpu = gpu.or(root.or("gpu", None, named)?);
    let gpu = gpu.ok_or_else(|| {
        root.item.error("names no GPU").with_help("add `gpu = \"gfx1030\"`, or pass --gpu")
    })?;
    Target::new(gpu).with_features(features).map_err(|error| Diagnostic::error(error.to_string()))
}

impl Binder<'_> {
    fn file(&self, item: &Item) -> Result<Vec<u8>> {
        let name = item.text()?;
        (self.read_file)(name)
            .map_err(|error| item.error(format!("names {name:?}, which cannot be read: {error}")))
    }

    fn bind_all(&mut self, root: &Table) -> Result<()> {
        for kind in ["textures", "samplers", "buffers"] {
            for (name, item) in root.or(kind, Vec::new(), Item::entries)? {
                let resource = match kind {
                    "textures" => {
                        let view = self.texture(&item)?;
                        let descriptor = view.image.encode(self.generation).into();
                        Resource {
                            descriptor,
                            address: Some(view.image.address),
                            bytes: 0,
                            view: Some(view),
                        }
                    }
                    "samplers" => Resource {
                        descriptor: self.sampler(&item)?.encode(self.generation).into(),
                        address: None,
                        bytes: 0,
                        view: None,
                    },
                    _ => {
                        let buffer = self.buffer(&item)?;
                        Resource {
                            descriptor: buffer.encode(self.generation).into(),
                            address: Some(buffer.address),
                            bytes: buffer.bytes,
                            view: None,
                        }
                    }
                };
                if self.resources.insert(name.to_owned(), resource).is_some() {
                    return Err(item.error("has the name of another texture, sampler or buffer"));
                }
            }
        }
        Ok(())
    }

    fn buffer(&mut self, item: &Item) -> Result<Buffer> {
        let table = item.table(&["data", "file", "bytes", "stride", "format"])?;
        let mut bytes = table.or("file", Vec::new(), |item| self.file(item))?;
        for value in table.or("data", Vec::new(), |item| item.list(0..=MAX_SCENE_BYTES))? {
            bytes.extend(self.words(&value)?.into_iter().flat_map(u32::to_le_bytes));
        }
        let least = bytes.len().min(MAX_BYTES as usize) as u32;
        let size = table.or("bytes", bytes.len() as u64, |item| {
            Ok(item.count(least..=MAX_BYTES as u32)?.into())
        })?;
        let format = table.or("format", None, |item| match textures::format(item)? {
            format if format.suits_buffers() => Ok(Some(format)),
            format => Err(item.error(format!("cannot be {format}, which only textures have"))),
        })?;
        let stride = table
            .or("stride", format.map_or(0, Format::block_bytes), |item| item.count(0..=16383))?;
        let address = self.memory.allocate(size).ok_or_else(|| no_room(item))?;
        self.memory.write(address, &bytes);
        let format = format
            .or(Format::from_name("r32_float"))
            .ok_or_else(|| item.error("needs a format"))?;
        Ok(Buffer::new(address, size, stride, format, self.generation))
    }

    fn resource(&self, item: &Item, name: &str) -> Result<&Resource> {
        self.resources.get(name).ok_or_else(|| {
            let names: Vec<_> = self.resources.keys().map(String::as_str).collect();
            item.error(format!("names {name:?}, which is no texture, sampler or earlier buffer"))
                .with_help(advice(name, &names))
        })
    }

    /// A number, a descriptor (`"name"`), or an address (`"&name"`, or its low half `"&name:32"`).
    fn words(&self, item: &Item) -> Result<Vec<u32>> {
        let Some(text) = item.value.as_str() else { return Ok(vec![item.word()?]) };
        let Some(name) = text.strip_prefix('&') else {
            return Ok(self.resource(item, text)?.descriptor.clone());
        };
        let (name, count) = name.strip_suffix(":32").map_or((name, 2), |name| (name, 1));
        let address = self
            .resource(item, name)?
            .address
            .ok_or_else(|| item.error("asks for a sampler's address"))?;
        Ok([address as u32, (address >> 32) as u32][..count].into())
    }

    fn arguments(&self, list: &Item) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for item in list.list(0..=MAX_ARGUMENT_WORDS)? {
            match WORKGROUP_IDS.iter().position(|&name| item.value.as_str() == Some(name)) {
                Some(axis) => arguments.push(Argument::Workgroup(axis)),
                None => arguments.extend(self.words(&item)?.into_iter().map(Argument::Word)),
            }
        }
        if arguments.len() > MAX_ARGUMENT_WORDS {
            let error = list.error(format!("takes more than {MAX_ARGUMENT_WORDS} words"));
            return Err(
                error.with_help("put descriptors in a buffer's `data`, and pass its address")
            );
        }
        Ok(arguments)
    }

    fn output(&self, item: &Item, size: [u32; 2]) -> Result<View> {
        let view = self
            .resource(item, item.text()?)?
            .view
            .clone()
            .ok_or_else(|| item.error("must name a texture"))?;
        match view.level(view.image.base_level).size {
            [width, height, _] if [width, height] == size => Ok(view),
            [width, height, _] => Err(item.error(format!(
                "names a texture of {width} by {height}, which is not the scene's `size`"
            ))),
        }
    }
}
