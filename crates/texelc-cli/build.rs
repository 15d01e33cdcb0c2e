//! Links the release binary so that it starts sooner. For a small shader, loading the process takes
//! longer than compiling: each shared library and each page of relocated tables counts.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key, value| std::env::var(key).is_ok_and(|actual| actual == value);
    if is("TARGET", "x86_64-unknown-linux-gnu") && is("PROFILE", "release") {
        // A fixed address needs no relocations, and the static unwinder replaces libgcc_s.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
