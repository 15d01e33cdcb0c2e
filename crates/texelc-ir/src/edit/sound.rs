//! Checks a function that is being edited, without laying it out.

use super::{Flow, FunctionBuilder, pool, refill};
use crate::dominators::Subtree;
use crate::{BlockId, EntityRef, Error, InstId};

impl FunctionBuilder<'_> {
    /// Has the effect of [`finish`](Self::finish) and then [`edit`](Self::edit), except on ids.
    pub fn checked(mut self) -> Result<Self, Error> {
        let (flow, mut homes) = (self.flow(), std::mem::take(&mut self.spares.homes));
        let table = refill(&mut homes, self.inst_count() + 1, Subtree::EMPTY);
        table[self.inst_count()] = Subtree::ALL;
        let is_sound = self.mistake.is_none()
            && flow.predecessors(BlockId::ENTRY).is_empty()
            && self.has_sound_bodies(&flow, table)
            && self.has_sound_phis(&flow, table);
        if homes.len() <= super::spares::MOST_KEPT {
            self.spares.homes = homes;
        }
        if is_sound {
            return Ok(self);
        }
        // The checker has the last word, and the messages.
        let function = self.lay_out_and_check().map_err(|error| *error)?;
        Ok(Self::edit(self.module, self.spares, function))
    }

    /// Also drops the replaced instructions, and notes for the others the blocks that theirs dominates.
    fn has_sound_bodies(&mut self, flow: &Flow, homes: &mut [Subtree]) -> bool {
        self.params.iter().for_each(|param| homes[param.index()] = flow.subtree(BlockId::ENTRY));
        let ((blocks, pool), mut is_sound) = (self.split(), true);
        for &block in &flow.order {
            let (draft, own) = (&mut blocks[block.index()], flow.subtree(block));
            let Some(terminator) = draft.terminator else { return false };
            draft.phis.retain(|&phi| !pool.is_replaced(phi));
            draft.phis.iter().for_each(|phi| homes[phi.index()] = own);
            draft.body.push(terminator);
            let (body, mut kept) = (&mut draft.body[..], 0);
            for position in 0..body.len() {
                let id = body[position];
                if pool.is_replaced(id) {
                    continue;
                }
                for arg in &mut pool.args[pool.insts[id.index()].args()] {
                    // A replaced value has no home.
                    if !homes[arg.index_in(homes)].holds(own) {
                        *arg = pool::resolve(pool.replacements, *arg);
                        is_sound &= homes[arg.index_in(homes)].holds(own);
                    }
                }
                (homes[id.index()], body[kept], kept) = (own, id, kept + 1);
            }
            draft.body.truncate(kept);
            draft.body.pop_if(|last| *last == terminator);
        }
        is_sound
    }

    /// Whether each phi names each predecessor just once, with a value that is there.
    fn has_sound_phis(&self, flow: &Flow, homes: &[Subtree]) -> bool {
        // For each block, the phi that has yet to name it.
        let mut awaited = Vec::<Option<InstId>>::new();
        let mut is_sound = |block: BlockId, phi: InstId| {
            awaited.resize(self.block_count, None);
            let mut missing = 0;
            for from in flow.predecessors(block) {
                missing += usize::from(awaited[from.index()].replace(phi) != Some(phi));
            }
            let mut entries = self.incoming(phi).filter(|entry| flow.position(entry.0) != u32::MAX);
            let is_there = entries.all(|(from, value)| {
                missing = missing.wrapping_sub(1);
                awaited[from.index()].take() == Some(phi)
                    && homes[value.index_in(homes)].holds(flow.subtree(from))
            });
            is_there && missing == 0 && block != BlockId::ENTRY
        };
        flow.order.iter().all(|&block| self[block].phis.iter().all(|&phi| is_sound(block, phi)))
    }
}
