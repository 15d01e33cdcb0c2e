//! Finds the loops and how they nest, those with several entries included (Havlak, TOPLAS 1997).

use super::graph::Block;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub header: usize,
    pub parent: Option<usize>,
    /// 1 for a loop that lies in no other.
    pub depth: u32,
}

/// For each reached block, the range of preorder numbers that it and its descendants have.
fn number(blocks: &[Block]) -> (Vec<std::ops::Range<usize>>, Vec<usize>) {
    let (mut spans, mut preorder) = (vec![0..0; blocks.len()], Vec::new());
    let mut stack = Vec::from_iter((!blocks.is_empty()).then_some((0, false)));
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            spans[block].end = preorder.len();
        } else if spans[block].is_empty() {
            spans[block] = preorder.len()..usize::MAX;
            preorder.push(block);
            stack.push((block, true));
            stack.extend(
                blocks[block].taken.into_iter().chain(blocks[block].next).map(|next| (next, false)),
            );
        }
    }
    (spans, preorder)
}

/// The header of the outermost loop so far that holds `block`, or else the block.
fn outermost(merged: &mut [usize], mut block: usize) -> usize {
    while merged[block] != block {
        merged[block] = merged[merged[block]];
        block = merged[block];
    }
    block
}

/// Also sets each block's loop.
pub(super) fn find(blocks: &mut [Block]) -> Vec<Loop> {
    let (spans, preorder) = number(blocks);
    let mut merged: Vec<usize> = (0..blocks.len()).collect();
    // For each block the header of its loop; for a header, that of the loop around its own.
    let (mut around, mut headers) = (vec![None; blocks.len()], Vec::new());
    for &header in preorder.iter().rev() {
        let is_below = |block: &usize| spans[header].contains(&spans[*block].start);
        let mut work: Vec<usize> =
            blocks[header].predecessors.iter().copied().filter(is_below).collect();
        headers.extend(work.first().map(|_| header));
        while let Some(block) = work.pop() {
            let block = outermost(&mut merged, block);
            if block != header {
                (merged[block], around[block]) = (header, Some(header));
                work.extend(blocks[block].predecessors.iter().copied().filter(is_below));
            }
        }
    }
    headers.sort_unstable();
    let loop_of = |header: usize| headers.binary_search(&header).ok();
    let new = |&header: &usize| Loop { header, parent: around[header].and_then(loop_of), depth: 1 };
    let mut loops: Vec<Loop> = headers.iter().map(new).collect();
    for &block in &preorder {
        blocks[block].in_loop = loop_of(block).or(around[block].and_then(loop_of));
        if let Some(own) = loop_of(block) {
            loops[own].depth += loops[own].parent.map_or(0, |parent| loops[parent].depth);
        }
    }
    loops
}
