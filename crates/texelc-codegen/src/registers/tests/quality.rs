//! Code that could be allocated wastefully is not.

use super::build::{Builder, moves, ops};
use super::generate::tuple;
use crate::RegisterLimits;
use crate::machine::{Bank, Effects, Function, Op, Operand, Pseudo, Register};
use texelc_isa::Opcode;

fn allocated(mut builder: Builder) -> Function {
    super::allocate(&mut builder.function, "gfx900", RegisterLimits::default()).unwrap();
    builder.function
}

#[test]
fn coordinates_are_computed_in_place_and_descriptors_stay() {
    let mut builder = Builder::new();
    let [x, y] = builder.vgprs;
    let descriptor: [_; 8] =
        builder.results(Opcode::s_load_dwordx8, Bank::Scalar, &tuple(builder.sgprs));
    for _ in 0..2 {
        let (v, u) = (builder.add(y, x), builder.add(x, x));
        let texel: [_; 4] = builder.results(
            Opcode::image,
            Bank::Vector,
            &[tuple([u, v]), tuple(descriptor)].concat(),
        );
        builder.export(&texel);
    }
    assert_eq!(moves(&allocated(builder)), 0);
}

#[test]
fn a_counter_stays_in_one_register() {
    let mut builder = Builder::new();
    builder.counting_loop(builder.vgprs[0], true);
    let function = allocated(builder);
    assert_eq!((moves(&function), function.resources.vgprs), (0, 2));
}

#[test]
fn a_cycle_of_dead_phis_is_deleted() {
    let mut builder = Builder::new();
    builder.counting_loop(builder.vgprs[0], false);
    assert_eq!(ops(&allocated(builder)), [Op::Pseudo(Pseudo::Arguments)]);
}

#[test]
fn m0_is_written_once_if_it_never_changes() {
    let writes = |values: [u32; 3]| {
        let mut builder = Builder::new();
        for value in values {
            builder.emit(
                Opcode::s_mov_b32,
                &[Operand::fixed(Register::M0, 1)],
                &[Operand::constant(value)],
            );
            let input: [_; 1] =
                builder.results(Opcode::v_interp_p1_f32, Bank::Vector, &[builder.vgprs[0]]);
            builder.export(&input);
        }
        ops(&allocated(builder)).into_iter().filter(|&op| op == Op::Real(Opcode::s_mov_b32)).count()
    };
    assert_eq!([[1, 1, 1], [1, 1, 2], [1, 2, 1]].map(writes), [1, 2, 3]);
}

#[test]
fn vector_phis_may_have_more_scalar_sources_than_there_are_sgprs() {
    let mut builder = Builder::new();
    let values: Vec<_> = (0..120)
        .map(|bits| {
            builder.results::<1>(
                Opcode::s_add_u32,
                Bank::Scalar,
                &[builder.sgprs[0], Operand::constant(bits)],
            )[0]
        })
        .collect();
    builder.start_loop();
    let phis: Vec<_> = values
        .into_iter()
        .map(|value| {
            builder.results::<1>(Pseudo::Phi, Bank::Vector, &[value, Operand::constant(0)])[0]
        })
        .collect();
    phis.chunks(4).for_each(|channels| builder.export(channels));
    assert!(allocated(builder).resources.sgprs <= 102);
}

#[test]
fn a_condition_goes_to_vcc() {
    let mut builder = Builder::new();
    let (mask, [x, y]) = (Operand::from(builder.function.new_temp(Bank::Scalar, 2)), builder.vgprs);
    builder.emit(Opcode::v_cmp_lt_f32, &[mask], &[x, y]);
    let chosen: [_; 1] = builder.results(Opcode::v_cndmask_b32, Bank::Vector, &[x, y, mask]);
    builder.export(&chosen);
    let function = allocated(builder);
    assert_eq!(function.defs(&function.insts[1])[0].register, Register::VCC);
}

#[test]
fn values_made_long_before_their_use_are_delayed() {
    let mut builder = Builder::new();
    let [x, y] = builder.vgprs;
    let terms: Vec<_> = (0..40).map(|bits| builder.add(Operand::constant(bits), x)).collect();
    let sum = terms.into_iter().fold(y, |sum, term| builder.add(sum, term));
    builder.export(&[sum, x]);
    assert_eq!(allocated(builder).resources.vgprs, 3);
}

#[test]
fn a_load_rises_above_a_wait_but_not_above_a_store() {
    let order = |effects| {
        let mut builder = Builder::new();
        for address in builder.vgprs {
            let loaded: [_; 1] =
                builder.results(Opcode::buffer_load_dword, Bank::Vector, &[address]);
            builder.function.insts.last_mut().unwrap().effects = effects;
            builder.emit(Opcode::buffer_store_dword, &[], &loaded).effects = Effects::WRITES_MEMORY;
        }
        ops(&allocated(builder)).split_off(1)
    };
    let [load, store] = [Opcode::buffer_load_dword, Opcode::buffer_store_dword].map(Op::Real);
    assert_eq!(order(Effects::empty()), [load, load, store, store]);
    assert_eq!(order(Effects::READS_MEMORY), [load, store, load, store]);
}
