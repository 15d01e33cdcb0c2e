//! The passes, in order.

use crate::abi::Abi;
use crate::finish::{CompiledFunction, Finisher};
use crate::flow::{
    self, divergence::Divergence, dominators::Dominators, layout::Layout, masks::Masks,
};
use crate::generic::Translator;
use crate::lower::{Input, Lowering};
use crate::registers::Allocator;
use crate::scalar::{self, Graph, prune::Pruner};
use crate::select::{Plan, Selection};
use crate::{OptLevel, Options, PassTimer, Result, machine};
use texelc_ir as ir;

/// Every pass's buffers, which are kept from one function to the next.
#[derive(Default)]
pub struct Context {
    pub timer: PassTimer,
    translator: Translator,
    lowering: Lowering,
    graph: Graph,
    dominators: Dominators,
    layout: Layout,
    pruner: Pruner,
    divergence: Divergence,
    masks: Masks,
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
        let (timer, graph) = (&mut self.timer, &mut self.graph);
        timer.start(options.time_passes);
        let abi = Abi::new(module, function, options)?;
        let info = abi.info;
        let function = self.translator.translate(module, function, &abi, options)?;
        timer.lap("translate and legalize");
        self.lowering.run(
            Input { module, function, abi: &abi, options },
            &mut self.dominators,
            graph,
        )?;
        timer.lap("lower");
        flow::shape::shape(graph, &mut self.dominators);
        self.layout.run(graph, &mut self.dominators);
        if let Some(&(_, offset)) = graph.allocas.iter().find(|(block, _)| {
            self.layout.places.get(*block as usize).is_some_and(|place| place.in_loop != flow::NONE)
        }) {
            return Err(crate::Error::at(offset, "an alloca inside a loop is not supported")
                .with_remedy("move it to the entry block"));
        }
        timer.lap("shape control flow");
        self.pruner.run(graph);
        timer.lap("prune");
        self.divergence.run(graph, &self.layout, info.target);
        timer.lap("divergence");
        if options.opt_level > OptLevel::O0 {
            scalar::combine::combine(graph, info.target, info.float_mode);
            scalar::merge::merge_accesses(graph);
            timer.lap("combine");
        }
        self.masks.run(graph, &self.layout, &self.divergence);
        let plan = Plan { graph, layout: &self.layout, flow: &self.divergence, masks: &self.masks };
        self.selection.run(plan, &abi, &mut self.machine)?;
        timer.lap("select");

        let mut options = *options;
        let limits = &mut options.register_limits;
        limits.sgprs = limits.sgprs.into_iter().chain(info.max_sgprs).min();
        limits.vgprs = limits.vgprs.into_iter().chain(info.max_vgprs).min();
        self.allocator.run(
            &mut self.machine,
            info.target,
            info.workgroup_size.1,
            &options,
            timer,
        )?;
        abi.check_scratch(self.machine.resources.scratch_bytes)?;
        let compiled = self.finisher.run(&self.machine, &info, &options, timer)?;
        let mut warnings = abi.warnings;
        warnings.append(&mut self.lowering.warnings);
        Ok(CompiledFunction { warnings, ..compiled })
    }
}
