//! Input past a stated limit is refused, and input that is merely large is not.

use crate::{read, refusal, shader};

#[test]
fn each_limit_is_named() {
    let nested = |open: &str, inner: &str, close: &str| {
        [open.repeat(100_000), inner.into(), close.repeat(100_000)].concat()
    };
    let chain = |definition: fn(usize) -> String| -> String {
        (1..99)
            .map(|level| {
                format!(
                    "%t{level} = type {}\n@g{level} = external global %t{level}\n",
                    definition(level - 1)
                )
            })
            .collect()
    };
    let cases = [
        (shader(&format!("%r = freeze {} undef", nested("{", "i32", "}"))), "nest at most 64"),
        (
            shader(&format!("%r = freeze i32 {}", nested("add (i32 1, i32 ", "1", ")"))),
            "nest at most 64",
        ),
        ("@g = global i200 -1".into(), "at most 128 significant bits"),
        ("%t = type { %t }\n@g = external global %t".into(), "cannot hold itself"),
        (
            format!("%t0 = type {{}}\n{}", chain(|inner| format!("[1 x %t{inner}]"))),
            "nest at most 64",
        ),
        (
            format!("%t0 = type {{}}\n{}", chain(|inner| format!("{{ %t{inner}, %t{inner} }}"))),
            "at most 4096 fields",
        ),
        (shader("%r = freeze <1025 x i8> undef"), "1 to 1024 elements"),
        (shader("%r = freeze i999999 0"), "1 to 256 bits"),
        (
            shader("%r = load [4000000000 x [4000000000 x i32]], ptr addrspace(1) %p"),
            "at most 1024 scalars",
        ),
        (shader("%r = alloca [4000000000 x i64], i64 -1, addrspace(5)"), "at most 64 MiB"),
        ("@g = constant [4000000000 x i8] zeroinitializer".into(), "at most 64 MiB"),
        (shader("%4000000000 = add i32 1, 2"), "numbered below"),
    ];
    for (source, wanted) in cases {
        let message = refusal(&source).message;
        assert!(message.contains(wanted), "{message:?} lacks {wanted:?}");
    }
}

#[test]
fn a_long_chain_of_blocks_needs_no_stack() {
    let blocks: String =
        (0..50_000).map(|n| format!("br i1 true, label %b{n}, label %end\nb{n}:\n")).collect();
    let module = read(&shader(&format!("{blocks}br label %end\nend:")));
    assert_eq!(module.functions[0].reverse_post_order().len(), 50_002);
}
