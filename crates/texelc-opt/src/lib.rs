//! Turns IR as a front end makes it, with calls and variables in memory, into IR that is fit for
//! the code generator. Every pass is near-linear, and the passes run a bounded number of times.
//!
//! IR that has been through an optimizer is left exactly as it is: a function is touched only if it
//! is a kernel, calls another, has a variable that can be promoted, or needs something expanded.

#![warn(missing_docs)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod addresses;
mod branches;
mod dead;
mod effects;
mod expand;
mod fold;
mod inline;
mod join;
mod loops;
mod origins;
mod promote;
mod rotate;
mod simplify;
mod sink;
mod spaces;
mod unroll;
mod unwritten;
mod widen;

use dead::Rarities;
use texelc_ir::{CallConv, Error, Function, FunctionBuilder, Module, Spares};

/// How often promoting one variable may free the next, as when one holds another's address.
const PROMOTION_ROUNDS: usize = 4;
/// How deep a nest of loops is unrolled.
const UNROLL_ROUNDS: usize = 4;
/// The buffers of a function with more instructions are freed.
const MOST_KEPT: usize = 1 << 14;

/// What [`optimize`] may do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The IR is known to come straight from a front end, so every function is optimized.
    pub is_raw: bool,
    /// Does only what the code generator needs.
    pub is_minimal: bool,
    /// Runs the IR's checker on the result.
    pub checks: bool,
    /// In a module that has a kernel, drops all callable functions.
    pub keeps_only_kernels: bool,
    /// The bits of the constant that a global access adds to its address.
    pub offset_bits: u32,
    /// A global access may have any address.
    pub takes_unaligned: bool,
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
    /// Finds the memory that flat pointers lead into.
    Spaces,
    /// Writes out long copies, reductions over a wave and `bfloat` arithmetic.
    Expand,
    /// Moves a loop's test to its end.
    Rotate,
    /// Repeats the body of a short loop.
    Widen,
    /// Marks the loads of memory that a kernel has not written.
    Unwritten,
    /// Splits a kernel's addresses into a uniform base, an offset and a constant.
    Addresses,
    /// Joins accesses of bytes and halves into words.
    Join,
}

/// The passes' buffers. They make the next function quicker, and change no result.
#[derive(Default)]
pub struct Memory {
    promote: promote::Buffers,
    simplify: simplify::Buffers,
    dead: dead::Buffers,
    branches: Vec<u32>,
    sink: sink::Buffers,
}

struct Optimizer<'a, 'm> {
    b: FunctionBuilder<'m>,
    memory: &'a mut Memory,
    options: Options,
    /// How many instructions unrolling may still add.
    growth: usize,
    rarities: Rarities,
}

impl<'a, 'm> Optimizer<'a, 'm> {
    fn new(b: FunctionBuilder<'m>, memory: &'a mut Memory, options: Options) -> Self {
        Self { b, memory, options, growth: unroll::GROWTH, rarities: Rarities::ALL }
    }

    /// Whether the pass has changed anything that could help another.
    fn run(&mut self, pass: Pass) -> bool {
        let has_changed = self.dispatch(pass);
        if has_changed {
            self.rarities = Rarities::ALL;
        }
        has_changed
    }

    fn dispatch(&mut self, pass: Pass) -> bool {
        let (b, memory) = (&mut self.b, &mut *self.memory);
        match pass {
            Pass::Promote | Pass::PromoteArrays if !self.rarities.allocas => false,
            Pass::Expand if !self.rarities.unexpanded && !b.module.names_bfloat => false,
            Pass::Promote => promote::promote(b, &mut memory.promote, false),
            Pass::PromoteArrays => promote::promote(b, &mut memory.promote, true),
            Pass::Simplify => simplify::simplify(b, &mut memory.simplify),
            Pass::Dead => {
                self.rarities = dead::remove_dead(b, &mut memory.dead);
                false
            }
            Pass::Branches => branches::simplify_branches(b, &mut memory.branches),
            Pass::Unroll => unroll::unroll(b, &mut self.growth),
            Pass::Sink => sink::sink(b, &mut memory.sink),
            Pass::Spaces => spaces::infer_spaces(b),
            Pass::Expand => expand::expand(b),
            Pass::Rotate => rotate::rotate(b),
            Pass::Widen => widen::widen(b, &mut self.growth),
            Pass::Join => join::join_short_accesses(b),
            Pass::Unwritten => unwritten::mark_unwritten(b),
            Pass::Addresses => addresses::shape_addresses(b, self.options.offset_bits),
        }
    }

    fn tidy(&mut self) {
        let has_lost_loop = self.run(Pass::Simplify);
        self.run(Pass::Dead);
        self.run(Pass::Branches);
        // What joined blocks have in common is left to the code generator, which numbers values too.
        if has_lost_loop {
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

    /// What the code generator cannot do without.
    fn legalize(&mut self) -> bool {
        let has_spaces = self.run(Pass::Spaces);
        if has_spaces {
            self.run(Pass::Dead);
        }
        self.run(Pass::Expand) | has_spaces
    }

    fn finish(self) -> Result<Function, Error> {
        if self.b.inst_count() > MOST_KEPT {
            *self.memory = Memory::default();
        }
        let checks = self.options.checks || cfg!(debug_assertions);
        let finished = if checks { self.b.finish() } else { self.b.finish_trusted() };
        let mut function = finished.map_err(|error| Error {
            message: format!("internal compiler error in the optimizer: {}", error.message),
            help: Some("this is a bug in texelc; please report it with the input".into()),
            ..error
        })?;
        function.is_raw = true;
        Ok(function)
    }

    /// False if the function is best left as it was.
    fn run_all(&mut self, has_calls: bool) -> bool {
        let Options { is_raw, is_minimal, .. } = self.options;
        let is_kernel = self.b.header().call_conv == CallConv::Kernel;
        if is_minimal && !is_raw || !(self.run(Pass::Promote) || has_calls || is_raw || is_kernel) {
            if has_calls {
                self.run(Pass::Dead);
            }
            return self.legalize() || has_calls;
        }
        self.tidy();
        self.promote_all(Pass::Promote);
        if self.legalize() {
            self.tidy();
        }
        if is_minimal {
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
        if is_kernel {
            if self.run(Pass::Rotate) {
                self.tidy();
            }
            if self.run(Pass::Widen) {
                self.run(Pass::Dead);
            }
            self.run(Pass::Unwritten);
            self.run(Pass::Addresses);
            if self.options.takes_unaligned {
                self.run(Pass::Join);
            }
            self.run(Pass::Dead);
        }
        true
    }
}

/// Inlines every call, drops the functions that were only there to be called, and optimizes the
/// rest. Recursion, and inlining past the limit, are errors.
pub fn optimize(
    module: &mut Module,
    spares: &mut Spares,
    memory: &mut Memory,
    options: Options,
) -> Result<(), Error> {
    transform(module, spares, memory, options, |optimizer, has_calls| optimizer.run_all(has_calls))
}

/// Optimizes and finishes a [checked](FunctionBuilder::checked) function without calls, which a
/// front end has just made.
pub fn optimize_draft(
    b: FunctionBuilder,
    memory: &mut Memory,
    options: Options,
) -> Result<Function, Error> {
    let mut optimizer = Optimizer::new(b, memory, Options { is_raw: true, ..options });
    optimizer.run_all(false);
    optimizer.finish()
}

/// Inlines, and then runs just these passes on every function.
pub fn run_passes(module: &mut Module, passes: &[Pass], options: Options) -> Result<(), Error> {
    transform(module, &mut Spares::default(), &mut Memory::default(), options, |optimizer, _| {
        for &pass in passes {
            optimizer.run(pass);
        }
        true
    })
}

fn transform(
    module: &mut Module,
    spares: &mut Spares,
    memory: &mut Memory,
    options: Options,
    run: impl Fn(&mut Optimizer, bool) -> bool,
) -> Result<(), Error> {
    let is_kernel = |function: &Function| function.call_conv == CallConv::Kernel;
    let takes_all = options.is_raw || module.names_bfloat;
    let may_gain = |function: &Function| {
        let has_rare_op = || function.insts.iter().any(|inst| inst.op.is_rare());
        takes_all || is_kernel(function) || function.may_have_rare_ops && has_rare_op()
    };
    let may_gain: Vec<bool> = module.functions.iter().map(may_gain).collect();
    if !may_gain.contains(&true) {
        return Ok(());
    }
    let keeps_only_kernels = options.keeps_only_kernels && module.functions.iter().any(is_kernel);
    let calls = inline::CallGraph::new(module, &may_gain, keeps_only_kernels)?;
    let mut functions = std::mem::take(&mut module.functions);
    for index in (0..functions.len()).filter(|&index| calls.is_kept(index)) {
        let function = inline::take_or_copy(&mut functions[index]);
        if !may_gain[index] {
            module.functions.push(function);
            continue;
        }
        let has_calls = calls.has_calls(index);
        let is_sure = options.is_raw || has_calls || is_kernel(&function) && !options.is_minimal;
        let original = (!is_sure).then(|| function.clone());
        let rarities = if function.may_have_rare_ops { Rarities::ALL } else { Rarities::default() };
        let mut b = FunctionBuilder::edit(module, spares, function);
        if has_calls {
            inline::inline(&mut b, &functions);
        }
        let mut optimizer = Optimizer { rarities, ..Optimizer::new(b, memory, options) };
        let function = match (run(&mut optimizer, has_calls), original) {
            (false, Some(original)) => original,
            _ => optimizer.finish()?,
        };
        module.functions.push(function);
    }
    Ok(())
}
