//! The order in which a wave visits blocks, which decides where lanes that diverged meet again.
//!
//! It is a weak topological order (Bourdoncle, "Efficient chaotic iteration strategies with widenings", 1993):
//! every cycle is one contiguous run, and an edge that goes backwards goes to the head of a run around it.
//! Sweeping it, and repeating a run while lanes wait at its head, reconverges lanes as early as possible.

/// One step of the sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// Run this block for the lanes that wait at it.
    Block(u32),
    /// The end of a cycle: go back to `position` if lanes wait at `head`.
    Repeat { head: u32, position: u32 },
}

enum Task {
    Place(Vec<u32>),
    Close { head: u32, position: u32 },
}

/// Orders the blocks that block 0 reaches.
pub fn sweep(successors: &[Vec<u32>]) -> Vec<Visit> {
    let mut finder = Components::new(successors.len());
    let everything: Vec<u32> = (0..successors.len() as u32).collect();
    let mut tasks = Vec::new();
    finder.split(successors, &everything, &[0], &mut tasks);
    let mut order = Vec::new();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Close { head, position } => order.push(Visit::Repeat { head, position }),
            Task::Place(blocks) => {
                let (head, body) = (blocks[0], &blocks[1..]);
                let next = &successors[head as usize];
                if !body.is_empty() || next.contains(&head) {
                    let position = order.len() as u32;
                    tasks.push(Task::Close { head, position });
                    finder.split(successors, body, next, &mut tasks);
                }
                order.push(Visit::Block(head));
            }
        }
    }
    order
}

const OUTSIDE: u32 = u32::MAX;
const UNSEEN: u32 = u32::MAX - 1;

/// Tarjan's strongly connected components, without recursion.
struct Components {
    /// A block's position on the stack of open blocks, `UNSEEN` or `OUTSIDE`.
    position: Vec<u32>,
}

impl Components {
    fn new(blocks: usize) -> Self {
        Self { position: vec![OUTSIDE; blocks] }
    }

    /// Pushes the components of `members` that `roots` reach, the last to run first. Each starts with its head.
    fn split(
        &mut self,
        successors: &[Vec<u32>],
        members: &[u32],
        roots: &[u32],
        tasks: &mut Vec<Task>,
    ) {
        for &block in members {
            self.position[block as usize] = UNSEEN;
        }
        let mut open: Vec<u32> = Vec::new();
        // The edges still to follow and the lowest open position reached, with a frame for the roots below.
        let mut path = vec![(roots, OUTSIDE, OUTSIDE)];
        while let Some((edges, start, low)) = path.last_mut() {
            if let Some((&next, rest)) = edges.split_last() {
                *edges = rest;
                match self.position[next as usize] {
                    UNSEEN => {
                        let position = open.len() as u32;
                        self.position[next as usize] = position;
                        open.push(next);
                        path.push((&successors[next as usize], position, position));
                    }
                    position => *low = position.min(*low),
                }
                continue;
            }
            let (start, low) = (*start, *low);
            path.pop();
            let Some(parent) = path.last_mut() else { break };
            if low == start {
                let component = open.split_off(start as usize);
                for &block in &component {
                    self.position[block as usize] = OUTSIDE;
                }
                tasks.push(Task::Place(component));
            } else {
                parent.2 = parent.2.min(low);
            }
        }
        for &block in members {
            self.position[block as usize] = OUTSIDE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Visit::{Block, Repeat};
    use super::*;

    #[test]
    fn both_arms_come_before_their_join() {
        let order = sweep(&[vec![2, 3], vec![], vec![1], vec![1]]);
        assert_eq!(order, [Block(0), Block(2), Block(3), Block(1)]);
    }

    #[test]
    fn an_exit_waits_until_nested_loops_end() {
        let order = sweep(&[vec![1], vec![4, 2], vec![2, 3], vec![1], vec![]]);
        let (inner, outer) = (Repeat { head: 2, position: 2 }, Repeat { head: 1, position: 1 });
        assert_eq!(order, [Block(0), Block(1), Block(2), inner, Block(3), outer, Block(4)]);
    }

    #[test]
    fn a_cycle_with_two_entries_is_one_run() {
        let order = sweep(&[vec![1, 2], vec![2], vec![1, 3], vec![]]);
        assert_eq!(
            order,
            [Block(0), Block(2), Block(1), Repeat { head: 2, position: 1 }, Block(3)]
        );
    }
}
