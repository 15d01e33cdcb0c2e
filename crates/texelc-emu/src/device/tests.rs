//! Kernels in assembly, with descriptors that are written out here.

use super::*;
use texelc_isa::elf::{Object, Relocation, RelocationKind, Section, Symbol};

const KERNARG: u32 = 1 << 3;
const WAVE32: u32 = 1 << 10;
/// Two user SGPRs, and then the workgroup's ids.
const RSRC2: u32 = 2 << 1 | 7 << 7;

/// An object with the kernel `k`. `words` replace those of a descriptor that suits wave64.
fn object(gpu: &str, text: &str, words: &[(usize, u32)]) -> Object<'static> {
    let mut descriptor = [0; 16];
    for &(offset, word) in
        [(48, 0x2_00cf), (52, RSRC2), (56, KERNARG), (44, 15)].iter().chain(words)
    {
        descriptor[offset / 4] = word;
    }
    let size = if descriptor[14] & WAVE32 != 0 { 32 } else { 64 };
    let target = Target::from_name(gpu).unwrap().with_wave_size(size).unwrap();
    let (code, mut object) =
        (crate::wave::tests::assemble(text, target), Object::new(&target, OsAbi::Hsa));
    let length = code.len() as u64;
    let text = object.add_section(Section::named(".text", 256, code));
    let data = Section::named(".rodata", 64, descriptor.map(u32::to_le_bytes).concat());
    let data = object.add_section(data);
    let symbol = object.add_symbol(Symbol::function("k", text, 0, length));
    object.add_symbol(Symbol::function("k.kd", data, 0, 64));
    let entry = Relocation { offset: 16, symbol, kind: RelocationKind::Rel64, addend: 16 };
    object.sections[data].relocations.push(entry);
    object
}

/// Runs a kernel whose one argument points at `words` zeros, and gives those afterwards.
fn run(object: &Object, grid: [[u32; 3]; 2], words: u64, settings: Settings) -> Result<Vec<u32>> {
    let mut device = Device::new(object.gpu().unwrap(), settings);
    let (module, address) = (device.load(&object.write())?, device.memory.allocate(4 * words)?);
    let launch = Launch::new(grid[0], grid[1], Arguments::Raw(address.to_le_bytes().into()));
    device.launch(&module, "k", &launch, &mut || false)?;
    let bytes = device.memory.read(address, 4 * words)?;
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

const LOAD_POINTER: &str = "s_load_dwordx2 s[10:11], s[0:1], 0; s_waitcnt lgkmcnt(0)";

fn failure(text: &str, words: &[(usize, u32)]) -> String {
    let object = object("gfx900", &format!("{LOAD_POINTER}; {text}"), words);
    let settings = Settings { max_instructions: 1000, ..Settings::default() };
    run(&object, [[1; 3], [2, 1, 1]], 2, settings).unwrap_err().cause
}

#[test]
fn ids_arrive_where_each_generation_has_them() {
    let store = |group: &str, item: &str| {
        format!(
            "{LOAD_POINTER}; {item}; v_mov_b32 v4, {group}; v_lshlrev_b32 v5, 2, v4
            ; global_store_dword v5, v3, s[10:11]; s_endpgm"
        )
    };
    let apart = "v_lshl_or_b32 v3, v1, 10, v0; v_lshl_or_b32 v3, v2, 20, v3";
    for (gpu, text) in [
        ("gfx900", store("s2", apart)),
        ("gfx90a", store("s2", "v_mov_b32 v3, v0")),
        ("gfx1200", store("ttmp9", "v_mov_b32 v3, v0")),
    ] {
        let object = object(gpu, &text, &[(52, RSRC2 | 2 << 11)]);
        // The last work-item stores last.
        let stored = run(&object, [[2, 1, 1], [5, 4, 7]], 2, Settings::default()).unwrap();
        assert_eq!(stored, [4 | 3 << 10 | 6 << 20; 2], "{gpu}");
    }
}

#[test]
fn the_packet_describes_the_launch() {
    let text = "s_load_dwordx4 s[4:7], s[0:1], 0; s_load_dwordx2 s[10:11], s[2:3], 0
        ; s_waitcnt lgkmcnt(0); v_mov_b32 v0, 0; v_mov_b32 v1, s5; v_mov_b32 v2, s7
        ; global_store_dwordx2 v0, v[1:2], s[10:11]; s_endpgm";
    let object = object("gfx900", text, &[(52, 4 << 1), (56, KERNARG | 2)]);
    let stored = run(&object, [[3, 1, 1], [5, 2, 1]], 2, Settings::default());
    assert_eq!(stored.unwrap(), [5 | 2 << 16, 15]);
}

#[test]
fn threads_do_not_change_the_result() {
    // Each workgroup adds its id to the word of the one `back` before it, and stores that as its own.
    for back in [1, 700, 4000] {
        let text = format!(
            "{LOAD_POINTER}; v_lshlrev_b32 v1, 2, s2; global_load_dword v2, v1, s[10:11]
            ; s_waitcnt vmcnt(0); v_add_u32 v2, s2, v2; v_add_u32 v1, {}, v1
            ; global_store_dword v1, v2, s[10:11]; s_endpgm",
            4 * back
        );
        let mut wanted = vec![0; 8000];
        (0..4000).for_each(|group| wanted[group + back] = wanted[group] + group as u32);
        for threads in [1, 3] {
            let (grid, settings) =
                ([[4000, 1, 1], [1; 3]], Settings { threads, ..Settings::default() });
            assert_eq!(run(&object("gfx900", &text, &[]), grid, 8000, settings).unwrap(), wanted);
        }
    }
}

#[test]
fn faults_name_their_cause() {
    let lds = [(0, 4)];
    for (text, words, cause) in [
        (
            "v_lshlrev_b32 v0, 3, v0; global_store_dword v0, v0, s[10:11]",
            &[][..],
            "stores 4 bytes at offset 8 of the allocation of 8 bytes",
        ),
        ("s_load_dword s4, s[10:11], -4", &[], "loads 4 bytes at offset -4 of"),
        (
            "s_mov_b64 s[4:5], 0; s_load_dword s4, s[4:5], 0",
            &[],
            "at 0x0, where nothing is allocated",
        ),
        ("v_mov_b32 v0, 0; global_store_dword v0, v0, s[0:1]", &[], "stores to constant memory"),
        ("v_lshlrev_b32 v0, 2, v0; ds_read_b32 v1, v0", &lds, "lane 1 loads at byte 4 of LDS"),
        (
            "v_mov_b32 v0, 0; global_load_dword v1, v0, s[10:11]; v_mov_b32 v2, v1; s_endpgm",
            &[],
            "wait for vmcnt",
        ),
        ("s_branch -1", &[], "has not ended after 1000 instructions"),
        ("s_trap 2", &[], "at 0xc, `s_trap 2`: the kernel traps"),
        ("s_nop 0", &[], "ends without s_endpgm"),
        ("s_endpgm", &[(52, 1 << 1)], "asks for 2 user SGPRs, but counts 1"),
        ("s_endpgm", &[(0, 1 << 17)], "131072 bytes of LDS"),
    ] {
        let found = failure(text, words);
        assert!(found.contains(cause), "{text}: {found}");
    }
}

#[test]
fn impossible_launches_are_refused() {
    let object = object("gfx1200", "s_endpgm", &[]);
    let cause = |grid| run(&object, grid, 1, Settings::default()).unwrap_err().cause;
    assert!(cause([[u32::MAX; 3], [64, 1, 1]]).contains("too large"));
    assert!(cause([[1, 70_000, 1], [1; 3]]).contains("too large"));
    assert!(cause([[1; 3], [64, 64, 1]]).contains("cannot have the size"));
    assert!(cause([[1; 3], [0; 3]]).contains("cannot have the size"));
}

#[test]
fn too_few_sgprs_are_a_finding_on_gfx1100() {
    let run_with = |count: u32, findings| {
        let object =
            object("gfx1100", "s_endpgm", &[(52, count << 1 | 1 << 7), (56, KERNARG | WAVE32)]);
        run(&object, [[1; 3]; 2], 1, Settings { findings, ..Settings::default() }).is_ok()
    };
    assert_eq!([run_with(14, true), run_with(15, true), run_with(14, false)], [false, true, true]);
}

#[test]
fn freed_memory_is_gone() {
    let mut memory = Memory::default();
    let address = memory.allocate(10).unwrap();
    assert!(memory.write(address + 8, &[1; 3]).is_err() && memory.free(address + 1).is_err());
    memory.free(address).unwrap();
    assert!(memory.read(address, 1).is_err() && memory.free(address).is_err());
    assert!(memory.allocate(10).unwrap() > address && memory.allocate(u64::MAX).is_err());
}

#[test]
fn damaged_kernels_never_panic() {
    let text =
        format!("{LOAD_POINTER}; v_mov_b32 v1, 0; global_store_dword v1, v0, s[10:11]; s_endpgm");
    let (good, mut random, mut ran) =
        (object("gfx900", &text, &[]).write(), fastrand::Rng::with_seed(8), 0);
    for round in 0..3000 {
        let mut bytes = good.clone();
        // The type of a linked file.
        bytes[16] += 2 * u8::from(round % 4 == 0);
        (0..2).for_each(|_| bytes[random.usize(..good.len())] = random.u8(..));
        let settings = Settings { max_instructions: 100, ..Settings::default() };
        let mut device = Device::new(Gpu::from_name("gfx900").unwrap(), settings);
        let Ok(module) = device.load(&bytes) else { continue };
        let arguments = Arguments::Raw(device.memory.allocate(4).unwrap().to_le_bytes().into());
        let launch = Launch::new([1; 3], [1; 3], arguments);
        ran += usize::from(device.launch(&module, "k", &launch, &mut || false).is_ok());
    }
    assert!((1..3000).contains(&ran));
}
