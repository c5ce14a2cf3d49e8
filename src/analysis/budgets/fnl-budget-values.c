#include "config.h"

#include "fnl-budget-values-private.h"

#include <math.h>

#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"
#include "timers/fnl-timer-stats.h"

#define EXCLUSIVE_PREFIX "exclusive_"

/* The codes of the problems by which the Vulkan layer says that it cannot see all use of GPU
 * memory. */
#define BACKING_BUFFERS "backing-buffers"
#define UNLISTED_MEMORY "unlisted-memory"

void
fnl_budget_values_clear (FnlBudgetValues *self)
{
  g_clear_pointer (&self->timers, fnl_table_unref);
  g_clear_pointer (&self->passes, fnl_table_unref);
  g_clear_pointer (&self->sheet, fnl_stat_sheet_unref);
}

static void
add_reading (GArray *readings,
             const char *name,
             double value,
             FnlDimension dimension,
             FnlItem evidence)
{
  if (!isnan (value))
    g_array_append_vals (readings, &(FnlReading){ name, value, dimension, evidence }, 1);
}

static void
add_in_unit (GArray *readings, const FnlCounter *counter, double value, FnlItem evidence)
{
  static const FnlDimension dimensions[] = {
    [FNL_UNIT_NONE] = FNL_DIMENSION_NUMBER,      [FNL_UNIT_BYTES] = FNL_DIMENSION_BYTES,
    [FNL_UNIT_NANOSECONDS] = FNL_DIMENSION_TIME, [FNL_UNIT_MILLISECONDS] = FNL_DIMENSION_TIME,
    [FNL_UNIT_PERCENT] = FNL_DIMENSION_PERCENT,
  };

  add_reading (readings, counter->name,
               counter->unit == FNL_UNIT_MILLISECONDS ? round (value * FNL_MILLISECOND) : value,
               dimensions[counter->unit], evidence);
}

static gboolean
has_problem (const FnlSession *session, const char *code)
{
  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    if (g_str_equal (problem->code, code))
      return TRUE;

  return FALSE;
}

/* Whether @name is that of one of the Vulkan layer's heaps, followed by @suffix. */
static gboolean
is_of_layer (const char *name, const char *suffix)
{
  g_autofree char *pattern =
      g_strconcat ("^(GPU \\d+ )?(Device|Host) heap \\d+", suffix, "$", NULL);

  return g_regex_match_simple (pattern, name, 0, 0);
}

static FnlFigure
find_figure (const char *key)
{
  FnlFigure figure = 0;

  while (!g_str_equal (key, fnl_figure_get_key (figure)))
    figure++;

  return figure;
}

static void
read_frames (FnlBudgetValues *self, const FnlBudget *budget, GArray *readings)
{
  FnlSummary lengths = fnl_frames_summarize (self->session, FNL_FRAME_GAME, self->range);
  g_autoptr (GArray) hitches = NULL;
  FnlItem worst;

  if (lengths.count == 0)
    return;

  worst = fnl_item_of_frame (self->session, fnl_frames_find_longest (self->session, self->range));

  if (budget->subject == FNL_BUDGET_FRAMES)
    {
      add_reading (readings, NULL, fnl_summary_get_figure (&lengths, find_figure (budget->key)),
                   FNL_DIMENSION_TIME, worst);
      return;
    }

  hitches = fnl_hitches_list (self->session, self->range, self->hitch_threshold);
  if (g_str_equal (budget->key, "count"))
    add_reading (readings, NULL, hitches->len, FNL_DIMENSION_NUMBER, worst);
  else
    add_reading (readings, NULL, (double) hitches->len * 60 * FNL_SECOND / lengths.total,
                 FNL_DIMENSION_NUMBER, worst);
}

static const FnlTable *
get_timer_table (FnlBudgetValues *self, gboolean on_gpu)
{
  FnlTable **table = on_gpu ? &self->passes : &self->timers;

  if (*table == NULL)
    {
      g_autoptr (GArray) tracks = fnl_query_list_tracks_of_kinds (
          self->session,
          on_gpu ? 1 << FNL_TRACK_GPU_QUEUE : 1 << FNL_TRACK_THREAD | 1 << FNL_TRACK_ASYNC);

      *table = fnl_timer_table_new (
          self->session,
          &(FnlQuery){ self->range, tracks, on_gpu ? FNL_PER_GPU_FRAME : FNL_PER_GAME_FRAME }, NULL,
          &self->error);
    }

  return *table;
}

static void
read_timers (FnlBudgetValues *self, const FnlBudget *budget, GArray *readings)
{
  const FnlTable *table = get_timer_table (self, budget->subject == FNL_BUDGET_PASS);

  for (guint row = 0; table != NULL && row < fnl_table_get_n_rows (table); row++)
    {
      const FnlTimerStats *stats = fnl_timer_table_get (table, row);
      const char *name = fnl_session_get_timer (self->session, stats->timer)->name;
      FnlItem longest;

      if (!g_pattern_match_simple (budget->pattern, name))
        continue;

      longest = fnl_item_locate_span (self->session, fnl_timer_table_find_longest (table, row));

      if (g_str_equal (budget->key, "calls"))
        add_reading (readings, name, (double) stats->count / (double) stats->inclusive.count,
                     FNL_DIMENSION_NUMBER, longest);
      else if (g_str_has_prefix (budget->key, EXCLUSIVE_PREFIX))
        add_reading (readings, name,
                     fnl_summary_get_figure (&stats->exclusive,
                                             find_figure (budget->key + strlen (EXCLUSIVE_PREFIX))),
                     FNL_DIMENSION_TIME, longest);
      else
        add_reading (readings, name,
                     fnl_summary_get_figure (&stats->inclusive, find_figure (budget->key)),
                     FNL_DIMENSION_TIME, longest);
    }
}

/* Adds a reading of the figure @key, such as "max", of @counter. It covers the values in the range,
 * and the value in force at the range's start. */
static void
read_counter (const FnlBudgetValues *self,
              const FnlCounter *counter,
              const char *key,
              GArray *readings)
{
  const FnlPagedArray *values = &counter->values;
  FnlCounterValue first = { 0, NAN }, last = first, highest = first;
  double total = 0, count = 0, value;

  for (guint64 i =
           MAX (fnl_paged_array_search (values, self->range.start + 1), values->first + 1) - 1;
       i < values->end; i++)
    {
      const FnlCounterValue *point = fnl_paged_array_get (values, i);

      if (isnan (point->value))
        continue;

      first = count == 0 ? *point : first;
      highest = count == 0 || point->value > highest.value ? *point : highest;
      last = *point;
      total += point->value;
      count++;
    }

  if (g_str_equal (key, "mean"))
    value = total / count;
  else if (g_str_equal (key, "max"))
    value = highest.value;
  else
    value = g_str_equal (key, "last") ? last.value : last.value - first.value;

  add_in_unit (readings, counter, value,
               fnl_item_of_range (FNL_ID_NONE, (FnlRange){ highest.time, highest.time }));
}

static void
read_counters (FnlBudgetValues *self, const FnlBudget *budget, GArray *readings)
{
  gboolean hides_use =
      has_problem (self->session, BACKING_BUFFERS) || has_problem (self->session, UNLISTED_MEMORY);

  for (guint i = 0; i < self->session->n_counters; i++)
    if (g_pattern_match_simple (budget->pattern, self->session->counters[i].name))
      read_counter (self, &self->session->counters[i], budget->key, readings);

  /* If the layer cannot see all use of GPU memory, its "bound" counters are only lower bounds.
   * Their growth, a difference of two such values, may then be wrong in either direction. */
  FNL_ARRAY_FOREACH (FnlReading, reading, readings)
    if (hides_use && is_of_layer (reading->name, " bound"))
      {
        reading->doubt_above = INFINITY;
        reading->doubt_below = g_str_equal (budget->key, "growth") ? INFINITY : 0;
      }
}

static void
read_stats (FnlBudgetValues *self, const FnlBudget *budget, GArray *readings)
{
  if (self->sheet == NULL)
    fnl_stat_sheet_choose (self->session, self->range, &self->sheet, NULL, &self->error);

  for (guint i = 0; self->sheet != NULL && i < self->sheet->n_series; i++)
    if (g_pattern_match_simple (budget->pattern, self->sheet->series[i].counter.name))
      {
        FnlStatSummary it =
            fnl_stat_sheet_summarize (self->sheet, &self->sheet->series[i], self->range);
        const double figures[FNL_N_FIGURES] = { it.total,  it.min, it.max, it.mean,
                                                it.median, it.p95, it.p99 };

        add_in_unit (readings, &self->sheet->series[i].counter, figures[find_figure (budget->key)],
                     FNL_NO_ITEM);
      }
}

/* The bytes of all heaps, or of the pools that match the budget's pattern. NAN if there are
 * none. */
static double
add_up_memory (const FnlGpuMemorySnapshot *snapshot, const FnlBudget *budget)
{
  gboolean wants_used = g_str_equal (budget->key, "used");
  gboolean by_heap = budget->pattern == NULL && snapshot->heaps->len > 0;
  double total = NAN;

  for (guint i = 0; by_heap && i < snapshot->heaps->len; i++)
    {
      const FnlGpuMemoryHeap *heap = &g_array_index (snapshot->heaps, FnlGpuMemoryHeap, i);

      total = fmax (total, 0) + (double) (wants_used ? heap->used : heap->allocated);
    }

  for (guint i = 0; !by_heap && i < snapshot->pools->len; i++)
    {
      const FnlGpuMemoryPool *pool = &g_array_index (snapshot->pools, FnlGpuMemoryPool, i);

      if (budget->pattern == NULL || g_pattern_match_simple (budget->pattern, pool->name))
        total = fmax (total, 0) + (double) (wants_used ? pool->used : pool->allocated);
    }

  return total;
}

/* The bytes that look unused in the pools that @budget covers, but may be in use where the Vulkan
 * layer cannot see it. That applies to every pool if the game has sparse resources, and to pools
 * that the game suballocates from one backing buffer, which the layer marks with a NAN
 * fragmentation. */
static double
add_up_unseen (const FnlSession *session,
               const FnlGpuMemorySnapshot *snapshot,
               const FnlBudget *budget)
{
  gboolean has_backing = has_problem (session, BACKING_BUFFERS);
  gboolean has_unlisted = has_problem (session, UNLISTED_MEMORY);
  double total = 0;

  if (!g_str_equal (budget->key, "used") || snapshot->heaps->len == 0
      || !is_of_layer (g_array_index (snapshot->heaps, FnlGpuMemoryHeap, 0).name, ""))
    return 0;

  FNL_ARRAY_FOREACH (const FnlGpuMemoryPool, pool, snapshot->pools)
    if ((has_unlisted || (has_backing && isnan (pool->fragmentation)))
        && (budget->pattern == NULL || g_pattern_match_simple (budget->pattern, pool->name)))
      total += fmax ((double) pool->allocated - (double) pool->used, 0);

  return total;
}

/* Reads the highest total of any snapshot. Snapshots are few and taken on purpose, so those during
 * the warm-up count too. */
static void
read_memory (FnlBudgetValues *self, const FnlBudget *budget, GArray *readings)
{
  const GPtrArray *snapshots = self->session->memory_snapshots;
  double most = NAN, most_possible = NAN;

  for (guint i = 0; i < snapshots->len; i++)
    {
      double total = add_up_memory (snapshots->pdata[i], budget);

      most = fmax (most, total);
      most_possible =
          fmax (most_possible, total + add_up_unseen (self->session, snapshots->pdata[i], budget));
    }

  add_reading (readings, budget->pattern, most, FNL_DIMENSION_BYTES, FNL_NO_ITEM);
  FNL_ARRAY_FOREACH (FnlReading, reading, readings)
    reading->doubt_above = most_possible - most;
}

GArray *
fnl_budget_values_read (FnlBudgetValues *self, const FnlBudget *budget, GError **error)
{
  static void (*const readers[FNL_N_BUDGET_SUBJECTS]) (FnlBudgetValues *, const FnlBudget *,
                                                       GArray *) = {
    [FNL_BUDGET_FRAMES] = read_frames,    [FNL_BUDGET_HITCHES] = read_frames,
    [FNL_BUDGET_TIMER] = read_timers,     [FNL_BUDGET_PASS] = read_timers,
    [FNL_BUDGET_COUNTER] = read_counters, [FNL_BUDGET_STAT] = read_stats,
    [FNL_BUDGET_MEMORY] = read_memory,
  };
  GArray *readings = g_array_new (FALSE, FALSE, sizeof (FnlReading));

  readers[budget->subject](self, budget, readings);

  if (self->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      g_clear_pointer (&readings, g_array_unref);
    }

  return readings;
}
