/* Reports the damage that the .fnl reader finds, and rates the problems that a recording lists. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-native-private.h"

/* fnl_trace_problem() takes no severity, so its problems arrive as notes. These codes count as
 * losses anyway: the trace library or the Vulkan layer has left out data that figures depend on. */
static const char *const losses[] = {
  "device-group",
  "device-lost",
  "layer-out-of-resources",
  "no-timestamps",
  "out-of-memory",
  "protected-work",
  "scopes-too-deep",
  "unbalanced-labels",
  "untimed-batch",
  "untimed-pass",
  NULL,
};

FnlProblemSeverity
fnl_native_get_severity (const char *code, gboolean is_marked_as_loss)
{
  return is_marked_as_loss || g_strv_contains (losses, code) ? FNL_PROBLEM_LOSS : FNL_PROBLEM_NOTE;
}

void
fnl_native_report_block (FnlNativeReader *self, guint64 offset)
{
  char text[24];

  g_atomic_int_set (&self->has_lost_blocks, TRUE);
  g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT, offset);
  fnl_builder_add_problem (self->builder, "damaged-block", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
                           N_ ("The block at byte %s is damaged, and was left out"), text);
}

void
fnl_native_report_record (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlMoment moment = { fnl_time_is_valid (record->time) ? record->time : FNL_TIME_NONE,
                       FNL_ID_NONE };

  fnl_builder_add_problem (
      self->builder, "bad-record", FNL_PROBLEM_LOSS, 1, moment,
      N_ ("A record of type %u refers to something that it lacks, and was left out"),
      (guint) record->type);
}

/* An unknown record is a note and not a loss: later versions of the format only add records, so the
 * known ones are still read correctly. */
void
fnl_native_report_unknown (FnlNativeReader *self)
{
  fnl_builder_add_problem (
      self->builder, "unread-records", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
      N_ ("The recording has data of a kind that only a later Fenceline knows, which was skipped."));
}
