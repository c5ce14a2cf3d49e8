/* Lists the pipeline compiles, events, bookmarks and log lines around a frame, which may explain
 * why it was slow. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-explain-private.h"
#include "fnl-filter.h"
#include "fnl-record-table-private.h"
#include "frames/fnl-frame-summary.h"
#include "math/fnl-summary-private.h"

#define COMPILE_PATTERN                                                                            \
  "creategraphicspipeline, createcomputepipeline, createraytracingpipeline, createpipelinestate, compilepipeline, compile pipeline, pipeline compil, compileshader, compile shader, shadercompil, linkprogram, glprogrambinary, createshaderprogram, compilepso, psocompil, psoprecach"

/* A pipeline creation shorter than this is taken for a hit in the pipeline cache, not a compile. */
#define SHORTEST_COMPILE (100 * FNL_MICROSECOND)

typedef struct
{
  const FnlSession *session;
  FnlRange frame;
  FnlRange range; /* the frame and its neighbours */
  FnlFindings *findings;
  FnlVerdict *verdict; /* receives the number and the total time of the frame's pipeline compiles */
} Search;

static void
add_row (const Search *search, FnlItem evidence, const char *kind, const char *text)
{
  FnlCell length = evidence.kind == FNL_ITEM_SPAN
                       ? FNL_CELL_NUMBER (fnl_range_length (evidence.range))
                       : FNL_CELL_EMPTY;

  fnl_findings_add (search->findings, evidence,
                    fnl_cell_of_moment (search->session, evidence.range.start),
                    FNL_CELL_TEXT (kind), length,
                    fnl_cell_of_track (search->session, evidence.track), FNL_CELL_TEXT (text));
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
add_compiles_of_row (const Search *search, FnlSpanRef ref, const guint8 *is_compile)
{
  const FnlSession *session = search->session;
  const FnlRow *row = fnl_track_get_row (session->tracks[ref.track], ref.lane, ref.depth);
  FnlSpan span;

  for (ref.index = fnl_row_search (row, search->range.start);
       fnl_row_get (row, ref.index, &span) && span.start < search->range.end; ref.index++)
    if (is_compile[span.timer] && span.end - span.start >= SHORTEST_COMPILE)
      {
        add_row (search, fnl_item_locate_span (session, ref), "compile",
                 fnl_session_get_timer (session, span.timer)->name);

        if (fnl_range_contains (search->frame, span.start)
            && !is_within_compile (session, ref, is_compile))
          {
            search->verdict->n_compiles++;
            search->verdict->compile_time =
                fnl_length_add (search->verdict->compile_time, span.end - span.start);
          }
      }
}

static void
add_compiles (const Search *search)
{
  const FnlSession *session = search->session;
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
        add_compiles_of_row (search, (FnlSpanRef){ id, lane, depth }, is_compile);
}

/* Adds a row for each event of the frame stats, and then for each bookmark. */
static void
add_events (const Search *search)
{
  const FnlSession *session = search->session;

  FNL_FOR_RANGE (FnlStatEvent, event, &session->frame_stats.events, search->range)
    add_row (search, fnl_item_of_range (event->track, (FnlRange){ event->time, event->time }),
             "event", fnl_session_get_text (session, event->text));

  FNL_FOR_RANGE (FnlMarker, bookmark, &session->bookmarks, search->range)
    add_row (search, fnl_item_of_bookmark (bookmark), "bookmark",
             fnl_session_get_text (session, bookmark->text));
}

static void
add_log_lines (const Search *search, gboolean wants_warnings)
{
  FNL_FOR_RANGE (FnlLogLine, line, &search->session->log, search->range)
    if ((line->level <= FNL_LOG_WARNING) == wants_warnings)
      add_row (search, fnl_item_of_log_line (line), wants_warnings ? "warning" : "log",
               fnl_session_get_text (search->session, line->text));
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
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  FnlRange before = fnl_frames_get_range (session, FNL_FRAME_GAME, index - (index > frames->first));
  FnlRange frame = fnl_frames_get_range (session, FNL_FRAME_GAME, index);
  FnlRange after = fnl_frames_get_range (session, FNL_FRAME_GAME, MIN (index + 1, frames->end - 1));
  Search search = { session,
                    frame,
                    { before.start, MAX (frame.end, after.end) },
                    fnl_findings_new (session, columns, G_N_ELEMENTS (columns)),
                    verdict };

  add_compiles (&search);
  add_events (&search);
  add_log_lines (&search, TRUE);
  add_log_lines (&search, FALSE);

  return fnl_findings_free_to_table (search.findings);
}
