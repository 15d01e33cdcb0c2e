//! Compares what the IR did with what the machine code did.

use super::convention::Convention;
use crate::float::{Float, Half};
use crate::interpret::{LdsVariable, Program, Run, WaveEnd};
use crate::seeded::{Effects, Exported, Location, SeededWorld, Space};
use crate::wave::lanes_of;
use crate::wave::{Outcome, WaveOutcome};
use crate::word::{Word, ones};
use std::fmt;

/// One output on which the two disagree.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The wave and the lane.
    pub thread: (u32, u32),
    pub output: String,
    pub expected: String,
    pub actual: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { thread: (wave, lane), output, expected, actual } = self;
        write!(
            f,
            "lane {lane} of wave {wave}, {output}: the IR gives {expected}, the code gives {actual}"
        )
    }
}

/// What the machine code did.
pub struct Observed {
    pub outcome: Outcome,
    pub effects: Effects,
}

pub struct Comparison<'a> {
    pub program: &'a Program,
    pub convention: &'a Convention,
    pub run: &'a Run,
    pub observed: &'a Observed,
    /// Floats that are near each other count as equal.
    pub tolerant: bool,
    /// The end of the LDS that the code has.
    pub lds_size: u32,
    /// How many words were compared of which the IR says anything.
    pub compared: u64,
}

type Compared = Result<(), Difference>;

/// Whether two words are near each other as a `float`, or as two `half`s.
fn near(a: u64, b: u64) -> bool {
    let close = |a: f64, b: f64, tolerance: f64| {
        a == b || (a - b).abs() <= tolerance * a.abs().min(b.abs()).max(0.25)
    };
    let half = |shift: u32| {
        close(Half::from_raw(a >> shift).widen(), Half::from_raw(b >> shift).widen(), 1.0 / 256.0)
    };
    close(f32::from_raw(a).widen(), f32::from_raw(b).widen(), 1.0 / 4096.0) || (half(0) && half(16))
}

fn show(word: Word) -> String {
    let (bits, unknown) = (word.bits as u32, word.unknown as u32);
    match f32::from_bits(bits) {
        _ if unknown != 0 => format!("{bits:#010x} (any value in the bits {unknown:#010x})"),
        float if (1e-9..1e9).contains(&float.abs()) => format!("{bits:#010x} ({float})"),
        _ => format!("{bits:#010x}"),
    }
}

fn export_name(target: u8) -> String {
    match target {
        0..8 => format!("export mrt{target}"),
        8 => "export mrtz".into(),
        12..17 => format!("export pos{}", target - 12),
        20 => "export prim".into(),
        32.. => format!("export param{}", target - 32),
        _ => format!("export {target}"),
    }
}

/// A pixel shader's exports end together, and so do positions.
fn export_group(target: u8) -> u8 {
    match target {
        12..17 => 12,
        20 | 32.. => target,
        _ => 0,
    }
}

impl Comparison<'_> {
    pub fn all(&mut self, world: &mut SeededWorld) -> Compared {
        let size = self.program.target.wave_size();
        for (first, (ours, theirs)) in (0..)
            .step_by(size as usize)
            .zip(self.run.waves.iter().zip(&self.observed.outcome.waves))
        {
            self.kills(first, ours, theirs)?;
            self.results(first, ours, theirs)?;
        }
        self.exports(&world.effects)?;
        self.messages(&world.effects)?;
        self.memory(world)?;
        self.placed_variables(world)
    }

    fn differ(
        &self,
        thread: u32,
        output: String,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Compared {
        let size = self.program.target.wave_size();
        Err(Difference {
            thread: (thread / size, thread % size),
            output,
            expected: expected.to_string(),
            actual: actual.to_string(),
        })
    }

    fn word(
        &mut self,
        thread: u32,
        expected: Word,
        actual: u64,
        output: impl FnOnce() -> String,
    ) -> Compared {
        let expected = Word { unknown: expected.unknown | !ones(32), ..expected };
        self.compared += u64::from(expected.unknown != u64::MAX);
        let masked = |bits: u64| bits & !expected.unknown;
        if expected.allows(actual) || (self.tolerant && near(masked(expected.bits), masked(actual)))
        {
            return Ok(());
        }
        self.differ(thread, output(), show(expected), show(Word::known(actual)))
    }

    fn kills(&mut self, first: u32, ours: &WaveEnd, theirs: &WaveOutcome) -> Compared {
        let returns = !self.convention.results.is_empty();
        // Only an export with a valid mask, or the next part of the shader, sees who is left.
        let traits = self.program.traits;
        let none_left = ours.exported == 0 && ours.live == 0 && traits.exports;
        let visible = returns || ours.valid.map_or(none_left, |valid| valid == ours.live);
        if !traits.kills || !visible || !(traits.is_pixel_shader || returns) {
            return Ok(());
        }
        let killed = theirs.killed | if returns { !theirs.exec } else { 0 };
        let state =
            |lanes: u64, lane: usize| if lanes >> lane & 1 != 0 { "killed" } else { "alive" };
        match lanes_of((killed ^ !ours.live) & ours.started & !ours.lost).next() {
            Some(lane) => self.differ(
                first + lane as u32,
                "the pixel".into(),
                state(!ours.live, lane),
                state(killed, lane),
            ),
            None => Ok(()),
        }
    }

    fn results(&mut self, first: u32, ours: &WaveEnd, theirs: &WaveOutcome) -> Compared {
        let lanes = ours.live & !ours.lost;
        for register in self.convention.results.iter().filter(|_| !ours.returned.is_empty()) {
            let number = usize::from(register.number);
            let name =
                || format!("the result in {}{number}", if register.scalar { 's' } else { 'v' });
            for &piece in &register.pieces {
                let expected = |lane: usize| {
                    let value = ours.returned[piece.slot][lane];
                    piece.place(value).or(piece.place(Word {
                        bits: piece.carried(value.bits, self.program.mode),
                        ..value
                    }))
                };
                if register.scalar {
                    // A scalar result that differs between lanes is undefined.
                    let Some(value) = lanes_of(lanes).map(expected).reduce(Word::or) else {
                        continue;
                    };
                    let Some(&actual) = theirs.sgprs.get(number) else {
                        return self.differ(first, name(), show(value), "no such register");
                    };
                    self.word(
                        first + lanes.trailing_zeros(),
                        value.doubted_if(ours.lost != 0),
                        actual.into(),
                        name,
                    )?;
                    continue;
                }
                for lane in lanes_of(lanes) {
                    // A register that the code never names holds junk.
                    let actual = theirs
                        .vgprs
                        .get(number)
                        .map_or(!expected(lane).bits as u32, |lanes| lanes[lane]);
                    self.word(first + lane as u32, expected(lane), actual.into(), name)?;
                }
            }
        }
        Ok(())
    }

    fn exports(&mut self, ours: &Effects) -> Compared {
        let (theirs, size) = (&self.observed.effects, self.program.target.wave_size());
        let mut keys: Vec<(u32, u8)> =
            ours.exports.keys().chain(theirs.exports.keys()).copied().collect();
        keys.sort_unstable();
        keys.dedup();
        for key @ (thread, target) in keys {
            let wave = &self.run.waves[(thread / size) as usize];
            let is_helper =
                self.program.traits.is_pixel_shader && wave.started >> (thread % size) & 1 == 0;
            if is_helper || (wave.lost | wave.started & !wave.live) >> (thread % size) & 1 != 0 {
                continue;
            }
            let [expected, actual] = [ours, theirs]
                .map(|effects| effects.exports.get(&key).map_or(&[][..], Vec::as_slice));
            if expected.len() != actual.len() {
                return self.differ(
                    thread,
                    format!("the count of {}", export_name(target)),
                    expected.len(),
                    actual.len(),
                );
            }
            for (expected, actual) in expected.iter().zip(actual) {
                self.export(thread, target, expected, actual)?;
            }
        }
        for &(first, target) in &ours.done {
            let wave = &self.run.waves[(first / size) as usize];
            let same = |&(their_first, theirs): &(u32, u8)| {
                their_first == first && export_group(theirs) == export_group(target)
            };
            if wave.lost == 0 && !theirs.done.iter().any(same) {
                return self.differ(first, export_name(target), "`done`", "no such export");
            }
        }
        Ok(())
    }

    fn export(
        &mut self,
        thread: u32,
        target: u8,
        expected: &Exported,
        actual: &Exported,
    ) -> Compared {
        if expected.compressed != actual.compressed {
            return self.differ(
                thread,
                format!("`compr` of {}", export_name(target)),
                expected.compressed,
                actual.compressed,
            );
        }
        for (index, words) in expected.words.into_iter().zip(actual.words).enumerate() {
            let name = || format!("word {index} of {}", export_name(target));
            match words {
                (Some(expected), Some(actual)) => self.word(thread, expected, actual.bits, name)?,
                (Some(expected), None) if expected.unknown as u32 != u32::MAX => {
                    return self.differ(thread, name(), show(expected), "nothing");
                }
                (None, Some(actual)) => {
                    return self.differ(thread, name(), "nothing", show(actual));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn messages(&mut self, ours: &Effects) -> Compared {
        // A wave without lanes may or may not go on to send its messages.
        for (wave, _) in
            (0..).zip(&self.run.waves).filter(|(_, end)| end.lost == 0 && end.live != 0)
        {
            let thread = wave * self.program.target.wave_size();
            let of_wave = |effects: &Effects| {
                effects
                    .messages
                    .iter()
                    .filter(|sent| sent.0 == wave)
                    .map(|sent| (sent.1, sent.2))
                    .unzip()
            };
            let [(expected, our_m0), (actual, their_m0)]: [(Vec<u16>, Vec<Word>); 2] =
                [ours, &self.observed.effects].map(of_wave);
            if expected != actual {
                return self.differ(
                    thread,
                    "the messages".into(),
                    format!("{expected:?}"),
                    format!("{actual:?}"),
                );
            }
            for ((message, expected), actual) in expected.into_iter().zip(our_m0).zip(their_m0) {
                self.word(thread, expected, actual.bits, || format!("m0 of message {message}"))?;
            }
        }
        Ok(())
    }

    fn memory(&mut self, ours: &mut SeededWorld) -> Compared {
        let Observed { outcome, effects: theirs } = self.observed;
        let visible = |at: &&Location| match at.space {
            Space::Lds => at.offset < self.lds_size.into(),
            space => space != Space::Scratch,
        };
        let mut words: Vec<Location> =
            ours.effects.memory.keys().filter(visible).copied().collect();
        words.extend(theirs.memory.keys().filter(|at| !ours.effects.memory.contains_key(at)));
        words.sort_unstable();
        for at in words {
            let cell = theirs.memory.get(&at).copied().unwrap_or_default();
            let actual = match at.space {
                Space::Lds => {
                    match outcome.lds.get(at.offset as usize..).and_then(<[u8]>::first_chunk) {
                        Some(&bytes) => u32::from_le_bytes(bytes).into(),
                        None => continue,
                    }
                }
                _ if cell.written == ones(32) => cell.value.bits,
                _ => cell.value.bits | u64::from(ours.inputs.first(at)) & !cell.written,
            };
            let stored = ours.effects.memory.get(&at).map(|cell| cell.thread);
            let remark = match (stored, cell.written) {
                (None, _) => " (which only the code stores to)",
                (_, 0) if at.space != Space::Lds => " (which only the IR stores to)",
                _ => "",
            };
            self.word(stored.unwrap_or(cell.thread), ours.last(at), actual, || {
                format!("{at}{remark}")
            })?;
        }
        Ok(())
    }

    /// Each LDS variable whose place is the compiler's choice must be found somewhere in LDS.
    fn placed_variables(&mut self, ours: &mut SeededWorld) -> Compared {
        let mut words: Vec<Location> =
            ours.effects.memory.keys().copied().filter(Location::is_stand_in).collect();
        words.sort_unstable();
        let (variables, lds) = (&self.program.lds_variables, &self.observed.outcome.lds);
        for LdsVariable { name, range, align, .. } in variables {
            let own = &words[words.partition_point(|at| at.offset < range.start)
                ..words.partition_point(|at| at.offset < range.end)];
            let mut bytes = Vec::new();
            for &at in own {
                let word = ours.last(at);
                let byte = |index: usize| {
                    (
                        (at.offset - range.start) as usize + index,
                        (word.bits >> (8 * index)) as u8,
                        !(word.unknown >> (8 * index)) as u8,
                    )
                };
                bytes.extend((0..4).map(byte).filter(|&(.., known)| known != 0));
            }
            self.compared += bytes.len() as u64;
            let holds = |base: usize| {
                bytes.iter().all(|&(at, value, known)| {
                    lds.get(base + at).is_some_and(|byte| (byte ^ value) & known == 0)
                })
            };
            let step = (*align).max(1) as usize;
            let mut bases = (0..lds.len()).step_by(step);
            if !self.tolerant && !bytes.is_empty() && !bases.any(holds) {
                let thread = ours.effects.memory[&own[0]].thread;
                return self.differ(
                    thread,
                    format!("the LDS variable {name:?}"),
                    "its contents",
                    "them nowhere",
                );
            }
        }
        Ok(())
    }
}
