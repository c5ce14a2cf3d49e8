#include "config.h"

#include "fnl-query.h"

#include "fnl-filter.h"

FnlFrameKind
fnl_query_mode_get_frame_kind (FnlQueryMode mode, const FnlSession *session)
{
  gboolean has_render_frames = fnl_paged_array_length (&session->frames[FNL_FRAME_RENDER]) > 0;

  if (mode == FNL_PER_RENDER_FRAME || (mode == FNL_PER_GPU_FRAME && has_render_frames))
    return FNL_FRAME_RENDER;

  return FNL_FRAME_GAME;
}

GArray *
fnl_query_list_tracks (const FnlSession *session, const char *text)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (text);
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      const FnlTrackInfo *info = &session->tracks[id]->info;
      const char *texts[] = { info->name, info->group };

      if (fnl_filter_matches_any (filter, texts, G_N_ELEMENTS (texts)))
        g_array_append_val (tracks, id);
    }

  return tracks;
}

GArray *
fnl_query_list_tracks_of_kinds (const FnlSession *session, guint kinds)
{
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if ((kinds >> session->tracks[id]->kind & 1) != 0)
      g_array_append_val (tracks, id);

  return tracks;
}

const char *
fnl_track_kind_get_key (FnlTrackKind kind)
{
  static const char *const keys[FNL_N_TRACK_KINDS] = { "cpu", "gpu", "async", "core" };

  return keys[kind];
}

gboolean
fnl_query_has_lost_data (const FnlSession *session, FnlTrackId track, FnlRange range)
{
  for (guint64 i = session->gaps.first; i < session->gaps.end; i++)
    {
      const FnlGap *lost = fnl_paged_array_get (&session->gaps, i);

      if (lost->start >= range.end)
        break;

      if (lost->end > range.start
          && (track == FNL_ID_NONE || lost->track == FNL_ID_NONE || lost->track == track))
        return TRUE;
    }

  return FALSE;
}
