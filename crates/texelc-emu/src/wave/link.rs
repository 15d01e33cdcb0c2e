//! Lays an object out in memory as a loader would, be it relocatable or linked.

use super::launch::SCRATCH_POINTER;
use super::object::LoadError;
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use rustc_hash::FxHashMap;
use std::ops::Range;
use texelc_isa::Target;
use texelc_isa::elf::{ElfError, Object, Place, RelocationKind, Section};

/// The most code and data that an object may hold, in bytes.
pub(super) const MAX_IMAGE_BYTES: u64 = 256 << 20;
/// `R_AMDGPU_RELATIVE64`: the load address plus the addend.
const RELATIVE: u32 = 13;

pub type Outside<'a> = &'a dyn Fn(&str) -> Option<u64>;
type Header = FileHeader64<LE>;

/// An object's code and data as they lie in memory.
#[derive(Default)]
pub struct Image {
    pub base: u64,
    pub bytes: Vec<u8>,
    /// The addresses that code may write.
    pub writable: Vec<Range<u64>>,
    /// Where each LDS symbol lies.
    pub lds_symbols: FxHashMap<String, u64>,
    /// The end of the last of them.
    pub lds_end: u64,
}

impl Image {
    /// The bytes from an address on, as they are at first.
    pub fn at(&self, address: u64) -> Option<&[u8]> {
        let offset = usize::try_from(address.checked_sub(self.base)?).ok()?;
        self.bytes.get(offset..).filter(|rest| !rest.is_empty())
    }

    /// The same, unless code may change them.
    #[inline]
    pub fn constant_at(&self, address: u64) -> Option<&[u8]> {
        self.at(address).filter(|_| !self.writable.iter().any(|range| range.contains(&address)))
    }

    /// Makes `size` bytes from the offset `start` on, which begin with `contents`.
    fn place(
        &mut self,
        start: u64,
        size: u64,
        contents: &[u8],
        writable: bool,
    ) -> Result<u64, LoadError> {
        let end = start.saturating_add(size.max(contents.len() as u64));
        if end > MAX_IMAGE_BYTES {
            return Err(LoadError::TooLarge);
        }
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
        self.bytes[start as usize..][..contents.len()].copy_from_slice(contents);
        self.writable.extend(writable.then_some(self.base + start..self.base + end));
        Ok(self.base + start)
    }

    fn next(&self, align: u64) -> u64 {
        (self.bytes.len() as u64).next_multiple_of(align.clamp(4, 1 << 16))
    }

    fn patch(&mut self, address: u64, value: u64, width: usize) -> Result<(), LoadError> {
        let field = self.bytes.get_mut(address.wrapping_sub(self.base) as usize..);
        let field = field.and_then(|rest| rest.get_mut(..width));
        let field = field.ok_or(LoadError::Damaged("a relocation lies outside what is loaded"))?;
        field.copy_from_slice(&value.to_le_bytes()[..width]);
        Ok(())
    }

    fn place_lds(&mut self, object: &Object, mut end: u64, target: Target) {
        // A symbol without a size is dynamic LDS, which lies after all that has one.
        for dynamic in [false, true] {
            for symbol in object.symbols.iter().filter(|symbol| (symbol.size == 0) == dynamic) {
                let Place::Lds { align } = symbol.place else { continue };
                let size = u64::from(target.lds_size());
                let start = end.next_multiple_of(align.clamp(1, size)) % size;
                end = end.max(start + symbol.size.min(size));
                self.lds_symbols.insert(symbol.name.to_string(), start);
                self.lds_end = end;
            }
        }
    }
}

/// A loaded object.
pub(super) struct Layout {
    pub image: Image,
    /// The address of each of [`Object::sections`].
    pub sections: Vec<u64>,
    /// The address of each of [`Object::symbols`] that is defined.
    pub symbols: Vec<Option<u64>>,
}

fn is_loaded(section: &Section) -> bool {
    section.flags & u64::from(elf::SHF_ALLOC) != 0 || section.is_code()
}

fn is_writable(section_flags: u64) -> bool {
    section_flags & u64::from(elf::SHF_WRITE) != 0
}

impl From<object::Error> for LoadError {
    fn from(error: object::Error) -> Self {
        ElfError::from(error).into()
    }
}

impl Layout {
    /// `object` has been read from `file`. LDS symbols come after `own_lds` bytes, and `outside`
    /// gives the addresses of what other objects define.
    pub fn new(
        file: &[u8],
        object: &Object,
        (base, outside): (u64, Outside),
        own_lds: u64,
        target: Target,
    ) -> Result<Layout, LoadError> {
        let header = Header::parse(file)?;
        let (table, is_linked) = (header.sections(LE, file)?, header.e_type(LE) != elf::ET_REL);
        let mut image = Image { base, ..Image::default() };
        image.place_lds(object, own_lds, target);
        let mut sections = Vec::new();
        for section in &object.sections {
            sections.push(match is_linked || !is_loaded(section) {
                true => base.wrapping_add(section.address),
                false => {
                    let start = image.next(section.align);
                    image.place(start, 0, &section.data, is_writable(section.flags))?
                }
            });
        }
        let address = |symbol: &texelc_isa::elf::Symbol| match symbol.place {
            Place::Section { section, offset } => Some(sections[section].wrapping_add(offset)),
            Place::Absolute(value) => Some(value),
            Place::Lds { .. } => image.lds_symbols.get(&*symbol.name).copied(),
            Place::Undefined => match &*symbol.name {
                "SCRATCH_RSRC_DWORD0" => Some(SCRATCH_POINTER & 0xffff_ffff),
                "SCRATCH_RSRC_DWORD1" => Some(SCRATCH_POINTER >> 32),
                name => outside(name),
            },
        };
        let symbols = object.symbols.iter().map(address).collect();
        let mut layout = Layout { image, sections, symbols };
        layout.place_zeros(file, &table, is_linked)?;
        if is_linked {
            layout.map_segments(file, header)?;
            layout.relocate_linked(file, &table)?;
        } else {
            layout.relocate(object)?;
        }
        Ok(layout)
    }

    /// Places the variables that start as zeros, and so take no room in the file.
    fn place_zeros(
        &mut self,
        file: &[u8],
        table: &SectionTable<Header>,
        is_linked: bool,
    ) -> Result<(), LoadError> {
        let (image, mut starts) = (&mut self.image, FxHashMap::default());
        for (index, section) in table.enumerate().filter(|s| s.1.sh_type(LE) == elf::SHT_NOBITS) {
            let (start, size) = (image.next(section.sh_addralign(LE)), section.sh_size(LE));
            let writable = is_writable(section.sh_flags(LE));
            let origin =
                if is_linked { image.base } else { image.place(start, size, &[], writable)? };
            starts.insert(index.0, origin);
        }
        let mut symbols = table.symbols(LE, file, elf::SHT_SYMTAB)?;
        if symbols.is_empty() {
            symbols = table.symbols(LE, file, elf::SHT_DYNSYM)?;
        }
        for (symbol, address) in symbols.iter().skip(1).zip(&mut self.symbols) {
            let (section, value) = (symbol.st_shndx(LE), symbol.st_value(LE));
            if section == elf::SHN_COMMON && !is_linked {
                *address = Some(image.place(image.next(value), symbol.st_size(LE), &[], true)?);
            } else if let Some(origin) = starts.get(&usize::from(section)) {
                *address = Some(origin.wrapping_add(value));
            }
        }
        Ok(())
    }

    /// As ROCm's loader does, it goes by the program headers and not by the sections.
    fn map_segments(&mut self, file: &[u8], header: &Header) -> Result<(), LoadError> {
        let segments = header.program_headers(LE, file)?;
        let mut end = 0;
        for segment in segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD) {
            let contents = segment.data(LE, file).ok().filter(|_| segment.p_vaddr(LE) >= end);
            let contents = contents
                .ok_or(LoadError::Damaged("a segment overlaps another or the file's end"))?;
            let writable = segment.p_flags(LE) & elf::PF_W != 0;
            self.image.place(segment.p_vaddr(LE), segment.p_memsz(LE), contents, writable)?;
            end = self.image.bytes.len() as u64;
        }
        Ok(())
    }

    fn relocate_linked(
        &mut self,
        file: &[u8],
        table: &SectionTable<Header>,
    ) -> Result<(), LoadError> {
        let (symbols, base) = (table.symbols(LE, file, elf::SHT_DYNSYM)?, self.image.base);
        let is_loaded = |flags: u64| flags & u64::from(elf::SHF_ALLOC) != 0;
        for section in table.iter().filter(|it| is_loaded(it.sh_flags(LE)) && it.sh_size(LE) > 0) {
            for entry in section.rela(LE, file)?.map_or(&[][..], |(entries, _)| entries) {
                let (kind, index) = (entry.r_type(LE, false), entry.r_sym(LE, false) as usize);
                let origin = match kind {
                    0 => continue,
                    RELATIVE => base,
                    _ => {
                        let symbol = symbols.symbol(object::SymbolIndex(index))?;
                        if symbol.is_undefined(LE) {
                            let name = String::from_utf8_lossy(symbols.symbol_name(LE, symbol)?);
                            return Err(LoadError::UndefinedSymbol(name.into()));
                        }
                        base.wrapping_add(symbol.st_value(LE))
                    }
                };
                let kind = match kind {
                    RELATIVE => Some(RelocationKind::Abs64),
                    _ => RelocationKind::ALL.into_iter().find(|&known| known as u32 == kind),
                };
                let kind = kind.ok_or(LoadError::Damaged("a relocation has an unknown type"))?;
                let field = base.wrapping_add(entry.r_offset.get(LE));
                self.fill(field, kind, origin.wrapping_add_signed(entry.r_addend.get(LE)))?;
            }
        }
        Ok(())
    }

    fn relocate(&mut self, object: &Object) -> Result<(), LoadError> {
        use RelocationKind::*;
        for (index, section) in object.sections.iter().enumerate().filter(|s| is_loaded(s.1)) {
            for relocation in &section.relocations {
                let name = || object.symbols[relocation.symbol].name.to_string();
                let mut address = self.symbols[relocation.symbol]
                    .ok_or_else(|| LoadError::UndefinedSymbol(name()))?;
                if matches!(relocation.kind, GotPcRel | GotPcRel32Lo | GotPcRel32Hi) {
                    let entry = self.image.next(8);
                    address = self.image.place(entry, 0, &address.to_le_bytes(), false)?;
                }
                let field = self.sections[index] + relocation.offset;
                self.fill(field, relocation.kind, address.wrapping_add_signed(relocation.addend))?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, field: u64, kind: RelocationKind, absolute: u64) -> Result<(), LoadError> {
        use RelocationKind::*;
        let relative = absolute.wrapping_sub(field);
        let value = match kind {
            Abs32Lo | Abs32 | Abs64 => absolute,
            Abs32Hi => absolute >> 32,
            Rel32 | Rel64 | Rel32Lo | GotPcRel | GotPcRel32Lo => relative,
            Rel32Hi | GotPcRel32Hi => relative >> 32,
            Rel16 => relative.wrapping_sub(4) >> 2,
        };
        self.image.patch(field, value, kind.width())
    }
}
