/* The demo's command line. */

#pragma once

#include "demo-util.h"

#define DEMO_MAX_WORKERS 64

/* A cause of slow frames that the demo can add ("plant") on purpose, for Fenceline to find. */
typedef enum
{
  DEMO_PLANT_NONE,
  DEMO_PLANT_SLOW_TASK,
  DEMO_PLANT_HEAVY_PASS,
  DEMO_PLANT_LATE_SUBMIT,
  DEMO_PLANT_FENCE_STALL,
  DEMO_PLANT_FRAME_CAP,
} DemoPlant;

typedef struct
{
  bool headless;
  bool report_gpu;
  uint32_t frames;        /* how many frames to draw; 0 for no limit */
  uint32_t width, height; /* 0 picks a size that suits the kind of GPU */
  uint32_t workers;
  int64_t frame_period; /* the shortest frame in nanoseconds; 0 for no limit */
  uint32_t hitch_every; /* cause a hitch once in this many frames; 0 for never */
  DemoPlant plant;
  uint32_t plant_every;
  int64_t plant_length;
  const char *screenshot;
} DemoOptions;

/* Parses the command line. Exits after --help, --version or a usage error. */
DemoOptions demo_options_parse (int argc, char **argv);

extern const char *const demo_plant_names[]; /* indexed by DemoPlant */

/* Returns the nanoseconds by which the deliberate slowdown @plant should delay @frame, or 0 if it
 * does not occur in that frame. */
int64_t demo_options_get_delay (const DemoOptions *options, DemoPlant plant, uint64_t frame);
