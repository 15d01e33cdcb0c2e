//! One method for each instruction, which works out the result's type and checks the operands'.

use super::FunctionBuilder;
use crate::intrinsic::signature;
use crate::{
    Access, AtomicOp, BinaryOp, BlockId, CastOp, Error, Flags, FloatPredicate, ImageIntrinsic,
    IntPredicate, Intrinsic, Op, Ordering, Scope, Type, TypeId, Value, address_space,
};
use smallvec::SmallVec;
use texelc_isa::image::{Dim, ImageOp};

/// A call's types that have been found to fit the intrinsic.
#[derive(PartialEq)]
pub(super) struct Signature {
    intrinsic: Intrinsic,
    result: TypeId,
    params: SmallVec<[TypeId; 12]>,
}

impl FunctionBuilder<'_> {
    #[inline]
    pub(super) fn require(&mut self, fits: bool, instruction: &str) {
        if !fits {
            self.note_mistake(format_args!("the operands' types do not fit `{instruction}`"));
        }
    }

    #[cold]
    fn note_mistake(&mut self, message: std::fmt::Arguments) {
        self.mistake.get_or_insert_with(|| Error::at(self.offset, message.to_string()));
    }

    /// The first operand so far that had the wrong type.
    pub fn mistake(&self) -> Option<&Error> {
        self.mistake.as_deref()
    }

    /// Adds flags to the instruction that has just given `value`.
    #[inline]
    pub fn flagged(&mut self, value: Value, flags: Flags) -> Value {
        if let Some(id) = value.as_inst() {
            self[id].flags |= flags;
        }
        value
    }

    /// Arithmetic on two operands of one type.
    #[inline]
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (ty, types) = (self.ty(a), &self.module.types);
        let is_in_class = if op.is_float() { types.is_float(ty) } else { types.is_int(ty) };
        if !is_in_class || self.ty(b) != ty {
            self.require(false, op.name());
        }
        self.push(Op::Binary(op), ty, Flags::empty(), &[a, b])
    }

    /// `fneg`
    pub fn fneg(&mut self, a: Value) -> Value {
        self.require(self.module.types.is_float(self.ty(a)), "fneg");
        self.push(Op::FNeg, self.ty(a), Flags::empty(), &[a])
    }

    /// A conversion. To the type that `a` has, it gives `a`.
    #[inline]
    pub fn cast(&mut self, op: CastOp, a: Value, to: TypeId) -> Value {
        let from = self.ty(a);
        let changes_class =
            matches!(op, CastOp::FpToUi | CastOp::FpToSi | CastOp::UiToFp | CastOp::SiToFp);
        if from == to && !changes_class { a } else { self.convert(op, a, from, to) }
    }

    fn convert(&mut self, op: CastOp, a: Value, from: TypeId, to: TypeId) -> Value {
        self.require(self.module.types.can_cast(op, from, to), op.name());
        self.push(Op::Cast(op), to, Flags::empty(), &[a])
    }

    /// `icmp`
    pub fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let (ty, types) = (self.ty(a), &self.module.types);
        let is_in_class = types.is_int(ty) || types.address_space(ty).is_some();
        self.require(is_in_class && self.ty(b) == ty, "icmp");
        let result = self.module.types.shaped_like(ty, TypeId::I1);
        self.push(Op::ICmp(predicate), result, Flags::empty(), &[a, b])
    }

    /// `fcmp`
    pub fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        self.require(self.module.types.is_float(ty) && self.ty(b) == ty, "fcmp");
        let result = self.module.types.shaped_like(ty, TypeId::I1);
        self.push(Op::FCmp(predicate), result, Flags::empty(), &[a, b])
    }

    /// `select` with one condition.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.ty(if_true);
        self.require(self.ty(condition) == TypeId::I1 && self.ty(if_false) == ty, "select");
        self.push(Op::Select, ty, Flags::empty(), &[condition, if_true, if_false])
    }

    /// An element of a vector, or a member of an array or structure.
    pub fn extract(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.ty(whole);
        let member = self.module.types.member(ty, index).map(|member| member.0);
        self.require(member.is_some(), "extractvalue");
        let member = member.unwrap_or(ty);
        if let Type::Vector(..) = self.module.types[ty] {
            let index = self.i32(index);
            return self.push(Op::ExtractElement, member, Flags::empty(), &[whole, index]);
        }
        self.push(Op::ExtractValue(index), member, Flags::empty(), &[whole])
    }

    /// A vector, array or structure with one part replaced.
    pub fn insert(&mut self, whole: Value, part: Value, index: u32) -> Value {
        let ty = self.ty(whole);
        let member = self.module.types.member(ty, index).map(|member| member.0);
        self.require(member == Some(self.ty(part)), "insertvalue");
        if let Type::Vector(..) = self.module.types[ty] {
            let index = self.i32(index);
            return self.push(Op::InsertElement, ty, Flags::empty(), &[whole, part, index]);
        }
        self.push(Op::InsertValue(index), ty, Flags::empty(), &[whole, part])
    }

    /// The type of `count` elements side by side: a vector, or for one the element itself.
    pub fn vector_type(&mut self, element: TypeId, count: u32) -> TypeId {
        if count < 2 { element } else { self.module.types.intern(Type::Vector(element, count)) }
    }

    /// The vector of these scalars; one scalar is given back.
    pub fn vector(&mut self, elements: &[Value]) -> Value {
        let element = elements.first().map_or(TypeId::I32, |&first| self.ty(first));
        if let [only] = *elements {
            return only;
        }
        let ty = self.vector_type(element, elements.len() as u32);
        self.require(!elements.is_empty(), "insertelement");
        let empty = self.undef(ty);
        (0..).zip(elements).fold(empty, |vector, (index, &part)| self.insert(vector, part, index))
    }

    fn require_pointer(&mut self, pointer: Value, instruction: &str) {
        self.require(matches!(self.module.types[self.ty(pointer)], Type::Ptr(_)), instruction);
    }

    /// `pointer + index * stride`
    pub fn ptr_add(&mut self, pointer: Value, index: Value, stride: u32) -> Value {
        self.require_pointer(pointer, "getelementptr");
        self.require(matches!(self.module.types[self.ty(index)], Type::Int(_)), "getelementptr");
        self.push(Op::PtrAdd { stride }, self.ty(pointer), Flags::empty(), &[pointer, index])
    }

    /// Scratch memory, which is set aside in the entry block.
    pub fn alloca(&mut self, size: u32, align: u32) -> Value {
        let ty = self.module.types.intern(Type::Ptr(address_space::PRIVATE));
        let op = Op::Alloca { size, align_log2: align.max(1).trailing_zeros() as u8 };
        let id = self.create(op, ty, Flags::empty(), &[]);
        self[BlockId::ENTRY].body.push(id);
        id.into()
    }

    /// `load`
    pub fn load(&mut self, ty: TypeId, pointer: Value, access: Access) -> Value {
        self.require_pointer(pointer, "load");
        self.push(Op::Load(access), ty, Flags::empty(), &[pointer])
    }

    /// `store`. The result serves only to add flags.
    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> Value {
        self.require_pointer(pointer, "store");
        self.push(Op::Store(access), TypeId::VOID, Flags::empty(), &[value, pointer])
    }

    /// `atomicrmw`
    pub fn atomic(&mut self, op: AtomicOp, pointer: Value, value: Value, access: Access) -> Value {
        let (ty, types) = (self.ty(value), &self.module.types);
        let fits = if op.name().starts_with('f') { types.is_float(ty) } else { types.is_int(ty) };
        self.require(fits || op == AtomicOp::Xchg, "atomicrmw");
        self.require_pointer(pointer, "atomicrmw");
        self.push(Op::AtomicRmw(op, access), ty, Flags::empty(), &[pointer, value])
    }

    /// `cmpxchg` on `[pointer, expected, new]`, monotonic on failure.
    pub fn compare_exchange(&mut self, args: [Value; 3], access: Access) -> Value {
        let ty = self.ty(args[1]);
        self.require_pointer(args[0], "cmpxchg");
        self.require(self.module.types.is_int(ty) && self.ty(args[2]) == ty, "cmpxchg");
        let result = self.module.types.intern_struct(&[ty, TypeId::I1], false);
        self.push(Op::CmpXchg(access, Ordering::Monotonic), result, Flags::empty(), &args)
    }

    /// `fence`. The result serves only to add flags.
    pub fn fence(&mut self, ordering: Ordering, scope: Scope) -> Value {
        self.require(ordering >= Ordering::Acquire, "fence");
        self.push(Op::Fence(ordering, scope), TypeId::VOID, Flags::empty(), &[])
    }

    /// Calls an intrinsic that returns `result`.
    #[inline(never)]
    pub fn call(&mut self, intrinsic: Intrinsic, result: TypeId, args: &[Value]) -> Value {
        self.call_inline(intrinsic, result, args)
    }

    /// The same, for the commonest calls: it is far quicker where the intrinsic is known.
    #[inline(always)]
    pub fn call_inline(&mut self, intrinsic: Intrinsic, result: TypeId, args: &[Value]) -> Value {
        let packed = TypeId::pack(result, args.iter().map(|&arg| self.ty(arg)));
        let mut immediates =
            match packed.and_then(|it| self.spares.signatures.get(&(intrinsic, it))) {
                Some(&immediates) => immediates,
                None => self.match_signature(intrinsic, result, args),
            };
        while immediates != 0 {
            let index = immediates.trailing_zeros() as usize;
            immediates &= immediates - 1;
            if self.bits_of(args[index]).is_none() {
                let name = intrinsic.full_name();
                self.note_mistake(format_args!(
                    "`{name}` takes a constant as argument {}",
                    index + 1
                ));
            }
        }
        let id = self.create(Op::Call(intrinsic), result, Flags::empty(), &[]);
        // For so few, this is quicker than a call of `memcpy`.
        args.iter().for_each(|&arg| self.function.args.push(arg));
        self[id].args_end += args.len() as u32;
        self.append(id);
        id.into()
    }

    /// Gives a bit for each argument that must be a constant.
    #[inline(never)]
    fn match_signature(&mut self, intrinsic: Intrinsic, result: TypeId, args: &[Value]) -> u32 {
        let params: SmallVec<[TypeId; 12]> = args.iter().map(|&arg| self.ty(arg)).collect();
        let wanted = Signature { intrinsic, result, params };
        if let Some(known) = self.signatures.iter().rfind(|known| known.0 == wanted) {
            return known.1;
        }
        let text = intrinsic.signature();
        let immediates = match signature::check(&self.module.types, &text, result, &wanted.params) {
            Ok(immediates) => immediates,
            Err(cause) => {
                self.note_mistake(format_args!("`{}` {cause}", intrinsic.full_name()));
                return 0;
            }
        };
        match TypeId::pack(result, wanted.params.iter().copied()) {
            Some(packed) => drop(self.spares.signatures.insert((intrinsic, packed), immediates)),
            None => self.signatures.push((wanted, immediates)),
        }
        immediates
    }

    /// Calls an image intrinsic other than a ray's. The parts that `op` does not take are ignored.
    pub fn image(&mut self, op: ImageOp, dim: Dim, ty: TypeId, call: crate::ImageCall) -> Value {
        let intrinsic = ImageIntrinsic { op, dim: Some(dim), retired: None };
        self.require(op.has_intrinsic() && op.takes_dim(dim), "llvm.amdgcn.image");
        let data = call.data.into_iter().chain(call.compare).take(intrinsic.data_count());
        let mut args: SmallVec<[Value; 24]> = data.collect();
        if !op.is_atomic() {
            args.push(self.i32(call.dmask));
        }
        args.extend_from_slice(call.address);
        args.push(call.resource);
        if op.has_sampler() {
            args.extend(call.sampler);
            args.push(self.bool(call.unorm));
        }
        args.push(self.i32(u32::from(call.tfe) | u32::from(call.lwe) << 1));
        args.push(self.i32(call.cache_policy));
        self.call(Intrinsic::Image(intrinsic), ty, &args)
    }

    /// Adds a phi to the current block; see also [`empty_phi`](Self::empty_phi).
    pub fn phi(&mut self, ty: TypeId, entries: &[(BlockId, Value)]) -> Value {
        let phi = self.empty_phi(self.block, ty);
        self.set_incoming(phi, entries);
        phi.into()
    }

    /// `br`
    pub fn branch(&mut self, target: BlockId) {
        self.terminate(Op::Br, &[], &[target]);
    }

    /// `br` with a condition.
    pub fn branch_if(&mut self, condition: Value, if_true: BlockId, if_false: BlockId) {
        self.require(self.ty(condition) == TypeId::I1, "br");
        self.terminate(Op::CondBr, &[condition], &[if_true, if_false]);
    }

    /// `switch`
    pub fn switch(&mut self, value: Value, default: BlockId, cases: &[(u64, BlockId)]) {
        let ty = self.ty(value);
        self.require(matches!(self.module.types[ty], Type::Int(..=64)), "switch");
        let constants = cases.iter().map(|case| self.bits(ty, case.0));
        let args: Vec<Value> = [value].into_iter().chain(constants).collect();
        let mut sorted: Vec<u32> = args[1..].iter().map(|case| case.0).collect();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            self.note_mistake(format_args!("a case appears twice"));
        }
        let targets = [default].into_iter().chain(cases.iter().map(|case| case.1));
        self.terminate(Op::Switch, &args, &targets.collect::<Vec<_>>());
    }

    /// `ret`
    pub fn ret(&mut self, value: Option<Value>) {
        let ty = value.map_or(TypeId::VOID, |value| self.ty(value));
        self.require(ty == self.function.return_type, "ret");
        self.terminate(Op::Ret, value.as_slice(), &[]);
    }

    /// `unreachable`
    pub fn unreachable(&mut self) {
        self.terminate(Op::Unreachable, &[], &[]);
    }
}
