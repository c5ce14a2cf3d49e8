/* Reads the stream items of stack samples, context switches and wake-ups. */

#include "config.h"

#include "fnl-tracy-stream-private.h"

#define N_CORES 256

typedef struct
{
  guint32 thread; /* the running thread; 0 if the core is idle or that is not known */
  FnlTime woken;
  FnlTime start;
} Core;

typedef struct _FnlTracySystemItems
{
  GByteArray *stack; /* the call stack for the next sample: raw addresses, innermost first */
  GArray *addresses; /* guint64: scratch space for resolve_sample() */

  /* On Windows, a sample's kernel and user stacks come as two items. The first is kept here until
   * the second arrives. */
  FnlTracyEvent half;
  GByteArray *half_stack;

  Core cores[N_CORES];
  FnlTime switched_at; /* the time of the latest context switch */
  FnlTime flushed_at;  /* `switched_at` at the last flush */
  /* Thread id -> the time of its wake-up, until it runs. FNL_TIME_LIMIT is added so that the value
   * is not negative. */
  FnlIdMap wakeups;
} System;

static guint64
get_address (FnlSlice stack, gsize index)
{
  return fnl_read_le ((const guint8 *) stack.data + 8 * index, 8);
}

/* Adds a sample once the game has resolved all its addresses. The data of @event is the stack, and
 * fields[1] counts the addresses resolved so far, so that a retry resumes there. */
static void
resolve_sample (FnlTracyStream *self, const FnlTracyEvent *event)
{
  FnlSlice stack = event->item.data;
  GArray *addresses = self->system->addresses;
  FnlTracyEvent rest = *event;
  gsize length = stack.length / 8;

  for (; rest.item.fields[1] < length; rest.item.fields[1]++)
    if (!fnl_tracy_await (self, FNL_TRACY_QUERY_ADDRESS, get_address (stack, rest.item.fields[1]),
                          resolve_sample, &rest))
      return;

  g_array_set_size (addresses, length);
  for (gsize i = 0; i < length; i++)
    g_array_index (addresses, guint64, i) = get_address (stack, i);
  fnl_tracy_add_sample (
      event->thread, event->item.time,
      fnl_tracy_intern_stack (self->trace, (const guint64 *) addresses->data, length),
      event->item.type->variant);
}

static void
add_sample (FnlTracyStream *self, FnlTracyEvent event, const GByteArray *stack)
{
  event.item.data = (FnlSlice){ (const char *) stack->data, stack->len };
  event.thread = fnl_tracy_stream_ensure_thread (self, event.item.fields[0]);
  for (gsize i = 0; i < event.item.data.length / 8; i++)
    fnl_tracy_ask (self, FNL_TRACY_QUERY_ADDRESS, get_address (event.item.data, i));
  resolve_sample (self, &event);
}

static void
add_half (FnlTracyStream *self)
{
  System *system = self->system;

  if (system->half.item.type != NULL)
    add_sample (self, system->half, system->half_stack);
  system->half.item.type = NULL;
  g_byte_array_set_size (system->half_stack, 0);
}

static void
read_stack_data (FnlTracyStream *self, const FnlTracyEvent *event)
{
  FnlSlice data = event->item.data;

  g_byte_array_append (g_byte_array_set_size (self->system->stack, 0), (const guint8 *) data.data,
                       data.length / 8 * 8);
}

/* Joins two samples with the same thread and time, which are the kernel and user halves of one
 * stack. Kernel addresses have the top bit set, and are the inner frames. */
static void
read_split_sample (FnlTracyStream *self, const FnlTracyEvent *event)
{
  System *system = self->system;
  const GByteArray *stack = system->stack;
  gboolean is_second = system->half.item.type != NULL && system->half.item.time == event->item.time
                       && system->half.item.fields[0] == event->item.fields[0];

  if (!is_second)
    add_half (self);

  system->half = *event;
  if (stack->len > 0)
    (stack->data[7] >= 0x80 ? g_byte_array_prepend : g_byte_array_append) (system->half_stack,
                                                                           stack->data, stack->len);
  if (is_second)
    add_half (self);
}

static void
read_sample (FnlTracyStream *self, const FnlTracyEvent *event)
{
  if (self->clocks[FNL_TRACY_CLOCK_SYSTEM] == 0)
    fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_UNTIMED_SAMPLE, 1);
  else if (self->has_split_samples && event->item.type->variant == 0)
    read_split_sample (self, event);
  else
    add_sample (self, *event, self->system->stack);
  g_byte_array_set_size (self->system->stack, 0);
}

/* Adds a thread's time slice on a core, once its name has arrived. The fields of @event are the
 * thread, the core, the final state, the wake-up time and the start; its time is the end. */
static void
add_turn (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const guint64 *fields = event->item.fields;
  const FnlTracyAnswer *name =
      fnl_tracy_await (self, FNL_TRACY_QUERY_FOREIGN_THREAD, fields[0], add_turn, event);

  if (name != NULL)
    fnl_tracy_add_turn (
        fnl_tracy_ensure_thread (self->trace, fields[0]),
        &(FnlTracyTurn){
            (FnlTime) fields[3], { (FnlTime) fields[4], event->item.time }, fields[1], fields[2] },
        name->text);
}

static void
read_context_switch (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  Core *core = &self->system->cores[item->fields[2]];
  guint64 woken = fnl_id_map_lookup (&self->system->wakeups, item->fields[1]);

  if (core->thread != 0 && core->thread == item->fields[0])
    add_turn (self, &(FnlTracyEvent){ { .time = item->time,
                                        .fields = { core->thread, item->fields[2], item->fields[4],
                                                    core->woken, core->start } } });
  else
    fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_UNSTARTED_TURN, item->fields[0] != 0);

  fnl_id_map_remove (&self->system->wakeups, item->fields[1]);
  self->system->switched_at = MAX (self->system->switched_at, item->time);
  *core = (Core){ item->fields[1],
                  woken != FNL_ID_MAP_MISSING ? (FnlTime) woken - FNL_TIME_LIMIT : FNL_TIME_NONE,
                  item->time };
}

static void
read_wakeup (FnlTracyStream *self, const FnlTracyEvent *event)
{
  if (fnl_time_is_valid (event->item.time))
    fnl_id_map_insert (&self->system->wakeups, event->item.fields[0],
                       event->item.time + FNL_TIME_LIMIT);
}

/* Marks the threads that are on a core as running so far. Otherwise they would look blocked until
 * their next context switch. */
static void
flush (FnlTracyStream *self)
{
  System *system = self->system;

  for (const Core *core = system->cores; core < system->cores + N_CORES; core++)
    {
      FnlTracyThread *thread =
          core->thread != 0 ? fnl_tracy_find_thread (self->trace, core->thread) : NULL;
      FnlRange run = { MAX (core->start, system->flushed_at), system->switched_at };

      if (thread != NULL && fnl_tracy_thread_has_track (thread) && run.start < run.end)
        fnl_tracy_thread_add_run (thread, run);
    }

  system->flushed_at = system->switched_at;
}

/* Ends the time slices of the threads that are still on a core, at the end of the trace. */
static void
finish (FnlTracyStream *self)
{
  const Core *cores = self->system->cores;
  FnlTime end = MAX (self->system->switched_at, fnl_builder_get_extent (self->builder).end);

  add_half (self);
  for (guint i = 0; i < N_CORES; i++)
    if (cores[i].thread != 0)
      add_turn (self, &(FnlTracyEvent){ { .time = end,
                                          .fields = { cores[i].thread, i, FNL_TRACY_STATE_UNKNOWN,
                                                      cores[i].woken, cores[i].start } } });
}

static void
init (FnlTracyStream *self)
{
  System *system = self->system = g_new0 (System, 1);

  system->stack = g_byte_array_new ();
  system->half_stack = g_byte_array_new ();
  system->addresses = g_array_new (FALSE, FALSE, sizeof (guint64));
}

static void
clear (FnlTracyStream *self)
{
  g_autofree System *system = self->system;

  g_byte_array_unref (system->stack);
  g_byte_array_unref (system->half_stack);
  g_array_unref (system->addresses);
  fnl_id_map_clear (&system->wakeups);
}

const FnlTracyStreamPart fnl_tracy_system_items_part = {
  .handlers = {
    [FNL_TRACY_STACK_DATA] = read_stack_data,
    [FNL_TRACY_SAMPLE] = read_sample,
    [FNL_TRACY_CONTEXT_SWITCH] = read_context_switch,
    [FNL_TRACY_WAKEUP] = read_wakeup,
  },
  .init = init,
  .clear = clear,
  .flush = flush,
  .finish = finish,
};
