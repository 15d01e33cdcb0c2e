//! `texelc run`: runs a shader on real textures and writes the picture.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use texelc::{Diagnostic, Gpu};
use texelc_run::{Scene, Shader};

use crate::failure::{Failure, Style};
use crate::input::Input;
use crate::target::Features;
use crate::{output, progress};

/// Run a shader on real textures, without a GPU
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  texelc run examples/blur/scene.toml -o blur.png
  texelc run examples/plane/scene.toml --gpu gfx1200 -o plane.png
  texelc run examples/plane/scene.toml --pixel 200,250")]
pub struct Args {
    /// The scene: a TOML file that names the shader and what to bind to it
    scene: PathBuf,
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT.png", required_unless_present_any = ["pixel", "words", "dump"])]
    output: Option<PathBuf>,
    /// The GPU to emulate; `texelc gpus` lists them [default: the scene's]
    #[arg(long, value_parser = Gpu::from_name)]
    gpu: Option<Gpu>,
    /// Print each image instruction of this pixel, with its sampler, level of detail and weighted texels
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pixel: Option<[u32; 2]>,
    /// Also write the unrounded picture: four little-endian 32-bit words for each pixel
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    /// Also write every export, buffer and texture, as raw bytes, into this folder
    #[arg(long, value_name = "FOLDER")]
    dump: Option<PathBuf>,
    #[command(flatten)]
    features: Features,
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let pair = text
        .split_once(',')
        .and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pair.ok_or("give a column and a row, such as 10,20")
}

fn read_limited(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(texelc::MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    texelc::check_input_size(bytes.len()).map_err(|error| std::io::Error::other(error.message))?;
    Ok(bytes)
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let input = Input::read(&args.scene)?;
    let folder = args.scene.parent().unwrap_or(Path::new(""));
    let inputs = std::cell::RefCell::new(vec![args.scene.clone()]);
    let read_file = |name: &str| {
        inputs.borrow_mut().push(folder.join(name));
        read_limited(&folder.join(name))
    };
    let features = args.features.list();
    for warning in texelc::feature_warnings(&features) {
        Failure::from(warning).print(Style::Annotated);
    }
    let mut scene = Scene::read(&input.bytes, args.gpu, &features, &read_file)
        .map_err(|error| input.failure(error))?;
    for path in args.output.iter().chain(&args.words) {
        inputs.borrow().iter().try_for_each(|input| output::refuse_overwrite(input, path))?;
    }
    if let [Some(Ok(picture)), Some(Ok(words))] =
        [&args.output, &args.words].map(|path| path.as_deref().map(output::destination))
        && picture == words
    {
        return Err(Failure::new("-o and --words name the same file", "give each its own"));
    }
    let shader_name = folder.join(&scene.shader_file).display().to_string();
    let shader =
        Shader::load(&mut scene).map_err(|errors| Failure::in_file(&shader_name, errors))?;

    let bar = progress::bar(scene.size[1] as usize, "rows");
    let rendering = texelc_run::render(&scene, &shader, args.pixel, &|rows| bar.inc(rows.into()));
    drop(bar);
    let rendering = rendering.map_err(|reason| input.failure(Diagnostic::error(reason)))?;
    Failure::in_file(
        &shader_name,
        rendering.findings.iter().chain(&rendering.warning).map(Diagnostic::warning),
    )
    .print(Style::Annotated);
    if args.pixel.is_some() {
        let report = &rendering.pixel_report;
        output::print(if report.is_empty() {
            "the pixel runs no image instruction\n"
        } else {
            report
        })?;
    }
    if let Some(folder) = &args.dump {
        let results = texelc_run::results(&scene, &shader, &rendering);
        for (name, _) in &results {
            inputs
                .borrow()
                .iter()
                .try_for_each(|input| output::refuse_overwrite(input, &folder.join(name)))?;
        }
        std::fs::create_dir_all(folder).map_err(|error| {
            Failure::new(format!("cannot create the folder {}: {error}", folder.display()), "")
        })?;
        for (name, bytes) in results {
            output::write_binary(&folder.join(name), bytes)?;
        }
    }
    if let Some(path) = &args.output {
        let png = rendering.picture.to_png();
        let png = png.map_err(|error| Failure::new(format!("cannot make the PNG: {error}"), ""))?;
        output::write_binary(path, png)?;
    }
    if let Some(path) = &args.words {
        output::write_binary(path, rendering.picture.to_words())?;
    }
    Ok(ExitCode::SUCCESS)
}
