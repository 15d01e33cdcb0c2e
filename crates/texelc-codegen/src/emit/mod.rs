//! Writes a module's compiled functions as assembly text or as an ELF object, with the symbols,
//! sections and notes that llc gives them.

mod assembly;
mod config;
mod hsa;
mod message_pack;
mod object;
mod pal;
#[cfg(test)]
mod tests;

pub use assembly::assembly;
pub use config::{first_resource_word, second_resource_word};
pub use object::{linked_object, object};

use crate::finish::{CompiledFunction, Symbol};
use crate::{Error, Options, Os, Result};
use texelc_ir::{EntityRef, Global, GlobalId, Linkage, Module};
use texelc_isa::{Feature, Generation};

const FUNCTION_ALIGN: usize = 256;
const LDS_SPACE: u32 = 3;
const S_NOP: u32 = 0xbf80_0000;
const S_CODE_END: u32 = 0xbf9f_0000;

/// The triple and the GPU, as the object's note names them.
fn isa_name(options: &Options) -> String {
    let triple = match options.os {
        Os::None => "amdgcn-unknown-unknown",
        os => os.triple(),
    };
    [triple, "--", options.target.gpu().name()].concat()
}

/// Whether the driver sets registers from `.AMDGPU.config`.
fn has_config(options: &Options) -> bool {
    matches!(options.os, Os::None | Os::Mesa3d)
}

fn symbol_name(symbol: Symbol, module: &Module) -> &str {
    match symbol {
        Symbol::Global(index) => &module.globals[index as usize].name,
        Symbol::Named(index) => &module.texts[index as usize],
        Symbol::ScratchDescriptor(0) => "SCRATCH_RSRC_DWORD0",
        Symbol::ScratchDescriptor(_) => "SCRATCH_RSRC_DWORD1",
    }
}

fn is_local(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::Internal | Linkage::Private)
}

/// What follows PAL's and HSA's code, so that instruction prefetch stays within it.
struct Padding {
    align: usize,
    word: u32,
    count: usize,
}

fn padding(options: &Options) -> Option<Padding> {
    let target = options.target;
    match target.generation() {
        _ if has_config(options) => None,
        _ if target.has(Feature::Gfx90aInsts) => {
            Some(Padding { align: 64, word: S_NOP, count: 256 })
        }
        Generation::Gfx10 => Some(Padding { align: 64, word: S_CODE_END, count: 48 }),
        Generation::Gfx11 | Generation::Gfx12 => {
            Some(Padding { align: 128, word: S_CODE_END, count: 96 })
        }
        _ => None,
    }
}

/// How a global appears in the output.
enum Storage {
    /// The loader places it in LDS.
    Lds { size: u64 },
    Data {
        section: &'static str,
        bytes: Vec<u8>,
        /// The places of the 8-byte addresses in it, each with its global and the offset from that.
        addresses: Vec<(u64, GlobalId, i64)>,
    },
    /// Another object defines it.
    External,
}

/// The globals that need a symbol, with their indices.
fn globals<'a>(
    module: &'a Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Vec<(usize, &'a Global, Storage)>> {
    let references = functions.iter().flat_map(|function| &function.binary.references);
    let used = references.filter_map(|(_, reference)| match reference.symbol {
        Symbol::Global(index) => Some(index as usize),
        Symbol::ScratchDescriptor(_) | Symbol::Named(_) => None,
    });
    let is_exported = |&index: &usize| match &module.globals[index] {
        global if is_local(global.linkage) || global.name.starts_with("llvm.") => false,
        global if global.address_space == LDS_SPACE => options.os.places_lds(),
        global => global.initializer.is_some(),
    };
    let mut work: Vec<usize> = (0..module.globals.len()).filter(is_exported).chain(used).collect();
    let (mut is_listed, mut list) = (vec![false; module.globals.len()], Vec::new());
    while let Some(index) = work.pop() {
        if std::mem::replace(&mut is_listed[index], true) {
            continue;
        }
        let global = &module.globals[index];
        let storage = storage(module, global, options)?;
        if let Storage::Data { addresses, .. } = &storage {
            work.extend(addresses.iter().map(|address| address.1.index()));
        }
        list.push((index, global, storage));
    }
    list.sort_by_key(|entry| entry.0);
    Ok(list)
}

fn storage(module: &Module, global: &Global, options: &Options) -> Result<Storage> {
    if global.address_space == LDS_SPACE {
        return Ok(Storage::Lds { size: module.types.size(global.ty) });
    }
    let Some(initializer) = global.initializer else { return Ok(Storage::External) };
    let (mut addresses, mut can_relocate) = (Vec::new(), true);
    let note = |ty, place, target: GlobalId, offset| {
        can_relocate &= options.os == Os::AmdHsa && module.types.bits(ty) == 64;
        addresses.push((place, target, offset));
    };
    let bytes = module.constants.image_without_addresses(&module.types, initializer, note);
    if !can_relocate {
        let cause = format!(
            "the initializer of {:?} holds an address that the loader cannot fill in",
            global.name
        );
        return Err(Error::unsupported(cause)
            .or_at(global.offset)
            .with_remedy("store offsets instead, and add the address in the code"));
    }
    let section = match (global.is_constant, addresses.is_empty()) {
        (true, true) => ".rodata",
        (true, false) => ".data.rel.ro",
        (false, _) => ".data",
    };
    Ok(Storage::Data { section, bytes, addresses })
}
