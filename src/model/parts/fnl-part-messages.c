/* A session's bookmarks, log lines, and gaps where data was lost. */

#include "config.h"

#include "fnl-part.h"

void
fnl_builder_add_bookmark (FnlBuilder *self,
                          FnlTime time,
                          const char *text,
                          gssize length,
                          FnlArgs args)
{
  FnlSession *session = self->session;
  FnlMarker marker = { time };

  if (!fnl_builder_accept_time (self, time))
    return;

  marker.text = fnl_builder_keep_text (self, &session->heap, time, text, length);
  marker.args =
      fnl_builder_keep_args (self, &session->heap, (FnlMoment){ time, FNL_ID_NONE }, args);
  *(FnlMarker *) fnl_paged_array_append (&session->bookmarks) = marker;
}

void
fnl_builder_add_log_line (FnlBuilder *self, const FnlLogLine *line, const char *text, gssize length)
{
  FnlLogLine *added;

  if (!fnl_builder_accept_time (self, line->time))
    return;

  added = fnl_paged_array_append (&self->session->log);
  *added = *line;
  added->text = fnl_builder_keep_text (self, &self->session->heap, line->time, text, length);
  added->category = fnl_builder_intern_optional (self, line->category);
  added->file = fnl_builder_intern_optional (self, line->file);
}

void
fnl_builder_add_gap (FnlBuilder *self, FnlTrackId track, FnlRange range)
{
  if (fnl_builder_accept_range (self, &range))
    fnl_paged_array_push (&self->session->gaps, FnlGap, range.start, range.end, track);
}

static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  FNL_FOR_RANGE (FnlLogLine, line, &session->log, range)
    fnl_usage_add (usage, FNL_ID_TRACK, line->track);

  FNL_FOR_ALL (FnlGap, gap, &session->gaps)
    if (fnl_interval_meets (range, gap->start, gap->end))
      fnl_usage_add (usage, FNL_ID_TRACK, gap->track);
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  counts->instants += fnl_paged_array_length (&session->bookmarks);
  counts->log_lines = fnl_paged_array_length (&session->log);
}

static const FnlPartArray arrays[] = {
  FNL_ARRAY (bookmarks, MOMENTS, FnlMarker, time, text, args),
  FNL_ARRAY (log, MOMENTS, FnlLogLine, time, text, category, file, line, track, level),
  FNL_ARRAY (gaps, INTERVALS, FnlGap, start, end, track),
};

const FnlPart fnl_messages_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .add_counts = add_counts,
  .add_usage = add_usage,
};
