#version 450

#include "scene.glsl"
#include "box.glsl"

void main () {
  vec3 position, normal;

  box_corner (position, normal);
  gl_Position = view.sunlight * vec4 (position, 1.0);
}
