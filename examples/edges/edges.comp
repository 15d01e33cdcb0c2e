#version 450
// Dims a picture, and lights it up where neighbouring texels differ. Loads outside the picture
// give 0, so its border counts as an edge.
layout(local_size_x = 64) in;
layout(binding = 0, rgba8) readonly uniform image2D shapes;
layout(binding = 1, rgba8) writeonly uniform image2D outlined;

vec4 near(int x, int y) {
    return imageLoad(shapes, ivec2(gl_GlobalInvocationID.xy) + ivec2(x, y));
}

void main() {
    vec4 edge = abs(near(1, 0) - near(-1, 0)) + abs(near(0, 1) - near(0, -1));
    imageStore(outlined, ivec2(gl_GlobalInvocationID.xy), near(0, 0) * vec4(0.25, 0.25, 0.25, 1) + edge);
}
