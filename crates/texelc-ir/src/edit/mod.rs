//! Makes and changes functions. The readers have a builder of their own, which only appends.

mod evaluate;
mod finish;
mod flow;
mod pool;
mod sound;
mod spares;
mod typed;

pub use flow::Flow;
pub use pool::Pool;
pub use spares::{Spares, refill};

use crate::{
    Block, BlockId, CallConv, Constant, EntityRef, Error, Flags, Function, Inst, InstId, Module,
    Op, Param, TypeId, Value,
};
use smallvec::SmallVec;
use std::sync::Arc;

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

    #[inline]
    fn set_successors(&mut self, successors: &[BlockId]) {
        self.successors.clear();
        successors.iter().for_each(|&next| self.successors.push(next));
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
    /// Those past `block_count` are spare, and kept for the room in their lists.
    blocks: Vec<DraftBlock>,
    block_count: usize,
    /// Empty, or one for each instruction up to the last replaced one at least, and one more.
    replacements: Vec<pool::Link>,
    /// Those of this function's calls that have types of the module's own, with a bit for each argument that must be a constant.
    signatures: Vec<(typed::Signature, u32)>,
    spares: &'m mut Spares,
    mistake: Option<Box<Error>>,
    last_flow: Arc<Flow>,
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
        move_if_roomier(&mut function.insts, &mut spares.insts);
        move_if_roomier(&mut function.args, &mut spares.args);
        let mut params = spares::take(&mut spares.params);
        params.extend((0..function.params.len()).map(InstId::new));
        function.may_have_rare_ops = true;
        let laid_out = std::mem::take(&mut function.blocks);
        let mut builder = Self {
            module,
            block: BlockId::ENTRY,
            offset: function.offset,
            params,
            blocks: std::mem::take(&mut spares.blocks),
            block_count: 0,
            replacements: spares::take(&mut spares.replacements),
            function,
            signatures: Vec::new(),
            last_flow: spares.flow.take().unwrap_or_default(),
            spares,
            mistake: None,
        };
        for Block { insts: (start, end), successors, name } in laid_out {
            let block = builder.add_named_block(name);
            let (function, draft) = (&builder.function, &mut builder.blocks[block.index()]);
            let is_phi = |&id: &u32| matches!(function[InstId(id)].op, Op::Phi(_));
            let middle = start + (start..end).take_while(is_phi).count() as u32;
            draft.phis.extend((start..middle).map(InstId));
            draft.body.extend((middle..end - 1).map(InstId));
            draft.terminator = Some(InstId(end - 1));
            draft.set_successors(&function.targets[successors.0 as usize..successors.1 as usize]);
        }
        builder
    }

    /// Makes room for about so many more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.function.insts.reserve(count);
        self.function.args.reserve(2 * count);
        self.function.params.reserve(24);
        self.function.block_names.reserve(32);
        self.module.constants.reserve(count.clamp(256, 2048) / 8);
    }

    /// The blocks and the instructions, for a walk that makes neither.
    #[inline(always)]
    pub fn split(&mut self) -> (&mut [DraftBlock], Pool<'_>) {
        let (Function { insts, args, .. }, replacements) = (&mut self.function, &self.replacements);
        (&mut self.blocks, Pool { module: self.module, insts, args, replacements })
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
        self.function.attributes.remove(key);
        self.function.attributes.push(self.spares.attribute(key, value));
    }

    /// Adds an empty block. With an empty name it is numbered.
    pub fn add_block(&mut self, name: &str) -> BlockId {
        let start = self.function.block_names.len() as u32;
        self.function.block_names.push_str(name);
        self.add_named_block((start, start + name.len() as u32))
    }

    fn add_named_block(&mut self, name: (u32, u32)) -> BlockId {
        let block = BlockId::new(self.block_count);
        if self.block_count == self.blocks.len() {
            self.blocks.push(DraftBlock::default());
        }
        self.block_count += 1;
        self[block].clear();
        self[block].name = name;
        block
    }

    /// How many blocks there are, for side tables.
    pub fn block_count(&self) -> usize {
        self.block_count
    }

    /// How many instructions have been made, for side tables.
    pub fn inst_count(&self) -> usize {
        self.function.insts.len()
    }

    /// Makes an instruction that stands in no block, unchecked.
    #[inline(always)]
    pub fn create(&mut self, op: Op, ty: TypeId, flags: Flags, args: &[Value]) -> InstId {
        let function = &mut self.function;
        let (id, args_start) = (InstId(function.insts.len() as u32), function.args.len() as u32);
        function.args.extend_from_slice(args);
        let args_end = args_start + args.len() as u32;
        function.insts.push(Inst { op, ty, flags, offset: self.offset, args_start, args_end });
        id
    }

    /// Adds anything but a phi or a terminator to the current block, unchecked.
    #[inline(always)]
    pub fn push(&mut self, op: Op, ty: TypeId, flags: Flags, args: &[Value]) -> Value {
        let id = self.create(op, ty, flags, args);
        self.append(id);
        id.into()
    }

    /// Puts an instruction at the end of the current block's body.
    #[inline(always)]
    pub fn append(&mut self, id: InstId) {
        #[cold]
        fn grow(body: &mut Vec<InstId>) {
            body.reserve(16);
        }
        let body = &mut self.blocks[self.block.index()].body;
        if body.len() == body.capacity() {
            grow(body);
        }
        body.push(id);
    }

    /// Makes a copy, which stands in no block, of anything but a phi. `map` gives its operands.
    #[inline(always)]
    pub fn duplicate(&mut self, id: InstId, map: impl Fn(Value) -> Value) -> InstId {
        let (function, replacements) = (&mut self.function, &self.replacements[..]);
        let (inst, args_start) = (function[id], function.args.len() as u32);
        for index in inst.args() {
            function.args.push(map(pool::resolve(replacements, function.args[index])));
        }
        let (flags, args_end) = (inst.flags - Flags::RANGE, function.args.len() as u32);
        function.insts.push(Inst { flags, args_start, args_end, ..inst });
        InstId(function.insts.len() as u32 - 1)
    }

    /// Makes `block` current, and moves its body to `old`, from where a pass puts it back.
    pub fn reopen(&mut self, block: BlockId, old: &mut Vec<InstId>) {
        old.clear();
        old.append(&mut self[block].body);
        self.block = block;
    }

    /// Ends the current block, in place of any end that it had, unchecked.
    #[inline]
    pub fn terminate(&mut self, op: Op, args: &[Value], successors: &[BlockId]) {
        let id = self.create(op, TypeId::VOID, Flags::empty(), args);
        let block = &mut self.blocks[self.block.index()];
        block.terminator = Some(id);
        block.set_successors(successors);
    }

    /// A stand-in for a value that is made later. It must be [replaced](Self::replace).
    pub fn placeholder(&mut self, ty: TypeId) -> InstId {
        self.create(Op::Freeze, ty, Flags::empty(), &[])
    }

    /// Makes all uses of `old`, present and future, stand for `new`. `old` leaves its block when
    /// the function is finished.
    #[inline]
    pub fn replace(&mut self, old: InstId, new: Value) {
        if old.index() + 1 >= self.replacements.len() {
            self.extend_replacements();
        }
        self.replacements[old.index()].set(old.0 ^ self.resolve(new).0);
    }

    #[cold]
    fn extend_replacements(&mut self) {
        self.replacements.resize(self.inst_count() + 1, pool::Link::new(0));
    }

    /// Whether another value has replaced this one.
    #[inline]
    pub fn is_replaced(&self, id: InstId) -> bool {
        pool::is_replaced(&self.replacements, id.into())
    }

    /// What `value` stands for after all replacements.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        pool::resolve(&self.replacements, value)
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
    pub fn refresh_and_visit(&mut self, id: InstId, visit: impl FnMut(Value)) {
        self.split().1.refresh_and_visit(id, visit);
    }

    /// The entries of a phi, after all replacements.
    #[inline]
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
    #[inline]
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
    #[inline]
    pub fn signed_of(&self, value: Value) -> Option<i64> {
        self.module.signed_of(value)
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
