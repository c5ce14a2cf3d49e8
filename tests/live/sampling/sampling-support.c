#include "config.h"

#include "test-sampling.h"

static const char *
get_frame_name (const FnlLocation *location)
{
  if ((location->flags & FNL_CODE_KERNEL) != 0)
    return "KERNEL";
  if ((location->flags & FNL_CODE_CUT) != 0)
    return "CUT";
  return (location->flags & FNL_CODE_UNKNOWN) != 0 ? "UNKNOWN" : location->name;
}

static gboolean
matches (const FnlSession *session,
         FnlTrackId track,
         FnlStackId stack,
         FnlTrackId holder,
         const char *pattern)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (; stack != FNL_ID_NONE; stack = fnl_samples_get_stack (&session->samples, stack)->caller)
    {
      g_string_prepend (text, text->len > 0 ? ";" : "");
      g_string_prepend (text, get_frame_name (fnl_samples_get_leaf (&session->samples, stack)));
    }

  g_string_prepend (g_string_prepend (text, "|"), session->tracks[track]->info.name);
  if (holder != FNL_ID_NONE)
    g_string_append_printf (text, "@%s", session->tracks[holder]->info.name);
  return g_pattern_match_simple (pattern, text->str);
}

static double
to_milliseconds (FnlTime length)
{
  return (double) MAX (length, 0) / FNL_MILLISECOND;
}

double
get_running_in (const FnlSession *session, FnlRange range, const char *pattern)
{
  double total = 0;

  for (FnlTrackId track = 0; track < session->n_tracks; track++)
    FNL_FOR_RANGE (FnlSample, sample, &fnl_samples_get_thread (&session->samples, track)->samples,
                   range)
      if (matches (session, track, sample->stack, FNL_ID_NONE, pattern))
        total += to_milliseconds (sample->weight);

  return total;
}

double
get_blocked_in (const FnlSession *session, FnlRange range, const char *pattern)
{
  double total = 0;

  for (FnlTrackId track = 0; track < session->n_tracks; track++)
    FNL_FOR_WAITS (wait, fnl_samples_get_thread (&session->samples, track), range)
      if (matches (session, track, wait->stack, wait->holder, pattern))
        total += to_milliseconds (fnl_range_length (
            fnl_range_intersect (fnl_session_get_wait_range (session, wait), range)));

  return total;
}

double
get_runnable (const FnlSession *session, FnlRange range, const char *name)
{
  double total = 0;
  guint track = 0;

  for (; !g_str_equal (session->tracks[track]->info.name, name); track++)
    g_assert_cmpuint (track + 1, <, session->n_tracks);

  FNL_FOR_ALL (FnlContextSwitch, turn, &session->context_switches)
    if (turn->thread == session->tracks[track]->info.system_id)
      total += to_milliseconds (
          fnl_range_length (fnl_range_intersect ((FnlRange){ turn->ready, turn->end }, range)));

  return total;
}

guint
count_threads (const FnlSession *session, const char *pattern)
{
  guint count = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    count += g_pattern_match_simple (pattern, session->tracks[i]->info.name);

  return count;
}

gboolean
has_problem (const FnlSession *session, const char *code)
{
  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    if (g_str_equal (problem->code, code))
      return TRUE;

  return FALSE;
}

FnlSession *
record_session (FnlTestPerf perf, const char *arguments)
{
  g_autoptr (FnlTestRun) run = NULL;
  g_autofree char *path = fnl_test_sampling_record (perf, arguments, &run);

  if (g_str_has_prefix (arguments, "-- ") && strstr (run->err, " exited with status 0") == NULL)
    g_error ("%s failed:\n%s", arguments, run->err);
  return fnl_test_load (path);
}

static void
run_as_it_is (gconstpointer func)
{
  ((void (*) (FnlTestPerf)) func) (FNL_TEST_PERF_AS_IT_IS);
}

static void
run_refused (gconstpointer func)
{
  ((void (*) (FnlTestPerf)) func) (FNL_TEST_PERF_REFUSED);
}

void
add_for_both (const char *name, void (*func) (FnlTestPerf perf))
{
  g_autofree char *as_it_is = g_strconcat ("/sampling/as-it-is/", name, NULL);
  g_autofree char *refused = g_strconcat ("/sampling/refused/", name, NULL);

  g_test_add_data_func (as_it_is, func, run_as_it_is);
  g_test_add_data_func (refused, func, run_refused);
}
