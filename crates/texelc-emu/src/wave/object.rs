//! A loaded ELF object: its functions, its kernels and its variables.

use super::config::Config;
use super::link::{Image, Layout, MAX_IMAGE_BYTES, Outside};
use super::program::Program;
use crate::hsa::{Descriptor, Kernel, Signature};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::Arc;
use texelc_isa::elf::{ElfError, Object, OsAbi, Place, SymbolKind};
use texelc_isa::{Feature, Gpu, Target};

/// Where an object is loaded if it is the only one.
pub const IMAGE_BASE: u64 = 0x7d00_f000_0000;
/// How many of an object's functions a message lists.
const MAX_NAMES: usize = 20;
const METADATA_NOTE: u32 = 32;
const S_CODE_END: [u8; 4] = 0xbf9f_0000_u32.to_le_bytes();

/// Why an object cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Elf(#[from] ElfError),
    #[error("the object is for {found}, not {wanted}; name its GPU, or compile it again")]
    WrongGpu { found: String, wanted: String },
    #[error("the object has no function {name:?}; it has {present:?}")]
    NoFunction { name: String, present: Vec<String> },
    #[error("the object has no kernel {name:?}; it has {present:?}")]
    NoKernel { name: String, present: Vec<String> },
    #[error("the kernel's descriptor cannot be used: {0}")]
    BadDescriptor(String),
    #[error("the code refers to {0:?}, which the object does not define; link it first")]
    UndefinedSymbol(String),
    #[error("the object holds more than {} MiB of code and data", MAX_IMAGE_BYTES >> 20)]
    TooLarge,
    #[error("the object is damaged: {0}")]
    Damaged(&'static str),
}

const BAD_METADATA: LoadError = LoadError::Damaged("its metadata is not MessagePack");

/// What an object says that its functions need.
enum Resources {
    Mesa(Vec<Vec<(u32, u32)>>),
    Pal(Vec<u8>),
    /// By the name of the descriptor.
    Hsa(FxHashMap<String, Signature>),
    Unstated,
}

impl Resources {
    fn of(object: &Object) -> Result<Resources, LoadError> {
        if object.os_abi == OsAbi::Hsa {
            let notes = metadata(object).map(Signature::read_all).collect::<Option<Vec<_>>>();
            return Ok(Self::Hsa(notes.ok_or(BAD_METADATA)?.into_iter().flatten().collect()));
        }
        Ok(match (object.section(".AMDGPU.config"), metadata(object).next()) {
            (Some(section), _) => Self::Mesa(Config::mesa_runs(&section.data)),
            (_, Some(note)) => Self::Pal(note.to_vec()),
            _ => Self::Unstated,
        })
    }

    /// Of the function with this name and this place among the object's functions.
    fn config(&self, name: &str, index: usize, target: Target) -> Result<Config, LoadError> {
        match self {
            Self::Mesa(runs) => Ok(runs
                .get(index)
                .map_or_else(Config::default, |run| Config::from_mesa(run, target))),
            Self::Pal(note) => Config::from_pal(note, name, target).ok_or(BAD_METADATA),
            Self::Hsa(_) | Self::Unstated => Ok(Config::default()),
        }
    }
}

/// A loaded object, which all of its functions share.
pub struct Loaded {
    pub image: Arc<Image>,
    /// By name: the place among the functions, and the code's addresses unless it lies outside.
    functions: FxHashMap<String, (usize, Option<Range<u64>>)>,
    /// The addresses of each section of code.
    code: Vec<Range<u64>>,
    /// The addresses of the other symbols in memory.
    variables: FxHashMap<String, Range<u64>>,
    resources: Resources,
    replays: bool,
    pub os_abi: OsAbi,
    pub gpu: Option<Gpu>,
}

impl Loaded {
    pub fn new(bytes: &[u8], target: Target) -> Result<Loaded, LoadError> {
        Self::at(IMAGE_BASE, bytes, target, &|_| None)
    }

    /// Loads an object at the address `base`. `outside` places the symbols that it does not define.
    pub fn at(
        base: u64,
        bytes: &[u8],
        target: Target,
        outside: Outside,
    ) -> Result<Loaded, LoadError> {
        let object = Object::read(bytes)?;
        let gpu = object.gpu().ok();
        if let Some(gpu) = gpu.filter(|gpu| gpu.generation() != target.generation()) {
            let (found, wanted) = (gpu.to_string(), target.gpu().to_string());
            return Err(LoadError::WrongGpu { found, wanted });
        }
        let resources = Resources::of(&object)?;
        let own_lds = match &resources {
            Resources::Mesa(runs) => {
                runs.iter().filter_map(|run| Config::from_mesa(run, target).lds_bytes).max()
            }
            resources => resources.config("", 0, target)?.lds_bytes,
        };
        let Layout { image, sections, symbols } =
            Layout::new(bytes, &object, (base, outside), own_lds.map_or(0, u64::from), target)?;
        let extent = |index: usize| {
            sections[index]..sections[index].wrapping_add(object.sections[index].data.len() as u64)
        };
        let code = (0..sections.len()).filter(|&index| object.sections[index].is_code());
        let code: Vec<_> = code.map(extent).collect();
        let mapped = base..=base + image.bytes.len() as u64;
        if !code.iter().all(|range| mapped.contains(&range.start) && mapped.contains(&range.end)) {
            return Err(LoadError::Damaged("its code lies outside its segments"));
        }

        let (mut labels, mut variables) = (Vec::new(), FxHashMap::default());
        for (symbol, address) in object.symbols.iter().zip(symbols) {
            let Some(address) = address.filter(|_| symbol.kind != SymbolKind::Section) else {
                continue;
            };
            match symbol.place {
                Place::Section { section, .. } if object.sections[section].is_code() => {
                    labels.push((address, extent(section).end, symbol));
                }
                Place::Absolute(_) | Place::Lds { .. } => {}
                _ => {
                    let end = address.saturating_add(symbol.size);
                    variables.insert(symbol.name.to_string(), address..end);
                }
            }
        }
        // A function without a size runs to its section's end, unless it is empty: then the next
        // one starts at its address, or the padding does.
        let is_padding = |start| image.at(start).is_some_and(|it| it.starts_with(&S_CODE_END));
        let sized: FxHashSet<u64> =
            labels.iter().filter(|it| it.2.size > 0).map(|it| it.0).collect();
        let labels = labels.into_iter().enumerate().map(|(index, (start, limit, symbol))| {
            let is_function = symbol.kind == SymbolKind::Function;
            let is_open =
                symbol.size == 0 && !(is_function && (sized.contains(&start) || is_padding(start)));
            let end = if is_open { limit } else { start.saturating_add(symbol.size) };
            let rank = (start, if end == start { index } else { usize::MAX });
            (symbol, rank, (end <= limit).then_some(start..end))
        });
        let entries = labels.clone().filter(|label| label.0.kind == SymbolKind::Function);
        let mut entries: Vec<_> = entries.map(|label| label.1).collect();
        entries.sort_unstable();
        entries.dedup();
        let functions = labels.map(|(symbol, rank, code)| {
            (symbol.name.to_string(), (entries.partition_point(|&entry| entry < rank), code))
        });
        let functions = functions.collect();
        Ok(Loaded {
            image: Arc::new(image),
            functions,
            code,
            variables,
            resources,
            replays: object.flags >> 8 & 1 != 0,
            os_abi: object.os_abi,
            gpu,
        })
    }

    fn with_replays(&self, target: Target) -> Target {
        target.with_feature(Feature::Xnack, self.replays && target.has(Feature::Xnack))
    }

    /// Decodes the function `name`. `target` gives the wave size.
    pub fn program(&self, name: &str, target: Target) -> Result<Program, LoadError> {
        let Some((index, code)) = self.functions.get(name) else {
            let mut present: Vec<String> = self.functions.keys().take(MAX_NAMES).cloned().collect();
            present.sort_unstable();
            return Err(LoadError::NoFunction { name: name.to_owned(), present });
        };
        let target = self.with_replays(target);
        let code = code.clone().ok_or(LoadError::Damaged("a function lies outside its section"))?;
        let config = self.resources.config(name, *index, target)?;
        Ok(Program::new(Arc::clone(&self.image), code, target, config))
    }

    /// The target of a function or a kernel, and what it asks of the driver, if the object says.
    pub fn declared(&self, name: &str, target: Target) -> (Target, Option<Config>) {
        let target = self.with_replays(target);
        let descriptor = self.variables.get(&format!("{name}.kd")).and_then(|range| {
            Descriptor::decode(self.image.at(range.start)?.first_chunk()?, range.start, target).ok()
        });
        if let Some(descriptor) = descriptor {
            return (descriptor.target, Some(descriptor.config()));
        }
        let config = self.functions.get(name).map(|own| self.resources.config(name, own.0, target));
        (target, config.and_then(Result::ok).filter(|config| *config != Config::default()))
    }

    /// The names of the kernels, in order.
    pub fn kernel_names(&self) -> Vec<String> {
        let names = self.variables.keys().filter_map(|name| name.strip_suffix(".kd"));
        let mut names: Vec<String> = names.map(String::from).collect();
        names.sort_unstable();
        names
    }

    /// Decodes the kernel `name`. Its descriptor gives the wave size.
    pub fn kernel(&self, name: &str, target: Target) -> Result<Kernel, LoadError> {
        let symbol = format!("{name}.kd");
        let Some(&Range { start: address, .. }) = self.variables.get(&symbol) else {
            let present = self.kernel_names().into_iter().take(MAX_NAMES).collect();
            return Err(LoadError::NoKernel { name: name.to_owned(), present });
        };
        let bytes = self.image.at(address).and_then(<[u8]>::first_chunk);
        let bytes = bytes.ok_or(LoadError::Damaged("a kernel descriptor is cut short"))?;
        let descriptor = Descriptor::decode(bytes, address, self.with_replays(target))
            .map_err(LoadError::BadDescriptor)?;
        let misses = || LoadError::BadDescriptor("it points at no instruction".into());
        let section = self.code.iter().find(|range| range.contains(&descriptor.entry));
        let section = section.ok_or_else(misses)?;
        let own = self.functions.get(name).and_then(|function| function.1.clone());
        let own = own.filter(|own| own.contains(&descriptor.entry));
        let decode = |code: Range<u64>| {
            Program::new(Arc::clone(&self.image), code, descriptor.target, descriptor.config())
        };
        let mut program = decode(own.unwrap_or(descriptor.entry..section.end));
        if program.makes_calls() {
            let all = |hull: Range<u64>, next: &Range<u64>| {
                hull.start.min(next.start)..hull.end.max(next.end)
            };
            program = decode(self.code.iter().fold(section.clone(), all));
        }
        program.enter_kernel_at(descriptor.entry).ok_or_else(misses)?;
        let signature = match &self.resources {
            Resources::Hsa(signatures) => signatures.get(&symbol).cloned(),
            _ => None,
        };
        Ok(Kernel { descriptor, signature, program })
    }

    /// The addresses of a variable in memory.
    pub fn variable(&self, name: &str) -> Option<Range<u64>> {
        self.variables.get(name).cloned()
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

/// The contents of the notes that hold PAL's or HSA's metadata.
fn metadata<'a>(object: &'a Object) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = object.section(".note").map_or(&[][..], |section| &section.data);
    std::iter::from_fn(move || {
        loop {
            let head = rest.split_off(..12)?.as_chunks::<4>().0;
            let [owner, length, kind] = [0, 1, 2].map(|at| u32::from_le_bytes(head[at]) as usize);
            rest.split_off(..owner.next_multiple_of(4))?;
            let content = rest.get(..length)?;
            rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
            if kind == METADATA_NOTE as usize {
                return Some(content);
            }
        }
    })
}
