//! Gives the shared library the name under which `install` installs it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux" || os == "freebsd") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libtexelc.so.0");
    }
}
