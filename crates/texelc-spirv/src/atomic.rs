//! Atomics and barriers.

use crate::Stage;
use crate::decorations::Marks;
use crate::error::{Result, ensure, invalid};
use crate::memory::buffer_intrinsic;
use crate::pointer::Space;
use crate::translator::{Item, Scalars, Translator};
use crate::words::{Inst, known};
use spirv::{MemorySemantics, Op};
use texelc_ir::{
    Access, AtomicOp, BufferFormat, BufferOp, Flags, Intrinsic, Ordering, Scope, TypeId, Value,
};
use texelc_isa::Generation;

/// What an atomic instruction does.
#[derive(Clone, Copy)]
pub enum Change {
    Load,
    Store(Value),
    Apply(AtomicOp, Value),
    Exchange { new: Value, expected: Value },
}

impl Change {
    /// The operation and its data, as a buffer intrinsic takes them.
    pub fn for_buffer(self) -> (BufferOp, Scalars) {
        match self {
            Self::Load => (BufferOp::Load, Scalars::new()),
            Self::Store(value) => (BufferOp::Store, Scalars::from_elem(value, 1)),
            Self::Apply(op, value) => (BufferOp::Atomic(op), Scalars::from_elem(value, 1)),
            Self::Exchange { new, expected } => {
                (BufferOp::CmpSwap, Scalars::from_slice(&[new, expected]))
            }
        }
    }
}

fn operation(op: Op) -> AtomicOp {
    match op {
        Op::AtomicIAdd | Op::AtomicIIncrement => AtomicOp::Add,
        Op::AtomicISub | Op::AtomicIDecrement => AtomicOp::Sub,
        Op::AtomicSMin => AtomicOp::SMin,
        Op::AtomicUMin => AtomicOp::UMin,
        Op::AtomicSMax => AtomicOp::SMax,
        Op::AtomicUMax => AtomicOp::UMax,
        Op::AtomicAnd => AtomicOp::And,
        Op::AtomicOr => AtomicOp::Or,
        Op::AtomicXor => AtomicOp::Xor,
        Op::AtomicFAddEXT => AtomicOp::FAdd,
        Op::AtomicFMinEXT => AtomicOp::FMin,
        Op::AtomicFMaxEXT => AtomicOp::FMax,
        _ => AtomicOp::Xchg,
    }
}

/// Whom an instruction orders memory with, and in which directions.
#[derive(Clone, Copy)]
struct Order {
    scope: Scope,
    acquires: bool,
    releases: bool,
    /// Whether it orders only workgroup memory.
    flags: Flags,
}

impl Translator<'_, '_> {
    fn scope(&mut self, id: u32) -> Result<Scope> {
        Ok(match known(spirv::Scope::from_u32, self.constant(id)?, "scope")? {
            spirv::Scope::Invocation => Scope::SingleThread,
            spirv::Scope::Subgroup => Scope::Wavefront,
            spirv::Scope::Workgroup => Scope::Workgroup,
            _ => Scope::Agent,
        })
    }

    fn order(&mut self, scope: u32, semantics: u32) -> Result<Order> {
        use MemorySemantics as S;
        let (scope, semantics) =
            (self.scope(scope)?, S::from_bits_retain(self.constant(semantics)?));
        let both = S::ACQUIRE_RELEASE | S::SEQUENTIALLY_CONSISTENT;
        let is_wide =
            semantics.intersects(S::UNIFORM_MEMORY | S::IMAGE_MEMORY | S::CROSS_WORKGROUP_MEMORY);
        let names_memory = is_wide || semantics.contains(S::WORKGROUP_MEMORY);
        Ok(Order {
            // Only one workgroup sees workgroup memory.
            scope: if is_wide { scope } else { scope.min(Scope::Workgroup) },
            flags: if is_wide { Flags::empty() } else { Flags::ORDERS_ONLY_LDS },
            acquires: names_memory && semantics.intersects(S::ACQUIRE | both),
            releases: names_memory && semantics.intersects(S::RELEASE | both),
        })
    }

    fn fence_if(&mut self, is_needed: bool, ordering: Ordering, order: Order) {
        if is_needed {
            let fence = self.b.fence(ordering, order.scope);
            self.b.flagged(fence, order.flags);
        }
    }

    /// Waits for the workgroup, and orders memory within `scope`.
    pub fn workgroup_barrier(&mut self, scope: Scope, flags: Flags) {
        let order = Order { scope, acquires: true, releases: true, flags };
        self.fence_if(true, Ordering::Release, order);
        self.b.call(Intrinsic::SBarrier, TypeId::VOID, &[]);
        self.fence_if(true, Ordering::Acquire, order);
    }

    pub fn barrier(&mut self, inst: Inst) -> Result<()> {
        let is_control = inst.op == Op::ControlBarrier;
        let at = usize::from(is_control);
        let order = self.order(inst.at(at)?, inst.at(at + 1)?)?;
        if is_control && self.scope(inst.at(0)?)? >= Scope::Workgroup {
            ensure!(self.outline.stage == Stage::Compute, "only a compute shader has a workgroup");
            // Old front ends leave the semantics of `barrier()` empty, though it orders memory.
            self.workgroup_barrier(order.scope.max(Scope::Workgroup), order.flags);
            return Ok(());
        }
        let ordering = match (order.acquires, order.releases) {
            (true, true) => Ordering::AcqRel,
            (true, false) => Ordering::Acquire,
            (false, _) => Ordering::Release,
        };
        self.fence_if(order.acquires || order.releases, ordering, order);
        if is_control {
            self.b.call(Intrinsic::WaveBarrier, TypeId::VOID, &[]);
        }
        Ok(())
    }

    /// The cache policy of an atomic change of a buffer or an image.
    pub fn atomic_policy(&self, change: Change) -> u32 {
        match change {
            Change::Load => self.cache_policy(Marks::SHARED, false),
            Change::Store(_) => self.cache_policy(Marks::SHARED, true),
            _ if self.generation() >= Generation::Gfx12 => self.cache_policy(Marks::COHERENT, true),
            _ => 0,
        }
    }

    pub fn atomic(&mut self, inst: Inst) -> Result<Scalars> {
        let is_store = inst.op == Op::AtomicStore;
        let rest = Inst { operands: inst.from(if is_store { 0 } else { 2 }), ..inst };
        let [pointer, scope, semantics] = rest.first()?;
        let (order, scope) = (self.order(scope, semantics)?, self.scope(scope)?);
        let ty = match is_store {
            true => self.typed(rest.at(3)?)?.0,
            false => self.ty(inst.at(0)?)?,
        };
        let (ty, op) = (self.types[ty].element, operation(inst.op));
        ensure!(matches!(self.width(ty), 32 | 64), "an atomic has 32 or 64 bits");
        // Only the arithmetic on floats needs them as floats.
        let moved = if op.name().starts_with('f') { ty } else { self.int_type(self.width(ty)) };
        let operand = |this: &mut Self, index| -> Result<Value> {
            let value = this.scalar(rest.at(index)?)?;
            Ok(this.bitcast(value, moved))
        };
        let change = match inst.op {
            Op::AtomicLoad => Change::Load,
            Op::AtomicStore => Change::Store(operand(self, 3)?),
            Op::AtomicIIncrement | Op::AtomicIDecrement => Change::Apply(op, self.b.bits(moved, 1)),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                Change::Exchange { new: operand(self, 4)?, expected: operand(self, 5)? }
            }
            _ => Change::Apply(op, operand(self, 3)?),
        };
        self.interface.writes_memory |= !matches!(change, Change::Load);
        self.fence_if(order.releases, Ordering::Release, order);
        let old = match self.item(pointer)? {
            Item::Texel(index) => self.image_atomic(index as usize, change, moved)?,
            _ => self.memory_atomic(pointer, change, moved, scope)?,
        };
        self.fence_if(order.acquires, Ordering::Acquire, order);
        Ok(if is_store { Scalars::new() } else { Scalars::from_elem(self.bitcast(old, ty), 1) })
    }

    fn memory_atomic(
        &mut self,
        id: u32,
        change: Change,
        ty: TypeId,
        scope: Scope,
    ) -> Result<Value> {
        let pointer = self.pointer(id)?;
        let pointee = self.types[pointer.place.ty];
        ensure!(
            pointee.scalars == 1 && pointee.size * 8 == self.width(ty),
            "the pointer has another type"
        );
        let scope = match pointer.space {
            Space::Buffer(address) => {
                let descriptor = self.descriptor(address, 0, TypeId::V4I32);
                let offset = self.buffer_offset(pointer, pointer.place.offset);
                let (op, mut args) = change.for_buffer();
                args.extend([
                    descriptor,
                    offset,
                    self.b.i32(0),
                    self.b.i32(self.atomic_policy(change)),
                ]);
                let result = if op == BufferOp::Store { TypeId::VOID } else { ty };
                return Ok(self.b.call(
                    buffer_intrinsic(op, BufferFormat::Plain, false),
                    result,
                    &args,
                ));
            }
            Space::Workgroup => scope.min(Scope::Workgroup),
            Space::Physical => scope,
            _ => return Err(invalid("an atomic needs a buffer, an image or workgroup memory")),
        };
        let address = self.advance(pointer.base, pointer.place.offset);
        let access = Access { ordering: Ordering::Monotonic, scope, ..Access::plain(pointee.size) };
        Ok(match change {
            Change::Load => self.b.load(ty, address, access),
            Change::Store(value) => self.b.store(value, address, access),
            Change::Apply(op, value) => self.b.atomic(op, address, value, access),
            Change::Exchange { new, expected } => {
                let outcome = self.b.compare_exchange([address, expected, new], access);
                self.b.extract(outcome, 0)
            }
        })
    }
}
