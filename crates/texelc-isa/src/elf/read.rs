//! Reads a relocatable or linked ELF file into an [`Object`] whose indices are all in range.

use std::borrow::Cow;

use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, SectionIndex};

use super::{
    Binding, LDS_SECTION_INDEX, Object, OsAbi, Place, Relocation, RelocationKind, Section, Symbol,
    SymbolKind, Visibility,
};

/// Why a file is not an AMDGPU object.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ElfError {
    #[error("the file is not an ELF object")]
    NotElf,
    #[error("the ELF file is for another processor (machine {0}), not for an AMD GPU")]
    OtherMachine(u16),
    #[error("the ELF file is damaged or cut short: {0}")]
    Damaged(String),
}

impl From<object::Error> for ElfError {
    fn from(error: object::Error) -> Self {
        ElfError::Damaged(error.to_string())
    }
}

fn damaged(what: &str) -> ElfError {
    ElfError::Damaged(what.to_owned())
}

/// Whether `bytes` start as an ELF file does.
pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG)
}

/// Tables may overlap, so a small file could describe a huge object. Sections and names
/// together may be this many times the file's size.
const MAX_EXPANSION: usize = 16;

struct Budget(usize);

impl Budget {
    fn spend<'a>(&mut self, bytes: &'a [u8]) -> Result<&'a [u8], ElfError> {
        self.0 = self
            .0
            .checked_sub(bytes.len())
            .ok_or_else(|| damaged("its tables overlap many times over"))?;
        Ok(bytes)
    }

    fn name<'a>(&mut self, bytes: &'a [u8]) -> Result<Cow<'a, str>, ElfError> {
        self.spend(bytes).map(String::from_utf8_lossy)
    }
}

impl<'a> Object<'a> {
    /// Reads a file. Every symbol lies within its section, and every relocation within its own.
    pub fn read(bytes: &'a [u8]) -> Result<Self, ElfError> {
        if !is_elf(bytes) {
            return Err(ElfError::NotElf);
        }
        if let Some(&[low, high]) = bytes.get(18..20)
            && u16::from_le_bytes([low, high]) != elf::EM_AMDGPU
        {
            return Err(ElfError::OtherMachine(u16::from_le_bytes([low, high])));
        }
        let header = FileHeader64::<LE>::parse(bytes)?;
        let table = header.sections(header.endian()?, bytes)?;
        let known_abis = [OsAbi::Hsa, OsAbi::Pal, OsAbi::Mesa3d];
        let os_abi = known_abis
            .into_iter()
            .find(|&abi| abi as u8 == header.e_ident.os_abi)
            .unwrap_or_default();
        let mut object = Object {
            flags: header.e_flags(LE),
            os_abi,
            code_object_version: header.e_ident.abi_version.saturating_add(2),
            sections: Vec::new(),
            symbols: Vec::new(),
        };
        let mut budget = Budget(bytes.len().saturating_mul(MAX_EXPANSION));

        let mut kept = vec![None; table.len()];
        for (index, section) in table.enumerate() {
            let data = budget.spend(section.data(LE, bytes)?)?;
            if matches!(section.sh_type(LE), elf::SHT_PROGBITS | elf::SHT_NOTE) {
                kept[index.0] = Some(object.add_section(Section {
                    name: budget.name(table.section_name(LE, section)?)?,
                    kind: section.sh_type(LE),
                    flags: section.sh_flags(LE),
                    align: section.sh_addralign(LE),
                    address: section.sh_addr(LE),
                    data: data.into(),
                    relocations: Vec::new(),
                }));
            }
        }
        let kept = |index: SectionIndex| kept.get(index.0).copied().flatten();

        let mut symbols = table.symbols(LE, bytes, elf::SHT_SYMTAB)?;
        if symbols.is_empty() {
            symbols = table.symbols(LE, bytes, elf::SHT_DYNSYM)?;
        }
        for (index, symbol) in symbols.enumerate().skip(1) {
            let place = match (
                symbol.st_shndx(LE),
                symbols.symbol_section(LE, symbol, index)?.and_then(kept),
            ) {
                (elf::SHN_ABS, _) => Place::Absolute(symbol.st_value(LE)),
                (LDS_SECTION_INDEX, _) => Place::Lds { align: symbol.st_value(LE) },
                (_, Some(section)) => object.place_in(section, symbol.st_value(LE))?,
                (_, None) => Place::Undefined,
            };
            object.symbols.push(describe(
                symbol,
                budget.name(symbols.symbol_name(LE, symbol)?)?,
                place,
            ));
        }

        // A linked file's relocations are the dynamic loader's business.
        for header in table.iter().filter(|_| header.e_type(LE) == elf::ET_REL) {
            let Some(section) = kept(header.info_link(LE)) else { continue };
            for entry in header.rel(LE, bytes)?.map_or(&[][..], |(entries, _)| entries) {
                object.add_relocation(
                    section,
                    entry.r_offset.get(LE),
                    entry.r_info.get(LE),
                    None,
                )?;
            }
            for entry in header.rela(LE, bytes)?.map_or(&[][..], |(entries, _)| entries) {
                object.add_relocation(
                    section,
                    entry.r_offset.get(LE),
                    entry.r_info.get(LE),
                    Some(entry.r_addend.get(LE)),
                )?;
            }
        }
        Ok(object)
    }

    fn place_in(&self, section: usize, address: u64) -> Result<Place, ElfError> {
        let Section { address: start, data, .. } = &self.sections[section];
        let offset = address.checked_sub(*start).filter(|&offset| offset <= data.len() as u64);
        Ok(Place::Section {
            section,
            offset: offset.ok_or_else(|| damaged("a symbol lies outside its section"))?,
        })
    }

    fn add_relocation(
        &mut self,
        section: usize,
        offset: u64,
        info: u64,
        addend: Option<i64>,
    ) -> Result<(), ElfError> {
        if info as u32 == 0 {
            return Ok(());
        }
        let kind = RelocationKind::ALL.into_iter().find(|&kind| kind as u32 == info as u32);
        let kind = kind.ok_or_else(|| damaged("a relocation has an unknown type"))?;
        let symbol =
            ((info >> 32) as usize).checked_sub(1).filter(|&symbol| symbol < self.symbols.len());
        let symbol = symbol.ok_or_else(|| damaged("a relocation names no symbol"))?;
        let section = &mut self.sections[section];
        let field =
            usize::try_from(offset).ok().and_then(|at| section.data.get(at..)?.get(..kind.width()));
        let field = field.ok_or_else(|| damaged("a relocation lies outside its section"))?;
        let mut stored = [0; 8];
        stored[8 - field.len()..].copy_from_slice(field);
        let addend = addend.unwrap_or(i64::from_le_bytes(stored) >> (64 - 8 * field.len()));
        section.relocations.push(Relocation { offset, symbol, kind, addend });
        Ok(())
    }
}

fn describe<'a>(symbol: &elf::Sym64<LE>, name: Cow<'a, str>, place: Place) -> Symbol<'a> {
    let kind = match symbol.st_type() {
        elf::STT_OBJECT => SymbolKind::Data,
        elf::STT_FUNC => SymbolKind::Function,
        elf::STT_SECTION => SymbolKind::Section,
        _ => SymbolKind::None,
    };
    let binding = match symbol.st_bind() {
        elf::STB_LOCAL => Binding::Local,
        elf::STB_WEAK => Binding::Weak,
        _ => Binding::Global,
    };
    let visibilities =
        [Visibility::Default, Visibility::Internal, Visibility::Hidden, Visibility::Protected];
    let visibility = visibilities[usize::from(symbol.st_visibility())];
    Symbol { name, place, size: symbol.st_size(LE), kind, binding, visibility }
}
