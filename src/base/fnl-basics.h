/* Small helpers for numbers and arrays that GLib lacks. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The result of a GCompareFunc that sorts numbers in ascending order. */
#define FNL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The sum of two sizes, or G_MAXUINT64 if it would overflow. */
static inline guint64
fnl_size_add (guint64 a, guint64 b)
{
  return a + MIN (b, G_MAXUINT64 - a);
}

void fnl_array_reverse (GArray *array);

G_END_DECLS
