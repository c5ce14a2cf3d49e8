#include "config.h"

#include "fnl-part.h"

extern const FnlPart fnl_context_switches_part, fnl_tracks_part, fnl_timers_part, fnl_details_part,
    fnl_frames_part, fnl_messages_part, fnl_counters_part, fnl_flows_part, fnl_fences_part,
    fnl_gpu_captures_part, fnl_tasks_part, fnl_frame_stats_part, fnl_samples_part,
    fnl_summaries_part, fnl_problems_part;

/* The order matters: context switches write to tracks, so they come before them, and frames read a
 * snapshot's tracks, so they come after. Problems come last, since any other part may add some. */
const FnlPart *const fnl_parts[] = {
  &fnl_context_switches_part, &fnl_tracks_part,       &fnl_timers_part,   &fnl_details_part,
  &fnl_frames_part,           &fnl_messages_part,     &fnl_counters_part, &fnl_flows_part,
  &fnl_fences_part,           &fnl_gpu_captures_part, &fnl_tasks_part,    &fnl_frame_stats_part,
  &fnl_samples_part,          &fnl_summaries_part,    &fnl_problems_part, NULL,
};

const FnlIdType *
fnl_id_kind_get_type (FnlIdKind kind)
{
  FNL_FOR_PARTS (part)
    for (guint i = 0; i < part->n_id_types; i++)
      if (part->id_types[i].kind == kind)
        return &part->id_types[i];

  g_assert_not_reached ();
}
