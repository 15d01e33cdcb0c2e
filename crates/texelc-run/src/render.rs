//! Runs a shader over a scene's picture, on all cores.

use crate::picture::Picture;
use crate::results::POSITION;
use crate::scene::{Argument, Scene};
use crate::shader::Shader;
use crate::unit::Unit;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use texelc::parallel;
use texelc::spirv::Stage;
use texelc_emu::wave::{
    End, FIRST_TTMP, Lanes, Launch, Outcome, SCRATCH_POINTER, SCRATCH_WAVE_OFFSET, WaveLaunch,
};
use texelc_isa::Feature;

/// How many instructions the waves of one workgroup may run.
pub(crate) const MAX_STEPS: u64 = 10_000_000;
/// A wave of pixels is this wide.
const WAVE_WIDTH: u32 = 8;

/// What [`render`] gives.
pub struct Rendering {
    pub picture: Picture,
    /// The image instructions of the watched pixel, as text.
    pub pixel_report: String,
    /// What the emulator's checks found in the first workgroup, or in the watched pixel's.
    pub findings: Vec<String>,
    /// About the first descriptor that was read from outside its buffer.
    pub warning: Option<String>,
    /// By target, what each pixel or vertex exported.
    pub(crate) exports: BTreeMap<u8, Vec<[u32; 4]>>,
}

impl Rendering {
    pub(crate) fn new(scene: &Scene) -> Self {
        let picture =
            Picture { size: scene.size, pixels: Vec::new(), integers: false, srgb: scene.srgb };
        Rendering {
            picture,
            pixel_report: String::new(),
            findings: Vec::new(),
            warning: None,
            exports: BTreeMap::new(),
        }
    }

    /// Adds the results of the pixels or vertices that come next.
    pub(crate) fn append(&mut self, part: Rendering) {
        self.pixel_report += &part.pixel_report;
        self.findings.extend(part.findings);
        self.warning = self.warning.take().or(part.warning);
        for (target, texels) in part.exports {
            self.exports.entry(target).or_default().extend(texels);
        }
    }
}

struct Job<'a> {
    scene: &'a Scene,
    shader: &'a Shader,
    /// The pixels that a workgroup covers.
    tile: [u32; 2],
    watched: Option<[u32; 2]>,
}

/// Draws the scene. `progress` is told each number of rows that is done.
pub fn render(
    scene: &Scene,
    shader: &Shader,
    watched: Option<[u32; 2]>,
    progress: &(dyn Fn(u32) + Sync),
) -> Result<Rendering, String> {
    let [width, height] = scene.size;
    if let Some([x, y]) = watched.filter(|&[x, y]| x >= width || y >= height) {
        return Err(format!(
            "pixel {x},{y} lies outside the picture, which is {width} by {height}"
        ));
    }
    let mut all = match &shader.reflection {
        Some(reflection) if reflection.stage != Stage::Fragment => {
            crate::vulkan::launch(scene, shader, reflection, watched)?
        }
        _ => draw_bands(scene, shader, watched, progress)?,
    };
    let first = all.exports.get(&0).or(all.exports.get(&POSITION));
    all.picture.pixels = first.cloned().unwrap_or_else(|| vec![[0; 4]; (width * height) as usize]);
    if let Some(view) = &scene.output {
        let (image, picture) = (&view.image, &mut all.picture);
        let pixel = |at: u32| {
            let position = [at % width, at / width, image.base_layer];
            let texel = view
                .address(image.base_level, position, 0)
                .map(|at| view.read(&scene.memory, at, position));
            image.swizzle.apply(texel.unwrap_or_default(), image.format)
        };
        picture.pixels = (0..width * height).map(pixel).collect();
        picture.integers = image.format.is_integer();
        picture.srgb |= image.format.is_srgb();
    }
    Ok(all)
}

fn draw_bands(
    scene: &Scene,
    shader: &Shader,
    watched: Option<[u32; 2]>,
    progress: &(dyn Fn(u32) + Sync),
) -> Result<Rendering, String> {
    let height = scene.size[1];
    let tile =
        scene.workgroup.unwrap_or([WAVE_WIDTH, shader.program.target().wave_size() / WAVE_WIDTH]);
    let job = Job { scene, shader, tile, watched };
    let rows: Vec<u32> = (0..height.div_ceil(tile[1])).collect();
    let failure = OnceLock::new();
    let bands =
        parallel::map(&mut vec![(); parallel::thread_count(0, rows.len())], &rows, |(), &row| {
            let band =
                if failure.get().is_some() { Ok(Rendering::new(scene)) } else { job.band(row) };
            progress(tile[1].min(height - row * tile[1]));
            band.map_err(|reason| failure.set(reason)).ok()
        });
    if let Some(reason) = failure.into_inner() {
        return Err(reason);
    }
    let mut all = Rendering::new(scene);
    for (row, band) in (0..).zip(bands.into_iter().flatten()) {
        // A band whose pixels were all killed may lack a target.
        let start = (scene.size[0] * tile[1] * row) as usize;
        band.exports
            .keys()
            .for_each(|&target| all.exports.entry(target).or_default().resize(start, [0; 4]));
        all.append(band);
    }
    all.exports
        .values_mut()
        .for_each(|texels| texels.resize((scene.size[0] * height) as usize, [0; 4]));
    Ok(all)
}

impl Job<'_> {
    /// Where a thread lies in its tile. Pixels come quad by quad.
    fn position(&self, thread: u32) -> [u32; 2] {
        match self.scene.workgroup {
            Some([width, _]) => [thread % width, thread / width],
            None => [thread / 4 % 4 * 2 + thread % 2, thread / 16 * 2 + thread / 2 % 2],
        }
    }

    fn band(&self, row: u32) -> Result<Rendering, String> {
        let Job { scene, shader, tile, .. } = *self;
        let [width, height] = scene.size;
        let (mut band, threads) = (Rendering::new(scene), tile[0] * tile[1]);
        let pixels = (width * tile[1].min(height - row * tile[1])) as usize;
        for column in 0..width.div_ceil(tile[0]) {
            let corner = [column * tile[0], row * tile[1]];
            let pixel_of = |thread| [0, 1].map(|axis| corner[axis] + self.position(thread)[axis]);
            let watched = self
                .watched
                .and_then(|pixel| (0..threads).find(|&thread| pixel_of(thread) == pixel));
            let checked = watched.is_some() || self.watched.is_none() && corner == [0, 0];
            let launch = Launch {
                waves: self.waves([column, row], corner),
                pixel_shader: scene.workgroup.is_none(),
                float_mode: shader.float_mode,
                unchecked: !checked,
                max_steps: MAX_STEPS,
                trace: watched.is_some(),
                ..Launch::default()
            };
            let mut unit = Unit::new(scene, shader.program.target(), watched);
            let outcome = shader.program.run(&launch, &mut unit);
            if let Some(reason) = unit.refusal.take().or_else(|| failure(&outcome.end)) {
                return Err(format!("at pixel {},{}: {reason}", corner[0], corner[1]));
            }
            band.warning = band.warning.or(unit.warning.take());
            band.findings.extend(outcome.findings.iter().map(ToString::to_string));
            if let Some(thread) = watched {
                band.pixel_report = report(shader, &outcome, thread, &unit.descriptions);
            }
            for (&target, lanes) in unit.exports.iter().filter(|_| launch.pixel_shader) {
                let texels = band.exports.entry(target).or_insert_with(|| vec![[0; 4]; pixels]);
                for lane in
                    texelc_emu::wave::lanes_of(launch.waves[0].exec & !outcome.waves[0].killed)
                {
                    let [x, y] = pixel_of(lane as u32);
                    texels[((y - corner[1]) * width + x) as usize] = lanes[lane];
                }
            }
        }
        Ok(band)
    }

    fn waves(&self, group: [u32; 2], corner: [u32; 2]) -> Vec<WaveLaunch> {
        let target = self.shader.program.target();
        let pointer = [SCRATCH_POINTER as u32, (SCRATCH_POINTER >> 32) as u32];
        let arguments = self.scene.arguments.iter().map(|argument| match *argument {
            Argument::Word(word) => word,
            Argument::Workgroup(axis) => group.get(axis).copied().unwrap_or(0),
        });
        let words =
            pointer.into_iter().filter(|_| self.shader.takes_scratch_pointer).chain(arguments);
        let mut sgprs: Vec<_> = (0..).zip(words.chain([SCRATCH_WAVE_OFFSET])).collect();
        if self.scene.workgroup.is_none() {
            return vec![self.pixel_wave(sgprs, corner)];
        }
        // GFX12 passes the workgroup's number, and the wave's within it, in trap temporaries.
        sgprs.extend([(FIRST_TTMP + 9, group[0]), (FIRST_TTMP + 7, group[1])]);
        let (threads, size) = (self.tile[0] * self.tile[1], target.wave_size());
        let wave = |index: u32| {
            let ids = |id: fn([u32; 2]) -> u32| -> Lanes {
                std::array::from_fn(|lane| id(self.position(index * size + lane as u32)))
            };
            let vgprs = match target.has(Feature::PackedTid) {
                true => vec![(0, ids(|[x, y]| x | y << 10))],
                false => vec![(0, ids(|[x, _]| x)), (1, ids(|[_, y]| y)), (2, [0; 64])],
            };
            let sgprs = sgprs.iter().copied().chain([(FIRST_TTMP + 8, index << 25)]).collect();
            WaveLaunch { sgprs, vgprs, exec: u64::MAX >> (64 - size.min(threads - index * size)) }
        };
        (0..threads.div_ceil(size)).map(wave).collect()
    }

    /// The picture is one triangle, whose barycentric coordinates run from 0 to 1 across and down.
    fn pixel_wave(&self, sgprs: Vec<(u16, u32)>, corner: [u32; 2]) -> WaveLaunch {
        let pixels: [[u32; 2]; 64] = std::array::from_fn(|lane| {
            [0, 1].map(|axis| corner[axis] + self.position(lane as u32)[axis])
        });
        let centres = |axis: usize, scale: u32| {
            pixels.map(|pixel| ((pixel[axis] as f32 + 0.5) / scale as f32).to_bits())
        };
        let [i, j] = [0, 1].map(|axis| centres(axis, self.scene.size[axis]));
        let (zero, one) = ([0; 64], [1f32.to_bits(); 64]);
        // Code that does not say which inputs it has gets one pair of barycentrics.
        let present = self.shader.program.config().ps_input_addr.unwrap_or(1);
        let mut values = Vec::new();
        for input in texelc_emu::wave::lanes_of((present & 0xffff).into()) {
            match input {
                0..=2 | 4..=6 => values.extend([i, j]),
                3 => values.extend([i, j, one]),
                8 | 9 => values.push(centres(input - 8, 1)),
                11 | 12 => values.push(one),
                14 => values.push([1; 64]),
                15 => values.push(pixels.map(|[x, y]| x | y << 16)),
                _ => values.push(zero),
            }
        }
        let [width, height] = self.scene.size;
        let covered =
            |lane: usize| u64::from(pixels[lane][0] < width && pixels[lane][1] < height) << lane;
        let exec = (0..(self.tile[0] * self.tile[1]) as usize).map(covered).sum();
        WaveLaunch { sgprs, vgprs: (0..).zip(values).collect(), exec }
    }
}

/// Pairs the image instructions in the trace with the unit's descriptions of them.
pub(crate) fn report(
    shader: &Shader,
    outcome: &Outcome,
    thread: u32,
    descriptions: &[Option<String>],
) -> String {
    let program = &shader.program;
    let wave = thread / program.target().wave_size();
    let steps = outcome.trace.iter().filter(|step| step.wave == wave && step.exec != 0);
    let images = steps
        .map(|step| (step.offset, program.disassemble(step.offset)))
        .filter(|step| step.1.starts_with("image_"));
    let entry = |((offset, text), description): ((u32, String), &Option<String>)| {
        Some(format!("{offset:#06x}: {text}\n{}", description.as_ref()?))
    };
    images.zip(descriptions).filter_map(entry).collect()
}

pub(crate) fn failure(end: &End) -> Option<String> {
    match end {
        End::Finished => None,
        End::OutOfSteps => Some(format!(
            "the shader runs for more than {MAX_STEPS} instructions; does a loop never end?"
        )),
        End::Unsupported { offset, instruction } => {
            Some(format!("the emulator lacks `{instruction}` (at {offset:#x})"))
        }
        End::Fault { offset, reason } => Some(format!("{reason} (at {offset:#x})")),
    }
}
