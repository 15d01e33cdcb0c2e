#version 460
#extension GL_GOOGLE_include_directive : require
#include "check.glsl"

void main() {
    NEAR(sin(v(1.0)), 0.84147098); NEAR(cos(v(-2.0)), -0.41614684); NEAR(tan(v(0.5)), 0.54630249);
    NEAR(asin(v(-0.5)), -0.52359878); NEAR(asin(v(1.0)), 1.5707963); NEAR(asin(v(0.002)), 0.0020000013);
    NEAR(acos(v(-0.5)), 2.0943951); NEAR(acos(v(0.9)), 0.45102681);
    NEAR(atan(v(-3.0)), -1.2490458); NEAR(atan(v(0.25)), 0.24497866);
    NEAR(atan(v(1.0), v(-2.0)), 2.6779450); NEAR(atan(v(-2.0), v(-1.0)), -2.0344439);
    NEAR(atan(v(-1.0), v(0.0)), -1.5707963); NEAR(atan(v(0.0), v(-1.0)), 3.1415927);
    NEAR(sinh(v(-1.0)), -1.1752012); NEAR(cosh(v(2.0)), 3.7621957); NEAR(tanh(v(0.5)), 0.46211716);
    NEAR(tanh(v(100.0)), 1.0); NEAR(asinh(v(-2.0)), -1.4436355); NEAR(acosh(v(2.0)), 1.3169579);
    NEAR(atanh(v(0.5)), 0.54930614); NEAR(exp(v(2.0)), 7.3890561); NEAR(log(v(10.0)), 2.3025851);
    NEAR(pow(v(2.0), v(2.5)), 5.6568542); NEAR(pow(v(1.5), 3.0), 3.375); NEAR(pow(v(1.5), 4.0), 5.0625);
    NEAR(inversesqrt(v(16.0)), 0.25); NEAR(radians(v(90.0)), 1.5707963); NEAR(degrees(v(1.0)), 57.29578);
    CHECK(roundEven(v(2.5)) == 2 && trunc(v(-1.7)) == -1 && floor(v(-1.2)) == -2 && ceil(v(1.2)) == 2);
    CHECK(fract(v(-1.25)) == 0.75 && sign(v(vec3(-3, 0, 0.1))) == vec3(-1, 0, 1));
    NEAR(mod(v(-1.0), v(3.0)), 2.0); NEAR(mod(v(7.0), v(-4.0)), -1.0);
    CHECK(clamp(v(vec3(-2, 0.5, 9)), -1, 2) == vec3(-1, 0.5, 2) && step(v(1.0), v(vec2(0.5, 1))) == vec2(0, 1));
    CHECK(mix(v(0.1), v(0.7), v(1.0)) == 0.7 && mix(2.0, 6.0, v(0.25)) == 3 && mix(v(2.0), v(6.0), 0.25) == 3);
    NEAR(smoothstep(v(1.0), v(5.0), v(2.0)), 0.15625);
    CHECK(isnan(v(uintBitsToFloat(0x7fc00000u))) && isinf(v(uintBitsToFloat(0xff800000u))) && !isnan(v(1.0)));

    float whole;
    int exponent;
    CHECK(modf(v(-2.75), whole) == -0.75 && whole == -2);
    CHECK(frexp(v(12.0), exponent) == 0.75 && exponent == 4 && ldexp(v(0.75), v(-2)) == 0.1875);

    vec3 a = v(vec3(1, 2, 2)), up = v(vec3(0, 1, 0)), ray = v(vec3(0.6, -0.8, 0));
    NEAR(length(a), 3.0); NEAR(distance(a, vec3(1, -1, 6)), 5.0); NEAR(normalize(a), vec3(1, 2, 2) / 3);
    CHECK(cross(a, v(vec3(4, 5, 7))) == vec3(4, 1, -3) && faceforward(a, up, up) == -a);
    NEAR(reflect(ray, up), vec3(0.6, 0.8, 0)); NEAR(refract(ray, up, v(0.5)), vec3(0.3, -0.9539392, 0));
    CHECK(refract(ray, up, v(2.0)) == vec3(0));

    mat2x3 tall = mat2x3(a, v(vec3(3, 4, 5)));
    CHECK(tall * v(vec2(1, 10)) == vec3(31, 42, 52) && a * tall == vec2(9, 21));
    CHECK(transpose(tall) * tall == mat2(9, 21, 21, 50));
    CHECK(outerProduct(a, v(vec2(1, 3))) == mat2x3(1, 2, 2, 3, 6, 6));
    mat4 m = mat4(v(vec4(2, 0, 1, 3)), v(vec4(1, 4, 0, 1)), v(vec4(0, 1, 3, 2)), v(vec4(5, 1, 1, 1)));
    CHECK(determinant(mat2(m)) == 8 && determinant(mat3(m)) == 25);
    NEAR(inverse(m) * (m * vec4(1, 2, 3, 4)), vec4(1, 2, 3, 4));
    NEAR(inverse(mat3(m)) * (mat3(m) * vec3(1, 2, 3)), vec3(1, 2, 3));
    NEAR(inverse(mat2(m))[1], vec2(-0.125, 0.25));

    CHECK(packUnorm4x8(v(vec4(0, 0.2, 1, 7))) == 0xffff3300u && packSnorm4x8(v(vec4(-2, 0, 1, -0.25))) == 0xe07f0081u);
    CHECK(packUnorm2x16(v(vec2(0.2, 2))) == 0xffff3333u && packSnorm2x16(v(vec2(-1, 0.25))) == 0x20008001u);
    CHECK(packHalf2x16(v(vec2(1, -2))) == 0xc0003c00u && unpackHalf2x16(v(0xc0003c00u)) == vec2(1, -2));
    NEAR(unpackUnorm4x8(v(0xff003300u)), vec4(0, 0.2, 0, 1)); NEAR(unpackSnorm4x8(v(0x807f0081u)), vec4(-1, 0, 1, -1));
    NEAR(unpackUnorm2x16(v(0xffff3333u)), vec2(0.2, 1)); NEAR(unpackSnorm2x16(v(0x7fff8000u)), vec2(-1, 1));

    // The product is 1 + 2^-11 + 2^-24, whose last term a separate multiply rounds away.
    precise float apart = v(1.000244140625) * v(1.000244140625) - v(1.00048828125);
    CHECK(apart == 0);
}
