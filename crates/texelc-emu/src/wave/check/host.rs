//! What the checks need from whoever leads them through the code.

use crate::wave::journal::Journal;
use crate::wave::launch::FindingKind;
use crate::wave::machine::Machine;
use crate::wave::memory::SHARED_APERTURE;
use crate::wave::program::{Program, Step};
use crate::wave::state::lanes_of;
use texelc_isa::{Operand, Target};

/// The earlier of the two instructions that a finding is about.
pub(in crate::wave) enum Cause<'a> {
    /// There is none.
    Itself,
    At(u32),
    /// The last one for which this holds.
    Last(&'a dyn Fn(&Step) -> bool),
}

pub(in crate::wave) trait Host {
    fn program(&self) -> &Program;

    /// Records a finding at the instruction that is being checked.
    fn found(&mut self, kind: FindingKind, cause: Cause, message: impl FnOnce() -> String);

    /// Whether some lane of a flat access has an address in LDS.
    fn reaches_lds(&self, step: &Step) -> bool;

    /// How many instructions the workgroup has run.
    fn now(&self) -> u64 {
        0
    }

    fn journal(&mut self) -> Option<&mut Journal> {
        None
    }

    /// Fills the first register of an operand with junk.
    fn spoil(&mut self, _: Operand) {}

    #[inline]
    fn target(&self) -> Target {
        self.program().target()
    }

    #[cold]
    fn report_hazard(&mut self, name: &'static str, cure: &str, cause: Cause) {
        self.found(FindingKind::Hazard(name), cause, || format!("hazard {name}: {cure}"));
    }

    /// Reports the hazard `name` of one instruction alone, if it is `present`.
    #[inline]
    fn hazard(&mut self, present: bool, name: &'static str, cure: &str) {
        if present {
            self.report_hazard(name, cure, Cause::Itself);
        }
    }

    /// Reports a hazard if there is an `earlier` instruction that causes it.
    #[inline]
    fn hazard_at(&mut self, earlier: Option<&Step>, name: &'static str, cure: &str) {
        if let Some(earlier) = earlier {
            self.report_hazard(name, cure, Cause::At(earlier.offset));
        }
    }

    /// For a rule that remembers registers, and not who touched them.
    #[inline]
    fn hazard_after(
        &mut self,
        present: bool,
        name: &'static str,
        cure: &str,
        is_cause: impl Fn(&Step) -> bool,
    ) {
        if present {
            self.report_hazard(name, cure, Cause::Last(&is_cause));
        }
    }
}

impl Host for Machine<'_> {
    #[inline]
    fn program(&self) -> &Program {
        self.program
    }

    fn found(&mut self, kind: FindingKind, _: Cause, message: impl FnOnce() -> String) {
        self.report(kind, message);
    }

    fn reaches_lds(&self, step: &Step) -> bool {
        let in_lds = |lane| self.wave.lane(step.inst.srcs[0], 1, lane) == SHARED_APERTURE;
        lanes_of(self.wave.exec()).any(in_lds)
    }

    fn now(&self) -> u64 {
        self.group.steps
    }

    fn journal(&mut self) -> Option<&mut Journal> {
        Some(&mut self.wave.journal)
    }

    fn spoil(&mut self, operand: Operand) {
        for lane in lanes_of(self.wave.exec()) {
            self.wave.set_lane(operand, 0, lane, self.group.junk.word());
        }
    }
}
