//! Random shaders, new and reduced.

use texelc::Gpu;
use texelc_dev::random::{Case, Compiler, Features, GPUS, Outcome, replay};

#[test]
fn random_shaders_compile_to_right_code() {
    let gpus: Vec<Gpu> = GPUS.split(',').map(|name| Gpu::from_name(name).unwrap()).collect();
    for seed in 0..110 {
        let outcome = Case::new(seed, &gpus, Features::all()).check(&Compiler::Texelc);
        assert_eq!(
            outcome,
            Outcome::Agrees,
            "reduce it with `random-shaders --seed {seed} --count 1`"
        );
    }
}

#[test]
fn shaders_that_once_failed_compile_to_right_code() {
    let files: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reduced")).unwrap().collect();
    assert!(!files.is_empty());
    for path in files.into_iter().map(|entry| entry.unwrap().path()) {
        let outcome = replay(&std::fs::read_to_string(&path).unwrap(), &Compiler::Texelc);
        assert_eq!(outcome, Ok(Outcome::Agrees), "{}", path.display());
    }
}
