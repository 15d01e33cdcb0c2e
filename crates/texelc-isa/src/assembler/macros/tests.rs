use crate::Target;
use crate::assembler::{Assembled, Echo, Environment, assemble_in};
use crate::elf::OsAbi;

fn assembled(source: &str) -> Assembled {
    let read_file = |name: &str, _| match name {
        "twice.inc" => Ok(b"/* two\nlines */\n.macro twice x\n.byte \\x, \\x\n.endm".to_vec()),
        "self.inc" => Ok(b".include \"self.inc\"".to_vec()),
        "data" => Ok(vec![1, 2, 3, 4]),
        _ => Err(format!("no {name}")),
    };
    let environment = Environment { read_file: &read_file, symbols: &[("GIVEN".into(), 7)] };
    let target = Target::from_name("gfx900").unwrap();
    assemble_in(source, target, OsAbi::None, Echo::Nothing, &environment)
}

/// `|` ends a line.
#[track_caller]
fn check(source: &str, bytes: &[u8]) {
    let result = assembled(&source.replace(" | ", "\n"));
    assert_eq!(result.errors, []);
    assert_eq!(*result.object.sections[0].data, *bytes);
}

#[test]
fn arguments_go_by_position_by_name_and_by_default() {
    let define = r".macro m a, b=2 c=3 | .byte \a, \b, \c | .endm";
    check(
        &format!("{define} | m 1 | m 4 5 + 1 7 | m 8,,9 | m c=1, a=(2 + 1)"),
        &[1, 2, 3, 4, 6, 7, 8, 2, 9, 3, 2, 1],
    );
    check(
        r#".macro m a:req, rest:vararg | .byte \rest, \a | .endm | m "1, 2", 3, 4"#,
        &[3, 4, 1, 2],
    );
    check(r".macro m a | x\a\()y = \@ | .byte \+ | .endm | m 1 | l: m 2 | .byte x2y", &[0, 1, 1]);
}

#[test]
fn a_macro_may_recurse_leave_early_and_replace_an_instruction() {
    check(
        r".macro s_nop n | .if \n == 0 | .exitm | .endif | .byte \n | s_nop \n-1 | .endm | s_nop 3 | .purgem s_nop | s_nop 1",
        &[3, 2, 1, 1, 0, 0x80, 0xbf],
    );
}

#[test]
fn altmacro_evaluates_and_quotes() {
    check(
        ".altmacro | .macro m n, text | .byte n&1, text | .endm | m %1+1, <4 !>!> 1, 5>",
        &[21, 2, 5],
    );
}

#[test]
fn repetitions_nest_and_see_each_value_of_a_variable() {
    check(
        r"i = 0 | .rept 2 | .irp k, 10, 20 | .byte \k + i + end - . | .endr | i = i + 1 | .endr | end:",
        &[14, 23, 13, 22],
    );
    check(r".irpc d, 135 | .byte \d | .endr | .rept 0 | nonsense | .endr", &[1, 3, 5]);
    check(".rept 2 | 1: s_branch 1b | .endr", &[0xff, 0xff, 0x82, 0xbf, 0xff, 0xff, 0x82, 0xbf]);
}

#[test]
fn one_arm_of_a_condition_counts() {
    check(
        ".if 0 | .if what | .else | .endif | .elseif GIVEN > 6 | .byte 1 | .else | .byte 2 | .endif",
        &[1],
    );
    let holding = [
        ".ifeq 0",
        ".iflt -1",
        ".ifge 0",
        ".ifb",
        ".ifnb x",
        ".ifc a , a",
        ".ifnes \"a\", \"b\"",
        ".ifdef GIVEN",
        ".ifndef later",
    ];
    let failing =
        [".ifne 0", ".ifgt 0", ".ifle 1", ".ifnc a,a", ".ifeqs \"a\", \"b\"", ".ifdef later"];
    for (tests, byte) in [(&holding[..], 1), (&failing, 0)] {
        for test in tests {
            check(&format!("{test} | .byte 1 | .else | .byte 0 | .endif | later:"), &[byte]);
        }
    }
}

#[test]
fn files_and_floats() {
    check(
        r#".include "twice.inc" | twice 9 | .incbin "data", 1, 2 | .incbin "data",,1 | .end | nonsense"#,
        &[9, 9, 2, 3, 1],
    );
    let floats = [1.5f32, -2e3, 3.0, f32::INFINITY, 7.0].map(f32::to_le_bytes);
    check(".float 1.5, -2e3, 0x1.8p1, inf, 7", floats.as_flattened());
    check(".double 0.1", &0.1f64.to_le_bytes());
}

#[test]
fn an_error_shows_the_chain_of_macros() {
    let source =
        ".include \"twice.inc\"\n.macro outer\ns_nop 0\ntwice 256\n.endm\nhere: outer\n.byte 300";
    let Assembled { errors, chains, .. } = assembled(source);
    let places: Vec<_> = errors.iter().map(|error| &source[error.span.clone()]).collect();
    assert_eq!(places, ["here: outer", "300"]);
    let chain = "the fault is in `.byte 256, 256`\nat twice.inc:4, in the macro twice\nat line 4, in the macro outer";
    assert_eq!(chains, [chain, ""]);
}

#[test]
fn mistakes_and_endless_expansions_are_refused() {
    for (source, message) in [
        (".macro m | m | .endm | m", "nest more than 64"),
        (".include \"self.inc\"", "nest more than 64"),
        (r".macro m x | m \x\x\x\x\x\x\x\x | .endm | m a", "64 MiB"),
        (".rept 1 << 40 | .endr", "64 MiB"),
        (".include \"absent\"", "no absent"),
        (".macro m a:req | .endm | m", "needs a"),
        (".macro m a | .endm | m 1 2", "takes 1 arguments"),
        (".macro m", "has no .endm"),
        (".if later | .endif | later = 1", "known here"),
        (".if 1", "has no .endif"),
        (".if 1 | .else | .else | .endif", "follows no .if"),
        (".endr", "has no .rept"),
        (".error \"too old\"", "too old"),
    ] {
        let errors = assembled(&source.replace(" | ", "\n")).errors;
        assert!(errors.len() == 1 && errors[0].message.contains(message), "{source}: {errors:?}");
    }
}

#[test]
fn shuffled_directives_never_panic() {
    let pieces = "\n.macro m |\n.endm|\nm |\n.rept 2|\n.endr|\n.irp a,|\n.irpc a,|\n.if |\n.else|\n.endif|\n.exitm|\n.altmacro|\n.byte |\n.ifc |\nl: |a|1|\\|é|\"|<|>|!|%|(|)|,|=|:| |&|/*|*/|\n";
    let (pieces, mut random) = (pieces.split('|').collect::<Vec<_>>(), fastrand::Rng::with_seed(4));
    for _ in 0..20_000 {
        let source: String =
            (0..random.usize(1..20)).filter_map(|_| random.choice(&pieces).copied()).collect();
        let errors = assembled(&source).errors;
        assert!(errors.iter().all(|error| error.span.start <= source.len()), "{source:?}");
    }
}
