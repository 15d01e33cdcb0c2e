//! What the text reader makes of valid input.

use crate::{OPAQUE, TYPED, assert_has, printed, read, shader};
use texelc_ir::{BlockId, Intrinsic, Metadata, Op, TypeId};

#[test]
fn old_syntax_becomes_the_simple_forms() {
    let module = read(TYPED);
    assert_has(
        &module.display(TYPED).to_string(),
        &[
            // The structure is 48 bytes, because `<3 x float>` is aligned to 16.
            "getelementptr inbounds [48 x i8], ptr addrspace(1) %lights, i32 %id",
            "%field = getelementptr inbounds i8, ptr addrspace(1) %1, i64 34",
            "%spill = alloca [24 x i8], align 8, addrspace(5)",
            "getelementptr (i8, ptr addrspace(3) @tile, i64 12), i32 %id syncscope(\"workgroup-one-as\") acq_rel",
            "entry:\n  %0 = mul i32 ptrtoint (ptr addrspace(3) @tile to i32), 3",
            "%at = phi i32 [ %0, %entry ], [ %frozen, %loop ]",
            "fdiv arcp contract float %x, 0x7FF4000000000000, !fpmath",
            "add i128 -2, 18446744073709551616",
            "= !{i16 1, i16 -3}",
        ],
    );
    assert_eq!(module.functions[0].attribute("amdgpu-flat-work-group-size"), Some("64,64"));
    assert_eq!(module.pal_metadata, [Metadata::Int(11274), Metadata::Int(0xffff_ffff)]);
    let image = module
        .constants
        .memory_image(&module.types, module.globals[1].initializer.unwrap())
        .unwrap();
    assert_eq!(
        image,
        [&b"a\"\0\xff\0\x3c\0\0"[..], &0.1f64.to_le_bytes(), &(-2.5f64).to_le_bytes()].concat()
    );
}

#[test]
fn new_syntax_is_read_and_hints_are_dropped() {
    let text = printed(&read(OPAQUE));
    assert_has(
        &text,
        &[
            "or disjoint i32",
            "zext nneg",
            "trunc nuw",
            "icmp samesign ult",
            "nuw nusw [16 x i8]",
            "<float 2.0, float 2.0, float 2.0, float 2.0>",
        ],
    );
    assert!(
        !text.contains("lifetime") && !text.contains("expect") && !text.contains("dbg"),
        "{text}"
    );
}

#[test]
fn printed_text_reads_back_unchanged() {
    for source in [TYPED, OPAQUE] {
        let text = read(source).display(source).to_string();
        assert_eq!(read(&text).display(&text).to_string(), text);
    }
}

#[test]
fn layout_and_comments_do_not_matter() {
    let spaced = TYPED.replace(", ", "\t, /* note */\r\n  ").replace(" = ", "=");
    assert_eq!(
        printed(&read(spaced.replace("instruction\t, /* note */\r\n", "").trim_end())),
        printed(&read(TYPED))
    );
}

#[test]
fn literals_have_the_right_bits() {
    let cases = [
        ("i8 -1", 0xff),
        ("i1 true", 1),
        ("i32 4294967295", 0xffff_ffff),
        ("i16 u0x8001", 0x8001),
        ("i64 -9223372036854775808", 1 << 63),
        ("float -0.0", 0x8000_0000),
        ("float 1.5e+1", 0x4170_0000),
        ("float 0x36A0000000000000", 1),
        ("float 0xFFF0000020000000", 0xff80_0001),
        ("half 0xHFC00", 0xfc00),
        ("half 0.25", 0x3400),
        ("half 0x7FF8000000000000", 0x7e00),
        ("bfloat 2.0", 0x4000),
        ("double 0x1", 1),
        ("ptr addrspace(3) inttoptr (i32 add (i32 4, i32 8) to ptr addrspace(3))", 12),
    ];
    for (literal, bits) in cases {
        let module = read(&shader(&format!("%r = freeze {literal}")));
        let function = &module.functions[0];
        let first = function.block_insts(BlockId::ENTRY).next().unwrap();
        assert_eq!(module.bits_of(function.args(first)[0]), Some(bits), "{literal}");
    }
}

#[test]
fn the_shortcuts_agree_with_the_general_rules() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let value = f64::from(random.i32(-2000..2000)) * 2f64.powi(random.i32(-9..24));
        let (mantissa, exponent) = format!("{value:.6e}")
            .split_once('e')
            .map(|(m, e)| (m.to_owned(), e.parse::<i32>().unwrap()))
            .unwrap();
        let literal = if random.bool() {
            format!("{mantissa}e{exponent:+03}")
        } else {
            format!("0x{:016X}", value.to_bits() + (random.u64(..4) << 28))
        };
        let digits = random.u32(1..7);
        let number = random.u32(1..10u32.pow(digits) / 4);
        // A tab keeps the shortcut for floats from applying, and zeros keep that for `%7`.
        let quick =
            format!("%{number} = fadd float %x, {literal}\n%r = fmul float %{number}, %{number}");
        let general = format!(
            "%000000{number} =\tfadd\tfloat\t%x, {literal}\t\n%r = fmul\tfloat\t%{number}, %000000{number}"
        );
        let outcome = |body: &str| {
            texelc_ir::read(shader(body).as_bytes())
                .map(|module| printed(&module))
                .map_err(|error| error.message)
        };
        assert_eq!(outcome(&quick), outcome(&general), "{quick}");
    }
}

/// Each `@N` becomes a number of its own, so that the lines differ in their names alone.
const REPEATABLE: [&str; 13] = [
    "%r@N = fsub nsz float 1.000000e+00, %x",
    "%r@N = fmul float %r0, %x ; not %r1",
    "%r@N = fmul float %x, %x\n, !fpmath !{float 2.5}",
    "%r@N = fmul float %x, %x",
    "%r@N = fmul float %x, %x, !fpmath !{float 2.5}",
    "%r@N = load i32, ptr addrspace(1) %p\n, align 16",
    "%r@N = load i32, ptr addrspace(1) %p",
    "%r@N = getelementptr [3 x {i32, i32}], ptr addrspace(1) %p, i32 %i, i32 %i, i32 1",
    "%r@N = shufflevector <4 x float> %v, <4 x float> %v, <2 x i32> <i32 7, i32 0>",
    "%r@N = call float @llvm.amdgcn.interp.p1(float %r0, i32 2, i32 1, i32 %i) #1",
    "%r@N = add i32 %i, ptrtoint (ptr addrspace(3) inttoptr (i32 4 to ptr addrspace(3)) to i32)",
    "store float %x, ptr addrspace(1) %p /*\n; */",
    "br label %a@N\na@N:\nbr label %b@N\nb@N:\n%r@N = phi float [ %x, %a@N ], [ %s@N, %b@N ]\n\
     %s@N = fadd float %r@N, %x\nbr i1 true, label %b@N, label %c@N\nc@N:",
];

/// A file's last lines are always read in full.
fn far_from_the_end() -> String {
    format!("%last = fneg float %x ;{}", "-".repeat(600))
}

#[test]
fn a_repeated_line_is_read_as_its_first() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..200 {
        let lines =
            (1..30).map(|n| random.choice(REPEATABLE).unwrap().replace("@N", &n.to_string()));
        let lines = lines.collect::<Vec<_>>().join("\n");
        let body = format!("%r0 = fneg float %x\n{lines}\n{}", far_from_the_end());
        // Trailing blanks make every line different.
        let distinct: String =
            (0..).zip(body.lines()).map(|(n, line)| format!("{line}{:n$}\n", "")).collect();
        assert_eq!(printed(&read(&shader(&body))), printed(&read(&shader(&distinct))), "{body}");
    }
}

/// Names of every form and length, now and then misspelt, wrongly typed or used too early.
#[test]
fn names_in_repeated_lines_are_read_as_in_the_first() {
    let (mut random, mut memory) = (fastrand::Rng::with_seed(6), texelc_ir::Memory::default());
    let mut accepted = 0;
    for _ in 0..1500 {
        let mut number = random.choice([0, 90, 990, 9990, 99_990, 999_990]).unwrap();
        let (mut names, mut lines) = (vec!["x".to_owned()], Vec::new());
        for index in 0..20 {
            number += 1;
            let stem = "n._-$Z".repeat(random.usize(1..30));
            let name = match random.u8(..6) {
                0 => format!("{}{index}", &stem[..random.usize(1..=stem.len().min(17))]),
                1 => format!("\"q{index}\""),
                2 => format!("{stem}{index}"),
                _ => number.to_string(),
            };
            let [a, b] = [(); 2].map(|()| random.choice(&names).unwrap().replace('"', ""));
            let line = match random.u8(..60) {
                0 => format!("%{name} = fmul float %{a}, %i"),
                1 => format!("%{a} = fmul float %{a}, %{b}"),
                2 => format!(
                    "%{name} = fmul float %{a}{}, %{b}",
                    random.choice(["0", "$", "]", "z"]).unwrap()
                ),
                3 => format!("%{name} = fmul float %{name}, %{b}"),
                4 => format!("%{name} = store float %{a}, ptr addrspace(1) %p"),
                5..30 => {
                    format!("%{name} = call float @llvm.fma.f32(float %{a}, float 2.0, float %{b})")
                }
                _ => format!("%{name} = fmul float %{a}, %{b}"),
            };
            names.push(name);
            lines.push(line);
        }
        lines.push(far_from_the_end());
        let distinct: String =
            (0..).zip(&lines).map(|(n, line)| format!("{line}{:n$}\n", "")).collect();
        let shown = |result: Result<texelc_ir::Module, texelc_ir::Error>| {
            result.map(|module| printed(&module)).map_err(|error| error.message)
        };
        let source = shader(&lines.join("\n  "));
        let quick = shown(texelc_ir::Input::Text(&source).read_remembering(&mut memory));
        assert_eq!(quick, shown(texelc_ir::read(shader(&distinct).as_bytes())), "{source}");
        accepted += usize::from(quick.is_ok());
    }
    assert!((100..1400).contains(&accepted), "{accepted}");
}

#[test]
fn a_repeated_line_still_has_its_operands_checked() {
    for (name, cause) in [("%i", "is `i32`, but is used as `float`"), ("%none", "is not defined")] {
        let source = shader(&format!(
            "%a = fadd float %x, %x\n%b = fadd float %a, {name}\n%c = fneg float %b\n{}",
            far_from_the_end()
        ));
        let error = crate::refusal(&source);
        assert!(error.message.contains(cause), "{error:?}");
        assert_eq!(error.offset, source.rfind(name).map(|offset| offset as u32));
    }
}

#[test]
fn suffixes_do_not_change_an_intrinsic() {
    for name in ["readlane", "readlane.i32", "readlane.f32"] {
        let module = read(&shader(&format!("%r = call i32 @llvm.amdgcn.{name}(i32 %i, i32 1)")));
        assert!(
            module.functions[0].insts.iter().any(|inst| inst.op == Op::Call(Intrinsic::ReadLane))
        );
    }
    let text = printed(&read(&shader(
        "%r = call float @llvm.amdgcn.interp.p1.f16(float %x, i32 0, i32 0, i1 1, i32 %i)",
    )));
    assert_has(&text, &["declare float @llvm.amdgcn.interp.p1.f16(float, i32, i32, i1, i32)"]);
}

#[test]
fn calls_give_their_named_parts() {
    let module = read(&shader(
        "%a = call { float, i32 } @llvm.amdgcn.image.sample.c.1d(i32 2, float %x, half 1.0, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 2, i32 5)
         %b = call i64 @llvm.amdgcn.image.atomic.cmpswap.1d(i64 1, i64 2, i32 %i, <8 x i32> %image, i32 0, i32 2)
         call void @llvm.amdgcn.struct.tbuffer.store(float %x, <4 x i32> %sampler, i32 1, i32 2, i32 3, i32 4, i32 5)",
    ));
    let function = &module.functions[0];
    let ids: Vec<_> = function.block_insts(BlockId::ENTRY).collect();
    let image = |index: usize| match function[ids[index]].op {
        Op::Call(Intrinsic::Image(image)) => module.image_call(function, ids[index], image),
        other => panic!("{other:?}"),
    };
    let number = |value: Option<_>| module.bits_of(value?);
    let (sample, swap) = (image(0), image(1));
    assert_eq!(
        (sample.dmask, sample.unorm, sample.tfe, sample.lwe, sample.cache_policy),
        (2, false, false, true, 5)
    );
    assert_eq!(
        sample.address.iter().map(|&value| module.type_of(function, value)).collect::<Vec<_>>(),
        [TypeId::FLOAT, TypeId::HALF]
    );
    assert_eq!(
        (swap.dmask, number(swap.data), number(swap.compare), swap.sampler, swap.address.len()),
        (0xf, Some(1), Some(2), None, 1)
    );
    let Op::Call(Intrinsic::Buffer(buffer)) = function[ids[2]].op else { panic!() };
    let store = module.buffer_call(function, ids[2], buffer);
    assert_eq!(
        [store.index, Some(store.offset), Some(store.scalar_offset)].map(number),
        [Some(1), Some(2), Some(3)]
    );
    assert_eq!((store.format, store.cache_policy), (4, 5));
}
