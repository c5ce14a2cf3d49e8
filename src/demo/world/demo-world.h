/* The game: a meadow at dusk with a fence, sheep, birds and flowers in the wind. */

#pragma once

#include "demo-scene.h"
#include "threads/demo-jobs.h"

typedef struct DemoWorld DemoWorld;

DemoWorld *demo_world_new (void);
void demo_world_free (DemoWorld *world);

/* Places all flowers anew with a deliberately slow search, which causes a hitch. */
void demo_world_replant (DemoWorld *world);

typedef struct
{
  float seconds;
  float aspect;       /* the picture's width divided by its height */
  int64_t path_delay; /* extra nanoseconds that pathfinding takes, to simulate a slow task */
} DemoStep;

/* Advances the world on the workers, and fills @scene with what can be seen. The same sequence of
 * @step values gives the same scenes, however the tasks are scheduled. */
void demo_world_update (DemoWorld *world, DemoJobs *jobs, const DemoStep *step, DemoScene *scene);
