//! Lays an [`Object`] out as a relocatable ELF file.

use object::write::elf::{FileHeader, Rel, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

use super::{Binding, LDS_SECTION_INDEX, Object, OsAbi, Place, Section};

impl Object<'_> {
    /// The file's bytes. A name ends at its first NUL, as it would for any reader.
    pub fn write(&self) -> Vec<u8> {
        // As in LLVM, only HSA keeps addends in the relocation table.
        let rela = self.os_abi == OsAbi::Hsa;
        let table_name = |section: &Section| match section.relocations[..] {
            [] => String::new(),
            _ => [if rela { ".rela" } else { ".rel" }, &section.name].concat(),
        };
        let table_names: Vec<String> = self.sections.iter().map(table_name).collect();
        let mut bytes = Vec::new();
        let mut writer = Writer::new(Endianness::Little, true, &mut bytes);

        writer.reserve_file_header();
        let mut sections = Vec::with_capacity(self.sections.len());
        for (section, table_name) in self.sections.iter().zip(&table_names) {
            let index = writer.reserve_section_index();
            let name = writer.add_section_name(until_nul(&section.name));
            let offset = writer.reserve(section.data.len(), file_alignment(section));
            let table_name = (!section.relocations.is_empty()).then(|| {
                writer.reserve_section_index();
                writer.add_section_name(until_nul(table_name))
            });
            sections.push((index, name, offset, table_name));
        }

        let mut order: Vec<usize> = (0..self.symbols.len()).collect();
        order.sort_by_key(|&symbol| self.symbols[symbol].binding != Binding::Local);
        let section_of = |place| match place {
            Place::Section { section, .. } => Some(sections[section].0),
            _ => None,
        };
        writer.reserve_null_symbol_index();
        let mut symbols = vec![(0, None); order.len()];
        for &at in &order {
            let symbol = &self.symbols[at];
            let name = Some(until_nul(&symbol.name)).filter(|name| !name.is_empty());
            symbols[at] = (
                writer.reserve_symbol_index(section_of(symbol.place)).0,
                name.map(|name| writer.add_string(name)),
            );
        }
        let symbol_table = writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab();
        let with_relocations =
            || self.sections.iter().filter(|section| !section.relocations.is_empty());
        let table_offsets: Vec<usize> = with_relocations()
            .map(|section| writer.reserve_relocations(section.relocations.len(), rela))
            .collect();
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        #[expect(clippy::expect_used, reason = "it fails only where its buffer cannot grow")]
        writer.write_file_header(&self.file_header()).expect("a vector can grow");
        for section in &self.sections {
            writer.write_align(file_alignment(section));
            writer.write(&section.data);
        }
        writer.write_null_symbol();
        for &at in &order {
            let symbol = &self.symbols[at];
            let (st_shndx, st_value) = match symbol.place {
                Place::Undefined => (elf::SHN_UNDEF, 0),
                Place::Section { offset, .. } => (0, offset),
                Place::Absolute(value) => (elf::SHN_ABS, value),
                Place::Lds { align } => (LDS_SECTION_INDEX, align),
            };
            writer.write_symbol(&Sym {
                name: symbols[at].1,
                section: section_of(symbol.place),
                st_info: (symbol.binding as u8) << 4 | symbol.kind as u8,
                st_other: symbol.visibility as u8,
                st_shndx,
                st_value,
                st_size: symbol.size,
            });
        }
        writer.write_strtab();
        for section in with_relocations() {
            writer.write_align_relocation();
            for relocation in &section.relocations {
                let (r_sym, r_type) = (symbols[relocation.symbol].0, relocation.kind as u32);
                writer.write_relocation(
                    rela,
                    &Rel {
                        r_offset: relocation.offset,
                        r_sym,
                        r_type,
                        r_addend: relocation.addend,
                    },
                );
            }
        }
        writer.write_shstrtab();

        writer.write_null_section_header();
        let mut table_offsets = table_offsets.into_iter();
        for (section, &(index, name, offset, table_name)) in self.sections.iter().zip(&sections) {
            writer.write_section_header(&SectionHeader {
                name: Some(name),
                sh_type: section.kind,
                sh_flags: section.flags,
                sh_addr: 0,
                sh_offset: offset as u64,
                sh_size: section.data.len() as u64,
                sh_link: 0,
                sh_info: 0,
                sh_addralign: section.align,
                sh_entsize: 0,
            });
            if let Some(name) = table_name
                && let Some(offset) = table_offsets.next()
            {
                writer.write_relocation_section_header(
                    name,
                    index,
                    symbol_table,
                    offset,
                    section.relocations.len(),
                    rela,
                );
            }
        }
        let locals = self.symbols.iter().filter(|symbol| symbol.binding == Binding::Local).count();
        writer.write_symtab_section_header(locals as u32 + 1);
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();

        if !rela {
            for (section, &(_, _, offset, _)) in self.sections.iter().zip(&sections) {
                store_addends(section, &mut bytes[offset..][..section.data.len()]);
            }
        }
        bytes
    }

    pub(super) fn file_header(&self) -> FileHeader {
        FileHeader {
            os_abi: self.os_abi as u8,
            abi_version: if self.os_abi == OsAbi::Hsa {
                self.code_object_version.saturating_sub(2)
            } else {
                0
            },
            e_type: elf::ET_REL,
            e_machine: elf::EM_AMDGPU,
            e_entry: 0,
            e_flags: self.flags,
        }
    }
}

fn store_addends(section: &Section, data: &mut [u8]) {
    for relocation in &section.relocations {
        let width = relocation.kind.width();
        data[relocation.offset as usize..][..width]
            .copy_from_slice(&relocation.addend.to_le_bytes()[..width]);
    }
}

/// Loaders place sections by `sh_addralign`; the file needs no more padding than code does.
fn file_alignment(section: &Section) -> usize {
    section.align.clamp(1, 256).next_power_of_two() as usize
}

pub(super) fn until_nul(name: &str) -> &[u8] {
    name.as_bytes().split(|&byte| byte == 0).next().unwrap_or_default()
}
