//! Stands in for the code generator's pipeline until it exists.
use texelc_codegen::{Error, Options, PassTimer, Result, machine::Resources};
use texelc_ir::{Function, Module};
#[derive(Default)]
pub struct Context {
    pub timer: PassTimer,
}
pub struct CompiledFunction {
    pub code: Vec<u8>,
    pub target: texelc_isa::Target,
    pub resources: Resources,
}
#[derive(Default)]
pub struct Figures {
    pub instructions: u32,
    pub sgprs: u32,
    pub vgprs: u32,
    pub occupancy: u32,
    pub cycles: u32,
}
impl CompiledFunction {
    pub fn statistics(&self) -> Figures {
        Figures::default()
    }
}
impl Context {
    pub fn compile_function(
        &mut self,
        _: &Module,
        _: &Function,
        _: &Options,
    ) -> Result<CompiledFunction> {
        Err(Error::new("this build makes only MIR"))
    }
}
pub mod emit {
    use super::*;
    pub fn object(_: &Module, _: &[CompiledFunction], _: &Options) -> Result<Vec<u8>> {
        Err(Error::new("this build makes only MIR"))
    }
    pub fn assembly(_: &Module, _: &[CompiledFunction], _: &Options, _: bool) -> Result<String> {
        Err(Error::new("this build makes only MIR"))
    }
}
