#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Given { dvec3 given[]; };
layout(binding = 1) buffer Results { dvec3 results[32][12]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    dvec3 a = given[lane], wide = 9 * given[lane + 32] - 5, whole;
    ivec3 exponent;
    // The large terms cancel, and would take the small ones with them in single precision.
    results[lane] = dvec3[](
        fma(a, dvec3(1e-9lf), wide) * 1e9lf - wide * 1e9lf, a / wide, sqrt(a) + inversesqrt(a),
        floor(wide) + 16 * ceil(wide) + 256 * roundEven(wide), fract(wide) + mod(wide, a), modf(wide, whole) * whole,
        frexp(wide, exponent) + ldexp(a, exponent), clamp(wide, -a, a) * sign(wide), normalize(cross(a, wide)),
        dvec3(ivec3(1000 * wide)) + dvec3(uvec3(1000 * a)) + dvec3(vec3(a)), dvec3(i64vec3(1e12lf * wide)),
        inverse(dmat3(3) + dmat3(a, a.yzx, a.zxy)) * smoothstep(-1.0lf, 2.0lf, wide));
}
