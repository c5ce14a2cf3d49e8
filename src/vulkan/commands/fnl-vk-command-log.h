/* The log of one recording of a command buffer: where spans begin and end, and their queries.
 *
 * Begins and ends are paired only after the GPU has run them, since a label may end in another
 * buffer. Each submit in flight holds a reference to the log, so the game may re-record or free the
 * buffer before the results come. */

#pragma once

#include "fnl-vk-queries.h"

typedef struct FnlVkCommandLog FnlVkCommandLog;

/* Each kind of span nests independently: a label may begin in a render pass and end outside it. */
typedef enum
{
  FNL_VK_SPAN_PASS, /* a render pass, or consecutive dispatches, ray traces or the like */
  FNL_VK_SPAN_LABEL,
  FNL_VK_SPAN_QUEUE_LABEL,
  FNL_VK_N_SPAN_KINDS,
} FnlVkSpanKind;

typedef enum
{
  FNL_VK_EVENT_BEGIN,
  FNL_VK_EVENT_END,
  FNL_VK_EVENT_COUNTED,   /* a statistics query covers the work up to the next event */
  FNL_VK_EVENT_UNCOUNTED, /* no statistics query covers this work, so the open spans get none */
  FNL_VK_EVENT_EXECUTE,   /* the buffer executes the next of its log's `secondaries` */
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
  uint8_t n_results; /* for COUNTED: how many statistics results to sum, one for each view */
  uint32_t result;   /* an index into the log's `timestamps` or `statistics`, or FNL_VK_NO_RESULT */
  union
  {
    uint32_t name;  /* for BEGIN: the offset of the span's name in the log's `names` */
    uint32_t after; /* for EXECUTE: the timestamp after the secondary; `result` is the one before */
    FnlVkProblem why; /* for UNCOUNTED: why the work has no statistics */
  };
} FnlVkEvent;

/* The runs of one command buffer that were submitted, and that the GPU has not finished. */
typedef struct
{
  const FnlVkQueue *queue; /* the queue that the buffer was last submitted to */
  /* How often the buffer was submitted to a different queue than the time before. */
  uint32_t n_moves;
  uint32_t count;
  uint32_t n_before_move; /* unfinished runs submitted before the buffer last changed queue */
  char *unread; /* where to store the latest run's timestamps; NULL once the CPU has read them */
} FnlVkInFlight;

struct FnlVkCommandLog
{
  atomic_uint references;
  FnlVkDevice *device;
  VkCommandBufferUsageFlags usage;
  bool lacks_events;   /* some begins and ends were not logged, so open labels cannot be paired */
  bool is_idle;        /* the buffer does no GPU work, so its labels got no timestamps */
  bool starts_resumed; /* the buffer starts by resuming a render pass */
  bool ends_suspended; /* the buffer ends in a render pass that a later buffer resumes */
  bool is_counted;     /* the buffer has pipeline statistics queries */
  FnlVkProblem why_uncounted;
  /* Why the buffer's passes were not logged; reported if it runs while it is being traced. */
  FnlVkProblem why_unwatched;

  FNL_VK_ARRAY (FnlVkEvent) events;
  FNL_VK_ARRAY (char) names;
  FNL_VK_ARRAY (FnlVkCommandLog *) secondaries;
  FnlVkQueries timestamps;
  FnlVkQueries statistics;

  /* How many events come before the buffer's first GPU work, and how many after its last. Those
   * events can use a timestamp that is written just outside the buffer. */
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

/* Returns the result index of the timestamp at the buffer's very start or end, with no GPU work
 * between it and @edge. Returns FNL_VK_NO_RESULT if there is none. */
uint32_t fnl_vk_command_log_get_edge (const FnlVkCommandLog *self, FnlVkEdge edge);

/* Counts a submit of the log and of its secondaries. */
void fnl_vk_command_log_count_submit (FnlVkCommandLog *self);

/* Whether the buffer or its secondaries hold queries, which need a reset before each execution. */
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

/* Whether @event ends a span with no work in it. Use it only before the buffer's first GPU work. */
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
