#version 450

// Lights a box with the sun, shadows, cloud cover and fog.

#include "scene.glsl"

layout (binding = 3) uniform sampler2DShadow shadow_map;
layout (binding = 4) uniform sampler2D clouds;

layout (location = 0) in vec3 position;
layout (location = 1) flat in vec3 normal;
layout (location = 2) flat in vec4 colour;
layout (location = 0) out vec4 result;

void main () {
  vec3 from_sun = (view.sunlight * vec4 (position + 0.12 * normal, 1.0)).xyz;
  float lit = texture (shadow_map, vec3 (from_sun.xy * 0.5 + 0.5, min (from_sun.z - 0.002, 1.0)));
  float cover = texture (clouds, position.xz * 0.02).r;
  float direct = sqrt (max (dot (normal, view.sun.xyz), 0.0)) * lit * (1.3 - 0.8 * cover);
  vec3 light = direct * vec3 (1.35, 1.0, 0.62) + vec3 (0.36, 0.38, 0.54) + 0.08 * normal.y;
  vec3 ray = position - view.eye.xyz;
  float fog = smoothstep (14.0, 85.0, length (ray));

  result = vec4 (mix (colour.rgb * (light + colour.a), haze (normalize (ray)), fog) / HEADROOM, 1.0);
}
