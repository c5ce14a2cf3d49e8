#version 450

void main () {
  gl_Position = vec4 (gl_VertexIndex % 2, gl_VertexIndex % 3 / 2, 0.0, 1.0);
}
