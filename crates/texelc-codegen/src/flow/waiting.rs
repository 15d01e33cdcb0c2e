//! Sets of blocks that lanes may be waiting for, as sorted lists that share their tails, so that
//! deep nesting costs a link per block and not a copy of the set.

use crate::scalar::BlockId;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Waiting(u32);

impl Waiting {
    pub const EMPTY: Waiting = Waiting(u32::MAX);
}

struct Link {
    first: BlockId,
    rest: Waiting,
    last: BlockId,
    /// A set that is known to hold all of this one.
    superset: Option<Waiting>,
}

#[derive(Default)]
pub struct WaitingSets {
    links: Vec<Link>,
    prefix: Vec<BlockId>,
}

impl WaitingSets {
    pub fn clear(&mut self) {
        self.links.clear();
    }

    /// The first block and the rest; [`BlockId::NONE`], which sorts last, for an empty set.
    pub fn split_first(&self, set: Waiting) -> (BlockId, Waiting) {
        let link = self.links.get(set.0 as usize);
        link.map_or((BlockId::NONE, Waiting::EMPTY), |link| (link.first, link.rest))
    }

    fn last(&self, set: Waiting) -> Option<BlockId> {
        self.links.get(set.0 as usize).map(|link| link.last)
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
        for (inner, outer) in [(left, right), (right, left)] {
            if self.links.get(inner.0 as usize).is_some_and(|link| link.superset == Some(outer)) {
                return outer;
            }
        }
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
            let (inner, outer) = if only_right { (left, right) } else { (right, left) };
            self.note_superset(inner, outer);
            return outer;
        }
        let mut set = if a == Waiting::EMPTY { b } else { a };
        while let Some(block) = self.prefix.pop() {
            set = self.link(block, set);
        }
        set
    }

    /// The blocks that follow compare the tails of the same two sets, which then takes no walk.
    fn note_superset(&mut self, mut inner: Waiting, mut outer: Waiting) {
        while inner != outer && inner != Waiting::EMPTY {
            let (first, rest) = self.split_first(outer);
            let link = &mut self.links[inner.0 as usize];
            link.superset = Some(outer);
            if link.first == first {
                inner = link.rest;
            }
            outer = rest;
        }
    }

    fn link(&mut self, first: BlockId, rest: Waiting) -> Waiting {
        let last = self.last(rest).unwrap_or(first);
        self.links.push(Link { first, rest, last, superset: None });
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

#[test]
fn the_tails_of_compared_sets_need_no_walk() {
    let mut sets = WaitingSets::default();
    let add = |set, block| sets.with(set, BlockId::from_u32(block));
    let mut inner = (0..10).rev().fold(Waiting::EMPTY, add);
    let mut outer = sets.with(inner, BlockId::from_u32(10));
    assert_eq!(sets.union(inner, outer), outer);
    while inner != Waiting::EMPTY {
        assert_eq!(sets.links[inner.0 as usize].superset, Some(outer));
        assert_eq!(sets.union(inner, outer), outer);
        (inner, outer) = (sets.split_first(inner).1, sets.split_first(outer).1);
    }
}
