#version 450

// Moves each firefly from a home position of its own along a swirling wind.

#include "scene.glsl"

layout (local_size_x = 64) in;
layout (binding = 2) writeonly buffer Fireflies { vec4 fireflies[]; };

void main () {
  float index = float (gl_GlobalInvocationID.x), time = view.eye.w;
  vec3 home = fract (index * vec3 (0.8191725, 0.6710436, 0.5497005));
  vec3 position = (home - vec3 (0.5, 0.0, 0.5)) * vec3 (44.0, 2.2, 44.0);

  for (int i = 0; i < 48; i++)
    position += 0.04 * sin (position.zxy * 0.7 + time * 0.4 + index) * vec3 (1.0, 0.3, 1.0);

  position.y = abs (position.y) + 0.2;
  fireflies[gl_GlobalInvocationID.x] = vec4 (position, max (sin (time * 1.3 + index), 0.0));
}
