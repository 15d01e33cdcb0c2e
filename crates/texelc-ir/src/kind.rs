//! Tells what a file is from its content: to pick its reader, or to name it in a refusal.

/// The kinds of file that people bring to a shader compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// An ELF object.
    Elf,
    /// LLVM bitcode, bare or in a wrapper.
    Bitcode,
    /// A SPIR-V module of either byte order.
    SpirV,
    /// A gzip archive.
    Gzip,
    /// LLVM IR as text.
    LlvmIr,
    /// Machine instructions as text.
    GpuAssembly,
    /// A shader in a language that another compiler must translate first, with the language's name and
    /// the way to do that.
    ShaderSource(&'static str, &'static str),
}

const GLSL: FileKind = FileKind::ShaderSource(
    "GLSL source",
    "make SPIR-V of it with `glslangValidator -V shader.frag -o shader.spv`",
);

/// Words that start a line in each language, the surest sign first.
const LANGUAGES: [(FileKind, &[&str]); 7] = [
    (FileKind::LlvmIr, &["define ", "declare ", "target triple", "target datalayout"]),
    (
        FileKind::ShaderSource(
            "SPIR-V assembly",
            "make SPIR-V of it with `spirv-as shader.spvasm -o shader.spv`",
        ),
        &["OpCapability", "; SPIR-V"],
    ),
    (GLSL, &["#version", "#extension"]),
    (
        FileKind::ShaderSource(
            "HLSL source",
            "make SPIR-V of it with `dxc -spirv -T ps_6_0 -E main shader.hlsl -Fo shader.spv`, \
             or of Slang with `slangc shader.slang -target spirv -o shader.spv`",
        ),
        &[
            "cbuffer ",
            "Texture",
            "RW",
            "Sampler",
            "StructuredBuffer",
            "ConstantBuffer",
            "[numthreads",
            "[shader(",
            "[[vk::",
            "float4",
            "float3",
            "float2",
        ],
    ),
    (
        FileKind::ShaderSource(
            "WGSL source",
            "make SPIR-V of it with `naga shader.wgsl shader.spv`",
        ),
        &["@fragment", "@vertex", "@compute", "@group(", "var<"],
    ),
    (GLSL, &["layout(", "layout (", "void main", "uniform ", "vec4 ", "precision "]),
    (FileKind::GpuAssembly, &["s_", "v_", "image_", ".text", ".amdgcn_target"]),
];

impl FileKind {
    /// The binary format that `bytes` start as.
    pub fn of_binary(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            _ if texelc_isa::elf::is_elf(bytes) => Self::Elf,
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Self::Bitcode,
            [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => Self::SpirV,
            [0x1f, 0x8b, ..] => Self::Gzip,
            _ => return None,
        })
    }

    /// A guess at a text's language. It is only for the message about a file that a reader refused.
    pub fn of_text(text: &[u8]) -> Option<Self> {
        let lines = || text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
        let has = |words: &[&str]| {
            lines().any(|line| words.iter().any(|word| line.starts_with(word.as_bytes())))
        };
        LANGUAGES.into_iter().find(|(_, words)| has(words)).map(|(kind, _)| kind)
    }

    /// What a message calls it, after "this is".
    pub fn name(self) -> &'static str {
        match self {
            Self::Elf => "an ELF object",
            Self::Bitcode => "LLVM bitcode",
            Self::SpirV => "SPIR-V",
            Self::Gzip => "a gzip archive",
            Self::LlvmIr => "LLVM IR",
            Self::GpuAssembly => "GPU assembly",
            Self::ShaderSource(name, _) => name,
        }
    }

    /// What to do with such a file.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Elf => "list it with `texelc disasm`",
            Self::Bitcode | Self::LlvmIr | Self::SpirV => "compile it with `texelc compile`",
            Self::Gzip => "unpack it first",
            Self::GpuAssembly => "assemble it with `texelc asm`",
            Self::ShaderSource(_, advice) => advice,
        }
    }
}
