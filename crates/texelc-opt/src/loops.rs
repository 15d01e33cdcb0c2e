//! The natural loops of a function, and how they nest.

use texelc_ir::{BlockId, EntityRef, Flow, FunctionBuilder};

/// Loops that lie deeper are taken as part of those around them, which keeps the passes linear.
const MAX_DEPTH: u32 = 16;

#[derive(Clone, Copy)]
pub struct Loop {
    pub header: BlockId,
    /// The only block outside that leads to the header, and the only one inside.
    pub edges: Option<(BlockId, BlockId)>,
    pub outer: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

pub struct Loops {
    /// Outer loops first.
    pub all: Vec<Loop>,
    innermost: Vec<Option<usize>>,
}

impl Loops {
    pub fn new(b: &FunctionBuilder, flow: &Flow) -> Self {
        let (mut all, mut innermost) = (Vec::<Loop>::new(), vec![None::<usize>; b.block_count()]);
        let mut work = Vec::new();
        for &header in &flow.order {
            let (from, outer) = (flow.predecessors(header), innermost[header.index()]);
            let depth = outer.map_or(1, |outer| all[outer].depth + 1);
            work.extend(
                from.iter().filter(|&&from| flow.dominates(header, from) && depth <= MAX_DEPTH),
            );
            let edges = match (from, &work[..]) {
                (_, []) => continue,
                (&[first, second], &[latch]) => {
                    Some((if latch == first { second } else { first }, latch))
                }
                _ => None,
            };
            let own = Some(all.len());
            all.push(Loop { header, edges, outer, depth });
            innermost[header.index()] = own;
            while let Some(block) = work.pop() {
                if std::mem::replace(&mut innermost[block.index()], own) != own {
                    work.extend(flow.predecessors(block));
                }
            }
        }
        Loops { all, innermost }
    }

    pub fn around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[block.index()], |&inner| self.all[inner].outer)
    }

    pub fn holds(&self, index: usize, block: BlockId) -> bool {
        self.around(block).any(|own| own == index)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost[block.index()].map_or(0, |index| self.all[index].depth)
    }

    /// The loop that `block` starts.
    pub fn headed_by(&self, block: BlockId) -> Option<usize> {
        self.innermost[block.index()].filter(|&index| self.all[index].header == block)
    }
}
