/* The problems of a session. Track writers on any thread add them, so they are counted under a
 * lock, and copied into the session before each snapshot. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-part.h"

/* A recording can bring problem codes of its own, so the number of distinct codes needs a limit. */
#define MAX_PROBLEM_KINDS 256

typedef struct
{
  FnlProblem problem; /* owns its strings */
  /* An upper bound on the time of the problem's last occurrence. Each occurrence resets it to
   * FNL_TIME_NONE, and the next snapshot fills it in. */
  FnlTime latest;
} CountedProblem;

static void
problem_clear (gpointer data)
{
  FnlProblem *problem = data;

  g_free ((char *) problem->code);
  g_free ((char *) problem->phrase);
}

static void
init_builder (FnlBuilder *self)
{
  g_mutex_init (&self->problems_mutex);
  self->problems = g_array_new (FALSE, TRUE, sizeof (CountedProblem));
  g_array_set_clear_func (self->problems, problem_clear);
}

static void
clear_builder (FnlBuilder *self)
{
  g_array_unref (self->problems);
  g_mutex_clear (&self->problems_mutex);
}

static CountedProblem *
find_problem (FnlBuilder *self, const char *code)
{
  FNL_ARRAY_FOREACH (CountedProblem, counted, self->problems)
    if (g_str_equal (counted->problem.code, code))
      return counted;

  if (self->problems->len >= MAX_PROBLEM_KINDS && !g_str_equal (code, "other"))
    return find_problem (self, "other");

  g_array_append_vals (self->problems, &(CountedProblem){ .problem.code = g_strdup (code) }, 1);

  return &g_array_index (self->problems, CountedProblem, self->problems->len - 1);
}

/* Tracks are filled in parallel, so a problem's first occurrence is chosen by time, and not by the
 * order of reports. */
static gboolean
is_earlier (FnlMoment a, FnlMoment b)
{
  return a.time != FNL_TIME_NONE && (a.time < b.time || (a.time == b.time && a.track < b.track));
}

void
fnl_builder_add_problem (FnlBuilder *self,
                         const char *code,
                         FnlProblemSeverity severity,
                         guint64 count,
                         FnlMoment moment,
                         const char *format,
                         ...)
{
  CountedProblem *counted;
  FnlProblem *problem;

  if (count == 0)
    return;

  g_mutex_lock (&self->problems_mutex);
  counted = find_problem (self, code);
  counted->latest = FNL_TIME_NONE;
  problem = &counted->problem;
  problem->severity = MAX (problem->severity, severity);
  if (!g_uint64_checked_add (&problem->count, problem->count, count))
    problem->count = G_MAXUINT64;

  if (problem->phrase == NULL || is_earlier (moment, problem->moment))
    {
      va_list arguments;

      g_free ((char *) problem->phrase);
      va_start (arguments, format);
      problem->phrase = fnl_phrase_new_valist (format, arguments);
      va_end (arguments);
      problem->moment = moment;
    }
  g_mutex_unlock (&self->problems_mutex);
}

void
fnl_builder_report_stray_end (FnlBuilder *self, FnlMoment moment)
{
  fnl_builder_add_problem (self, FNL_STRAY_END, FNL_PROBLEM_NOTE, 1, moment,
                           N_ ("An end that has no begin was ignored."));
}

static int
compare_problems (gconstpointer a, gconstpointer b)
{
  const FnlProblem *left = a;
  const FnlProblem *right = b;

  return left->severity != right->severity ? (int) right->severity - (int) left->severity
                                           : strcmp (left->code, right->code);
}

/* Drops each problem whose last occurrence is older than what the flight recorder keeps. A problem
 * without a time stays. */
static void
drop_problems (FnlBuilder *self)
{
  FnlTime now = fnl_builder_get_extent (self).end;

  for (guint i = self->problems->len; i-- > 0;)
    {
      CountedProblem *counted = &g_array_index (self->problems, CountedProblem, i);
      FnlMoment *first = &counted->problem.moment;

      if (counted->latest == FNL_TIME_NONE)
        counted->latest = now;
      if (first->time == FNL_TIME_NONE || first->time >= self->horizon)
        continue;

      first->time = self->horizon;
      if (counted->latest < self->horizon)
        g_array_remove_index (self->problems, i);
    }
}

void
fnl_builder_update_problems (FnlBuilder *self)
{
  FnlSession *session = self->session;

  g_mutex_lock (&self->problems_mutex);
  drop_problems (self);
  g_array_sort (self->problems, compare_problems);
  fnl_paged_array_clear (&session->problems);
  FNL_ARRAY_FOREACH (const CountedProblem, counted, self->problems)
    {
      FnlProblem *problem = fnl_paged_array_append (&session->problems);
      g_autofree char *message = NULL;

      *problem = counted->problem;
      problem->code = fnl_interner_add (session->names, problem->code, strlen (problem->code));
      problem->phrase =
          fnl_interner_add (session->names, problem->phrase, strlen (problem->phrase));
      message = fnl_phrase_dup_english (problem->phrase);
      problem->message = fnl_interner_add (session->names, message, strlen (message));
    }
  g_mutex_unlock (&self->problems_mutex);
}

static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    fnl_usage_add (usage, FNL_ID_TRACK, problem->moment.track);
}

static const FnlPartArray arrays[] = {
  FNL_ARRAY (problems, LIST, FnlProblem, code, message, phrase, severity, count, moment),
};

const FnlPart fnl_problems_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .add_usage = add_usage,
  .init_builder = init_builder,
  .clear_builder = clear_builder,
  .update = fnl_builder_update_problems,
};
