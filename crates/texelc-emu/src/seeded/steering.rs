//! Changes to what a seed draws, by which the search steers a thread into a block.

use super::values::{Style, Usage, mix};
use rustc_hash::FxHashMap;

/// What replaces the seed's draws at one site.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    /// This word, wherever the site reads.
    Word(u32),
    /// The ranges of another variety.
    Variety(u64),
}

#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// By [`Usage::site`].
    pub sites: FxHashMap<u32, Choice>,
    /// Single words, by [`Draw::key`].
    pub words: FxHashMap<u64, u32>,
}

/// A word that a run has drawn.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub site: u32,
    pub key: u64,
    pub word: u32,
}

impl Steering {
    pub fn draw(&self, style: Style, place: u64, usage: &Usage, upper: bool) -> Draw {
        let key = mix(place, upper.into());
        let word = match (self.words.get(&key), self.sites.get(&usage.site)) {
            (Some(&word), _) => word,
            (_, Some(&Choice::Word(word))) if !upper => word,
            (_, Some(&Choice::Variety(variety))) => style.varied(variety).word(place, usage, upper),
            _ => style.word(place, usage, upper),
        };
        Draw { site: usage.site, key, word }
    }
}
