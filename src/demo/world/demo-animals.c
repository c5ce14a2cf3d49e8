/* Sheep that find their way through the gate, and a flock of birds. */

#include "config.h"

#include "demo-util.h"
#include "demo-world-private.h"

#define UNREACHED 1000.0f
#define PATH_SWEEPS 12
#define STEERING_TASKS 4
#define STEERING_STEPS 48
#define BIRD_SPEED 4.5f

void
demo_animals_place (DemoWorld *world)
{
  for (uint32_t i = 0; i < DEMO_N_SHEEP; i++)
    world->sheep[i] =
        (DemoAnimal){ { 7 * demo_random_signed (i), 0, -4 - 5 * demo_random (i + 50) },
                      { 0, 0, 0.5f } };

  for (uint32_t i = 0; i < DEMO_N_BIRDS; i++)
    world->birds[i] = (DemoAnimal){
      { 7 * demo_random_signed (i + 1000), 5 + 2 * demo_random (i + 2000),
        7 * demo_random_signed (i + 3000) },
      { BIRD_SPEED },
    };
}

static void
relax_cell (DemoWorld *world, int x, int z)
{
  if (world->fenced[x][z])
    return;

  for (int dx = -1; dx <= 1; dx++)
    for (int dz = -1; dz <= 1; dz++)
      {
        float way = world->distances[x + dx][z + dz] + (dx * dz != 0 ? 1.41f : 1);

        if (way < world->distances[x][z] && !world->fenced[x + dx][z])
          world->distances[x][z] = way;
      }
}

/* Computes each cell's path distance to the sheep's goal, which changes sides of the fence. */
static void
measure_distances (DemoWorld *world)
{
  for (int x = 0; x < DEMO_GRID; x++)
    for (int z = 0; z < DEMO_GRID; z++)
      world->distances[x][z] = UNREACHED;
  world->distances[demo_grid_index (7 * sinf (world->time * 0.23f))]
                  [demo_grid_index (sinf (world->time * 0.12f) >= 0 ? 8 : -8)] = 0;

  for (int sweep = 0; sweep < PATH_SWEEPS; sweep++)
    for (int x = 1; x < DEMO_GRID - 1; x++)
      for (int z = 1; z < DEMO_GRID - 1; z++)
        relax_cell (world, sweep & 1 ? DEMO_GRID - 1 - x : x, sweep & 2 ? DEMO_GRID - 1 - z : z);
}

void
demo_animals_find_paths (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;
  int64_t deadline = demo_now () + world->step.path_delay;

  do
    measure_distances (world);
  while (demo_now () < deadline);
}

static DemoVector
get_way (const DemoWorld *world, DemoVector position)
{
  int x = demo_grid_index (position[0]), z = demo_grid_index (position[2]);
  float shortest = world->distances[x][z];
  DemoVector way = { 0 };

  for (int dx = -1; dx <= 1; dx++)
    for (int dz = -1; dz <= 1; dz++)
      if (world->distances[x + dx][z + dz] < shortest)
        {
          shortest = world->distances[x + dx][z + dz];
          way = (DemoVector){ (float) dx, 0, (float) dz };
        }

  return way;
}

static void
pose_sheep (DemoBox boxes[4], const DemoAnimal *sheep, float stride)
{
  const DemoVector wool = { 0.95f, 0.93f, 0.88f }, skin = { 0.16f, 0.14f, 0.15f };
  float heading = atan2f (sheep->velocity[0], sheep->velocity[2]);
  DemoVector ahead = { sinf (heading), 0, cosf (heading) };
  DemoVector foot = sheep->position + (DemoVector){ 0, 0, 0, heading };

  boxes[0] =
      (DemoBox){ foot + (DemoVector){ 0, 0.6f }, { 0.3f, 0.27f, 0.46f, 0.06f * stride }, wool };
  boxes[1] =
      (DemoBox){ foot + 0.56f * ahead + (DemoVector){ 0, 0.78f }, { 0.14f, 0.14f, 0.17f }, skin };
  boxes[2] = (DemoBox){ foot + (0.28f + 0.07f * stride) * ahead + (DemoVector){ 0, 0.17f },
                        { 0.2f, 0.17f, 0.05f },
                        skin };
  boxes[3] = (DemoBox){ foot - (0.28f + 0.07f * stride) * ahead + (DemoVector){ 0, 0.17f },
                        { 0.2f, 0.17f, 0.05f },
                        skin };
}

void
demo_animals_herd (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;

  for (int i = 0; i < DEMO_N_SHEEP; i++)
    {
      DemoAnimal *sheep = &world->sheep[i];
      DemoVector wish = get_way (world, sheep->position), next;

      for (int other = 0; other < DEMO_N_SHEEP; other++)
        {
          DemoVector away = sheep->position - world->sheep[other].position;

          wish += away * 2 * fmaxf (1.6f - demo_length (away), 0);
        }

      sheep->velocity += (wish - sheep->velocity) * 2 * world->step.seconds;
      next = sheep->position + sheep->velocity * world->step.seconds;
      if (!world->fenced[demo_grid_index (next[0])][demo_grid_index (next[2])])
        sheep->position = next;

      pose_sheep (world->parts.sheep[i], sheep, sinf (world->time * 9 + (float) i));
    }
}

/* A bird steers toward the flock's goal, along with its neighbours, and away from close ones. */
static DemoVector
get_urge (const DemoWorld *world, const DemoAnimal *bird)
{
  DemoVector goal = { 5 * sinf (world->time * 0.5f), 5.5f, 5 * cosf (world->time * 0.37f) };
  DemoVector urge = (goal - bird->position) * (DemoVector){ 0.8f, 1.5f, 0.8f };

  for (int other = 0; other < DEMO_N_BIRDS; other++)
    {
      DemoVector away = bird->position - world->birds[other].position;
      float closeness = 1 / (0.1f + demo_dot (away, away));

      urge +=
          closeness * (away * closeness + (world->birds[other].velocity - bird->velocity) * 0.1f);
    }

  return urge;
}

static void
steer_birds (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;
  float seconds = world->step.seconds / STEERING_STEPS;

  for (uint32_t i = index; i < DEMO_N_BIRDS; i += STEERING_TASKS)
    {
      DemoAnimal bird = world->birds[i];

      for (int step = 0; step < STEERING_STEPS; step++)
        bird.velocity =
            BIRD_SPEED * demo_normalize (bird.velocity + get_urge (world, &bird) * seconds);
      world->bird_courses[i] = bird.velocity;
    }
}

void
demo_animals_flock (DemoTask *task, void *data, uint32_t index)
{
  demo_task_fork (task, "Steer birds", steer_birds, STEERING_TASKS);
}

void
demo_animals_fly (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;

  for (int i = 0; i < DEMO_N_BIRDS; i++)
    {
      DemoAnimal *bird = &world->birds[i];
      float heading, flap = 0.7f * sinf (world->time * 11 + (float) i);

      bird->velocity = world->bird_courses[i];
      bird->position += bird->velocity * world->step.seconds;
      heading = atan2f (bird->velocity[0], bird->velocity[2]);

      for (int wing = 0; wing < 2; wing++)
        {
          float side = wing == 0 ? 1 : -1, reach = 0.13f * side * cosf (flap);

          world->parts.birds[i][wing] = (DemoBox){
            bird->position
                + (DemoVector){ reach * cosf (heading), 0.13f * sinf (flap),
                                -reach * sinf (heading), heading },
            { 0.13f, 0.012f, 0.06f, side * flap },
            { 0.2f, 0.17f, 0.26f },
          };
        }
    }
}
