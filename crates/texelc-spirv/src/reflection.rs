//! What a driver must know to run a shader. docs/spirv.md states the ABI that it describes.

use crate::ColorFormat;

/// The bytes of one binding in a descriptor set, and of one element of an array of descriptors.
pub const DESCRIPTOR_BYTES: u32 = 64;
/// Where a sampler lies in those bytes. An image or a buffer lies at their start.
pub(crate) const SAMPLER_OFFSET: u32 = 32;
/// Where the address of an array's elements lies in its binding.
pub(crate) const ARRAY_OFFSET: u32 = 56;

/// A stage of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    Fragment,
    Compute,
}

impl Stage {
    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        ["vertex", "fragment", "compute"][self as usize]
    }
}

impl std::str::FromStr for Stage {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = [Self::Vertex, Self::Fragment, Self::Compute];
        let found = found.into_iter().find(|stage| stage.name() == text);
        found.ok_or_else(|| "the stages are vertex, fragment and compute".into())
    }
}

/// The interface of a shader that was compiled from SPIR-V. It lists only what the shader uses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// The entry point's name, which is also the symbol's.
    pub entry_point: String,
    /// Its stage.
    pub stage: Stage,
    /// The lanes in a wave, and so in a subgroup.
    pub wave_size: u32,
    /// The invocations in a compute shader's workgroup, along each axis.
    pub workgroup_size: Option<[u32; 3]>,
    /// The fragment shader must run once for each sample.
    pub per_sample: bool,
    /// Scratch memory for each lane.
    pub scratch_bytes: u32,
    /// What the driver puts in the user data registers.
    pub user_data: Vec<UserData>,
    /// The descriptors, by set and binding.
    pub bindings: Vec<Binding>,
    /// How far into the push constants the shader's block reaches.
    pub push_constant_bytes: u32,
    /// Every specialisation constant of the module.
    pub spec_constants: Vec<SpecConstant>,
    /// A vertex shader's attributes, by location.
    pub attributes: Vec<Attribute>,
    /// The parameters that a vertex shader writes or a fragment shader reads.
    pub varyings: Vec<Varying>,
    /// A fragment shader's colours.
    pub color_targets: Vec<ColorTarget>,
    /// The bits of hardware registers that the shader decides.
    pub registers: Vec<Register>,
}

/// A value that arrives in scalar registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UserData {
    /// What it is.
    pub value: UserValue,
    /// The first SGPR that holds it.
    pub sgpr: u32,
    /// How many words it has. An address has two, the low one first.
    pub words: u32,
}

/// What user data can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum UserValue {
    /// In a compute shader the first two words of the scratch buffer's descriptor, and in others
    /// the address of those words.
    Scratch,
    /// The address of the descriptor set with this number.
    DescriptorSet(u32),
    /// The address of an array of the sets' addresses, where those do not all fit in registers.
    SetTable,
    /// The address of the push constants.
    PushConstants,
    /// The address of the attributes' buffer descriptors.
    VertexAttributes,
    /// The address of the buffer descriptor of the attribute ring, from GFX11 on.
    AttributeRing,
    /// The address of each sample's x and y within the pixel, as floats from 0 to 1.
    SamplePositions,
    /// The draw's `vertexOffset` or `firstVertex`.
    BaseVertex,
    /// The draw's `firstInstance`.
    BaseInstance,
    /// The draw's number within a multiple draw.
    DrawIndex,
    /// The view that is being drawn.
    ViewIndex,
    /// The dispatch's three counts of workgroups.
    WorkgroupCount,
}

impl UserValue {
    pub(crate) fn words(self) -> u32 {
        match self {
            Self::BaseVertex | Self::BaseInstance | Self::DrawIndex | Self::ViewIndex => 1,
            Self::WorkgroupCount => 3,
            _ => 2,
        }
    }
}

/// A variable that descriptors stand behind. Several may share a set and a binding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The variable's name, or else its block's; empty if the module has no names.
    pub name: String,
    /// The descriptor set.
    pub set: u32,
    /// The binding. Its bytes start at `binding * DESCRIPTOR_BYTES` in the set.
    pub binding: u32,
    /// The kind of descriptor.
    pub kind: DescriptorKind,
    /// For an array, its length, or 0 if the module leaves that open.
    pub array_length: Option<u32>,
}

/// The kinds of descriptor, as Vulkan has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
}

/// A specialisation constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its name; empty if the module has none.
    pub name: String,
    /// Its `SpecId`.
    pub id: u32,
    /// The bits of the value that was compiled in.
    pub bits: u64,
}

/// One location of a vertex shader's inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribute {
    /// The variable's name; empty if the module has none.
    pub name: String,
    /// Its descriptor lies at `16 * location` behind [`UserValue::VertexAttributes`].
    pub location: u32,
    /// Its index is the instance's, not the vertex's.
    pub per_instance: bool,
}

/// Four words that pass from a vertex shader to a fragment shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying {
    /// The variable's name; empty if the module has none.
    pub name: String,
    /// What the two stages are matched by.
    pub semantic: Semantic,
    /// The number of the parameter export, or of the `SPI_PS_INPUT_CNTL` register.
    pub parameter: u32,
    /// The fragment shader needs the provoking vertex's value.
    pub flat: bool,
}

/// What a [`Varying`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Semantic {
    /// The user's variables at this location.
    Location(u32),
    /// Clip distances 0 to 3, or 4 to 7.
    ClipDistances(u32),
    /// Cull distances 0 to 3, or 4 to 7.
    CullDistances(u32),
    /// The viewport's index.
    ViewportIndex,
    /// The position within a point, which the rasterizer supplies.
    PointCoord,
    /// The primitive's number, which an earlier stage must export.
    PrimitiveId,
}

/// A colour that a fragment shader exports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColorTarget {
    /// The variable's name; empty if the module has none.
    pub name: String,
    /// The colour attachment.
    pub location: u32,
    /// 1 for the second source of a blend, otherwise 0.
    pub index: u32,
    /// The export's target. Targets are numbered without gaps.
    pub target: u32,
    /// The export's form.
    pub format: ColorFormat,
}

/// A hardware register. The driver adds the fields that the rest of the pipeline decides.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Register {
    /// AMD's name for it.
    pub name: &'static str,
    /// Its value.
    pub value: u32,
}

/// What the code generator knows of a shader.
#[doc(hidden)]
pub struct Resources {
    /// Its bits of the two resource words.
    pub words: [u32; 2],
    pub ps_input_enable: u32,
    pub ps_input_addr: u32,
    pub scratch_bytes: u32,
    /// The hardware does not set up scratch memory itself.
    pub needs_scratch_address: bool,
}

impl Reflection {
    /// The resource words are the first two registers.
    #[doc(hidden)]
    pub fn complete(&mut self, resources: &Resources) {
        let has_scratch = resources.scratch_bytes > 0;
        // The code generator counts only the user SGPRs that it claims itself.
        let second = resources.words[1] & !(31 << 1) | u32::from(has_scratch);
        let words = [resources.words[0], second];
        self.registers.iter_mut().zip(words).for_each(|(register, bits)| register.value |= bits);
        self.scratch_bytes = resources.scratch_bytes;
        if has_scratch && resources.needs_scratch_address {
            self.user_data.insert(0, UserData { value: UserValue::Scratch, sgpr: 0, words: 2 });
        }
        if self.stage == Stage::Fragment {
            self.set("SPI_PS_INPUT_ENA", resources.ps_input_enable);
            self.set("SPI_PS_INPUT_ADDR", resources.ps_input_addr);
        }
    }

    pub(crate) fn set(&mut self, name: &'static str, value: u32) {
        self.registers.push(Register { name, value });
    }
}
