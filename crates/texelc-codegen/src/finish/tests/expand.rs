//! The expansion of pseudo-instructions.

use super::super::code::Code;
use super::super::{Finisher, Finishing, branches, expand};
use super::{assert_lists, target};
use crate::abi::{Abi, FunctionInfo};
use crate::machine::{
    Block, BlockId, Function, Inst, InstFlags, Op, Operand, OperandFlags, Pseudo, Register,
};
use crate::{Options, Os};
use std::collections::HashMap;
use texelc_isa::{Opcode, OperandKind, OperandType, Target};

pub fn info(target: Target, os: Os) -> FunctionInfo {
    let module =
        texelc_ir::read(b"define amdgpu_ps void @main(i32 inreg %a) {\n ret void\n}").unwrap();
    let options = Options { os, ..Options::new(target) };
    Abi::new(&module, &module.functions[0], &options).unwrap().info
}

/// A function of one block that has used 20 SGPRs and 20 VGPRs.
struct Shader(Function);

impl Shader {
    fn new() -> Shader {
        let mut function = Function::default();
        (function.resources.sgprs, function.resources.vgprs) = (20, 20);
        function.blocks.push(Block::default());
        Shader(function)
    }

    fn add(&mut self, op: impl Into<Op>, defs: &[Operand], sources: &[Operand]) -> &mut Inst {
        let inst = self.0.make(op, defs, sources);
        self.0.blocks[BlockId::ENTRY].insts.end += 1;
        self.0.insts.push_mut(inst)
    }

    fn expand(&self, target: Target, os: Os) -> Code {
        let mut code = Code::default();
        let options = Options { os, ..Options::new(target) };
        expand::run(&self.0, &info(target, os), &options, &mut code, &mut Default::default())
            .unwrap();
        branches::place(&mut code, target);
        code
    }

    #[track_caller]
    fn expands_to(&self, gpu: &str, os: Os, listing: &str) {
        assert_lists(&self.expand(target(gpu), os), target(gpu), listing);
    }

    fn finish(&self, gpu: &str) -> super::super::CompiledFunction {
        let (info, options) = (info(target(gpu), Os::None), Options::new(target(gpu)));
        let runner = &mut crate::pass::Runner::new("test", &options);
        let buffers = &mut Finisher::default();
        crate::pipeline::finish(runner, Finishing::new(&self.0, buffers, &info, &options).unwrap())
            .unwrap()
    }
}

fn s(index: u16, size: u8) -> Operand {
    Operand::fixed(Register::sgpr(index), size)
}

fn v(index: u16, size: u8) -> Operand {
    Operand::fixed(Register::vgpr(index), size)
}

/// Runs moves, swaps and exclusive ors on registers that start out holding their own numbers.
fn run_moves(code: &Code) -> impl Fn(Operand) -> u64 + use<> {
    let number = |operand: texelc_isa::Operand| {
        u64::from(operand.value) + if operand.is_vgpr() { 256 } else { 0 }
    };
    let mut held: HashMap<u64, u64> = HashMap::new();
    for inst in
        code.order.iter().map(|&id| code[id].inst).filter(|inst| inst.opcode != Opcode::s_endpgm)
    {
        let value = |index: usize, dword: u64| match inst.srcs[index] {
            source if matches!(source.kind, OperandKind::Sgpr | OperandKind::Vgpr) => {
                held.get(&(number(source) + dword)).copied().unwrap_or(number(source) + dword)
            }
            source => {
                source.constant_value(OperandType::B64).unwrap() >> (32 * dword) & 0xffff_ffff
            }
        };
        let def = number(inst.defs[0]);
        let writes = match inst.opcode {
            Opcode::s_mov_b32 | Opcode::v_mov_b32 => vec![(def, value(0, 0))],
            Opcode::s_mov_b64 => vec![(def, value(0, 0)), (def + 1, value(0, 1))],
            Opcode::v_xor_b32 => vec![(def, value(0, 0) ^ value(1, 0))],
            Opcode::v_swap_b32 => vec![
                (def, value(0, 0)),
                (number(inst.srcs[0]), held.get(&def).copied().unwrap_or(def)),
            ],
            other => panic!("a copy uses {other:?}"),
        };
        held.extend(writes);
    }
    move |operand| {
        held.get(&operand.register.0.into()).copied().unwrap_or(operand.register.0.into())
    }
}

#[test]
fn random_parallel_copies_move_every_value() {
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..600 {
        let registers: Vec<Operand> = (0..6).flat_map(|index| [s(index, 1), v(index, 1)]).collect();
        let mut defs: Vec<Operand> =
            registers.iter().copied().filter(|_| random.u8(..5) > 0).collect();
        random.shuffle(&mut defs);
        let mut source = |def: &Operand| match random.u8(..10) {
            0 => Operand::constant(random.u32(..2)),
            2.. if def.register.vgpr_index().is_some() => v(random.u16(..6), 1),
            _ => s(random.u16(..6), 1),
        };
        let sources: Vec<Operand> = defs.iter().map(&mut source).collect();
        let mut shader = Shader::new();
        // With 24 VGPRs in use another would cost a wave.
        shader.0.resources.vgprs = [20, 24][round % 2];
        shader.add(Pseudo::Copy, &defs, &sources);
        let held =
            run_moves(&shader.expand(target(["tonga", "tonga", "gfx1030"][round % 3]), Os::None));
        for &register in &registers {
            let source = defs
                .iter()
                .position(|&def| def == register)
                .map_or(register, |index| sources[index]);
            let is_constant = source == Operand::constant(source.value);
            assert_eq!(
                held(register),
                if is_constant { source.value.into() } else { source.register.0.into() }
            );
        }
    }
}

#[test]
fn aligned_scalar_pairs_move_at_once() {
    let mut shader = Shader::new();
    shader.add(
        Pseudo::Copy,
        &[s(2, 1), s(3, 1), s(6, 2)],
        &[s(4, 1), s(5, 1), Operand::constant(u32::MAX)],
    );
    shader.expands_to(
        "gfx900",
        Os::None,
        "s_mov_b64 s[2:3], s[4:5]; s_mov_b64 s[6:7], -1; s_endpgm",
    );
}

#[test]
fn neighbours_share_one_change_of_exec() {
    let mut shader = Shader::new();
    for _ in 0..2 {
        shader.add(Opcode::v_mov_b32, &[v(0, 1)], &[v(1, 1)]).flags = InstFlags::WHOLE_WAVE;
    }
    shader.add(Opcode::ds_write_b32, &[], &[v(0, 1), v(1, 1), s(4, 1)]).flags = InstFlags::EXACT;
    shader.expands_to(
        "gfx1030",
        Os::None,
        "s_mov_b32 s20, exec_lo; s_mov_b32 exec_lo, -1; v_mov_b32 v0, v1; v_mov_b32 v0, v1; s_mov_b32 exec_lo, s20
        s_and_saveexec_b32 s20, s4; ds_write_b32 v0, v1; s_mov_b32 exec_lo, s20; s_endpgm",
    );
}

#[test]
fn a_divergent_descriptor_gets_a_loop() {
    let mut shader = Shader::new();
    let defs = [v(0, 1), s(4, 4), s(8, 1), s(9, 1), s(10, 1)];
    shader
        .add(Opcode::buffer_load_dword, &defs, &[Operand::ABSENT, v(4, 4), Operand::constant(0)])
        .flags = InstFlags::WATERFALL;
    shader.expands_to(
        "gfx1030",
        Os::None,
        "s_mov_b32 s8, exec_lo; L1:
        v_readfirstlane_b32 s4, v4; v_readfirstlane_b32 s5, v5; v_readfirstlane_b32 s6, v6; v_readfirstlane_b32 s7, v7
        v_cmp_eq_u64 s10, s[4:5], v[4:5]; v_cmp_eq_u64 s9, s[6:7], v[6:7]; s_and_b32 s10, s10, s9
        s_and_saveexec_b32 s9, s10; buffer_load_dword v0, off, s[4:7], 0; s_xor_b32 exec_lo, exec_lo, s9
        s_cbranch_execnz L1; s_mov_b32 exec_lo, s8; s_endpgm",
    );
}

#[test]
fn scratch_is_reached_as_each_gpu_and_loader_has_it() {
    let mut shader = Shader::new();
    shader.0.resources.scratch_bytes = 8192;
    shader.0.resources.scratch_descriptor = Some(Register::sgpr(16));
    let [four, eight, far] = [4, 8, 5000].map(Operand::constant);
    shader.add(
        Pseudo::ScratchLoad,
        &[v(0, 1), v(1, 1).with(OperandFlags::JOINED)],
        &[v(0, 1), four, eight],
    );
    shader.add(Pseudo::ScratchStore, &[], &[Operand::ABSENT, far, four, v(1, 1)]);
    let accesses = |offset: u32| {
        format!(
            "s_addc_u32 s17, s17, 0; buffer_load_dword v1, v0, s[16:19], 0 offen offset:8
            buffer_load_dword v0, v0, s[16:19], 0 offen offset:4
            s_mov_b32 s20, {offset}; buffer_store_dword v1, off, s[16:19], s20; s_endpgm"
        )
    };
    let mesa = "s_load_dwordx2 s[16:17], s[0:1], 0; s_mov_b32 s18, -1; s_mov_b32 s19, 0xe80000; s_add_u32 s16, s16, s3";
    shader.expands_to("tonga", Os::Mesa3d, &format!("{mesa}; {}", accesses(5000 * 64)));
    let pal = "s_getpc_b64 s[16:17]; s_mov_b32 s16, s0; s_load_dwordx4 s[16:19], s[16:17], 0; s_bitset0_b32 s19, 21";
    shader.expands_to(
        "gfx1030",
        Os::AmdPal,
        &format!("{pal}; s_add_u32 s16, s16, s1; {}", accesses(5000 * 32)),
    );
    let load = "scratch_load_b64 v[0:1], v0, off offset:4";
    shader.expands_to(
        "gfx1100",
        Os::None,
        &format!("{load}; s_movk_i32 s20, 5000; scratch_store_b32 off, v1, s20; s_endpgm"),
    );
    shader.expands_to(
        "gfx1200",
        Os::None,
        &format!("{load}; scratch_store_b32 off, v1, off offset:5000; s_endpgm"),
    );
}

#[test]
fn fences_wait_and_control_each_generations_caches() {
    for (gpu, scope, listing) in [
        ("gfx900", 1, ""),
        ("gfx900", 2, "s_waitcnt vmcnt(0); buffer_wbinvl1"),
        ("gfx90a", 3, "buffer_wbl2; s_waitcnt vmcnt(0); buffer_invl2; buffer_wbinvl1"),
        ("gfx942", 2, "buffer_wbl2 sc1; s_waitcnt vmcnt(0); buffer_inv sc1"),
        ("gfx1030", 1, "s_waitcnt_vscnt null, 0; buffer_gl0_inv"),
        ("gfx1030 +cumode", 1, "s_waitcnt_vscnt null, 0"),
        ("gfx1100", 2, "s_waitcnt_vscnt null, 0; buffer_gl1_inv; buffer_gl0_inv"),
        ("gfx1200", 3, "global_wb scope:SCOPE_SYS; s_wait_storecnt 0; global_inv scope:SCOPE_SYS"),
    ] {
        let (mut shader, target) = (Shader::new(), target(gpu));
        shader.add(Opcode::global_store_dword, &[], &[v(0, 2), Operand::ABSENT, v(2, 1)]);
        shader.add(Pseudo::Fence, &[], &[1, 1, scope].map(Operand::constant));
        let mut code = shader.expand(target, Os::None);
        super::super::waits::Waits::default().insert(&mut code, target, false, false);
        assert_lists(
            &code,
            target,
            &format!("global_store_dword v[0:1], v2, off; {listing}; s_endpgm"),
        );
    }
}

#[test]
fn a_shader_without_lanes_still_exports() {
    let mut shader = Shader::new();
    shader.add(Pseudo::ExitIfNoLanes, &[], &[]);
    let listing =
        |export| format!("s_cbranch_scc0 L2; s_endpgm; s_mov_b32 exec_lo, 0; {export}; s_endpgm");
    shader.expands_to("gfx1030", Os::None, &listing("exp null off, off, off, off done vm"));
    shader.expands_to("gfx1100", Os::None, &listing("exp mrt0 off, off, off, off done"));
}

#[test]
fn declared_registers_cover_the_hardwares_own() {
    let mut shader = Shader::new();
    shader.0.resources.vgprs = 24;
    shader.add(Opcode::v_lshlrev_b64, &[v(0, 2)], &[v(23, 1), v(0, 2)]);
    let declared = |gpu| {
        let usage = shader.finish(gpu).usage;
        (usage.sgprs, usage.vgprs)
    };
    assert_eq!(
        ["fiji", "tonga", "gfx900", "gfx90a"].map(declared),
        [(20, 24), (96, 24), (24, 24), (24, 25)]
    );
}
