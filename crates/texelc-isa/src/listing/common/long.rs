//! The short cut for the long form, with `neg` and `abs` but no literal.

use super::{Common, FIRST_CONSTANT, Known, Padded, is_common, learn_operand, probe};
use crate::codec::{FIRST_VGPR, LongFields};
use crate::{Opcode, Target};

/// The codes up to that of VCC, which can both be read and written.
const MASKS: usize = 107;

#[derive(Clone, Copy)]
struct Pattern {
    mnemonic: Padded<28>,
    compares: bool,
    /// Its third source is a lane mask.
    selects: bool,
    /// Without the lane mask.
    sources: u8,
    /// A bit for each source that takes `neg` and `abs`.
    floats: u8,
}

pub(super) struct Tables {
    patterns: Vec<Known<Pattern>>,
    masks: [Known<Padded<12>>; MASKS],
}

impl Tables {
    pub fn new() -> Self {
        Self { patterns: vec![Known::NotYet; LongFields::OPCODES], masks: [Known::NotYet; MASKS] }
    }
}

impl Common {
    /// Appends the instruction that two dwords hold, if it is common.
    #[inline]
    pub fn print_long(&mut self, bits: u64, out: &mut Vec<u8>) -> Option<()> {
        let (fields, target) = (LongFields::of(bits, self.target)?, self.target);
        let pattern = *self.long.patterns[fields.opcode].get(|| learn_pattern(fields, target))?;
        let (sources, rest) = fields.sources.split_at(pattern.sources.into());
        let (mut scalars, mut may_have_signs) = (u32::from(pattern.selects), 0);
        for (at, &code) in sources.iter().enumerate() {
            scalars += u32::from(code < FIRST_CONSTANT);
            may_have_signs |= u32::from(!(FIRST_CONSTANT..FIRST_VGPR).contains(&code)) << at;
        }
        let is_plain = scalars <= 1
            && (fields.neg | fields.abs) & !(may_have_signs & u32::from(pattern.floats)) == 0
            && (pattern.selects || rest.iter().all(|&code| code == 0));
        is_plain.then_some(())?;

        let mask = if pattern.compares || pattern.selects {
            let code = if pattern.compares { fields.result } else { fields.sources[2] };
            Some(*self.long.masks.get_mut(code as usize)?.get(|| learn_mask(code, target))?)
        } else {
            None
        };
        let mut operand =
            |code: u32| self.operands[code as usize].get(|| learn_operand(code, target)).copied();
        let result = operand(FIRST_VGPR + fields.result)?;
        let mut texts = [result; 3];
        for (text, &code) in texts.iter_mut().zip(sources) {
            *text = operand(code)?;
        }

        pattern.mnemonic.append_to(out);
        match mask.filter(|_| pattern.compares) {
            Some(mask) => mask.append_to(out),
            None => result.append_to(out),
        }
        for (at, text) in texts[..sources.len()].iter().enumerate() {
            let bar = (fields.abs >> at & 1 != 0).then_some(b'|');
            out.extend_from_slice(b", ");
            out.extend((fields.neg >> at & 1 != 0).then_some(b'-'));
            out.extend(bar);
            text.append_to(out);
            out.extend(bar);
        }
        if let Some(mask) = mask.filter(|_| pattern.selects) {
            out.extend_from_slice(b", ");
            mask.append_to(out);
        }
        Some(())
    }
}

#[cold]
fn learn_pattern(fields: LongFields, target: Target) -> Option<Pattern> {
    // Code 0 is `s0`, which every source may be, as may a lane mask.
    let bare = LongFields { result: 0, sources: [0; 3], neg: 0, abs: 0, ..fields };
    let opcode = crate::decode(&bare.bits(target).to_le_bytes(), target).ok()?.0.opcode;
    is_common(opcode).then_some(())?;
    let selects = opcode == Opcode::v_cndmask_b32;
    let count = opcode.src_types().len() - usize::from(selects);
    let sources = std::array::from_fn(|at| if at < count { FIRST_VGPR } else { 0 });
    let (_, text) = probe(&LongFields { sources, ..bare }.bits(target).to_le_bytes(), target)?;
    // Some compares write only exec.
    (text.matches(',').count() == opcode.src_types().len()).then_some(())?;
    Some(Pattern {
        mnemonic: Padded::new(&text[..=text.find(' ')?])?,
        compares: opcode.is_compare(),
        selects,
        sources: count as u8,
        floats: (0..count).map(|at| u8::from(opcode.takes_float_modifiers(at)) << at).sum(),
    })
}

#[cold]
fn learn_mask(code: u32, target: Target) -> Option<Padded<12>> {
    let opcode = Opcode::v_cndmask_b32.number(target)? as usize;
    let sources = [FIRST_VGPR, FIRST_VGPR, code];
    let select = LongFields { opcode, result: 0, sources, neg: 0, abs: 0 };
    Padded::new(probe(&select.bits(target).to_le_bytes(), target)?.1.rsplit_once(' ')?.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Gpu;

    #[test]
    fn the_short_cut_prints_what_the_general_way_does() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(7), 0);
        let targets = Gpu::all().map(Target::new);
        for target in
            targets.flat_map(|target| [32, 64].map(|size| target.with_wave_size(size))).flatten()
        {
            let mut common = Common::new(target);
            for opcode in (0..LongFields::OPCODES).cycle().take(30 * LongFields::OPCODES) {
                let count = random.usize(1..=3);
                let sources =
                    std::array::from_fn(|at| if at < count { random.u32(..512) } else { 0 });
                let [neg, abs] = [(); 2].map(|()| random.u32(..24).saturating_sub(16));
                let fields = LongFields { opcode, result: random.u32(..256), sources, neg, abs };
                let bits = fields.bits(target) ^ 1u64.checked_shl(random.u32(..256)).unwrap_or(0);
                let mut quick = Vec::new();
                if common.print_long(bits, &mut quick).is_none() {
                    assert_eq!(quick, []);
                    continue;
                }
                let general = probe(&bits.to_le_bytes(), target).map(|(_, text)| text);
                assert_eq!(String::from_utf8(quick).ok(), general, "{}", target.gpu());
                taken += 1;
            }
        }
        assert!(taken > 20_000, "{taken}");
    }
}
