#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_null_initializer : require
#extension GL_EXT_shader_atomic_int64 : require
#include "check.glsl"

// Word n of the first three buffers holds the float n, and byte n of the fourth the number n.
struct Inner { float first; vec3 second; };
layout(binding = 2, std140) uniform Padded { float list[2]; mat2x3 columns; layout(row_major) mat2x3 rows; Inner inner[2]; } padded;
layout(binding = 3, std430) readonly buffer Tight { vec2 list[2]; layout(row_major) mat3x2 rows; float rest[]; } tight;
layout(binding = 4, scalar) readonly buffer Scalar { float first; Inner inner[3]; mat3 columns; } scalars;
layout(binding = 5, scalar) readonly buffer Small { uint8_t first; u8vec3 second; uint16_t third[2]; uint64_t fourth; } small;
layout(binding = 6) coherent buffer Changed { int least; uint sum; uint64_t wide; uint8_t marks[8]; layout(row_major) mat2 rows; } changed;
layout(set = 1, binding = 0) readonly buffer Choice { uint word; } choices[];
layout(buffer_reference, std430) buffer Floats { float at[]; };
layout(push_constant) uniform Push { Floats floats; float list[2]; } push;

struct Cell { bool is_odd; vec3 place; };
shared Cell cells[96];
shared uint total = {};
layout(local_size_x = 8, local_size_y = 4, local_size_z = 3) in;

void main() {
    uint index = gl_LocalInvocationIndex, one = v(1u);
    cells[index] = Cell(index % 2 == 1, vec3(gl_LocalInvocationID));
    atomicAdd(total, index);
    atomicMin(changed.least, -int(index));
    atomicAdd(changed.wide, 1ul << 31);
    if (index < 8) changed.marks[index] = uint8_t(index + 1);
    if (index == 0) changed.rows[1] = vec2(5, 6);
    memoryBarrierBuffer();
    barrier();
    Cell other = cells[95 - index];
    CHECK(other.is_odd == (index % 2 == 0) && other.place == vec3(7, 3, 2) - vec3(gl_GlobalInvocationID));
    CHECK(choices[nonuniformEXT(index & 1)].word == ((index & 1) == 1 ? 0x03020100 : 0));
    if (index != 70) return;

    CHECK(total == 4560 && changed.least == -95 && changed.wide == 48ul << 32 && gl_NumWorkGroups == uvec3(1));
    CHECK(changed.marks[one + 5] == uint8_t(7) && changed.rows == mat2(0, 0, 5, 6));
    CHECK(atomicCompSwap(changed.sum, 1, 5) == 0 && atomicCompSwap(changed.sum, 0, 9) == 0 && atomicExchange(changed.sum, 2) == 9);
    CHECK(atomicCompSwap(total, 4560, 1) == 4560 && total == 1);
    CHECK(padded.list[one] == 4 && padded.columns == mat2x3(8, 9, 10, 12, 13, 14) && padded.columns[one][one + 1] == 14);
    CHECK(padded.rows == mat2x3(16, 20, 24, 17, 21, 25) && padded.rows[one] == vec3(17, 21, 25) && padded.rows[0][one] == 20);
    CHECK(padded.inner[one].first == 36 && padded.inner[one].second == vec3(40, 41, 42));
    CHECK(tight.list[one] == vec2(2, 3) && tight.rows[2] == vec2(6, 10) && tight.rest[one] == 13 && tight.rest.length() == 52);
    CHECK(scalars.inner[one + 1].second == vec3(10, 11, 12) && scalars.columns[one] == vec3(16, 17, 18));
    CHECK(small.second == u8vec3(1, 2, 3) && small.third[one] == uint16_t(0x706) && small.fourth == 0x0f0e0d0c0b0a0908ul);
    CHECK(push.list[one] == 2.5 && push.floats.at[one + 8] == 9 && Floats(uint64_t(push.floats) + 16).at[1] == 5);
}
