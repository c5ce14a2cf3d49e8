#include "config.h"

#include "fnl-observation.h"

#include "fnl-clock.h"

FnlTime
fnl_sampling_now (void)
{
  return fnl_clock_read (CLOCK_MONOTONIC);
}

FnlRawStack *
fnl_raw_stack_new (const FnlUnwoundStack *unwound)
{
  static const FnlUnwoundStack lost = { { FNL_CODE_ID_UNKNOWN }, .n_frames = 1, .is_whole = TRUE };
  const FnlUnwoundStack *source = unwound != NULL ? unwound : &lost;
  FnlRawStack *self = g_malloc (sizeof *self + source->n_frames * sizeof (FnlCodeId));

  *self = (FnlRawStack){ source->is_whole, source->is_guess, .n_frames = source->n_frames };
  memcpy (self->frames, source->frames, source->n_frames * sizeof (FnlCodeId));
  return self;
}

FnlRawStack *
fnl_raw_stack_copy (const FnlRawStack *self)
{
  return g_memdup2 (self, sizeof *self + self->n_frames * sizeof (FnlCodeId));
}

static void
observation_clear (gpointer data)
{
  FnlObservation *self = data;

  g_free (self->raw_stack);
  g_clear_pointer (&self->stack, g_atomic_rc_box_release);
}

GArray *
fnl_observations_new (void)
{
  GArray *observations = g_array_new (FALSE, FALSE, sizeof (FnlObservation));

  g_array_set_clear_func (observations, observation_clear);
  return observations;
}

void
fnl_observations_move (GArray *observations, FnlObservation *observation)
{
  g_array_append_vals (observations, observation, 1);
  observation->raw_stack = NULL;
  observation->stack = NULL;
}

FnlObservationBatch *
fnl_observation_batch_new (void)
{
  return g_memdup2 (&(FnlObservationBatch){ fnl_observations_new (), FNL_TIME_NONE },
                    sizeof (FnlObservationBatch));
}

void
fnl_observation_batch_free (FnlObservationBatch *self)
{
  g_array_unref (self->observations);
  g_free (self);
}
