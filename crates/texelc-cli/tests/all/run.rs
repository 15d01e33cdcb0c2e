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

#[test]
fn a_mesa_shader_finds_its_arguments_after_the_scratch_pointer() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.ll",
        "target triple = \"amdgcn-mesa-mesa3d\"
         define amdgpu_ps void @main(float inreg %grey) {
           call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %grey, float %grey, float %grey, float %grey, i1 true, i1 true)
           ret void
         }",
    );
    for file in ["m.s", "m.o"] {
        sandbox.run(&format!("compile m.ll --gpu gfx900 -o {file}")).ok();
    }
    for file in ["m.ll", "m.s", "m.o"] {
        let scene =
            format!("version = 1\nsize = [1, 1]\n[shader]\nfile = '{file}'\narguments = [0.25]\n");
        sandbox.write("s.toml", scene);
        sandbox.run("run s.toml --gpu gfx900 --words out").ok();
        assert_eq!(sandbox.read("out"), 0.25f32.to_le_bytes().repeat(4), "{file}");
    }
    sandbox.run("run s.toml --gpu gfx900 -o out --words ./out").fails(1, "the same file");
}

#[test]
fn a_pixel_says_why_it_is_blurry() {
    let [blurry, sharp] = ["100,60", "400,60"]
        .map(|pixel| run_example(&Sandbox::new(), "plane", &format!("run --pixel {pixel}")).ok());
    for (report, part) in [
        (&blurry, "mip_filter linear, anisotropy 1,"),
        (&blurry, "takes 1 of at most 1"),
        (&sharp, "at most 16 samples"),
        (&sharp, "sample 2 of"),
    ] {
        assert!(report.contains(part), "{part} is not in {report}");
    }
    let number = |text: &str| text.split([' ', ';', ',']).next().unwrap().parse::<f32>().unwrap();
    let levels: Vec<f32> = sharp.split("level of detail: ").skip(1).map(number).collect();
    assert!(levels[0] > levels[1] + 1.0, "{sharp}");
    for instruction in sharp.split("image_sample").skip(1) {
        let weights = instruction
            .lines()
            .filter(|line| line.contains(" x texel"))
            .map(|line| number(line.trim()));
        assert!((weights.sum::<f32>() - 1.0).abs() < 0.01, "{instruction}");
    }
}

#[test]
fn a_descriptor_from_outside_its_table_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", "version = 1\nsize = [1, 1]\n[shader]\nfile = 't.s'\narguments = ['&table']\n[textures.t]\nformat = 'rgba8_unorm'\nsize = [1, 1]\n[buffers.table]\ndata = ['t']");
    let run = |offset: u32| {
        sandbox.write("t.s", format!("main: s_load_dwordx16 s[4:19], s[0:1], {offset}\ns_waitcnt 0\nv_mov_b32 v0, 0\nv_mov_b32 v1, 0\nimage_load v0, v[0:1], s[4:11] dmask:1\ns_endpgm"));
        sandbox.run("run s.toml --gpu gfx900 --words out")
    };
    run(0).ok();
    run(32).fails(0, "an image's descriptor is read from outside its buffer");
}
