#version 460
// Inputs and outputs of many shapes, derivatives, and helper lanes.
struct Pair { vec2 first; float second; };
layout(location = 0) noperspective in vec3 straight;
layout(location = 1) centroid in vec2 inside;
layout(location = 2) flat in ivec4 numbers;
layout(location = 3) in vec4 list[3];
layout(location = 6) in mat2 columns;
layout(location = 0) out vec4 color;
layout(location = 2) out ivec2 signs;
layout(location = 3) out uint hash;
layout(location = 4) out vec4 slopes;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Pair pairs[2] = {Pair(inside, straight.z), Pair(columns * straight.xy, list[numbers.x - 1].y)};
    float product = straight.x * inside.y;
    slopes = 16 * vec4(dFdxFine(product), dFdyFine(product), fwidthFine(product), dFdxCoarse(straight.y));
    if ((pixel.x ^ pixel.y) % 5 == 0) discard;
    color = vec4(pairs[pixel.x & 1].first, pairs[pixel.y & 1].second, list[pixel.x % 3][pixel.y & 3]);
    signs = -numbers.yz * pixel;
    hash = uint(numbers.w + pixel.x) * 2654435761u + uint(gl_FrontFacing) + uint(gl_HelperInvocation);
    gl_FragDepth = straight.x / 2;
}
