//! Which inputs decide a branch: a backward slice through steps, phis, LDS and scratch memory.

use super::program::{Action, Address, Exit, Program, Slot};
use crate::seeded::Space;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A slice ends after this many slots, so that its cost does not grow with the function.
const MAX_SLOTS: usize = 1500;

/// What a branch depends on, the nearest first.
#[derive(Default)]
pub struct Influences {
    /// The parameters, and the results of reads.
    pub sites: Vec<Slot>,
    /// The constants met on the way, each with whether a float operation takes it.
    pub constants: Vec<(u32, bool)>,
}

pub struct Slicer<'a> {
    program: &'a Program,
    /// The step that computes a slot.
    makers: FxHashMap<Slot, usize>,
    /// For a phi: its sources, and the conditions that choose among them. For a load from an alloca:
    /// what is stored there.
    sources: FxHashMap<Slot, Vec<Slot>>,
    constants: FxHashMap<Slot, u64>,
    /// All that is stored to LDS, and all that is stored to scratch memory.
    stored: FxHashMap<Space, Vec<Slot>>,
}

impl<'a> Slicer<'a> {
    pub fn new(program: &'a Program) -> Self {
        let constants = program.constants.iter().map(|&(slot, word)| (slot, word.bits)).collect();
        let mut slicer = Self {
            program,
            makers: Default::default(),
            sources: Default::default(),
            constants,
            stored: Default::default(),
        };
        for (index, step) in program.steps.iter().enumerate() {
            slicer.makers.extend(step.outputs.iter().map(|&slot| (slot, index)));
            if let Action::Store(Address::Pointer(space), _)
            | Action::Atomic(Address::Pointer(space), ..) = step.action
                && space != Space::Global
            {
                slicer.stored.entry(space).or_default().extend(&step.inputs[1..]);
            }
        }
        for &(from, to) in &program.through_stack {
            slicer.sources.entry(to).or_default().push(from);
        }
        // The condition of each block's own branch, or else of one that leads to it.
        let mut deciders: Vec<Option<Slot>> =
            (0..program.blocks.len()).map(|block| program.condition(block)).collect();
        for visit in &program.order {
            let super::order::Visit::Block(block) = *visit else { continue };
            let decider = deciders[block as usize];
            for edge in &program.blocks[block as usize].edges {
                deciders[edge.to as usize] = deciders[edge.to as usize].or(decider);
                for &(phi, source) in &edge.moves {
                    slicer
                        .sources
                        .entry(phi)
                        .or_default()
                        .extend([source].into_iter().chain(decider));
                }
            }
        }
        slicer
    }

    /// What the branch at the end of `block` depends on.
    pub fn influences(&self, block: usize) -> Influences {
        let (mut found, mut seen) = (Influences::default(), FxHashSet::default());
        let mut pending: VecDeque<(Slot, bool)> =
            self.program.condition(block).map(|slot| (slot, false)).into_iter().collect();
        if let Exit::Branch(_, cases) = &self.program.blocks[block].exit {
            found.constants.extend(cases.iter().map(|&case| (case as u32, false)));
        }
        let mut spaces = Vec::new();
        while let Some((slot, is_float)) = pending.pop_front().filter(|_| seen.len() < MAX_SLOTS) {
            if !seen.insert(slot) {
                continue;
            }
            let plain = |slot: &Slot| (*slot, false);
            match (self.constants.get(&slot), self.sources.get(&slot), self.makers.get(&slot)) {
                (Some(&bits), ..) => found.constants.push((bits as u32, is_float)),
                (_, Some(sources), _) => pending.extend(sources.iter().map(plain)),
                (.., Some(&index)) => {
                    let step = &self.program.steps[index];
                    match step.action {
                        Action::Pure(pure) => pending.extend(
                            step.inputs
                                .iter()
                                .enumerate()
                                .map(|(at, &slot)| (slot, pure.floats >> at & 1 != 0)),
                        ),
                        Action::Cross(_) => pending.extend(step.inputs.iter().map(plain)),
                        Action::Load(Address::Pointer(space), _)
                        | Action::Atomic(Address::Pointer(space), ..)
                            if !spaces.contains(&space) =>
                        {
                            spaces.push(space);
                            found.sites.push(slot);
                            pending.extend(
                                self.stored
                                    .get(&space)
                                    .into_iter()
                                    .flatten()
                                    .take(MAX_SLOTS)
                                    .map(plain),
                            );
                        }
                        _ => found.sites.push(slot),
                    }
                }
                _ => found.sites.push(slot),
            }
        }
        found
    }
}

impl Program {
    /// What a block's branch tests, if it has a choice.
    fn condition(&self, block: usize) -> Option<Slot> {
        match &self.blocks[block].exit {
            Exit::Branch(slot, cases) if !cases.is_empty() => Some(*slot),
            _ => None,
        }
    }

    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.blocks[block].edges.iter().map(|edge| edge.to as usize)
    }
}
