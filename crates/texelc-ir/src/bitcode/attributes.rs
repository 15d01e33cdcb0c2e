//! Attributes, which come in groups, and the lists of groups that functions name.

use super::{Record, damaged, entry};
use crate::error::Result;
use crate::{Param, TypeId};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The attributes of one function, result or parameter.
pub(super) struct Group {
    /// 0 for the result, then the parameters; anything else is the function.
    pub subject: u64,
    pub param: Param,
    /// The number of `byref`'s type.
    pub byref: Option<u64>,
    pub strings: crate::Attributes,
}

#[derive(Default)]
pub(super) struct Attributes {
    groups: FxHashMap<u64, Group>,
    /// Each list's part of `members`.
    lists: Vec<Range<usize>>,
    members: Vec<u64>,
}

impl Attributes {
    pub fn clear(&mut self) {
        self.groups.clear();
        // Clearing costs as much as the table has room.
        self.groups.shrink_to(256);
        self.lists.clear();
        self.members.clear();
    }

    pub fn add_list(&mut self, record: Record) -> Result<()> {
        self.lists.push(self.members.len()..self.members.len() + record.0.len());
        self.members.extend_from_slice(record.0);
        Ok(())
    }

    pub fn add_group(&mut self, mut record: Record, known: &mut KnownStrings) -> Result<()> {
        const FLAG: u64 = 0;
        const NUMBER: u64 = 1;
        const KEY: u64 = 3;
        const KEY_AND_VALUE: u64 = 4;
        const TYPELESS: u64 = 5;
        const TYPED: u64 = 6;
        const RANGE: u64 = 7;
        const RANGES: u64 = 8;
        const BYREF: u64 = 69;
        let id = record.next()?;
        let mut group = Group {
            subject: record.next()?,
            param: Param::plain(TypeId::VOID),
            byref: None,
            strings: Default::default(),
        };
        while !record.0.is_empty() {
            match record.next()? {
                FLAG | TYPELESS => apply(&mut group.param, record.next()?, 0),
                TYPED if record.0.first() == Some(&BYREF) => {
                    group.byref = Some(record.take(2)?.0[1])
                }
                NUMBER | TYPED => apply(&mut group.param, record.next()?, record.next()?),
                KEY => group.strings.push((string(&mut record, known)?, Default::default())),
                KEY_AND_VALUE => {
                    group.strings.push((string(&mut record, known)?, string(&mut record, known)?))
                }
                form @ (RANGE | RANGES) => {
                    record.next()?;
                    let count = if form == RANGES { record.next()? } else { 1 };
                    let bits = record.next()?;
                    (0..count).try_for_each(|_| skip_range(&mut record, bits))?;
                }
                _ => return Err(damaged("an attribute has an unknown form")),
            }
        }
        self.groups.insert(id, group);
        Ok(())
    }

    /// The first `limit` groups of the list with this number, counted from 1.
    pub fn list(&self, number: u64, limit: usize) -> Result<impl Iterator<Item = &Group>> {
        let ids = if number == 0 {
            &[][..]
        } else {
            &self.members[entry(&self.lists, number - 1)?.clone()]
        };
        Ok(ids.iter().take(limit).filter_map(|id| self.groups.get(id)))
    }
}

fn apply(param: &mut Param, attribute: u64, value: u64) {
    const ALIGN: u64 = 1;
    const BYVAL: u64 = 3;
    const INREG: u64 = 5;
    const NOALIAS: u64 = 9;
    const SIGNEXT: u64 = 24;
    const ZEROEXT: u64 = 34;
    const DEREFERENCEABLE: u64 = 41;
    match attribute {
        ALIGN if value.is_power_of_two() => param.align = value.min(1 << 31) as u32,
        INREG | BYVAL => param.inreg = true,
        NOALIAS => param.noalias = true,
        SIGNEXT => param.signext = true,
        ZEROEXT => param.zeroext = true,
        DEREFERENCEABLE => param.dereferenceable = value,
        _ => {}
    }
}

/// Keys and values by their operands. One front end writes the same few in every module.
pub(super) type KnownStrings = FxHashMap<Box<[u64]>, Arc<str>>;

fn string(record: &mut Record, known: &mut KnownStrings) -> Result<Arc<str>> {
    const MOST_KEPT: usize = 256;
    const LONGEST_KEPT: usize = 4096;
    let written = record.take(record.0.iter().take_while(|&&byte| byte != 0).count() as u64)?;
    record.next()?;
    if let Some(text) = known.get(written.0) {
        return Ok(text.clone());
    }
    let text: Arc<str> = written.text();
    if known.len() == MOST_KEPT {
        known.clear();
    }
    known.extend((written.0.len() <= LONGEST_KEPT).then(|| (written.0.into(), text.clone())));
    Ok(text)
}

/// Wide bounds come after a count of each one's words.
pub(super) fn skip_range(record: &mut Record, bits: u64) -> Result<()> {
    let words = if bits <= 64 {
        2
    } else {
        record.next().map(|counts| (counts & 0xffff_ffff) + (counts >> 32))?
    };
    record.take(words).map(drop)
}
