#include "config.h"

#include "fnl-cli-samples.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"

GArray *
fnl_cli_choose_samples (const FnlCliSampleOptions *options,
                        const FnlSession *session,
                        FnlSampleQuery *query,
                        GError **error)
{
  static const char *const names[] = { "running", "blocked", "all", NULL };
  static const FnlSampleStates states[] = { FNL_SAMPLES_RUNNING, FNL_SAMPLES_BLOCKED,
                                            FNL_SAMPLES_ALL };
  guint choice = 0;
  GArray *timers;

  if (!fnl_cli_parse_choice ("--state", options->state, names, &choice, error))
    return NULL;

  if (!fnl_samples_has_any (&session->samples))
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("The trace has no stack samples. “record” takes them of a program on this machine."));
      return NULL;
    }

  timers = options->within != NULL
               ? fnl_cli_list_timers (session, "--within", options->within, error)
               : g_array_new (FALSE, FALSE, sizeof (FnlTimerId));
  if (timers != NULL)
    *query = (FnlSampleQuery){ states[choice], (const FnlTimerId *) timers->data, timers->len };

  return timers;
}
