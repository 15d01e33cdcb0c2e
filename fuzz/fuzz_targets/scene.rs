//! Any scene gives an error or a scene. The bytes after the first zero are every file it names.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (scene, file) =
        input.split_at(input.iter().position(|&byte| byte == 0).unwrap_or(input.len()));
    let _ =
        texelc_run::Scene::read(scene, None, "", &|_| Ok(file.get(1..).unwrap_or_default().into()));
});
