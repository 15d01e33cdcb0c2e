//! What an HSA code object has beyond its code: a descriptor for each kernel, and a metadata note.

mod descriptor;

pub use descriptor::{Descriptor, Field};

use crate::elf::{Object, OsAbi, Place, document};
use crate::listing::push_name;
use crate::{Feature, Target};

/// Ends the name of a descriptor's symbol.
pub const DESCRIPTOR_SUFFIX: &str = ".kd";
/// The code object versions that are written. The last is the default.
pub const VERSIONS: std::ops::RangeInclusive<u8> = 5..=6;

/// The target as a runtime names it, such as `amdgcn-amd-amdhsa--gfx90a:xnack-`. Code that allows
/// for a mode also runs without it, so a mode is named only where it is off.
pub fn target_id(target: Target) -> String {
    let mut id = format!("amdgcn-amd-amdhsa--{}", target.gpu().name());
    for (mode, name) in [(Feature::Sramecc, ":sramecc-"), (Feature::Xnack, ":xnack-")] {
        id += if target.gpu().has(mode) && !target.has(mode) { name } else { "" };
    }
    id
}

/// Appends the directive that makes a metadata note of `metadata`.
pub fn write_metadata(metadata: &rmpv::Value, out: &mut String) {
    out.push_str("\t.amdgpu_metadata\n---\n");
    document::write_yaml(metadata, out, 0, document::Radix::Decimal);
    out.push_str("\n...\n\t.end_amdgpu_metadata\n");
}

/// The directives that make an object's descriptors and metadata. Empty if it is not for HSA.
pub fn directives(object: &Object, target: Target) -> String {
    let mut out = String::new();
    if object.os_abi != OsAbi::Hsa {
        return out;
    }
    for symbol in &object.symbols {
        let (Some(kernel), Place::Section { section, offset }) =
            (symbol.name.strip_suffix(DESCRIPTOR_SUFFIX), symbol.place)
        else {
            continue;
        };
        let bytes = object.sections[section].data.get(offset as usize..);
        if let Some(bytes) = bytes.and_then(<[u8]>::first_chunk) {
            let mut name = String::new();
            push_name(kernel, &mut name);
            out += &format!("\t.globl\t{name}\n\t.type\t{name},@function\n");
            Descriptor::decode(bytes, target).write(&name, &mut out);
        }
    }
    for (_, _, content) in
        object.notes().filter(|&(owner, kind, _)| (owner, kind) == (b"AMDGPU", 32))
    {
        match document::read(content) {
            Some(metadata) => write_metadata(&metadata, &mut out),
            None => out.push_str("; a metadata note is damaged\n"),
        }
    }
    if out.is_empty() {
        return out;
    }
    format!("\t.amdhsa_code_object_version {}\n{out}", object.code_object_version)
}
