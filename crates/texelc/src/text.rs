//! Turns files as people bring them into clean text, for every reader of text.

use std::borrow::Cow;

use texelc_ir::FileKind;

use crate::Diagnostic;

/// The largest input accepted, in bytes: 256 MiB.
pub const MAX_INPUT_BYTES: usize = 256 << 20;

/// Refuses an input of more than [`MAX_INPUT_BYTES`].
#[doc(hidden)]
pub fn check_input_size(length: usize) -> Result<(), Diagnostic> {
    if length <= MAX_INPUT_BYTES {
        return Ok(());
    }
    let message = format!("the input is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20);
    Err(Diagnostic::error(message).with_help("split it into smaller files"))
}

/// Decodes UTF-8, UTF-16 or Latin-1. Drops byte-order marks, makes every line ending `\n`, and
/// replaces the typographic spaces of web pages outside quotes. Clean input is borrowed.
#[doc(hidden)]
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, Diagnostic> {
    check_input_size(bytes.len())?;
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8_or_latin1(bytes),
    };
    if memchr::memchr2(0, b'\r', text.as_bytes()).is_none() && text.is_ascii() {
        return Ok(text);
    }
    if let Some(nul) = text.find('\0') {
        if text.matches('\0').nth(text.len() / 32).is_none() && str::from_utf8(bytes).is_ok() {
            let error = Diagnostic::error("expected text, found a NUL byte");
            return Err(error.with_help("remove it").at(&text, nul..nul + 1));
        }
        let kind = FileKind::of_binary(bytes).map_or("binary data", FileKind::name);
        return Err(Diagnostic::error(format!("expected text, found {kind}"))
            .with_help("check that this is the file you meant"));
    }
    Ok(Cow::Owned(tidy(&text)))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, Diagnostic> {
    let (pairs, odd) = bytes.as_chunks();
    match char::decode_utf16(pairs.iter().copied().map(unit)).collect() {
        Ok(text) if odd.is_empty() => Ok(Cow::Owned(text)),
        _ => Err(Diagnostic::error("the input starts as UTF-16 text, but is damaged or cut short")
            .with_help("save it again, as UTF-8")),
    }
}

fn utf8_or_latin1(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    Cow::Owned(text)
}

fn tidy(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut quoted = false;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\r' if characters.peek() == Some(&'\n') => {}
            '\r' | '\n' => {
                quoted = false;
                clean.push('\n');
            }
            '"' => {
                quoted = !quoted;
                clean.push('"');
            }
            _ if quoted || character.is_ascii() => clean.push(character),
            '\u{feff}' | '\u{200b}' | '\u{2060}' => {}
            _ if character.is_whitespace() => clean.push(' '),
            _ => clean.push(character),
        }
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_text() {
        let clean = "ret void ; é\nx\n";
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        let spellings = [
            "\u{feff}ret\u{a0}void ; é\r\nx\r\n".into(),
            "ret\u{202f}vo\u{200b}id ; é\rx\r".into(),
            b"ret\xa0void ; \xe9\nx\n".to_vec(),
            wide("\u{feff}ret void ; é\r\nx\r\n", u16::to_le_bytes),
            wide("\u{feff}ret void ; é\nx\n", u16::to_be_bytes),
            wide(clean, u16::to_le_bytes),
            wide(clean, u16::to_be_bytes),
        ];
        for bytes in spellings {
            assert_eq!(decode_text(&bytes).unwrap(), clean, "{bytes:x?}");
        }
    }

    #[test]
    fn quoted_names_keep_their_spaces() {
        let text = decode_text("@\"a\u{a0}b\"\u{a0}; \"\n\u{a0}".as_bytes()).unwrap();
        assert_eq!(text, "@\"a\u{a0}b\" ; \"\n ");
    }

    #[test]
    fn binary_and_damaged_input_is_named() {
        let message = |bytes: &[u8]| decode_text(bytes).unwrap_err().message;
        assert_eq!(message(b"\x7fELF\x02\0"), "expected text, found an ELF object");
        assert!(message(b"\xff\xfea\0b").contains("UTF-16"));
    }
}
