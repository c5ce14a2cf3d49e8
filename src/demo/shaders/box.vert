#version 450

// Projects the corners of a box for the camera.

#include "scene.glsl"
#include "box.glsl"

layout (location = 0) out vec3 position;
layout (location = 1) flat out vec3 normal;
layout (location = 2) flat out vec4 colour;

void main () {
  colour = box_corner (position, normal).colour;
  gl_Position = view.camera * vec4 (position, 1.0);
}
