//! Marks a kernel's loads of global memory that it cannot have written, which the scalar unit may
//! then do: `!invariant.load` if it never writes there, `!amdgpu.noclobber` if only later.

use crate::effects::{Freedom, freedom};
use crate::origins::{Origin, Origins, address_operands};
use crate::sink::cycle_starts;
use texelc_ir::address_space::{GLOBAL, LOCAL, PRIVATE};
use texelc_ir::{
    Constant, EntityRef, Flags, FunctionBuilder, InstId, Intrinsic, Op, Ordering, Scope, Value,
};

/// What a pointer leads into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Object {
    /// That of the `noalias` parameter with this index.
    Own(usize),
    /// That of any other parameter, or a variable.
    Common,
}

fn root(b: &FunctionBuilder, pointer: Value) -> Option<Origin<Object>> {
    let object = match b.definition(pointer) {
        Some((id, Op::Param)) if b.header().params[id.index()].noalias => Object::Own(id.index()),
        Some((_, Op::Param)) => Object::Common,
        Some(_) => return None,
        None => matches!(b.module.constants[pointer.as_const()?], Constant::Address(..))
            .then_some(Object::Common)?,
    };
    Some(Origin::One(object))
}

/// A block's place in reverse post order, and an instruction's in the block.
type Time = (u32, usize);
const NEVER: Time = (u32::MAX, 0);

/// The earliest time from which each thing may have happened.
struct Earliest {
    own: Vec<Time>,
    common: Time,
    unknown: Time,
    any: Time,
    /// The kernel has waited for its workgroup, or for anyone, and may see what they wrote.
    met_group: Time,
    met_others: Time,
}

/// It needs blocks without replaced instructions.
pub fn mark_unwritten(b: &mut FunctionBuilder) -> bool {
    let flow = b.flow();
    let (origins, cycles) = (Origins::trace(b, &flow.order, root), cycle_starts(b, &flow));
    let own = vec![NEVER; b.params().len()];
    let mut earliest = Earliest {
        own,
        common: NEVER,
        unknown: NEVER,
        any: NEVER,
        met_group: NEVER,
        met_others: NEVER,
    };
    let mut loads = Vec::new();
    for (position, &block) in (0..).zip(&flow.order) {
        for (index, &id) in b[block].body.iter().enumerate() {
            if freedom(b, id) == Freedom::None {
                let time = cycles[position as usize].map_or((position, index), |start| (start, 0));
                earliest.note(b, id, time, |pointer| origins.of(b, pointer));
            } else if let Op::Load(_) = b[id].op
                && b.module.types.address_space(b.ty(b.arg(id, 0))) == Some(GLOBAL)
            {
                loads.push((id, (position, index)));
            }
        }
    }
    for (id, time) in loads {
        let written = match origins.of(b, b.arg(id, 0)) {
            Origin::One(Object::Own(param)) => earliest.own[param].min(earliest.unknown),
            Origin::One(Object::Common) => {
                earliest.common.min(earliest.unknown).min(earliest.met_others)
            }
            _ => earliest.any.min(earliest.met_others),
        };
        if written == NEVER {
            b[id].flags |= Flags::INVARIANT;
        } else if time < written.min(earliest.met_group).min(earliest.met_others) {
            b[id].flags |= Flags::NOCLOBBER;
        }
    }
    false
}

impl Earliest {
    fn note(
        &mut self,
        b: &FunctionBuilder,
        id: InstId,
        time: Time,
        origin: impl Fn(Value) -> Origin<Object>,
    ) {
        use Intrinsic::*;
        let op = b[id].op;
        let acquires = match op {
            Op::Load(access) | Op::AtomicRmw(_, access) => {
                (access.ordering >= Ordering::Acquire).then_some(access.scope)
            }
            Op::CmpXchg(access, failure) => {
                (access.ordering.max(failure) >= Ordering::Acquire).then_some(access.scope)
            }
            Op::Fence(_, scope) => Some(scope),
            Op::Call(
                SBarrier | SBarrierSignal | SBarrierWait | WaveBarrier | SWaitcnt | SSleep | SNop,
            ) => Some(Scope::Workgroup),
            _ => None,
        };
        if let Some(scope) = acquires {
            let met =
                if scope <= Scope::Workgroup { &mut self.met_group } else { &mut self.met_others };
            *met = time.min(*met);
        }
        let written = match (op, address_operands(op).next().map(|index| b.arg(id, index))) {
            (Op::Load(_), _) => return,
            (_, Some(pointer)) => match b.module.types.address_space(b.ty(pointer)) {
                Some(LOCAL | PRIVATE) => return,
                _ => origin(pointer),
            },
            (_, None) if acquires.is_some() => return,
            (_, None) => Origin::Unknown,
        };
        let first = match written {
            Origin::One(Object::Own(param)) => &mut self.own[param],
            Origin::One(Object::Common) => &mut self.common,
            _ => &mut self.unknown,
        };
        *first = time.min(*first);
        self.any = time.min(self.any);
    }
}
