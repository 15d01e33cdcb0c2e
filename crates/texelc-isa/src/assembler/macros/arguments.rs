//! A macro's parameters, the arguments of a call, and putting the one for the other.

use crate::assembler::source::Statement;
use crate::assembler::{Assembler, Outcome, fail};
use crate::expr::name_length;

const MAX_PARAMETERS: usize = 256;
/// A blank beside one of these does not end an argument.
const OPERATORS: &[char] = &['+', '-', '~', '/', '*', '=', '|', '^', '&', '!', '<', '>'];

pub(super) struct Parameter {
    name: String,
    default: String,
    is_required: bool,
    takes_rest: bool,
}

impl Parameter {
    pub fn plain(name: &str) -> Self {
        Self { name: name.into(), default: String::new(), is_required: false, takes_rest: false }
    }
}

/// Reads what follows a macro's name in its definition, such as `a, b=1, c:req, d:vararg`.
pub(super) fn parameters(rest: &mut Statement) -> Outcome<Vec<Parameter>> {
    let mut list: Vec<Parameter> = Vec::new();
    rest.eat(',');
    while !rest.text.is_empty() {
        let name = rest.expect_name()?;
        if list.iter().any(|other| other.name == name.text) {
            return fail(name.span(), format!("two parameters are called {}", name.text));
        } else if list.last().is_some_and(|last| last.takes_rest) {
            return fail(name.span(), "a `vararg` parameter must be the last");
        } else if list.len() == MAX_PARAMETERS {
            return fail(name.span(), format!("a macro may have {MAX_PARAMETERS} parameters"));
        }
        let parameter = list.push_mut(Parameter::plain(name.text));
        if rest.eat(':') {
            match rest.expect_name()? {
                Statement { text: "req", .. } => parameter.is_required = true,
                Statement { text: "vararg", .. } => parameter.takes_rest = true,
                other => return other.expected("`req` or `vararg`"),
            }
        }
        if rest.eat('=') {
            parameter.default = argument(rest, None)?;
        }
        rest.eat(',');
    }
    Ok(list)
}

/// Takes one argument. It ends at a comma or a blank outside parentheses, and loses its quotes.
/// Under `.altmacro` there is an `evaluator`, and `%expression` and `<text>` are arguments too.
fn argument(rest: &mut Statement, evaluator: Option<&Assembler>) -> Outcome<String> {
    if let Some(assembler) = evaluator {
        if rest.eat('%') {
            return assembler.number(rest).map(|(number, _)| number.to_string());
        } else if let Some(text) = angle_string(rest) {
            return Ok(text);
        }
    }
    let (mut value, mut text, mut depth) = (String::new(), rest.text, 0usize);
    while let Some(next) = text.chars().next() {
        let mut after = &text[next.len_utf8()..];
        match next {
            ',' if depth == 0 => break,
            ' ' | '\t' if depth == 0 => {
                after = after.trim_ascii_start();
                if !after.starts_with(OPERATORS) {
                    break;
                }
            }
            '"' if let length @ 2.. = name_length(text) => {
                value.push_str(&text[1..length - 1]);
                after = &text[length..];
            }
            _ => {
                value.push(next);
                match next {
                    '(' => depth += 1,
                    ')' => depth = depth.saturating_sub(1),
                    _ if depth == 0 && OPERATORS.contains(&next) => {
                        after = after.trim_ascii_start()
                    }
                    _ => {}
                }
            }
        }
        text = after;
    }
    let taken = rest.take(rest.text.len() - text.len());
    if depth > 0 { fail(taken.span(), "a `(` in this argument is not closed") } else { Ok(value) }
}

/// Takes `<text>`, in which `!` makes the next character plain.
fn angle_string(rest: &mut Statement) -> Option<String> {
    let (mut value, mut characters) = (String::new(), rest.text.strip_prefix('<')?.chars());
    loop {
        match characters.next()? {
            '>' => break,
            '!' => value.push(characters.next()?),
            plain => value.push(plain),
        }
    }
    rest.take(rest.text.len() - characters.as_str().len());
    Some(value)
}

/// The values of `.irp`.
pub(super) fn list(rest: &mut Statement, evaluator: Option<&Assembler>) -> Outcome<Vec<String>> {
    let mut values = Vec::new();
    while !rest.text.is_empty() {
        values.push(argument(rest, evaluator)?);
        rest.eat(',');
    }
    while values.pop_if(|last| last.is_empty()).is_some() {}
    Ok(values)
}

/// A value for each parameter of the macro `name`, from the rest of a call.
pub(super) fn bind(
    name: Statement,
    mut rest: Statement,
    parameters: &[Parameter],
    evaluator: Option<&Assembler>,
) -> Outcome<Vec<String>> {
    let (mut values, mut position, mut has_named) =
        (vec![String::new(); parameters.len()], 0, false);
    while !rest.text.is_empty() {
        let mut after = rest;
        let key = after.name().filter(|_| !after.text.starts_with("==") && after.eat('='));
        let index = match key {
            Some(key) => {
                (rest, has_named) = (after, true);
                let Some(index) = parameters.iter().position(|each| each.name == key.text) else {
                    let message = format!("the macro {} has no parameter {}", name.text, key.text);
                    return fail(key.span(), message);
                };
                index
            }
            None if has_named => return rest.expected("NAME=VALUE, as in the argument before"),
            None if position == parameters.len() => {
                let advice = "an argument with blanks or commas needs quotes";
                let message =
                    format!("the macro {} takes {position} arguments; {advice}", name.text);
                return fail(rest.span(), message);
            }
            None => position,
        };
        values[index] = match parameters[index].takes_rest {
            true => rest.take(rest.text.len()).text.to_owned(),
            false => argument(&mut rest, evaluator)?,
        };
        position += 1;
        rest.eat(',');
    }
    for (value, parameter) in values.iter_mut().zip(parameters).filter(|pair| pair.0.is_empty()) {
        if parameter.is_required {
            return fail(name.span(), format!("the macro {} needs {}", name.text, parameter.name));
        }
        value.clone_from(&parameter.default);
    }
    Ok(values)
}

pub(super) struct Substitution<'a> {
    pub parameters: &'a [Parameter],
    pub values: &'a [String],
    /// For `\@`.
    pub all_calls: Option<u64>,
    /// For `\+`.
    pub own_calls: u64,
    /// Whether a parameter needs no backslash, and `&` may end it.
    pub is_alternate: bool,
}

impl Substitution<'_> {
    /// It stops early once the result is longer than `room`.
    pub fn apply(&self, mut body: &str, room: usize) -> String {
        let mut out = String::with_capacity(body.len());
        while let Some(first) = body.chars().next().filter(|_| out.len() <= room) {
            let is_marked = first == '\\';
            let rest = &body[usize::from(is_marked)..];
            let name = if rest.starts_with('"') { "" } else { &rest[..name_length(rest)] };
            let mut values = self.parameters.iter().zip(self.values);
            let may_be_parameter = (is_marked || self.is_alternate) && !name.is_empty();
            let value = may_be_parameter.then(|| values.find(|pair| pair.0.name == name)).flatten();
            let number = match rest.chars().next() {
                Some('@') => self.all_calls,
                Some('+') => Some(self.own_calls),
                _ => None,
            };
            body = if let Some((_, value)) = value {
                out.push_str(value);
                let after = &rest[name.len()..];
                after.strip_prefix('&').filter(|_| self.is_alternate).unwrap_or(after)
            } else if let Some(number) = number.filter(|_| is_marked) {
                out.push_str(&number.to_string());
                &rest[1..]
            } else if let Some(after) = body.strip_prefix("\\()") {
                after
            } else {
                let length = (usize::from(is_marked) + name.len()).max(first.len_utf8());
                out.push_str(&body[..length]);
                &body[length..]
            };
        }
        out
    }
}
