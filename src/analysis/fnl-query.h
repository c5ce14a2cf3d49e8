/* Which part of a session an analysis looks at.
 *
 * Every analysis is a blocking function of a session, to be called from any thread. One that is
 * cancelled fails with G_IO_ERROR_CANCELLED. A table that it gives holds a reference to the
 * session. */

#pragma once

#include <gio/gio.h>

#include "fnl-session.h"

/* Whether a timer's statistics are taken over single spans, or over its totals per frame. */
typedef enum
{
  FNL_PER_INSTANCE,
  FNL_PER_GAME_FRAME,
  FNL_PER_RENDER_FRAME,
  FNL_PER_GPU_FRAME, /* only GPU spans, each counted in the frame that submitted it */
} FnlQueryMode;

typedef struct
{
  FnlRange range;
  const GArray *tracks; /* FnlTrackId; NULL for all. The tracks of CPU cores never count. */
  FnlQueryMode mode;
} FnlQuery;

#define FNL_QUERY_ALL ((FnlQuery){ .range = FNL_RANGE_ALL })

/* One run for a comparison: a range of a session. */
typedef struct
{
  FnlSession *session;
  FnlRange range;
} FnlRun;

/* The kind of frame that @mode counts. FNL_PER_GPU_FRAME uses rendering frames if the trace has
 * any. */
FnlFrameKind fnl_query_mode_get_frame_kind (FnlQueryMode mode, const FnlSession *session);

/* The ids (FnlTrackId) of the tracks whose name or group passes the name filter @text. */
GArray *fnl_query_list_tracks (const FnlSession *session, const char *text);

/* The ids (FnlTrackId) of the tracks of some kinds. @kinds has the bit 1 << FnlTrackKind for
 * each. */
GArray *fnl_query_list_tracks_of_kinds (const FnlSession *session, guint kinds);

/* Whether data of @track was lost in @range. FNL_ID_NONE asks about every track. */
gboolean fnl_query_has_lost_data (const FnlSession *session, FnlTrackId track, FnlRange range);

/* The name of @kind in files and JSON: "cpu", "gpu", "async" or "core". */
const char *fnl_track_kind_get_key (FnlTrackKind kind);
