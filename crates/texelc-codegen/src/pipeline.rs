//! The passes, in order.

use crate::abi::Abi;
use crate::finish::{CompiledFunction, Finisher};
use crate::flow::dominators::Dominators;
use crate::flow::{divergence, shape, whole_quads};
use crate::forms::Scalar;
use crate::lower::{Input, Lowering};
use crate::pass::{Pass, Runner};
use crate::registers::Allocator;
use crate::scalar::{
    Numbering, combine, frame, hoist, loads, merge, prune::Pruner, sink, whole_wave,
};
use crate::select::Selection;
use crate::{Options, PassTimer, Result, machine};
use texelc_ir as ir;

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
        let mut runner = Runner { function_name: &function.name, options, timer, trace };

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
        runner.run(Pass::Select, machine, |machine| {
            self.selection.run(scalar, &abi, options, machine)
        })?;

        let mut options = *options;
        let limits = &mut options.register_limits;
        limits.sgprs = limits.sgprs.into_iter().chain(info.max_sgprs).min();
        limits.vgprs = limits.vgprs.into_iter().chain(info.max_vgprs).min();
        self.allocator.run(machine, target, info.workgroup_size.1, &options, runner.timer)?;
        abi.check_scratch(machine.resources.scratch_bytes)?;
        let compiled = self.finisher.run(machine, info, &options, runner.timer)?;
        let mut warnings = abi.warnings;
        warnings.append(&mut lowering.warnings);
        Ok(CompiledFunction { warnings, ..compiled })
    }
}
