//! Known values from SPIR-V, through the machine code of each generation. `verify` starts from the
//! front end's IR, so only tests like these see a mistake in the front end.

use std::collections::BTreeMap;
use texelc::Gpu;
use texelc_run::{Scene, Shader, render, results};

const TARGETS: [(&str, &str); 7] = [
    ("gfx600", ""),
    ("gfx803", ""),
    ("gfx900", ""),
    ("gfx1010", ""),
    ("gfx1032", "+wavefrontsize64"),
    ("gfx1100", ""),
    ("gfx1200", "+wavefrontsize64"),
];

/// `floats.N` and `integers.N` count from 0 in N words, and `bytes.N` in N bytes.
fn read_file(name: &str) -> std::io::Result<Vec<u8>> {
    let counted = name.split_once('.').and_then(|(kind, count)| Some((kind, count.parse().ok()?)));
    Ok(match counted {
        Some(("floats", count)) => (0..count).flat_map(|n: u32| (n as f32).to_le_bytes()).collect(),
        Some(("integers", count)) => (0..count).flat_map(u32::to_le_bytes).collect(),
        Some((_, count)) => (0..count as u8).collect(),
        None => std::fs::read(format!("{}/tests/spirv/{name}", env!("CARGO_MANIFEST_DIR")))?,
    })
}

type Words = BTreeMap<String, Vec<u32>>;

fn try_run(scene: &str, (gpu, features): (&str, &str)) -> Result<Words, String> {
    let text = format!("version = 1\n{scene}");
    let scene = Scene::read(text.as_bytes(), Gpu::from_name(gpu).ok(), features, &read_file);
    let mut scene = scene.map_err(|error| error.to_string())?;
    let shader = Shader::load(&mut scene).map_err(|errors| errors[0].to_string())?;
    let rendering = render(&scene, &shader, None, &|_| {})?;
    assert_eq!(rendering.findings, [""; 0], "{gpu}");
    let words =
        |bytes: Vec<u8>| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Ok(results(&scene, &shader, &rendering)
        .into_iter()
        .map(|(name, bytes)| (name, words(bytes)))
        .collect())
}

/// Runs a shader that includes `check.glsl` on every target. `rest` may hold keys of `shader`.
fn check(file: &str, size: u32, rest: &str) -> Vec<Words> {
    let scene = format!(
        "size = [{size}, {size}]\nshader.file = '{file}.spv'
         buffers.report.bytes = 64\nbuffers.Unknown.data = [0]\n{rest}"
    );
    let run = |target: (&str, &str)| {
        let words = try_run(&scene, target).unwrap_or_else(|error| panic!("{target:?}: {error}"));
        let [failures, checks, lines @ ..] = &words["buffer.report"][..] else { panic!() };
        assert!(*failures == 0 && *checks > 0, "{file} on {target:?}: lines {lines:?} fail");
        words
    };
    TARGETS.map(run).into()
}

#[test]
fn float_functions() {
    check("floats.comp", 1, "");
}

#[test]
fn integers_and_other_widths() {
    check("integers.comp", 1, "");
}

#[test]
fn specialisation_constants_change_what_depends_on_them() {
    let scene = "size = [1, 1]\nbuffers = { report.bytes = 64, Unknown.data = [0] }
                 shader = { file = 'integers.comp.spv', constants = { 1 = 4 } }";
    assert_eq!(try_run(scene, TARGETS[2]).unwrap()["buffer.report"][0], 1);
    let error = try_run(&scene.replace("= 4", "= 0.5"), TARGETS[2]).unwrap_err();
    assert!(error.contains("specialisation constant 1 cannot be"), "{error}");
}

#[test]
fn calls_loops_and_variables() {
    check("flow.comp", 1, "");
}

#[test]
fn subgroups() {
    check("subgroups.comp", 1, "");
}

#[test]
fn layouts_atomics_and_addresses() {
    let rest = "shader.push_constants = ['&counting', 1.5, 2.5]
        buffers.counting.file = 'floats.64'
        buffers.small.file = 'bytes.16'
        buffers.changed.bytes = 40
        [bindings]
        padded = 'counting'
        '0.3' = 'counting'
        scalars = 'counting'
        choices = ['counting', 'small']";
    for words in check("memory.comp", 1, rest) {
        assert_eq!(
            words["buffer.changed"][4..],
            [0x04030201, 0x08070605, 0, 5f32.to_bits(), 0, 6f32.to_bits()]
        );
    }
}

#[test]
fn pointers_that_are_chosen_at_run_time() {
    let scene = "size = [1, 1]\nshader.file = 'pointers.spv'\n[buffers]
        first.file = 'integers.8'\nsecond.data = [0, 10, 20, 30, 40]\nresults.bytes = 64";
    for target in TARGETS {
        let expected = [[1, 1, 1, 0], [30, 2, 100, 3], [6, 3, 1, 0], [100, 4, 100, 3]];
        assert_eq!(
            try_run(scene, target).unwrap()["buffer.results"],
            expected.concat(),
            "{target:?}"
        );
    }
}

#[test]
fn robust_access_keeps_an_index_from_wrapping() {
    for (is_robust, expected) in [(false, 101), (true, 100)] {
        let scene = format!(
            "size = [1, 1]\nbuffers.words.file = 'integers.4'
             shader = {{ file = 'robust.comp.spv', robust_buffer_access = {is_robust} }}"
        );
        for target in TARGETS {
            assert_eq!(try_run(&scene, target).unwrap()["buffer.words"][0], expected, "{target:?}");
        }
    }
}

#[test]
fn images_and_fragment_inputs() {
    let textures = [
        ("rows", "floats.24", "dim = '1darray', size = [4, 1, 4], levels = 2"),
        ("plane", "floats.20", "size = [4, 4], levels = 2"),
        ("sparse", "floats.20", "size = [4, 4], levels = 2, first_resident_level = 1"),
        ("volume", "floats.72", "dim = '3d', size = [4, 4, 4], levels = 2"),
        ("cubes", "floats.240", "dim = 'cube', size = [4, 4, 12], levels = 2"),
        ("shadows", "floats.64", "dim = '2darray', size = [4, 4, 4]"),
        ("samples", "floats.64", "dim = '2dmsaa', size = [4, 4], samples = 4"),
        ("integers", "integers.16", "size = [4, 4]"),
        ("stored", "integers.64", "dim = '2darray', size = [4, 4, 4]"),
    ];
    let mut rest = String::from(
        "attributes = [[[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]], [['7', 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]]
         samplers.nearest.compare = 'less'
         buffers.line = { file = 'floats.64', format = 'r32_float' }
         buffers.stored_line = { bytes = 64, format = 'r32_uint' }
         bindings.attachment = 'plane'\n",
    );
    for (name, file, shape) in textures {
        let format = if file.starts_with('f') { "r32_float" } else { "r32_uint" };
        rest += &format!("textures.{name} = {{ file = '{file}', format = '{format}', {shape} }}\n");
        rest += &format!("bindings.{name} = {{ texture = '{name}', sampler = 'nearest' }}\n");
    }
    for words in check("images.frag", 4, &rest) {
        // The second row's last two pixels, of which one is discarded.
        assert_eq!(
            words["color.0"][24..32],
            [0.625, 0.375, 6.0, 1.0, 0.0, 0.0, 0.0, 0.0].map(f32::to_bits)
        );
    }
}

#[test]
fn vertex_inputs_and_outputs() {
    let scene = "size = [70, 2]\nshader = { file = 'outputs.vert.spv', instance_attributes = [2] }
        buffers.place = { file = 'floats.210', format = 'rgb32_float' }
        buffers.pairs = { file = 'integers.4', format = 'rg32_sint' }
        bindings.'location.2' = 'pairs'";
    for target in TARGETS {
        let words = try_run(scene, target).unwrap();
        // Vertex 67 of instance 1 lies at (201, 202, 203).
        let of = |name: &str| &words[name][4 * (70 + 67)..][..4];
        assert_eq!(of("position.0"), [402.0, 404.0, 406.0, 1.0].map(f32::to_bits), "{target:?}");
        assert_eq!(of("position.1")[0], 3f32.to_bits());
        assert_eq!(of("position.2")[..2], [201.0, 202.0].map(f32::to_bits));
        assert_eq!([0, 1, 3].map(|at| of("location.1")[at]), [203.0, 202.0, 9.0].map(f32::to_bits));
        assert_eq!([&of("location.4")[..2], &of("location.5")[..2]], [[2, 3], [67, 1]]);
    }
}

#[test]
fn a_scene_that_does_not_fit_its_module_is_refused() {
    let refusal = |rest: &str| {
        try_run(&format!("size = [1, 1]\nshader.file = 'flow.comp.spv'\n{rest}"), TARGETS[2])
            .unwrap_err()
    };
    assert!(refusal("").contains("binds nothing to \"report\" (0.0)"));
    assert!(refusal("samplers.report = {}").contains("must be bound to a buffer"));
    assert!(refusal("shader.arguments = [1]").contains("is not for a SPIR-V shader"));
    assert!(refusal("bindings.report = 'lost'").contains("names \"lost\""));
}

/// The instructions that hold one of `words`. The emulator has no caches to show these rules.
fn instructions(file: &str, gpu: &str, words: &[&str]) -> Vec<String> {
    let mut options = texelc::Options::new(Gpu::from_name(gpu).unwrap());
    options.emit = texelc::Emit::Assembly;
    let output = texelc::compile(read_file(&format!("{file}.spv")).unwrap(), &options).unwrap();
    let text = String::from_utf8(output.bytes).unwrap();
    let lines = text.lines().filter(|line| words.iter().any(|word| line.contains(word)));
    lines.map(|line| line.trim().into()).collect()
}

#[test]
fn narrow_and_coherent_stores_pass_the_first_cache_of_gfx6() {
    let passing = |gpu| -> Vec<bool> {
        let stores = instructions("narrow.comp", gpu, &["_store"]);
        stores.iter().map(|store| store.ends_with("glc")).collect()
    };
    assert_eq!(passing("gfx600"), [true, true, true, false]);
    assert_eq!(passing("gfx700"), [false; 4]);
}

#[test]
fn a_vertex_shader_without_parameters_ends_its_stores_before_its_position() {
    let code = instructions("writer.vert", "gfx1030", &["_store", "vscnt", "pos0"]);
    let names: Vec<_> = code.iter().flat_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["buffer_store_dword", "s_waitcnt_vscnt", "exp"]);
}
