/* The demo's command line. */

#pragma once

#include "demo-util.h"

#define DEMO_MAX_WORKERS 64

/* A cause of slow frames that the demo can be told to contain ("plant"), for Fenceline to find. */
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
  uint32_t frames;        /* how many to draw; 0 for no end */
  uint32_t width, height; /* 0 to choose by the kind of device */
  uint32_t workers;
  int64_t frame_period; /* the shortest frame in nanoseconds; 0 for no limit */
  uint32_t hitch_every; /* in frames; 0 for never */
  DemoPlant plant;
  uint32_t plant_every;
  int64_t plant_length;
  const char *screenshot;
} DemoOptions;

/* Exits after --help, --version or a usage error. */
DemoOptions demo_options_parse (int argc, char **argv);

extern const char *const demo_plant_names[]; /* indexed by DemoPlant */

/* How long @plant is to delay @frame: 0 unless it is planted there. */
int64_t demo_options_get_delay (const DemoOptions *options, DemoPlant plant, uint64_t frame);
