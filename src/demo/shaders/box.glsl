// Makes a box's corners from the vertex index, so that no vertex buffer is needed.

layout (binding = 1) readonly buffer Boxes { Box boxes[]; };

const vec2 QUAD[6] = vec2[] (vec2 (-1, -1), vec2 (1, -1), vec2 (1, 1),
                             vec2 (-1, -1), vec2 (1, 1), vec2 (-1, 1));

vec3 turn (vec3 v, Box box) {
  float c = cos (box.half_size.w), s = sin (box.half_size.w);
  v.xy = mat2 (c, s, -s, c) * v.xy;
  c = cos (box.centre.w), s = sin (box.centre.w);
  v.xz = mat2 (c, -s, s, c) * v.xz;
  return v;
}

Box box_corner (out vec3 position, out vec3 normal) {
  Box box = boxes[gl_VertexIndex / 36];
  int face = gl_VertexIndex % 36 / 6;
  vec3 axis = vec3 (equal (ivec3 (face / 2), ivec3 (0, 1, 2)));
  vec3 outward = face % 2 == 0 ? axis : -axis;
  vec2 corner = QUAD[gl_VertexIndex % 6];

  normal = turn (outward, box);
  position = outward + corner.x * outward.zxy + corner.y * axis.yzx;
  position = box.centre.xyz + turn (position * box.half_size.xyz, box);
  return box;
}
