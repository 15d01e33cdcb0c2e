//! Reading and writing when things go wrong.

use std::fs::File;

use crate::sandbox::{Run, Sandbox};

#[test]
fn a_failure_keeps_the_old_output() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", "define");
    sandbox.write("a.o", "old");
    sandbox.run("compile a.ll --gpu gfx900 -o a.o").fails(1, "a.ll:1:");
    assert_eq!(sandbox.read("a.o"), b"old");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Run::of(Sandbox::new().command("compile a.ll --gpu gfx900").stdout(writer)).ok();
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("huge.ll")).unwrap().set_len(1 << 30).unwrap();
    sandbox.run("compile huge.ll --gpu gfx900").fails(1, "limit of 256 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.run("compile a.ll --gpu gfx900 -o /dev/full").fails(1, "free some space");
    let full = File::create("/dev/full").unwrap();
    Run::of(sandbox.command("compile a.ll --gpu gfx900").stdout(full))
        .fails(1, "cannot write standard output");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_old_file_and_no_draft() {
    let sandbox = Sandbox::new();
    sandbox.write("a.o", "old");
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" compile a.ll --gpu gfx900 -o a.o";
    let mut shell = std::process::Command::new("sh");
    Run::of(shell.args(["-c", script, env!("CARGO_BIN_EXE_texelc")]).current_dir(sandbox.path("")))
        .fails(1, "cannot write a.o");
    assert_eq!(sandbox.read("a.o"), b"old");
    assert_eq!(sandbox.list(""), ["a.ll", "a.o"]);
}

#[cfg(unix)]
#[test]
fn a_linked_output_stays_a_link() {
    let sandbox = Sandbox::new();
    sandbox.write("real.o", "old");
    std::os::unix::fs::symlink("real.o", sandbox.path("link.o")).unwrap();
    sandbox.run("compile a.ll --gpu gfx900 -o link.o").ok();
    assert!(sandbox.path("link.o").is_symlink() && sandbox.read("real.o").starts_with(b"\x7fELF"));
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_within_little_memory() {
    let body = |line: &str| {
        format!("define amdgpu_cs void @main(ptr addrspace(1) %p) {{\n{line}\nret void\n}}")
    };
    let scene = "version = 1\nsize = [4000000, 4000000]\n[shader]\nfile = \"a.ll\"";
    let cases = [
        ("compile", body(&format!("%r = freeze {} undef", "{".repeat(1 << 20))), "nest at most"),
        ("compile", body("%r = load <999999999 x i32>, ptr addrspace(1) %p"), "1 to 1024"),
        ("compile", body("%r = load [999999999 x i32], ptr addrspace(1) %p"), "at most 1024"),
        ("compile", body("%4000000000 = add i32 1, 2"), "numbered below"),
        ("compile", "@g = constant [4000000000 x i8] zeroinitializer".into(), "at most 64 MiB"),
        ("asm", ".fill 4000000000, 8, 1".into(), "64 MiB"),
        ("asm", format!("s_mov_b32 s0, {}1", "(".repeat(1 << 20)), "nest"),
        ("verify", body("br label %again\nagain:\nbr label %again\nnever:"), "steps"),
        ("run -o a.png", scene.into(), "size"),
    ];
    let sandbox = Sandbox::new();
    for (command, text, limit) in cases {
        sandbox.write("input", text);
        let script = format!("ulimit -v 200000; exec \"$0\" {command} input --gpu gfx900");
        let mut shell = std::process::Command::new("sh");
        let run = Run::of(
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_texelc")]).current_dir(sandbox.path("")),
        );
        assert!(matches!(run.status, 1 | 2), "{command}: {}", run.status);
        assert!((run.stdout + &run.stderr).contains(limit), "{limit:?} is not in {}", run.stderr);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_batch_shows_a_progress_bar_on_a_terminal_only() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    use std::io::Read;

    let sandbox = Sandbox::new();
    sandbox.write("b.ll", crate::sandbox::SHADER);
    let batch = "compile a.ll b.ll --gpu gfx900";
    sandbox.run(batch).ok();

    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let name = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    let terminal = File::options().write(true).open(name).unwrap();
    Run::of(sandbox.command(batch).env("TERM", "xterm").stderr(terminal)).ok();
    let mut shown = [0; 4096];
    let length = File::from(screen).read(&mut shown).unwrap();
    let shown = String::from_utf8_lossy(&shown[..length]);
    assert!(shown.contains("/2 files"), "{shown:?}");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_gets_its_target_and_a_loop_an_error() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("sub")).unwrap();
    for (target, link) in
        [("sub/next.o", "link.o"), ("../real.o", "sub/next.o"), ("loop.o", "loop.o")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.run("compile a.ll --gpu gfx900 -o link.o").ok();
    assert!(sandbox.path("link.o").is_symlink() && sandbox.path("sub/next.o").is_symlink());
    assert!(sandbox.read("real.o").starts_with(b"\x7fELF"));
    sandbox.run("compile a.ll --gpu gfx900 -o loop.o").fails(1, "form a loop");
}
