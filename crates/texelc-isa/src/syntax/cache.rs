//! Cache policy: `glc` and its kin, and GFX12's temporal hints and scopes.

use super::cursor::{Cursor, Result};
use super::text::push_hex;
use crate::cache::{DLC, GLC, SCC, SCOPE, SCOPE_SHIFT, SLC, TH};
use crate::{Access, Feature, Generation, Target};

const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
const DEVICE: u8 = 2;
const SYSTEM: u8 = 3;
/// The hint that at system scope bypasses the caches.
const BYPASS: u8 = 3;

#[rustfmt::skip]
const LOAD_HINTS: &[(&str, u8)] = &[
    ("TH_LOAD_RT", 0), ("TH_LOAD_NT", 1), ("TH_LOAD_HT", 2), ("TH_LOAD_LU", 3), ("TH_LOAD_NT_RT", 4),
    ("TH_LOAD_RT_NT", 5), ("TH_LOAD_NT_HT", 6), ("TH_LOAD_BYPASS", BYPASS),
];
#[rustfmt::skip]
const STORE_HINTS: &[(&str, u8)] = &[
    ("TH_STORE_RT", 0), ("TH_STORE_NT", 1), ("TH_STORE_HT", 2), ("TH_STORE_WB", 3),
    ("TH_STORE_NT_RT", 4), ("TH_STORE_RT_NT", 5), ("TH_STORE_NT_HT", 6), ("TH_STORE_NT_WB", 7),
    ("TH_STORE_BYPASS", BYPASS),
];
#[rustfmt::skip]
const ATOMIC_HINTS: &[(&str, u8)] = &[
    ("TH_ATOMIC_RT", 0), ("TH_ATOMIC_RETURN", 1), ("TH_ATOMIC_RT_RETURN", 1), ("TH_ATOMIC_NT", 2),
    ("TH_ATOMIC_NT_RETURN", 3), ("TH_ATOMIC_CASCADE_RT", 4), ("TH_ATOMIC_CASCADE_NT", 6),
];

fn hints(access: Access) -> &'static [(&'static str, u8)] {
    match access {
        Access::Store => STORE_HINTS,
        Access::Atomic => ATOMIC_HINTS,
        _ => LOAD_HINTS,
    }
}

fn bit_names(is_scalar: bool, target: Target) -> &'static [(&'static str, u8)] {
    if target.has(Feature::Gfx940Insts) && !is_scalar {
        &[("sc0", GLC), ("nt", SLC), ("sc1", SCC)]
    } else {
        &[("glc", GLC), ("slc", SLC), ("dlc", DLC), ("scc", SCC)]
    }
}

/// Prints each modifier with a space before it. `is_scalar` is for scalar memory.
pub fn print(cache: u8, access: Access, is_scalar: bool, target: Target, out: &mut String) {
    if cache == 0 {
        return;
    }
    if target.generation() < Generation::Gfx12 {
        for (name, _) in bit_names(is_scalar, target).iter().filter(|(_, bit)| cache & bit != 0) {
            out.extend([" ", name]);
        }
        return;
    }
    let (hint, scope) = (cache & TH, (cache & SCOPE) >> SCOPE_SHIFT);
    if hint != 0 {
        out.push_str(" th:");
        let mut names = hints(access).iter().filter(|&&(_, value)| value == hint);
        let name = match access {
            Access::Atomic if hint & 4 != 0 && scope < DEVICE => None,
            _ if hint == BYPASS && scope == SYSTEM => names.next_back(),
            _ => names.next(),
        };
        match name {
            Some((name, _)) => out.push_str(name),
            None => push_hex(hint.into(), out),
        }
    }
    if scope != 0 {
        out.extend([" scope:", SCOPES[usize::from(scope)]]);
    }
}

impl Cursor<'_> {
    /// If the word `name`, just read, starts a cache modifier, reads the rest and gives its bits.
    /// The encoder decides whether the instruction has them.
    pub fn cache_bits(
        &mut self,
        name: &str,
        access: Access,
        is_scalar: bool,
    ) -> Result<Option<u8>> {
        if self.target.generation() < Generation::Gfx12 {
            let (name, keep) = name.strip_prefix("no").map_or((name, !0), |name| (name, 0));
            let found = bit_names(is_scalar, self.target).iter().find(|(known, _)| *known == name);
            return Ok(found.map(|(_, bit)| bit & keep));
        }
        if !matches!(name, "th" | "scope") {
            return Ok(None);
        }
        self.expect(b':')?;
        Ok(Some(match name {
            "scope" => (self.index_in(&SCOPES, "a scope")? as u8) << SCOPE_SHIFT,
            _ if self.eat_word("TH_DEFAULT") => 0,
            _ if self.peek().is_ascii_digit() => self.unsigned(TH.into(), "the hint")? as u8,
            _ => self
                .choice(hints(access).iter().copied(), "a temporal hint for this kind of access")?,
        }))
    }
}
