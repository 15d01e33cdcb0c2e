#version 450
// Sums 5 by 5 taps, with weights from a buffer. In the left half of the picture all taps fall on
// one point, so that half stays sharp.
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) readonly buffer Weights { float weight[5]; } weights;
layout(push_constant) uniform Settings { float spacing; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float gap = uv.x < 0.5 ? 0 : spacing;
    vec3 sum = vec3(0);
    for (int row = 0; row < 5; row++) {
        for (int column = 0; column < 5; column++) {
            vec3 texel = textureLod(picture, uv + gap * vec2(column - 2, row - 2), 0).rgb;
            sum += texel * (weights.weight[row] * weights.weight[column]);
        }
    }
    color = vec4(sum, 1);
}
