#include "config.h"

#include "fnl-samples.h"

const FnlThreadSamples *
fnl_samples_get_thread (const FnlSamples *self, FnlTrackId track)
{
  static const FnlThreadSamples none;

  return track < self->n_threads ? &self->threads[track] : &none;
}

guint64
fnl_thread_samples_search_wait (const FnlThreadSamples *self, FnlTime time)
{
  guint64 index = fnl_paged_array_search (&self->waits, time);
  FnlRange before;

  if (index == self->waits.first)
    return index;

  before = fnl_paged_array_get_range (&self->waits, index - 1);
  return before.end > time || before.end == FNL_TIME_NONE ? index - 1 : index;
}

gboolean
fnl_samples_has_any (const FnlSamples *self)
{
  for (guint i = 0; i < self->n_threads; i++)
    if (!fnl_thread_samples_is_empty (&self->threads[i]))
      return TRUE;

  return FALSE;
}

guint64
fnl_samples_count (const FnlSamples *self)
{
  guint64 count = 0;

  for (guint i = 0; i < self->n_threads; i++)
    count += fnl_paged_array_length (&self->threads[i].samples);

  return count;
}

gboolean
fnl_location_is_public (const FnlLocation *location)
{
  return (location->flags & FNL_CODE_NO_FUNCTION) == 0 && location->name[0] != '_'
         && strstr (location->name, "::_") == NULL;
}

FnlStackGist
fnl_samples_get_gist (const FnlSamples *self, FnlStackId stack)
{
  FnlStackGist gist = { stack, FNL_ID_NONE };
  FnlStackId innermost_public = FNL_ID_NONE;
  int best = 0;

  /* Walk out to the game's innermost frame, and choose which library frame to name as the call. A
   * public function rates highest, and a real call beats an inlined wrapper such as
   * std::lock_guard. Ties go to the outer frame. */
  for (; gist.caller != FNL_ID_NONE
         && !fnl_location_is_of_game (fnl_samples_get_leaf (self, gist.caller));
       gist.caller = fnl_samples_get_stack (self, gist.caller)->caller)
    {
      const FnlLocation *location = fnl_samples_get_leaf (self, gist.caller);
      int rating =
          2 * fnl_location_is_public (location) + ((location->flags & FNL_CODE_INLINED) == 0);

      if (rating >= best)
        {
          best = rating;
          gist.call = gist.caller;
        }
      if (innermost_public == FNL_ID_NONE && fnl_location_is_public (location))
        innermost_public = gist.caller;
    }

  /* If no frame is the game's, the outer frames only show how the thread was started, so name the
   * innermost public function instead. */
  if (gist.caller == FNL_ID_NONE)
    gist.call = innermost_public != FNL_ID_NONE ? innermost_public : stack;

  return gist;
}
