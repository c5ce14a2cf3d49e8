/* The state of the game world, shared by the tasks that update it. */

#pragma once

#include "demo-world.h"

#include <fenceline/trace.h>

#define DEMO_N_POSTS 25
#define DEMO_N_TREES 22
#define DEMO_N_FLOWERS 150
#define DEMO_N_SHEEP 9
#define DEMO_N_BIRDS 96

/* Paths and wind are worked out on a square grid around the origin. */
#define DEMO_GRID 64
#define DEMO_MEADOW_SIZE 32.0f

typedef struct
{
  DemoVector position;
  DemoVector velocity;
} DemoAnimal;

/* All boxes of the world. Each task writes only its own member, so they need no lock. */
typedef struct
{
  DemoBox ground;
  DemoBox fence[DEMO_N_POSTS][3];
  DemoBox trees[DEMO_N_TREES][3];
  DemoBox flowers[DEMO_N_FLOWERS][2];
  DemoBox sheep[DEMO_N_SHEEP][4];
  DemoBox birds[DEMO_N_BIRDS][2];
} DemoParts;

#define DEMO_N_BOXES (sizeof (DemoParts) / sizeof (DemoBox))
_Static_assert(DEMO_N_BOXES <= DEMO_MAX_BOXES, "a scene must have room for everything");

typedef struct
{
  float distance;
  uint32_t box;
} DemoSighting;

struct DemoWorld
{
  DemoStep step;
  float time;
  uint32_t plantings;

  union
  {
    DemoParts parts;
    DemoBox boxes[DEMO_N_BOXES];
  };

  DemoVector flowers[DEMO_N_FLOWERS];
  float wind[DEMO_GRID][DEMO_GRID];
  float wind_change[DEMO_GRID][DEMO_GRID];

  DemoAnimal sheep[DEMO_N_SHEEP];
  bool fenced[DEMO_GRID][DEMO_GRID];
  float distances[DEMO_GRID][DEMO_GRID];

  DemoAnimal birds[DEMO_N_BIRDS];
  DemoVector bird_courses[DEMO_N_BIRDS];

  DemoScene *scene;
  pthread_mutex_t visible_mutex;
  FnlTraceLock visible_lock;
  DemoSighting visible[DEMO_N_BOXES]; /* the boxes in view, nearest first */
  uint32_t n_visible;
};

/* The grid index of a coordinate, clamped so that the cell has neighbours on all sides. */
static inline int
demo_grid_index (float coordinate)
{
  return (int) fminf (fmaxf ((coordinate / DEMO_MEADOW_SIZE + 0.5f) * DEMO_GRID, 1), DEMO_GRID - 2);
}

void demo_meadow_build (DemoWorld *world);
void demo_meadow_blow_wind (DemoTask *task, void *data, uint32_t index);
void demo_meadow_sway (DemoTask *task, void *data, uint32_t index);

void demo_animals_place (DemoWorld *world);
void demo_animals_find_paths (DemoTask *task, void *data, uint32_t index);
void demo_animals_herd (DemoTask *task, void *data, uint32_t index);
void demo_animals_flock (DemoTask *task, void *data, uint32_t index);
void demo_animals_fly (DemoTask *task, void *data, uint32_t index);
