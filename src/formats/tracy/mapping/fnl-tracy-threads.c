/* Tracy's threads and fibers. A track is made only when one has data to show, because context
 * switches mention every thread on the machine. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-trace-private.h"

FnlTracyThread *
fnl_tracy_find_thread (FnlTracyTrace *self, guint64 id)
{
  return fnl_id_map_find_item (&self->thread_indices, id, self->threads);
}

FnlTracyThread *
fnl_tracy_ensure_thread (FnlTracyTrace *self, guint64 id)
{
  FnlTracyThread *thread = fnl_tracy_find_thread (self, id);

  if (thread != NULL)
    return thread;

  thread = g_new0 (FnlTracyThread, 1);
  thread->id = id;
  thread->trace = self;
  thread->noted_depth = G_MAXUINT64;
  thread->released_at = thread->turn_start = thread->turn_end = FNL_TIME_NONE;

  return fnl_id_map_add_item (&self->thread_indices, id, self->threads, thread);
}

void
fnl_tracy_thread_free (FnlTracyThread *self)
{
  fnl_tracy_zones_clear (self);
  g_clear_pointer (&self->blocks, g_array_unref);
  g_clear_pointer (&self->sleeps, g_array_unref);
  g_free (self->name);
  g_free (self);
}

static void
describe (FnlTracyThread *self)
{
  g_autofree char *number = g_strdup_printf ("%" G_GUINT64_FORMAT, self->id);
  g_autofree char *placeholder = g_strdup_printf (NC_ ("placeholder", "Thread %s"), number);

  /* For an unnamed thread, Tracy's client sends the thread id as its name. */
  gboolean is_named =
      self->name != NULL && *self->name != '\0' && !g_str_equal (self->name, number);
  FnlTrackInfo info = {
    .name = is_named ? self->name : placeholder,
    .group = self->is_fiber ? NC_ ("placeholder", "Fibers") : NULL,
    .group_order = self->is_fiber,
    .order = g_str_equal (is_named ? self->name : "", "Main thread")
                 ? -1
                 : (gint64) (self->id & G_MAXINT64),
    .system_id = self->is_fiber ? 0 : self->id,
  };

  if (self->writer != NULL)
    fnl_builder_set_track_info (self->trace->builder, fnl_track_writer_get_id (self->writer),
                                &info);
}

gboolean
fnl_tracy_thread_has_track (const FnlTracyThread *self)
{
  return self->writer != NULL;
}

FnlTrackWriter *
fnl_tracy_thread_get_writer (FnlTracyThread *self)
{
  if (self->writer == NULL)
    {
      FnlBuilder *builder = self->trace->builder;

      /* Fenceline's sampler or Vulkan layer may already have made a track for this thread. */
      FnlTrackId known = self->is_fiber ? FNL_ID_NONE : fnl_builder_find_thread (builder, self->id);

      self->writer = known != FNL_ID_NONE ? fnl_builder_get_track (builder, known)
                                          : fnl_builder_add_track (builder, FNL_TRACK_THREAD, NULL);
      describe (self);
    }

  return self->writer;
}

FnlTrackId
fnl_tracy_thread_get_track (FnlTracyThread *self)
{
  return fnl_track_writer_get_id (fnl_tracy_thread_get_writer (self));
}

void
fnl_tracy_thread_set_name (FnlTracyThread *self, const char *name)
{
  g_free (self->name);
  self->name = g_strdup (name);
  describe (self);
}

void
fnl_tracy_thread_make_fiber (FnlTracyThread *self)
{
  self->is_fiber = TRUE;
  describe (self);
}

void
fnl_tracy_thread_add_run (FnlTracyThread *self, FnlRange range)
{
  fnl_track_writer_add_running (fnl_tracy_thread_get_writer (self), range);
}

void
fnl_tracy_thread_forget (FnlTracyThread *self, FnlUsage *usage)
{
  fnl_tracy_zones_hold (self, usage);
  fnl_tracy_sleeps_hold (self, usage);

  if (self->writer == NULL)
    return;

  if (self->depth > 0 || self->n_events > 0)
    fnl_usage_add (usage, FNL_ID_TRACK, fnl_track_writer_get_id (self->writer));
  if (!fnl_usage_has (usage, FNL_ID_TRACK, fnl_track_writer_get_id (self->writer)))
    self->writer = NULL;
}

void
fnl_tracy_define_timer (FnlTracyTrace *self,
                        FnlTimerId timer,
                        const char *name,
                        const char *function,
                        const char *file,
                        guint32 line)
{
  if (name == NULL || *name == '\0')
    name = function;

  if (name != NULL)
    fnl_builder_define_timer (self->builder, timer, name, file, line, 0);
  else
    fnl_builder_add_problem (self->builder, "missing-spec", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
                             N_ ("The name of a zone never came, so its spans are unnamed."));
}
