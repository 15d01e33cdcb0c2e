//! The functions of any compiler's object, and the wave size of their code.

use std::ops::Range;

use texelc_isa::elf::{Object, Place, Stated, SymbolKind};
use texelc_isa::{
    Form, Generation, Inst, Opcode, Operand, OperandKind, OperandType, Special, Target,
};

/// How much code is searched for signs of the wave size, and the lead in signs that ends the search.
const SEARCHED_BYTES: usize = 256 << 10;
const SURE_LEAD: i32 = 8;

/// A run of code in an object.
pub(crate) struct Extent {
    pub name: String,
    pub section: usize,
    pub bytes: Range<usize>,
    /// Its registers in `.AMDGPU.config`, with their values.
    pub config: Vec<[u32; 2]>,
}

impl Extent {
    pub fn code<'a>(&self, object: &'a Object) -> &'a [u8] {
        &object.sections[self.section].data[self.bytes.clone()]
    }
}

/// In the order of the code. A section without functions counts as one.
pub(crate) fn functions(object: &Object) -> Vec<Extent> {
    let mut symbols = vec![Vec::new(); object.sections.len()];
    for symbol in object.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Section) {
        if let Place::Section { section, offset } = symbol.place {
            symbols[section].push((offset as usize, symbol));
        }
    }
    let mut list = Vec::new();
    for (index, (section, mut symbols)) in object.sections.iter().zip(symbols).enumerate() {
        let length = if section.is_code() { section.data.len() } else { continue };
        let extent = |name: &str, bytes| Extent {
            name: name.to_owned(),
            section: index,
            bytes,
            config: Vec::new(),
        };
        let label = symbols.iter().find(|label| label.0 == 0).map(|label| label.1);
        symbols.retain(|(_, symbol)| symbol.kind == SymbolKind::Function);
        symbols.sort_by_key(|(start, symbol)| (*start, symbol.size));
        symbols.dedup_by(|next, last| last.1.size > 0 && next.0 == last.0);
        if symbols.is_empty() && length > 0 {
            list.push(extent(label.map_or(&section.name, |label| &label.name), 0..length));
        }
        for (at, &(start, symbol)) in symbols.iter().enumerate() {
            let limit = symbols.get(at + 1).map_or(length, |next| next.0);
            let size = if symbol.size == 0 { usize::MAX } else { symbol.size as usize };
            list.push(extent(&symbol.name, start..start.saturating_add(size).min(limit)));
        }
    }
    let words =
        object.section(".AMDGPU.config").map_or(&[][..], |section| section.data.as_chunks::<8>().0);
    let pairs: Vec<[u32; 2]> = words
        .iter()
        .map(|&pair| u64::from_le_bytes(pair))
        .map(|pair| [pair as u32, (pair >> 32) as u32])
        .collect();
    // Each function's run starts with its stage's first resource register.
    let runs = pairs.chunk_by(|_, next| !matches!(next[0] & !0x700, 0xb028 | 0xb848));
    list.iter_mut().zip(runs).for_each(|(function, run)| function.config = run.to_vec());
    list
}

/// Positive for a sign of wave32, and negative for one of wave64. `masks` has a bit for each
/// scalar register that a compare wrote last, and one for `vcc`.
fn sign(inst: &Inst, masks: &mut u128) -> i32 {
    let bit = |operand: Operand| match operand.kind {
        OperandKind::Sgpr => 1 << (operand.value & 127),
        _ => u128::from(operand.as_special() == Some(Special::VccLo)) << 127,
    };
    let opcode = inst.opcode;
    let mut operands = inst.sources().chain(inst.results().filter(|&result| bit(result) == 0));
    let is_odd = |mask: Operand| mask.kind == OperandKind::Sgpr && mask.value % 2 == 1;
    let mask_source =
        matches!(opcode.src_types(), [_, _, OperandType::LaneMask]).then_some(inst.srcs[2]);
    let sign = if inst.form == Form::Dual
        || opcode.is_compare() && is_odd(inst.defs[0])
        || mask_source.is_some_and(is_odd)
    {
        SURE_LEAD
    } else if opcode == Opcode::v_mbcnt_hi_u32_b32 {
        -1
    } else if !opcode.is_salu() {
        0
    } else if opcode.writes_exec() {
        if opcode.name().ends_with("64") { -2 } else { 2 }
    } else {
        let width = |operand: Operand| match operand.as_special() {
            Some(Special::ExecHi) => Some(-3),
            special if special != Some(Special::ExecLo) && bit(operand) & *masks == 0 => None,
            _ => Some(if operand.dwords > 1 { -2 } else { 1 }),
        };
        operands.find_map(width).unwrap_or(0)
    };
    inst.results().for_each(|result| *masks &= !bit(result));
    *masks |= if opcode.is_compare() { bit(inst.defs[0]) } else { 0 };
    sign
}

/// The wave size that code shows by how it handles lane masks, if it does.
pub(crate) fn wave_size_of_code(code: &[u8], target: Target) -> Option<u32> {
    let narrow = target.with_wave_size(32).ok()?;
    let (mut rest, mut masks, mut lead) = (&code[..code.len().min(SEARCHED_BYTES)], 0, 0i32);
    while !rest.is_empty() && lead.abs() < SURE_LEAD {
        let decoded = texelc_isa::decode(rest, narrow);
        lead += decoded.map_or(0, |(inst, _)| sign(&inst, &mut masks));
        let length =
            decoded.map_or_else(|_| texelc_isa::refused_length(rest, narrow), |found| found.1);
        rest = rest.get(length..).unwrap_or_default();
    }
    (lead != 0).then_some(if lead > 0 { 32 } else { 64 })
}

/// What the metadata says; or else what the code shows; or else the one size in whose units the
/// resource word counts the registers that the code uses.
pub(crate) fn wave_size(
    object: &Object,
    stated: &Stated,
    function: &Extent,
    target: Target,
) -> Option<u32> {
    let code = function.code(object);
    let by_count = || {
        let (blocks, used) =
            (function.config.first()?[1] & 63, texelc_codegen::finish::measure(code, target).vgprs);
        match [8, 4].map(|unit| used.max(1).div_ceil(unit) == blocks + 1) {
            [false, true] => Some(64),
            [true, false] => Some(32),
            _ => None,
        }
    };
    (target.generation() >= Generation::Gfx10).then_some(())?;
    stated
        .get(&function.name, ".wavefront_size")
        .or_else(|| wave_size_of_code(code, target))
        .or_else(by_count)
}

/// Whether a feature list leaves the wave size open.
pub(crate) fn leaves_wave_size(features: &str) -> bool {
    !features.contains("wavefrontsize32") && !features.contains("wavefrontsize64")
}

pub(crate) fn with_wave_size(target: Target, size: Option<u32>) -> Target {
    size.and_then(|size| target.with_wave_size(size).ok()).unwrap_or(target)
}
