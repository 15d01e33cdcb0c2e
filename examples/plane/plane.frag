#version 450
// Projects each pixel onto a floor. The hardware picks the mip level from the differences between
// neighbouring pixels. Each half of the picture has its own sampler.
layout(binding = 0) uniform texture2D tiles;
layout(binding = 1) uniform sampler trilinear;
layout(binding = 2) uniform sampler anisotropic;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // The horizon lies just above the picture.
    float depth = 1 / (uv.y + 0.03125);
    vec2 place = vec2((uv.x - 0.5) * depth * 2, depth * 1.5);
    vec4 left = texture(sampler2D(tiles, trilinear), place);
    vec4 right = texture(sampler2D(tiles, anisotropic), place);
    color = vec4(uv.x < 0.5 ? left.rgb : right.rgb, 1);
}
