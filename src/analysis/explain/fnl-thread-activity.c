/* Works out when a thread worked, waited or was off the CPU in a frame. Context switches and CPU
 * times, where the trace has them, overrule the flags and names of its spans. */

#include "config.h"

#include <math.h>

#include "fnl-account-private.h"
#include "fnl-basics.h"
#include "fnl-id-map.h"

/* A thread's CPU time is read a little after the frame ends, so an error of up to
 * 1/CPU_TIME_NOISE_DIVISOR of the frame is ignored. */
#define CPU_TIME_NOISE_DIVISOR 50

/* A timer that was on the CPU for at least 1/LEAST_RUNNING_DIVISOR of its time counts as
 * interrupted work rather than as a sleep. The share is low, since a busy machine can take most of
 * a thread's time. */
#define LEAST_RUNNING_DIVISOR 5

/* The totals of all segments of one timer, or of all segments that are outside any span. */
typedef struct
{
  FnlTimerId timer;
  gboolean is_wait;
  FnlTime total;
  FnlTime off_cpu;
  FnlTime preempted; /* this timer's share of the thread's run delay; not included in `off_cpu` */
} Group;

typedef struct
{
  GArray *groups;
  FnlIdMap indices; /* FnlTimerId -> index in `groups` */
} Groups;

static gboolean
is_off_cpu (const FnlSegment *segment)
{
  return segment->activity == FNL_ACTIVITY_OFF_CPU || segment->activity == FNL_ACTIVITY_PREEMPTED;
}

static Group *
get_group (Groups *self, const FnlSegment *segment)
{
  return fnl_id_map_ensure_record (&self->indices, segment->span.timer, self->groups);
}

static Groups
groups_of (const GArray *segments)
{
  Groups self = { g_array_new (FALSE, TRUE, sizeof (Group)) };

  FNL_ARRAY_FOREACH (const FnlSegment, segment, segments)
    {
      Group *group = get_group (&self, segment);

      group->timer = segment->span.timer;
      group->is_wait |= segment->activity == FNL_ACTIVITY_WAIT;
      group->total += fnl_range_length (segment->range);
      group->off_cpu += is_off_cpu (segment) ? fnl_range_length (segment->range) : 0;
    }

  return self;
}

static void
groups_clear (Groups *self)
{
  g_array_unref (self->groups);
  fnl_id_map_clear (&self->indices);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Groups, groups_clear)

/* Sets `is_interruption` on the off-CPU segments of timers that also ran for much of their time.
 * With context switches (@by_switches), a single pause that is longer than all of the timer's work
 * counts as a sleep instead. */
static void
mark_interruptions (GArray *segments, gboolean by_switches)
{
  g_auto (Groups) groups = groups_of (segments);

  FNL_ARRAY_FOREACH (FnlSegment, segment, segments)
    {
      const Group *group = is_off_cpu (segment) ? get_group (&groups, segment) : NULL;
      FnlTime ran = group != NULL ? group->total - group->off_cpu : 0;

      segment->is_interruption = group != NULL && ran >= group->total / LEAST_RUNNING_DIVISOR
                                 && (!by_switches || fnl_range_length (segment->range) <= ran);
    }
}

/* The first part of @range that a span of @line covers, or an empty range at the end of @range. */
static FnlRange
find_covered (const FnlRow *line, FnlRange range)
{
  FnlSpan span;

  for (guint64 i = fnl_row_search (line, range.start + 1);
       fnl_row_get (line, i, &span) && span.start < range.end; i++)
    if (span.start < span.end)
      return fnl_range_intersect (range, (FnlRange){ span.start, span.end });

  return (FnlRange){ range.end, range.end };
}

static void
append_part (GArray *parts, FnlSegment segment, FnlRange range, FnlActivity activity)
{
  segment.range = range;
  segment.activity = activity;

  if (range.start < range.end)
    g_array_append_val (parts, segment);
}

static void
split_by_switches (const FnlTrack *thread, const FnlSegment *segment, GArray *parts)
{
  guint n_before = parts->len;
  FnlTime on_cpu = 0;

  for (FnlRange rest = segment->range; rest.start < rest.end;)
    {
      FnlRange on = find_covered (&thread->lines[FNL_LINE_BUSY], rest);
      FnlRange ready =
          find_covered (&thread->lines[FNL_LINE_WAITING], (FnlRange){ rest.start, on.start });

      append_part (parts, *segment, (FnlRange){ rest.start, ready.start }, FNL_ACTIVITY_OFF_CPU);
      append_part (parts, *segment, ready, FNL_ACTIVITY_PREEMPTED);

      /* A thread that waited for a core and then slept may have run too briefly in between to be
       * recorded. Use an empty run, so that the next iteration adds the sleep. */
      if (ready.end < on.start)
        on = (FnlRange){ ready.end, ready.end };
      append_part (parts, *segment, on, FNL_ACTIVITY_WORK);
      on_cpu += fnl_range_length (on);
      rest.start = on.end;
    }

  /* Keep a wait in one piece, not split into parts on and off the CPU, so that the critical path
   * can find what ended it. */
  if (segment->activity == FNL_ACTIVITY_WAIT)
    {
      g_array_set_size (parts, n_before);
      append_part (parts, *segment, segment->range,
                   on_cpu > fnl_range_length (segment->range) / 2 ? FNL_ACTIVITY_SPIN
                                                                  : FNL_ACTIVITY_WAIT);
    }
}

static gboolean
has_switches (const FnlTrack *thread, FnlRange frame)
{
  const FnlRow *line = &thread->lines[FNL_LINE_BUSY];
  FnlSpan first, last;

  return fnl_row_get (line, line->first, &first) && fnl_row_get (line, line->end - 1, &last)
         && first.start < frame.end && last.end >= frame.start;
}

/* The thread's CPU time in @frame, or FNL_TIME_NONE if none was taken for exactly that frame, as
 * happens when the user chooses another frame marker. */
static FnlTime
find_cpu_time (const FnlCounter *cpu_times, FnlRange frame)
{
  const FnlPagedArray *values = &cpu_times->values;
  guint64 index = fnl_paged_array_search (values, frame.start);
  const FnlCounterValue *point = index < values->end ? fnl_paged_array_get (values, index) : NULL;

  if (point == NULL || point->time != frame.start || !(point->value >= 0)
      || fnl_paged_array_search (values, frame.end) > index + 1)
    return FNL_TIME_NONE;

  return point->value < (double) fnl_range_length (frame) ? (FnlTime) point->value
                                                          : fnl_range_length (frame);
}

/* Scores how likely it is that the thread spent its @off_cpu time in @group. A timer of just that
 * length scores highest, then time outside any span (where frame caps sleep), then longer
 * timers. */
static double
rate_group (const Group *group, FnlTime off_cpu)
{
  double misfit = fabs ((double) (group->total - off_cpu)) / (double) off_cpu;

  if (misfit <= 0.1)
    return 4 - misfit;

  if (group->timer == FNL_ID_NONE && group->total >= off_cpu / 2)
    return 2;

  return (double) group->total / ((double) group->total + (double) off_cpu);
}

static int
compare_groups (gconstpointer a, gconstpointer b, gpointer off_cpu)
{
  return FNL_COMPARE (rate_group (*(Group *const *) b, *(FnlTime *) off_cpu),
                      rate_group (*(Group *const *) a, *(FnlTime *) off_cpu));
}

/* Assigns @off_cpu to the likeliest timers: to waits if @to_waits, and otherwise to the timers that
 * are not waits. Returns the time that is left over. */
static FnlTime
share_out (const Groups *groups, gboolean to_waits, FnlTime off_cpu)
{
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  for (guint i = 0; i < groups->groups->len && off_cpu > 0; i++)
    if (g_array_index (groups->groups, Group, i).is_wait == to_waits)
      g_ptr_array_add (order, &g_array_index (groups->groups, Group, i));

  g_ptr_array_sort_with_data (order, compare_groups, &off_cpu);

  FNL_PTR_ARRAY_FOREACH (Group, group, order)
    {
      group->off_cpu = MIN (group->total, off_cpu);
      off_cpu -= group->off_cpu;
    }

  return off_cpu;
}

/* Divides @preempted among the timers in proportion to the time in which they did not sleep, since
 * only a running thread can lose its core. */
static void
share_out_preempted (const Groups *groups, FnlTime preempted)
{
  Group *all = (Group *) groups->groups->data;
  FnlTime awake = 0;

  for (guint i = 0; i < groups->groups->len; i++)
    awake += all[i].is_wait ? 0 : all[i].total - all[i].off_cpu;

  for (guint i = 0; i < groups->groups->len && awake > 0; i++)
    if (!all[i].is_wait)
      all[i].preempted = (FnlTime) ((double) (all[i].total - all[i].off_cpu)
                                    * (double) MIN (preempted, awake) / (double) awake);
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (fnl_range_length ((*(FnlSegment *const *) b)->range),
                      fnl_range_length ((*(FnlSegment *const *) a)->range));
}

/* Splits @segments into @parts on and off the CPU. A CPU time tells how long the thread was off the
 * CPU but not when, so that time is put at the ends of the likeliest timers' longest segments. */
static void
split_by_cpu_time (GArray *segments,
                   FnlTime off_cpu,
                   FnlTime run_delay,
                   FnlTime noise,
                   GArray *parts)
{
  g_auto (Groups) groups = groups_of (segments);
  g_autoptr (GPtrArray) holders = g_ptr_array_new ();
  g_autofree FnlTime *off_times = g_new0 (FnlTime, segments->len);
  g_autofree FnlTime *preempted_times = g_new0 (FnlTime, segments->len);
  FnlSegment *all = (FnlSegment *) segments->data;
  FnlTime asleep;

  off_cpu = share_out (&groups, TRUE, off_cpu);
  if (off_cpu <= noise)
    off_cpu = 0;

  asleep = off_cpu - run_delay > noise ? off_cpu - (run_delay > noise ? run_delay : 0) : 0;
  share_out (&groups, FALSE, asleep);
  share_out_preempted (&groups, off_cpu - asleep);

  for (FnlSegment *it = all; it < all + segments->len; it++)
    {
      const Group *group = get_group (&groups, it);

      if (group->is_wait)
        it->activity = group->off_cpu < group->total / 2 ? FNL_ACTIVITY_SPIN : FNL_ACTIVITY_WAIT;
      else
        it->activity = FNL_ACTIVITY_WORK;

      if (!group->is_wait && group->off_cpu + group->preempted > 0)
        g_ptr_array_add (holders, it);
    }

  g_ptr_array_sort (holders, compare_lengths);

  FNL_PTR_ARRAY_FOREACH (const FnlSegment, segment, holders)
    {
      Group *group = get_group (&groups, segment);

      off_times[segment - all] = MIN (group->off_cpu, fnl_range_length (segment->range));
      preempted_times[segment - all] =
          MIN (group->preempted, fnl_range_length (segment->range) - off_times[segment - all]);
      group->off_cpu -= off_times[segment - all];
      group->preempted -= preempted_times[segment - all];
    }

  for (guint i = 0; i < segments->len; i++)
    {
      FnlTime cut = all[i].range.end - off_times[i];
      FnlTime ran_until = cut - preempted_times[i];

      append_part (parts, all[i], (FnlRange){ all[i].range.start, ran_until }, all[i].activity);
      append_part (parts, all[i], (FnlRange){ ran_until, cut }, FNL_ACTIVITY_PREEMPTED);
      append_part (parts, all[i], (FnlRange){ cut, all[i].range.end }, FNL_ACTIVITY_OFF_CPU);
    }
}

GArray *
fnl_thread_list_activity (const FnlTrack *thread,
                          FnlRange frame,
                          const FnlWaits *waits,
                          const FnlCounter *cpu_times,
                          const FnlCounter *run_delays)
{
  g_autoptr (GArray) segments = fnl_segments_list (thread, frame);
  FnlTime cpu_time = cpu_times != NULL ? find_cpu_time (cpu_times, frame) : FNL_TIME_NONE;
  FnlTime run_delay = run_delays != NULL ? find_cpu_time (run_delays, frame) : FNL_TIME_NONE;
  gboolean by_switches = has_switches (thread, frame);
  GArray *parts;

  FNL_ARRAY_FOREACH (FnlSegment, segment, segments)
    {
      if (segment->span.timer == FNL_ID_NONE)
        segment->activity = FNL_ACTIVITY_UNTRACED;
      else if (fnl_waits_has (waits, segment->span.timer))
        segment->activity = FNL_ACTIVITY_WAIT;
    }

  if (!by_switches && cpu_time == FNL_TIME_NONE)
    return g_steal_pointer (&segments);

  parts = g_array_sized_new (FALSE, FALSE, sizeof (FnlSegment), segments->len + 1);

  if (by_switches)
    for (guint i = 0; i < segments->len; i++)
      split_by_switches (thread, &g_array_index (segments, FnlSegment, i), parts);
  else
    split_by_cpu_time (segments, fnl_range_length (frame) - cpu_time,
                       run_delay != FNL_TIME_NONE ? run_delay : 0,
                       fnl_range_length (frame) / CPU_TIME_NOISE_DIVISOR, parts);

  mark_interruptions (parts, by_switches);

  return parts;
}

gboolean
fnl_thread_is_measured (const FnlTrack *thread, FnlRange frame, const FnlCounter *cpu_times)
{
  return has_switches (thread, frame)
         || (cpu_times != NULL && find_cpu_time (cpu_times, frame) != FNL_TIME_NONE);
}

FnlTime
fnl_segments_sum_work (const GArray *segments)
{
  FnlTime total = 0;

  FNL_ARRAY_FOREACH (const FnlSegment, it, segments)
    if (it->activity == FNL_ACTIVITY_WORK)
      total += fnl_range_length (it->range);

  return total;
}
