#version 450

// Draws the dusk sky with its clouds and sun.

#include "scene.glsl"

layout (binding = 4) uniform sampler2D clouds;

layout (location = 0) in vec2 place;
layout (location = 0) out vec4 result;

void main () {
  vec2 offset = place * 2.0 - 1.0;
  vec3 ray = normalize (view.forward.xyz + offset.x * view.right.xyz - offset.y * view.up.xyz);
  float height = max (ray.y, 0.0);
  float cover = texture (clouds, ray.xz / (height + 0.12) * 0.16).r;
  vec3 colour = mix (haze (ray), vec3 (0.20, 0.27, 0.58), smoothstep (0.0, 0.42, height));

  colour = mix (colour, 1.15 * haze (ray), smoothstep (0.45, 0.8, cover) * min (height * 6.0, 0.8));
  colour += vec3 (1.5, 1.2, 0.7) * smoothstep (0.9985, 0.9993, dot (ray, view.sun.xyz));
  result = vec4 (colour / HEADROOM, 1.0);
}
