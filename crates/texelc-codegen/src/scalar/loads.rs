//! Uses a load's result again where a later load must give the same (value numbering of loads).

use super::number::renumber;
use super::writes::Writes;
use super::{Access, AccessFlags, AccessId, Action, Builder, Graph, Numbering, Op, Space, Value};
use crate::flow::{dominators::Dominators, layout::Layout};
use crate::table::Table;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::LazyCell;

/// All that a loaded word depends on, but for its offset: its kind and its address.
type Source = (Kind, SmallVec<[Value; 7]>);

/// The space, the action, the cache policy with the size of a short access, and the version.
type Kind = (Space, Action, [u8; 2], u32);

/// The number of a [`Source`], and an offset.
type Word = (u32, i32);

struct Loads {
    /// See [`survey`].
    versions: Table<AccessId, u32>,
    sources: FxHashMap<Source, u32>,
    /// The last load that was looked up there, with its source's number. The next has often the same.
    latest: Option<(Value, AccessId, u32)>,
    known: FxHashMap<Word, Value>,
    /// The last load, and what stands for each of its parts, if all are known.
    repeated: Option<(Value, SmallVec<[Option<Value>; 16]>)>,
}

/// The graph must be pruned before and after. Returns whether it has changed.
pub fn number_loads(
    graph: &mut Graph,
    layout: &Layout,
    numbering: &mut Numbering,
    dominators: &mut Dominators,
) -> bool {
    if !may_repeat(graph) {
        return false;
    }
    let (versions, plain) = survey(graph, layout);
    let count = plain.len();
    let sources = FxHashMap::with_capacity_and_hasher(count, Default::default());
    let known = FxHashMap::with_capacity_and_hasher(2 * count, Default::default());
    let mut loads = Loads { versions, sources, latest: None, known, repeated: None };
    // This too is far quicker to see than the graph is to number.
    let is_repeat = |&(load, access): &(Value, AccessId)| {
        let (source, offset) = loads.first_word(graph, load, access);
        let words = 32 - graph[load].used_parts.leading_zeros() as i32;
        (0..words).any(|index| loads.known.insert((source, offset + 4 * index), load).is_some())
    };
    if !plain.iter().any(is_repeat) {
        return false;
    }
    loads.known.clear();
    loads.latest = None;
    renumber(graph, numbering, dominators, |b, value| loads.visit(b, value));
    true
}

/// Whether two loads seem to read one word, whatever is written between them. Most kernels load
/// nothing twice. Each word marks one bit, which it may share with others by chance.
fn may_repeat(graph: &Graph) -> bool {
    let mut marked = [0u64; 256];
    let mix =
        |hash: u32, arg: &Value| (hash.rotate_left(13) ^ arg.as_u32()).wrapping_mul(0x9e37_79b9);
    let accesses = graph.accesses.values().zip(graph.accessors.values());
    accesses.filter(|&(access, _)| is_plain(access)).any(|(access, &load)| {
        let address = graph.args(load).iter().fold(0, mix) >> 16;
        // Short loads may lie a byte apart.
        let offset = access.offset >> if matches!(access.action, Action::Load) { 2 } else { 0 };
        (0..32 - graph[load].used_parts.leading_zeros()).any(|index| {
            let bit = (address + index).wrapping_add_signed(offset) as usize;
            let (word, mask) = (&mut marked[bit / 64 % 256], 1 << (bit % 64));
            std::mem::replace(word, *word | mask) & mask != 0
        })
    })
}

fn is_plain(access: &Access) -> bool {
    matches!(access.action, Action::Load | Action::Single { results: 1, .. })
        && !access.flags.intersects(AccessFlags::ALONE | AccessFlags::STATUS)
        && access.formats == [0; 4]
}

/// Counts, for each access, the places before it in the layout that may write its memory. A loop
/// that writes counts at its header too. So between a load and one that it dominates, nothing is
/// written if the counts are equal. Also lists the loads that may be numbered.
fn survey(graph: &Graph, layout: &Layout) -> (Table<AccessId, u32>, Vec<(Value, AccessId)>) {
    let (writes, mut count) = (LazyCell::new(|| Writes::new(graph)), Writes::NONE);
    let mut versions = Table::filled(graph.accesses.len(), 0);
    let mut plain = Vec::with_capacity(graph.accesses.len());
    for (id, place) in layout.places.iter() {
        if place.is_header() {
            count = count.plus(writes.within(id, place.latch));
        }
        let mut cursor = graph.blocks[id].start;
        while let Some(value) = graph.advance(&mut cursor, |node| node.op.may_have_effects()) {
            if let Op::Memory(access) = graph[value].op {
                versions[access] = count.changing(&graph.accesses[access]);
                plain.extend(is_plain(&graph.accesses[access]).then_some((value, access)));
            }
            count = count.after(graph, value);
        }
    }
    (versions, plain)
}

impl Loads {
    fn visit(&mut self, b: &Builder, value: Value) -> Option<Value> {
        match b.graph[value].op {
            Op::Memory(access) if b.graph[value].marks.is_empty() => self.load(b, value, access),
            Op::Part(index) => {
                let (load, parts) = self.repeated.as_ref()?;
                return parts[..]
                    .get(usize::from(index))
                    .filter(|_| *load == b.graph.arg(value, 0))
                    .copied()?;
            }
            _ => {}
        }
        None
    }

    fn first_word(&mut self, graph: &Graph, load: Value, id: AccessId) -> Word {
        let kind = |id: AccessId| {
            let access = &graph.accesses[id];
            (access.space, access.action, [access.cache, access.short_bytes], self.versions[id])
        };
        let number = match self.latest {
            Some((last, last_id, number))
                if kind(last_id) == kind(id) && graph.args(last) == graph.args(load) =>
            {
                number
            }
            _ => {
                let (source, next) =
                    ((kind(id), SmallVec::from_slice(graph.args(load))), self.sources.len() as u32);
                *self.sources.entry(source).or_insert(next)
            }
        };
        self.latest = Some((load, id, number));
        (number, graph.accesses[id].offset)
    }

    /// A load goes whole or not at all, since joining loads later counts on their parts.
    fn load(&mut self, b: &Builder, load: Value, id: AccessId) {
        let graph = &*b.graph;
        if !is_plain(&graph.accesses[id]) {
            return;
        }
        let (source, offset) = self.first_word(graph, load, id);
        let word = |index: u32| (source, offset + 4 * index as i32);
        let used = graph[load].used_parts;
        let indices = 0..32 - used.leading_zeros();
        let earlier = |index| self.known.get(&word(index)).copied().filter(|&part| b.sees(part));
        let parts: SmallVec<[_; 16]> = indices.clone().map(earlier).collect();
        if indices.clone().all(|index| used >> index & 1 == 0 || parts[index as usize].is_some()) {
            self.repeated = Some((load, parts));
        } else {
            self.known.extend(indices.map(|index| (word(index), load.part(index))));
        }
    }
}
