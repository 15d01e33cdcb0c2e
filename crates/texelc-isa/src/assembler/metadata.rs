//! PAL's and HSA's metadata: turns the YAML that compilers write (block maps and lists, one-line `[ ]`
//! lists, plain and quoted scalars) into the MessagePack of the ELF note.

use rmpv::Value;

use super::source::{Statement, name_of, next_line};
use super::{Outcome, fail};
use crate::expr::name_length;

const MAX_DEPTH: usize = 32;

/// A line, or what follows a list's dash on it.
#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    content: Statement<'a>,
}

impl Line<'_> {
    fn is_item(&self) -> bool {
        self.content.text == "-" || self.content.text.starts_with("- ")
    }
}

/// Converts `source[start..]`.
pub(super) fn to_message_pack(source: &str, mut start: usize) -> Outcome<Vec<u8>> {
    let mut lines = Vec::new();
    while let (at, Some(line)) = (start, next_line(source, &mut start)) {
        let (indent, text) = (line.len() - line.trim_start().len(), line.trim());
        if !matches!(text, "" | "---" | "...") && !text.starts_with(['#', ';']) {
            lines.push(Line { indent, content: Statement { text, start: at + indent } });
        }
    }
    lines.reverse();
    let document = block(&mut lines, 0)?;
    match lines.last() {
        Some(line) => fail(line.content.span(), "this line is not indented like any above it"),
        None => Ok(crate::elf::message_pack(&document)),
    }
}

/// Converts the map, list or scalar that starts at the next line. `lines` is in reverse order.
fn block(lines: &mut Vec<Line>, depth: usize) -> Outcome<Value> {
    let Some(&first) = lines.last() else { return Ok(Value::Map(Vec::new())) };
    if depth == MAX_DEPTH {
        return fail(
            first.content.span(),
            format!("the metadata nests more than {MAX_DEPTH} deep"),
        );
    }
    if !first.is_item() && key_length(first.content.text).is_none() {
        lines.pop();
        return value(first.content);
    }
    let (mut keys, mut members) = (Vec::new(), Vec::new());
    while let Some(mut line) =
        lines.pop_if(|line| line.indent == first.indent && line.is_item() == first.is_item())
    {
        let start = line.content.start;
        if first.is_item() {
            line.content.take(1);
        } else {
            let Some(length) = key_length(line.content.text) else {
                return line.content.expected("`key: value`");
            };
            keys.push(key(line.content.take(length).text.trim_end()));
            line.content.eat(':');
        }
        let nested = |next: &Line| {
            next.indent > line.indent
                || next.indent == line.indent && next.is_item() && !first.is_item()
        };
        members.push(if line.content.text.is_empty() && lines.last().is_some_and(nested) {
            block(lines, depth + 1)?
        } else if first.is_item() {
            lines.push(Line {
                indent: line.indent + line.content.start - start,
                content: line.content,
            });
            block(lines, depth + 1)?
        } else {
            value(line.content)?
        });
    }
    Ok(if first.is_item() {
        Value::Array(members)
    } else {
        Value::Map(keys.into_iter().zip(members).collect())
    })
}

/// Where the colon after a map's key stands.
fn key_length(text: &str) -> Option<usize> {
    let quoted = match text.as_bytes().first()? {
        b'"' => name_length(text),
        b'\'' => text[1..].find('\'')? + 2,
        _ => 0,
    };
    let rest = &text[quoted..];
    rest.find(": ").or(rest.strip_suffix(':').map(str::len)).map(|at| quoted + at)
}

/// A register is written as `'0x2e12 (COMPUTE_PGM_RSRC1)'` and stored as its number.
fn key(text: &str) -> Value {
    let register = text.trim_start_matches(['\'', '"']).split_once(" (").map(|(number, _)| number);
    scalar(register.filter(|number| unsigned(number).is_some()).unwrap_or(text))
}

fn value(content: Statement) -> Outcome<Value> {
    let text = content.text;
    if text == "{}" {
        Ok(Value::Map(Vec::new()))
    } else if let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'))
        && !inside.contains(['[', '{', '"', '\''])
    {
        Ok(inside.split(',').map(str::trim).filter(|item| !item.is_empty()).map(scalar).collect())
    } else if text.starts_with(['[', '{', '&', '*', '|', '>']) {
        fail(
            content.span(),
            "this YAML form is not supported; write one `key: value` or `- item` to a line",
        )
    } else {
        Ok(scalar(text))
    }
}

fn unsigned(text: &str) -> Option<u64> {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
        .ok()
}

fn scalar(text: &str) -> Value {
    let tagged = text.strip_prefix("!str ");
    let quoted = |text: &str| match text.as_bytes() {
        [b'\'', .., b'\''] => Some(text[1..text.len() - 1].replace("''", "'")),
        [b'"', ..] if name_length(text) == text.len() => Some(name_of(text).into_owned()),
        _ => None,
    };
    let plain = text.split(" #").next().unwrap_or(text).trim_end();
    if let Some(string) = quoted(tagged.unwrap_or(text)).or(tagged.map(str::to_owned)) {
        string.into()
    } else if let Some(number) = unsigned(plain) {
        number.into()
    } else if let Ok(number) = plain.parse::<i64>() {
        number.into()
    } else {
        plain.parse::<bool>().map_or_else(|_| plain.into(), Value::from)
    }
}
