//! The numbers that an object's metadata states about each function.

use rmpv::Value;
use rustc_hash::FxHashMap;

use super::{Object, document};

const METADATA_NOTE: u32 = 32;

/// By function and key. An array, such as a workgroup's size, stands for the product of its items.
#[derive(Default)]
pub struct Stated(FxHashMap<String, FxHashMap<String, u32>>);

fn number(value: &Value) -> Option<u32> {
    let single = |value: &Value| u32::try_from(value.as_u64()?).ok();
    match value {
        Value::Array(items) => {
            items.iter().try_fold(1u32, |all, item| all.checked_mul(single(item)?))
        }
        _ => single(value),
    }
}

impl Stated {
    /// Reads HSA's kernels and PAL's stages. What is damaged states nothing.
    pub fn read(object: &Object) -> Stated {
        let notes = object.notes().filter(|note| note.1 == METADATA_NOTE);
        let mut work: Vec<Value> = notes.filter_map(|note| document::read(note.2)).collect();
        let mut stated = Stated::default();
        while let Some(value) = work.pop() {
            let entries = match value {
                Value::Map(entries) => entries,
                Value::Array(items) => {
                    work.extend(items);
                    continue;
                }
                _ => continue,
            };
            let named = entries.iter().filter_map(|(key, value)| Some((key.as_str()?, value)));
            let name = named.clone().find_map(|(key, value)| match key {
                ".symbol" => value.as_str()?.strip_suffix(crate::hsa::DESCRIPTOR_SUFFIX),
                ".entry_point_symbol" => value.as_str(),
                _ => None,
            });
            if let Some(name) = name {
                let numbers =
                    named.filter_map(|(key, value)| Some((key.to_owned(), number(value)?)));
                stated.0.insert(name.to_owned(), numbers.collect());
            }
            work.extend(entries.into_iter().map(|entry| entry.1));
        }
        stated
    }

    /// `key` is such as `.wavefront_size`.
    pub fn get(&self, function: &str, key: &str) -> Option<u32> {
        self.0.get(function)?.get(key).copied()
    }
}
