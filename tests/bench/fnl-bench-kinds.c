#include "config.h"

#include "fnl-bench-kinds.h"

#include <fenceline/trace.h>
#include <stdio.h>

#include "fnl/fnl-sample-writer.h"

#define FRAME_LENGTH (16 * FNL_MILLISECOND)
#define ITEM_LENGTH (FRAME_LENGTH / (FNL_BENCH_ITEMS_PER_FRAME + 10))
#define MAIN_THREAD 1
#define N_THREADS 9
#define N_NAMES 64
#define N_STACKS 256
#define STACK_DEPTH 8

enum
{
  SITE_FRAME = 1,
  SITE_ITEM,
};

enum
{
  QUEUE_GRAPHICS = 1,
  QUEUE_COMPUTE,
};

typedef struct
{
  FnlWireOutput output;
  FnlWireRecords events[N_THREADS]; /* the main thread's first */
  FnlWireScopes scopes;             /* of the main thread */
  FnlSampleWriter *samples;
  guint64 stacks[N_STACKS];
  GRand *rand;
  char names[N_NAMES][32];
  guint frame;
} Writer;

#define ADD(records, time, ...) fnl_wire_records_add (records, time, FNL_WIRE_RECORD (__VA_ARGS__))

static guint
pick (Writer *self, guint count)
{
  return g_rand_int_range (self->rand, 0, (int) count);
}

static FnlWireRecords *
pick_worker (Writer *self)
{
  return &self->events[1 + pick (self, N_THREADS - 1)];
}

/* Moves @time on, so that seven steps stay within an item. */
static FnlTime
step (Writer *self, FnlTime *time)
{
  return *time += 1 + pick (self, ITEM_LENGTH / 8);
}

static void
write_task (Writer *self, guint64 id, FnlTime time)
{
  FnlWireRecords *worker = pick_worker (self);
  const char *name = self->names[pick (self, N_NAMES)];

  for (guint moment = FNL_TRACE_TASK_CREATED; moment <= FNL_TRACE_TASK_DESTROYED; moment++)
    {
      ADD (moment <= FNL_TRACE_TASK_LAUNCHED ? self->events : worker, step (self, &time),
           FNL_WIRE_TASK, FNL_WIRE_FIELDS (task, id, moment), FNL_WIRE_STRINGS (name));
      name = NULL;
      if (moment == FNL_TRACE_TASK_CREATED && id > 8)
        {
          guint64 prerequisite = id - 1 - pick (self, 8);

          ADD (self->events, time, FNL_WIRE_TASK_DEPENDS, FNL_WIRE_NUMBERS (id, prerequisite));
        }
    }
}

/* The GPU runs a frame behind the thread that submits to it. */
static guint64
pick_submit_time (Writer *self, FnlTime time)
{
  return fnl_wire_from_optional (TRUE, time - FRAME_LENGTH + pick (self, 1000), time);
}

static void
write_fence (Writer *self, guint64 value, FnlTime time)
{
  for (guint queue = QUEUE_GRAPHICS; queue <= QUEUE_COMPUTE; queue++)
    {
      guint64 submit = pick_submit_time (self, step (self, &time));

      ADD (&self->events[1], time,
           queue == QUEUE_GRAPHICS ? FNL_WIRE_GPU_FENCE_SIGNAL : FNL_WIRE_GPU_FENCE_WAIT,
           FNL_WIRE_FIELDS (gpu_fence, queue, TRUE, submit, MAIN_THREAD, .fence = 1 + value % 4,
                            .value = value));
    }
}

static void
write_flow (Writer *self, guint64 id, FnlTime time)
{
  const char *name = self->names[pick (self, N_NAMES)];
  FnlWireRecords *worker = pick_worker (self);

  ADD (self->events, step (self, &time), FNL_WIRE_FLOW,
       FNL_WIRE_FIELDS (flow, id, FNL_WIRE_FLOW_BEGIN), FNL_WIRE_STRINGS (name));
  ADD (worker, step (self, &time), FNL_WIRE_FLOW, FNL_WIRE_FIELDS (flow, id, FNL_WIRE_FLOW_END));
}

static void
write_gpu_interval (Writer *self, FnlWireRecordType type, FnlTime time)
{
  guint64 submit = pick_submit_time (self, step (self, &time));
  guint64 length = 1 + pick (self, ITEM_LENGTH / 2);
  guint64 frame = fnl_wire_from_optional (TRUE, self->frame, 0);
  guint64 vertices = pick (self, 300000), pixels = pick (self, 4000000);
  const char *name = self->names[pick (self, N_NAMES)];

  if (type == FNL_WIRE_GPU_WORK)
    ADD (&self->events[1], time, type,
         FNL_WIRE_FIELDS (gpu_work, QUEUE_GRAPHICS, length, submit, MAIN_THREAD, frame));
  else
    ADD (&self->events[1], time, type,
         FNL_WIRE_FIELDS (gpu_pass, QUEUE_GRAPHICS, length, submit, MAIN_THREAD, frame, TRUE,
                          { vertices, vertices / 3, vertices, vertices / 3, vertices / 5, pixels }),
         FNL_WIRE_STRINGS (name));
}

static void
write_pass (Writer *self, guint64 number, FnlTime time)
{
  write_gpu_interval (self, FNL_WIRE_GPU_PASS, time);
}

static void
write_batch (Writer *self, guint64 number, FnlTime time)
{
  write_gpu_interval (self, FNL_WIRE_GPU_WORK, time);
}

static void
write_span (Writer *self, guint64 number, FnlTime time)
{
  const char *name = self->names[pick (self, N_NAMES)];

  fnl_wire_scopes_begin (&self->scopes, step (self, &time), SITE_ITEM);
  fnl_wire_scopes_add_record (
      &self->scopes,
      FNL_WIRE_RECORD (FNL_WIRE_ARG_INT, FNL_WIRE_NUMBERS (fnl_wire_from_signed ((gint64) number)),
                       FNL_WIRE_STRINGS ("entity")));
  fnl_wire_scopes_add_record (
      &self->scopes, FNL_WIRE_RECORD (FNL_WIRE_ARG_STRING, FNL_WIRE_STRINGS ("asset", name)));
  fnl_wire_scopes_end (&self->scopes, step (self, &time));
}

static void
write_sample (Writer *self, guint64 number, FnlTime time)
{
  fnl_sample_writer_add_sample (self->samples, MAIN_THREAD + number % 8, step (self, &time),
                                8 * ITEM_LENGTH, self->stacks[pick (self, N_STACKS)]);
}

static void
push_stacks (Writer *self)
{
  for (guint i = 0; i < N_STACKS; i++)
    for (guint depth = 0; depth < STACK_DEPTH; depth++)
      {
        guint key = (i >> (STACK_DEPTH - 1 - depth)) % N_NAMES;

        self->stacks[i] = fnl_sample_writer_push (
            self->samples, self->stacks[i], key,
            &(FnlCodeLocation){ .function = self->names[key], .module = "game" });
      }
}

static void
write_definitions (Writer *self)
{
  FnlWireRecords records;

  fnl_wire_records_init (&records, &self->output, FNL_WIRE_BLOCK_DEFINITIONS, 0);
  ADD (&records, 0, FNL_WIRE_SITE, FNL_WIRE_NUMBERS (SITE_FRAME), FNL_WIRE_STRINGS ("Frame"));
  ADD (&records, 0, FNL_WIRE_SITE, FNL_WIRE_NUMBERS (SITE_ITEM), FNL_WIRE_STRINGS ("Item"));
  ADD (&records, 0, FNL_WIRE_QUEUE, FNL_WIRE_NUMBERS (QUEUE_GRAPHICS),
       FNL_WIRE_STRINGS ("Graphics"));
  ADD (&records, 0, FNL_WIRE_QUEUE, FNL_WIRE_NUMBERS (QUEUE_COMPUTE), FNL_WIRE_STRINGS ("Compute"));
  fnl_wire_records_flush (&records);
}

static void
write_frame (Writer *self, FnlBenchKind kind)
{
  static void (*const writers[FNL_BENCH_N_KINDS]) (Writer * self, guint64 number, FnlTime time) = {
    NULL, write_task, write_fence, write_flow, write_pass, write_batch, write_span, write_sample,
  };
  FnlTime start = FNL_SECOND + (FnlTime) self->frame * FRAME_LENGTH, end = start + FRAME_LENGTH;

  fnl_wire_scopes_begin (&self->scopes, start, SITE_FRAME);
  for (guint i = 0; writers[kind] != NULL && i < FNL_BENCH_ITEMS_PER_FRAME; i++)
    writers[kind](self, self->frame * FNL_BENCH_ITEMS_PER_FRAME + i + 1, start + i * ITEM_LENGTH);
  fnl_wire_scopes_end (&self->scopes, end);
  ADD (self->events, start, FNL_WIRE_FRAME,
       FNL_WIRE_NUMBERS (FRAME_LENGTH, FNL_TRACE_FRAME_GAME, fnl_wire_from_signed (self->frame)));
  if (kind == FNL_BENCH_PASSES)
    ADD (&self->events[1], end, FNL_WIRE_GPU_SETTLED, FNL_WIRE_NUMBERS (QUEUE_GRAPHICS));

  fnl_wire_scopes_flush (&self->scopes);
  for (guint i = 0; i < N_THREADS; i++)
    fnl_wire_records_flush (&self->events[i]);
  fnl_wire_write_mark (&self->output, FNL_WIRE_BLOCK_WATERMARK, end);
}

static void
write_block (const uint8_t *bytes, size_t size, void *file)
{
  g_assert_cmpuint (fwrite (bytes, 1, size, file), ==, size);
}

void
fnl_bench_write_kind (const char *path, FnlBenchKind kind, guint count)
{
  g_autoptr (FnlSampleWriter) samples = fnl_sample_writer_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  FILE *file = fopen (path, "we");
  Writer self = { { write_block, file }, .samples = samples, .rand = rand };

  g_assert_nonnull (file);
  for (guint i = 0; i < N_NAMES; i++)
    g_snprintf (self.names[i], sizeof self.names[i], "Level/Mesh_%u", i);
  for (guint i = 0; i < N_THREADS; i++)
    fnl_wire_records_init (&self.events[i], &self.output, FNL_WIRE_BLOCK_EVENTS, MAIN_THREAD + i);
  fnl_wire_scopes_init (&self.scopes, &self.output, MAIN_THREAD);

  fnl_wire_write_header (&self.output);
  write_definitions (&self);
  fnl_sample_writer_begin (samples, &self.output, TRUE);
  if (kind == FNL_BENCH_SAMPLES)
    push_stacks (&self);
  for (; self.frame < count / FNL_BENCH_ITEMS_PER_FRAME; self.frame++)
    write_frame (&self, kind);
  fnl_sample_writer_end (samples);
  fnl_wire_scopes_clear (&self.scopes);
  fnl_wire_write_mark (&self.output, FNL_WIRE_BLOCK_END,
                       FNL_SECOND + (FnlTime) self.frame * FRAME_LENGTH);
  g_assert_no_errno (fclose (file));
}
