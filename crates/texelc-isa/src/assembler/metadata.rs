//! PAL's metadata: turns the YAML that compilers write (block maps and lists, one-line `[ ]`
//! lists, plain and quoted scalars) into the MessagePack of the ELF note.

use rmp::encode::{self, ByteBuf};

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
    let mut bytes = ByteBuf::new();
    block(&mut lines, 0, &mut bytes)?;
    match lines.last() {
        Some(line) => fail(line.content.span(), "this line is not indented like any above it"),
        None => Ok(bytes.into_vec()),
    }
}

/// Converts the map, list or scalar that starts at the next line. `lines` is in reverse order.
fn block(lines: &mut Vec<Line>, depth: usize, out: &mut ByteBuf) -> Outcome {
    let Some(&first) = lines.last() else { return value(Statement { text: "{}", start: 0 }, out) };
    if depth == MAX_DEPTH {
        return fail(
            first.content.span(),
            format!("the metadata nests more than {MAX_DEPTH} deep"),
        );
    }
    if !first.is_item() && key_length(first.content.text).is_none() {
        lines.pop();
        return value(first.content, out);
    }
    let (mut count, mut members) = (0, ByteBuf::new());
    while let Some(mut line) =
        lines.pop_if(|line| line.indent == first.indent && line.is_item() == first.is_item())
    {
        count += 1;
        let start = line.content.start;
        if first.is_item() {
            line.content.take(1);
        } else {
            let Some(length) = key_length(line.content.text) else {
                return line.content.expected("`key: value`");
            };
            key(line.content.take(length).text.trim_end(), &mut members);
            line.content.eat(':');
        }
        let nested = |next: &Line| {
            next.indent > line.indent
                || next.indent == line.indent && next.is_item() && !first.is_item()
        };
        if line.content.text.is_empty() && lines.last().is_some_and(nested) {
            block(lines, depth + 1, &mut members)?;
        } else if first.is_item() {
            lines.push(Line {
                indent: line.indent + line.content.start - start,
                content: line.content,
            });
            block(lines, depth + 1, &mut members)?;
        } else {
            value(line.content, &mut members)?;
        }
    }
    let Ok(_) = if first.is_item() {
        encode::write_array_len(out, count)
    } else {
        encode::write_map_len(out, count)
    }
    .map_err(infallible);
    out.as_mut_vec().extend(members.as_slice());
    Ok(())
}

/// Writing to a buffer cannot fail.
fn infallible(
    error: encode::ValueWriteError<std::convert::Infallible>,
) -> std::convert::Infallible {
    let (encode::ValueWriteError::InvalidMarkerWrite(never)
    | encode::ValueWriteError::InvalidDataWrite(never)) = error;
    never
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
fn key(text: &str, out: &mut ByteBuf) {
    let register = text.trim_start_matches(['\'', '"']).split_once(" (").map(|(number, _)| number);
    scalar(register.filter(|number| unsigned(number).is_some()).unwrap_or(text), out);
}

fn value(content: Statement, out: &mut ByteBuf) -> Outcome {
    let text = content.text;
    if text == "{}" {
        let Ok(_) = encode::write_map_len(out, 0).map_err(infallible);
    } else if let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'))
        && !inside.contains(['[', '{', '"', '\''])
    {
        let items = inside.split(',').map(str::trim).filter(|item| !item.is_empty());
        let Ok(_) = encode::write_array_len(out, items.clone().count() as u32).map_err(infallible);
        items.for_each(|item| scalar(item, out));
    } else if text.starts_with(['[', '{', '&', '*', '|', '>']) {
        return fail(
            content.span(),
            "this YAML form is not supported; write one `key: value` or `- item` to a line",
        );
    } else {
        scalar(text, out);
    }
    Ok(())
}

fn unsigned(text: &str) -> Option<u64> {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
        .ok()
}

fn scalar(text: &str, out: &mut ByteBuf) {
    let tagged = text.strip_prefix("!str ");
    let quoted = |text: &str| match text.as_bytes() {
        [b'\'', .., b'\''] => Some(text[1..text.len() - 1].replace("''", "'")),
        [b'"', ..] if name_length(text) == text.len() => Some(name_of(text).into_owned()),
        _ => None,
    };
    let plain = text.split(" #").next().unwrap_or(text).trim_end();
    let Ok(()) = if let Some(string) = quoted(tagged.unwrap_or(text)).or(tagged.map(str::to_owned))
    {
        encode::write_str(out, &string)
    } else if let Some(number) = unsigned(plain) {
        encode::write_uint(out, number).map(drop)
    } else if let Ok(number) = plain.parse() {
        encode::write_sint(out, number).map(drop)
    } else if let Ok(truth) = plain.parse() {
        encode::write_bool(out, truth).map_err(encode::ValueWriteError::InvalidMarkerWrite)
    } else {
        encode::write_str(out, plain)
    }
    .map_err(infallible);
}
