//! What a scene says for a SPIR-V shader alone.

use super::keys::{Item, Result, Table};
use super::{Binder, MAX_SCENE_BYTES};
use crate::texture::Image;
use std::collections::BTreeMap;
use texelc::spirv::{self, SpecValue};
use texelc_isa::Generation;
use texelc_isa::image::Dim;

/// The most workgroups along an axis, as Vulkan promises it.
const MAX_WORKGROUPS: u32 = 65535;
const MAX_ARRAY: usize = 1 << 16;

/// One descriptor of a binding.
#[derive(Clone, Default)]
pub struct Element {
    pub texture: Option<Vec<u32>>,
    pub sampler: Option<Vec<u32>>,
    pub buffer: Option<Vec<u32>>,
}

#[derive(Default)]
pub struct Pipeline {
    pub options: spirv::Options,
    /// By a variable's name, `SET.BINDING` or `location.N`.
    pub bindings: BTreeMap<String, Vec<Element>>,
    /// Each resource, for a variable that has its name.
    pub resources: BTreeMap<String, Element>,
    pub push_constants: Vec<u32>,
    pub workgroups: Option<[u32; 3]>,
}

/// The keys of `[shader]` that only SPIR-V has.
pub const SHADER_KEYS: [&str; 5] =
    ["push_constants", "constants", "workgroups", "instance_attributes", "robust_buffer_access"];

impl Binder<'_> {
    fn add_to(&self, element: &mut Element, name: &str) {
        let Some(resource) = self.resources.get(name) else { return };
        let place = match (&resource.view, resource.address) {
            (Some(_), _) => &mut element.texture,
            (None, Some(_)) => &mut element.buffer,
            (None, None) => &mut element.sampler,
        };
        *place = Some(resource.descriptor.clone());
        // The ABI has a one-dimensional image as one row of a two-dimensional one on GFX9.
        if let (Some(view), Generation::Gfx9) = (&resource.view, self.generation) {
            let dim = match view.image.dim {
                Dim::D1 => Dim::D2,
                Dim::D1Array => Dim::D2Array,
                dim => dim,
            };
            *place = Some(Image { dim, ..view.image }.encode(self.generation).into());
        }
    }

    /// A name, or a table of a texture and a sampler.
    fn element(&self, item: &Item) -> Result<Element> {
        let names = match item.value.as_str() {
            Some(_) => vec![item.clone()],
            None => {
                let pair = item.table(&["texture", "sampler"])?;
                vec![pair.need("texture")?.clone(), pair.need("sampler")?.clone()]
            }
        };
        let mut element = Element::default();
        for name in &names {
            self.resource(name, name.text()?)?;
            self.add_to(&mut element, name.text()?);
        }
        Ok(element)
    }

    pub(super) fn pipeline(&self, root: &Table, shader: &Table) -> Result<Pipeline> {
        let mut pipeline = Pipeline::default();
        for (key, item) in root.or("bindings", Vec::new(), Item::entries)? {
            let items = if item.value.is_array() { item.list(1..=MAX_ARRAY)? } else { vec![item] };
            let elements = items.iter().map(|item| self.element(item)).collect::<Result<_>>()?;
            pipeline.bindings.insert(key.to_owned(), elements);
        }
        for name in self.resources.keys() {
            self.add_to(pipeline.resources.entry(name.clone()).or_default(), name);
        }
        for item in
            shader.or("push_constants", Vec::new(), |item| item.list(0..=MAX_SCENE_BYTES))?
        {
            pipeline.push_constants.extend(self.words(&item)?);
        }
        for (id, item) in shader.or("constants", Vec::new(), Item::entries)? {
            let id = id.parse().map_err(|_| item.error("must have a constant's id as its key"))?;
            let value = match item.value.as_bool() {
                Some(flag) => SpecValue::Integer(flag.into()),
                None if item.value.is_float() => {
                    SpecValue::Float(item.number(f32::MIN..=f32::MAX)?.into())
                }
                None => SpecValue::Integer(
                    item.as_integer()
                        .ok_or_else(|| item.error("must be a number, true or false"))?,
                ),
            };
            pipeline.options.spec_constants.push((id, value));
        }
        for item in shader.or("instance_attributes", Vec::new(), |item| item.list(0..=32))? {
            pipeline.options.instance_attributes.push(item.count(0..=31)?);
        }
        pipeline.options.robust_buffer_access =
            shader.or("robust_buffer_access", false, Item::flag)?;
        pipeline.options.entry_point =
            shader.or("function", None, |item| Ok(Some(item.text()?.to_owned())))?;
        pipeline.workgroups = shader.or("workgroups", None, |item| {
            item.array(|count| count.count(1..=MAX_WORKGROUPS)).map(Some)
        })?;
        Ok(pipeline)
    }
}
