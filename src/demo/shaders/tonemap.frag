#version 450

// Adds the bloom to the scene, darkens the corners, and maps the light to the screen's range.

#include "scene.glsl"

layout (binding = 5) uniform sampler2D scene;
layout (binding = 6) uniform sampler2D bloom;

layout (location = 0) in vec2 place;
layout (location = 0) out vec4 result;

void main () {
  vec3 light = texture (scene, place).rgb * HEADROOM + texture (bloom, place).rgb;
  vec2 offset = place - 0.5;

  light *= 1.0 - 0.55 * dot (offset, offset);
  result = vec4 (light * inversesqrt (0.62 + 0.75 * light * light), 1.0);
}
