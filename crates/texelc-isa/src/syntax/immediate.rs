//! The 16-bit immediates of scalar instructions: waits, delays, branches and the like.

use super::cursor::{Cursor, Result};
use super::text::{push_decimal, push_hex, push_labelled};
use super::{hardware_register, message};
use crate::expr::Value;
use crate::table::Imm;
use crate::{Delay, Depctr, Feature, Target, Waitcnt};

const COUNTERS: [&str; 3] = ["vmcnt", "expcnt", "lgkmcnt"];
const DEPENDENCY_COUNTERS: [(&str, Depctr); 7] = [
    ("depctr_hold_cnt", Depctr::HoldCnt),
    ("depctr_sa_sdst", Depctr::SaSdst),
    ("depctr_va_vdst", Depctr::VaVdst),
    ("depctr_va_sdst", Depctr::VaSdst),
    ("depctr_va_ssrc", Depctr::VaSsrc),
    ("depctr_va_vcc", Depctr::VaVcc),
    ("depctr_vm_vsrc", Depctr::VmVsrc),
];
#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
    "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
const DELAY_FIELDS: [(&str, &[&str]); 3] =
    [("instid0", DEPENDENCIES), ("instskip", SKIPS), ("instid1", DEPENDENCIES)];
const INDEXED: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];
const VERSIONS: [(&str, u16); 4] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
];
const VERSION_BITS: [(&str, u16); 3] = [
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

fn counts(wait: Waitcnt) -> [u8; 3] {
    [wait.vm, wait.exp, wait.lgkm]
}

fn dependency_counters(target: Target) -> &'static [(&'static str, Depctr)] {
    &DEPENDENCY_COUNTERS[usize::from(!target.has(Feature::Gfx10_3Insts))..]
}

/// The immediate that waits for nothing and has no reserved bit set.
fn no_dependency_wait(target: Target) -> u16 {
    dependency_counters(target).iter().fold(0, |all, (_, counter)| counter.set(all, counter.max()))
}

/// Prints `name(count)` for each counter that waits, or for all if none does.
fn print_counters<'a>(all: impl Iterator<Item = (&'a str, u16, u16)> + Clone, out: &mut String) {
    let waits_for_nothing = all.clone().all(|(_, count, max)| count == max);
    for (at, (name, count, _)) in
        all.filter(|(_, count, max)| waits_for_nothing || count != max).enumerate()
    {
        if at > 0 {
            out.push(' ');
        }
        out.push_str(name);
        push_labelled("(", count, out);
        out.push(')');
    }
}

fn print_delay(value: u16, out: &mut String) {
    let delay = Delay::unpack(value);
    let fields = DELAY_FIELDS.iter().zip([delay.first, delay.skip, delay.second].map(usize::from));
    if value == 0
        || delay.pack() != value
        || fields.clone().any(|((_, names), at)| at >= names.len())
    {
        return push_decimal(value.into(), out);
    }
    for (count, ((field, names), at)) in fields.filter(|&(_, at)| at != 0).enumerate() {
        out.extend([if count > 0 { " | " } else { "" }, field, "(", names[at], ")"]);
    }
}

fn print_version(value: u16, out: &mut String) {
    let bits = VERSION_BITS.iter().filter(|(_, bit)| value & bit != 0);
    out.extend(bits.clone().skip(1).map(|_| '('));
    match VERSIONS.iter().find(|(_, version)| *version == value & 0xff) {
        Some((name, _)) => out.push_str(name),
        None => push_decimal((value & 0xff).into(), out),
    }
    for (at, (name, _)) in bits.enumerate() {
        out.extend([if at > 0 { ")|" } else { "|" }, name]);
    }
}

/// A value that its symbolic form would not give again prints as a number.
pub fn print(kind: Imm, value: u16, target: Target, out: &mut String) {
    match kind {
        Imm::Branch | Imm::Optional => push_decimal(value.into(), out),
        Imm::Decimal if value <= 64 => push_decimal(value.into(), out),
        Imm::Waitcnt if Waitcnt::unpack(value, target).pack(target) == value => {
            let [wait, max] = [Waitcnt::unpack(value, target), Waitcnt::max(target)].map(counts);
            print_counters((0..3).map(|at| (COUNTERS[at], wait[at].into(), max[at].into())), out);
        }
        Imm::Depctr if value & !no_dependency_wait(target) == 0 => {
            let all = dependency_counters(target).iter();
            print_counters(
                all.map(|&(name, counter)| (name, counter.get(value), counter.max())),
                out,
            );
        }
        Imm::Delay => print_delay(value, out),
        Imm::Message => message::print(value.into(), target, out),
        Imm::HardwareRegister => hardware_register::print(value.into(), target, out),
        Imm::IndexMode if value < 16 => {
            out.push_str("gpr_idx(");
            for (count, at) in (0..4).filter(|at| value >> at & 1 != 0).enumerate() {
                out.extend([if count > 0 { "," } else { "" }, INDEXED[at]]);
            }
            out.push(')');
        }
        Imm::Version if value & 0x1f00 == 0 => print_version(value, out),
        _ => push_hex(value.into(), out),
    }
}

impl Cursor<'_> {
    pub(super) fn immediate(&mut self, kind: Imm) -> Result<u16> {
        let start = self.start();
        let word = self.word();
        let is_call = self.peek() == b'(' && !word.is_empty();
        self.at = start;
        match kind {
            Imm::Waitcnt if is_call => self.waitcnt(),
            Imm::Depctr if is_call => self.depctr(),
            Imm::Delay if is_call => self.delay(),
            Imm::Message if self.eat_call("sendmsg") => Ok(self.message()? as u16),
            Imm::HardwareRegister if self.eat_call("hwreg") => Ok(self.hardware_register()? as u16),
            Imm::IndexMode if self.eat_call("gpr_idx") => self.index_mode(),
            Imm::Version if self.text[start..].contains("UC_VERSION_") => self.version(),
            Imm::Branch => match self.expression(false)? {
                Value::Number(dwords @ -0x8000..=0xffff) => Ok(dwords as u16),
                Value::Number(_) => self.fail(start, "a branch offset has 16 bits"),
                _ => self.defer(start).map(|()| 0),
            },
            _ => Ok(self.integer(-0x8000..=0xffff, "the immediate")? as u16),
        }
    }

    /// Reads `name(...)` items to the end of the text; `item` reads the name and the argument.
    fn calls(
        &mut self,
        separators: &[u8],
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        loop {
            item(self)?;
            self.expect(b')')?;
            if !separators.iter().any(|&separator| self.eat(separator)) && self.is_done() {
                return Ok(());
            }
        }
    }

    fn waitcnt(&mut self) -> Result<u16> {
        let max = counts(Waitcnt::max(self.target));
        let mut wait = max;
        self.calls(b"&,", |cursor| {
            let names = ["vmcnt", "expcnt", "lgkmcnt", "vmcnt_sat", "expcnt_sat", "lgkmcnt_sat"];
            let at = cursor.index_in(&names, "a counter")? as usize;
            let most = max[at % 3].into();
            cursor.expect(b'(')?;
            wait[at % 3] =
                cursor.unsigned(if at < 3 { most } else { u32::MAX }, "the count")?.min(most) as u8;
            Ok(())
        })?;
        let [vm, exp, lgkm] = wait;
        Ok(Waitcnt { vm, exp, lgkm }.pack(self.target))
    }

    fn depctr(&mut self) -> Result<u16> {
        let mut value = no_dependency_wait(self.target);
        self.calls(b"&,", |cursor| {
            let counter =
                cursor.choice(dependency_counters(cursor.target).iter().copied(), "a counter")?;
            cursor.expect(b'(')?;
            value = counter.set(value, cursor.unsigned(counter.max().into(), "the count")? as u16);
            Ok(())
        })?;
        Ok(value)
    }

    fn delay(&mut self) -> Result<u16> {
        let mut fields = [0; 3];
        self.calls(b"|", |cursor| {
            let at =
                cursor.index_in(&DELAY_FIELDS.map(|(name, _)| name), "a delay field")? as usize;
            cursor.expect(b'(')?;
            fields[at] = cursor.index_in(DELAY_FIELDS[at].1, "a delay")? as u8;
            Ok(())
        })?;
        let [first, skip, second] = fields;
        Ok(Delay { first, skip, second }.pack())
    }

    fn index_mode(&mut self) -> Result<u16> {
        let mut mode = 0;
        while !self.eat(b')') {
            if mode != 0 {
                self.expect(b',')?;
            }
            mode |= 1 << self.index_in(&INDEXED, "an indexed operand")?;
        }
        Ok(mode)
    }

    /// Names and numbers joined by `|`. Since that is the only operator, brackets change nothing.
    fn version(&mut self) -> Result<u16> {
        let (mut value, mut depth) = (0, 0usize);
        loop {
            while self.eat(b'(') {
                depth += 1;
            }
            let start = self.start();
            value |= if !self.peek().is_ascii_digit() {
                self.choice(VERSIONS.iter().chain(&VERSION_BITS).copied(), "a version")?
            } else if let Value::Number(number @ 0..=0xffff) = self.expression(true)? {
                number as u16
            } else {
                return self.fail(start, "a version has 16 bits");
            };
            while depth > 0 && self.eat(b')') {
                depth -= 1;
            }
            if !self.eat(b'|') {
                return if depth == 0 { Ok(value) } else { self.expected("`)`") };
            }
        }
    }
}
