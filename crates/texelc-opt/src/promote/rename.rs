//! Cuts allocas into slices, and puts each into SSA form, with phis on the iterated dominance
//! frontier (Cytron and others, TOPLAS 1991) of those that are read across blocks.

use super::Analysis;
use smallvec::SmallVec;
use std::ops::Range;
use texelc_ir::{
    BinaryOp, BlockId, CastOp, EntityRef, Flow, FunctionBuilder, InstId, Op, Type, TypeId, Value,
};

/// The work that placing phis may take. Past it, which takes a contrived graph, nothing is promoted.
const BUDGET: usize = 1 << 23;

#[derive(Clone, Copy)]
struct Slice {
    start: u32,
    bytes: u32,
    /// That of the first access that covers just this slice.
    ty: Option<TypeId>,
    last_written: Option<BlockId>,
    is_written_twice: bool,
    /// A block reads it before it writes it; and that block may not follow the only write.
    is_exposed: bool,
    may_miss_write: bool,
}

/// The slices that need a phi in a block.
type Phis = SmallVec<[usize; 4]>;

/// A load or a store of a scalar.
struct Use {
    block: BlockId,
    id: InstId,
    object: usize,
    ty: TypeId,
    /// At first the bytes of all objects laid end to end, and later the slices. Empty outside the object.
    range: Range<u64>,
}

pub fn rename(b: &mut FunctionBuilder, flow: &Flow, analysis: &mut Analysis) -> bool {
    analysis.objects.iter_mut().for_each(|object| object.stays |= object.needs_split);
    let mut uses = uses(b, analysis);
    let mut slices = cut(b, &mut uses, analysis);
    uses.retain(|each| !analysis.objects[each.object].stays);
    if uses.is_empty() {
        return false;
    }
    let writes = note_flow(b, flow, &uses, &mut slices);
    let Some(places) = place_phis(flow, b.block_count(), &slices, writes) else { return false };
    let type_of = |slice: &Slice| {
        slice.ty.unwrap_or_else(|| b.module.types.intern(Type::Int(8 * slice.bytes)))
    };
    let types: Vec<TypeId> = slices.iter().map(type_of).collect();
    let current = types.iter().map(|&ty| b.undef(ty)).collect();
    Renamer { b, slices, current, undo: Vec::with_capacity(uses.len()) }.run(flow, &uses, &places);
    true
}

fn uses(b: &FunctionBuilder, analysis: &Analysis) -> Vec<Use> {
    let each = |&(block, id): &(BlockId, InstId)| {
        let (pointer, ty) = match (b[id].op, b.args(id)) {
            (Op::Load(_), &[pointer]) => (pointer, b[id].ty),
            (Op::Store(_), &[value, pointer]) => (pointer, b.ty(value)),
            _ => return None,
        };
        let address = analysis.promoted(pointer)?;
        let (object, start) = (address.object as usize, u64::from(address.offset as u32));
        let end = start + b.module.types.store_size(ty);
        let base = (object as u64) << 32;
        let range = if end <= analysis.objects[object].size.into() {
            base + start..base + end
        } else {
            0..0
        };
        Some(Use { block, id, object, ty, range })
    };
    let mut uses = Vec::with_capacity(analysis.accesses.len());
    uses.extend(analysis.accesses.iter().filter_map(each));
    uses
}

fn cut(b: &FunctionBuilder, uses: &mut [Use], analysis: &mut Analysis) -> Vec<Slice> {
    // Most accesses repeat an earlier one, and need not be sorted.
    let mut seen = [const { 0..0 }; 64];
    let mut cuts = Vec::with_capacity(2 * uses.len());
    for Use { object, range, .. } in uses.iter() {
        let recent = &mut seen[(object * 5 + range.start as usize / 4) % 64];
        if range.is_empty() || std::mem::replace(recent, range.clone()) != *range {
            cuts.extend([range.start, range.end]);
        }
    }
    cuts.sort_unstable();
    cuts.dedup();
    let slice = |pair: &[u64]| Slice {
        start: pair[0] as u32,
        // A gap between two accesses is never used.
        bytes: (pair[1] - pair[0]).min(32) as u32,
        ty: None,
        last_written: None,
        is_written_twice: false,
        is_exposed: false,
        may_miss_write: false,
    };
    let mut slices: Vec<Slice> = cuts.windows(2).map(slice).collect();
    for each in uses.iter_mut() {
        let first = cuts.partition_point(|&cut| cut < each.range.start);
        let count = cuts[first..].iter().take_while(|&&cut| cut < each.range.end).count();
        each.range = first as u64..(first + count) as u64;
        let is_exact = count == 1 && *slices[first].ty.get_or_insert(each.ty) == each.ty;
        // Putting a value together takes arithmetic, which stops at 64 bits and at whole bytes.
        let bits = b.module.types.bits(each.ty);
        analysis.objects[each.object].stays |= !is_exact && bits > 64;
        analysis.objects[each.object].stays |= !bits.is_multiple_of(8) && bits != 1;
    }
    // An `i1` would lose the other bits of its byte.
    for each in uses.iter().filter(|each| each.ty != TypeId::I1) {
        for slice in &mut slices[indices(each)] {
            slice.ty = slice.ty.filter(|&ty| ty != TypeId::I1);
        }
    }
    slices
}

fn indices(each: &Use) -> Range<usize> {
    each.range.start as usize..each.range.end as usize
}

/// Gives each slice with each block that writes it.
fn note_flow(
    b: &FunctionBuilder,
    flow: &Flow,
    uses: &[Use],
    slices: &mut [Slice],
) -> Vec<(usize, BlockId)> {
    let mut writes = Vec::with_capacity(uses.len());
    for each in uses {
        for (index, slice) in indices(each).zip(&mut slices[indices(each)]) {
            if slice.last_written == Some(each.block) {
                continue;
            } else if let Op::Store(_) = b[each.id].op {
                slice.is_written_twice |= slice.last_written.replace(each.block).is_some();
                writes.push((index, each.block));
            } else {
                slice.is_exposed = true;
                slice.may_miss_write |=
                    slice.last_written.is_none_or(|written| !flow.dominates(written, each.block));
            }
        }
    }
    writes
}

/// For each block, the slices that need a phi there.
fn place_phis(
    flow: &Flow,
    blocks: usize,
    slices: &[Slice],
    mut writes: Vec<(usize, BlockId)>,
) -> Option<Vec<Phis>> {
    let needs_phis =
        |slice: &Slice| slice.is_exposed && (slice.is_written_twice || slice.may_miss_write);
    writes.retain(|write| needs_phis(&slices[write.0]));
    writes.sort_unstable();
    let mut places = vec![Phis::new(); blocks];
    if writes.is_empty() {
        return Some(places);
    }
    let (mut frontiers, mut budget) = (vec![SmallVec::<[BlockId; 4]>::new(); blocks], BUDGET);
    for &block in &flow.order {
        for mut runner in flow.predecessors(block).iter().copied() {
            while runner != flow.dominator(block)
                && frontiers[runner.index()].last() != Some(&block)
            {
                frontiers[runner.index()].push(block);
                (runner, budget) = (flow.dominator(runner), budget.checked_sub(1)?);
            }
        }
    }
    let mut work = Vec::new();
    for writes in writes.chunk_by(|x, y| x.0 == y.0) {
        let slice = writes[0].0;
        work.extend(writes.iter().map(|write| write.1));
        while let Some(block) = work.pop() {
            for &join in &frontiers[block.index()] {
                budget = budget.checked_sub(1)?;
                if places[join.index()].last() != Some(&slice) {
                    budget = budget.checked_sub(flow.predecessors(join).len())?;
                    places[join.index()].push(slice);
                    work.push(join);
                }
            }
        }
    }
    Some(places)
}

struct Renamer<'b, 'm> {
    b: &'b mut FunctionBuilder<'m>,
    slices: Vec<Slice>,
    /// What each slice holds, and what the slices held before the blocks on the way here.
    current: Vec<Value>,
    undo: Vec<(usize, Value)>,
}

impl Renamer<'_, '_> {
    fn set(&mut self, slice: usize, value: Value) {
        self.undo.push((slice, std::mem::replace(&mut self.current[slice], value)));
    }

    fn run(mut self, flow: &Flow, uses: &[Use], places: &[Phis]) {
        let mut first_phi = vec![0; places.len()];
        let mut sources = vec![SmallVec::<[BlockId; 4]>::new(); places.len()];
        for &block in flow.order.iter().filter(|block| !places[block.index()].is_empty()) {
            let from = &mut sources[block.index()];
            from.extend_from_slice(flow.predecessors(block));
            from.sort_unstable();
            from.dedup();
            first_phi[block.index()] = self.b[block].phis.len();
            for &slice in &places[block.index()] {
                let undefined = self.current[slice];
                let phi = self.b.empty_phi(block, self.b.ty(undefined));
                let entries: SmallVec<[_; 4]> =
                    from.iter().map(|&from| (from, undefined)).collect();
                self.b.set_incoming(phi, &entries);
            }
        }
        let (mut open, mut old) = (Vec::<(BlockId, usize)>::with_capacity(16), Vec::new());
        for block in flow.dominator_preorder() {
            while let Some((_, length)) = open.pop_if(|above| !flow.dominates(above.0, block)) {
                self.undo
                    .drain(length..)
                    .rev()
                    .for_each(|(slice, value)| self.current[slice] = value);
            }
            open.push((block, self.undo.len()));
            for (index, &slice) in (first_phi[block.index()]..).zip(&places[block.index()]) {
                self.set(slice, self.b[block].phis[index].into());
            }
            self.block(
                block,
                &uses[uses
                    .partition_point(|each| flow.position(each.block) < flow.position(block))..],
                &mut old,
            );
            for position in 0..self.b[block].successors.len() {
                let next = self.b[block].successors[position];
                let Ok(entry) = sources[next.index()].binary_search(&block) else { continue };
                for (index, &slice) in (first_phi[next.index()]..).zip(&places[next.index()]) {
                    let phi = self.b[next].phis[index];
                    self.b.args_mut(phi)[entry] = self.current[slice];
                }
            }
        }
    }

    /// `uses` start with this block's.
    fn block(&mut self, block: BlockId, mut uses: &[Use], old: &mut Vec<InstId>) {
        if uses.first().is_none_or(|first| first.block != block) {
            return;
        }
        self.b.reopen(block, old);
        for &mut id in old {
            let Some((each, rest)) = uses.split_first().filter(|next| next.0.id == id) else {
                self.b[block].body.push(id);
                continue;
            };
            (uses, self.b.offset) = (rest, self.b[id].offset);
            if let Op::Store(_) = self.b[id].op {
                self.write(indices(each), self.b.arg(id, 0));
            } else {
                let value = self.read(indices(each), each.ty);
                self.b.replace(id, value);
            }
        }
    }

    /// The low bits of a scalar, as another type.
    fn convert(&mut self, value: Value, to: TypeId) -> Value {
        let (from, b) = (self.b.ty(value), &mut *self.b);
        if from == to {
            return value;
        } else if b.is_undef(value) {
            return b.undef(to);
        }
        let types = &mut b.module.types;
        let [narrow, wide] = [from, to].map(|ty| types.intern(Type::Int(types.bits(ty))));
        let cast = |ty, of_pointer| {
            if types.address_space(ty).is_some() { of_pointer } else { CastOp::Bitcast }
        };
        let resize = if types.bits(from) > types.bits(to) { CastOp::Trunc } else { CastOp::ZExt };
        let steps = [
            (cast(from, CastOp::PtrToInt), narrow),
            (resize, wide),
            (cast(to, CastOp::IntToPtr), to),
        ];
        steps.into_iter().fold(value, |value, (op, ty)| b.cast(op, value, ty))
    }

    fn integer(&mut self, ty: TypeId) -> TypeId {
        self.b.module.types.intern(Type::Int(self.b.module.types.bits(ty)))
    }

    fn shift(&mut self, op: BinaryOp, value: Value, slices: &Range<usize>, slice: usize) -> Value {
        let bits = 8 * (self.slices[slice].start - self.slices[slices.start].start);
        let amount = self.b.bits(self.b.ty(value), bits.into());
        self.b.binary(op, value, amount)
    }

    fn read(&mut self, slices: Range<usize>, ty: TypeId) -> Value {
        if slices.len() == 1 {
            return self.convert(self.current[slices.start], ty);
        }
        let integer = self.integer(ty);
        let mut whole = self.b.bits(integer, 0);
        for slice in slices.clone() {
            if !self.b.is_undef(self.current[slice]) {
                let part = self.convert(self.current[slice], integer);
                let part = self.shift(BinaryOp::Shl, part, &slices, slice);
                whole = self.b.binary(BinaryOp::Or, whole, part);
            }
        }
        self.convert(whole, ty)
    }

    fn write(&mut self, slices: Range<usize>, value: Value) {
        for slice in slices.clone() {
            let mut part = value;
            if slice != slices.start {
                let integer = self.integer(self.b.ty(value));
                part = self.convert(value, integer);
                part = self.shift(BinaryOp::LShr, part, &slices, slice);
            }
            let part = self.convert(part, self.b.ty(self.current[slice]));
            self.set(slice, part);
        }
    }
}
