//! Which variables the front end leaves to the optimizer.

use texelc_ir::{Function, Op};
use texelc_isa::{Gpu, Target};
use texelc_spirv::{Options, Unloaded, translate};

const BLUR: &[u8] = include_bytes!("../../../examples/blur/blur.frag.spv");

fn function(unloaded: Unloaded) -> Function {
    let target = Target::new(Gpu::from_name("gfx1030").unwrap());
    let memory = (&mut Default::default(), &mut Default::default());
    translate(BLUR, target, &Options::default(), unloaded, memory, &mut |b| b.finish())
        .unwrap()
        .module
        .functions
        .remove(0)
}

fn count(function: &Function, is_wanted: fn(Op) -> bool) -> usize {
    function.insts.iter().filter(|inst| is_wanted(inst.op)).count()
}

#[test]
fn only_variables_without_a_load_are_dropped() {
    let both = [Unloaded::Keep, Unloaded::Drop].map(function);
    let [kept, left] = both.each_ref().map(|it| count(it, |op| matches!(op, Op::Alloca { .. })));
    assert!(0 < left && left < kept, "{left} of {kept}");
    let [before, after] = both.each_ref().map(|it| count(it, |op| matches!(op, Op::Load(_))));
    assert_eq!(before, after);
}
