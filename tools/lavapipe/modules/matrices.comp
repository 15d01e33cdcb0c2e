#version 460
// Matrices of every shape, in both orders and three layouts.
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 4) in;
struct Mixed { float first; mat2x3 tall; vec3 third; mat4x2 flat_[2]; };
layout(binding = 0, std140) uniform Padded { mat2 two[8]; layout(row_major) Mixed mixed[8]; } padded;
layout(binding = 1, scalar) readonly buffer Tight { layout(row_major) mat3 three[8]; Mixed mixed[8]; } tight;
layout(binding = 2, std430) readonly buffer Plain { mat4 four[8]; layout(row_major) mat3x4 long_[8]; } plain;
struct Result { mat2 two; mat3 three; mat4 four; mat4x3 product; vec4 rest; Mixed copy; };
layout(binding = 3, std430, row_major) buffer Results { Result results[8]; };

void main() {
    uint n = gl_GlobalInvocationID.x;
    mat2 two = padded.two[n] + mat2(2);
    mat3 three = tight.three[n] + mat3(3);
    mat4 four = plain.four[n] + mat4(4);
    results[n].two = inverse(two) * matrixCompMult(two, transpose(two));
    results[n].three = inverse(three) + outerProduct(three[n % 3], tight.mixed[n].third);
    results[n].four = inverse(four) - four / 3;
    results[n].product = padded.mixed[n].tall * tight.mixed[n].flat_[n & 1] + transpose(plain.long_[n]);
    results[n].rest = vec4(determinant(two), determinant(three), determinant(four), plain.long_[n][n % 3][n / 2]);
    results[n].copy = (n & 2) == 0 ? padded.mixed[n] : tight.mixed[n];
    results[n].copy.tall[n & 1] = four[1] * (four * plain.long_[n] * three);
    results[n].copy.third = three * padded.mixed[n].tall * two * four[2].xy;
}
