//! A MessagePack document: read, changed, and written as bytes or as the YAML that assemblers take.

use rmp::{Marker, decode, encode};
use std::collections::BTreeMap;
use std::fmt::Write;

/// Documents that nest deeper than this are refused.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Text(String),
    Array(Vec<Value>),
    Map(BTreeMap<Value, Value>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.into())
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Value {
        Value::Unsigned(number.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::Bool(flag)
    }
}

impl Value {
    /// `None` if the bytes are malformed or hold floats, binary data or extensions.
    pub fn read(mut bytes: &[u8]) -> Option<Value> {
        read(&mut bytes, MAX_DEPTH)
    }

    /// The entry under `key`, made if need be. What is not a map becomes one.
    pub fn entry(&mut self, key: impl Into<Value>) -> &mut Value {
        match self {
            Value::Map(map) => map.entry(key.into()).or_default(),
            _ => {
                *self = Value::Map(BTreeMap::new());
                self.entry(key)
            }
        }
    }

    /// The first element, made if need be. What is not an array becomes one.
    pub fn first(&mut self) -> &mut Value {
        if !matches!(self, Value::Array(items) if !items.is_empty()) {
            *self = Value::Array(vec![Value::Nil]);
        }
        match self {
            Value::Array(items) => &mut items[0],
            other => other,
        }
    }

    /// Writing to a `Vec` cannot fail.
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Value::Nil => _ = encode::write_nil(out),
            Value::Bool(flag) => _ = encode::write_bool(out, *flag),
            Value::Unsigned(number) => _ = encode::write_uint(out, *number),
            Value::Negative(number) => _ = encode::write_sint(out, *number),
            Value::Text(text) => _ = encode::write_str(out, text),
            Value::Array(items) => {
                _ = encode::write_array_len(out, items.len() as u32);
                items.iter().for_each(|item| item.write(out));
            }
            Value::Map(map) => {
                _ = encode::write_map_len(out, map.len() as u32);
                map.iter().flat_map(|(key, value)| [key, value]).for_each(|item| item.write(out));
            }
        }
    }

    /// Continues the current line; further lines are indented by `indent`.
    pub fn write_yaml(&self, out: &mut String, indent: usize) {
        let start_item = |out: &mut String, position: usize| {
            if position > 0 {
                _ = write!(out, "\n{:indent$}", "");
            }
        };
        match self {
            Value::Nil => out.push_str("!nil ''"),
            Value::Bool(flag) => _ = write!(out, "{flag}"),
            Value::Unsigned(number) => _ = write!(out, "{number:#x}"),
            Value::Negative(number) => _ = write!(out, "{number}"),
            Value::Text(text) => write_yaml_text(out, text),
            Value::Array(items) if items.is_empty() => out.push_str("[]"),
            Value::Map(map) if map.is_empty() => out.push_str("{}"),
            Value::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    start_item(out, position);
                    out.push_str("- ");
                    item.write_yaml(out, indent + 2);
                }
            }
            Value::Map(map) => {
                for (position, (key, value)) in map.iter().enumerate() {
                    start_item(out, position);
                    key.write_yaml(out, indent);
                    match value {
                        Value::Array(_) | Value::Map(_) => {
                            _ = write!(out, ":\n{:1$}", "", indent + 2)
                        }
                        _ => out.push_str(": "),
                    }
                    value.write_yaml(out, indent + 2);
                }
            }
        }
    }
}

fn write_yaml_text(out: &mut String, text: &str) {
    let is_word =
        |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '.');
    let starts_as_name =
        text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let keywords =
        ["true", "false", "y", "n", "yes", "no", "on", "off", "null", "inf", "nan", "infinity"];
    let is_keyword = keywords.iter().any(|word| text.eq_ignore_ascii_case(word));
    if starts_as_name && text.chars().all(is_word) && !is_keyword && !text.starts_with(".end") {
        return out.push_str(text);
    }
    out.push_str("!str \"");
    for character in text.chars() {
        if is_word(character) || !character.is_ascii() {
            out.push(character);
        } else {
            _ = write!(out, "\\x{:02x}", character as u32);
        }
    }
    out.push('"');
}

fn read(bytes: &mut &[u8], depth: usize) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    Some(match Marker::from_u8(*bytes.first()?) {
        Marker::Null => decode::read_nil(bytes).ok().map(|()| Value::Nil)?,
        Marker::True | Marker::False => Value::Bool(decode::read_bool(bytes).ok()?),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            let length = decode::read_str_len(bytes).ok()?;
            str::from_utf8(bytes.split_off(..length as usize)?).ok()?.into()
        }
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            let length = decode::read_array_len(bytes).ok()?;
            Value::Array((0..length).map(|_| read(bytes, depth)).collect::<Option<_>>()?)
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            let length = decode::read_map_len(bytes).ok()?;
            Value::Map(
                (0..length)
                    .map(|_| Some((read(bytes, depth)?, read(bytes, depth)?)))
                    .collect::<Option<_>>()?,
            )
        }
        _ => {
            let number: i128 = decode::read_int(bytes).ok()?;
            u64::try_from(number).map_or(Value::Negative(number as i64), Value::Unsigned)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Value {
        let mut root = Value::Nil;
        let item = root.entry("list").first();
        *item.entry(300) = true.into();
        *item.entry("name") = "12: a".into();
        *root.entry("offset") = Value::Negative(-200);
        root
    }

    #[test]
    fn bytes_read_back_and_damage_is_refused() {
        let mut bytes = Vec::new();
        sample().write(&mut bytes);
        assert_eq!(Value::read(&bytes), Some(sample()));
        assert!((0..bytes.len()).all(|length| Value::read(&bytes[..length]).is_none()));
        assert_eq!(Value::read(&[0x91; 100_000]), None);
        assert_eq!(Value::read(&[0xdd, 0xff, 0xff, 0xff, 0xff]), None);
    }

    #[test]
    fn yaml_keeps_text_as_text() {
        let mut text = String::new();
        sample().write_yaml(&mut text, 0);
        assert_eq!(text, "list:\n  - 0x12c: true\n    name: !str \"12\\x3a\\x20a\"\noffset: -200");
    }
}
