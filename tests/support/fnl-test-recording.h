/* Writes a seeded .fnl of any size, shaped like a game's: 16 threads, 2,000 timers, up to 12
 * levels, about 2,000 spans in each frame of 16 ms, and now and then a hitch. */

#pragma once

#include "fnl-time.h"

G_BEGIN_DECLS

/* What was written. */
typedef struct
{
  guint64 n_spans;
  guint64 n_frames;
  guint64 total_ns; /* of all spans */
  FnlTime end;
  guint64 size;
} FnlTestRecording;

FnlTestRecording fnl_test_write_recording (const char *path, guint64 n_spans);

G_END_DECLS
