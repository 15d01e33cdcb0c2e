//! The `hwreg(...)` operand of `s_getreg_b32` and `s_setreg_b32`.

use super::cursor::{Cursor, Result};
use super::text::{push_decimal, push_labelled};
use crate::{Feature, Target};

/// A name, its number, and the first and last GPUs that have it: ten times the generation,
/// with 94 for gfx942 and 103 for GFX10.3.
#[rustfmt::skip]
const REGISTERS: &[(&str, u32, u32, u32)] = &[
    ("MODE", 1, 60, 110), ("STATUS", 2, 60, 110), ("TRAPSTS", 3, 60, 110), ("HW_ID", 4, 60, 94),
    ("GPR_ALLOC", 5, 60, 110), ("LDS_ALLOC", 6, 60, 110), ("IB_STS", 7, 60, 120),
    ("SH_MEM_BASES", 15, 90, 110), ("TBA_LO", 16, 90, 103), ("TBA_HI", 17, 90, 103),
    ("TMA_LO", 18, 90, 103), ("TMA_HI", 19, 90, 103),
    ("XCC_ID", 20, 94, 94), ("SQ_PERF_SNAPSHOT_DATA", 21, 94, 94),
    ("SQ_PERF_SNAPSHOT_DATA1", 22, 94, 94), ("SQ_PERF_SNAPSHOT_PC_LO", 23, 94, 94),
    ("SQ_PERF_SNAPSHOT_PC_HI", 24, 94, 94),
    ("FLAT_SCR_LO", 20, 100, 110), ("FLAT_SCR_HI", 21, 100, 110), ("XNACK_MASK", 22, 100, 100),
    ("HW_ID1", 23, 100, 110), ("HW_ID2", 24, 100, 110), ("POPS_PACKER", 25, 100, 103),
    ("SHADER_CYCLES", 29, 103, 110), ("PERF_SNAPSHOT_PC_LO", 18, 110, 110),
    ("PERF_SNAPSHOT_PC_HI", 19, 110, 110), ("PERF_SNAPSHOT_DATA", 27, 110, 110),
    ("WAVE_MODE", 1, 120, 120), ("WAVE_STATUS", 2, 120, 120), ("WAVE_STATE_PRIV", 4, 120, 120),
    ("WAVE_GPR_ALLOC", 5, 120, 120), ("WAVE_LDS_ALLOC", 6, 120, 120),
    ("PERF_SNAPSHOT_DATA", 10, 120, 120), ("PERF_SNAPSHOT_PC_LO", 11, 120, 120),
    ("PERF_SNAPSHOT_PC_HI", 12, 120, 120), ("PERF_SNAPSHOT_DATA1", 15, 120, 120),
    ("PERF_SNAPSHOT_DATA2", 16, 120, 120), ("WAVE_EXCP_FLAG_PRIV", 17, 120, 120),
    ("WAVE_EXCP_FLAG_USER", 18, 120, 120), ("WAVE_TRAP_CTRL", 19, 120, 120),
    ("WAVE_SCRATCH_BASE_LO", 20, 120, 120), ("WAVE_SCRATCH_BASE_HI", 21, 120, 120),
    ("WAVE_HW_ID1", 23, 120, 120), ("WAVE_HW_ID2", 24, 120, 120), ("WAVE_SCHED_MODE", 26, 120, 120),
    ("SHADER_CYCLES_LO", 29, 120, 120), ("SHADER_CYCLES_HI", 30, 120, 120),
    ("WAVE_DVGPR_ALLOC_LO", 31, 120, 120), ("WAVE_DVGPR_ALLOC_HI", 32, 120, 120),
];

fn registers(target: Target) -> impl Iterator<Item = (&'static str, u32)> + Clone {
    let era = match target.generation().number() {
        9 if target.has(Feature::Gfx940Insts) => 94,
        10 if target.has(Feature::Gfx10_3Insts) => 103,
        generation => 10 * generation,
    };
    let present =
        REGISTERS.iter().filter(move |(_, _, first, last)| (*first..=*last).contains(&era));
    present.map(|&(name, id, ..)| (name, id))
}

pub fn print(simm16: u32, target: Target, out: &mut String) {
    let (id, offset, width) = (simm16 & 63, simm16 >> 6 & 31, (simm16 >> 11) + 1);
    out.push_str("hwreg(");
    match registers(target).find(|&(_, known)| known == id) {
        Some((name, _)) => out.extend(["HW_REG_", name]),
        None => push_decimal(id, out),
    }
    if (offset, width) != (0, 32) {
        push_labelled(", ", offset, out);
        push_labelled(", ", width, out);
    }
    out.push(')');
}

impl Cursor<'_> {
    /// What follows `hwreg(`.
    pub(super) fn hardware_register(&mut self) -> Result<u32> {
        let id = if let Some(name) = self.peek_word().strip_prefix("HW_REG_") {
            // GFX12 also takes its names without their first word.
            let all = registers(self.target);
            let short =
                all.clone().filter_map(|(name, id)| Some((name.strip_prefix("WAVE_")?, id)));
            self.at += self.peek_word().len() - name.len();
            self.choice(all.chain(short), "a hardware register")?
        } else {
            self.unsigned(63, "a hardware register's number")?
        };
        let (mut offset, mut width) = (0, 32);
        if self.eat(b',') {
            offset = self.unsigned(31, "the first bit")?;
            self.expect(b',')?;
            width = self.integer(1..=32, "the number of bits")? as u32;
        }
        self.expect(b')').map(|()| id | offset << 6 | (width - 1) << 11)
    }
}
