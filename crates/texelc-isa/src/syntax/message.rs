//! The `sendmsg(...)` operand.

use super::cursor::{Cursor, Result};
use super::text::{push_decimal, push_labelled};
use crate::{Generation, Target};

/// A name, its number, and the first and last generations that have it.
type Named = (&'static str, u32, u32, u32);

#[rustfmt::skip]
const MESSAGES: &[Named] = &[
    ("MSG_INTERRUPT", 1, 6, 12), ("MSG_GS", GS, 6, 10), ("MSG_GS_DONE", GS_DONE, 6, 10),
    ("MSG_HS_TESSFACTOR", 2, 11, 12), ("MSG_DEALLOC_VGPRS", 3, 11, 12), ("MSG_SAVEWAVE", 4, 8, 10),
    ("MSG_STALL_WAVE_GEN", 5, 9, 11), ("MSG_HALT_WAVES", 6, 9, 11), ("MSG_ORDERED_PS_DONE", 7, 9, 10),
    ("MSG_EARLY_PRIM_DEALLOC", 8, 9, 10), ("MSG_GS_ALLOC_REQ", 9, 9, 12),
    ("MSG_GET_DOORBELL", 10, 9, 10), ("MSG_GET_DDID", 11, 10, 10), ("MSG_SYSMSG", SYSTEM, 6, 10),
    ("MSG_RTN_GET_DOORBELL", 128, 11, 12), ("MSG_RTN_GET_DDID", 129, 11, 12),
    ("MSG_RTN_GET_TMA", 130, 11, 12), ("MSG_RTN_GET_REALTIME", 131, 11, 12),
    ("MSG_RTN_SAVE_WAVE", 132, 11, 12), ("MSG_RTN_GET_TBA", 133, 11, 12),
    ("MSG_RTN_GET_TBA_TO_PC", 134, 11, 12), ("MSG_RTN_GET_SE_AID_ID", 135, 12, 12),
];
const GS: u32 = 2;
const GS_DONE: u32 = 3;
const SYSTEM: u32 = 15;

#[rustfmt::skip]
const GS_OPERATIONS: &[Named] = &[
    ("GS_OP_NOP", 0, 6, 10), ("GS_OP_CUT", 1, 6, 10), ("GS_OP_EMIT", 2, 6, 10), ("GS_OP_EMIT_CUT", 3, 6, 10),
];
#[rustfmt::skip]
const SYSTEM_OPERATIONS: &[Named] = &[
    ("SYSMSG_OP_ECC_ERR_INTERRUPT", 1, 6, 10), ("SYSMSG_OP_REG_RD", 2, 6, 10),
    ("SYSMSG_OP_HOST_TRAP_ACK", 3, 6, 8), ("SYSMSG_OP_TTRACE_PC", 4, 6, 10),
];

fn on(
    names: &'static [Named],
    target: Target,
) -> impl Iterator<Item = (&'static str, u32)> + Clone {
    let generation = target.generation().number();
    let present =
        names.iter().filter(move |(_, _, first, last)| (*first..=*last).contains(&generation));
    present.map(|&(name, number, ..)| (name, number))
}

/// From GFX11 on a message has no operation, and its number takes the whole byte.
fn has_operations(target: Target) -> bool {
    target.generation() < Generation::Gfx11
}

fn operations(message: u32, target: Target) -> &'static [Named] {
    match message {
        _ if !has_operations(target) => &[],
        GS => &GS_OPERATIONS[1..],
        GS_DONE => GS_OPERATIONS,
        SYSTEM => SYSTEM_OPERATIONS,
        _ => &[],
    }
}

/// The names of a message and its operation, and whether it has a stream, if they go together.
fn names(
    [message, operation, stream]: [u32; 3],
    target: Target,
) -> Option<(&'static str, &'static str, bool)> {
    let name_of = |names, wanted| {
        on(names, target).find(|&(_, number)| number == wanted).map(|(name, _)| name)
    };
    let operation_name = match operations(message, target) {
        [] => (operation == 0).then_some("")?,
        known => name_of(known, operation)?,
    };
    let has_stream = operation != 0 && message != SYSTEM;
    (has_stream || stream == 0).then_some((name_of(MESSAGES, message)?, operation_name, has_stream))
}

fn pack([message, operation, stream]: [u32; 3]) -> u32 {
    message | operation << 4 | stream << 8
}

pub fn print(simm16: u32, target: Target, out: &mut String) {
    let fields = match has_operations(target) {
        true => [simm16 & 15, simm16 >> 4 & 7, simm16 >> 8 & 3],
        false => [simm16 & 255, 0, 0],
    };
    if pack(fields) != simm16 {
        return push_decimal(simm16, out);
    }
    if let Some((message, operation, has_stream)) = names(fields, target) {
        out.extend(["sendmsg(", message, if operation.is_empty() { "" } else { ", " }, operation]);
        if has_stream {
            push_labelled(", ", fields[2], out);
        }
    } else {
        for (before, field) in ["sendmsg(", ", ", ", "].into_iter().zip(fields) {
            push_labelled(before, field, out);
        }
    }
    out.push(')');
}

impl Cursor<'_> {
    /// What follows `sendmsg(`.
    pub(super) fn message(&mut self) -> Result<u32> {
        let (start, target) = (self.start(), self.target);
        let most = if has_operations(target) { [15, 7, 3] } else { [255, 0, 0] };
        let is_named = self.peek_word().starts_with("MSG_");
        let mut fields = [0; 3];
        fields[0] = match is_named {
            true => self.choice(on(MESSAGES, target), "a message")?,
            false => self.unsigned(most[0], "the message")?,
        };
        if self.eat(b',') {
            fields[1] = match self.peek_word().contains("_OP_") {
                true => self.choice(
                    on(operations(fields[0], target), target),
                    "an operation for this message",
                )?,
                false => self.unsigned(most[1], "the operation")?,
            };
            if self.eat(b',') {
                fields[2] = self.unsigned(most[2], "the stream")?;
            }
        }
        if is_named && names(fields, target).is_none() {
            return self.fail(start, "the message does not go with this operation and stream");
        }
        self.expect(b')').map(|()| pack(fields))
    }
}
