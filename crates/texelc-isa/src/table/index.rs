//! Lookup tables that the compiler derives from the rows: by opcode, by number and by name.

use super::row::{__, COLUMNS, Facts, column};
use super::rows::ROWS;
use crate::{Class, Generation, Opcode, Target};

const COUNT: usize = ROWS.len();
const GENERATIONS: usize = 7;

/// `for` is not available in constants.
macro_rules! each {
    ($index:ident in $end:expr => $body:block) => {
        let mut $index = 0;
        while $index < $end {
            $body
            $index += 1;
        }
    };
}

pub(super) static OPCODES: [Opcode; COUNT] = {
    let mut all = [Opcode::image; COUNT];
    each!(at in COUNT => { all[at] = ROWS[at].opcode; });
    all
};

pub(super) static FACTS: [Facts; COUNT] = {
    let mut all = [ROWS[0].facts; COUNT];
    each!(at in COUNT => { all[at] = ROWS[at].facts; });
    all
};

/// Where the numbers of a class start in [`BY_NUMBER`], and how many there are.
const fn numbers_of(class: Class) -> (usize, usize) {
    match class {
        Class::Valu | Class::Interp => (0, 1024),
        Class::Sop1 => (1024, 128),
        Class::Sop2 => (1152, 128),
        Class::Sopc => (1280, 128),
        Class::Sopp => (1408, 128),
        Class::Vop3p => (1536, 128),
        Class::Smem => (1664, 256),
        Class::Ds => (1920, 256),
        Class::Buffer => (2176, 256),
        Class::Flat => (2432, 128),
        Class::Global => (2560, 128),
        Class::Scratch => (2688, 128),
        Class::Sopk => (2816, 32),
        Class::TypedBuffer => (2848, 16),
        Class::Vinterp => (2864, 8),
        Class::LdsDirect => (2872, 4),
        Class::Export | Class::Image => (2876, 1),
    }
}

const NUMBERS: usize = numbers_of(Class::Export).0 + 1;

/// Two GPUs of one column can give a number to different instructions.
static BY_NUMBER: [[[Option<Opcode>; 2]; NUMBERS]; COLUMNS] = {
    let mut table = [[[None; 2]; NUMBERS]; COLUMNS];
    each!(at in COUNT => {
        let row = &ROWS[at];
        let (start, count) = numbers_of(row.facts.shape.class);
        each!(column in COLUMNS => {
            let number = row.facts.numbers[column];
            if number != __ {
                let slot = &mut table[column][start + number as usize];
                assert!((number as usize) < count && slot[1].is_none(), "{}", row.name);
                *slot = [Some(row.opcode), slot[0]];
            }
        });
    });
    table
};

/// The instruction that has `number` in `class` on `target`.
#[inline]
pub(crate) fn by_number(class: Class, number: u32, target: Target) -> Option<Opcode> {
    let (start, count) = numbers_of(class);
    let slot = BY_NUMBER[column(target)][start..start + count].get(number as usize)?;
    slot.iter().flatten().copied().find(|opcode| opcode.passes_gates(target))
}

static BY_DUAL_NUMBER: [Option<Opcode>; 32] = {
    let mut table = [None; 32];
    each!(at in COUNT => {
        if let Some(number) = ROWS[at].facts.dual {
            table[number as usize] = Some(ROWS[at].opcode);
        }
    });
    table
};

pub(crate) fn by_dual_number(number: u32) -> Option<Opcode> {
    *BY_DUAL_NUMBER.get(number as usize)?
}

const TEXT_LEN: usize = {
    let mut len = 0;
    each!(at in COUNT => {
        len += ROWS[at].name.len();
        each!(generation in GENERATIONS => {
            if let Some(name) = ROWS[at].renames[generation] {
                len += name.len();
            }
        });
    });
    assert!(len <= u16::MAX as usize);
    len
};

/// A range of [`TEXT`].
#[derive(Clone, Copy)]
struct Name {
    start: u16,
    len: u16,
}

const BUCKETS: usize = 8192;

struct Names {
    text: [u8; TEXT_LEN],
    used: usize,
    /// The name on each generation, then the variant's.
    of: [[Name; GENERATIONS + 1]; COUNT],
    /// An open-addressed hash table.
    buckets: [Option<(Opcode, Name)>; BUCKETS],
}

impl Names {
    const fn add(&mut self, opcode: Opcode, name: &str) -> Name {
        let range = Name { start: self.used as u16, len: name.len() as u16 };
        let free = self.text.split_at_mut(self.used).1;
        free.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        self.used += name.len();
        let mut bucket = hash(name.as_bytes());
        while self.buckets[bucket].is_some() {
            bucket = (bucket + 1) % BUCKETS;
        }
        self.buckets[bucket] = Some((opcode, range));
        range
    }
}

const BUILT: Names = {
    let of = [[Name { start: 0, len: 0 }; GENERATIONS + 1]; COUNT];
    let mut names = Names { text: [0; TEXT_LEN], used: 0, of, buckets: [None; BUCKETS] };
    each!(at in COUNT => {
        let row = &ROWS[at];
        let mut name = names.add(row.opcode, row.name);
        names.of[at][GENERATIONS] = name;
        each!(generation in GENERATIONS => {
            if let Some(rename) = row.renames[generation] {
                name = names.add(row.opcode, rename);
            }
            names.of[at][generation] = name;
        });
    });
    names
};

static NAMES: [[Name; GENERATIONS + 1]; COUNT] = BUILT.of;
static BY_NAME: [Option<(Opcode, Name)>; BUCKETS] = BUILT.buckets;
static TEXT: &str = match std::str::from_utf8(&BUILT.text) {
    Ok(text) => text,
    Err(_) => panic!("names are ASCII"),
};

const fn hash(mut name: &[u8]) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut state = name.len() as u64;
    if let Some(last) = name.last_chunk::<8>() {
        while let Some((chunk, rest)) = name.split_first_chunk::<8>() {
            state = (state.rotate_left(29) ^ u64::from_le_bytes(*chunk)).wrapping_mul(ODD);
            name = rest;
        }
        state = state.rotate_left(29) ^ u64::from_le_bytes(*last);
    } else {
        each!(at in name.len() => { state = state << 8 | name[at] as u64; });
    }
    (state.wrapping_mul(ODD) >> (64 - BUCKETS.ilog2())) as usize
}

impl Name {
    #[inline]
    fn text(self) -> &'static str {
        &TEXT[usize::from(self.start)..usize::from(self.start + self.len)]
    }
}

/// The mnemonic on `generation`, or without one the variant's name.
#[inline]
pub(super) fn name(opcode: Opcode, generation: Option<Generation>) -> &'static str {
    NAMES[opcode as usize][generation.map_or(GENERATIONS, |known| known as usize)].text()
}

/// The opcodes that some generation calls `name`.
#[inline]
pub(crate) fn by_name(name: &str) -> impl Iterator<Item = Opcode> {
    let start = hash(name.as_bytes());
    (start..)
        .map_while(|bucket| BY_NAME[bucket % BUCKETS])
        .filter(move |(_, known)| known.text() == name)
        .map(|(opcode, _)| opcode)
}
