//! Copies and fills whose length is known only when they run.

use super::program::{Address, Step};
use super::wave::Wave;
use super::{Caution, Stop};
use crate::seeded::SeededWorld;
use crate::wave::lanes_of;
use crate::word::Word;

/// The most bytes that the lanes of one step may move together.
const MAX_BYTES: u64 = 1 << 18;

impl Wave<'_> {
    /// `[destination, source or byte, length]`. The output is a byte, which stands for those read.
    pub(super) fn transfer(
        &mut self,
        (to, from): (Address, Option<Address>),
        step: &Step,
        lanes: u64,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        let (source, length) = (step.inputs[1], step.inputs[2]);
        if self.caution != Caution::Guess && self.registers.tainted(length) & lanes != 0 {
            return Err(Stop::Undefined("the length of a copy is undefined"));
        }
        self.end.journal.has_gaps = true;
        for lane in lanes_of(lanes) {
            let count = self.registers.bits(length, lane);
            self.bytes_moved = self.bytes_moved.saturating_add(count);
            if self.bytes_moved > MAX_BYTES {
                return Err(Stop::OutOfSteps);
            }
            let value = self.registers.get(source, lane);
            let bytes: Vec<Word> = match from {
                None => vec![value; count as usize],
                Some(from) => {
                    let base = self.pointed_at(from, value.bits, lane);
                    let read = |at| self.read(base.plus(at), step, step.outputs[0], lane, world);
                    (0..count).map(read).map(|byte| byte.doubted_if(!value.is_known())).collect()
                }
            };
            let base = self.location(to, step, lane);
            for (at, byte) in (0..).zip(bytes) {
                self.write(to, step, lane, (base.plus(at), 1), byte, world)?;
            }
        }
        Ok(())
    }
}
