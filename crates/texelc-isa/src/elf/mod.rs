//! AMDGPU ELF objects: one description that is written by the compiler and the assembler, and
//! read back by the disassembler and the emulator.

pub mod document;
mod link;
mod read;
mod stated;
mod write;

use std::borrow::Cow;

use object::elf;
pub use read::{ElfError, is_elf};
pub use stated::Stated;

use crate::{Feature, Gpu, Target, TargetError};

/// The loader that an object is for, from the target triple.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum OsAbi {
    #[default]
    None = 0,
    Hsa = 64,
    Pal = 65,
    Mesa3d = 66,
}

impl OsAbi {
    /// The loader that a triple such as `amdgcn-mesa-mesa3d` names.
    pub fn from_triple(triple: &str) -> OsAbi {
        let named = |part| match part {
            "amdhsa" => Some(OsAbi::Hsa),
            "amdpal" => Some(OsAbi::Pal),
            "mesa3d" => Some(OsAbi::Mesa3d),
            _ => None,
        };
        triple.split('-').find_map(named).unwrap_or_default()
    }
}

/// An object file, apart from its symbol, string and relocation tables' layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object<'a> {
    /// The header's `e_flags`.
    pub flags: u32,
    pub os_abi: OsAbi,
    /// For HSA. The header holds it less 2.
    pub code_object_version: u8,
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section<'a> {
    pub name: Cow<'a, str>,
    /// `sh_type`.
    pub kind: u32,
    /// `sh_flags`.
    pub flags: u64,
    pub align: u64,
    /// Where a linked file loads it; 0 in a relocatable one.
    pub address: u64,
    pub data: Cow<'a, [u8]>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub name: Cow<'a, str>,
    pub place: Place,
    pub size: u64,
    pub kind: SymbolKind,
    pub binding: Binding,
    pub visibility: Visibility,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Undefined,
    /// At `offset` in `Object::sections[section]`.
    Section {
        section: usize,
        offset: u64,
    },
    Absolute(u64),
    /// In LDS, wherever the loader puts it.
    Lds {
        align: u64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    None = 0,
    Data = 1,
    Function = 2,
    /// The nameless start of a section.
    Section = 3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Local = 0,
    Global = 1,
    Weak = 2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default = 0,
    Internal = 1,
    Hidden = 2,
    Protected = 3,
}

/// A field that the loader fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where the field lies in its section.
    pub offset: u64,
    /// An index into `Object::symbols`.
    pub symbol: usize,
    pub kind: RelocationKind,
    /// The writer stores it in the field, and the reader takes it from there, where the file's
    /// format keeps it so.
    pub addend: i64,
}

/// The `R_AMDGPU_*` numbers. `Rel` and `Got` kinds subtract the field's own address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    Abs32Lo = 1,
    Abs32Hi = 2,
    Abs64 = 3,
    Rel32 = 4,
    Rel64 = 5,
    Abs32 = 6,
    GotPcRel = 7,
    GotPcRel32Lo = 8,
    GotPcRel32Hi = 9,
    Rel32Lo = 10,
    Rel32Hi = 11,
    Rel16 = 14,
}

impl RelocationKind {
    #[rustfmt::skip]
    pub const ALL: [RelocationKind; 12] = {
        use RelocationKind::*;
        [Abs32Lo, Abs32Hi, Abs64, Rel32, Rel64, Abs32, GotPcRel, GotPcRel32Lo, GotPcRel32Hi, Rel32Lo, Rel32Hi, Rel16]
    };

    /// What follows the symbol in assembly, such as `@abs32@lo`.
    pub const fn suffix(self) -> &'static str {
        match self {
            Self::Abs32Lo => "@abs32@lo",
            Self::Abs32Hi => "@abs32@hi",
            Self::GotPcRel => "@gotpcrel",
            Self::GotPcRel32Lo => "@gotpcrel32@lo",
            Self::GotPcRel32Hi => "@gotpcrel32@hi",
            Self::Rel32Lo => "@rel32@lo",
            Self::Rel32Hi => "@rel32@hi",
            Self::Rel64 => "@rel64",
            Self::Abs64 | Self::Rel32 | Self::Abs32 | Self::Rel16 => "",
        }
    }

    /// The field's width in bytes.
    pub const fn width(self) -> usize {
        match self {
            Self::Rel16 => 2,
            Self::Abs64 | Self::Rel64 => 8,
            _ => 4,
        }
    }
}

/// `SHN_AMDGPU_LDS`.
const LDS_SECTION_INDEX: u16 = 0xff00;

impl<'a> Object<'a> {
    /// An object without sections or symbols.
    pub fn new(target: &Target, os_abi: OsAbi) -> Self {
        let mut flags = target.elf_flags();
        if os_abi == OsAbi::Hsa {
            // HSA gives each mode two bits: 1 for "either way", and 2 for off.
            let mode = |feature| {
                if target.has(feature) { 1 } else { 2 * u32::from(target.gpu().has(feature)) }
            };
            let generic_version = u32::from(target.gpu().is_generic()) << 24;
            flags = flags & 0xff
                | mode(Feature::Xnack) << 8
                | mode(Feature::Sramecc) << 10
                | generic_version;
        }
        let code_object_version = *crate::hsa::VERSIONS.end();
        Object {
            flags,
            os_abi,
            code_object_version,
            sections: Vec::with_capacity(6),
            symbols: Vec::new(),
        }
    }

    /// The GPU that the header names.
    pub fn gpu(&self) -> Result<Gpu, TargetError> {
        Gpu::from_elf_flags(self.flags)
    }

    /// Appends a section and gives its index.
    pub fn add_section(&mut self, section: Section<'a>) -> usize {
        self.sections.push(section);
        self.sections.len() - 1
    }

    /// Appends a symbol and gives its index. Local and global symbols may come in any order.
    pub fn add_symbol(&mut self, symbol: Symbol<'a>) -> usize {
        self.symbols.push(symbol);
        self.symbols.len() - 1
    }

    /// The first section with this name.
    pub fn section(&self, name: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// Appends a note to the section `.note`, which is made if need be.
    pub fn add_note(&mut self, owner: &str, kind: u32, content: &[u8]) {
        let existing = self.sections.iter().position(|section| section.name == ".note");
        let index =
            existing.unwrap_or_else(|| self.add_section(Section::named(".note", 4, Vec::new())));
        if self.os_abi == OsAbi::Hsa {
            self.sections[index].flags |= u64::from(elf::SHF_ALLOC);
        }
        let data = self.sections[index].data.to_mut();
        data.reserve(20 + owner.len() + content.len());
        for word in [owner.len() as u32 + 1, content.len() as u32, kind] {
            data.extend(word.to_le_bytes());
        }
        data.extend(owner.as_bytes());
        data.resize((data.len() + 1).next_multiple_of(4), 0);
        data.extend(content);
        data.resize(data.len().next_multiple_of(4), 0);
    }

    /// The owner, kind and content of each note, up to a damaged one.
    pub fn notes(&self) -> impl Iterator<Item = (&[u8], u32, &[u8])> {
        use object::{LittleEndian as LE, read::elf::NoteIterator};
        let sections = self.sections.iter().filter(|section| section.kind == elf::SHT_NOTE);
        let lists = sections
            .flat_map(|section| NoteIterator::<elf::FileHeader64<LE>>::new(LE, 4, &section.data));
        lists
            .flat_map(|list| list.map_while(Result::ok))
            .map(|note| (note.name(), note.n_type(LE), note.desc()))
    }

    /// Adds the note that names the triple and the GPU, as in `amdgcn-mesa-mesa3d--gfx1030`.
    pub fn add_isa_note(&mut self, isa: &str) {
        self.add_note("AMD", 11, isa.as_bytes());
    }

    /// Adds PAL's or HSA's metadata, given as MessagePack.
    pub fn add_metadata_note(&mut self, message_pack: &[u8]) {
        self.add_note("AMDGPU", 32, message_pack);
    }
}

impl<'a> Section<'a> {
    /// A section with the type and flags that its name implies: `.text`, `.rodata`, `.data`,
    /// `.note`, or for any other name bytes that are not loaded.
    pub fn named(
        name: impl Into<Cow<'a, str>>,
        align: u64,
        data: impl Into<Cow<'a, [u8]>>,
    ) -> Self {
        let name = name.into();
        let flags = match name.as_bytes().split(|&byte| byte == b'.').nth(1) {
            Some(b"text") => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            Some(b"rodata") => elf::SHF_ALLOC,
            Some(b"data" | b"bss") => elf::SHF_ALLOC | elf::SHF_WRITE,
            _ => 0,
        };
        let kind = if name == ".note" { elf::SHT_NOTE } else { elf::SHT_PROGBITS };
        Section {
            name,
            kind,
            flags: flags.into(),
            align,
            address: 0,
            data: data.into(),
            relocations: Vec::new(),
        }
    }

    /// Whether it holds machine code.
    pub fn is_code(&self) -> bool {
        self.flags & u64::from(elf::SHF_EXECINSTR) != 0
    }
}

impl<'a> Symbol<'a> {
    /// A global function.
    pub fn function(name: impl Into<Cow<'a, str>>, section: usize, offset: u64, size: u64) -> Self {
        let place = Place::Section { section, offset };
        Symbol { place, size, kind: SymbolKind::Function, ..Symbol::undefined(name) }
    }

    /// A global variable in LDS.
    pub fn lds(name: impl Into<Cow<'a, str>>, size: u64, align: u64) -> Self {
        Symbol {
            place: Place::Lds { align },
            size,
            kind: SymbolKind::Data,
            ..Symbol::undefined(name)
        }
    }

    /// A symbol that the loader supplies.
    pub fn undefined(name: impl Into<Cow<'a, str>>) -> Self {
        Symbol { name: name.into(), binding: Binding::Global, ..Symbol::default() }
    }

    /// The start of a section, for relocations against private data.
    pub fn section_start(section: usize) -> Self {
        Symbol {
            place: Place::Section { section, offset: 0 },
            kind: SymbolKind::Section,
            ..Symbol::default()
        }
    }
}

/// A metadata document as the bytes of its note.
pub fn message_pack(document: &rmpv::Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to a `Vec` cannot fail.
    _ = rmpv::encode::write_value(&mut bytes, document);
    bytes
}

/// The document in a metadata note; `None` if it is malformed or nests more than 32 deep.
pub fn read_message_pack(mut bytes: &[u8]) -> Option<rmpv::Value> {
    // The reader counts two levels for each container.
    rmpv::decode::read_value_with_max_depth(&mut bytes, 2 * 32 + 2).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(os_abi: OsAbi) -> Object<'static> {
        let mut object = Object::new(&Target::from_name("gfx1030").unwrap(), os_abi);
        let text = object.add_section(Section::named(".text", 256, vec![0; 16]));
        object.add_symbol(Symbol::function("main", text, 4, 12));
        let symbol = object.add_symbol(Symbol::lds("shared", 32, 16));
        object.add_symbol(Symbol::section_start(text));
        let relocation =
            Relocation { offset: 8, symbol, kind: RelocationKind::Abs32Lo, addend: -4 };
        object.sections[text].relocations.push(relocation);
        object.add_isa_note("amdgcn----gfx1030");
        object
    }

    #[test]
    fn what_is_written_reads_back() {
        for os_abi in [OsAbi::Mesa3d, OsAbi::Hsa] {
            let bytes = sample(os_abi).write();
            let object = Object::read(&bytes).unwrap();
            assert_eq!((object.gpu().unwrap().name(), object.os_abi), ("gfx1030", os_abi));
            let relocation = object.section(".text").unwrap().relocations[0];
            assert_eq!((relocation.offset, relocation.addend), (8, -4));
            assert_eq!(object.symbols[relocation.symbol], Symbol::lds("shared", 32, 16));
            assert!(object.symbols.contains(&Symbol::function("main", 0, 4, 12)));
        }
    }

    #[test]
    fn names_that_share_their_ends_read_back() {
        let mut object = sample(OsAbi::Mesa3d);
        for name in ["ain", "main", "domain", "n"] {
            object.add_section(Section::named(name, 1, vec![1]));
            object.add_symbol(Symbol::undefined(name));
        }
        let bytes = object.write();
        let read = Object::read(&bytes).unwrap();
        assert!(object.sections.iter().all(|section| read.section(&section.name).is_some()));
        assert!(
            object
                .symbols
                .iter()
                .all(|symbol| symbol.kind == SymbolKind::Section || read.symbols.contains(symbol))
        );
    }

    #[test]
    fn more_sections_than_the_header_can_count_read_back() {
        let mut object = sample(OsAbi::Mesa3d);
        for number in 0..70_000 {
            object.add_section(Section::named(number.to_string(), 1, vec![1]));
        }
        let last = Symbol::function("last", object.sections.len() - 1, 0, 1);
        object.add_symbol(last.clone());
        let bytes = object.write();
        let object = Object::read(&bytes).unwrap();
        assert!(object.section("69999").is_some());
        assert!(object.symbols.contains(&last));
    }

    #[test]
    fn damaged_files_give_an_error_or_valid_indices() {
        let good = sample(OsAbi::Pal).write();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut bytes = good.clone();
            for _ in 0..3 {
                bytes[random.usize(..good.len())] = random.u8(..);
            }
            let Ok(object) = Object::read(&bytes) else { continue };
            for section in &object.sections {
                for relocation in &section.relocations {
                    assert!(relocation.symbol < object.symbols.len());
                    assert!(
                        relocation.offset as usize + relocation.kind.width() <= section.data.len()
                    );
                }
            }
        }
    }
}
