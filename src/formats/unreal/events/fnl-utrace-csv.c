/* Reads the events of Unreal's CSV profiler. They are stored as they come, and the analysis library
 * later sums them into frame stats. */

#include "config.h"

#include "unreal/fnl-utrace-private.h"

static void
on_category (gpointer data, const FnlUtraceEvent *event)
{
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);

  fnl_builder_add_stat_category (((FnlUtrace *) data)->builder,
                                 (gint32) fnl_utrace_event_get_int (event, "Index"), name);
}

static void
on_definition (gpointer data, const FnlUtraceEvent *event)
{
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);
  FnlStatDefinition definition = {
    .id = fnl_utrace_event_get_uint (event, "StatId"),
    .name = name,
    .category = (gint32) fnl_utrace_event_get_int (event, "CategoryIndex"),
    .is_inline = g_str_has_suffix (event->type->name, "InlineStat"),
  };

  fnl_builder_define_stat (((FnlUtrace *) data)->builder, &definition);
}

static void
add_marker (FnlUtrace *reader, const FnlUtraceEvent *event, FnlStatMarker marker)
{
  marker.time = fnl_utrace_get_time (reader, event, "Cycle");
  marker.stat = fnl_utrace_event_get_uint (event, "StatId");
  marker.track = event->track;
  fnl_builder_add_stat_marker (reader->builder, &marker);
}

static void
on_timer (gpointer data, const FnlUtraceEvent *event)
{
  add_marker (data, event, (FnlStatMarker){ .operation = event->type->handler->variant });
}

static void
on_custom_stat (gpointer data, const FnlUtraceEvent *event)
{
  static const FnlStatOperation operations[] = { FNL_STAT_SET, FNL_STAT_MIN, FNL_STAT_MAX,
                                                 FNL_STAT_ACCUMULATE };
  guint64 op = fnl_utrace_event_get_uint (event, "OpType");

  if (op >= G_N_ELEMENTS (operations))
    fnl_utrace_report (data, FNL_UTRACE_BAD_EVENT, event->offset);
  else if (g_str_has_suffix (event->type->name, "Float"))
    add_marker (data, event,
                (FnlStatMarker){ .operation = operations[op],
                                 .is_float = TRUE,
                                 .float_value = fnl_utrace_event_get_double (event, "Value") });
  else
    add_marker (data, event,
                (FnlStatMarker){ .operation = operations[op],
                                 .int_value = fnl_utrace_event_get_int (event, "Value") });
}

static void
on_event (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;
  g_autofree char *text = fnl_utrace_event_dup_name (event, "Text", 0);

  fnl_builder_add_stat_event (reader->builder, fnl_utrace_get_moment (reader, event, "Cycle"),
                              (gint32) fnl_utrace_event_get_int (event, "CategoryIndex"), text);
}

static void
on_metadata (gpointer data, const FnlUtraceEvent *event)
{
  g_autofree char *key = fnl_utrace_event_dup_name (event, "Key", 0);
  g_autofree char *value = fnl_utrace_event_dup_name (event, "Value", 1);

  fnl_builder_set_stat_metadata (((FnlUtrace *) data)->builder, key, value);
}

/* The track of the thread @id, or FNL_ID_NONE. It is not documented whether the CSV profiler gives
 * the system's thread ids or the trace's, so both are tried. */
static FnlTrackId
find_thread (const FnlUtrace *reader, guint64 id)
{
  if (id == 0)
    return FNL_ID_NONE;

  FNL_PTR_ARRAY_FOREACH (const FnlUtraceStream, stream, reader->streams)
    if (stream->track != FNL_ID_NONE
        && fnl_builder_get_track_info (reader->builder, stream->track).system_id == id)
      return stream->track;

  return id < FNL_UTRACE_N_THREAD_IDS && reader->streams_by_id[id] != NULL
             ? reader->streams_by_id[id]->track
             : FNL_ID_NONE;
}

static void
on_begin_capture (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;
  g_autofree char *name = fnl_utrace_event_dup_name (event, "FileName", 0);
  FnlStatCapture capture = {
    .start = fnl_utrace_get_time (reader, event, "Cycle"),
    .end = FNL_TIME_NONE,
    .name = name,
    .render_thread = find_thread (reader, fnl_utrace_event_get_uint (event, "RenderThreadId")),
    .rhi_thread = find_thread (reader, fnl_utrace_event_get_uint (event, "RHIThreadId")),
    .wants_counts = fnl_utrace_event_get_uint (event, "EnableCounts") != 0,
  };

  fnl_builder_begin_stat_capture (reader->builder, &capture);
}

static void
on_end_capture (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;

  fnl_builder_end_stat_capture (reader->builder, fnl_utrace_get_time (reader, event, "Cycle"));
}

static const FnlUtraceHandler handlers[] = {
  { "CsvProfiler.RegisterCategory", on_category },
  { "CsvProfiler.DefineInlineStat", on_definition },
  { "CsvProfiler.DefineDeclaredStat", on_definition },
  { "CsvProfiler.BeginStat", on_timer, .variant = FNL_STAT_BEGIN },
  { "CsvProfiler.EndStat", on_timer, .variant = FNL_STAT_END },
  { "CsvProfiler.BeginExclusiveStat", on_timer, .variant = FNL_STAT_BEGIN_EXCLUSIVE },
  { "CsvProfiler.EndExclusiveStat", on_timer, .variant = FNL_STAT_END_EXCLUSIVE },
  { "CsvProfiler.CustomStatInt", on_custom_stat },
  { "CsvProfiler.CustomStatFloat", on_custom_stat },
  { "CsvProfiler.Event", on_event },
  { "CsvProfiler.Metadata", on_metadata },
  { "CsvProfiler.BeginCapture", on_begin_capture },
  { "CsvProfiler.EndCapture", on_end_capture },
  { NULL },
};

const FnlUtracePart fnl_utrace_csv_part = { handlers };
