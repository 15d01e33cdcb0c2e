#version 450
// Before GFX9 the front end moves the position, and the texture unit moves it back.
layout(binding = 0) uniform usampler2D counts;
layout(binding = 1) uniform isampler2DArray layers;
layout(location = 0) in vec3 at;
layout(location = 0) out uvec4 near;
layout(location = 1) out ivec4 deep;

void main() {
    near = textureGather(counts, at.xy, 1);
    deep = textureGatherOffset(layers, at, ivec2(1, -1), 3);
}
