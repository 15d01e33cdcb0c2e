//! One wave of the interpreter: its control flow, and which lanes take each step.

use super::decided::Edges;
use super::journal::Event;
use super::order::Visit;
use super::program::{Action, Block, Edge, Exit, InitialExec, Program, Reach, Slot, Step};
use super::registers::Registers;
use super::{Caution, Notes, Stop, WaveEnd, WaveStart};
use crate::seeded::SeededWorld;
use crate::wave::{lanes_of, whole_quads};
use crate::word::{Word, ones};
use crate::world::Export;

pub struct Wave<'a> {
    pub program: &'a Program,
    pub caution: Caution,
    pub registers: Registers,
    pub first_thread: u32,
    /// The lanes that are neither helpers nor killed.
    pub live: u64,
    /// The lanes that have branched on an unknown value. Nothing is known of them since.
    pub lost: u64,
    pub notes: Notes,
    pub watched: Option<usize>,
    /// A compiler may run the current block after its loop, for the lanes of all rounds together.
    pub may_leave_loop: bool,
    /// It was told to start with more lanes than it has.
    is_overfull: bool,
    /// The lanes that have registers.
    present: u64,
    /// The lanes that still run, helpers included.
    running: u64,
    /// For each block, the lanes that wait to enter it.
    waiting: Vec<u64>,
    position: usize,
    /// After a barrier: the next step of the current block, and its lanes.
    resume: Option<(usize, u64)>,
    /// It has arrived at a barrier and not yet waited there.
    has_signalled: bool,
    /// By copies and fills since the block began.
    pub bytes_moved: u64,
    pub end: WaveEnd,
}

/// What the waves of a workgroup share.
pub struct Workgroup<'a, 'w> {
    pub world: &'a mut SeededWorld<'w>,
    pub steps: u64,
    /// In operations on one lane.
    pub work_left: u64,
    /// For each block, whether a live lane has entered it.
    pub reached: Vec<bool>,
    pub taken: Edges,
    /// See [`super::decided::loose_blocks`]. Empty for a guess.
    pub is_loose: Vec<bool>,
}

impl<'a> Wave<'a> {
    pub fn new(
        program: &'a Program,
        start: &WaveStart,
        first_thread: u32,
        caution: Caution,
    ) -> Self {
        let present = if start.is_probe { start.exec } else { ones(program.target.wave_size()) };
        let mut wave = Self {
            program,
            caution,
            registers: Registers::new(program.widths.len(), if start.is_probe { 1 } else { 64 }),
            watched: start.watched,
            present,
            may_leave_loop: false,
            is_overfull: false,
            first_thread,
            live: start.exec,
            lost: 0,
            notes: Notes::default(),
            running: 0,
            waiting: vec![0; program.blocks.len()],
            position: 0,
            resume: None,
            has_signalled: false,
            bytes_moved: 0,
            end: WaveEnd::default(),
        };
        for &(slot, word) in &program.constants {
            lanes_of(present).for_each(|lane| wave.set(slot, lane, word));
        }
        for (slot, values) in &start.values {
            lanes_of(present).for_each(|lane| wave.set(*slot, lane, Word::known(values[lane])));
        }
        lanes_of(present).for_each(|lane| wave.set(Program::LANE, lane, Word::known(lane as u64)));
        wave.live = wave.all_lanes()
            & match program.initial_exec {
                None => start.exec,
                Some(InitialExec::Mask(mask)) => mask,
                Some(InitialExec::Count(slot, shift)) => {
                    let count = (wave.registers.bits(slot, 0) >> (shift % 32) & 0x7f) as u32;
                    let size = program.target.wave_size();
                    wave.is_overfull = count > size;
                    ones(if count == size { count } else { count % size })
                }
            };
        wave.end.started = wave.live;
        wave.running =
            present & if program.traits.needs_helpers { whole_quads(wave.live) } else { wave.live };
        wave.waiting[0] = wave.running;
        wave
    }

    pub fn all_lanes(&self) -> u64 {
        self.present
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, lane: usize, word: Word) {
        self.registers.set(slot, lane, word, self.program.width(slot));
    }

    /// The number of a lane's thread, unless the lane is a helper.
    pub fn live_thread(&self, lane: usize) -> Option<u32> {
        (self.live >> lane & 1 != 0).then_some(self.first_thread + lane as u32)
    }

    pub fn finish(self) -> WaveEnd {
        WaveEnd { live: self.live, lost: self.lost, ..self.end }
    }

    /// Runs to the next barrier, and returns false if the wave has ended instead.
    pub fn run(&mut self, group: &mut Workgroup) -> Result<bool, Stop> {
        let program = self.program;
        if self.is_overfull && self.caution != Caution::Guess {
            return Err(Stop::Undefined("a wave is to start with more lanes than it has"));
        }
        while let Some(&visit) = program.order.get(self.position) {
            match visit {
                Visit::Repeat { head, position }
                    if self.waiting[head as usize] & self.running != 0 =>
                {
                    self.position = position as usize;
                    continue;
                }
                Visit::Repeat { .. } => {}
                Visit::Block(index) => {
                    let steps = &program.blocks[index as usize].steps;
                    let entering =
                        || (steps.start, std::mem::take(&mut self.waiting[index as usize]));
                    let (first, lanes) = self.resume.take().unwrap_or_else(entering);
                    group.reached[index as usize] |= lanes & self.running & self.live != 0;
                    self.may_leave_loop = group.is_loose.get(index as usize) == Some(&true);
                    if self.run_block(index, first, lanes, group)? {
                        return Ok(true);
                    }
                }
            }
            self.position += 1;
        }
        Ok(false)
    }

    /// Returns true at a barrier.
    fn run_block(
        &mut self,
        id: u32,
        first: usize,
        lanes: u64,
        group: &mut Workgroup,
    ) -> Result<bool, Stop> {
        if lanes & self.running == 0 {
            return Ok(false);
        }
        let block = &self.program.blocks[id as usize];
        let moves: usize = block.edges.iter().map(|edge| edge.moves.len()).sum();
        let (mut operations, mut steps) = (1 + moves, 1 + moves);
        for index in first..block.steps.end {
            let (step, lanes) = (&self.program.steps[index], lanes & self.running);
            self.has_signalled |= matches!(step.action, Action::Signal);
            if matches!(step.action, Action::Barrier) {
                if !std::mem::take(&mut self.has_signalled) {
                    return Err(Stop::Undefined(
                        "a wave waits at a barrier that it never signalled",
                    ));
                }
                self.resume = Some((index + 1, lanes));
                break;
            }
            if lanes != 0 {
                self.step(step, lanes, group.world)?;
            }
            let words = step.outputs.len().max(step.inputs.len() / 2);
            operations += if matches!(step.action, Action::Pure(_)) { 1 } else { 4 + 8 * words };
            steps += 1;
        }
        let moved = std::mem::take(&mut self.bytes_moved);
        group.steps += steps as u64 + moved;
        let work = operations as u64 * u64::from(4 + lanes.count_ones()) + 16 * moved;
        group.work_left = group.work_left.checked_sub(work).ok_or(Stop::OutOfSteps)?;
        if self.resume.is_none() {
            self.leave(block, lanes & self.running, |to| _ = group.taken.insert((id, to)))?;
        }
        Ok(self.resume.is_some())
    }

    fn step(&mut self, step: &Step, lanes: u64, world: &mut SeededWorld) -> Result<(), Stop> {
        let lanes = match step.reach {
            Reach::Any | Reach::Helpers => lanes,
            Reach::Quads => whole_quads(lanes) & self.present,
            Reach::Wave => self.all_lanes(),
        };
        let first = lanes.trailing_zeros() as usize;
        match &step.action {
            Action::Pure(pure) => {
                pure.run(self.program, step, lanes, self.caution, &mut self.registers)
            }
            Action::Wide(wide) => {
                wide.run(self.program, step, lanes, self.caution, &mut self.registers)
            }
            Action::Cross(cross) => self.cross(*cross, step, lanes),
            Action::Matrix(matrix) => self.matrix(*matrix, step, lanes),
            &Action::Transfer(to, from) => self.transfer((to, from), step, lanes, world)?,
            Action::Load(address, offsets) => self.load(*address, offsets, step, lanes, world),
            Action::Store(address, offsets) => self.store(*address, offsets, step, lanes, world)?,
            &Action::Atomic(address, op, evaluate) => {
                self.atomic(address, op, evaluate, step, lanes, world)?
            }
            &Action::Formatted { indexed, format, d16 } => {
                self.formatted(indexed, format, d16, step, lanes, world)?
            }
            Action::Image(image) => self.image(image, step, lanes, world)?,
            Action::Ray => self.ray(step, lanes, world),
            &Action::Attribute { attribute, channel, vertex } => {
                let (m0, output) = (self.registers.get(step.inputs[0], first), step.outputs[0]);
                for lane in lanes_of(lanes) {
                    let (thread, vertex) =
                        (self.first_thread + lane as u32, vertex.unwrap_or(lane as u8 % 4));
                    let value = world.vertex(
                        thread,
                        m0.bits as u32,
                        [attribute, channel, vertex],
                        self.program.usage(output),
                    );
                    self.set(
                        output,
                        lane,
                        Word::known(value).doubted_if(vertex > 2 || !m0.is_known()),
                    );
                }
            }
            &Action::Kill { demote } => {
                let lanes = self.decide(step.inputs[0], lanes)?;
                let dying = self.lanes_with(step.inputs[0], 0, lanes);
                self.live &= !dying;
                self.running &= if demote && self.program.traits.needs_helpers {
                    // Helpers that wait elsewhere may go on, although their quad has no live lane.
                    let elsewhere = if self.caution == Caution::Guess { 0 } else { !lanes };
                    whole_quads(self.live | self.lost) | elsewhere
                } else {
                    !dying
                };
            }
            Action::Export(export) => {
                let export = Export { first_thread: self.first_thread, ..*export };
                if lanes & self.live != 0 {
                    world.record_export(&export, lanes & self.live, |lane, index| {
                        self.registers.get(step.inputs[index], lane)
                    });
                    self.end.exported |= lanes;
                    self.end.valid =
                        if export.valid_mask { Some(lanes & self.live) } else { self.end.valid };
                }
            }
            &Action::Message(message) => {
                let wave = self.first_thread / self.program.target.wave_size();
                world.effects.messages.push((
                    wave,
                    message,
                    self.registers.get(step.inputs[0], first),
                ));
            }
            Action::EndWave
                if self.caution != Caution::Guess
                    && (self.running | self.lost) & self.live & !lanes != 0 =>
            {
                return Err(Stop::Undefined("some lanes end the wave while others are elsewhere"));
            }
            Action::EndWave => self.running = 0,
            Action::Fence
                if self.watched.is_some_and(|lane| (lanes & self.live) >> lane & 1 != 0) =>
            {
                self.record(Event::Fence(step.order))
            }
            Action::Signal if self.watched.is_some() => self.record(Event::Barrier),
            Action::Fence | Action::Signal | Action::Barrier => {}
        }
        Ok(())
    }

    fn lanes_with(&self, slot: Slot, value: u64, lanes: u64) -> u64 {
        lanes_of(lanes)
            .map(|lane| u64::from(self.registers.bits(slot, lane) == value) << lane)
            .sum()
    }

    /// The lanes that can go on after a decision that depends on `slot`.
    fn decide(&mut self, slot: Slot, lanes: u64) -> Result<u64, Stop> {
        if self.caution != Caution::Guess {
            self.lose(lanes & self.registers.tainted(slot))?;
        }
        Ok(lanes & self.running)
    }

    fn lose(&mut self, lanes: u64) -> Result<(), Stop> {
        if lanes & self.live != 0 && self.program.traits.writes_memory {
            return Err(Stop::Undefined("a branch depends on a race or an undefined value"));
        }
        self.lost |= lanes;
        self.running &= !lanes;
        Ok(())
    }

    /// `note` hears of each block that a lane goes to.
    fn leave(&mut self, block: &Block, lanes: u64, mut note: impl FnMut(u32)) -> Result<(), Stop> {
        match &block.exit {
            Exit::Unreachable => self.lose(lanes)?,
            Exit::Return(slots) => {
                self.end.returned.resize(slots.len(), [Word::UNKNOWN; 64]);
                for (values, &slot) in self.end.returned.iter_mut().zip(slots) {
                    lanes_of(lanes).for_each(|lane| values[lane] = self.registers.get(slot, lane));
                }
            }
            Exit::Branch(slot, cases) => {
                let mut rest = if cases.is_empty() { lanes } else { self.decide(*slot, lanes)? };
                for (&case, edge) in cases.iter().zip(&block.edges[1..]) {
                    let taking = self.lanes_with(*slot, case, rest);
                    rest &= !taking;
                    self.follow(edge, taking, &mut note);
                }
                self.follow(&block.edges[0], rest, &mut note);
            }
        }
        Ok(())
    }

    fn follow(&mut self, edge: &Edge, lanes: u64, note: &mut impl FnMut(u32)) {
        if lanes == 0 {
            return;
        }
        note(edge.to);
        self.waiting[edge.to as usize] |= lanes;
        // Phis take their values at once, since one may be the source of another.
        let mut values = smallvec::SmallVec::<[Word; 16]>::new();
        for lane in lanes_of(if edge.moves.is_empty() { 0 } else { lanes }) {
            values.clear();
            values.extend(edge.moves.iter().map(|&(_, source)| self.registers.get(source, lane)));
            for (&(phi, _), &value) in edge.moves.iter().zip(&values) {
                self.set(phi, lane, value);
            }
        }
    }
}
