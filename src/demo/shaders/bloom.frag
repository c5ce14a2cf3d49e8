#version 450

// Blurs the bright parts of the scene, with samples on a spiral.

layout (binding = 5) uniform sampler2D scene;

layout (location = 0) in vec2 place;
layout (location = 0) out vec4 result;

const int TAPS = 12;
const float GOLDEN_ANGLE = 2.39996;

void main () {
  vec3 sum = vec3 (0.0);

  for (int i = 0; i < TAPS; i++) {
    float angle = float (i) * GOLDEN_ANGLE, radius = sqrt ((float (i) + 0.5) / float (TAPS));
    vec2 offset = radius * vec2 (cos (angle), sin (angle)) * vec2 (0.012, 0.021);

    sum += max (texture (scene, place + offset).rgb - 0.5, 0.0);
  }

  result = vec4 (sum * 2.0 / float (TAPS), 1.0);
}
