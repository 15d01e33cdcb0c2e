//! A first look at the module: its capabilities, the chosen entry point, and where functions start.

use crate::error::{Result, at, ensure, error, invalid, unsupported};
use crate::words::{HEADER_WORDS, Inst, instructions, known};
use crate::{Options, Stage};
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, ExecutionModel, Op};

pub struct Outline<'a> {
    pub name: String,
    pub stage: Stage,
    /// The entry point's function, and the variables that it lists.
    pub function: u32,
    pub interface: &'a [u32],
    /// Where the entry point is declared.
    pub offset: u32,
    pub modes: Vec<Inst<'a>>,
    /// Each function's id and offset.
    pub functions: SmallVec<[(u32, u32); 16]>,
    /// Some index of a descriptor may differ between lanes.
    pub has_non_uniform: bool,
}

/// Those that a shader's stage or instructions can still be refused under are here too.
fn is_supported(capability: Capability) -> bool {
    use Capability::*;
    #[rustfmt::skip]
    let is_listed = matches!(capability,
        Matrix | Shader | Geometry | Tessellation | TessellationPointSize | GeometryPointSize
        | Float16 | Float64 | Int8 | Int16 | Int64 | Int64Atomics | Int64ImageEXT
        | ClipDistance | CullDistance | SampleRateShading | DerivativeControl
        | InterpolationFunction | DrawParameters | MultiView | DeviceGroup | MultiViewport
        | ShaderLayer | ShaderViewportIndex | ShaderViewportIndexLayerEXT | StencilExportEXT
        | DemoteToHelperInvocation | UniformDecoration | ExpectAssumeKHR | ReplicatedCompositesEXT
        | ImageGatherExtended | StorageImageMultisample | ImageCubeArray | InputAttachment
        | SparseResidency | MinLod | Sampled1D | Image1D | SampledCubeArray | SampledBuffer
        | ImageBuffer | ImageMSArray | StorageImageExtendedFormats | ImageQuery
        | StorageImageReadWithoutFormat | StorageImageWriteWithoutFormat
        | ImageGatherBiasLodAMD | ImageReadWriteLodAMD
        | UniformBufferArrayDynamicIndexing | SampledImageArrayDynamicIndexing
        | StorageBufferArrayDynamicIndexing | StorageImageArrayDynamicIndexing
        | InputAttachmentArrayDynamicIndexing | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing | ShaderNonUniform | RuntimeDescriptorArray
        | UniformBufferArrayNonUniformIndexing | SampledImageArrayNonUniformIndexing
        | StorageBufferArrayNonUniformIndexing | StorageImageArrayNonUniformIndexing
        | InputAttachmentArrayNonUniformIndexing | UniformTexelBufferArrayNonUniformIndexing
        | StorageTexelBufferArrayNonUniformIndexing
        | GroupNonUniform | GroupNonUniformVote | GroupNonUniformArithmetic | GroupNonUniformBallot
        | GroupNonUniformShuffle | GroupNonUniformShuffleRelative | GroupNonUniformClustered
        | GroupNonUniformQuad | GroupNonUniformRotateKHR | SubgroupBallotKHR | SubgroupVoteKHR
        | StorageBuffer16BitAccess | UniformAndStorageBuffer16BitAccess | StoragePushConstant16
        | StorageInputOutput16 | StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess
        | StoragePushConstant8 | VariablePointersStorageBuffer | VariablePointers
        | PhysicalStorageBufferAddresses | VulkanMemoryModel | VulkanMemoryModelDeviceScope
        | DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | FloatControls2
        | DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked
        | AtomicFloat32AddEXT | AtomicFloat64AddEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT
    );
    is_listed
}

fn stage_of(model: u32) -> Result<Stage> {
    match known(ExecutionModel::from_u32, model, "execution model")? {
        ExecutionModel::Vertex => Ok(Stage::Vertex),
        ExecutionModel::Fragment => Ok(Stage::Fragment),
        ExecutionModel::GLCompute => Ok(Stage::Compute),
        other => Err(error(
            format!("the stage {other:?} is not supported"),
            "texelc compiles vertex, fragment and compute shaders",
        )),
    }
}

fn check(inst: Inst) -> Result<()> {
    let number = inst.at(0)?;
    if inst.op == Op::Capability {
        return match known(Capability::from_u32, number, "capability")? {
            capability if is_supported(capability) => Ok(()),
            other => Err(unsupported(format_args!("the capability {other:?}"))),
        };
    }
    match known(AddressingModel::from_u32, number, "addressing model")? {
        AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64 => Ok(()),
        other => Err(unsupported(format_args!("the addressing model {other:?}"))),
    }
}

fn choose<'a>(entries: &[Inst<'a>], options: &Options) -> Result<Inst<'a>> {
    let stage = |entry: &Inst| stage_of(entry.at(0)?);
    let mut wanted = entries.iter().filter(|entry| {
        options.entry_point.as_ref().is_none_or(|name| *name == entry.string(2).0)
            && options.stage.is_none_or(|wanted| stage(entry).ok() == Some(wanted))
    });
    let message = match (wanted.next(), wanted.next()) {
        (Some(&only), None) => return Ok(only),
        _ if entries.is_empty() => return Err(invalid("the module has no entry point")),
        (None, _) => "no entry point has the name and the stage that are asked for",
        _ => "the module has several entry points",
    };
    let described = entries.iter().take(16).map(|entry| {
        format!("{:?} ({})", entry.string(2).0, stage(entry).map_or("unsupported", Stage::name))
    });
    let list = described.collect::<Vec<_>>().join(", ");
    Err(error(message, format!("choose with --entry and --stage among {list}")))
}

impl<'a> Outline<'a> {
    pub fn read(words: &'a [u32], options: &Options) -> Result<Self> {
        let (mut entries, mut modes, mut functions) =
            (SmallVec::<[_; 2]>::new(), Vec::<Inst>::new(), SmallVec::new());
        let (mut last, mut has_non_uniform) = (Op::Nop, false);
        let mut rest = instructions(words, HEADER_WORDS);
        // Nearly all instructions have an opcode beyond those that matter here.
        while let Some(inst) = rest.pass_between(Op::FunctionEnd, Op::ExecutionModeId).next() {
            let inst = inst?;
            match inst.op {
                Op::Capability if inst.operands == [Capability::ShaderNonUniform as u32] => {
                    has_non_uniform = true
                }
                Op::Capability | Op::MemoryModel => check(inst).map_err(at(inst.offset))?,
                Op::EntryPoint => entries.push(inst),
                Op::ExecutionMode | Op::ExecutionModeId => modes.push(inst),
                Op::Function => {
                    functions.push((inst.at(1).map_err(at(inst.offset))?, inst.offset));
                    last = inst.op;
                }
                Op::FunctionEnd => last = inst.op,
                _ => {}
            }
        }
        if last != Op::FunctionEnd {
            let message = "the module ends before its functions do";
            return Err(at(words.len() as u32)(error(message, "copy or build it again")));
        }
        let entry = choose(&entries, options)?;
        let describe = || {
            let ([model, function], (name, interface)) = (entry.first()?, entry.string(2));
            let is_usable = !name.is_empty() && !name.starts_with("llvm.");
            ensure!(is_usable, "an entry point cannot be named {name:?}");
            modes.retain(|mode| mode.operands.first() == Some(&function));
            let (stage, offset) = (stage_of(model)?, entry.offset);
            Ok(Self { name, stage, function, interface, offset, modes, functions, has_non_uniform })
        };
        describe().map_err(at(entry.offset))
    }
}
