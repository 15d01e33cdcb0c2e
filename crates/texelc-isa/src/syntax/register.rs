//! Register names.

use super::cursor::{Cursor, Result, is_in_word};
use super::text::push_decimal;
use crate::{Operand, OperandKind, Special};

/// The names in the order of [`Special`], and of the pair that each starts.
#[rustfmt::skip]
const SPECIALS: [(&str, &str); Special::ALL.len()] = [
    ("vcc_lo", "vcc"), ("vcc_hi", ""), ("exec_lo", "exec"), ("exec_hi", ""),
    ("flat_scratch_lo", "flat_scratch"), ("flat_scratch_hi", ""),
    ("xnack_mask_lo", "xnack_mask"), ("xnack_mask_hi", ""),
    ("tba_lo", "tba"), ("tba_hi", ""), ("tma_lo", "tma"), ("tma_hi", ""),
    ("m0", ""), ("null", ""), ("src_scc", ""), ("src_vccz", ""), ("src_execz", ""),
    ("src_shared_base", ""), ("src_shared_limit", ""),
    ("src_private_base", ""), ("src_private_limit", ""),
    ("src_pops_exiting_wave_id", ""), ("src_lds_direct", ""),
];

/// Whether an operand that starts with `name` is, on any GPU, something other than a symbol.
pub(crate) fn is_operand_word(name: &str) -> bool {
    let word = name.split(['.', '$', '@']).next().unwrap_or(name);
    let is_special = |&(single, pair): &(&str, &str)| {
        word == single || Some(word) == single.strip_prefix("src_") || word == pair
    };
    let stem = word.trim_end_matches(|character: char| character.is_ascii_digit());
    stem != word && matches!(stem, "v" | "s" | "a" | "acc" | "ttmp")
        || matches!(word, "off" | "abs" | "neg" | "sext" | "lit" | "pc")
        || !word.is_empty() && SPECIALS.iter().any(is_special)
}

/// Prints a register without its modifiers, or `off` for anything else.
#[inline]
pub fn print(operand: Operand, out: &mut String) {
    match operand.kind {
        OperandKind::Vgpr => out.push('v'),
        OperandKind::Sgpr => out.push('s'),
        OperandKind::Agpr => out.push('a'),
        OperandKind::Ttmp => out.push_str("ttmp"),
        OperandKind::Special => {
            let (single, pair) = SPECIALS.get(operand.value as usize).unwrap_or(&("off", ""));
            return out.push_str(if operand.dwords == 2 && !pair.is_empty() {
                pair
            } else {
                single
            });
        }
        _ => return out.push_str("off"),
    }
    if operand.dwords <= 1 {
        return push_decimal(operand.value, out);
    }
    out.push('[');
    push_decimal(operand.value, out);
    out.push(':');
    push_decimal(operand.value.wrapping_add(u32::from(operand.dwords) - 1), out);
    out.push(']');
}

impl Cursor<'_> {
    /// The register or range that comes next, if one does. The encoder decides whether the GPU
    /// has it.
    #[inline]
    pub fn register(&mut self) -> Result<Option<Operand>> {
        let start = self.start();
        let (kind, mut end) = match self.byte_at(start) {
            b'v' => (OperandKind::Vgpr, start + 1),
            b's' => (OperandKind::Sgpr, start + 1),
            b'a' if self.text[start..].starts_with("acc") => (OperandKind::Agpr, start + 3),
            b'a' => (OperandKind::Agpr, start + 1),
            b't' if self.text[start..].starts_with("ttmp") => (OperandKind::Ttmp, start + 4),
            b'b'..=b'z' => return Ok(self.special()),
            _ => return Ok(None),
        };
        if self.byte_at(end) == b'[' {
            self.at = end + 1;
            return self.range(kind, start).map(Some);
        }
        let (digits, mut index) = (end, 0u32);
        while let digit @ b'0'..=b'9' = self.byte_at(end) {
            index = index.saturating_mul(10).saturating_add((digit - b'0').into());
            end += 1;
        }
        if end == digits || is_in_word(self.byte_at(end)) {
            return Ok(self.special());
        }
        self.at = end;
        Ok(Some(Operand::of(kind, index, 1)))
    }

    /// Reads `before` and a name such as `v12` or `s3`, if a comma or the end follows it.
    #[inline(always)]
    pub(super) fn single_register_after<const N: usize>(
        &mut self,
        before: &[u8; N],
    ) -> Option<Operand> {
        let rest = self.text.as_bytes().get(self.at..)?.strip_prefix(before)?;
        let (kind, rest) = match rest {
            [b'v', rest @ ..] => (OperandKind::Vgpr, rest),
            [b's', rest @ ..] => (OperandKind::Sgpr, rest),
            _ => return None,
        };
        let (mut index, mut digits) = (0, 0);
        while let Some(&digit @ b'0'..=b'9') = rest.get(digits).filter(|_| digits < 3) {
            (index, digits) = (index * 10 + u32::from(digit - b'0'), digits + 1);
        }
        (digits > 0 && matches!(rest.get(digits), None | Some(b','))).then(|| {
            self.at += N + 1 + digits;
            Operand::of(kind, index, 1)
        })
    }

    /// The rest of `v[4:7]` or `v[4]`.
    fn range(&mut self, kind: OperandKind, start: usize) -> Result<Operand> {
        let first = self.unsigned(255, "a register's number")?;
        let last = if self.eat(b':') { self.unsigned(255, "a register's number")? } else { first };
        self.expect(b']')?;
        match last.checked_sub(first) {
            Some(more @ ..32) => Ok(Operand::of(kind, first, more as u8 + 1)),
            Some(_) => self.fail(start, "a range has at most 32 registers"),
            None => self.fail(start, "a range goes from its lowest register to its highest"),
        }
    }

    fn special(&mut self) -> Option<Operand> {
        let word = self.peek_word();
        let common = match word {
            "vcc" => Some(Operand::VCC),
            "exec" => Some(Operand::EXEC),
            "off" => return None,
            _ => None,
        };
        let found = common.or_else(|| {
            Special::ALL.iter().zip(&SPECIALS).find_map(|(&register, &(single, pair))| {
                let is_single = word == single || Some(word) == single.strip_prefix("src_");
                (is_single || word == pair)
                    .then(|| Operand::special(register, 2 - u8::from(is_single)))
            })
        })?;
        self.at += word.len();
        Some(found)
    }

    /// A register, also as a list of consecutive ones such as `[s4, s5]`, or `off`.
    #[inline]
    pub fn register_or_off(&mut self) -> Result<Operand> {
        match self.register()? {
            Some(register) => Ok(register),
            None if self.eat_word("off") => Ok(Operand::NONE),
            None if self.peek() == b'[' => self.register_list(),
            None => self.expected("a register"),
        }
    }

    pub(super) fn register_list(&mut self) -> Result<Operand> {
        self.expect(b'[')?;
        let Some(mut all) = self.register()? else { return self.expected("a register") };
        while self.eat(b',') {
            let start = self.start();
            let next = Operand::of(all.kind, all.value.saturating_add(all.dwords.into()), 1);
            if self.register()? != Some(next) || all.dwords == 32 {
                return self.fail(start, "the registers of a list must be consecutive");
            }
            all.dwords += 1;
        }
        self.expect(b']').map(|()| all)
    }
}
