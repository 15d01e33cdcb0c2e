//! Starts the waves of a compute or a vertex shader that was compiled from SPIR-V.

use crate::render::{MAX_STEPS, Rendering, failure, report};
use crate::scene::{Argument, Scene};
use crate::shader::Shader;
use crate::unit::Unit;
use texelc::parallel;
use texelc::spirv::{Reflection, Stage};
use texelc_emu::wave::{
    FIRST_TTMP, Lanes, Launch, SCRATCH_POINTER, SCRATCH_WAVE_OFFSET, WaveLaunch,
};
use texelc_isa::{Feature, Generation, Target};

/// The most workgroups or waves of vertices in one run.
const MAX_GROUPS: u64 = 1 << 26;
/// The groups that the threads share at one time.
const BATCH: u32 = 1024;

struct Job<'a> {
    scene: &'a Scene,
    shader: &'a Shader,
    reflection: &'a Reflection,
    target: Target,
    /// The threads of one group, and the groups, along each axis.
    size: [u32; 3],
    counts: [u32; 3],
    watched: Option<[u32; 2]>,
}

fn position(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}

/// A vertex shader runs for the scene's width in vertices, and its height in instances.
pub fn launch(
    scene: &Scene,
    shader: &Shader,
    reflection: &Reflection,
    watched: Option<[u32; 2]>,
) -> Result<Rendering, String> {
    let (target, [width, height]) = (shader.program.target(), scene.size);
    let (size, counts) = match reflection.workgroup_size {
        Some(size) => (size, super::workgroups(&scene.pipeline, scene.size, reflection)),
        None => ([target.wave_size(), 1, 1], [width.div_ceil(target.wave_size()), height, 1]),
    };
    let total = counts.iter().map(|&count| u64::from(count)).product::<u64>();
    if total > MAX_GROUPS {
        return Err(format!("a run has at most {MAX_GROUPS} workgroups, and this one {total}"));
    }
    let job = Job { scene, shader, reflection, target, size, counts, watched };
    let mut all = Rendering::new(scene);
    for first in (0..total as u32).step_by(BATCH as usize) {
        let groups: Vec<u32> = (first..total as u32).take(BATCH as usize).collect();
        let mut workers = vec![(); parallel::thread_count(0, groups.len())];
        for part in
            parallel::map(&mut workers, &groups, |(), &index| job.group(position(index, counts)))
        {
            all.append(part?);
        }
    }
    Ok(all)
}

impl Job<'_> {
    fn group(&self, group: [u32; 3]) -> Result<Rendering, String> {
        let (size, is_vertex) = (self.size, self.reflection.stage == Stage::Vertex);
        let corner = [group[0] * size[0], group[1] * size[1]];
        let watched = self.watched.filter(|_| group[2] == 0).and_then(|[x, y]| {
            let (x, y) = (x.checked_sub(corner[0])?, y.checked_sub(corner[1])?);
            (x < size[0] && y < size[1]).then_some(y * size[0] + x)
        });
        let vertices = size[0].min(self.scene.size[0].saturating_sub(corner[0]));
        let launch = Launch {
            waves: if is_vertex {
                vec![self.vertex_wave(corner, vertices)]
            } else {
                self.compute_waves(group)
            },
            float_mode: self.shader.float_mode,
            unchecked: watched.is_none() && (self.watched.is_some() || group != [0; 3]),
            max_steps: MAX_STEPS,
            trace: watched.is_some(),
            ..Launch::default()
        };
        let mut unit = Unit::new(self.scene, self.target, watched);
        let outcome = self.shader.program.run(&launch, &mut unit);
        if let Some(reason) = unit.refusal.take().or_else(|| failure(&outcome.end)) {
            return Err(format!("in group {group:?} of {:?}: {reason}", self.counts));
        }
        let mut part = Rendering::new(self.scene);
        part.warning = unit.warning.take();
        part.findings.extend(outcome.findings.iter().map(ToString::to_string));
        if let Some(thread) = watched {
            part.pixel_report = report(self.shader, &outcome, thread, &unit.descriptions);
        }
        if is_vertex {
            part.exports = unit
                .exports
                .iter()
                .map(|(&target, lanes)| (target, lanes[..vertices as usize].to_vec()))
                .collect();
        }
        Ok(part)
    }

    /// The scratch pointer, the user data, `system`, and the wave's scratch offset.
    fn sgprs(&self, system: &[u32]) -> Vec<(u16, u32)> {
        let user = self
            .scene
            .arguments
            .iter()
            .map(|argument| if let Argument::Word(word) = argument { *word } else { 0 });
        let words =
            super::halves(SCRATCH_POINTER).into_iter().chain(user).chain(system.iter().copied());
        (0..).zip(words.chain([SCRATCH_WAVE_OFFSET])).collect()
    }

    fn compute_waves(&self, group: [u32; 3]) -> Vec<WaveLaunch> {
        let (threads, lanes) = (self.size.iter().product::<u32>(), self.target.wave_size());
        let wave = |index: u32| {
            let mut sgprs =
                self.sgprs(if self.target.has(Feature::ArchitectedSgprs) { &[] } else { &group });
            sgprs.extend(
                [(7, group[1] | group[2] << 16), (8, index << 25), (9, group[0])]
                    .map(|(n, word)| (FIRST_TTMP + n, word)),
            );
            let ids = |id: &dyn Fn([u32; 3]) -> u32| -> Lanes {
                std::array::from_fn(|lane| id(position(index * lanes + lane as u32, self.size)))
            };
            let last_axis = (self.reflection.registers[1].value >> 11 & 3) as u16;
            let vgprs = match self.target.has(Feature::PackedTid) {
                true => vec![(0, ids(&|[x, y, z]| x | y << 10 | z << 20))],
                false => {
                    (0..=last_axis).map(|axis| (axis, ids(&|id| id[usize::from(axis)]))).collect()
                }
            };
            WaveLaunch { sgprs, vgprs, exec: u64::MAX >> (64 - lanes.min(threads - index * lanes)) }
        };
        (0..threads.div_ceil(lanes)).map(wave).collect()
    }

    fn vertex_wave(&self, [first, instance]: [u32; 2], count: u32) -> WaveLaunch {
        let registers = match self.target.generation() {
            Generation::Gfx12 => [3, 4],
            Generation::Gfx11 => [5, 8],
            Generation::Gfx10 => [0, 3],
            _ => [0, 1],
        };
        let mut sgprs = self.sgprs(&[]);
        if self.target.generation() >= Generation::Gfx11 {
            // The wave has these vertices and no primitives, and starts the attribute ring.
            sgprs.retain(|sgpr| !matches!(sgpr.0, 3 | 5));
            sgprs.extend([(3, count), (5, 0)]);
        }
        let ids = [std::array::from_fn(|lane| first + lane as u32), [instance; 64]];
        WaveLaunch {
            sgprs,
            vgprs: registers.into_iter().zip(ids).collect(),
            exec: u64::MAX >> (64 - count),
        }
    }
}
