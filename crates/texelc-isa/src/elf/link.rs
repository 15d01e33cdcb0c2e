//! Links one relocatable object into the shared object that an HSA runtime loads.
//!
//! The file has three segments: constants with the loader's tables, code, and variables. Each
//! section's address is its place in the file.

use object::write::elf::{
    FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer,
};
use object::{Endianness, elf};

use super::write::until_nul;
use super::{
    Binding, Object, Place, Relocation, RelocationKind, Section, Symbol, SymbolKind, Visibility,
};

const PAGE: usize = 4096;
const MAX_ALIGN: u64 = 1 << 16;
/// `R_AMDGPU_RELATIVE64`: the loader adds the address at which it has put the file.
const RELATIVE: u32 = 13;
const RELOCATION_BYTES: usize = 24;
const DYNAMIC_ENTRIES: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Constants,
    Code,
    Variables,
}

impl Segment {
    const ALL: [Segment; 3] = [Segment::Constants, Segment::Code, Segment::Variables];

    fn of(section: &Section) -> Option<Segment> {
        let has = |flag: u32| section.flags & u64::from(flag) != 0;
        has(elf::SHF_ALLOC).then_some(match (section.is_code(), has(elf::SHF_WRITE)) {
            (true, _) => Segment::Code,
            (_, true) => Segment::Variables,
            _ => Segment::Constants,
        })
    }

    fn permissions(self) -> u32 {
        elf::PF_R | [0, elf::PF_X, elf::PF_W][self as usize]
    }
}

/// Whether a loader is told of the symbol.
fn is_exported(symbol: &Symbol) -> bool {
    symbol.binding != Binding::Local
        && matches!(symbol.visibility, Visibility::Default | Visibility::Protected)
}

fn header(p_type: u32, p_flags: u32, start: usize, end: usize, align: usize) -> ProgramHeader {
    let (at, size) = (start as u64, (end - start) as u64);
    let p_align = align as u64;
    ProgramHeader {
        p_type,
        p_flags,
        p_offset: at,
        p_vaddr: at,
        p_paddr: at,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}

impl Object<'_> {
    /// The bytes of the linked file, or why there can be none.
    pub fn link(mut self) -> Result<Vec<u8>, String> {
        self.add_offset_table();
        if let Some(section) = self.sections.iter().find(|section| section.align > MAX_ALIGN) {
            return Err(format!("{} is aligned to more than {MAX_ALIGN} bytes", section.name));
        }
        let in_segment = |segment| {
            let sections = self.sections.iter().enumerate();
            sections.filter(move |(_, section)| Segment::of(section) == Some(segment))
        };
        let loaded = || Segment::ALL.into_iter().flat_map(in_segment);
        let is_listed = |symbol: &Symbol| match symbol.place {
            Place::Section { section, .. } => {
                symbol.kind != SymbolKind::Section && Segment::of(&self.sections[section]).is_some()
            }
            _ => is_exported(symbol),
        };
        let mut listed: Vec<usize> =
            (0..self.symbols.len()).filter(|&at| is_listed(&self.symbols[at])).collect();
        listed.sort_by_key(|&at| is_exported(&self.symbols[at]));
        let (locals, exported) =
            listed.split_at(listed.partition_point(|&at| !is_exported(&self.symbols[at])));
        let name_of = |at: usize| until_nul(&self.symbols[at].name);
        let relocations = loaded().flat_map(|(_, section)| &section.relocations);
        let left_open = relocations.filter(|each| each.kind == RelocationKind::Abs64).count();
        let notes = || loaded().filter(|(_, section)| section.kind == elf::SHT_NOTE);

        let mut bytes = Vec::new();
        let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
        writer.reserve_file_header();
        let (headers_at, header_count) = (writer.reserved_len(), 5 + notes().count());
        writer.reserve_program_headers(header_count as u32);
        let headers_end = writer.reserved_len();
        let dynamic_symbols = writer.reserve_dynsym_section_index();
        writer.reserve_hash_section_index();
        writer.reserve_dynstr_section_index();
        writer.reserve_section_index();
        let relocations_name = writer.add_section_name(b".rela.dyn");
        writer.reserve_null_dynamic_symbol_index();
        writer.require_dynstr();
        let dynamic_names: Vec<_> = exported
            .iter()
            .map(|&at| {
                (writer.reserve_dynamic_symbol_index(), writer.add_dynamic_string(name_of(at))).1
            })
            .collect();
        let chains = exported.len() as u32 + 1;
        let (symbols_at, hash_at) = (writer.reserve_dynsym(), writer.reserve_hash(chains, chains));
        let (strings_at, relocations_at) =
            (writer.reserve_dynstr(), writer.reserve_relocations(left_open, true));

        let mut homes = vec![(SectionIndex(0), None, 0); self.sections.len()];
        let mut programs = vec![header(elf::PT_PHDR, elf::PF_R, headers_at, headers_end, 8)];
        let mut dynamic_at = 0;
        for segment in Segment::ALL {
            let start = if segment == Segment::Constants { 0 } else { writer.reserve(0, PAGE) };
            let mut align = PAGE;
            for (index, section) in in_segment(segment) {
                let name = writer.add_section_name(until_nul(&section.name));
                let own_align = section.align.next_power_of_two() as usize;
                let at = writer.reserve(section.data.len(), own_align);
                (homes[index], align) =
                    ((writer.reserve_section_index(), Some(name), at), align.max(own_align));
            }
            if segment == Segment::Variables {
                writer.reserve_dynamic_section_index();
                dynamic_at = writer.reserve_dynamic(DYNAMIC_ENTRIES);
            }
            programs.push(header(
                elf::PT_LOAD,
                segment.permissions(),
                start,
                writer.reserved_len(),
                align,
            ));
        }
        programs.push(header(
            elf::PT_DYNAMIC,
            elf::PF_R | elf::PF_W,
            dynamic_at,
            writer.reserved_len(),
            8,
        ));
        programs.extend(notes().map(|(index, note)| {
            header(elf::PT_NOTE, elf::PF_R, homes[index].2, homes[index].2 + note.data.len(), 4)
        }));

        let addresses: Vec<usize> = homes.iter().map(|home| home.2).collect();
        let describe = |at: usize, name| {
            let symbol = &self.symbols[at];
            let section = if let Place::Section { section, .. } = symbol.place {
                Some(homes[section].0)
            } else {
                None
            };
            let binding = if is_exported(symbol) { symbol.binding } else { Binding::Local };
            Sym {
                name: Some(name),
                section,
                st_info: (binding as u8) << 4 | symbol.kind as u8,
                st_other: symbol.visibility as u8,
                st_shndx: if let Place::Absolute(_) = symbol.place {
                    elf::SHN_ABS
                } else {
                    elf::SHN_UNDEF
                },
                st_value: address_of(symbol, &addresses).unwrap_or(0),
                st_size: symbol.size,
            }
        };
        writer.reserve_null_symbol_index();
        let all_symbols: Vec<Sym> =
            listed.iter().map(|&at| describe(at, writer.add_string(name_of(at)))).collect();
        all_symbols.iter().for_each(|symbol| _ = writer.reserve_symbol_index(symbol.section));
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab();
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        let mut open = Vec::new();
        let filled =
            loaded().map(|(index, _)| self.relocated(index, &addresses, exported, &mut open));
        let contents: Vec<Vec<u8>> = filled.collect::<Result<_, _>>()?;

        let file = FileHeader { e_type: elf::ET_DYN, ..self.file_header() };
        writer.write_file_header(&file).map_err(|error| error.to_string())?;
        writer.write_align_program_headers();
        programs.iter().for_each(|program| writer.write_program_header(program));
        writer.write_null_dynamic_symbol();
        for (&at, &name) in exported.iter().zip(&dynamic_names) {
            writer.write_dynamic_symbol(&describe(at, name));
        }
        writer.write_hash(chains, chains, |number| {
            Some(elf::hash(name_of(exported[number.checked_sub(1)? as usize])))
        });
        writer.write_dynstr();
        writer.write_align_relocation();
        open.iter().for_each(|relocation| writer.write_relocation(true, relocation));
        for ((index, _), content) in loaded().zip(&contents) {
            writer.pad_until(addresses[index]);
            writer.write(content);
        }
        writer.pad_until(dynamic_at);
        let entries: [_; DYNAMIC_ENTRIES] = [
            (elf::DT_RELA, relocations_at),
            (elf::DT_RELASZ, RELOCATION_BYTES * left_open),
            (elf::DT_RELAENT, RELOCATION_BYTES),
            (elf::DT_SYMTAB, symbols_at),
            (elf::DT_SYMENT, size_of::<elf::Sym64<Endianness>>()),
            (elf::DT_STRTAB, strings_at),
            (elf::DT_STRSZ, writer.dynstr_len()),
            (elf::DT_HASH, hash_at),
            (elf::DT_NULL, 0),
        ];
        entries.into_iter().for_each(|(tag, value)| writer.write_dynamic(tag, value as u64));
        writer.write_null_symbol();
        all_symbols.iter().for_each(|symbol| writer.write_symbol(symbol));
        writer.write_strtab();
        writer.write_shstrtab();

        let loaded_at = |name, at: usize, size: usize| SectionHeader {
            name,
            sh_type: elf::SHT_RELA,
            sh_flags: elf::SHF_ALLOC.into(),
            sh_addr: at as u64,
            sh_offset: at as u64,
            sh_size: size as u64,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: 8,
            sh_entsize: 0,
        };
        writer.write_null_section_header();
        writer.write_dynsym_section_header(symbols_at as u64, 1);
        writer.write_hash_section_header(hash_at as u64);
        writer.write_dynstr_section_header(strings_at as u64);
        writer.write_section_header(&SectionHeader {
            sh_link: dynamic_symbols.0,
            sh_entsize: RELOCATION_BYTES as u64,
            ..loaded_at(Some(relocations_name), relocations_at, RELOCATION_BYTES * left_open)
        });
        for (index, section) in loaded() {
            writer.write_section_header(&SectionHeader {
                sh_type: section.kind,
                sh_flags: section.flags,
                sh_addralign: section.align,
                ..loaded_at(homes[index].1, addresses[index], section.data.len())
            });
        }
        writer.write_dynamic_section_header(dynamic_at as u64);
        writer.write_symtab_section_header(locals.len() as u32 + 1);
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        Ok(bytes)
    }

    /// Gives each symbol that code reaches through the global offset table an entry there.
    fn add_offset_table(&mut self) {
        use RelocationKind::*;
        let (table, start) = (self.sections.len(), self.symbols.len());
        let (mut slots, mut entries) = (vec![None; start], Vec::new());
        for relocation in self.sections.iter_mut().flat_map(|section| &mut section.relocations) {
            let kind = match relocation.kind {
                GotPcRel => Rel32,
                GotPcRel32Lo => Rel32Lo,
                GotPcRel32Hi => Rel32Hi,
                _ => continue,
            };
            let offset = *slots[relocation.symbol].get_or_insert_with(|| {
                let offset = 8 * entries.len() as u64;
                entries.push(Relocation {
                    offset,
                    symbol: relocation.symbol,
                    kind: Abs64,
                    addend: 0,
                });
                offset
            });
            let addend = relocation.addend.wrapping_add_unsigned(offset);
            *relocation = Relocation { symbol: start, kind, addend, ..*relocation };
        }
        if !entries.is_empty() {
            let section = Section::named(".data", 8, vec![0; 8 * entries.len()]);
            self.add_section(Section { name: ".got".into(), relocations: entries, ..section });
            self.add_symbol(Symbol::section_start(table));
        }
    }

    /// A section's bytes with the distances filled in. Whole addresses are added to `open`, for the loader.
    fn relocated(
        &self,
        index: usize,
        addresses: &[usize],
        exported: &[usize],
        open: &mut Vec<Rel>,
    ) -> Result<Vec<u8>, String> {
        use RelocationKind::*;
        let mut data = self.sections[index].data.to_vec();
        for &Relocation { offset, symbol: number, kind, addend } in
            &self.sections[index].relocations
        {
            let (symbol, place) = (&self.symbols[number], addresses[index] as u64 + offset);
            if let (Abs64, Ok(position)) = (kind, exported.binary_search(&number)) {
                open.push(Rel {
                    r_offset: place,
                    r_sym: position as u32 + 1,
                    r_type: kind as u32,
                    r_addend: addend,
                });
                continue;
            }
            let address = address_of(symbol, addresses)
                .ok_or_else(|| {
                    format!("{:?} is used here, and no other object can define it", symbol.name)
                })?
                .wrapping_add_signed(addend);
            let value = match kind {
                Abs64 => {
                    open.push(Rel {
                        r_offset: place,
                        r_sym: 0,
                        r_type: RELATIVE,
                        r_addend: address as i64,
                    });
                    continue;
                }
                Rel32 | Rel32Lo | Rel64 => address.wrapping_sub(place),
                Rel32Hi => address.wrapping_sub(place) >> 32,
                _ => {
                    return Err(format!(
                        "the address of {:?} is not known until it is loaded",
                        symbol.name
                    ));
                }
            };
            data[offset as usize..][..kind.width()]
                .copy_from_slice(&value.to_le_bytes()[..kind.width()]);
        }
        Ok(data)
    }
}

fn address_of(symbol: &Symbol, addresses: &[usize]) -> Option<u64> {
    match symbol.place {
        Place::Section { section, offset } => Some(addresses[section] as u64 + offset),
        Place::Absolute(value) => Some(value),
        Place::Undefined | Place::Lds { .. } => None,
    }
}
