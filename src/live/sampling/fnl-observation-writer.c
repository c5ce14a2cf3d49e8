#include "config.h"

#include "fnl-observation-writer.h"

#include "fnl-basics.h"
#include "fnl-text.h"
#include "fnl/fnl-sample-writer.h"

/* After this many stacks, the writer forgets which stacks and names it has written, which bounds
 * its tables and those of its readers. */
#define STACKS_PER_START 100000

typedef struct
{
  FnlObservation name;
  FnlObservation wait; /* the thread's latest wait; it has a stack only until it ends */
} Thread;

struct _FnlObservationWriter
{
  FnlSampleWriter *writer;
  GHashTable *threads;
  guint n_stacks; /* stacks written since the writer last cleared its tables */
  FnlTime complete_until;
};

static void
thread_free (gpointer data)
{
  g_clear_pointer (&((Thread *) data)->wait.stack, g_atomic_rc_box_release);
  g_free (data);
}

FnlObservationWriter *
fnl_observation_writer_new (void)
{
  FnlObservationWriter *self = g_new0 (FnlObservationWriter, 1);

  self->writer = fnl_sample_writer_new ();
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, thread_free);
  self->n_stacks = STACKS_PER_START;
  return self;
}

void
fnl_observation_writer_free (FnlObservationWriter *self)
{
  fnl_sample_writer_free (self->writer);
  g_hash_table_unref (self->threads);
  g_free (self);
}

static guint64
write_stack (FnlObservationWriter *self, const FnlNamedStack *stack)
{
  guint64 id = FNL_WIRE_EMPTY_STACK;

  for (guint i = 0; i < stack->n_locations; i++)
    id = fnl_sample_writer_push (self->writer, id, stack->locations[i]->key,
                                 &stack->locations[i]->location);

  self->n_stacks++;
  return id;
}

/* Writes a thread's name. The threads of a process other than @game, such as a launcher, are put in
 * a group named after that process. */
static void
write_name (FnlObservationWriter *self, const FnlObservation *observation, GPid game)
{
  g_autofree char *thread = fnl_text_dup_printable (observation->name.thread);
  g_autofree char *process = fnl_text_dup_printable (observation->name.process);
  g_autofree char *group = g_strdup_printf ("%s (%d)", process, observation->name.pid);

  fnl_sample_writer_name_thread (self->writer, observation->thread, thread,
                                 observation->name.pid != game ? group : NULL);
}

/* Converts @time to the game's clock, rounded down to microseconds, which are exact enough and take
 * less room in the file. */
static FnlTime
convert (FnlTime time, FnlTime offset)
{
  return time != FNL_TIME_NONE ? (time + offset) / FNL_MICROSECOND * FNL_MICROSECOND : time;
}

static FnlRange
shift (FnlRange range, FnlTime offset)
{
  return (FnlRange){ convert (range.start, offset), convert (range.end, offset) };
}

static void
write_observation (FnlObservationWriter *self,
                   const FnlObservation *observation,
                   const FnlInstrumentOutput *output)
{
  FnlTime offset = output->clock_offset;
  FnlContextSwitch turn;

  switch (observation->kind)
    {
    case FNL_OBSERVED_NAME:
      write_name (self, observation, output->game);
      break;

    case FNL_OBSERVED_SAMPLE:
      fnl_sample_writer_add_sample (
          self->writer, observation->thread, convert (observation->sample.time, offset),
          observation->sample.weight, write_stack (self, observation->stack));
      break;

    case FNL_OBSERVED_WAIT:
      fnl_sample_writer_add_wait (self->writer, observation->thread,
                                  shift (observation->wait.range, offset),
                                  write_stack (self, observation->stack), observation->wait.holder,
                                  observation->stack->is_guess);
      break;

    case FNL_OBSERVED_TURN:
      turn = observation->turn;
      turn.ready = convert (turn.ready, offset);
      turn.start = convert (turn.start, offset);
      turn.end = convert (turn.end, offset);
      fnl_sample_writer_add_turn (self->writer, &turn);
      break;

    case FNL_OBSERVED_RUNNING:
      fnl_sample_writer_add_running (self->writer, observation->thread,
                                     shift (observation->running, offset));
      break;

    case FNL_OBSERVED_EXIT:
    case FNL_OBSERVED_KERNEL_TICK:
    case FNL_OBSERVED_LANDMARK:
      break;
    }
}

/* Keeps the name and the ongoing wait of each thread, for start_afresh() to repeat. A thread's
 * first observation is always its name. */
static void
remember (FnlObservationWriter *self, const FnlObservation *observation)
{
  gpointer key = GUINT_TO_POINTER (observation->thread);
  Thread *thread = g_hash_table_lookup (self->threads, key);

  if (observation->kind == FNL_OBSERVED_NAME)
    {
      if (thread == NULL)
        g_hash_table_insert (self->threads, key, thread = g_new0 (Thread, 1));
      thread->name = *observation;
    }
  else if (observation->kind == FNL_OBSERVED_WAIT && thread != NULL)
    {
      g_clear_pointer (&thread->wait.stack, g_atomic_rc_box_release);
      thread->wait = *observation;
      thread->wait.stack = observation->wait.range.end == FNL_TIME_NONE
                               ? g_atomic_rc_box_acquire (observation->stack)
                               : NULL;
    }
  else if (observation->kind == FNL_OBSERVED_EXIT)
    g_hash_table_remove (self->threads, key);
}

static void
start_afresh (FnlObservationWriter *self, const FnlInstrumentOutput *output)
{
  GHashTableIter iter;
  const Thread *thread;

  self->n_stacks = 0;
  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      write_observation (self, &thread->name, output);
      if (thread->wait.stack != NULL)
        write_observation (self, &thread->wait, output);
    }
}

void
fnl_observation_writer_write (FnlObservationWriter *self,
                              FnlNamer *namer,
                              FnlInstrumentOutput *output)
{
  gboolean is_fresh = output->is_fresh || self->n_stacks >= STACKS_PER_START;

  fnl_sample_writer_begin (self->writer, &output->blocks, is_fresh);
  if (is_fresh)
    start_afresh (self, output);

  for (FnlObservationBatch *batch;
       self->complete_until + output->clock_offset < output->wanted_until
       && (batch = fnl_namer_try_pop (namer)) != NULL;
       fnl_observation_batch_free (batch))
    {
      FNL_ARRAY_FOREACH (const FnlObservation, observation, batch->observations)
        {
          write_observation (self, observation, output);
          remember (self, observation);
        }
      self->complete_until = batch->complete_until;
    }

  fnl_sample_writer_end (self->writer);
  output->complete_until = self->complete_until + output->clock_offset;
}
