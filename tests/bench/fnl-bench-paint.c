#include "config.h"

#include "fnl-bench-paint.h"

#include "fnl-bench.h"
#include "fnl-summary.h"
#include "fnl-timeline-controls.h"

#define WIDTH 1920
#define HEIGHT 1080
#define VIEWS_PER_ZOOM 40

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
  fnl_timeline_paint_frame_bars (screen->timeline, screen->cr);
  fnl_timeline_paint (screen->timeline, screen->cr, FNL_FRAME_BARS_HEIGHT);
  fnl_timeline_paint_overlay (screen->timeline, screen->cr, FNL_FRAME_BARS_HEIGHT);

  return (FnlTime) ((fnl_bench_now () - start) * FNL_SECOND);
}

FnlBenchPaint
fnl_bench_paint (FnlSession *session)
{
  g_auto (Screen) screen = screen_new (session, HEIGHT);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  FnlTime whole = fnl_range_length (session->extent);
  FnlBenchPaint result = { .first = (double) paint (&screen, session->extent) / FNL_MILLISECOND };
  FnlSummary summary;

  for (FnlTime length = whole; length >= 100; length /= 2)
    {
      FnlTime of_zoom[VIEWS_PER_ZOOM];

      for (guint i = 0; i < VIEWS_PER_ZOOM; i++)
        {
          FnlTime start =
              session->extent.start + (FnlTime) (g_rand_double (rand) * (double) (whole - length));

          of_zoom[i] = paint (&screen, (FnlRange){ start, start + length });
        }
      g_array_append_vals (times, of_zoom, VIEWS_PER_ZOOM);
      summary = fnl_summary_of_values (of_zoom, VIEWS_PER_ZOOM, 0);
      result.worst_zoom = MAX (result.worst_zoom, summary.median / FNL_MILLISECOND);
      g_debug ("%" G_GINT64_FORMAT " ns in view: %.2f ms", length,
               summary.median / FNL_MILLISECOND);
    }

  summary = fnl_summary_of_values (&g_array_index (times, FnlTime, 0), times->len, 0);
  result.median = summary.median / FNL_MILLISECOND;
  result.p99 = (double) summary.p99 / FNL_MILLISECOND;

  return result;
}

double
fnl_bench_paint_whole (FnlSession *session, int height)
{
  g_auto (Screen) screen = screen_new (session, height);
  FnlTime best = G_MAXINT64;

  /* Each view is a part of a column further on, so that no picture is the one before. */
  for (FnlTime i = 0; i < 200; i++)
    {
      FnlTime shift = fnl_range_length (session->extent) / (3 * WIDTH) * i;
      FnlTime time =
          paint (&screen, (FnlRange){ session->extent.start + shift, session->extent.end + shift });

      best = MIN (best, time);
    }

  return (double) best / FNL_MILLISECOND;
}
