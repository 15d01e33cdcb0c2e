//! The value-numbering table: finds the node that equals a new one, among those that dominate it.

use super::{BlockId, Graph, Mods, Op, Value};
use crate::table::Table;
use cranelift_entity::EntityRef;

/// The tag of a slot that has no entry.
const EMPTY: u8 = 0;

#[derive(Clone, Copy)]
struct Entry {
    value: Value,
    hash: u32,
}

/// What makes two nodes equal.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub op: Op,
    pub mods: Mods,
    /// As [`Graph::padded_args`] gives them.
    pub args: &'a [Value],
}

impl Key<'_> {
    /// Its upper bits are the good ones.
    #[inline(always)]
    fn hash(self) -> u32 {
        const FACTORS: [u32; 4] = [0x9e37_79b9, 0x85eb_ca6b, 0xc2b2_ae35, 0x27d4_eb2f];
        let code = match self.op {
            Op::Alu(opcode) => opcode as u32 ^ u32::from(self.mods.neg) << 16,
            Op::Const(bits) | Op::LdsSymbol { global: bits, .. } => bits,
            _ => 1 << 24,
        };
        let term = |index: usize, factor| self.args[index].as_u32().wrapping_mul(FACTORS[factor]);
        let first =
            (0..3).fold(code.wrapping_mul(FACTORS[0]), |sum, n| sum.wrapping_add(term(n, n + 1)));
        let all = (3..self.args.len())
            .fold(first, |hash, index| hash.rotate_left(13).wrapping_add(term(index, 0)));
        // A plain sum would crowd the nodes of some unrolled loops into one place.
        all.rotate_left(16).wrapping_mul(FACTORS[0])
    }
}

/// Where a node that was not found belongs.
pub(super) struct Vacancy {
    slot: usize,
    hash: u32,
}

fn tag_of(hash: u32) -> u8 {
    hash as u8 | 1
}

/// An open-addressed hash table, at most half full. Blocks must be visited in a preorder of the
/// dominator tree, and hidden on the way back up.
#[derive(Default)]
pub struct Numbering {
    /// For each slot, [`EMPTY`] or some bits of its entry's hash. Most searches read only these,
    /// which stay in the nearest cache.
    tags: Vec<u8>,
    /// At least as many. Those of empty slots mean nothing.
    entries: Vec<Entry>,
    room: usize,
    /// Whether each block dominates the one being built.
    visible: Table<BlockId, bool>,
}

impl Numbering {
    pub(super) fn reset(&mut self, expected_nodes: usize) {
        // Vectors make many more nodes than expected, and a small table costs little to empty.
        let slots = (expected_nodes * 2).max((expected_nodes * 16).min(2048));
        self.empty(slots.next_power_of_two().max(256));
        self.visible.clear();
    }

    fn empty(&mut self, slots: usize) {
        self.tags.clear();
        self.tags.resize(slots, EMPTY);
        self.entries.resize(self.entries.len().max(slots), Entry { value: Value::ABSENT, hash: 0 });
        self.room = slots / 2;
    }

    pub(super) fn set_visible(&mut self, block: BlockId, is_visible: bool) {
        if block.index() >= self.visible.len() {
            self.visible.grow(2 * block.index() + 16, false);
        }
        self.visible[block] = is_visible;
    }

    pub(super) fn is_visible(&self, block: BlockId) -> bool {
        self.visible[block]
    }

    #[inline(always)]
    fn first_slot(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.tags.len() as u64) >> 32) as usize
    }

    /// Where a new node belongs, if no other has its tag and the table need not grow for it.
    #[inline(always)]
    pub(super) fn sure_vacancy(&self, key: Key) -> Option<Vacancy> {
        let hash = key.hash();
        let mut slot = self.first_slot(hash);
        loop {
            match *self.tags.get(slot)? {
                EMPTY => return (self.room > 1).then_some(Vacancy { slot, hash }),
                tag if tag == tag_of(hash) => return None,
                _ => slot += 1,
            }
        }
    }

    #[inline(always)]
    pub(super) fn find(&self, graph: &Graph, key: Key) -> Result<Value, Vacancy> {
        let (hash, mask) = (key.hash(), self.tags.len() - 1);
        let mut slot = self.first_slot(hash);
        loop {
            if self.tags[slot] == EMPTY {
                return Err(Vacancy { slot, hash });
            }
            if self.tags[slot] == tag_of(hash)
                && let entry = self.entries[slot]
                && let node = &graph[entry.value]
                && (node.op == key.op && node.mods == key.mods)
                && (key.op.is_constant() || graph.padded_args(entry.value) == key.args)
            {
                // A hidden block never shows again, so its node gives way.
                let is_visible = key.op.is_constant() || self.visible[node.block];
                return if is_visible { Ok(entry.value) } else { Err(Vacancy { slot, hash }) };
            }
            slot = (slot + 1) & mask;
        }
    }

    /// For a vacancy from [`Self::sure_vacancy`].
    #[inline(always)]
    pub(super) fn fill_sure(&mut self, Vacancy { slot, hash }: Vacancy, value: Value) {
        self.room -= 1;
        (self.tags[slot], self.entries[slot]) = (tag_of(hash), Entry { value, hash });
    }

    #[inline(always)]
    pub(super) fn fill(&mut self, vacancy: Vacancy, value: Value) {
        self.fill_sure(vacancy, value);
        if self.room == 0 {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let slots = self.tags.iter().zip(&self.entries);
        let old: Vec<Entry> = slots.filter(|slot| *slot.0 != EMPTY).map(|slot| *slot.1).collect();
        self.empty(self.tags.len() * 2);
        for Entry { value, hash } in old {
            let mut slot = self.first_slot(hash);
            while self.tags[slot] != EMPTY {
                slot = (slot + 1) & (self.tags.len() - 1);
            }
            self.fill_sure(Vacancy { slot, hash }, value);
        }
    }
}
