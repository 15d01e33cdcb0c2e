//! Type rules of memory instructions, and `getelementptr` as byte arithmetic.

use super::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::{
    Access, AtomicOp, Constant, Flags, Op, Ordering, Scope, Type, TypeId, address_space, limits,
};

impl Builder {
    fn expect_pointer(&self, pointer: Operand) -> Result<u32> {
        match self.module.types[pointer.ty] {
            Type::Ptr(space) => Ok(space),
            _ => Err(self.error(format!("expected one pointer, not {}", self.show(pointer.ty)))),
        }
    }

    /// The logarithm of a stated alignment, or of `ty`'s if that is 0.
    pub fn align_log2(&self, align: u64, ty: TypeId) -> Result<u8> {
        let align = if align == 0 { self.module.types.align(ty).into() } else { align };
        ensure!(
            align.is_power_of_two() && align <= 1 << 32,
            self.offset,
            "an alignment must be a power of two up to 2^32, not {align}"
        );
        Ok(align.trailing_zeros().min(31) as u8)
    }

    /// The scope that a `syncscope` names, and the flag that goes with it.
    pub fn scope(&self, name: &str) -> Result<(Scope, Flags)> {
        let (base, flags) = match name.strip_suffix("one-as") {
            Some(base) => (base.trim_end_matches('-'), Flags::ONE_ADDRESS_SPACE),
            None => (name, Flags::empty()),
        };
        let unknown = || {
            self.error(format!("unknown synchronization scope {name:?}"))
                .help("use singlethread, wavefront, workgroup or agent, with or without -one-as")
        };
        Ok((Scope::from_name(base).ok_or_else(unknown)?, flags))
    }

    /// A constant integer, sign-extended or truncated to 64 bits.
    pub(super) fn signed(&self, operand: Operand) -> Option<i64> {
        let Constant::Bits(bits) = self.module.constants[operand.value.as_const()?] else {
            return None;
        };
        let unused = 64u32.saturating_sub(self.module.types.bits(operand.ty));
        Some((bits as i64) << unused >> unused)
    }

    /// With `fold`, a constant address gives a constant.
    pub fn element_pointer(
        &mut self,
        mut ty: TypeId,
        flags: Flags,
        base: Operand,
        indices: &[Operand],
        fold: bool,
    ) -> Result<Operand> {
        let space = self.expect_pointer(base)?;
        ensure!(ty != TypeId::VOID, self.offset, "`getelementptr` needs a type with a size");
        let (mut pointer, mut bytes) = (base, 0i64);
        for (position, &index) in indices.iter().enumerate() {
            self.expect_index(index)?;
            let (types, constant) = (&self.module.types, self.signed(index));
            match types[ty] {
                _ if position == 0 => {}
                Type::Array(element, _) | Type::Vector(element, _) => ty = element,
                _ => {
                    let field = constant.and_then(|field| types.member(ty, field.try_into().ok()?));
                    let (field, offset) = field.ok_or_else(|| {
                        self.error(format!(
                            "index {position} does not name a field of {}",
                            self.show(ty)
                        ))
                    })?;
                    (ty, bytes) = (field, bytes.wrapping_add(offset as i64));
                    continue;
                }
            }
            let stride = types.size(ty);
            if let Some(constant) = constant {
                bytes = bytes.wrapping_add(constant.wrapping_mul(stride as i64));
                continue;
            }
            let stride = u32::try_from(stride)
                .map_err(|_| self.error("a variable index steps over less than 4 GiB"))?;
            if bytes != 0 {
                pointer = self.add_bytes(pointer, space, std::mem::take(&mut bytes), flags)?;
            }
            pointer = self.push(Op::PtrAdd { stride }, base.ty, flags, &[pointer, index]);
        }
        if fold && let Some(folded) = self.offset_constant(pointer, bytes) {
            return Ok(folded);
        }
        if bytes != 0 || pointer == base {
            self.add_bytes(pointer, space, bytes, flags)
        } else {
            Ok(pointer)
        }
    }

    fn add_bytes(
        &mut self,
        pointer: Operand,
        space: u32,
        bytes: i64,
        flags: Flags,
    ) -> Result<Operand> {
        let ty = if address_space::pointer_bits(space) == 64 { TypeId::I64 } else { TypeId::I32 };
        let offset = self.integer(ty, bytes.into())?;
        Ok(self.push(Op::PtrAdd { stride: 1 }, pointer.ty, flags, &[pointer, offset]))
    }

    pub fn alloca(
        &mut self,
        ty: TypeId,
        count: Option<Operand>,
        align: u64,
        written_space: u32,
    ) -> Result<Operand> {
        let count = count.map_or(Some(1), |count| self.module.bits_of(count.value));
        let count =
            count.ok_or_else(|| self.error("the size of an `alloca` must be a constant"))?;
        let size = self.module.types.size(ty).saturating_mul(count);
        ensure!(
            size <= limits::OBJECT_BYTES,
            self.offset,
            "an `alloca` holds at most {} MiB",
            limits::OBJECT_BYTES >> 20
        );
        self.evidence.private_is_zero |= written_space == 0;
        let is_private =
            written_space == 0 || self.spaces.renumber(written_space) == address_space::PRIVATE;
        ensure!(is_private, self.offset, "an `alloca` must be in `addrspace(5)`");
        let op = Op::Alloca { size: size as u32, align_log2: self.align_log2(align, ty)? };
        let pointer = self.pointer_type(written_space);
        Ok(self.push(op, pointer, Flags::empty(), &[]))
    }

    fn check_access(
        &self,
        ty: TypeId,
        pointer: Operand,
        access: Access,
        forbidden: &[Ordering],
    ) -> Result<()> {
        self.expect_pointer(pointer)?;
        self.expect_value_type(ty)?;
        ensure!(
            !forbidden.contains(&access.ordering),
            self.offset,
            "this instruction cannot be `{}`",
            access.ordering.name()
        );
        let bits = self.module.types.bits(ty);
        let fits = access.ordering == Ordering::NotAtomic || bits >= 8 && bits.is_power_of_two();
        ensure!(fits, self.offset, "{} cannot be accessed atomically", self.show(ty));
        Ok(())
    }

    pub fn load(
        &mut self,
        ty: TypeId,
        pointer: Operand,
        access: Access,
        flags: Flags,
    ) -> Result<Operand> {
        self.check_access(ty, pointer, access, &[Ordering::Release, Ordering::AcqRel])?;
        Ok(self.push(Op::Load(access), ty, flags, &[pointer]))
    }

    pub fn store(
        &mut self,
        value: Operand,
        pointer: Operand,
        access: Access,
        flags: Flags,
    ) -> Result<Operand> {
        self.check_access(value.ty, pointer, access, &[Ordering::Acquire, Ordering::AcqRel])?;
        Ok(self.push(Op::Store(access), TypeId::VOID, flags, &[value, pointer]))
    }

    pub fn atomic(
        &mut self,
        op: AtomicOp,
        [pointer, value]: [Operand; 2],
        access: Access,
        flags: Flags,
    ) -> Result<Operand> {
        self.check_access(value.ty, pointer, access, &[Ordering::NotAtomic, Ordering::Unordered])?;
        let types = &self.module.types;
        let fits = match op {
            AtomicOp::Xchg => true,
            _ if op.name().starts_with('f') => types.is_float(value.ty),
            _ => matches!(types[value.ty], Type::Int(_)),
        };
        ensure!(fits, self.offset, "`atomicrmw {}` cannot take {}", op.name(), self.show(value.ty));
        Ok(self.push(Op::AtomicRmw(op, access), value.ty, flags, &[pointer, value]))
    }

    pub fn compare_exchange(
        &mut self,
        args: [Operand; 3],
        access: Access,
        failure: Ordering,
        flags: Flags,
    ) -> Result<Operand> {
        let [pointer, expected, new] = args;
        self.check_access(new.ty, pointer, access, &[Ordering::NotAtomic, Ordering::Unordered])?;
        self.expect_type(new, expected.ty, "the new value")?;
        let fits = matches!(self.module.types[new.ty], Type::Int(_) | Type::Ptr(_));
        ensure!(
            fits,
            self.offset,
            "`cmpxchg` takes integers or pointers, not {}",
            self.show(new.ty)
        );
        let reads = matches!(failure, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst);
        ensure!(reads, self.offset, "the ordering on failure cannot be `{}`", failure.name());
        let ty = self.struct_type(&[new.ty, TypeId::I1], false)?;
        Ok(self.push(Op::CmpXchg(access, failure), ty, flags, &args))
    }

    pub fn fence(&mut self, ordering: Ordering, scope: Scope, flags: Flags) -> Result<Operand> {
        ensure!(
            ordering >= Ordering::Acquire,
            self.offset,
            "a fence cannot be `{}`",
            ordering.name()
        );
        Ok(self.push(Op::Fence(ordering, scope), TypeId::VOID, flags, &[]))
    }
}
