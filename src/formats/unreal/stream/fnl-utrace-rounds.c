/* Keeps a trace's streams and event types, and runs the rounds: each round parses the packets that
 * have been queued since the last. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-parallel.h"
#include "unreal/fnl-utrace-private.h"

#define THREADLESS_STREAM 0x3ffe

/* If the first data lies this long after the start of the game's clock, the recorder connected
 * late. */
#define LATE_START (5 * FNL_SECOND)

static const FnlUtracePart *const parts[] = {
  &fnl_utrace_process_part, &fnl_utrace_timers_part,     &fnl_utrace_frames_part,
  &fnl_utrace_regions_part, &fnl_utrace_log_part,        &fnl_utrace_counters_part,
  &fnl_utrace_gpu_part,     &fnl_utrace_gpu_passes_part, &fnl_utrace_tasks_part,
  &fnl_utrace_csv_part,
};

static const struct
{
  const char *name;
  FnlUtraceRole role;
} roles[] = {
  { "$Trace.NewTrace", FNL_UTRACE_ROLE_CLOCK },
  { "$Trace.Timing", FNL_UTRACE_ROLE_CLOCK },
  { "$Trace.ThreadTiming", FNL_UTRACE_ROLE_THREAD_TIMING },
  { "CpuProfiler.EventBatch", FNL_UTRACE_ROLE_BATCH_1 },
  { "CpuProfiler.EndCapture", FNL_UTRACE_ROLE_BATCH_1 },
  { "CpuProfiler.EventBatchV2", FNL_UTRACE_ROLE_BATCH_2 },
  { "CpuProfiler.EventBatchV3", FNL_UTRACE_ROLE_BATCH_3 },
  { "CpuProfiler.EndThread", FNL_UTRACE_ROLE_END_THREAD },
};

/* Streams */

FnlUtraceStream *
fnl_utrace_get_stream (FnlUtrace *reader, guint16 id)
{
  guint first_thread = reader->protocol == 4 ? 1 : 2;
  FnlUtraceStream *stream = reader->streams_by_id[id];

  if (stream != NULL)
    return stream;

  stream = g_new (FnlUtraceStream, 1);
  *stream = (FnlUtraceStream){ .reader = reader, .id = id, .track = FNL_ID_NONE };
  stream->framer = fnl_utrace_framer_new (stream);

  if (id >= first_thread && id < THREADLESS_STREAM)
    {
      g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "Thread %u"), id);
      FnlTrackWriter *writer = fnl_builder_add_track (reader->builder, FNL_TRACK_THREAD, name);

      stream->track = fnl_track_writer_get_id (writer);
      stream->scopes = fnl_utrace_scopes_new (stream, writer);
    }

  g_ptr_array_add (reader->streams, stream);

  return reader->streams_by_id[id] = stream;
}

static void
free_stream (gpointer data)
{
  FnlUtraceStream *stream = data;

  g_clear_pointer (&stream->scopes, fnl_utrace_scopes_free);
  fnl_utrace_framer_free (stream->framer);
  fnl_utrace_queue_clear (&stream->packets);
  fnl_utrace_queue_clear (&stream->setup_records);
  fnl_utrace_queue_clear (&stream->handled_records);
  fnl_utrace_queue_clear (&stream->scope_records);
  g_free (stream);
}

/* Declarations and the clock */

static void
assign_role (FnlUtrace *reader, FnlUtraceType *type)
{
  static const char scope_logger[] = "Cpu.";

  reader->expects_batches |= g_str_has_prefix (type->name, "CpuProfiler.");

  if (g_str_has_prefix (type->name, scope_logger))
    {
      type->role = FNL_UTRACE_ROLE_MARKED_SCOPE;
      type->timer = fnl_builder_intern_timer (reader->builder, FNL_TRACK_THREAD,
                                              type->name + strlen (scope_logger), -1);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    if (g_str_equal (roles[i].name, type->name))
      type->role = roles[i].role;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    for (const FnlUtraceHandler *handler = parts[i]->handlers; handler->name != NULL; handler++)
      if (g_str_equal (handler->name, type->name))
        {
          type->role = FNL_UTRACE_ROLE_HANDLED;
          type->handler = handler;
          type->handler_data = reader->part_data[i];
        }
}

/* Reads a declaration. Returns TRUE if its type is new. */
static gboolean
declare (FnlUtrace *reader, const FnlUtraceRecord *record)
{
  g_autoptr (FnlUtraceType) type =
      fnl_utrace_type_new (fnl_utrace_record_get_body (record), reader->protocol);
  FnlUtraceType **slot = type != NULL ? &reader->types[type->uid] : NULL;

  if (slot != NULL && *slot == NULL)
    {
      assign_role (reader, type);
      *slot = g_steal_pointer (&type);
      return TRUE;
    }

  if (slot == NULL || !g_str_equal ((*slot)->name, type->name)
      || (*slot)->fixed_size != type->fixed_size)
    fnl_utrace_report (reader, FNL_UTRACE_BAD_DECLARATION, record->place.offset);

  return FALSE;
}

static void
set_clock (FnlUtrace *reader, const FnlUtraceEvent *event)
{
  double unix_time = fnl_utrace_event_get_double (event, "StartDateTime");

  if (reader->clock.frequency > 0
      || !fnl_utrace_clock_init (&reader->clock, fnl_utrace_event_get_uint (event, "StartCycle"),
                                 fnl_utrace_event_get_uint (event, "CycleFrequency")))
    return;

  if (unix_time > 0 && unix_time < G_MAXUINT32)
    fnl_builder_set_start_date (reader->builder, (guint64) unix_time);
}

/* Reads the stream's declarations and clock. Returns TRUE if any type is new. */
static gboolean
apply_setup (FnlUtrace *reader, FnlUtraceStream *stream)
{
  gboolean has_new_types = FALSE;
  const FnlUtraceRecord *record;

  for (; (record = fnl_utrace_queue_peek (&stream->setup_records)) != NULL;
       fnl_utrace_queue_pop (&stream->setup_records))
    {
      FnlUtraceEvent event = fnl_utrace_record_get_event (record, stream);

      if (record->kind == FNL_UTRACE_RECORD_DECLARATION)
        has_new_types |= declare (reader, record);
      else
        set_clock (reader, &event);
    }

  return has_new_types;
}

static gboolean
has_events (const FnlUtrace *reader)
{
  FNL_PTR_ARRAY_FOREACH (const FnlUtraceStream, stream, reader->streams)
    if (stream->handled_records.end > stream->handled_records.start
        || stream->scope_records.end > stream->scope_records.start)
      return TRUE;

  return FALSE;
}

static gboolean
ensure_clock (FnlUtrace *reader)
{
  if (reader->clock.frequency > 0)
    return TRUE;

  if (fnl_utrace_may_wait (reader, (FnlUtracePlace){ 0 }))
    return FALSE;

  if (fnl_utrace_clock_init (&reader->clock, 0, reader->given_tick_rate))
    return TRUE;

  /* A file that is cut off before its clock event is not an error, unless it has events whose times
   * need the tick rate. */
  reader->needs_tick_rate = !reader->is_finishing || has_events (reader);

  return FALSE;
}

/* Rounds: parsing the packets that have been queued */

static gsize
get_backlog (const FnlUtraceStream *stream)
{
  return stream->packets.end - stream->packets.start + stream->scope_records.end
         - stream->scope_records.start;
}

static int
compare_backlogs (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (get_backlog (*(FnlUtraceStream *const *) b),
                      get_backlog (*(FnlUtraceStream *const *) a));
}

/* Runs @func on all streams that have work, in parallel. The busiest go first, so that the cores
 * finish together. */
static void
run_on_busy_streams (FnlUtrace *reader, FnlParallelFunc func)
{
  g_autoptr (GPtrArray) busy = g_ptr_array_new ();

  FNL_PTR_ARRAY_FOREACH (FnlUtraceStream, stream, reader->streams)
    if (get_backlog (stream) > 0)
      g_ptr_array_add (busy, stream);

  g_ptr_array_sort (busy, compare_backlogs);
  fnl_parallel_for (busy->len, func, busy->pdata);
}

static void
frame_in_parallel (gsize index, guint worker, gpointer data)
{
  fnl_utrace_framer_run (((FnlUtraceStream **) data)[index]->framer, FALSE);
}

static void
write_in_parallel (gsize index, guint worker, gpointer data)
{
  FnlUtraceStream *stream = ((FnlUtraceStream **) data)[index];

  if (stream->scopes != NULL)
    fnl_utrace_scopes_run (stream->scopes, FALSE);
}

/* Parses the packets of one stream after another on this thread, and registers the event types that
 * they declare. Returns TRUE if any type is new. */
static gboolean
frame_in_turn (FnlUtrace *reader, gboolean may_give_up)
{
  gboolean has_new_types = FALSE;

  FNL_PTR_ARRAY_FOREACH (FnlUtraceStream, stream, reader->streams)
    {
      fnl_utrace_framer_run (stream->framer, may_give_up);

      while (apply_setup (reader, stream))
        {
          has_new_types = TRUE;
          fnl_utrace_framer_run (stream->framer, may_give_up);
        }
    }

  return has_new_types;
}

static void
frame_all (FnlUtrace *reader)
{
  FnlUtraceStream *declarations = fnl_utrace_get_stream (reader, 0);

  fnl_utrace_framer_run (declarations->framer, FALSE);
  apply_setup (reader, declarations);
  run_on_busy_streams (reader, frame_in_parallel);

  /* Protocol 4 may declare a type on any stream, and that can unblock other streams. So repeat
   * until no new type appears. */
  while (frame_in_turn (reader, FALSE))
    ;

  frame_in_turn (reader, TRUE);
}

/* Extends the session back to time 0 of the trace, unless the recorder connected late. In that case
 * the session begins at its first event. */
static void
settle_start (FnlUtrace *reader)
{
  FnlRange extent = fnl_builder_get_extent (reader->builder);

  reader->has_time_0 =
      extent.start < LATE_START || (reader->is_finishing && extent.start > extent.end);
  if (reader->has_time_0)
    fnl_builder_extend (reader->builder, 0);
}

void
fnl_utrace_read_round (FnlUtrace *reader)
{
  reader->round_position = reader->next_place.position;
  frame_all (reader);
  if (!ensure_clock (reader))
    return;

  fnl_utrace_dispatch (reader);
  run_on_busy_streams (reader, write_in_parallel);

  FNL_PTR_ARRAY_FOREACH (FnlUtraceStream, stream, reader->streams)
    {
      if (stream->scopes != NULL)
        fnl_utrace_scopes_run (stream->scopes, TRUE);

      fnl_utrace_queue_trim (&stream->packets);
      fnl_utrace_queue_trim (&stream->setup_records);
      fnl_utrace_queue_trim (&stream->handled_records);
      fnl_utrace_queue_trim (&stream->scope_records);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i]->end_round != NULL)
      parts[i]->end_round (reader->part_data[i]);

  if (!reader->has_time_0)
    settle_start (reader);
}

static gboolean
is_over (const FnlUtraceStream *stream)
{
  return stream->has_ended && get_backlog (stream) == 0
         && fnl_utrace_queue_peek (&stream->handled_records) == NULL
         && !fnl_utrace_framer_is_busy (stream->framer);
}

void
fnl_utrace_forget (gpointer data, FnlUsage *usage)
{
  FnlUtrace *reader = data;

  for (guint i = reader->streams->len; i-- > 0;)
    {
      FnlUtraceStream *stream = reader->streams->pdata[i];

      if (!is_over (stream))
        fnl_usage_add (usage, FNL_ID_TRACK, stream->track);
      else if (!fnl_usage_has (usage, FNL_ID_TRACK, stream->track))
        {
          reader->streams_by_id[stream->id] = NULL;
          g_ptr_array_remove_index (reader->streams, i);
        }
    }

  for (gsize uid = 0; uid < FNL_UTRACE_N_UIDS; uid++)
    if (reader->types[uid] != NULL && reader->types[uid]->role == FNL_UTRACE_ROLE_MARKED_SCOPE)
      fnl_usage_add (usage, FNL_ID_TIMER, reader->types[uid]->timer);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i]->forget != NULL)
      parts[i]->forget (reader->part_data[i], usage);
}

FnlUtrace *
fnl_utrace_new (FnlBuilder *builder)
{
  FnlUtrace *reader = g_new0 (FnlUtrace, 1);

  reader->builder = builder;
  reader->names = fnl_interner_new ();
  reader->types = g_new0 (FnlUtraceType *, FNL_UTRACE_N_UIDS);
  reader->streams_by_id = g_new0 (FnlUtraceStream *, FNL_UTRACE_N_THREAD_IDS);
  reader->streams = g_ptr_array_new_with_free_func (free_stream);
  reader->synced_position = G_MAXUINT64;
  reader->part_data = g_new (gpointer, G_N_ELEMENTS (parts));

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      reader->part_data[i] = parts[i]->size > 0
                                 ? memcpy (g_malloc0 (parts[i]->size), &reader, sizeof (gpointer))
                                 : reader;
      if (parts[i]->init != NULL)
        parts[i]->init (reader->part_data[i]);
    }

  return reader;
}

void
fnl_utrace_free (gpointer data)
{
  FnlUtrace *reader = data;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      if (parts[i]->clear != NULL)
        parts[i]->clear (reader->part_data[i]);
      if (parts[i]->size > 0)
        g_free (reader->part_data[i]);
    }

  for (gsize uid = 0; uid < FNL_UTRACE_N_UIDS; uid++)
    g_clear_pointer (&reader->types[uid], fnl_utrace_type_free);

  fnl_carry_clear (&reader->carry);
  fnl_interner_unref (reader->names);
  g_free (reader->types);
  g_free (reader->streams_by_id);
  g_ptr_array_unref (reader->streams);
  g_free (reader->part_data);
  g_free (reader);
}
