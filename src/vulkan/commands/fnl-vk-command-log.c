#include "config.h"

#include "fnl-vk-command-log.h"

#include <stdlib.h>
#include <string.h>

FnlVkCommandLog *
fnl_vk_command_log_new (FnlVkDevice *device)
{
  FnlVkCommandLog *self = malloc (sizeof *self);

  if (self != NULL)
    *self = (FnlVkCommandLog){ 1, device, .timestamps = { device }, .statistics = { device } };

  return self;
}

FnlVkCommandLog *
fnl_vk_command_log_ref (FnlVkCommandLog *self)
{
  self->references++;

  return self;
}

static void
release_secondaries (FnlVkCommandLog *self)
{
  FNL_VK_FOREACH (secondary, &self->secondaries)
    fnl_vk_command_log_unref (*secondary);
  self->secondaries.length = 0;
}

void
fnl_vk_command_log_unref (FnlVkCommandLog *self)
{
  if (self == NULL || --self->references > 0)
    return;

  release_secondaries (self);
  fnl_vk_queries_clear (&self->timestamps);
  fnl_vk_queries_clear (&self->statistics);
  free (self->events.items);
  free (self->names.items);
  free (self->secondaries.items);
  free (self);
}

FnlVkCommandLog *
fnl_vk_command_log_recycle (FnlVkCommandLog *self)
{
  if (self == NULL || self->references > 1)
    {
      fnl_vk_command_log_unref (self);
      return NULL;
    }

  release_secondaries (self);
  fnl_vk_queries_release (&self->timestamps);
  fnl_vk_queries_release (&self->statistics);
  self->events.length = self->names.length = 0;
  self->n_at_edge[FNL_VK_EDGE_START] = self->n_at_edge[FNL_VK_EDGE_END] = 0;
  self->n_submits = 0;
  self->lacks_events = self->is_counted = self->ends_suspended = self->is_idle =
      self->starts_resumed = false;

  return self;
}

static void
lose_events (FnlVkCommandLog *self)
{
  fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
  self->lacks_events = true;
}

void
fnl_vk_command_log_add (FnlVkCommandLog *self, FnlVkEvent event, const char *name)
{
  uint32_t length = name != NULL ? strnlen (name, FNL_TRACE_MAX_STRING) : 0;

  if (!fnl_vk_array_reserve (&self->events, 1) || !fnl_vk_array_reserve (&self->names, length + 1))
    {
      lose_events (self);
      return;
    }

  if (name != NULL)
    {
      event.name = self->names.length;
      memcpy (self->names.items + self->names.length, name, length);
      self->names.length += length;
      fnl_vk_array_put (&self->names, '\0');
    }
  fnl_vk_array_put (&self->events, event);
}

void
fnl_vk_command_log_add_secondary (FnlVkCommandLog *self,
                                  FnlVkCommandLog *secondary,
                                  uint32_t before,
                                  uint32_t after)
{
  if (fnl_vk_array_append (&self->secondaries, fnl_vk_command_log_ref (secondary)))
    fnl_vk_command_log_add (
        self, (FnlVkEvent){ FNL_VK_EVENT_EXECUTE, .result = before, .after = after }, NULL);
  else
    lose_events (self);
}

uint32_t
fnl_vk_command_log_get_edge (const FnlVkCommandLog *self, FnlVkEdge edge)
{
  const FnlVkEvent *event;

  if (self->n_at_edge[edge] == 0 || self->timestamps.may_be_unwritten)
    return FNL_VK_NO_RESULT;

  event = &self->events.items[edge == FNL_VK_EDGE_START ? 0 : self->events.length - 1];

  return event->type == FNL_VK_EVENT_BEGIN || event->type == FNL_VK_EVENT_END ? event->result
                                                                              : FNL_VK_NO_RESULT;
}

void
fnl_vk_command_log_count_submit (FnlVkCommandLog *self)
{
  self->n_submits++;
  FNL_VK_FOREACH (secondary, &self->secondaries)
    fnl_vk_command_log_count_submit (*secondary);
}

bool
fnl_vk_command_log_has_queries (const FnlVkCommandLog *self)
{
  FNL_VK_FOREACH (secondary, &self->secondaries)
    if (fnl_vk_command_log_has_queries (*secondary))
      return true;

  return self->timestamps.n_results > 0 || self->statistics.n_results > 0;
}
