/* Parses decimal numbers exactly, whatever the locale. Each function fails unless its whole text is
 * one finite number that fits the result's type. */

#pragma once

#include "io/fnl-slice.h"

/* Parses @text times 10^@shift, rounded to the nearest integer, with halves away from zero. */
gboolean fnl_json_parse_scaled (FnlSlice text, int shift, gint64 *value);

/* Parses an integer, which may have any spelling of a whole number, such as "1.5e3". */
gboolean fnl_json_parse_int (FnlSlice text, gint64 *value);
gboolean fnl_json_parse_uint (FnlSlice text, guint64 *value);

gboolean fnl_json_parse_double (FnlSlice text, double *value);
