#include "config.h"

#include "demo-util.h"
#include "demo-world-private.h"
#include "threads/demo-phase.h"

#include <stdlib.h>
#include <string.h>

#define CULLING_TASKS 4
#define NEAR_PLANE 0.5f
#define FAR_PLANE 250.0f
#define HALF_FIELD_OF_VIEW 0.42f /* the tangent of half the vertical field of view */
#define SHADOW_REACH 40.0f
#define LONGEST_SHADOW 3.0f /* in multiples of the height of the box that casts it */

static const DemoVector upward = { 0, 1, 0 };

DemoWorld *
demo_world_new (void)
{
  DemoWorld *world = demo_alloc (sizeof *world);

  pthread_mutex_init (&world->visible_mutex, NULL);
  world->visible_lock = (FnlTraceLock) FNL_TRACE_LOCK_INIT ("Visible list");
  demo_meadow_build (world);
  demo_animals_place (world);

  return world;
}

void
demo_world_free (DemoWorld *world)
{
  pthread_mutex_destroy (&world->visible_mutex);
  free (world);
}

static void
aim_camera (DemoView *view, float time, float aspect)
{
  const float depth_scale = FAR_PLANE / (FAR_PLANE - NEAR_PLANE);
  float angle = 0.75f + time * 0.06f;
  DemoVector eye = { 15 * sinf (angle), 3.4f, 15 * cosf (angle) };
  DemoVector forward = demo_normalize ((DemoVector){ 0, 2.1f, 0 } - eye);
  DemoVector right = demo_normalize (demo_cross (forward, upward)),
             up = demo_cross (right, forward);
  float half_width = HALF_FIELD_OF_VIEW * aspect;
  const DemoVector axes[] = { right / half_width, -up / HALF_FIELD_OF_VIEW, forward * depth_scale,
                              forward };

  view->camera = demo_matrix_from_axes (axes, eye, (DemoVector){ 0, 0, -NEAR_PLANE * depth_scale });
  view->eye = eye + (DemoVector){ 0, 0, 0, time };
  view->right = right * half_width;
  view->up = up * HALF_FIELD_OF_VIEW;
  view->forward = forward;
}

static void
aim_sun (DemoView *view)
{
  DemoVector sun = demo_normalize ((DemoVector){ -0.92f, 0.27f, -0.25f });
  DemoVector right = demo_normalize (demo_cross (upward, sun)), up = demo_cross (sun, right);
  const DemoVector axes[4] = { right / SHADOW_REACH, -up / (SHADOW_REACH * 0.4f),
                               -sun / (SHADOW_REACH * 2.5f) };

  view->sunlight = demo_matrix_from_axes (axes, (DemoVector){ 0 }, (DemoVector){ 0, 0, 0.5f, 1 });
  view->sun = sun;
}

/* Whether the box, or its shadow, may be in the picture. */
static bool
is_in_view (const DemoView *view, const DemoBox *box)
{
  DemoVector offset = box->centre - view->eye;
  float radius = demo_length (box->half_size) + LONGEST_SHADOW * fabsf (box->centre[1]);
  float half_width = demo_length (view->right);
  float sideways = fabsf (demo_dot (offset, view->right)) / half_width;

  return sideways - demo_dot (offset, view->forward) * half_width < radius * hypotf (1, half_width);
}

static int
compare_sightings (const void *a, const void *b)
{
  const DemoSighting *first = a, *second = b;

  if (first->distance != second->distance)
    return first->distance < second->distance ? -1 : 1;

  return (int) first->box - (int) second->box;
}

static void
cull_part (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;
  const DemoView *view = &world->scene->view;
  DemoSighting found[DEMO_N_BOXES / CULLING_TASKS + 1];
  uint32_t n_found = 0;

  for (uint32_t i = index; i < DEMO_N_BOXES; i += CULLING_TASKS)
    if (is_in_view (view, &world->boxes[i]))
      found[n_found++] = (DemoSighting){ demo_length (world->boxes[i].centre - view->eye), i };
  fnl_trace_arg_int ("visible", n_found);

  /* Sorting under the lock is a deliberate mistake, to give the profiler contention to show. */
  fnl_trace_mutex_lock (&world->visible_mutex, &world->visible_lock);
  {
    FNL_TRACE_SCOPE ("Sort by distance");
    memcpy (world->visible + world->n_visible, found, n_found * sizeof *found);
    world->n_visible += n_found;
    qsort (world->visible, world->n_visible, sizeof *found, compare_sightings);
  }
  fnl_trace_mutex_unlock (&world->visible_mutex, &world->visible_lock);
}

static void
cull (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;

  world->n_visible = 0;
  demo_task_fork (task, "Cull boxes", cull_part, CULLING_TASKS);
}

static void
pack_scene (DemoTask *task, void *data, uint32_t index)
{
  DemoWorld *world = data;

  world->scene->n_boxes = world->n_visible;
  for (uint32_t i = 0; i < world->n_visible; i++)
    world->scene->boxes[i] = world->boxes[world->visible[i].box];
}

/* Launches a frame's tasks: the sheep, the birds and the wind in parallel, then culling, then
 * packing the scene. Returns the packing task. */
static DemoTask *
launch_tasks (DemoWorld *world, DemoJobs *jobs)
{
  static const struct
  {
    const char *name;
    DemoTaskFunc func;
  } chains[][2] = {
    { { "Find paths", demo_animals_find_paths }, { "Herd sheep", demo_animals_herd } },
    { { "Flock", demo_animals_flock }, { "Move birds", demo_animals_fly } },
    { { "Blow wind", demo_meadow_blow_wind }, { "Sway flowers", demo_meadow_sway } },
  };
  DemoTask *culling = demo_task_new (jobs, "Cull", cull, world);
  DemoTask *packing = demo_task_new (jobs, "Pack scene", pack_scene, world);
  DEMO_PHASE ("Launch tasks");

  for (size_t i = 0; i < DEMO_COUNT (chains); i++)
    {
      DemoTask *first = demo_task_new (jobs, chains[i][0].name, chains[i][0].func, world);
      DemoTask *second = demo_task_new (jobs, chains[i][1].name, chains[i][1].func, world);

      demo_task_depend (second, first);
      demo_task_depend (culling, second);
      demo_task_launch (first);
      demo_task_launch (second);
    }

  demo_task_depend (packing, culling);
  demo_task_launch (culling);
  demo_task_launch (packing);

  return packing;
}

void
demo_world_update (DemoWorld *world, DemoJobs *jobs, const DemoStep *step, DemoScene *scene)
{
  DemoTask *last;

  world->step = *step;
  world->time += step->seconds;
  world->scene = scene;
  aim_camera (&scene->view, world->time, step->aspect);
  aim_sun (&scene->view);
  last = launch_tasks (world, jobs);

  DEMO_EXCLUSIVE_TIMER ("Wait for tasks");
  demo_jobs_finish (jobs, last);
}
