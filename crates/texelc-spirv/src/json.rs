//! A reflection as JSON.

use crate::{
    Binding, DESCRIPTOR_BYTES, DescriptorKind, Reflection, Semantic, UserData, UserValue, Varying,
};
use serde_json::{Map, Value, json};

/// `PushConstants` as `push_constants`, and `Location(3)` as `location`.
fn snake_case(variant: impl std::fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic) {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

impl UserValue {
    /// Its word in JSON, such as `descriptor_set`.
    pub fn name(self) -> String {
        snake_case(self)
    }
}

impl DescriptorKind {
    /// Its word in JSON, such as `storage_buffer`.
    pub fn name(self) -> String {
        snake_case(self)
    }
}

impl Semantic {
    /// Its word in JSON, such as `location`.
    pub fn name(self) -> String {
        snake_case(self)
    }

    /// Its number, or 0 if it has none.
    pub fn index(self) -> u32 {
        match self {
            Self::Location(n) | Self::ClipDistances(n) | Self::CullDistances(n) => n,
            Self::ViewportIndex | Self::PointCoord | Self::PrimitiveId => 0,
        }
    }
}

fn user_data(data: &UserData) -> Value {
    let mut entry = json!({"value": data.value.name(), "sgpr": data.sgpr, "words": data.words});
    if let UserValue::DescriptorSet(set) = data.value {
        entry["set"] = set.into();
    }
    entry
}

fn binding(binding: &Binding) -> Value {
    json!({
        "name": binding.name,
        "set": binding.set,
        "binding": binding.binding,
        "offset": binding.binding * DESCRIPTOR_BYTES,
        "kind": binding.kind.name(),
        "array_length": binding.array_length,
    })
}

fn varying(varying: &Varying) -> Value {
    json!({
        "name": varying.name,
        "semantic": varying.semantic.name(),
        "index": varying.semantic.index(),
        "parameter": varying.parameter,
        "flat": varying.flat,
    })
}

fn list<T>(items: &[T], entry: impl Fn(&T) -> Value) -> Value {
    items.iter().map(entry).collect()
}

impl Reflection {
    /// The text that `texelc compile --reflect` writes.
    pub fn to_json(&self) -> String {
        let registers = self.registers.iter().map(|each| (each.name.into(), each.value.into()));
        let all = json!({
            "abi": 1,
            "entry_point": self.entry_point,
            "stage": self.stage.name(),
            "wave_size": self.wave_size,
            "workgroup_size": self.workgroup_size,
            "per_sample": self.per_sample,
            "scratch_bytes": self.scratch_bytes,
            "user_data": list(&self.user_data, user_data),
            "bindings": list(&self.bindings, binding),
            "push_constant_bytes": self.push_constant_bytes,
            "spec_constants": list(&self.spec_constants, |each| {
                json!({"name": each.name, "id": each.id, "bits": each.bits})
            }),
            "attributes": list(&self.attributes, |each| json!({
                "name": each.name,
                "location": each.location,
                "offset": 16 * each.location,
                "per_instance": each.per_instance,
            })),
            "varyings": list(&self.varyings, varying),
            "color_targets": list(&self.color_targets, |each| json!({
                "name": each.name,
                "location": each.location,
                "index": each.index,
                "target": each.target,
                "format": each.format.name(),
            })),
            "registers": registers.collect::<Map<_, _>>(),
        });
        format!("{all:#}\n")
    }
}
