//! Gets a scene's machine code: from SPIR-V or IR, from assembly or from an object.

use crate::scene::Scene;
use texelc::spirv::Reflection;
use texelc::{Diagnostic, Emit, Options, Source};
use texelc_emu::float::{Denormals, FloatMode};
use texelc_emu::wave::Program;
use texelc_ir::{CallConv, Function, Module};
use texelc_isa::elf::{Object, OsAbi, is_elf};

/// A scene's shader, ready to run.
pub struct Shader {
    pub(crate) program: Program,
    pub(crate) float_mode: FloatMode,
    /// Present for SPIR-V.
    pub(crate) reflection: Option<Reflection>,
    /// Mesa passes a pointer to scratch memory before the arguments, used or not.
    pub(crate) takes_scratch_pointer: bool,
}

fn error(message: impl ToString, help: &str) -> Vec<Diagnostic> {
    vec![Diagnostic::error(message.to_string()).with_help(help)]
}

impl Shader {
    /// The diagnostics concern the file [`Scene::shader_file`].
    /// For SPIR-V, it also lays out the scene's descriptor sets.
    pub fn load(scene: &mut Scene) -> Result<Shader, Vec<Diagnostic>> {
        if scene.is_spirv {
            return Self::load_spirv(scene);
        }
        let (bytes, mut target, mut float_mode) =
            (&scene.shader_bytes, scene.target, FloatMode::IEEE);
        let object = if is_elf(bytes) {
            bytes.clone()
        } else if scene.shader_file.to_lowercase().ends_with(".s") {
            texelc::assemble(bytes, target)?.to_elf()
        } else {
            let mut options = Options::new(target.gpu());
            (options.emit, options.features) = (Emit::Object, scene.features.clone());
            let output = texelc::compile(bytes, &options)?;
            let module = Source::new(bytes)
                .map_err(|error| vec![error])?
                .read()
                .map_err(|error| vec![error])?;
            if let Some(function) =
                module.functions.iter().find(|function| function.name == scene.function)
            {
                check_interface(&module, function, scene)?;
                float_mode = FloatMode::of(function);
            }
            let shader = output.shaders.iter().find(|shader| shader.name() == scene.function);
            target = shader.map_or(target, |shader| shader.target());
            output.bytes
        };
        let program = Program::from_elf(&object, &scene.function, target)
            .map_err(|cause| error(cause, ""))?;
        let takes_scratch_pointer =
            Object::read(&object).is_ok_and(|object| object.os_abi == OsAbi::Mesa3d);
        Ok(Shader { program, float_mode, reflection: None, takes_scratch_pointer })
    }

    fn load_spirv(scene: &mut Scene) -> Result<Shader, Vec<Diagnostic>> {
        let mut options = Options::new(scene.target.gpu());
        (options.features, options.spirv) =
            (scene.features.clone(), scene.pipeline.options.clone());
        let output = texelc::compile(&scene.shader_bytes, &options)?;
        let shader = &output.shaders[0];
        let reflection = shader.reflection().cloned();
        reflection
            .iter()
            .try_for_each(|each| crate::vulkan::bind(scene, each))
            .map_err(|error| vec![error])?;
        let program = Program::from_elf(&output.bytes, shader.name(), shader.target())
            .map_err(|cause| error(cause, ""))?;
        // A graphics stage's object leaves the float mode to the first resource word.
        let word = reflection.as_ref().map_or(0, |each| each.registers[0].value);
        let [single, half_and_double] =
            [16, 18].map(|at| if word >> at & 3 != 0 { Denormals::KEEP } else { Denormals::FLUSH });
        let float_mode = FloatMode { single, half_and_double, ..FloatMode::IEEE };
        Ok(Shader { program, float_mode, reflection, takes_scratch_pointer: true })
    }
}

/// A scene that does not fit its shader would otherwise draw with junk.
fn check_interface(
    module: &Module,
    function: &Function,
    scene: &Scene,
) -> Result<(), Vec<Diagnostic>> {
    match (function.call_conv, scene.workgroup) {
        (CallConv::Ps, None) | (CallConv::Cs, Some(_)) => {}
        (CallConv::Cs, None) => {
            return Err(error(
                "this is a compute shader",
                "give the scene `shader.workgroup` and `shader.output`",
            ));
        }
        (CallConv::Ps, _) => {
            return Err(error(
                "this is a fragment shader",
                "remove the scene's `shader.workgroup`",
            ));
        }
        _ => return Err(error("only amdgpu_ps and amdgpu_cs functions can be run", "")),
    }
    let scalar = function.params.iter().filter(|parameter| parameter.inreg);
    let wanted: usize =
        scalar.map(|parameter| (module.types.bits(parameter.ty) as usize).div_ceil(32)).sum();
    if wanted != scene.arguments.len() {
        let given = scene.arguments.len();
        let message = format!(
            "the shader's inreg parameters take {wanted} words, but `shader.arguments` gives {given}"
        );
        return Err(error(
            message,
            "a texture is 8 words, a sampler or a buffer 4, an address 2 and a number 1",
        ));
    }
    Ok(())
}
