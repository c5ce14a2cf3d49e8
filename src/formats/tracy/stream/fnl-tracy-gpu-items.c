/* Reads the stream items of Tracy's GPU contexts. A zone's begin and end each name a timestamp
 * query, whose result arrives some frames later, in the GPU's own clock. */

#include "config.h"

#include "fnl-tracy-stream-private.h"

#define N_CONTEXTS 256
#define FLAG_CALIBRATED 1

/* If a GPU timestamp falls by more than this, the GPU's counter has wrapped around. */
#define MIN_WRAP (G_GINT64_CONSTANT (1) << 31)

/* How long a zone whose end timestamp is missing may keep later zones out of snapshots. */
#define TIME_PATIENCE (2 * FNL_SECOND)

typedef struct _Zone Zone;

struct _Zone
{
  GList link; /* the zone's node in its context's `pending` queue */
  FnlTracyGpuZone zone;
  Zone *outer; /* the enclosing zone, while this one is open on the CPU */
  gboolean has_ended;
  guint n_queries; /* how many of its timestamp queries still await a result */
  guint n_times;
};

typedef struct
{
  FnlTracyQueue *queue;
  guint32 thread; /* the context's only thread, or 0 if zones nest separately on each thread */
  double period;

  /* Session time = (GPU nanoseconds - gpu_origin) * slope + cpu_origin. The slope is 1 unless the
   * context is calibrated. */
  gboolean is_calibrated;
  gint64 gpu_origin;
  FnlTime cpu_origin;
  double slope;

  gint64 last_tick;
  guint64 lap; /* the number of ticks at which the GPU's counter wraps; 0 until it first does */
  guint64 lapped;

  GQueue pending;      /* Zone, oldest first */
  GHashTable *open;    /* thread id -> its innermost open Zone */
  GHashTable *queries; /* timestamp query id -> the Zone that awaits its result */
  FnlTime latest;      /* the last GPU timestamp received, in session time */
} Context;

typedef struct _FnlTracyGpuItems
{
  Context *contexts[N_CONTEXTS];
} Gpu;

static void
add_zone (Context *context, Zone *zone)
{
  fnl_tracy_queue_add_zone (context->queue, &zone->zone);
  g_queue_unlink (&context->pending, &zone->link);
  g_free (zone);
}

static void
finish_context (Context *context)
{
  while (context->pending.tail != NULL)
    add_zone (context, context->pending.tail->data);
}

static void
context_free (Context *context)
{
  while (context->pending.head != NULL)
    g_free (g_queue_pop_head_link (&context->pending)->data);
  g_hash_table_unref (context->open);
  g_hash_table_unref (context->queries);
  g_free (context);
}

static Context *
find_context (FnlTracyStream *self, guint64 id)
{
  if (self->gpu->contexts[id] == NULL)
    fnl_tracy_stream_report_orphan (self);

  return self->gpu->contexts[id];
}

/* Converts GPU ticks to nanoseconds. The result stays within FNL_TIME_LIMIT, so that differences
 * cannot overflow. */
static gint64
scale_ticks (const Context *context, guint64 ticks)
{
  const gint64 limit = FNL_TIME_LIMIT - 1;
  double scaled = (double) (gint64) ticks * context->period;

  if (context->period == 1)
    return CLAMP ((gint64) ticks, -limit, limit);

  return scaled > -0x1p61 && scaled < 0x1p61 ? (gint64) scaled : 0;
}

static void
set_origin (Context *context, const FnlTracyItem *item)
{
  context->gpu_origin = scale_ticks (context, item->fields[0]);
  context->cpu_origin = fnl_time_is_valid (item->time) ? item->time : 0;
}

static void
read_context (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const guint64 *fields = event->item.fields;
  Context **slot = &self->gpu->contexts[fields[3]];
  Context *context = g_new0 (Context, 1);

  context->queue = fnl_tracy_add_queue (self->trace, fields[5]);
  context->thread = fields[1];
  context->period = fnl_bits_to_float (fields[2]);
  context->is_calibrated = (fields[4] & FLAG_CALIBRATED) != 0;
  context->slope = 1;
  context->open = g_hash_table_new (NULL, NULL);
  context->queries = g_hash_table_new (NULL, NULL);
  context->latest = FNL_TIME_NONE;
  set_origin (context, &event->item);

  if (*slot != NULL)
    finish_context (*slot);
  g_clear_pointer (slot, context_free);
  *slot = context;
}

static void
read_name (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Context *context = find_context (self, event->item.fields[0]);

  if (context != NULL)
    fnl_tracy_queue_set_name (context->queue, fnl_tracy_stream_take_text (self));
}

static void
read_calibration (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const guint64 *fields = event->item.fields;
  Context *context = find_context (self, fields[2]);
  gint64 gpu_elapsed;

  if (context == NULL || !context->is_calibrated)
    return;

  gpu_elapsed = scale_ticks (context, fields[0]) - context->gpu_origin;
  if (gpu_elapsed != 0)
    context->slope = (double) (gint64) fields[1] / (double) gpu_elapsed;
  set_origin (context, &event->item);
}

static void
read_sync (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Context *context = find_context (self, event->item.fields[1]);

  if (context == NULL)
    return;

  context->last_tick = 0;
  context->lap = context->lapped = 0;
  if (!context->is_calibrated)
    set_origin (context, &event->item);
}

/* Undoes the wrap-around of a narrow GPU counter, whose period is taken to be the next power of two
 * above its last value. */
static guint64
unwrap (Context *context, gint64 tick)
{
  if (context->last_tick > MIN_WRAP && tick < context->last_tick - MIN_WRAP)
    {
      if (context->lap == 0)
        context->lap = G_GUINT64_CONSTANT (1) << (64 - __builtin_clzll (context->last_tick));
      context->lapped += context->lap;
    }
  context->last_tick = tick;

  return (guint64) tick + context->lapped;
}

static FnlTime
convert (Context *context, gint64 tick)
{
  gint64 elapsed = scale_ticks (context, unwrap (context, tick)) - context->gpu_origin;

  if (context->is_calibrated)
    return fnl_tracy_truncate_time ((double) elapsed * context->slope
                                    + (double) context->cpu_origin);

  return fnl_time_is_valid (elapsed) && fnl_time_is_valid (elapsed + context->cpu_origin)
             ? elapsed + context->cpu_origin
             : FNL_TIME_NONE;
}

static void
close_query (Context *context, Zone *zone)
{
  if (--zone->n_queries == 0 && zone->has_ended)
    add_zone (context, zone);
}

/* Makes @zone await the result of @query. If the game reuses a query id before its result has
 * arrived, that result is lost, so the earlier zone stops waiting for it. */
static void
open_query (Context *context, guint16 query, Zone *zone)
{
  Zone *earlier = g_hash_table_lookup (context->queries, GUINT_TO_POINTER (query));

  zone->n_queries++;
  g_hash_table_insert (context->queries, GUINT_TO_POINTER (query), zone);
  if (earlier != NULL)
    close_query (context, earlier);
}

static guint32
get_thread (const Context *context, const FnlTracyItem *item)
{
  return context->thread != 0 ? context->thread : item->fields[0];
}

static void
read_begin (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  Context *context = find_context (self, item->fields[2]);
  guint32 thread;
  Zone *zone;

  if (context == NULL)
    return;

  thread = get_thread (context, item);
  fnl_tracy_stream_ensure_thread (self, thread);

  zone = g_new0 (Zone, 1);
  zone->link.data = zone;
  zone->outer = g_hash_table_lookup (context->open, GUINT_TO_POINTER (thread));
  zone->zone = (FnlTracyGpuZone){
    .cpu = { item->time, FNL_TIME_NONE },
    .gpu = { FNL_TIME_NONE, FNL_TIME_NONE },
    .thread = thread,
    .timer = item->type->kind == FNL_TRACY_GPU_BEGIN
                 ? fnl_tracy_stream_ensure_timer (self, FNL_TRACK_GPU_QUEUE, item->fields[3])
                 : fnl_tracy_stream_ensure_dynamic_timer (self, FNL_TRACK_GPU_QUEUE),
    .is_outermost = zone->outer == NULL,
  };

  g_queue_push_tail_link (&context->pending, &zone->link);
  g_hash_table_insert (context->open, GUINT_TO_POINTER (thread), zone);
  open_query (context, item->fields[1], zone);
}

static void
read_end (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  Context *context = self->gpu->contexts[item->fields[2]];
  gpointer thread = context != NULL ? GUINT_TO_POINTER (get_thread (context, item)) : NULL;
  Zone *zone = context != NULL ? g_hash_table_lookup (context->open, thread) : NULL;

  if (zone == NULL)
    {
      fnl_tracy_stream_report_orphan (self);
      return;
    }

  if (zone->outer != NULL)
    g_hash_table_insert (context->open, thread, zone->outer);
  else
    g_hash_table_remove (context->open, thread);

  zone->zone.cpu.end = item->time;
  open_query (context, item->fields[1], zone);
  zone->has_ended = TRUE;
}

/* Reads a timestamp query's result. A zone's first is its start on the GPU, the second its end. */
static void
read_time (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Context *context = find_context (self, event->item.fields[1]);
  gpointer query = GUINT_TO_POINTER ((guint16) event->item.fields[0]);
  FnlTime time;
  Zone *zone;

  if (context == NULL)
    return;

  time = convert (context, event->item.time);
  if ((zone = g_hash_table_lookup (context->queries, query)) == NULL)
    {
      fnl_tracy_stream_report_orphan (self);
      return;
    }

  g_hash_table_remove (context->queries, query);
  *(zone->n_times++ == 0 ? &zone->zone.gpu.start : &zone->zone.gpu.end) = time;
  context->latest = time;
  close_query (context, zone);
}

/* Lets the track nest and show the finished zones, up to the earliest GPU start of an unfinished
 * zone, which may still become the parent of later ones. */
static void
settle_context (Context *context)
{
  FnlTime time = context->latest;

  if (time == FNL_TIME_NONE)
    return;

  for (const GList *link = context->pending.head; link != NULL; link = link->next)
    {
      FnlTime start = ((const Zone *) link->data)->zone.gpu.start;

      if (start > context->latest - TIME_PATIENCE)
        time = MIN (time, start);
    }

  fnl_tracy_queue_settle (context->queue, time);
}

static void
for_contexts (FnlTracyStream *self, void (*func) (Context *context))
{
  for (guint i = 0; i < N_CONTEXTS; i++)
    if (self->gpu->contexts[i] != NULL)
      func (self->gpu->contexts[i]);
}

static void
flush (FnlTracyStream *self)
{
  for_contexts (self, settle_context);
}

static void
finish (FnlTracyStream *self)
{
  for_contexts (self, finish_context);
}

static void
hold (FnlTracyStream *self, FnlUsage *usage)
{
  for (guint i = 0; i < N_CONTEXTS; i++)
    for (const GList *link = self->gpu->contexts[i] != NULL ? self->gpu->contexts[i]->pending.head
                                                            : NULL;
         link != NULL; link = link->next)
      fnl_usage_add (usage, FNL_ID_TIMER, ((const Zone *) link->data)->zone.timer);
}

static void
init (FnlTracyStream *self)
{
  self->gpu = g_new0 (Gpu, 1);
}

static void
clear (FnlTracyStream *self)
{
  for_contexts (self, context_free);
  g_free (self->gpu);
}

const FnlTracyStreamPart fnl_tracy_gpu_items_part = {
  .handlers = {
    [FNL_TRACY_GPU_CONTEXT] = read_context,
    [FNL_TRACY_GPU_NAME] = read_name,
    [FNL_TRACY_GPU_CALIBRATION] = read_calibration,
    [FNL_TRACY_GPU_SYNC] = read_sync,
    [FNL_TRACY_GPU_BEGIN] = read_begin,
    [FNL_TRACY_DYNAMIC_GPU_BEGIN] = read_begin,
    [FNL_TRACY_GPU_END] = read_end,
    [FNL_TRACY_GPU_TIME] = read_time,
  },
  .init = init,
  .clear = clear,
  .flush = flush,
  .finish = finish,
  .hold = hold,
};
