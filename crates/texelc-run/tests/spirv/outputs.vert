#version 460
layout(location = 0) in vec3 place;
layout(location = 2) in ivec2 number;
layout(location = 1) out vec2 pair;
layout(location = 1, component = 3) out float last;
layout(location = 4) flat out ivec2 ids[2];

void main() {
    gl_Position = vec4(place * 2, 1);
    gl_PointSize = 3;
    gl_ClipDistance[0] = place.x;
    gl_CullDistance[0] = place.y;
    pair = place.zy;
    last = 9;
    ids[gl_VertexIndex & 1] = ivec2(gl_VertexIndex, gl_InstanceIndex);
    ids[~gl_VertexIndex & 1] = number;
}
