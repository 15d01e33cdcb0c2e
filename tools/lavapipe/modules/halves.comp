#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Given { f16vec4 given[]; };
layout(binding = 1) buffer Results { f16vec4 results[32][8]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    f16vec4 a = given[lane], b = given[lane + 32], s = a - b;
    results[lane] = f16vec4[](
        a * b + s, a / b, sqrt(a) + inversesqrt(b), exp2(s) + log2(a), floor(8.0hf * s) + fract(4.0hf * a),
        clamp(s, -0.25hf, 0.5hf) + mix(a, b, s), normalize(a) * dot(a, b), f16vec4(i16vec4(64.0hf * s)));
}
