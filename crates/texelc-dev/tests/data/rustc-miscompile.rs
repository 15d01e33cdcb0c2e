//! Prints 1 twice; but rustc 1.95.0, optimizing without overflow checks or incremental builds, first
//! prints 0. It inlines `eat_by_adding`, turns the branch on `found` into one on the byte, and deletes
//! the comparison although the addition still reads it.

struct Cursor {
    text: &'static [u8],
    at: usize,
}

impl Cursor {
    #[inline(never)]
    fn peek(&mut self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    fn eat_by_adding(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn eat_by_branching(&mut self, byte: u8) -> bool {
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }
}

#[inline(never)]
fn adding(cursor: &mut Cursor) -> u8 {
    if cursor.eat_by_adding(b':') { cursor.peek() } else { 0 }
}

#[inline(never)]
fn branching(cursor: &mut Cursor) -> u8 {
    if cursor.eat_by_branching(b':') { cursor.peek() } else { 0 }
}

fn main() {
    for (name, eat) in [("adding", adding as fn(&mut Cursor) -> u8), ("branching", branching)] {
        let mut cursor = Cursor { text: std::hint::black_box(b":7"), at: 0 };
        eat(&mut cursor);
        println!("{name} {}", cursor.at);
    }
}
