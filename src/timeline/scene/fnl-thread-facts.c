#include "config.h"

#include "fnl-thread-facts.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "fnl-placeholder.h"
#include "fnl-text.h"

static char *
dup_function_name (const FnlSamples *samples, FnlStackId stack)
{
  return fnl_name_dup_label (fnl_samples_get_leaf (samples, stack)->name);
}

static char *
dup_blocked_title (const FnlSamples *samples, FnlStackId stack)
{
  FnlStackGist gist = fnl_samples_get_gist (samples, stack);
  g_autofree char *call = gist.call != FNL_ID_NONE ? dup_function_name (samples, gist.call) : NULL;
  g_autofree char *caller =
      gist.caller != FNL_ID_NONE ? dup_function_name (samples, gist.caller) : NULL;

  if (call != NULL && caller != NULL)
    /* Translators: two functions. */
    return g_strdup_printf (_ ("Blocked in %s, called from %s"), call, caller);

  return g_strdup_printf (_ ("Blocked in %s"), call ?: caller);
}

char *
fnl_thread_item_dup_title (const FnlItem *item, FnlRange range, const FnlSession *session)
{
  FnlStackId stack = fnl_item_find_stack (item, session);

  if (item->kind == FNL_ITEM_CALL)
    return g_strdup (fnl_samples_get_leaf (&session->samples, stack)->name);

  if (item->stretch.state == FNL_THREAD_RUNNING)
    return g_strdup (_ ("Running"));

  if (item->stretch.state == FNL_THREAD_BLOCKED)
    return stack != FNL_ID_NONE ? dup_blocked_title (&session->samples, stack)
                                : g_strdup (_ ("Blocked"));

  return g_strdup (fnl_thread_find_stretch (session, item->track, range.start - 1).state
                           == FNL_THREAD_RUNNING
                       ? _ ("Preempted")
                       : _ ("Ready, without a core"));
}

void
fnl_facts_add_call_figures (GArray *facts, const FnlItem *call, const FnlSession *session)
{
  FnlCallFigures figures = fnl_sampled_call_measure (&call->call, session, call->track);
  char count[FNL_NUMBER_TEXT_SIZE];
  char time[FNL_TIME_TEXT_SIZE];
  g_autofree char *sampled = g_strdup_printf (
      /* Translators: a time, and the number of samples that it is estimated from. */
      g_dngettext (GETTEXT_PACKAGE, "about %s, from %s sample", "about %s, from %s samples",
                   figures.n_samples),
      fnl_time_format ((double) figures.running, time),
      fnl_text_format_count (figures.n_samples, count));

  if (figures.n_samples > 0)
    fnl_facts_add (facts, _ ("On the CPU"), sampled);
  if (figures.blocked > 0)
    fnl_facts_add (facts, _ ("Blocked"), fnl_time_format ((double) figures.blocked, time));
}

void
fnl_facts_add_call_place (GArray *facts, const FnlItem *call, const FnlSession *session)
{
  const FnlSamples *samples = &session->samples;
  FnlStackId stack = fnl_item_find_stack (call, session);
  const FnlLocation *location = fnl_samples_get_leaf (samples, stack);
  FnlStackId caller = fnl_samples_get_stack (samples, stack)->caller;

  if (caller != FNL_ID_NONE)
    fnl_facts_add (facts,
                   location->flags & FNL_CODE_INLINED ? _ ("Inlined into") : _ ("Called from"),
                   fnl_samples_get_leaf (samples, caller)->name);
  if (location->module != NULL)
    fnl_facts_add (facts, _ ("Module"), location->module);
  fnl_facts_add_source (facts, location->file, location->line, FALSE);
}

/* Such as "update (game.c:12, inlined)" or "read (libc.so.6)". */
static char *
dup_frame_text (const FnlLocation *location)
{
  g_autofree char *name = fnl_name_dup_label (location->name);
  const char *slash = location->file != NULL ? strrchr (location->file, '/') : NULL;
  g_autofree char *place =
      location->file != NULL && location->line > 0
          ? g_strdup_printf ("%s:%u", slash != NULL ? slash + 1 : location->file, location->line)
          : g_strdup (location->module);

  if (place == NULL)
    return g_steal_pointer (&name);

  /* Translators: a function, and its file and line. */
  return g_strdup_printf (location->flags & FNL_CODE_INLINED ? _ ("%s (%s, inlined)") : "%s (%s)",
                          name, place);
}

void
fnl_facts_add_stack (GArray *facts, const FnlItem *item, FnlRange range, const FnlSession *session)
{
  const FnlSamples *samples = &session->samples;
  FnlStackId stack = fnl_item_find_stack (item, session);
  FnlSampledWait wait = fnl_thread_find_sampled_wait (
      session, item->track,
      item->kind == FNL_ITEM_CALL ? (FnlRange){ item->call.probe, item->call.probe + 1 } : range);
  gboolean is_guess = wait.is_guess;
  const char *label;

  if (stack == FNL_ID_NONE)
    return;

  label = is_guess ? _ ("Stack (guessed)")
          : fnl_samples_get_leaf (samples, fnl_stack_get_frame (samples, stack, 0))->flags
                  & FNL_CODE_CUT
              ? _ ("Stack (cut)")
              : _ ("Stack");

  for (; stack != FNL_ID_NONE; stack = fnl_samples_get_stack (samples, stack)->caller, label = "")
    {
      const FnlLocation *location = fnl_samples_get_leaf (samples, stack);
      g_autofree char *text = dup_frame_text (location);
      FnlFact *fact = fnl_facts_add (facts, label, text);

      fact->is_detail = TRUE;
      if (location->file != NULL && fnl_location_is_of_game (location))
        {
          fact->file = g_strdup (location->file);
          fact->line = location->line;
        }
    }
}
