#include "fnl-trace-frames.h"

#include "fnl-trace-thread.h"

#define LOAD(place) __atomic_load_n (&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n (&(place), value, __ATOMIC_RELEASE)

/* A frame that has not ended is reported once it is this old. A shorter one cannot be a hitch. */
#define MIN_OPEN_FRAME_NS 16000000

enum
{
  MAX_CLAIMS = 64,
  MAX_QUEUES = 256, /* the most GPU queues that can be in use at once */
};

typedef struct
{
  uint64_t n_ended;
  int64_t start; /* the start time of the open frame, or 0 if there is none */
  bool recorded; /* whether frames were being recorded when the open frame began */
  bool claimed;

  /* The start of the open frame, or 0; also set by fnl_trace_frame_announce(). */
  int64_t open_since;
  bool tells_starts; /* whether frames are reported when they start, and not only when they end */
  bool was_written;  /* whether the sender's latest update had an open frame */
} Frames;

static Frames frames[FNL_TRACE_FRAME_RENDER + 1];

static struct
{
  uint32_t last_id;
  uint64_t handles[MAX_QUEUES];
  uint32_t n_claims;
  uint64_t claims[MAX_CLAIMS];
  bool all_claimed;
} queues;

static void
sample_cpu (FnlTraceFrameType type, uint64_t next_frame, int64_t previous_start)
{
  if (type == FNL_TRACE_FRAME_GAME && fnl_trace_is_on (FNL_TRACE_KIND_CPU_TIME))
    fnl_trace_threads_sample_cpu (next_frame, previous_start);
}

static uint64_t
finish_frame (FnlTraceFrameType type, int64_t start, int64_t end, bool recorded)
{
  uint64_t number = __atomic_add_fetch (&frames[type].n_ended, 1, __ATOMIC_RELAXED);

  if (recorded)
    FNL_TRACE_EMIT_AT (FNL_TRACE_KIND_FRAMES, start, FNL_WIRE_FRAME,
                       FNL_WIRE_FIELDS (frame, .length = fnl_wire_length (start, end), .type = type,
                                        .number = fnl_wire_from_signed ((int64_t) number),
                                        .reports_open_frames = LOAD (frames[type].tells_starts),
                                        .is_of_layer = !LOAD (frames[type].claimed)));
  sample_cpu (type, number + 1, recorded ? start : 0);
  return number;
}

/* Ends the open frame, and begins the next at the same moment if @begin. */
static void
turn_frame (FnlTraceFrameType type, bool begin)
{
  Frames *self = &frames[type];
  int64_t now = fnl_trace_now ();
  int64_t start = __atomic_exchange_n (&self->start, begin ? now : 0, __ATOMIC_RELAXED);
  bool recorded = __atomic_exchange_n (&self->recorded, fnl_trace_is_on (FNL_TRACE_KIND_FRAMES),
                                       __ATOMIC_RELAXED);

  if (begin)
    STORE (self->tells_starts, true);

  if (start != 0)
    finish_frame (type, start, now, recorded);
  else if (begin)
    sample_cpu (type, LOAD (self->n_ended) + 1, 0);
  STORE (self->open_since, begin ? now : 0);
}

uint64_t
fnl_trace_frames_apply (FnlTraceFrameOp op,
                        FnlTraceFrameType type,
                        int64_t start,
                        int64_t end,
                        bool fallback)
{
  Frames *self;

  if ((unsigned int) type > FNL_TRACE_FRAME_RENDER)
    return 0;

  self = &frames[type];
  if (op == FNL_TRACE_FRAME_OP_IS_CLAIMED)
    return LOAD (self->claimed);
  if (op == FNL_TRACE_FRAME_OP_CURRENT || (fallback && LOAD (self->claimed)))
    return LOAD (self->n_ended) + 1;

  /* At the game's first frame call, discard the frame state of any layer. The layer's open frame is
   * the one that the game is about to report, and the game's frames must count from 1. */
  if (!fallback && !__atomic_exchange_n (&self->claimed, true, __ATOMIC_RELAXED))
    {
      STORE (self->n_ended, 0);
      STORE (self->start, 0);
      STORE (self->open_since, 0);
      STORE (self->tells_starts, false);
    }

  if (op == FNL_TRACE_FRAME_OP_WHOLE)
    {
      uint64_t number = finish_frame (type, start, end, true);

      STORE (self->open_since, 0);
      return number;
    }

  if (op == FNL_TRACE_FRAME_OP_ANNOUNCE)
    {
      STORE (self->tells_starts, true);
      STORE (self->open_since, start);
    }
  else
    turn_frame (type, op == FNL_TRACE_FRAME_OP_BEGIN);
  return LOAD (self->n_ended) + 1;
}

FnlTraceOpenFrames
fnl_trace_frames_get_open (void)
{
  FnlTraceOpenFrames open = { 0 };

  for (int type = 0; type <= FNL_TRACE_FRAME_RENDER; type++)
    {
      open.starts[type] = LOAD (frames[type].open_since);
      open.numbers[type] = LOAD (frames[type].n_ended) + 1;
    }
  return open;
}

void
fnl_trace_frames_write_open (const FnlTraceOpenFrames *open,
                             FnlWireOutput *output,
                             int64_t now,
                             bool is_quitting)
{
  for (int type = 0; type <= FNL_TRACE_FRAME_RENDER; type++)
    {
      int64_t start = open->starts[type];
      bool is_due = start > 0 && now - start >= MIN_OPEN_FRAME_NS;

      /* If no open frame is old enough to be a hitch, write one of zero length, which tells viewers
       * to drop the open frame reported earlier. */
      if (!is_due)
        start = now;
      if (is_due || frames[type].was_written)
        fnl_wire_write_record (
            output, FNL_WIRE_BLOCK_EVENTS, start,
            FNL_WIRE_RECORD (
                FNL_WIRE_OPEN_FRAME,
                FNL_WIRE_FIELDS (open_frame, .length = fnl_wire_length (start, now),
                                 .type = (uint64_t) type,
                                 .number = fnl_wire_from_signed ((int64_t) open->numbers[type]),
                                 .is_quitting = is_due && is_quitting)));
      frames[type].was_written = is_due;
    }
}

void
fnl_trace_frames_forget_open (void)
{
  for (int type = 0; type <= FNL_TRACE_FRAME_RENDER; type++)
    STORE (frames[type].open_since, 0);
}

uint32_t
fnl_trace_queues_add (uint64_t handle, bool fallback)
{
  uint32_t id = __atomic_add_fetch (&queues.last_id, 1, __ATOMIC_RELAXED);

  STORE (queues.handles[id % MAX_QUEUES], handle);
  if (!fallback)
    {
      uint32_t index = __atomic_fetch_add (&queues.n_claims, 1, __ATOMIC_RELAXED);

      if (handle == 0 || index >= MAX_CLAIMS)
        STORE (queues.all_claimed, true);
      else
        STORE (queues.claims[index], handle);
    }
  return id;
}

bool
fnl_trace_queues_is_claimed (uint32_t queue)
{
  uint32_t n_claims = LOAD (queues.n_claims);
  uint64_t handle = LOAD (queues.handles[queue % MAX_QUEUES]);

  if (queue == 0 || LOAD (queues.all_claimed))
    return n_claims > 0;

  for (uint32_t i = 0; i < n_claims && i < MAX_CLAIMS; i++)
    if (LOAD (queues.claims[i]) == handle)
      return true;
  return false;
}

bool
fnl_trace_memory_is_claimed (bool claim)
{
  static bool claimed;

  if (claim)
    STORE (claimed, true);
  return LOAD (claimed);
}
