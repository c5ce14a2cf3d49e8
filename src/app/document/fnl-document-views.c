/* Saves and restores the state of a document's timeline (its "view") as text: for notes, and so
 * that a file reopens as it was left. */

#include "config.h"

#include "fnl-document-private.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define FOLDER "views"
#define KEPT_DAYS 180

char *
fnl_document_dup_view (FnlDocument *self)
{
  g_autoptr (GVariantDict) view = g_variant_dict_new (NULL);
  FnlRange extent = fnl_document_get_session (self)->extent;
  g_autoptr (GVariant) whole = NULL;

  fnl_timeline_save_view (self->timeline, view);
  g_signal_emit_by_name (self, "save-view", view);
  g_variant_dict_insert (view, "extent", "(xx)", extent.start, extent.end);
  whole = g_variant_ref_sink (g_variant_dict_end (view));

  return g_variant_print (whole, TRUE);
}

/* Restores the view that is serialised in @text. With @checks_extent, its times are ignored unless
 * the trace still has the extent that it had when the view was saved. */
static void
restore (FnlDocument *self, const char *text, gboolean checks_extent)
{
  g_autoptr (GVariant) whole = g_variant_parse (G_VARIANT_TYPE_VARDICT, text, NULL, NULL, NULL);
  g_autoptr (GVariantDict) view = g_variant_dict_new (whole);
  FnlRange extent = { 0 };

  if (whole == NULL)
    return;

  g_variant_dict_lookup (view, "extent", "(xx)", &extent.start, &extent.end);
  fnl_timeline_restore_view (
      self->timeline, view,
      !checks_extent || fnl_range_equal (extent, fnl_document_get_session (self)->extent));
  g_signal_emit_by_name (self, "restore-view", view);
}

void
fnl_document_show_view (FnlDocument *self, const char *text)
{
  restore (self, text, FALSE);
}

static void
forget_old_views (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  gint64 oldest = (g_get_real_time () - KEPT_DAYS * G_TIME_SPAN_DAY) / G_USEC_PER_SEC;
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf info;

      if (g_lstat (path, &info) == 0 && info.st_mtime < oldest)
        g_unlink (path);
    }
}

void
fnl_document_remember_view (FnlDocument *self)
{
  g_autofree char *path = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *text = NULL;

  if (self->file == NULL || self->notes_path == NULL || !fnl_document_shows_own_trace (self))
    return;

  path = fnl_dup_state_path (FOLDER, self->notes_path);
  folder = g_path_get_dirname (path);
  text = fnl_document_dup_view (self);
  g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  forget_old_views (folder);
}

void
fnl_document_recall_view (FnlDocument *self)
{
  g_autofree char *path =
      self->notes_path != NULL ? fnl_dup_state_path (FOLDER, self->notes_path) : NULL;
  g_autofree char *text = NULL;

  if (path != NULL && g_file_get_contents (path, &text, NULL, NULL))
    restore (self, text, TRUE);
}

void
fnl_document_set_first_place (FnlDocument *self, FnlPlace place)
{
  self->first_place = place;
}

static FnlTime
from_origin (const FnlSession *session, FnlTime offset, FnlTime otherwise)
{
  return offset != FNL_TIME_NONE ? session->origin + CLAMP (offset, 0, FNL_TIME_LIMIT) : otherwise;
}

void
fnl_document_go_to_first_place (FnlDocument *self)
{
  const FnlSession *session = fnl_document_get_session (self);
  FnlPlace place = self->first_place;
  FnlRange range = fnl_range_intersect (
      session->extent, (FnlRange){ from_origin (session, place.from, session->extent.start),
                                   from_origin (session, place.to, session->extent.end) });
  g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, place.frame);
  g_autofree char *no_frame = g_strdup_printf (_ ("--frame: the trace has no frame “%s”"), number);
  guint64 index;

  self->first_place = FNL_NO_PLACE;
  if (place.has_frame
      && fnl_session_find_frame_by_number (session, FNL_FRAME_GAME, place.frame, &index))
    fnl_timeline_select_frame (self->timeline, FNL_FRAME_GAME, index);
  else if (place.has_frame)
    fnl_document_post_message (self, FNL_MESSAGE_ERROR, no_frame);
  else if (place.from == FNL_TIME_NONE && place.to == FNL_TIME_NONE)
    return;
  else if (fnl_range_length (range) == 0)
    fnl_document_post_message (self, FNL_MESSAGE_ERROR, _ ("The range lies outside the trace"));
  else
    {
      fnl_timeline_fit (self->timeline, range);
      fnl_selection_set_range (fnl_timeline_get_selection (self->timeline), range);
    }
}
