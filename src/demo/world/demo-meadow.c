/* The ground, the fence, the plants and the wind in them. */

#include "config.h"

#include "demo-util.h"
#include "demo-world-private.h"

#define GATE_POST 12
#define QUICK_CANDIDATES 8
#define CAREFUL_CANDIDATES 2500
#define WIND_STEPS 96

static DemoVector
get_post (int index)
{
  float x = (float) (index - GATE_POST) * 2.2f;

  return (DemoVector){ x, 0, 2.5f * sinf (x * 0.22f) };
}

static void
build_fence (DemoWorld *world)
{
  const DemoVector wood = { 0.86f, 0.78f, 0.66f };

  for (int i = 0; i < DEMO_N_POSTS; i++)
    {
      DemoVector post = get_post (i), span = get_post (i + 1) - post;
      DemoBox *boxes = world->parts.fence[i];

      /* Swing this section of the fence aside, to make the open gate. */
      if (i == GATE_POST)
        span = (DemoVector){ -0.4f, 0, -1.8f };

      boxes[0] = (DemoBox){ post + (DemoVector){ 0, 0.65f }, { 0.1f, 0.65f, 0.1f }, wood };
      for (int rail = 1; rail <= 2; rail++)
        boxes[rail] = (DemoBox){
          post + span / 2 + (DemoVector){ 0, 0.5f * (float) rail, 0, atan2f (span[0], span[2]) },
          { 0.03f, 0.08f, demo_length (span) / 2 },
          wood * 0.9f,
        };

      for (int tenth = 0; tenth <= 10; tenth++)
        {
          DemoVector point = post + span * (float) tenth / 10;

          world->fenced[demo_grid_index (point[0])][demo_grid_index (point[2])] = true;
        }
    }
}

static void
plant_tree (DemoBox boxes[3], uint32_t index)
{
  float angle = (float) index * DEMO_TAU / DEMO_N_TREES + 0.2f * demo_random (index);
  float radius = 21 + 14 * demo_random (index + 100), size = 1 + 0.8f * demo_random (index + 200);
  DemoVector foot = { radius * sinf (angle), 0, radius * cosf (angle), angle };
  DemoVector leaves =
      index % 4 == 0 ? (DemoVector){ 0.78f, 0.42f, 0.16f } : (DemoVector){ 0.2f, 0.42f, 0.2f };

  boxes[0] = (DemoBox){ foot + (DemoVector){ 0, size },
                        (DemoVector){ 0.16f, 1, 0.16f } * size,
                        { 0.35f, 0.23f, 0.16f } };
  boxes[1] = (DemoBox){ foot + (DemoVector){ 0, 2.3f * size },
                        (DemoVector){ 1.1f, 0.7f, 1.1f } * size, leaves };
  boxes[2] = (DemoBox){ foot + (DemoVector){ 0, 3.3f * size, 0, 0.7f },
                        (DemoVector){ 0.65f, 0.45f, 0.65f } * size, leaves * 1.2f };
}

/* Places each flower by trying @n_candidates random positions, and keeping the one farthest from
 * the other flowers. */
static void
plant_flowers (DemoWorld *world, int n_candidates)
{
  uint32_t seed = world->plantings++ << 24;

  for (int i = 0; i < DEMO_N_FLOWERS; i++)
    {
      float most_room = -1;

      for (int candidate = 0; candidate < n_candidates; candidate++, seed += 2)
        {
          DemoVector place = { 15 * demo_random_signed (seed), 0,
                               15 * demo_random_signed (seed + 1) };
          float room = DEMO_MEADOW_SIZE;

          for (int other = 0; other < i; other++)
            {
              float distance = demo_length (place - world->flowers[other]);

              room = distance < room ? distance : room;
            }

          if (room > most_room)
            {
              most_room = room;
              world->flowers[i] = place;
            }
        }
    }
}

void
demo_meadow_build (DemoWorld *world)
{
  world->parts.ground = (DemoBox){ { 0, -1 }, { 150, 1, 150 }, { 0.29f, 0.44f, 0.19f } };
  build_fence (world);
  plant_flowers (world, QUICK_CANDIDATES);

  for (uint32_t i = 0; i < DEMO_N_TREES; i++)
    plant_tree (world->parts.trees[i], i);
}

void
demo_world_replant (DemoWorld *world)
{
  plant_flowers (world, CAREFUL_CANDIDATES);
}

/* Gusts enter at one edge and travel over the grid as waves. */
void
demo_meadow_blow_wind (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;
  float seconds = world->step.seconds / WIND_STEPS;

  for (int z = 0; z < DEMO_GRID; z++)
    world->wind[0][z] = sinf (world->time * 2.1f + (float) z * 0.1f);

  for (int step = 0; step < WIND_STEPS; step++)
    {
      for (int x = 1; x < DEMO_GRID - 1; x++)
        for (int z = 1; z < DEMO_GRID - 1; z++)
          {
            float around = world->wind[x - 1][z] + world->wind[x + 1][z] + world->wind[x][z - 1]
                           + world->wind[x][z + 1];

            world->wind_change[x][z] +=
                seconds
                * (200 * (around - 4 * world->wind[x][z]) - 0.4f * world->wind_change[x][z]);
          }

      /* The added constant keeps still air from decaying into denormal floats, which are slow. */
      for (int x = 1; x < DEMO_GRID - 1; x++)
        for (int z = 1; z < DEMO_GRID - 1; z++)
          world->wind[x][z] += seconds * (world->wind_change[x][z] + 0.001f);
    }
}

void
demo_meadow_sway (DemoTask *task, void *data, uint32_t index)
{
  static const DemoVector petals[] = {
    { 0.95f, 0.35f, 0.42f, 0.3f },
    { 1.0f, 0.82f, 0.2f, 0.3f },
    { 0.62f, 0.5f, 1.0f, 0.3f },
    { 1.0f, 0.95f, 0.9f, 0.2f },
  };
  DemoWorld *world = data;

  for (uint32_t i = 0; i < DEMO_N_FLOWERS; i++)
    {
      DemoVector foot = world->flowers[i];
      float lean = 0.35f * world->wind[demo_grid_index (foot[0])][demo_grid_index (foot[2])];
      float height = 0.25f + 0.25f * demo_random (i);
      DemoVector stem = { -sinf (lean) * height, cosf (lean) * height };

      world->parts.flowers[i][0] =
          (DemoBox){ foot + stem / 2, { 0.02f, height / 2, 0.02f, lean }, { 0.2f, 0.4f, 0.15f } };
      world->parts.flowers[i][1] =
          (DemoBox){ foot + stem, { 0.09f, 0.045f, 0.09f, lean }, petals[i % DEMO_COUNT (petals)] };
    }
}
