#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "check.glsl"

layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool FLAG = true;
const int TWICE = FLAG ? 2 * COUNT + 1 : 1;

void main() {
    CHECK(v(-7) / v(2) == -3 && v(7u) % v(4u) == 3 && v(7) % 4 == 3 && v(-8) >> v(1) == -4 && v(~0u) >> v(28) == 15);
    CHECK(abs(v(-3)) == 3 && sign(v(-9)) == -1 && clamp(v(-5), v(-2), v(2)) == -2 && min(v(~0u), v(2u)) == 2);
    CHECK(findLSB(v(0)) == -1 && findLSB(v(40)) == 3 && findMSB(v(0u)) == -1 && findMSB(v(40u)) == 5);
    CHECK(findMSB(v(-1)) == -1 && findMSB(v(-9)) == 3 && bitCount(v(-2)) == 31 && bitfieldReverse(v(6u)) == 0x60000000u);
    CHECK(bitfieldExtract(v(0xabcdu), v(4), v(8)) == 0xbc && bitfieldExtract(v(0xabcd), v(4), v(8)) == -68);
    CHECK(bitfieldExtract(v(~1u), v(0), v(32)) == ~1u && bitfieldExtract(v(-1), v(5), v(0)) == 0);
    CHECK(bitfieldInsert(v(0xabcdu), v(0x712u), v(4), v(8)) == 0xa12du && bitfieldInsert(v(1u), v(~3u), v(0), v(32)) == ~3u);
    uint high, low;
    int upper, lower;
    CHECK(uaddCarry(v(~0u), v(3u), high) == 2 && high == 1 && usubBorrow(v(1u), v(2u), low) == ~0u && low == 1);
    umulExtended(v(0x80000001u), v(6u), high, low);
    imulExtended(v(-0x40000000), v(12), upper, lower);
    CHECK(high == 3 && low == 6 && upper == -3 && lower == 0);
    CHECK(int(v(-2.7)) == -2 && uint(v(3e9)) == 3000000000u && float(v(~0u)) == 4294967296.0);

    int8_t byte = int8_t(v(200));
    uint16_t word = uint16_t(v(70000));
    CHECK(int(byte) == -56 && int(byte / int8_t(v(5))) == -11 && uint(word * word) == 4352 && int(byte >> 2) == -14);
    CHECK(unpack8(v(0x04030201u)) == u8vec4(1, 2, 3, 4) && pack32(u16vec2(word, 2)) == 0x21170u);
    int64_t wide = int64_t(v(-3)) << 33;
    CHECK(wide / int64_t(v(7)) == -3681400539l && unpack32(wide) == ivec2(0, -6) && uint64_t(wide) > 1ul);
    float16_t small = float16_t(v(1.5));
    CHECK(float(small * small + small) == 3.75 && float(fract(small)) == 0.5);
    WITHIN(float(sqrt(small) / exp2(small)), 0.4330127, 4e-3);
    double third = 1.0lf / double(v(3.0));
    CHECK(unpackDouble2x32(third) == uvec2(0x55555555u, 0x3fd55555u) && abs(sqrt(third) - 0.5773502691896258lf) < 1e-12lf);
    CHECK(floor(third - 2.0lf) == -2.0lf && abs(inversesqrt(third) - 1.7320508075688772lf) < 1e-7lf);

    int sized[TWICE];
    CHECK(sized.length() == 7 && TWICE * v(2) == 14);
}
