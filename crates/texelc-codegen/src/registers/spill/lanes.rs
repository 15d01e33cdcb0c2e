//! Spilled SGPRs live in the lanes of VGPRs that lie above all others.
//!
//! Where they would take too many VGPRs, the last one becomes a window on pages in scratch memory,
//! which are loaded and stored in all lanes whatever the exec mask is.

use super::{load, rebuild, store};
use crate::machine::{Bank, Function, Inst, InstFlags, Op, Operand, OperandKind, Pseudo, Register};
use texelc_isa::{Opcode, Target};

#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes {
    pub vgprs: u32,
    /// Pages from this one on are in scratch memory, from `scratch_offset`.
    resident_pages: u32,
    scratch_offset: u32,
}

impl Lanes {
    pub(super) fn new(
        function: &mut Function,
        target: Target,
        count: u32,
        most_vgprs: u32,
    ) -> Lanes {
        let pages = count.div_ceil(target.wave_size());
        if pages <= most_vgprs {
            return Lanes { vgprs: pages, resident_pages: pages, scratch_offset: 0 };
        }
        let resident_pages = most_vgprs - 1;
        let scratch_offset = function.resources.scratch_bytes.next_multiple_of(4);
        function.resources.scratch_bytes = scratch_offset + (pages - resident_pages) * 4;
        Lanes { vgprs: most_vgprs, resident_pages, scratch_offset }
    }

    /// Replaces the scratch accesses of scalar temporaries, which have their registers by now.
    pub fn expand(self, function: &mut Function, target: Target, first_vgpr: u16) {
        let word = Operand::from(function.new_temp(Bank::Scalar, 1));
        let page = Operand::from(function.new_temp(Bank::WholeWave, 1));
        let in_all_lanes = |inst| Inst { flags: InstFlags::WHOLE_WAVE, ..inst };
        rebuild(function, |function, _, old, insts| {
            let mut rest = old;
            while let Some((index, data)) = (0..)
                .zip(rest)
                .find_map(|(index, inst)| Some((index, spilled_scalar(function, inst)?)))
            {
                let inst = &rest[index];
                insts.extend_from_slice(&rest[..index]);
                rest = &rest[index + 1..];
                let first = function.sources(inst)[1].value;
                for part in 0..function.temps[data.value as usize].size {
                    let index = first + u32::from(part);
                    let (number, lane) = (index / target.wave_size(), index % target.wave_size());
                    let vgpr = first_vgpr + number.min(self.resident_pages) as u16;
                    let page = Operand { register: Register::vgpr(vgpr), ..page };
                    let word =
                        Operand { register: Register(data.register.0 + u16::from(part)), ..word };
                    let lane = Operand::constant(lane);
                    let offset = number
                        .checked_sub(self.resident_pages)
                        .map(|n| self.scratch_offset + n * 4);
                    insts.extend(offset.map(|offset| in_all_lanes(load(function, page, offset))));
                    if inst.is(Pseudo::ScratchLoad) {
                        insts.push(function.make(Opcode::v_readlane_b32, &[word], &[page, lane]));
                    } else {
                        insts.push(function.make(Opcode::v_writelane_b32, &[page], &[word, lane]));
                        insts.extend(
                            offset.map(|offset| in_all_lanes(store(function, page, offset))),
                        );
                    }
                }
            }
            insts.extend_from_slice(rest);
        });
    }
}

#[inline]
fn spilled_scalar(function: &Function, inst: &Inst) -> Option<Operand> {
    let data = match inst.op {
        Op::Pseudo(Pseudo::ScratchLoad) => function.defs(inst).first(),
        Op::Pseudo(Pseudo::ScratchStore) => function.sources(inst).last(),
        _ => None,
    };
    data.copied()
        .filter(|data| data.kind == OperandKind::Temp && data.register.vgpr_index().is_none())
}
