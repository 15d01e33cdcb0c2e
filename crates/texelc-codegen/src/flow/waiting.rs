//! Sets of blocks that lanes may be waiting for, as sorted lists that share their tails, so that
//! deep nesting costs a link per block and not a copy of the set.

use crate::scalar::BlockId;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Waiting(u32);

impl Waiting {
    pub const EMPTY: Waiting = Waiting(u32::MAX);
}

#[derive(Default)]
pub struct WaitingSets {
    /// A set's first block, the rest, and its last block.
    links: Vec<(BlockId, Waiting, BlockId)>,
    prefix: Vec<BlockId>,
}

impl WaitingSets {
    pub fn clear(&mut self) {
        self.links.clear();
    }

    /// The first block and the rest; [`BlockId::NONE`], which sorts last, for an empty set.
    pub fn split_first(&self, set: Waiting) -> (BlockId, Waiting) {
        let link = self.links.get(set.0 as usize);
        link.map_or((BlockId::NONE, Waiting::EMPTY), |&(first, rest, _)| (first, rest))
    }

    fn last(&self, set: Waiting) -> Option<BlockId> {
        self.links.get(set.0 as usize).map(|link| link.2)
    }

    pub fn with(&mut self, set: Waiting, block: BlockId) -> Waiting {
        if block < self.split_first(set).0 {
            return self.link(block, set);
        }
        // Each of a long chain's exits adds the same join.
        if self.last(set) == Some(block) {
            return set;
        }
        let single = self.link(block, Waiting::EMPTY);
        self.union(set, single)
    }

    #[inline(always)]
    pub fn union(&mut self, left: Waiting, right: Waiting) -> Waiting {
        if left == right || left == Waiting::EMPTY { right } else { self.merged(left, right) }
    }

    fn merged(&mut self, left: Waiting, right: Waiting) -> Waiting {
        let (mut a, mut b) = (left, right);
        let (mut only_left, mut only_right) = (false, false);
        while a != b && a != Waiting::EMPTY && b != Waiting::EMPTY {
            let ((first_a, rest_a), (first_b, rest_b)) = (self.split_first(a), self.split_first(b));
            self.prefix.push(first_a.min(first_b));
            only_left |= first_a < first_b;
            only_right |= first_b < first_a;
            a = if first_a <= first_b { rest_a } else { a };
            b = if first_b <= first_a { rest_b } else { b };
        }
        only_left |= a != b && b == Waiting::EMPTY;
        only_right |= a != b && a == Waiting::EMPTY;
        if !(only_left && only_right) {
            self.prefix.clear();
            return if only_right { right } else { left };
        }
        let mut set = if a == Waiting::EMPTY { b } else { a };
        while let Some(block) = self.prefix.pop() {
            set = self.link(block, set);
        }
        set
    }

    fn link(&mut self, block: BlockId, rest: Waiting) -> Waiting {
        self.links.push((block, rest, self.last(rest).unwrap_or(block)));
        Waiting(self.links.len() as u32 - 1)
    }
}

#[test]
fn sets_have_what_was_added_in_rising_order() {
    let (mut rng, mut sets) = (fastrand::Rng::with_seed(1), WaitingSets::default());
    let mut made = vec![(Waiting::EMPTY, std::collections::BTreeSet::new())];
    for _ in 0..2000 {
        let [(a, mut expected), (b, other)] =
            [(); 2].map(|()| made[rng.usize(..made.len())].clone());
        let set = if rng.u8(..4) == 0 {
            expected.extend(other);
            sets.union(a, b)
        } else {
            let block = BlockId::from_u32(rng.u32(..20));
            expected.insert(block);
            sets.with(a, block)
        };
        let links =
            std::iter::successors(Some(sets.split_first(set)), |it| Some(sets.split_first(it.1)));
        let members = links.map(|link| link.0).take_while(|&block| block != BlockId::NONE);
        assert!(members.eq(expected.iter().copied()));
        made.push((set, expected));
    }
}
