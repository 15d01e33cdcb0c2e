#version 460
// Attributes and outputs of many shapes, constants, and variables that are indexed at run time.
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const float SCALE = 0.5;
const int TWICE = COUNT > 2 ? 2 * COUNT : 1;
layout(push_constant) uniform Push { mat3x2 turn; float list[5]; } push;
layout(location = 0) in mat3 frame;
layout(location = 3) in uvec2 choice;
layout(location = 4) in vec2 corners[2];
layout(location = 0) out vec2 list[3];
layout(location = 3) out Block { mat2x3 columns; flat ivec3 numbers; } block;

void main() {
    const float weights[7] = {1, 6, 15, 20, 15, 6, 1};
    float sums[TWICE];
    for (int i = 0; i < TWICE; i++) sums[i] = weights[(i + gl_VertexIndex) % 7] * push.list[i % 5];
    list = vec2[](corners[0], corners[1], vec2(SCALE));
    list[choice.x - 1] += push.turn * frame[choice.y - 1];
    block.columns = frame * transpose(push.turn);
    block.numbers = ivec3(gl_VertexIndex, gl_InstanceIndex + gl_BaseVertex, -TWICE);
    gl_Position = vec4(corners[gl_VertexIndex & 1], sums[gl_VertexIndex % TWICE], 1);
}
