//! Runs a SPIR-V shader as a driver would: from its reflection alone.

mod launch;

pub use launch::launch;

use crate::memory::Memory;
use crate::scene::{Argument, Element, Pipeline, Scene};
use crate::texture::{Buffer, Format, Storage};
use std::collections::BTreeMap;
use texelc::Diagnostic;
use texelc::spirv::{
    Binding, DESCRIPTOR_BYTES, DescriptorKind, Reflection, Semantic, Stage, UserValue,
};

type Result<T> = std::result::Result<T, Diagnostic>;

/// A buffer at this address stands for the attribute ring, whose stores are caught.
pub const RING_ADDRESS: u64 = 0x100;
const SAMPLER_OFFSET: u64 = 32;
const ARRAY_OFFSET: u64 = 56;

fn write(memory: &Memory, address: u64, words: &[u32]) {
    memory.write(address, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
}

fn allocate(memory: &mut Memory, bytes: u64) -> Result<u64> {
    memory
        .allocate(bytes)
        .ok_or_else(|| Diagnostic::error("the descriptors do not fit in the scene's memory"))
}

fn place(memory: &mut Memory, words: &[u32]) -> Result<u64> {
    allocate(memory, 4 * words.len() as u64).inspect(|&address| write(memory, address, words))
}

fn halves(address: u64) -> [u32; 2] {
    [address as u32, (address >> 32) as u32]
}

impl Pipeline {
    /// What the scene binds to a variable with this name and this other key.
    fn find(&self, name: &str, key: &str) -> Result<&[Element]> {
        let listed = self.bindings.get(key).or(self.bindings.get(name)).map(Vec::as_slice);
        listed.or(self.resources.get(name).map(std::slice::from_ref)).ok_or_else(|| {
            Diagnostic::error(format!("the scene binds nothing to {name:?} ({key})")).with_help(
                format!(
                    "under [bindings], add `\"{key}\" = \"NAME\"` for a texture, sampler or buffer"
                ),
            )
        })
    }
}

fn write_descriptor(
    memory: &Memory,
    address: u64,
    binding: &Binding,
    element: &Element,
) -> Result<()> {
    use DescriptorKind::*;
    let (needs, wanted) = match binding.kind {
        Sampler => ([None, Some(&element.sampler)], "a sampler"),
        CombinedImageSampler => {
            ([Some(&element.texture), Some(&element.sampler)], "`{ texture = .., sampler = .. }`")
        }
        SampledImage | StorageImage | InputAttachment => {
            ([Some(&element.texture), None], "a texture")
        }
        _ => ([Some(&element.buffer), None], "a buffer"),
    };
    for (offset, words) in
        [0, SAMPLER_OFFSET].into_iter().zip(needs).filter_map(|(at, need)| Some((at, need?)))
    {
        let Binding { name, set, binding, .. } = binding;
        let missing =
            || Diagnostic::error(format!("{name:?} ({set}.{binding}) must be bound to {wanted}"));
        write(memory, address + offset, words.as_ref().ok_or_else(missing)?);
    }
    Ok(())
}

/// The address of each descriptor set.
fn descriptor_sets(
    memory: &mut Memory,
    pipeline: &Pipeline,
    reflection: &Reflection,
) -> Result<BTreeMap<u32, u64>> {
    let (mut sets, stride) = (BTreeMap::new(), u64::from(DESCRIPTOR_BYTES));
    for bindings in reflection.bindings.chunk_by(|a, b| a.set == b.set) {
        let count = bindings.iter().map(|each| each.binding + 1).max().unwrap_or(0);
        let set = allocate(memory, u64::from(count) * stride)?;
        let mut arrays = BTreeMap::new();
        for binding in bindings {
            let elements =
                pipeline.find(&binding.name, &format!("{}.{}", binding.set, binding.binding))?;
            let slot = set + u64::from(binding.binding) * stride;
            write_descriptor(memory, slot, binding, &elements[0])?;
            let Some(length) = binding.array_length else { continue };
            // Elements that the scene leaves out are null descriptors.
            let bytes = stride * u64::from(length).max(elements.len() as u64);
            let array = match arrays.get(&slot) {
                Some(&(array, known)) if known >= bytes => array,
                _ => allocate(memory, bytes)?,
            };
            arrays.insert(slot, (array, bytes));
            write(memory, slot + ARRAY_OFFSET, &halves(array));
            for (address, element) in (array..).step_by(stride as usize).zip(elements) {
                write_descriptor(memory, address, binding, element)?;
            }
        }
        sets.insert(bindings[0].set, set);
    }
    Ok(sets)
}

fn attribute_table(pipeline: &Pipeline, reflection: &Reflection) -> Result<Vec<u32>> {
    let mut table = Vec::new();
    for attribute in &reflection.attributes {
        let key = format!("location.{}", attribute.location);
        let buffer = pipeline.find(&attribute.name, &key)?[0].buffer.as_ref();
        table.resize(4 * attribute.location as usize, 0);
        table.extend(
            buffer.ok_or_else(|| Diagnostic::error(format!("{key} must be bound to a buffer")))?,
        );
    }
    Ok(table)
}

/// How many workgroups run: those that the scene names, or enough to cover the picture.
pub fn workgroups(pipeline: &Pipeline, picture: [u32; 2], reflection: &Reflection) -> [u32; 3] {
    let [x, y, _] = reflection.workgroup_size.unwrap_or([1; 3]);
    pipeline.workgroups.unwrap_or([picture[0].div_ceil(x), picture[1].div_ceil(y), 1])
}

/// Lays out what the shader's user data points to, and makes that data the scene's arguments.
pub fn bind(scene: &mut Scene, reflection: &Reflection) -> Result<()> {
    let Scene { memory, pipeline, .. } = scene;
    let sets = descriptor_sets(memory, pipeline, reflection)?;
    let (given, wanted) =
        (4 * pipeline.push_constants.len() as u32, reflection.push_constant_bytes);
    if given < wanted {
        let message =
            format!("the shader has {wanted} bytes of push constants, but the scene gives {given}");
        return Err(
            Diagnostic::error(message).with_help("list their words in `shader.push_constants`")
        );
    }
    let (mut words, generation) = (Vec::new(), scene.target.generation());
    for data in reflection.user_data.iter().filter(|data| data.value != UserValue::Scratch) {
        // The arguments start at `s2`.
        words.resize(data.sgpr as usize - 2, 0);
        let contents = match data.value {
            UserValue::DescriptorSet(set) => {
                words.extend(halves(sets[&set]));
                continue;
            }
            UserValue::WorkgroupCount => {
                words.extend(workgroups(pipeline, scene.size, reflection));
                continue;
            }
            UserValue::SetTable => {
                (0..32).flat_map(|set| halves(sets.get(&set).copied().unwrap_or(0))).collect()
            }
            UserValue::PushConstants => pipeline.push_constants.clone(),
            UserValue::VertexAttributes => attribute_table(pipeline, reflection)?,
            UserValue::SamplePositions => vec![0.5f32.to_bits(); 32],
            UserValue::AttributeRing => {
                let format = Format::from_name("r32_float")
                    .ok_or_else(|| Diagnostic::error("the attribute ring has no format"))?;
                Buffer::new(RING_ADDRESS, 0, 0, format, generation).encode(generation).into()
            }
            _ => {
                words.push(0);
                continue;
            }
        };
        words.extend(halves(place(memory, &contents)?));
    }
    // The count of user SGPRs in the second resource word may include padding.
    let count = (reflection.registers[1].value >> 1 & 31) as usize;
    words.resize(words.len().max(count.saturating_sub(2)), 0);
    if reflection.stage == Stage::Fragment {
        // The primitive mask.
        words.push(0);
        scene.attributes = parameters(scene, reflection)?;
    }
    scene.arguments = words.into_iter().map(Argument::Word).collect();
    Ok(())
}

/// The scene's attributes, which go by location, in the order of the shader's parameters.
fn parameters(scene: &Scene, reflection: &Reflection) -> Result<Vec<[[f32; 4]; 3]>> {
    let position = [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]];
    let corners = |varying: &texelc::spirv::Varying| match varying.semantic {
        Semantic::Location(location) => match scene.attributes.get(location as usize) {
            Some(corners) if varying.flat => Ok([corners[0]; 3]),
            Some(&corners) => Ok(corners),
            None if scene.attributes.is_empty() && !varying.flat => Ok(position),
            None => Err(Diagnostic::error(format!(
                "the scene's `attributes` lacks location {location} ({:?})",
                varying.name
            ))),
        },
        Semantic::PointCoord => Ok(position),
        _ => Ok([[0.0; 4]; 3]),
    };
    reflection.varyings.iter().map(corners).collect()
}
