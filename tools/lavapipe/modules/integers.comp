#version 460
// Integers of 8 to 64 bits.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Given { vec4 given[]; };
struct Result { uvec4 words[16]; u64vec2 longs[6]; i16vec4 shorts[4]; u8vec4 bytes[4]; };
layout(binding = 1) buffer Results { Result results[32]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uvec4 a = floatBitsToUint(given[lane]) * 2654435761u, b = floatBitsToUint(given[lane + 32]) * 40503u >> lane, high, low;
    ivec4 s = ivec4(a), t = ivec4(b) | 1, signed_high, signed_low;
    int offset = int(lane), count = int(a.x % (33 - lane));
    umulExtended(a, b, high, low);
    imulExtended(s, t, signed_high, signed_low);
    uvec4 carry, borrow, sum = uaddCarry(a, a.yzwx, carry), difference = usubBorrow(a, a.yzwx, borrow);
    results[lane].words = uvec4[](
        a / (b | 1), a % (b | 1), uvec4(s / t), uvec4(s / 7 + abs(s >> 1) % 10), uvec4(s >> offset) ^ a << lane,
        bitfieldExtract(a, offset, count), uvec4(bitfieldExtract(s, offset, count)), bitfieldInsert(a, b, offset, count),
        bitfieldReverse(a) + bitCount(b), uvec4(findLSB(b) + 64 * findMSB(b) + 4096 * findMSB(s >> offset)),
        high ^ low, uvec4(signed_high - signed_low), sum + carry, difference + borrow,
        uvec4(clamp(s, -abs(t / 2) * sign(t) * sign(t), ivec4(1000))), min(a, b) - uvec4(max(s, t)));

    u64vec2 x = u64vec2(pack64(a.xy), pack64(a.zw)), y = u64vec2(pack64(b.xy), b.z) | 1;
    results[lane].longs = u64vec2[](
        x * y + x, x / y, x % y, u64vec2(i64vec2(x) / i64vec2(y)), x << 2 * lane ^ u64vec2(i64vec2(x) >> 2 * lane),
        u64vec2(max(i64vec2(x), abs(i64vec2(y)))) - min(x, y));
    i16vec4 p = i16vec4(s), q = i16vec4(t);
    results[lane].shorts = i16vec4[](p * q - p, p / q, p >> int16_t(lane / 2), max(p, abs(q)));
    u8vec4 c = unpack8(a.x), d = u8vec4(t);
    results[lane].bytes = u8vec4[](c * d + c, c / d, u8vec4(i8vec4(c) >> int8_t(lane / 4)), u8vec4(min(i8vec4(c), i8vec4(d))));
}
