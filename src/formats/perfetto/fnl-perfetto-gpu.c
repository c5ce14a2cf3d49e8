/* Reads GPU render stage events, which become the spans of GPU queues. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "fnl-perfetto-private.h"
#include "fnl-phrase.h"
#include "trace-events/fnl-event-hash.h"

enum
{
  STAGE_EVENT_ID = 1,
  STAGE_DURATION = 2,
  STAGE_QUEUE_INDEX = 3,
  STAGE_INDEX = 4,
  STAGE_CONTEXT = 5,
  STAGE_EXTRA = 6,
  STAGE_SPECIFICATIONS = 7,
  STAGE_RENDER_TARGET = 8,
  STAGE_RENDER_PASS = 9,
  STAGE_SUBMISSION = 10,
  STAGE_GPU = 11,
  STAGE_COMMAND_BUFFER = 12,
  STAGE_QUEUE_IID = 13,
  STAGE_IID = 14,
  STAGE_NAME = 17,
  STAGE_WAITS = 18,
  STAGE_NAME_IID = 20,
};
enum
{
  SPECIFICATIONS_QUEUES = 2,
  SPECIFICATIONS_STAGES = 3
};
enum
{
  PAIR_NAME = 1,
  PAIR_VALUE = 2
};

FnlNameId
fnl_perfetto_make_name (FnlPerfetto *self, const char *pattern, guint64 number)
{
  char digits[FNL_NUMBER_TEXT_SIZE];

  g_snprintf (digits, sizeof digits, "%" PRIu64, number);
  g_string_replace (g_string_assign (self->scratch, pattern), "%s", digits, 1);

  return fnl_name_table_add (self->events->names, fnl_slice_from_string (self->scratch));
}

/* Returns the pseudo-process that groups the tracks of a GPU. A GPU belongs to no single process,
 * so it gets its own group, sorted first. */
FnlProcess *
fnl_perfetto_get_device (FnlPerfetto *self, guint64 index)
{
  FnlSlice label =
      fnl_name_table_get (self->events->names, fnl_perfetto_make_name (self, "GPU %s", index));
  FnlProcess *device = fnl_track_set_get_process (
      self->events->tracks, (FnlOwnerId){ (gint64) fnl_hash_text (0, label), label });

  device->sort_index = G_MININT64;

  return device;
}

static void
read_names (FnlPerfetto *self, GArray *names, FnlMessage specifications, guint number)
{
  FnlMessage entry;

  if (fnl_message_has (specifications, FNL_BYTES (number)))
    g_array_set_size (names, 0);

  while (fnl_message_next_message (&specifications, number, &entry))
    {
      FnlNameId name = fnl_perfetto_get_name (self, entry, PAIR_NAME);

      g_array_append_val (names, name);
    }
}

/* The name of a queue or a stage, which is given by an interned id or, in older traces, an index.
 */
static FnlNameId
look_up (FnlPerfetto *self,
         FnlMessage stage,
         guint iid_field,
         guint index_field,
         const GArray *names,
         const char *pattern)
{
  guint64 number = fnl_message_get_uint (stage, index_field);
  FnlNameId name = number < names->len ? g_array_index (names, FnlNameId, number) : FNL_NAME_EMPTY;

  if (fnl_message_has (stage, FNL_VARINT (iid_field)))
    {
      number = fnl_message_get_uint (stage, iid_field);
      name = fnl_perfetto_get_interned (self, FNL_INTERNED_GPU_SPECIFICATIONS, number);
    }

  return name != FNL_NAME_EMPTY ? name : fnl_perfetto_make_name (self, pattern, number);
}

/* Whether spans on the queue called @name mean that the GPU is busy. Mesa's Intel driver declares a
 * "queue" for each kind of stage, named PROCESS-QUEUE-NUMBER-STAGE, and its stages "frame", "queue"
 * (the game's labels) and "stall" include idle time. */
static gboolean
holds_work (FnlSlice name)
{
  static const char *const idle_stages[] = { "frame", "queue", "stall", NULL };
  const char *dash = memrchr (name.data, '-', name.length);

  return dash == NULL || dash == name.data || !g_ascii_isdigit (dash[-1])
         || fnl_slice_find ((FnlSlice){ dash + 1, name.data + name.length - dash - 1 }, idle_stages)
                < 0;
}

static FnlEventTrack *
get_queue (FnlPerfetto *self, FnlMessage stage)
{
  FnlNameId name = look_up (self, stage, STAGE_QUEUE_IID, STAGE_QUEUE_INDEX, self->gpu.queue_names,
                            NC_ ("placeholder", "Queue %s"));
  FnlEventTrack *queue = fnl_track_set_get_track (
      self->events->tracks,
      fnl_perfetto_get_device (self, (guint32) fnl_message_get_uint (stage, STAGE_GPU)),
      holds_work (fnl_name_table_get (self->events->names, name)) ? FNL_TRACK_GPU_QUEUE
                                                                  : FNL_TRACK_ASYNC,
      name);

  if (queue->scopes == NULL)
    {
      queue->name = name;
      queue->scopes = fnl_track_set_add_list (self->events->tracks);
      queue->scopes->track = queue;
    }

  return queue;
}

static gboolean
check_queue (FnlPerfetto *self, FnlMessage stage)
{
  FnlField iid;

  if (!fnl_message_find (stage, FNL_VARINT (STAGE_QUEUE_IID), &iid)
      || fnl_perfetto_find_interned (self, FNL_INTERNED_GPU_SPECIFICATIONS, iid.value)
             != FNL_ID_MAP_MISSING)
    return TRUE;

  fnl_perfetto_report (
      self, "unknown-gpu-queue", FNL_PROBLEM_LOSS,
      N_ ("Its render stage is on a queue that its writer has not defined, and was skipped."));

  return FALSE;
}

static FnlNameId
get_stage_name (FnlPerfetto *self, FnlMessage stage)
{
  if (fnl_message_has (stage, FNL_BYTES (STAGE_NAME)))
    return fnl_perfetto_get_name (self, stage, STAGE_NAME);

  if (fnl_message_has (stage, FNL_VARINT (STAGE_NAME_IID)))
    return fnl_perfetto_get_interned (self, FNL_INTERNED_EVENT_NAMES,
                                      fnl_message_get_uint (stage, STAGE_NAME_IID));

  return look_up (self, stage, STAGE_IID, STAGE_INDEX, self->gpu.stage_names,
                  NC_ ("placeholder", "Stage %s"));
}

static FnlArgs
read_stage_args (FnlPerfetto *self, FnlMessage stage)
{
  static const char *const keys[] = {
    [STAGE_CONTEXT] = "context",
    [STAGE_RENDER_TARGET] = "render_target",
    [STAGE_RENDER_PASS] = "render_pass",
    [STAGE_SUBMISSION] = "submission_id",
    [STAGE_COMMAND_BUFFER] = "command_buffer",
  };
  guint64 pid = fnl_perfetto_find_interned (self, FNL_INTERNED_GRAPHICS_CONTEXTS,
                                            fnl_message_get_uint (stage, STAGE_CONTEXT));
  GByteArray *args = g_byte_array_set_size (self->args, 0);
  FnlField field;

  if (pid != FNL_ID_MAP_MISSING)
    fnl_args_add_uint (args, "pid", -1, pid);

  while (fnl_message_next (&stage, &field))
    if (field.tag == FNL_BYTES (STAGE_EXTRA))
      {
        FnlSlice key = fnl_message_get_text (fnl_field_get_message (&field, &stage), PAIR_NAME);
        FnlSlice text = fnl_message_get_text (fnl_field_get_message (&field, &stage), PAIR_VALUE);

        fnl_args_add_string (args, key.data, (gssize) key.length, text.data, (gssize) text.length);
      }
    else if (field.tag < FNL_VARINT (G_N_ELEMENTS (keys))
             && field.tag == FNL_VARINT (field.tag >> 3) && keys[field.tag >> 3] != NULL)
      fnl_args_add_uint (args, keys[field.tag >> 3], -1, field.value);

  return fnl_args_view (args);
}

/* Adds a flow to this stage from each stage that it waited for. */
static void
read_waits (FnlPerfetto *self, FnlMessage stage, FnlFlowMark mark)
{
  FnlNumbers waits = fnl_message_get_numbers (stage, FNL_VARINT (STAGE_WAITS));
  guint64 id;

  for (mark.phase = FNL_FLOW_TARGET; fnl_numbers_next (&waits, &id);)
    {
      mark.id = fnl_hash_pair (STAGE_EVENT_ID, id);
      fnl_events_add_flow_mark (self->events, &mark);
    }

  mark.phase = FNL_FLOW_SOURCE;
  mark.id = fnl_hash_pair (STAGE_EVENT_ID, fnl_message_get_uint (stage, STAGE_EVENT_ID));

  if (fnl_message_has (stage, FNL_VARINT (STAGE_EVENT_ID)))
    fnl_events_add_flow_mark (self->events, &mark);
}

void
fnl_perfetto_read_stage (FnlPerfetto *self, FnlMessage stage)
{
  FnlMessage specifications = fnl_message_get_message (stage, STAGE_SPECIFICATIONS);
  gboolean has_duration = fnl_message_has (stage, FNL_VARINT (STAGE_DURATION));
  guint64 duration = fnl_message_get_uint (stage, STAGE_DURATION);
  FnlEventTrack *queue;
  FnlRange range;
  FnlNameId name;

  read_names (self, self->gpu.queue_names, specifications, SPECIFICATIONS_QUEUES);
  read_names (self, self->gpu.stage_names, specifications, SPECIFICATIONS_STAGES);
  range.start =
      specifications.at == NULL || has_duration ? fnl_perfetto_get_time (self) : FNL_TIME_NONE;

  if (range.start == FNL_TIME_NONE || !check_queue (self, stage))
    return;

  range.end = range.start + (FnlTime) MIN (duration, (guint64) (FNL_TIME_LIMIT - range.start));
  queue = get_queue (self, stage);
  name = get_stage_name (self, stage);
  fnl_perfetto_expand_name (self, name);

  if (!has_duration)
    {
      fnl_scope_list_add (queue->scopes, FNL_SCOPE_INSTANT, range.start, name,
                          read_stage_args (self, stage));
      return;
    }

  fnl_track_set_add_span (self->events->tracks, queue, range, name, read_stage_args (self, stage));
  if (queue->kind == FNL_TRACK_GPU_QUEUE)
    fnl_track_writer_add_work (
        queue->writer, &(FnlGpuWork){ range.start, range.end, FNL_MOMENT_NONE, FNL_FRAME_NONE });
  read_waits (
      self, stage,
      (FnlFlowMark){
          .time = range.start, .scopes = queue->scopes, .binding = FNL_BIND_TIMER, .name = name });
}
