/* Creates, flushes and finishes an FnlTracyTrace, and records the facts about the whole program:
 * its name, its host and any crash. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-trace-private.h"

#define MAX_APP_INFO_LENGTH 4096

/* The names for the message about skipped data. They are Tracy's own terms, so that users can look
 * them up in its manual. */
static const char *const skipped_names[FNL_TRACY_N_SKIPPED] = {
  [FNL_TRACY_SKIPPED_CALL_STACK] = "call stack",
  [FNL_TRACY_SKIPPED_COLOR] = "color",
  [FNL_TRACY_SKIPPED_CPU_TOPOLOGY] = "CPU topology",
  [FNL_TRACY_SKIPPED_FRAME_IMAGE] = "frame image",
  [FNL_TRACY_SKIPPED_GPU_ANNOTATION] = "GPU annotation",
  [FNL_TRACY_SKIPPED_HARDWARE_SAMPLE] = "hardware sample",
  [FNL_TRACY_SKIPPED_LOCK_MARK] = "lock mark",
  [FNL_TRACY_SKIPPED_MACHINE_CODE] = "symbol code",
  [FNL_TRACY_SKIPPED_PARAMETER] = "parameter",
  [FNL_TRACY_SKIPPED_SLEEP_STACK] = "wait stack",
  [FNL_TRACY_SKIPPED_SOURCE_FILE] = "source file",
  [FNL_TRACY_SKIPPED_STRAY_TEXT] = "zone text without a zone",
  [FNL_TRACY_SKIPPED_SYMBOL] = "symbol",
  [FNL_TRACY_SKIPPED_THREAD_GROUP] = "thread group",
  [FNL_TRACY_SKIPPED_UNSTARTED_TURN] = "context switch without a start",
  [FNL_TRACY_SKIPPED_UNTIMED_SAMPLE] = "sample without a time",
};

FnlTracyTrace *
fnl_tracy_trace_new (FnlBuilder *builder, gboolean is_live)
{
  FnlTracyTrace *self;

  g_return_val_if_fail (builder != NULL, NULL);

  self = g_new0 (FnlTracyTrace, 1);
  self->builder = builder;
  self->is_live = is_live;
  self->app_info = g_string_new (NULL);
  self->threads = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_tracy_thread_free);
  self->locks = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) fnl_tracy_lock_free);
  self->locks_settled = self->flushed_locks = is_live ? FNL_TIME_NONE : G_MAXINT64;
  self->queues = g_ptr_array_new_with_free_func (g_free);
  self->locations = g_array_new (FALSE, FALSE, sizeof (FnlLocationId));
  fnl_tracy_series_init (self);

  return self;
}

void
fnl_tracy_trace_free (FnlTracyTrace *self)
{
  fnl_tracy_series_clear (self);
  g_array_unref (self->locations);
  fnl_id_map_clear (&self->addresses);
  g_ptr_array_unref (self->queues);
  g_hash_table_unref (self->locks);
  g_ptr_array_unref (self->threads);
  fnl_id_map_clear (&self->thread_indices);
  g_string_free (self->app_info, TRUE);
  g_free (self);
}

void
fnl_tracy_skip (FnlTracyTrace *self, FnlTracySkipped what, guint64 count)
{
  self->n_skipped[what] += count;
}

static void
report_skipped (FnlTracyTrace *self)
{
  FnlTracySkipped commonest = 0;
  guint64 total = 0;

  for (FnlTracySkipped what = 0; what < FNL_TRACY_N_SKIPPED; what++)
    {
      total += self->n_skipped[what];
      if (self->n_skipped[what] > self->n_skipped[commonest])
        commonest = what;
    }

  if (total > 0)
    fnl_builder_add_problem (
        self->builder, "unread-events", FNL_PROBLEM_NOTE, total, FNL_MOMENT_NONE,
        N_ ("Events of kinds that Fenceline does not show, such as “%.100s”, were skipped."),
        skipped_names[commonest]);
  memset (self->n_skipped, 0, sizeof self->n_skipped);
}

void
fnl_tracy_trace_flush (FnlTracyTrace *self)
{
  for (guint i = 0; i < self->threads->len; i++)
    {
      fnl_tracy_zones_flush (self->threads->pdata[i]);
      if (self->is_live)
        fnl_tracy_sleeps_match (self->threads->pdata[i], FALSE);
    }

  self->flushed_locks = self->locks_settled;
  fnl_tracy_series_flush (self);
  if (self->is_live)
    report_skipped (self);
}

void
fnl_tracy_trace_finish (FnlTracyTrace *self)
{
  fnl_tracy_locks_finish (self);
  for (guint i = 0; i < self->threads->len; i++)
    {
      fnl_tracy_zones_finish (self->threads->pdata[i]);
      fnl_tracy_sleeps_match (self->threads->pdata[i], TRUE);
    }

  fnl_tracy_queues_finish (self);
  report_skipped (self);
}

void
fnl_tracy_trace_forget (FnlTracyTrace *self, FnlUsage *usage)
{
  fnl_tracy_locks_hold (self, usage);
  fnl_tracy_series_hold (self, usage);
  fnl_tracy_queues_hold (self, usage);
  FNL_ARRAY_FOREACH (const FnlLocationId, location, self->locations)
    fnl_usage_add (usage, FNL_ID_LOCATION, *location);

  for (guint i = 0; i < self->threads->len; i++)
    fnl_tracy_thread_forget (self->threads->pdata[i], usage);
}

void
fnl_tracy_set_program (FnlTracyTrace *self, FnlSlice name, guint64 pid, guint64 unix_start)
{
  g_autofree char *program = g_strndup (name.data, name.length);

  if (name.length > 0)
    fnl_builder_set_detail (self->builder, "Process", program);
  if (pid != 0)
    fnl_builder_set_number_detail (self->builder, "Process ID", pid);
  fnl_builder_set_start_date (self->builder, unix_start);
}

/* @description has lines of "Key: value". Only known keys are kept, because recordings get shared
 * and one line has the user's and the machine's names. */
void
fnl_tracy_set_host (FnlTracyTrace *self, FnlSlice description)
{
  static const char *const keys[] = { "OS",        "Compiler", "Arch",   "CPU",
                                      "CPU cores", "RAM",      "Device", NULL };
  g_autofree char *text = g_strndup (description.data, description.length);
  g_auto (GStrv) lines = g_strsplit (text, "\n", 64);

  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) parts = g_strsplit (*line, ": ", 2);

      if (g_strv_length (parts) == 2 && g_strv_contains (keys, parts[0])
          && strchr (parts[1], '\n') == NULL)
        fnl_builder_set_detail (self->builder, parts[0], g_strstrip (parts[1]));
    }
}

void
fnl_tracy_add_app_info (FnlTracyTrace *self, FnlSlice text)
{
  if (self->app_info->len >= MAX_APP_INFO_LENGTH || text.length == 0)
    return;

  if (self->app_info->len > 0)
    g_string_append (self->app_info, "; ");
  fnl_slice_append (self->app_info, fnl_slice_head (text, MAX_APP_INFO_LENGTH));
  fnl_builder_set_detail (self->builder, NC_ ("detail", "App info"), self->app_info->str);
}

void
fnl_tracy_report_crash (FnlTracyTrace *self, guint64 thread, FnlTime time, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  g_autofree char *printable =
      fnl_text_dup_printable (g_strstrip (g_strdelimit (valid, "\n", ' ')));
  FnlMoment moment = FNL_MOMENT_NONE;

  if (fnl_time_is_valid (time))
    {
      moment =
          (FnlMoment){ time, fnl_tracy_thread_get_track (fnl_tracy_ensure_thread (self, thread)) };
      fnl_builder_extend (self->builder, time);
    }

  fnl_builder_add_problem (self->builder, "crashed", FNL_PROBLEM_LOSS, 1, moment,
                           N_ ("The game crashed: “%.400s”."), printable);
}
