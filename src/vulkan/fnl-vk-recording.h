/* What one recording of a command buffer holds: where passes begin and end, and the queries there.
 *
 * Nesting is left for later, as a label may end in another buffer. Each submit in flight holds a
 * reference, so the game is free to record anew or free the buffer before the results are read. */

#pragma once

#include "fnl-vk-queries.h"

typedef struct FnlVkRecording FnlVkRecording;

/* Each nests on its own: a label may begin inside a render pass and end outside it. */
typedef enum
{
  FNL_VK_SPAN_PASS, /* a render pass or a run of dispatches */
  FNL_VK_SPAN_LABEL,
  FNL_VK_SPAN_QUEUE_LABEL,
  FNL_VK_N_SPAN_KINDS,
} FnlVkSpanKind;

typedef enum
{
  FNL_VK_EVENT_BEGIN,
  FNL_VK_EVENT_END,
  FNL_VK_EVENT_COUNTED, /* the statistics of the work up to the next event */
  FNL_VK_EVENT_EXECUTE, /* the next of the secondaries */
} FnlVkEventType;

typedef struct
{
  uint8_t type;      /* FnlVkEventType */
  uint8_t span_kind; /* FnlVkSpanKind */
  uint8_t n_results; /* of statistics, to be summed */
  uint32_t result;   /* among the timestamps or the statistics; or FNL_VK_NO_RESULT */
  uint32_t name;     /* an offset into `names` */
} FnlVkEvent;

struct FnlVkRecording
{
  atomic_uint references;
  FnlVkDevice *device;
  VkCommandBufferUsageFlags usage;
  bool is_blind;         /* it lacks events, so labels that are open across it cannot be trusted */
  bool wants_statistics; /* they were switched on when it was recorded */
  bool is_counted;       /* and it has them */
  bool ends_suspended;   /* in a render pass that a later buffer resumes */

  FNL_VK_ARRAY (FnlVkEvent) events;
  FNL_VK_ARRAY (char) names;
  FNL_VK_ARRAY (FnlVkRecording *) secondaries;
  FnlVkQueries timestamps;
  FnlVkQueries statistics;
};

/* NULL when there is no memory. */
FnlVkRecording *fnl_vk_recording_new (FnlVkDevice *device);
FnlVkRecording *fnl_vk_recording_ref (FnlVkRecording *self);
void fnl_vk_recording_unref (FnlVkRecording *self);

/* Lets go of @self. Returns it emptied, to be used again, unless it is NULL or still in use. */
FnlVkRecording *fnl_vk_recording_recycle (FnlVkRecording *self);

/* Only a begin has a @name. */
void fnl_vk_recording_add (FnlVkRecording *self, FnlVkEvent event, const char *name);
void fnl_vk_recording_add_secondary (FnlVkRecording *self, FnlVkRecording *secondary);

/* Its own or a secondary's. They must be reset each time that it runs. */
bool fnl_vk_recording_has_queries (const FnlVkRecording *self);

static inline const char *
fnl_vk_get_label_name (const char *given)
{
  return given != NULL && *given != '\0' ? given : "Unnamed label";
}
