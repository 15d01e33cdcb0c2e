use super::*;
use crate::world::{Atomic, ImageAccess, ImageLane};
use std::cell::RefCell;
use std::ops::Range;
use texelc_isa::Generation::{self, *};
use texelc_isa::Target;
use texelc_isa::image::{Dim, ImageOp};

const GENERATIONS: [Generation; 7] = [Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12];

fn format(name: &str) -> Format {
    Format::from_name(name).unwrap()
}

fn image(name: &str, dim: Dim, size: [u32; 3], last_level: u32) -> Image {
    let (format, samples) = (format(name), if dim.is_msaa() { 4 } else { 1 });
    let swizzle = Swizzle::plain(format);
    Image {
        address: 0x12_3456_7800,
        format,
        dim,
        size,
        base_level: 0,
        last_level,
        base_layer: 0,
        samples,
        swizzle,
        min_lod: 0.0,
    }
}

struct Memory {
    bytes: RefCell<Vec<u8>>,
    absent: Range<u64>,
    borders: Vec<Texel>,
}

impl Storage for Memory {
    fn word(&self, address: u64) -> u32 {
        let bytes = self.bytes.borrow();
        let word = bytes.get(address as usize..).and_then(<[u8]>::first_chunk);
        word.map_or(0, |&word| u32::from_le_bytes(word))
    }

    fn write(&self, address: u64, bytes: &[u8]) {
        let mut all = self.bytes.borrow_mut();
        all.iter_mut().skip(address as usize).zip(bytes).for_each(|(to, &from)| *to = from);
    }

    fn atomic(&self, address: u64, atomic: Atomic) -> u64 {
        let (mut old, count) = ([0; 8], 4 << usize::from(atomic.wide));
        self.read(address, &mut old[..count]);
        self.write(address, &atomic.apply(u64::from_le_bytes(old)).to_le_bytes()[..count]);
        u64::from_le_bytes(old)
    }

    fn is_resident(&self, address: u64) -> bool {
        !self.absent.contains(&address)
    }

    fn borders(&self) -> &[Texel] {
        &self.borders
    }
}

/// A float image whose texels are `x + 10 * y + 100 * (layer + sample) + 1000 * level`.
struct Fixture {
    memory: Memory,
    view: View,
    sampler: Sampler,
}

impl Fixture {
    fn new(dim: Dim, size: [u32; 3], last_level: u32) -> Fixture {
        let memory =
            Memory { bytes: RefCell::new(vec![0; 1 << 16]), absent: 0..0, borders: vec![] };
        let address = 256;
        let view = View::new(Image { address, ..image("r32_float", dim, size, last_level) }, Gfx10);
        for at in 0..4 * 8 * 8 * 12 * 4 {
            let (level, position, sample) =
                (at % 4, [at / 4 % 8, at / 32 % 8, at / 256 % 12], at / 3072);
            let value =
                position[0] + 10 * position[1] + 100 * (position[2] + sample) + 1000 * level;
            view.address(level, position, sample)
                .inspect(|&at| view.write(&memory, at, [(value as f32).to_bits(); 4]));
        }
        Fixture {
            memory,
            view,
            sampler: Sampler { max_lod: 15.0, mip_filter: Filter::Linear, ..Sampler::default() },
        }
    }

    fn run(&self, op: &str, dmask: u8, mut quad: [ImageLane; 4]) -> ImageLane {
        let access = ImageAccess {
            op: ImageOp::from_dotted(op).unwrap(),
            dim: self.view.image.dim,
            resource: self.view.image.encode(Gfx10),
            sampler: self.sampler.encode(Gfx10),
            dmask,
            unorm: false,
            d16: false,
            tfe: true,
            lwe: false,
            first_thread: 0,
        };
        run_image(
            &self.memory,
            Target::from_name("gfx1030").unwrap(),
            &access,
            (1, &mut quad),
            None,
        )
        .unwrap();
        quad[0]
    }

    fn red(&self, op: &str, lane: ImageLane) -> f32 {
        f32::from_bits(self.run(op, 1, [lane; 4]).data[0])
    }
}

fn at(s: f32, t: f32, r: f32) -> ImageLane {
    ImageLane { coords: [s, t, r, 0.0].map(f32::to_bits), ..ImageLane::default() }
}

fn texel(coords: [u32; 4]) -> ImageLane {
    ImageLane { coords, ..ImageLane::default() }
}

#[test]
fn descriptors_have_each_generations_layout() {
    let image = image("rgba8_unorm", Dim::D2, [256, 128, 1], 3);
    assert_eq!(
        image.encode(Gfx8)[..5],
        [0x1234_5678, 0x00a0_0000, 0x001f_c0ff, 0x9083_0fac, 0x001f_e000]
    );
    assert_eq!(
        image.encode(Gfx10)[..6],
        [0x1234_5678, 0xc380_0000, 0x801f_c03f, 0x9003_0fac, 0, 0x30]
    );
    assert_eq!(image.encode(Gfx11)[1..4], [0xc2a3_0000, 0x001f_c03f, 0x9003_0fac]);
    assert_eq!(image.encode(Gfx12)[1..4], [0xc054_3000, 0x001f_c03f, 0x9001_8fac]);
    let raw = |generation| {
        Buffer::new(0x100, 64, 0, format("rgba32_float"), generation).encode(generation)
    };
    assert_eq!((raw(Gfx9), raw(Gfx10)[3]), ([0x100, 0, 64, 0x7_7fac], 0x3104_dfac));
}

#[test]
fn descriptors_decode_to_what_was_encoded() {
    let sampler = Sampler {
        wrap: [1, 6, 7],
        log2_anisotropy: 3,
        min_lod: 1.25,
        max_lod: 15.0,
        lod_bias: -2.5,
        border: 3,
        border_index: 77,
        ..Sampler::default()
    };
    for generation in GENERATIONS {
        for image in [
            Image {
                base_level: 2,
                base_layer: 6,
                min_lod: 2.5,
                ..image("bc7_srgb", Dim::Cube, [16384, 16384, 12], 14)
            },
            image("rg11b10_float", Dim::D3, [5, 6, 2048], 1),
            image("r16_sint", Dim::D2ArrayMsaa, [5, 6, 7], 0),
        ] {
            assert_eq!(Image::decode(&image.encode(generation), generation), Ok(image));
        }
        assert_eq!(Sampler::decode(&sampler.encode(generation), generation), sampler);
        let buffer = Buffer::new(0x1234_5678_9abc, 64, 8, format("rgba16_snorm"), generation);
        assert_eq!(Buffer::decode(&buffer.encode(generation), generation), buffer);
        assert_eq!(Buffer::format_of(buffer.format, generation), Some(format("rgba16_snorm")));
    }
}

#[test]
fn other_tilings_are_refused_by_name() {
    for (generation, mode, name) in
        [(Gfx8, 6, "tiling index 14"), (Gfx10, 27, "SW_64KB_R_X"), (Gfx12, 3, "SW_64KB_2D")]
    {
        let mut words = image("r8_unorm", Dim::D2, [4, 4, 1], 0).encode(generation);
        words[3] |= mode << 20;
        assert!(Image::decode(&words, generation).unwrap_err().contains(name), "{name}");
    }
}

#[test]
fn formats_convert_both_ways() {
    for (name, bits, channels) in [
        ("rgba8_unorm", 0xff33_0000, [0.0, 0.0, 0.2, 1.0]),
        ("rg8_snorm", 0x817f, [1.0, -1.0, 0.0, 0.0]),
        ("rgba8_srgb", 0x3300_ff0a, [10.0 / 255.0 / 12.92, 1.0, 0.0, 0.2]),
        ("rg16_float", 0xc000_3800, [0.5, -2.0, 0.0, 0.0]),
        ("rgb10a2_unorm", 0x400f_fc00, [0.0, 1.0, 0.0, 1.0 / 3.0]),
        ("rg11b10_float", 0x7020_03e0, [1.5, 2.0, 0.5, 0.0]),
        ("d24_unorm", 0xff_ffff, [1.0, 0.0, 0.0, 0.0]),
    ] {
        assert_eq!(format(name).decode(bits, 0, 0).map(f32::from_bits), channels, "{name}");
        assert_eq!(format(name).encode(channels.map(f32::to_bits)), Some(bits), "{name}");
    }
    assert_eq!(format("rg8_sint").encode([-200i32 as u32, 300, 0, 0]), Some(0x7f80));
    // Red and blue end points, and the second of them for texel 1 of row 0.
    assert_eq!(
        format("bc1_unorm").decode(0x4_001f_f800, 1, 0).map(f32::from_bits),
        [0.0, 0.0, 1.0, 1.0]
    );
}

#[test]
fn each_wrap_mode_picks_its_texels() {
    let mut fixture = Fixture::new(Dim::D1, [4, 1, 1], 0);
    fixture.memory.borders.push([9f32.to_bits(); 4]);
    (fixture.sampler.border, fixture.sampler.linear_magnification) = (3, true);
    let expected = [
        [2.0, 1.0],
        [1.0, 2.0],
        [0.0, 3.0],
        [1.0, 3.0],
        [4.5, 6.0],
        [1.0, 6.0],
        [9.0, 9.0],
        [1.0, 9.0],
    ];
    for (mode, expected) in (0..).zip(expected) {
        fixture.sampler.wrap = [mode; 3];
        assert_eq!(
            [-0.375, 1.375].map(|s| fixture.red("sample.lz", at(s, 0.0, 0.0))),
            expected,
            "mode {mode}"
        );
    }
}

#[test]
fn the_level_follows_gradients_bias_and_clamps() {
    let mut fixture = Fixture::new(Dim::D2, [8, 8, 1], 3);
    let steep = ImageLane { gradients: [[0.5, 0.0, 0.0], [0.0, 0.125, 0.0]], ..at(0.0, 0.0, 0.0) };
    assert_eq!(fixture.red("sample.d", steep), 2000.0);
    assert_eq!(fixture.red("sample.d.cl", ImageLane { level: 2.5f32.to_bits(), ..steep }), 2500.0);
    let quad = [at(0.0, 0.0, 0.0), at(0.25, 0.0, 0.0), at(0.0, 0.25, 0.0), at(0.25, 0.25, 0.0)];
    let biased = quad.map(|lane| ImageLane { bias: 0.25, ..lane });
    assert_eq!(f32::from_bits(fixture.run("sample.b", 1, biased).data[0]), 1250.0);
    (fixture.sampler.max_lod, fixture.sampler.log2_anisotropy) = (0.5, 2);
    assert_eq!(fixture.run("getlod", 3, quad).data.map(f32::from_bits)[..2], [0.5, 1.0]);
    // Four taps of level 0, at texels 2 to 5.
    assert_eq!(
        fixture.red("sample.d", ImageLane { coords: at(0.5, 0.0, 0.0).coords, ..steep }),
        3.5
    );
}

#[test]
fn gathers_comparisons_and_offsets() {
    let mut fixture = Fixture::new(Dim::D2Array, [4, 4, 3], 0);
    let lane = ImageLane { offset: 0x3f01, compare: 202.5, ..at(0.5, 0.5, 7.0) };
    assert_eq!(
        fixture.run("gather4.lz.o", 1, [lane; 4]).data.map(f32::from_bits),
        [212.0, 213.0, 203.0, 202.0]
    );
    (fixture.sampler.compare, fixture.sampler.linear_magnification) = (1, true);
    assert_eq!(fixture.red("sample.c.lz.o", lane), 0.75);
}

#[test]
fn a_cube_is_filtered_across_its_edges() {
    let fixture = Fixture::new(Dim::Cube, [2, 2, 12], 0);
    // The top right corner of +X in the second cube touches -Z and +Y.
    let texels = fixture.run("gather4.lz", 1, [at(2.0, 1.0, 8.0); 4]).data.map(f32::from_bits);
    assert_eq!(texels, [601.0, 1100.0, 834.0, 801.0]);
}

#[test]
fn a_cube_beyond_an_array_is_the_nearest_one_with_the_same_face() {
    let fixture = Fixture::new(Dim::Cube, [2, 2, 12], 0);
    let face_3 = |cube: f32| fixture.red("sample.lz", at(1.25, 1.25, 8.0 * cube + 3.0));
    assert_eq!([-2.0, -1.0, 0.0, 1.0, 2.0].map(face_3), [300.0, 300.0, 300.0, 900.0, 900.0]);
}

#[test]
fn loads_stores_atomics_and_queries() {
    let mut fixture = Fixture::new(Dim::D2, [8, 4, 1], 2);
    assert_eq!(fixture.red("load.mip", ImageLane { level: 1, ..texel([3, 1, 0, 0]) }), 1013.0);
    assert_eq!(fixture.run("load", 9, [texel([8, 0, 0, 0]); 4]).data[..2], [0, 1f32.to_bits()]);
    assert_eq!(
        fixture.run("getresinfo", 15, [ImageLane { level: 1, ..texel([0; 4]) }; 4]).data,
        [4, 2, 1, 3]
    );
    let write = |op, dmask, x, data| {
        fixture.run(op, dmask, [ImageLane { data, ..texel([x, 0, 0, 0]) }; 4]).data[0]
    };
    write("store", 1, 2, [5, 0, 0, 0]);
    assert_eq!(
        [write("atomic.add", 1, 2, [3, 0, 0, 0]), write("atomic.cmpswap", 3, 2, [1, 8, 0, 0])],
        [5, 8]
    );
    assert_eq!([write("load", 1, 2, [0; 4]), write("atomic.add", 1, 8, [3, 0, 0, 0])], [1, 0]);
    fixture.memory.absent = fixture.view.level(0).address..fixture.view.level(1).address;
    let status =
        |level| fixture.run("load.mip", 1, [ImageLane { level, ..texel([0; 4]) }; 4]).status;
    assert_eq!([status(0), status(1)], [1, 0]);

    let samples = Fixture::new(Dim::D2Msaa, [4, 4, 1], 0);
    assert_eq!([3, 4].map(|sample| samples.red("load", texel([1, 2, sample, 0]))), [321.0, 0.0]);
    assert_eq!(
        samples.run("msaa.load", 1, [texel([1, 0, 0, 0]); 4]).data.map(f32::from_bits),
        [1.0, 101.0, 201.0, 301.0]
    );
}

#[test]
fn no_descriptor_or_operand_panics() {
    let (fixture, mut random, mut ran) =
        (Fixture::new(Dim::Cube, [4, 4, 6], 2), fastrand::Rng::with_seed(8), 0);
    let (ops, formats): (Vec<_>, Vec<_>) = (ImageOp::all().collect(), Format::all().collect());
    for _ in 0..20_000 {
        let target =
            Target::from_name(random.choice(["gfx803", "gfx1030", "gfx1200"]).unwrap()).unwrap();
        let (op, format) = (*random.choice(&ops).unwrap(), *random.choice(&formats).unwrap());
        let mut resource = Image { format, ..fixture.view.image }.encode(target.generation());
        (0..4).for_each(|_| resource[random.usize(2..6)] ^= 1 << random.u32(..32));
        let (dim, dmask, sampler) =
            (random.choice(Dim::ALL).unwrap(), random.u8(..16), [(); 4].map(|()| random.u32(..)));
        let access = ImageAccess {
            op,
            dim,
            resource,
            sampler,
            dmask,
            unorm: false,
            d16: random.bool(),
            tfe: true,
            lwe: false,
            first_thread: 0,
        };
        let mut word = || {
            [random.u32(..), random.u32(..4), (random.f32() * 3.0).to_bits(), f32::NAN.to_bits()]
                [random.usize(..4)]
        };
        let mut quad = [(); 4].map(|()| ImageLane {
            offset: word(),
            level: word(),
            bias: f32::from_bits(word()),
            ..texel([word(), word(), word(), word()])
        });
        ran +=
            u32::from(run_image(&fixture.memory, target, &access, (15, &mut quad), None).is_ok());
    }
    assert!(ran > 10_000);
}
