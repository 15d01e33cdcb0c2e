//! Loads an ELF object as a driver would: places its sections and LDS symbols, and relocates.

use super::config::Config;
use super::launch::SCRATCH_POINTER;
use super::program::Program;
use texelc_isa::elf::{ElfError, Object, Place, RelocationKind, Symbol, SymbolKind};
use texelc_isa::{Feature, Target};

/// Where an object's code and constant data are loaded.
pub(super) const IMAGE_BASE: u64 = 0x7d00_f000_0000;
/// The most code and constant data that an object may hold, in bytes.
const MAX_IMAGE_BYTES: usize = 64 << 20;
const LOADED_SECTION: u64 = 2;
const METADATA_NOTE: u32 = 32;

/// Why an object cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Elf(#[from] ElfError),
    #[error("the object is for {found}, not {wanted}; name its GPU, or compile it again")]
    WrongGpu { found: String, wanted: String },
    #[error("the object has no function {name:?}; it has {present:?}")]
    NoFunction { name: String, present: Vec<String> },
    #[error("the code refers to {0:?}, which the object does not define; link it first")]
    UndefinedSymbol(String),
    #[error("the object holds more than {} MiB of code and data", MAX_IMAGE_BYTES >> 20)]
    TooLarge,
    #[error("the object is damaged: {0}")]
    Damaged(&'static str),
}

/// An object's loaded sections, one after the other from [`IMAGE_BASE`].
#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    /// The address of each named symbol, in LDS for an LDS symbol.
    pub symbols: Vec<(String, u64)>,
}

impl Image {
    pub fn at(&self, address: u64) -> Option<&[u8]> {
        let offset = usize::try_from(address.checked_sub(IMAGE_BASE)?).ok()?;
        self.bytes.get(offset..).filter(|rest| !rest.is_empty())
    }
}

impl Program {
    /// Loads the function `name` of an ELF object. `target` gives the wave size.
    pub fn from_elf(bytes: &[u8], name: &str, target: Target) -> Result<Program, LoadError> {
        let object = Object::read(bytes)?;
        match object.gpu() {
            Ok(gpu) if gpu.generation() != target.generation() => {
                let (found, wanted) = (gpu.to_string(), target.gpu().to_string());
                return Err(LoadError::WrongGpu { found, wanted });
            }
            _ => {}
        }
        let replays = object.flags >> 8 & 1 != 0 && target.has(Feature::Xnack);
        let target = target.with_feature(Feature::Xnack, replays);

        let mut functions: Vec<(usize, u64, &Symbol)> = (object.symbols.iter())
            .filter_map(|symbol| match symbol.place {
                Place::Section { section, offset } if object.sections[section].is_code() => {
                    let wanted = symbol.kind == SymbolKind::Function || symbol.name == name;
                    wanted.then_some((section, offset, symbol))
                }
                _ => None,
            })
            .collect();
        functions.sort_by_key(|&(section, offset, _)| (section, offset));
        functions.dedup_by(|later, earlier| {
            let alias = (later.0, later.1) == (earlier.0, earlier.1);
            if alias && later.2.name == name {
                *earlier = *later;
            }
            alias
        });
        let Some(index) = functions.iter().position(|function| function.2.name == name) else {
            let present = functions.iter().map(|function| function.2.name.to_string()).collect();
            return Err(LoadError::NoFunction { name: name.to_owned(), present });
        };
        let config = match (object.section(".AMDGPU.config"), metadata(&object)) {
            (Some(section), _) => Config::from_mesa(&section.data, index, target),
            (_, Some(note)) => Config::from_pal(note, name, target)
                .ok_or(LoadError::Damaged("its metadata is not MessagePack"))?,
            _ => Config::default(),
        };

        let (image, starts) = load(&object, config.lds_bytes.into(), target)?;
        let (section, offset, symbol) = functions[index];
        let available = (object.sections[section].data.len() as u64).checked_sub(offset);
        let available = available.filter(|&available| available >= symbol.size);
        let available =
            available.ok_or(LoadError::Damaged("a function lies outside its section"))?;
        let size = if symbol.size == 0 { available } else { symbol.size };
        let start = starts[section] + offset as usize;
        Ok(Program::new(image, start..start + size as usize, target, config))
    }
}

/// The content of the note that holds PAL's metadata.
fn metadata<'a>(object: &'a Object) -> Option<&'a [u8]> {
    let mut rest = &object.section(".note")?.data[..];
    loop {
        let head = rest.split_off(..12)?.as_chunks::<4>().0;
        let [owner, length, kind] = [0, 1, 2].map(|at| u32::from_le_bytes(head[at]));
        rest.split_off(..(owner as usize).next_multiple_of(4))?;
        if kind == METADATA_NOTE {
            return rest.get(..length as usize);
        }
        rest.split_off(..(length as usize).next_multiple_of(4))?;
    }
}

/// Builds the relocated image, and gives each section's start in it.
fn load(
    object: &Object,
    mut lds_end: u64,
    target: Target,
) -> Result<(Image, Vec<usize>), LoadError> {
    let mut image = Image::default();
    let mut starts = Vec::new();
    let is_loaded = |section: &texelc_isa::elf::Section| {
        section.flags & LOADED_SECTION != 0 || section.is_code()
    };
    for section in &object.sections {
        let start = image.bytes.len().next_multiple_of(section.align.clamp(4, 1 << 16) as usize);
        starts.push(start);
        if is_loaded(section) {
            if start + section.data.len() > MAX_IMAGE_BYTES {
                return Err(LoadError::TooLarge);
            }
            image.bytes.resize(start, 0);
            image.bytes.extend_from_slice(&section.data);
        }
    }
    let mut addresses = Vec::new();
    for symbol in &object.symbols {
        let address = match symbol.place {
            Place::Section { section, offset } => {
                Some((IMAGE_BASE + starts[section] as u64).wrapping_add(offset))
            }
            Place::Absolute(value) => Some(value),
            Place::Lds { align } => {
                let size = u64::from(target.lds_size());
                let start = lds_end.next_multiple_of(align.clamp(1, size)) % size;
                lds_end = start + symbol.size.min(size);
                Some(start)
            }
            Place::Undefined => match &*symbol.name {
                "SCRATCH_RSRC_DWORD0" => Some(SCRATCH_POINTER & 0xffff_ffff),
                "SCRATCH_RSRC_DWORD1" => Some(SCRATCH_POINTER >> 32),
                _ => None,
            },
        };
        image.symbols.extend(address.map(|address| (symbol.name.to_string(), address)));
        addresses.push(address);
    }
    for (section, &start) in object.sections.iter().zip(&starts).filter(|(s, _)| is_loaded(s)) {
        for relocation in &section.relocations {
            use RelocationKind::*;
            let name = || object.symbols[relocation.symbol].name.to_string();
            let mut address =
                addresses[relocation.symbol].ok_or_else(|| LoadError::UndefinedSymbol(name()))?;
            if matches!(relocation.kind, GotPcRel | GotPcRel32Lo | GotPcRel32Hi) {
                let entry = image.bytes.len().next_multiple_of(8);
                image.bytes.resize(entry, 0);
                image.bytes.extend(address.to_le_bytes());
                address = IMAGE_BASE + entry as u64;
            }
            let field = start + relocation.offset as usize;
            let absolute = address.wrapping_add_signed(relocation.addend);
            let relative = absolute.wrapping_sub(IMAGE_BASE + field as u64);
            let value = match relocation.kind {
                Abs32Lo | Abs32 | Abs64 => absolute,
                Abs32Hi => absolute >> 32,
                Rel32 | Rel64 | Rel32Lo | GotPcRel | GotPcRel32Lo => relative,
                Rel32Hi | GotPcRel32Hi => relative >> 32,
                Rel16 => relative.wrapping_sub(4) >> 2,
            };
            let width = relocation.kind.width();
            image.bytes[field..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
        }
    }
    Ok((image, starts))
}
