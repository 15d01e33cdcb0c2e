//! The checkers refuse broken code.

use super::build::Builder;
use super::generate::{random_function, tuple};
use crate::Options;
use crate::machine::{
    Bank, BlockId, Function, InstFlags, Operand, OperandFlags, OperandKind, Pseudo,
};
use crate::registers::{Allocation, Allocator, Assigned, check};
use texelc_isa::{Opcode, Target};

fn target() -> Target {
    Target::from_name("gfx900").unwrap()
}

/// Allocates up to the point where the checker runs.
fn assign(function: &mut Function) -> Option<Assigned> {
    let (buffers, options) = (&mut Allocator::default(), Options::new(target()));
    let mut allocation =
        Allocation::new(function, buffers, target(), 0, options.register_limits, &options);
    allocation.remove_dead_code().unwrap();
    allocation.find_liveness().unwrap();
    allocation.assign().unwrap();
    allocation.outcome.ok()
}

fn verdict(function: &Function, assigned: &Assigned) -> String {
    let checked = check::allocation(function, target(), assigned.used, assigned.first_move);
    checked.map_or_else(|error| error.to_string(), |()| "accepted".to_owned())
}

#[test]
fn a_source_in_another_register_is_refused() {
    let mut tried = 0;
    for seed in 0..40 {
        let mut function = random_function(seed);
        let Some(assigned) = assign(&mut function) else { continue };
        assert_eq!(verdict(&function, &assigned), "accepted");
        let added = function.insts.iter().rfind(|inst| inst.op == Opcode::v_fma_f32.into());
        let Some(source) = added.map(|inst| inst.source_range().start) else { continue };
        function.operands[source].register.0 =
            256 + u16::from(function.operands[source].register.0 == 256);
        assert!(verdict(&function, &assigned).contains("not in its register"), "seed {seed}");
        tried += 1;
    }
    assert!(tried > 20);
}

#[test]
fn a_lost_phi_move_is_refused() {
    let mut builder = Builder::new();
    builder.counting_loop(Operand::constant(7), true);
    let mut function = builder.function;
    let assigned = assign(&mut function).unwrap();
    let copy = function.insts.iter_mut().find(|inst| inst.is(Pseudo::Copy)).unwrap();
    (copy.def_count, copy.source_count) = (0, 0);
    assert!(verdict(&function, &assigned).contains("does not get its source"));
}

#[test]
fn a_value_lost_around_a_loop_is_refused() {
    let mut builder = Builder::new();
    builder.counting_loop(builder.vgprs[0], true);
    let late = builder.add(builder.vgprs[1], builder.vgprs[1]);
    builder.export(&[late]);
    let mut function = builder.function;
    let assigned = assign(&mut function).unwrap();
    // Right in the first iteration, but the second finds the step overwritten.
    for operand in function.operands.iter_mut().filter(|operand| operand.temp() == late.temp()) {
        operand.register.0 = 257;
    }
    assert!(verdict(&function, &assigned).contains("not in its register"));
}

#[test]
fn broken_constraints_are_refused() {
    let mut builder = Builder::new();
    let sources = [tuple(builder.vgprs), tuple(builder.sgprs)].concat();
    let [low, high] = builder.results(Opcode::image, Bank::Vector, &sources);
    builder.export(&[low, high]);
    let assigned = assign(&mut builder.function).unwrap();
    let image = builder.function.insts[1].first as usize;
    let broken = |change: &dyn Fn(&mut Function)| {
        let mut function = builder.function.clone();
        change(&mut function);
        verdict(&function, &assigned)
    };
    assert_eq!(broken(&|_| {}), "accepted");
    assert!(broken(&|it| it.operands[image + 1].register.0 += 1).contains("not contiguous"));
    assert!(broken(&|it| it.insts[1].flags = InstFlags::EARLY_CLOBBER).contains("early result"));
    assert!(broken(&|it| it.operands[image + 4].flags |= OperandFlags::TIED).contains("tied"));
    let shifted =
        |it: &mut Function| (0..2).for_each(|part| it.operands[image + part].register.0 += 1);
    assert!(broken(&shifted).contains("beyond the count"));
}

#[test]
fn broken_contracts_are_refused() {
    let refusal = |build: &dyn Fn(&mut Builder)| {
        let mut builder = Builder::new();
        build(&mut builder);
        check::contract(&builder.function).unwrap_err().to_string()
    };
    assert!(
        refusal(&|it| _ = it.emit(Opcode::v_mov_b32, &[it.vgprs[0]], &[it.vgprs[1]]))
            .contains("twice")
    );
    assert!(
        refusal(&|it| it.function.blocks[BlockId::ENTRY].logical = false).contains("linear block")
    );
    assert!(
        refusal(&|it| it.export(&tuple([it.vgprs[0], Operand::constant(1)]))).contains("tuple")
    );
    let stale = |it: &mut Builder| {
        _ = it.results::<1>(Opcode::s_cselect_b32, Bank::Scalar, &it.sgprs.clone())
    };
    assert!(refusal(&stale).contains("SCC"));
    let unlisted = |it: &mut Builder| {
        it.counting_loop(Operand::new(OperandKind::Undefined, 0), false);
        it.function.blocks[BlockId(1)].linear_preds.pop();
    };
    assert!(refusal(&unlisted).contains("does not list it"));
}
