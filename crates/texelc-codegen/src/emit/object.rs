//! The ELF object.

use super::pal::Metadata;
use super::{
    FUNCTION_ALIGN, S_NOP, Storage, config, globals, is_local, isa_name, padding, symbol_name,
};
use crate::finish::{self, CompiledFunction};
use crate::{Options, Os, Result};
use rustc_hash::FxHashMap;
use texelc_ir::{Linkage, Module, Visibility};
use texelc_isa::elf::{
    self, Binding, Object, OsAbi, Place, Relocation, Section, Symbol, SymbolKind,
};

/// `functions` stand in the module's order.
pub fn object(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Vec<u8>> {
    let os_abi = match options.os {
        Os::None => OsAbi::None,
        Os::Mesa3d => OsAbi::Mesa3d,
        Os::AmdPal => OsAbi::Pal,
    };
    let mut object = Object::new(&options.target, os_abi);
    let text = object.add_section(Section::named(".text", FUNCTION_ALIGN as u64, Vec::new()));
    if options.os != Os::AmdPal && !functions.is_empty() {
        let words = functions.iter().flat_map(config::words);
        object.add_section(Section::named(
            ".AMDGPU.config",
            1,
            words.flat_map(u32::to_le_bytes).collect::<Vec<_>>(),
        ));
    }

    let room =
        |function: &CompiledFunction| function.binary.code.len().next_multiple_of(FUNCTION_ALIGN);
    let mut code = Vec::with_capacity(functions.iter().map(room).sum());
    let mut references = Vec::new();
    for (source, function) in module.functions.iter().zip(functions) {
        fill(&mut code, FUNCTION_ALIGN, S_NOP);
        let (start, bytes) = (code.len() as u64, &function.binary.code);
        let symbol = Symbol::function(source.name.as_str(), text, start, bytes.len() as u64);
        object.add_symbol(bound(symbol, source.linkage, source.visibility));
        references.extend(
            function.binary.references.iter().map(|&(offset, to)| (start + u64::from(offset), to)),
        );
        code.extend_from_slice(bytes);
    }
    if let Some(padding) = padding(options).filter(|_| !functions.is_empty()) {
        fill(&mut code, padding.align, padding.word);
        code.extend(padding.word.to_le_bytes().repeat(padding.count));
    }
    object.sections[text].data = code.into();

    let mut symbols = add_globals(&mut object, module, functions, options)?;
    for (offset, finish::Reference { symbol, kind, addend }) in references {
        let name = symbol_name(symbol, module);
        let (symbol, base) =
            *symbols.entry(name).or_insert_with(|| (object.add_symbol(Symbol::undefined(name)), 0));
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
    object.add_isa_note(&isa_name(options));
    if options.os == Os::AmdPal {
        Metadata::new(module, functions)?.add_note(&mut object);
    }
    Ok(object.write())
}

fn fill(code: &mut Vec<u8>, align: usize, word: u32) {
    while !code.len().is_multiple_of(align) {
        code.extend_from_slice(&word.to_le_bytes());
    }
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
    let mut symbols = FxHashMap::default();
    for (_, global, storage) in globals(module, functions, options)? {
        let (name, align) = (global.name.as_str(), u64::from(global.align));
        let symbol = match storage {
            Storage::Lds { size } => Symbol::lds(name, size, align),
            Storage::External => bound(Symbol::undefined(name), global.linkage, global.visibility),
            Storage::Data { section: name_of_section, bytes } => {
                let existing =
                    object.sections.iter().position(|section| section.name == name_of_section);
                let section = existing.unwrap_or_else(|| {
                    object.add_section(Section::named(name_of_section, 1, Vec::new()))
                });
                let Section { data, align: section_align, .. } = &mut object.sections[section];
                let offset = (data.len() as u64).next_multiple_of(align);
                *section_align = align.max(*section_align);
                data.to_mut().resize(offset as usize, 0);
                data.to_mut().extend_from_slice(&bytes);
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
    Ok(symbols)
}
