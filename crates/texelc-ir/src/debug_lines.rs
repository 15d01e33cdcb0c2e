//! The source lines that bitcode's debug information gives to instructions.

/// Bitcode has no text, so an instruction's offset is its number in the module, from 1.
#[derive(Clone, Debug, Default)]
pub struct DebugLines {
    /// Rising offsets, each with an index into `files` and a line.
    places: Vec<[u32; 3]>,
    files: Vec<String>,
    /// The offset of the last instruction.
    pub(crate) count: u32,
}

/// A longer file name is cut, in bytes.
const LONGEST_NAME: usize = 120;

impl DebugLines {
    /// Gives the last instruction a place.
    pub(crate) fn add(&mut self, file: &[u8], line: u32) {
        let file = String::from_utf8_lossy(&file[..file.len().min(LONGEST_NAME)]);
        if self.files.last().is_none_or(|last| *last != file) {
            self.files.push(file.into_owned());
        }
        self.places.pop_if(|last| last[0] == self.count);
        self.places.push([self.count, self.files.len() as u32 - 1, line]);
    }

    /// Gives the last instruction the place that was given last.
    pub(crate) fn repeat(&mut self) {
        if let Some(&[_, file, line]) = self.places.last().filter(|last| last[0] != self.count) {
            self.places.push([self.count, file, line]);
        }
    }

    /// The file, which may be unnamed, and the line of the instruction at `offset`.
    pub fn at(&self, offset: u32) -> Option<(&str, u32)> {
        let [_, file, line] =
            self.places[self.places.binary_search_by_key(&offset, |place| place[0]).ok()?];
        (line != 0).then(|| (&*self.files[file as usize], line))
    }
}
