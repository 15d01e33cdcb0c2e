//! The passes, in order.

use crate::abi::Abi;
use crate::finish::{CompiledFunction, Finisher, Finishing};
use crate::flow::dominators::Dominators;
use crate::flow::{divergence, shape, whole_quads};
use crate::forms::Scalar;
use crate::lower::{Input, Lowering};
use crate::pass::{Pass, Runner};
use crate::registers::{Allocation, Allocator};
use crate::scalar::{
    Numbering, combine, dpp, frame, hoist, loads, merge, prune::Pruner, sink, whole_wave,
};
use crate::select::Selection;
use crate::{Options, PassTimer, RegisterLimits, Result, machine};
use texelc_ir as ir;
use texelc_isa::{Feature, Generation};

/// Every pass's buffers, which are kept from one function to the next.
#[derive(Default)]
pub struct Context {
    pub timer: PassTimer,
    /// The listings that [`Options::print_after`] asks for, also of a function that then fails.
    pub trace: String,
    lowering: Lowering,
    numbering: Numbering,
    dominators: Dominators,
    pruner: Pruner,
    scalar: Scalar,
    selection: Selection,
    machine: machine::Function,
    allocator: Allocator,
    finisher: Finisher,
}

impl Context {
    pub fn compile_function(
        &mut self,
        module: &ir::Module,
        function: &ir::Function,
        options: &Options,
    ) -> Result<CompiledFunction> {
        self.passes(module, function, options).map_err(|error| error.or_at(function.offset))
    }

    fn passes(
        &mut self,
        module: &ir::Module,
        function: &ir::Function,
        options: &Options,
    ) -> Result<CompiledFunction> {
        let Context {
            timer, trace, lowering, numbering, dominators, pruner, scalar, machine, ..
        } = self;
        timer.start(options.time_passes);
        let abi = Abi::new(module, function, options)?;
        let (info, target) = (&abi.info, abi.info.target);
        let mut runner = Runner::new(&function.name, options, timer, trace);

        runner.run(Pass::Lower, scalar, |Scalar { graph, .. }| {
            lowering.run(
                Input { module, function, abi: &abi, options },
                numbering,
                dominators,
                graph,
            )
        })?;
        runner.run(Pass::Shape, scalar, |Scalar { graph, layout, .. }| {
            shape::shape(graph, dominators);
            layout.run(graph, dominators);
            Ok(())
        })?;
        runner.run(Pass::Prune, scalar, |Scalar { graph, .. }| {
            pruner.run(graph);
            whole_wave::mark_sections(graph);
            Ok(())
        })?;
        if function.is_raw {
            runner.run(Pass::Number, scalar, |Scalar { graph, layout, .. }| {
                if loads::number_loads(graph, layout, numbering, dominators) {
                    pruner.run_again(graph);
                    whole_wave::mark_sections(graph);
                }
                Ok(())
            })?;
        }
        if frame::has_frame(&scalar.graph) {
            runner.run(Pass::Frame, scalar, |Scalar { graph, layout, .. }| {
                frame::place_slots(graph, layout, numbering, dominators)?;
                pruner.run_again(graph);
                whole_wave::mark_sections(graph);
                Ok(())
            })?;
        }
        runner.run(Pass::Divergence, scalar, |Scalar { graph, layout, flow, .. }| {
            divergence::classify(graph, layout, flow, target);
            Ok(())
        })?;
        runner.run(Pass::Combine, scalar, |Scalar { graph, .. }| {
            combine::combine(graph, target, info.float_mode);
            Ok(())
        })?;
        if function.is_raw {
            runner.run(Pass::Hoist, scalar, |Scalar { graph, layout, .. }| {
                hoist::hoist(graph, layout);
                Ok(())
            })?;
            runner.run(Pass::Sink, scalar, |Scalar { graph, layout, .. }| {
                sink::sink(graph, layout);
                Ok(())
            })?;
        }
        runner.run(Pass::Merge, scalar, |Scalar { graph, .. }| {
            merge::merge_accesses(graph);
            Ok(())
        })?;
        runner.run(
            Pass::Masks,
            scalar,
            |Scalar { graph, layout, flow, masks, whole_quad_end }| {
                masks.run(graph, layout, flow);
                *whole_quad_end = whole_quads::plan(graph, masks);
                Ok(())
            },
        )?;
        runner.run(Pass::Dpp, scalar, |Scalar { graph, masks, whole_quad_end, .. }| {
            dpp::fold_moves(graph, masks, *whole_quad_end, target);
            Ok(())
        })?;
        runner.run(Pass::Select, machine, |machine| {
            self.selection.run(scalar, &abi, options, machine)
        })?;

        let asked = options.register_limits;
        let limits = RegisterLimits {
            sgprs: asked.sgprs.into_iter().chain(info.max_sgprs).min(),
            vgprs: asked.vgprs.into_iter().chain(info.max_vgprs).min(),
        };
        let allocation = Allocation::new(
            machine,
            &mut self.allocator,
            target,
            info.workgroup_size.1,
            limits,
            options,
        );
        allocate(&mut runner, allocation)?;
        abi.check_scratch(machine.resources.scratch_bytes)?;
        let compiled =
            finish(&mut runner, Finishing::new(machine, &mut self.finisher, info, options)?)?;
        let mut warnings = abi.warnings;
        warnings.append(&mut lowering.warnings);
        Ok(CompiledFunction { warnings, ..compiled })
    }
}

/// From machine SSA to registers. Nearly every shader fits at the first attempt.
pub(crate) fn allocate(runner: &mut Runner, mut allocation: Allocation) -> Result<()> {
    let form = &mut allocation;
    runner.run(Pass::DeadCode, form, Allocation::remove_dead_code)?;
    runner.run(Pass::Liveness, form, Allocation::find_liveness)?;
    runner.run(Pass::Schedule, form, Allocation::schedule)?;
    loop {
        runner.run(Pass::Allocate, form, Allocation::assign)?;
        if form.fits() {
            return runner.run(Pass::Settle, form, Allocation::settle);
        }
        runner.run(Pass::Spill, form, Allocation::spill)?;
        runner.run(Pass::DeadCode, form, Allocation::remove_dead_code)?;
        runner.run(Pass::Liveness, form, Allocation::find_liveness)?;
    }
}

/// From registers to bytes. Each pass from the waits on may only add instructions that leave the
/// earlier ones' work intact.
pub(crate) fn finish(runner: &mut Runner, mut finishing: Finishing) -> Result<CompiledFunction> {
    let (target, form) = (finishing.target(), &mut finishing);
    runner.run(Pass::Expand, form, Finishing::expand)?;
    runner.run(Pass::Peephole, form, Finishing::peephole)?;
    runner.run(Pass::Blocks, form, Finishing::simplify_blocks)?;
    if target.has(Feature::Vopd) && target.is_wave32() {
        runner.run(Pass::DualIssue, form, Finishing::pair)?;
    }
    runner.run(Pass::Branches, form, Finishing::place_branches)?;
    runner.run(Pass::Waits, form, Finishing::insert_waits)?;
    runner.run(Pass::Hazards, form, Finishing::cure_hazards)?;
    if target.generation() >= Generation::Gfx10 {
        runner.run(Pass::Clauses, form, Finishing::form_clauses)?;
    }
    if target.generation() >= Generation::Gfx11 {
        runner.run(Pass::Delays, form, Finishing::insert_delays)?;
    }
    runner.run(Pass::Encode, form, Finishing::encode)?;
    Ok(finishing.into_compiled())
}
