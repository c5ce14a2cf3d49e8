/* The game's command buffers, and the queries that the layer adds while they are recorded.
 *
 * Statistics queries cannot nest or cross the edge of a subpass. So the work between any two events
 * is a segment with a query of its own, and a pass gets the sum of the segments inside it. */

#pragma once

#include "fnl-vk-objects.h"
#include "fnl-vk-recording.h"

typedef enum
{
  FNL_VK_PLACE_OUTSIDE,
  FNL_VK_PLACE_IN_RUN,     /* of dispatches */
  FNL_VK_PLACE_IN_PASS,    /* with its commands inline */
  FNL_VK_PLACE_OFF_LIMITS, /* in a subpass for secondaries, or while a pass is suspended */
} FnlVkPlace;

struct FnlVkCommands
{
  FnlVkDevice *device;
  VkCommandBuffer handle;
  const FnlVkCommandPool *pool;
  bool is_secondary;
  LIST_ENTRY (FnlVkCommands) link;
  FnlVkRecording *recording; /* or NULL */

  /* The rest is for the time of recording. */
  bool is_watched;
  bool is_timed;
  FnlVkPlace place;
  uint32_t n_views;
  VkRenderPass pass;
  uint32_t subpass;
  bool will_suspend;
  VkPipeline compute_pipeline;
  FnlVkQueryRange segment; /* without a count when none is open */
};

static inline uint32_t
fnl_vk_count_views (uint32_t view_mask)
{
  return view_mask != 0 ? (uint32_t) __builtin_popcount (view_mask) : 1;
}

/* NULL unless the buffer has a recording. */
FnlVkCommands *fnl_vk_commands_get (FnlVkDevice *device, VkCommandBuffer handle);

/* The same, but NULL too when that recording takes no events. */
FnlVkCommands *fnl_vk_commands_get_watched (FnlVkDevice *device, VkCommandBuffer handle);

void fnl_vk_commands_reset (FnlVkCommands *self);
void fnl_vk_commands_free (FnlVkCommands *self);

/* Adds an event, with a timestamp where one is allowed. */
void fnl_vk_commands_begin_span (FnlVkCommands *self, FnlVkSpanKind kind, const char *name);
void fnl_vk_commands_end_span (FnlVkCommands *self, FnlVkSpanKind kind);

/* The first does nothing where there is no work to count. */
void fnl_vk_commands_begin_segment (FnlVkCommands *self);
void fnl_vk_commands_end_segment (FnlVkCommands *self);

void fnl_vk_commands_end_run (FnlVkCommands *self);

/* Call it once the subpass has begun. */
void fnl_vk_commands_enter_subpass (FnlVkCommands *self,
                                    VkRenderPass pass,
                                    uint32_t subpass,
                                    bool is_inline);
void fnl_vk_commands_enter_rendering (FnlVkCommands *self, uint32_t view_mask, bool is_inline);
