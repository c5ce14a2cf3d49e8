#include "config.h"

#include "fnl-namer.h"

#include <sys/resource.h>
#include <unistd.h>

#include "fnl-basics.h"

/* A sample in the kernel has no stack, so its callers are guessed from the thread's stacks before
 * and after it. The namer waits at most this long for the later stack. */
#define TICK_PATIENCE FNL_SECOND

/* The namer's thread runs this much nicer, since reading debug files is not urgent and must not
 * take a core from the game. */
#define EXTRA_NICENESS 10

/* This bit in a location's key marks a copy of the location without its line number. */
#define KEY_WITHOUT_LINE (G_GUINT64_CONSTANT (1) << 63)

#define LIBC "libc.so.6"

static const FnlNamedLocation kernel = { 1, { .flags = FNL_CODE_KERNEL } };
static const FnlNamedLocation cut = { 2, { .flags = FNL_CODE_CUT } };

typedef struct
{
  FnlNamedStack *last_stack; /* the thread's latest stack, or NULL */
  gboolean was_waiting;      /* `last_stack` is that of a wait */
  GArray *ticks;             /* FnlObservation: stackless kernel samples since `last_stack` */
} Thread;

struct _FnlNamer
{
  GThread *thread;      /* the worker; only it uses the members from `symbolizer` on */
  GAsyncQueue *unnamed; /* batches to name; pushing the namer itself stops the thread */
  GAsyncQueue *named;
  FnlSymbolizer *symbolizer;
  GHashTable *threads;
  GHashTable *without_lines; /* FnlNamedLocation -> its copy without a line number */
  GPtrArray *path;           /* the locations of the stack that is being made */
};

static void
thread_free (gpointer data)
{
  Thread *thread = data;

  g_clear_pointer (&thread->last_stack, g_atomic_rc_box_release);
  g_array_unref (thread->ticks);
  g_free (thread);
}

static Thread *
ensure_thread (FnlNamer *self, guint32 id)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (id));

  if (thread == NULL)
    {
      thread = g_new0 (Thread, 1);
      thread->ticks = fnl_observations_new ();
      g_hash_table_insert (self->threads, GUINT_TO_POINTER (id), thread);
    }

  return thread;
}

static void
extend_path (FnlNamer *self, const FnlNamedLocation *location)
{
  g_ptr_array_add (self->path, (gpointer) location);
}

static FnlNamedStack *
take_path (FnlNamer *self, gboolean is_guess)
{
  gsize size = self->path->len * sizeof (gpointer);
  FnlNamedStack *stack = g_atomic_rc_box_alloc (sizeof *stack + size);

  *stack = (FnlNamedStack){ is_guess, self->path->len };
  memcpy (stack->locations, self->path->pdata, size);
  g_ptr_array_set_size (self->path, 0);
  return stack;
}

static gboolean
is_of_libc (const FnlNamedLocation *named)
{
  return g_strcmp0 (named->location.module, LIBC) == 0 && named->location.function != NULL;
}

static gboolean
is_libc_helper (const FnlNamedLocation *named)
{
  return is_of_libc (named)
         && (g_str_has_prefix (named->location.function, LIBC "+")
             || strstr (named->location.function, "syscall_cancel") != NULL);
}

/* Drops glibc's internal frames from the innermost end of a wait's stack. From glibc 2.41 on,
 * read(), poll() and the like all block in one helper, which has no name in a stripped libc, so all
 * waits would otherwise look the same. */
static void
drop_libc_helpers (FnlNamer *self)
{
  guint length = self->path->len;

  while (length > 0 && is_libc_helper (self->path->pdata[length - 1]))
    length--;

  if (length > 0 && is_of_libc (self->path->pdata[length - 1]))
    g_ptr_array_set_size (self->path, (int) length);
}

static FnlNamedStack *
name_stack (FnlNamer *self, const FnlRawStack *raw, gboolean is_wait)
{
  if (!raw->is_whole)
    extend_path (self, &cut);

  for (guint i = raw->n_frames; i-- > 0;)
    {
      guint n_locations;
      const FnlNamedLocation *const *locations =
          fnl_symbolizer_resolve (self->symbolizer, raw->frames[i], &n_locations);

      for (guint j = 0; j < n_locations; j++)
        extend_path (self, locations[j]);
    }

  if (is_wait)
    drop_libc_helpers (self);
  if (raw->is_in_kernel)
    extend_path (self, &kernel);
  return take_path (self, raw->is_guess);
}

static gboolean
is_same_function (const FnlCodeLocation *a, const FnlCodeLocation *b)
{
  return ((a->flags | b->flags) & FNL_CODE_NO_FUNCTION) == 0
         && g_strcmp0 (a->function, b->function) == 0 && g_strcmp0 (a->module, b->module) == 0;
}

static const FnlNamedLocation *
ensure_without_line (FnlNamer *self, const FnlNamedLocation *named)
{
  FnlNamedLocation *copy = g_hash_table_lookup (self->without_lines, named);

  if (copy == NULL)
    {
      copy = g_memdup2 (named, sizeof *named);
      copy->key |= KEY_WITHOUT_LINE;
      copy->location.line = 0;
      g_hash_table_insert (self->without_lines, (gpointer) named, copy);
    }

  return copy;
}

/* Appends to `path` the outer frames that @before and @after share, which the thread probably never
 * left between the two. If the first frames that differ are in the same function, that is added
 * too, without a line number. */
static void
add_common_callers (FnlNamer *self, const FnlNamedStack *before, const FnlNamedStack *after)
{
  for (guint i = 0; i < MIN (before->n_locations, after->n_locations); i++)
    {
      const FnlNamedLocation *a = before->locations[i], *b = after->locations[i];

      g_assert (a != NULL && b != NULL);
      if (a->key == b->key && (a->location.flags & FNL_CODE_UNKNOWN) == 0)
        extend_path (self, a);
      else
        {
          if (is_same_function (&a->location, &b->location))
            extend_path (self, ensure_without_line (self, a));
          break;
        }
    }

  if (self->path->len == 1 && self->path->pdata[0] == &cut)
    g_ptr_array_set_size (self->path, 0);
}

/* Gives a stack to the thread's pending samples in the kernel, which have none: the callers that
 * its previous stack shares with @next. @next is the stack after those samples, or NULL. */
static void
place_ticks (FnlNamer *self, Thread *thread, const FnlNamedStack *next, GArray *output)
{
  FnlNamedStack *stack;

  if (thread->ticks->len == 0)
    return;

  if (thread->last_stack != NULL && next != NULL)
    add_common_callers (self, thread->last_stack, next);
  extend_path (self, &kernel);
  stack = take_path (self, FALSE);

  FNL_ARRAY_FOREACH (FnlObservation, tick, thread->ticks)
    {
      tick->kind = FNL_OBSERVED_SAMPLE;
      tick->stack = g_atomic_rc_box_acquire (stack);
      fnl_observations_move (output, tick);
    }

  g_array_set_size (thread->ticks, 0);
  g_atomic_rc_box_release (stack);
}

static void
name_observation (FnlNamer *self, FnlObservation *observation, GArray *output)
{
  Thread *thread = ensure_thread (self, observation->thread);
  gboolean is_wait = observation->kind == FNL_OBSERVED_WAIT;

  if (observation->raw_stack != NULL)
    {
      observation->stack = name_stack (self, observation->raw_stack, is_wait);
      g_clear_pointer (&observation->raw_stack, g_free);

      /* A worker thread waits in the same place before and after any job, so the callers of time in
       * the kernel between two waits cannot be guessed from the waits' stacks. */
      place_ticks (self, thread, is_wait && thread->was_waiting ? NULL : observation->stack,
                   output);
      g_clear_pointer (&thread->last_stack, g_atomic_rc_box_release);
      thread->last_stack = g_atomic_rc_box_acquire (observation->stack);
      thread->was_waiting = is_wait;
    }
  else if (observation->kind == FNL_OBSERVED_EXIT)
    {
      place_ticks (self, thread, NULL, output);
      g_hash_table_remove (self->threads, GUINT_TO_POINTER (observation->thread));
    }

  fnl_observations_move (observation->kind == FNL_OBSERVED_KERNEL_TICK ? thread->ticks : output,
                         observation);
}

static void
name_batch (FnlNamer *self, FnlObservationBatch *batch)
{
  g_autoptr (GArray) input = batch->observations;
  FnlTime overdue = batch->complete_until - TICK_PATIENCE;
  GHashTableIter iter;
  Thread *thread;

  batch->observations = fnl_observations_new ();
  for (guint i = 0; i < input->len; i++)
    name_observation (self, &g_array_index (input, FnlObservation, i), batch->observations);

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    if (thread->ticks->len > 0)
      {
        FnlTime first = g_array_index (thread->ticks, FnlObservation, 0).sample.time;

        if (first < overdue)
          place_ticks (self, thread, NULL, batch->observations);
        else
          batch->complete_until = MIN (batch->complete_until, first);
      }

  g_async_queue_push (self->named, batch);
}

/* The namer's thread. On Linux, setpriority() with a thread id affects only that thread. */
static gpointer
run (gpointer data)
{
  FnlNamer *self = data;

  setpriority (PRIO_PROCESS, gettid (), getpriority (PRIO_PROCESS, gettid ()) + EXTRA_NICENESS);
  for (gpointer batch; (batch = g_async_queue_pop (self->unnamed)) != self;)
    name_batch (self, batch);
  return NULL;
}

FnlNamer *
fnl_namer_new (FnlModuleSet *modules)
{
  FnlNamer *self = g_new (FnlNamer, 1);

  *self = (FnlNamer){
    .unnamed = g_async_queue_new (),
    .named = g_async_queue_new_full ((GDestroyNotify) fnl_observation_batch_free),
    .symbolizer = fnl_symbolizer_new (modules),
    .threads = g_hash_table_new_full (NULL, NULL, NULL, thread_free),
    .without_lines = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .path = g_ptr_array_new (),
  };
  self->thread = g_thread_new ("fnl-namer", run, self);
  return self;
}

void
fnl_namer_free (FnlNamer *self)
{
  fnl_namer_finish (self);
  g_async_queue_unref (self->unnamed);
  g_async_queue_unref (self->named);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->without_lines);
  g_ptr_array_unref (self->path);
  fnl_symbolizer_free (self->symbolizer);
  g_free (self);
}

void
fnl_namer_push (FnlNamer *self, FnlObservationBatch *batch)
{
  g_async_queue_push (self->unnamed, batch);
}

FnlObservationBatch *
fnl_namer_try_pop (FnlNamer *self)
{
  return g_async_queue_try_pop (self->named);
}

void
fnl_namer_finish (FnlNamer *self)
{
  if (self->thread == NULL)
    return;

  g_async_queue_push (self->unnamed, self);
  g_thread_join (g_steal_pointer (&self->thread));
}
