/* What the game thread hands to the render thread for one frame. It matches shaders/scene.glsl. */

#pragma once

#include "demo-math.h"

#define DEMO_MAX_BOXES 1024

typedef struct
{
  DemoMatrix camera;
  DemoMatrix sunlight;
  DemoVector eye; /* w: seconds since the start */
  /* `right` and `up` are scaled to reach the picture's edges at a distance of 1. */
  DemoVector right;
  DemoVector up;
  DemoVector forward;
  DemoVector sun;
} DemoView;

typedef struct
{
  DemoVector centre;    /* w: heading */
  DemoVector half_size; /* w: roll */
  DemoVector colour;    /* w: glow */
} DemoBox;

typedef struct
{
  DemoView view;
  uint32_t n_boxes;
  DemoBox boxes[DEMO_MAX_BOXES];
} DemoScene;
