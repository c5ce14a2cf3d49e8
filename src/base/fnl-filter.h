/* The name filter of every table and of the track list: comma-separated terms, matched as
 * substrings whatever their case. A leading "-" excludes, and the leftmost term that matches
 * decides. */

#pragma once

#include <glib.h>

typedef struct _FnlFilter FnlFilter;

/* Returns NULL, a filter that passes everything, if @text is NULL or has no term. */
FnlFilter *fnl_filter_new (const char *text);
void fnl_filter_free (FnlFilter *self);

gboolean fnl_filter_matches (const FnlFilter *self, const char *text);

/* For a row with several texts: a term matches when any of them holds it. NULL texts are skipped.
 */
gboolean fnl_filter_matches_any (const FnlFilter *self, const char *const *texts, guint n_texts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFilter, fnl_filter_free)
