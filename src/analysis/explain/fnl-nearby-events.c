/* What happened around a frame that may tell why it was slow. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-explain-private.h"
#include "fnl-filter.h"
#include "fnl-record-table-private.h"
#include "frames/fnl-frame-summary.h"
#include "math/fnl-summary-private.h"

#define COMPILE_PATTERN                                                                            \
  "creategraphicspipeline, createcomputepipeline, createraytracingpipeline, createpipelinestate, compilepipeline, compile pipeline, pipeline compil, compileshader, compile shader, shadercompil, compilepso, psocompil, psoprecach"

/* A shorter span is taken for a look-up in the pipeline cache that compiled nothing. */
#define SHORTEST_COMPILE (100 * FNL_MICROSECOND)

/* Where the compiles of one frame are counted. */
typedef struct
{
  FnlRange frame;
  FnlVerdict *verdict;
} CompileCount;

static void
add_row (FnlFindings *findings,
         const FnlSession *session,
         FnlItem evidence,
         const char *kind,
         const char *text)
{
  FnlCell length = evidence.kind == FNL_ITEM_SPAN
                       ? FNL_CELL_NUMBER (fnl_range_length (evidence.range))
                       : FNL_CELL_EMPTY;

  fnl_findings_add (findings, evidence, fnl_cell_of_moment (session, evidence.range.start),
                    FNL_CELL_TEXT (kind), length, fnl_cell_of_track (session, evidence.track),
                    FNL_CELL_TEXT (text));
}

static gboolean
is_within_compile (const FnlSession *session, FnlSpanRef ref, const guint8 *is_compile)
{
  FnlSpan span;

  while (fnl_session_get_span (session,
                               ref = fnl_track_get_parent (session->tracks[ref.track], ref), &span))
    if (is_compile[span.timer])
      return TRUE;

  return FALSE;
}

static void
add_compiles_of_row (FnlFindings *findings,
                     const FnlSession *session,
                     FnlSpanRef ref,
                     FnlRange range,
                     const guint8 *is_compile,
                     const CompileCount *count)
{
  const FnlRow *row = fnl_track_get_row (session->tracks[ref.track], ref.lane, ref.depth);
  FnlSpan span;

  for (ref.index = fnl_row_search (row, range.start);
       fnl_row_get (row, ref.index, &span) && span.start < range.end; ref.index++)
    if (is_compile[span.timer] && span.end - span.start >= SHORTEST_COMPILE)
      {
        add_row (findings, session, fnl_item_locate_span (session, ref), "compile",
                 fnl_session_get_timer (session, span.timer)->name);

        if (fnl_range_contains (count->frame, span.start)
            && !is_within_compile (session, ref, is_compile))
          {
            count->verdict->n_compiles++;
            count->verdict->compile_time =
                fnl_length_add (count->verdict->compile_time, span.end - span.start);
          }
      }
}

static void
add_compiles (FnlFindings *findings,
              const FnlSession *session,
              FnlRange range,
              const CompileCount *count)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (COMPILE_PATTERN);
  g_autofree guint8 *is_compile = g_malloc0 (session->timers.end);
  gboolean has_any = FALSE;

  for (FnlTimerId id = 0; id < session->timers.end; id++)
    {
      is_compile[id] = fnl_filter_matches (filter, fnl_session_get_timer (session, id)->name);
      has_any |= is_compile[id];
    }

  for (FnlTrackId id = 0; has_any && id < session->n_tracks; id++)
    for (guint lane = 0; lane < session->tracks[id]->n_lanes; lane++)
      for (guint depth = 0; depth < session->tracks[id]->lanes[lane].n_rows; depth++)
        add_compiles_of_row (findings, session, (FnlSpanRef){ id, lane, depth }, range, is_compile,
                             count);
}

static void
add_bookmarks (FnlFindings *findings, const FnlSession *session, FnlRange range)
{
  guint64 end = fnl_paged_array_search (&session->bookmarks, range.end);

  for (guint64 i = fnl_paged_array_search (&session->bookmarks, range.start); i < end; i++)
    {
      const FnlMarker *bookmark = fnl_paged_array_get (&session->bookmarks, i);

      add_row (findings, session, fnl_item_of_bookmark (bookmark), "bookmark",
               fnl_session_get_text (session, bookmark->text));
    }
}

/* Adds the events of frame stats, which are a frame log's counterpart of bookmarks. */
static void
add_stat_events (FnlFindings *findings, const FnlSession *session, FnlRange range)
{
  const FnlPagedArray *events = &session->frame_stats.events;
  guint64 end = fnl_paged_array_search (events, range.end);

  for (guint64 i = fnl_paged_array_search (events, range.start); i < end; i++)
    {
      const FnlStatEvent *event = fnl_paged_array_get (events, i);

      add_row (findings, session,
               fnl_item_of_range (event->track, (FnlRange){ event->time, event->time }), "event",
               fnl_session_get_text (session, event->text));
    }
}

static void
add_log_lines (FnlFindings *findings,
               const FnlSession *session,
               FnlRange range,
               gboolean wants_warnings)
{
  guint64 end = fnl_paged_array_search (&session->log, range.end);

  for (guint64 i = fnl_paged_array_search (&session->log, range.start); i < end; i++)
    {
      const FnlLogLine *line = fnl_paged_array_get (&session->log, i);

      if ((line->level <= FNL_LOG_WARNING) == wants_warnings)
        add_row (findings, session, fnl_item_of_log_line (line), wants_warnings ? "warning" : "log",
                 fnl_session_get_text (session, line->text));
    }
}

FnlTable *
fnl_nearby_table_new (FnlSession *session, guint64 index, FnlVerdict *verdict)
{
  static const FnlColumn columns[] = {
    { "time_ns", N_ ("Time"), FNL_COLUMN_MOMENT },
    { "kind", N_ ("Kind"), FNL_COLUMN_TEXT },
    { "length_ns", N_ ("Length"), FNL_COLUMN_DURATION },
    { "track", "", FNL_COLUMN_TEXT },
    { "text", N_ ("Text"), FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  FnlRange range = fnl_frames_get_surroundings (session, index, 1);

  add_compiles (findings, session, range,
                &(CompileCount){ fnl_frames_get_range (session, FNL_FRAME_GAME, index), verdict });
  add_stat_events (findings, session, range);
  add_bookmarks (findings, session, range);
  add_log_lines (findings, session, range, TRUE);
  add_log_lines (findings, session, range, FALSE);

  return fnl_findings_free_to_table (findings);
}
