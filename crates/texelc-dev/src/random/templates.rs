//! The statements that random shaders are made of. None has undefined behaviour or races.
//!
//! A row is a weight, the features that it needs, the types that `T` may stand for, the result's
//! type, and the text. In the text, `$(i32)` is a new operand and `$0` is the first one again;
//! `$[T]` is a constant,
//! `{a|b}` is a choice and `{#8}` a number below 8. `TY` is `T` as a type, `MG` as it is mangled,
//! and `TOP` the number of its highest bit. `[[` and `]]` are the braces of a structure.

use super::shader::Type;

bitflags::bitflags! {
    /// What a shader may contain. Each has only some, so that one bug does not hide the others.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u64 {
        const NARROW = 1;
        const WIDE = 1 << 1;
        const HALF = 1 << 2;
        const DOUBLE = 1 << 3;
        const VECTORS = 1 << 4;
        const DIVISION = 1 << 5;
        const ALLOCA = 1 << 6;
        const LDS = 1 << 7;
        const MEMORY = 1 << 8;
        const ATOMICS = 1 << 9;
        const IMAGES = 1 << 10;
        const WATERFALL = 1 << 11;
        const SUBGROUP = 1 << 12;
        const KILL = 1 << 13;
        const DEMOTE = 1 << 14;
        const BARRIER = 1 << 15;
        const BRANCHES = 1 << 16;
        const LOOPS = 1 << 17;
        const SWITCHES = 1 << 18;
        const IRREDUCIBLE = 1 << 19;
        const RETURNS = 1 << 20;
        /// Many live values, and few registers.
        const PRESSURE = 1 << 21;
        /// Attributes that choose the denormal, IEEE and DX10 modes.
        const MODES = 1 << 22;
        /// Volatile and atomic loads and stores, cache bits and fences.
        const VOLATILE = 1 << 23;
        const FLAT = 1 << 24;
        /// Every stage and operating system, with parameters and results of many types.
        const CONVENTIONS = 1 << 25;
        /// Infinities, NaNs, denormals and the ends of the integers' ranges as constants.
        const EDGES = 1 << 26;
        /// Calls, variables in allocas, and code that folds.
        const UNOPTIMIZED = 1 << 27;
        /// A kernel for HSA, with indices and pointers as compute front ends write them.
        const KERNEL = 1 << 28;

        // These follow from the stage, the GPU and the place in the shader.
        const PIXEL = 1 << 32;
        const GFX7 = 1 << 33;
        const GFX8 = 1 << 34;
        const GFX9 = 1 << 35;
        const GFX10 = 1 << 36;
        const BEFORE_GFX11 = 1 << 37;
        const WAVE32 = 1 << 38;
        const WAVE64 = 1 << 39;
        /// It is certain which lanes run together here.
        const CONVERGED = 1 << 40;
        /// All threads of the workgroup come here.
        const TOP = 1 << 41;
        /// The workgroup has one thread, so nothing is a race.
        const ALONE = 1 << 42;
        /// The function is a shader and no kernel.
        const SHADER = 1 << 43;
    }
}

impl Features {
    /// Those that are drawn at random.
    pub const OPTIONAL: Self = Self::from_bits_truncate(Self::PIXEL.bits() - 1);
}

const fn ty(mangled: &'static str, text: &'static str, default: &'static str) -> Type {
    Type { mangled, text, default }
}

pub const BOOL: Type = ty("i1", "i1", "true");
pub const INT: Type = ty("i32", "i32", "1");

/// Each type with what it needs, and how a variable gets its first value from the word `%a`.
#[rustfmt::skip]
pub const TYPES: [(Type, Features, &str); 13] = [
    (BOOL, ANY, "%b = and i32 %a, {1|2|3}; %r = icmp {eq|ne} i32 %b, 0"),
    (INT, ANY, "%r = {add|xor|mul} i32 %a, {1|1|3|-7|65537|-1640531527}"),
    (ty("f32", "float", "1.0"), ANY, "%r = bitcast i32 %a to float"),
    (ty("i8", "i8", "1"), F::NARROW, "%b = mul i32 %a, {1|77}; %r = trunc i32 %b to i8"),
    (ty("i16", "i16", "1"), F::NARROW, "%b = mul i32 %a, {1|20011}; %r = trunc i32 %b to i16"),
    (ty("i64", "i64", "1"), F::WIDE, "%b = {zext|sext} i32 %a to i64; %r = mul i64 %b, {3|-5|4294967297|-7046029254386353131}"),
    (ty("f16", "half", "1.0"), F::HALF, "%b = bitcast i32 %a to float; %r = fptrunc float %b to half"),
    (ty("f64", "double", "1.0"), F::DOUBLE, "%b = bitcast i32 %a to float; %r = fpext float %b to double"),
    (ty("v2f16", "<2 x half>", "zeroinitializer"), F::HALF.union(F::VECTORS), "%r = bitcast i32 %a to <2 x half>"),
    (ty("v2i16", "<2 x i16>", "zeroinitializer"), F::NARROW.union(F::VECTORS), "%r = bitcast i32 %a to <2 x i16>"),
    (ty("v4i8", "<4 x i8>", "zeroinitializer"), F::NARROW.union(F::VECTORS), "%b = mul i32 %a, 16843011; %r = bitcast i32 %b to <4 x i8>"),
    (ty("v4i32", "<4 x i32>", "zeroinitializer"), F::VECTORS, "%r = insertelement <4 x i32> <i32 5, i32 -6, i32 700, i32 8>, i32 %a, i32 {#4}"),
    (ty("v4f32", "<4 x float>", "zeroinitializer"), ANY, "%b = bitcast i32 %a to float; %r = insertelement <4 x float> <float 0.5, float -3.0, float 0.25, float 2.0>, float %b, i32 {#4}"),
];

pub struct Template {
    pub weight: u32,
    pub needs: Features,
    /// Mangled, and separated by spaces.
    pub types: &'static str,
    /// `T`, a mangled type, or empty.
    pub result: &'static str,
    pub text: &'static str,
}

const fn row(
    weight: u32,
    needs: &[Features],
    types: &'static str,
    result: &'static str,
    text: &'static str,
) -> Template {
    let (mut all, mut index) = (ANY, 0);
    while index < needs.len() {
        all = all.union(needs[index]);
        index += 1;
    }
    Template { weight, needs: all, types, result, text }
}

use Features as F;
const ANY: Features = F::empty();
const INTS: &str = "i32 i32 i32 i8 i16 i64";
const ALL_INTS: &str = "i32 i32 i32 i8 i16 i64 v2i16 v4i8 v4i32";
const FLOATS: &str = "f32 f32 f16 f64";
const ALL_FLOATS: &str = "f32 f32 f32 f32 f16 f64 v2f16 v4f32";
const STORED: &str = "i32 f32 i8 i16 i64 f16 f64 v2f16 v2i16 v4i32 v4f32";
const EVERY: &str = "i1 i32 i32 f32 f32 i8 i16 i64 f16 f64 v2f16 v2i16 v4i8 v4i32 v4f32";

/// A comparison, for a condition that is computed next to its branch.
pub const CONDITION: Template = row(
    0,
    &[],
    "i32",
    "i1",
    "%a = and i32 $(T), {1|3|6|7}; %r = icmp {eq|ne|ult|ugt} i32 %a, {0|1|2}",
);

#[rustfmt::skip]
pub const TEMPLATES: &[Template] = &[
    // Integers.
    row(40, &[], ALL_INTS, "T", "%r = {add|add|sub|mul|and|or|xor|xor} TY $(T), $(T)"),
    row(10, &[], INTS, "T", "%a = and TY $(T), TOP; %r = {shl|lshr|ashr} TY $(T), %a"),
    row(8, &[], INTS, "T", "%a = {shl|lshr|ashr} TY $(T), {1|2|3|7|TOP}; %r = {add|or|and|xor|sub} TY %a, $(T)"),
    row(4, &[], "i32 i64", "T", "%a = {shl|lshr|ashr} TY $(T), {8|16|24|{#32}}; %r = {and|and|or} TY %a, {1|255|65535|16777215|-256|-65536}"),
    row(6, &[], INTS, "T", "%a = {mul|add|and|or|xor} TY $(T), $(T); %r = {add|add|sub|or|xor} TY %a, $(T)"),
    row(4, &[], "i32", "T", "%a = {lshr|ashr} i32 $(T), {0|8|16|24}; %b = and i32 %a, {255|65535|-1}; %c = shl i32 $(T), {0|8|16|24}; %d = ashr i32 %c, {0|16|24}; %r = {{add|sub|and|or|xor|mul} i32 %b, {%d|%d|5}|call i32 @llvm.{smin|smax|umin|umax}.i32(i32 %d, i32 %b)}"),
    row(2, &[], "i32", "T", "%a = and i32 $(T), {255|16777215}; %b = {lshr|ashr} i32 $(T), {8|9|16}; %c = mul i32 %a, %b; %r = add i32 %c, $(T)"),
    row(2, &[], INTS, "T", "%a = xor TY $(T), -1; %b = and TY %a, $(T); %c = and TY $0, $(T); %r = or TY %b, %c"),
    row(2, &[], "i32 i64", "T", "%a = xor TY $(T), $(T); %b = and TY %a, $(T); %c = and TY $0, $1; %r = {xor|xor|or|add} TY %b, {$0|$1|$2|%c|%c}"),
    row(1, &[], "i32", "T", "%a = and i32 $(T), 16711935; %b = and i32 $(T), {-16711936|-16711935}; %c = xor i32 $0, -1; %r = {or|xor|add|and} i32 {%a|%a|%c}, %b"),
    row(3, &[], "i32", "T", "%a = shl i32 $(T), {7|8|8|16}; %b = {ashr|ashr|lshr} i32 %a, {7|8|8|16}; %c = {ashr i32 $(T), 8|and i32 $(T), 16777215}; %d = mul i32 %b, {%b|%c|-3|-8388608|8388608}; %r = {add|sub} i32 %d, $(T)"),
    row(3, &[], "i64", "T", "%a = {zext|sext} i32 $(i32) to i64; %b = {zext|sext} i32 $(i32) to i64; %c = mul i64 {%a|%a|$(T)}, {%a|%b|260|-12}; %r = add i64 $(T), %c"),
    row(1, &[], "i32", "T", "%a = call i32 @llvm.{smin|smax|umin|umax}.i32(i32 $(T), i32 {0|3|-2|60}); %r = call i32 @llvm.{smin|smax|umin|umax}.i32(i32 %a, i32 {0|3|-2|60})"),
    row(8, &[], ALL_INTS, "T", "%r = call TY @llvm.{smin|smax|umin|umax|smin|umax|uadd.sat|usub.sat|sadd.sat|ssub.sat}.MG(TY $(T), TY $(T))"),
    row(2, &[], INTS, "T", "%a = call TY @llvm.{smin|smax|umin|umax}.MG(TY $(T), TY $(T)); %r = call TY @llvm.{smin|smax|umin|umax}.MG(TY %a, TY $(T))"),
    row(3, &[], INTS, "T", "%r = call TY @llvm.{abs|ctlz|cttz}.MG(TY $(T), i1 false)"),
    row(2, &[], INTS, "T", "%r = call TY @llvm.{ctpop|bitreverse}.MG(TY $(T))"),
    row(1, &[], "i16 i32 i64", "T", "%r = call TY @llvm.bswap.MG(TY $(T))"),
    row(2, &[], INTS, "T", "%r = call TY @llvm.{fshl|fshr}.MG(TY $(T), TY $(T), TY $(T))"),
    row(2, &[], "i32", "T", "%a = and i32 $(T), 15; %r = call i32 @llvm.amdgcn.{ubfe|sbfe}.i32(i32 $(T), i32 {%a|{#16}}, i32 {%a|{#16}})"),
    row(2, &[], INTS, "i1", "%a = call [[TY, i1]] @llvm.{u|s}{add|sub|mul}.with.overflow.MG(TY $(T), TY $(T)); %r = extractvalue [[TY, i1]] %a, 1"),
    row(8, &[F::DIVISION], INTS, "T", "%a = or TY $(T), 1; %r = {udiv|urem} TY $(T), {%a|%a|%a|3|7|8|10}"),
    row(8, &[F::DIVISION], INTS, "T", "%a = and TY $(T), -4; %b = or TY %a, 2; %r = {sdiv|srem} TY $(T), {%b|%b|%b|%b|2|3|-7|8|-4|100}"),

    // Floats.
    row(30, &[], ALL_FLOATS, "T", "%r = {fadd|fsub|fmul} TY $(T), $(T)"),
    row(6, &[], ALL_FLOATS, "T", "%a = fmul TY $(T), $(T); %r = {fadd|fsub} TY %a, $(T)"),
    row(6, &[], ALL_FLOATS, "T", "%a = call TY @llvm.fabs.MG(TY $(T)); %b = fneg TY {%a|$0}; %r = {fadd|fsub|fmul} TY {%a|%b}, $(T)"),
    row(2, &[], ALL_FLOATS, "T", "%r = fneg TY $(T)"),
    row(5, &[], "f32 f32 f64 v4f32", "T", "%r = call TY @llvm.fma.MG(TY $(T), TY $(T), TY $(T))"),
    row(3, &[F::GFX8], "f16 v2f16", "T", "%a = fneg TY $(T); %r = call TY @llvm.fma.MG(TY {%a|$0}, TY $(T), TY $(T))"),
    row(6, &[], ALL_FLOATS, "T", "%r = call TY @llvm.{minnum|maxnum|minnum|maxnum|copysign}.MG(TY $(T), TY $(T))"),
    row(4, &[], FLOATS, "T", "%a = {fadd|fmul} TY $(T), $(T); %b = call TY @llvm.maxnum.MG(TY %a, TY {0.0|0.0|-2.0}); %r = call TY @llvm.minnum.MG(TY %b, TY 1.0)"),
    row(5, &[], ALL_FLOATS, "T", "%r = call TY @llvm.{fabs|floor|ceil|trunc|rint|round|canonicalize}.MG(TY $(T))"),
    row(3, &[], "f32", "T", "%r = call float @llvm.{amdgcn.fract|amdgcn.sin|amdgcn.cos|exp2}.f32(float $(T))"),
    row(3, &[], "f32", "T", "%a = call float @llvm.fabs.f32(float $(T)); %b = fadd float %a, 0.125; %r = call float @llvm.{amdgcn.rcp|amdgcn.rsq|log2}.f32(float %b)"),
    row(1, &[], "f32", "T", "%r = call float @llvm.amdgcn.{fmed3.f32|cubeid|cubema|cubesc|cubetc}(float $(T), float $(T), float $(T))"),
    row(1, &[], FLOATS, "T", "%a = ashr i32 $(i32), 29; %r = call TY @llvm.ldexp.MG.i32(TY $(T), i32 %a)"),
    row(6, &[F::DIVISION], FLOATS, "T", "%a = call TY @llvm.fabs.MG(TY $(T)); %b = fadd TY %a, 0.25; %r = fdiv TY $(T), %b"),
    row(2, &[F::DIVISION], FLOATS, "T", "%a = call TY @llvm.fabs.MG(TY $(T)); %r = call TY @llvm.sqrt.MG(TY %a)"),

    // An operation with one operand, or a narrow value, where a combine looks for one with two.
    row(5, &[], FLOATS, "T", "%a = call TY @llvm.{fabs|floor|ceil|trunc|rint|canonicalize}.MG(TY $(T)); %b = fneg TY %a; %c = call TY @llvm.{minnum|maxnum|minimumnum|maximumnum}.MG(TY {%a|%b}, TY $(T)); %r = call TY @llvm.{minnum|maxnum}.MG(TY %c, TY {0.0|1.0|16.0|$(T)})"),
    row(4, &[], "i32", "f32", "%a = lshr i32 $(T), {0|8|16|24}; %b = and i32 %a, {255|255|65535}; %c = {uitofp|sitofp} i32 %b to float; %r = {call float @llvm.maxnum.f32(float %c, float 16.0)|call float @llvm.minnum.f32(float %c, float 1.0)|fadd float %c, $(f32)|fmul float %c, 2.0}"),
    row(4, &[], FLOATS, "T", "%a = {fadd nsz TY $(T), $(T)|fmul nsz TY $(T), $(T)|call nsz TY @llvm.floor.MG(TY $(T))|fneg TY $(T)}; %r = fmul nsz TY %a, {2.0|4.0|0.5}"),
    row(4, &[], FLOATS, "T", "%a = {fneg TY $(T)|call TY @llvm.{fabs|trunc|canonicalize}.MG(TY $(T))}; %b = call TY @llvm.{maxnum|maximumnum}.MG(TY %a, TY 0.0); %r = call TY @llvm.{minnum|minimumnum}.MG(TY %b, TY 1.0)"),
    row(3, &[], "f16", "f32", "%a = fneg half $(T); %b = fpext half {%a|$0} to float; %c = fneg float %b; %r = {fadd|fmul} float {%b|%c}, $(f32)"),
    row(5, &[], INTS, "T", "%a = {call TY @llvm.{ctpop|bitreverse}.MG(TY $(T))|call TY @llvm.{abs|ctlz|cttz}.MG(TY $(T), i1 false)|xor TY $(T), -1|sub TY 0, $(T)}; %r = {{add|sub|and|or|xor|mul} TY %a, $(T)|shl TY %a, {1|2|4}|call TY @llvm.{smin|smax|umin|umax}.MG(TY %a, TY $(T))}"),
    row(2, &[], FLOATS, "T", "%r = call TY @llvm.{minimum|maximum|minimumnum|maximumnum}.MG(TY $(T), TY $(T))"),
    row(3, &[F::DIVISION, F::EDGES], FLOATS, "T", "%r = {fdiv TY $(T), $(T)|call TY @llvm.sqrt.MG(TY $(T))}"),

    // Conditions.
    row(14, &[], INTS, "i1", "%r = icmp {eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge} TY $(T), $(T)"),
    row(8, &[], FLOATS, "i1", "%r = fcmp {oeq|one|olt|ole|ogt|oge|ueq|une|ult|ule|ugt|uge|ord|uno} TY $(T), $(T)"),
    row(1, &[], FLOATS, "i1", "%r = call i1 @llvm.is.fpclass.MG(TY $(T), i32 {3|519|264|96|896|60})"),
    row(10, &[], "i1", "T", "%r = {and|or|xor|xor|icmp eq|icmp ne|add} i1 $(T), $(T)"),
    row(16, &[], EVERY, "T", "%r = select i1 $(i1), TY $(T), TY $(T)"),
    row(2, &[], FLOATS, "T", "%a = fcmp {olt|ogt|ule|uge} TY $(T), $(T); %r = select i1 %a, TY $0, TY $1"),
    row(4, &[], INTS, "T", "%a = {zext|sext} i1 $(i1) to TY; %r = {add|sub|and|xor} TY $(T), %a"),
    row(1, &[], INTS, "i1", "%r = trunc TY $(T) to i1"),
    row(1, &[], FLOATS, "T", "%r = {uitofp|sitofp} i1 $(i1) to TY"),

    // Conversions.
    row(6, &[], "i8 i16", "i32", "%r = {zext|sext} TY $(T) to i32"),
    row(6, &[], "i8 i16", "T", "%a = lshr i32 $(i32), {0|8|16|24}; %r = trunc i32 %a to TY"),
    row(4, &[], "i32 i32 i8 i16", "i64", "%r = {zext|sext} TY $(T) to i64"),
    row(4, &[], "i64", "i32", "%a = {lshr|ashr} i64 $(T), {0|0|32|32|17|45}; %r = trunc i64 %a to i32"),
    row(2, &[], "i32", "i64", "%a = {zext|sext} i32 $(T) to i64; %b = {zext|sext} i32 $(T) to i64; %c = mul i64 %a, %b; %r = add i64 %c, $(i64)"),
    row(5, &[], INTS, "f32", "%a = {sitofp|uitofp} TY $(T) to float; %r = fmul float %a, {1.0|0.125|0x3DF0000000000000}"),
    row(2, &[], INTS, "f64", "%r = {sitofp|uitofp} TY $(T) to double"),
    row(2, &[], "i8 i16", "f16", "%r = sitofp TY $(T) to half"),
    row(5, &[], INTS, "T", "%a = call float @llvm.maxnum.f32(float $(f32), float -100.0); %b = call float @llvm.minnum.f32(float %a, float 100.0); %r = fptosi float %b to TY"),
    row(3, &[], FLOATS, "i32", "%a = call TY @llvm.fabs.MG(TY $(T)); %b = call TY @llvm.minnum.MG(TY %a, TY 60000.0); %r = {fptoui|fptosi} TY %b to i32"),
    row(1, &[], "i32 i64", "T", "%r = call TY @llvm.{fptosi|fptoui}.sat.MG.f64(double $(f64))"),
    row(4, &[], "f32 f32 f64", "f16", "%r = fptrunc TY $(T) to half"),
    row(4, &[], "f32 f32 f16", "f64", "%r = fpext TY $(T) to double"),
    row(4, &[], "f16", "f32", "%r = fpext half $(T) to float"),
    row(4, &[], "f64", "f32", "%r = fptrunc double $(T) to float"),
    row(2, &[], "f32 v2i16 v4i8 v2f16", "i32", "%r = bitcast TY $(T) to i32"),
    row(2, &[], "v2i16 v4i8", "T", "%r = bitcast i32 $(i32) to TY"),
    row(2, &[], "f32", "v2f16", "%r = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float $(T), float $(T))"),

    // Vectors.
    row(8, &[], "v4f32", "f32", "%r = extractelement TY $(T), i32 {#4}"),
    row(4, &[], "v4f32", "T", "%r = insertelement TY $(T), float $(f32), i32 {#4}"),
    row(3, &[F::VECTORS], "v4f32", "f32", "%a = and i32 $(i32), 3; %r = extractelement TY $(T), i32 %a"),
    row(4, &[], "v4i32", "i32", "%a = and i32 $(i32), 3; %r = extractelement TY $(T), i32 {%a|{#4}}"),
    row(4, &[], "v4i32", "T", "%a = and i32 $(i32), 3; %r = insertelement TY $(T), i32 $(i32), i32 {%a|{#4}}"),
    row(2, &[], "v4i8", "i8", "%a = and i32 $(i32), 3; %r = extractelement TY $(T), i32 {%a|{#4}}"),
    row(2, &[], "v4i8", "T", "%a = and i32 $(i32), 3; %r = insertelement TY $(T), i8 $(i8), i32 {%a|{#4}}"),
    row(3, &[], "v2i16", "i16", "%a = and i32 $(i32), 1; %r = extractelement TY $(T), i32 {%a|0|1}"),
    row(3, &[], "v2i16", "T", "%a = and i32 $(i32), 1; %r = insertelement TY $(T), i16 $(i16), i32 {%a|0|1}"),
    row(3, &[], "v2f16", "f16", "%r = extractelement TY $(T), i32 {0|1}"),
    row(3, &[], "v2f16", "T", "%r = insertelement TY $(T), half $(f16), i32 {0|1}"),
    row(3, &[], "v2f16 v2i16", "T", "%r = shufflevector TY $(T), TY $(T), <2 x i32> <i32 {#4}, i32 {#4}>"),
    row(3, &[], "v4i32 v4f32 v4i8", "T", "%r = shufflevector TY $(T), TY $(T), <4 x i32> <i32 {#8}, i32 {#8}, i32 {#8}, i32 {#8}>"),
    row(1, &[], "v4i32 v4i8", "T", "%a = icmp {slt|ugt|eq} TY $(T), $(T); %r = select <4 x i1> %a, TY $(T), TY $(T)"),
    row(2, &[], "v4i32", "i32", "%a = shufflevector TY $(T), TY $(T), <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>; %b = and i32 $(i32), 7; %c = insertelement <8 x i32> %a, i32 $(i32), i32 %b; %d = and i32 $(i32), 7; %r = extractelement <8 x i32> %c, i32 %d"),

    // Memory that all threads only read, and memory of which each thread has its own 64 bytes.
    row(8, &[F::MEMORY], STORED, "T", "%a = and i32 $(i32), 4080; %b = getelementptr i8, ptr addrspace(4) %constants, i32 %a; %c = getelementptr i8, ptr addrspace(4) %b, i32 {0|16|-32|4096|1048576}; %r = load TY, ptr addrspace(4) %c"),
    row(5, &[F::MEMORY], "i32 f32 v4f32", "T", "%a = and i32 $(i32), 252; %b = add nuw i32 %a, {0|4|1024|8192}; %r = call TY @llvm.amdgcn.s.buffer.load.MG(<4 x i32> %input, i32 {%b|{#64}00}, i32 0)"),
    row(6, &[F::MEMORY], STORED, "", "%a = and i32 $(i32), 48; %b = getelementptr i8, ptr addrspace(1) %own, i32 {%a|0|16}; store TY $(T), ptr addrspace(1) %b"),
    row(6, &[F::MEMORY], "i32 i8 i16 i64 v4i32", "T", "%a = and i32 $(i32), 48; %b = getelementptr i8, ptr addrspace(1) %own, i32 {%a|0|16}; %r = load TY, ptr addrspace(1) %b"),
    row(5, &[F::MEMORY], "i32 f32 i8 i16 v4f32", "", "%a = add i32 %mine, {0|4|16|32}; call void @llvm.amdgcn.raw.buffer.store.MG(TY $(T), <4 x i32> %shared, i32 %a, i32 {0|0|8192}, i32 0)"),
    row(5, &[F::MEMORY], "i32 i8 i16", "T", "%a = add i32 %mine, {0|4|16|32}; %r = call TY @llvm.amdgcn.raw.buffer.load.MG(<4 x i32> %shared, i32 %a, i32 0, i32 0)"),
    row(2, &[F::MEMORY], "f32 v4f32", "T", "%r = call TY @llvm.amdgcn.struct.buffer.load.format.MG(<4 x i32> %input, i32 $(i32), i32 {0|16}, i32 0, i32 0)"),
    row(5, &[F::WATERFALL], "i32 f32 v4f32", "T", "%a = and i32 $(i32), 3; %b = getelementptr <4 x i32>, ptr addrspace(4) %buffers, i32 %a; %c = load <4 x i32>, ptr addrspace(4) %b; %r = call TY @llvm.amdgcn.raw.buffer.load.MG(<4 x i32> %c, i32 {%mine|16}, i32 0, i32 0)"),
    row(4, &[F::MEMORY], "i32 i8 i64", "T", "%a = and i32 $(i32), 16; %b = or i32 %a, 32; %c = getelementptr i8, ptr addrspace(1) %own, i32 %b; %d = getelementptr TY, ptr addrspace(1) %c, i32 {-1|-2|-4}; %e = load TY, ptr addrspace(1) %d; %r = load TY, ptr addrspace(1) %c; store TY %e, ptr addrspace(1) {%c|%own}"),
    row(4, &[F::ALLOCA], "i32 i32 i16", "T", "%a = and i32 $(i32), 48; %b = getelementptr i8, ptr addrspace(5) %stack, i32 %a; %c = getelementptr TY, ptr addrspace(5) %b, i32 {1|2|3}; %d = load TY, ptr addrspace(5) %b; %r = load TY, ptr addrspace(5) %c; store TY %d, ptr addrspace(5) %c; store TY $(T), ptr addrspace(5) %b"),
    row(8, &[F::ALLOCA], "i32 i32 i8 i16 i64 v4i32", "", "%a = and i32 $(i32), 48; %b = getelementptr i8, ptr addrspace(5) %stack, i32 {%a|%a|16}; store TY $(T), ptr addrspace(5) %b"),
    row(8, &[F::ALLOCA], "i32 i32 i8 i16", "T", "%a = and i32 $(i32), 60; %b = getelementptr i8, ptr addrspace(5) %stack, i32 {%a|%a|20}; %r = load TY, ptr addrspace(5) %b"),
    row(8, &[F::LDS], "i32 i32 i8 i16 i64 v4i32", "", "%a = and i32 $(i32), 48; %b = getelementptr i8, ptr addrspace(3) %local, i32 {%a|0|16}; store TY $(T), ptr addrspace(3) %b, align {4|8|16}"),
    row(8, &[F::LDS], "i32 i32 i8 i16 i64 v4i32", "T", "%a = and i32 $(i32), 48; %b = getelementptr i8, ptr addrspace(3) %local, i32 {%a|0|16}; %r = load TY, ptr addrspace(3) %b, align {4|8|16}"),
    // A vector goes back, mostly to its own place, with one lane changed.
    row(3, &[F::MEMORY], "i32", "", "%a = load <4 x i32>, ptr addrspace(1) %own; %b = insertelement <4 x i32> %a, i32 $(T), i32 {#4}; %c = getelementptr i8, ptr addrspace(1) %own, i32 {0|0|0|4|16}; store <4 x i32> %b, ptr addrspace(1) %c, align 4"),
    row(3, &[F::ALLOCA], "i32", "", "%a = load <4 x i32>, ptr addrspace(5) %stack; %b = insertelement <4 x i32> %a, i32 $(T), i32 {#4}; %c = getelementptr i8, ptr addrspace(5) %stack, i32 {0|0|0|4|16}; store <4 x i32> %b, ptr addrspace(5) %c, align 4"),
    row(3, &[F::LDS], "i32", "", "%a = load <4 x i32>, ptr addrspace(3) %local; %b = insertelement <4 x i32> %a, i32 $(T), i32 {#4}; %c = getelementptr i8, ptr addrspace(3) %local, i32 {0|0|0|4|16}; store <4 x i32> %b, ptr addrspace(3) %c, align 4"),
    row(30, &[F::LDS, F::BARRIER, F::TOP], "i32", "T", "store i32 $(T), ptr addrspace(3) %local; fence syncscope(\"workgroup\") release; call void @llvm.amdgcn.s.barrier(); fence syncscope(\"workgroup\") acquire; %a = and i32 $(T), 127; %b = getelementptr [16 x i32], ptr addrspace(3) @lds, i32 %a; %r = load i32, ptr addrspace(3) %b; fence syncscope(\"workgroup\") release; call void @llvm.amdgcn.s.barrier(); fence syncscope(\"workgroup\") acquire"),

    // Ordering, and flat and fat pointers. `%anywhere` lies in LDS in some trials.
    row(6, &[F::VOLATILE], STORED, "", "%a = getelementptr i8, ptr addrspace(1) %own, i32 {0|16|48}; store volatile TY $(T), ptr addrspace(1) %a"),
    row(6, &[F::VOLATILE], "i32 i8 i16 i64 v4i32", "T", "%a = getelementptr i8, ptr addrspace(1) %own, i32 {0|16|48}; %r = load volatile TY, ptr addrspace(1) %a"),
    row(3, &[F::VOLATILE], "i32 i64", "", "store atomic TY $(T), ptr addrspace(1) %own {|syncscope(\"agent\")|syncscope(\"workgroup\")|syncscope(\"agent-one-as\")} {monotonic|release|seq_cst}, align 8"),
    row(3, &[F::VOLATILE], "i32 i64", "T", "%r = load atomic TY, ptr addrspace(1) %own {|syncscope(\"agent\")|syncscope(\"workgroup\")|syncscope(\"one-as\")} {monotonic|acquire|seq_cst}, align 8"),
    row(2, &[F::VOLATILE], "i32", "", "fence {|syncscope(\"agent\")|syncscope(\"workgroup\")|syncscope(\"wavefront\")} {acquire|release|acq_rel}"),
    row(3, &[F::VOLATILE], "i32 v4f32", "", "%a = add i32 %mine, {0|16|32}; call void @llvm.amdgcn.raw.buffer.store.MG(TY $(T), <4 x i32> %shared, i32 %a, i32 0, i32 {1|2|-2147483648|-2147483648})"),
    row(3, &[F::VOLATILE], "i32 i16", "T", "%a = add i32 %mine, {0|4|16|32}; %r = call TY @llvm.amdgcn.raw.buffer.load.MG(<4 x i32> %shared, i32 %a, i32 0, i32 {1|2|-2147483648|-2147483648})"),
    row(2, &[F::VOLATILE, F::IMAGES], "i32", "f32", "%r = call float @llvm.amdgcn.image.load.2d.f32.i32(i32 1, i32 %thread, i32 $(T), <8 x i32> %canvas, i32 0, i32 {1|-2147483648})"),
    row(1, &[F::VOLATILE], "i32", "", "%a = getelementptr i8, ptr addrspace(1) %own, i32 32; call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align {1|4} %a, ptr addrspace(1) align 4 %own, i32 {3|4|20}, i1 {true|false})"),
    row(3, &[F::VOLATILE, F::LDS], "i32 i16 i64", "T", "store volatile TY $(T), ptr addrspace(3) %local; %a = getelementptr i8, ptr addrspace(3) %local, i32 {0|8|16}; %r = load volatile TY, ptr addrspace(3) %a"),
    row(6, &[F::FLAT, F::GFX7], STORED, "", "%a = and i32 $(i32), 48; %b = getelementptr {|inbounds} i8, ptr {%flat|%mapped}, i32 {%a|0|16}; store {||volatile} TY $(T), ptr %b"),
    row(6, &[F::FLAT, F::GFX7], "i32 i8 i16 i64 v4i32", "T", "%a = and i32 $(i32), 48; %b = getelementptr {|inbounds} i8, ptr {%flat|%mapped}, i32 {%a|0|16}; %r = load {||volatile} TY, ptr %b"),
    row(3, &[F::FLAT, F::GFX7, F::ATOMICS], "i32 i64", "T", "%r = atomicrmw {add|and|umax|xchg} ptr {%flat|%mapped}, TY $(T) syncscope(\"agent\") {monotonic|acq_rel}"),
    row(4, &[F::CONVENTIONS, F::MEMORY, F::SHADER], "i32 i16 v4i32", "T", "%a = getelementptr i8, ptr addrspace(7) %fat, i32 %mine; %r = load TY, ptr addrspace(7) %a; %b = getelementptr i8, ptr addrspace(7) %a, i32 {0|16}; store TY $(T), ptr addrspace(7) %b"),

    // Atomics: on a thread's own word, or on a common one if the order cannot show.
    row(4, &[F::ATOMICS], "i32 i64", "T", "%r = atomicrmw {add|sub|and|or|xor|min|max|umin|umax|xchg|uinc_wrap|udec_wrap} ptr addrspace(1) %own, TY $(T) syncscope(\"agent\") {monotonic|monotonic|seq_cst}"),
    row(2, &[F::ATOMICS], "i32 i64", "T", "%a = cmpxchg ptr addrspace(1) %own, TY $(T), TY $(T) syncscope(\"agent\") monotonic monotonic; %r = extractvalue [[TY, i1]] %a, 0"),
    row(3, &[F::ATOMICS], "i32", "", "%a = atomicrmw add ptr addrspace(1) %counter, i32 $(T) syncscope(\"agent\") monotonic"),
    row(4, &[F::ATOMICS, F::LDS], "i32 i64", "T", "%r = atomicrmw {add|sub|and|or|xor|min|max|umin|umax|xchg} ptr addrspace(3) %local, TY $(T) syncscope(\"workgroup\") monotonic"),
    row(2, &[F::ATOMICS, F::LDS], "i32 i64", "i1", "%a = cmpxchg ptr addrspace(3) %local, TY $(T), TY $(T) syncscope(\"workgroup\") monotonic monotonic; %r = extractvalue [[TY, i1]] %a, 1"),
    row(3, &[F::ATOMICS], "i32", "T", "%r = call i32 @llvm.amdgcn.raw.buffer.atomic.{add|sub|swap|smin|umax|and|or|xor|inc|dec}.i32(i32 $(T), <4 x i32> %shared, i32 %mine, i32 0, i32 0)"),
    row(1, &[F::ATOMICS], "i32", "T", "%r = call i32 @llvm.amdgcn.raw.buffer.atomic.cmpswap.i32(i32 $(T), i32 $(T), <4 x i32> %shared, i32 %mine, i32 0, i32 0)"),
    row(2, &[F::ATOMICS], "i32", "", "%a = call i32 @llvm.amdgcn.raw.buffer.atomic.umax.i32(i32 $(T), <4 x i32> %shared, i32 65536, i32 0, i32 0)"),

    row(2, &[F::ATOMICS], "i32 i8 i16", "T", "%a = getelementptr TY, ptr addrspace(1) %own, i32 {#4}; %r = atomicrmw {add|nand|min|umax|xchg} ptr addrspace(1) %a, TY $(T) syncscope(\"agent\") monotonic"),

    // What the optimizer is for.
    row(6, &[F::UNOPTIMIZED], "i32", "T", "%r = call i32 @{table|scan|repack}(i32 $(T), i32 {$(T)|$(T)|{#8}})"),
    row(4, &[F::UNOPTIMIZED], "f32", "T", "%a = and i32 $(i32), 3; %r = call float @apply(i32 {%a|{#4}}, float $(T), float $(T))"),
    row(2, &[F::UNOPTIMIZED, F::MEMORY], "i32", "", "call void @put(ptr addrspace(1) %own, i32 $(T), i1 $(i1))"),
    row(3, &[F::UNOPTIMIZED, F::ALLOCA], "i32", "", "%a = getelementptr i8, ptr addrspace(5) %stack, i32 {0|16|20}; call void @bump(ptr addrspace(5) %a, i32 $(T))"),
    row(6, &[F::UNOPTIMIZED], "i32", "T", "%r = load i32, ptr addrspace(5) %variable; store i32 $(T), ptr addrspace(5) %variable"),
    row(6, &[F::UNOPTIMIZED], INTS, "T", "%a = {add|sub|mul|and|or|xor} TY $[T], $[T]; %b = icmp {eq|ult|slt|sge} TY %a, $[T]; %c = {shl|lshr|ashr} TY %a, {0|1|TOP}; %r = select i1 %b, TY %c, TY $(T)"),
    row(3, &[F::UNOPTIMIZED], INTS, "T", "%a = call TY @llvm.{smin|umax|uadd.sat|ssub.sat}.MG(TY $[T], TY $[T]); %b = {udiv|sdiv|urem|srem} TY %a, {1|3|-7}; %r = xor TY %b, $(T)"),
    row(6, &[F::UNOPTIMIZED], FLOATS, "T", "%a = {fadd|fsub|fmul|fdiv} TY $[T], $[T]; %b = call TY @llvm.{fabs|floor|rint|canonicalize}.MG(TY %a); %c = call TY @llvm.{minnum|maxnum}.MG(TY %b, TY $[T]); %d = fcmp {olt|uge|oeq|une} TY {%a|%c}, $[T]; %r = select i1 %d, TY {%a|%b|%c}, TY $(T)"),
    row(4, &[F::UNOPTIMIZED], INTS, "T", "%a = add TY $(T), $[T]; %b = xor TY $(T), $[T]; %c = icmp {slt|sle|sgt|sge|ult|ule|ugt|uge|eq} TY %a, %b; %r = select i1 %c, {TY %a, TY %b|TY %b, TY %a}"),
    row(3, &[F::UNOPTIMIZED], INTS, "T", "%a = mul TY $(T), {-1|-1|-2}; %b = add TY {%a, $[T]|$[T], %a}; %c = {zext|zext|sext} i1 $(i1) to TY; %r = mul TY {%c, %b|%b, %c}"),
    row(3, &[], "i32", "T", "%a = and i32 $(T), {31|31|15|30}; %b = {shl|lshr|ashr} i32 $(T), %a; %c = shl i32 %b, {8|16}; %d = ashr i32 %c, {16|24}; %r = {add|or|xor} i32 {%c|%b|1000}, %d"),
    row(3, &[F::UNOPTIMIZED], INTS, "i1", "%r = icmp {eq|ne|ult|sgt} TY $[T], $[T]"),

    // Kernels. Nothing writes `%source`.
    row(16, &[F::KERNEL], "i32 i32 i8 i16 i64 v4i32", "T", "%a = {and|and|lshr|urem|add} i32 {$(i32)|$(i32)|%thread|%group|%count}, {3|7|20|31}; %b = {add|add nsw|add nuw|sub|sub nsw|or|xor|mul|mul nsw|shl|shl nsw} i32 %a, {1|2|5|24}; %c = {{add|add nsw|sub|sub nsw} i32 %b, {%thread|%group|%count|-5|1000}|{add|add nsw|sub nsw} i32 %b, %thread|add i32 %b, 2147483640}; %d = {sext|sext|zext} i32 %c to i64; %e = getelementptr {|inbounds} TY, ptr addrspace(1) %source, {i64 %d|i32 %c}; %f = getelementptr {|inbounds} TY, ptr addrspace(1) %e, i32 {1|1|-1|2|600|-3000000}; %g = load TY, ptr addrspace(1) %e; %h = load TY, ptr addrspace(1) %f; %r = sub TY %g, %h"),
    row(10, &[F::KERNEL], "i32 i32 i8 i16 i64", "T", "%a = getelementptr TY, ptr addrspace(1) %own, i32 {#4}; %b = getelementptr TY, ptr addrspace(1) %a, i32 1; %c = and i32 $(i32), 3; %d = getelementptr TY, ptr addrspace(1) %own, i32 {%c|{#6}}; %e = load TY, ptr addrspace(1) %a; store TY $(T), ptr addrspace(1) {%a|%b|%d}; %f = load TY, ptr addrspace(1) {%b|%b|%d}; store TY $(T), ptr addrspace(1) {%a|%b|%d}; %r = sub TY %e, %f"),
    row(8, &[F::KERNEL, F::ALONE], "i32 i16 i64", "T", "%a = getelementptr i8, ptr addrspace(1) %memory, i32 {0|8|16|48}; %r = load TY, ptr addrspace(1) %a"),
    row(8, &[F::KERNEL, F::LDS], "i32 i16 i64", "T", "%a = and i32 $(i32), 3; %b = {add|add nsw|sub|xor} i32 {3|4}, %a; %c = getelementptr {|inbounds} TY, ptr addrspace(3) %local, i32 %b; %d = getelementptr {|inbounds} TY, ptr addrspace(3) %local, i32 %a; %e = load TY, ptr addrspace(3) %c; store TY $(T), ptr addrspace(3) {%c|%d}; %f = load TY, ptr addrspace(3) %d; %r = sub TY %e, %f"),
    row(12, &[F::KERNEL, F::GFX7, F::LDS, F::ALLOCA], "i32 i8 i64", "T", "%a = select i1 $(i1), ptr {%inlds|%instack|%flat}, ptr {%inlds|%instack|%flat}; %b = getelementptr {|inbounds} i8, ptr %a, i32 {0|8|40}; %r = load TY, ptr %b; store TY $(T), ptr {%a|%inlds|%instack}"),
    row(8, &[F::KERNEL], "i32", "T", "%a = and i32 $(T), 7; %r = call i32 @gather(ptr addrspace(1) %source, i32 {$(T)|%thread|%group}, i32 {%a|%a|3|8})"),
    row(5, &[F::KERNEL], "i32", "", "%a = and i32 $(T), 7; call void @smear(ptr addrspace(1) %own, i32 $(T), i32 {%a|%a|4|7})"),
    row(3, &[F::KERNEL], "i32", "", "%a = and i32 $(T), 31; %b = getelementptr i8, ptr addrspace(1) %own, i32 {0|4|12|32}; %c = getelementptr i8, ptr addrspace(1) %own, i32 {0|8|20}; call void @llvm.{memmove.p1.p1.i32(ptr addrspace(1) {|align 4} %b, ptr addrspace(1) {|align 4} {%c|%source}|memset.p1.i32(ptr addrspace(1) {|align 4} %b, i8 {#200}}, i32 {%a|%a|{#32}}, i1 false)"),
    row(2, &[F::KERNEL], "i32", "T", "%a = call ptr addrspace(4) @llvm.amdgcn.{dispatch|implicitarg}.ptr(); %b = getelementptr i8, ptr addrspace(4) %a, i32 {4|12}; %r = load i32, ptr addrspace(4) %b"),
    row(3, &[F::KERNEL, F::SUBGROUP, F::CONVERGED], "i32 i64", "T", "%r = call TY @llvm.amdgcn.wave.reduce.{add|sub|and|or|xor|umin|umax|min|max}.MG(TY $(T), i32 0)"),
    row(3, &[F::KERNEL, F::HALF], "f32", "T", "%a = fptrunc float $(T) to bfloat; %b = fptrunc float $(T) to bfloat; %c = {fadd|fsub|fmul} bfloat %a, %b; %r = fpext bfloat %c to float"),

    // Images.
    row(6, &[F::IMAGES], "f32", "v4f32", "%r = call <4 x float> @llvm.amdgcn.image.sample.l.2d.v4f32.f32(i32 15, float $(T), float $(T), float $(T), <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)"),
    row(3, &[F::IMAGES], "f32", "T", "%r = call float @llvm.amdgcn.image.sample.c.lz.o.2d.f32.f32(i32 1, i32 $(i32), float $(T), float $(T), float $(T), <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)"),
    row(3, &[F::IMAGES], "f32", "v4f32", "%r = call <4 x float> @llvm.amdgcn.image.sample.d.3d.v4f32.f32.f32(i32 15, float $(T), float $(T), float $(T), float $(T), float $(T), float $(T), float $(T), float $(T), float $(T), <8 x i32> %volume, <4 x i32> %sampler, i1 false, i32 0, i32 0)"),
    row(3, &[F::IMAGES], "f32", "v4f32", "%r = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32(i32 {1|2|4|8}, float $(T), float $(T), <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)"),
    row(4, &[F::IMAGES], "i32", "f32", "%a = call <4 x float> @llvm.amdgcn.image.load.mip.3d.v4f32.i32(i32 15, i32 $(T), i32 $(T), i32 $(T), i32 $(T), <8 x i32> %volume, i32 0, i32 0); %b = extractelement <4 x float> %a, i32 {#4}; %c = extractelement <4 x float> %a, i32 {#4}; %r = fadd float %b, %c"),
    row(2, &[F::IMAGES], "i32", "T", "%a = call [[<2 x float>, i32]] @llvm.amdgcn.image.load.2d.sl_v2f32i32s.i32(i32 {3|5|12}, i32 $(T), i32 $(T), <8 x i32> %plane, i32 1, i32 0); %b = extractvalue [[<2 x float>, i32]] %a, 0; %c = extractelement <2 x float> %b, i32 {0|1}; %d = bitcast float %c to i32; %e = extractvalue [[<2 x float>, i32]] %a, 1; %r = xor i32 %d, %e"),
    row(4, &[F::IMAGES, F::GFX9], "f16", "T", "%r = call half @llvm.amdgcn.image.sample.lz.3d.f16.f16(i32 {1|2|8}, half $(T), half $(T), half $(T), <8 x i32> %volume, <4 x i32> %sampler, i1 false, i32 0, i32 0)"),
    row(3, &[F::IMAGES, F::GFX8], "i32", "v2f16", "%r = call <2 x half> @llvm.amdgcn.image.load.2d.v2f16.i32(i32 {3|6}, i32 $(T), i32 $(T), <8 x i32> %plane, i32 0, i32 0)"),
    row(3, &[F::IMAGES, F::MEMORY], "v4f32", "", "call void @llvm.amdgcn.image.store.2d.v4f32.i32(<4 x float> $(T), i32 15, i32 %thread, i32 $(i32), <8 x i32> %canvas, i32 0, i32 0)"),
    row(3, &[F::IMAGES, F::ATOMICS], "i32", "T", "%r = call i32 @llvm.amdgcn.image.atomic.{add|swap|umin|smax|xor}.2d.i32.i32(i32 $(T), i32 %thread, i32 $(T), <8 x i32> %tally, i32 0, i32 0)"),
    row(12, &[F::IMAGES, F::PIXEL, F::CONVERGED], "f32", "v4f32", "%r = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float $(T), float $(T), <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)"),
    row(8, &[F::IMAGES, F::PIXEL, F::CONVERGED, F::UNOPTIMIZED], "f32", "v4f32", "%a = load <8 x i32>, ptr addrspace(4) %planes; %r = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float $(T), float $(T), <8 x i32> %a, <4 x i32> %sampler, i1 false, i32 0, i32 0), !invariant.load ![[]]"),
    row(6, &[F::IMAGES, F::UNOPTIMIZED], "f32", "v4f32", "%a = load <8 x i32>, ptr addrspace(4) %planes; %r = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, float $(T), float $(T), <8 x i32> %a, <4 x i32> %sampler, i1 false, i32 0, i32 0), !invariant.load ![[]]"),
    row(6, &[F::IMAGES, F::PIXEL, F::CONVERGED], "f32", "T", "%r = call float @llvm.amdgcn.image.sample.b.3d.f32.f32.f32(i32 {1|4}, float $(T), float $(T), float $(T), float $(T), <8 x i32> %volume, <4 x i32> %sampler, i1 false, i32 0, i32 0)"),
    row(6, &[F::IMAGES, F::WATERFALL, F::PIXEL, F::CONVERGED], "f32", "v4f32", "%a = and i32 $(i32), 1; %b = getelementptr <16 x i32>, ptr addrspace(4) %planes, i32 %a; %c = load <8 x i32>, ptr addrspace(4) %b; %d = getelementptr i8, ptr addrspace(4) %b, i32 {256|288}; %e = load <4 x i32>, ptr addrspace(4) %d; %r = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float $(T), float $(T), <8 x i32> {%c|%plane}, <4 x i32> %e, i1 false, i32 0, i32 0)"),
    row(3, &[F::IMAGES, F::WATERFALL], "i32", "f32", "%a = and i32 $(T), 3; %b = getelementptr <8 x i32>, ptr addrspace(4) %planes, i32 %a; %c = load <8 x i32>, ptr addrspace(4) %b; %d = icmp ult i32 $(T), $(T); %e = select i1 %d, <8 x i32> %c, <8 x i32> %plane; %r = call float @llvm.amdgcn.image.load.2d.f32.i32(i32 1, i32 $(T), i32 $(T), <8 x i32> %e, i32 0, i32 0)"),
    row(6, &[F::IMAGES, F::WATERFALL], "f32", "v4f32", "%a = and i32 $(i32), 3; %b = getelementptr <8 x i32>, ptr addrspace(4) %planes, i32 %a; %c = load <8 x i32>, ptr addrspace(4) %b; %d = and i32 $(i32), 1; %e = getelementptr <4 x i32>, ptr addrspace(4) %buffers, i32 %d; %f = load <4 x i32>, ptr addrspace(4) %e; %r = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, float $(T), float $(T), <8 x i32> %c, <4 x i32> {%f|%sampler}, i1 false, i32 0, i32 0)"),
    row(3, &[F::IMAGES, F::WATERFALL], "i32", "f32", "%a = ashr i32 $(i32), 31; %b = getelementptr <8 x i32>, ptr addrspace(4) %planes, i32 1; %c = getelementptr <8 x i32>, ptr addrspace(4) %b, i32 %a; %d = load <8 x i32>, ptr addrspace(4) %c; %r = call float @llvm.amdgcn.image.load.2d.f32.i32(i32 1, i32 $(i32), i32 $(i32), <8 x i32> %d, i32 0, i32 0)"),

    // Pixels.
    row(5, &[F::KILL, F::PIXEL], "i32", "", "%a = and i32 $(T), 7; %b = icmp ne i32 %a, {#8}; call void @llvm.amdgcn.kill(i1 {%b|%b|%b|%b|%b|$(i1)})"),
    row(5, &[F::DEMOTE, F::PIXEL], "i32", "", "%a = and i32 $(T), 7; %b = icmp ne i32 %a, {#8}; call void @llvm.amdgcn.wqm.demote(i1 {%b|%b|%b|%b|%b|$(i1)})"),
    row(2, &[F::DEMOTE, F::PIXEL], "i1", "T", "%r = call i1 @llvm.amdgcn.live.mask()"),
    row(5, &[F::PIXEL, F::BEFORE_GFX11], "f32", "T", "%a = call float @llvm.amdgcn.interp.p1(float %across, i32 {#4}, i32 {#8}, i32 %primitive); %r = call float @llvm.amdgcn.interp.p2(float %a, float %down, i32 {#4}, i32 {#8}, i32 %primitive)"),
    row(8, &[F::PIXEL, F::TOP, F::GFX8], "f32", "T", "%a = bitcast float $(T) to i32; %b = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a, i32 %a, i32 0, i32 15, i32 15, i1 false); %c = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a, i32 %a, i32 {85|170}, i32 15, i32 15, i1 false); %d = bitcast i32 %b to float; %e = bitcast i32 %c to float; %f = fsub float %e, %d; %r = call float @llvm.amdgcn.wqm.f32(float %f)"),

    // Across lanes.
    row(6, &[F::SUBGROUP, F::CONVERGED], "i32 i32 f32 i64", "T", "%r = call TY @llvm.amdgcn.readfirstlane.MG(TY $(T))"),
    row(4, &[F::SUBGROUP, F::CONVERGED, F::WAVE32], "i1", "i32", "%r = call i32 @llvm.amdgcn.ballot.i32(i1 $(T))"),
    row(4, &[F::SUBGROUP, F::CONVERGED, F::WAVE64], "i1", "i32", "%a = call i64 @llvm.amdgcn.ballot.i64(i1 $(T)); %b = lshr i64 %a, {0|16|32}; %r = trunc i64 %b to i32"),
    row(3, &[F::SUBGROUP, F::CONVERGED, F::WAVE32], "i1", "T", "%a = call i32 @llvm.amdgcn.ballot.i32(i1 $(T)); %r = icmp {eq|ne} i32 %a, 0"),
    row(3, &[F::SUBGROUP, F::CONVERGED, F::WAVE64], "i1", "T", "%a = call i64 @llvm.amdgcn.ballot.i64(i1 $(T)); %r = icmp {eq|ne} i64 %a, 0"),
    row(2, &[F::SUBGROUP, F::TOP], "i32", "T", "%r = call i32 @llvm.amdgcn.readlane.i32(i32 $(T), i32 {0|0|{#32}})"),
    row(2, &[F::SUBGROUP], "i32", "T", "%r = call i32 @llvm.amdgcn.mbcnt.lo(i32 $(T), i32 $(T))"),
    row(3, &[F::SUBGROUP, F::CONVERGED], "i32", "T", "%r = call i32 @llvm.amdgcn.ds.swizzle(i32 $(T), i32 {1055|2079|16415|32795|32945})"),
    row(3, &[F::SUBGROUP, F::CONVERGED, F::GFX8], "i32", "T", "%a = and i32 $(T), 124; %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 $(T))"),
    row(6, &[F::SUBGROUP, F::CONVERGED, F::GFX8], "i32", "T", "%a = call i32 @llvm.amdgcn.update.dpp.i32(i32 $(T), i32 $(T), i32 {27|177|257|273|276|291|320|321}, i32 {15|15|5}, i32 {15|15|14}, i1 {true|false}); %r = {add|or|sub} i32 %a, $(T)"),
    row(6, &[F::SUBGROUP, F::CONVERGED, F::GFX8], "i32", "T", "%a = call i32 @llvm.amdgcn.update.dpp.i32(i32 {0|0|-1|2147483647|-2147483648}, i32 $(T), i32 {27|177|257|273|321}, i32 {15|15|5}, i32 {15|15|14}, i1 {true|false}); %r = {{add|or|xor|and|sub} i32 %a, $(T)|{add|sub} i32 $(T), %a|call i32 @llvm.{smin|smax|umin|umax}.i32(i32 $(T), i32 %a)}"),
    row(2, &[F::SUBGROUP, F::CONVERGED, F::GFX10], "i32", "T", "%r = call i32 @llvm.amdgcn.permlane{16|x16}.i32(i32 $(T), i32 $(T), i32 {0|-1|1985229328}, i32 {0|-1|-19088744}, i1 false, i1 {true|false})"),
    row(5, &[F::SUBGROUP, F::CONVERGED, F::GFX8], "i32", "T", "%a = call i32 @llvm.amdgcn.set.inactive.i32(i32 $(T), i32 0); %b = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 273, i32 15, i32 15, i1 false); %c = add i32 %a, %b; %d = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %c, i32 274, i32 15, i32 15, i1 false); %e = add i32 %c, %d; %f = call i32 @llvm.amdgcn.readlane.i32(i32 %e, i32 15); %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 {%e|%f})"),
];
