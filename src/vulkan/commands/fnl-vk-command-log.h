/* The log of one recording of a command buffer: where spans begin and end, and the queries there.
 *
 * The pass builder nests the spans later, as a label may end in another buffer. Each submit in
 * flight holds a reference, so the game may re-record or free the buffer before results come. */

#pragma once

#include "fnl-vk-queries.h"

typedef struct FnlVkCommandLog FnlVkCommandLog;

/* Each kind of span nests independently: a label may begin in a render pass and end outside it. */
typedef enum
{
  FNL_VK_SPAN_PASS, /* a render pass, or a series of dispatches or jobs */
  FNL_VK_SPAN_LABEL,
  FNL_VK_SPAN_QUEUE_LABEL,
  FNL_VK_N_SPAN_KINDS,
} FnlVkSpanKind;

typedef enum
{
  FNL_VK_EVENT_BEGIN,
  FNL_VK_EVENT_END,
  FNL_VK_EVENT_COUNTED,   /* the statistics of the work up to the next event */
  FNL_VK_EVENT_UNCOUNTED, /* work without statistics, so the open spans get none */
  FNL_VK_EVENT_EXECUTE,   /* the next entry of `secondaries` is executed */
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
  uint8_t n_results; /* how many statistics results to sum: one for each view */
  uint32_t result;   /* an index into `timestamps` or `statistics`, or FNL_VK_NO_RESULT */
  union
  {
    uint32_t name;  /* for BEGIN: an offset into `names` */
    uint32_t after; /* for EXECUTE: the timestamp after the secondary; `result` is the one before */
    FnlVkProblem why; /* for UNCOUNTED */
  };
} FnlVkEvent;

/* The executions of a command log that the GPU has not finished; see fnl-vk-execution.h. */
typedef struct
{
  const FnlVkQueue *queue; /* of the latest execution */
  uint32_t n_moves;        /* how often the executions have changed queues */
  uint32_t count;
  uint32_t n_before_move; /* how many of `count` were submitted before the latest change */
  char *unread; /* where the latest execution's results belong, until the host reads them */
} FnlVkInFlight;

struct FnlVkCommandLog
{
  atomic_uint references;
  FnlVkDevice *device;
  VkCommandBufferUsageFlags usage;
  bool lacks_events;   /* events are missing, so labels open across this log cannot be trusted */
  bool is_idle;        /* the buffer has only labels, and so no timestamps; see fnl-vk-commands.h */
  bool starts_resumed; /* the buffer starts by resuming a render pass */
  bool ends_suspended; /* the buffer ends in a render pass that a later buffer resumes */
  bool is_counted;     /* the buffer has pipeline statistics queries */
  FnlVkProblem why_uncounted;
  /* The problem to report if the log `lacks_events` and runs while traced. */
  FnlVkProblem why_unwatched;

  FNL_VK_ARRAY (FnlVkEvent) events;
  FNL_VK_ARRAY (char) names;
  FNL_VK_ARRAY (FnlVkCommandLog *) secondaries;
  FnlVkQueries timestamps;
  FnlVkQueries statistics;

  /* How many events come before all of the buffer's work, and how many after it. Those can take
   * their time from a timestamp just outside the buffer. */
  uint32_t n_at_edge[FNL_VK_N_EDGES];

  _Atomic uint64_t n_submits;
  FnlVkInFlight in_flight;
};

/* Returns NULL when there is no memory. */
FnlVkCommandLog *fnl_vk_command_log_new (FnlVkDevice *device);
FnlVkCommandLog *fnl_vk_command_log_ref (FnlVkCommandLog *self);
void fnl_vk_command_log_unref (FnlVkCommandLog *self);

/* Returns @self emptied for reuse if this is the last reference, or unrefs it and returns NULL. */
FnlVkCommandLog *fnl_vk_command_log_recycle (FnlVkCommandLog *self);

/* @name is copied. It is NULL for all events but FNL_VK_EVENT_BEGIN. */
void fnl_vk_command_log_add (FnlVkCommandLog *self, FnlVkEvent event, const char *name);
void fnl_vk_command_log_add_secondary (FnlVkCommandLog *self,
                                       FnlVkCommandLog *secondary,
                                       uint32_t before,
                                       uint32_t after);

/* The result of a timestamp with no work between it and @edge, or FNL_VK_NO_RESULT. */
uint32_t fnl_vk_command_log_get_edge (const FnlVkCommandLog *self, FnlVkEdge edge);

/* Counts a submit of the log and of its secondaries. */
void fnl_vk_command_log_count_submit (FnlVkCommandLog *self);

/* Whether the log or a secondary's has queries, which need a reset before each execution. */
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

/* For an @event that no work precedes: whether it ends a span that has only just begun. */
static inline bool
fnl_vk_command_log_ends_empty_span (const FnlVkCommandLog *self, const FnlVkEvent *event)
{
  return event->type == FNL_VK_EVENT_END && event > self->events.items
         && event[-1].type == FNL_VK_EVENT_BEGIN;
}

static inline const char *
fnl_vk_get_label_name (const char *given)
{
  return given != NULL && *given != '\0' ? given : "Unnamed label";
}
