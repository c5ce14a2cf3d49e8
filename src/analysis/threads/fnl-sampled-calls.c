#include "config.h"

#include "fnl-sampled-calls.h"

#include <stdlib.h>

#include "fnl-basics.h"

/* The time that one sample stands for may include at most this many preemptions. There can be many,
 * since a sampling timer fires only when the kernel's tick finds the thread on a core. */
#define MAX_PREEMPTIONS 64
/* The most samples and waits that are visited to extend a call one way, or to find the next
 * call. */
#define MAX_STEPS 10000
#define N_REMEMBERED 256

static guint
count_frames (const FnlSamples *samples, FnlStackId stack)
{
  return stack != FNL_ID_NONE ? fnl_samples_get_stack (samples, stack)->depth : 0;
}

FnlStackId
fnl_stack_get_frame (const FnlSamples *samples, FnlStackId stack, guint depth)
{
  guint n_frames = count_frames (samples, stack);

  if (n_frames <= depth)
    return FNL_ID_NONE;

  for (; n_frames > depth + 1; n_frames--)
    stack = fnl_samples_get_stack (samples, stack)->caller;

  return stack;
}

guint
fnl_stacks_count_shared (const FnlSamples *samples, FnlStackId a, FnlStackId b)
{
  guint shared = MIN (count_frames (samples, a), count_frames (samples, b));

  if (shared == 0)
    return 0;

  a = fnl_stack_get_frame (samples, a, shared - 1);
  b = fnl_stack_get_frame (samples, b, shared - 1);

  /* Compare frame by frame, since different stacks may have the same functions at other lines. */
  while (a != b)
    {
      const FnlStack *left = fnl_samples_get_stack (samples, a);
      const FnlStack *right = fnl_samples_get_stack (samples, b);

      if (fnl_samples_get_location (samples, left->location)->function
          != fnl_samples_get_location (samples, right->location)->function)
        shared = left->depth - 1;
      a = left->caller;
      b = right->caller;
    }

  return shared;
}

static int
compare_descending (const void *a, const void *b)
{
  return FNL_COMPARE (*(const guint *) b, *(const guint *) a);
}

FnlStackId
fnl_stacks_find_trunk (const FnlSamples *samples,
                       const FnlStackId *stacks,
                       guint n_stacks,
                       guint quorum)
{
  FnlStackId trunk = FNL_ID_NONE;
  guint shared[FNL_N_STACK_PROBES];

  g_return_val_if_fail (n_stacks <= FNL_N_STACK_PROBES && quorum > 0, FNL_ID_NONE);

  /* Any @quorum stacks include one of the first n_stacks - quorum + 1, so the shared prefix is
   * looked for only in those first stacks. */
  for (guint i = 0; i + quorum <= n_stacks; i++)
    {
      for (guint other = 0; other < n_stacks; other++)
        shared[other] = fnl_stacks_count_shared (samples, stacks[i], stacks[other]);
      qsort (shared, n_stacks, sizeof *shared, compare_descending);

      if (shared[quorum - 1] > count_frames (samples, trunk))
        trunk = fnl_stack_get_frame (samples, stacks[i], shared[quorum - 1] - 1);
    }

  return trunk;
}

FnlStackId
fnl_cover_get_innermost (const FnlCover *cover, const FnlSamples *samples)
{
  FnlStackGist gist = fnl_samples_get_gist (samples, cover->stack);

  return gist.caller == FNL_ID_NONE || (cover->is_blocked && gist.call != FNL_ID_NONE)
             ? gist.call
             : gist.caller;
}

/* Whether @gap is not empty and is wholly covered by @waits, the thread's waits for a core. It may
 * take several of them, since the thread can have run between them too briefly to be recorded. */
static gboolean
is_ready_throughout (const FnlRow *waits, FnlRange gap)
{
  guint64 first = fnl_row_search (waits, gap.start + 1);
  gboolean has_length = gap.start < gap.end;
  FnlSpan ready;

  for (guint i = 0; i < MAX_PREEMPTIONS && gap.start < gap.end
                    && fnl_row_get (waits, first + i, &ready) && ready.start <= gap.start;
       i++)
    gap.start = ready.end;

  return has_length && gap.start >= gap.end;
}

/* Returns the time at which @track began the @cpu_time of running that ends at @time. It skips back
 * over preemptions, but not past @floor or a time when the thread was blocked. Sets @is_stopped if
 * it hit either limit. */
static FnlTime
rewind_thread (const FnlTrack *track,
               FnlTime time,
               FnlTime cpu_time,
               FnlTime floor,
               gboolean *is_stopped)
{
  const FnlRow *turns = &track->lines[FNL_LINE_BUSY];
  const FnlRow *waits = &track->lines[FNL_LINE_WAITING];
  guint64 index = fnl_row_search (turns, time - 1);
  FnlSpan turn, before;

  if (!fnl_row_get (turns, index, &turn) || turn.start >= time)
    {
      gboolean has_before = fnl_row_get (turns, index - 1, &before);

      /* The trace does not show the thread on a core at @time. Either its states were polled, and
       * wrongly show a wait for a core, or it is still on the core, having got there after its last
       * recorded run. */
      if (has_before && is_ready_throughout (waits, (FnlRange){ before.end, time }))
        turn.start = time;
      else
        turn.start = floor = has_before ? MAX (floor, before.end) : floor;
    }

  for (guint i = 0; i < MAX_PREEMPTIONS && turn.start > MAX (floor, time - cpu_time); i++)
    {
      if (!fnl_row_get (turns, --index, &before)
          || !is_ready_throughout (waits, (FnlRange){ before.end, turn.start }))
        break;

      cpu_time -= time - turn.start;
      time = before.end;
      turn = before;
    }

  floor = MAX (floor, turn.start);
  *is_stopped = time - cpu_time <= floor;

  return MAX (time - cpu_time, floor);
}

/* When the thread next blocked after @time, or FNL_TIME_LIMIT. A preemption does not count. */
static FnlTime
find_next_block (const FnlSession *session, FnlTrackId track, FnlTime time)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);
  const FnlRow *turns = &session->tracks[track]->lines[FNL_LINE_BUSY];
  guint64 next_wait = fnl_paged_array_search (&thread->waits, time);
  FnlTime block = next_wait < thread->waits.end
                      ? fnl_paged_array_get_time (&thread->waits, next_wait)
                      : FNL_TIME_LIMIT;
  FnlSpan turn;

  if (fnl_row_get (turns, fnl_row_search (turns, time), &turn) && turn.start <= time
      && !fnl_row_touches (&session->tracks[track]->lines[FNL_LINE_WAITING],
                           (FnlRange){ turn.end, turn.end }))
    block = MIN (block, turn.end);

  return block;
}

FnlCover
fnl_thread_get_sample_cover (const FnlSession *session, FnlTrackId track, guint64 index)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);
  FnlSample sample = fnl_paged_array_value (&thread->samples, FnlSample, index);
  guint64 next_wait = fnl_paged_array_search (&thread->waits, sample.time);
  FnlTime next = index + 1 < thread->samples.end
                     ? fnl_paged_array_get_time (&thread->samples, index + 1)
                     : FNL_TIME_LIMIT;
  FnlTime weight = sample.weight, floor = session->extent.start, block;
  /* The time that a sample stands for ends just after the sample, so that a range made of such
   * times contains exactly their samples. */
  FnlCover cover = { { .end = sample.time + 1 }, sample.stack };
  gboolean is_stopped;

  if (index > thread->samples.first)
    floor = fnl_paged_array_get_time (&thread->samples, index - 1) + 1;
  if (next_wait > thread->waits.first)
    floor = MAX (floor, fnl_paged_array_get_range (&thread->waits, next_wait - 1).end);

  cover.range.start = rewind_thread (session->tracks[track], cover.range.end, weight + weight / 2,
                                     floor, &is_stopped);
  if (!is_stopped)
    cover.range.start =
        rewind_thread (session->tracks[track], cover.range.end, weight, floor, &is_stopped);
  cover.range.start = MIN (cover.range.start, sample.time);

  block = find_next_block (session, track, sample.time);
  if (block <= next && block - sample.time <= weight)
    cover.range.end = MAX (cover.range.end, block);

  return cover;
}

static FnlCover
get_wait_cover (const FnlSession *session, const FnlThreadSamples *thread, guint64 index)
{
  FnlSampledWait wait = fnl_paged_array_value (&thread->waits, FnlSampledWait, index);

  return (FnlCover){ fnl_session_get_wait_range (session, &wait), wait.stack, TRUE };
}

gboolean
fnl_thread_find_cover (const FnlSession *session, FnlTrackId track, FnlTime time, FnlCover *cover)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);
  guint64 index = fnl_thread_samples_search_wait (thread, time);

  if (index < thread->waits.end
      && fnl_range_contains ((*cover = get_wait_cover (session, thread, index)).range, time))
    return TRUE;

  index = fnl_paged_array_search (&thread->samples, time);
  for (guint back = 0; back <= 1; back++)
    if (fnl_paged_array_has (&thread->samples, index - back)
        && fnl_range_contains (
            (*cover = fnl_thread_get_sample_cover (session, track, index - back)).range, time))
      return TRUE;

  return FALSE;
}

gboolean
fnl_thread_find_next_cover (const FnlSession *session,
                            FnlTrackId track,
                            FnlTime time,
                            gboolean forward,
                            FnlCover *cover)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);
  guint64 sample = fnl_paged_array_search (&thread->samples, time) - !forward;
  guint64 wait = fnl_paged_array_search (&thread->waits, time) - !forward;
  gboolean has_sample = fnl_paged_array_has (&thread->samples, sample);
  FnlCover blocked = { 0 };

  if (fnl_thread_find_cover (session, track, time, cover))
    return TRUE;

  if (has_sample)
    *cover = fnl_thread_get_sample_cover (session, track, sample);
  if (fnl_paged_array_has (&thread->waits, wait))
    blocked = get_wait_cover (session, thread, wait);
  if (blocked.range.start >= blocked.range.end)
    return has_sample;

  if (!has_sample || (blocked.range.start < cover->range.start) == !!forward)
    *cover = blocked;

  return TRUE;
}

/* Tests whether a sample or a wait (FnlCover) has the same stack prefix as a call. */
typedef struct
{
  const FnlSamples *samples;
  const FnlSampledCall *call;
  FnlCover probed;
} Matcher;

static gboolean
matcher_init (Matcher *self,
              const FnlSampledCall *call,
              const FnlSession *session,
              FnlTrackId track)
{
  *self = (Matcher){ &session->samples, call };

  return fnl_thread_find_cover (session, track, call->probe, &self->probed);
}

static gboolean
matches (const Matcher *self, const FnlCover *cover)
{
  if (self->call->is_innermost
      && (cover->is_blocked != self->probed.is_blocked
          || count_frames (self->samples, fnl_cover_get_innermost (cover, self->samples))
                 != self->call->depth + 1U))
    return FALSE;

  return fnl_stacks_count_shared (self->samples, cover->stack, self->probed.stack)
         > self->call->depth;
}

FnlStackId
fnl_sampled_call_get_stack (const FnlSampledCall *call, const FnlSession *session, FnlTrackId track)
{
  FnlCover cover;

  return fnl_thread_find_cover (session, track, call->probe, &cover)
             ? fnl_stack_get_frame (&session->samples, cover.stack, call->depth)
             : FNL_ID_NONE;
}

void
fnl_sampled_call_extend (FnlSampledCall *call, const FnlSession *session, FnlTrackId track)
{
  Matcher matcher;
  FnlCover cover;

  if (!matcher_init (&matcher, call, session, track))
    return;

  for (guint i = 0;
       i < MAX_STEPS && fnl_thread_find_cover (session, track, call->range.start - 1, &cover)
       && matches (&matcher, &cover);
       i++)
    call->range.start = cover.range.start;
  for (guint i = 0; i < MAX_STEPS && fnl_thread_find_cover (session, track, call->range.end, &cover)
                    && matches (&matcher, &cover);
       i++)
    call->range.end = cover.range.end;
}

FnlCallFigures
fnl_sampled_call_measure (const FnlSampledCall *call, const FnlSession *session, FnlTrackId track)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);
  FnlCallFigures figures = { 0 };
  /* A direct-mapped cache of matches() by stack id, since most samples repeat a few stacks. */
  FnlStackId stacks[N_REMEMBERED];
  gboolean answers[N_REMEMBERED] = { 0 };
  Matcher matcher;

  if (!matcher_init (&matcher, call, session, track))
    return figures;

  for (guint i = 0; i < N_REMEMBERED; i++)
    stacks[i] = FNL_ID_NONE;

  FNL_FOR_RANGE (FnlSample, sample, &thread->samples, call->range)
    {
      guint slot = sample->stack % N_REMEMBERED;

      if (stacks[slot] != sample->stack)
        answers[slot] = matches (&matcher, &(FnlCover){ .stack = sample->stack });
      stacks[slot] = sample->stack;
      figures.n_samples += answers[slot];
      figures.running += answers[slot] ? sample->weight : 0;
    }

  FNL_FOR_WAITS (wait, thread, call->range)
    if (matches (&matcher, &(FnlCover){ .stack = wait->stack, .is_blocked = TRUE }))
      figures.blocked += fnl_range_length (
          fnl_range_intersect (call->range, fnl_session_get_wait_range (session, wait)));

  return figures;
}

static FnlSampledCall
get_call (const FnlSession *session,
          FnlTrackId track,
          const FnlCover *cover,
          guint depth,
          gboolean is_innermost)
{
  FnlSampledCall call = { cover->range, cover->range.start + fnl_range_length (cover->range) / 2,
                          depth, is_innermost };

  if (is_innermost)
    call.depth =
        count_frames (&session->samples, fnl_cover_get_innermost (cover, &session->samples)) - 1;
  fnl_sampled_call_extend (&call, session, track);

  return call;
}

gboolean
fnl_thread_find_innermost_call (const FnlSession *session,
                                FnlTrackId track,
                                FnlTime time,
                                FnlSampledCall *call)
{
  FnlCover cover;

  if (!fnl_thread_find_cover (session, track, time, &cover))
    return FALSE;

  *call = get_call (session, track, &cover, 0, TRUE);

  return TRUE;
}

/* Fills @covers with the samples or waits at evenly spread times in @range. Returns how many. */
static guint
probe (const FnlSession *session,
       FnlTrackId track,
       FnlRange range,
       FnlCover covers[FNL_N_STACK_PROBES])
{
  double step = (double) fnl_range_length (range) / FNL_N_STACK_PROBES;
  guint count = 0;

  for (guint i = 0; i < FNL_N_STACK_PROBES; i++)
    count += fnl_thread_find_cover (session, track, range.start + (FnlTime) ((i + 0.5) * step),
                                    &covers[count]);

  return count;
}

gboolean
fnl_thread_find_chief_call (const FnlSession *session,
                            FnlTrackId track,
                            FnlRange range,
                            FnlSampledCall *call)
{
  const FnlSamples *samples = &session->samples;
  FnlCover covers[FNL_N_STACK_PROBES];
  FnlStackId stacks[FNL_N_STACK_PROBES];
  guint n_covers = probe (session, track, range, covers);
  gboolean is_first = TRUE;
  FnlCover trunk = { 0 };
  guint n_frames;

  for (guint i = 0; i < n_covers; i++)
    stacks[i] = covers[i].stack;

  /* Require a majority of the samples found, and a quarter of all probes, since a few stray samples
   * do not tell what the thread did in between. */
  trunk.stack = fnl_stacks_find_trunk (samples, stacks, n_covers,
                                       MAX (n_covers / 2 + 1, FNL_N_STACK_PROBES / 4));
  if (trunk.stack == FNL_ID_NONE)
    return FALSE;

  n_frames = count_frames (samples, fnl_cover_get_innermost (&trunk, samples));
  for (guint i = 0; i < n_covers; i++)
    if (fnl_stacks_count_shared (samples, trunk.stack, stacks[i]) >= n_frames)
      {
        if (is_first)
          *call = get_call (session, track, &covers[i], n_frames - 1, FALSE);
        call->range.end = MAX (call->range.end, covers[i].range.end);
        is_first = FALSE;
      }
  fnl_sampled_call_extend (call, session, track);

  return TRUE;
}

gboolean
fnl_sampled_call_step (FnlSampledCall *call,
                       const FnlSession *session,
                       FnlTrackId track,
                       gboolean forward)
{
  FnlCover cover = { call->range };

  for (guint i = 0;
       i < MAX_STEPS
       && fnl_thread_find_next_cover (
           session, track, forward ? cover.range.end : cover.range.start - 1, forward, &cover);
       i++)
    if (call->is_innermost || count_frames (&session->samples, cover.stack) > call->depth)
      {
        *call = get_call (session, track, &cover, call->depth, call->is_innermost);
        return TRUE;
      }

  return FALSE;
}

gboolean
fnl_sampled_call_descend (FnlSampledCall *call, const FnlSession *session, FnlTrackId track)
{
  FnlCover covers[FNL_N_STACK_PROBES];
  guint n_covers = probe (session, track, call->range, covers);
  FnlSampledCall longest = { 0 }, child = { 0 };
  Matcher matcher;

  if (!matcher_init (&matcher, call, session, track))
    return FALSE;

  for (const FnlCover *cover = covers; cover < covers + n_covers; cover++)
    if (!fnl_range_contains (child.range, cover->range.start) && matches (&matcher, cover)
        && count_frames (&session->samples, cover->stack) > call->depth + 1U)
      {
        child = get_call (session, track, cover, call->depth + 1, FALSE);
        if (fnl_range_length (child.range) > fnl_range_length (longest.range))
          longest = child;
      }

  if (longest.depth > 0)
    *call = longest;

  return longest.depth > 0;
}
