/* What the user types to pick out spans: words, and conditions on arguments and lengths.
 *
 * Words are a name filter (fnl-filter.h), which also matches the texts of arguments. A condition is
 * "KEY=VALUE", "KEY!=VALUE", "KEY>NUMBER" or ">TIME", also with <, <= and >=. It follows a comma or
 * a space. A span must pass the words and every condition. */

#pragma once

#include "fnl-session.h"

typedef struct _FnlSpanSearch FnlSpanSearch;

/* Parses @text. Returns NULL, a search that passes everything, if @text is NULL or asks for
 * nothing. */
FnlSpanSearch *fnl_span_search_new (const char *text);

/* A search for all of @conditions, which may have commas and spaces. Fails if one is no condition.
 */
FnlSpanSearch *fnl_span_search_new_for_conditions (const char *const *conditions, GError **error);
void fnl_span_search_free (FnlSpanSearch *self);

typedef enum
{
  FNL_NAME_FAILS,  /* a span matches only if the text of an argument does */
  FNL_NAME_PASSES, /* a span matches if it meets the conditions */
  FNL_NAME_SUFFICES,
} FnlNameVerdict;

/* Matches a timer's @name against the search, which need be done only once for all its spans. */
FnlNameVerdict fnl_span_search_judge_name (const FnlSpanSearch *self, const char *name);

gboolean fnl_span_search_passes (const FnlSpanSearch *self,
                                 const char *name,
                                 FnlNameVerdict verdict,
                                 FnlTime length,
                                 FnlArgs args);

/* The key that users know @arg by, or NULL for one without a single value. */
const char *fnl_arg_get_label (const FnlArg *arg);

/* Finds the argument whose label is @key; of several, the last. */
gboolean fnl_args_find_labelled (FnlArgs args, const char *key, FnlArg *arg);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSpanSearch, fnl_span_search_free)
