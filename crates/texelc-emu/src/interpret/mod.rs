//! The IR interpreter. It runs all lanes of a wave together and shares no code with the compiler.
//!
//! [`lower`] turns a function into a [`Program`] once, and [`run`] runs it for a workgroup. The waves
//! take turns from barrier to barrier.

mod cross;
mod decided;
mod floats;
mod image;
mod integers;
mod journal;
mod lower;
mod memory;
mod order;
mod program;
mod pure;
mod registers;
mod slice;
mod transfer;
mod wave;
mod wide;

pub use journal::{Event, Journal, Order};
pub use lower::{Placement, Unsupported, is_extended, lower, part_widths};
pub use program::{LdsVariable, Program, Slot, SystemValue};
pub use slice::{Influences, Slicer};

use crate::seeded::{Location, SeededWorld, Space};
use crate::word::Word;
use wave::{Wave, Workgroup};

/// Where the interpreter puts constant variables: apart from every seeded address.
const CONSTANTS_BASE: u64 = 0x7c << 56;

/// Where a kernel finds its dispatch packet and its arguments, and the number of that dispatch.
pub const PACKET_BASE: u64 = 0x7b00_0000_0000;
pub const KERNARG_BASE: u64 = PACKET_BASE + 0x1_0000;
pub const DISPATCH_ID: u64 = 0x3_0000_0007;

/// Whether it lies near the object, where its variables are, and those of other objects.
fn is_static(at: Location) -> bool {
    at.space == Space::Global && at.offset >> 40 == crate::wave::IMAGE_BASE >> 40
}

fn is_constant(at: Location) -> bool {
    at.space == Space::Global && at.offset >> 56 == CONSTANTS_BASE >> 56
}

/// How much of what the IR leaves open counts as unknown. `undef` and NaN payloads always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caution {
    /// Takes the outcome that hardware is likely to give.
    Guess,
    /// Poison, races, optional flushing and the like are unknown.
    Undefined,
    /// So are the results of approximate operations.
    Approximate,
}

/// Why a run has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    OutOfSteps,
    Undefined(&'static str),
}

/// The state in which a wave starts.
pub struct WaveStart {
    pub exec: u64,
    /// The parameters and system values.
    pub values: Vec<(Slot, [u64; 64])>,
    /// The lane that [`WaveEnd::journal`] follows.
    pub watched: Option<usize>,
    /// Only the one lane of `exec` has registers. That is quick, but cross-lane steps are rough.
    pub is_probe: bool,
}

/// The state in which a wave ends.
#[derive(Default)]
pub struct WaveEnd {
    /// The lanes that were live at the start.
    pub started: u64,
    pub live: u64,
    /// The lanes of which nothing is known.
    pub lost: u64,
    /// The lanes that took part in an export.
    pub exported: u64,
    /// The lanes of the last export with a valid mask.
    pub valid: Option<u64>,
    /// For each slot of the result.
    pub returned: Vec<[Word; 64]>,
    pub journal: Journal,
}

/// Things that the IR did, for which machine code is not to blame.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    /// It took a derivative with part of a quad inactive or undefined.
    pub partial_quad: bool,
    pub out_of_bounds: bool,
    /// It reached LDS at an undefined address, such as one with less alignment than it states.
    pub undefined_lds_address: bool,
    /// It used one image descriptor with two dimensions, before GFX10.
    pub two_dimensions: bool,
}

/// A run that has ended.
pub struct Run {
    pub waves: Vec<WaveEnd>,
    pub notes: Notes,
    pub steps: u64,
    /// In operations on one lane.
    pub work: u64,
    /// For each block, whether a live lane entered it.
    pub reached: Vec<bool>,
    taken: decided::Edges,
}

/// `guess` is the run with [`Caution::Guess`], for the others.
pub fn run(
    program: &Program,
    starts: &[WaveStart],
    world: &mut SeededWorld,
    caution: Caution,
    guess: Option<&Run>,
    max_work: u64,
) -> Result<Run, Stop> {
    let threads = (0..).step_by(program.target.wave_size() as usize);
    let mut waves: Vec<Wave> = threads
        .zip(starts)
        .map(|(first, start)| Wave::new(program, start, first, caution))
        .collect();
    let mut group = Workgroup {
        world,
        steps: 0,
        work_left: max_work,
        reached: vec![false; program.blocks.len()],
        taken: Default::default(),
        is_loose: guess.map_or(Vec::new(), |guess| decided::loose_blocks(program, &guess.taken)),
    };
    let mut running = true;
    while std::mem::take(&mut running) {
        if let Some(races) = &mut group.world.races {
            races.barrier();
        }
        for wave in &mut waves {
            running |= wave.run(&mut group)?;
        }
    }
    let any = |note: fn(&Notes) -> bool| waves.iter().any(|wave| note(&wave.notes));
    let notes = Notes {
        partial_quad: any(|notes| notes.partial_quad),
        out_of_bounds: any(|notes| notes.out_of_bounds),
        undefined_lds_address: any(|notes| notes.undefined_lds_address),
        two_dimensions: any(|notes| notes.two_dimensions),
    };
    let waves = waves.into_iter().map(Wave::finish).collect();
    Ok(Run {
        waves,
        notes,
        steps: group.steps,
        work: max_work - group.work_left,
        reached: group.reached,
        taken: group.taken,
    })
}
