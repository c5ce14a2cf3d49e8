#include "config.h"

#include "fnl-bench-paint.h"

#include "fnl-bench.h"
#include "math/fnl-summary.h"
#include "state/fnl-timeline-controls.h"

#define WIDTH 1920
#define HEIGHT 1080
#define VIEWS_PER_ZOOM 40
#define N_ROUNDS 6
#define N_WHOLE_VIEWS 200

typedef struct
{
  FnlTimeline *timeline;
  cairo_t *cr;
} Screen;

static Screen
screen_new (FnlSession *session, int height)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, height);
  Screen screen = { fnl_timeline_new (), cairo_create (surface) };

  cairo_surface_destroy (surface);
  fnl_timeline_set_size (screen.timeline, WIDTH, height - FNL_FRAME_BARS_HEIGHT);
  fnl_timeline_set_session (screen.timeline, session);

  return screen;
}

static void
screen_clear (Screen *screen)
{
  g_object_unref (screen->timeline);
  cairo_destroy (screen->cr);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Screen, screen_clear)

static FnlTime
paint (const Screen *screen, FnlRange view)
{
  double start = fnl_bench_now ();

  fnl_timeline_set_view (screen->timeline, view);
  fnl_scene_paint_frame_bars (fnl_timeline_get_scene (screen->timeline), screen->cr, 0);
  fnl_scene_paint (fnl_timeline_lay_out (screen->timeline), screen->cr, FNL_FRAME_BARS_HEIGHT);
  fnl_scene_paint_overlay (fnl_timeline_lay_out (screen->timeline), screen->cr,
                           FNL_FRAME_BARS_HEIGHT);

  return (FnlTime) ((fnl_bench_now () - start) * FNL_SECOND);
}

/* Appends the time of each view to @times. */
static void
paint_round (FnlSession *session, GArray *times)
{
  g_auto (Screen) screen = screen_new (session, HEIGHT);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  FnlTime whole = fnl_range_length (session->extent);

  /* This one has cold fonts. */
  paint (&screen, session->extent);

  for (FnlTime length = whole; length >= 100; length /= 2)
    for (guint i = 0; i < VIEWS_PER_ZOOM; i++)
      {
        FnlTime start =
            session->extent.start + (FnlTime) (g_rand_double (rand) * (double) (whole - length));
        FnlTime time = paint (&screen, (FnlRange){ start, start + length });

        g_array_append_val (times, time);
      }
}

static FnlBenchSpread
get_milliseconds (const FnlSummary *summary)
{
  return (FnlBenchSpread){ summary->median / FNL_MILLISECOND,
                           (double) summary->min / FNL_MILLISECOND,
                           (double) summary->max / FNL_MILLISECOND };
}

/* @times has @n_rounds rounds, each of which goes through the same zooms. */
static FnlBenchPaint
summarize (const GArray *times, guint n_rounds)
{
  g_autofree FnlTime *values = g_memdup2 (times->data, times->len * sizeof (FnlTime));
  guint n_views = times->len / n_rounds;
  double worst_zoom = 0;
  FnlSummary summary;

  for (guint first = 0; first < n_views; first += VIEWS_PER_ZOOM)
    {
      FnlTime of_zoom[N_ROUNDS * VIEWS_PER_ZOOM];

      for (guint i = 0; i < n_rounds * VIEWS_PER_ZOOM; i++)
        of_zoom[i] = values[i / VIEWS_PER_ZOOM * n_views + first + i % VIEWS_PER_ZOOM];
      summary = fnl_summary_of_values (of_zoom, (gsize) n_rounds * VIEWS_PER_ZOOM, 0);
      worst_zoom = MAX (worst_zoom, summary.median);
    }
  summary = fnl_summary_of_values (values, times->len, 0);

  return (FnlBenchPaint){ get_milliseconds (&summary), (double) summary.p99 / FNL_MILLISECOND,
                          worst_zoom / FNL_MILLISECOND };
}

void
fnl_bench_paint (FnlSession *const sessions[2], FnlBenchPaint first[2], FnlBenchPaint all[2])
{
  GArray *times[] = { g_array_new (FALSE, FALSE, sizeof (FnlTime)),
                      g_array_new (FALSE, FALSE, sizeof (FnlTime)) };

  for (guint round = 0; round < N_ROUNDS; round++)
    for (guint i = 0; i < 2; i++)
      {
        paint_round (sessions[i], times[i]);
        (round == 0 ? first : all)[i] = summarize (times[i], round + 1);
      }

  g_array_unref (times[0]);
  g_array_unref (times[1]);
}

/* Each view is a part of a column further on, so that no picture is the one before. */
static void
paint_whole_views (FnlSession *session, int height, FnlTime times[N_WHOLE_VIEWS])
{
  g_auto (Screen) screen = screen_new (session, height);

  for (FnlTime i = 0; i < N_WHOLE_VIEWS; i++)
    {
      FnlTime shift = fnl_range_length (session->extent) / (3 * WIDTH) * i;

      times[i] =
          paint (&screen, (FnlRange){ session->extent.start + shift, session->extent.end + shift });
    }
}

void
fnl_bench_paint_whole (FnlSession *const sessions[2], int height, FnlBenchSpread times[2])
{
  FnlTime values[2][N_ROUNDS * N_WHOLE_VIEWS];

  for (gsize round = 0; round < N_ROUNDS; round++)
    for (guint i = 0; i < 2; i++)
      paint_whole_views (sessions[i], height, &values[i][round * N_WHOLE_VIEWS]);

  for (guint i = 0; i < 2; i++)
    {
      FnlSummary summary = fnl_summary_of_values (values[i], G_N_ELEMENTS (values[i]), 0);

      times[i] = get_milliseconds (&summary);
    }
}
