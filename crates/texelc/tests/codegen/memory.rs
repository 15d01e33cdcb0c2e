//! Loads, stores and atomics of every size and alignment, in each kind of memory.

use crate::assert_verifies;

/// A compute shader in which `%p` points to 64 bytes of the lane's own in `space`, and `%x` is a
/// value per lane. The bytes are set from `%x` before `body`, and written out after it.
fn shader(name: &str, space: u32, body: &str) -> String {
    let base = match space {
        1 => "%p = getelementptr i8, ptr addrspace(1) %memory, i32 %own",
        3 => "%p = getelementptr i8, ptr addrspace(3) @shared, i32 %own",
        _ => "%p = alloca [64 x i8], align 16, addrspace(5)",
    };
    let body = body.replace("PTR", &format!("ptr addrspace({space})"));
    format!(
        "define amdgpu_cs void @\"{name} in {space}\"(<4 x i32> inreg %out, ptr addrspace(1) inreg %memory, i32 %id)
             \"amdgpu-flat-work-group-size\"=\"64,64\" {{
           %own = shl i32 %id, 6
           {base}
           %x = mul i32 %id, -1640531535
           %one = insertelement <8 x i32> poison, i32 %x, i32 0
           %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
           %start = mul <8 x i32> %all, <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
           store <8 x i32> %start, ptr addrspace({space}) %p, align 16
           {body}
           %end = load <8 x i32>, ptr addrspace({space}) %p, align 16
           %low = shufflevector <8 x i32> %end, <8 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
           %high = shufflevector <8 x i32> %end, <8 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
           call void @llvm.amdgcn.raw.buffer.store.v4i32(<4 x i32> %low, <4 x i32> %out, i32 %own, i32 0, i32 0)
           call void @llvm.amdgcn.raw.buffer.store.v4i32(<4 x i32> %high, <4 x i32> %out, i32 %own, i32 16, i32 0)
           ret void
         }}\n"
    )
}

fn assert_all_verify(cases: &[(String, String)]) {
    let mut source =
        String::from("@shared = internal addrspace(3) global [4096 x i8] poison, align 16\n");
    for (name, body) in cases {
        source.extend([1, 3, 5].map(|space| shader(name, space, body)));
    }
    assert_verifies(&source, 1);
}

#[test]
fn values_of_any_size_move_at_any_alignment() {
    let mut cases = Vec::new();
    for ty in ["i8", "i24", "<3 x i16>", "i64", "<3 x i32>"] {
        for align in [1, 2, 4, 8] {
            let body = format!(
                "%from = getelementptr i8, PTR %p, i32 {align}
                 %to = getelementptr i8, PTR %from, i32 8
                 %v = load {ty}, PTR %from, align {align}
                 store {ty} %v, PTR %to, align {align}"
            );
            cases.push((format!("{ty} align {align}"), body));
        }
    }
    assert_all_verify(&cases);
}

#[test]
fn atomics_without_an_instruction_become_loops() {
    let operations = [
        ("nand", "i32", "%x", 4),
        ("add", "i8", "77", 3),
        ("umax", "i16", "30000", 6),
        ("udec_wrap", "i8", "100", 1),
        ("nand", "i64", "1234567890123", 8),
        ("usub_cond", "i32", "2000000000", 4),
        ("add", "i64", "-5", 8),
    ];
    let atomic = |(op, ty, data, at): (&str, &str, &str, u32)| {
        let body = format!(
            "%q = getelementptr i8, PTR %p, i32 {at}
             %old = atomicrmw {op} PTR %q, {ty} {data} monotonic
             %r = getelementptr i8, PTR %p, i32 16
             store {ty} %old, PTR %r"
        );
        (format!("{op} {ty}"), body)
    };
    assert_all_verify(&operations.map(atomic));
}

#[test]
fn scratch_memory_is_set_up_for_a_pointer_that_no_alloca_made() {
    let source = "define amdgpu_ps float @main(ptr addrspace(5) %p) {
        %r = load float, ptr addrspace(5) %p
        ret float %r
    }";
    let code = crate::assembly("gfx900", source).unwrap();
    assert!(code.iter().any(|line| line.contains("SCRATCH_RSRC_DWORD0")), "{code:?}");
    assert!(code.iter().any(|line| line.starts_with("buffer_load_dword")), "{code:?}");
}

#[test]
fn a_scalar_load_keeps_the_bits_of_a_hint_that_it_has() {
    let source = "define amdgpu_ps float @main(<4 x i32> inreg %buffer) {
        %r = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 5)
        ret float %r
    }";
    let code = crate::assembly("gfx1200", source).unwrap();
    assert!(code.iter().any(|line| line.ends_with("th:TH_LOAD_NT")), "{code:?}");
}

/// A scalar load drops the two low bits of its base and of its offsets, each by itself.
#[test]
fn an_aligned_scalar_address_may_be_a_sum_of_unaligned_terms() {
    let mut source = String::new();
    for (name, first, second) in
        [("constant", "0", "2"), ("variable", "%odd", "0"), ("both", "%even", "6")]
    {
        source += &format!(
            "define amdgpu_ps i32 @{name}(ptr addrspace(4) inreg align 4 %table, i32 inreg %n) {{
               %float = uitofp i32 %n to float
               %in_a_vgpr = bitcast float %float to i32
               %row = and i32 %in_a_vgpr, 252
               %even = zext i32 %row to i64
               %odd = or i64 %even, 2
               %start = ptrtoint ptr addrspace(4) %table to i64
               %moved = add i64 %start, %even
               %skewed = or i64 %moved, 2
               %base = inttoptr i64 %skewed to ptr addrspace(4)
               %near = getelementptr i8, ptr addrspace(4) %base, i64 {first}
               %place = getelementptr i8, ptr addrspace(4) %near, i64 {second}
               %word = load i32, ptr addrspace(4) %place, align 4
               ret i32 %word
             }}\n"
        );
    }
    assert_verifies(&source, 2);
}
