/* The user's notes on a document. Each edit is saved at once, in the background. */

#include "config.h"

#include "fnl-document-private.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "fnl-basics.h"

typedef struct
{
  char *path;
  FnlNote *note;
} Change;

gboolean
fnl_document_shows_own_trace (FnlDocument *self)
{
  const FnlSession *session = fnl_document_get_session (self);

  return session != NULL && session->lineage == self->lineage;
}

const GPtrArray *
fnl_document_get_notes (FnlDocument *self)
{
  return fnl_document_shows_own_trace (self) ? self->notes : NULL;
}

const FnlNote *
fnl_document_find_note (FnlDocument *self, const char *id)
{
  for (guint i = 0; fnl_document_shows_own_trace (self) && i < self->notes->len; i++)
    if (g_strcmp0 (((FnlNote *) self->notes->pdata[i])->id, id) == 0)
      return self->notes->pdata[i];

  return NULL;
}

static FnlSpanRef
find_span_in_track (const FnlSession *session, const FnlTrack *track, const FnlNote *note)
{
  FnlSpan span;

  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      {
        FnlSpanRef ref = { track->id, lane, depth,
                           fnl_row_search_start (fnl_track_get_row (track, lane, depth),
                                                 note->range.start) };

        for (; fnl_session_get_span (session, ref, &span) && span.start == note->range.start;
             ref.index++)
          if (span.end >= note->range.end
              && g_str_equal (fnl_session_get_timer (session, span.timer)->name, note->timer))
            return ref;
      }

  return FNL_SPAN_REF_NONE;
}

/* Finds the span that @note is attached to. A note names it by track, timer and time, not by index,
 * so that it still matches after the trace is converted to another format. */
static FnlSpanRef
find_span (const FnlSession *session, const FnlNote *note)
{
  FnlSpanRef ref = FNL_SPAN_REF_NONE;

  for (FnlTrackId id = 0; note->timer != NULL && id < session->n_tracks && ref.track == FNL_ID_NONE;
       id++)
    if (g_strcmp0 (session->tracks[id]->info.name, note->track) == 0)
      ref = find_span_in_track (session, session->tracks[id], note);

  return ref;
}

void
fnl_document_show_notes (FnlDocument *self)
{
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (FnlNoteMark));

  for (guint i = 0; fnl_document_shows_own_trace (self) && i < self->notes->len; i++)
    {
      const FnlNote *note = self->notes->pdata[i];

      if (note->view == NULL)
        g_array_append_vals (marks,
                             &(FnlNoteMark){ note->range,
                                             find_span (fnl_document_get_session (self), note),
                                             note->text },
                             1);
    }

  fnl_timeline_set_notes (self->timeline, (const FnlNoteMark *) marks->data, marks->len);
  g_signal_emit_by_name (self, "notes-changed");
}

void
fnl_document_go_to_note (FnlDocument *self, const FnlNote *note)
{
  FnlSelection *selection = fnl_timeline_get_selection (self->timeline);
  FnlSpanRef span = find_span (fnl_document_get_session (self), note);
  FnlRange view = fnl_timeline_get_view (self->timeline);
  FnlTime half = fnl_range_length (view) / 2;

  if (note->view != NULL)
    fnl_document_show_view (self, note->view);
  else if (span.track != FNL_ID_NONE)
    fnl_timeline_go_to_span (self->timeline, span);
  else if (fnl_range_length (note->range) > 0)
    {
      fnl_selection_set_item (selection, NULL);
      fnl_timeline_fit (self->timeline, note->range);
      fnl_selection_set_range (selection, note->range);
    }
  else if (!fnl_range_contains (view, note->range.start))
    fnl_timeline_set_view (
        self->timeline,
        fnl_range_intersect ((FnlRange){ note->range.start - half, note->range.start + half },
                             FNL_RANGE_ALL));
}

static void
change_free (gpointer data)
{
  g_autofree Change *change = data;

  g_free (change->path);
  fnl_note_free (change->note);
}

static void
store_in_thread (gpointer data, gpointer unused)
{
  g_autoptr (GTask) task = data;
  const Change *change = g_task_get_task_data (task);
  GError *error = NULL;

  if (fnl_notes_store (change->path, (const FnlNote *[]){ change->note }, 1, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_stored (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (FnlDocument) self = data;
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error) && !self->has_notes_error)
    fnl_document_post_message (self, FNL_MESSAGE_ERROR, error->message);

  self->has_notes_error = error != NULL;
}

static void
store (FnlDocument *self, const FnlNote *note)
{
  char *path = self->notes_path == NULL && self->recording != NULL
                   ? fnl_recording_dup_notes_path (self->recording)
                   : g_strdup (self->notes_path);
  GTask *task;

  if (path == NULL)
    return;

  task = g_task_new (NULL, NULL, on_stored, g_object_ref (self));
  g_task_set_task_data (task, g_memdup2 (&(Change){ path, fnl_note_copy (note) }, sizeof (Change)),
                        change_free);
  if (self->notes_writer == NULL)
    self->notes_writer = g_thread_pool_new (store_in_thread, NULL, 1, FALSE, NULL);
  g_thread_pool_push (self->notes_writer, task, NULL);
}

void
fnl_document_flush_notes (FnlDocument *self)
{
  if (self->notes_writer != NULL)
    g_thread_pool_free (g_steal_pointer (&self->notes_writer), FALSE, TRUE);
}

void
fnl_document_set_notes_path (FnlDocument *self, const char *path)
{
  g_free (self->notes_path);
  if (self->notes_fd >= 0)
    close (self->notes_fd);

  self->notes_path =
      path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_strdup (path) : NULL;
  self->notes_fd = self->notes_path != NULL ? open (path, O_PATH | O_CLOEXEC) : -1;
}

static void
follow_renaming (FnlDocument *self)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", self->notes_fd);
  g_autofree char *now = self->notes_fd >= 0 ? g_file_read_link (link, NULL) : NULL;
  g_autofree char *before = now != NULL ? realpath (self->notes_path, NULL) : NULL;

  if (now != NULL && g_strcmp0 (now, before) != 0 && g_file_test (now, G_FILE_TEST_IS_REGULAR))
    fnl_document_move_notes (self, now);
}

void
fnl_document_put_note (FnlDocument *self, const FnlNote *note)
{
  FnlNote *own = (FnlNote *) fnl_document_find_note (self, note->id);
  guint position = 0;

  g_return_if_fail (fnl_document_shows_own_trace (self));

  follow_renaming (self);
  if (own != NULL || *note->text != '\0')
    store (self, note);

  if (own != NULL)
    {
      char *text = g_strdup (note->text);

      g_free (own->text);
      own->text = text;
    }
  else
    {
      while (position < self->notes->len
             && ((FnlNote *) self->notes->pdata[position])->range.start <= note->range.start)
        position++;
      g_ptr_array_insert (self->notes, (int) position, fnl_note_copy (note));
    }

  fnl_document_show_notes (self);
}

void
fnl_document_remove_note (FnlDocument *self, const char *id)
{
  FnlNote *note = (FnlNote *) fnl_document_find_note (self, id);

  if (note == NULL)
    return;

  follow_renaming (self);
  if (*note->text != '\0')
    {
      *note->text = '\0';
      store (self, note);
    }

  g_ptr_array_remove (self->notes, note);
  fnl_document_show_notes (self);
}

/* Saves to a side file any of the @earlier notes that the reloaded trace lacks. Notes are stored
 * inside a .fnl file, so when another run overwrites it, the window may have the only copy. */
static void
rescue_notes (FnlDocument *self, const GPtrArray *earlier)
{
  g_autoptr (GPtrArray) missing = g_ptr_array_new ();
  g_autofree char *path = g_strconcat (self->notes_path, ".earlier", NULL);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *file = g_strconcat (name, FNL_NOTES_SUFFIX, NULL);
  g_autofree char *text = g_strdup_printf (
      _ ("The file now holds another trace. The notes on the earlier one are in %s."), file);
  g_autoptr (GError) error = NULL;

  FNL_PTR_ARRAY_FOREACH (FnlNote, note, earlier)
    if (fnl_document_find_note (self, note->id) == NULL)
      g_ptr_array_add (missing, note);

  if (missing->len == 0)
    return;

  fnl_notes_store (path, (const FnlNote *const *) missing->pdata, missing->len, &error);
  fnl_document_post_message (self, error != NULL ? FNL_MESSAGE_ERROR : FNL_MESSAGE_NOTE,
                             error != NULL ? error->message : text);
}

void
fnl_document_take_notes (FnlDocument *self, const char *path)
{
  const FnlSession *session = fnl_document_get_session (self);
  g_autoptr (GPtrArray) earlier = g_steal_pointer (&self->notes);
  gboolean was_replaced = path != NULL && g_strcmp0 (path, self->notes_path) == 0
                          && !fnl_range_equal (session->extent, self->notes_extent);
  g_autoptr (GError) error = NULL;

  fnl_document_flush_notes (self);
  fnl_document_set_notes_path (self, path);
  self->lineage = session->lineage;
  self->notes_extent = session->extent;
  self->notes = path != NULL ? fnl_notes_load (path, session, &error)
                             : g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_note_free);
  self->has_notes_error = FALSE;

  if (error != NULL)
    fnl_document_post_message (self, FNL_MESSAGE_ERROR, error->message);
  else if (was_replaced && self->notes_path != NULL)
    rescue_notes (self, earlier);

  fnl_document_show_notes (self);
}

void
fnl_document_move_notes (FnlDocument *self, const char *path)
{
  fnl_document_set_notes_path (self, path);

  FNL_PTR_ARRAY_FOREACH (const FnlNote, note, self->notes)
    store (self, note);
}
