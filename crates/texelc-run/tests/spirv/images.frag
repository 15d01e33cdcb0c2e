#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_AMD_texture_gather_bias_lod : require
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_EXT_shader_image_load_formatted : require
#include "check.glsl"

// The textures are 4 texels along each axis and have 2 levels. Each texel holds its own place in
// memory: x + 4 * y + 16 * z at level 0. The samplers take the nearest texel and level.
layout(binding = 2) uniform sampler1DArray rows;
layout(binding = 3) uniform sampler2D plane;
layout(binding = 4) uniform texture3D volume;
layout(binding = 5) uniform sampler nearest;
layout(binding = 6) uniform samplerCubeArray cubes;
layout(binding = 7) uniform sampler2DArrayShadow shadows;
layout(binding = 8) uniform usampler2D integers;
layout(binding = 9) uniform samplerBuffer line;
layout(binding = 10) uniform sampler2DMS samples;
layout(binding = 11) uniform sampler2D sparse;
layout(binding = 12, r32ui) coherent uniform uimage2DArray stored;
layout(binding = 13, r32ui) coherent uniform uimageBuffer stored_line;
layout(binding = 14, input_attachment_index = 0) uniform subpassInput attachment;
layout(location = 0) in vec2 across;
layout(location = 1) flat in int seven;
layout(location = 0) out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float own = pixel.x + 4 * pixel.y;
    vec2 at = v(vec2(0.375, 0.625));
    CHECK(across * 4 == gl_FragCoord.xy && seven == 7 && gl_FrontFacing && !gl_HelperInvocation);
    CHECK(dFdx(across) == vec2(0.25, 0) && dFdy(across) == vec2(0, 0.25) && fwidth(own) == 5);
    CHECK(dFdxFine(across.x * across.y) == across.y / 4 && dFdyFine(across.x * across.y) == across.x / 4);
    CHECK(interpolateAtOffset(across, vec2(0.25, -0.5)) == across + vec2(0.0625, -0.125) && interpolateAtCentroid(across) == across);
    CHECK(texture(plane, across).x == own && subpassLoad(attachment).x == own);
    CHECK(texture(plane, across, 1).x == 16 + pixel.x / 2 + 2 * (pixel.y / 2));
    CHECK(textureQueryLod(plane, 2 * across) == vec2(1) && textureClampARB(plane, at, 1).x == 18);
    CHECK(textureProj(plane, vec3(2 * at, 2)).x == 9 && textureLodOffset(plane, at, 0, ivec2(2, -1)).x == 7);
    CHECK(textureGrad(plane, at, vec2(0.5, 0), vec2(0)).x == 18 && texelFetchOffset(plane, ivec2(0, 1), 1, ivec2(1, 0)).x == 19);
    CHECK(texture(rows, v(vec2(0.625, 1.6))).x == 10 && texelFetch(rows, ivec2(3, 2), 0).x == 11);
    CHECK(textureGrad(rows, v(vec2(0.625, 1)), 0.5, 0).x == 19 && textureLodOffset(rows, vec2(0.625, 0), 0, -2).x == 0);
    CHECK(textureLod(sampler3D(volume, nearest), vec3(at, 0.875), 0).x == 57);
    CHECK(textureGather(plane, v(vec2(0.5))) == vec4(9, 10, 6, 5));
    CHECK(textureGatherOffsets(plane, v(vec2(0.5)), ivec2[](ivec2(0), ivec2(1, 0), ivec2(-1), ivec2(0, 2))) == vec4(5, 6, 0, 13));
    CHECK(textureGatherOffset(plane, v(vec2(0.5)), ivec2(v(-1), 1)) == vec4(12, 13, 9, 8));
    CHECK(textureGatherLodOffsetAMD(plane, vec2(0.5), v(0.5), ivec2(1, 0)) == vec4(10, 11, 7, 6));
    CHECK(textureGatherLodOffsetAMD(plane, vec2(0.5), float(seven), ivec2(1, 0)) == vec4(19, 18, 16, 17));
    CHECK(textureGatherOffset(plane, across - 0.25 * vec2(pixel & 2) + 0.25, ivec2(0, 1), 0, 1) == vec4(16, 17, 19, 18));
    CHECK(texture(shadows, vec4(at, 1, 24.5)) == 1 && texture(shadows, vec4(at, 1, 25.5)) == 0);
    CHECK(textureGather(shadows, v(vec3(0.5, 0.5, 0)), 7) == vec4(1, 1, 0, 0));
    CHECK(textureLod(integers, at, 0).x == 9 && texelFetch(line, v(5)).x == 5 && texelFetch(samples, ivec2(1, 0), v(2)).x == 6);

    // Faces +x, -y and -z, and +x of the second cube.
    CHECK(textureLod(cubes, v(vec4(1, -0.3, 0.7, 0)), 0).x == 8 && textureLod(cubes, v(vec4(0.7, -1, 0.3, 0.4)), 0).x == 55);
    CHECK(textureLod(cubes, v(vec4(0.7, 0.7, -1, 0)), 0).x == 80 && textureLod(cubes, v(vec4(1, -0.3, 0.7, 0.6)), 0).x == 104);
    CHECK(textureGrad(cubes, v(vec4(2, -0.6, 1.4, 0)), vec3(0, 1, 0), vec3(0)).x == 8);
    CHECK(textureGrad(cubes, v(vec4(2, -0.6, 1.4, 0)), vec3(0), vec3(0, 0, 2)).x == 194);
    // A step along the direction itself moves nowhere on the face.
    CHECK(textureGrad(cubes, v(vec4(0.7, -1, 0.3, 0)), vec3(7, -10, 3), vec3(0)).x == 55);
    CHECK(textureGrad(cubes, v(vec4(0.7, 0.7, -1, 0)), vec3(0), vec3(7, 7, -10)).x == 80);
    CHECK(textureGrad(cubes, v(vec4(-1, -0.3, 0.7, 0)), vec3(-10, -3, 7), vec3(0)).x == 27);

    CHECK(textureSize(rows, v(1)) == ivec2(2, 4) && textureSize(cubes, 0) == ivec3(4, 4, 2) && textureSize(line) == 64);
    CHECK(textureSize(sampler3D(volume, nearest), 1) == ivec3(2) && imageSize(stored) == ivec3(4, 4, 4));
    CHECK(textureQueryLevels(plane) == 2 && textureSamples(samples) == 4);
    vec4 texel;
    CHECK(!sparseTexelsResidentARB(sparseTextureLodARB(sparse, at, 0, texel)));
    CHECK(sparseTexelsResidentARB(sparseTexelFetchARB(sparse, ivec2(1), 1, texel)) && texel.x == 19);

    imageStore(stored, ivec3(pixel, 1), uvec4(own));
    CHECK(imageAtomicAdd(stored, ivec3(pixel, 1), 100) == own && imageLoad(stored, ivec3(pixel, 1)).x == own + 100);
    CHECK(imageAtomicCompSwap(stored, ivec3(pixel, 2), uint(own) + 32, 1) == own + 32 && imageLoad(stored, ivec3(pixel, 2)).x == 1);
    imageStore(stored_line, int(own), uvec4(3));
    CHECK(imageAtomicMax(stored_line, int(own), 8) == 3 && imageLoad(stored_line, int(own)).x == 8);
    if (pixel.x == 3) discard;
    color = vec4(across, own, 1);
}
