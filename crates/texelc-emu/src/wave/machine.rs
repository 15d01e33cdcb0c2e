//! Runs a workgroup: each wave in turn, up to its next barrier.

use super::alu::Operands;
use super::check::{Checker, Findings};
use super::journal::{Deed, controls_cache};
use super::launch::{End, FindingKind, Launch, Outcome, TraceStep, WaveOutcome};
use super::program::{Action, Program, Step};
use super::state::{Junk, Wave};
use crate::world::World;
use texelc_isa::Generation;

/// Why a wave stops running.
pub(super) enum Stop {
    /// It waits until every wave has arrived at the barrier, or has ended.
    Barrier,
    Ended,
    /// It sleeps, so that other waves can go on.
    Yield,
    OutOfSteps,
    Unsupported,
    Fault(&'static str),
    /// [`Group::fault`] says why.
    BadAccess,
}

/// What the waves of a workgroup share.
pub(super) struct Group {
    /// Grows as it is touched, so that a run without LDS costs nothing.
    pub lds: Vec<u8>,
    pub junk: Junk,
    pub findings: Findings,
    pub steps: u64,
    pub fault: Option<String>,
    trace: Vec<TraceStep>,
}

/// One wave at one instruction, with all that the instruction can reach.
pub(super) struct Machine<'a> {
    pub program: &'a Program,
    pub launch: &'a Launch,
    pub world: &'a mut dyn World,
    pub group: &'a mut Group,
    pub wave: &'a mut Wave,
    /// The offset of the instruction that is running.
    pub offset: u32,
}

/// A wave that spins on memory hands over to the others after this many instructions.
const TIME_SLICE: u32 = 1 << 14;

impl Program {
    /// Runs one workgroup to its end.
    pub fn run(&self, launch: &Launch, world: &mut dyn World) -> Outcome {
        let mut group = Group {
            lds: launch.lds.clone(),
            junk: Junk(!launch.seed),
            findings: Findings::default(),
            steps: 0,
            fault: None,
            trace: Vec::new(),
        };
        let mut waves: Vec<_> = (0..launch.waves.len())
            .map(|index| (Wave::new(self, launch, index), Checker::default(), Stop::Yield))
            .collect();
        let mut operands = [[0; 64]; 4];
        let end = 'run: loop {
            for (wave, checker, stop) in &mut waves {
                if !matches!(stop, Stop::Yield) {
                    continue;
                }
                let mut machine =
                    Machine { program: self, launch, world, group: &mut group, wave, offset: 0 };
                *stop = machine.run(&self.steps, checker, &mut operands);
                let offset = machine.offset;
                match *stop {
                    Stop::OutOfSteps => break 'run End::OutOfSteps,
                    Stop::Unsupported => {
                        break 'run End::Unsupported {
                            offset,
                            instruction: self.disassemble(offset),
                        };
                    }
                    Stop::Fault(reason) => {
                        break 'run End::Fault { offset, reason: reason.to_owned() };
                    }
                    Stop::BadAccess => {
                        break 'run End::Fault {
                            offset,
                            reason: group.fault.take().unwrap_or_default(),
                        };
                    }
                    _ => {}
                }
            }
            if waves.iter().all(|wave| matches!(wave.2, Stop::Ended)) {
                break End::Finished;
            }
            if !waves.iter().any(|wave| matches!(wave.2, Stop::Yield)) {
                for (_, _, stop) in waves.iter_mut().filter(|wave| matches!(wave.2, Stop::Barrier))
                {
                    *stop = Stop::Yield;
                }
            }
        };
        let waves = waves.into_iter().map(|(wave, ..)| WaveOutcome {
            exec: wave.exec(),
            sgprs: wave.sgprs.to_vec(),
            vgprs: wave.vgprs,
            killed: wave.killed,
            journal: wave.journal.into_entries(),
        });
        let Group { lds, findings, steps, trace, .. } = group;
        Outcome { end, findings: findings.into_list(), waves: waves.collect(), lds, steps, trace }
    }
}

impl Machine<'_> {
    pub fn generation(&self) -> Generation {
        self.program.target().generation()
    }

    /// Records a finding at the running instruction.
    pub fn report(&mut self, kind: FindingKind, message: impl FnOnce() -> String) {
        if !self.launch.unchecked {
            self.group.findings.add(self.program, self.offset, kind, message);
        }
    }

    fn run<'p>(
        &mut self,
        steps: &'p [Step],
        checker: &mut Checker<'p>,
        operands: &mut Operands,
    ) -> Stop {
        let launch = self.launch;
        for _ in 0..TIME_SLICE {
            let Some(step) = steps.get(self.wave.next) else {
                if self.program.kernel_entry.is_some() {
                    return Stop::Fault("the code ends without s_endpgm");
                }
                // A function that returns values runs on into the next part of the shader.
                checker.at_return(self);
                return Stop::Ended;
            };
            if self.group.steps >= launch.max_steps {
                return Stop::OutOfSteps;
            }
            self.group.steps += 1;
            self.offset = step.offset;
            if launch.trace {
                let (wave, exec) = (self.wave.index, self.wave.exec());
                self.group.trace.push(TraceStep { wave, offset: step.offset, exec });
            }
            if !launch.unchecked {
                checker.before(self, step);
            }
            self.wave.next += 1;
            if let Err(stop) = self.execute(step, operands) {
                return stop;
            }
        }
        Stop::Yield
    }

    fn execute(&mut self, step: &Step, operands: &mut Operands) -> Result<(), Stop> {
        let inst = &step.inst;
        match &step.action {
            Action::Scalar(op) => self.scalar(inst, op),
            Action::ScalarFloat(alu) => self.scalar_float(inst, alu, operands),
            Action::Control => self.control(step)?,
            Action::Vector(alu) => self.vector(inst, alu, operands),
            Action::Dual(pair) => {
                self.dual([(&pair[0].0, &pair[0].1), (&pair[1].0, &pair[1].1)], operands)
            }
            Action::CrossLane(op) => self.cross_lane(inst, *op),
            Action::Matrix(product) => self.matrix(inst, *product),
            Action::Interpolate => self.interpolate(inst)?,
            Action::Export => self.export(inst),
            Action::Lds(op) => self.lds(inst, op),
            Action::Service(service) => self.service(inst, *service)?,
            Action::Memory(op) => self.memory(inst, op)?,
            Action::Image => self.image(inst)?,
            Action::Nothing if controls_cache(inst.opcode) => {
                self.record(inst, Deed::Control(inst.opcode))
            }
            Action::Nothing => {}
            Action::Unsupported | Action::Unknown => return Err(Stop::Unsupported),
            Action::Illegal => return Err(Stop::Fault("the instruction is illegal")),
        }
        use Action::{Export, Image, Interpolate, Lds, Memory};
        if matches!(step.action, Memory(_) | Lds(_) | Image | Export | Interpolate) {
            self.group.fault = self.group.fault.take().or_else(|| self.world.take_fault());
            if self.group.fault.is_some() {
                return Err(Stop::BadAccess);
            }
        }
        Ok(())
    }
}
