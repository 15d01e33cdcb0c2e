//! `s_delay_alu` (GFX11 and later), which lets other waves issue while an ALU result is on its way.
//! It is only a hint: without it the hardware stalls the whole ALU instead.

use super::code::{Code, NodeId};
use super::node::{Node, Unit, immediate};
use super::registers::{EXEC, RegSet, SCC, Scalars, VCC};
use texelc_isa::{Delay, Form, Opcode, Target};

/// Cycles from issue until a result can be read.
pub const VECTOR_LATENCY: u32 = 5;
pub const TRANSCENDENTAL_LATENCY: u32 = 10;
pub const SCALAR_LATENCY: u32 = 2;

const FIRST_TRANSCENDENTAL: u8 = 5;
const ONE_SCALAR_CYCLE: u8 = 9;
const LONGEST_SKIP: usize = 5;

#[derive(Clone, Copy, Default)]
struct Result {
    registers: RegSet,
    ready: u32,
}

/// The last results of a pipeline that finishes in order.
#[derive(Default)]
struct Pipeline {
    ring: [Result; 4],
    newest: usize,
}

impl Pipeline {
    #[inline(always)]
    fn push(&mut self, registers: &RegSet, ready: u32) {
        self.newest = (self.newest + 3) % 4;
        self.ring[self.newest] = Result { registers: *registers, ready };
    }

    /// The newest of the last `depth` results that `reads` must wait for: its age, and when it is ready.
    #[inline(always)]
    fn awaited(&self, reads: &RegSet, now: u32, depth: u8) -> Option<(u8, u32)> {
        for age in 0..depth {
            let result = &self.ring[(self.newest + usize::from(age)) % 4];
            if result.ready <= now {
                break;
            } else if result.registers.overlaps(reads) {
                return Some((age, result.ready));
            }
        }
        None
    }
}

/// The results that are on their way.
#[derive(Default)]
struct Pipelines {
    now: u32,
    /// The cycles that a vector instruction takes to issue.
    vector_issue: u32,
    vector: Pipeline,
    transcendental: Pipeline,
    scalar: Scalars,
    scalar_ready: u32,
}

impl Pipelines {
    /// Issues `node`. Gives the dependencies that it waits for, as `s_delay_alu` numbers them.
    #[inline]
    fn issue(&mut self, node: &Node) -> [u8; 2] {
        let (mut found, mut count) = ([0; 3], 0);
        let mut start = self.now;
        let mut depend = |code: u8, ready: u32| {
            if ready > start {
                (found[count], start) = (code, ready);
                count += 1;
            }
        };
        if node.unit.is_vector_alu() {
            // The short forms' VCC has a path of its own.
            let mut reads = node.reads;
            reads.remove_scalars(if node.inst.form == Form::E64 { EXEC } else { EXEC | VCC });
            if let Some((position, ready)) = self.transcendental.awaited(&reads, self.now, 3) {
                depend(FIRST_TRANSCENDENTAL + position, ready);
            }
            if let Some((position, ready)) = self.vector.awaited(&reads, self.now, 4) {
                depend(1 + position, ready);
            }
        }
        if self.scalar_ready > self.now
            && node.unit.is_alu()
            && node.reads.scalars() & self.scalar != 0
        {
            depend(ONE_SCALAR_CYCLE, self.scalar_ready);
        }
        match node.unit {
            Unit::VectorAlu => self.vector.push(&node.writes, start + VECTOR_LATENCY),
            Unit::Transcendental => {
                self.transcendental.push(&node.writes, start + TRANSCENDENTAL_LATENCY)
            }
            Unit::ScalarAlu => {
                self.scalar = node.writes.scalars() & !(SCC | EXEC);
                self.scalar_ready = start + SCALAR_LATENCY;
            }
            _ if node.waits_for_vector_alu() => start += TRANSCENDENTAL_LATENCY,
            _ => {}
        }
        self.now = start + if node.unit.is_vector_alu() { self.vector_issue } else { 1 };
        [found[0], found[1]]
    }
}

pub fn insert(code: &mut Code, target: Target) {
    let mut pipelines = Pipelines { vector_issue: target.wave_size() / 32, ..Pipelines::default() };
    code.rewrite(|code, _, ids| {
        // The last hint that has room for a second dependency, and its position.
        let mut open: Option<(NodeId, usize)> = None;
        for &id in ids {
            let [first, second] = pipelines.issue(&code[id]);
            if first != 0 {
                let position = code.order.len();
                match open.take() {
                    Some((hint, at)) if second == 0 && position - at - 1 <= LONGEST_SKIP => {
                        let (hint, skip) = (&mut code.nodes[hint], (position - at - 1) as u8);
                        let delay = Delay::unpack(hint.inst.mods.simm16());
                        hint.set_immediate(Delay { skip, second: first, ..delay }.pack(), target);
                    }
                    _ => {
                        open = (second == 0).then_some((code.nodes.next_key(), position));
                        code.push_control(
                            immediate(Opcode::s_delay_alu, Delay { first, skip: 0, second }.pack()),
                            target,
                        );
                    }
                }
            }
            code.order.push(id);
        }
    });
}
