//! Integer expressions in assembly, with the GNU assembler's precedence.
//!
//! Nothing is kept of an expression but its place in the text. One that names a symbol which is
//! not known yet gives [`Value::Unknown`], and the assembler evaluates its text again at the end.

use std::ops::Range;

use crate::ParseError;
use crate::elf::RelocationKind;

/// The deepest nesting of parentheses and unary operators.
const MAX_DEPTH: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Number(i64),
    /// An address: `addend` bytes after a symbol. `section` is known if the symbol is a label,
    /// and then gives the label's section and offset.
    Address {
        symbol: u32,
        section: Option<(u32, i64)>,
        addend: i64,
        kind: Option<RelocationKind>,
    },
    /// It depends on a symbol that is defined later.
    Unknown,
}

/// Gives the values of the names in an expression.
pub(crate) trait Symbols {
    /// `name` is as written, with any quotes. `None` makes the name an error.
    fn value(&self, name: &str) -> Option<Value>;
}

/// For a lone instruction, in which no name has a value.
pub(crate) struct NoSymbols;

impl Symbols for NoSymbols {
    fn value(&self, _: &str) -> Option<Value> {
        None
    }
}

/// Evaluates the expression at `text[at..]`, and gives its value and its end.
/// With `term_only` it stops before any binary operator, as between the bars of `|x|`.
pub(crate) fn evaluate(
    text: &str,
    at: usize,
    symbols: &dyn Symbols,
    term_only: bool,
) -> Result<(Value, usize), ParseError> {
    let mut reader = Reader { text, at, symbols, depth: 0 };
    let value = if term_only { reader.term()? } else { reader.binary(1)? };
    Ok((value, reader.at))
}

/// The length of the plain or quoted name at the start of `text`; 0 if there is none.
pub(crate) fn name_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    if bytes.first() == Some(&b'"') {
        let mut at = 1;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'"' => return at + 1,
                b'\n' => break,
                b'\\' => at += 2,
                _ => at += 1,
            }
        }
        return 0;
    }
    bytes.iter().position(|&byte| !IN_NAME[usize::from(byte)]).unwrap_or(bytes.len())
}

static IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        byte += 1;
    }
    table
};

#[rustfmt::skip]
const OPERATORS: [(&str, u8); 19] = [
    ("||", 1), ("&&", 2), ("==", 3), ("!=", 3), ("<>", 3), ("<=", 3), (">=", 3), ("<<", 6), (">>", 6),
    ("<", 3), (">", 3), ("+", 4), ("-", 4), ("|", 5), ("^", 5), ("&", 5), ("*", 6), ("/", 6), ("%", 6),
];

struct Reader<'a> {
    text: &'a str,
    at: usize,
    symbols: &'a dyn Symbols,
    depth: u32,
}

fn error<T>(span: Range<usize>, message: impl Into<String>) -> Result<T, ParseError> {
    Err(ParseError { span, message: message.into() })
}

impl<'a> Reader<'a> {
    /// The text from the next token on. The position stays, so that no blank ends an expression.
    fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start_matches([' ', '\t'])
    }

    fn next_token(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at = self.next_token() + token.len();
        }
        found
    }

    fn binary(&mut self, weakest: u8) -> Result<Value, ParseError> {
        let start = self.next_token();
        let mut left = self.term()?;
        loop {
            let rest = self.rest();
            if !rest.starts_with(['|', '&', '=', '!', '<', '>', '+', '-', '^', '*', '/', '%'])
                || rest.starts_with("//")
            {
                return Ok(left);
            }
            let found = OPERATORS.iter().find(|(token, _)| rest.starts_with(token));
            let Some(&(operator, strength)) = found.filter(|(_, strength)| *strength >= weakest)
            else {
                return Ok(left);
            };
            self.eat(operator);
            let right = self.binary(strength + 1)?;
            left =
                apply(operator, left, right).or_else(|message| error(start..self.at, message))?;
        }
    }

    fn term(&mut self) -> Result<Value, ParseError> {
        self.at = self.next_token();
        if self.depth == MAX_DEPTH {
            return error(
                self.at..self.at + 1,
                format!("the expression nests more than {MAX_DEPTH} deep"),
            );
        }
        self.depth += 1;
        let value = self.unary();
        self.depth -= 1;
        value
    }

    fn unary(&mut self) -> Result<Value, ParseError> {
        let start = self.at;
        let (operator, left) = match self.rest().as_bytes() {
            [b'0'..=b'9', ..] => return self.number(),
            [b'\'', byte, b'\'', ..] => {
                self.at += 3;
                return Ok(Value::Number((*byte).into()));
            }
            [b'(', ..] => {
                self.at += 1;
                let value = self.binary(1)?;
                return self.close().map(|()| value);
            }
            [b'+', ..] => ("+", 0),
            [b'-', ..] => ("-", 0),
            [b'~', ..] => ("^", -1),
            [b'!', ..] => ("!", 0),
            _ => return self.named(),
        };
        self.at += 1;
        let right = self.term()?;
        apply(operator, Value::Number(left), right)
            .or_else(|message| error(start..self.at, message))
    }

    fn close(&mut self) -> Result<(), ParseError> {
        if self.eat(")") {
            Ok(())
        } else {
            error(self.next_token()..self.next_token(), "expected `)`")
        }
    }

    fn number(&mut self) -> Result<Value, ParseError> {
        let word = &self.rest()[..name_length(self.rest())];
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', _, ..] => (&word[2..], 2),
            // `1b` and `1f` name the nearest label `1:` before and after.
            [digits @ .., b'b' | b'f'] if digits.iter().all(u8::is_ascii_digit) => {
                return self.named();
            }
            [digits @ .., b'h' | b'H'] => (&word[..digits.len()], 16),
            [b'0', _, ..] => (word, 8),
            _ => (word, 10),
        };
        let span = self.at..self.at + word.len();
        self.at = span.end;
        match u64::from_str_radix(digits, radix) {
            Ok(value) => Ok(Value::Number(value as i64)),
            Err(_) => error(span, format!("`{word}` is not an integer of at most 64 bits")),
        }
    }

    fn named(&mut self) -> Result<Value, ParseError> {
        let name = &self.rest()[..name_length(self.rest())];
        let span = self.at..self.at + name.len();
        self.at = span.end;
        if name.is_empty() {
            return error(span, "expected a number or an expression");
        }
        if matches!(name, "max" | "or") && self.eat("(") {
            let mut value = self.binary(1)?;
            while self.eat(",") {
                let operator = if name == "or" { "|" } else { name };
                value = apply(operator, value, self.binary(1)?)
                    .or_else(|message| error(span.clone(), message))?;
            }
            return self.close().map(|()| value);
        }
        let Some(mut value) = self.symbols.value(name) else {
            return error(span, format!("`{name}` is not defined"));
        };
        if self.text[self.at..].starts_with('@') {
            let rest = self.rest();
            let suffix =
                rest.split(|c: char| c != '@' && !c.is_ascii_alphanumeric()).next().unwrap_or(rest);
            let span = self.at..self.at + suffix.len();
            self.at = span.end;
            let named = |kind: &RelocationKind| {
                kind.suffix() == suffix || *kind == RelocationKind::Abs64 && suffix == "@abs64"
            };
            let Some(wanted) = RelocationKind::ALL.into_iter().find(named) else {
                return error(
                    span,
                    format!(
                        "unknown relocation `{suffix}`; the usual ones are @abs32@lo, @abs32@hi, @rel32@lo and @rel32@hi"
                    ),
                );
            };
            match (&mut value, wanted) {
                (Value::Address { kind, .. }, _) => *kind = Some(wanted),
                (Value::Number(number), RelocationKind::Abs32Lo) => *number &= 0xffff_ffff,
                (Value::Number(number), RelocationKind::Abs32Hi) => {
                    *number = (*number as u64 >> 32) as i64
                }
                (Value::Number(_), _) => {
                    return error(
                        span,
                        format!("`{name}` is a number, and `{suffix}` needs an address"),
                    );
                }
                (Value::Unknown, _) => {}
            }
        }
        Ok(value)
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Result<Value, &'static str> {
    use Value::{Address, Number, Unknown};
    Ok(match (operator, left, right) {
        (_, Unknown, _) | (_, _, Unknown) => Unknown,
        (_, Number(a), Number(b)) => Number(arithmetic(operator, a, b).ok_or("division by zero")?),
        ("+", Number(_), Address { .. }) => return apply(operator, right, left),
        ("+" | "-", Address { symbol, section, addend, kind }, Number(n)) => Address {
            symbol,
            section,
            addend: addend.wrapping_add(if operator == "+" { n } else { n.wrapping_neg() }),
            kind,
        },
        (
            "-",
            Address { section: Some((one, a)), addend: a_more, kind: None, .. },
            Address { section: Some((other, b)), addend: b_more, kind: None, .. },
        ) if one == other => Number(a.wrapping_add(a_more).wrapping_sub(b.wrapping_add(b_more))),
        _ => {
            return Err(
                "an address is not known until loading: only add a number to it, or subtract a label of the same section",
            );
        }
    })
}

fn arithmetic(operator: &str, a: i64, b: i64) -> Option<i64> {
    // A true comparison is -1, and a true logical operator 1.
    Some(match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" | "%" if b == 0 => return None,
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => (a as u64).wrapping_shr(b as u32) as i64,
        "|" => a | b,
        "&" => a & b,
        "^" => a ^ b,
        "max" => a.max(b),
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "!" => (b == 0).into(),
        "==" => -i64::from(a == b),
        "<" => -i64::from(a < b),
        ">" => -i64::from(a > b),
        "<=" => -i64::from(a <= b),
        ">=" => -i64::from(a >= b),
        _ => -i64::from(a != b),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Result<Value, String> {
        evaluate(text, 0, &NoSymbols, false).map(|(value, _)| value).map_err(|error| error.message)
    }

    #[test]
    fn bit_operators_bind_tighter_than_addition() {
        for (text, wanted) in [
            ("1+2*3", 7),
            ("4 + 4 & 3", 4),
            ("-1>>60", 15),
            ("~0x0f & 0377", 240),
            ("2<3", -1),
            ("max(1, 0b101)", 5),
        ] {
            assert_eq!(value(text), Ok(Value::Number(wanted)), "{text}");
        }
    }

    #[test]
    fn an_expression_ends_before_the_next_operand() {
        assert_eq!(evaluate("x 1 + 2 glc", 1, &NoSymbols, false), Ok((Value::Number(3), 7)));
    }

    #[test]
    fn faults_are_errors() {
        assert_eq!(value("1/0"), Err("division by zero".into()));
        assert!(value(&"(".repeat(100_000)).unwrap_err().contains("nests"));
    }
}
