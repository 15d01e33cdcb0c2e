//! The emulator, its modules and its images.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use texelc::emulator::{self, Arguments, Launch, Sampler, Settings, Wrap};
use texelc::{Diagnostic, Dim, Gpu};

use crate::{Result, choose};

/// How often a launch takes the interpreter's lock to look for Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(100);

/// Python's threads take turns at it.
#[pyclass(frozen, module = "texelc._native")]
pub struct Emulator(Mutex<texelc::Emulator>);

#[pyclass(frozen, module = "texelc._native")]
pub struct Module(emulator::Module);

#[pyclass(frozen, module = "texelc._native")]
pub struct Image(emulator::Image);

#[derive(FromPyObject)]
enum Argument {
    Integer(i128),
    Float(f64),
    Bytes(Vec<u8>),
}

impl From<Argument> for emulator::Argument {
    fn from(argument: Argument) -> Self {
        match argument {
            Argument::Integer(value) => Self::Integer(value),
            Argument::Float(value) => Self::Float(value),
            Argument::Bytes(bytes) => Self::Bytes(bytes),
        }
    }
}

/// Workgroups, their size, the global offset, the dimensions, and dynamic LDS.
type Grid = ([u32; 3], [u32; 3], [u64; 3], u32, u32);

impl Emulator {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut texelc::Emulator) -> std::result::Result<T, Diagnostic> + Send,
    ) -> Result<T> {
        py.detach(|| Ok(work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))?))
    }
}

#[pymethods]
impl Emulator {
    #[new]
    fn new(
        gpu: &str,
        findings: bool,
        threads: usize,
        max_instructions: Option<u64>,
    ) -> Result<Self> {
        let mut settings = Settings::default();
        (settings.findings, settings.threads) = (findings, threads);
        settings.max_instructions = max_instructions.unwrap_or(settings.max_instructions);
        Ok(Self(texelc::Emulator::with_settings(Gpu::from_name(gpu)?, settings).into()))
    }

    fn allocate(&self, py: Python<'_>, size: u64) -> Result<u64> {
        self.with(py, |gpu| gpu.allocate(size))
    }

    fn free(&self, py: Python<'_>, address: u64) -> Result<()> {
        self.with(py, |gpu| gpu.free(address))
    }

    fn write(&self, py: Python<'_>, address: u64, data: &[u8]) -> Result<()> {
        self.with(py, |gpu| gpu.write(address, data))
    }

    fn read(&self, py: Python<'_>, address: u64, size: u64) -> Result<Vec<u8>> {
        self.with(py, |gpu| gpu.read(address, size).map(Vec::from))
    }

    fn image(
        &self,
        py: Python<'_>,
        dim: &str,
        size: [u32; 3],
        format: &str,
        texels: &[u8],
    ) -> Result<Image> {
        let dims = [Dim::D1, Dim::D2, Dim::D3, Dim::D1Array, Dim::D2Array];
        let dim = choose("dim", dim, &dims.map(|dim| (dim.name(), dim)))?;
        self.with(py, |gpu| gpu.image(dim, size, format, texels)).map(Image)
    }

    fn read_image(&self, py: Python<'_>, image: &Image) -> Result<Vec<u8>> {
        self.with(py, |gpu| gpu.read_image(&image.0))
    }

    fn sampler(&self, py: Python<'_>, filter: &str, wrap: &str, normalized: bool) -> Result<u64> {
        use Wrap::*;
        let wraps = [("edge", Edge), ("border", Border), ("repeat", Repeat), ("mirror", Mirror)];
        let mut sampler = Sampler::default();
        sampler.linear = choose("filter", filter, &[("nearest", false), ("linear", true)])?;
        (sampler.wrap, sampler.unnormalized) = (choose("wrap", wrap, &wraps)?, !normalized);
        self.with(py, |gpu| gpu.sampler(sampler))
    }

    fn load(&self, py: Python<'_>, code: &[u8]) -> Result<Module> {
        self.with(py, |gpu| gpu.load(code)).map(Module)
    }

    fn launch(
        &self,
        py: Python<'_>,
        module: &Module,
        kernel: &str,
        grid: Grid,
        kernarg: Option<&[u8]>,
        arguments: Vec<Argument>,
    ) -> PyResult<u64> {
        let (groups, group_size, global_offset, dimensions, dynamic_lds) = grid;
        let list = || Arguments::List(arguments.into_iter().map(Into::into).collect());
        let arguments = kernarg.map_or_else(list, |bytes| Arguments::Raw(bytes.into()));
        let mut launch = Launch::new(groups, group_size, arguments);
        (launch.global_offset, launch.dimensions) = (global_offset, dimensions);
        launch.dynamic_lds = dynamic_lds;
        let (mut signal, mut looked) = (Ok(()), Instant::now());
        let mut is_interrupted = || {
            if looked.elapsed() > SIGNAL_PERIOD {
                (signal, looked) = (Python::attach(|py| py.check_signals()), Instant::now());
            }
            signal.is_err()
        };
        let report =
            self.with(py, |gpu| gpu.launch_until(&module.0, kernel, &launch, &mut is_interrupted));
        signal?;
        Ok(report?.instructions)
    }
}

#[pymethods]
impl Module {
    fn kernels(&self) -> Vec<String> {
        self.0.kernels()
    }

    fn variable(&self, name: &str) -> Result<u64> {
        let error = || Diagnostic::error(format!("the object has no variable {name:?}"));
        Ok(self.0.variable(name).ok_or_else(error)?.start)
    }
}

#[pymethods]
impl Image {
    fn address(&self) -> u64 {
        self.0.address()
    }
}
