//! Follows pointers from where they are made, through arithmetic, selects and phis.

use texelc_ir::{BlockId, CastOp, EntityRef, FunctionBuilder, InstId, Op, Type, Value};

/// A fact needs a walk for each back edge on its way. After this many, nothing is taken as known.
const WALKS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin<T> {
    /// The pointer is undefined.
    None,
    One(T),
    Unknown,
}

impl<T: Copy + Eq> Origin<T> {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Origin::None, any) | (any, Origin::None) => any,
            _ if self == other => self,
            _ => Origin::Unknown,
        }
    }
}

pub struct Origins<T, F> {
    of_insts: Vec<Origin<T>>,
    root: F,
}

/// The operands of which the result is one, give or take an offset.
pub fn sources(b: &FunctionBuilder, id: InstId) -> std::ops::Range<usize> {
    match b[id].op {
        Op::PtrAdd { .. } | Op::Freeze | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => 0..1,
        Op::Select => 1..3,
        Op::Phi(_) => 0..b.args(id).len(),
        _ => 0..0,
    }
}

impl<T: Copy + Eq, F: Fn(&FunctionBuilder, Value) -> Option<Origin<T>>> Origins<T, F> {
    /// `root` gives the origin of a pointer that does not simply have that of its [`sources`].
    pub fn trace(b: &FunctionBuilder, order: &[BlockId], root: F) -> Self {
        let mut pointers = Vec::<InstId>::with_capacity(b.inst_count() / 2);
        let mut add = |ids: &[InstId]| {
            pointers
                .extend(ids.iter().filter(|&&id| matches!(b.module.types[b[id].ty], Type::Ptr(_))));
        };
        add(b.params());
        for &block in order {
            add(&b[block].phis);
            add(&b[block].body);
        }
        let has_phis = pointers.iter().any(|&id| matches!(b[id].op, Op::Phi(_)));
        let mut origins = Origins { of_insts: vec![Origin::Unknown; b.inst_count()], root };
        pointers.iter().for_each(|id| origins.of_insts[id.index()] = Origin::None);
        for _ in 0..WALKS {
            let mut has_changed = false;
            for &id in &pointers {
                let inherited = || {
                    sources(b, id).map(|index| origins.of(b, b.arg(id, index))).reduce(Origin::or)
                };
                let origin =
                    (origins.root)(b, id.into()).or_else(inherited).unwrap_or(Origin::Unknown);
                has_changed |=
                    std::mem::replace(&mut origins.of_insts[id.index()], origin) != origin;
            }
            if !has_changed || !has_phis {
                return origins;
            }
        }
        origins.of_insts.fill(Origin::Unknown);
        origins
    }

    pub fn of(&self, b: &FunctionBuilder, pointer: Value) -> Origin<T> {
        match pointer.as_inst() {
            Some(id) => self.of_insts.get(id.index()).copied().unwrap_or(Origin::Unknown),
            None if b.is_undef(pointer) => Origin::None,
            None => (self.root)(b, pointer).unwrap_or(Origin::Unknown),
        }
    }
}

/// The positions of the operands that an instruction takes as addresses.
pub fn address_operands(op: Op) -> std::ops::Range<usize> {
    match op {
        Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => 0..1,
        Op::Store(_) => 1..2,
        Op::Call(intrinsic) => 0..intrinsic.transfer_pointers(),
        _ => 0..0,
    }
}
