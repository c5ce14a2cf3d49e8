#version 450

// Projects the corners of a box as the sun sees them, for the shadow map.

#include "scene.glsl"
#include "box.glsl"

void main () {
  vec3 position, normal;

  box_corner (position, normal);
  gl_Position = view.sunlight * vec4 (position, 1.0);
}
