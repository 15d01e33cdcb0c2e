//! `texelc run` on the examples.

use crate::sandbox::{Run, Sandbox};

fn run_example(sandbox: &Sandbox, name: &str, arguments: &str) -> Run {
    let scene = format!("{}/../../examples/{name}/scene.toml", env!("CARGO_MANIFEST_DIR"));
    Run::of(sandbox.command(arguments).arg(scene))
}

#[test]
fn the_examples_look_the_same_on_three_generations() {
    let sandbox = Sandbox::new();
    for name in ["blur", "plane", "edges"] {
        let [gfx8, gfx10, gfx12] = ["gfx803", "gfx1030", "gfx1200"].map(|gpu| {
            run_example(&sandbox, name, &format!("run --gpu {gpu} -o out.png")).ok();
            sandbox.read("out.png")
        });
        assert!(gfx8 == gfx10 && gfx10 == gfx12, "{name} differs");
        // A flat picture would compress to far less.
        assert!(gfx8.starts_with(b"\x89PNG") && gfx8.len() > 5_000, "{name} is empty");
    }
}

#[test]
fn a_pixel_shows_its_operands_and_texels() {
    let report = run_example(&Sandbox::new(), "edges", "run --pixel 70,9").ok();
    assert_eq!(report.matches("image_load").count(), 5, "{report}");
    for part in [
        "image: 2d 128x128x1 rgba8_unorm",
        "texel (69, 9, 0) of level 0: ",
        "image_store",
        "coordinates: 70, 9",
    ] {
        assert!(report.contains(part), "{part} is not in {report}");
    }
}

#[test]
fn a_scene_that_does_not_fit_its_shader_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("s.toml", "version = 1\nsize = [4, 4]\n[shader]\nfile = 'a.ll'\narguments = [1]\n");
    sandbox.run("run s.toml -o out.png").fails(1, "names no GPU");
    sandbox
        .run("run s.toml --gpu gfx900 -o out.png")
        .fails(1, "take 0 words, but `shader.arguments` gives 1");
    sandbox.run("run s.toml --gpu gfx900 -o a.ll").fails(1, "a.ll");
    assert_eq!(sandbox.list("."), ["a.ll", "s.toml"]);
}
