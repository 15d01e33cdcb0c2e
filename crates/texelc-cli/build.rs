//! Links the command so that it starts sooner; docs/performance.md has the measurement.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| std::env::var(name).unwrap_or_default();
    let is_native = setting("HOST") == setting("TARGET");
    let is_static = setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if is_native && !is_static && setting("TARGET").ends_with("-linux-gnu") {
        // At a fixed address the loader need not rewrite thousands of pointers.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With GCC's unwinder inside, there is one library less to load.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
}
