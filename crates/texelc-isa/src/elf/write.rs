//! Lays an [`Object`] out as a relocatable ELF file.

use object::write::elf::FileHeader;
use object::{I64, LittleEndian as LE, U16, U32, U64, bytes_of, elf};

use super::{Binding, LDS_SECTION_INDEX, Object, OsAbi, Place, Section, Symbol};

type Header = elf::SectionHeader64<LE>;

const HEADER_BYTES: usize = size_of::<elf::FileHeader64<LE>>();
const SYMBOL_BYTES: usize = size_of::<elf::Sym64<LE>>();
const TABLE_NAMES: [&[u8]; 3] = [b".symtab", b".strtab", b".shstrtab"];

/// A file as it grows. The `object` crate's writer takes longer than a small shader's lowering.
struct File {
    bytes: Vec<u8>,
    headers: Vec<Header>,
}

impl File {
    /// Makes what `write` appends the content of the section with this header.
    fn section(&mut self, index: usize, align: usize, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.pad(align);
        write(&mut self.bytes);
        self.note_content(index, start);
    }

    /// The section with this header has all from `start` on.
    fn note_content(&mut self, index: usize, start: usize) {
        self.headers[index].sh_offset.set(LE, start as u64);
        self.headers[index].sh_size.set(LE, (self.bytes.len() - start) as u64);
    }

    /// `align` is a power of two. Gives the new length.
    fn pad(&mut self, align: usize) -> usize {
        self.bytes.resize((self.bytes.len() + align - 1) & !(align - 1), 0);
        self.bytes.len()
    }

    /// Adds a header without a name or a content, and gives its index.
    fn add_header(&mut self, kind: u32, flags: u64, align: u64, entry_bytes: usize) -> usize {
        self.headers.push(Header {
            sh_name: U32::new(LE, 0),
            sh_type: U32::new(LE, kind),
            sh_flags: U64::new(LE, flags),
            sh_addr: U64::new(LE, 0),
            sh_offset: U64::new(LE, 0),
            sh_size: U64::new(LE, 0),
            sh_link: U32::new(LE, 0),
            sh_info: U32::new(LE, 0),
            sh_addralign: U64::new(LE, align),
            sh_entsize: U64::new(LE, entry_bytes as u64),
        });
        self.headers.len() - 1
    }

    fn link(&mut self, index: usize, link: usize, info: usize) {
        self.headers[index].sh_link.set(LE, link as u32);
        self.headers[index].sh_info.set(LE, info as u32);
    }

    /// Appends the section headers, and fills in the file's own. The last section has their names.
    fn finish(mut self, header: FileHeader) -> Vec<u8> {
        let (count, start) = (self.headers.len(), self.pad(8));
        // Larger numbers stand in the null section's header.
        self.headers[0].sh_size.set(LE, short_index(count).map_or(count as u64, |_| 0));
        self.link(0, short_index(count - 1).map_or(count - 1, |_| 0), 0);
        self.bytes.extend_from_slice(object::bytes_of_slice(&self.headers));
        let header = elf::FileHeader64 {
            e_ident: elf::Ident {
                magic: elf::ELFMAG,
                class: elf::ELFCLASS64,
                data: elf::ELFDATA2LSB,
                version: elf::EV_CURRENT,
                os_abi: header.os_abi,
                abi_version: header.abi_version,
                padding: [0; 7],
            },
            e_type: U16::new(LE, header.e_type),
            e_machine: U16::new(LE, header.e_machine),
            e_version: U32::new(LE, elf::EV_CURRENT.into()),
            e_entry: U64::new(LE, 0),
            e_phoff: U64::new(LE, 0),
            e_shoff: U64::new(LE, start as u64),
            e_flags: U32::new(LE, header.e_flags),
            e_ehsize: U16::new(LE, HEADER_BYTES as u16),
            e_phentsize: U16::new(LE, 0),
            e_phnum: U16::new(LE, 0),
            e_shentsize: U16::new(LE, size_of::<Header>() as u16),
            e_shnum: U16::new(LE, short_index(count).unwrap_or(0)),
            e_shstrndx: U16::new(LE, short_index(count - 1).unwrap_or(elf::SHN_XINDEX)),
        };
        self.bytes[..HEADER_BYTES].copy_from_slice(bytes_of(&header));
        self.bytes
    }
}

/// Appends a string table. Each name has a number, with which `place` gets its offset. A name that
/// ends another shares its bytes.
fn write_names(
    out: &mut Vec<u8>,
    names: &mut [(&[u8], usize)],
    mut place: impl FnMut(&mut [u8], usize, u32),
) {
    names.sort_unstable_by(|a, b| b.0.iter().rev().cmp(a.0.iter().rev()));
    let (start, mut previous) = (out.len(), &[][..]);
    out.push(0);
    for &mut (name, number) in names {
        if !previous.ends_with(name) {
            out.extend_from_slice(name);
            out.push(0);
            previous = name;
        }
        let offset = out.len() - start - name.len() - 1;
        place(out, number, offset as u32);
    }
}

impl Object<'_> {
    /// The file's bytes. A name ends at its first NUL, as it would for any reader.
    pub fn write(&self) -> Vec<u8> {
        // As in LLVM, only HSA keeps addends in the relocation table.
        let (prefix, kind, relocation_bytes) = match self.os_abi {
            OsAbi::Hsa => (".rela", elf::SHT_RELA, size_of::<elf::Rela64<LE>>()),
            _ => (".rel", elf::SHT_REL, size_of::<elf::Rel64<LE>>()),
        };
        let with_relocations = || {
            self.sections.iter().enumerate().filter(|(_, section)| !section.relocations.is_empty())
        };
        let table_names: Vec<String> =
            with_relocations().map(|(_, section)| [prefix, &section.name].concat()).collect();
        let count = 1 + self.sections.len() + table_names.len() + TABLE_NAMES.len();
        let mut file =
            File { bytes: Vec::with_capacity(self.room()), headers: Vec::with_capacity(count) };
        file.bytes.resize(HEADER_BYTES, 0);
        file.add_header(elf::SHT_NULL, 0, 0, 0);

        let (mut names, mut indices) =
            (Vec::with_capacity(count), Vec::with_capacity(self.sections.len()));
        for section in &self.sections {
            let index = file.add_header(section.kind, section.flags, section.align, 0);
            file.section(index, file_alignment(section), |out| {
                let start = out.len();
                out.extend_from_slice(&section.data);
                if kind == elf::SHT_REL {
                    store_addends(section, &mut out[start..]);
                }
            });
            names.push((until_nul(&section.name), index));
            indices.push(index);
            if !section.relocations.is_empty() {
                file.add_header(kind, elf::SHF_INFO_LINK.into(), 8, relocation_bytes);
            }
        }
        let symbol_table = file.headers.len();
        let numbers = self.write_symbols(&mut file, &indices);
        for ((at, section), name) in with_relocations().zip(&table_names) {
            let index = indices[at] + 1;
            file.section(index, 8, |out| {
                for relocation in &section.relocations {
                    let entry = elf::Rela64 {
                        r_offset: U64::new(LE, relocation.offset),
                        r_info: elf::Rela64::r_info(
                            LE,
                            false,
                            numbers[relocation.symbol],
                            relocation.kind as u32,
                        ),
                        r_addend: I64::new(LE, relocation.addend),
                    };
                    out.extend_from_slice(&bytes_of(&entry)[..relocation_bytes]);
                }
            });
            file.link(index, symbol_table, indices[at]);
            names.push((until_nul(name), index));
        }

        if short_index(symbol_table).is_none() {
            let index = file.add_header(elf::SHT_SYMTAB_SHNDX, 0, 4, 4);
            file.section(index, 4, |out| out.extend(self.long_indices(&numbers, &indices)));
            file.link(index, symbol_table, 0);
            names.push((b".symtab_shndx", index));
        }

        let index = file.add_header(elf::SHT_STRTAB, 0, 1, 0);
        names.extend(TABLE_NAMES.into_iter().zip([symbol_table, symbol_table + 1, index]));
        let (start, headers) = (file.bytes.len(), &mut file.headers);
        write_names(&mut file.bytes, &mut names, |_, index, offset| {
            headers[index].sh_name.set(LE, offset)
        });
        file.note_content(index, start);
        file.finish(self.file_header())
    }

    /// Writes the symbols, the local ones first, and then their names. `indices` has the header of
    /// each section. Gives each symbol's number.
    fn write_symbols(&self, file: &mut File, indices: &[usize]) -> Vec<u32> {
        let is_local = |symbol: &Symbol| symbol.binding == Binding::Local;
        let first_global = 1 + self.symbols.iter().filter(|symbol| is_local(symbol)).count();
        let (start, mut next) = (file.pad(8), [first_global, 1]);
        file.bytes.resize(start + SYMBOL_BYTES * (1 + self.symbols.len()), 0);
        let (mut names, mut numbers) =
            (Vec::with_capacity(self.symbols.len()), Vec::with_capacity(self.symbols.len()));
        for symbol in &self.symbols {
            let next = &mut next[usize::from(is_local(symbol))];
            let number = std::mem::replace(next, *next + 1);
            let at = start + SYMBOL_BYTES * number;
            file.bytes[at..][..SYMBOL_BYTES]
                .copy_from_slice(bytes_of(&symbol_entry(symbol, indices)));
            names.extend(Some((until_nul(&symbol.name), at)).filter(|name| !name.0.is_empty()));
            numbers.push(number as u32);
        }
        let table = file.add_header(elf::SHT_SYMTAB, 0, 8, SYMBOL_BYTES);
        file.note_content(table, start);
        let (strings, start) = (file.add_header(elf::SHT_STRTAB, 0, 1, 0), file.bytes.len());
        file.link(table, strings, first_global);
        // An entry starts with its name.
        write_names(&mut file.bytes, &mut names, |out, at, offset| {
            out[at..][..4].copy_from_slice(&offset.to_le_bytes())
        });
        file.note_content(strings, start);
        numbers
    }

    /// The table that has a symbol's section where its own entry has too few bits for that.
    #[cold]
    fn long_indices(&self, numbers: &[u32], indices: &[usize]) -> Vec<u8> {
        let mut table = vec![[0; 4]; 1 + numbers.len()];
        for (symbol, &number) in self.symbols.iter().zip(numbers) {
            if let Place::Section { section, .. } = symbol.place
                && short_index(indices[section]).is_none()
            {
                table[number as usize] = (indices[section] as u32).to_le_bytes();
            }
        }
        table.into_flattened()
    }

    /// Enough for the file, unless a table's name is long.
    fn room(&self) -> usize {
        let of_section = |section: &Section| {
            section.data.len() + file_alignment(section) + 24 * section.relocations.len() + 160
        };
        let of_symbol = |symbol: &Symbol| SYMBOL_BYTES + symbol.name.len() + 1;
        self.sections
            .iter()
            .map(of_section)
            .chain(self.symbols.iter().map(of_symbol))
            .sum::<usize>()
            + 400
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

/// Without its name.
fn symbol_entry(symbol: &Symbol, indices: &[usize]) -> elf::Sym64<LE> {
    let (section, value) = match symbol.place {
        Place::Undefined => (elf::SHN_UNDEF, 0),
        Place::Section { section, offset } => {
            (short_index(indices[section]).unwrap_or(elf::SHN_XINDEX), offset)
        }
        Place::Absolute(value) => (elf::SHN_ABS, value),
        Place::Lds { align } => (LDS_SECTION_INDEX, align),
    };
    elf::Sym64 {
        st_name: U32::new(LE, 0),
        st_info: (symbol.binding as u8) << 4 | symbol.kind as u8,
        st_other: symbol.visibility as u8,
        st_shndx: U16::new(LE, section),
        st_value: U64::new(LE, value),
        st_size: U64::new(LE, symbol.size),
    }
}

/// A section's number, if a 16-bit field can hold it.
fn short_index(index: usize) -> Option<u16> {
    u16::try_from(index).ok().filter(|&index| index < elf::SHN_LORESERVE)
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
