//! Objects and text for functions whose bytes and resources are given.

use super::{assembly, config, object};
use crate::abi::Abi;
use crate::finish::{Binary, CompiledFunction, Reference, Symbol, Usage};
use crate::{Options, Os};
use texelc_ir::Module;
use texelc_isa::Target;
use texelc_isa::elf::document::{self, Document};
use texelc_isa::elf::{Object, Place, RelocationKind};

const SOURCE: &str = r#"
@shared = external addrspace(3) global [64 x i32], align 16
@first = hidden addrspace(4) constant [3 x i8] c"abc"
@table = internal addrspace(4) constant [1 x i32] [i32 7], align 8
define amdgpu_cs void @"a b"() { ret void }
define amdgpu_ps void @pixel() { ret void }
"#;

/// Each function moves the two addresses to `s0` and branches over `s_endpgm`.
fn compiled(source: &str, gpu: &str, os: Os) -> (Module, Vec<CompiledFunction>, Options) {
    let module = texelc_ir::read(source.as_bytes()).unwrap();
    let options = Options { os, ..Options::new(Target::from_name(gpu).unwrap()) };
    let words: [u32; 6] = [0xbe80_03ff, 0, 0xbe80_03ff, 0, 0xbf82_0001, 0xbf81_0000];
    let reference = |global| Reference {
        symbol: Symbol::Global(global),
        kind: RelocationKind::Abs32Lo,
        addend: 0,
    };
    let function = |source| CompiledFunction {
        warnings: Vec::new(),
        binary: Binary {
            code: words.into_iter().flat_map(u32::to_le_bytes).collect(),
            references: vec![(4, reference(0)), (12, reference(2))],
            addresses: Vec::new(),
            instructions: 4,
            ..Binary::default()
        },
        usage: Usage { sgprs: 12, vgprs: 9, scratch_bytes: 84, lds_bytes: 640, ..Usage::default() },
        info: Abi::new(&module, source, &options).unwrap().info,
    };
    let functions = module.functions.iter().map(function).collect();
    (module, functions, options)
}

#[test]
fn config_words_count_in_each_generations_units() {
    let words = |gpu, index: usize| config::words(&compiled(SOURCE, gpu, Os::Mesa3d).1[index]);
    assert_eq!(words("tahiti", 0)[..6], [0xb848, 0x2f_0042, 0xb84c, 0x1_8005, 0xb860, 0x6000]);
    assert_eq!(words("gfx1100", 0)[..6], [0xb848, 0xe02f_0001, 0xb84c, 0x1_0005, 0xb860, 0xb000]);
    assert_eq!(words("gfx1200", 0)[..4], [0xb848, 0xe00f_0001, 0xb84c, 0x1_0385]);
    assert_eq!(
        words("gfx900", 1)[..],
        [0xb028, 0x42, 0x286e8, 0x6000, 0xb02c, 0x200, 0x286cc, 1, 0x286d0, 1, 4, 0, 8, 0]
    );
}

#[test]
fn an_object_has_the_symbols_and_relocations() {
    let (module, functions, options) = compiled(SOURCE, "gfx1030", Os::Mesa3d);
    let bytes = object(&module, &functions, &options).unwrap();
    let object = Object::read(&bytes).unwrap();
    let place =
        |name: &str| object.symbols.iter().find(|symbol| symbol.name == name).unwrap().place;
    assert_eq!(place("pixel"), Place::Section { section: 0, offset: 256 });
    assert_eq!(*object.section(".rodata").unwrap().data, *b"abc\0\0\0\0\0\x07\0\0\0");
    let text = object.section(".text").unwrap();
    assert_eq!(text.data[252..256], super::S_NOP.to_le_bytes());
    let [.., shared, table] = text.relocations[..] else { panic!("too few relocations") };
    assert_eq!(
        (shared.offset, object.symbols[shared.symbol].place),
        (260, Place::Lds { align: 16 })
    );
    assert_eq!((table.offset, table.addend), (268, 8));
}

#[test]
fn text_names_labels_and_symbols() {
    let (module, functions, options) = compiled(SOURCE, "gfx1030", Os::Mesa3d);
    let text = assembly(&module, &functions, &options, false).unwrap();
    let body = "\"a b\":\n\ts_mov_b32 s0, shared@abs32@lo\n\ts_mov_b32 s0, table@abs32@lo\n\ts_branch .LBB0_1\n\ts_endpgm\n.LBB0_1:\n";
    assert!(text.contains(body) && text.contains("\t.amdgpu_lds shared, 256, 16\n"), "{text}");
    let text = assembly(&module, &functions, &options, true).unwrap();
    assert!(
        text.contains("\ts_endpgm                        ; encoding: [0x00,0x00,0x81,0xbf]\n"),
        "{text}"
    );
}

#[test]
fn an_address_in_an_initializer_is_refused() {
    let source = format!("{SOURCE}@pointer = addrspace(4) constant ptr addrspace(4) @first");
    let (module, functions, options) = compiled(&source, "gfx1030", Os::None);
    assert!(
        object(&module, &functions, &options).unwrap_err().cause().contains("holds an address")
    );
}

/// The content of the object's last note, which has an owner of `owner_bytes`, padding included.
fn pal_note(metadata: &str, owner_bytes: usize) -> Vec<u8> {
    let (module, functions, options) =
        compiled(&format!("{SOURCE}{metadata}"), "gfx1030", Os::AmdPal);
    let bytes = object(&module, &functions, &options).unwrap();
    let object = Object::read(&bytes).unwrap();
    assert_eq!(object.section(".text").unwrap().data.len(), 320 + 4 * 48);
    let notes = &object.section(".note").unwrap().data;
    notes[16 + usize::from(notes[4]).next_multiple_of(4) + 12 + owner_bytes..].to_vec()
}

#[test]
fn pal_metadata_adds_to_the_modules_own() {
    let given = r#"!amdgpu.pal.metadata.msgpack = !{!0}
        !0 = !{!"\81\B0amdpal.pipelines\91\81\AA.registers\81\CD\2E\13\06"}"#;
    let mut root = document::read(&pal_note(given, 8)).unwrap();
    let pipeline = root.entry("amdpal.pipelines").first();
    assert_eq!(*pipeline.entry(".registers").entry(0x2e13), 0x1_0007.into());
    let stage = pipeline.entry(".hardware_stages").entry(".cs");
    assert_eq!(*stage.entry(".entry_point_symbol"), "a b".into());
    assert_eq!(*stage.entry(".scratch_memory_size"), 96.into());

    let pairs = pal_note("!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 1, i32 2}", 4);
    assert_eq!(pairs[..16], [1, 2, 0x2c0a, 0x22f_0001u32].map(u32::to_le_bytes).concat());
}
