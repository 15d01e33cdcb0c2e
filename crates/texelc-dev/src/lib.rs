//! Tools for working on texelc.

pub mod random;

use std::error::Error;
use std::path::{Path, PathBuf};

/// The IR and SPIR-V files in a folder, by name.
pub fn shaders(folder: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let entries =
        std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| ["ll", "bc", "spv"].iter().any(|known| extension == *known))
    });
    paths.sort();
    if paths.is_empty() {
        return Err(format!("{} has no .ll, .bc or .spv file", folder.display()).into());
    }
    Ok(paths)
}
