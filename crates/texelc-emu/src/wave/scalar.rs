//! The scalar unit's integer arithmetic.

use super::alu::{Name, Ty, extend};
use super::machine::Machine;
use super::state::{EXEC, Reach, scalar_index, whole_quads};
use texelc_isa::{Class, Inst, Opcode, Operand, Special};

/// What an operation computes from. Values are extended as their types say.
#[derive(Clone, Copy)]
struct Inputs {
    a: i64,
    b: i64,
    scc: bool,
    /// The result's register before.
    old: i64,
    /// The width of the first source.
    bits: u32,
    signed: bool,
}

/// What becomes of SCC.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scc {
    Kept,
    NonZero,
    /// The exact result does not fit its type: a carry, a borrow or an overflow.
    OutOfRange,
    FirstIsLess,
    FirstIsGreater,
}

/// How an operation involves exec.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exec {
    No,
    /// Exec is the second source and gets the result; the destination gets the old exec.
    Saved,
    /// The same, but the destination gets the new exec.
    Written,
}

/// Which source decides what a resulting lane mask was made from.
#[derive(Clone, Copy)]
enum Origin {
    First,
    Second,
    Narrower,
    Wider,
    Chosen,
    Neither,
}

#[derive(Clone, Copy)]
pub(super) struct ScalarOp {
    compute: fn(Inputs) -> i64,
    result: Ty,
    sources: [Ty; 2],
    scc: Scc,
    exec: Exec,
    origin: Origin,
}

impl ScalarOp {
    pub fn find(opcode: Opcode) -> Option<ScalarOp> {
        let name = match opcode.name().strip_prefix("s_")? {
            "sext_i32_i8" => "sext8_i32",
            "flbit_i32" => "flbit_i32_i32",
            name => name,
        };
        let Name { stem, result, source } = Name::parse(name)?;
        let (stem, exec) = match stem.rsplit_once('_') {
            Some((stem, "saveexec")) => (stem, Exec::Saved),
            Some((stem, "wrexec")) => (stem, Exec::Written),
            _ => (stem, Exec::No),
        };
        let (compute, scc) = arithmetic(stem).or_else(|| logic(stem)).or_else(|| compare(stem))?;
        let sources = match stem {
            "lshl" | "lshr" | "ashr" | "bfe" | "bitcmp0" | "bitcmp1" => [source, Ty::U32],
            "bfm" | "bitset0" | "bitset1" | "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" => {
                [Ty::U32; 2]
            }
            _ => [source; 2],
        };
        let origin = match stem {
            "mov" | "andn2" => Origin::First,
            "andn1" => Origin::Second,
            "and" => Origin::Narrower,
            "or" | "xor" => Origin::Wider,
            "cselect" => Origin::Chosen,
            _ => Origin::Neither,
        };
        (!source.is_float()).then_some(ScalarOp { compute, result, sources, scc, exec, origin })
    }
}

type Rule = (fn(Inputs) -> i64, Scc);

fn arithmetic(stem: &str) -> Option<Rule> {
    use Scc::*;
    Some(match stem {
        "mov" | "sext" => (|x| x.a, Kept),
        "movk" => (|x| x.b, Kept),
        "cmov" => (|x| if x.scc { x.a } else { x.old }, Kept),
        "cmovk" => (|x| if x.scc { x.b } else { x.old }, Kept),
        "cselect" => (|x| if x.scc { x.a } else { x.b }, Kept),
        "sext8" => (|x| (x.a as i8).into(), Kept),
        "add" => (|x| x.a + x.b, OutOfRange),
        "sub" => (|x| x.a - x.b, OutOfRange),
        "addc" => (|x| x.a + x.b + i64::from(x.scc), OutOfRange),
        "subb" => (|x| x.a - x.b - i64::from(x.scc), OutOfRange),
        "addk" => (|x| x.old + x.b, OutOfRange),
        "add_nc" => (|x| x.a.wrapping_add(x.b), Kept),
        "sub_nc" => (|x| x.a.wrapping_sub(x.b), Kept),
        "mul" => (|x| x.a.wrapping_mul(x.b), Kept),
        "mulk" => (|x| x.old * x.b, Kept),
        "mul_hi" => (|x| x.a.wrapping_mul(x.b) >> 32, Kept),
        "min" => (|x| x.a.min(x.b), FirstIsLess),
        "max" => (|x| x.a.max(x.b), FirstIsGreater),
        "abs" => (|x| x.a.abs(), NonZero),
        "absdiff" => (|x| i64::from((x.a - x.b) as i32).abs(), NonZero),
        "lshl1_add" => (|x| (x.a << 1) + x.b, OutOfRange),
        "lshl2_add" => (|x| (x.a << 2) + x.b, OutOfRange),
        "lshl3_add" => (|x| (x.a << 3) + x.b, OutOfRange),
        "lshl4_add" => (|x| (x.a << 4) + x.b, OutOfRange),
        "pack_ll" => (|x| x.a & 0xffff | x.b << 16, Kept),
        "pack_lh" => (|x| x.a & 0xffff | x.b & !0xffff, Kept),
        "pack_hl" => (|x| x.a >> 16 | x.b << 16, Kept),
        "pack_hh" => (|x| x.a >> 16 | x.b & !0xffff, Kept),
        _ => return None,
    })
}

impl Inputs {
    /// A shift count or a bit number, reduced to the operation's width.
    fn place(self, value: i64) -> u32 {
        value as u32 & (self.bits - 1)
    }

    fn lowest_set(self, value: i64) -> i64 {
        Some(value.trailing_zeros()).filter(|&at| at < self.bits).map_or(-1, i64::from)
    }

    fn field(self) -> i64 {
        let (at, width) = (self.place(self.b), (self.b >> 16 & 0x7f) as u32);
        let shifted = if self.signed { (self.a >> at) as u64 } else { self.a as u64 >> at };
        if width == 0 { 0 } else { extend(shifted, width.min(64), self.signed) as i64 }
    }
}

fn logic(stem: &str) -> Option<Rule> {
    use Scc::*;
    Some(match stem {
        "not" => (|x| !x.a, NonZero),
        "and" => (|x| x.a & x.b, NonZero),
        "or" => (|x| x.a | x.b, NonZero),
        "xor" => (|x| x.a ^ x.b, NonZero),
        "nand" => (|x| !(x.a & x.b), NonZero),
        "nor" => (|x| !(x.a | x.b), NonZero),
        "xnor" => (|x| !(x.a ^ x.b), NonZero),
        "andn1" => (|x| !x.a & x.b, NonZero),
        "andn2" => (|x| x.a & !x.b, NonZero),
        "orn1" => (|x| !x.a | x.b, NonZero),
        "orn2" => (|x| x.a | !x.b, NonZero),
        "lshl" => (|x| x.a << x.place(x.b), NonZero),
        "lshr" => (|x| (x.a as u64 >> x.place(x.b)) as i64, NonZero),
        "ashr" => (|x| x.a >> x.place(x.b), NonZero),
        "bfe" => (Inputs::field, NonZero),
        "bfm" => (|x| !(-1 << x.place(x.a)) << x.place(x.b), Kept),
        "brev" => (|x| x.a.reverse_bits() >> (64 - x.bits), Kept),
        "bcnt0" => (|x| (x.bits - x.a.count_ones()).into(), NonZero),
        "bcnt1" => (|x| x.a.count_ones().into(), NonZero),
        "ff0" => (|x| x.lowest_set(!x.a), Kept),
        "ff1" => (|x| x.lowest_set(x.a), Kept),
        "flbit" => (
            |x| match if x.signed { x.a ^ x.a >> 63 } else { x.a } {
                0 => -1,
                bits => (bits.leading_zeros() + x.bits - 64).into(),
            },
            Kept,
        ),
        "bitset0" => (|x| x.old & !(1 << x.place(x.a)), Kept),
        "bitset1" => (|x| x.old | 1 << x.place(x.a), Kept),
        "wqm" => (|x| whole_quads(x.a as u64) as i64, NonZero),
        "quadmask" => {
            (|x| (0..16).map(|at| i64::from(x.a >> (4 * at) & 15 != 0) << at).sum(), NonZero)
        }
        "bitreplicate" => {
            (|x| (0..32).fold(0, |all, at| all | ((x.a >> at & 1) * 3) << (2 * at)), Kept)
        }
        _ => return None,
    })
}

fn compare(stem: &str) -> Option<Rule> {
    let holds: fn(Inputs) -> i64 =
        match stem.strip_prefix("cmp_").or(stem.strip_prefix("cmpk_")).unwrap_or(stem) {
            "eq" => |x| (x.a == x.b).into(),
            "lg" => |x| (x.a != x.b).into(),
            "lt" => |x| (x.a < x.b).into(),
            "le" => |x| (x.a <= x.b).into(),
            "gt" => |x| (x.a > x.b).into(),
            "ge" => |x| (x.a >= x.b).into(),
            "bitcmp0" => |x| !x.a >> x.place(x.b) & 1,
            "bitcmp1" => |x| x.a >> x.place(x.b) & 1,
            _ => return None,
        };
    Some((holds, Scc::NonZero))
}

impl Machine<'_> {
    pub(super) fn scalar(&mut self, inst: &Inst, op: &ScalarOp) {
        let wave = &mut *self.wave;
        let [first, second] = op.sources;
        let exec = Operand::special(Special::ExecLo, (op.result.bits() / 32) as u8);
        let operands = [inst.srcs[0], if op.exec == Exec::No { inst.srcs[1] } else { exec }];
        let read = |operand, ty: Ty| ty.extend(wave.scalar(operand, ty)) as i64;
        let a = read(operands[0], first);
        let b = match inst.opcode.class() {
            Class::Sopk => extend(inst.mods.simm16().into(), 16, second.is_signed()) as i64,
            _ => read(operands[1], second),
        };
        let bits = if first == Ty::U32 && op.result == Ty::U64 { 64 } else { first.bits() };
        let old = read(inst.defs[0], op.result);
        let exact =
            (op.compute)(Inputs { a, b, scc: wave.scc, old, bits, signed: first.is_signed() });
        let result = op.result.extend(exact as u64);

        let [from_a, from_b] = [(operands[0], a), (operands[1], b)].map(|(operand, value)| {
            match scalar_index(operand) {
                Some(index) => wave.reach[index % wave.reach.len()],
                None if value == 0 => Reach::Exact,
                None if value as u32 == !0 => Reach::WholeWave,
                None => Reach::Unknown,
            }
        });
        let reach = match op.origin {
            Origin::First => from_a,
            Origin::Second => from_b,
            Origin::Narrower => from_a.min(from_b),
            Origin::Wider => from_a.max(from_b),
            Origin::Chosen => {
                if wave.scc {
                    from_a
                } else {
                    from_b
                }
            }
            Origin::Neither => Reach::Unknown,
        };
        wave.scc = match op.scc {
            Scc::Kept => wave.scc,
            Scc::NonZero => result != 0,
            Scc::OutOfRange => result != exact as u64,
            Scc::FirstIsLess => a < b,
            Scc::FirstIsGreater => a > b,
        };
        match op.exec {
            Exec::Saved => wave.set_scalar(inst.defs[0], b as u64, wave.reach[EXEC]),
            _ => wave.set_scalar(inst.defs[0], result, reach),
        }
        if op.exec != Exec::No {
            wave.set_scalar(exec, result, reach);
        }
    }
}
