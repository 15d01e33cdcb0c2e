//! Cuts allocas into slices, and puts each into SSA form. Only those that are read across blocks
//! get phis.

use super::phis::Phis;
use super::{Analysis, NONE};
use smallvec::SmallVec;
use std::ops::Range;
use texelc_ir::{
    BinaryOp, BlockId, CastOp, EntityRef, Flow, FunctionBuilder, InstId, Op, Type, TypeId, Value,
    refill,
};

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

/// A scalar in an object. Most are accessed several times.
struct Cell {
    object: usize,
    ty: TypeId,
    /// At first the bytes of all objects laid end to end, and later the slices. Empty outside the object.
    range: Range<u64>,
}

impl Cell {
    fn slices(&self) -> Range<usize> {
        self.range.start as usize..self.range.end as usize
    }
}

/// A load or a store of a cell.
struct Use {
    block: BlockId,
    id: InstId,
    cell: u32,
    is_store: bool,
}

#[derive(Default)]
pub struct Buffers {
    cells: Vec<Cell>,
    /// For each address, the cell that it last led to.
    last_cells: Vec<u32>,
    uses: Vec<Use>,
    cuts: Vec<u64>,
    slices: Vec<Slice>,
    /// Each slice with each block that writes it.
    writes: Vec<(u32, BlockId)>,
    phis: Phis,
    /// For each block, where its uses start.
    first_uses: Vec<u32>,
    preorder: Vec<BlockId>,
    current: Vec<Value>,
    undo: Vec<(u32, Value)>,
    old: Vec<InstId>,
}

pub fn rename(
    b: &mut FunctionBuilder,
    flow: &Flow,
    analysis: &mut Analysis,
    buffers: &mut Buffers,
) -> bool {
    analysis.objects.iter_mut().for_each(|object| object.stays |= object.needs_split);
    buffers.find_uses(b, analysis);
    buffers.cut(b, analysis);
    let Buffers { cells, uses, .. } = buffers;
    if cells.iter().any(|cell| analysis.objects[cell.object].stays) {
        uses.retain(|each| !analysis.objects[cells[each.cell as usize].object].stays);
    }
    if uses.is_empty() {
        return false;
    }
    buffers.note_flow(flow, b.block_count());
    if buffers.phis.place(flow, b.block_count(), &mut buffers.writes).is_none() {
        return false;
    }
    buffers.replace_uses(b, flow);
    true
}

impl Buffers {
    fn find_uses(&mut self, b: &FunctionBuilder, analysis: &Analysis) {
        let last_cells = refill(&mut self.last_cells, analysis.addresses.len(), NONE);
        self.cells.clear();
        self.uses.clear();
        for &(block, id) in &analysis.accesses {
            let (pointer, ty, is_store) = match (b[id].op, b.args(id)) {
                (Op::Load(_), &[pointer]) => (pointer, b[id].ty, false),
                (Op::Store(_), &[value, pointer]) => (pointer, b.ty(value), true),
                _ => continue,
            };
            let Some(address) = analysis.promoted(pointer) else { continue };
            let cell = &mut last_cells[analysis.numbers[pointer.index()] as usize];
            if self.cells.get(*cell as usize).is_none_or(|last| last.ty != ty) {
                let (object, start) = (address.object as usize, u64::from(address.offset as u32));
                let (base, end) = ((object as u64) << 32, start + b.module.types.store_size(ty));
                let is_inside = end <= analysis.objects[object].size.into();
                let range = if is_inside { base + start..base + end } else { 0..0 };
                *cell = self.cells.len() as u32;
                self.cells.push(Cell { object, ty, range });
            }
            self.uses.push(Use { block, id, cell: *cell, is_store });
        }
    }

    fn cut(&mut self, b: &FunctionBuilder, analysis: &mut Analysis) {
        let Self { cells, cuts, slices, .. } = self;
        cuts.clear();
        // Most cells repeat a recent one, and need not be sorted.
        let mut seen = [const { 0..0 }; 64];
        for Cell { object, range, .. } in cells.iter() {
            let recent = &mut seen[(object * 5 + range.start as usize / 4) % 64];
            if range.is_empty() || std::mem::replace(recent, range.clone()) != *range {
                cuts.extend([range.start, range.end]);
            }
        }
        cuts.sort_unstable();
        cuts.dedup();
        slices.clear();
        slices.extend(cuts.windows(2).map(|pair| Slice {
            start: pair[0] as u32,
            // A gap between two accesses is never used.
            bytes: (pair[1] - pair[0]).min(32) as u32,
            ty: None,
            last_written: None,
            is_written_twice: false,
            is_exposed: false,
            may_miss_write: false,
        }));
        for cell in cells.iter_mut() {
            let first = cuts.partition_point(|&cut| cut < cell.range.start);
            let count = cuts[first..].iter().take_while(|&&cut| cut < cell.range.end).count();
            cell.range = first as u64..(first + count) as u64;
            let is_exact = count == 1 && *slices[first].ty.get_or_insert(cell.ty) == cell.ty;
            // Putting a value together takes arithmetic, which stops at 64 bits and at whole bytes.
            let bits = b.module.types.bits(cell.ty);
            analysis.objects[cell.object].stays |= !is_exact && bits > 64;
            analysis.objects[cell.object].stays |= !bits.is_multiple_of(8) && bits != 1;
        }
        // An `i1` would lose the other bits of its byte.
        for cell in cells.iter().filter(|cell| cell.ty != TypeId::I1) {
            for slice in &mut slices[cell.slices()] {
                slice.ty = slice.ty.filter(|&ty| ty != TypeId::I1);
            }
        }
    }

    /// Lists the writes of the slices that need phis.
    fn note_flow(&mut self, flow: &Flow, blocks: usize) {
        let Self { cells, slices, writes, .. } = self;
        let first_uses = refill(&mut self.first_uses, blocks, NONE);
        writes.clear();
        for (position, each) in (0..).zip(&self.uses) {
            first_uses[each.block.index()] = first_uses[each.block.index()].min(position);
            for index in cells[each.cell as usize].slices() {
                let slice = &mut slices[index];
                if slice.last_written == Some(each.block) {
                    continue;
                } else if each.is_store {
                    slice.is_written_twice |= slice.last_written.replace(each.block).is_some();
                    writes.push((index as u32, each.block));
                } else {
                    slice.is_exposed = true;
                    slice.may_miss_write |= slice
                        .last_written
                        .is_none_or(|written| !flow.dominates(written, each.block));
                }
            }
        }
        let needs_phis =
            |slice: &Slice| slice.is_exposed && (slice.is_written_twice || slice.may_miss_write);
        writes.retain(|write| needs_phis(&slices[write.0 as usize]));
    }

    fn replace_uses(&mut self, b: &mut FunctionBuilder, flow: &Flow) {
        let Self { cells, slices, phis, current, undo, .. } = self;
        current.clear();
        current.extend(slices.iter().map(|slice| {
            let ty = slice.ty.unwrap_or_else(|| b.module.types.intern(Type::Int(8 * slice.bytes)));
            b.undef(ty)
        }));
        undo.clear();
        let mut renamer = Renamer { b, cells, slices, phis, current, undo };
        flow.order.iter().for_each(|&block| renamer.add_phis(flow, block));
        flow.dominator_preorder(&mut self.preorder);
        let mut open = SmallVec::<[(BlockId, usize); 32]>::new();
        for &block in &self.preorder {
            while let Some(&(above, length)) = open.last()
                && !flow.dominates(above, block)
            {
                renamer.go_back(length);
                open.pop();
            }
            open.push((block, renamer.undo.len()));
            let uses = self.uses.get(self.first_uses[block.index()] as usize..);
            renamer.block(block, uses.unwrap_or_default(), &mut self.old);
        }
    }
}

struct Renamer<'a, 'm> {
    b: &'a mut FunctionBuilder<'m>,
    cells: &'a [Cell],
    slices: &'a [Slice],
    phis: &'a Phis,
    /// What each slice holds, and what the slices held before the blocks on the way here.
    current: &'a mut [Value],
    undo: &'a mut Vec<(u32, Value)>,
}

impl Renamer<'_, '_> {
    #[inline]
    fn set(&mut self, slice: usize, value: Value) {
        self.undo.push((slice as u32, std::mem::replace(&mut self.current[slice], value)));
    }

    fn go_back(&mut self, length: usize) {
        for &(slice, value) in self.undo[length..].iter().rev() {
            self.current[slice as usize] = value;
        }
        self.undo.truncate(length);
    }

    /// They come after the block's others. Their entries are sorted, and undefined so far.
    fn add_phis(&mut self, flow: &Flow, block: BlockId) {
        let Some(first) = self.phis.of(block).next() else { return };
        let entries = flow.predecessors(block).iter().map(|&from| (from, self.current[first]));
        let mut entries: SmallVec<[_; 8]> = entries.collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.dedup();
        for slice in self.phis.of(block) {
            let undefined = self.current[slice];
            entries.iter_mut().for_each(|entry| entry.1 = undefined);
            let phi = self.b.empty_phi(block, self.b.ty(undefined));
            self.b.set_incoming(phi, &entries);
        }
    }

    /// Each slice that has a phi in `block`, with that phi's position.
    fn phis_of<'p>(
        &self,
        phis: &'p Phis,
        block: BlockId,
    ) -> impl Iterator<Item = (usize, usize)> + use<'p> {
        phis.of(block).zip(self.b[block].phis.len() - phis.of(block).len()..)
    }

    /// `uses` start with this block's, if it has any.
    fn block(&mut self, block: BlockId, uses: &[Use], old: &mut Vec<InstId>) {
        for (slice, position) in self.phis_of(self.phis, block) {
            self.set(slice, self.b[block].phis[position].into());
        }
        if !uses.is_empty() {
            self.b.reopen(block, old);
            self.body(old, uses);
        }
        for side in 0..self.b[block].successors.len() {
            let (next, mut entry) = (self.b[block].successors[side], None);
            for (slice, position) in self.phis_of(self.phis, next) {
                let phi = self.b[next].phis[position];
                let entry = *entry.get_or_insert_with(|| {
                    self.b.incoming_blocks_mut(phi).partition_point(|&from| from < block)
                });
                self.b.args_mut(phi)[entry] = self.current[slice];
            }
        }
    }

    fn body(&mut self, old: &[InstId], mut uses: &[Use]) {
        for &id in old {
            let Some((each, rest)) = uses.split_first().filter(|next| next.0.id == id) else {
                self.b.append(id);
                continue;
            };
            (uses, self.b.offset) = (rest, self.b[id].offset);
            let cell = &self.cells[each.cell as usize];
            if each.is_store {
                self.write(cell.slices(), self.b.arg(id, 0));
            } else {
                let value = self.read(cell.slices(), cell.ty);
                self.b.replace(id, value);
            }
        }
    }

    /// The low bits of a scalar, as another type.
    #[inline(always)]
    fn convert(&mut self, value: Value, to: TypeId) -> Value {
        if self.b.ty(value) == to { value } else { self.change_type(value, to) }
    }

    #[inline(never)]
    fn change_type(&mut self, value: Value, to: TypeId) -> Value {
        let (from, b) = (self.b.ty(value), &mut *self.b);
        if b.is_undef(value) {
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
