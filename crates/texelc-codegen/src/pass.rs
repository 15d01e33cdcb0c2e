//! The passes by name, and the one wrapper that skips, times, lists and checks them.

use crate::{Error, OptLevel, Options, PassTimer, Result};
use std::fmt;
use std::ops::Range;

macro_rules! passes {
    ($($variant:ident $name:literal $is_optional:literal $job:literal;)*) => {
        /// A step of the compiler. They stand in the order in which they run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass {
            $(#[doc = $job] $variant,)*
        }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$variant,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            pub fn job(self) -> &'static str {
                [$($job,)*][self as usize]
            }

            /// Whether the code is right without it. `-O0` leaves these out.
            pub fn is_optional(self) -> bool {
                [$($is_optional,)*][self as usize]
            }
        }
    };
}

passes! {
    Optimize "optimize" false "calls are inlined, and variables become values";
    Lower "lower" false "IR to scalar SSA";
    Shape "shape" false "regular loops, and the order of the blocks";
    Prune "prune" false "dead nodes go, and uses are counted";
    Number "number" true "a load that repeats an earlier one goes";
    Frame "frame" false "stack slots get addresses";
    Divergence "divergence" false "which values differ between lanes";
    Combine "combine" true "several operations become one instruction";
    Hoist "hoist" true "what a loop does not change moves before it";
    Sink "sink" true "what one side of a branch needs moves there";
    Merge "merge" true "neighbouring loads and stores are joined";
    Masks "masks" false "how each block gets its lanes";
    Dpp "dpp" true "a move between lanes becomes part of its user";
    Select "select" false "scalar SSA to machine SSA";
    DeadCode "dead-code" false "unused instructions go";
    Liveness "liveness" false "where each temporary is used last";
    Schedule "schedule" true "loads move up, and register pressure down";
    Allocate "allocate" false "temporaries get registers";
    Spill "spill" false "if they do not fit, some go to memory, and allocation starts again";
    Settle "settle" false "phis and idle copies go, and the registers are counted";
    Expand "expand" false "to hardware instructions, each in its shortest form";
    Peephole "peephole" true "shorter sequences";
    Blocks "blocks" false "empty blocks and short skips go";
    DualIssue "dual-issue" true "two vector instructions become one";
    Branches "branches" false "exits become branch instructions";
    Waits "waits" false "waits for memory results";
    Hazards "hazards" false "cures for the hardware's hazards";
    Clauses "clauses" true "loads are grouped";
    Delays "delays" true "hints for the issue of dependent instructions";
    Encode "encode" false "instructions become bytes";
}

impl Pass {
    pub fn from_name(name: &str) -> Option<Pass> {
        Pass::ALL.iter().copied().find(|pass| pass.name() == name)
    }

    /// The line above a listing of `subject`.
    pub fn heading(self, subject: impl fmt::Display) -> String {
        format!("== {subject} after {}: {}\n", self.name(), self.job())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassSet(u64);

impl PassSet {
    pub const EMPTY: PassSet = PassSet(0);

    pub fn contains(self, pass: Pass) -> bool {
        self.0 >> pass as u32 & 1 != 0
    }
}

impl FromIterator<Pass> for PassSet {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> PassSet {
        PassSet(passes.into_iter().fold(0, |bits, pass| bits | 1 << pass as u32))
    }
}

/// One of the forms that a function takes on its way, as a pass has left it.
pub(crate) trait Form {
    fn print(&self, after: Pass, out: &mut String) -> fmt::Result;
    fn check(&self, after: Pass) -> Result<()>;
}

/// Runs one function's passes.
pub(crate) struct Runner<'a> {
    function_name: &'a str,
    options: &'a Options,
    pub timer: PassTimer,
    /// The listings that [`Options::print_after`] asks for.
    pub trace: String,
    /// Where the function's last listing lies in the trace.
    last_listing: Range<usize>,
}

impl<'a> Runner<'a> {
    pub fn new(function_name: &'a str, options: &'a Options) -> Self {
        let (timer, trace) = Default::default();
        Runner { function_name, options, timer, trace, last_listing: 0..0 }
    }

    #[inline(always)]
    pub fn run<F: Form>(
        &mut self,
        pass: Pass,
        form: &mut F,
        work: impl FnOnce(&mut F) -> Result<()>,
    ) -> Result<()> {
        let Options { skip, opt_level, print_after, .. } = *self.options;
        if pass.is_optional() && (skip.contains(pass) || opt_level == OptLevel::O0) {
            return Ok(());
        }
        work(form)?;
        self.timer.lap(pass.name());
        if print_after.contains(pass) || self.options.checks() {
            self.inspect(pass, form)
        } else {
            Ok(())
        }
    }

    /// The listing comes first, so that it shows what a failed check speaks of.
    #[cold]
    fn inspect(&mut self, pass: Pass, form: &dyn Form) -> Result<()> {
        if self.options.print_after.contains(pass) {
            let name = texelc_ir::quoted_name(self.function_name);
            self.trace.push_str(&pass.heading(format_args!("@{name}")));
            let start = self.trace.len();
            form.print(pass, &mut self.trace).map_err(Error::internal)?;
            if self.trace[start..] == self.trace[self.last_listing.clone()] {
                self.trace.replace_range(start.., "(unchanged)\n");
            } else {
                self.last_listing = start..self.trace.len();
            }
            self.trace.push('\n');
        }
        if self.options.checks() {
            form.check(pass).map_err(|error| error.after(pass))?;
        }
        self.timer.lap("print and check");
        Ok(())
    }
}
