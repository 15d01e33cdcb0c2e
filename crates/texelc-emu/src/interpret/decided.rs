//! Finds the blocks that a compiler may take out of their loop, by proving that a branch goes one way.
//!
//! In `loop { if x { b = ballot; if y < 0u { continue } break } }`, the ballot sees the lanes of one
//! round. Once a compiler drops the dead edge, it lies after the loop and sees those of all rounds.
//! Both are right. Any edge that a run has not taken may be such a one.

use super::order::{Visit, sweep};
use super::program::{Block, Program};
use rustc_hash::FxHashSet;

/// Edges, each as its two blocks.
pub type Edges = FxHashSet<(u32, u32)>;

/// For each block, whether only edges that are not `taken` keep it in one of its loops.
pub fn loose_blocks(program: &Program, taken: &Edges) -> Vec<bool> {
    let successors = |(from, block): (u32, &Block)| {
        block.edges.iter().map(|edge| edge.to).filter(|&to| taken.contains(&(from, to))).collect()
    };
    let decided = sweep(&(0..).zip(&program.blocks).map(successors).collect::<Vec<_>>());
    let mut places = vec![usize::MAX; program.blocks.len()];
    // For each head of a loop that remains, that loop's places.
    let mut loops = vec![None; program.blocks.len()];
    for (place, &visit) in decided.iter().enumerate() {
        match visit {
            Visit::Block(block) => places[block as usize] = place,
            Visit::Repeat { head, position } => {
                loops[head as usize] = Some(position as usize..place)
            }
        }
    }
    let mut is_loose = vec![false; program.blocks.len()];
    for (end, &visit) in program.order.iter().enumerate() {
        let Visit::Repeat { head, position } = visit else { continue };
        let Some(remaining) = &loops[head as usize] else { continue };
        for &visit in &program.order[position as usize..end] {
            if let Visit::Block(block) = visit {
                is_loose[block as usize] |= !remaining.contains(&places[block as usize]);
            }
        }
    }
    is_loose
}
