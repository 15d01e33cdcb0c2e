//! Each short cut of this folder against its general path, on code made to tell them apart.

use super::super::code::Code;
use super::super::{branches, expand, hazards::Hazards, waits::Waits};
use super::{read, target, write};
use crate::machine::{Bank, Block, Function, Operand, OperandFlags, OperandKind, Register};
use crate::{Options, Os};
use fastrand::Rng;
use texelc_isa::{Class, Flags, Modifiers, Opcode, OperandType, Target, encode, parse};

const GPUS: [&str; 11] = [
    "tahiti",
    "tonga",
    "gfx900",
    "gfx942",
    "gfx1010",
    "gfx1030",
    "gfx1030 +wavefrontsize64",
    "gfx1100",
    "gfx1100 +wavefrontsize64",
    "gfx1150 +wavefrontsize64",
    "gfx1200",
];

/// Both ends of every hazard. `V` and `S` stand for one of few registers, `MASK` for a lane mask.
const INSTRUCTIONS: &str = "
    v_mov_b32 V, V; v_mov_b32 V, S; v_add_f32 V, V, V; v_add_f32 V, V, V; v_mov_b32 V, m0; v_nop
    v_rcp_f32 V, V; v_rcp_f32 V, S; v_mov_b32_dpp V, V row_shl:1; v_mov_b32_sdwa V, V dst_sel:WORD_1
    v_cmp_eq_u32 MASK, V, V; v_cmpx_eq_u32 V, V; v_cmpx_eq_u32 vcc, V, V; v_cndmask_b32 V, V, V, MASK
    v_div_fmas_f32 V, V, V, V; v_readfirstlane_b32 S, V; v_readlane_b32 S, V, S; v_writelane_b32 V, S, 1
    v_permlane16_b32 V, V, s0, s1; v_interp_p1_f32 V, V, attr0.x; lds_param_load V, attr0.x
    s_mov_b32 S, S; s_mov_b32 m0, S; s_mov_b32 exec_lo, S; s_mov_b32 vcc_lo, S; s_mov_b32 S, exec_lo
    s_setreg_b32 hwreg(HW_REG_MODE), S; s_getreg_b32 S, hwreg(HW_REG_MODE); s_denorm_mode 0; s_sendmsg 1
    s_load_dword S, s[0:1], 0; s_buffer_load_dword S, s[0:3], 0; ds_read_b32 V, V; ds_write_b32 V, V
    buffer_load_dword V, off, s[0:3], 0 offset:4; buffer_store_dwordx4 v[0:3], off, s[0:3], 0
    flat_load_dword V, v[0:1]; exp mrt0 V, V, off, off
    image_sample_d V, [v9, v8, v7, v6, v5, V], s[4:11], s[0:3] dmask:0x1 dim:SQ_RSRC_IMG_2D";

/// Three blocks with random branches, of those instructions that the target has.
fn random_listing(rng: &mut Rng, target: Target) -> Vec<String> {
    // A few kinds at a time, so that the two ends of a hazard often meet.
    let all: Vec<&str> = super::lines(INSTRUCTIONS, '+').collect();
    let kinds: Vec<&str> =
        (0..8).map(|_| all[rng.usize(..all.len())]).chain(all[..3].to_vec()).collect();
    let masks = if target.is_wave32() { ["vcc_lo", "s0"] } else { ["vcc", "s[0:1]"] };
    let mut lines = Vec::new();
    for block in 1..=3 {
        for _ in 0..rng.usize(..16) {
            let words = kinds[rng.usize(..kinds.len())].split_inclusive([' ', ',', ']']);
            let line: String = words
                .map(|word| match word.trim_end_matches([' ', ',', ']']) {
                    "V" => word.replace('V', &format!("v{}", rng.u8(..4))),
                    "S" => word.replace('S', &format!("s{}", rng.u8(..3))),
                    "MASK" => word.replace("MASK", masks[rng.usize(..2)]),
                    _ => word.into(),
                })
                .collect();
            lines.extend(parse(&line, target).is_ok().then_some(line));
        }
        lines.extend([format!("s_cbranch_scc1 L{}", rng.u8(1..=3)), format!("L{block}:")]);
    }
    lines.push("s_endpgm".into());
    lines
}

#[test]
fn waits_and_cures_are_the_same_without_their_gates() {
    let mut rng = Rng::with_seed(1);
    for gpu in GPUS {
        let (target, mut cured) = (target(gpu), 0);
        for _ in 0..500 {
            let listing = random_listing(&mut rng, target);
            let [quick, general] = [false, true].map(|general_paths| {
                let mut code = read(listing.iter().map(String::as_str), target);
                branches::place(&mut code, target);
                Waits::default().insert(&mut code, target, false, general_paths);
                let length = code.order.len();
                Hazards::default().insert(&mut code, target, general_paths);
                cured += code.order.len() - length;
                write(&code, target)
            });
            assert_eq!(quick, general, "on {gpu}");
        }
        assert!(cured > 0, "no hazard came up on {gpu}");
    }
}

fn random_operand(
    rng: &mut Rng,
    function: &mut Function,
    ty: OperandType,
    target: Target,
) -> Operand {
    let mut temp = |bank, register| {
        let size = if bank == Bank::Scalar { ty.dwords(target).min(2) } else { 1 };
        Operand { register, ..function.new_temp(bank, size).into() }
    };
    let is_mask = ty == OperandType::LaneMask;
    let operand = match if is_mask { rng.u8(..2) } else { rng.u8(..16) } {
        0 => temp(Bank::Scalar, Register::VCC),
        1 | 2 => temp(Bank::Scalar, Register::sgpr([0, 2, 4, 3, 100, 104][rng.usize(..6)])),
        3 => Operand::fixed([Register::M0, Register::EXEC][rng.usize(..2)], 1),
        4..=6 => {
            Operand::constant([0, 64, 65, !0, 0x3f80_0000, 0x3c00, 0x3e22_f983][rng.usize(..7)])
        }
        7 => Operand { register: Register::vgpr(0), ..Operand::UNDEFINED },
        8 => Operand::new(OperandKind::LdsSymbol, 0),
        _ => temp(Bank::Vector, Register::vgpr([0, 1, 2, 130][rng.usize(..4)])),
    };
    let flags = [OperandFlags::NEG, OperandFlags::ABS, OperandFlags::HIGH, OperandFlags::TIED];
    flags.get(rng.usize(..32)).map_or(operand, |&flag| operand.with(flag))
}

/// A function of one ALU instruction, whose operands are often, but not always, ones that it can have.
fn random_instruction(rng: &mut Rng, opcode: Opcode, target: Target) -> Function {
    let mut function = Function::default();
    let is_scalar = opcode.is_salu() || opcode.has_scalar_result() || opcode.is_compare();
    let carry = opcode.has_carry_out().then_some((OperandType::LaneMask, true));
    let results = opcode.def_type().map(|ty| (ty, is_scalar)).into_iter().chain(carry);
    let defs: Vec<Operand> = results
        .map(|(ty, is_scalar)| {
            let (bank, size, register) = match is_scalar {
                true => (
                    Bank::Scalar,
                    ty.dwords(target).min(2),
                    [Register::VCC, Register::sgpr(0)][rng.usize(..2)],
                ),
                false => (Bank::Vector, 1, Register::vgpr(rng.u16(..3))),
            };
            Operand { register, ..function.new_temp(bank, size).into() }
        })
        .collect();
    let sources: Vec<Operand> = opcode
        .src_types()
        .iter()
        .map(|&ty| random_operand(rng, &mut function, ty, target))
        .collect();
    let mut inst = function.make(opcode, &defs, &sources);
    inst.modifiers = match rng.u8(..12) {
        0 => Modifiers::NONE.with(Flags::CLAMP),
        1 => Modifiers::NONE.with_omod(1),
        _ => Modifiers::NONE,
    };
    function.insts.push(inst);
    function.blocks.push(Block { insts: 0..1, ..Block::default() });
    function
}

#[test]
fn arithmetic_expands_the_same_without_its_short_cuts() {
    let (mut rng, mut compared, mut encoded) = (Rng::with_seed(2), 0, 0);
    let (mut code, mut buffers) = (Code::default(), expand::Buffers::default());
    for target in ["tahiti", "gfx900", "gfx1030", "gfx1100 +wavefrontsize64", "gfx1200"].map(target)
    {
        let info = super::expand::info(target, Os::None);
        let is_alu = |opcode: &&Opcode| opcode.is_salu() || opcode.class() == Class::Valu;
        for &opcode in Opcode::ALL.iter().filter(is_alu).filter(|op| op.is_available(target)) {
            for _ in 0..if opcode.is_compare() { 8 } else { 32 } {
                let function = random_instruction(&mut rng, opcode, target);
                let [quick, general] = [false, true].map(|general_paths| {
                    let options = Options { general_paths, ..Options::new(target) };
                    expand::run(&function, &info, &options, &mut code, &mut buffers).ok()?;
                    let node = &code[code.order[0]];
                    assert!(node.has_right_bits(target), "{node:?} on {}", target.gpu());
                    encoded += usize::from(node.bits().is_some());
                    encode(&node.inst, target).ok()?;
                    Some((node.inst, node.reads, node.writes, node.unit, node.note))
                });
                assert_eq!(
                    quick,
                    general,
                    "{opcode:?} {:?} on {}",
                    function.operands,
                    target.gpu()
                );
                compared += usize::from(general.is_some());
            }
        }
    }
    assert!(compared > 8000, "only {compared} instructions had an encoding");
    assert!(encoded > 3000, "only {encoded} instructions were encoded by the short cut");
}
