/* Pairs the events of spans that belong to no thread. Each process gets a track for each category.
 */

#pragma once

#include "fnl-trace-event.h"

G_BEGIN_DECLS

typedef struct _FnlAsyncSpans FnlAsyncSpans;

FnlAsyncSpans *fnl_async_spans_new (FnlTrackSet *tracks);
void fnl_async_spans_free (FnlAsyncSpans *self);

/* Takes an event of the phase b, n, e, S, T, p or F. Events are paired by id when the input ends.
 */
void fnl_async_spans_add (FnlAsyncSpans *self, const FnlTraceEvent *event);
void fnl_async_spans_finish (FnlAsyncSpans *self);

G_END_DECLS
