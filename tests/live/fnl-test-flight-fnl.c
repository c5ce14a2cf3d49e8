/* The game as a .fnl stream. Besides what is fresh it has some of everything, of random lengths, so
 * that any horizon cuts through spans, GPU work, tasks, waits and flows. */

#include "config.h"

#include <fenceline/trace.h>

#include "fnl-test-flight-private.h"
#include "fnl/fnl-prologue.h"

#define START (100 * FNL_SECOND)
#define FIRST_FRESH_ID 1000

enum
{
  MAIN = 1,
  WORKER,
  LOADER,
};

enum
{
  SITE_LEVEL = 1,
  SITE_UPDATE,
  SITE_STEP,
  SITE_WAIT,
  SITE_JOB,
  SITE_LOAD,
  N_SITES,
};

#define QUEUE 1
#define FENCE 1
#define COUNTER 1
#define SETTING 2 /* a counter that is set once */
#define STAT 1
#define REUSED_TASK 1

typedef struct
{
  const FnlTestFlightPlan *plan;
  GRand *rand;
  GByteArray *bytes;
  FnlWireOutput output;
  FnlWireRecords definitions;
  FnlWireRecords events;
  FnlWireScopes threads[LOADER + 1];
  guint64 next_id;
  guint64 open_async;
} Game;

#define DEFINE(self, ...)                                                                          \
  fnl_wire_records_add (&(self)->definitions, 0, FNL_WIRE_RECORD (__VA_ARGS__))
#define EMIT(self, time, ...)                                                                      \
  fnl_wire_records_add (&(self)->events, time, FNL_WIRE_RECORD (__VA_ARGS__))
#define N FNL_WIRE_NUMBERS
#define S FNL_WIRE_STRINGS
#define SUBMIT(time, base, frame)                                                                  \
  fnl_wire_from_optional (TRUE, time, base), MAIN, fnl_wire_from_optional (TRUE, frame, 0)

static FnlTime
pick_microseconds (Game *self, int least, int most)
{
  return g_rand_int_range (self->rand, least * 1000, most * 1000);
}

static void
add_text_argument (FnlWireScopes *scopes, const char *text)
{
  fnl_wire_scopes_add_record (scopes, FNL_WIRE_RECORD (FNL_WIRE_ARG_STRING, S ("what", text)));
}

static gpointer
create (const FnlTestFlightPlan *plan)
{
  static const char *const sites[N_SITES] = {
    "", "Level", "Update", "Step", "Join", "Job", "Load"
  };
  static const char *const threads[] = { "", "Main", "Worker", "Loader" };
  Game *self = g_new0 (Game, 1);

  *self = (Game){ plan, g_rand_new_with_seed (plan->seed), g_byte_array_new (),
                  .next_id = FIRST_FRESH_ID };
  self->output = fnl_wire_output_for_bytes (self->bytes);
  fnl_wire_records_init (&self->definitions, &self->output, FNL_WIRE_BLOCK_DEFINITIONS, 0);
  fnl_wire_records_init (&self->events, &self->output, FNL_WIRE_BLOCK_EVENTS, MAIN);
  fnl_wire_write_header (&self->output);

  for (guint64 site = 1; site < N_SITES; site++)
    DEFINE (self, FNL_WIRE_SITE, N (site, site == SITE_WAIT ? FNL_TRACE_SCOPE_WAIT : 0, site),
            S (sites[site], "game.c"));
  for (guint thread = MAIN; thread <= LOADER; thread++)
    {
      DEFINE (self, FNL_WIRE_THREAD, N (thread), S (threads[thread]));
      fnl_wire_scopes_init (&self->threads[thread], &self->output, thread);
    }
  DEFINE (self, FNL_WIRE_QUEUE, N (QUEUE), S ("Graphics"));
  DEFINE (self, FNL_WIRE_FENCE, N (FENCE), S ("Drawn"));
  DEFINE (self, FNL_WIRE_COUNTER, N (COUNTER), S ("Load"));
  DEFINE (self, FNL_WIRE_COUNTER, N (SETTING), S ("Quality"));
  DEFINE (self, FNL_WIRE_STAT_CATEGORY, N (1), S ("Physics"));
  DEFINE (self, FNL_WIRE_STAT, N (STAT, 1), S ("Solve"));
  DEFINE (self, FNL_WIRE_CAPTURE, N (fnl_wire_from_signed (START)), S ("Run"));

  EMIT (self, START, FNL_WIRE_COUNTER_VALUE, N (SETTING, fnl_wire_from_double (3)));
  EMIT (self, START, FNL_WIRE_MEMORY_BEGIN);
  EMIT (self, START, FNL_WIRE_MEMORY_HEAP, N (0, 900, 800, 700), S ("Device"));
  EMIT (self, START, FNL_WIRE_MEMORY_END);
  fnl_wire_scopes_begin (&self->threads[MAIN], START, SITE_LEVEL);
  add_text_argument (&self->threads[MAIN], "Cave");

  return self;
}

static void
destroy (gpointer game)
{
  Game *self = game;

  for (guint thread = MAIN; thread <= LOADER; thread++)
    fnl_wire_scopes_clear (&self->threads[thread]);
  g_byte_array_unref (self->bytes);
  g_rand_free (self->rand);
  g_free (self);
}

/* A task that the main thread waits for, with a flow to it. Returns its id. */
static guint64
run_job (Game *self, FnlTime time, FnlTime end)
{
  guint64 id = self->next_id++;
  FnlTime started = time + pick_microseconds (self, 10, 300);

  EMIT (self, time, FNL_WIRE_TASK, N (id, FNL_TRACE_TASK_LAUNCHED), S ("Cull"));
  EMIT (self, time, FNL_WIRE_FLOW, N (id, FNL_WIRE_FLOW_BEGIN), S ("Hand over"));
  EMIT (self, time, FNL_WIRE_TASK_WAIT_FOR, N (id));
  EMIT (self, time, FNL_WIRE_TASK_WAIT_BEGIN);
  fnl_wire_scopes_begin (&self->threads[MAIN], time, SITE_WAIT);

  fnl_wire_scopes_begin (&self->threads[WORKER], started, SITE_JOB);
  EMIT (self, started, FNL_WIRE_TASK, N (id, FNL_TRACE_TASK_STARTED), .thread = WORKER);
  EMIT (self, started + 1, FNL_WIRE_FLOW, N (id, FNL_WIRE_FLOW_END), .thread = WORKER);
  EMIT (self, end - 100, FNL_WIRE_TASK, N (id, FNL_TRACE_TASK_FINISHED), .thread = WORKER);
  fnl_wire_scopes_end (&self->threads[WORKER], end - 100);

  EMIT (self, end, FNL_WIRE_TASK, N (id, FNL_TRACE_TASK_COMPLETED));
  EMIT (self, end, FNL_WIRE_TASK_WAIT_END);
  fnl_wire_scopes_end (&self->threads[MAIN], end);

  return id;
}

/* The row of steps fills a chunk in a few dozen frames, and the rows above it never do. */
static void
update (Game *self, FnlTime start)
{
  FnlWireScopes *scopes = &self->threads[MAIN];
  FnlTime time = start + 1000;
  guint64 first;

  fnl_wire_scopes_begin (scopes, time, SITE_UPDATE);
  EMIT (self, time, FNL_WIRE_STAT_BEGIN, N (STAT));
  for (int n_steps = g_rand_int_range (self->rand, 20, 150); n_steps > 0; n_steps--)
    {
      fnl_wire_scopes_begin (scopes, time += pick_microseconds (self, 1, 5), SITE_STEP);
      fnl_wire_scopes_end (scopes, time += n_steps % 16 != 0 ? pick_microseconds (self, 1, 50) : 0);
    }
  EMIT (self, time, FNL_WIRE_STAT_END, N (STAT));

  first = run_job (self, time + 10, start + 9 * FNL_MILLISECOND);
  time = start + 10 * FNL_MILLISECOND + pick_microseconds (self, 0, 2000);
  EMIT (self, start + 9 * FNL_MILLISECOND, FNL_WIRE_TASK_DEPENDS,
        N (run_job (self, start + 9 * FNL_MILLISECOND, time), first));

  /* An id that is used again and again stays in front of the tasks that are dropped. */
  if (fnl_plan_has_fresh (self->plan, FNL_FRESH_TASKS))
    EMIT (self, time, FNL_WIRE_TASK, N (REUSED_TASK, FNL_TRACE_TASK_CREATED), S ("Tick"));
  fnl_wire_scopes_end (scopes, time + 10);
}

/* The GPU reports each frame a frame late. */
static void
draw (Game *self, FnlTime start, gint64 frame)
{
  FnlTime submit = start - 8 * FNL_MILLISECOND;
  FnlTime time = submit + pick_microseconds (self, 100, 2000);
  FnlTime length = pick_microseconds (self, 4000, 13000);

  EMIT (self, time - 50000, FNL_WIRE_GPU_WAIT, N (QUEUE, 50000));
  EMIT (self, time, FNL_WIRE_GPU_WORK, N (QUEUE, length, SUBMIT (submit, time, frame)));
  EMIT (self, time, FNL_WIRE_GPU_PASS,
        N (QUEUE, length, SUBMIT (submit, time, frame), TRUE, 90, 30), S ("Scene"));
  EMIT (self, time + 500, FNL_WIRE_GPU_PASS,
        N (QUEUE, length / 2, SUBMIT (submit, time + 500, frame), TRUE, 60, 20), S ("Shadows"));
  time += length;
  EMIT (self, time, FNL_WIRE_GPU_FENCE_SIGNAL,
        N (QUEUE, TRUE, SUBMIT (submit, time, frame), FENCE, frame));
  EMIT (self, time + 100, FNL_WIRE_GPU_FENCE_WAIT,
        N (0, FALSE, SUBMIT (time + 100, time + 100, frame), FENCE, frame));
  EMIT (self, time + 1, FNL_WIRE_GPU_SETTLED, N (QUEUE));
}

/* What lasts for many frames, or comes now and then. */
static void
add_rare_events (Game *self, guint number, FnlTime time)
{
  FnlWireScopes *loader = &self->threads[LOADER];

  if (g_rand_int_range (self->rand, 0, 20) == 0 && loader->depth > 0)
    fnl_wire_scopes_end (loader, time);
  else if (loader->depth == 0)
    {
      fnl_wire_scopes_begin (loader, time, SITE_LOAD);
      add_text_argument (loader, "Rock");
    }

  if ((number + self->plan->seed) % 16 == 0)
    {
      EMIT (self, time, FNL_WIRE_ASYNC_END, N (self->open_async));
      EMIT (self, time + 9, FNL_WIRE_ASYNC_BEGIN, N (++self->open_async), S ("Network", "Fetch"));
      EMIT (self, time, FNL_WIRE_BOOKMARK, S ("Checkpoint"));
      EMIT (self, time, FNL_WIRE_STAT_EVENT, N (1), S ("Collapse"));
      EMIT (self, time, FNL_WIRE_LOG, N (FNL_TRACE_LOG_WARNING, 7), S ("Net", "Slow", "net.c"));
    }
}

/* @time starts a few microseconds that belong to this one. */
static void
add_fresh (Game *self, FnlFreshKind kind, FnlTime time, gint64 frame)
{
  FnlWireScopes *scopes = &self->threads[WORKER];
  guint64 id = self->next_id++;
  FnlWireScopes thread;
  char name[48];

  g_snprintf (name, sizeof name, "Fresh %s %" G_GUINT64_FORMAT, fnl_fresh_kind_get_name (kind), id);

  switch (kind)
    {
    case FNL_FRESH_THREADS:
      DEFINE (self, FNL_WIRE_THREAD, N (id), S (name));
      fnl_wire_records_flush (&self->definitions);
      fnl_wire_scopes_init (&thread, &self->output, id);
      fnl_wire_scopes_begin (&thread, time, SITE_JOB);
      fnl_wire_scopes_end (&thread, time + 100);
      fnl_wire_scopes_clear (&thread);
      EMIT (self, time, FNL_WIRE_CPU_TIME, N (id, 100));
      break;
    case FNL_FRESH_SITES:
      DEFINE (self, FNL_WIRE_SITE, N (id), S (name));
      fnl_wire_scopes_begin (scopes, time, id);
      fnl_wire_scopes_end (scopes, time + 50 + id % 50);
      break;
    case FNL_FRESH_NAMES:
      fnl_wire_scopes_begin_named (scopes, time, name, 0);
      fnl_wire_scopes_end (scopes, time + 50 + id % 50);
      EMIT (self, time, FNL_WIRE_GPU_PASS, N (QUEUE + 1, 90, SUBMIT (time, time, frame)), S (name));
      EMIT (self, time + 91, FNL_WIRE_GPU_SETTLED, N (QUEUE + 1));
      break;
    case FNL_FRESH_ARGUMENTS:
      fnl_wire_scopes_begin (scopes, time, SITE_JOB);
      fnl_wire_scopes_add_record (scopes, FNL_WIRE_RECORD (FNL_WIRE_ARG_STRING, S (name, name)));
      fnl_wire_scopes_end (scopes, time + 100);
      break;
    case FNL_FRESH_COUNTERS:
      DEFINE (self, FNL_WIRE_COUNTER, N (id), S (name));
      EMIT (self, time, FNL_WIRE_COUNTER_VALUE, N (id, fnl_wire_from_double ((double) id)));
      break;
    case FNL_FRESH_FENCES:
      DEFINE (self, FNL_WIRE_FENCE, N (id), S (name));
      EMIT (self, time, FNL_WIRE_GPU_FENCE_SIGNAL,
            N (QUEUE, TRUE, SUBMIT (time, time, frame), id, 1));
      break;
    case FNL_FRESH_QUEUES:
      DEFINE (self, FNL_WIRE_QUEUE, N (id), S (name));
      EMIT (self, time, FNL_WIRE_GPU_WORK, N (id, 100, SUBMIT (time, time, frame)));
      break;
    case FNL_FRESH_TASKS:
      EMIT (self, time, FNL_WIRE_TASK, N (id, FNL_TRACE_TASK_STARTED), S (name), .thread = WORKER);
      EMIT (self, time + 90, FNL_WIRE_TASK, N (id, FNL_TRACE_TASK_FINISHED), .thread = WORKER);
      EMIT (self, time, FNL_WIRE_TASK_NEST, N (REUSED_TASK, id));
      break;
    case FNL_FRESH_STATS:
      DEFINE (self, FNL_WIRE_STAT_CATEGORY, N (id), S (name));
      DEFINE (self, FNL_WIRE_STAT, N (id, id), S (name));
      EMIT (self, time, FNL_WIRE_STAT_INT, N (id, FNL_TRACE_STAT_SET, id));
      break;
    case FNL_FRESH_FLOWS:
      EMIT (self, time, FNL_WIRE_FLOW, N (id, FNL_WIRE_FLOW_BEGIN), S (name));
      if (id % 3 != 0)
        EMIT (self, time + 50, FNL_WIRE_FLOW, N (id, FNL_WIRE_FLOW_END), .thread = WORKER);
      EMIT (self, time + 60, FNL_WIRE_LOCK_HANDOVER, N (WORKER, fnl_wire_from_signed (time)),
            S (name));
      break;
    case FNL_FRESH_ASYNC_TRACKS:
      EMIT (self, time, FNL_WIRE_ASYNC_BEGIN, N (id << 20), S (name, name));
      EMIT (self, time + 90, FNL_WIRE_ASYNC_END, N (id << 20));
      break;
    case FNL_FRESH_MESSAGES:
      DEFINE (self, FNL_WIRE_METADATA, S ("Map", name));
      EMIT (self, time, FNL_WIRE_LOG, N (FNL_TRACE_LOG_INFO), S (name, name, name));
      break;
    case FNL_N_FRESH_KINDS:
    default:
      g_assert_not_reached ();
    }
}

static GBytes *
play_frame (gpointer game, guint number)
{
  Game *self = game;
  FnlTime start = START + number * FNL_TEST_FRAME_LENGTH;
  FnlTime end = start + FNL_TEST_FRAME_LENGTH - pick_microseconds (self, 0, 900);
  FnlTime time = start + 13 * FNL_MILLISECOND;
  GBytes *bytes;

  update (self, start);
  if (number > 0)
    draw (self, start, number);
  add_rare_events (self, number, start + pick_microseconds (self, 0, 15000));

  for (FnlFreshKind kind = 0; kind < FNL_N_FRESH_KINDS; kind++)
    for (guint i = 0; i < self->plan->n_fresh && fnl_plan_has_fresh (self->plan, kind); i++)
      add_fresh (self, kind, time += 150, number + 1);

  EMIT (self, start, FNL_WIRE_FRAME,
        N (end - start, FNL_TRACE_FRAME_GAME, fnl_wire_from_signed (number + 1), TRUE));
  EMIT (self, start, FNL_WIRE_CPU_TIME, N (MAIN, (end - start) / 2));
  EMIT (self, end, FNL_WIRE_COUNTER_VALUE, N (COUNTER, fnl_wire_from_double (number % 17)));

  fnl_wire_records_flush (&self->definitions);
  for (guint thread = MAIN; thread <= LOADER; thread++)
    fnl_wire_scopes_flush (&self->threads[thread]);
  fnl_wire_records_flush (&self->events);
  fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_WATERMARK, end);

  bytes = g_bytes_new (self->bytes->data, self->bytes->len);
  g_byte_array_set_size (self->bytes, 0);
  return bytes;
}

const FnlTestGameClass fnl_test_fenceline_game = { create, play_frame, destroy };
