// What all shaders share. The structures match demo-scene.h.

layout (binding = 0) uniform View {
  mat4 camera;
  mat4 sunlight;
  vec4 eye; // w: seconds since the start
  vec4 right; // `right` and `up` are scaled to reach the picture's edges at a distance of 1
  vec4 up;
  vec4 forward;
  vec4 sun;
} view;

struct Box {
  vec4 centre; // w: heading
  vec4 half_size; // w: roll
  vec4 colour; // w: glow
};

// Colour targets have eight bits a channel, so light is stored divided by this.
const float HEADROOM = 2.0;

vec3 haze (vec3 direction) {
  float toward_sun = max (dot (direction, view.sun.xyz), 0.0);
  return mix (vec3 (0.80, 0.52, 0.52), vec3 (1.25, 0.80, 0.45), toward_sun * toward_sun);
}
