#include "config.h"

#include "fnl-selection.h"

#include <glib/gi18n-lib.h>

#include "frames/fnl-frame-summary.h"

struct _FnlSelection
{
  GObject parent_instance;

  FnlSession *session;
  /* The old snapshot while "changed" is emitted, if the new one may have reused ids; or NULL. */
  FnlSession *previous;
  FnlRange range;
  FnlItem item;
  GArray *tracks; /* FnlTrackId */
  FnlTime budget;
};

G_DEFINE_FINAL_TYPE (FnlSelection, fnl_selection, G_TYPE_OBJECT)

static guint changed_signal;

/* If the range is a frame that had not ended in @old, extends it to that frame's new end. */
static gboolean
follow_unfinished_frame (FnlSelection *self, const FnlSession *old)
{
  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS && !old->is_complete; kind++)
    {
      const FnlFrame *hang = fnl_session_get_unfinished_frame (old, kind);
      guint64 index = old->frames[kind].end - 1;

      if (hang != NULL && fnl_range_equal (self->range, (FnlRange){ hang->start, hang->end })
          && fnl_paged_array_has (&self->session->frames[kind], index))
        {
          self->range = fnl_frames_get_range (self->session, kind, index);
          return TRUE;
        }
    }

  return FALSE;
}

/* Finds the selected task again by its id, since a flight recorder may have changed its index. */
static void
find_selected_task (FnlSelection *self, const FnlSession *old)
{
  if (self->item.kind == FNL_ITEM_TASK && fnl_tasks_has (&old->tasks, self->item.task)
      && self->item.task < self->session->tasks.records.first)
    self->item.task = fnl_tasks_find_by_id (&self->session->tasks,
                                            fnl_tasks_get_id (&old->tasks, self->item.task));
}

void
fnl_selection_set_session (FnlSelection *self, FnlSession *session)
{
  g_autoptr (FnlSession) old = NULL;
  FnlTimelineChange change = FNL_CHANGE_SESSION;
  FnlRange range;

  g_return_if_fail (FNL_IS_SELECTION (self));

  if (session == self->session)
    return;

  old = self->session;
  self->session = session != NULL ? fnl_session_ref (session) : NULL;
  if (session == NULL || old == NULL || session->lineage != old->lineage)
    {
      self->range = FNL_RANGE_ALL;
      self->item = FNL_NO_ITEM;
      g_signal_emit (self, changed_signal, 0, change | FNL_CHANGE_RANGE | FNL_CHANGE_SELECTION);
      return;
    }

  if (follow_unfinished_frame (self, old))
    change |= FNL_CHANGE_RANGE;
  find_selected_task (self, old);
  if (self->item.kind != FNL_ITEM_NONE && !fnl_item_get_range (&self->item, session, &range))
    {
      self->item = FNL_NO_ITEM;
      change |= FNL_CHANGE_SELECTION;
    }

  /* Ids can have been reused only if a flight recorder has replaced the name table, so only then do
   * handlers need the old snapshot. */
  self->previous = session->names != old->names ? old : NULL;
  g_signal_emit (self, changed_signal, 0, change);
  self->previous = NULL;
}

FnlSession *
fnl_selection_get_session (FnlSelection *self)
{
  return self->session;
}

gboolean
fnl_selection_has_lost_timer (FnlSelection *self, FnlTimerId timer)
{
  return self->previous != NULL && timer < self->previous->timers.end
         && !g_str_equal (fnl_session_get_timer (self->previous, timer)->name,
                          fnl_session_get_timer (self->session, timer)->name);
}

gboolean
fnl_selection_is_dropped (FnlSelection *self, FnlRange range)
{
  return self->session != NULL && self->session->extent.start > self->session->origin
         && range.end <= self->session->extent.start;
}

void
fnl_selection_set_range (FnlSelection *self, FnlRange range)
{
  g_return_if_fail (FNL_IS_SELECTION (self));

  if (range.end <= range.start)
    range = FNL_RANGE_ALL;
  if (fnl_range_equal (range, self->range))
    return;

  self->range = range;
  g_signal_emit (self, changed_signal, 0, FNL_CHANGE_RANGE);
}

FnlRange
fnl_selection_get_range (FnlSelection *self)
{
  return self->range;
}

gboolean
fnl_selection_has_range (FnlSelection *self)
{
  return !fnl_range_equal (self->range, FNL_RANGE_ALL);
}

char *
fnl_range_dup_title (FnlRange range, const FnlSession *session)
{
  char length[FNL_TIME_TEXT_SIZE];
  char start[FNL_TIME_TEXT_SIZE];

  if (session == NULL || fnl_range_equal (range, FNL_RANGE_ALL))
    return g_strdup (_ ("Whole trace"));

  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    {
      gboolean is_game = kind == FNL_FRAME_GAME;
      const FnlFrame *first, *last;
      guint64 first_index, end;

      fnl_session_get_whole_frames (session, kind, range, &first_index, &end);
      if (first_index >= end)
        continue;

      first = fnl_paged_array_get (&session->frames[kind], first_index);
      last = fnl_paged_array_get (&session->frames[kind], end - 1);
      if (!fnl_range_equal (range, (FnlRange){ first->start, last->end }))
        continue;

      if (first == last)
        return g_strdup_printf (is_game ? _ ("Frame %lld") : _ ("Rendering frame %lld"),
                                (long long) first->number);

      return g_strdup_printf (is_game ? _ ("Frames %lld to %lld")
                                      : _ ("Rendering frames %lld to %lld"),
                              (long long) first->number, (long long) last->number);
    }

  /* Translators: the length of a range, and when it starts. */
  return g_strdup_printf (
      _ ("%s from %s"), fnl_time_format ((double) fnl_range_length (range), length),
      fnl_time_format_moment (range.start - session->origin,
                              MIN (fnl_range_length (range) / 10, FNL_MILLISECOND), start));
}

void
fnl_selection_set_item (FnlSelection *self, const FnlItem *item)
{
  FnlItem selection = FNL_NO_ITEM;

  g_return_if_fail (FNL_IS_SELECTION (self));
  g_return_if_fail (item == NULL || (item->kind != FNL_ITEM_RANGE && item->kind != FNL_ITEM_FRAME));

  if (item != NULL && item->kind != FNL_ITEM_NONE && self->session != NULL)
    selection = *item;

  if (selection.kind == FNL_ITEM_SPAN)
    selection.track = selection.span.track;
  else if (selection.kind == FNL_ITEM_FENCE)
    selection.track = selection.fence.track;
  else if (selection.kind == FNL_ITEM_BOOKMARK)
    selection.track = FNL_ID_NONE;
  else if (selection.kind == FNL_ITEM_TASK && fnl_tasks_has (&self->session->tasks, selection.task))
    selection.track = fnl_tasks_get_track (&self->session->tasks, selection.task, FNL_TASK_STARTED);

  if (fnl_item_equal (&selection, &self->item))
    return;

  self->item = selection;
  g_signal_emit (self, changed_signal, 0, FNL_CHANGE_SELECTION);
}

const FnlItem *
fnl_selection_get_item (FnlSelection *self)
{
  return &self->item;
}

FnlTaskIndex
fnl_selection_get_task (FnlSelection *self)
{
  return self->session != NULL ? fnl_item_find_task (&self->item, self->session) : FNL_TASK_NONE;
}

FnlTimerId
fnl_selection_get_timer (FnlSelection *self)
{
  FnlSpan span;

  if (self->session == NULL
      || !fnl_session_get_span (self->session, fnl_item_find_span (&self->item, self->session),
                                &span))
    return FNL_ID_NONE;

  return fnl_session_get_timer (self->session, span.timer)->canonical;
}

FnlTimerId
fnl_selection_follow_timer (FnlSelection *self, FnlTimelineChange change, FnlTimerId timer)
{
  FnlTimerId selected =
      change & FNL_CHANGE_SELECTION ? fnl_selection_get_timer (self) : FNL_ID_NONE;

  return selected != FNL_ID_NONE || fnl_selection_has_lost_timer (self, timer) ? selected : timer;
}

FnlTime
fnl_selection_get_budget (FnlSelection *self)
{
  return self->budget;
}

GArray *
fnl_selection_list_tracks (FnlSelection *self)
{
  return g_array_copy (self->tracks);
}

void
fnl_selection_take_tracks (FnlSelection *self, GArray *tracks)
{
  g_array_unref (self->tracks);
  self->tracks = tracks;
}

static void
fnl_selection_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  FNL_SELECTION (object)->budget = g_value_get_int64 (value);
  g_signal_emit (object, changed_signal, 0, FNL_CHANGE_OPTIONS);
}

static void
fnl_selection_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_int64 (value, FNL_SELECTION (object)->budget);
}

static void
fnl_selection_finalize (GObject *object)
{
  g_clear_pointer (&FNL_SELECTION (object)->session, fnl_session_unref);
  g_array_unref (FNL_SELECTION (object)->tracks);

  G_OBJECT_CLASS (fnl_selection_parent_class)->finalize (object);
}

static void
fnl_selection_class_init (FnlSelectionClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = fnl_selection_finalize;
  object_class->get_property = fnl_selection_get_property;
  object_class->set_property = fnl_selection_set_property;

  g_object_class_install_property (object_class, 1,
                                   g_param_spec_int64 ("budget", NULL, NULL, 1, 3600 * FNL_SECOND,
                                                       FNL_DEFAULT_BUDGET,
                                                       G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  changed_signal = g_signal_new ("changed", FNL_TYPE_SELECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
fnl_selection_init (FnlSelection *self)
{
  self->range = FNL_RANGE_ALL;
  self->item = FNL_NO_ITEM;
  self->tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));
  self->budget = FNL_DEFAULT_BUDGET;
}
