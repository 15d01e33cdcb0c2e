//! Every arithmetic operation, at every width, on edge values and on random bits.

use crate::{TARGETS, assert_verifies, assert_verifies_on};
use std::fmt::Write;

fn bits_of(ty: &str) -> u32 {
    match ty {
        "half" => 16,
        "float" => 32,
        "double" => 64,
        _ => match ty
            .strip_prefix('<')
            .and_then(|vector| vector.strip_suffix('>')?.split_once(" x "))
        {
            Some((lanes, element)) => lanes.parse::<u32>().unwrap() * bits_of(element),
            None => ty[1..].parse().unwrap(),
        },
    }
}

fn edges(ty: &str) -> [u64; 16] {
    let bits = bits_of(ty);
    let (top, all) = (1u64 << (bits - 1), u64::MAX >> (64 - bits));
    let fraction = match ty {
        "half" => 10,
        "float" => 23,
        "double" => 52,
        _ => {
            return [
                0,
                1,
                2,
                3,
                5,
                7,
                10,
                255,
                top,
                top - 1,
                top + 1,
                all,
                all - 1,
                top >> 1,
                all >> (bits / 2),
                64,
            ];
        }
    };
    let (unit, infinity) = (1u64 << fraction, (top - 1) >> fraction << fraction);
    let one = infinity >> 1 & infinity;
    #[rustfmt::skip]
    let edges = [
        0, top, one, one | top, one - 1, one + 1, one - unit, one + unit + unit / 4, one + unit / 2,
        infinity, infinity | top, infinity | (unit / 2), infinity - 1, unit, unit - 1, 1,
    ];
    edges
}

/// Defines `%name` of type `ty`: an edge value, or random bits of a random length.
fn operand(text: &mut String, name: &str, ty: &str, salt: u64) {
    let edges = edges(ty).map(|edge| format!("i64 {}", edge as i64)).join(", ");
    let (bits, is_float) = (bits_of(ty), !ty.starts_with('i'));
    let shift_mask = if is_float { 0 } else { 63 };
    let narrow = if bits < 64 { "trunc" } else { "bitcast" };
    let _ = write!(
        text,
        "  %{name}.0 = add i64 %key, {salt}
  %{name}.1 = mul i64 %{name}.0, -7046029254386353131
  %{name}.2 = lshr i64 %{name}.1, 29
  %{name}.3 = xor i64 %{name}.1, %{name}.2
  %{name}.4 = mul i64 %{name}.3, -4658895280553007687
  %{name}.pick = lshr i64 %{name}.4, 59
  %{name}.index = and i64 %{name}.pick, 15
  %{name}.edge = extractelement <16 x i64> <{edges}>, i64 %{name}.index
  %{name}.by = and i64 %{name}.2, {shift_mask}
  %{name}.random = ashr i64 %{name}.3, %{name}.by
  %{name}.is_edge = icmp ult i64 %{name}.pick, 16
  %{name}.wide = select i1 %{name}.is_edge, i64 %{name}.edge, i64 %{name}.random
  %{name}.bits = {narrow} i64 %{name}.wide to i{bits}
  %{name} = bitcast i{bits} %{name}.bits to {ty}\n"
    );
}

/// How a case's shader runs.
#[derive(Clone, Copy, Debug)]
enum Mode {
    PerLane,
    Uniform,
    FlushingDenormals,
}

#[derive(Default)]
struct Cases(String);

impl Cases {
    /// `body` computes `%r` of type `result` from `%a`, `%b` and `%c` of type `T`.
    fn add(&mut self, ty: &str, result: &str, body: &str) {
        let flushing = (ty == "float").then_some(Mode::FlushingDenormals);
        for mode in [Mode::PerLane, Mode::Uniform].into_iter().chain(flushing) {
            let (text, bits) = (&mut self.0, bits_of(result));
            let body = body.replace('T', ty);
            let (lane, denormals) = match mode {
                Mode::PerLane => ("%id", "ieee"),
                Mode::Uniform => ("0", "ieee"),
                Mode::FlushingDenormals => ("%id", "preserve-sign"),
            };
            let name = body.replace('\n', ";").replace('"', "'");
            let _ = write!(
                text,
                "define amdgpu_cs void @\"{mode:?} {name}\"(<4 x i32> inreg %out, i32 inreg %seed, i32 %id)
    \"amdgpu-flat-work-group-size\"=\"64,64\" \"denormal-fp-math-f32\"=\"{denormals}\" {{
  %own = shl i32 {lane}, 20
  %mixed = add i32 %own, %seed
  %key = zext i32 %mixed to i64\n"
            );
            for (name, salt) in
                [("a", 0x1234_5678_9abc), ("b", 0x7654_3210_fedc), ("c", 0x5555_1111_7777)]
            {
                if body.contains(&format!("%{name}")) {
                    operand(text, name, ty, salt);
                }
            }
            // A float is stored as one, so that NaNs need not agree bit for bit.
            let (stored, widen) = match result {
                "half" | "float" | "double" | "<2 x half>" => {
                    (result, format!("bitcast {result} %r to {result}"))
                }
                _ if bits == 64 => ("i64", format!("bitcast {result} %r to i64")),
                _ => ("i64", format!("zext i{bits} %r.bits to i64")),
            };
            let _ = write!(
                text,
                "  {body}
  %r.bits = bitcast {result} %r to i{bits}
  %stored = {widen}
  %at = shl i32 %id, 3
  call void @llvm.amdgcn.raw.buffer.store({stored} %stored, <4 x i32> %out, i32 %at, i32 0, i32 0)
  ret void
}}\n"
            );
        }
    }

    fn call(&mut self, ty: &str, name: &str, arguments: &str) {
        self.add(ty, ty, &format!("%r = call T @llvm.{name}({arguments})"));
    }
}

const INTEGERS: [&str; 6] = ["i8", "i16", "i24", "i32", "i48", "i64"];
const FLOATS: [&str; 3] = ["half", "float", "double"];

#[test]
fn integer_arithmetic() {
    let mut cases = Cases::default();
    for ty in INTEGERS {
        for op in ["add", "sub", "mul"] {
            cases.add(ty, ty, &format!("%r = {op} T %a, %b"));
        }
        for op in ["shl", "lshr", "ashr"] {
            cases.add(ty, ty, &format!("%by = urem T %b, {}\n%r = {op} T %a, %by", bits_of(ty)));
        }
        for predicate in ["eq", "ult", "sge"] {
            cases.add(ty, "i1", &format!("%r = icmp {predicate} T %a, %b"));
        }
    }
    for ty in ["<2 x i16>", "<4 x i8>", "<3 x i16>"] {
        cases.add(ty, ty, "%s = mul T %a, %b\n%r = sub T %s, %c");
    }
    assert_verifies(&cases.0, 2);
}

#[test]
fn integer_division() {
    let mut cases = Cases::default();
    for ty in ["i8", "i32", "i64"] {
        for op in ["udiv", "urem", "sdiv", "srem"] {
            let safe =
                "%next = add T %b, 1\n%bad = icmp ult T %next, 2\n%d = select i1 %bad, T 3, T %b";
            cases.add(ty, ty, &format!("{safe}\n%r = {op} T %a, %d"));
            for divisor in [7, 10, 16, -3] {
                cases.add(ty, ty, &format!("%r = {op} T %a, {divisor}"));
            }
        }
    }
    assert_verifies(&cases.0, 2);
}

#[test]
fn signed_division_by_any_constant() {
    let (mut cases, mut rng) = (Cases::default(), fastrand::Rng::with_seed(1));
    let random = std::iter::repeat_with(|| rng.i32(..) >> rng.u32(..28));
    let edges = [2, -2, 3, 6, 641, 1 << 30, i32::MAX, i32::MIN, i32::MIN + 1];
    for divisor in random.filter(|it| it.unsigned_abs() > 1).take(24).chain(edges) {
        // A wrong multiplier shows first beside the multiples that lie farthest from zero.
        let last = i32::MAX - i32::MAX % divisor;
        let dividend = format!(
            "%step = and T %b, 1\n%edge = sub T {last}, %step\n%negative = sub T 0, %edge\n\
             %sign = icmp slt T %b, 0\n%far = select i1 %sign, T %negative, T %edge\n\
             %is_far = trunc T %c to i1\n%n = select i1 %is_far, T %far, T %a"
        );
        for op in ["sdiv", "srem"] {
            cases.add("i32", "i32", &format!("{dividend}\n%r = {op} T %n, {divisor}"));
        }
    }
    assert_verifies_on(&[("gfx803", ""), ("gfx1030", "")], &cases.0, 2);
}

#[test]
fn integer_intrinsics() {
    let mut cases = Cases::default();
    for ty in ["i16", "i32", "i48", "i64"] {
        for name in ["ctpop", "bitreverse", "bswap"] {
            cases.call(ty, name, "T %a");
        }
        for name in ["abs", "ctlz", "cttz"] {
            cases.call(ty, name, "T %a, i1 false");
        }
        for name in ["smin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"] {
            cases.call(ty, name, "T %a, T %b");
        }
        for name in ["fshl", "fshr"] {
            cases.call(ty, name, "T %a, T %b, T %c");
        }
        for name in ["uadd", "usub", "umul", "sadd", "ssub", "smul"] {
            let call = format!("%p = call {{T, i1}} @llvm.{name}.with.overflow(T %a, T %b)");
            cases.add(ty, "i1", &format!("{call}\n%r = extractvalue {{T, i1}} %p, 1"));
        }
    }
    assert_verifies(&cases.0, 1);
}

#[test]
fn float_arithmetic() {
    let mut cases = Cases::default();
    for ty in FLOATS {
        for op in ["fadd", "fsub", "fmul", "fdiv"] {
            cases.add(ty, ty, &format!("%r = {op} T %a, %b"));
        }
        cases.add(ty, ty, "%n = fneg T %a\n%m = fmul T %n, %b\n%r = fsub T %c, %m");
        for predicate in ["olt", "ueq", "uno"] {
            cases.add(ty, "i1", &format!("%r = fcmp {predicate} T %a, %b"));
        }
        for name in ["floor", "ceil", "trunc", "rint", "round", "sqrt", "canonicalize"] {
            cases.call(ty, name, "T %a");
        }
        for name in ["minnum", "maximum", "copysign"] {
            cases.call(ty, name, "T %a, T %b");
        }
        cases.call(ty, "fma", "T %a, T %b, T %c");
        cases.call(ty, "ldexp", "T %a, i32 -9");
        cases.add(ty, "i1", "%r = call i1 @llvm.is.fpclass(T %a, i32 662)");
    }
    for ty in ["half", "float"] {
        cases.add(ty, ty, "%r = frem T %a, %b");
    }
    cases.add(
        "<2 x half>",
        "<2 x half>",
        "%s = fsub T %a, %b\n%r = fmul T %s, <half 1.0, half 2.0>",
    );
    assert_verifies(&cases.0, 3);
}

#[test]
fn conversions() {
    let mut cases = Cases::default();
    for float in FLOATS {
        for integer in ["i1", "i16", "i32", "i64"] {
            for sign in ["s", "u"] {
                cases.add(integer, float, &format!("%r = {sign}itofp T %a to {float}"));
                cases.add(
                    float,
                    integer,
                    &format!("%r = call {integer} @llvm.fpto{sign}i.sat(T %a)"),
                );
            }
        }
        for wider in FLOATS.into_iter().filter(|&wider| bits_of(wider) > bits_of(float)) {
            cases.add(float, wider, &format!("%r = fpext T %a to {wider}"));
            cases.add(wider, float, &format!("%r = fptrunc T %a to {float}"));
        }
    }
    assert_verifies(&cases.0, 2);
}

#[test]
fn a_clamped_inverse_root_of_a_half_stays_finite() {
    crate::assert_verifies(
        "define amdgpu_ps half @main(i1 %negative) {
            %zero = select i1 %negative, half -0.0, half 0.0
            %r = call half @llvm.amdgcn.rsq.clamp.f16(half %zero)
            ret half %r
        }",
        2,
    );
}

/// Cases in which `body` computes `%z` from `%x` and `%y`, all of the type `W`.
fn add_wide(cases: &mut Cases, bits: u32, body: &str) {
    let text = format!(
        "%x.0 = sext T %a to W\n%x.1 = sext T %b to W\n%x.2 = shl W %x.1, {}\n%x = xor W %x.0, %x.2
%y.0 = sext T %c to W\n%y.1 = sext T %a to W\n%y = mul W %y.0, %y.1\n{body}
%low = trunc W %z to T\n%z.1 = lshr W %z, 64\n%high = trunc W %z.1 to T\n%odd = mul T %high, 77\n%r = xor T %low, %odd",
        bits - 64
    );
    cases.add("i64", "i64", &text.replace('W', &format!("i{bits}")));
}

#[test]
fn integers_beyond_64_bits() {
    let mut cases = Cases::default();
    for bits in [80, 128] {
        let mut add = |body: &str| add_wide(&mut cases, bits, body);
        for op in ["add", "sub", "mul"] {
            add(&format!("%z = {op} W %x, %y"));
        }
        for op in ["shl", "lshr", "ashr"] {
            add(&format!("%n.0 = urem T %c, {bits}\n%n = zext T %n.0 to W\n%z = {op} W %x, %n"));
        }
        for predicate in ["ne", "ule", "sgt"] {
            add(&format!("%is = icmp {predicate} W %x, %y\n%z = select i1 %is, W %x, W 5"));
        }
        for name in ["smin", "umax", "sadd.sat", "usub.sat", "scmp"] {
            add(&format!("%z = call W @llvm.{name}(W %x, W %y)"));
        }
        for name in [
            "ctpop(W %y)",
            "bitreverse(W %x)",
            "bswap(W %x)",
            "ctlz(W %y, i1 0)",
            "cttz(W %x, i1 0)",
            "abs(W %x, i1 0)",
        ] {
            add(&format!("%z = call W @llvm.{name}"));
        }
        for name in ["smul", "uadd"] {
            add(&format!(
                "%p = call {{W, i1}} @llvm.{name}.with.overflow(W %x.0, W %y)\n%v = extractvalue {{W, i1}} %p, 0\n%o = extractvalue {{W, i1}} %p, 1\n%z = select i1 %o, W 1, W %v"
            ));
        }
        for (float, word) in [("float", "i32"), ("double", "i64")] {
            add(&format!(
                "%f = sitofp W %x to {float}\n%g = bitcast {float} %f to {word}\n%z = zext {word} %g to W"
            ));
            add(&format!(
                "%f = sitofp W %y to {float}\n%g = fmul {float} %f, 2.5\n%z = call W @llvm.fptosi.sat({float} %g)"
            ));
        }
        add("%f = uitofp W %x.0 to double\n%g = fmul double %f, 0.25\n%z = fptoui double %g to W");
    }
    add_wide(&mut cases, 128, "%z = call W @llvm.fshl(W %x, W %y, W %x.1)");
    assert_verifies(&cases.0, 1);
}

#[test]
fn division_beyond_64_bits() {
    let mut cases = Cases::default();
    for (bits, op) in [(128, "udiv"), (128, "srem"), (72, "sdiv")] {
        add_wide(
            &mut cases,
            bits,
            &format!("%d.0 = shl W %y.0, 2\n%d = or W %d.0, 2\n%z = {op} W %x, %d"),
        );
    }
    assert_verifies(&cases.0, 1);
}

#[test]
fn derived_intrinsics() {
    let mut cases = Cases::default();
    for ty in ["i8", "i32", "i48"] {
        for name in ["scmp", "ucmp"] {
            cases.call(ty, name, "T %a, T %b");
        }
        for name in ["sshl.sat", "ushl.sat"] {
            cases.add(ty, ty, &format!("%n = and T %b, 7\n%r = call T @llvm.{name}(T %a, T %n)"));
        }
    }
    for (vector, element) in [("<4 x i16>", "i16"), ("<8 x i1>", "i1")] {
        for name in ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"] {
            cases.add(
                vector,
                element,
                &format!("%r = call {element} @llvm.vector.reduce.{name}(T %a)"),
            );
        }
    }
    let three = "%u = insertelement <3 x T> poison, T %a, i32 0\n%v = insertelement <3 x T> %u, T %b, i32 1\n%w = insertelement <3 x T> %v, T %c, i32 2";
    for name in ["fadd(T 1.5, ", "fmul(T %c, ", "fmin(", "fmax(", "fminimum(", "fmaximum("] {
        cases.add(
            "float",
            "float",
            &format!("{three}\n%r = call T @llvm.vector.reduce.{name}<3 x T> %w)"),
        );
    }
    for ty in FLOATS {
        let small = "%size = call T @llvm.fabs(T %a)\n%is = fcmp olt T %size, 1.0e4\n%x = select i1 %is, T %a, T -2.5";
        cases.add(ty, "i32", &format!("{small}\n%r = call i32 @llvm.lrint(T %x)"));
        cases.add(ty, "i64", &format!("{small}\n%r = call i64 @llvm.llround(T %x)"));
        cases.add(ty, ty, "%p = call {T, T} @llvm.modf(T %a)\n%r = extractvalue {T, T} %p, 0");
    }
    assert_verifies(&cases.0, 2);
}

#[test]
fn directed_rounding() {
    let mut cases = Cases::default();
    for (from, to) in [("float", "half"), ("double", "float"), ("double", "half")] {
        for mode in ["towardzero", "upward", "downward", "tonearest"] {
            // The quotient brings most operands within the narrower type's range.
            for value in ["%a", "%q"] {
                let body = format!(
                    "%m = call {{T, i32}} @llvm.frexp(T %a)\n%q = extractvalue {{T, i32}} %m, 0\n%r = call {to} @llvm.fptrunc.round(T {value}, metadata !\"round.{mode}\")"
                );
                cases.add(from, to, &body);
            }
        }
    }
    assert_verifies(&cases.0, 2);
}

#[test]
fn steps_of_a_division() {
    let mut cases = Cases::default();
    for ty in ["float", "double"] {
        cases.add(ty, ty, "%p = call {T, i1} @llvm.amdgcn.div.scale(T %a, T %b, i1 1)\n%r = extractvalue {T, i1} %p, 0");
        cases.add(
            ty,
            ty,
            "%is = fcmp olt T %a, %b\n%r = call T @llvm.amdgcn.div.fmas(T %a, T %b, T %c, i1 %is)",
        );
        cases.call(ty, "amdgcn.div.fixup", "T %a, T %b, T %c");
    }
    cases.call("double", "amdgcn.trig.preop", "T %a, i32 1");
    cases.add("i32", "float", "%r = call float @llvm.amdgcn.cvt.off.f32.i4(T %a)");
    for name in ["amdgcn.s.wqm", "amdgcn.s.quadmask"] {
        ["i32", "i64"].into_iter().for_each(|ty| cases.call(ty, name, "T %a"));
    }
    assert_verifies(&cases.0, 2);
}

#[test]
fn sliding_sums_of_differences() {
    let mut cases = Cases::default();
    let word = "%w = trunc T %b to i32\n%r = call";
    for name in ["qsad", "mqsad"] {
        cases.add(
            "i64",
            "i64",
            &format!("{word} T @llvm.amdgcn.{name}.pk.u16.u8(T %a, i32 %w, T %c)"),
        );
    }
    for pair in [0, 1] {
        let body = format!(
            "%w = trunc T %b to i32\n%wide = sext T %c to i128\n%sums = bitcast i128 %wide to <4 x i32>
%four = call <4 x i32> @llvm.amdgcn.mqsad.u32.u8(T %a, i32 %w, <4 x i32> %sums)
%pairs = bitcast <4 x i32> %four to <2 x T>\n%r = extractelement <2 x T> %pairs, i32 {pair}"
        );
        cases.add("i64", "i64", &body);
    }
    assert_verifies_on(&TARGETS[1..], &cases.0, 2);
}

#[test]
fn dot_products_of_narrow_floats() {
    let mut cases = Cases::default();
    let operands = |ty: &str, sum: &str| {
        let narrow = if sum == "float" { "bitcast T %c to T" } else { "trunc T %c to i16" };
        let bits = bits_of(if sum == "float" { sum } else { "half" });
        format!(
            "%x = bitcast T %a to {ty}\n%y = bitcast T %b to {ty}\n%n = {narrow}\n%z = bitcast i{bits} %n to {sum}"
        )
    };
    for (name, element, sum, clamp) in [
        ("f32", "half", "float", ", i1 1"),
        ("f16.f16", "half", "half", ""),
        ("bf16.bf16", "i16", "i16", ""),
        ("f32.bf16", "bfloat", "float", ", i1 0"),
        ("f32.bf16", "i16", "float", ", i1 1"),
    ] {
        let ty = format!("<2 x {element}>");
        let call =
            format!("call {sum} @llvm.amdgcn.fdot2.{name}({ty} %x, {ty} %y, {sum} %z{clamp})");
        cases.add("i32", sum, &format!("{}\n%r = {call}", operands(&ty, sum)));
    }
    assert_verifies_on(&[("gfx1100", ""), ("gfx1150", "+real-true16")], &cases.0, 2);
    for name in ["fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8"] {
        let call = format!("call float @llvm.amdgcn.dot4.f32.{name}(T %x, T %y, float %z)");
        cases.add("i32", "float", &format!("{}\n%r = {call}", operands("i32", "float")));
    }
    assert_verifies_on(&[("gfx1200", "")], &cases.0, 2);
}
