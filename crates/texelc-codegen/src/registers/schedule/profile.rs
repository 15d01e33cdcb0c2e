//! The registers of one bank that are in use before each instruction of a block.
//!
//! Moves are short, so the counts are read and changed in whole chunks under a mask. That is a few
//! vector instructions, where a loop over a range spends most of its time on the ends.

use crate::machine::Bank;
use crate::registers::pressure::Packed;
use std::array::from_fn;

const LANES: usize = 8;
type Chunk = [i16; LANES];

/// For each number, the mask of that many first lanes.
static FIRST_LANES: [Chunk; LANES + 1] = {
    let (mut masks, mut count) = ([[0; LANES]; LANES + 1], 1);
    while count <= LANES {
        masks[count] = masks[count - 1];
        masks[count][count - 1] = -1;
        count += 1;
    }
    masks
};

#[derive(Default)]
pub struct Profile(Vec<Chunk>);

impl Profile {
    /// The most that a count may be at the start, which leaves room for changes.
    pub const HIGHEST: u32 = i16::MAX as u32 / 2;

    /// The last count is repeated.
    #[inline(always)]
    pub fn start(&mut self, pressures: &[Packed], bank: Bank) {
        let (chunks, rest) = pressures.as_chunks::<LANES>();
        let count = |pressure: &Packed| pressure.of(bank) as i16;
        self.0.clear();
        self.0.extend(chunks.iter().map(|chunk| chunk.each_ref().map(count)));
        let mut last = [pressures.last().map_or(0, count); LANES];
        last.iter_mut().zip(rest).for_each(|(lane, pressure)| *lane = count(pressure));
        self.0.push(last);
    }

    pub fn counts(&self) -> &[i16] {
        self.0.as_flattened()
    }

    /// The highest count from `first` to `last`.
    #[inline(always)]
    pub fn peak(&self, first: usize, last: usize) -> i16 {
        let [body @ .., tail] = &self.0[first / LANES..=last / LANES] else { return 0 };
        let (mut peak, mut skipped) = ([0; LANES], FIRST_LANES[first % LANES]);
        for chunk in body {
            peak = from_fn(|lane| peak[lane].max(chunk[lane] & !skipped[lane]));
            skipped = [0; LANES];
        }
        let kept = FIRST_LANES[last % LANES + 1];
        peak = from_fn(|lane| peak[lane].max(tail[lane] & kept[lane] & !skipped[lane]));
        peak.into_iter().fold(i16::MIN, i16::max)
    }

    #[inline(always)]
    pub fn add(&mut self, first: usize, last: usize, change: i16) {
        let [body @ .., tail] = &mut self.0[first / LANES..=last / LANES] else { return };
        let mut changes = FIRST_LANES[first % LANES].map(|skipped| change & !skipped);
        for chunk in body {
            *chunk = from_fn(|lane| chunk[lane].saturating_add(changes[lane]));
            changes = [change; LANES];
        }
        let kept = FIRST_LANES[last % LANES + 1];
        *tail = from_fn(|lane| tail[lane].saturating_add(changes[lane] & kept[lane]));
    }
}

#[test]
fn ranges_are_changed_and_searched_exactly() {
    let mut rng = fastrand::Rng::with_seed(1);
    for length in 1..40 {
        let mut plain: Vec<i16> = (0..length).map(|_| rng.i16(0..100)).collect();
        let pressures: Vec<_> =
            plain.iter().map(|&n| Packed::new(Bank::Vector, n as u32)).collect();
        let mut profile = Profile::default();
        profile.start(&pressures, Bank::Vector);
        assert_eq!(profile.counts()[length], plain[length - 1]);
        for _ in 0..50 {
            let first = rng.usize(..length);
            let (last, change) = (rng.usize(first..length), rng.i16(-1..3));
            let peak = plain[first..=last].iter().fold(0, |peak, &count| count.max(peak));
            assert_eq!(profile.peak(first, last), peak);
            profile.add(first, last, change);
            plain[first..=last].iter_mut().for_each(|count| *count += change);
            assert_eq!(profile.counts()[..length], plain);
        }
    }
}
