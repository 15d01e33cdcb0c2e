//! What the text and bitcode readers share: it checks types as it builds a module, and turns the
//! forms that the data model lacks into those that it has.

mod aliases;
mod allocas;
mod asm;
mod call;
mod fold;
mod insts;
mod memory;
mod retired;
mod settle;

pub(crate) use aliases::Alias;
pub(crate) use call::CalleeId;
pub use retired::DimHint;
pub(crate) use settle::{AddressSpaces, Attachment, MAX_TAGS, PAL_METADATA, PRINTF_FORMATS};

use crate::error::{Result, ensure};
use crate::{
    BinaryOp, Block, BlockId, ConstId, Constant, EntityRef, Error, Flags, Function, Inst, InstId,
    Module, Op, Type, TypeId, Value, check, limits,
};
use std::fmt::Display;

/// A value with its type, which is known even before its definition is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operand {
    pub value: Value,
    pub ty: TypeId,
}

impl Operand {
    /// Stands for a name that has not been met.
    pub const UNKNOWN: Operand = Operand { value: Value(0), ty: TypeId::VOID };
}

/// Marks a value or block that is used before it is defined; the other bits index `forwards`.
const FORWARD: u32 = 1 << 30;

/// A module under construction.
pub(crate) struct Builder {
    pub module: Module,
    /// The function being read. Its buffers serve each function in turn.
    pub function: Function,
    /// The source offset of what is being built.
    pub offset: u32,
    pub spaces: AddressSpaces,
    pub notes: Vec<settle::Note>,
    /// For each of the module's texts, where the text reader will find it.
    pub text_nodes: Vec<u32>,
    /// Each global with `!absolute_symbol`, and where the text has that node.
    pub placed_globals: Vec<(crate::GlobalId, u32)>,
    /// Each attachment that describes a kernel: the function, the kind and the node.
    pub kernel_notes: Vec<(usize, crate::KernelNote, u32)>,
    pub aliases: rustc_hash::FxHashMap<String, Alias>,
    /// What each forward reference stands for.
    forwards: Vec<u32>,
    /// Instructions made from constant expressions in phis, which must move to the entry block.
    misplaced: Vec<InstId>,
    /// A phi follows another instruction of its block.
    has_late_phi: bool,
    has_rare_op: bool,
    callees: call::Callees,
    /// Present if retired image calls are to be upgraded.
    dim_hints: Option<Vec<DimHint>>,
    checker: check::Checker,
    evidence: settle::Evidence,
    instructions: usize,
    initialized_bytes: u64,
    copied_bytes: usize,
}

/// What a builder leaves to the next: the intrinsics that it has met, and its buffers.
#[derive(Default)]
pub(crate) struct Legacy {
    callees: call::Callees,
    checker: check::Checker,
    forwards: Vec<u32>,
    /// Only its buffers count.
    function: Option<Function>,
}

impl Builder {
    pub fn new(
        spaces: AddressSpaces,
        dim_hints: Option<Vec<DimHint>>,
        legacy: Legacy,
        input_bytes: usize,
    ) -> Self {
        let Legacy { mut callees, checker, forwards, function } = legacy;
        callees.start_module();
        let mut module = Module::default();
        // Real shaders have about one constant for each 1,000 bytes of text.
        module.constants.reserve((input_bytes / 512).clamp(64, 256));
        Self {
            module,
            function: function.unwrap_or_else(Function::empty),
            offset: 0,
            spaces,
            notes: Vec::new(),
            text_nodes: Vec::new(),
            placed_globals: Vec::new(),
            kernel_notes: Vec::new(),
            aliases: Default::default(),
            forwards,
            misplaced: Vec::new(),
            has_late_phi: false,
            has_rare_op: false,
            callees,
            dim_hints,
            checker,
            evidence: settle::Evidence::default(),
            instructions: 0,
            initialized_bytes: 0,
            copied_bytes: 0,
        }
    }

    /// Only for a builder that has read its whole input.
    fn legacy(&mut self) -> Legacy {
        use std::mem::take;
        let function = Some(self.function.take_buffers());
        let (callees, checker) = (take(&mut self.callees), take(&mut self.checker));
        Legacy { callees, checker, forwards: take(&mut self.forwards), function }
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Box<Error> {
        Error::at(self.offset, message)
    }

    /// A type for a message.
    pub fn show(&self, ty: TypeId) -> impl Display + '_ {
        std::fmt::from_fn(move |f| match ty {
            TypeId::LABEL => f.write_str("`label`"),
            _ => write!(f, "`{}`", self.module.types.display(ty)),
        })
    }

    pub fn int_type(&mut self, bits: u64) -> Result<TypeId> {
        let limit = limits::INTEGER_BITS;
        ensure!(
            (1..=limit.into()).contains(&bits),
            self.offset,
            "integers have 1 to {limit} bits, not {bits}"
        );
        Ok(self.module.types.intern(Type::Int(bits as u32)))
    }

    pub fn bfloat(&mut self) -> TypeId {
        self.module.names_bfloat = true;
        TypeId::BFLOAT
    }

    pub fn pointer_type(&mut self, written_space: u32) -> TypeId {
        self.module.types.intern(Type::Ptr(self.spaces.renumber(written_space)))
    }

    #[inline]
    pub fn vector_type(&mut self, element: TypeId, len: u64) -> Result<TypeId> {
        let (types, limit) = (&self.module.types, limits::VALUE_SCALARS);
        ensure!(
            (1..=limit.into()).contains(&len),
            self.offset,
            "vectors have 1 to {limit} elements, not {len}"
        );
        let is_scalar = types.bits(element) != 0 && types.scalar(element) == element;
        ensure!(is_scalar, self.offset, "a vector cannot hold {}", self.show(element));
        Ok(self.module.types.intern(Type::Vector(element, len as u32)))
    }

    pub fn array_type(&mut self, element: TypeId, len: u64) -> Result<TypeId> {
        ensure!(len <= u32::MAX.into(), self.offset, "arrays have at most {} elements", u32::MAX);
        ensure!(element != TypeId::VOID, self.offset, "an array cannot hold `void`");
        let ty = self.module.types.intern(Type::Array(element, len as u32));
        self.within_limits(ty)
    }

    pub fn struct_type(&mut self, fields: &[TypeId], packed: bool) -> Result<TypeId> {
        ensure!(!fields.contains(&TypeId::VOID), self.offset, "a structure cannot hold `void`");
        let ty = self.module.types.intern_struct(fields, packed);
        self.within_limits(ty)
    }

    fn within_limits(&self, ty: TypeId) -> Result<TypeId> {
        let (depth, fields) = self.module.types.complexity(ty);
        ensure!(
            depth <= limits::NESTING,
            self.offset,
            "types nest at most {} deep",
            limits::NESTING
        );
        ensure!(
            fields <= limits::STRUCT_FIELDS,
            self.offset,
            "structures have at most {} fields, inner ones included",
            limits::STRUCT_FIELDS
        );
        Ok(ty)
    }

    /// Checks that registers can hold a value of type `ty`.
    #[inline(always)]
    pub fn expect_value_type(&self, ty: TypeId) -> Result<()> {
        if self.is_value_type(ty) { Ok(()) } else { Err(self.no_value_type(ty)) }
    }

    #[inline(always)]
    pub fn is_value_type(&self, ty: TypeId) -> bool {
        ty != TypeId::VOID
            && (ty.is_universal() || self.module.types.scalar_count(ty) <= limits::VALUE_SCALARS)
    }

    #[cold]
    fn no_value_type(&self, ty: TypeId) -> Box<Error> {
        let (limit, shown) = (limits::VALUE_SCALARS, self.show(ty));
        self.error(match ty {
            TypeId::VOID => "no value has type `void`".into(),
            _ => format!("a value holds at most {limit} scalars; {shown} must stay in memory"),
        })
    }

    /// Checks that `value` may be the initial value of one more global.
    pub fn initializer(&mut self, value: Operand) -> Result<ConstId> {
        self.initialized_bytes =
            self.initialized_bytes.saturating_add(self.module.types.size(value.ty));
        ensure!(
            self.initialized_bytes <= limits::OBJECT_BYTES,
            self.offset,
            "initialized globals hold at most {} MiB in all",
            limits::OBJECT_BYTES >> 20
        );
        self.expect_constant(value)
    }

    #[inline]
    pub fn bits(&mut self, ty: TypeId, bits: u64) -> Operand {
        Operand { value: self.module.constants.intern_bits(ty, bits).into(), ty }
    }

    pub fn i32(&mut self, value: u32) -> Operand {
        self.bits(TypeId::I32, value.into())
    }

    /// An integer of type `ty` with the low bits of `value`.
    #[inline]
    pub fn integer(&mut self, ty: TypeId, value: i128) -> Result<Operand> {
        match self.module.types.bits(ty) {
            width @ ..=64 => Ok(self.bits(ty, value as u64 & u64::MAX >> (64 - width))),
            _ => self.wide_integer(ty, (value >> 127) as u128, value as u128),
        }
    }

    /// The same for 256 bits. A constant holds only 128, so more become instructions, as a constant
    /// expression does.
    pub fn wide_integer(&mut self, ty: TypeId, high: u128, low: u128) -> Result<Operand> {
        let width = self.module.types.bits(ty);
        let kept = |bits: u32| u128::MAX.checked_shr(128u32.saturating_sub(bits)).unwrap_or(0);
        let (high, low) = (high & kept(width.saturating_sub(128)), low & kept(width));
        let low = self.constant(ty, Constant::Bits(low));
        if high == 0 {
            return Ok(low);
        }
        let (high, distance) = (self.constant(ty, Constant::Bits(high)), self.bits(ty, 128));
        let high = self.binary(BinaryOp::Shl, Flags::empty(), high, distance)?;
        self.binary(BinaryOp::Or, Flags::empty(), high, low)
    }

    pub fn constant(&mut self, ty: TypeId, form: Constant) -> Operand {
        let is_scalar =
            !matches!(self.module.types[ty], Type::Vector(..) | Type::Array(..) | Type::Struct(_));
        let form = if form == Constant::Zero && is_scalar { Constant::Bits(0) } else { form };
        Operand { value: self.module.constants.intern(ty, form).into(), ty }
    }

    /// A constant vector, array or structure.
    pub fn aggregate(&mut self, ty: TypeId, members: &[Operand]) -> Result<Operand> {
        self.charge(members.len() * size_of::<ConstId>())?;
        let types = &self.module.types;
        let count = types.member_count(ty) as usize;
        let is_aggregate =
            matches!(types[ty], Type::Vector(..) | Type::Array(..) | Type::Struct(_));
        ensure!(is_aggregate, self.offset, "{} has no members", self.show(ty));
        ensure!(
            members.len() == count,
            self.offset,
            "{} has {count} members, not {}",
            self.show(ty),
            members.len()
        );
        let mut ids = smallvec::SmallVec::<[ConstId; 16]>::new();
        for (member, (wanted, _)) in
            members.iter().zip((0..).map_while(|index| types.member(ty, index)))
        {
            self.expect_type(*member, wanted, "this member")?;
            ids.push(self.expect_constant(*member)?);
        }
        Ok(Operand { value: self.module.constants.add_aggregate(ty, &ids).into(), ty })
    }

    pub fn expect_constant(&self, operand: Operand) -> Result<ConstId> {
        operand.value.as_const().ok_or_else(|| {
            let cause = match self.module.types[operand.ty] {
                Type::Int(129..) => "a constant here has at most 128 significant bits",
                _ => "expected a number or a global's address plus an offset",
            };
            self.error(cause).help("compute this value with instructions")
        })
    }

    #[inline(always)]
    pub fn expect_type(&self, operand: Operand, ty: TypeId, role: &str) -> Result<()> {
        if operand.ty == ty { Ok(()) } else { Err(self.wrong_type(operand.ty, ty, role)) }
    }

    #[cold]
    fn wrong_type(&self, found: TypeId, wanted: TypeId, role: &str) -> Box<Error> {
        self.error(format!("{role} must be {}, not {}", self.show(wanted), self.show(found)))
    }

    /// A stand-in for a value or block that is defined later.
    pub fn forward(&mut self, ty: TypeId) -> Operand {
        self.forwards.push(0);
        Operand { value: Value(FORWARD | (self.forwards.len() as u32 - 1)), ty }
    }

    /// Says what a stand-in stands for. Readers do so for all before a function ends.
    pub fn resolve(&mut self, stand_in: Value, value: Value) {
        self.forwards[(stand_in.0 ^ FORWARD) as usize] = value.0;
    }

    pub fn is_forward(value: Value) -> bool {
        value.0 >> 30 == 1
    }

    /// Appends an instruction other than a phi or a terminator, unchecked.
    #[inline(always)]
    pub fn push(&mut self, op: Op, ty: TypeId, flags: Flags, args: &[Operand]) -> Operand {
        let function = &mut self.function;
        let (id, args_start) = (InstId(function.insts.len() as u32), function.args.len() as u32);
        for arg in args {
            function.args.push(arg.value);
        }
        let args_end = args_start + args.len() as u32;
        self.has_rare_op |= op.is_rare();
        function.insts.push(Inst { op, ty, flags, offset: self.offset, args_start, args_end });
        Operand { value: id.into(), ty }
    }

    /// The same for a phi or a terminator.
    #[inline(always)]
    fn push_with_blocks(
        &mut self,
        op: Op,
        ty: TypeId,
        flags: Flags,
        args: &[Operand],
        blocks: &[Operand],
    ) -> Operand {
        let function = &mut self.function;
        let (first_arg, first_target) = (function.args.len(), function.targets.len());
        for arg in args {
            function.args.push(arg.value);
        }
        for block in blocks {
            function.targets.push(BlockId(block.value.0));
        }
        self.push_in_place(op, ty, flags, first_arg, first_target)
    }

    /// Appends an instruction whose operands and blocks are the function's last.
    #[inline(always)]
    pub fn push_in_place(
        &mut self,
        mut op: Op,
        ty: TypeId,
        flags: Flags,
        first_arg: usize,
        first_target: usize,
    ) -> Operand {
        let function = &mut self.function;
        let id = InstId::new(function.insts.len());
        if let Op::Phi(start) = &mut op {
            *start = first_target as u32;
            self.has_late_phi |= function.insts.last().is_some_and(|last| {
                !matches!(last.op, Op::Phi(_) | Op::Param) && !last.op.is_terminator()
            });
        } else if op.is_terminator()
            && let Some(block) = function.blocks.last_mut()
        {
            block.insts.1 = id.0 + 1;
            block.successors = (first_target as u32, function.targets.len() as u32);
        }
        self.has_rare_op |= op.is_rare();
        let (args_start, args_end) = (first_arg as u32, function.args.len() as u32);
        function.insts.push(Inst { op, ty, flags, offset: self.offset, args_start, args_end });
        Operand { value: id.into(), ty }
    }

    /// Makes room for a function of about this size, so that it need not move as it grows.
    pub fn expect_instructions(&mut self, count: usize) {
        self.function.insts.reserve_exact(count.min(1 << 14));
        self.function.args.reserve_exact(count.min(1 << 14) * 5 / 2);
    }

    /// Adds the instruction for the next parameter of the header in `self.function`.
    pub fn parameter(&mut self, index: usize) -> Result<Operand> {
        let ty = self.function.params[index].ty;
        self.expect_value_type(ty)?;
        Ok(self.push(Op::Param, ty, Flags::empty(), &[]))
    }

    /// Accounts for data that a few bytes of input can ask for again and again.
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        self.copied_bytes += bytes;
        ensure!(
            self.copied_bytes <= limits::FILE_BYTES,
            self.offset,
            "constants, shuffle masks, attributes and inline assembly expand to at most {} MiB",
            limits::FILE_BYTES >> 20
        );
        Ok(())
    }

    pub fn add_attributes(
        &mut self,
        function: usize,
        attributes: &crate::Attributes,
    ) -> Result<()> {
        self.charge(
            attributes.iter().map(|pair| size_of_val(pair) + pair.0.len() + pair.1.len()).sum(),
        )?;
        self.module.functions[function].attributes.append(attributes);
        Ok(())
    }

    /// Starts a block; a terminator ends it. Gives it as an operand of branches and phis.
    pub fn begin_block(&mut self, name: &str) -> Result<Operand> {
        let (index, start) = (self.function.blocks.len(), self.function.insts.len() as u32);
        self.function.blocks.push(Block {
            insts: (start, start),
            successors: (0, 0),
            name: (0, 0),
        });
        self.name_block(index, name);
        self.expect_room()?;
        Ok(Self::block(index as u32))
    }

    pub fn name_block(&mut self, index: usize, name: &str) {
        let Function { blocks, block_names, .. } = &mut self.function;
        if let Some(block) = blocks.get_mut(index) {
            block.name = (block_names.len() as u32, (block_names.len() + name.len()) as u32);
            block_names.push_str(name);
        }
    }

    pub fn block(index: u32) -> Operand {
        Operand { value: Value(index), ty: TypeId::LABEL }
    }

    /// How many more instructions the module may have.
    pub fn room(&self) -> usize {
        limits::INSTRUCTIONS.saturating_sub(self.instructions + self.function.insts.len())
    }

    #[inline]
    pub fn expect_room(&self) -> Result<()> {
        const LIMIT: usize = limits::INSTRUCTIONS;
        let count = self.instructions + self.function.insts.len();
        ensure!(count <= LIMIT, self.offset, "a module has at most {LIMIT} instructions");
        Ok(())
    }

    fn terminate(&mut self, op: Op, args: &[Operand], successors: &[Operand]) -> Operand {
        self.push_with_blocks(op, TypeId::VOID, Flags::empty(), args, successors)
    }

    /// Replaces the stand-ins, and says whether only phis had any.
    fn resolve_forwards(&mut self) -> bool {
        let (Function { insts, args, targets, .. }, mut are_in_phis) = (&mut self.function, true);
        let resolved = |stand_in: u32| self.forwards[(stand_in ^ FORWARD) as usize];
        // Few operands are stand-ins, so they are looked for several at a time.
        for (start, args) in (0..).step_by(32).zip(args.chunks_mut(32)) {
            if args.iter().fold(0, |any, arg| any | arg.0) & FORWARD == 0 {
                continue;
            }
            for (index, arg) in (start..).zip(args).filter(|(_, arg)| Self::is_forward(**arg)) {
                arg.0 = resolved(arg.0);
                let user = insts.get(insts.partition_point(|inst| inst.args_end <= index));
                are_in_phis &= user.is_some_and(|user| matches!(user.op, Op::Phi(_)));
            }
        }
        for block in targets.iter_mut().filter(|block| Self::is_forward(Value(block.0))) {
            block.0 = resolved(block.0);
        }
        self.forwards.clear();
        are_in_phis
    }

    /// Checks the function and adds it to the module.
    pub fn end_function(&mut self) -> Result<()> {
        let reads_back = self.forwards.is_empty() || self.resolve_forwards();
        let order = match (self.hoist_misplaced(), std::mem::take(&mut self.has_late_phi)) {
            (0, false) if reads_back => check::Order::Plain,
            (hoisted, _) => check::Order::Any { hoisted },
        };
        self.checker.check(&self.module, &self.function, order)?;
        self.instructions += self.function.insts.len();
        self.function.may_have_rare_ops = std::mem::take(&mut self.has_rare_op);
        self.module.functions.push(self.function.take());
        Ok(())
    }
}
