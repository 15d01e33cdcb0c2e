//! Turns allocas into values: scalar replacement of aggregates, and then SSA construction.
//!
//! An alloca qualifies if its address serves only plain loads, stores and copies at known offsets.
//! [`split`] first rewrites those as accesses of single scalars. The alloca is then cut wherever an
//! access starts or ends, and [`rename`] makes each slice a variable of its own.

mod rename;
mod split;

use texelc_ir::{
    BlockId, CastOp, EntityRef, Flags, Flow, FunctionBuilder, InstId, Intrinsic, Op, Ordering,
    TypeId, Value,
};

/// The most bytes in a copy or a fill that is taken apart.
const COPY_BYTES: u64 = 1024;
/// An array with variable indices becomes selects if it has at most this many bytes, each access
/// chooses among at most this many places, and all accesses together among at most this many. Each
/// place costs one or two instructions, against some hundred cycles for a load from scratch memory.
const ARRAY_BYTES: u32 = 1024;
const CHOICES: u64 = 64;
const ALL_CHOICES: u64 = 768;
/// A written array also holds a register for each word.
const WRITTEN_ARRAY_BYTES: u32 = 256;

/// A pointer into an alloca: `offset` plus some multiple of `step`.
#[derive(Clone, Copy)]
struct Address {
    object: u32,
    offset: i32,
    /// 0 if the offset is all.
    step: u32,
}

#[derive(Clone, Copy, Default)]
struct Object {
    size: u32,
    stays: bool,
    is_read: bool,
    /// Some store has a value that is no constant, or a variable index.
    is_computed: bool,
    /// The places that the accesses with variable indices choose among.
    choices: u64,
    /// Some access is not of an `i1`.
    holds_more_than_flags: bool,
    /// Some access is not of one scalar at a known offset.
    needs_split: bool,
}

struct Analysis {
    addresses: Vec<Option<Address>>,
    objects: Vec<Object>,
    /// The loads, stores, copies and fills that touch an alloca, in reverse post order.
    accesses: Vec<(BlockId, InstId)>,
}

pub fn promote(b: &mut FunctionBuilder, takes_arrays: bool) -> bool {
    let is_alloca = |&id: &InstId| matches!(b[id].op, Op::Alloca { .. });
    if !(0..b.block_count()).any(|block| b[BlockId::new(block)].body.iter().any(is_alloca)) {
        return false;
    }
    let flow = b.flow();
    let mut analysis = Analysis::new(b, &flow, takes_arrays);
    let splits = analysis.objects.iter().any(|object| !object.stays && object.needs_split);
    if splits {
        split::split(b, &analysis);
        analysis = Analysis::new(b, &flow, false);
    }
    rename::rename(b, &flow, &mut analysis) || splits
}

/// Arithmetic, which is most of a function, does not.
#[inline(always)]
fn may_take_address(b: &FunctionBuilder, id: InstId) -> bool {
    !matches!(b[id].op, Op::Binary(_) | Op::FNeg | Op::FCmp(_) | Op::Call(Intrinsic::Fma))
}

fn gcd(x: u32, y: u32) -> u32 {
    if y == 0 { x } else { gcd(y, x % y) }
}

impl Analysis {
    fn new(b: &mut FunctionBuilder, flow: &Flow, takes_arrays: bool) -> Self {
        let mut analysis = Self {
            addresses: vec![None; b.inst_count()],
            objects: Vec::with_capacity(32),
            accesses: Vec::with_capacity(b.inst_count() / 4),
        };
        for &block in &flow.order {
            let body = std::mem::take(&mut b[block].body);
            for &id in &body {
                if may_take_address(b, id) && !b.is_replaced(id) {
                    let mut is_involved = matches!(b[id].op, Op::Alloca { .. });
                    b.refresh_and_visit(id, |arg| is_involved |= analysis.address(arg).is_some());
                    if is_involved {
                        analysis.visit(b, block, id);
                    }
                }
            }
            b[block].body = body;
        }
        for &block in &flow.order {
            for &id in b[block].phis.iter().chain(&b[block].terminator) {
                b.args(id).iter().for_each(|&arg| analysis.escape(b.resolve(arg)));
            }
        }
        for object in analysis.objects.iter_mut().filter(|object| object.choices > 0) {
            let most = if object.is_computed { WRITTEN_ARRAY_BYTES } else { ARRAY_BYTES };
            object.stays |= object.is_read
                && (!takes_arrays || object.size > most || object.choices > ALL_CHOICES);
        }
        analysis
    }

    fn address(&self, value: Value) -> Option<Address> {
        *self.addresses.get(value.as_inst()?.index())?
    }

    /// The address, if it leads into an alloca that is promoted.
    fn promoted(&self, value: Value) -> Option<Address> {
        self.address(value).filter(|address| !self.objects[address.object as usize].stays)
    }

    fn escape(&mut self, value: Value) {
        if let Some(address) = self.address(value) {
            self.objects[address.object as usize].stays = true;
        }
    }

    fn visit(&mut self, b: &FunctionBuilder, block: BlockId, id: InstId) {
        let (inst, args) = (&b[id], b.args(id));
        if let Op::Alloca { size, .. } = inst.op {
            self.addresses[id.index()] =
                Some(Address { object: self.objects.len() as u32, offset: 0, step: 0 });
            return self.objects.push(Object { size, ..Object::default() });
        }
        let is_plain = |access: texelc_ir::Access| {
            access.ordering == Ordering::NotAtomic && !inst.flags.contains(Flags::VOLATILE)
        };
        match (inst.op, args) {
            (Op::PtrAdd { stride }, &[pointer, index]) => {
                let moved = self.address(pointer).and_then(|address| match b.signed_of(index) {
                    Some(index) => {
                        let bytes = index.checked_mul(stride.into())?.try_into().ok()?;
                        Some(Address { offset: address.offset.checked_add(bytes)?, ..address })
                    }
                    None => Some(Address { step: gcd(address.step, stride), ..address }),
                });
                self.addresses[id.index()] = moved;
                return moved.map_or_else(|| self.escape(pointer), drop);
            }
            (Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), &[pointer])
                if b.module.types.scalar(inst.ty) == inst.ty =>
            {
                return self.addresses[id.index()] = self.address(pointer);
            }
            (Op::Load(access), &[pointer]) if is_plain(access) => {
                self.access(b, pointer, inst.ty, None)
            }
            (Op::Store(access), &[value, pointer]) if is_plain(access) => {
                self.escape(value);
                self.access(b, pointer, b.ty(value), Some(value));
            }
            (
                Op::Call(Intrinsic::MemCpy | Intrinsic::MemMove | Intrinsic::MemSet),
                &[to, from, bytes, is_volatile],
            ) => {
                let is_small = b.bits_of(bytes).is_some_and(|bytes| bytes <= COPY_BYTES)
                    && b.bits_of(is_volatile) == Some(0);
                for (pointer, is_read) in [(to, false), (from, true)] {
                    let Some(address) = self.address(pointer) else { continue };
                    let object = &mut self.objects[address.object as usize];
                    object.stays |= !is_small || address.step != 0;
                    (object.needs_split, object.is_computed) = (true, true);
                    object.is_read |= is_read;
                    object.holds_more_than_flags = true;
                }
            }
            _ => return args.iter().for_each(|&arg| self.escape(arg)),
        }
        self.accesses.push((block, id));
    }

    fn access(&mut self, b: &FunctionBuilder, pointer: Value, ty: TypeId, stored: Option<Value>) {
        let Some(address) = self.address(pointer) else { return };
        let (object, types) = (&mut self.objects[address.object as usize], &b.module.types);
        let is_scalar = types.bits(ty) != 0 && types.scalar(ty) == ty;
        object.needs_split |= !is_scalar || address.step != 0;
        object.is_read |= stored.is_none();
        object.holds_more_than_flags |= ty != TypeId::I1;
        object.is_computed |=
            stored.is_some_and(|value| value.as_const().is_none() || address.step != 0);
        if !is_scalar {
            // The elements of a vector of `i1` share bytes.
            types.for_each_scalar(ty, 0, &mut |scalar, _| {
                object.stays |= !types.bits(scalar).is_multiple_of(8)
            });
        }
        if let Some(steps) = object.size.checked_div(address.step) {
            let places = u64::from(steps) + 1;
            object.choices += if places > CHOICES + 1 {
                ALL_CHOICES + 1
            } else {
                places * u64::from(types.scalar_count(ty).max(1))
            };
        }
    }
}
