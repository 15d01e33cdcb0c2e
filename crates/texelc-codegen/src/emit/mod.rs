//! Writes a module's compiled functions as assembly text or as an ELF object, with the symbols,
//! sections and notes that llc gives them.

mod assembly;
mod config;
mod document;
mod object;
mod pal;
#[cfg(test)]
mod tests;

pub use assembly::assembly;
pub use config::{first_resource_word, second_resource_word};
pub use object::object;

use crate::finish::{CompiledFunction, Symbol};
use crate::{Error, Options, Os, Result};
use texelc_ir::{Global, Linkage, Module};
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
    format!("{triple}--{}", options.target.gpu().name())
}

fn symbol_name(symbol: Symbol, module: &Module) -> &str {
    match symbol {
        Symbol::Global(index) => &module.globals[index as usize].name,
        Symbol::ScratchDescriptor(0) => "SCRATCH_RSRC_DWORD0",
        Symbol::ScratchDescriptor(_) => "SCRATCH_RSRC_DWORD1",
    }
}

fn is_local(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::Internal | Linkage::Private)
}

/// What follows PAL code, so that instruction prefetch stays within it.
struct Padding {
    align: usize,
    word: u32,
    count: usize,
}

fn padding(options: &Options) -> Option<Padding> {
    let target = options.target;
    match target.generation() {
        _ if options.os != Os::AmdPal => None,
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
    Lds {
        size: u64,
    },
    Data {
        section: &'static str,
        bytes: Vec<u8>,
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
    let mut is_used = vec![false; module.globals.len()];
    for (_, reference) in functions.iter().flat_map(|function| &function.binary.references) {
        if let Symbol::Global(index) = reference.symbol {
            is_used[index as usize] = true;
        }
    }
    let mut list = Vec::new();
    for (index, global) in module.globals.iter().enumerate() {
        let is_exported = !is_local(global.linkage) && !global.name.starts_with("llvm.");
        let storage = match global.initializer {
            _ if !is_used[index] && !is_exported => continue,
            _ if global.address_space == LDS_SPACE
                && !is_used[index]
                && options.os == Os::AmdPal =>
            {
                continue;
            }
            _ if global.address_space == LDS_SPACE => {
                Storage::Lds { size: module.types.size(global.ty) }
            }
            None if is_used[index] => Storage::External,
            None => continue,
            Some(initializer) => {
                let bytes =
                    module.constants.memory_image(&module.types, initializer).ok_or_else(|| {
                        Error::unsupported(format!(
                            "the initializer of {:?} holds an address",
                            global.name
                        ))
                        .or_at(global.offset)
                        .with_remedy("store offsets instead, and add the address in the shader")
                    })?;
                Storage::Data {
                    section: if global.is_constant { ".rodata" } else { ".data" },
                    bytes,
                }
            }
        };
        list.push((index, global, storage));
    }
    Ok(list)
}
