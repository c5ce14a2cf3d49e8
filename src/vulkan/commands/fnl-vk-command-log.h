/* What one recording of a command buffer holds: where passes begin and end, and the queries there.
 *
 * Nesting is left for later, as a label may end in another buffer. Each submit in flight holds a
 * reference, so the game is free to record anew or free the buffer before the results are read. */

#pragma once

#include "fnl-vk-queries.h"

typedef struct FnlVkCommandLog FnlVkCommandLog;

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

typedef enum
{
  FNL_VK_EDGE_START,
  FNL_VK_EDGE_END,
  FNL_VK_N_EDGES,
} FnlVkEdge;

typedef struct
{
  uint8_t type;      /* FnlVkEventType */
  uint8_t span_kind; /* FnlVkSpanKind */
  uint8_t n_results; /* of statistics, to be summed */
  uint32_t result;   /* among the timestamps or the statistics; or FNL_VK_NO_RESULT */
  union
  {
    uint32_t name;  /* of a begin: an offset into `names` */
    uint32_t after; /* the timestamp after a secondary, as @result is the one before it */
  };
} FnlVkEvent;

/* The runs of a recording that are in flight; see fnl-vk-execution.h. */
typedef struct
{
  const FnlVkQueue *queue; /* of the latest */
  uint32_t n_moves;        /* from one queue to another */
  uint32_t count;
  uint32_t n_before_move;
  char *unread; /* where the results of the latest belong, until the host has fetched them */
} FnlVkInFlight;

struct FnlVkCommandLog
{
  atomic_uint references;
  FnlVkDevice *device;
  VkCommandBufferUsageFlags usage;
  bool lacks_events;   /* it lacks events, so labels that are open across it cannot be trusted */
  bool ends_suspended; /* in a render pass that a later buffer resumes */
  bool is_counted;
  FnlVkProblem why_uncounted;

  FNL_VK_ARRAY (FnlVkEvent) events;
  FNL_VK_ARRAY (char) names;
  FNL_VK_ARRAY (FnlVkCommandLog *) secondaries;
  FnlVkQueries timestamps;
  FnlVkQueries statistics;

  /* How many events come before all its work, and after it. A timestamp just outside the buffer
   * gives their time too. */
  uint32_t n_at_edge[FNL_VK_N_EDGES];

  _Atomic uint64_t n_submits;
  FnlVkInFlight in_flight;
};

/* NULL when there is no memory. */
FnlVkCommandLog *fnl_vk_command_log_new (FnlVkDevice *device);
FnlVkCommandLog *fnl_vk_command_log_ref (FnlVkCommandLog *self);
void fnl_vk_command_log_unref (FnlVkCommandLog *self);

/* Lets go of @self. Returns it emptied, to be used again, unless it is NULL or still in use. */
FnlVkCommandLog *fnl_vk_command_log_recycle (FnlVkCommandLog *self);

/* Only a begin has a @name. */
void fnl_vk_command_log_add (FnlVkCommandLog *self, FnlVkEvent event, const char *name);
void fnl_vk_command_log_add_secondary (FnlVkCommandLog *self,
                                       FnlVkCommandLog *secondary,
                                       uint32_t before,
                                       uint32_t after);

/* The result of a timestamp with no work between it and @edge, or FNL_VK_NO_RESULT. */
uint32_t fnl_vk_command_log_get_edge (const FnlVkCommandLog *self, FnlVkEdge edge);

/* Its own or a secondary's. They must be reset each time that it runs. */
bool fnl_vk_command_log_has_queries (const FnlVkCommandLog *self);

static inline bool
fnl_vk_command_log_is_simultaneous (const FnlVkCommandLog *self)
{
  return self->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
}

static inline bool
fnl_vk_command_log_continues_pass (const FnlVkCommandLog *self)
{
  return self->usage & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
}

static inline const char *
fnl_vk_get_label_name (const char *given)
{
  return given != NULL && *given != '\0' ? given : "Unnamed label";
}
