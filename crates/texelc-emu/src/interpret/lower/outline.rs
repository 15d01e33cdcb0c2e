//! The control flow of a function together with all that it calls.
//!
//! Each call gets a frame of its own, and cuts its block in two. The pieces are the interpreter's blocks.

use super::Lowered;
use texelc_ir::{BlockId, EntityRef, Function, InstId, Module, Op};

/// The most instructions that the frames of calls may hold together.
const MAX_CALLED_INSTRUCTIONS: usize = 500_000;

/// One function, as one call runs it. Frame 0 is the shader's.
pub struct Frame<'a> {
    pub function: &'a Function,
    /// The piece that ends with the call.
    pub caller: Option<u32>,
    /// For each block, its first piece; and then the end of the last block's.
    starts: Vec<u32>,
}

impl Frame<'_> {
    pub fn first_piece(&self, block: BlockId) -> u32 {
        self.starts[block.index()]
    }

    pub fn last_piece(&self, block: BlockId) -> u32 {
        self.starts[block.index() + 1] - 1
    }
}

/// A run of instructions that ends with a terminator or a call.
pub struct Piece {
    pub frame: usize,
    pub instructions: Vec<InstId>,
    /// In the order of the terminator's.
    pub successors: Vec<u32>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub frames: Vec<Frame<'a>>,
    pub pieces: Vec<Piece>,
}

impl<'a> Outline<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Lowered<Self> {
        let (mut outline, mut called) = (Self::default(), 0);
        outline.add_frame(function, None);
        let mut index = 0;
        while let Some(piece) = outline.pieces.get(index) {
            let function = outline.frames[piece.frame].function;
            if let Some(Op::CallFunction(callee)) =
                piece.instructions.last().map(|&id| function[id].op)
            {
                let callee = &module.functions[callee as usize];
                called += callee.insts.len();
                if called > MAX_CALLED_INSTRUCTIONS {
                    return Err(format!(
                        "recursion, or calls of more than {MAX_CALLED_INSTRUCTIONS} instructions"
                    ));
                }
                outline.pieces[index].successors = vec![outline.pieces.len() as u32];
                outline.add_frame(callee, Some(index as u32));
            }
            index += 1;
        }
        Ok(outline)
    }

    fn add_frame(&mut self, function: &'a Function, caller: Option<u32>) {
        let mut frame = Frame { function, caller, starts: Vec::new() };
        for block in function.block_ids() {
            frame.starts.push(self.pieces.len() as u32);
            let instructions: Vec<InstId> = function.block_insts(block).collect();
            for run in
                instructions.split_inclusive(|&id| matches!(function[id].op, Op::CallFunction(_)))
            {
                self.pieces.push(Piece {
                    frame: self.frames.len(),
                    instructions: run.to_vec(),
                    successors: Vec::new(),
                });
            }
        }
        frame.starts.push(self.pieces.len() as u32);
        for block in function.block_ids() {
            self.pieces[frame.last_piece(block) as usize].successors = match function
                [function.terminator(block)]
            .op
            {
                Op::Ret => caller.map(|piece| piece + 1).into_iter().collect(),
                _ => {
                    function.successors(block).iter().map(|&next| frame.first_piece(next)).collect()
                }
            };
        }
        self.frames.push(frame);
    }

    /// The call at the end of a piece, and the frame that it is in.
    pub fn call_of(&self, piece: u32) -> (usize, InstId) {
        let piece = &self.pieces[piece as usize];
        (piece.frame, piece.instructions[piece.instructions.len() - 1])
    }
}
