//! SPIR-V through the library: reflection, options, refusals and damage. What the code computes is
//! tested in texelc-run.

use spirv::Op;
use texelc::spirv::{DescriptorKind, Reflection, Semantic, SpecValue, Stage, UserValue};
use texelc::{Emit, Gpu, Options};

const BLUR: &[u8] = include_bytes!("../../../../examples/blur/blur.frag.spv");
const EDGES: &[u8] = include_bytes!("../../../../examples/edges/edges.comp.spv");

fn options() -> Options {
    Options::new(Gpu::from_name("gfx900").unwrap())
}

fn reflect(module: &[u8], options: &Options) -> Reflection {
    texelc::compile(module, options).unwrap().shaders[0].reflection().unwrap().clone()
}

fn register(reflection: &Reflection, name: &str) -> u32 {
    reflection.registers.iter().find(|register| register.name == name).unwrap().value
}

fn refusal(module: impl AsRef<[u8]>) -> String {
    texelc::compile(module, &options()).unwrap_err()[0].to_string()
}

type Inst<'a> = (Op, &'a [u32]);

const MAIN: u32 = u32::from_le_bytes(*b"main");
const FILE: u32 = u32::from_le_bytes(*b"a.c\0");

/// A compute shader in which %1 is the function, %2 `void`, %3 its type, %4 `uint`, %5 a
/// specialisation constant and the workgroup's width, %6 the number 1 and %7 a file's name.
fn module(head: &[Inst], body: &[Inst]) -> Vec<u8> {
    let middle: [Inst; 12] = [
        (Op::MemoryModel, &[0, 1]),
        (Op::EntryPoint, &[5, 1, MAIN, 0]),
        (Op::ExecutionModeId, &[1, 38, 5, 6, 6]),
        (Op::String, &[7, FILE]),
        (Op::Decorate, &[5, 1, 9]),
        (Op::TypeVoid, &[2]),
        (Op::TypeFunction, &[3, 2]),
        (Op::TypeInt, &[4, 32, 0]),
        (Op::SpecConstant, &[4, 5, 8]),
        (Op::Constant, &[4, 6, 1]),
        (Op::Function, &[2, 1, 0, 3]),
        (Op::Label, &[8]),
    ];
    let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0600, 0, 100, 0];
    let end: [Inst; 2] = [(Op::Return, &[]), (Op::FunctionEnd, &[])];
    for &(op, operands) in [head, &middle, body, &end].concat().iter() {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    }
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn reflection_says_where_everything_goes() {
    let blur = reflect(BLUR, &options());
    let data: Vec<_> = blur.user_data.iter().map(|each| (each.value, each.sgpr)).collect();
    assert_eq!(data, [(UserValue::DescriptorSet(0), 2), (UserValue::PushConstants, 4)]);
    let bindings: Vec<_> =
        blur.bindings.iter().map(|each| (&*each.name, each.binding, each.kind)).collect();
    assert_eq!(
        bindings,
        [
            ("picture", 0, DescriptorKind::CombinedImageSampler),
            ("weights", 1, DescriptorKind::StorageBuffer)
        ]
    );
    assert_eq!((blur.push_constant_bytes, blur.varyings[0].semantic), (4, Semantic::Location(0)));
    assert_eq!(register(&blur, "SPI_SHADER_PGM_RSRC2_PS") >> 1 & 31, 6);
    assert_eq!(register(&blur, "SPI_PS_INPUT_ENA"), 2);
    assert_eq!(register(&blur, "SPI_SHADER_COL_FORMAT"), 9);
    assert!(blur.to_json().contains("\"kind\": \"combined_image_sampler\""));
}

#[test]
fn options_choose_the_entry_point_and_the_constants() {
    let two = module(&[(Op::EntryPoint, &[0, 1, MAIN, 0])], &[]);
    assert!(refusal(&two).contains("\"main\" (vertex), \"main\" (compute)"));
    let mut options = options();
    options.spirv.stage = Some(Stage::Compute);
    assert_eq!(reflect(&two, &options).workgroup_size, Some([8, 1, 1]));
    options.spirv.spec_constants = vec![(9, SpecValue::Integer(96)), (4, SpecValue::Bits(0))];
    assert_eq!(register(&reflect(&two, &options), "COMPUTE_NUM_THREAD_X"), 96);
    let warnings = texelc::compile(&two, &options).unwrap().warnings;
    assert_eq!(warnings[0].message, "the module has no specialisation constant 4");
}

#[test]
fn float_controls_set_the_mode() {
    let mode = |head: &[Inst]| {
        register(&reflect(&module(head, &[]), &options()), "COMPUTE_PGM_RSRC1") >> 16 & 15
    };
    let [keep_32, flush_16, keep_64] = [[1, 4459, 32], [1, 4460, 16], [1, 4459, 64]];
    assert_eq!(mode(&[]), 0b1100);
    assert_eq!(mode(&[(Op::ExecutionMode, &keep_32), (Op::ExecutionMode, &flush_16)]), 0b0011);
    let mixed = module(&[(Op::ExecutionMode, &keep_64), (Op::ExecutionMode, &flush_16)], &[]);
    assert!(refusal(mixed).contains("16 and of 64 bits differently"));
}

#[test]
fn the_front_ends_ir_and_the_other_byte_order_compile_too() {
    let mut options = options();
    let object = texelc::compile(EDGES, &options).unwrap();
    let swapped: Vec<u8> = EDGES.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(texelc::compile(swapped, &options).unwrap().bytes, object.bytes);
    options.emit = Emit::Ir;
    let ir = texelc::compile(EDGES, &options).unwrap().bytes;
    assert_eq!(
        texelc::compile(ir, &self::options()).unwrap().shaders[0].code(),
        object.shaders[0].code()
    );
}

#[test]
fn refusals_give_the_word_the_line_and_the_name() {
    let undefined: [Inst; 2] = [(Op::Line, &[7, 14, 1]), (Op::IAdd, &[4, 9, 6, 50])];
    let cases = [
        (module(&[], &undefined), "word 54 (OpIAdd, a.c:14): %50 is not defined"),
        (module(&[], &undefined[1..]), "word 50 (OpIAdd): %50 is not defined"),
        (
            module(&[(Op::Capability, &[4472])], &[]),
            "word 5 (OpCapability): the capability RayQueryKHR",
        ),
        (module(&[], &[(Op::FunctionCall, &[2, 9, 1])]), "%1 is recursive"),
        (module(&[], &[(Op::Kill, &[])]), "only a fragment shader"),
        (BLUR[..1002].to_vec(), "word 250"),
    ];
    for (module, expected) in cases {
        assert!(refusal(&module).contains(expected), "{}", refusal(&module));
    }
}

#[test]
fn source_languages_are_told_their_command() {
    for (source, command) in [
        ("#version 450\nvoid main() {}", "glslangValidator -V"),
        ("float4 main() : SV_Target { return 0; }", "dxc -spirv"),
        ("RWStructuredBuffer<uint> a;\n[numthreads(1, 1, 1)]\nvoid main() {}", "dxc -spirv"),
        ("[shader(\"vertex\")]\nOut main(In input) { }", "slangc"),
        ("@compute\n@workgroup_size(1)\nfn main() {}", "naga"),
    ] {
        assert!(refusal(source).contains(command), "{}", refusal(source));
    }
}

#[test]
fn damage_never_reaches_a_bug() {
    let (mut rng, mut options) = (fastrand::Rng::with_seed(1), options());
    options.self_check = true;
    let mut refused = 0;
    for _ in 0..600 {
        let mut module = EDGES.to_vec();
        let at = 4 * rng.usize(1..module.len() / 4) + 2 * usize::from(rng.u8(..8) == 0);
        module[at] = rng.u8(..100);
        if let Err(errors) = texelc::compile(&module, &options) {
            assert!(!errors[0].message.contains("internal"), "byte {at}: {}", errors[0]);
            refused += 1;
        }
    }
    assert!((200..600).contains(&refused), "{refused}");
}
