/* Decimal numbers, read exactly and whatever the locale. Each call fails unless all of its text is
 * one finite number that fits. */

#pragma once

#include "io/fnl-slice.h"

/* The number times 10 to the power @shift, rounded to the nearest, and halves away from zero. */
gboolean fnl_json_parse_scaled (FnlSlice text, int shift, gint64 *value);

/* Parses an integer, which may have any spelling of a whole number, such as "1.5e3". */
gboolean fnl_json_parse_int (FnlSlice text, gint64 *value);
gboolean fnl_json_parse_uint (FnlSlice text, guint64 *value);

gboolean fnl_json_parse_double (FnlSlice text, double *value);
