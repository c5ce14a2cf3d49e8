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

/* A search that requires all of @conditions, such as "bytes>4096". Each is taken whole, even with
 * commas or spaces. Fails if one cannot be parsed. */
FnlSpanSearch *fnl_span_search_new_for_conditions (const char *const *conditions, GError **error);
void fnl_span_search_free (FnlSpanSearch *self);

typedef enum
{
  FNL_NAME_FAILS,  /* a span can still match by the text of one of its arguments */
  FNL_NAME_PASSES, /* a span matches if it meets the conditions */
  FNL_NAME_SUFFICES,
} FnlNameVerdict;

/* Matches a timer's @name against the search. The result holds for all of the timer's spans. */
FnlNameVerdict fnl_span_search_judge_name (const FnlSpanSearch *self, const char *name);

gboolean fnl_span_search_passes (const FnlSpanSearch *self,
                                 const char *name,
                                 FnlNameVerdict verdict,
                                 FnlTime length,
                                 FnlArgs args);

/* The key that is shown for @arg, or NULL for pipeline statistics, which have several values. */
const char *fnl_arg_get_label (const FnlArg *arg);

/* Finds the last argument in @args for which fnl_arg_get_label() gives @key. */
gboolean fnl_args_find_labelled (FnlArgs args, const char *key, FnlArg *arg);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSpanSearch, fnl_span_search_free)
