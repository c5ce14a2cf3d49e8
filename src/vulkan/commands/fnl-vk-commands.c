#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-quirks.h"

static uint32_t
get_views (const FnlVkCommands *self)
{
  return self->position == FNL_VK_POSITION_IN_PASS ? self->n_views : 1;
}

uint32_t
fnl_vk_commands_stamp (FnlVkCommands *self)
{
  if (!self->is_timed || self->is_at_start)
    return FNL_VK_NO_RESULT;

  if (self->stamp == FNL_VK_NO_RESULT && self->position != FNL_VK_POSITION_OFF_LIMITS)
    {
      self->stamp = fnl_vk_queries_stamp (&self->log->timestamps, self->handle, get_views (self));
      self->is_stamp_unflushed = self->device->is_lavapipe;
    }

  return self->stamp;
}

void
fnl_vk_commands_stamp_start (FnlVkCommands *self)
{
  self->is_at_start = false;

  FNL_VK_FOREACH (event, &self->log->events)
    if (event->type == FNL_VK_EVENT_BEGIN || event->type == FNL_VK_EVENT_END)
      {
        if (fnl_vk_command_log_ends_empty_span (self->log, event))
          self->stamp = FNL_VK_NO_RESULT;
        event->result = fnl_vk_commands_stamp (self);
      }
}

void
fnl_vk_commands_flush_stamp (FnlVkCommands *self)
{
  if (self->is_stamp_unflushed)
    fnl_vk_quirks_flush_stamp (&self->log->timestamps, self->handle, get_views (self));
  self->is_stamp_unflushed = false;
}

void
fnl_vk_commands_begin_span (FnlVkCommands *self, FnlVkSpanKind kind, const char *name)
{
  fnl_vk_command_log_add (
      self->log, (FnlVkEvent){ FNL_VK_EVENT_BEGIN, kind, .result = fnl_vk_commands_stamp (self) },
      name);
  self->is_span_empty = true;
}

void
fnl_vk_commands_end_span (FnlVkCommands *self, FnlVkSpanKind kind)
{
  /* A span with no work in it gets a separate end timestamp. With no length, it could seem to be
   * nested in the span next to it. */
  if (self->is_span_empty && !self->is_at_start)
    fnl_vk_commands_note_work (self);
  self->is_span_empty = false;

  fnl_vk_command_log_add (
      self->log, (FnlVkEvent){ FNL_VK_EVENT_END, kind, .result = fnl_vk_commands_stamp (self) },
      NULL);
}

void
fnl_vk_commands_begin_segment (FnlVkCommands *self)
{
  FnlVkEvent event = { FNL_VK_EVENT_COUNTED, .result = FNL_VK_NO_RESULT };

  if (!self->log->is_counted
      || (self->position != FNL_VK_POSITION_IN_PASS && self->position != FNL_VK_POSITION_IN_SERIES))
    return;

  if (self->game_is_counting)
    {
      fnl_vk_commands_drop_statistics (self, FNL_VK_PROBLEM_STATISTICS_IN_USE);
      return;
    }

  event.n_results = get_views (self);
  event.result = fnl_vk_queries_take (&self->log->statistics, event.n_results, &self->segment);
  if (event.result != FNL_VK_NO_RESULT)
    self->device->vk.CmdBeginQuery (self->handle, self->segment.pool, self->segment.first, 0);
  fnl_vk_command_log_add (self->log, event, NULL);
}

void
fnl_vk_commands_end_segment (FnlVkCommands *self)
{
  if (self->segment.count > 0)
    self->device->vk.CmdEndQuery (self->handle, self->segment.pool, self->segment.first);
  self->segment.count = 0;
}

void
fnl_vk_commands_drop_statistics (FnlVkCommands *self, FnlVkProblem why)
{
  FnlVkCommandLog *log = self->log;

  fnl_vk_commands_end_segment (self);
  if (log->is_counted
      && (log->events.length == 0
          || log->events.items[log->events.length - 1].type != FNL_VK_EVENT_UNCOUNTED))
    fnl_vk_command_log_add (log, (FnlVkEvent){ FNL_VK_EVENT_UNCOUNTED, .why = why }, NULL);
}

void
fnl_vk_commands_end_series (FnlVkCommands *self)
{
  if (self->position != FNL_VK_POSITION_IN_SERIES)
    return;

  fnl_vk_commands_end_segment (self);
  fnl_vk_commands_end_span (self, FNL_VK_SPAN_PASS);
  self->position = FNL_VK_POSITION_OUTSIDE;
}

void
fnl_vk_commands_enter_pass (FnlVkCommands *self, uint32_t n_views, bool is_inline)
{
  self->n_views = n_views;
  self->position = is_inline && n_views > 0 ? FNL_VK_POSITION_IN_PASS : FNL_VK_POSITION_OFF_LIMITS;
  fnl_vk_commands_begin_segment (self);
}

uint32_t
fnl_vk_count_subpass_views (FnlVkDevice *device, VkRenderPass pass, uint32_t subpass)
{
  FNL_VK_LOCK (&device->lock);
  const FnlVkObject *object =
      fnl_vk_object_get (device, VK_OBJECT_TYPE_RENDER_PASS, FNL_VK_KEY (pass));

  return object != NULL && subpass < object->views.length ? object->views.items[subpass] : 0;
}
