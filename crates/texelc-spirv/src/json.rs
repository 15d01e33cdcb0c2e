//! A reflection as JSON.

use crate::{Binding, DESCRIPTOR_BYTES, Reflection, Semantic, UserData, UserValue, Varying};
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

fn user_data(data: &UserData) -> Value {
    let mut entry =
        json!({"value": snake_case(data.value), "sgpr": data.sgpr, "words": data.words});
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
        "kind": snake_case(binding.kind),
        "array_length": binding.array_length,
    })
}

fn varying(varying: &Varying) -> Value {
    let index = match varying.semantic {
        Semantic::Location(n) | Semantic::ClipDistances(n) | Semantic::CullDistances(n) => n,
        Semantic::ViewportIndex | Semantic::PointCoord => 0,
    };
    json!({
        "name": varying.name,
        "semantic": snake_case(varying.semantic),
        "index": index,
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
