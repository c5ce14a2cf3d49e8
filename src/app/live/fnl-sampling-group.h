/* The Launch and Attach dialogs' choice of how programs are sampled. It edits the settings. */

#pragma once

#include <adwaita.h>

#include "fnl-instrument.h"

#define FNL_TYPE_SAMPLING_GROUP (fnl_sampling_group_get_type ())
G_DECLARE_FINAL_TYPE (FnlSamplingGroup,
                      fnl_sampling_group,
                      FNL,
                      SAMPLING_GROUP,
                      AdwPreferencesGroup)

/* Stores a sampling rate that the user has typed but not yet confirmed. */
void fnl_sampling_group_commit (FnlSamplingGroup *self);

/* Makes the sampler that the settings ask for. With sampling off, @sampler becomes NULL. */
gboolean fnl_sampling_settings_create_sampler (FnlInstrument **sampler, GError **error);
