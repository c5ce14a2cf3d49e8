/* Pairs the begins and ends of spans that belong to no thread, which name each other by an id. The
 * reader passes them in order of time, and keeps what it needs of a begin in a record of its own.
 */

#pragma once

#include "fnl-id-map.h"

/* For a begin or an end that has only an id. */
#define FNL_SPAN_UNNAMED 0

/* All zeros is a matcher with no span open. */
typedef struct
{
  GQueue open; /* the reader's records, oldest first; read-only */

  /* private */
  FnlIdMap latest[2]; /* the latest open span of an id, and of an id with a name */
} FnlSpanMatcher;

/* Forgets the open spans. @free_func, unless it is NULL, gets their records. */
void fnl_span_matcher_clear (FnlSpanMatcher *self, GDestroyNotify free_func);

void fnl_span_matcher_begin (FnlSpanMatcher *self, guint64 id, guint32 name, gpointer record);

/* Closes the latest open span with @id, and with @name unless that is FNL_SPAN_UNNAMED. Returns its
 * record, or NULL if there is no such span. */
gpointer fnl_span_matcher_end (FnlSpanMatcher *self, guint64 id, guint32 name);

gboolean fnl_span_matcher_is_open (const FnlSpanMatcher *self, guint64 id);
