/* The user's options for reading a file. A zeroed struct has the defaults. */

#pragma once

#include <glib.h>

/* Whether the frames of a frame log are timed by their presents or by their time on the display. */
typedef enum
{
  FNL_FRAME_TIME_AUTO, /* displayed if the log shows generated frames, else presented */
  FNL_FRAME_TIME_PRESENTED,
  FNL_FRAME_TIME_DISPLAYED,
} FnlFrameTime;

typedef struct
{
  const char *frame_marker; /* the spans or instants of this name are the game frames; or NULL */
  const char *process;      /* NAME[:PID[:SWAPCHAIN]] of the swap chain to show; or NULL */
  const char *encoding;     /* a text file's encoding, as iconv names it; NULL for UTF-8 */
  guint64 tick_rate;        /* clock rate in Hz, for a capture that does not state it; or 0 */
  FnlFrameTime frame_time;

  /* Set if the timeline will not be drawn, so that no detail levels are needed. */
  gboolean skips_levels;
} FnlReadOptions;

/* Makes @options a deep copy of @source, or the defaults if that is NULL. */
void fnl_read_options_init_copy (FnlReadOptions *options, const FnlReadOptions *source);

/* Frees what fnl_read_options_init_copy() made. */
void fnl_read_options_clear (FnlReadOptions *options);

/* The options as text, for the key of the cache: different options give different texts. @options
 * may be NULL. */
char *fnl_read_options_dup_key (const FnlReadOptions *options);

/* Reads a whole number of ticks a second, such as "10000000" or "1e7". */
gboolean fnl_parse_tick_rate (const char *text, guint64 *rate);

/* Whether the options override the trace's frames: by a marker, a process or a frame time. */
static inline gboolean
fnl_read_options_choose_frames (const FnlReadOptions *self)
{
  return self->frame_marker != NULL || self->process != NULL || self->frame_time != 0;
}
