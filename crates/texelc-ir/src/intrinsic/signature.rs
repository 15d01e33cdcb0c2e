//! Matches a call's types against a signature in the notation that `Intrinsic` documents.

use crate::{Type, TypeId, Types};

/// One argument of a signature.
pub(crate) struct Parameter<'a> {
    pub name: &'a str,
    pub pattern: &'a str,
    pub immediate: bool,
}

/// The result's pattern and the arguments.
pub(crate) fn split(signature: &str) -> (&str, impl Iterator<Item = Parameter<'_>> + Clone) {
    let mut words = signature.split_ascii_whitespace();
    let result = words.next().unwrap_or_default();
    let parameters = words.filter_map(|word| {
        let colon = word.bytes().position(|byte| byte == b':')?;
        let (name, pattern) = (&word[..colon], &word[colon + 1..]);
        Some(Parameter {
            name,
            pattern: pattern.trim_start_matches('#'),
            immediate: pattern.starts_with('#'),
        })
    });
    (result, parameters)
}

/// Checks the types of a call. Gives a bit for each argument that must be a constant, or the cause
/// of the mismatch.
pub(crate) fn check(
    types: &Types,
    signature: &str,
    result: TypeId,
    args: &[TypeId],
) -> Result<u32, String> {
    let (result_pattern, parameters) = split(signature);
    let count = parameters.clone().count();
    if count != args.len() {
        return Err(format!(
            "takes {count} argument{}, not {}",
            if count == 1 { "" } else { "s" },
            args.len()
        ));
    }
    let mut matcher = Matcher { types, bound: [None; 26], length: None };
    let mut immediates = 0;
    for (index, (parameter, &ty)) in parameters.zip(args).enumerate() {
        immediates |= u32::from(parameter.immediate) << index;
        matcher.expect(parameter.pattern, ty).map_err(|wanted| {
            format!(
                "takes {wanted} as argument {} (`{}`), not `{}`",
                index + 1,
                parameter.name,
                types.display(ty)
            )
        })?;
    }
    matcher
        .expect(result_pattern, result)
        .map_err(|wanted| format!("returns {wanted}, not `{}`", types.display(result)))?;
    Ok(immediates)
}

/// The types that a call gives to the signature's variables, in their order. LLVM spells them out
/// at the end of the callee's name.
pub(crate) fn open_types(
    types: &Types,
    signature: &str,
    result: TypeId,
    args: &[TypeId],
) -> Vec<TypeId> {
    let (pattern, parameters) = split(signature);
    let results = if pattern.starts_with('{') { types.fields(result) } else { &[result] };
    let patterns = pattern
        .trim_matches(['{', '}'])
        .split(',')
        .chain(parameters.map(|parameter| parameter.pattern));
    let (mut seen, mut open) = (vec!["B", "e"], Vec::new());
    for (pattern, &ty) in patterns.zip(results.iter().chain(args)) {
        if pattern.len() == 1 && !seen.contains(&pattern) {
            seen.push(pattern);
            open.push(ty);
        }
    }
    open
}

struct Matcher<'a> {
    types: &'a Types,
    bound: [Option<TypeId>; 26],
    /// The vector length (0 for scalars) that `F`, `I`, `J` and `B` share.
    length: Option<u32>,
}

impl Matcher<'_> {
    /// On a mismatch, says what would be right.
    fn expect(&mut self, pattern: &str, ty: TypeId) -> Result<(), String> {
        let types = self.types;
        match *pattern.as_bytes() {
            [letter @ b'A'..=b'Z'] => self.bind(letter, ty),
            // See `relations`.
            [b'e'] => Ok(()),
            [b'{', ..] => {
                let patterns = pattern[1..pattern.len() - 1].split(',');
                let (fields, count) = (types.fields(ty), patterns.clone().count());
                if fields.len() != count {
                    return Err(format!("a structure of {count} fields"));
                }
                let matched = patterns
                    .zip(fields)
                    .try_for_each(|(pattern, &field)| self.expect(pattern, field));
                matched.map_err(|wanted| format!("a structure with {wanted}"))
            }
            _ => {
                let (length, scalar) = concrete(pattern);
                let found = types[types.scalar(ty)];
                // Up to LLVM 18, these intrinsics took integers.
                let stands_in = scalar == Type::BFloat && found == Type::Int(16);
                if length == vector_length(types, ty) && (scalar == found || stands_in) {
                    return Ok(());
                }
                let mut spare = Types::default();
                let scalar = spare.intern(scalar);
                let wanted =
                    if length == 0 { scalar } else { spare.intern(Type::Vector(scalar, length)) };
                Err(format!("`{}`", spare.display(wanted)))
            }
        }
    }

    fn bind(&mut self, letter: u8, ty: TypeId) -> Result<(), String> {
        let types = self.types;
        match *self.bound[usize::from(letter - b'A')].get_or_insert(ty) {
            earlier if earlier != ty => return Err(format!("`{}`", types.display(earlier))),
            _ => {}
        }
        let (fits, wanted) = class(types, letter, ty);
        if !fits {
            return Err(wanted.into());
        }
        let length = vector_length(types, ty);
        match letter {
            b'F' | b'I' | b'J' | b'B' if *self.length.get_or_insert(length) != length => {
                Err(format!("{wanted} with as many lanes as the first argument"))
            }
            _ => Ok(()),
        }
    }
}

/// Whether `ty` is in the class of a type variable, and the class in words.
fn class(types: &Types, letter: u8, ty: TypeId) -> (bool, &'static str) {
    let (bits, scalar) = (types.bits(ty), types.scalar(ty));
    let data = if let [data, TypeId::I32] = *types.fields(ty) { data } else { ty };
    let is_number = |ty| types.is_int(ty) || types.is_float(ty);
    let is_texel = |ty| {
        is_number(ty) && matches!(types.bits(types.scalar(ty)), 16 | 32) && types.lanes(ty) <= 8
    };
    match letter {
        b'F' => (types.is_float(ty), "a floating-point value"),
        b'I' | b'J' => (types.is_int(ty), "an integer"),
        b'B' => (scalar == TypeId::I1, "`i1`"),
        b'S' => (types.is_float(ty) && scalar == ty, "a floating-point scalar"),
        b'N' => (types.is_int(ty) && scalar == ty, "a scalar integer"),
        b'W' => (matches!(ty, TypeId::I32 | TypeId::I64), "`i32` or `i64`"),
        b'P' | b'Q' => (matches!(types[ty], Type::Ptr(_)), "a pointer"),
        b'X' => (bits == 32, "a 32-bit value"),
        b'A' | b'C' | b'G' => (matches!(ty, TypeId::HALF | TypeId::FLOAT), "`float` or `half`"),
        b'K' => (matches!(ty, TypeId::I16 | TypeId::I32), "`i32` or `i16`"),
        b'R' => (matches!(ty, TypeId::V4I32 | TypeId::V8I32), "`<8 x i32>`"),
        b'U' => (bits == 256 && types.is_int(ty), "`<8 x i32>` or `<32 x i8>`"),
        b'O' => (bits == 128 && types.is_int(ty), "`<4 x i32>` or `<16 x i8>`"),
        b'Z' => (
            matches!(scalar, TypeId::I32 | TypeId::FLOAT) && bits <= 512,
            "1 to 16 values of `i32` or `float`",
        ),
        b'H' => (ty == TypeId::V4I32, "`<4 x i32>`"),
        b'V' => (
            matches!(types[ty], Type::Vector(TypeId::HALF | TypeId::FLOAT, 3)),
            "`<3 x float>` or `<3 x half>`",
        ),
        b'Y' => (is_number(ty) && matches!(bits, 32 | 64), "32 or 64 bits of data"),
        b'D' => (is_texel(ty), "16-bit or 32-bit channels"),
        b'M' => (is_texel(data), "16-bit or 32-bit channels, or those and an `i32` status"),
        b'L' => (types.bits(data) != 0, "a scalar or vector, or that and an `i32` status"),
        _ => (bits != 0, "a scalar or a vector"),
    }
}

fn vector_length(types: &Types, ty: TypeId) -> u32 {
    if let Type::Vector(_, length) = types[ty] { length } else { 0 }
}

/// The vector length (0 for a scalar) and element that a pattern such as `v4i32` names.
fn concrete(pattern: &str) -> (u32, Type) {
    let (length, scalar) = pattern.split_at(pattern.find(['b', 'i', 'f', 'p']).unwrap_or(0));
    let number = |text: &str| text.get(1..).and_then(|digits| digits.parse().ok()).unwrap_or(0);
    let shape = match scalar {
        _ if pattern == "void" => Type::Void,
        "md" => Type::Int(32),
        "bf16" => Type::BFloat,
        "f16" => Type::Half,
        "f32" => Type::Float,
        _ if scalar.starts_with('p') => Type::Ptr(number(scalar)),
        _ => Type::Int(number(scalar)),
    };
    (number(length), shape)
}
