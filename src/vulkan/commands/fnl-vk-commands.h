/* The game's command buffers, and the queries that the layer adds while they are recorded.
 *
 * Statistics queries cannot nest or cross the edge of a subpass. So the work between any two events
 * is a segment with a query of its own, and a pass gets the sum of the segments inside it. Events
 * with no work between them share a timestamp. */

#pragma once

#include "fnl-vk-command-log.h"
#include "fnl-vk-objects.h"

#define FNL_VK_MAX_ATTACHMENTS 8

typedef enum
{
  FNL_VK_POSITION_OUTSIDE,
  FNL_VK_POSITION_IN_DISPATCHES, /* of dispatches */
  FNL_VK_POSITION_IN_PASS,       /* with its commands inline */
  FNL_VK_POSITION_OFF_LIMITS,    /* in a subpass for secondaries, or while a pass is suspended */
} FnlVkPosition;

/* A copy of what a secondary inherits from a render pass. */
typedef struct
{
  bool is_whole; /* false if there was more than the layer can copy */
  VkCommandBufferInheritanceInfo info;
  VkCommandBufferInheritanceRenderingInfo rendering;
  VkFormat formats[FNL_VK_MAX_ATTACHMENTS];
} FnlVkInheritance;

struct FnlVkCommands
{
  FnlVkDevice *device;
  VkCommandBuffer handle;
  FnlVkCommandPool *pool;
  bool is_secondary;
  LIST_ENTRY (FnlVkCommands) link;
  FnlVkCommandLog *log; /* or NULL */
  FnlVkInheritance inheritance;
  FNL_VK_ARRAY (VkCommandBuffer) own_secondaries; /* from the same pool */

  /* The rest is for the time of recording. */
  bool is_watched;
  bool is_timed;
  FnlVkPosition position;
  uint32_t n_views;
  VkRenderPass pass;
  uint32_t next_subpass;
  bool will_suspend;
  VkPipeline compute_pipeline;
  FnlVkQueryRange segment; /* without a count when none is open */
  uint32_t stamp;          /* a timestamp that no work has followed, or FNL_VK_NO_RESULT */
  uint32_t n_before_work;  /* the events up to the latest work */
  bool is_stamp_unflushed; /* see fnl-vk-quirks.h */
  bool has_worked;
  bool is_span_empty;
};

static inline uint32_t
fnl_vk_count_views (uint32_t view_mask)
{
  return view_mask != 0 ? (uint32_t) __builtin_popcount (view_mask) : 1;
}

/* Returns 0 for a render pass that the layer does not know. */
uint32_t fnl_vk_count_subpass_views (FnlVkDevice *device, VkRenderPass pass, uint32_t subpass);

/* Whether the function of that @name is a command that may take time on the GPU. */
bool fnl_vk_command_may_work (const char *name);

/* NULL for a buffer that the layer had no memory to follow. */
FnlVkCommands *fnl_vk_commands_find (FnlVkDevice *device, VkCommandBuffer handle);

/* NULL too unless the buffer has a recording. */
FnlVkCommands *fnl_vk_commands_get (FnlVkDevice *device, VkCommandBuffer handle);

/* NULL too when that recording takes no events. */
FnlVkCommands *fnl_vk_commands_get_watched (FnlVkDevice *device, VkCommandBuffer handle);

void fnl_vk_commands_reset (FnlVkCommands *self);
void fnl_vk_commands_free (FnlVkCommands *self);

void fnl_vk_commands_inherit (FnlVkCommands *self, const VkCommandBufferInheritanceInfo *info);
void fnl_vk_commands_free_own_secondaries (FnlVkCommands *self);

/* Call it for each command that takes time on the GPU, after the events that come before it. */
static inline void
fnl_vk_commands_note_work (FnlVkCommands *self)
{
  if (!self->has_worked)
    self->log->n_at_edge[FNL_VK_EDGE_START] = self->log->events.length;

  self->stamp = FNL_VK_NO_RESULT;
  self->n_before_work = self->log->events.length;
  self->has_worked = true;
  self->is_span_empty = self->is_stamp_unflushed = false;
}

/* A timestamp for this point of the buffer, or FNL_VK_NO_RESULT where none is allowed. */
uint32_t fnl_vk_commands_stamp (FnlVkCommands *self);

/* Call it before work other than the start or end of a subpass. */
void fnl_vk_commands_flush_stamp (FnlVkCommands *self);

/* Adds an event, with a timestamp where one is allowed. */
void fnl_vk_commands_begin_span (FnlVkCommands *self, FnlVkSpanKind kind, const char *name);
void fnl_vk_commands_end_span (FnlVkCommands *self, FnlVkSpanKind kind);

/* The first does nothing where there is no work to count. */
void fnl_vk_commands_begin_segment (FnlVkCommands *self);
void fnl_vk_commands_end_segment (FnlVkCommands *self);

void fnl_vk_commands_end_dispatches (FnlVkCommands *self);

/* Call it once the subpass has begun. */
void fnl_vk_commands_enter_pass (FnlVkCommands *self, uint32_t n_views, bool is_inline);
