/* Reads async spans and captures of frame stats. Their begins and ends come from any thread, and so
 * out of order. They are buffered and sorted, and paired once a watermark block says that no
 * earlier event can come. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-native-private.h"

/* The longest that async spans are held back while an earlier one, which may be their parent, is
 * still open. */
#define ASYNC_PATIENCE (2 * FNL_SECOND)

typedef struct
{
  guint64 id;
  FnlWireRecordType type;
  FnlTime time;
  FnlNativeTrack *track;
  FnlTimerId timer;
  FnlStatCapture capture; /* the Event owns `capture.name` */
} Event;

static void
event_clear (gpointer data)
{
  g_free ((char *) ((Event *) data)->capture.name);
}

GArray *
fnl_native_ordered_new (void)
{
  GArray *events = g_array_new (FALSE, FALSE, sizeof (Event));

  g_array_set_clear_func (events, event_clear);
  return events;
}

static FnlNativeTrack *
ensure_async_track (FnlNativeReader *self, const char *name)
{
  FnlNativeTrack *track = g_hash_table_lookup (self->async_tracks, name);

  if (track == NULL)
    {
      track = fnl_native_add_track (self, FNL_TRACK_ASYNC,
                                    *name != '\0' ? name : NC_ ("placeholder", "Async"));
      g_hash_table_insert (self->async_tracks, g_strdup (name), track);
    }

  return track;
}

void
fnl_native_stage_ordered (FnlNativeReader *self, const FnlWireFields *record)
{
  Event event = { .id = record->id, .type = record->type, .time = record->time };

  if (record->type == FNL_WIRE_ASYNC_BEGIN)
    {
      event.track = ensure_async_track (self, record->async_text.track);
      event.timer = fnl_native_ensure_name (self, FNL_TRACK_ASYNC, record->async_text.name, 0);
    }
  else if (record->type == FNL_WIRE_CAPTURE)
    {
      event.time = fnl_wire_to_signed (record->capture.start);
      event.capture = (FnlStatCapture){
        .start = event.time,
        .end = FNL_TIME_NONE,
        .name = g_strdup (record->name),
        .render_thread = fnl_native_ensure_track_id (self, record->capture.render_thread),
        .rhi_thread = fnl_native_ensure_track_id (self, record->capture.rhi_thread),
        .wants_counts = (record->capture.flags & FNL_TRACE_CAPTURE_COUNTS) != 0,
      };
    }
  else if (record->type == FNL_WIRE_CAPTURE_END)
    self->last_capture_end = MAX (self->last_capture_end, record->time);

  g_array_append_val (self->ordered, event);
}

/* Sorts by time. On a tie, the begin of a stats capture comes last, so that the previous capture
 * has ended. Other ties keep their order. */
static int
compare_events (gconstpointer a, gconstpointer b)
{
  const Event *x = a, *y = b;

  return FNL_COMPARE (x->time, y->time)
             ?: (x->type == FNL_WIRE_CAPTURE) - (y->type == FNL_WIRE_CAPTURE);
}

/* An end without a begin is ignored: its span began before the viewer attached. A second begin with
 * the same id ends the first. */
static void
apply_async (FnlNativeReader *self, const Event *event)
{
  FnlOpenSpan *open = fnl_span_matcher_find (&self->open_async, event->id, FNL_SPAN_UNNAMED);

  if (open != NULL)
    fnl_span_matcher_close (&self->open_async, open, event->time, FNL_NO_ARGS);

  if (event->type == FNL_WIRE_ASYNC_BEGIN)
    fnl_span_matcher_begin (&self->open_async,
                            &(FnlOpenSpan){ event->track->writer, event->time, event->timer,
                                            .family = event->id, .id = event->id });
}

static void
settle_async_tracks (FnlNativeReader *self)
{
  FnlTime time = self->watermark;
  GHashTableIter iter;
  gpointer value;

  for (const GList *link = self->open_async.open.head; link != NULL; link = link->next)
    {
      const FnlOpenSpan *open = link->data;

      if (open->start > self->watermark - ASYNC_PATIENCE)
        time = MIN (time, open->start);
    }

  for (g_hash_table_iter_init (&iter, self->async_tracks);
       g_hash_table_iter_next (&iter, NULL, &value);)
    fnl_track_writer_settle (((FnlNativeTrack *) value)->writer, time);
}

void
fnl_native_settle_ordered (FnlNativeReader *self, gboolean is_final)
{
  guint done;

  if (!is_final && self->watermark == FNL_TIME_NONE)
    return;

  g_array_sort (self->ordered, compare_events);

  for (done = 0; done < self->ordered->len; done++)
    {
      const Event *event = &g_array_index (self->ordered, Event, done);

      if (!is_final && event->time >= self->watermark)
        break;

      if (event->type == FNL_WIRE_CAPTURE)
        fnl_builder_begin_stat_capture (self->builder, &event->capture);
      else if (event->type == FNL_WIRE_CAPTURE_END)
        fnl_builder_end_stat_capture (self->builder, event->time);
      else
        apply_async (self, event);
    }

  g_array_remove_range (self->ordered, 0, done);
  if (is_final)
    fnl_span_matcher_finish (&self->open_async);
  else
    settle_async_tracks (self);
}

/* Marks the ids that pending events use, for the flight recorder. To bound memory, it also drops
 * all but FNL_MAX_LANES of the open async spans that began before the kept data: a game may never
 * end them, and a track cannot show more. */
void
fnl_native_add_ordered_usage (FnlNativeReader *self, FnlUsage *usage)
{
  FnlTime start = fnl_builder_get_extent (self->builder).start;
  g_autoptr (GArray) old = g_array_new (FALSE, FALSE, sizeof (FnlIdMapEntry));

  for (const GList *link = self->open_async.open.head; link != NULL; link = link->next)
    {
      const FnlOpenSpan *open = link->data;

      if (open->start < start)
        g_array_append_vals (old, &(FnlIdMapEntry){ open->start, GPOINTER_TO_SIZE (open) }, 1);
    }
  for (guint i = fnl_usage_choose_spares (old, FNL_MAX_LANES); i < old->len; i++)
    fnl_span_matcher_drop (&self->open_async,
                           GSIZE_TO_POINTER (g_array_index (old, FnlIdMapEntry, i).value));
  fnl_span_matcher_add_usage (&self->open_async, usage);

  FNL_ARRAY_FOREACH (const Event, event, self->ordered)
    if (event->type == FNL_WIRE_ASYNC_BEGIN)
      {
        fnl_usage_add (usage, FNL_ID_TRACK, event->track->id);
        fnl_usage_add (usage, FNL_ID_TIMER, event->timer);
      }
    else if (event->type == FNL_WIRE_CAPTURE)
      {
        fnl_usage_add (usage, FNL_ID_TRACK, event->capture.render_thread);
        fnl_usage_add (usage, FNL_ID_TRACK, event->capture.rhi_thread);
      }
}
