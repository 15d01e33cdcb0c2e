mod build;
mod checkers;
mod generate;
mod interpret;
mod quality;

use super::{Allocation, Allocator};
use crate::machine::Function;
use crate::pass::Runner;
use crate::{Options, RegisterLimits, Result};
use texelc_isa::Target;

fn allocate(function: &mut Function, gpu: &str, register_limits: RegisterLimits) -> Result<()> {
    let target = Target::from_name(gpu).unwrap();
    let options = &Options { verify: true, ..Options::new(target) };
    super::check::contract(function)?;
    crate::pipeline::allocate(
        &mut Runner::new("test", options),
        Allocation::new(function, &mut Allocator::default(), target, 0, register_limits, options),
    )
}

/// `TEXELC_SEEDS` sets the number of programs.
#[test]
fn random_code_computes_the_same_in_few_registers() {
    let seeds = std::env::var("TEXELC_SEEDS").map_or(240, |count| count.parse().unwrap());
    let (mut scalar_spills, mut vector_spills) = (0, 0);
    for seed in 0..seeds {
        let mut function = generate::random_function(seed);
        let expected = interpret::trace(&function, false);
        let gpu = ["gfx900", "gfx90a", "gfx1100"][seed as usize % 3];
        let limit = [None, Some(1), Some(24), Some(40)][seed as usize % 4];
        allocate(&mut function, gpu, RegisterLimits { sgprs: limit, vgprs: limit })
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(interpret::trace(&function, true), expected, "seed {seed}");
        if limit == Some(40) {
            assert!(function.resources.vgprs <= 40, "seed {seed}");
        }
        scalar_spills += function.resources.spilled_sgprs;
        vector_spills += function.resources.spilled_vgprs;
    }
    assert!(scalar_spills > 0 && vector_spills > 0);
}
