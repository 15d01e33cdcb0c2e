//! Makes and changes functions. The readers have a builder of their own, which only appends.

mod evaluate;
mod finish;
mod flow;
mod spares;
mod typed;

pub use flow::Flow;
pub use spares::Spares;

use crate::{
    BlockId, CallConv, Constant, EntityRef, Error, Flags, Function, Inst, InstId, Module, Op,
    Param, TypeId, Value,
};
use smallvec::SmallVec;
use std::cell::Cell;
use std::rc::Rc;

/// A block under construction. Its parts are kept apart, so that an instruction can be added to a
/// block that has already ended.
#[derive(Clone, Debug, Default)]
pub struct DraftBlock {
    /// Its phis.
    pub phis: Vec<InstId>,
    /// What stands between the phis and the terminator, in order.
    pub body: Vec<InstId>,
    /// Its terminator, once it has one.
    pub terminator: Option<InstId>,
    /// Where the terminator may go, in the order that [`Op`] documents.
    pub successors: SmallVec<[BlockId; 2]>,
    name: (u32, u32),
}

impl DraftBlock {
    /// Leaves it without instructions and successors.
    pub fn clear(&mut self) {
        self.phis.clear();
        self.body.clear();
        self.successors.clear();
        self.terminator = None;
    }
}

/// A function that can be added to and edited in any order. `builder[id]` gives an [`Inst`] or a
/// [`DraftBlock`].
///
/// An id says what an instruction is, and its block's lists say where it stands; ids hold until
/// [`finish`](Self::finish) renumbers them. A phi has one entry for each predecessor, however many
/// edges that has, and entries for blocks that are no predecessors are ignored. The methods that
/// are named after instructions check their operands' types. They do not fail: the first mistake
/// is kept, and `finish` reports it.
///
/// ```
/// use texelc_ir::{BinaryOp, CallConv, FloatPredicate, FunctionBuilder, Intrinsic, Param, TypeId};
///
/// let (mut module, mut spares) = Default::default();
/// let mut b = FunctionBuilder::new(&mut module, &mut spares, "main", CallConv::Ps, TypeId::FLOAT);
/// let x = b.add_param(Param::plain(TypeId::FLOAT));
/// let (entry, then, join) = (b.block, b.add_block("then"), b.add_block("join"));
/// let zero = b.float(TypeId::FLOAT, 0.0);
/// let is_positive = b.fcmp(FloatPredicate::Ogt, x, zero);
/// b.branch_if(is_positive, then, join);
///
/// b.block = then;
/// let root = b.call(Intrinsic::Sqrt, TypeId::FLOAT, &[x]);
/// let sum = b.binary(BinaryOp::FAdd, root, x);
/// b.branch(join);
///
/// b.block = join;
/// let result = b.phi(TypeId::FLOAT, &[(entry, zero), (then, sum)]);
/// b.ret(Some(result));
///
/// let function = b.finish()?;
/// module.functions.push(function);
/// assert!(module.display("").to_string().contains("phi float [ 0.0, %1 ], [ %4, %then ]"));
/// # Ok::<(), texelc_ir::Error>(())
/// ```
pub struct FunctionBuilder<'m> {
    /// Holds the types, constants and globals.
    pub module: &'m mut Module,
    /// The block that new instructions go to.
    pub block: BlockId,
    /// The place in the source that new instructions get.
    pub offset: u32,
    /// The header, and the pools of instructions and operands, in no order.
    function: Function,
    params: Vec<InstId>,
    blocks: Vec<DraftBlock>,
    /// For each instruction, itself or the value that has replaced it.
    replacements: Vec<Cell<Value>>,
    /// Those of this function's calls, with a bit for each argument that must be a constant.
    signatures: Vec<(typed::Signature, u32)>,
    spares: &'m mut Spares,
    mistake: Option<Box<Error>>,
    /// The last analysis. Most passes leave the graph as it was.
    last_flow: Option<Rc<Flow>>,
}

impl std::ops::Index<InstId> for FunctionBuilder<'_> {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.function[id]
    }
}

impl std::ops::IndexMut<InstId> for FunctionBuilder<'_> {
    #[inline]
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.function.insts[id.index()]
    }
}

impl std::ops::Index<BlockId> for FunctionBuilder<'_> {
    type Output = DraftBlock;

    #[inline]
    fn index(&self, block: BlockId) -> &DraftBlock {
        &self.blocks[block.index()]
    }
}

impl std::ops::IndexMut<BlockId> for FunctionBuilder<'_> {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut DraftBlock {
        &mut self.blocks[block.index()]
    }
}

impl<'m> FunctionBuilder<'m> {
    /// A function with no parameters and an empty entry block.
    pub fn new(
        module: &'m mut Module,
        spares: &'m mut Spares,
        name: &str,
        call_conv: CallConv,
        returns: TypeId,
    ) -> Self {
        let header =
            Function { name: name.into(), call_conv, return_type: returns, ..Function::empty() };
        let mut builder = Self::edit(module, spares, header);
        builder.add_block("");
        builder
    }

    /// Opens a function of `module` for changes. Its instructions and blocks keep their ids.
    pub fn edit(module: &'m mut Module, spares: &'m mut Spares, mut function: Function) -> Self {
        let mut blocks = spares::take(&mut spares.blocks);
        blocks.extend(function.block_ids().map(|block| {
            let (start, end) = function.blocks[block.index()].insts;
            let insts = &function.insts[start as usize..end as usize];
            let middle = start
                + insts.iter().take_while(|inst| matches!(inst.op, Op::Phi(_))).count() as u32;
            let mut draft = spares.emptied.pop().unwrap_or_default();
            draft.phis.extend((start..middle).map(InstId));
            draft.body.extend((middle..end - 1).map(InstId));
            draft.terminator = Some(function.terminator(block));
            draft.successors.extend_from_slice(function.successors(block));
            DraftBlock { name: function.blocks[block.index()].name, ..draft }
        }));
        function.blocks.clear();
        move_if_roomier(&mut function.insts, &mut spares.insts);
        move_if_roomier(&mut function.args, &mut spares.args);
        let mut replacements = spares::take(&mut spares.replacements);
        replacements.extend((0..function.insts.len() as u32).map(|id| Cell::new(Value(id))));
        Self {
            module,
            block: BlockId::ENTRY,
            offset: function.offset,
            params: (0..function.params.len()).map(InstId::new).collect(),
            blocks,
            replacements,
            function,
            signatures: spares::take(&mut spares.called),
            spares,
            mistake: None,
            last_flow: None,
        }
    }

    /// Makes room for about so many more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.function.insts.reserve(count);
        self.function.args.reserve(2 * count);
        self.replacements.reserve(count);
        self.function.params.reserve(24);
        self.params.reserve(24);
        self.function.block_names.reserve(32);
        self.module.constants.reserve(count.clamp(256, 2048) / 4);
    }

    /// Adds a parameter after the others.
    pub fn add_param(&mut self, param: Param) -> Value {
        let id = self.create(Op::Param, param.ty, Flags::empty(), &[]);
        self.function.params.push(param);
        self.params.push(id);
        id.into()
    }

    /// The value of a string attribute.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.function.attribute(key)
    }

    /// The function's name, convention, parameters and attributes. Its body is not yet laid out.
    pub fn header(&self) -> &Function {
        &self.function
    }

    /// The instructions that stand for the parameters.
    pub fn params(&self) -> &[InstId] {
        &self.params
    }

    /// Sets a `"key"="value"` attribute.
    pub fn set_attribute(&mut self, key: &str, value: &str) {
        self.function.attributes.retain(|(known, _)| **known != *key);
        self.function.attributes.push((key.into(), value.into()));
    }

    /// Adds an empty block. With an empty name it is numbered.
    pub fn add_block(&mut self, name: &str) -> BlockId {
        let start = self.function.block_names.len() as u32;
        self.function.block_names.push_str(name);
        let name = (start, start + name.len() as u32);
        self.blocks.push(DraftBlock { name, ..self.spares.emptied.pop().unwrap_or_default() });
        BlockId::new(self.blocks.len() - 1)
    }

    /// How many blocks there are, for side tables.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// How many instructions have been made, for side tables.
    pub fn inst_count(&self) -> usize {
        self.function.insts.len()
    }

    /// Makes an instruction that stands in no block, unchecked.
    #[inline]
    pub fn create(&mut self, op: Op, ty: TypeId, flags: Flags, args: &[Value]) -> InstId {
        let function = &mut self.function;
        let (id, args_start) = (InstId::new(function.insts.len()), function.args.len() as u32);
        match *args {
            [a] => function.args.push(a),
            [a, b] => function.args.extend([a, b]),
            _ => function.args.extend_from_slice(args),
        }
        let args_end = function.args.len() as u32;
        function.insts.push(Inst { op, ty, flags, offset: self.offset, args_start, args_end });
        self.replacements.push(Cell::new(id.into()));
        id
    }

    /// Adds anything but a phi or a terminator to the current block, unchecked.
    #[inline]
    pub fn push(&mut self, op: Op, ty: TypeId, flags: Flags, args: &[Value]) -> Value {
        let id = self.create(op, ty, flags, args);
        let body = &mut self.blocks[self.block.index()].body;
        if body.len() == body.capacity() {
            // This spares the first three steps of growth.
            body.reserve(32);
        }
        body.push(id);
        id.into()
    }

    /// Makes `block` current, and moves its body to `old`, from where a pass puts it back.
    pub fn reopen(&mut self, block: BlockId, old: &mut Vec<InstId>) {
        old.clear();
        old.append(&mut self[block].body);
        self.block = block;
    }

    /// Ends the current block, in place of any end that it had, unchecked.
    pub fn terminate(&mut self, op: Op, args: &[Value], successors: &[BlockId]) {
        let id = self.create(op, TypeId::VOID, Flags::empty(), args);
        let block = &mut self.blocks[self.block.index()];
        (block.terminator, block.successors) = (Some(id), successors.into());
    }

    /// A stand-in for a value that is made later. It must be [replaced](Self::replace).
    pub fn placeholder(&mut self, ty: TypeId) -> InstId {
        self.create(Op::Freeze, ty, Flags::empty(), &[])
    }

    /// Makes all uses of `old`, present and future, stand for `new`. `old` leaves its block when
    /// the function is finished.
    #[inline]
    pub fn replace(&mut self, old: InstId, new: Value) {
        self.replacements[old.index()].set(self.resolve(new));
    }

    /// Whether another value has replaced this one.
    #[inline]
    pub fn is_replaced(&self, id: InstId) -> bool {
        self.replacements[id.index()].get() != id.into()
    }

    /// What `value` stands for after all replacements.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        resolve(&self.replacements, value)
    }

    /// An instruction's operands as they were given; see [`refresh`](Self::refresh).
    #[inline]
    pub fn args(&self, id: InstId) -> &[Value] {
        self.function.args(id)
    }

    /// The same, to be changed.
    #[inline]
    pub fn args_mut(&mut self, id: InstId) -> &mut [Value] {
        let Inst { args_start, args_end, .. } = self[id];
        &mut self.function.args[args_start as usize..args_end as usize]
    }

    /// One operand, after all replacements.
    #[inline]
    pub fn arg(&self, id: InstId, index: usize) -> Value {
        self.resolve(self.args(id)[index])
    }

    /// Applies the replacements to an instruction's operands.
    #[inline]
    pub fn refresh(&mut self, id: InstId) {
        self.refresh_and_visit(id, drop);
    }

    /// The same, and shows each operand to `visit`.
    #[inline(always)]
    pub fn refresh_and_visit(&mut self, id: InstId, mut visit: impl FnMut(Value)) {
        let (Inst { args_start, args_end, .. }, replacements) = (self[id], &self.replacements[..]);
        for arg in &mut self.function.args[args_start as usize..args_end as usize] {
            *arg = resolve(replacements, *arg);
            visit(*arg);
        }
    }

    /// The entries of a phi, after all replacements.
    pub fn incoming(&self, phi: InstId) -> impl Iterator<Item = (BlockId, Value)> + Clone + '_ {
        let values = self.args(phi).iter().map(|&value| self.resolve(value));
        self.function.incoming(phi).iter().copied().zip(values)
    }

    /// The blocks that a phi's entries name, to be changed.
    pub fn incoming_blocks_mut(&mut self, phi: InstId) -> &mut [BlockId] {
        let (Op::Phi(start), count) = (self[phi].op, self.args(phi).len()) else { return &mut [] };
        &mut self.function.targets[start as usize..][..count]
    }

    /// Gives a phi these entries, in place of those that it had.
    pub fn set_incoming(&mut self, phi: InstId, entries: &[(BlockId, Value)]) {
        let ty = self[phi].ty;
        self.require(entries.iter().all(|entry| self.ty(entry.1) == ty), "phi");
        let Function { insts, args, targets, .. } = &mut self.function;
        let inst = &mut insts[phi.index()];
        (inst.op, inst.args_start) = (Op::Phi(targets.len() as u32), args.len() as u32);
        targets.extend(entries.iter().map(|entry| entry.0));
        args.extend(entries.iter().map(|entry| entry.1));
        inst.args_end = args.len() as u32;
    }

    /// Adds a phi with no entries to `block`.
    pub fn empty_phi(&mut self, block: BlockId, ty: TypeId) -> InstId {
        let id = self.create(Op::Phi(0), ty, Flags::empty(), &[]);
        self[block].phis.push(id);
        id
    }

    /// See [`Function::shuffle_mask`].
    pub fn shuffle_mask(&self, id: InstId) -> &[u32] {
        self.function.shuffle_mask(id)
    }

    /// The operation of a shuffle with this mask.
    pub fn shuffle_op(&mut self, mask: &[u32]) -> Op {
        let start = self.function.masks.len() as u32;
        self.function.masks.push(mask.len() as u32);
        self.function.masks.extend_from_slice(mask);
        Op::Shuffle(start)
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> TypeId {
        self.module.type_of(&self.function, value)
    }

    /// The instruction that defines `value`, with its operation.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<(InstId, Op)> {
        self.resolve(value).as_inst().map(|id| (id, self[id].op))
    }

    /// A scalar constant with the low bits of `bits`.
    #[inline]
    pub fn bits(&mut self, ty: TypeId, bits: u64) -> Value {
        let unused = 64 - self.module.types.bits(ty).clamp(1, 64);
        self.module.constants.intern_bits(ty, bits & u64::MAX >> unused).into()
    }

    /// A constant `i32`.
    #[inline]
    pub fn i32(&mut self, value: u32) -> Value {
        self.module.constants.intern_bits(TypeId::I32, value.into()).into()
    }

    /// A constant `i1`.
    pub fn bool(&mut self, value: bool) -> Value {
        self.bits(TypeId::I1, value.into())
    }

    /// The `half`, `float` or `double` nearest to `value`.
    pub fn float(&mut self, ty: TypeId, value: f64) -> Value {
        let bits = match ty {
            TypeId::HALF => texelc_isa::rounding::nearest_half(value).to_bits().into(),
            TypeId::FLOAT => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        self.bits(ty, bits)
    }

    /// `undef`
    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.module.constants.intern(ty, Constant::Undef).into()
    }

    /// Whether `value` is `undef` or `poison`.
    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        let form = value.as_const().map(|id| self.module.constants[id]);
        matches!(form, Some(Constant::Undef | Constant::Poison))
    }

    /// The bits of a constant scalar.
    #[inline]
    pub fn bits_of(&self, value: Value) -> Option<u64> {
        self.module.bits_of(value)
    }

    /// The value of a constant integer of up to 64 bits, read as signed.
    pub fn signed_of(&self, value: Value) -> Option<i64> {
        let bits = self.bits_of(value)?;
        let unused = 64u32.checked_sub(self.module.types.bits(self.ty(value)))?;
        Some((bits as i64) << unused >> unused)
    }

    /// The value of a constant `half`, `float` or `double`.
    #[inline]
    pub fn float_of(&self, value: Value) -> Option<f64> {
        let bits = self.bits_of(value)?;
        match self.ty(value) {
            TypeId::HALF => Some(half::f16::from_bits(bits as u16).to_f64()),
            TypeId::FLOAT => Some(f32::from_bits(bits as u32).into()),
            TypeId::DOUBLE => Some(f64::from_bits(bits)),
            _ => None,
        }
    }
}

/// Moves `items` into the spare buffer, if that has more room.
fn move_if_roomier<T: Copy>(items: &mut Vec<T>, spare: &mut Vec<T>) {
    if spare.capacity() > items.capacity() {
        let mut roomier = spares::take(spare);
        roomier.extend_from_slice(items);
        *items = roomier;
    }
}

#[inline(always)]
fn resolve(replacements: &[Cell<Value>], value: Value) -> Value {
    // A constant lies beyond the table.
    match replacements.get(value.0 as usize) {
        Some(link) if link.get() != value => follow(replacements, value),
        _ => value,
    }
}

/// The end of a chain of replacements, which is shortened on the way.
#[inline(never)]
fn follow(replacements: &[Cell<Value>], start: Value) -> Value {
    let link = |value: Value| replacements.get(value.0 as usize).filter(|link| link.get() != value);
    let (mut value, mut end) = (start, start);
    while let Some(link) = link(end) {
        end = link.get();
    }
    while let Some(link) = link(value) {
        value = link.replace(end);
    }
    end
}
