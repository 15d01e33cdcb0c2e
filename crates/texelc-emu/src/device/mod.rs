//! A GPU for kernels: it has memory, loads code objects and runs grids of workgroups.

mod arguments;
mod bus;
mod grid;
mod images;
mod memory;
#[cfg(test)]
mod tests;

pub use arguments::{Argument, Arguments};
pub use images::{Image, Sampler, Wrap};

use crate::hsa::{Dispatch, Kernel};
use crate::wave::{LoadError, Loaded};
use memory::Memory;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use texelc_isa::elf::OsAbi;
use texelc_isa::{Feature, Gpu, Target};

const MAX_GROUP_THREADS: u32 = 1024;
/// More work-items than this would take hours.
const MAX_GRID_THREADS: u128 = 1 << 28;

/// A refusal, a fault or a finding.
#[derive(Clone, Debug)]
pub struct Error {
    pub cause: String,
    /// Empty if the cause says it.
    pub remedy: String,
}

type Result<T> = std::result::Result<T, Error>;

fn error(cause: impl Into<String>, remedy: impl Into<String>) -> Error {
    Error { cause: cause.into(), remedy: remedy.into() }
}

impl From<LoadError> for Error {
    fn from(cause: LoadError) -> Error {
        error(cause.to_string(), "")
    }
}

/// How an emulator runs kernels.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Whether a missing wait or a hazard is an error. It is by default.
    pub findings: bool,
    /// How many threads may run workgroups; 0, the default, means one for each core.
    pub threads: usize,
    /// The wave instructions after which a workgroup counts as endless: 50 million by default.
    pub max_instructions: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { findings: true, threads: 0, max_instructions: 50_000_000 }
    }
}

/// One run of a kernel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launch {
    /// How many workgroups there are along x, y and z.
    pub groups: [u32; 3],
    /// How many work-items each has.
    pub group_size: [u32; 3],
    /// What the kernel is given.
    pub arguments: Arguments,
    /// Bytes of LDS beyond the kernel's own, as for HIP's `extern __shared__`.
    pub dynamic_lds: u32,
    /// What OpenCL's `get_work_dim` gives: 1 to 3.
    pub dimensions: u32,
    /// OpenCL's global offset. It is a hidden argument, so a raw segment has its own.
    pub global_offset: [u64; 3],
}

impl Launch {
    /// A launch in three dimensions, with no dynamic LDS and no offset.
    pub fn new(groups: [u32; 3], group_size: [u32; 3], arguments: Arguments) -> Launch {
        let global_offset = [0; 3];
        Launch { groups, group_size, arguments, dynamic_lds: 0, dimensions: 3, global_offset }
    }

    fn check(&self, kernel: &Kernel) -> Result<()> {
        let Launch { groups, group_size: size, dimensions, .. } = *self;
        let product = |sides: [u32; 3]| sides.into_iter().map(u128::from).product::<u128>();
        let signature = kernel.signature.as_ref();
        let limit = signature.and_then(|it| it.max_threads).unwrap_or(MAX_GROUP_THREADS);
        let limit = limit.min(MAX_GROUP_THREADS);
        let required = signature.and_then(|it| it.required_size).filter(|&it| it != size);
        let has_short_ids = kernel.descriptor.target.has(Feature::ArchitectedSgprs);
        Err(if !(1..=3).contains(&dimensions) {
            error(format!("a grid has 1 to 3 dimensions, not {dimensions}"), "")
        } else if product(size) == 0 || product(size) > limit.into() {
            let remedy = format!("the kernel takes from 1 to {limit} work-items");
            error(format!("a workgroup cannot have the size {size:?}"), remedy)
        } else if let Some(required) = required {
            error(format!("the kernel needs workgroups of the size {required:?}, not {size:?}"), "")
        } else if product(groups) * product(size) > MAX_GRID_THREADS {
            let remedy = format!("the emulator runs at most {MAX_GRID_THREADS} work-items at once");
            error(format!("a grid of {groups:?} workgroups of {size:?} is too large"), remedy)
        } else if has_short_ids && groups[1].max(groups[2]) > 1 << 16 {
            let remedy = "this GPU counts at most 65536 workgroups along y and along z";
            error(format!("a grid of {groups:?} workgroups is too large"), remedy)
        } else {
            return Ok(());
        })
    }
}

/// What a launch did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The wave instructions that ran.
    pub instructions: u64,
}

/// A code object in an emulator's memory.
pub struct Module {
    /// Tells which emulator it belongs to.
    owner: Arc<()>,
    object: Loaded,
    decoded: Mutex<FxHashMap<String, Arc<Kernel>>>,
}

impl Module {
    /// The names of its kernels, sorted.
    pub fn kernels(&self) -> Vec<String> {
        self.object.kernel_names()
    }

    /// The addresses of one of its global variables.
    pub fn variable(&self, name: &str) -> Option<Range<u64>> {
        self.object.variable(name)
    }

    fn kernel(&self, name: &str, target: Target) -> Result<Arc<Kernel>> {
        let mut decoded = self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        if !decoded.contains_key(name) {
            decoded.insert(name.into(), Arc::new(self.object.kernel(name, target)?));
        }
        Ok(Arc::clone(&decoded[name]))
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module").field("kernels", &self.kernels()).finish_non_exhaustive()
    }
}

pub struct Device {
    pub settings: Settings,
    pub memory: Memory,
    target: Target,
    identity: Arc<()>,
    launches: u64,
}

impl Device {
    pub fn new(gpu: Gpu, settings: Settings) -> Device {
        let (memory, target) = (Memory::default(), Target::new(gpu));
        Device { settings, memory, target, identity: Arc::default(), launches: 0 }
    }

    pub fn load(&mut self, bytes: &[u8]) -> Result<Module> {
        let object = Loaded::at(self.memory.next_address(), bytes, self.target, &|_| None)?;
        let wanted = self.target.gpu();
        if let Some(found) = object.gpu.filter(|&gpu| gpu != wanted && !gpu.is_generic()) {
            let (found, wanted) = (found.to_string(), wanted.to_string());
            return Err(LoadError::WrongGpu { found, wanted }.into());
        }
        if object.os_abi != OsAbi::Hsa {
            return Err(error("the object is not for HSA", "compile it for the OS `amdhsa`"));
        }
        self.memory.map(object.image.bytes.clone(), object.image.writable.clone())?;
        Ok(Module { owner: Arc::clone(&self.identity), object, decoded: Mutex::default() })
    }

    /// `is_interrupted` is asked now and then, on the calling thread.
    pub fn launch(
        &mut self,
        module: &Module,
        name: &str,
        launch: &Launch,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Report> {
        if !Arc::ptr_eq(&module.owner, &self.identity) {
            return Err(error("another emulator loaded the module", "load it into this one"));
        }
        let kernel = module.kernel(name, self.target)?;
        self.dispatch(&kernel, launch, is_interrupted)
            .map_err(|Error { cause, remedy }| error(format!("kernel {name:?}: {cause}"), remedy))
    }

    fn dispatch(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Report> {
        launch.check(kernel)?;
        let descriptor = &kernel.descriptor;
        if let Some(hazard) = descriptor.hazard().filter(|_| self.settings.findings) {
            return Err(error(hazard, grid::ABOUT_FINDINGS));
        }
        let Launch { groups, group_size, dimensions, global_offset, dynamic_lds, .. } = *launch;
        let mut dispatch = Dispatch {
            groups,
            group_size,
            global_offset,
            dimensions,
            dynamic_lds,
            id: self.launches,
            packet: self.memory.next_address(),
            kernarg: self.memory.next_address() + arguments::KERNARG_OFFSET,
        };
        let kernarg = launch.arguments.lay_out(kernel, &mut dispatch)?;
        let word = |index: u32| kernarg.as_chunks().0.get(index as usize).copied();
        let user_sgprs =
            dispatch.user_sgprs(descriptor, |index| word(index).map_or(0, u32::from_le_bytes));
        let mut constants = dispatch.packet_and_queue(descriptor);
        constants.resize(arguments::KERNARG_OFFSET as usize, 0);
        constants.extend(kernarg);
        self.memory.map(constants, Vec::new())?;
        self.launches += 1;
        let grid = grid::Grid { kernel, dispatch, user_sgprs, settings: self.settings };
        let instructions = grid.run(&mut self.memory, is_interrupted);
        self.memory.unmap(dispatch.packet);
        Ok(Report { instructions: instructions? })
    }
}
