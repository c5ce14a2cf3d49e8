/* Reads the events in which Fenceline's export stores GPU work, fences, tasks and frame stats. */

#include "config.h"

#include "fnl-chrome-private.h"
#include "syntax/fnl-json-cursor.h"
#include "syntax/fnl-json-number.h"

const char *const fnl_chrome_task_stages[] = {
  [FNL_TASK_CREATED] = "created",     [FNL_TASK_LAUNCHED] = "launched",
  [FNL_TASK_SCHEDULED] = "scheduled", [FNL_TASK_STARTED] = "started",
  [FNL_TASK_FINISHED] = "finished",   [FNL_TASK_COMPLETED] = "completed",
  [FNL_TASK_DESTROYED] = "destroyed", [FNL_N_TASK_STAGES] = NULL,
};
const char *const fnl_chrome_task_link_kinds[] = {
  [FNL_LINK_PREREQUISITE] = "prerequisite",
  [FNL_LINK_NESTED] = "nested",
  [FNL_LINK_BY_TIME] = "by_time",
  NULL,
};
const char *const fnl_chrome_stat_operations[] = {
  [FNL_STAT_BEGIN] = "begin",
  [FNL_STAT_END] = "end",
  [FNL_STAT_BEGIN_EXCLUSIVE] = "begin_exclusive",
  [FNL_STAT_END_EXCLUSIVE] = "end_exclusive",
  [FNL_STAT_SET] = "set",
  [FNL_STAT_MIN] = "min",
  [FNL_STAT_MAX] = "max",
  [FNL_STAT_ACCUMULATE] = "accumulate",
  NULL,
};

/* The whole numbers (guint64) in @arg, if it is an array. */
static GArray *
list_numbers (const FnlArg *arg)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 number;

  if (arg->type == FNL_ARG_JSON && arg->text[0] == '[')
    FNL_JSON_FOR_ITEMS (item, ((FnlJsonValue){ fnl_slice (arg->text), FNL_JSON_ARRAY }))
      if (fnl_json_parse_uint (item.value.text, &number))
        g_array_append_val (numbers, number);

  return numbers;
}

static gboolean
parse_statistics (const FnlArg *arg, FnlPipelineStatistics *statistics)
{
  g_autoptr (GArray) numbers = list_numbers (arg);

  if (numbers->len != FNL_N_STATISTICS)
    return FALSE;

  memcpy (statistics->counts, numbers->data, sizeof statistics->counts);

  return TRUE;
}

FnlArgs
fnl_extension_restore_pass_args (FnlChromeReader *self, FnlArgs args)
{
  FnlPipelineStatistics statistics;
  FnlArg arg;

  g_byte_array_set_size (self->pass_args, 0);

  for (const guint8 *start = args.data; fnl_args_next (&args, &arg); start = args.data)
    if (arg.type == FNL_ARG_INT && g_str_equal (arg.key, FNL_KEY_PASS_FRAME))
      fnl_args_add_frame (self->pass_args, arg.int_value);
    else if (g_str_equal (arg.key, FNL_KEY_STATISTICS) && parse_statistics (&arg, &statistics))
      fnl_args_add_statistics (self->pass_args, &statistics);
    else
      g_byte_array_append (self->pass_args, start, args.data - start);

  return fnl_args_view (self->pass_args);
}

static FnlMoment
get_submit (FnlChromeReader *self)
{
  FnlTrackSet *tracks = self->events->tracks;
  FnlMoment submit = { fnl_extension_get_time (self, "submit_ns"), FNL_ID_NONE };
  gint64 pid = fnl_extension_get_int (self, "submit_pid", -1);
  gint64 tid = fnl_extension_get_int (self, "submit_tid", -1);

  if (pid >= 0 && tid >= 0)
    submit.track = fnl_track_writer_get_id (fnl_track_set_open (
        tracks, fnl_track_set_get_thread (tracks, fnl_owner_id (pid), fnl_owner_id (tid))));

  return submit;
}

/* Reads a batch of GPU work, or a stall of a queue. */
static void
read_queue_interval (FnlChromeReader *self)
{
  const FnlTraceEvent *event = self->event;
  gint64 tid = fnl_extension_get_int (self, "queue", -1);
  FnlEventTrack *queue;
  FnlRange range;

  if (!fnl_extension_require (self, event->duration >= 0 && tid >= 0))
    return;

  queue = fnl_track_set_get_thread (self->events->tracks, event->process->id, fnl_owner_id (tid));
  fnl_extension_apply_kind (queue, FNL_TRACK_GPU_QUEUE);
  if (!fnl_extension_require (self, queue->kind == FNL_TRACK_GPU_QUEUE))
    return;

  range = (FnlRange){ event->time, event->time + event->duration };
  fnl_track_set_open (self->events->tracks, queue);

  if (fnl_slice_is (event->category, FNL_CATEGORY_WORK))
    fnl_track_writer_add_work (
        queue->writer,
        &(FnlGpuWork){ range.start, range.end, get_submit (self),
                       fnl_extension_get_int (self, FNL_KEY_PASS_FRAME, FNL_FRAME_NONE) });
  else
    fnl_track_writer_add_stall (queue->writer, range);
}

static void
read_fence_marker (FnlChromeReader *self)
{
  const FnlTraceEvent *event = self->event;
  const char *name = fnl_extension_get_text (self, "fence");
  FnlFenceMarker marker = {
    .time = event->time,
    .operation =
        fnl_slice_is (event->category, FNL_CATEGORY_SIGNAL) ? FNL_FENCE_SIGNAL : FNL_FENCE_WAIT,
    .has_gpu_time = fnl_extension_get_boolean (self, "has_gpu_time"),
  };
  guint64 id;

  if (!fnl_extension_require (self, name != NULL && fnl_extension_find_uint (self, "fence_id", &id)
                                        && fnl_extension_find_uint (self, "value", &marker.value)))
    return;

  if (fnl_id_map_lookup (&self->fences, id) == FNL_ID_MAP_MISSING)
    fnl_id_map_insert (&self->fences, id, fnl_builder_add_fence (self->builder, name));

  marker.fence = fnl_id_map_lookup (&self->fences, id);
  marker.track =
      fnl_track_writer_get_id (fnl_track_set_open (self->events->tracks, event->scopes->track));
  marker.cpu = get_submit (self);
  fnl_builder_add_fence_marker (self->builder, &marker);
}

static void
read_listed_pass (FnlChromeReader *self)
{
  FnlListedPass pass = { fnl_extension_get_text (self, "name"),
                         fnl_extension_get_time (self, "duration_ns") };
  FnlArg arg;

  pass.has_statistics = fnl_extension_find_arg (self, FNL_KEY_STATISTICS, &arg)
                        && parse_statistics (&arg, &pass.statistics);
  if (fnl_extension_require (self, pass.name != NULL))
    fnl_builder_add_listed_pass (self->builder, &pass);
}

static void
read_task_moment (FnlChromeReader *self)
{
  const char *name = fnl_extension_get_text (self, "name");
  int stage = fnl_extension_get_choice (self, "stage", fnl_chrome_task_stages);
  guint64 id;

  if (!fnl_extension_require (self, stage >= 0 && fnl_extension_find_uint (self, "task", &id)))
    return;

  if (name != NULL)
    fnl_builder_set_task_name (self->builder, id, name);
  fnl_builder_set_task_moment (self->builder, id, stage, fnl_extension_get_moment (self));
}

static void
read_task_link (FnlChromeReader *self)
{
  int kind = fnl_extension_get_choice (self, "kind", fnl_chrome_task_link_kinds);
  guint64 from, to;

  if (fnl_extension_require (self, kind >= 0 && fnl_extension_find_uint (self, "from", &from)
                                       && fnl_extension_find_uint (self, "to", &to)))
    fnl_builder_link_tasks (self->builder, kind, from, to,
                            fnl_extension_get_time (self, "time_ns"));
}

static void
read_task_wait (FnlChromeReader *self)
{
  g_autoptr (GArray) tasks = NULL;
  FnlMoment start = fnl_extension_get_moment (self);
  FnlMoment end = { fnl_extension_get_time (self, "end_ns"), start.track };
  FnlArg arg;

  if (!fnl_extension_require (self, start.time != FNL_TIME_NONE && start.track != FNL_ID_NONE
                                        && fnl_extension_find_arg (self, "tasks", &arg)))
    return;

  tasks = list_numbers (&arg);
  fnl_builder_begin_task_wait (self->builder, start, (const guint64 *) (gconstpointer) tasks->data,
                               tasks->len);
  if (end.time != FNL_TIME_NONE)
    fnl_builder_end_task_wait (self->builder, end);
}

static gint32
get_stat_category (const FnlChromeReader *self)
{
  return (gint32) fnl_extension_get_int (self, "category", 0);
}

static void
read_stat_category (FnlChromeReader *self)
{
  const char *name = fnl_extension_get_text (self, "name");

  if (fnl_extension_require (self, name != NULL))
    fnl_builder_add_stat_category (self->builder, get_stat_category (self), name);
}

static void
read_stat (FnlChromeReader *self)
{
  FnlStatDefinition stat = { .name = fnl_extension_get_text (self, "name"),
                             .category = get_stat_category (self),
                             .is_inline = fnl_extension_get_boolean (self, "is_inline") };

  if (fnl_extension_require (self, fnl_extension_find_uint (self, "stat", &stat.id)))
    fnl_builder_define_stat (self->builder, &stat);
}

static void
read_stat_capture (FnlChromeReader *self)
{
  FnlStatCapture capture = {
    .start = fnl_extension_get_time (self, "time_ns"),
    .end = fnl_extension_get_time (self, "end_ns"),
    .name = fnl_extension_get_text (self, "name"),
    .render_thread = fnl_extension_get_track (self, "render_tid"),
    .rhi_thread = fnl_extension_get_track (self, "rhi_tid"),
    .wants_counts = fnl_extension_get_boolean (self, "wants_counts"),
  };

  if (fnl_extension_require (self, capture.start != FNL_TIME_NONE))
    fnl_builder_begin_stat_capture (self->builder, &capture);
}

static void
read_stat_marker (FnlChromeReader *self)
{
  int operation = fnl_extension_get_choice (self, "operation", fnl_chrome_stat_operations);
  FnlMoment moment = fnl_extension_get_moment (self);
  FnlStatMarker marker = { .time = moment.time, .track = moment.track, .operation = operation };
  FnlArg arg;

  marker.is_float = fnl_extension_find_arg (self, "float", &arg);
  if (marker.is_float)
    marker.float_value = fnl_extension_get_double (self, "float");
  else
    marker.int_value = fnl_extension_get_int (self, "int", 0);
  if (fnl_extension_require (self, operation >= 0
                                       && fnl_extension_find_uint (self, "stat", &marker.stat)))
    fnl_builder_add_stat_marker (self->builder, &marker);
}

static void
read_stat_event (FnlChromeReader *self)
{
  const char *text = fnl_extension_get_text (self, "text");

  if (fnl_extension_require (self, text != NULL))
    fnl_builder_add_stat_event (self->builder, fnl_extension_get_moment (self),
                                get_stat_category (self), text);
}

static void
read_swap_chain (FnlChromeReader *self)
{
  FnlSwapChain chain = { fnl_extension_get_text (self, "selector"), .is_chosen = TRUE };

  if (fnl_extension_require (self,
                             chain.selector != NULL
                                 && fnl_extension_find_uint (self, "frames", &chain.n_frames)))
    fnl_builder_add_swap_chain (self->builder, &chain);
}

const FnlExtensionReader fnl_extension_record_readers[] = {
  { FNL_CATEGORY_STAT_MARKER, 'M', read_stat_marker },
  { FNL_CATEGORY_TASK, 'M', read_task_moment },
  { FNL_CATEGORY_TASK_LINK, 'M', read_task_link },
  { FNL_CATEGORY_TASK_WAIT, 'M', read_task_wait },
  { FNL_CATEGORY_WORK, 'X', read_queue_interval },
  { FNL_CATEGORY_STALL, 'X', read_queue_interval },
  { FNL_CATEGORY_SIGNAL, 'i', read_fence_marker },
  { FNL_CATEGORY_WAIT, 'i', read_fence_marker },
  { FNL_CATEGORY_LISTED_PASS, 'M', read_listed_pass },
  { FNL_CATEGORY_STAT_CATEGORY, 'M', read_stat_category },
  { FNL_CATEGORY_STAT, 'M', read_stat },
  { FNL_CATEGORY_STAT_CAPTURE, 'M', read_stat_capture },
  { FNL_CATEGORY_STAT_EVENT, 'M', read_stat_event },
  { FNL_CATEGORY_SWAP_CHAIN, 'M', read_swap_chain },
  { NULL },
};
