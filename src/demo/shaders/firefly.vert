#version 450

// Makes one triangle for each firefly, facing the camera.

#include "scene.glsl"

layout (binding = 2) readonly buffer Fireflies { vec4 fireflies[]; };

layout (location = 0) out vec3 spot;

const vec2 TRIANGLE[3] = vec2[] (vec2 (-1.8, -1.0), vec2 (1.8, -1.0), vec2 (0.0, 2.0));

void main () {
  vec4 firefly = fireflies[gl_VertexIndex / 3];
  vec2 corner = TRIANGLE[gl_VertexIndex % 3];
  vec3 offset = corner.x * normalize (view.right.xyz) + corner.y * normalize (view.up.xyz);

  spot = vec3 (corner, firefly.w);
  gl_Position = view.camera * vec4 (firefly.xyz + 0.07 * offset, 1.0);
}
