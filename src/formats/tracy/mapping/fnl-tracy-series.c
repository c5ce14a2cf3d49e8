/* Maps Tracy's frame sets, sections, plots, memory pools and messages to the session. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-tracy-trace-private.h"

/* A series of Tracy's frame marks. The main set becomes the game frames. Any other becomes a track
 * of spans named after the set, so that the user can choose it as the frame marker. */
struct _FnlTracyFrameSet
{
  FnlBuilder *builder;
  const char *name;       /* NULL for Tracy's main (unnamed) frame set */
  FnlTrackWriter *writer; /* the set's track; NULL until a named set has a frame */
  FnlTime start;          /* the start of the open frame, or FNL_TIME_NONE */
};

static FnlTracyFrameSet *
frame_set_new (FnlBuilder *builder, const char *name)
{
  return g_memdup2 (&(FnlTracyFrameSet){ builder, name, NULL, FNL_TIME_NONE },
                    sizeof (FnlTracyFrameSet));
}

void
fnl_tracy_series_init (FnlTracyTrace *self)
{
  self->main_frames = frame_set_new (self->builder, NULL);
  self->frame_sets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->sections = g_hash_table_new (NULL, NULL);
  self->plots = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->counters = g_array_new (FALSE, FALSE, sizeof (FnlCounterId));
}

void
fnl_tracy_series_clear (FnlTracyTrace *self)
{
  g_free (self->main_frames);
  g_hash_table_unref (self->frame_sets);
  g_hash_table_unref (self->sections);
  g_hash_table_unref (self->plots);
  g_array_unref (self->counters);
}

static void
describe_track (FnlBuilder *builder, FnlTrackWriter *writer, const char *name, const char *group)
{
  fnl_builder_set_track_info (builder, fnl_track_writer_get_id (writer),
                              &(FnlTrackInfo){ .name = name, .group = group });
}

FnlTracyFrameSet *
fnl_tracy_ensure_frame_set (FnlTracyTrace *self, const char *name)
{
  FnlTracyFrameSet *set =
      name != NULL ? g_hash_table_lookup (self->frame_sets, name) : self->main_frames;

  if (set == NULL)
    {
      char *key = g_strdup (name);

      set = frame_set_new (self->builder, key);
      g_hash_table_insert (self->frame_sets, key, set);
    }

  return set;
}

FnlTracyFrameSet *
fnl_tracy_ensure_vsync_set (FnlTracyTrace *self, guint32 display)
{
  g_autofree char *name = g_strdup_printf ("Vsync %u", display);

  return fnl_tracy_ensure_frame_set (self, name);
}

/* Each Tracy frame mark begins a frame, even the last one before the game leaves its loop. So the
 * frame is only presumed open, and does not count as a hang just because it never ends. */
void
fnl_tracy_frame_begin (FnlTracyFrameSet *set, FnlTime time)
{
  set->start = time;
  if (set->name == NULL)
    fnl_builder_presume_open_frame (set->builder, FNL_FRAME_GAME, (FnlMoment){ time, FNL_ID_NONE },
                                    FNL_FRAME_NONE);
}

void
fnl_tracy_frame_end (FnlTracyFrameSet *set, FnlTime time)
{
  FnlRange range = { set->start, time };

  set->start = FNL_TIME_NONE;
  if (range.start == FNL_TIME_NONE)
    fnl_builder_report_stray_end (set->builder, FNL_MOMENT_NONE);
  else if (set->name == NULL)
    fnl_builder_add_frame (set->builder, FNL_FRAME_GAME, range, FNL_FRAME_NONE);
  else
    {
      if (set->writer == NULL)
        {
          set->writer = fnl_builder_add_track (set->builder, FNL_TRACK_ASYNC, NULL);
          describe_track (set->builder, set->writer, set->name, NC_ ("placeholder", "Frame sets"));
        }

      fnl_track_writer_add_span (
          set->writer, range.start, range.end,
          fnl_builder_intern_timer (set->builder, FNL_TRACK_ASYNC, set->name, -1), FNL_NO_ARGS);
    }
}

void
fnl_tracy_frame_mark (FnlTracyFrameSet *set, FnlTime time)
{
  if (set->start != FNL_TIME_NONE)
    fnl_tracy_frame_end (set, time);
  fnl_tracy_frame_begin (set, time);
}

static FnlTrackWriter *
ensure_sections (FnlTracyTrace *self, guint16 category)
{
  FnlTrackWriter *writer = g_hash_table_lookup (self->sections, GUINT_TO_POINTER (category));

  if (writer == NULL)
    {
      g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "Category %u"), category);

      writer = fnl_builder_add_track (self->builder, FNL_TRACK_ASYNC, NULL);
      describe_track (self->builder, writer, name, NC_ ("placeholder", "Sections"));
      g_hash_table_insert (self->sections, GUINT_TO_POINTER (category), writer);
    }

  return writer;
}

void
fnl_tracy_add_section (FnlTracyTrace *self, guint16 category, FnlRange range, FnlSlice text)
{
  FnlTimerId timer =
      fnl_builder_intern_timer (self->builder, FNL_TRACK_ASYNC, text.data, (gssize) text.length);

  fnl_track_writer_add_span (ensure_sections (self, category), range.start, range.end, timer,
                             FNL_NO_ARGS);
}

void
fnl_tracy_name_sections (FnlTracyTrace *self, guint16 category, FnlSlice name)
{
  g_autofree char *text = g_strndup (name.data, name.length);

  if (name.length > 0)
    describe_track (self->builder, ensure_sections (self, category), text,
                    NC_ ("placeholder", "Sections"));
}

static void
settle_track (gpointer key, gpointer writer, gpointer time)
{
  fnl_track_writer_settle (writer, *(const FnlTime *) time);
}

void
fnl_tracy_settle_sections (FnlTracyTrace *self, FnlTime time)
{
  g_hash_table_foreach (self->sections, settle_track, &time);
}

static void
settle_frame_set (gpointer key, gpointer value, gpointer data)
{
  const FnlTracyFrameSet *set = value;

  if (set->writer != NULL)
    fnl_track_writer_settle (set->writer, FNL_TIME_LIMIT);
}

void
fnl_tracy_series_flush (FnlTracyTrace *self)
{
  g_hash_table_foreach (self->frame_sets, settle_frame_set, NULL);
}

static void
hold_track (gpointer key, gpointer writer, gpointer usage)
{
  if (writer != NULL)
    fnl_usage_add (usage, FNL_ID_TRACK, fnl_track_writer_get_id (writer));
}

static void
hold_frame_set (gpointer key, gpointer value, gpointer usage)
{
  hold_track (key, ((const FnlTracyFrameSet *) value)->writer, usage);
}

void
fnl_tracy_series_hold (FnlTracyTrace *self, FnlUsage *usage)
{
  g_hash_table_foreach (self->frame_sets, hold_frame_set, usage);
  g_hash_table_foreach (self->sections, hold_track, usage);
  FNL_ARRAY_FOREACH (const FnlCounterId, counter, self->counters)
    fnl_usage_add (usage, FNL_ID_COUNTER, *counter);
}

static FnlCounterId
add_counter (FnlTracyTrace *self, const char *name, const char *group, FnlUnit unit)
{
  FnlCounterId id = fnl_builder_add_counter (self->builder, name, group, unit);

  g_array_append_val (self->counters, id);
  return id;
}

FnlCounterId
fnl_tracy_ensure_plot (FnlTracyTrace *self, FnlTracyPlotKind kind, const char *name)
{
  const char *shown = name != NULL ? name : NC_ ("placeholder", "(unnamed)");
  g_autofree char *key = g_strdup_printf ("%d %s", kind, shown);
  gpointer known;
  FnlCounterId id;

  if (g_hash_table_lookup_extended (self->plots, key, NULL, &known))
    return GPOINTER_TO_UINT (known);

  if (kind == FNL_TRACY_PLOT_CPU_LOAD)
    id = add_counter (self, NC_ ("placeholder", "CPU load of the machine"), NULL, FNL_UNIT_PERCENT);
  else if (kind == FNL_TRACY_PLOT_POWER)
    id = add_counter (self, shown, NC_ ("placeholder", "Power (W)"), FNL_UNIT_NONE);
  else
    id = add_counter (self, shown, NULL, FNL_UNIT_NONE);

  g_hash_table_insert (self->plots, g_steal_pointer (&key), GUINT_TO_POINTER (id));
  return id;
}

void
fnl_tracy_set_plot_format (FnlTracyTrace *self, const char *name, guint8 format)
{
  static const FnlUnit units[] = { FNL_UNIT_NONE, FNL_UNIT_BYTES, FNL_UNIT_PERCENT };

  if (name != NULL)
    fnl_builder_describe_counter (self->builder,
                                  fnl_tracy_ensure_plot (self, FNL_TRACY_PLOT_OF_GAME, name), name,
                                  NULL, format < G_N_ELEMENTS (units) ? units[format] : units[0]);
}

void
fnl_tracy_add_plot_value (FnlTracyTrace *self, FnlCounterId plot, FnlTime time, double value)
{
  fnl_builder_add_counter_value (self->builder, plot, time,
                                 isfinite (value) ? value : (double) NAN);
}

FnlCounterId
fnl_tracy_add_pool (FnlTracyTrace *self)
{
  return add_counter (self, NC_ ("placeholder", "(unnamed)"), NC_ ("placeholder", "Memory in use"),
                      FNL_UNIT_BYTES);
}

void
fnl_tracy_name_pool (FnlTracyTrace *self, FnlCounterId pool, const char *name)
{
  fnl_builder_describe_counter (self->builder, pool,
                                name != NULL ? name : NC_ ("placeholder", "Default pool"),
                                NC_ ("placeholder", "Memory in use"), FNL_UNIT_BYTES);
}

void
fnl_tracy_add_message (FnlTracyTrace *self, FnlTracyThread *thread, const FnlTracyMessage *message)
{
  static const FnlLogLevel levels[] = { FNL_LOG_DEBUG,   FNL_LOG_DEBUG, FNL_LOG_INFO,
                                        FNL_LOG_WARNING, FNL_LOG_ERROR, FNL_LOG_FATAL };
  FnlLogLine line = {
    .time = message->time,
    .category = message->source != 0 ? "Tracy" : NULL,
    .track = thread != NULL ? fnl_tracy_thread_get_track (thread) : FNL_ID_NONE,
    .level = message->level < G_N_ELEMENTS (levels) ? levels[message->level] : FNL_LOG_INFO,
  };

  fnl_builder_add_log_line (self->builder, &line, message->text.data,
                            (gssize) message->text.length);
}
