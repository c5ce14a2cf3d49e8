/* The game's command buffers, and the queries that the layer adds while they are recorded.
 *
 * An event is the begin or end of a span: a label, a render pass or a series of dispatches. Events
 * with no work between them share a timestamp. Statistics queries cannot nest or cross a subpass
 * boundary, so the work between two events is a segment with its own query, and a span gets the sum
 * of its segments.
 *
 * Vulkan allows no timestamp between a suspended render pass and its resumption, and only a
 * buffer's first work shows whether it resumes a pass. So the timestamps of earlier events are put
 * off until then. A buffer without work is *idle*: it gets none, and its submit adds one if it
 * can. */

#pragma once

#include "fnl-vk-command-log.h"
#include "fnl-vk-objects.h"

#define FNL_VK_MAX_ATTACHMENTS 8

typedef enum
{
  FNL_VK_POSITION_OUTSIDE,
  FNL_VK_POSITION_IN_SERIES, /* in consecutive dispatches or the like, timed as one span */
  FNL_VK_POSITION_IN_PASS,   /* in a subpass whose commands are inline */
  /* No query is allowed: in a subpass for secondaries, or a suspended pass. */
  FNL_VK_POSITION_OFF_LIMITS,
} FnlVkPosition;

/* The compute pipeline or shader object that is bound. */
typedef struct
{
  VkObjectType type;
  uint64_t key;
} FnlVkKernel;

/* A copy of what a secondary inherits from a render pass. */
typedef struct
{
  bool is_whole; /* false if the inheritance info could not be copied in full */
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
  FnlVkCommandLog *log; /* may be NULL outside a recording, or for lack of memory */
  FnlVkInheritance inheritance;
  /* The secondary command buffers that the layer has allocated from the game's `pool`. */
  FNL_VK_ARRAY (VkCommandBuffer) own_secondaries;

  /* The fields below describe the latest recording; vkBeginCommandBuffer resets them. */
  bool is_watched; /* the buffer's passes and labels are being logged */
  bool is_timed;   /* the buffer may hold timestamp queries */
  FnlVkPosition position;
  uint32_t n_views;
  VkRenderPass pass;
  uint32_t next_subpass;
  bool will_suspend;
  /* The buffer has no work yet, so timestamps are put off in case it resumes a render pass. */
  bool is_at_start;
  bool game_is_counting;  /* a statistics query of the game's is active */
  uint32_t n_open_labels; /* labels that were begun in this buffer and have not ended */
  FnlVkKernel kernel;
  /* The command of the latest series: consecutive dispatches or the like, timed as one span. */
  FnlVkWorkCommand series;
  FnlVkQueryRange segment; /* the open statistics query; its count is 0 if there is none */
  /* The latest timestamp's result index, or FNL_VK_NO_RESULT once work follows. */
  uint32_t stamp;
  uint32_t n_before_work;  /* how many events had been logged before the latest GPU work */
  bool is_stamp_unflushed; /* lavapipe may defer the latest timestamp until after later work */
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

/* Returns NULL for a command buffer that the layer had no memory to track. */
FnlVkCommands *fnl_vk_commands_find (FnlVkDevice *device, VkCommandBuffer handle);

/* Returns NULL unless the command buffer is tracked and has a command log. */
FnlVkCommands *fnl_vk_commands_get (FnlVkDevice *device, VkCommandBuffer handle);

/* Returns NULL unless the command buffer is tracked and its events are being logged. */
FnlVkCommands *fnl_vk_commands_get_watched (FnlVkDevice *device, VkCommandBuffer handle);

void fnl_vk_commands_reset (FnlVkCommands *self);
void fnl_vk_commands_free (FnlVkCommands *self);

void fnl_vk_commands_inherit (FnlVkCommands *self, const VkCommandBufferInheritanceInfo *info);
void fnl_vk_commands_free_own_secondaries (FnlVkCommands *self);

/* Call this for each command that takes time on the GPU, after adding the events before it. */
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

/* Writes the deferred timestamps of the span begins and ends that precede the buffer's first work.
 * They were deferred because that work might resume a suspended render pass, and Vulkan allows no
 * timestamp between suspending and resuming. */
void fnl_vk_commands_stamp_start (FnlVkCommands *self);

/* Writes the timestamps that were put off at the start of the buffer. Call this before any work,
 * once it is clear that no render pass is suspended here. */
static inline void
fnl_vk_commands_leave_start (FnlVkCommands *self)
{
  if (self->is_at_start)
    fnl_vk_commands_stamp_start (self);
}

/* Writes a timestamp, or reuses the latest if no work has followed it. Returns its result index, or
 * FNL_VK_NO_RESULT where none is allowed. */
uint32_t fnl_vk_commands_stamp (FnlVkCommands *self);

/* On lavapipe, which defers timestamps, flushes the latest timestamp so that its time does not
 * include the next work. Call this before any GPU work except a subpass boundary. */
void fnl_vk_commands_flush_stamp (FnlVkCommands *self);

/* Each adds an event to the log, with a timestamp where one is allowed. */
void fnl_vk_commands_begin_span (FnlVkCommands *self, FnlVkSpanKind kind, const char *name);
void fnl_vk_commands_end_span (FnlVkCommands *self, FnlVkSpanKind kind);

/* These begin and end a pipeline statistics query. One is begun only in a subpass, or in a series
 * of dispatches or the like. */
void fnl_vk_commands_begin_segment (FnlVkCommands *self);
void fnl_vk_commands_end_segment (FnlVkCommands *self);

/* Ends the statistics query, and marks all spans that are open here as having no statistics. */
void fnl_vk_commands_drop_statistics (FnlVkCommands *self, FnlVkProblem why);

void fnl_vk_commands_end_series (FnlVkCommands *self);

/* Call this after the command that begins a subpass. An @n_views of 0 means an unknown pass. */
void fnl_vk_commands_enter_pass (FnlVkCommands *self, uint32_t n_views, bool is_inline);
