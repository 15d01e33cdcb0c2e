//! `verify` on kernels: it accepts the right code, and catches the code of a kernel that differs.

use texelc::{Gpu, Os, Verdict, VerifyOptions};

/// `{right|wrong}` marks the place where the two kernels differ. Each gets `%out` first.
fn assert_tells_apart(gpus: &[&str], globals: &str, parameters: &str, body: &str) {
    let text = format!(
        "{globals}\ndefine amdgpu_kernel void @k(ptr addrspace(1) %out{parameters}) [[\n{body}\nret void\n]]"
    );
    let (before, rest) = text.split_once('{').unwrap();
    let (choices, after) = rest.split_once('}').unwrap();
    let (right, wrong) = choices.split_once('|').unwrap();
    let kernel =
        |choice| format!("{before}{choice}{after}").replace("[[\n", "{\n").replace("\n]]", "\n}");
    for gpu in gpus {
        let mut options = VerifyOptions::new(Gpu::from_name(gpu).unwrap());
        (options.compile.os, options.trials) = (Some(Os::AmdHsa), Some(16));
        let verdict = |choice| {
            let object = texelc::compile(kernel(choice), &options.compile).unwrap().bytes;
            texelc::verify(kernel(right), Some(&object), &options).unwrap().remove(0).verdict
        };
        let verdicts = [right, wrong].map(verdict);
        assert!(
            matches!(verdicts, [Verdict::Agrees, Verdict::Wrong { .. }]),
            "{gpu}: {verdicts:?}\n{text}"
        );
    }
}

const GPUS: &[&str] = &["gfx700", "gfx803", "gfx90a", "gfx1030", "gfx1200"];

#[test]
fn arguments_and_their_places() {
    let store = "store i16 %b, ptr addrspace(1) %out";
    assert_tells_apart(GPUS, "", ", {i8|i32} %a, i16 %b", store);
    assert_tells_apart(GPUS, "", ", i8 %a, {i16 %b, i16 %c|i16 %c, i16 %b}", store);
    let by_reference = format!(
        "%p = getelementptr i16, ptr addrspace(4) %r, i32 {{2|3}}\n%b = load i16, ptr addrspace(4) %p\n{store}"
    );
    assert_tells_apart(
        GPUS,
        "",
        ", i1 %a, ptr addrspace(4) byref([4 x i16]) align 16 %r",
        &by_reference,
    );
}

#[test]
fn ids_and_the_dispatch() {
    let store = "%at = getelementptr i32, ptr addrspace(1) %out, i32 %v
        store i32 1, ptr addrspace(1) %at";
    for value in [
        "%v = call i32 @llvm.amdgcn.workitem.id.{y|z}()",
        "%v = call i32 @llvm.amdgcn.workgroup.id.{z|y}()",
        "%p = call ptr addrspace(4) @llvm.amdgcn.{dispatch|implicitarg}.ptr()\n%v = load i32, ptr addrspace(4) %p",
        "%p = call ptr addrspace(4) @llvm.amdgcn.{implicitarg|kernarg.segment}.ptr()\n%v = load i32, ptr addrspace(4) %p",
        "%x = call i32 @llvm.amdgcn.workitem.id.x()\n%v = call i32 @llvm.amdgcn.wave.reduce.{add|xor}.i32(i32 %x, i32 0)",
    ] {
        assert_tells_apart(GPUS, "", "", &format!("{value}\n{store}"));
    }
}

#[test]
fn variables_and_their_first_contents() {
    let copy = "%v = load volatile i32, ptr addrspace(1) @g\nstore i32 %v, ptr addrspace(1) %out";
    assert_tells_apart(GPUS, "@g = addrspace(1) global i32 {1|2}", "", copy);
    let globals = "@g = external addrspace(1) global i32\n@h = addrspace(1) global i32 0";
    assert_tells_apart(GPUS, globals, "", &copy.replace("@g", "@{g|h}"));
}

#[test]
fn flat_pointers_know_their_memory() {
    let body = "%flat = addrspacecast ptr addrspace(3) %lds to ptr
        %p = select i1 %which, ptr %flat, ptr null
        %is = call i1 @llvm.amdgcn.is.{shared|private}(ptr %p)
        store i1 %is, ptr addrspace(1) %out";
    assert_tells_apart(GPUS, "", ", ptr addrspace(3) %lds, i1 %which", body);
}

#[test]
fn copies_of_any_length() {
    let body = "%m = add i32 %n, {0|1}
        call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %m, i1 false)";
    assert_tells_apart(&["gfx900"], "", ", ptr addrspace(1) %in, i32 %n", body);
}

#[test]
fn bfloat_is_rounded_once() {
    let body = "%f = fptrunc double %d to float\n%v = fptrunc {double %d|float %f} to bfloat\nstore bfloat %v, ptr addrspace(1) %out";
    // Just above the middle between 1 and the next bfloat, by less than a float holds.
    let near_tie = format!(
        "%z = fmul double %a, 0x3D70000000000000\n%d = fadd double %z, 0x3FF0100000000000\n{body}"
    );
    assert_tells_apart(&["gfx900"], "", ", double %a", &near_tie);
    let product = "%v = {fmul|fadd} bfloat %a, %b\nstore bfloat %v, ptr addrspace(1) %out";
    assert_tells_apart(GPUS, "", ", bfloat %a, bfloat %b", product);
}

#[test]
fn matrix_products() {
    for (gpu, factor) in [("gfx1100", "<16 x half>"), ("gfx1200", "<8 x half>")] {
        let body = format!(
            "%x = call i32 @llvm.amdgcn.workitem.id.x()
            %pa = getelementptr {factor}, ptr addrspace(1) %in, i32 %x
            %pb = getelementptr {factor}, ptr addrspace(1) %pa, i32 1024
            %a = load {factor}, ptr addrspace(1) %pa
            %b = load {factor}, ptr addrspace(1) %pb
            %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16({{{factor} %a, {factor} %b|{factor} %b, {factor} %a}}, <8 x float> zeroinitializer)
            %pd = getelementptr <8 x float>, ptr addrspace(1) %out, i32 %x
            store <8 x float> %d, ptr addrspace(1) %pd"
        );
        assert_tells_apart(&[gpu], "", ", ptr addrspace(1) %in", &body);
    }
}

#[test]
fn a_misaligned_lds_access_is_the_fault_of_whoever_promised_more() {
    let kernel = |align| {
        format!(
            "@words = internal addrspace(3) global [2048 x i32] poison, align 16
             define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
               %x = call i32 @llvm.amdgcn.workitem.id.x()
               %own = getelementptr i32, ptr addrspace(3) @words, i32 %x
               %pair = load i64, ptr addrspace(3) %own, align {align}
               %at = getelementptr i64, ptr addrspace(1) %out, i32 %x
               store i64 %pair, ptr addrspace(1) %at
               ret void
             }}"
        )
    };
    let mut options = VerifyOptions::new(Gpu::from_name("gfx1010").unwrap());
    (options.compile.os, options.trials) = (Some(Os::AmdHsa), Some(16));
    let object = texelc::compile(kernel(8), &options.compile).unwrap().bytes;
    let verdicts = [8, 4].map(|align| {
        texelc::verify(kernel(align), Some(&object), &options).unwrap().remove(0).verdict
    });
    assert!(matches!(verdicts, [Verdict::Agrees, Verdict::Wrong { .. }]), "{verdicts:?}");
}
