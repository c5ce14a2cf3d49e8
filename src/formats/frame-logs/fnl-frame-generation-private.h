/* Tells the frames that a frame generator made from those that the game rendered. */

#pragma once

#include "fnl-presents.h"

G_BEGIN_DECLS

/* Sets `is_generated` and `shares_present` of the @rows, and returns how many are generated. It
 * goes by the first kind of evidence that the log has:
 *
 * 1. frame types, or rows that repeat a present;
 * 2. a stated multiplier;
 * 3. presents that come in regular bursts while the display changes evenly. */
guint fnl_mark_generated_frames (FnlPresent *rows, guint n_rows);

/* Whether the log starts in the middle of a rendered frame's burst of presents. @rows must have
 * been through fnl_mark_generated_frames(). */
gboolean fnl_presents_start_in_burst (const FnlPresent *rows, guint n_rows);

G_END_DECLS
