#include "config.h"

#include "fnl-vk-aliases.h"
#include "fnl-vk-commands.h"
#include "fnl-vk-names.h"
#include "fnl-vk-work.h"

#include <string.h>

static const char *const names[FNL_VK_N_WORK_COMMANDS] = {
#define WORK(name, ...) "vk" #name,
#include "tables/fnl-vk-work.inc"
#undef WORK
};

/* tables/fnl-vk-work.inc names one of the following functions as the handler of each command. This
 * one handles draws. */
static void
work (FnlVkCommands *self, FnlVkWorkCommand command)
{
  fnl_vk_commands_flush_stamp (self);
  fnl_vk_commands_note_work (self);
}

/* Vulkan forbids mesh shaders while a statistics query counts vertices, so end the query first.
 * Device-generated commands come here too, since they may use mesh shaders. */
static void
mesh_work (FnlVkCommands *self, FnlVkWorkCommand command)
{
  fnl_vk_commands_drop_statistics (self, FNL_VK_PROBLEM_UNCOUNTED_PASS);
  work (self, command);
}

/* Consecutive uses of one command form a series, which is timed as one span. Ends the series of any
 * other command, and returns whether @command starts a new one. */
static bool
starts_series (FnlVkCommands *self, FnlVkWorkCommand command)
{
  if (self->series != command)
    fnl_vk_commands_end_series (self);
  self->series = command;

  return self->position == FNL_VK_POSITION_OUTSIDE;
}

static void
begin_series (FnlVkCommands *self, const char *name)
{
  fnl_vk_commands_begin_span (self, FNL_VK_SPAN_PASS, name);
  self->position = FNL_VK_POSITION_IN_SERIES;
  fnl_vk_commands_begin_segment (self);
}

static void
dispatch (FnlVkCommands *self, FnlVkWorkCommand command)
{
  if (starts_series (self, FNL_VK_WORK_CmdDispatch))
    begin_series (self,
                  fnl_vk_name_dispatches (self->device, self->kernel.type, self->kernel.key).text);
  work (self, command);
}

static void
job (FnlVkCommands *self, FnlVkWorkCommand command)
{
  if (starts_series (self, command))
    begin_series (self, names[command]);

  if (self->position == FNL_VK_POSITION_IN_SERIES)
    work (self, command);
  else
    mesh_work (self, command);
}

static void
transfer (FnlVkCommands *self, FnlVkWorkCommand command)
{
  fnl_vk_commands_end_series (self);
  work (self, command);
}

/* A barrier counts as work, since a GPU drains and flushes caches in it. On lavapipe it only
 * flushes the work and timestamps before it; see fnl-vk-quirks.h. */
static void
barrier (FnlVkCommands *self, FnlVkWorkCommand command)
{
  if (self->device->is_lavapipe)
    self->is_stamp_unflushed = false;
  else
    fnl_vk_commands_note_work (self);
}

#define WORK(name, role, parameters, arguments)                                                    \
  static VKAPI_ATTR void VKAPI_CALL hook_##name parameters                                         \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
    FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);                            \
                                                                                                   \
    if (self != NULL)                                                                              \
      {                                                                                            \
        fnl_vk_commands_leave_start (self);                                                        \
        role (self, FNL_VK_WORK_##name);                                                           \
      }                                                                                            \
    ((__typeof__ (&hook_##name)) device->next_work[FNL_VK_WORK_##name]) arguments;                 \
  }
#include "tables/fnl-vk-work.inc"
#undef WORK

void
fnl_vk_work_load_functions (FnlVkDevice *device)
{
  for (size_t i = 0; i < FNL_VK_N_WORK_COMMANDS; i++)
    device->next_work[i] = fnl_vk_load_function (device->get_proc, device->handle, names[i]);
}

PFN_vkVoidFunction
fnl_vk_work_find_hook (const char *name)
{
  static const PFN_vkVoidFunction hooks[FNL_VK_N_WORK_COMMANDS] = {
#define WORK(name, ...) (PFN_vkVoidFunction) hook_##name,
#include "tables/fnl-vk-work.inc"
#undef WORK
  };

  for (size_t i = 0; i < FNL_VK_N_WORK_COMMANDS; i++)
    if (strcmp (names[i], name) == 0)
      return hooks[i];

  return NULL;
}

static void
bind_kernel (FnlVkDevice *device, VkCommandBuffer handle, VkObjectType type, uint64_t key)
{
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self != NULL && (self->kernel.type != type || self->kernel.key != key))
    {
      fnl_vk_commands_end_series (self);
      self->kernel = (FnlVkKernel){ type, key };
    }
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBindPipeline (VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
    bind_kernel (device, handle, VK_OBJECT_TYPE_PIPELINE, FNL_VK_KEY (pipeline));
  device->vk.CmdBindPipeline (handle, point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBindShadersEXT (VkCommandBuffer handle,
                          uint32_t count,
                          const VkShaderStageFlagBits *stages,
                          const uint64_t *shaders)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  for (uint32_t i = 0; i < count; i++)
    if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
      bind_kernel (device, handle, FNL_VK_OBJECT_TYPE_SHADER, shaders != NULL ? shaders[i] : 0);
  device->vk.CmdBindShadersEXT (handle, count, stages, shaders);
}
