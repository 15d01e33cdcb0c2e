//! Small assembly programs, run in a world of plain bytes.

mod arithmetic;
mod findings;
mod loading;
mod matrix;
mod memory;
mod survey;

use super::*;
use crate::world::*;
use rustc_hash::FxHashMap;
use texelc_isa::Target;
use texelc_isa::image::{Dim, ImageOp};

/// Memory in which a byte holds the low byte of its address until it is written.
#[derive(Default)]
struct Plain {
    written: FxHashMap<u64, u8>,
    images: Vec<(ImageAccess, ImageLane)>,
}

fn address(place: Place) -> u64 {
    match place {
        Place::Global(address) => address,
        Place::Buffer(at) => u64::from(at.offset) + 16 * u64::from(at.index.unwrap_or(0)),
    }
}

impl World for Plain {
    fn load(&mut self, place: Place, bytes: &mut [u8]) {
        for (at, byte) in bytes.iter_mut().enumerate() {
            let at = address(place).wrapping_add(at as u64);
            *byte = self.written.get(&at).copied().unwrap_or(at as u8);
        }
    }

    fn store(&mut self, _: u32, place: Place, bytes: &[u8]) {
        for (at, &byte) in bytes.iter().enumerate() {
            self.written.insert(address(place).wrapping_add(at as u64), byte);
        }
    }

    fn atomic(&mut self, thread: u32, place: Place, atomic: Atomic) -> u64 {
        let (mut old, count) = ([0; 8], 4 << usize::from(atomic.wide));
        self.load(place, &mut old[..count]);
        self.store(thread, place, &atomic.apply(u64::from_le_bytes(old)).to_le_bytes()[..count]);
        u64::from_le_bytes(old)
    }

    fn load_format(&mut self, _: &FormatAccess) -> [u32; 4] {
        [1, 2, 3, 4]
    }

    fn store_format(&mut self, _: u32, _: &FormatAccess, _: &[u32]) {}

    fn image_dim(&mut self, _: ImageOp, _: &[u32; 8], _: bool) -> Dim {
        Dim::D2
    }

    fn image(&mut self, access: &ImageAccess, _: u64, lanes: &mut [ImageLane]) {
        self.images.push((*access, lanes[0]));
        lanes.iter_mut().for_each(|lane| (lane.data, lane.status) = ([1, 2, 3, 4], 1));
    }

    fn intersect_ray(&mut self, _: [u32; 4], ray: &Ray) -> [u32; 4] {
        [ray.extent, ray.origin[2], ray.direction[2], ray.inverse_direction[0]].map(f32::to_bits)
    }

    fn intersect_wide_ray(
        &mut self,
        _: [u32; 4],
        _: &Ray,
        mask: u8,
        offsets: [u32; 2],
    ) -> Option<[u32; 16]> {
        Some(std::array::from_fn(|at| at as u32 + u32::from(mask) * offsets[1]))
    }

    fn attribute(&mut self, _: u32, _: u32, _: u8, _: u8) -> [u32; 3] {
        [1.0, 10.0, 100.0].map(f32::to_bits)
    }

    fn export(&mut self, _: &Export, _: u64, _: &[[u32; 4]]) {}

    fn message(&mut self, _: u32, _: u16, _: u32) {}
}

/// `gpu` may end in `/64` for wave64.
fn target(gpu: &str) -> Target {
    match gpu.strip_suffix("/64") {
        Some(name) => Target::from_name(name).unwrap().with_wave_size(64).unwrap(),
        None => Target::from_name(gpu).unwrap(),
    }
}

/// Instructions are separated by semicolons.
pub fn assemble(text: &str, target: Target) -> Vec<u8> {
    let lines = text.split(';').map(str::trim).filter(|line| !line.is_empty());
    let words = lines.flat_map(|line| {
        let inst =
            texelc_isa::parse(line, target).unwrap_or_else(|error| panic!("{line}: {error}"));
        texelc_isa::encode(&inst, target).unwrap_or_else(|error| panic!("{line}: {error}")).to_vec()
    });
    words.flat_map(u32::to_le_bytes).collect()
}

fn program(gpu: &str, text: &str) -> Program {
    let config = Config { vgprs: 32, scratch_bytes: 64, ..Config::default() };
    Program::from_code(&assemble(text, target(gpu)), target(gpu), config)
}

/// One full wave with its lane numbers in v0.
fn launch() -> Launch {
    let vgprs = vec![(0, std::array::from_fn(|lane| lane as u32))];
    let waves = vec![WaveLaunch { sgprs: Vec::new(), vgprs, exec: !0 }];
    Launch { waves, max_steps: 10_000, ..Launch::default() }
}

/// The registers after a run that must finish.
fn run(gpu: &str, text: &str) -> WaveOutcome {
    let mut outcome = program(gpu, text).run(&launch(), &mut Plain::default());
    assert_eq!(outcome.end, End::Finished, "{text}");
    outcome.waves.remove(0)
}

#[test]
fn what_cannot_be_run_is_reported() {
    let end = |text| program("gfx900", text).run(&launch(), &mut Plain::default()).end;
    assert_eq!(end("s_branch -1"), End::OutOfSteps);
    assert_eq!(
        end("s_nop 0; s_trap 2"),
        End::Unsupported { offset: 4, instruction: "s_trap 2".into() }
    );
    assert!(matches!(
        end("s_branch 1; s_mov_b32 s0, 1000; s_endpgm"),
        End::Fault { offset: 0, .. }
    ));
}

#[test]
fn the_trace_lists_the_executed_path() {
    let program = program("gfx1030", "s_mov_b32 exec_lo, 5; s_branch 1; s_nop 0; s_endpgm");
    let trace = program.run(&Launch { trace: true, ..launch() }, &mut Plain::default()).trace;
    let path: Vec<_> = trace.iter().map(|step| (step.offset, step.exec)).collect();
    assert_eq!(path, [(0, 0xffff_ffff), (4, 5), (12, 5)]);
}

#[test]
fn random_instructions_never_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    for gpu in
        ["gfx600", "gfx803", "gfx900", "gfx90a", "gfx1010", "gfx1030/64", "gfx1150", "gfx1200/64"]
    {
        for _ in 0..4000 {
            // Sparse bits make more of the words valid.
            let mut word = |dense: u32| random.u32(..) & (dense | random.u32(..) & random.u32(..));
            let code = [word(0xffff_0000), word(0), word(0)].map(u32::to_le_bytes).concat();
            let Ok((_, size)) = texelc_isa::decode(&code, target(gpu)) else { continue };
            let program = Program::from_code(&code[..size], target(gpu), Config::default());
            let launch = Launch { max_steps: 4, seed: random.u64(..), ..launch() };
            assert_eq!(program.run(&launch, &mut Plain::default()).steps.min(1), 1);
        }
    }
}
