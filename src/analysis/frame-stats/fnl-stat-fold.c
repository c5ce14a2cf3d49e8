/* Adds up the stat markers of a capture (begins, ends and custom values) into one value for each
 * series and frame. */

#include "config.h"

#include <math.h>

#include "fnl-basics.h"
#include "fnl-stat-sheet-private.h"
#include "math/fnl-summary-private.h"

#define NO_ROW G_MAXUINT
#define CANCEL_CHECK_INTERVAL 65536

/* The time whose stat markers count for one row: from its frame's start to the next frame's. */
typedef struct
{
  FnlRange range;
  guint row;
} Slot;

/* Accumulates the markers of one stat on one thread into a value for each frame. */
typedef struct
{
  guint stat;
  FnlTrackId track;
  gboolean is_timer;
  FnlFrameKind frame_kind;
  GArray *begins; /* FnlTime: a stack of the start times of this timer's open calls */

  FnlCounter values;
  FnlCounter counts;

  /* The row that is being added up. */
  guint row;
  guint64 count;
  gboolean is_float;
  gint64 integer; /* the value so far, unless `is_float`; for a timer, in nanoseconds */
  double number;
} Source;

typedef struct
{
  Source *source;
  /* When this exclusive timer last became its thread's innermost one. Its time counts only while it
   * is innermost. */
  FnlTime resumed;
} Exclusive;

typedef struct
{
  FnlStatSheet *sheet;
  const FnlStatCapture *capture;
  FnlStatNames *names;
  GArray *slots[FNL_N_FRAME_KINDS];
  GPtrArray *sources;
  FnlIdMap source_indices;
  GHashTable *exclusives; /* FnlTrackId -> GArray (Exclusive), the stack of its open timers */
} Fold;

/* Mapping times to rows */

static void
add_slot (GArray *slots, const FnlPagedArray *frames, guint64 index, guint row)
{
  const FnlFrame *frame = fnl_paged_array_get (frames, index);
  FnlTime end = index + 1 < frames->end ? fnl_paged_array_at (frames, FnlFrame, index + 1)->start
                                        : frame->end;

  g_array_append_vals (slots, &(Slot){ { frame->start, end }, row }, 1);
}

static GArray *
list_game_slots (const FnlStatSheet *sheet)
{
  GArray *slots = g_array_new (FALSE, FALSE, sizeof (Slot));

  for (guint row = 0; row < sheet->n_rows && !sheet->is_sampled; row++)
    add_slot (slots, &sheet->session->frames[FNL_FRAME_GAME], sheet->first_frame + row, row);

  return slots;
}

/* Lists a Slot for each row whose game frame has a rendering frame of the same number. Also sets
 * `sheet->times[FNL_FRAME_RENDER]`, the times at which rendering threads' values are plotted. */
static GArray *
list_render_slots (FnlStatSheet *sheet)
{
  const FnlPagedArray *game = &sheet->session->frames[FNL_FRAME_GAME];
  const FnlPagedArray *render = &sheet->session->frames[FNL_FRAME_RENDER];
  GArray *slots = g_array_new (FALSE, FALSE, sizeof (Slot));
  FnlTime *times = g_new (FnlTime, sheet->n_rows + 1);
  FnlTime earliest = sheet->session->extent.start;
  guint64 index = render->first;

  for (guint row = 0; row < sheet->n_rows; row++)
    {
      gint64 number = fnl_paged_array_at (game, FnlFrame, sheet->first_frame + row)->number;
      const FnlFrame *frame = NULL;

      while (index < render->end && (frame = fnl_paged_array_get (render, index))->number < number)
        index++;

      times[row] = earliest++;
      if (frame == NULL || frame->number != number)
        continue;

      times[row] = MAX (times[row], fnl_frames_get_placement (render, index));
      earliest = MAX (times[row] + 1, frame->end);
      add_slot (slots, render, index++, row);
    }

  times[sheet->n_rows] = earliest;
  sheet->times[FNL_FRAME_RENDER] = times;

  return slots;
}

/* The row of the frame that @time belongs to, or NO_ROW. */
static guint
find_row (const GArray *slots, FnlTime time)
{
  guint n_started = fnl_array_count_before (slots, time + 1);
  const Slot *slot = n_started > 0 ? &g_array_index (slots, Slot, n_started - 1) : NULL;

  return slot != NULL && time < slot->range.end ? slot->row : NO_ROW;
}

/* Accumulating one stat of one thread */

static void
free_source (gpointer data)
{
  Source *source = data;

  g_array_unref (source->begins);
  fnl_counter_clear (&source->values);
  fnl_counter_clear (&source->counts);
  g_free (source);
}

static Source *
get_source (Fold *self, const FnlStatMarker *marker)
{
  guint stat = fnl_stat_names_resolve (self->names, marker->stat);
  gboolean is_timer = marker->operation < FNL_STAT_SET;
  guint64 key = (guint64) stat << 33 | (guint64) is_timer << 32 | marker->track;
  Source *source = fnl_id_map_find_item (&self->source_indices, key, self->sources);
  gboolean renders = marker->track != FNL_ID_NONE
                     && (marker->track == self->capture->render_thread
                         || marker->track == self->capture->rhi_thread);

  if (source != NULL)
    return source;

  source = g_new (Source, 1);
  *source = (Source){
    .stat = stat,
    .track = marker->track,
    .is_timer = is_timer,
    .frame_kind =
        renders && self->slots[FNL_FRAME_RENDER] != NULL ? FNL_FRAME_RENDER : FNL_FRAME_GAME,
    .begins = g_array_new (FALSE, FALSE, sizeof (FnlTime)),
    .row = NO_ROW,
  };
  fnl_counter_init (&source->values, NULL, NULL, is_timer ? FNL_UNIT_MILLISECONDS : FNL_UNIT_NONE);
  fnl_counter_init (&source->counts, NULL, NULL, FNL_UNIT_NONE);

  return fnl_id_map_add_item (&self->source_indices, key, self->sources, source);
}

/* Appends the current row's value to the series of @source, and starts @row. */
static void
start_row (Fold *self, Source *source, guint row)
{
  const FnlTime *times = self->sheet->times[source->frame_kind];
  double value = source->is_float ? source->number : (double) source->integer;

  if (source->row != NO_ROW)
    {
      fnl_counter_append (&source->values, times[source->row],
                          source->is_timer ? value / FNL_MILLISECOND : value);
      if (self->capture->wants_counts)
        fnl_counter_append (&source->counts, times[source->row], (double) source->count);
    }

  if (source->row != NO_ROW && row != source->row + 1)
    {
      fnl_counter_append (&source->values, times[source->row + 1], NAN);
      fnl_counter_append (&source->counts, times[source->row + 1], NAN);
    }

  source->row = row;
  source->count = 0;
  source->integer = 0;
  source->is_float = FALSE;
}

/* Switches @source to the row of the frame that holds @time. Returns FALSE if there is none. */
static gboolean
enter_row (Fold *self, Source *source, FnlTime time)
{
  guint row = find_row (self->slots[source->frame_kind], time);

  if (row != NO_ROW && row != source->row)
    start_row (self, source, row);

  return row != NO_ROW;
}

/* Timers */

static void
add_time (Fold *self, Source *source, FnlRange range, gboolean ends_call)
{
  /* A timer's time counts for the frame in which it ends. An end exactly between two frames counts
   * for the earlier one. */
  if (range.end == range.start || !enter_row (self, source, range.end - 1))
    return;

  source->integer = fnl_length_add (source->integer, fnl_range_length (range));
  source->count += ends_call;
}

static void
end_timer (Fold *self, Source *source, FnlTime time)
{
  GArray *begins = source->begins;

  if (begins->len == 0)
    return;

  add_time (self, source, (FnlRange){ g_array_index (begins, FnlTime, begins->len - 1), time },
            TRUE);
  g_array_set_size (begins, begins->len - 1);
}

static void
switch_exclusive (Fold *self, const FnlStatMarker *marker)
{
  GArray *open = g_hash_table_lookup (self->exclusives, GUINT_TO_POINTER (marker->track));
  gboolean is_end = marker->operation == FNL_STAT_END_EXCLUSIVE;

  if (open == NULL)
    g_hash_table_insert (self->exclusives, GUINT_TO_POINTER (marker->track),
                         open = g_array_new (FALSE, FALSE, sizeof (Exclusive)));

  if (open->len > 0)
    {
      const Exclusive *innermost = &g_array_index (open, Exclusive, open->len - 1);

      add_time (self, innermost->source, (FnlRange){ innermost->resumed, marker->time }, is_end);
      g_array_set_size (open, open->len - is_end);
    }

  if (!is_end)
    g_array_append_vals (open, &(Exclusive){ get_source (self, marker) }, 1);

  if (open->len > 0)
    g_array_index (open, Exclusive, open->len - 1).resumed = marker->time;
}

/* Custom stats */

/* Applies @operation to `source->integer`. Returns FALSE, changing nothing, on overflow. */
static gboolean
combine_integer (Source *source, FnlStatOperation operation, gint64 value)
{
  if (operation == FNL_STAT_ACCUMULATE && __builtin_add_overflow (source->integer, value, &value))
    return FALSE;

  source->integer = operation == FNL_STAT_MIN   ? MIN (source->integer, value)
                    : operation == FNL_STAT_MAX ? MAX (source->integer, value)
                                                : value;

  return TRUE;
}

static void
combine_float (Source *source, FnlStatOperation operation, double value)
{
  double old = source->is_float ? source->number : (double) source->integer;

  source->is_float = TRUE;
  source->number = operation == FNL_STAT_MIN          ? fmin (old, value)
                   : operation == FNL_STAT_MAX        ? fmax (old, value)
                   : operation == FNL_STAT_ACCUMULATE ? old + value
                                                      : value;
}

static void
add_custom (Fold *self, Source *source, const FnlStatMarker *marker)
{
  FnlStatOperation operation;

  if (!enter_row (self, source, marker->time))
    return;

  operation = source->count++ == 0 ? FNL_STAT_SET : marker->operation;
  if (marker->is_float || source->is_float
      || !combine_integer (source, operation, marker->int_value))
    combine_float (source, operation,
                   marker->is_float ? marker->float_value : (double) marker->int_value);
}

static void
add_marker (Fold *self, const FnlStatMarker *marker)
{
  if (marker->operation == FNL_STAT_BEGIN)
    g_array_append_val (get_source (self, marker)->begins, marker->time);
  else if (marker->operation == FNL_STAT_END)
    end_timer (self, get_source (self, marker), marker->time);
  else if (marker->operation < FNL_STAT_SET)
    switch_exclusive (self, marker);
  else
    add_custom (self, get_source (self, marker), marker);
}

/* Making the series */

static void
add_series (Fold *self,
            GArray *all,
            const Source *source,
            const FnlCounter *values,
            const char *prefix,
            gboolean names_thread)
{
  const FnlSession *session = self->sheet->session;
  const char *thread = !names_thread || source->track >= session->n_tracks ? NULL
                       : source->track == self->capture->render_thread
                           ? "RenderThread"
                           : session->tracks[source->track]->info.name;
  g_autofree char *name = fnl_stat_names_dup_series_name (self->names, source->stat, thread);
  g_autofree char *full_name = g_strconcat (prefix, name, NULL);
  FnlStatSeries series = { .frame_kind = source->frame_kind, .source = FNL_ID_NONE };

  fnl_counter_init_copy (&series.counter, values);
  series.counter.name = g_string_chunk_insert (self->sheet->names, full_name);
  fnl_counter_update (&series.counter);
  g_array_append_val (all, series);
}

static int
compare_series (gconstpointer a, gconstpointer b)
{
  return strcmp (((const FnlStatSeries *) a)->counter.name,
                 ((const FnlStatSeries *) b)->counter.name);
}

static void
make_series (Fold *self)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (FnlStatSeries));

  FNL_PTR_ARRAY_FOREACH (Source, source, self->sources)
    {
      if (source->row == NO_ROW)
        continue;

      start_row (self, source, NO_ROW);
      add_series (self, all, source, &source->values, "", source->is_timer);
      if (self->capture->wants_counts)
        add_series (self, all, source, &source->counts, "COUNTS/", TRUE);
    }

  g_array_sort (all, compare_series);
  self->sheet->n_series = all->len;
  self->sheet->series = (FnlStatSeries *) g_array_free (all, FALSE);
}

static FnlTime
get_end (const GArray *slots)
{
  return slots != NULL && slots->len > 0 ? g_array_index (slots, Slot, slots->len - 1).range.end
                                         : FNL_TIME_NONE;
}

gboolean
fnl_stat_sheet_fold_markers (FnlStatSheet *self,
                             const FnlStatCapture *capture,
                             GCancellable *cancellable,
                             GError **error)
{
  const FnlPagedArray *markers = &self->session->frame_stats.markers;
  g_autoptr (FnlStatNames) names = fnl_stat_names_new (&self->session->frame_stats);
  g_autoptr (GArray) game_slots = list_game_slots (self);
  g_autoptr (GArray) render_slots =
      fnl_paged_array_length (&self->session->frames[FNL_FRAME_RENDER]) > 0
          ? list_render_slots (self)
          : NULL;
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (free_source);
  g_autoptr (GHashTable) exclusives =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  Fold fold = { self,    capture,
                names,   { game_slots, render_slots },
                sources, .exclusives = exclusives };
  guint64 end =
      fnl_paged_array_search (markers, MAX (get_end (game_slots), get_end (render_slots)) + 1);

  /* Start at the first marker, since a timer that ends in this capture may have begun before it. */
  for (guint64 i = markers->first;
       i < end && (i % CANCEL_CHECK_INTERVAL != 0 || !g_cancellable_is_cancelled (cancellable));
       i++)
    add_marker (&fold, fnl_paged_array_get (markers, i));

  make_series (&fold);
  fnl_id_map_clear (&fold.source_indices);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

void
fnl_stat_sheet_gather_events (FnlStatSheet *self)
{
  const FnlPagedArray *events = &self->session->frame_stats.events;
  g_autoptr (FnlStatNames) names = fnl_stat_names_new (&self->session->frame_stats);
  g_autoptr (GArray) slots = list_game_slots (self);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (FnlSheetEvent));

  FNL_FOR_ALL (FnlStatEvent, event, events)
    {
      guint row = find_row (slots, event->time);
      g_autofree char *text = NULL;

      if (row == NO_ROW)
        continue;

      text = fnl_stat_names_dup_in_category (names, event->category,
                                             fnl_session_get_text (self->session, event->text));
      g_array_append_vals (
          all, &(FnlSheetEvent){ row, event->time, g_string_chunk_insert (self->names, text) }, 1);
    }

  self->n_events = all->len;
  self->events = (FnlSheetEvent *) g_array_free (all, FALSE);
}
