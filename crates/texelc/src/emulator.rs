//! Runs the kernels of any compiler's HSA code object, without a GPU.

use texelc_emu::device::{self, Device};
pub use texelc_emu::device::{
    Argument, Arguments, Image, Launch, Module, Report, Sampler, Settings, Wrap,
};

use crate::{Diagnostic, Dim, Gpu};

/// A GPU in software, with its own memory.
///
/// A launch gives the result of running the workgroups one after the other, on however many threads
/// they really run. An access outside an allocation, LDS or scratch memory is an error.
///
/// ```
/// use texelc::emulator::{Argument, Arguments, Launch};
/// use texelc::{Emulator, Gpu, Options};
///
/// let ir = r#"target triple = "amdgcn-amd-amdhsa"
///     define amdgpu_kernel void @fill(ptr addrspace(1) %bytes, i8 %value) {
///       %id = call i32 @llvm.amdgcn.workitem.id.x()
///       %place = getelementptr i8, ptr addrspace(1) %bytes, i32 %id
///       store i8 %value, ptr addrspace(1) %place
///       ret void
///     }"#;
/// let gpu = Gpu::from_name("gfx1100")?;
/// let object = texelc::compile(ir, &Options::new(gpu)).expect("the kernel is valid");
/// let mut emulator = Emulator::new(gpu);
/// let (module, address) = (emulator.load(&object.bytes)?, emulator.allocate(4)?);
/// let arguments = Arguments::List(vec![Argument::Integer(address.into()), Argument::Integer(7)]);
/// emulator.launch(&module, "fill", &Launch::new([1, 1, 1], [3, 1, 1], arguments))?;
/// assert_eq!(emulator.read(address, 4)?, [7, 7, 7, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Emulator {
    device: Device,
}

fn guarded<T>(work: impl FnOnce() -> Result<T, device::Error>) -> Result<T, Diagnostic> {
    crate::guard(work)?.map_err(|error| Diagnostic::error(error.cause).with_help(error.remedy))
}

impl Emulator {
    /// One with the default settings.
    pub fn new(gpu: Gpu) -> Self {
        Self::with_settings(gpu, Settings::default())
    }

    /// One that runs kernels as `settings` say.
    pub fn with_settings(gpu: Gpu, settings: Settings) -> Self {
        Self { device: Device::new(gpu, settings) }
    }

    /// The address of `size` new zero bytes, which is a multiple of 256.
    pub fn allocate(&mut self, size: u64) -> Result<u64, Diagnostic> {
        guarded(|| self.device.memory.allocate(size))
    }

    /// Frees an allocation, an image or a sampler. Its addresses are never used again.
    pub fn free(&mut self, address: u64) -> Result<(), Diagnostic> {
        guarded(|| self.device.memory.free(address))
    }

    /// Copies bytes into an allocation or a global variable.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Diagnostic> {
        guarded(|| self.device.memory.write(address, bytes))
    }

    /// Bytes of an allocation or a global variable.
    pub fn read(&self, address: u64, size: u64) -> Result<&[u8], Diagnostic> {
        guarded(|| self.device.memory.read(address, size))
    }

    /// Makes an image of a format such as `rgba8_unorm`. `size` is the width, the height, and the
    /// depth or the number of layers; `texels` has the rows with nothing between them.
    pub fn image(
        &mut self,
        dim: Dim,
        size: [u32; 3],
        format: &str,
        texels: &[u8],
    ) -> Result<Image, Diagnostic> {
        guarded(|| self.device.image(dim, size, format, texels))
    }

    /// An image's texels, as [`Emulator::image`] takes them.
    pub fn read_image(&self, image: &Image) -> Result<Vec<u8>, Diagnostic> {
        guarded(|| self.device.read_image(image))
    }

    /// Makes a sampler descriptor, and gives the address that a kernel's sampler parameter takes.
    pub fn sampler(&mut self, sampler: Sampler) -> Result<u64, Diagnostic> {
        guarded(|| self.device.sampler(sampler))
    }

    /// Loads a code object, relocatable or linked. It stays for as long as the emulator does.
    pub fn load(&mut self, object: &[u8]) -> Result<Module, Diagnostic> {
        crate::check_input_size(object.len())?;
        guarded(|| self.device.load(object))
    }

    /// Runs a kernel to its end. After an error, memory holds what the earlier workgroups stored.
    pub fn launch(
        &mut self,
        module: &Module,
        kernel: &str,
        launch: &Launch,
    ) -> Result<Report, Diagnostic> {
        self.launch_until(module, kernel, launch, &mut || false)
    }

    /// [`Emulator::launch`], which asks between workgroups whether to give up.
    #[doc(hidden)]
    pub fn launch_until(
        &mut self,
        module: &Module,
        kernel: &str,
        launch: &Launch,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Report, Diagnostic> {
        guarded(|| self.device.launch(module, kernel, launch, is_interrupted))
    }
}

impl std::fmt::Debug for Emulator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Emulator").field("settings", &self.device.settings).finish_non_exhaustive()
    }
}
