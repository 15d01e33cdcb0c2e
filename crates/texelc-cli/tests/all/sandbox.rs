//! A temporary folder to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub const SHADER: &str = "; doubles its input\n\
    define amdgpu_ps float @main(float %x) {\n  %y = fadd float %x, %x\n  ret float %y\n}\n";

pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { status: output.status.code().expect("no signal ends the command"), stdout, stderr }
    }

    /// The standard output of a run that succeeds without a message.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.status, &*self.stderr), (0, ""));
        self.stdout
    }

    #[track_caller]
    pub fn fails(&self, status: i32, message: &str) {
        assert!(self.stderr.contains(message), "{message:?} is not in {}", self.stderr);
        assert_eq!(self.status, status);
    }
}

impl Sandbox {
    /// A folder with [`SHADER`] in `a.ll`.
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("a.ll", SHADER);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The sorted names in a folder.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command, with arguments that spaces separate.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_texelc"));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env_remove("TEXELC_LLVM_COMPAT")
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}
