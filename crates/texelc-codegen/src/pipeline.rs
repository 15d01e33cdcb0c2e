//! The passes, in order.
//!
//! Several small functions go through them together, a stage at a time. The code of one stage fits in
//! a core's cache and branch predictor, and that of all does not.

use crate::abi::{Abi, FeatureLists};
use crate::finish::{CompiledFunction, Finisher, Finishing};
use crate::flow::dominators::Dominators;
use crate::flow::{divergence, shape, whole_quads};
use crate::forms::Scalar;
use crate::lower::Lowering;
use crate::pass::{Pass, Runner};
use crate::registers::{Allocation, Allocator};
use crate::scalar::{
    Numbering, combine, dpp, frame, hoist, loads, merge, prune::Pruner, sink, whole_wave,
};
use crate::select::Selection;
use crate::{Options, PassTimer, RegisterLimits, Result, machine};
use texelc_ir as ir;
use texelc_isa::{Feature, Generation};

/// A function with more IR instructions frees each stage's buffers for the next stage to use. Fresh
/// memory costs more than growing them again.
const LARGE: usize = 3000;

/// A function to compile.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub module: &'a ir::Module,
    pub function: &'a ir::Function,
    pub options: &'a Options,
}

pub struct Outcome {
    pub result: Result<CompiledFunction>,
    /// The listings that [`Options::print_after`] asks for, also of a function that then fails.
    pub trace: String,
    pub timer: PassTimer,
}

/// Every buffer, which is kept from one call to the next.
#[derive(Default)]
pub struct Context {
    passes: Passes,
    /// For each function of a call.
    functions: Vec<machine::Function>,
}

/// What the passes need only while they run.
#[derive(Default)]
struct Passes {
    feature_lists: FeatureLists,
    scalar: Scalar,
    lowering: Lowering,
    numbering: Numbering,
    dominators: Dominators,
    pruner: Pruner,
    merging: merge::Merging,
    selection: Selection,
    allocator: Allocator,
    finisher: Finisher,
}

/// A function between two stages.
struct Work<'a> {
    job: Job<'a>,
    abi: Abi,
    machine: &'a mut machine::Function,
}

impl Job<'_> {
    fn is_large(self) -> bool {
        self.function.insts.len() > LARGE
    }
}

impl Context {
    /// Gives an outcome for each job, which does not depend on the other jobs.
    pub fn compile<'a>(&'a mut self, jobs: &[&Job<'a>]) -> Vec<Outcome> {
        self.functions.resize_with(self.functions.len().max(jobs.len()), Default::default);
        let start = |(&&job, machine): (&&Job<'a>, _)| {
            let Job { module, function, options } = job;
            let mut runner = Runner::new(&function.name, options);
            runner.timer.start(options.time_passes);
            let work = Abi::with_lists(module, function, options, &mut self.passes.feature_lists)
                .map(|abi| Work { job, abi, machine });
            runner.timer.lap(Pass::Lower.name());
            (runner, work)
        };
        let mut all: Vec<_> = jobs.iter().zip(&mut self.functions).map(start).collect();
        for stage in [Passes::translate, Passes::allocate] {
            for (runner, result) in &mut all {
                let Ok(work) = result else { continue };
                runner.timer.start(work.job.options.time_passes);
                if let Err(error) = stage(&mut self.passes, runner, work) {
                    *result = Err(error);
                }
            }
        }
        let finish = |((mut runner, work), job): ((Runner, Result<Work>), &&Job)| {
            runner.timer.start(job.options.time_passes);
            let result = work.and_then(|work| self.passes.finish(&mut runner, work));
            let result = result.map_err(|error| error.or_at(job.function.offset));
            Outcome { result, trace: runner.trace, timer: runner.timer }
        };
        all.into_iter().zip(jobs).map(finish).collect()
    }
}

impl Passes {
    /// From IR to machine SSA. As one stage, it needs one graph for all functions.
    fn translate(&mut self, runner: &mut Runner, work: &mut Work) -> Result<()> {
        self.lower(runner, work)?;
        self.improve(runner, work)?;
        self.select(runner, work)
    }

    fn lower(&mut self, runner: &mut Runner, work: &mut Work) -> Result<()> {
        let Passes { scalar, lowering, numbering, dominators, .. } = self;
        let Work { job, abi, .. } = work;
        runner.run(Pass::Lower, scalar, |Scalar { graph, .. }| {
            lowering.run(*job, abi, numbering, dominators, graph)
        })?;
        abi.warnings.append(&mut lowering.warnings);
        Ok(())
    }

    /// The passes on scalar SSA.
    fn improve(&mut self, runner: &mut Runner, work: &mut Work) -> Result<()> {
        let Passes { scalar, numbering, dominators, pruner, merging, .. } = self;
        let (function, info) = (work.job.function, &work.abi.info);
        let target = info.target;
        runner.run(Pass::Shape, scalar, |Scalar { graph, layout, .. }| {
            shape::shape(graph, dominators)?;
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
            divergence::classify(graph, layout, flow, target)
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
            merge::merge_accesses(graph, merging, target);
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
        if work.job.is_large() {
            (self.lowering, self.numbering, self.dominators) = Default::default();
        }
        Ok(())
    }

    fn select(&mut self, runner: &mut Runner, work: &mut Work) -> Result<()> {
        let Work { job, abi, machine } = work;
        runner.run(Pass::Select, *machine, |machine| {
            self.selection.run(&self.scalar, abi, job.options, machine)
        })?;
        if job.is_large() {
            (self.selection, self.scalar) = Default::default();
        }
        Ok(())
    }

    fn allocate(&mut self, runner: &mut Runner, work: &mut Work) -> Result<()> {
        let (options, info, machine) = (work.job.options, &work.abi.info, &mut *work.machine);
        let asked = options.register_limits;
        let limits = RegisterLimits {
            sgprs: asked.sgprs.into_iter().chain(info.max_sgprs).min(),
            vgprs: asked.vgprs.into_iter().chain(info.max_vgprs).min(),
        };
        let allocation = Allocation::new(
            machine,
            &mut self.allocator,
            info.target,
            info.workgroup_size.1,
            limits,
            options,
        );
        allocate(runner, allocation)?;
        if work.job.is_large() {
            (self.allocator, machine.spare_insts) = Default::default();
        }
        work.abi.check_scratch(machine.resources.scratch_bytes)
    }

    fn finish(&mut self, runner: &mut Runner, work: Work) -> Result<CompiledFunction> {
        let Work { job, abi, machine } = work;
        let finishing = Finishing::new(machine, &mut self.finisher, &abi.info, job.options)?;
        let compiled = finish(runner, finishing)?;
        if job.is_large() {
            (self.finisher, *machine) = Default::default();
        }
        Ok(CompiledFunction { warnings: abi.warnings, ..compiled })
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
