//! Attributes, metadata and clauses that change what a module means.

use crate::{assert_has, printed, read, refusal, shader};

#[test]
fn text_and_bitcode_keep_what_changes_meaning() {
    let text = printed(&read(include_str!("../data/attributes.ll")));
    assert_has(
        &text,
        &[
            "@fixed = internal addrspace(3) global i32 poison, align 4, !absolute_symbol !{i32 48, i32 49}\n",
            "@loose = internal addrspace(3) global i32 poison, align 4\n",
            "align 8 byref([3 x i16]) %0",
            "amdgpu_ps signext i8 @extended",
        ],
    );
    assert_eq!(printed(&read(&text)), text);
    let bitcode = texelc_ir::read(include_bytes!("../data/attributes.22.bc")).unwrap();
    assert!(printed(&bitcode).ends_with(&text));
}

#[test]
fn a_place_that_the_object_cannot_give_is_refused() {
    for (source, cause) in [
        ("@g = addrspace(4) constant i32 1, section \".mine\"", "cannot choose its section"),
        ("define amdgpu_cs void @f() section \".mine\" { ret void }", "cannot choose its section"),
        ("define amdgpu_cs void @f() align 4096 { ret void }", "aligned to 256 bytes"),
    ] {
        assert_has(&refusal(source).message, &[cause]);
    }
}

#[test]
fn an_alloca_without_an_address_space_leaves_other_pointers_flat() {
    let body = "%slot = alloca [2 x float]
        %second = getelementptr float, ptr %slot, i32 1
        %flat = addrspacecast ptr addrspace(1) %p to ptr
        %y = load float, ptr %flat
        store float %y, ptr %second";
    assert_has(
        &printed(&read(&shader(body))),
        &[
            "to ptr\n",
            "load float, ptr %",
            "getelementptr i8, ptr addrspace(5) %",
            ", ptr addrspace(5) %",
        ],
    );
}

#[test]
fn such_an_alloca_is_cast_where_it_stands_for_a_flat_pointer() {
    for usage in [
        "store ptr %slot, ptr addrspace(1) %p",
        "%n = ptrtoint ptr %slot to i64",
        "%either = select i1 true, ptr %slot, ptr %flat",
        "%same = icmp eq ptr %slot, %flat",
    ] {
        let body = format!(
            "%slot = alloca i32\n%flat = addrspacecast ptr addrspace(1) %p to ptr\n{usage}"
        );
        assert_has(
            &printed(&read(&shader(&body))),
            &["addrspace(5)\n", "addrspacecast ptr addrspace(5) %"],
        );
    }
}

#[test]
fn groups_remembered_from_other_modules_read_the_same() {
    let groups = [
        "{ nounwind \"a\"=\"1\" }",
        "{ nounwind \"a\"=\"1\" } attributes #0 = { \"b\"=\"2\" }",
        "{ \"a\"=\"1\"\n\"b\"=\"2\" }",
        "{ \"a\"=\"1\"\n\"b\"=\"3\" }",
        "{ \"a\"=\"1\" ; }\n\"b\"=\"4\" }",
    ];
    let expected = [None, Some("2"), Some("2"), Some("3"), Some("4")];
    let mut memory = texelc_ir::Memory::default();
    for (group, b) in groups.iter().zip(expected).cycle().take(2 * groups.len()) {
        let text =
            format!("define amdgpu_ps void @f() #0 {{ ret void }}\nattributes #0 = {group}\n");
        let module = texelc_ir::Input::Text(&text).read_remembering(&mut memory).unwrap();
        let function = &module.functions[0];
        assert_eq!((function.attribute("a"), function.attribute("b")), (Some("1"), b), "{group}");
    }
}
