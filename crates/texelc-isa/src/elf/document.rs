//! A metadata document: changed in place, with its keys in order, and written as the YAML that
//! assemblers take.

use rmpv::Value;
use std::fmt::Write;

/// Reads MessagePack and sorts its keys. `None` if it is malformed, or holds what YAML here cannot
/// say: floats, binary data, extensions, or a container as a key.
pub fn read(bytes: &[u8]) -> Option<Value> {
    let mut document = super::read_message_pack(bytes)?;
    tidy(&mut document).then_some(document)
}

/// Returns whether the value is supported. Reading has bounded its depth.
fn tidy(value: &mut Value) -> bool {
    match value {
        Value::Array(items) => items.iter_mut().all(tidy),
        Value::Map(entries) => {
            // Of two entries with one key, the later counts.
            entries.reverse();
            entries.sort_by(|a, b| rank(&a.0).cmp(&rank(&b.0)));
            entries.dedup_by(|a, b| a.0 == b.0);
            entries.iter_mut().all(|(key, value)| rank(key).is_some() && tidy(value))
        }
        _ => rank(value).is_some(),
    }
}

/// Orders keys: by type, and then by value. `None` for what cannot be a key.
fn rank(key: &Value) -> Option<(u8, i128, &str)> {
    Some(match key {
        Value::Nil => (0, 0, ""),
        Value::Boolean(flag) => (1, (*flag).into(), ""),
        Value::Integer(number) => match number.as_u64() {
            Some(unsigned) => (2, unsigned.into(), ""),
            None => (3, number.as_i64()?.into(), ""),
        },
        Value::String(text) => (4, 0, text.as_str()?),
        _ => return None,
    })
}

/// Reaches into a document, and makes what is missing on the way.
pub trait Document {
    /// The entry under `key`. What is not a map becomes one.
    fn entry(&mut self, key: impl Into<Value>) -> &mut Value;

    /// The first element. What is not an array becomes one.
    fn first(&mut self) -> &mut Value;
}

impl Document for Value {
    fn entry(&mut self, key: impl Into<Value>) -> &mut Value {
        if !self.is_map() {
            *self = Value::Map(Vec::new());
        }
        let Value::Map(entries) = self else { return self };
        let key = key.into();
        let wanted = rank(&key);
        let place = entries.binary_search_by(|entry| rank(&entry.0).cmp(&wanted));
        let (Ok(index) | Err(index)) = place;
        if place.is_err() {
            entries.insert(index, (key, Value::Nil));
        }
        &mut entries[index].1
    }

    fn first(&mut self) -> &mut Value {
        if self.as_array().is_none_or(Vec::is_empty) {
            *self = Value::Array(vec![Value::Nil]);
        }
        match self {
            Value::Array(items) => &mut items[0],
            other => other,
        }
    }
}

/// How unsigned numbers are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Radix {
    Decimal,
    Hexadecimal,
}

/// Continues the current line; further lines are indented by `indent`.
pub fn write_yaml(value: &Value, out: &mut String, indent: usize, radix: Radix) {
    let start_item = |out: &mut String, position: usize| {
        if position > 0 {
            _ = write!(out, "\n{:indent$}", "");
        }
    };
    match value {
        Value::Array(items) if items.is_empty() => out.push_str("[]"),
        Value::Map(entries) if entries.is_empty() => out.push_str("{}"),
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                start_item(out, position);
                out.push_str("- ");
                write_yaml(item, out, indent + 2, radix);
            }
        }
        Value::Map(entries) => {
            for (position, (key, value)) in entries.iter().enumerate() {
                start_item(out, position);
                write_yaml(key, out, indent, radix);
                match value {
                    Value::Array(_) | Value::Map(_) => _ = write!(out, ":\n{:1$}", "", indent + 2),
                    _ => out.push_str(": "),
                }
                write_yaml(value, out, indent + 2, radix);
            }
        }
        Value::Nil => out.push_str("!nil ''"),
        _ if let Some(text) = value.as_str() => write_yaml_text(out, text),
        _ if let Some(number) = value.as_u64().filter(|_| radix == Radix::Hexadecimal) => {
            _ = write!(out, "{number:#x}")
        }
        _ => _ = write!(out, "{value}"),
    }
}

fn write_yaml_text(out: &mut String, text: &str) {
    let is_word = |character: char| {
        character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '-' | '*')
    };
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::elf::message_pack;

    fn sample() -> Value {
        let mut root = Value::Nil;
        *root.entry("offset") = (-200).into();
        let item = root.entry("list").first();
        *item.entry("name") = "12: a".into();
        *item.entry(300) = true.into();
        root
    }

    #[test]
    fn bytes_read_back_and_damage_is_refused() {
        let bytes = message_pack(&sample());
        assert_eq!(read(&bytes), Some(sample()));
        assert!((0..bytes.len()).all(|length| read(&bytes[..length]).is_none()));
        let nested = |depth| [vec![0x91; depth], vec![1]].concat();
        assert!(read(&nested(31)).is_some());
        assert_eq!(read(&nested(100_000)), None);
        assert_eq!(read(&[0xdd, 0xff, 0xff, 0xff, 0xff]), None);
        assert_eq!(read(&message_pack(&Value::F32(1.0))), None);
    }

    #[test]
    fn keys_are_sorted_and_the_last_of_two_counts() {
        let map = |entries: &[(u8, u8)]| {
            Value::Map(entries.iter().map(|&(key, value)| (key.into(), value.into())).collect())
        };
        assert_eq!(
            read(&message_pack(&map(&[(2, 0), (1, 1), (2, 2)]))),
            Some(map(&[(1, 1), (2, 2)]))
        );
    }

    #[test]
    fn yaml_keeps_text_as_text() {
        let mut text = String::new();
        write_yaml(&sample(), &mut text, 0, Radix::Hexadecimal);
        assert_eq!(text, "list:\n  - 0x12c: true\n    name: !str \"12\\x3a\\x20a\"\noffset: -200");
    }
}
