//! Every short cut of the compiler gives the code of its general path, and a compiler that has
//! seen other inputs gives that of a new one.

use texelc::{Compiler, Emit, Gpu, Options};
use texelc_dev::random::{Case, Features, GPUS};

#[test]
fn random_shaders_compile_alike_without_short_cuts() {
    let gpus: Vec<Gpu> = GPUS.split(',').map(|name| Gpu::from_name(name).unwrap()).collect();
    let mut compiler = Compiler::new();
    for seed in 0..150 {
        let case = Case::new(seed, &gpus, Features::all());
        let [quick, general] = [false, true].map(|general_paths| {
            let mut options = Options::new(case.gpu);
            (options.general_paths, options.emit) = (general_paths, Emit::AssemblyWithEncoding);
            let compiler = if general_paths { &mut Compiler::new() } else { &mut compiler };
            String::from_utf8(compiler.compile(case.text(), &options).unwrap().bytes).unwrap()
        });
        let first = quick.lines().zip(general.lines()).enumerate().find(|(_, (a, b))| a != b);
        assert!(quick == general, "seed {seed}, {first:?}:\n{}", case.text());
    }
}
