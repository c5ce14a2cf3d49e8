#include "config.h"

#include "fnl-limiter.h"

#include "explain/fnl-account-private.h"
#include "fnl-parallel.h"

typedef struct
{
  const FnlAccountant *accountant;
  FnlFrameLimits *limits;
  GCancellable *cancellable;
} Survey;

static void
find_limit (gsize offset, guint worker, gpointer data)
{
  const Survey *survey = data;
  FnlFrameAccount account;

  if (g_cancellable_is_cancelled (survey->cancellable))
    return;

  account = fnl_accountant_take_account (survey->accountant, survey->limits->first_frame + offset);
  survey->limits->frames[offset] = account.limit;
  fnl_frame_path_free (account.path);
}

FnlFrameLimits *
fnl_frame_limits_new (const FnlSession *session,
                      FnlRange range,
                      const char *wait_pattern,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (FnlAccountant) accountant = NULL;
  g_autoptr (FnlFrameLimits) limits = NULL;
  guint64 first, end, n_frames;

  g_return_val_if_fail (session != NULL, NULL);

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  n_frames = end - first;
  accountant = fnl_accountant_new (session, first, n_frames, wait_pattern);
  limits = g_malloc (sizeof (FnlFrameLimits) + n_frames * sizeof (FnlFrameLimit));
  *limits = (FnlFrameLimits){ first, n_frames };
  fnl_parallel_for (n_frames, find_limit, &(Survey){ accountant, limits, cancellable });

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  return g_steal_pointer (&limits);
}
