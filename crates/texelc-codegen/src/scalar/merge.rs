//! Joins loads, and stores, that differ only in a small constant offset. Selection then covers the
//! words in use with the widest instructions that it can. A word that is stored where it was just
//! loaded from is left out, as when a program sets one element of a vector in memory.

use super::prune::release;
use super::{
    Access, AccessFlags, AccessId, Action, BlockId, Class, Graph, Marks, Node, Op, Space, Value,
};
use crate::machine::Effects;
use crate::table::Table;
use smallvec::SmallVec;
use texelc_isa::{Feature, Target};

/// Words that a joined access may span: the widest scalar load.
const WINDOW: i64 = 16;
/// Nodes of the order over which a load may be hoisted. Its result holds a register all that way,
/// and SGPRs are the cheaper ones. Both figures are round guesses.
const SCALAR_REACH: u32 = 200;
const VECTOR_REACH: u32 = 48;
/// Accesses that wait for a partner at any one time. A bound keeps the pass linear.
const OPEN_LIMIT: usize = 12;

/// A load or a store, and its position in the block.
#[derive(Clone, Copy)]
struct Site {
    value: Value,
    access: AccessId,
    position: u32,
    effects: Effects,
}

/// Buffers that last from one function to the next.
#[derive(Default)]
pub struct Merging {
    open: Vec<Site>,
    /// Each part that went to another load: that load, the part, and the position that it is from.
    moved_parts: Vec<(Value, Value, u32)>,
    work: Vec<Value>,
    /// The live accesses of each block.
    counts: Table<BlockId, u32>,
}

struct Merger<'a> {
    graph: &'a mut Graph,
    open: &'a mut Vec<Site>,
    moved_parts: &'a mut Vec<(Value, Value, u32)>,
    work: &'a mut Vec<Value>,
    /// Through a descriptor, scratch memory is reached one word at a time.
    has_wide_scratch: bool,
}

#[inline(never)]
pub fn merge_accesses(graph: &mut Graph, merging: &mut Merging, target: Target) {
    if graph.accesses.len() < 2 {
        return;
    }
    let Merging { open, moved_parts, work, counts } = merging;
    counts.reset(graph.blocks.len(), 0);
    for node in graph.accessors.values().map(|&value| &graph[value]).filter(|node| node.uses > 0) {
        counts[node.block] += 1;
    }
    let has_wide_scratch = target.has(Feature::ArchitectedFlatScratch);
    let mut merger = Merger { graph, open, moved_parts, work, has_wide_scratch };
    for (id, &count) in counts.iter().filter(|&(_, &count)| count > 1) {
        merger.open.clear();
        merger.moved_parts.clear();
        merger.block(id, count);
    }
}

impl Merger<'_> {
    /// Walks a block as far as the last of its `count` accesses.
    fn block(&mut self, id: BlockId, mut count: u32) {
        let (mut value, mut position) = (self.graph.blocks[id].start, 0);
        let matters = |node: &Node| node.op.may_have_effects() || node.op.changes_exec();
        while count > 0 && self.graph.advance_counting(&mut value, &mut position, matters).is_some()
        {
            let node = &self.graph[value];
            match (node.op, self.graph.effects(node)) {
                (op, _) if op.changes_exec() => self.close(Effects::all()),
                (Op::Memory(access), effects) => {
                    self.visit(Site { value, access, position, effects });
                    count -= 1;
                }
                (_, effects) => self.close(effects),
            }
        }
    }

    /// Forgets the accesses that may not cross an instruction with these effects.
    #[inline(always)]
    fn close(&mut self, crossed: Effects) {
        if !crossed.is_empty() {
            self.open.retain(|site| !site.effects.conflicts_with(crossed));
        }
    }

    fn visit(&mut self, site: Site) {
        let own = &self.graph.accesses[site.access];
        let (is_load, is_scratch) = (own.action == Action::Load, own.space == Space::Scratch);
        let is_plain = (is_load || own.action == Action::Store)
            && !own.flags.contains(AccessFlags::ALONE)
            && !self.graph[site.value].marks.contains(Marks::WHOLE_WAVE);
        let may_join = is_plain && (!is_scratch || self.has_wide_scratch && own.short_bytes == 0);
        if is_plain && !is_load && !self.drop_unchanged_words(site) {
            return self.remove(site.value);
        }
        let partner =
            may_join.then(|| self.open.iter().rposition(|&other| self.joins(other, site)));
        if let Some(index) = partner.flatten() {
            if is_load {
                // It moves up, and so cannot pass an open store: that closed its partner.
                let earlier = self.open[index];
                self.close(site.effects);
                return self.join_loads(earlier, site);
            }
            let earlier = self.open.remove(index);
            self.join_stores(earlier, site);
        }
        self.close(site.effects);
        // Even where a load joins nothing, a later store may put back what it read.
        if may_join || is_plain && is_load {
            if self.open.len() == OPEN_LIMIT {
                self.open.remove(0);
            }
            self.open.push(site);
        }
    }

    /// Leaves out the words of a store that come from an open load of the same place. Returns whether
    /// any word remains.
    fn drop_unchanged_words(&mut self, store: Site) -> bool {
        let own = self.graph.accesses[store.access];
        let (address, mut remains) = (own.space.address_args(), false);
        for index in address..self.graph[store.value].arg_count() {
            let word = self.graph.arg(store.value, index);
            let offset = i64::from(own.offset) + 4 * (index - address) as i64;
            if self.is_loaded_from(word, store, offset) {
                self.graph.args_mut(store.value)[index] = Value::ABSENT;
                self.graph[Value::ABSENT].uses += 1;
                release(self.graph, word, self.work);
            } else {
                remains |= word != Value::ABSENT;
            }
        }
        remains
    }

    /// Whether `word` is what the memory of `store` holds at `offset`.
    fn is_loaded_from(&self, word: Value, store: Site, offset: i64) -> bool {
        let Op::Part(index) = self.graph[word].op else { return false };
        let source = self.graph[word].only_arg();
        self.open.iter().find(|load| load.value == source).is_some_and(|&load| {
            let (read, write) =
                (&self.graph.accesses[load.access], &self.graph.accesses[store.access]);
            let is_whole_word =
                |access: &Access| access.formats == [0; 4] && access.short_bytes == 0;
            // No store closes a load that is taken to be invariant.
            !load.effects.is_empty()
                && is_whole_word(read)
                && is_whole_word(write)
                && (read.space, read.cache) == (write.space, write.cache)
                && self.address(load) == self.address(store)
                && i64::from(read.offset) + 4 * i64::from(index) == offset
        })
    }

    fn address(&self, site: Site) -> &[Value] {
        &self.graph.args(site.value)[..self.graph.accesses[site.access].space.address_args()]
    }

    fn words(&self, site: Site) -> i64 {
        let (node, access) = (&self.graph[site.value], &self.graph.accesses[site.access]);
        match access.action {
            Action::Load => (32 - node.used_parts.leading_zeros()).into(),
            _ => i64::from(node.count) - access.space.address_args() as i64,
        }
    }

    /// Each is a load or a store. The earlier may be a short load that is open only for a store's sake.
    fn joins(&self, earlier: Site, later: Site) -> bool {
        let (a, b) = (&self.graph.accesses[earlier.access], &self.graph.accesses[later.access]);
        let kind = |it: &Access| {
            (
                it.space,
                matches!(it.action, Action::Load),
                it.flags,
                it.cache,
                it.formats,
                it.short_bytes,
            )
        };
        if kind(a) != kind(b) || self.address(earlier) != self.address(later) {
            return false;
        }
        let (start_a, start_b) = (i64::from(a.offset), i64::from(b.offset));
        let end = (start_a + 4 * self.words(earlier)).max(start_b + 4 * self.words(later));
        let reach = if self.graph[later.value].class == Class::Scalar {
            SCALAR_REACH
        } else {
            VECTOR_REACH
        };
        // A load dies while it waits, if its only reader is a store that a later one replaces.
        self.graph[earlier.value].uses > 0
            && (start_a - start_b) % 4 == 0
            && end - start_a.min(start_b) <= 4 * WINDOW
            && later.position - earlier.position <= reach
    }

    /// Makes `kept` start where the first of the two does. Returns the words by which each lies
    /// beyond that start.
    fn widen(&mut self, kept: Site, other: Site) -> (u8, u8) {
        let (a, b) = (self.graph.accesses[kept.access], self.graph.accesses[other.access]);
        let offset = a.offset.min(b.offset);
        let (shift_a, shift_b) = (a.offset.abs_diff(offset), b.offset.abs_diff(offset));
        let align_at_start = |align: u32, shift: u32| 1 << (align | shift).trailing_zeros();
        let align = align_at_start(a.align, shift_a).max(align_at_start(b.align, shift_b));
        self.graph.accesses[kept.access] = Access { offset, align, ..a };
        ((shift_a / 4) as u8, (shift_b / 4) as u8)
    }

    /// How many parts were made with a load.
    fn part_count(&self, load: Value) -> u32 {
        let is_part = |&index: &u32| {
            self.graph
                .nodes
                .get(load.part(index))
                .is_some_and(|node| matches!(node.op, Op::Part(_)))
        };
        (0..).take_while(is_part).count() as u32
    }

    fn shift_part(&mut self, part: Value, words: u8) {
        if let Op::Part(index) = &mut self.graph[part].op {
            *index += words;
        }
    }

    fn join_loads(&mut self, earlier: Site, later: Site) {
        let (shift, later_shift) = self.widen(earlier, later);
        if shift > 0 {
            let moved =
                self.moved_parts.iter().rev().take_while(|moved| moved.2 > earlier.position);
            let own = (0..self.part_count(earlier.value)).map(|index| earlier.value.part(index));
            let mut parts: SmallVec<[Value; 16]> = own.collect();
            parts.extend(moved.filter(|moved| moved.0 == earlier.value).map(|moved| moved.1));
            parts.into_iter().for_each(|part| self.shift_part(part, shift));
        }
        for part in (0..self.part_count(later.value)).map(|index| later.value.part(index)) {
            self.graph[part].args[0] = earlier.value;
            self.shift_part(part, later_shift);
            self.moved_parts.push((earlier.value, part, later.position));
        }
        let (gone, kept) = (self.graph[later.value], &mut self.graph[earlier.value]);
        kept.uses += gone.uses;
        kept.used_parts = kept.used_parts << shift | gone.used_parts << later_shift;
        self.remove(later.value);
    }

    fn join_stores(&mut self, earlier: Site, later: Site) {
        let (later_shift, shift) = self.widen(later, earlier);
        let address = self.graph.accesses[later.access].space.address_args();
        let mut args: SmallVec<[Value; 24]> = self.graph.args(later.value)[..address].into();
        for (store, shift) in [(earlier.value, shift), (later.value, later_shift)] {
            let (data, start) = (&self.graph.args(store)[address..], address + usize::from(shift));
            args.resize(args.len().max(start + data.len()), Value::ABSENT);
            for (slot, &word) in args[start..].iter_mut().zip(data) {
                *slot = if word == Value::ABSENT { *slot } else { word };
            }
        }
        args.iter().for_each(|&arg| self.graph[arg].uses += 1);
        self.release_args(later.value);
        self.graph.set_args(later.value, &args);
        self.remove(earlier.value);
    }

    fn remove(&mut self, value: Value) {
        self.graph[value].uses = 0;
        self.graph[value].marks.remove(Marks::ROOT);
        self.release_args(value);
    }

    fn release_args(&mut self, value: Value) {
        let node = &self.graph[value];
        match node.short_args() {
            Some(args) => {
                args[..node.arg_count()].iter().for_each(|&arg| release(self.graph, arg, self.work))
            }
            None => node
                .pool_range()
                .for_each(|slot| release(self.graph, self.graph.arg_pool[slot], self.work)),
        }
    }
}
