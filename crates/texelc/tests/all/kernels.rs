//! HSA kernels: launched in the emulator with worked-out results, and the forms of their objects.
#![cfg(feature = "emulator")]

use texelc::emulator::{Argument, Arguments, Launch};
use texelc::{Emit, Emulator, Gpu, OptLevel, Options, Os, Output, Target};
use texelc_isa::elf::{Object, Place, RelocationKind};
use texelc_isa::hsa;

/// One of each way to pass ids and to reach scratch memory.
const GPUS: [&str; 9] =
    ["gfx700", "gfx802", "gfx900", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1200"];

fn compiled(source: &str, gpu: &str, emit: Emit, level: OptLevel) -> Output {
    let mut options = Options::new(Gpu::from_name(gpu).unwrap());
    (options.os, options.emit, options.opt_level) = (Some(Os::AmdHsa), emit, level);
    texelc::compile(source, &options).unwrap_or_else(|errors| panic!("{gpu}: {}", errors[0]))
}

/// Launches `@k` with a buffer of zeros and then these numbers. The buffer must end as `expected`.
fn assert_launch(source: &str, grid: [[u32; 3]; 2], numbers: &[i128], expected: &[u32]) {
    let forms = [(Emit::Object, OptLevel::O2), (Emit::CodeObject, OptLevel::O0)];
    for (gpu, (emit, level)) in GPUS.into_iter().flat_map(|gpu| forms.map(|form| (gpu, form))) {
        let (mut emulator, size) =
            (Emulator::new(Gpu::from_name(gpu).unwrap()), size_of_val(expected) as u64);
        let module = emulator.load(&compiled(source, gpu, emit, level).bytes).unwrap();
        let out = emulator.allocate(size).unwrap();
        let arguments =
            [out.into()].into_iter().chain(numbers.iter().copied()).map(Argument::Integer);
        let launch = Launch::new(grid[0], grid[1], Arguments::List(arguments.collect()));
        emulator
            .launch(&module, "k", &launch)
            .unwrap_or_else(|error| panic!("{gpu} {level:?}: {error}"));
        let words = emulator
            .read(out, size)
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word));
        assert_eq!(words.collect::<Vec<_>>(), expected, "{gpu} {level:?}");
    }
}

const ONE_LANE: [[u32; 3]; 2] = [[1; 3]; 2];

/// As clang masks the fields of a packed structure. The mask clears bits 156 to 163.
#[test]
fn a_constant_may_have_more_than_128_bits() {
    let source = "define amdgpu_kernel void @k(ptr %out, i32 %number) {
          %wide = sext i32 %number to i192
          %cleared = and i192 %wide, -23292682344961265258871227021415760625766424903681
          %flipped = xor i192 %cleared, u0x300000000800000000000000000000000000000f0
          store i192 %flipped, ptr %out
          ret void
        }";
    let expected = [0xffff_ff0e, !0, !0, 0x7fff_ffff, 0x0fff_ffff, 0xffff_fff3];
    assert_launch(source, ONE_LANE, &[-2], &expected);
}

#[test]
fn each_lane_has_its_ids_and_the_sizes_of_the_launch() {
    let source = "define amdgpu_kernel void @k(ptr %out, i8 %byte, i16 %short) {
          %y = call i32 @llvm.amdgcn.workitem.id.y()
          %z = call i32 @llvm.amdgcn.workitem.id.z()
          %group = call i32 @llvm.amdgcn.workgroup.id.z()
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
          %height.at = getelementptr i8, ptr addrspace(4) %hidden, i64 14
          %depth.at = getelementptr i8, ptr addrspace(4) %packet, i64 8
          %height.short = load i16, ptr addrspace(4) %height.at
          %depth.short = load i16, ptr addrspace(4) %depth.at
          %height = zext i16 %height.short to i32
          %depth = zext i16 %depth.short to i32
          %planes = mul i32 %group, %depth
          %plane = add i32 %planes, %z
          %rows = mul i32 %plane, %height
          %index = add i32 %rows, %y
          %a = sext i8 %byte to i32
          %b = zext i16 %short to i32
          %product = mul i32 %a, %index
          %value = add i32 %product, %b
          %at = getelementptr i32, ptr %out, i32 %index
          store i32 %value, ptr %at
          ret void
        }";
    let expected: Vec<u32> = (0..12).map(|index| 40_000 - 3 * index).collect();
    assert_launch(source, [[1, 1, 2], [1, 3, 2]], &[-3, 40_000], &expected);
}

#[test]
fn a_flat_pointer_leads_into_lds_scratch_or_global_memory() {
    let source = "@shared = internal addrspace(3) global i64 poison
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %own = alloca i64
          %at = getelementptr i64, ptr addrspace(1) %out, i32 %lane
          %global = addrspacecast ptr addrspace(1) %at to ptr
          %first = icmp eq i32 %lane, 0
          %second = icmp eq i32 %lane, 1
          %near = select i1 %first, ptr addrspacecast (ptr addrspace(3) @shared to ptr), ptr %own
          %is.near = or i1 %first, %second
          %p = select i1 %is.near, ptr %near, ptr %global
          store i64 10, ptr %p
          %old = atomicrmw add ptr %p, i64 5 monotonic
          %new = load i64, ptr %p
          %in.lds = call i1 @llvm.amdgcn.is.shared(ptr %p)
          %in.scratch = call i1 @llvm.amdgcn.is.private(ptr %p)
          %hundred = select i1 %in.lds, i64 100, i64 %old
          %kind = select i1 %in.scratch, i64 200, i64 %hundred
          %result = add i64 %new, %kind
          store i64 %result, ptr addrspace(1) %at
          ret void
        }";
    assert_launch(source, [[1; 3], [3, 1, 1]], &[], &[115, 0, 215, 0, 25, 0]);
}

const GLOBALS: &str = "@table = addrspace(4) constant [3 x i32] [i32 5, i32 6, i32 7]
    @hidden = internal addrspace(1) global i32 30
    @last = alias i32, getelementptr (i32, ptr addrspace(4) @table, i64 2)
    @pointers = protected addrspace(4) constant { ptr addrspace(4), ptr }
        { ptr addrspace(4) @last, ptr addrspacecast (ptr addrspace(1) @hidden to ptr) }
    @sum = alias i32 (i32, i32), ptr @add
    define i32 @add(i32 %a, i32 %b) {
      %sum = add i32 %a, %b
      ret i32 %sum
    }
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      %both = load { ptr addrspace(4), ptr }, ptr addrspace(4) @pointers
      %first = extractvalue { ptr addrspace(4), ptr } %both, 0
      %second = extractvalue { ptr addrspace(4), ptr } %both, 1
      %seven = load i32, ptr addrspace(4) %first
      %thirty = load i32, ptr %second
      %five = load i32, ptr addrspace(4) @table
      %part = call i32 @sum(i32 %seven, i32 %thirty)
      %whole = call i32 @sum(i32 %part, i32 %five)
      store i32 %whole, ptr addrspace(1) %out
      ret void
    }";

#[test]
fn globals_hold_addresses_and_have_aliases() {
    assert_launch(GLOBALS, ONE_LANE, &[], &[42]);
}

#[test]
fn a_move_of_any_length_may_overlap_either_way() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %to, i64 %from, i32 %bytes) {
          store <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, ptr addrspace(1) %out
          %p = getelementptr i32, ptr addrspace(1) %out, i64 %to
          %q = getelementptr i32, ptr addrspace(1) %out, i64 %from
          call void @llvm.memmove(ptr addrspace(1) align 4 %p, ptr addrspace(1) align 4 %q, i32 %bytes, i1 false)
          ret void
        }";
    assert_launch(source, ONE_LANE, &[1, 0, 24], &[0, 0, 1, 2, 3, 4, 5, 7]);
    assert_launch(source, ONE_LANE, &[0, 2, 17], &[2, 3, 4, 5, 6, 5, 6, 7]);
    assert_launch(source, ONE_LANE, &[0, 2, 0], &[0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_bfloat_is_rounded_once() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %bits, i64 %n) {
          %double = bitcast i64 %bits to double
          %a = fptrunc double %double to bfloat
          %b = sitofp i64 %n to bfloat
          %one = insertelement <2 x bfloat> poison, bfloat %a, i32 0
          %two = insertelement <2 x bfloat> %one, bfloat %b, i32 1
          store <2 x bfloat> %two, ptr addrspace(1) %out
          ret void
        }";
    // Each is just above the middle between two bfloats, by less than a float or a double can hold.
    let (double, integer) = ((1.0 + 1.0 / 256.0f64).to_bits() + 1, (1 << 60) + (1 << 52) + 1);
    assert_launch(source, ONE_LANE, &[double.into(), integer], &[0x5d81_3f81]);
    assert_launch(source, ONE_LANE, &[(double - 1).into(), 1 - integer], &[0xdd80_3f80]);
}

#[test]
fn the_text_assembles_to_the_object_and_its_directives_read_back() {
    for gpu in GPUS {
        let target = Target::from_name(gpu).unwrap();
        let parts = |bytes: &[u8]| {
            let object = Object::read(bytes).unwrap();
            let sections = [".text", ".rodata", ".note"]
                .map(|name| object.section(name).unwrap().data.to_vec());
            (object.flags, sections, hsa::directives(&object, target))
        };
        let direct = parts(&compiled(GLOBALS, gpu, Emit::Object, OptLevel::O2).bytes);
        let text = compiled(GLOBALS, gpu, Emit::Assembly, OptLevel::O2).bytes;
        assert_eq!(parts(&texelc::assemble(text, target).unwrap().to_elf()), direct, "{gpu}");
        let again = parts(
            &texelc::assemble(format!("k: s_endpgm\n{}", direct.2), target).unwrap().to_elf(),
        );
        assert_eq!((&again.1[1][..], &again.1[2]), (&direct.1[1][..64], &direct.1[2]), "{gpu}");
    }
}

#[test]
fn an_object_suits_a_loader_that_does_not_link() {
    let source = "define amdgpu_kernel void @k(float* noalias align 32 %p) {
          %x = load float, float* %p
          %y = call float @llvm.exp2.float(float %x)
          store float %y, float* %p
          ret void
        }";
    let bytes = compiled(source, "gfx1100", Emit::Object, OptLevel::O2).bytes;
    let object = Object::read(&bytes).unwrap();
    let descriptor = object.symbols.iter().find(|symbol| symbol.name == "k.kd").unwrap();
    assert!(
        matches!(descriptor.place, Place::Section { section, offset: 0 } if object.sections[section].name == ".rodata")
    );
    let kinds =
        object.sections.iter().flat_map(|section| &section.relocations).map(|each| each.kind);
    assert_eq!(kinds.collect::<Vec<_>>(), [RelocationKind::Rel64]);
}

#[test]
fn the_note_describes_opencl_arguments() {
    let source = r#"define amdgpu_kernel void @"a: b"(ptr addrspace(4) %image, ptr addrspace(3) align 16 %local,
            ptr addrspace(4) byref({ i8, i64 }) %pair) !kernel_arg_base_type !0 !kernel_arg_access_qual !1 !reqd_work_group_size !2 {
          ret void
        }
        !0 = !{!"image2d_t", !"int*", !"struct Pair"}
        !1 = !{!"read_only", !"none", !"none"}
        !2 = !{i32 8, i32 4, i32 1}
        !llvm.module.flags = !{!3}
        !3 = !{i32 1, !"amdhsa_code_object_version", i32 500}"#;
    // What `--emit ir` prints must say the same.
    let printed =
        String::from_utf8(compiled(source, "gfx900", Emit::Ir, OptLevel::O2).bytes).unwrap();
    let text = String::from_utf8(compiled(&printed, "gfx900", Emit::Assembly, OptLevel::O2).bytes)
        .unwrap();
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        ".amdhsa_code_object_version 5",
        "- .access: read_only .offset: 0 .size: 8 .value_kind: image",
        "- .address_space: local .offset: 8 .pointee_align: 16 .size: 4 .value_kind: dynamic_shared_pointer",
        "- .offset: 16 .size: 16 .value_kind: by_value",
        r#".max_flat_workgroup_size: 32 .name: !str "a\x3a\x20b""#,
        ".reqd_workgroup_size: - 8 - 4 - 1",
    ] {
        assert!(words.contains(expected), "{expected}\n{text}");
    }
}

#[test]
fn only_a_function_that_nothing_calls_gets_a_warning() {
    let source = "define void @unused() { ret void }
        define void @used() { ret void }
        define void @__clang_ocl_kern_imp_k() { ret void }
        define amdgpu_kernel void @k() {
          call void @used()
          ret void
        }";
    let output = compiled(source, "gfx1030", Emit::Object, OptLevel::O2);
    assert_eq!(output.shaders.iter().map(|shader| shader.name()).collect::<Vec<_>>(), ["k"]);
    assert!(
        matches!(&output.warnings[..], [only] if only.message.contains("\"unused\"")),
        "{:?}",
        output.warnings
    );
}

#[test]
fn what_hsa_cannot_take_is_refused_with_its_cause() {
    let kernel =
        |body: &str| format!("define amdgpu_kernel void @k(ptr %p) {{\n{body}\nret void\n}}\n");
    let product = "%d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<8 x half> undef, <8 x half> undef, <8 x float> undef)
        store <8 x float> %d, ptr %p";
    for (source, cause) in [
        (
            kernel("")
                + "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}",
            "version 4",
        ),
        (
            kernel("store i32 1, ptr addrspace(1) @far")
                + "@far = external hidden addrspace(1) global i32",
            "\"far\" is used here",
        ),
        (kernel("call void @a()") + "@a = alias void (), ptr @a", "leads to itself"),
        (kernel(product), "argument 1 must have 256 bits"),
        (kernel("call void @llvm.amdgcn.mfma.f32.4x4x1f32()"), "llvm.amdgcn.mfma"),
        ("define void @f() { ret void }".into(), "callable function"),
        ("target triple = \"amdgcn-mesa-mesa3d\"\n".to_owned() + &kernel(""), "only HSA loads"),
    ] {
        let mut options = Options::new(Gpu::from_name("gfx1100").unwrap());
        options.emit = Emit::CodeObject;
        let error = &texelc::compile(&source, &options).unwrap_err()[0];
        assert!(error.message.contains(cause) && error.help.is_some(), "{error}");
    }
}

#[test]
fn a_faulty_descriptor_is_refused_at_its_line() {
    let counts = ".amdhsa_next_free_vgpr .amdgcn.next_free_vgpr\n.amdhsa_next_free_sgpr 8";
    let assemble = |fields: &str| {
        let source =
            format!("k: v_mov_b32 v8, 0\n.rodata\n.amdhsa_kernel k\n{fields}\n.end_amdhsa_kernel");
        texelc::assemble(source, Target::from_name("gfx900").unwrap())
    };
    let bytes = assemble(counts).unwrap().to_elf();
    // Nine VGPRs are three blocks of four, and with the six reserved SGPRs, eight are two blocks.
    assert_eq!(Object::read(&bytes).unwrap().section(".rodata").unwrap().data[48], 2 | 1 << 6);
    for (fields, line, cause) in [
        (".amdhsa_next_free_vgpr 1".into(), 5, "needs .amdhsa_next_free_sgpr"),
        (format!("{counts}\n.amdhsa_ieee_mode 2"), 6, "0 to 1"),
        (format!("{counts}\n.amdhsa_ieee_mod 1"), 6, "did you mean .amdhsa_ieee_mode"),
        (format!("{counts}\n.amdhsa_wavefront_size32 1"), 6, "gfx900 has no such field"),
        (format!("{counts}\n.amdhsa_next_free_sgpr 8"), 6, "twice"),
        (
            format!("{counts}\n.amdhsa_user_sgpr_count 1\n.amdhsa_user_sgpr_queue_ptr 1"),
            8,
            "2 user SGPRs",
        ),
    ] {
        let errors = assemble(&fields).unwrap_err();
        assert!(errors.len() == 1 && errors[0].message.contains(cause), "{errors:?}");
        assert_eq!(errors[0].location.as_ref().unwrap().line, line, "{cause}");
    }
}
