//! What the metadata note says about a kernel's arguments and workgroups.

use rmpv::Value;

/// One field of the kernarg segment.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Such as `global_buffer`, `by_value` or `hidden_grid_dims`.
    pub kind: String,
    /// In the source language; often empty.
    pub type_name: String,
    pub offset: u32,
    pub size: u32,
    /// Of the LDS that a `dynamic_shared_pointer` points at.
    pub pointee_align: u32,
}

impl Parameter {
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }

    pub fn end(&self) -> u64 {
        u64::from(self.offset) + u64::from(self.size)
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub max_threads: Option<u32>,
    pub required_size: Option<[u32; 3]>,
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Signature {
    /// Those of a note's kernels, by the name of the descriptor; `None` if the note is damaged.
    pub fn read_all(note: &[u8]) -> Option<Vec<(String, Signature)>> {
        let document = texelc_isa::elf::read_message_pack(note)?;
        let kernels = items(&document["amdhsa.kernels"]).iter();
        kernels
            .map(|kernel| Some((kernel[".symbol"].as_str()?.into(), Self::read(kernel)?)))
            .collect()
    }

    fn read(kernel: &Value) -> Option<Signature> {
        let parameter = |entry: &Value| {
            Some(Parameter {
                kind: entry[".value_kind"].as_str()?.into(),
                type_name: entry[".type_name"].as_str().unwrap_or_default().into(),
                offset: number(&entry[".offset"])?,
                size: number(&entry[".size"])?,
                pointee_align: number(&entry[".pointee_align"]).unwrap_or(16).max(1),
            })
        };
        let required: Vec<_> =
            items(&kernel[".reqd_workgroup_size"]).iter().filter_map(number).collect();
        Some(Signature {
            parameters: items(&kernel[".args"]).iter().map(parameter).collect::<Option<_>>()?,
            max_threads: number(&kernel[".max_flat_workgroup_size"]),
            required_size: required.try_into().ok().filter(|size| *size != [0; 3]),
        })
    }

    pub fn explicit(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| !parameter.is_hidden())
    }
}
