//! Draws what surrounds a shader's blocks: its stage, its parameters and its modes.

use super::shader::{Shader, Type};
use super::templates::{Features, TYPES};

/// A parameter that gives a variable its first value.
pub struct Argument {
    pub ty: Type,
    pub uniform: bool,
    /// A statement that takes the value out of it.
    pub text: String,
}

fn pick<'a>(rng: &mut fastrand::Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// A few more parameters, some unused and some inside a structure.
fn arguments(
    rng: &mut fastrand::Rng,
    features: Features,
    parameters: &mut Vec<String>,
) -> Vec<Argument> {
    let types: Vec<Type> =
        TYPES.iter().filter(|row| features.contains(row.1)).map(|row| row.0).collect();
    let (mut arguments, is_kernel) = (Vec::new(), features.contains(Features::KERNEL));
    for index in 0..rng.u32(..5) {
        let (ty, uniform) = (types[rng.usize(..types.len())], rng.bool() || is_kernel);
        let (place, own) = (if uniform && !is_kernel { " inreg" } else { "" }, ty.text);
        let text = if rng.u8(..4) == 0 {
            parameters.push(format!("{{ float, {own} }}{place} %argument{index}"));
            format!("%r = extractvalue [[float, {own}]] %argument{index}, 1")
        } else {
            parameters.push(format!("{own}{place} %argument{index}"));
            format!("%r = freeze {own} %argument{index}")
        };
        arguments.extend((rng.u8(..4) != 0).then_some(Argument { ty, uniform, text }));
    }
    arguments
}

fn modes(rng: &mut fastrand::Rng, features: Features) -> String {
    const FLUSH: &str = "preserve-sign,preserve-sign";
    let mut attributes = Vec::new();
    if features.contains(Features::MODES) {
        let denormals = [
            "ieee,ieee",
            FLUSH,
            FLUSH,
            "preserve-sign,ieee",
            "ieee,preserve-sign",
            "positive-zero,ieee",
        ];
        attributes.extend(
            ["denormal-fp-math", "denormal-fp-math-f32"].map(|key| (key, pick(rng, &denormals))),
        );
        attributes.extend(
            ["amdgpu-ieee", "amdgpu-dx10-clamp"].map(|key| (key, pick(rng, &["true", "false"]))),
        );
    } else if rng.bool() {
        attributes.push(("denormal-fp-math-f32", FLUSH));
    }
    attributes.iter().map(|(key, value)| format!(" \"{key}\"=\"{value}\"")).collect()
}

/// A shader without blocks.
pub fn interface(rng: &mut fastrand::Rng, features: Features) -> (Shader, Vec<Argument>) {
    let wave = if features.contains(Features::WAVE32) { 32 } else { 64 };
    let is_varied = features.contains(Features::CONVENTIONS);
    let is_kernel = features.contains(Features::KERNEL);
    let triples = ["amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal", "amdgcn"];
    let mut header = format!(
        "target triple = \"{}\"\n\n",
        if is_kernel {
            "amdgcn-amd-amdhsa"
        } else if is_varied {
            pick(rng, &triples)
        } else {
            triples[0]
        }
    );
    if features.contains(Features::LDS) {
        let linkage = pick(rng, &["", "internal "]);
        header += &format!("@lds = {linkage}addrspace(3) global [8192 x i8] poison, align 16\n\n");
    }
    let stage = match features.contains(Features::PIXEL) {
        true => "ps",
        false if is_kernel => "kernel",
        false if is_varied && !features.contains(Features::BARRIER) => {
            pick(rng, &["vs", "gs", "hs", "es", "ls", "cs"])
        }
        false => "cs",
    };
    // A merged stage starts with the system's registers.
    let system = if matches!(stage, "gs" | "hs") { 8 } else { 0 };
    let mut parameters: Vec<String> =
        (0..system).map(|index| format!("i32 inreg %system{index}")).collect();
    parameters.push("ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory".into());
    parameters.extend(
        features.contains(Features::FLAT | Features::GFX7).then(|| "ptr inreg %anywhere".into()),
    );
    parameters.extend(
        features
            .contains(Features::CONVENTIONS | Features::MEMORY | Features::SHADER)
            .then(|| "ptr addrspace(7) inreg %fat".into()),
    );
    if is_kernel {
        parameters
            .iter_mut()
            .for_each(|text| *text = text.replace("inreg", pick(rng, &["", "noalias"])));
    }
    parameters.push(
        match stage {
            "ps" => "i32 inreg %primitive, <2 x float> %weights",
            "kernel" => pick(
                rng,
                &[
                    "ptr addrspace(1) %source, i32 %count",
                    "i32 %count, ptr addrspace(1) noalias %source",
                ],
            ),
            _ => "i32 %id",
        }
        .into(),
    );
    let arguments = if is_varied { arguments(rng, features, &mut parameters) } else { Vec::new() };
    header += &format!("define amdgpu_{stage} RESULT @main({})", parameters.join(", "));
    if stage == "cs" || is_kernel {
        let few = if features.contains(Features::ALONE) { 1 } else { wave };
        let threads = if features.contains(Features::BARRIER) { 128 } else { few };
        header += &format!(" \"amdgpu-flat-work-group-size\"=\"{threads},{threads}\"");
    }
    header += &modes(rng, features);
    if features.contains(Features::GFX10) {
        header += &format!(" \"target-features\"=\"+wavefrontsize{wave}\"");
    }
    (
        Shader { header: header + " {", prelude: prelude(features, wave), ..Default::default() },
        arguments,
    )
}

fn prelude(features: Features, wave: u32) -> Vec<String> {
    let thread = match (features.contains(Features::BARRIER), wave) {
        _ if features.contains(Features::KERNEL) => {
            "%thread = call i32 @llvm.amdgcn.workitem.id.x()"
        }
        (true, _) => "%thread = and i32 %id, 1023",
        (_, 32) => "%thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)",
        _ => "%thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)",
    };
    let mut prelude: Vec<String> = [
        "%stack = alloca [16 x i32], align 16, addrspace(5)",
        "%variable = alloca i32, addrspace(5)",
        "%lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)",
        thread,
        "%mine = shl i32 %thread, 6",
        "%row = shl i32 %thread, 12",
        "%own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine",
        "%flat = addrspacecast ptr addrspace(1) %own to ptr",
        "%mapped = getelementptr i8, ptr %anywhere, i32 %mine",
        "%counter = getelementptr i8, ptr addrspace(1) %memory, i32 65536",
        "%local = getelementptr i8, ptr addrspace(3) @lds, i32 %mine",
        "%inlds = addrspacecast ptr addrspace(3) %local to ptr",
        "%instack = addrspacecast ptr addrspace(5) %stack to ptr",
        "%group = call i32 @llvm.amdgcn.workgroup.id.x()",
        "%across = extractelement <2 x float> %weights, i32 0",
        "%down = extractelement <2 x float> %weights, i32 1",
        "%buffers = getelementptr i8, ptr addrspace(4) %table, i32 512",
        "%planes = getelementptr i8, ptr addrspace(4) %table, i32 1024",
    ]
    .map(String::from)
    .into();
    let descriptors = [
        ("input", 4),
        ("output", 4),
        ("shared", 4),
        ("sampler", 4),
        ("plane", 8),
        ("volume", 8),
        ("canvas", 8),
        ("tally", 8),
    ];
    for (index, (name, words)) in descriptors.into_iter().enumerate() {
        prelude.push(format!(
            "%at{index} = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 {index}"
        ));
        prelude.push(format!("%{name} = load <{words} x i32>, ptr addrspace(4) %at{index}"));
    }
    prelude
}
