//! Objects: relocations, scratch set-up and declared resources.

use super::*;
use crate::float::Denormals;
use texelc_isa::elf::{Object, OsAbi, Relocation, RelocationKind, Section, Symbol};

fn object(text: &str, os: OsAbi) -> Object<'static> {
    let (code, mut object) = (assemble(text, target("gfx900")), Object::new(&target("gfx900"), os));
    let size = code.len() as u64;
    let section = object.add_section(Section::named(".text", 256, code));
    object.add_symbol(Symbol::function("main", section, 0, size));
    object
}

fn relocate(
    object: &mut Object<'static>,
    offset: u64,
    symbol: Symbol<'static>,
    kind: RelocationKind,
    addend: i64,
) {
    let symbol = object.add_symbol(symbol);
    object.sections[0].relocations.push(Relocation { offset, symbol, kind, addend });
}

fn add_config(object: &mut Object, words: &[u32]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    object.add_section(Section::named(".AMDGPU.config", 4, bytes));
}

fn load(object: &Object) -> Result<Program, LoadError> {
    Program::from_elf(&object.write(), "main", target("gfx900"))
}

#[test]
fn constants_and_lds_symbols_are_relocated() {
    let text =
        "s_getpc_b64 s[0:1]; s_add_u32 s0, s0, 999; s_addc_u32 s1, s1, 999; s_mov_b32 s3, 999
        ; s_load_dword s2, s[0:1], 4";
    let mut object = object(text, OsAbi::Mesa3d);
    let data = object.add_section(Section::named(".rodata", 16, vec![0, 0, 0, 0, 7, 1, 0, 0]));
    relocate(&mut object, 8, Symbol::section_start(data), RelocationKind::Rel32Lo, 4);
    relocate(&mut object, 16, Symbol::section_start(data), RelocationKind::Rel32Hi, 12);
    relocate(&mut object, 24, Symbol::lds("tile", 64, 16), RelocationKind::Abs32Lo, 8);
    add_config(&mut object, &[0xb848, 0xc0042, 0xb84c, 1 << 15]);
    let program = load(&object).unwrap();
    assert_eq!(program.run(&launch(), &mut Plain::default()).waves[0].sgprs[2..4], [0x107, 520]);
    let config = program.config();
    assert_eq!((config.vgprs, config.sgprs, config.lds_bytes), (12, 16, Some(512)));
    assert_eq!(config.denormals.map(|both| both[0]), Some(Denormals::FLUSH));
}

#[test]
fn an_empty_function_is_not_the_one_that_follows_it() {
    let mut object = object("s_endpgm", OsAbi::Mesa3d);
    object.add_symbol(Symbol::function("empty", 0, 0, 0));
    add_config(&mut object, &[0xb028, 1, 0xb028, 2]);
    let empty = Program::from_elf(&object.write(), "empty", target("gfx900")).unwrap();
    assert_eq!(empty.run(&launch(), &mut Plain::default()).steps, 0);
    assert_eq!([empty.config().vgprs, load(&object).unwrap().config().vgprs], [8, 12]);
}

#[test]
fn each_way_to_find_scratch_memory_works() {
    let access = "s_add_u32 s4, s4, s2; s_addc_u32 s5, s5, 0; s_movk_i32 s8, 512
        ; buffer_store_dword v0, off, s[4:7], s8; buffer_load_dword v1, off, s[4:7], 0 offset:8";
    let mut launch = launch();
    let pointer = [SCRATCH_POINTER as u32, (SCRATCH_POINTER >> 32) as u32];
    launch.waves[0].sgprs = vec![(0, pointer[0]), (1, pointer[1]), (2, SCRATCH_WAVE_OFFSET)];
    for set_up in [
        "s_mov_b32 s4, 999; s_mov_b32 s5, 999; s_mov_b32 s7, 0xe00000",
        "s_load_dwordx2 s[4:5], s[0:1], 0; s_mov_b32 s7, 0xe00000",
        "s_getpc_b64 s[4:5]; s_mov_b32 s4, s0; s_load_dwordx4 s[4:7], s[4:5], 16",
    ] {
        let mut object = object(&format!("{set_up}; {access}"), OsAbi::None);
        if set_up.contains("999") {
            relocate(
                &mut object,
                4,
                Symbol::undefined("SCRATCH_RSRC_DWORD0"),
                RelocationKind::Abs32Lo,
                0,
            );
            relocate(
                &mut object,
                12,
                Symbol::undefined("SCRATCH_RSRC_DWORD1"),
                RelocationKind::Abs32Lo,
                0,
            );
        }
        add_config(&mut object, &[0xb028, 0x40, 0x286e8, 1 << 12]);
        let vgprs = &load(&object).unwrap().run(&launch, &mut Plain::default()).waves[0].vgprs;
        assert_eq!(vgprs[1], vgprs[0], "{set_up}");
    }
}

#[test]
fn pal_metadata_gives_the_resources() {
    use rmpv::Value;
    let map = |key: &str, value: Value| Value::Map(vec![(key.into(), value)]);
    let registers = [(0x2c0a, 0x2f0001), (0x2c4a, 9), (0xa1b3, 2)];
    let note = texelc_isa::elf::message_pack(&Value::Map(vec![
        (".hardware_stages".into(), map(".ps", map(".scratch_memory_size", 1616.into()))),
        (
            ".registers".into(),
            Value::Map(registers.map(|(key, value)| (key.into(), value.into())).into()),
        ),
    ]));
    let mut object = object("s_endpgm", OsAbi::Pal);
    object.add_metadata_note(&note);
    let config = *load(&object).unwrap().config();
    assert_eq!((config.scratch_bytes, config.vgprs, config.ps_input_ena), (1616, 8, Some(2)));
}

#[test]
fn a_bad_object_is_refused_with_its_cause() {
    let mut object = object("s_mov_b32 s0, 999", OsAbi::Mesa3d);
    let refusal =
        |object: &Object, name, gpu| Program::from_elf(&object.write(), name, target(gpu)).err();
    assert!(matches!(refusal(&object, "other", "gfx900"), Some(LoadError::NoFunction { .. })));
    assert!(matches!(refusal(&object, "main", "gfx1030"), Some(LoadError::WrongGpu { .. })));
    relocate(&mut object, 4, Symbol::undefined("table"), RelocationKind::Abs32Lo, 0);
    assert!(matches!(load(&object), Err(LoadError::UndefinedSymbol(name)) if name == "table"));
}

#[test]
fn damaged_objects_never_panic() {
    let mut object = object("s_mov_b32 s0, 999; s_endpgm", OsAbi::Mesa3d);
    relocate(&mut object, 4, Symbol::lds("tile", 64, 16), RelocationKind::Abs32Lo, 0);
    add_config(&mut object, &[0xb848, 0x42, 0xb860, 1 << 12]);
    let (good, mut random, mut loaded) = (object.write(), fastrand::Rng::with_seed(6), 0);
    for _ in 0..3000 {
        let mut bytes = good.clone();
        (0..3).for_each(|_| bytes[random.usize(..good.len())] = random.u8(..));
        loaded += usize::from(Program::from_elf(&bytes, "main", target("gfx900")).is_ok());
    }
    assert!((1..3000).contains(&loaded));
}
