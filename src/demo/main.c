/* fenceline-demo: a small Vulkan game that reports itself through the trace library. This file is
 * its game thread. */

#include "config.h"

#include "renderer/demo-renderer.h"
#include "threads/demo-phase.h"
#include "world/demo-world.h"

#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FIXED_STEP (1.0f / 60)
#define LONGEST_STEP 0.1f

typedef struct
{
  DemoOptions options;
  DemoRenderer *renderer;
  DemoJobs *jobs;
  DemoWorld *world;
  int64_t frame_start;

  FnlTraceCounter visible_counter, upload_counter;
  FnlTraceStatCategory category;
  FnlTraceStat simulation_stat, visible_stat, step_stat;
} Game;

static atomic_bool interrupted;

static void
interrupt (int signal_number)
{
  interrupted = true;
}

static void
begin_reporting (Game *game)
{
  const char *device = demo_renderer_get_device_name (game->renderer);

  game->visible_counter = fnl_trace_counter_new ("Visible boxes", FNL_TRACE_UNIT_NONE);
  game->upload_counter = fnl_trace_counter_new ("Scene size", FNL_TRACE_UNIT_BYTES);
  game->category = fnl_trace_stat_category_new ("Meadow");
  game->simulation_stat = fnl_trace_stat_new (game->category, "Simulation");
  game->visible_stat = fnl_trace_stat_new (game->category, "VisibleBoxes");
  game->step_stat = fnl_trace_stat_new (game->category, "StepSeconds");

  fnl_trace_metadata ("Device", device);
  fnl_trace_log (FNL_TRACE_LOG_INFO, "Renderer", "Drawing on %s", device);
  fnl_trace_stat_capture_begin ("Meadow", demo_renderer_get_thread (game->renderer), 0, 0);
  fnl_trace_stat_metadata ("Device", device);
  fnl_trace_stat_metadata ("Version", PACKAGE_VERSION);
  fnl_trace_stat_metadata ("Plant", demo_plant_names[game->options.plant]);
}

static void
replant (Game *game, uint64_t frame)
{
  int64_t start = demo_now ();
  DEMO_PHASE ("Replant meadow");

  fnl_trace_bookmark ("Replanting");
  fnl_trace_stat_event (game->category, "Replanting");
  demo_world_replant (game->world);
  fnl_trace_log (FNL_TRACE_LOG_WARNING, "Meadow",
                 "Replanting held up frame %" PRIu64 " for %" PRId64 " ms", frame,
                 (demo_now () - start) / DEMO_MILLISECOND);
}

static void
simulate (Game *game, DemoScene *scene, uint64_t frame, float seconds)
{
  const DemoStep step = {
    .seconds = seconds,
    .aspect = demo_renderer_get_aspect (game->renderer),
    .path_delay = demo_options_get_delay (&game->options, DEMO_PLANT_SLOW_TASK, frame),
  };
  FNL_TRACE_SCOPE ("Simulate");

  fnl_trace_stat_begin (game->simulation_stat);
  demo_world_update (game->world, game->jobs, &step, scene);
  fnl_trace_stat_end (game->simulation_stat);

  fnl_trace_counter_set (game->visible_counter, scene->n_boxes);
  fnl_trace_counter_set (game->upload_counter, (double) (scene->n_boxes * sizeof (DemoBox)));
  fnl_trace_stat_int (game->visible_stat, FNL_TRACE_STAT_SET, scene->n_boxes);
  fnl_trace_stat_double (game->step_stat, FNL_TRACE_STAT_SET, seconds);
}

static void
pace (const Game *game)
{
  DEMO_WAIT_PHASE ("Frame pacing");

  demo_sleep_until (game->frame_start + game->options.frame_period);
}

static void
tick (Game *game, uint64_t frame)
{
  int64_t now = demo_now ();
  float elapsed = fminf ((float) (now - game->frame_start) / DEMO_SECOND, LONGEST_STEP);
  DemoScene *scene;
  DEMO_PHASE ("Tick");

  fnl_trace_arg_int ("frame", (int64_t) frame);
  game->frame_start = now;
  scene = demo_renderer_claim_scene (game->renderer, frame);

  if (game->options.hitch_every > 0 && frame % game->options.hitch_every == 0)
    replant (game, frame);

  /* Headless runs use a fixed time step, so that every run draws the same pictures. */
  simulate (game, scene, frame, game->options.headless ? FIXED_STEP : elapsed);
  demo_renderer_hand_over (game->renderer, frame);

  if (game->options.frame_period > 0)
    pace (game);
}

static void
play (Game *game)
{
  uint64_t last = game->options.frames > 0 ? game->options.frames : UINT64_MAX;

  for (uint64_t frame = 1; frame <= last && !interrupted && demo_renderer_poll (game->renderer);
       frame++)
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
      if (frame == 1)
        {
          fnl_trace_bookmark ("First frame");
          begin_reporting (game);
        }
      tick (game, frame);
    }

  fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
  fnl_trace_stat_capture_end ();
}

/* Sets up gettext. It looks for translations relative to the program first, so that a moved
 * installation or a build tree works. */
static void
init_locale (void)
{
  static const char *const places[] = { "../share/locale", "../../po" };
  char program[PATH_MAX] = "", folder[2 * PATH_MAX];
  const char *home =
      readlink ("/proc/self/exe", program, sizeof program - 1) > 0 ? dirname (program) : NULL;
  bool found = false;

  for (size_t i = 0; home != NULL && !found && i < DEMO_COUNT (places); i++)
    {
      snprintf (folder, sizeof folder, "%s/%s", home, places[i]);
      found = access (folder, F_OK) == 0;
    }

  setlocale (LC_MESSAGES, "");
  bindtextdomain (GETTEXT_PACKAGE, found ? folder : LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}

int
main (int argc, char **argv)
{
  const struct sigaction action = { .sa_handler = interrupt,
                                    .sa_flags = SA_RESTART | SA_RESETHAND };
  Game game = { 0 };

  init_locale ();
  game.options = demo_options_parse (argc, argv);
  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);

  fnl_trace_init (&(FnlTraceOptions){ .name = "Fenceline Demo" });
  fnl_trace_thread_name ("GameThread");

  game.renderer = demo_renderer_new (&game.options);
  game.jobs = demo_jobs_new (game.options.workers);
  game.world = demo_world_new ();
  play (&game);
  demo_renderer_free (game.renderer);
  demo_jobs_free (game.jobs);
  demo_world_free (game.world);

  fnl_trace_shutdown ();

  return EXIT_SUCCESS;
}
