//! Loads an ELF object as a driver would: places its sections and LDS symbols, and relocates.

use super::config::Config;
use super::launch::SCRATCH_POINTER;
use super::program::Program;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use texelc_isa::elf::{ElfError, Object, OsAbi, Place, RelocationKind, SymbolKind};
use texelc_isa::{Feature, Target};

/// Where an object's code and constant data are loaded.
pub(super) const IMAGE_BASE: u64 = 0x7d00_f000_0000;
/// The most code and constant data that an object may hold, in bytes.
const MAX_IMAGE_BYTES: usize = 64 << 20;
/// How many of an object's functions a message lists.
const MAX_NAMES: usize = 20;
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
    /// Where each LDS symbol lies.
    pub lds_symbols: FxHashMap<String, u64>,
    /// The end of the last of them.
    pub lds_end: u64,
}

impl Image {
    pub fn at(&self, address: u64) -> Option<&[u8]> {
        let offset = usize::try_from(address.checked_sub(IMAGE_BASE)?).ok()?;
        self.bytes.get(offset..).filter(|rest| !rest.is_empty())
    }
}

/// What an object says that its functions need.
enum Resources {
    Mesa(Vec<Vec<(u32, u32)>>),
    Pal(Vec<u8>),
    Unstated,
}

impl Resources {
    /// Of the function with this name and this place among the object's functions.
    fn config(&self, name: &str, index: usize, target: Target) -> Result<Config, LoadError> {
        match self {
            Self::Mesa(runs) => Ok(runs
                .get(index)
                .map_or_else(Config::default, |run| Config::from_mesa(run, target))),
            Self::Pal(note) => Config::from_pal(note, name, target)
                .ok_or(LoadError::Damaged("its metadata is not MessagePack")),
            Self::Unstated => Ok(Config::default()),
        }
    }
}

/// A loaded object, which all of its functions share.
pub struct Loaded {
    image: Arc<Image>,
    /// By name: the place among the functions, and the code in the image unless it lies outside.
    functions: FxHashMap<String, (usize, Option<Range<usize>>)>,
    resources: Resources,
    replays: bool,
    pub os_abi: OsAbi,
}

impl Loaded {
    pub fn new(bytes: &[u8], target: Target) -> Result<Loaded, LoadError> {
        let object = Object::read(bytes)?;
        match object.gpu() {
            Ok(gpu) if gpu.generation() != target.generation() => {
                let (found, wanted) = (gpu.to_string(), target.gpu().to_string());
                return Err(LoadError::WrongGpu { found, wanted });
            }
            _ => {}
        }
        let resources = match (object.section(".AMDGPU.config"), metadata(&object)) {
            (Some(section), _) => Resources::Mesa(Config::mesa_runs(&section.data)),
            (_, Some(note)) => Resources::Pal(note.to_vec()),
            _ => Resources::Unstated,
        };
        let own_lds = match &resources {
            Resources::Mesa(runs) => {
                runs.iter().filter_map(|run| Config::from_mesa(run, target).lds_bytes).max()
            }
            resources => resources.config("", 0, target)?.lds_bytes,
        };
        let (image, starts) = load(&object, own_lds.map_or(0, u64::from), target)?;

        let labels = object.symbols.iter().filter_map(|symbol| match symbol.place {
            Place::Section { section, offset } if object.sections[section].is_code() => {
                Some(((section, offset), symbol)).filter(|_| symbol.kind != SymbolKind::Section)
            }
            _ => None,
        });
        let entries = labels.clone().filter(|label| label.1.kind == SymbolKind::Function);
        let mut entries: Vec<(usize, u64)> = entries.map(|label| label.0).collect();
        entries.sort_unstable();
        entries.dedup();
        let functions = labels.map(|(place @ (section, offset), symbol)| {
            let available = (object.sections[section].data.len() as u64).checked_sub(offset);
            let code = available.filter(|&available| available >= symbol.size).map(|available| {
                let start = starts[section] + offset as usize;
                start..start + if symbol.size == 0 { available } else { symbol.size } as usize
            });
            (symbol.name.to_string(), (entries.partition_point(|&entry| entry < place), code))
        });
        Ok(Loaded {
            image: Arc::new(image),
            functions: functions.collect(),
            resources,
            replays: object.flags >> 8 & 1 != 0,
            os_abi: object.os_abi,
        })
    }

    /// Decodes the function `name`. `target` gives the wave size.
    pub fn program(&self, name: &str, target: Target) -> Result<Program, LoadError> {
        let Some((index, code)) = self.functions.get(name) else {
            let mut present: Vec<String> = self.functions.keys().take(MAX_NAMES).cloned().collect();
            present.sort_unstable();
            return Err(LoadError::NoFunction { name: name.to_owned(), present });
        };
        let target =
            target.with_feature(Feature::Xnack, self.replays && target.has(Feature::Xnack));
        let code = code.clone().ok_or(LoadError::Damaged("a function lies outside its section"))?;
        let config = self.resources.config(name, *index, target)?;
        Ok(Program::new(Arc::clone(&self.image), code, target, config))
    }

    /// Where the loader put an LDS symbol.
    pub fn lds_address(&self, name: &str) -> Option<u64> {
        self.image.lds_symbols.get(name).copied()
    }

    /// The end of the LDS that the loader gave to symbols.
    pub fn lds_end(&self) -> u64 {
        self.image.lds_end
    }
}

impl Program {
    /// Loads the function `name` of an ELF object. `target` gives the wave size.
    pub fn from_elf(bytes: &[u8], name: &str, target: Target) -> Result<Program, LoadError> {
        Loaded::new(bytes, target)?.program(name, target)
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
    // A symbol without a size is dynamic LDS, which lies after all that has one.
    for dynamic in [false, true] {
        for symbol in object.symbols.iter().filter(|symbol| (symbol.size == 0) == dynamic) {
            let Place::Lds { align } = symbol.place else { continue };
            let size = u64::from(target.lds_size());
            let start = lds_end.next_multiple_of(align.clamp(1, size)) % size;
            lds_end = lds_end.max(start + symbol.size.min(size));
            image.lds_symbols.insert(symbol.name.to_string(), start);
            image.lds_end = lds_end;
        }
    }
    let mut addresses = Vec::new();
    for symbol in &object.symbols {
        let address = match symbol.place {
            Place::Section { section, offset } => {
                Some((IMAGE_BASE + starts[section] as u64).wrapping_add(offset))
            }
            Place::Absolute(value) => Some(value),
            Place::Lds { .. } => image.lds_symbols.get(&*symbol.name).copied(),
            Place::Undefined => match &*symbol.name {
                "SCRATCH_RSRC_DWORD0" => Some(SCRATCH_POINTER & 0xffff_ffff),
                "SCRATCH_RSRC_DWORD1" => Some(SCRATCH_POINTER >> 32),
                _ => None,
            },
        };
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
