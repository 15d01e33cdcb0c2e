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

/// The results that are on their way, newest first. Each pipeline finishes in order.
#[derive(Default)]
pub struct Pipelines {
    now: u32,
    vector: [Result; 4],
    transcendental: [Result; 3],
    scalar: Scalars,
    scalar_ready: u32,
}

impl Pipelines {
    /// The newest of `results` that `reads` must wait for: its position, and when it is ready.
    #[inline]
    fn awaited(&self, results: &[Result], reads: &RegSet) -> Option<(u8, u32)> {
        let outstanding = results.iter().zip(0..).take_while(|(result, _)| result.ready > self.now);
        outstanding
            .map(|(result, position)| (result.registers.overlaps(reads), position, result.ready))
            .find_map(|(overlaps, position, ready)| overlaps.then_some((position, ready)))
    }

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
            if let Some((position, ready)) = self.awaited(&self.transcendental, &reads) {
                depend(FIRST_TRANSCENDENTAL + position, ready);
            }
            if let Some((position, ready)) = self.awaited(&self.vector, &reads) {
                depend(1 + position, ready);
            }
        }
        if node.unit.is_alu() && node.reads.scalars() & self.scalar != 0 {
            depend(ONE_SCALAR_CYCLE, self.scalar_ready);
        }
        let result = |latency| Result { registers: node.writes, ready: start + latency };
        match node.unit {
            Unit::VectorAlu => {
                self.vector.copy_within(..3, 1);
                self.vector[0] = result(VECTOR_LATENCY);
            }
            Unit::Transcendental => {
                self.transcendental.copy_within(..2, 1);
                self.transcendental[0] = result(TRANSCENDENTAL_LATENCY);
            }
            Unit::ScalarAlu => {
                self.scalar = node.writes.scalars() & !(SCC | EXEC);
                self.scalar_ready = start + SCALAR_LATENCY;
            }
            _ if node.waits_for_vector_alu() => start += TRANSCENDENTAL_LATENCY,
            _ => {}
        }
        self.now = start + 1;
        [found[0], found[1]]
    }
}

pub fn insert(code: &mut Code, target: Target) {
    let mut pipelines = Pipelines::default();
    code.rewrite(|code, _, ids| {
        // The last hint that has room for a second dependency, and its position.
        let mut open: Option<(NodeId, usize)> = None;
        for &id in ids {
            let [first, second] = pipelines.issue(&code[id]);
            if first != 0 {
                let position = code.order.len();
                match open.take() {
                    Some((hint, at)) if second == 0 && position - at - 1 <= LONGEST_SKIP => {
                        let mods = &mut code.nodes[hint as usize].inst.mods;
                        let skip = (position - at - 1) as u8;
                        *mods = mods.with_simm16(
                            Delay { skip, second: first, ..Delay::unpack(mods.simm16()) }.pack(),
                        );
                    }
                    _ => {
                        open = (second == 0).then_some((code.nodes.len() as NodeId, position));
                        code.push(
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
