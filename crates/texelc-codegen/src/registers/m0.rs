//! Selection sets M0 anew in each block that reads it, which would chain the readers together. This pass
//! keeps only the writes that change it.

use crate::machine::{BlockId, Function, Op, Operand, OperandKind, Pseudo, Register, State};
use smallvec::SmallVec;
use texelc_isa::Opcode;

const M0: Operand = Operand::fixed(Register::M0, 1);

/// The instructions must have their summaries. Redundant writes go to the null register instead,
/// which makes them dead code.
pub fn merge_writes(function: &mut Function) {
    let mut kept = SmallVec::<[(BlockId, u32); 8]>::new();
    // What every write so far has written, while they agree.
    let (mut only, mut agree) = (None, true);
    for (id, block) in function.blocks.iter() {
        let mut held = None;
        let insts = &function.insts[block.insts.start as usize..block.insts.end as usize];
        for (position, inst) in block.insts.clone().zip(insts) {
            if !inst.summary.changes.contains(State::M0) {
                continue;
            }
            let Op::Real(opcode) = inst.op else {
                if inst.is(Pseudo::Assembly) {
                    (held, agree) = (None, false);
                }
                continue;
            };
            let first = inst.first as usize;
            if !opcode.writes_m0() && function.defs(inst).first() != Some(&M0) {
                continue;
            }
            let value = (opcode == Opcode::s_mov_b32).then(|| function.operands[first + 1]);
            let value = value.filter(|value| value.kind != OperandKind::Fixed);
            agree &= value.is_some() && *only.get_or_insert(value) == value;
            if value.is_some() && value == held {
                function.operands[first].register = Register::NULL;
            } else {
                held = value;
                kept.push((id, position));
            }
        }
    }
    if let (true, Some(Some(value))) = (agree, only)
        && is_there_at_entry(function, value)
    {
        for &(_, position) in &kept[1..] {
            let def = function.insts[position as usize].first as usize;
            function.operands[def].register = Register::NULL;
        }
        let (block, position) = kept[0];
        function.insts[1..=position as usize].rotate_right(1);
        for earlier in function.blocks.keys().take_while(|&earlier| earlier < block) {
            function.blocks[earlier].insts.end += 1;
            function.blocks[earlier.next()].insts.start += 1;
        }
    }
}

fn is_there_at_entry(function: &Function, value: Operand) -> bool {
    let entry = &function.insts[0];
    entry.is(Pseudo::Arguments)
        && (value.kind == OperandKind::Constant
            || function.defs(entry).iter().any(|argument| argument.temp() == value.temp()))
}
