//! Writes MessagePack without building a tree first: a kernel has hundreds of entries.

use rmp::Marker;
use rmp::encode::{self, ByteBuf};
use texelc_ir::Metadata;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    /// The entry is left out.
    Absent,
    True,
    False,
    Number(u32),
    Text(&'a str),
    /// A text that is known to be UTF-8.
    Bytes(&'a [u8]),
    List(&'a [Metadata]),
}

impl Item<'_> {
    #[inline(always)]
    pub fn only_if(self, is_present: bool) -> Self {
        if is_present { self } else { Item::Absent }
    }
}

/// A map or a list that is being written. Its length is filled in at the end.
struct Open<'a> {
    out: &'a mut ByteBuf,
    start: usize,
    count: u32,
}

impl<'a> Open<'a> {
    #[inline(always)]
    fn new(out: &'a mut ByteBuf) -> Self {
        let start = out.as_slice().len();
        out.as_mut_vec().push(0);
        Open { out, start, count: 0 }
    }

    /// The markers are for lengths of 4, 16 and 32 bits.
    #[inline(always)]
    fn close(self, short: fn(u8) -> Marker, longer: [Marker; 2]) {
        let (out, length) = (self.out.as_mut_vec(), self.count.to_be_bytes());
        let (marker, length) = match self.count {
            ..16 => return out[self.start] = short(self.count as u8).to_u8(),
            16..0x1_0000 => (longer[0], &length[2..]),
            _ => (longer[1], &length[..]),
        };
        out[self.start] = marker.to_u8();
        let (rest, end) = (self.start + 1, out.len());
        out.extend_from_slice(length);
        out.copy_within(rest..end, rest + length.len());
        out[rest..][..length.len()].copy_from_slice(length);
    }
}

/// Its keys must come sorted, as the assembler would write them.
pub struct Map<'a> {
    open: Open<'a>,
    last_key: &'static str,
}

/// A list of maps.
pub struct Maps<'a>(Open<'a>);

/// Writes the map that `fill` gives its entries.
#[inline(always)]
pub fn write_map<T>(out: &mut ByteBuf, fill: impl FnOnce(&mut Map) -> T) -> T {
    let mut map = Map { open: Open::new(out), last_key: "" };
    let result = fill(&mut map);
    map.open.close(Marker::FixMap, [Marker::Map16, Marker::Map32]);
    result
}

impl Map<'_> {
    #[inline(always)]
    fn key(&mut self, key: &'static str) {
        debug_assert!(self.last_key < key);
        (self.last_key, self.open.count) = (key, self.open.count + 1);
        write_text(self.open.out, key.as_bytes());
    }

    #[inline(always)]
    pub fn put(&mut self, key: &'static str, item: Item) {
        if matches!(item, Item::Absent) {
            return;
        }
        self.key(key);
        let out = &mut *self.open.out;
        match item {
            Item::Absent => {}
            Item::True => out.as_mut_vec().push(Marker::True.to_u8()),
            Item::False => out.as_mut_vec().push(Marker::False.to_u8()),
            Item::Number(number) => write_number(out, number.into()),
            Item::Text(text) => write_text(out, text.as_bytes()),
            Item::Bytes(text) => write_text(out, text),
            Item::List(operands) => write_list(out, operands),
        }
    }

    /// Adds the list that `fill` gives its maps.
    pub fn put_maps<T>(&mut self, key: &'static str, fill: impl FnOnce(&mut Maps) -> T) -> T {
        self.key(key);
        let mut maps = Maps(Open::new(self.open.out));
        let result = fill(&mut maps);
        maps.0.close(Marker::FixArray, [Marker::Array16, Marker::Array32]);
        result
    }
}

impl Maps<'_> {
    #[inline(always)]
    pub fn push<T>(&mut self, fill: impl FnOnce(&mut Map) -> T) -> T {
        self.0.count += 1;
        write_map(self.0.out, fill)
    }
}

#[inline(always)]
fn write_text(out: &mut ByteBuf, text: &[u8]) {
    if let length @ ..32 = text.len() {
        out.as_mut_vec().push(Marker::FixStr(length as u8).to_u8());
    } else {
        let Ok(_) = encode::write_str_len(out, text.len() as u32);
    }
    out.as_mut_vec().extend_from_slice(text);
}

fn write_number(out: &mut ByteBuf, number: u64) {
    if number < 128 {
        out.as_mut_vec().push(number as u8);
    } else {
        let Ok(_) = encode::write_uint(out, number);
    }
}

fn write_list(out: &mut ByteBuf, operands: &[Metadata]) {
    let Ok(_) = encode::write_array_len(out, operands.len() as u32);
    for operand in operands {
        match *operand {
            Metadata::Int(number) => write_number(out, number),
            _ => write_text(out, text(operand)),
        }
    }
}

/// The readers have made these texts UTF-8.
pub fn text(operand: &Metadata) -> &[u8] {
    match operand {
        Metadata::Bytes(text) => text,
        Metadata::Int(_) => b"",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rmpv::Value;

    #[test]
    fn lengths_and_numbers_of_each_width_are_written_as_a_tree_would_be() {
        for count in [0, 15, 16, 31, 32, 127, 128, 0xffff, 0x1_0000] {
            let (mut out, text) = (ByteBuf::new(), "x".repeat(count as usize));
            write_map(&mut out, |root| {
                root.put_maps("list", |list| {
                    (0..count).for_each(|_| list.push(|map| map.put("count", Item::Number(count))))
                });
                root.put("none", Item::Absent);
                root.put("text", Item::Text(&text));
            });
            let list = vec![Value::Map(vec![("count".into(), count.into())]); count as usize];
            let tree = Value::Map(vec![("list".into(), list.into()), ("text".into(), text.into())]);
            assert!(out.into_vec() == texelc_isa::elf::message_pack(&tree), "{count}");
        }
    }
}
