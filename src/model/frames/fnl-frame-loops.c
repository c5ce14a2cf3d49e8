/* Finds the spans that repeat like a game's frames. Only a subset of each thread's outer spans is
 * read, so the cost does not grow with the size of the trace. */

#include "config.h"

#include <stdlib.h>

#include "fnl-id-map.h"
#include "fnl-session-private.h"

#define MIN_PERIOD (500 * FNL_MICROSECOND)
#define MAX_PERIOD (250 * FNL_MILLISECOND)
#define MIN_REPEATS 10

/* A loop is steady if this share of its periods lie between half and twice the local median. The
 * median is taken over about STRETCH_LENGTH periods at a time, because a game's frame rate changes
 * with the scene. */
#define MIN_STEADY_SHARE 0.7
#define STRETCH_LENGTH 64

/* A loop that runs for less than this share of the longest loop's time is only a phase, such as
 * loading, and does not compete to be the main loop. */
#define MIN_RIVAL_SHARE 0.25

/* The main loop may be nested in at most this many spans, such as “main” and “Run”. */
#define MAX_ENCLOSING_ROWS 4

#define MAX_SAMPLED_SPANS (1 << 20)
#define MIN_SPANS_A_ROW 256
#define MAX_SPANS_A_ROW 16384

#define MAX_CANDIDATES 4

typedef struct
{
  const char *name;
  double filled_share;   /* the span's share of the time from one start to the next */
  gboolean has_children; /* a frame has child spans, while a worker's sleep has none */
  double duration;       /* how long the loop runs, extrapolated from the spans that were read */
} Loop;

/* The spans of one timer, among those that were read from one row. */
typedef struct
{
  FnlTimerId timer;
  FnlTime first_start;
  FnlSpan last;
  FnlSpan middle; /* a typical span: the last but one, since the last may be cut off */
  FnlTime filled;
  GArray *periods; /* FnlTime */
} Series;

static void
series_clear (gpointer series)
{
  g_array_unref (((Series *) series)->periods);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  FnlTime left = *(const FnlTime *) a, right = *(const FnlTime *) b;

  return FNL_COMPARE (left, right);
}

static gboolean
has_children (const FnlSpan *span, const FnlRow *below)
{
  FnlSpan child;

  return below != NULL && fnl_row_get (below, fnl_row_search_start (below, span->start), &child)
         && child.start < span->end;
}

/* Counts the @periods that are near their median, or returns 0 if the median is no plausible frame
 * time. Sorts @periods. */
static guint
count_steady (FnlTime *periods, guint n_periods)
{
  FnlTime median;
  guint n_steady = 0;

  qsort (periods, n_periods, sizeof *periods, compare_times);
  median = periods[n_periods / 2];
  if (median < MIN_PERIOD || median > MAX_PERIOD)
    return 0;

  for (guint i = 0; i < n_periods; i++)
    n_steady += periods[i] >= median / 2 && periods[i] <= median * 2;

  return n_steady;
}

/* Adds @series to @loops if it repeats like a frame. @scale is the number of spans in its row,
 * divided by the number that were read. */
static void
add_if_loop (const FnlSession *session,
             Series *series,
             double scale,
             const FnlRow *below,
             GArray *loops)
{
  const FnlTimer *timer = fnl_session_get_timer (session, series->timer);
  double total = (double) (series->last.start - series->first_start);
  GArray *periods = series->periods;
  guint n_stretches = MAX (periods->len / STRETCH_LENGTH, 1);
  guint n_steady = 0;

  if (periods->len + 1 < MIN_REPEATS || (timer->flags & FNL_TIMER_IS_WAIT))
    return;

  for (guint i = 0; i < n_stretches; i++)
    {
      guint first = i * periods->len / n_stretches, end = (i + 1) * periods->len / n_stretches;

      n_steady += count_steady (&g_array_index (periods, FnlTime, first), end - first);
    }

  if (n_steady >= MIN_STEADY_SHARE * periods->len)
    {
      Loop loop = { timer->name, (double) series->filled / total,
                    has_children (&series->middle, below), total * scale };

      g_array_append_val (loops, loop);
    }
}

/* Whether @series is a few spans, like “Run”, that last for most of the trace, and so may have the
 * main loop inside. */
static gboolean
may_enclose_loop (const FnlSession *session, const Series *series)
{
  return series->periods->len + 1 < MIN_REPEATS
         && series->filled + (series->last.end - series->last.start)
                > fnl_range_length (session->extent) / 2;
}

/* The index from which to read @n_sampled spans of @row. They lie three quarters into the trace,
 * where loading is over and shutdown has not begun. */
static guint64
find_sample_start (const FnlSession *session, const FnlRow *row, guint64 n_sampled)
{
  guint64 middle;

  if (row->end - row->first <= n_sampled)
    return row->first;

  middle = fnl_row_search (row, session->extent.end - fnl_range_length (session->extent) / 4);

  return CLAMP (middle - MIN (middle, n_sampled / 2), row->first, row->end - n_sampled);
}

/* Adds the timers of @row that repeat like frames to @loops. Returns whether the row below should
 * be searched too. */
static gboolean
add_loops_of_row (const FnlSession *session,
                  const FnlRow *row,
                  const FnlRow *below,
                  guint n_sampled,
                  GArray *loops)
{
  g_autoptr (GArray) all_series = g_array_new (FALSE, TRUE, sizeof (Series));
  double scale = MAX ((double) (row->end - row->first) / n_sampled, 1);
  gboolean may_enclose = FALSE;
  g_auto (FnlIdMap) places = { 0 };
  FnlRowCursor cursor;
  FnlSpan span;

  g_array_set_clear_func (all_series, series_clear);
  fnl_row_cursor_init (&cursor, row, find_sample_start (session, row, n_sampled));
  for (guint i = 0; i < n_sampled && fnl_row_cursor_next (&cursor, &span); i++)
    {
      FnlTimerId timer = fnl_session_get_timer (session, span.timer)->canonical;
      Series *series = fnl_id_map_ensure_record (&places, timer, all_series);

      if (series->periods == NULL)
        *series = (Series){ timer, span.start, span, span,
                            .periods = g_array_new (FALSE, FALSE, sizeof (FnlTime)) };
      else
        {
          FnlTime period = span.start - series->last.start;

          g_array_append_val (series->periods, period);
          series->filled += series->last.end - series->last.start;
          series->middle = series->last;
          series->last = span;
        }
    }

  FNL_ARRAY_FOREACH (Series, series, all_series)
    {
      add_if_loop (session, series, scale, below, loops);
      may_enclose |= may_enclose_loop (session, series);
    }

  return may_enclose;
}

static int
compare_likeliest_first (gconstpointer a, gconstpointer b)
{
  const Loop *left = a, *right = b;

  return (right->has_children - left->has_children)
             ?: FNL_COMPARE (right->filled_share, left->filled_share);
}

/* Whether the trace comes from a known tool such as PyTorch or a compiler, and not from a game. A
 * training step or a build pass repeats as steadily as a frame, so only span names can tell. */
static gboolean
is_of_no_game (const FnlSession *session)
{
  static const char *const prefixes[] = {
    "aten::", "ProfilerStep#", "PyTorch Profiler", "ExecuteCompiler", "cmake_minimum_required",
  };

  for (FnlTimerId id = session->timers.first; id < session->timers.end; id++)
    for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
      if (g_str_has_prefix (fnl_session_get_timer (session, id)->name, prefixes[i]))
        return TRUE;

  return FALSE;
}

/* Lists the loops of all threads, the likeliest main loop first. */
static GArray *
list_loops (const FnlSession *session)
{
  GArray *loops = g_array_new (FALSE, FALSE, sizeof (Loop));
  guint n_sampled =
      CLAMP (MAX_SAMPLED_SPANS / (session->n_tracks + 1), MIN_SPANS_A_ROW, MAX_SPANS_A_ROW);

  for (guint i = 0; i < session->n_tracks; i++)
    for (guint depth = 0; depth <= MAX_ENCLOSING_ROWS; depth++)
      {
        const FnlRow *row = fnl_track_get_row (session->tracks[i], 0, depth);

        if (row == NULL || session->tracks[i]->kind != FNL_TRACK_THREAD)
          break;

        if (row->end - row->first >= MIN_REPEATS
            && !add_loops_of_row (session, row,
                                  fnl_track_get_row (session->tracks[i], 0, depth + 1), n_sampled,
                                  loops))
          break;
      }

  if (loops->len > 0 && is_of_no_game (session))
    g_array_set_size (loops, 0);
  g_array_sort (loops, compare_likeliest_first);

  return loops;
}

const char *
fnl_session_find_main_loop (const FnlSession *self)
{
  g_autoptr (GArray) loops = list_loops (self);
  gboolean has_one_thread = fnl_session_get_counts (self).cpu_tracks == 1;
  const Loop *longest = NULL;
  double rival_duration = 0;

  FNL_ARRAY_FOREACH (const Loop, loop, loops)
    {
      if (loop->filled_share < FNL_BACK_TO_BACK_SHARE || !(loop->has_children || has_one_thread))
        continue;

      if (longest != NULL)
        rival_duration = MAX (rival_duration, MIN (longest->duration, loop->duration));
      if (longest == NULL || loop->duration > longest->duration)
        longest = loop;
    }

  return longest != NULL && rival_duration < MIN_RIVAL_SHARE * longest->duration ? longest->name
                                                                                 : NULL;
}

GStrv
fnl_session_list_frame_markers (const FnlSession *self)
{
  g_autoptr (GArray) loops = list_loops (self);
  GStrv names = g_new0 (char *, MAX_CANDIDATES + 1);
  guint n_names = 0;

  FNL_ARRAY_FOREACH (const Loop, loop, loops)
    if (n_names < MAX_CANDIDATES && !g_strv_contains ((const char *const *) names, loop->name))
      names[n_names++] = g_strdup (loop->name);

  return names;
}
