#version 460
// Projection, offsets, gradients and comparison in each dimension that has them.
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler1DArray lines;
layout(binding = 2) uniform sampler2D plane;
layout(binding = 3) uniform sampler2DArray planes;
layout(binding = 4) uniform sampler3D volume;
layout(binding = 5) uniform samplerCubeArray cubes;
layout(binding = 6) uniform sampler2DShadow shadow;
layout(binding = 7) uniform sampler1DShadow line_shadow;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 colors[8];

void main() {
    vec4 far = vec4(at.xyz, 1) * (1 + at.w);
    colors[0] = textureProjLod(line, far.xw, 1) + textureProjLodOffset(line, far, 0, -3);
    colors[1] = textureLodOffset(lines, vec2(at.x, 3 * at.y), 0.5, 2) + textureGrad(lines, at.zw, 0.125, 0);
    colors[2] = textureProjLodOffset(plane, far.xyw, 1, ivec2(-2, 3)) + textureProjGrad(plane, far, vec2(0.25, 0), vec2(0));
    colors[3] = textureGradOffset(planes, at.xyz * vec3(1, 1, 4), vec2(0), vec2(0, 0.125), ivec2(7, -8));
    colors[4] = textureProjLodOffset(volume, far, 0, ivec3(1, -1, 2)) + textureGrad(volume, at.xyz, vec3(0, 0, 0.25), vec3(0));
    colors[5] = textureLod(cubes, vec4(at.xyz - 0.5, 2 * at.w), 0);
    colors[6] = vec4(textureProjLod(shadow, far, 0), textureProjLodOffset(shadow, far, 1, ivec2(1)),
                     textureProjLod(line_shadow, far, 0), textureLodOffset(line_shadow, at.xyz, 0, 5));
    // Near a texel's centre, Vulkan leaves open which four are gathered.
    vec4 corner = floor(16 * at) / 16;
    colors[7] = textureGather(planes, corner.xyz, 2) + textureGatherOffset(plane, corner.zw, ivec2(3, -1), 3);
}
