#version 460
layout(binding = 0) buffer Visited { uint visited[]; };

void main() {
    visited[gl_VertexIndex] = 1;
    gl_Position = vec4(gl_VertexIndex, 0, 0, 1);
}
