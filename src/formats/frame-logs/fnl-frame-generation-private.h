/* Tells the frames that a frame generator made from those that the game rendered. */

#pragma once

#include "fnl-presents.h"

G_BEGIN_DECLS

/* Sets `is_generated` and `shares_present` of the @rows, and returns how many are generated. The
 * evidence is the first that the log has of: frame types or rows that repeat a present, a stated
 * multiplier, and presents that come in regular bursts while the display changes evenly. */
guint fnl_mark_generated_frames (FnlPresent *rows, guint n_rows);

/* Whether the first of the marked @rows is not the first present of its rendered frame. */
gboolean fnl_presents_start_in_burst (const FnlPresent *rows, guint n_rows);

G_END_DECLS
