//! Which IR instruction each thing was made for.
//!
//! Every form numbers its things in the order in which they are made, and keeps the numbers when
//! they move. So only the passes from one form to the next say anything, and a thing that a later
//! pass adds has no origin.

/// Runs of numbers, each with an offset in the source. It stays empty unless it is turned on.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    is_on: bool,
    runs: Vec<(u32, Option<u32>)>,
}

impl Origins {
    pub fn reset(&mut self, is_on: bool) {
        self.is_on = is_on;
        self.runs.clear();
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// The things from number `first` on are made for `origin`.
    #[inline(always)]
    pub fn mark(&mut self, first: usize, origin: impl FnOnce() -> Option<u32>) {
        if self.is_on {
            self.push(first as u32, origin());
        }
    }

    #[cold]
    fn push(&mut self, first: u32, origin: Option<u32>) {
        while self.runs.pop_if(|run| run.0 >= first).is_some() {}
        self.runs.push((first, origin));
    }

    pub fn of(&self, number: usize) -> Option<u32> {
        self.runs[..self.runs.partition_point(|run| run.0 as usize <= number)].last()?.1
    }

    /// The first number of each run that has an origin, and that.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.runs.iter().filter_map(|&(first, origin)| Some((first, origin?)))
    }
}
