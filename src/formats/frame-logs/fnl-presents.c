#include "config.h"

#include "fnl-presents.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-frame-log.h"
#include "frames/fnl-frame-sources.h"

/* The names of PresentMon's columns that hold milliseconds. Its versions vary in case, so series
 * are named with the spelling here. */
static const char *const durations[] = {
  "MsBetweenPresents",
  "MsBetweenAppStart",
  "MsBetweenDisplayChange",
  "MsBetweenSimulationStart",
  "MsInPresentAPI",
  "MsUntilRenderStart",
  "MsUntilRenderComplete",
  "MsUntilDisplayed",
  "MsRenderPresentLatency",
  "MsGPUActive",
  "MsGPUVideoActive",
  "MsSinceInput",
  "MsFlipDelay",
  "MsPCLatency",
  "MsCPUBusy",
  "MsCPUWait",
  "MsGPULatency",
  "MsGPUTime",
  "MsGPUBusy",
  "MsGPUWait",
  "MsVideoBusy",
  "MsAnimationError",
  "MsAllInputToPhotonLatency",
  "MsClickToPhotonLatency",
  "MsInstrumentedLatency",
  "FrameTime",
  "CPUBusy",
  "CPUWait",
  "GPULatency",
  "GPUTime",
  "GPUBusy",
  "GPUWait",
  "VideoBusy",
  "DisplayLatency",
  "DisplayedTime",
  "AnimationError",
  "AllInputToPhotonLatency",
  "ClickToPhotonLatency",
  "InstrumentedLatency",
  NULL,
};
static const char *const integers[] = {
  "SyncInterval", "PresentFlags", "AllowsTearing", "Dropped", "WasBatched", "DwmNotified", NULL
};

/* The columns about the display, in which a generated frame has real values of its own. The first
 * N_DISPLAY_TIMES say how long a frame was on the screen. */
static const char *const display_durations[] = {
  "MsBetweenDisplayChange", "DisplayedTime", "MsUntilDisplayed",
  "DisplayLatency",         "MsFlipDelay",   NULL
};
#define N_DISPLAY_TIMES 2

/* Columns */

static const char *
match (const char *text, gsize length, const char *const *names)
{
  return fnl_csv_cell_match (&(FnlCsvCell){ text, length }, names);
}

const char *
fnl_presents_find_column (const char *heading, FnlUnit *unit)
{
  const char *duration = match (heading, strlen (heading), durations);

  *unit = duration != NULL ? FNL_UNIT_MILLISECONDS : FNL_UNIT_NONE;

  return duration != NULL ? duration : match (heading, strlen (heading), integers);
}

gboolean
fnl_presents_is_clock (const char *heading)
{
  static const char *const clocks[] = { "TimeIn*", "QPCTime", "CPUStart*", NULL };

  return match (heading, strlen (heading), clocks) != NULL;
}

/* New frame generators keep appearing, so every frame type not listed here counts as one. */
gboolean
fnl_presents_is_generator (const char *frame_type, gsize length)
{
  static const char *const others[] = { "Application", "",         "NA",
                                        "NotSet",      "Repeated", "Unknown",
                                        "Unspecified", "Other",    NULL };

  return match (frame_type, length, others) == NULL;
}

static double
get_value (const FnlPresentSeries *series, guint row)
{
  return series != NULL && row < series->values->len ? g_array_index (series->values, double, row)
                                                     : (double) NAN;
}

static gboolean
has_values (const FnlPresents *self, const FnlPresentSeries *series)
{
  for (guint row = 0; row < self->rows->len; row++)
    if (!isnan (get_value (series, row)))
      return TRUE;

  return FALSE;
}

static const FnlPresentSeries *
find_series (const FnlPresents *self, const char *name)
{
  FNL_ARRAY_FOREACH (const FnlPresentSeries, series, self->series)
    if (fnl_csv_cell_is (&(FnlCsvCell){ series->name, strlen (series->name) }, name)
        && has_values (self, series))
      return series;

  return NULL;
}

/* Rows */

static void
clear_event (gpointer data)
{
  g_free (((FnlPresentEvent *) data)->text);
}

void
fnl_presents_init (FnlPresents *self)
{
  *self = (FnlPresents){ g_array_new (FALSE, FALSE, sizeof (FnlPresentSeries)),
                         g_array_new (FALSE, FALSE, sizeof (FnlPresent)),
                         g_array_new (FALSE, FALSE, sizeof (FnlPresentEvent)) };
  g_array_set_clear_func (self->events, clear_event);
}

void
fnl_presents_clear (FnlPresents *self)
{
  FNL_ARRAY_FOREACH (FnlPresentSeries, series, self->series)
    g_array_unref (series->values);

  g_array_unref (self->series);
  g_array_unref (self->rows);
  g_array_unref (self->events);
  g_free (self->mode);
}

FnlPresentSeries *
fnl_presents_add_series (FnlPresents *self, const char *name, FnlUnit unit)
{
  FnlPresentSeries series = { name, unit, g_array_new (FALSE, FALSE, sizeof (double)) };

  g_array_append_val (self->series, series);

  return &g_array_index (self->series, FnlPresentSeries, self->series->len - 1);
}

void
fnl_presents_add_event (FnlPresents *self, const char *text)
{
  g_array_append_vals (self->events, &(FnlPresentEvent){ self->rows->len, g_strdup (text) }, 1);
}

void
fnl_presents_set_mode (FnlPresents *self, const char *mode)
{
  if (g_strcmp0 (mode, self->mode) == 0)
    return;

  if (self->mode != NULL)
    {
      g_autofree char *text = g_strconcat ("PresentMode/", mode, NULL);

      fnl_presents_add_event (self, text);
    }

  g_free (self->mode);
  self->mode = g_strdup (mode);
}

/* Sets the display time and the multiplier of each row. Returns whether any row was displayed. */
static gboolean
complete_rows (FnlPresents *self)
{
  const FnlPresentSeries *multipliers = find_series (self, "Frame Gen Multiplier");
  const FnlPresentSeries *dropped = find_series (self, "Dropped");
  const FnlPresentSeries *display_times = NULL;
  gboolean has_display_times = FALSE;

  for (guint i = 0; i < N_DISPLAY_TIMES && display_times == NULL; i++)
    display_times = find_series (self, display_durations[i]);

  for (guint i = 0; i < self->rows->len; i++)
    {
      FnlPresent *row = &g_array_index (self->rows, FnlPresent, i);
      double time = get_value (display_times, i);
      gboolean is_shown = time > 0 && get_value (dropped, i) != 1;

      row->display_time = is_shown ? time : (double) NAN;
      row->multiplier = get_value (multipliers, i);
      has_display_times |= is_shown;
    }

  return has_display_times;
}

/* Building the session */

/* Adds a column to @log for each series that has a value, and returns those series. */
static GPtrArray *
add_columns (const FnlPresents *self, gboolean by_display, FnlFrameLog *log)
{
  GPtrArray *kept = g_ptr_array_new ();

  FNL_ARRAY_FOREACH (FnlPresentSeries, series, self->series)
    {
      /* Analyses assume that a series called "FrameTime" holds the frames' lengths. That is untrue
       * if frames are timed by the display, so rename it to what later versions of PresentMon call
       * it. */
      gboolean is_renamed = by_display && g_str_equal (series->name, "FrameTime");

      if (has_values (self, series))
        {
          fnl_frame_log_add_column (log, is_renamed ? "MsBetweenAppStart" : series->name,
                                    series->unit);
          g_ptr_array_add (kept, series);
        }
    }

  return kept;
}

/* Copies the values of @row to @log. A generated frame that shares another row's present has only
 * zeros or copies as its CPU and GPU times. Those become gaps, so that statistics cover only the
 * rendered frames. */
static void
set_values (const FnlPresent *row, guint index, const GPtrArray *kept, FnlFrameLog *log)
{
  for (guint i = 0; i < kept->len; i++)
    {
      const FnlPresentSeries *series = kept->pdata[i];
      gboolean is_gap = row->shares_present && series->unit == FNL_UNIT_MILLISECONDS
                        && !g_strv_contains (display_durations, series->name);

      fnl_frame_log_set (log, i, is_gap ? (double) NAN : get_value (series, index));
    }
}

static void
add_frames (const FnlPresents *self,

            gboolean by_display,
            gboolean has_generated,
            FnlBuilder *builder)
{
  FnlFrameLog log = { .builder = builder };
  g_autoptr (GPtrArray) kept = add_columns (self, by_display, &log);
  guint next_event = 0;

  if (has_generated)
    fnl_frame_log_add_column (&log, FNL_GENERATED_SERIES, FNL_UNIT_NONE);

  for (guint i = 0; i < self->rows->len; i++)
    {
      const FnlPresent *row = &g_array_index (self->rows, FnlPresent, i);

      if (by_display ? isnan (row->display_time) : row->shares_present)
        continue;

      fnl_frame_log_add_frame (&log, by_display ? row->display_time : row->interval);
      set_values (row, i, kept, &log);
      if (has_generated)
        fnl_frame_log_set (&log, kept->len, row->is_generated);

      while (next_event < self->events->len
             && g_array_index (self->events, FnlPresentEvent, next_event).row <= i)
        fnl_frame_log_add_event (&log,
                                 g_array_index (self->events, FnlPresentEvent, next_event++).text);
    }

  fnl_frame_log_clear (&log);
}

/* Adds the frames that the game itself rendered as rendering frames, each from one non-generated
 * present to the next. A frame that began before the log is left out. */
static void
add_rendered_frames (const FnlPresents *self, FnlBuilder *builder)
{
  gboolean is_cut = fnl_presents_start_in_burst ((FnlPresent *) self->rows->data, self->rows->len);
  FnlRange frame = { 0, 0 };

  FNL_ARRAY_FOREACH (const FnlPresent, row, self->rows)
    {
      if (!row->shares_present)
        frame.end = MIN (frame.end + llround (row->interval * FNL_MILLISECOND), FNL_TIME_LIMIT);

      if (!row->is_generated && frame.end > frame.start)
        {
          if (!is_cut)
            fnl_builder_add_frame (builder, FNL_FRAME_RENDER, frame, FNL_FRAME_NONE);
          is_cut = FALSE;
          frame.start = frame.end;
        }
    }
}

gboolean
fnl_presents_write (FnlPresents *self,

                    FnlFrameTime frame_time,
                    FnlBuilder *builder,
                    GError **error)
{
  gboolean has_display_times = complete_rows (self);
  guint n_generated = fnl_mark_generated_frames ((FnlPresent *) self->rows->data, self->rows->len);
  gboolean by_display = frame_time == FNL_FRAME_TIME_AUTO ? n_generated > 0 && has_display_times
                                                          : frame_time == FNL_FRAME_TIME_DISPLAYED;

  if (by_display && !has_display_times)
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("The log does not say how long its frames were displayed. That takes the column “MsBetweenDisplayChange” or “DisplayedTime”."));
      return FALSE;
    }

  if (has_display_times)
    fnl_builder_set_detail (builder, FNL_FRAME_TIME_DETAIL,
                            by_display ? FNL_FRAME_TIME_DISPLAYED_TEXT
                                       : FNL_FRAME_TIME_PRESENTED_TEXT);

  add_frames (self, by_display, n_generated > 0, builder);

  if (n_generated == 0)
    return TRUE;

  add_rendered_frames (self, builder);
  fnl_builder_add_problem (
      builder, "generated-frames", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
      by_display
          ? N_ (
              "The log shows frame generation, in %u of its %u rows. Frame times are the times on the screen; the game’s own frames are the rendering frames.")
          : N_ (
              "The log shows frame generation, in %u of its %u rows. Frame times are the times between presents, not what the player saw."),
      n_generated, self->rows->len);

  return TRUE;
}
