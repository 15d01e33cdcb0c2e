//! Uses a load's result again where a later load must give the same (value numbering of loads).

use super::number::renumber;
use super::writes::Writes;
use super::{Access, AccessFlags, AccessId, Action, Builder, Graph, Numbering, Op, Space, Value};
use crate::flow::{dominators::Dominators, layout::Layout};
use crate::table::Table;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// All that a loaded word depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Word {
    space: Space,
    action: Action,
    address: SmallVec<[Value; 7]>,
    offset: i32,
    /// The cache policy, and the size of a short scratch access.
    manner: [u8; 2],
    version: u32,
}

struct Loads {
    /// See [`versions`].
    versions: Table<AccessId, u32>,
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
    let count = graph.accesses.values().filter(|access| is_plain(access)).count();
    if count < 2 {
        return false;
    }
    let versions = versions(graph, layout);
    let known = FxHashMap::with_capacity_and_hasher(2 * count, Default::default());
    let mut loads = Loads { versions, known, repeated: None };
    renumber(graph, numbering, dominators, |b, value| loads.visit(b, value));
    true
}

fn is_plain(access: &Access) -> bool {
    matches!(access.action, Action::Load | Action::Single { results: 1, .. })
        && !access.flags.intersects(AccessFlags::ALONE | AccessFlags::STATUS)
        && access.formats == [0; 4]
}

/// Counts, for each access, the places before it in the layout that may write its memory. A loop
/// that writes counts at its header too. So between a load and one that it dominates, nothing is
/// written if the counts are equal.
fn versions(graph: &Graph, layout: &Layout) -> Table<AccessId, u32> {
    let (writes, mut count) = (Writes::new(graph), Writes::NONE);
    let mut versions = Table::filled(graph.accesses.len(), 0);
    for (id, place) in layout.places.iter() {
        if place.is_header() {
            count = count.plus(writes.within(id, place.latch));
        }
        for value in graph.order(id).filter(|&value| graph[value].uses > 0) {
            if let Op::Memory(access) = graph[value].op {
                versions[access] = count.changing(&graph.accesses[access]);
            }
            count = count.after(graph, value);
        }
    }
    versions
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

    /// A load goes whole or not at all, since joining loads later counts on their parts.
    fn load(&mut self, b: &Builder, load: Value, id: AccessId) {
        let (graph, access) = (&*b.graph, &b.graph.accesses[id]);
        if !is_plain(access) {
            return;
        }
        let word = |index: u32| Word {
            space: access.space,
            action: access.action,
            address: graph.args(load).into(),
            offset: access.offset + 4 * index as i32,
            manner: [access.cache, access.short_bytes],
            version: self.versions[id],
        };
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
