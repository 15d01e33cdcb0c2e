//! Writes maps as MessagePack without building a tree first: a kernel has hundreds of entries.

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
    List(&'a [Metadata]),
    Maps(&'a Maps),
}

impl Item<'_> {
    pub fn only_if(self, is_present: bool) -> Self {
        if is_present { self } else { Item::Absent }
    }
}

/// A list of maps.
pub struct Maps {
    count: u32,
    bytes: ByteBuf,
}

impl Maps {
    pub fn with_capacity(bytes: usize) -> Self {
        Maps { count: 0, bytes: ByteBuf::with_capacity(bytes) }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The maps, one after another.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes.into_vec()
    }

    /// Adds a map. Its keys must be sorted, as the assembler would write them.
    pub fn push(&mut self, entries: &[(&str, Item)]) {
        debug_assert!(entries.is_sorted_by_key(|entry| entry.0));
        let present = || entries.iter().filter(|entry| !matches!(entry.1, Item::Absent));
        let Ok(_) = encode::write_map_len(&mut self.bytes, present().count() as u32);
        for &(key, item) in present() {
            write_text(&mut self.bytes, key);
            write(&mut self.bytes, item);
        }
        self.count += 1;
    }
}

/// Nearly all texts are short enough for their length to stand in their marker.
#[inline(always)]
fn write_text(out: &mut ByteBuf, text: &str) {
    if let length @ ..32 = text.len() {
        let out = out.as_mut_vec();
        out.push(rmp::Marker::FixStr(length as u8).to_u8());
        out.extend_from_slice(text.as_bytes());
    } else {
        let Ok(()) = encode::write_str(out, text);
    }
}

#[inline(always)]
fn write(out: &mut ByteBuf, item: Item) {
    match item {
        Item::Absent => {}
        Item::True | Item::False => {
            let Ok(()) = encode::write_bool(out, matches!(item, Item::True));
        }
        Item::Number(number @ ..128) => out.as_mut_vec().push(number as u8),
        Item::Number(number) => {
            let Ok(_) = encode::write_uint(out, number.into());
        }
        Item::Text(text) => write_text(out, text),
        Item::List(operands) => {
            let Ok(_) = encode::write_array_len(out, operands.len() as u32);
            for operand in operands {
                let Ok(()) = match *operand {
                    Metadata::Int(number) => encode::write_uint(out, number).map(drop),
                    _ => encode::write_str(out, text(operand)),
                };
            }
        }
        Item::Maps(maps) => {
            let Ok(_) = encode::write_array_len(out, maps.count);
            out.as_mut_vec().extend_from_slice(maps.bytes.as_slice());
        }
    }
}

/// The readers have made these texts UTF-8.
pub fn text(operand: &Metadata) -> &str {
    match operand {
        Metadata::Bytes(text) => str::from_utf8(text).unwrap_or_default(),
        Metadata::Int(_) => "",
    }
}
