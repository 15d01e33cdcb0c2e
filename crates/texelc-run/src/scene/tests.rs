use super::*;
use crate::{Picture, Shader, render};

const HEAD: &str = "version = 1\ngpu = 'gfx1030'\nsize = [2, 1]\n";

/// Exports the first word of buffer `b`, the format load of element 1, and the word past its end.
const ASSEMBLY: &str = "main:
    v_mov_b32 v3, 1
    buffer_load_dword v0, off, s[0:3], 0
    buffer_load_format_x v1, v3, s[0:3], 0 idxen
    buffer_load_dword v2, off, s[0:3], 0 offset:8
    s_waitcnt vmcnt(0)
    exp mrt0 v0, v1, v2, off done vm
    s_endpgm";

fn png() -> Vec<u8> {
    let pixels = vec![[255, 0, 0, 255], [0, 0, 51, 255]];
    Picture { size: [2, 1], pixels, integers: true, srgb: false }.to_png().unwrap()
}

/// Two levels of a two-texel `r8_uint` line, with the smallest data format descriptor.
fn ktx2() -> Vec<u8> {
    let header = [13, 1, 2, 0, 0, 0, 1, 2, 0, 128, 4, 0, 0, 0, 0, 0, 0];
    let levels = [133, 0, 2, 0, 2, 0, 132, 0, 1, 0, 1, 0, 4];
    let words = header.into_iter().chain(levels).flat_map(u32::to_le_bytes);
    b"\xabKTX 20\xbb\r\n\x1a\n".iter().copied().chain(words).chain([9, 7, 8]).collect()
}

fn read_file(name: &str) -> std::io::Result<Vec<u8>> {
    match name {
        "a.s" => Ok(ASSEMBLY.into()),
        "a.png" => Ok(png()),
        "a.ktx2" => Ok(ktx2()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    }
}

fn read(body: &str) -> Result<Scene> {
    Scene::read(format!("{HEAD}{body}").as_bytes(), None, "", &read_file)
}

#[test]
fn a_mistake_names_its_key_and_line() {
    for (body, line, message) in [
        (
            "[samplers.s]\nfiltre = 'linear'",
            5,
            "`samplers.s.filtre` is not a known key; did you mean filter?",
        ),
        (
            "[samplers.s]\n\nwrap = ['edge', 'miror', 'edge']",
            6,
            "`samplers.s.wrap[1]` cannot be \"miror\"; did you mean mirror?",
        ),
        (
            "[textures.t]\nfile = 'b.png'",
            5,
            "`textures.t.file` names \"b.png\", which cannot be read",
        ),
        (
            "[textures.t]\nsize = [4, 0]",
            5,
            "`textures.t.size[1]` must be a whole number from 1 to 16384",
        ),
        (
            "[textures.t]\nsize = [4, 2, 6]\ndim = 'cube'\nformat = 'r8_unorm'",
            4,
            "a cube texture is square",
        ),
        (
            "[textures.t]\nsize = [16384, 16384]\nformat = 'rgba32_float'",
            4,
            "`textures.t` does not fit",
        ),
        (
            "[textures.t]\nfile = 'a.s'\nsize = [4]\nformat = 'r8_unorm'",
            5,
            "the texture's shape takes 4",
        ),
        (
            "[shader]\nfile = 'a.s'\narguments = ['&nothing']",
            6,
            "`shader.arguments[0]` names \"nothing\"",
        ),
        ("[shader]\nfile = 'a.s'\nworkgroup = [8, 8]", 4, "`shader` needs the key `output`"),
        ("srgb = yes", 4, "not valid TOML"),
    ] {
        let error = read(body).err().unwrap();
        let text = format!("{}; {}", error.message, error.help.unwrap_or_default());
        assert!(text.contains(message), "{text}");
        assert_eq!(error.location.unwrap().line, line, "{text}");
    }
    let later = Scene::read(b"version = 2\nnew = 1", None, "", &read_file).err().unwrap();
    assert!(later.message.starts_with("`version` must be 1"));
}

#[test]
fn files_fill_textures() {
    let first_texels = |texture: &str| {
        let scene =
            read(&format!("shader = {{ file = 'a.s', output = 't' }}\n[textures.t]\n{texture}"))
                .unwrap();
        let view = scene.output.unwrap();
        [(0, 1), (1, 0)].map(|(level, x)| {
            view.read(&scene.memory, view.address(level, [x, 0, 0], 0).unwrap(), [0; 3])
        })
    };
    let colours = first_texels("file = 'a.png'\nmipmaps = true")
        .map(|texel| texel.map(|word| (f32::from_bits(word) * 255.0).round()));
    assert_eq!(colours, [[0.0, 0.0, 51.0, 255.0], [128.0, 0.0, 26.0, 255.0]]);
    assert_eq!(first_texels("file = 'a.ktx2'").map(|texel| texel[0]), [8, 9]);
}

#[test]
fn assembly_reads_a_buffer_within_its_bounds() {
    for gpu in ["gfx803", "gfx900", "gfx1030"] {
        let text = format!(
            "{HEAD}shader = {{ file = 'a.s', arguments = ['b'] }}\nbuffers.b = {{ data = [0.5, 0x4000], format = 'rg16_float' }}\nbuffers.after.data = [7]"
        );
        let mut scene =
            Scene::read(text.as_bytes(), Gpu::from_name(gpu).ok(), "", &read_file).unwrap();
        let shader = Shader::load(&mut scene).unwrap();
        let rendering = render(&scene, &shader, None, &|_| {}).unwrap();
        assert_eq!(rendering.picture.pixels, [[0.5, 2.0, 0.0, 1.0].map(f32::to_bits); 2]);
    }
}

#[test]
fn damaged_scenes_and_files_never_panic() {
    let scene = format!(
        "{HEAD}shader.file = 'a.s'\ntextures.t = {{ file = 'a.png', mipmaps = true }}\ntextures.k.file = 'a.ktx2'"
    );
    let (random, mut accepted) = (std::cell::RefCell::new(fastrand::Rng::with_seed(9)), 0);
    let damage = |mut bytes: Vec<u8>| {
        let mut random = random.borrow_mut();
        if let Some(byte) = bytes.get_mut(random.usize(..400)) {
            *byte = random.u8(..);
        }
        bytes
    };
    for _ in 0..2000 {
        let read_damaged = |name: &str| read_file(name).map(damage);
        accepted +=
            u32::from(Scene::read(&damage(scene.clone().into()), None, "", &read_damaged).is_ok());
    }
    assert!((1..2000).contains(&accepted));
}
