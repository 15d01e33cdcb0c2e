#version 460
// The float functions of GLSL.std.450, each on both signs where it takes them.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Given { vec4 given[]; };
layout(binding = 1) buffer Results { vec4 results[32][40]; };

void main() {
    uint lane = gl_GlobalInvocationID.x, n = 0;
    vec4 a = given[lane], b = given[lane + 32], s = 1.7 * a - 0.9, wide = 11 * (b - 0.5);
#define PUT(value) results[lane][n++] = vec4(value)
    PUT(sin(wide)); PUT(cos(wide)); PUT(tan(s)); PUT(radians(wide) + degrees(s));
    PUT(asin(s) / 8); PUT(acos(s) / 8); PUT(atan(wide)); PUT(atan(s, wide));
    PUT(sinh(wide)); PUT(cosh(wide)); PUT(tanh(4 * wide)); PUT(asinh(wide));
    PUT(acosh(1 + a)); PUT(atanh(s)); PUT(exp(wide)); PUT(exp2(wide));
    PUT(log(a)); PUT(log2(a)); PUT(pow(a, wide)); PUT(sqrt(a) + inversesqrt(b));
    PUT(roundEven(wide) + 16 * trunc(wide) + 256 * floor(wide)); PUT(ceil(wide) * sign(s));
    PUT(fract(wide)); PUT(mod(wide, s)); PUT(smoothstep(0.2, 0.9, a) + step(a, b));
    PUT(mix(a, wide, b)); PUT(clamp(wide, -a, b)); PUT(mix(a, b, lessThan(s, wide)));
    vec4 whole;
    ivec4 exponent;
    PUT(modf(wide, whole)); PUT(whole); PUT(frexp(wide, exponent)); PUT(ldexp(a, exponent));
    PUT(reflect(s, normalize(a))); PUT(refract(normalize(s), normalize(a), 2 * b.x));
    PUT(faceforward(a, s, wide)); PUT(vec4(cross(s.xyz, wide.xyz), distance(a, wide)));
    PUT(unpackHalf2x16(packHalf2x16(floor(64 * wide.xy) / 64)).xyxy);
    PUT(unpackSnorm4x8(packSnorm4x8(2 * s)) + unpackUnorm4x8(packUnorm4x8(s)));
    PUT(vec4(unpackSnorm2x16(packSnorm2x16(2 * s.xy)), unpackUnorm2x16(packUnorm2x16(s.zw))));
    vec4 odd = uintBitsToFloat(0x7f000000 + (uvec4(4 * a) << 22));
    PUT(2 * vec4(isnan(odd)) + vec4(isinf(odd)) + fma(a, b, s));
}
