/* Writes a session as .fnl. This file has the definitions, frames and spans. */

#include "config.h"

#include "fnl-native-extension.h"

/* Spans are written in time slices of about this many spans, with all tracks interleaved. A reader
 * can then show the first frames early, and decode several tracks in parallel. */
#define SPANS_PER_SLICE 200000

typedef struct
{
  FnlNativeWriter *writer;
  const FnlTrack *track;
  guint lane;
  FnlExportLane *spans;
  FnlWireScopes scopes;
} Lane;

static void
write_bytes (const guint8 *bytes, size_t size, void *data)
{
  fnl_export_write (data, bytes, size);
}

static void
write_arg (FnlNativeWriter *self, FnlWireScopes *scopes, FnlTime time, const FnlArg *arg)
{
  const char *strings[] = { arg->key, NULL };
  guint64 number = 0;
  FnlWireRecord record = { .numbers = &number, .n_numbers = 1, .strings = strings, .n_strings = 1 };

  switch (arg->type)
    {
    case FNL_ARG_STRING:
    case FNL_ARG_JSON:
      record.type = arg->type == FNL_ARG_STRING ? FNL_WIRE_ARG_STRING : FNL_WIRE_ARG_JSON;
      record.n_numbers = 0;
      strings[record.n_strings++] = arg->text;
      break;
    case FNL_ARG_INT:
    case FNL_ARG_FRAME:
      record.type = arg->type == FNL_ARG_INT ? FNL_WIRE_ARG_INT : FNL_WIRE_ARG_FRAME;
      number = fnl_wire_from_signed (arg->int_value);
      break;
    case FNL_ARG_UINT:
      record.type = FNL_WIRE_ARG_UINT;
      number = arg->uint_value;
      break;
    case FNL_ARG_DOUBLE:
      record.type = FNL_WIRE_ARG_DOUBLE;
      number = fnl_wire_from_double (arg->double_value);
      break;
    case FNL_ARG_STATISTICS:
      record =
          (FnlWireRecord){ FNL_WIRE_ARG_STATISTICS, FNL_N_STATISTICS, 0, arg->statistics.counts };
      break;
    }

  if (scopes != NULL)
    fnl_wire_scopes_add_record (scopes, &record);
  else
    fnl_wire_records_add (&self->events, time, &record);
}

void
fnl_native_write_args (FnlNativeWriter *self, FnlWireScopes *scopes, FnlTime time, FnlArgs args)
{
  FnlArg arg;

  while (args.size > 0 && fnl_args_next (&args, &arg))
    write_arg (self, scopes, time, &arg);
}

static void
begin_scope (const FnlSpan *span, FnlArgs args, gpointer data)
{
  Lane *lane = data;

  fnl_wire_scopes_begin (&lane->scopes, span->start, WIRE_ID (span->timer));
  fnl_native_write_args (lane->writer, &lane->scopes, span->start, args);
}

static void
end_scope (const FnlSpan *span, FnlArgs args, gpointer data)
{
  if ((span->flags & FNL_SPAN_OPEN) == 0)
    fnl_wire_scopes_end (&((Lane *) data)->scopes, span->end);
}

/* Writes a span of a further lane. It is called after the span's children, because on import the
 * later of two spans with equal times becomes the parent. */
static void
write_span (const FnlSpan *span, FnlArgs args, gpointer data)
{
  Lane *lane = data;
  guint64 end = fnl_wire_from_optional ((span->flags & FNL_SPAN_OPEN) == 0, span->end, span->start);

  fnl_native_write_args (lane->writer, NULL, span->start, args);
  EMIT (lane->writer, span->start, FNL_WIRE_SPAN,
        FNL_WIRE_FIELDS (span, .end = end, .site = WIRE_ID (span->timer), .lane = lane->lane),
        .thread = WIRE_ID (lane->track->id));
}

/* Starts the export of a lane. A track's first lane, nearly always its only one, is written as
 * compact blocks of begins and ends; other lanes get a record for each span. */
static Lane *
lane_new (FnlNativeWriter *writer, const FnlTrack *track, guint index)
{
  Lane *lane = g_new (Lane, 1);

  *lane = (Lane){ writer, track, index };
  lane->spans = fnl_export_lane_new (writer->export, track, index, index == 0 ? begin_scope : NULL,
                                     index == 0 ? end_scope : write_span, lane);
  fnl_wire_scopes_init (&lane->scopes, &writer->output, WIRE_ID (track->id));

  return lane;
}

static void
lane_free (Lane *lane)
{
  fnl_export_lane_free (lane->spans);
  fnl_wire_scopes_clear (&lane->scopes);
  g_free (lane);
}

static void
write_first_lanes (FnlNativeWriter *self, FnlRange extent)
{
  g_autoptr (GPtrArray) lanes = g_ptr_array_new_with_free_func ((GDestroyNotify) lane_free);
  guint64 n_spans = 0;
  FnlTime step;

  for (guint i = 0; i < self->session->n_tracks; i++)
    {
      const FnlTrack *track = self->session->tracks[i];

      n_spans += track->n_spans;
      if (track->n_lanes > 0)
        g_ptr_array_add (lanes, lane_new (self, track, 0));
    }

  /* The length of a time slice. Every track needs a block in every slice, so slices are longer if
   * there are many tracks. */
  step = fnl_range_length (self->session->extent)
             / (FnlTime) (1 + n_spans / MAX (SPANS_PER_SLICE, 1000 * (guint64) lanes->len))
         + 1;

  for (FnlTime time = extent.start; lanes->len > 0;)
    {
      guint n_left = 0;

      time = step < extent.end - time ? time + step : G_MAXINT64;
      for (guint i = 0; i < lanes->len; i++)
        {
          Lane *lane = g_steal_pointer (&lanes->pdata[i]);
          gboolean has_more = fnl_export_lane_advance (lane->spans, time);

          fnl_wire_scopes_flush (&lane->scopes);
          if (has_more)
            lanes->pdata[n_left++] = lane;
          else
            lane_free (lane);
        }
      lanes->len = n_left;
    }
}

/* Writes all lanes of @track but the first, in reverse order, because on import the later of two
 * spans with equal times gets the lower lane. */
static void
write_further_lanes (FnlNativeWriter *self, const FnlTrack *track)
{
  for (guint index = track->n_lanes; index > 1; index--)
    {
      Lane *lane = lane_new (self, track, index - 1);

      fnl_export_lane_advance (lane->spans, G_MAXINT64);
      lane_free (lane);
    }
}

static void
write_frames (FnlNativeWriter *self)
{
  for (guint kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    {
      FnlTraceFrameType type =
          kind == FNL_FRAME_GAME ? FNL_TRACE_FRAME_GAME : FNL_TRACE_FRAME_RENDER;
      const FnlFrame *hang = fnl_session_get_unfinished_frame (self->session, kind);
      guint64 first, end;

      fnl_session_get_whole_frames (self->session, kind, self->range, &first, &end);
      FNL_FOR_INDICES (FnlFrame, frame, &self->session->frames[kind], first, end)
        if (frame != hang)
          EMIT (self, frame->start, FNL_WIRE_FRAME,
                FNL_WIRE_FIELDS (frame, .length = frame->end - frame->start, .type = type,
                                 .number = fnl_wire_from_signed (frame->number),
                                 .reports_open_frames = TRUE));

      /* An unfinished frame is written even if only a part of it is in the range. */
      if (hang != NULL && fnl_export_meets (self->export, hang->start, hang->end))
        {
          FnlRange part = fnl_range_intersect ((FnlRange){ hang->start, hang->end }, self->range);

          EMIT (self, part.start, FNL_WIRE_OPEN_FRAME,
                FNL_WIRE_FIELDS_UP_TO (open_frame, number, .length = fnl_range_length (part),
                                       .type = type,
                                       .number = fnl_wire_from_signed (hang->number)));
        }
    }
}

static const guint64 track_kinds[FNL_N_TRACK_KINDS] = { [FNL_TRACK_THREAD] = 0,
                                                        [FNL_TRACK_GPU_QUEUE] = 1,
                                                        [FNL_TRACK_ASYNC] = 2,
                                                        [FNL_TRACK_CORE] = 3 };

static void
define_timer (FnlNativeWriter *self, FnlTimerId id)
{
  const FnlTimer *timer = fnl_session_get_timer (self->session, id);
  guint64 flags = (timer->flags & FNL_TIMER_IS_WAIT) != 0 ? FNL_TRACE_SCOPE_WAIT : 0;

  DEFINE (self, FNL_WIRE_SITE,
          FNL_WIRE_FIELDS (site, .id = WIRE_ID (id), .flags = flags, .line = timer->line,
                           .track_kind = track_kinds[timer->kind]),
          FNL_WIRE_STRINGS (timer->name, timer->file));
}

static void
define_tracks_and_timers (FnlNativeWriter *self)
{
  for (guint i = 0; i < self->session->n_tracks; i++)
    {
      const FnlTrack *track = self->session->tracks[i];
      const FnlTrackInfo *info = &track->info;

      if (fnl_export_keeps_name (self->export, FNL_ID_TRACK, i))
        DEFINE (self, FNL_WIRE_TRACK,
                FNL_WIRE_FIELDS (track, .id = WIRE_ID (i), .kind = track_kinds[track->kind],
                                 .system_id = info->system_id,
                                 .order = fnl_wire_from_signed (info->order),
                                 .group_order = fnl_wire_from_signed (info->group_order)),
                FNL_WIRE_STRINGS (info->name, info->group));
    }

  /* A canonical timer is defined before its namesakes, because on import the first timer of each
   * name becomes the canonical one. */
  FNL_FOR_ALL (FnlTimer, timer, &self->session->timers)
    if (fnl_export_keeps_name (self->export, FNL_ID_TIMER, timer_index))
      {
        if (timer->canonical > timer_index)
          define_timer (self, timer->canonical);
        define_timer (self, timer_index);
      }
}

static void
define_counters_and_fences (FnlNativeWriter *self)
{
  static const guint64 units[] = {
    [FNL_UNIT_NONE] = FNL_TRACE_UNIT_NONE,
    [FNL_UNIT_BYTES] = FNL_TRACE_UNIT_BYTES,
    [FNL_UNIT_NANOSECONDS] = FNL_TRACE_UNIT_NANOSECONDS,
    [FNL_UNIT_MILLISECONDS] = FNL_WIRE_UNIT_MILLISECONDS,
    [FNL_UNIT_PERCENT] = FNL_TRACE_UNIT_PERCENT,
  };

  for (guint i = 0; i < self->session->n_counters; i++)
    {
      const FnlCounter *counter = &self->session->counters[i];

      if (counter->cpu_time_of == FNL_ID_NONE
          && fnl_export_keeps_name (self->export, FNL_ID_COUNTER, i))
        DEFINE (self, FNL_WIRE_COUNTER,
                FNL_WIRE_FIELDS (counter, .id = WIRE_ID (i),
                                 .unit = counter->unit < G_N_ELEMENTS (units) ? units[counter->unit]
                                                                              : 0),
                FNL_WIRE_STRINGS (counter->name, counter->group));
    }

  for (guint i = 0; i < self->session->n_fences; i++)
    if (fnl_export_keeps_name (self->export, FNL_ID_FENCE, i))
      DEFINE (self, FNL_WIRE_FENCE, FNL_WIRE_NUMBERS (WIRE_ID (i)),
              FNL_WIRE_STRINGS (self->session->fences[i].name));
}

static void
define_frame_stats (FnlNativeWriter *self)
{
  const FnlFrameStats *stats = &self->session->frame_stats;

  FNL_FOR_ALL (FnlStatCategory, category, &stats->categories)
    if (fnl_export_keeps_name (self->export, FNL_ID_STAT_CATEGORY, (guint32) category->index))
      DEFINE (self, FNL_WIRE_STAT_CATEGORY, FNL_WIRE_NUMBERS ((guint32) category->index),
              FNL_WIRE_STRINGS (category->name));

  FNL_FOR_ALL (FnlStatDefinition, stat, &stats->definitions)
    if (fnl_export_keeps_name (self->export, FNL_ID_STAT, stat->id))
      DEFINE (self, FNL_WIRE_STAT,
              FNL_WIRE_FIELDS (stat, .id = stat->id, .category = (guint32) stat->category,
                               .is_inline = stat->is_inline),
              FNL_WIRE_STRINGS (stat->name));

  FNL_FOR_ALL (FnlKeyValue, pair, &stats->metadata)
    DEFINE (self, FNL_WIRE_STAT_METADATA, FNL_WIRE_STRINGS (pair->key, pair->value));

  FNL_FOR_ALL (FnlStatCapture, capture, &stats->captures)
    if (fnl_export_meets (self->export, capture->start, capture->end))
      DEFINE (self, FNL_WIRE_CAPTURE,
              FNL_WIRE_FIELDS (
                  capture,
                  .start = fnl_wire_from_signed (fnl_export_clamp (self->export, capture->start)),
                  .render_thread = WIRE_ID (capture->render_thread),
                  .rhi_thread = WIRE_ID (capture->rhi_thread),
                  .flags = capture->wants_counts ? FNL_TRACE_CAPTURE_COUNTS : 0),
              FNL_WIRE_STRINGS (capture->name));
}

static void
define_details_and_problems (FnlNativeWriter *self)
{
  FNL_FOR_ALL (FnlKeyValue, detail, &self->session->details)
    DEFINE (self, FNL_WIRE_METADATA, FNL_WIRE_STRINGS (detail->key, detail->value));

  FNL_FOR_ALL (FnlSwapChain, chain, &self->session->frame_stats.swap_chains)
    if (chain->is_chosen)
      DEFINE (self, FNL_WIRE_SWAP_CHAIN, FNL_WIRE_NUMBERS (chain->n_frames),
              FNL_WIRE_STRINGS (chain->selector));

  FNL_FOR_ALL (FnlProblem, problem, &self->session->problems)
    if (fnl_export_keeps_problem (self->export, problem))
      DEFINE (self, FNL_WIRE_PROBLEM,
              FNL_WIRE_FIELDS (problem, .count = problem->count,
                               .is_loss = problem->severity == FNL_PROBLEM_LOSS,
                               .time = OPTIONAL (problem->moment.time, 0)),
              FNL_WIRE_STRINGS (problem->code, problem->message, problem->phrase),
              .thread = WIRE_ID (problem->moment.track));
}

void
fnl_export_native (FnlExport *export)
{
  FnlNativeWriter self = { export, export->session, export->range, { write_bytes, export } };
  FnlRange extent = fnl_range_intersect (export->range, export->session->extent);

  fnl_wire_records_init (&self.definitions, &self.output, FNL_WIRE_BLOCK_DEFINITIONS, 0);
  fnl_wire_records_init (&self.events, &self.output, FNL_WIRE_BLOCK_EVENTS, 0);
  fnl_wire_write_header (&self.output);

  define_tracks_and_timers (&self);
  define_counters_and_fences (&self);
  define_frame_stats (&self);
  define_details_and_problems (&self);
  fnl_wire_records_flush (&self.definitions);
  fnl_wire_write_mark (&self.output, FNL_WIRE_BLOCK_WATERMARK, extent.start);

  write_frames (&self);
  fnl_wire_records_flush (&self.events);
  write_first_lanes (&self, extent);
  for (guint i = 0; i < self.session->n_tracks; i++)
    write_further_lanes (&self, self.session->tracks[i]);
  fnl_native_write_records (&self);
  fnl_wire_records_flush (&self.events);
  fnl_native_write_extensions (&self);

  if (self.output.out_of_memory)
    g_error ("Out of memory");
  fnl_wire_write_mark (&self.output, FNL_WIRE_BLOCK_END, extent.end);
}
