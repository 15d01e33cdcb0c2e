use super::*;
use crate::Listing;
use crate::elf::{Place, RelocationKind, Symbol};

fn target() -> Target {
    Target::from_name("gfx1030").unwrap()
}

fn object(source: &str) -> Object<'static> {
    let assembled = assemble(source, target(), OsAbi::Mesa3d, Echo::Nothing);
    assert_eq!(assembled.errors, []);
    assembled.object
}

fn words(source: &str) -> Vec<u32> {
    object(source).sections[0]
        .data
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect()
}

/// The text that each error points at, and its message.
fn errors(source: &str) -> Vec<(&str, String)> {
    let errors = assemble(source, target(), OsAbi::None, Echo::Nothing).errors;
    errors.into_iter().map(|error| (&source[error.span], error.message)).collect()
}

#[test]
fn branches_reach_labels_on_both_sides() {
    let source =
        "top: s_cbranch_scc1 .Lout\n1: s_branch top\ns_branch 1b\ns_branch 1f\n1:\n.Lout: s_endpgm";
    assert_eq!(words(source), [0xbf85_0003, 0xbf82_fffe, 0xbf82_fffe, 0xbf82_0000, 0xbf81_0000]);
}

#[test]
fn a_label_difference_is_a_literal_even_when_it_is_small() {
    let source = "back: s_nop 0\nhere: s_mov_b32 s0, (back-here)>>32\ns_mov_b32 s0, end-here\nend:";
    assert_eq!(words(source)[1..], [0xbe80_03ff, 0xffff_ffff, 0xbe80_03ff, 16]);
}

#[test]
fn a_variable_has_the_value_of_its_last_definition_above() {
    let source = "n = 1\n.long n, n + end - .\n.set n, n + 1\n.long n, late\n.set late, later * 2\nlater = 21\nend:";
    assert_eq!(words(source), [1, 13, 2, 42]);
}

#[test]
fn comments_of_every_kind_are_skipped() {
    let source = "# one\ns_nop /* two\n;*/ 1 // three /*\n.ascii \"/*;\\101\" ; four \"";
    assert_eq!(words(source), [0xbf80_0001, u32::from_le_bytes(*b"/*;A")]);
}

#[test]
fn code_is_padded_with_s_nop_unless_told_otherwise() {
    assert_eq!(
        words(".byte 1\n.p2align 3\n.long 2\n.p2alignl 4, 7\n.fill 2, 2, 0x102"),
        [1, 0xbf80_0000, 2, 7, 0x0102_0102]
    );
}

#[test]
fn unknown_addresses_become_relocations() {
    let object = object(
        ".globl \"a b\"\n.type \"a b\",@function\n\"a b\": s_mov_b32 s0, shared@abs32@lo+8\ns_add_u32 s0, s0, .Ltable@rel32@lo+4
         .size \"a b\", .-\"a b\"\n.amdgpu_lds shared, 64, 16\n.section .rodata,\"a\",@progbits\n.long 0\n.Ltable: .long 1",
    );
    assert_eq!(object.symbols[0], Symbol::function("a b", 0, 0, 16));
    let [lds, table] = object.sections[0].relocations[..] else {
        panic!("expected two relocations")
    };
    assert_eq!((lds.offset, lds.kind, lds.addend), (4, RelocationKind::Abs32Lo, 8));
    assert_eq!(object.symbols[lds.symbol], Symbol::lds("shared", 64, 16));
    assert_eq!((table.offset, table.addend), (12, 8));
    assert_eq!(object.symbols[table.symbol].place, Place::Section { section: 1, offset: 0 });

    let listing = Listing::of_object(&object, target())[0].to_string();
    assert_eq!(
        listing,
        "\t.text\n\"a b\":\n\ts_mov_b32 s0, shared@abs32@lo+8\n\ts_add_u32 s0, s0, .rodata@rel32@lo+8\n"
    );
}

#[test]
fn pal_metadata_becomes_message_pack() {
    let object = object(
        ".amdgpu_pal_metadata\n---\na:\n  - .b: [ 1, true ]\n    c:\n      '0x2e12 (RSRC1)': 0x80\n...\n.end_amdgpu_pal_metadata",
    );
    let packed = b"\x81\xa1a\x91\x82\xa2.b\x92\x01\xc3\xa1c\x81\xcd\x2e\x12\xcc\x80";
    assert_eq!(&object.section(".note").unwrap().data[20..][..packed.len()], packed);
}

#[test]
fn every_fault_is_reported_in_its_place() {
    let found = errors(
        "s_branch nowhere\na:\na:\n.byte 256\n.glob1 a\n.fill 1 << 40\nx = y\ny = x\n.amdgcn_target \"amdgcn----gfx900\"",
    );
    let expected = [
        ("nowhere", "not a label"),
        ("a", "already defined"),
        ("256", "8 bits"),
        (".glob1", "did you mean .globl?"),
        ("1 << 40", "64 MiB"),
        ("x", "depends on itself"),
        ("\"amdgcn----gfx900\"", "written for gfx900"),
    ];
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for ((place, message), (wanted_place, part)) in found.iter().zip(expected) {
        assert!(*place == wanted_place && message.contains(part), "{place}: {message}");
    }
}

#[test]
fn a_branch_has_a_limited_reach() {
    assert_eq!(words("s_branch far\n.zero 4 * 32767\nfar:")[0], 0xbf82_7fff);
    assert!(errors("s_branch far\n.zero 4 * 32768\nfar:")[0].1.contains("32768 dwords away"));
}

#[test]
fn a_listing_labels_branches_and_keeps_bad_words() {
    let code =
        &object("top: s_cbranch_execz top\ns_branch 1\ns_mov_b32 s0, 1000\n.long -1\n.byte 5")
            .sections[0]
            .data;
    let text = Listing::new(code, target()).to_string();
    // The second branch goes into the middle of an instruction, so it keeps its number.
    assert_eq!(
        text,
        ".L0:\n\ts_cbranch_execz .L0\n\ts_branch 1\n\ts_mov_b32 s0, 0x3e8\n\t.long 0xffffffff ; no encoding of gfx1030 starts with these bits\n\t.byte 0x05 ; less than a dword is left\n"
    );
    assert_eq!(object(&text).sections[0].data, *code);
}

#[test]
fn an_instruction_that_breaks_a_rule_is_listed_as_data_with_its_text() {
    let three_scalars = [0x00, 0x00, 0x4b, 0xd5, 0x01, 0x04, 0x0c, 0x00];
    let text = Listing::new(&three_scalars, target()).to_string();
    assert!(
        text.starts_with("\t.long 0xd54b0000, 0x000c0401 ; v_fma_f32 v0, s1, s2, s3 ("),
        "{text}"
    );
    assert_eq!(*object(&text).sections[0].data, three_scalars);
}

#[test]
fn a_byte_select_that_gfx942_lacks_is_listed_as_data() {
    let code = [0xda, 0x18, 0x95, 0xd1, 0x73, 0x01, 0x00, 0x00];
    let listing = Listing::new(&code, Target::from_name("gfx942").unwrap());
    assert!(listing.lines().all(|line| line.is_data), "{listing}");
}

#[test]
fn shuffled_pieces_of_assembly_never_panic() {
    let pieces = [
        "\n",
        "\n",
        "\n",
        " ",
        ",",
        ":",
        "\"",
        "\\",
        "é",
        "(",
        ")",
        "-",
        "+",
        "=",
        ".",
        "a",
        ".L",
        "1",
        "1b",
        "1f",
        "'",
        "/*",
        "*/",
        "@abs32@lo",
        ".set ",
        ".long ",
        ".quad ",
        ".size ",
        ".section ",
        ".globl ",
        ".amdgpu_lds ",
        ".p2align ",
        ".fill ",
        ".ascii ",
        "s_branch ",
        "s_mov_b32 s0, ",
        ".amdgpu_pal_metadata\n",
        "\n.end_amdgpu_pal_metadata",
        "- ",
        ": ",
        "[",
        "]",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let source: String =
            (0..random.usize(1..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let assembled = assemble(&source, target(), OsAbi::None, Echo::TextAndBytes);
        assert!(
            assembled.errors.iter().all(|error| error.span.start <= source.len()),
            "{source:?}"
        );
        assert!(crate::elf::is_elf(&assembled.object.write()));
    }
}
