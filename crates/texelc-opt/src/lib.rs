//! Turns IR as a front end makes it, with calls and variables in memory, into IR that is fit for
//! the code generator. Every pass is near-linear, and the passes run a bounded number of times.
//!
//! IR that has been through an optimizer is left exactly as it is: a function is touched only if it
//! calls another or has a variable that can be promoted.

#![warn(missing_docs)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod branches;
mod dead;
mod effects;
mod fold;
mod inline;
mod promote;
mod simplify;
mod sink;
mod unroll;

use texelc_ir::{Error, Function, FunctionBuilder, Module, Op};

/// How often promoting one variable may free the next, as when one holds another's address.
const PROMOTION_ROUNDS: usize = 4;
/// How deep a nest of loops is unrolled.
const UNROLL_ROUNDS: usize = 4;

/// What [`optimize`] may do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The IR is known to come straight from a front end, so every function is optimized.
    pub is_raw: bool,
    /// Does only what the code generator needs.
    pub is_minimal: bool,
    /// Runs the IR's checker on the result.
    pub checks: bool,
}

/// A pass over one function. Inlining, which spans functions, comes before them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Splits allocas into scalars, and turns those into values (SROA and mem2reg).
    Promote,
    /// The same, also for small arrays with variable indices, which become selects.
    PromoteArrays,
    /// Propagates constants, applies identities, numbers values and decides branches.
    Simplify,
    /// Removes unused instructions.
    Dead,
    /// Turns small branches into selects, and joins blocks.
    Branches,
    /// Unrolls loops whose number of rounds is known.
    Unroll,
    /// Moves the reading of inputs and constants to where they are first used.
    Sink,
}

struct Optimizer<'m> {
    b: FunctionBuilder<'m>,
    options: Options,
    /// How many instructions unrolling may still add.
    growth: usize,
}

impl Optimizer<'_> {
    /// Whether the pass has changed anything that could help another.
    fn run(&mut self, pass: Pass) -> bool {
        let b = &mut self.b;
        match pass {
            Pass::Promote => promote::promote(b, false),
            Pass::PromoteArrays => promote::promote(b, true),
            Pass::Simplify => simplify::simplify(b),
            Pass::Dead => dead::remove_dead(b),
            Pass::Branches => branches::simplify_branches(b),
            Pass::Unroll => unroll::unroll(b, &mut self.growth),
            Pass::Sink => sink::sink(b),
        }
    }

    fn tidy(&mut self) {
        let has_decided = self.run(Pass::Simplify);
        self.run(Pass::Dead);
        if self.run(Pass::Branches) || has_decided {
            self.run(Pass::Simplify);
            self.run(Pass::Dead);
        }
    }

    fn promote_all(&mut self, pass: Pass) {
        for _ in 0..PROMOTION_ROUNDS {
            if !self.run(pass) {
                break;
            }
            self.tidy();
        }
    }

    /// False if the function is best left as it was.
    fn run_all(&mut self, has_calls: bool) -> bool {
        if self.options.is_minimal && !self.options.is_raw {
            return has_calls;
        }
        if !self.run(Pass::Promote) && !has_calls && !self.options.is_raw {
            return false;
        }
        self.tidy();
        self.promote_all(Pass::Promote);
        if self.options.is_minimal {
            return true;
        }
        for _ in 0..UNROLL_ROUNDS {
            if !self.run(Pass::Unroll) {
                break;
            }
            self.run(Pass::Promote);
            self.tidy();
            self.promote_all(Pass::Promote);
        }
        self.promote_all(Pass::PromoteArrays);
        self.run(Pass::Sink);
        true
    }
}

/// Inlines every call, drops the functions that were only there to be called, and optimizes the
/// rest. Recursion, and inlining past the limit, are errors.
pub fn optimize(module: &mut Module, options: Options) -> Result<(), Error> {
    transform(module, options, |optimizer, has_calls| optimizer.run_all(has_calls))
}

/// Inlines, and then runs just these passes on every function.
pub fn run_passes(module: &mut Module, passes: &[Pass], options: Options) -> Result<(), Error> {
    transform(module, options, |optimizer, _| {
        for &pass in passes {
            optimizer.run(pass);
        }
        true
    })
}

fn transform(
    module: &mut Module,
    options: Options,
    run: impl Fn(&mut Optimizer, bool) -> bool,
) -> Result<(), Error> {
    let may_gain = |function: &Function| {
        let is_work = |op| matches!(op, Op::Alloca { .. } | Op::CallFunction(_));
        options.is_raw || function.insts.iter().any(|inst| is_work(inst.op))
    };
    if !module.functions.iter().any(may_gain) {
        return Ok(());
    }
    let calls = inline::CallGraph::new(module)?;
    let functions = std::mem::take(&mut module.functions);
    for (index, function) in functions.iter().enumerate().filter(|&(index, _)| calls.is_kept(index))
    {
        let mut result = None;
        if may_gain(function) {
            let mut b = FunctionBuilder::edit(module, function.clone());
            let has_calls = calls.has_calls(index);
            if has_calls {
                inline::inline(&mut b, &functions);
            }
            let mut optimizer = Optimizer { b, options, growth: unroll::GROWTH };
            if run(&mut optimizer, has_calls) {
                let checks = options.checks || cfg!(debug_assertions);
                let finished =
                    if checks { optimizer.b.finish() } else { optimizer.b.finish_trusted() };
                result = Some(finished.map_err(|error| Error {
                    message: format!("internal compiler error in the optimizer: {}", error.message),
                    help: Some("this is a bug in texelc; please report it with the input".into()),
                    ..error
                })?);
                result.iter_mut().for_each(|function| function.is_raw = true);
            }
        }
        module.functions.push(result.unwrap_or_else(|| function.clone()));
    }
    Ok(())
}
