/* The game's command buffers, and the queries that the layer adds while they are recorded.
 *
 * An event is the begin or end of a span: a label, a render pass or a series of dispatches. Events
 * with no work between them share a timestamp. Statistics queries cannot nest or cross a subpass
 * boundary, so the work between two events is a segment with its own query, and a span gets the sum
 * of its segments.
 *
 * No timestamp may lie between a suspended render pass and its resumption, and a buffer shows only
 * by its first work whether it starts there. So the events before that get their timestamps late. A
 * buffer that stays idle gets none, and its submit adds one if it can. */

#pragma once

#include "fnl-vk-command-log.h"
#include "fnl-vk-objects.h"

#define FNL_VK_MAX_ATTACHMENTS 8

typedef enum
{
  FNL_VK_POSITION_OUTSIDE,
  FNL_VK_POSITION_IN_SERIES,  /* see fnl-vk-work.h */
  FNL_VK_POSITION_IN_PASS,    /* in a subpass whose commands are inline */
  FNL_VK_POSITION_OFF_LIMITS, /* in a subpass for secondaries, or a suspended pass */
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
  bool is_whole; /* false if the original had extensions or formats that the layer cannot copy */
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
  FNL_VK_ARRAY (VkCommandBuffer) own_secondaries; /* the layer's, from the game's `pool` */

  /* The state of the latest recording, which vkBeginCommandBuffer starts afresh. */
  bool is_watched; /* events are added to `log` */
  bool is_timed;   /* the buffer may hold timestamp queries */
  FnlVkPosition position;
  uint32_t n_views;
  VkRenderPass pass;
  uint32_t next_subpass;
  bool will_suspend;
  bool is_at_start;       /* the buffer may yet turn out to resume a render pass */
  bool game_is_counting;  /* a statistics query of the game's is active */
  uint32_t n_open_labels; /* counts only the labels that were begun in this buffer */
  FnlVkKernel kernel;
  FnlVkWorkCommand series; /* the command of the latest series */
  FnlVkQueryRange segment; /* the open statistics query; its count is 0 if there is none */
  uint32_t stamp;          /* a timestamp that no work has followed, or FNL_VK_NO_RESULT */
  uint32_t n_before_work;  /* how many events precede the latest work */
  bool is_stamp_unflushed; /* on lavapipe only; see fnl-vk-quirks.h */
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

/* Gives the events so far the timestamps that they have been waiting for. */
void fnl_vk_commands_stamp_start (FnlVkCommands *self);

/* Call this before any work, once it is clear that no pass is suspended here. */
static inline void
fnl_vk_commands_leave_start (FnlVkCommands *self)
{
  if (self->is_at_start)
    fnl_vk_commands_stamp_start (self);
}

/* Returns the result index of a timestamp here, or FNL_VK_NO_RESULT where none is allowed. */
uint32_t fnl_vk_commands_stamp (FnlVkCommands *self);

/* On lavapipe, forces out a pending timestamp. Call it before any work but a subpass boundary. */
void fnl_vk_commands_flush_stamp (FnlVkCommands *self);

/* Each adds an event to the log, with a timestamp where one is allowed. */
void fnl_vk_commands_begin_span (FnlVkCommands *self, FnlVkSpanKind kind, const char *name);
void fnl_vk_commands_end_span (FnlVkCommands *self, FnlVkSpanKind kind);

/* Begin and end a statistics query. A segment begins only in a subpass or in a series. */
void fnl_vk_commands_begin_segment (FnlVkCommands *self);
void fnl_vk_commands_end_segment (FnlVkCommands *self);

/* Ends the statistics query, and marks all spans that are open here as having no statistics. */
void fnl_vk_commands_drop_statistics (FnlVkCommands *self, FnlVkProblem why);

void fnl_vk_commands_end_series (FnlVkCommands *self);

/* Call this after the command that begins a subpass. An @n_views of 0 means an unknown pass. */
void fnl_vk_commands_enter_pass (FnlVkCommands *self, uint32_t n_views, bool is_inline);
