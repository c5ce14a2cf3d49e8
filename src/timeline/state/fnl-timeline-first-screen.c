/* Chooses the initial view of a trace that has just loaded. */

#include "config.h"

#include <string.h>

#include "fnl-timeline-private.h"

#include "fnl-basics.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-frame-thread.h"

/* With fewer frames than this, the frames are ignored in choosing the initial view. */
#define MIN_FRAMES 10

/* A trace with more threads than this opens with all processes but one folded, provided that every
 * thread belongs to a process. */
#define MAX_UNFOLDED_THREADS 24
#define MAX_UNFOLDED_CORES 8

#define N_PROBES 128
#define LAUNCH_PREFIX "launching: "

static gboolean
has_frames (const FnlSession *session)
{
  return fnl_paged_array_length (&session->frames[FNL_FRAME_GAME]) >= MIN_FRAMES;
}

/* Scores how busy @track is, by probing it at evenly spaced times. Nested spans count most, since
 * an outermost span often wraps a whole run. */
static guint
probe_activity (const FnlSession *session, const FnlTrack *track)
{
  FnlTime step = fnl_range_length (session->extent) / N_PROBES;
  guint score = 1;

  for (FnlTime i = 0; i < N_PROBES; i++)
    {
      FnlSpanRef span = fnl_track_find_innermost (track, session->extent.start + i * step);

      if (span.track != FNL_ID_NONE)
        score += span.depth > 0 ? N_PROBES : 1;
    }

  return score;
}

/* Returns the package name of the app whose launch an Android trace has recorded, or NULL. */
static const char *
find_launched_app (const FnlSession *session)
{
  for (FnlTimerId id = 0; id < session->timers.end; id++)
    if (g_str_has_prefix (fnl_session_get_timer (session, id)->name, LAUNCH_PREFIX))
      return fnl_session_get_timer (session, id)->name + strlen (LAUNCH_PREFIX);

  return NULL;
}

/* Returns the heading of the one process to leave unfolded: that of the launched Android app, or
 * else of the frame thread, or else of the busiest thread. Returns NULL if there are few threads,
 * or if any belongs to no process. */
static FnlStrip *
find_lead (FnlTimeline *self)
{
  const FnlSession *session = self->scene.session;
  const char *app = find_launched_app (session);
  FnlTrackId frame_thread =
      has_frames (session) ? fnl_frames_find_thread (session, FNL_FRAME_GAME) : FNL_ID_NONE;
  FnlStrip *lead = NULL;
  guint n_threads = 0, best = 0;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      const FnlStrip *strip = fnl_scene_get_track_strip (&self->scene, id);
      guint score;

      if (strip->rank != FNL_RANK_THREAD || session->tracks[id]->n_spans == 0)
        continue;
      if (strip->group == NULL)
        return NULL;

      n_threads++;
      score = g_strcmp0 (strip->group, app) == 0 ? G_MAXUINT
              : id == frame_thread               ? G_MAXUINT - 1
                                                 : probe_activity (session, session->tracks[id]);
      if (score > best)
        {
          best = score;
          lead = strip->heading;
        }
    }

  return n_threads > MAX_UNFOLDED_THREADS ? lead : NULL;
}

static void
fold_groups (FnlTimeline *self)
{
  FnlStrip *lead = find_lead (self);

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->scene.strips)
    if (strip->kind == FNL_STRIP_GROUP)
      strip->is_collapsed |= strip->rank == FNL_RANK_CORE ? strip->n_members > MAX_UNFOLDED_CORES
                                                          : lead != NULL && strip != lead;

  if (lead != NULL)
    lead->rank = FNL_RANK_LEAD;

  fnl_timeline_arrange_strips (self);
  self->scene.layout = (FnlLayout){ .is_fresh = TRUE };
  fnl_timeline_emit (self, FNL_CHANGE_LAYOUT);
}

void
fnl_timeline_show_first_screen (FnlTimeline *self)
{
  const FnlSession *session = self->scene.session;
  const FnlPagedArray *frames;
  FnlRange played;

  if (session == NULL || !self->shows_all || fnl_selection_has_range (self->selection))
    return;

  fold_groups (self);
  if (!has_frames (session))
    return;

  /* If the frames fill less than half of the trace, select and zoom to them, since start-up and
   * shutdown would otherwise dominate the panels' tables. */
  frames = &session->frames[FNL_FRAME_GAME];
  played = (FnlRange){ fnl_frames_get_range (session, FNL_FRAME_GAME, frames->first).start,
                       fnl_frames_get_range (session, FNL_FRAME_GAME, frames->end - 1).end };
  if (fnl_range_length (played) < fnl_range_length (session->extent) / 2)
    {
      fnl_timeline_fit (self, played);
      fnl_selection_set_range (self->selection, played);
    }
}
