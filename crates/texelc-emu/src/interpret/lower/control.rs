//! Branches, phis, calls and returns.

use super::{Lowered, Lowering, is_extended};
use crate::interpret::program::{Block, Edge, Exit, Program, Slot, Slots};
use crate::seeded::Kind;
use rustc_hash::FxHashMap;
use texelc_ir::{EntityRef, Function, InstId, Op, TypeId};

impl<'a> Lowering<'a> {
    /// Goes on in another frame, and returns its function.
    pub fn enter(&mut self, frame: usize) -> &'a Function {
        (self.frame, self.function) = (frame, self.outline.frames[frame].function);
        self.function
    }

    fn edges(&self, piece: u32) -> Vec<Edge> {
        self.outline.pieces[piece as usize]
            .successors
            .iter()
            .map(|&to| Edge { to, moves: Vec::new() })
            .collect()
    }

    /// The result of a call is a phi of the callee's returns.
    pub fn call_function(&mut self, id: InstId, args: &[Slots], piece: u32) -> Lowered<Slots> {
        let edges = self.edges(piece);
        let callee = self.outline.pieces[edges[0].to as usize].frame;
        self.values[callee][..args.len()].clone_from_slice(args);
        self.program.blocks[piece as usize] =
            Block { steps: 0..0, exit: Exit::Branch(Program::LANE, Vec::new()), edges };
        self.slots(self.function[id].ty)
    }

    pub fn terminator(&mut self, op: Op, args: &[Slots], piece: u32) -> Lowered<()> {
        let (mut edges, function) = (self.edges(piece), self.function);
        let exit = match (op, self.outline.frames[self.frame].caller) {
            (Op::Br, _) => Exit::Branch(Program::LANE, Vec::new()),
            (Op::CondBr, _) => {
                edges.reverse();
                Exit::Branch(args[0][0], vec![1])
            }
            (Op::Switch, _) if args[0].len() > 1 => {
                return Err("a switch on more than 64 bits".into());
            }
            (Op::Switch, _) => {
                for case in &args[1..] {
                    self.note_comparison(&[args[0].clone(), case.clone()], Kind::Integer);
                }
                let cases = args[1..].iter().map(|case| self.immediate(case)).collect();
                Exit::Branch(args[0][0], cases)
            }
            (Op::Ret, Some(caller)) => {
                let (frame, call) = self.outline.call_of(caller);
                edges[0].moves =
                    self.values[frame][call.index()].iter().copied().zip(args.concat()).collect();
                self.flows
                    .extend(edges[0].moves.iter().map(|&(result, source)| (source, result, true)));
                Exit::Branch(Program::LANE, Vec::new())
            }
            (Op::Ret, None) => Exit::Return(match (args.first(), function.return_extension) {
                (Some(value), Some(op)) if is_extended(self.module, function) => {
                    self.cast(op, value, function.return_type, TypeId::I32)?
                }
                (Some(value), _) => self.escaped(value, function.return_type),
                (None, _) => Slots::new(),
            }),
            _ => Exit::Unreachable,
        };
        self.program.blocks[piece as usize] = Block { steps: 0..0, exit, edges };
        Ok(())
    }

    pub fn connect_phis(&mut self, pieces: &[u32]) -> Lowered<()> {
        let mut moves: FxHashMap<(u32, u32), Vec<(Slot, Slot)>> = FxHashMap::default();
        for &index in pieces {
            let piece = &self.outline.pieces[index as usize];
            let (function, frame) = (self.enter(piece.frame), &self.outline.frames[piece.frame]);
            for &phi in
                piece.instructions.iter().take_while(|&&id| matches!(function[id].op, Op::Phi(_)))
            {
                for (&from, &value) in function.incoming(phi).iter().zip(function.args(phi)) {
                    let sources = self.value(value)?;
                    let pairs = self.values[piece.frame][phi.index()].iter().copied().zip(sources);
                    self.flows.extend(pairs.clone().map(|(phi, source)| (source, phi, true)));
                    moves.entry((frame.last_piece(from), index)).or_default().extend(pairs);
                }
            }
        }
        for &index in pieces {
            for edge in &mut self.program.blocks[index as usize].edges {
                edge.moves.extend(moves.get(&(index, edge.to)).into_iter().flatten());
                // A phi names a block once for each of its edges.
                edge.moves.dedup();
            }
        }
        Ok(())
    }
}
