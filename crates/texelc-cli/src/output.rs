//! Writes a command's result. A file is replaced whole or not at all.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::failure::Failure;
use crate::input::is_stream;

/// Writes to standard output. A reader that has gone away, as `head` does, is not an error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    write(Path::new("-"), bytes)
}

/// Writes to standard error, for a report that standard output has no room for.
pub fn note(text: &str) {
    // With standard error closed there is nobody to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Refuses an output that would destroy the input it is made from.
pub fn refuse_overwrite(input: &Path, output: &Path) -> Result<(), Failure> {
    let file =
        |path: &Path| fs::canonicalize(path).ok().filter(|real| !is_stream(path) && real.is_file());
    if output.exists() && file(output).is_some_and(|output| Some(output) == file(input)) {
        let message = format!("the output would replace the input {}", input.display());
        return Err(Failure::new(message, "name another file with -o"));
    }
    Ok(())
}

/// Writes a file, or standard output for `-`. After a failure the old file is still there.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    stream(path, &|out| out.write_all(bytes.as_ref()))
}

type Producer<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Like [`write`], for output that comes in pieces.
pub fn stream(path: &Path, produce: Producer) -> Result<(), Failure> {
    if is_stream(path) {
        let mut stdout = io::stdout().lock();
        return explain(produce(&mut stdout).and_then(|()| stdout.flush()), "standard output");
    }
    explain(replace(path, Entry::at(path), produce), path.display())
}

/// [`write`] for a file whose entry has been looked up already.
pub fn write_over(path: &Path, entry: &Entry, bytes: &[u8]) -> Result<(), Failure> {
    explain(replace(path, entry.clone(), &|out| out.write_all(bytes)), path.display())
}

/// What its folder has under a name. A symbolic link is not followed.
#[derive(Clone)]
pub struct Entry(Option<fs::Metadata>);

impl Entry {
    fn at(path: &Path) -> Entry {
        Entry(fs::symlink_metadata(path).ok())
    }

    pub fn length(&self) -> u64 {
        self.0.as_ref().map_or(0, fs::Metadata::len)
    }

    fn is_link(&self) -> bool {
        self.0.as_ref().is_some_and(fs::Metadata::is_symlink)
    }
}

/// Like [`write`], for bytes that would garble a terminal.
pub fn write_binary(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    if is_stream(path) && io::stdout().is_terminal() {
        return Err(Failure::new("the output is binary", "name a file with -o, or use a pipe"));
    }
    write(path, bytes)
}

fn explain(result: io::Result<()>, name: impl std::fmt::Display) -> Result<(), Failure> {
    let Err(error) = result else { return Ok(()) };
    let help = match error.kind() {
        io::ErrorKind::BrokenPipe => return Ok(()),
        io::ErrorKind::NotFound => "create its folder first",
        io::ErrorKind::StorageFull => "free some space, or write somewhere else",
        _ => "",
    };
    Err(Failure::new(format!("cannot write {name}: {error}"), help))
}

/// The one name of the file that writing to `path` would replace or make. Its folder must exist.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name), false) =
            (path.parent(), path.file_name(), ends_as_folder(&path))
        else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let folder = fs::canonicalize(folder)?;
        match fs::read_link(folder.join(name)) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

pub fn ends_as_folder(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

/// One name for a file: its real folder's number, and its name there.
pub type Place<'a> = (usize, Cow<'a, OsStr>);

/// Finds the [`destination`] of many files that lie in few folders. Their names are kept as text,
/// which is far quicker to hash than a path.
#[derive(Default)]
pub struct Destinations<'a> {
    as_given: FxHashMap<&'a OsStr, Option<usize>>,
    real: FxHashMap<PathBuf, usize>,
}

impl<'a> Destinations<'a> {
    pub fn of(&mut self, path: &'a Path) -> (Option<Place<'a>>, Entry) {
        let entry = Entry::at(path);
        let mut number = |real: &Path| {
            let next = self.real.len();
            *self.real.entry(real.into()).or_insert(next)
        };
        let place = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !entry.is_link() => {
                let real = || Some(number(&fs::canonicalize(Path::new(".").join(folder)).ok()?));
                let folder = *self.as_given.entry(folder.as_os_str()).or_insert_with(real);
                folder.map(|folder| (folder, name.into()))
            }
            _ => destination(path).ok().and_then(|real| {
                Some((number(real.parent()?), real.file_name()?.to_owned().into()))
            }),
        };
        (place, entry)
    }
}

fn replace(path: &Path, entry: Entry, produce: Producer) -> io::Result<()> {
    let is_link = entry.is_link();
    let old = if is_link { fs::metadata(path).ok() } else { entry.0 };
    if old.is_none() && ends_as_folder(path) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // Devices and pipes cannot be replaced, and the links under /dev name open streams.
    if old.as_ref().is_some_and(|old| !old.is_file()) || path.starts_with("/dev/stdout") {
        return produce(&mut fs::File::create(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // A symbolic link stays a link: its target is replaced, or made.
    let path = &if is_link { Cow::from(destination(path)?) } else { path.into() };
    let create = |name: &Path| fs::File::create_new(name);
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().prefix(".texelc").make_in(folder, create)?;
    produce(draft.as_file_mut())?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(path)?;
    Ok(())
}
