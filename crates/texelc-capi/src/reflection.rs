//! A SPIR-V shader's interface as C reads it. Kinds are named by the words of the JSON form.

use std::ffi::c_char;

use texelc::spirv::{Reflection, UserValue};

use crate::result::Arena;

/// A value that the driver puts in scalar registers.
#[repr(C)]
pub struct TexelcUserData {
    /// Such as "descriptor_set" or "push_constants".
    pub value: *const c_char,
    /// For "descriptor_set", its number.
    pub set: u32,
    /// The first SGPR that holds it, and how many do. An address has its low word first.
    pub sgpr: u32,
    pub words: u32,
}

/// A variable that descriptors stand behind.
#[repr(C)]
pub struct TexelcBinding {
    pub name: *const c_char,
    /// Such as "combined_image_sampler" or "storage_buffer".
    pub kind: *const c_char,
    pub set: u32,
    /// Its 64 bytes start at `64 * binding` in the set.
    pub binding: u32,
    pub is_array: bool,
    /// 0 if the module leaves it open.
    pub array_length: u32,
}

/// One location of a vertex shader's inputs.
#[repr(C)]
pub struct TexelcAttribute {
    pub name: *const c_char,
    /// Its descriptor lies at `16 * location` behind "vertex_attributes".
    pub location: u32,
    pub per_instance: bool,
}

/// Four words that pass from a vertex shader to a fragment shader.
#[repr(C)]
pub struct TexelcVarying {
    pub name: *const c_char,
    /// The stages are matched by this, such as "location", and by `index`.
    pub semantic: *const c_char,
    pub index: u32,
    /// The number of the parameter export, or of the SPI_PS_INPUT_CNTL register.
    pub parameter: u32,
    pub flat: bool,
}

/// A colour that a fragment shader exports.
#[repr(C)]
pub struct TexelcColorTarget {
    pub name: *const c_char,
    pub format: *const c_char,
    pub location: u32,
    /// 1 for the second source of a blend.
    pub index: u32,
    /// The export's target.
    pub target: u32,
}

/// The bits of a hardware register that the shader decides.
#[repr(C)]
pub struct TexelcRegister {
    /// AMD's name, such as "SPI_PS_INPUT_ENA".
    pub name: *const c_char,
    pub value: u32,
}

/// What a driver must know to run a shader that was compiled from SPIR-V; see docs/spirv.md.
/// The elements of its arrays keep their sizes in later versions.
#[repr(C)]
pub struct TexelcReflection {
    /// All of this and the specialisation constants, as `texelc compile --reflect` prints them.
    pub json: *const c_char,
    /// "vertex", "fragment" or "compute".
    pub stage: *const c_char,
    /// Zeros unless it is a compute shader.
    pub workgroup_size: [u32; 3],
    /// The fragment shader must run once for each sample.
    pub per_sample: bool,
    pub push_constant_bytes: u32,
    pub user_data: *const TexelcUserData,
    pub user_data_count: usize,
    pub bindings: *const TexelcBinding,
    pub binding_count: usize,
    pub attributes: *const TexelcAttribute,
    pub attribute_count: usize,
    pub varyings: *const TexelcVarying,
    pub varying_count: usize,
    pub color_targets: *const TexelcColorTarget,
    pub color_target_count: usize,
    pub registers: *const TexelcRegister,
    pub register_count: usize,
}

impl TexelcReflection {
    pub(crate) fn new(own: &Reflection, arena: &mut Arena) -> Self {
        Self {
            json: arena.text(&own.to_json()),
            stage: arena.text(own.stage.name()),
            workgroup_size: own.workgroup_size.unwrap_or_default(),
            per_sample: own.per_sample,
            push_constant_bytes: own.push_constant_bytes,
            user_data: arena.array(&own.user_data, |arena, each| TexelcUserData {
                value: arena.text(&each.value.name()),
                set: if let UserValue::DescriptorSet(set) = each.value { set } else { 0 },
                sgpr: each.sgpr,
                words: each.words,
            }),
            user_data_count: own.user_data.len(),
            bindings: arena.array(&own.bindings, |arena, each| TexelcBinding {
                name: arena.text(&each.name),
                kind: arena.text(&each.kind.name()),
                set: each.set,
                binding: each.binding,
                is_array: each.array_length.is_some(),
                array_length: each.array_length.unwrap_or(0),
            }),
            binding_count: own.bindings.len(),
            attributes: arena.array(&own.attributes, |arena, each| TexelcAttribute {
                name: arena.text(&each.name),
                location: each.location,
                per_instance: each.per_instance,
            }),
            attribute_count: own.attributes.len(),
            varyings: arena.array(&own.varyings, |arena, each| TexelcVarying {
                name: arena.text(&each.name),
                semantic: arena.text(&each.semantic.name()),
                index: each.semantic.index(),
                parameter: each.parameter,
                flat: each.flat,
            }),
            varying_count: own.varyings.len(),
            color_targets: arena.array(&own.color_targets, |arena, each| TexelcColorTarget {
                name: arena.text(&each.name),
                format: arena.text(each.format.name()),
                location: each.location,
                index: each.index,
                target: each.target,
            }),
            color_target_count: own.color_targets.len(),
            registers: arena.array(&own.registers, |arena, each| TexelcRegister {
                name: arena.text(each.name),
                value: each.value,
            }),
            register_count: own.registers.len(),
        }
    }
}
