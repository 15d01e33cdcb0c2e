//! Decides what to spill: whenever registers run short, the temporary whose next use is furthest
//! away (Belady's rule).

use super::layout::Layout;
use crate::machine::{
    Bank, Function, Operand, OperandFlags, Pseudo, Register, Temp, for_each_temp,
};
use crate::registers::graph::Outputs;
use crate::registers::slot::width;

pub const NEVER: u32 = u32::MAX;

pub struct Plan {
    /// For each temporary, the position from which its uses read memory.
    pub cut: Vec<u32>,
    /// In order, where a temporary is loaded even if its block has loaded it before.
    pub reloads: Vec<(u32, Temp)>,
    /// The highest pressure that remains.
    pub needed: u32,
}

/// A temporary's definition or use, in layout order. Those at one position happen together.
#[derive(Clone, Copy)]
struct Event {
    position: u32,
    temp: Temp,
    is_def: bool,
    /// The position of the temporary's next use.
    next: u32,
}

#[derive(Clone, Copy, Default)]
struct State {
    def: u32,
    /// The end of its span, loops included.
    end: u32,
    last_event: u32,
    /// Its index among the residents.
    resident: Option<u32>,
}

struct Evictor<'a> {
    function: &'a Function,
    states: Vec<State>,
    /// The temporaries that have a register, each after its next use. A use by the instruction in hand
    /// counts as 0.
    residents: Vec<(u32, Temp)>,
    pressure: u32,
    plan: Plan,
}

pub fn plan(function: &Function, outputs: &Outputs, bank: Bank, goal: u32) -> Plan {
    let (events, states) = list_events(function, outputs, bank);
    // The others are released at their last event.
    let outlasts =
        |event: &&Event| event.next == NEVER && states[event.temp.index()].end != event.position;
    let mut by_end: Vec<_> = events.iter().filter(outlasts).map(|event| event.temp).collect();
    by_end.sort_unstable_by_key(|temp| states[temp.index()].end);
    let mut by_end = by_end.into_iter().peekable();
    let plan = Plan { cut: vec![NEVER; states.len()], reloads: Vec::new(), needed: 0 };
    let mut evictor = Evictor { function, states, residents: Vec::new(), pressure: 0, plan };
    let mut steps = events.chunk_by(|a, b| a.position == b.position).peekable();
    let mut layout = Layout::default();
    for block in function.blocks.keys() {
        let block_end = *layout.enter(function, block).end();
        while let Some(step) = steps.next_if(|step| step[0].position <= block_end) {
            let now = step[0].position;
            while let Some(temp) = by_end.next_if(|temp| evictor.states[temp.index()].end < now) {
                evictor.release(temp);
            }
            evictor.step(step, goal, &layout, block_end);
        }
    }
    evictor.plan
}

fn list_events(function: &Function, outputs: &Outputs, bank: Bank) -> (Vec<Event>, Vec<State>) {
    let mut events: Vec<Event> = Vec::new();
    let mut states = vec![State::default(); function.temps.len()];
    let mut layout = Layout::default();
    for (id, block) in function.blocks.iter() {
        let own = layout.enter(function, id);
        let mut note = |temp: Temp, position: u32, is_def: bool| {
            let state = &mut states[temp.index()];
            if is_def {
                state.def = position;
            } else if events[state.last_event as usize].position == position {
                return;
            } else {
                events[state.last_event as usize].next = position;
            }
            state.end = state.end.max(layout.end_of_use(state.def, position));
            state.last_event = events.len() as u32;
            events.push(Event { position, temp, is_def, next: NEVER });
        };
        let mut for_each_of_bank = |operands: &[Operand], position: u32, is_def: bool| {
            for_each_temp(operands, |temp| {
                if function.temp(temp).bank == bank {
                    note(temp, position, is_def);
                }
            })
        };
        for (position, inst) in (*own.start()..).zip(function.block_insts(block)) {
            let (defs, sources) = inst.split(&function.operands);
            if inst.is(Pseudo::Phi) {
                for_each_of_bank(defs, *own.start(), true);
            } else {
                for_each_of_bank(sources, position, false);
                for_each_of_bank(defs, position, true);
            }
        }
        for output in outputs.of(id) {
            for_each_of_bank(
                std::slice::from_ref(&function.operands[output.source()]),
                *own.end(),
                false,
            );
        }
    }
    (events, states)
}

/// The registers that pinned operands reach up to.
pub fn pinned_extent(function: &Function, bank: Bank) -> u32 {
    let pinned = function.operands.iter().filter(|operand| operand.has(OperandFlags::PINNED));
    let extents = pinned.filter_map(|operand| {
        let register = operand.register;
        let index = match bank {
            Bank::Scalar => (register < Register::VCC).then_some(register.0)?,
            _ => register.vgpr_index()?,
        };
        Some(u32::from(index + width(function, *operand)))
    });
    extents.max().unwrap_or(0)
}

impl Evictor<'_> {
    fn size(&self, temp: Temp) -> u32 {
        self.function.temp(temp).size.into()
    }

    fn release(&mut self, temp: Temp) {
        if let Some(index) = self.states[temp.index()].resident.take() {
            self.residents.swap_remove(index as usize);
            if let Some(&(_, moved)) = self.residents.get(index as usize) {
                self.states[moved.index()].resident = Some(index);
            }
            self.pressure -= self.size(temp);
        }
    }

    /// Makes room for all sources and results of one instruction at once.
    fn step(&mut self, events: &[Event], goal: u32, layout: &Layout, block_end: u32) {
        let now = events[0].position;
        for event in events {
            let resident = &mut self.states[event.temp.index()].resident;
            if let Some(index) = *resident {
                self.residents[index as usize].0 = 0;
                continue;
            }
            *resident = Some(self.residents.len() as u32);
            self.residents.push((0, event.temp));
            self.pressure += self.size(event.temp);
            if !event.is_def {
                self.plan.reloads.push((now, event.temp));
            }
        }
        while self.pressure > goal
            && let Some(&(1.., temp)) = self.residents.iter().max()
        {
            // A loop would come back to earlier uses, so those must reload too.
            let around = layout.loop_after(self.states[temp.index()].def);
            let cut = around.map_or(now, |around| *around.start());
            self.plan.cut[temp.index()] = self.plan.cut[temp.index()].min(cut);
            self.release(temp);
        }
        self.plan.needed = self.plan.needed.max(self.pressure);
        for &Event { temp, next, .. } in events {
            let end = self.states[temp.index()].end;
            let reloaded = self.plan.cut[temp.index()] != NEVER;
            if end == now || reloaded && next > block_end {
                self.release(temp);
            } else if let Some(index) = self.states[temp.index()].resident {
                self.residents[index as usize].0 = next.min(end);
            }
        }
    }
}
