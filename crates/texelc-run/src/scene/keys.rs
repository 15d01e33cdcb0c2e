//! Typed access to TOML values, with errors that name the key and point at its line.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use texelc::Diagnostic;
use texelc_isa::suggest::closest;
use toml::Spanned;
use toml::de::DeValue;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A value, and where it stands.
#[derive(Clone)]
pub struct Item<'a> {
    text: &'a str,
    /// The dotted key.
    path: String,
    span: Range<usize>,
    pub value: &'a DeValue<'a>,
}

impl<'a> Item<'a> {
    pub fn root(text: &'a str, value: &'a DeValue<'a>) -> Self {
        Item { text, path: String::new(), span: 0..0, value }
    }

    fn child(&self, path: String, value: &'a Spanned<DeValue<'a>>) -> Self {
        Item { text: self.text, path, span: value.span(), value: value.get_ref() }
    }

    /// An error that reads "`key` predicate".
    pub fn error(&self, predicate: impl Display) -> Diagnostic {
        let subject = if self.path.is_empty() {
            "the scene".into()
        } else {
            format!("`{}`", self.path.escape_debug())
        };
        Diagnostic::error(format!("{subject} {predicate}")).at(self.text, self.span.clone())
    }

    /// A table's keys and values, in the order of the file.
    pub fn entries(&self) -> Result<Vec<(&'a str, Item<'a>)>> {
        let DeValue::Table(table) = self.value else { return Err(self.error("must be a table")) };
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let dot = if self.path.is_empty() { "" } else { "." };
        let entry = |(key, value): (&'a Spanned<std::borrow::Cow<'a, str>>, _)| {
            let key: &str = key.get_ref();
            (key, self.child(format!("{}{dot}{key}", self.path), value))
        };
        Ok(entries.into_iter().map(entry).collect())
    }

    /// A table that may hold only the `known` keys.
    pub fn table(&self, known: &[&'static str]) -> Result<Table<'a>> {
        let entries = self.entries()?;
        match entries.iter().find(|(key, _)| !known.contains(key)) {
            Some((key, item)) => {
                Err(item.error("is not a known key").with_help(advice(key, known)))
            }
            None => Ok(Table { item: self.clone(), entries }),
        }
    }

    pub fn list(&self, lengths: RangeInclusive<usize>) -> Result<Vec<Item<'a>>> {
        match (self.value, lengths.start(), lengths.end()) {
            (DeValue::Array(array), ..) if lengths.contains(&array.len()) => Ok(array
                .iter()
                .enumerate()
                .map(|(at, value)| self.child(format!("{}[{at}]", self.path), value))
                .collect()),
            (_, least, most) if least == most => {
                Err(self.error(format!("must be a list of {least} values")))
            }
            (_, least, most) => {
                Err(self.error(format!("must be a list of {least} to {most} values")))
            }
        }
    }

    /// A list of exactly `N` values.
    pub fn array<T: Default + Copy, const N: usize>(
        &self,
        read: impl Fn(&Item<'a>) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut values = [T::default(); N];
        for (value, item) in values.iter_mut().zip(self.list(N..=N)?) {
            *value = read(&item)?;
        }
        Ok(values)
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.error("must be text in quotes"))
    }

    pub fn flag(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.error("must be true or false"))
    }

    pub fn as_integer(&self) -> Option<i64> {
        self.value
            .as_integer()
            .and_then(|integer| i64::from_str_radix(integer.as_str(), integer.radix()).ok())
    }

    fn as_float(&self) -> Option<f32> {
        self.value.as_float().and_then(|float| float.as_str().parse().ok())
    }

    pub fn count(&self, range: RangeInclusive<u32>) -> Result<u32> {
        let value = self
            .as_integer()
            .and_then(|value| u32::try_from(value).ok())
            .filter(|value| range.contains(value));
        value.ok_or_else(|| {
            self.error(format!("must be a whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// A count that is a power of two.
    pub fn power_of_two(&self, most: u32) -> Result<u32> {
        Some(self.count(1..=most)?)
            .filter(|count| count.is_power_of_two())
            .ok_or_else(|| self.error("must be a power of two"))
    }

    pub fn number(&self, range: RangeInclusive<f32>) -> Result<f32> {
        let value = self
            .as_float()
            .or(self.as_integer().map(|value| value as f32))
            .filter(|value| range.contains(value));
        value.ok_or_else(|| {
            self.error(format!("must be a number from {:?} to {:?}", range.start(), range.end()))
        })
    }

    /// The bits of a float, or a signed or unsigned 32-bit integer.
    pub fn word(&self) -> Result<u32> {
        let integer =
            self.as_integer().filter(|value| (i32::MIN.into()..=u32::MAX.into()).contains(value));
        let word = integer.map(|value| value as u32).or(self.as_float().map(f32::to_bits));
        word.ok_or_else(|| self.error("must be a float or a 32-bit integer"))
    }

    /// The position of the value among `names`.
    pub fn choice(&self, names: &[&str]) -> Result<usize> {
        let text = self.text()?;
        let position = names.iter().position(|name| name.eq_ignore_ascii_case(text));
        position
            .ok_or_else(|| self.error(format!("cannot be {text:?}")).with_help(advice(text, names)))
    }
}

pub fn advice(word: &str, known: &[&str]) -> String {
    match closest(word, known.iter().copied()) {
        Some(near) => format!("did you mean {near}?"),
        None if known.is_empty() => String::new(),
        None => format!("the choices are {}", known.join(", ")),
    }
}

pub struct Table<'a> {
    pub item: Item<'a>,
    entries: Vec<(&'a str, Item<'a>)>,
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<&Item<'a>> {
        self.entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    pub fn need(&self, key: &str) -> Result<&Item<'a>> {
        self.get(key).ok_or_else(|| self.item.error(format!("needs the key `{key}`")))
    }

    pub fn or<T>(
        &self,
        key: &str,
        default: T,
        read: impl FnOnce(&Item<'a>) -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or(Ok(default), read)
    }
}
