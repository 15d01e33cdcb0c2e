#version 460
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0, r8) uniform writeonly image2D picture;
layout(binding = 1) buffer Halves { uint16_t halves[]; };
layout(binding = 2) coherent buffer Seen { uint seen[]; };
layout(binding = 3) buffer Own { uint own[]; };

void main() {
    uint at = gl_GlobalInvocationID.x;
    imageStore(picture, ivec2(at, 0), vec4(1));
    halves[at] = uint16_t(at);
    seen[at] = at;
    own[at] = at;
}
