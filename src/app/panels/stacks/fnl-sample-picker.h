/* The controls that choose which stack samples a panel shows: on or off the CPU, and in the range
 * or inside the selected scope. It is hidden for a trace without samples.
 *
 * Property "offers-spans": the spans can be chosen instead of samples.
 * Signal "changed": the pick has changed, so the panel should compute its result again. */

#pragma once

#include "panels/fnl-panel.h"
#include "samples/fnl-sample-query.h"

/* What the user has picked, as plain data for a panel's job. */
typedef struct
{
  FnlSampleStates states; /* the samples to use; 0 to use spans instead */
  FnlSpanRef span;        /* only the samples inside this span; or FNL_SPAN_REF_NONE */
  FnlTimerId timer;       /* only the samples inside this timer's spans; or FNL_ID_NONE */
} FnlSamplePick;

#define FNL_TYPE_SAMPLE_PICKER (fnl_sample_picker_get_type ())
G_DECLARE_FINAL_TYPE (FnlSamplePicker, fnl_sample_picker, FNL, SAMPLE_PICKER, GtkBox)

/* Makes the picker follow the session and the selection of @panel, which must have its document. */
void fnl_sample_picker_attach (FnlSamplePicker *self, FnlPanel *panel);

FnlSamplePick fnl_sample_picker_get_pick (FnlSamplePicker *self);

/* Returns the sample query for @pick, which points into @pick. If a span is picked, also narrows
 * @range and @tracks (FnlTrackId) to that span. */
FnlSampleQuery fnl_sample_pick_apply (const FnlSamplePick *pick,
                                      const FnlSession *session,
                                      FnlRange *range,
                                      GArray *tracks);

/* Whether @session has samples, and its threads have no spans but those of the Vulkan layer. */
gboolean fnl_session_relies_on_samples (const FnlSession *session);
