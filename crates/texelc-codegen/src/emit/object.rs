//! The ELF object.

use super::pal::Metadata;
use super::{
    FUNCTION_ALIGN, S_NOP, Storage, config, globals, has_config, hsa, is_local, isa_name, padding,
    symbol_name,
};
use crate::finish::{self, CompiledFunction};
use crate::{Error, Options, Os, Result};
use rustc_hash::FxHashMap;
use texelc_ir::{Linkage, Module, Visibility};
use texelc_isa::elf::{
    self, Binding, Object, OsAbi, Place, Relocation, RelocationKind, Section, Symbol, SymbolKind,
};
use texelc_isa::hsa::{DESCRIPTOR_SUFFIX, Descriptor};

/// `functions` stand in the module's order.
pub fn object(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Vec<u8>> {
    relocatable(module, functions, options).map(|object| object.write())
}

/// The same, linked for an HSA runtime.
pub fn linked_object(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Vec<u8>> {
    relocatable(module, functions, options)?.link().map_err(|cause| {
        Error::invalid(format!("the object cannot be linked alone: {cause}"))
            .with_remedy("write a relocatable object, and link it with the others")
    })
}

fn relocatable<'a>(
    module: &'a Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Object<'a>> {
    let os_abi = match options.os {
        Os::None => OsAbi::None,
        Os::Mesa3d => OsAbi::Mesa3d,
        Os::AmdPal => OsAbi::Pal,
        Os::AmdHsa => OsAbi::Hsa,
    };
    let mut object = Object::new(&hsa::common_target(functions, options), os_abi);
    object.code_object_version = options.code_object_version;
    let text = object.add_section(Section::named(".text", FUNCTION_ALIGN as u64, Vec::new()));
    if has_config(options) && !functions.is_empty() {
        let mut bytes = Vec::with_capacity(64 * functions.len());
        for function in functions {
            config::words(function).iter().for_each(|word| bytes.extend(word.to_le_bytes()));
        }
        object.add_section(Section::named(".AMDGPU.config", 1, bytes));
    }

    let room =
        |function: &CompiledFunction| function.binary.code.len().next_multiple_of(FUNCTION_ALIGN);
    let padding = padding(options).filter(|_| !functions.is_empty());
    let at_end = padding.as_ref().map_or(0, |padding| 4 * padding.count);
    let mut code = Vec::with_capacity(functions.iter().map(room).sum::<usize>() + at_end);
    let mut references = Vec::new();
    for (source, function) in module.functions.iter().zip(functions) {
        fill(&mut code, FUNCTION_ALIGN, S_NOP);
        let (start, bytes) = (code.len() as u64, &function.binary.code);
        let symbol = Symbol::function(source.name.as_str(), text, start, bytes.len() as u64);
        let symbol = object.add_symbol(bound(symbol, source.linkage, source.visibility));
        if let Some(descriptor) = hsa::descriptor(function) {
            add_descriptor(&mut object, symbol, &descriptor.encode().map_err(Error::internal)?);
        }
        references.extend(
            function.binary.references.iter().map(|&(offset, to)| (start + u64::from(offset), to)),
        );
        code.extend_from_slice(bytes);
    }
    if let Some(padding) = padding {
        fill(&mut code, padding.align, padding.word);
        repeat(&mut code, padding.count, padding.word);
    }
    object.sections[text].data = code.into();

    let mut symbols = add_globals(&mut object, module, functions, options)?;
    for (offset, finish::Reference { symbol, kind, addend }) in references {
        let name = symbol_name(symbol, module);
        let (symbol, base) =
            *symbols.entry(name).or_insert_with(|| (object.add_symbol(Symbol::undefined(name)), 0));
        if options.os == Os::AmdHsa {
            // The addend stands in the table instead.
            object.sections[text].data.to_mut()[offset as usize..][..kind.width()].fill(0);
        }
        object.sections[text].relocations.push(Relocation {
            offset,
            symbol,
            kind,
            addend: base + i64::from(addend),
        });
    }

    if options.embed_listing {
        let listing = super::assembly::driver_listing(module, functions)?;
        object.add_section(Section::named(".AMDGPU.disasm", 1, listing.into_bytes()));
    }
    object.add_section(Section::named(".note.GNU-stack", 1, Vec::new()));
    match options.os {
        Os::AmdHsa => object.add_metadata_note(&hsa::metadata(module, functions, options)?),
        _ => object.add_isa_note(&isa_name(options)),
    }
    if options.os == Os::AmdPal {
        Metadata::new(module, functions)?.add_note(&mut object);
    }
    Ok(object)
}

/// Appends data to a section, which is made if need be. Gives the section and the data's offset.
fn append(object: &mut Object, name: &'static str, align: u64, bytes: &[u8]) -> (usize, u64) {
    let existing = object.sections.iter().position(|section| section.name == name);
    let section =
        existing.unwrap_or_else(|| object.add_section(Section::named(name, 1, Vec::new())));
    let Section { data, align: section_align, .. } = &mut object.sections[section];
    let offset = (data.len() as u64).next_multiple_of(align);
    *section_align = align.max(*section_align);
    data.to_mut().resize(offset as usize, 0);
    data.to_mut().extend_from_slice(bytes);
    (section, offset)
}

/// Descriptors come first in `.rodata`, where tinygrad's loader looks for one.
fn add_descriptor(object: &mut Object, kernel: usize, bytes: &[u8]) {
    let (size, entry) = (bytes.len() as u64, Descriptor::ENTRY_AT as u64);
    let (section, offset) = append(object, ".rodata", size, bytes);
    let code = &mut object.symbols[kernel];
    let (name, place) =
        ([&code.name, DESCRIPTOR_SUFFIX].concat().into(), Place::Section { section, offset });
    let symbol = Symbol { name, place, size, kind: SymbolKind::Data, ..*code };
    // A linker resolves the distance only to code that no other object can replace.
    if code.visibility == elf::Visibility::Default {
        code.visibility = elf::Visibility::Protected;
    }
    object.add_symbol(symbol);
    let (kind, addend) = (RelocationKind::Rel64, entry as i64);
    object.sections[section].relocations.push(Relocation {
        offset: offset + entry,
        symbol: kernel,
        kind,
        addend,
    });
}

/// `code` and `align` are whole words.
fn fill(code: &mut Vec<u8>, align: usize, word: u32) {
    repeat(code, (code.len().next_multiple_of(align) - code.len()) / 4, word);
}

fn repeat(code: &mut Vec<u8>, count: usize, word: u32) {
    let start = code.len();
    code.resize(start + 4 * count, 0);
    code[start..].as_chunks_mut().0.fill(word.to_le_bytes());
}

fn bound(symbol: Symbol, linkage: Linkage, visibility: Visibility) -> Symbol {
    let binding = match linkage {
        Linkage::Weak => Binding::Weak,
        _ if is_local(linkage) => Binding::Local,
        _ => Binding::Global,
    };
    let visibility = match visibility {
        Visibility::Default => elf::Visibility::Default,
        Visibility::Hidden => elf::Visibility::Hidden,
        Visibility::Protected => elf::Visibility::Protected,
    };
    Symbol { binding, visibility, ..symbol }
}

/// Gives, by name, the symbol and the offset from it that a relocation uses.
fn add_globals<'a>(
    object: &mut Object<'a>,
    module: &'a Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<FxHashMap<&'a str, (usize, i64)>> {
    let (mut symbols, mut held) = (FxHashMap::default(), Vec::new());
    for (_, global, storage) in globals(module, functions, options)? {
        let (name, align) = (global.name.as_str(), u64::from(global.align));
        let symbol = match storage {
            Storage::Lds { size } => Symbol::lds(name, size, align),
            Storage::External => bound(Symbol::undefined(name), global.linkage, global.visibility),
            Storage::Data { section, bytes, addresses } => {
                let (section, offset) = append(object, section, align, &bytes);
                held.extend(
                    addresses
                        .into_iter()
                        .map(|(at, to, addend)| (section, offset + at, to, addend)),
                );
                let place = Place::Section { section, offset };
                let symbol = Symbol {
                    place,
                    size: bytes.len() as u64,
                    kind: SymbolKind::Data,
                    ..Symbol::undefined(name)
                };
                bound(symbol, global.linkage, global.visibility)
            }
        };
        // As assemblers do, refer to local data through its section.
        let through_section = match symbol.place {
            Place::Section { section, offset } if symbol.binding == Binding::Local => {
                Some((object.add_symbol(Symbol::section_start(section)), offset as i64))
            }
            _ => None,
        };
        let own = (object.add_symbol(symbol), 0);
        symbols.insert(name, through_section.unwrap_or(own));
    }
    for (section, offset, target, addend) in held {
        let (symbol, base) = symbols[module[target].name.as_str()];
        let (kind, addend) = (RelocationKind::Abs64, addend.wrapping_add(base));
        object.sections[section].relocations.push(Relocation { offset, symbol, kind, addend });
    }
    Ok(symbols)
}
