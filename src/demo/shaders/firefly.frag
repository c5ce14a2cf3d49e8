#version 450

// Draws a firefly as a round spot that fades toward its edge.

layout (location = 0) in vec3 spot;
layout (location = 0) out vec4 result;

void main () {
  result = vec4 (1.0, 0.92, 0.4, spot.z * max (1.0 - dot (spot.xy, spot.xy), 0.0));
}
