/* The names under which a reader records what its frame times mean. They name ordinary entries in a
 * session's `details`, series and bookmarks, so they survive the cache and a conversion to
 * `.fnl`. */

#pragma once

#include <glib/gi18n-lib.h>

/* A key of a session's `details` that says what a frame's length measures, where that is
 * ambiguous. */
#define FNL_FRAME_TIME_DETAIL NC_ ("detail", "Frame time")

/* The values of FNL_FRAME_TIME_DETAIL. "presented" is from present to present, and "displayed" is
 * the time on the screen. "drawn" is the time that an Android app took to draw the frame; such
 * frames can overlap or leave gaps. */
#define FNL_FRAME_TIME_PRESENTED_TEXT "presented"
#define FNL_FRAME_TIME_DISPLAYED_TEXT "displayed"
#define FNL_FRAME_TIME_DRAWN_TEXT "drawn"

/* A frame log with frame generation has this series, which is 1 for a generated frame and 0
 * otherwise. The game's own frames are then stored as the session's rendering frames. */
#define FNL_GENERATED_SERIES "Generated"

/* The bookmark at the start of each frame that an Android app finished too late. */
#define FNL_MISSED_DEADLINE_BOOKMARK "App deadline missed"
