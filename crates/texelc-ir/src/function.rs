//! Functions, their blocks and their values.

use crate::inst::keywords;
use crate::{CastOp, ConstId, Inst, Linkage, Metadata, Op, TypeId, Visibility};
use cranelift_entity::{EntityRef, entity_impl};
use smallvec::SmallVec;

/// An instruction or parameter of a function. Parameter `i` has id `i`; the blocks' instructions
/// follow in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(pub(crate) u32);
entity_impl!(InstId, "inst");

/// A block of a function, numbered in source order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub(crate) u32);
entity_impl!(BlockId, "block");

impl BlockId {
    /// Where a function starts.
    pub const ENTRY: Self = Self(0);
}

/// An operand: the result of an instruction, a parameter or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) u32);

/// What a [`Value`] refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// An instruction or a parameter.
    Inst(InstId),
    /// A constant of the module.
    Const(ConstId),
}

impl Value {
    const CONSTANT: u32 = 1 << 31;

    /// What this refers to.
    #[inline]
    pub fn kind(self) -> ValueKind {
        match self.0 & Self::CONSTANT {
            0 => ValueKind::Inst(InstId(self.0)),
            _ => ValueKind::Const(ConstId::from_u32(self.0 ^ Self::CONSTANT)),
        }
    }

    /// Its place in a table of instructions. That of a constant lies beyond every such table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Its place in a table of instructions whose last entry stands for the constants. This spares
    /// a branch that is hard to predict.
    #[inline(always)]
    pub fn index_in<T>(self, table: &[T]) -> usize {
        let last = table.len().wrapping_sub(1);
        std::hint::select_unpredictable(self.index() < last, self.index(), last)
    }

    /// The instruction or parameter, unless this is a constant.
    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        if let ValueKind::Inst(id) = self.kind() { Some(id) } else { None }
    }

    /// The constant, if this is one.
    #[inline]
    pub fn as_const(self) -> Option<ConstId> {
        if let ValueKind::Const(id) = self.kind() { Some(id) } else { None }
    }
}

impl From<InstId> for Value {
    #[inline]
    fn from(id: InstId) -> Self {
        Self(id.0)
    }
}

impl From<ConstId> for Value {
    #[inline]
    fn from(id: ConstId) -> Self {
        Self(id.as_u32() | Self::CONSTANT)
    }
}

keywords! {
    /// A calling convention. The readers turn the old `"ShaderType"` attribute into one.
    CallConv {
        Ps = "amdgpu_ps", Vs = "amdgpu_vs", Gs = "amdgpu_gs", Cs = "amdgpu_cs", Hs = "amdgpu_hs",
        Es = "amdgpu_es", Ls = "amdgpu_ls", Kernel = "amdgpu_kernel", Gfx = "amdgpu_gfx",
        CsChain = "amdgpu_cs_chain", CsChainPreserve = "amdgpu_cs_chain_preserve", C = "ccc",
    }
}

impl CallConv {
    /// The convention with LLVM's number. `fastcc` and `coldcc` count as plain calls.
    pub(crate) fn from_number(number: u64) -> Option<Self> {
        Some(match number {
            0 | 8 | 9 | 75 => Self::C,
            76 | 91 => Self::Kernel,
            87 => Self::Vs,
            88 => Self::Gs,
            89 => Self::Ps,
            90 => Self::Cs,
            93 => Self::Hs,
            95 => Self::Ls,
            96 => Self::Es,
            100 => Self::Gfx,
            104 => Self::CsChain,
            105 => Self::CsChainPreserve,
            _ => return None,
        })
    }

    /// Whether this is a stage of the graphics or compute pipeline.
    pub fn is_shader(self) -> bool {
        self <= Self::Ls
    }
}

keywords! {
    /// An attachment by which OpenCL describes a kernel to its runtime. Those of the arguments have
    /// a string for each.
    KernelNote {
        RequiredSize = "reqd_work_group_size", SizeHint = "work_group_size_hint",
        ArgumentNames = "kernel_arg_name", ArgumentTypes = "kernel_arg_type",
        ArgumentBaseTypes = "kernel_arg_base_type", ArgumentQualifiers = "kernel_arg_type_qual",
        ArgumentAccess = "kernel_arg_access_qual",
    }
}

/// A parameter and its attributes.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its type.
    pub ty: TypeId,
    /// It arrives in scalar registers: `inreg`, or `byval` in old shaders.
    pub inreg: bool,
    /// `noalias`
    pub noalias: bool,
    /// `signext`
    pub signext: bool,
    /// `zeroext`
    pub zeroext: bool,
    /// The promised alignment of a pointer in bytes, or 0.
    pub align: u32,
    /// How many bytes behind a pointer may be read, or 0.
    pub dereferenceable: u64,
    /// `byref`: a kernel gets a value of this type, and the parameter is its address.
    pub byref: Option<TypeId>,
}

impl Param {
    /// A parameter with no attributes.
    pub fn plain(ty: TypeId) -> Self {
        Self {
            ty,
            inreg: false,
            noalias: false,
            signext: false,
            zeroext: false,
            align: 0,
            dereferenceable: 0,
            byref: None,
        }
    }
}

/// A basic block.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub(crate) insts: (u32, u32),
    pub(crate) successors: (u32, u32),
    pub(crate) name: (u32, u32),
}

/// A function with a body. `function[id]` gives an [`Inst`].
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name, unescaped and without the `@`.
    pub name: String,
    /// Where its definition starts in the source text.
    pub offset: u32,
    /// Its calling convention.
    pub call_conv: CallConv,
    /// Its linkage.
    pub linkage: Linkage,
    /// Its visibility.
    pub visibility: Visibility,
    /// The type it returns.
    pub return_type: TypeId,
    /// The result is marked `inreg`.
    pub return_inreg: bool,
    /// [`CastOp::SExt`] for a result marked `signext`, and [`CastOp::ZExt`] for `zeroext`.
    pub return_extension: Option<CastOp>,
    /// Its parameters.
    pub params: Vec<Param>,
    /// Its `"key"="value"` attributes, those of its groups included.
    pub attributes: crate::Attributes,
    /// The operands of those of its attachments that describe a kernel.
    pub kernel_notes: Vec<(KernelNote, Vec<Metadata>)>,
    /// No optimizer but texelc's has seen it, so the code generator numbers its loads and moves its code.
    pub is_raw: bool,
    /// False only if no operation [is rare](Op::is_rare).
    pub may_have_rare_ops: bool,
    /// Parameters, then the instructions of each block.
    pub insts: Vec<Inst>,
    /// Its blocks; the first is the entry.
    pub blocks: Vec<Block>,
    pub(crate) args: Vec<Value>,
    /// Successors of blocks and predecessors named by phis.
    pub(crate) targets: Vec<BlockId>,
    /// Shuffle masks, each after its length.
    pub(crate) masks: Vec<u32>,
    pub(crate) block_names: String,
    /// Sorted by instruction.
    pub(crate) ranges: Vec<(InstId, u64, u64)>,
}

impl std::ops::Index<InstId> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id.index()]
    }
}

impl Function {
    /// A lane of a shuffle mask that selects nothing.
    pub const UNDEFINED_LANE: u32 = u32::MAX;

    /// A function with no name and no blocks.
    pub fn empty() -> Self {
        Self {
            name: String::new(),
            offset: 0,
            call_conv: CallConv::C,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            return_type: TypeId::VOID,
            return_inreg: false,
            return_extension: None,
            params: Vec::new(),
            attributes: Default::default(),
            kernel_notes: Vec::new(),
            is_raw: false,
            may_have_rare_ops: true,
            insts: Vec::new(),
            blocks: Vec::new(),
            args: Vec::new(),
            targets: Vec::new(),
            masks: Vec::new(),
            block_names: String::new(),
            ranges: Vec::new(),
        }
    }

    /// Moves the function out, and keeps the buffers that it leaves mostly empty. Copying a large
    /// function would touch twice as much fresh memory.
    pub(crate) fn take(&mut self) -> Self {
        fn exact<T: Clone>(taken: &mut Vec<T>) -> Vec<T> {
            if taken.len() > (taken.capacity() / 3).max(1024) {
                return Vec::new();
            }
            let copy = taken.clone();
            let mut buffer = std::mem::replace(taken, copy);
            buffer.clear();
            buffer
        }
        let mut taken = std::mem::replace(self, Self::empty());
        (self.insts, self.args) = (exact(&mut taken.insts), exact(&mut taken.args));
        (self.blocks, self.targets) = (exact(&mut taken.blocks), exact(&mut taken.targets));
        self.block_names = taken.block_names.clone();
        std::mem::swap(&mut self.block_names, &mut taken.block_names);
        self.block_names.clear();
        taken
    }

    /// An empty function with the buffers that [`Self::take`] has kept.
    pub(crate) fn take_buffers(&mut self) -> Self {
        let Self { insts, args, blocks, targets, block_names, .. } =
            std::mem::replace(self, Self::empty());
        Self { insts, args, blocks, targets, block_names, ..Self::empty() }
    }

    /// Takes the attributes of the result.
    pub(crate) fn set_result_attributes(&mut self, result: &Param) {
        self.return_inreg = result.inreg;
        self.return_extension =
            result.signext.then_some(CastOp::SExt).or(result.zeroext.then_some(CastOp::ZExt));
    }

    /// The value of a string attribute; empty if it has a key only.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(name, _)| **name == *key).map(|(_, value)| &**value)
    }

    /// The operands of a kernel's attachment; none if it lacks that.
    pub fn kernel_note(&self, kind: KernelNote) -> &[Metadata] {
        self.kernel_notes.iter().find(|note| note.0 == kind).map_or(&[], |note| &note.1)
    }

    /// The size of a workgroup along each axis, if `!reqd_work_group_size` gives a possible one.
    pub fn required_size(&self) -> Option<[u32; 3]> {
        use Metadata::Int;
        match *self.kernel_note(KernelNote::RequiredSize) {
            [Int(x @ 1..=1024), Int(y @ 1..=1024), Int(z @ 1..=1024)] if x * y * z <= 1024 => {
                Some([x, y, z].map(|size| size as u32))
            }
            _ => None,
        }
    }

    /// The highest work-item id along each axis that a kernel may be launched with.
    pub fn highest_workitem_ids(&self) -> [u32; 3] {
        let stated = self.attribute("amdgpu-flat-work-group-size").and_then(|sizes| {
            sizes.split_once(',')?.1.trim().parse().ok().filter(|most| (1..=1024).contains(most))
        });
        self.required_size().unwrap_or([stated.unwrap_or(1024); 3]).map(|size| size - 1)
    }

    /// The operands of an instruction, in the order that [`Op`] documents.
    #[inline]
    pub fn args(&self, id: InstId) -> &[Value] {
        let inst = &self[id];
        &self.args[inst.args_start as usize..inst.args_end as usize]
    }

    /// The operands of every instruction.
    pub fn all_args(&self) -> &[Value] {
        &self.args
    }

    /// All blocks in source order.
    pub fn block_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The instructions of a block.
    #[inline]
    pub fn block_insts(
        &self,
        block: BlockId,
    ) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + Clone + use<> {
        let (start, end) = self.blocks[block.index()].insts;
        (start..end).map(InstId)
    }

    /// The last instruction of a block.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> InstId {
        InstId(self.blocks[block.index()].insts.1 - 1)
    }

    /// The block that holds an instruction, by binary search; the entry for a parameter.
    pub fn block_of(&self, id: InstId) -> BlockId {
        BlockId::new(self.blocks.partition_point(|block| block.insts.1 <= id.0))
    }

    /// A block's label; empty if it is numbered or has none.
    pub fn block_name(&self, block: BlockId) -> &str {
        let (start, end) = self.blocks[block.index()].name;
        &self.block_names[start as usize..end as usize]
    }

    /// Where a block's terminator may go, in the order that [`Op`] documents, with repeats.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        let (start, end) = self.blocks[block.index()].successors;
        &self.targets[start as usize..end as usize]
    }

    /// The predecessor that each operand of a phi comes from; empty for other instructions.
    #[inline]
    pub fn incoming(&self, id: InstId) -> &[BlockId] {
        let Op::Phi(start) = self[id].op else { return &[] };
        &self.targets[start as usize..][..self.args(id).len()]
    }

    /// For each result lane of a shuffle, an index into both operands' lanes or
    /// [`UNDEFINED_LANE`](Self::UNDEFINED_LANE); empty for other instructions.
    pub fn shuffle_mask(&self, id: InstId) -> &[u32] {
        let Op::Shuffle(start) = self[id].op else { return &[] };
        &self.masks[start as usize + 1..][..self.masks[start as usize] as usize]
    }

    /// The half-open, possibly wrapping interval that `!range` promises for a result.
    pub fn range(&self, id: InstId) -> Option<(u64, u64)> {
        let (_, low, high) =
            self.ranges[self.ranges.binary_search_by_key(&id, |range| range.0).ok()?];
        Some((low, high))
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> BlockOrder {
        let mut order = BlockOrder::new();
        reverse_post_order(self.blocks.len(), |block| self.successors(block), &mut order);
        order
    }
}

/// Some of a function's blocks.
pub type BlockOrder = SmallVec<[BlockId; 32]>;

/// Puts them in `order`, in place of what it holds.
pub(crate) fn reverse_post_order<'a>(
    count: usize,
    successors_of: impl Fn(BlockId) -> &'a [BlockId],
    order: &mut BlockOrder,
) {
    order.resize(count, BlockId::ENTRY);
    // How many of a block's successors have yet to be visited, once the block has been.
    let mut left = SmallVec::<[u32; 128]>::from_elem(u32::MAX, count);
    // The path grows from the front of the list, and the finished blocks from its end.
    let (list, left, mut depth, mut first) = (&mut order[..], &mut left[..], 1, count);
    (list[0], left[0]) = (BlockId::ENTRY, successors_of(BlockId::ENTRY).len() as u32);
    while depth > 0 {
        let block = list[depth - 1];
        // Last successor first, so that the reversed order follows the branch's own.
        let waiting = &successors_of(block)[..left[block.index()] as usize];
        match waiting.iter().rposition(|next| left[next.index()] == u32::MAX) {
            Some(position) => {
                let next = waiting[position];
                left[block.index()] = position as u32;
                left[next.index()] = successors_of(next).len() as u32;
                (list[depth], depth) = (next, depth + 1);
            }
            None => {
                (depth, first) = (depth - 1, first - 1);
                list[first] = block;
            }
        }
    }
    list.copy_within(first.., 0);
    order.truncate(count - first);
}
