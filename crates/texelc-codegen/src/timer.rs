//! Time spent in each pass, for the benchmark.

use std::time::{Duration, Instant};

/// Sums the time between laps under each pass's name. It reads no clock while it is off.
#[derive(Clone, Debug, Default)]
pub struct PassTimer {
    last: Option<Instant>,
    totals: Vec<(&'static str, Duration)>,
}

impl PassTimer {
    /// Starts the first pass's clock, or turns the timer off. The totals are kept.
    pub fn start(&mut self, enabled: bool) {
        self.last = enabled.then(Instant::now);
    }

    /// Charges the time since the last lap to `pass`, which has just ended.
    #[inline]
    pub fn lap(&mut self, pass: &'static str) {
        if let Some(last) = self.last {
            let now = Instant::now();
            self.add(pass, now - last);
            self.last = Some(now);
        }
    }

    pub fn add(&mut self, pass: &'static str, time: Duration) {
        match self.totals.iter_mut().find(|total| total.0 == pass) {
            Some(total) => total.1 += time,
            None => self.totals.push((pass, time)),
        }
    }

    /// Hands over the totals, in the order in which the passes first ran.
    pub fn take(&mut self) -> Vec<(&'static str, Duration)> {
        std::mem::take(&mut self.totals)
    }
}
