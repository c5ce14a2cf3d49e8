/* The names under which a reader records what its frames measure. They are ordinary details, series
 * and bookmarks of the session, so they survive the cache and a conversion to `.fnl`. */

#pragma once

#include <glib/gi18n-lib.h>

/* This detail is set where a frame's length could mean several things. */
#define FNL_FRAME_TIME_DETAIL NC_ ("detail", "Frame time")

/* The values of FNL_FRAME_TIME_DETAIL: from present to present; the time on the screen; and the
 * time that an Android app took to draw the frame, which leaves pauses and overlaps between frames.
 */
#define FNL_FRAME_TIME_PRESENTED_TEXT "presented"
#define FNL_FRAME_TIME_DISPLAYED_TEXT "displayed"
#define FNL_FRAME_TIME_DRAWN_TEXT "drawn"

/* A log that shows frame generation has this series, which is 1 for a generated frame and else 0.
 * The game's own frames are then the session's rendering frames. */
#define FNL_GENERATED_SERIES "Generated"

/* The bookmark at the start of each frame that an Android app finished too late. */
#define FNL_MISSED_DEADLINE_BOOKMARK "App deadline missed"
