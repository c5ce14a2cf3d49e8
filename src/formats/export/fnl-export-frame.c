#include "config.h"

#include "fnl-export-frame.h"

#include <glib/gi18n-lib.h>

FnlRange
fnl_export_get_frame_range (const FnlPagedArray *frames, const FnlFrame *frame)
{
  guint64 index = fnl_paged_array_search (frames, frame->start);
  guint64 first = index - MIN (FNL_SAVED_NEIGHBOURS, index - frames->first);
  guint64 end = MIN (index + 1 + FNL_SAVED_NEIGHBOURS, frames->end);

  if (first == end)
    return (FnlRange){ frame->start, frame->end };

  return (FnlRange){ fnl_paged_array_at (frames, FnlFrame, first)->start,
                     MAX (fnl_paged_array_at (frames, FnlFrame, end - 1)->end, frame->end) };
}

/* Whether two ranges overlap by 90% or more. A chosen range seldom hits a frame's edges exactly. */
static gboolean
is_nearly_same (FnlRange a, FnlRange b)
{
  FnlTime longer = MAX (fnl_range_length (a), fnl_range_length (b));

  return fnl_range_length (fnl_range_intersect (a, b)) >= longer - longer / 10;
}

char *
fnl_export_widen_one_frame (const FnlSession *session, FnlRange *range)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  FnlRange wanted = fnl_range_intersect (*range, session->extent);
  g_autofree char *number = NULL;
  const FnlFrame *frame;
  FnlRange wider;
  guint64 index;

  if (!fnl_session_find_frame (session, FNL_FRAME_GAME,
                               wanted.start + fnl_range_length (wanted) / 2, &index))
    return NULL;

  frame = fnl_paged_array_get (frames, index);
  wider = fnl_export_get_frame_range (frames, frame);
  if (!is_nearly_same (wanted, (FnlRange){ frame->start, frame->end })
      || (wider.start >= wanted.start && wider.end <= wanted.end))
    return NULL;

  *range = (FnlRange){ MIN (range->start, wider.start), MAX (range->end, wider.end) };
  number = g_strdup_printf ("%" G_GINT64_FORMAT, frame->number);

  return g_strdup_printf (
      _ ("Frame %s was saved with the frames around it, so that it can be explained."), number);
}
