//! What can be told of a function without running it: its control flow, its live registers, and
//! the findings of `check` on every path.

mod graph;
mod live;
mod loops;
mod paths;

pub use self::graph::Block;
pub use self::live::Live;
pub use self::loops::Loop;
pub use self::paths::Breach;
use super::program::{Action, Program};

/// Blocks name steps, and loops name blocks, by their positions here.
pub struct Survey {
    pub steps: Vec<SurveyedStep>,
    /// In the order of the code. The first is the entry.
    pub blocks: Vec<Block>,
    /// In the order of their headers.
    pub loops: Vec<Loop>,
    /// In the order of the code.
    pub breaches: Vec<Breach>,
    /// False if the paths were too many to follow them all.
    pub is_complete: bool,
}

pub struct SurveyedStep {
    pub offset: u32,
    pub size: u32,
    /// The decoder does not know it, so it counts as an `s_nop`.
    pub is_unknown: bool,
    /// Those before it, or those after it with its results: of each kind, the more.
    pub live: Live,
}

impl Program {
    pub fn survey(&self) -> Survey {
        let mut blocks = graph::blocks(self);
        let loops = loops::find(&mut blocks);
        let (breaches, is_complete) = paths::check(self, &blocks);
        let steps = self.steps.iter().zip(live::at_each_step(self, &blocks)).map(|(step, live)| {
            let is_unknown = matches!(step.action, Action::Unknown);
            SurveyedStep { offset: step.offset, size: step.size, is_unknown, live }
        });
        Survey { steps: steps.collect(), blocks, loops, breaches, is_complete }
    }
}
