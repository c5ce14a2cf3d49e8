/* Copies or saves a finding: a Markdown report on the selection, for an issue tracker or a chat. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-output.h"
#include "fnl-settings.h"
#include "scene/fnl-finding.h"
#include "state/fnl-timeline-controls.h"
#include "widgets/fnl-file-dialog.h"

static void
finding_free (gpointer data)
{
  g_autofree FnlFinding *finding = data;

  fnl_session_unref (finding->session);
  g_free ((char *) finding->file_name);
  g_free ((char *) finding->wait_pattern);
  g_strfreev ((char **) finding->notes);
  g_free ((char *) finding->picture_name);
}

/* Makes the finding (a report) for the selection. It includes the notes within the selected range;
 * without a range, those on the selected item; and without either, all notes. */
static FnlFinding *
finding_new (FnlDocument *document)
{
  FnlSelection *selection = fnl_timeline_get_selection (fnl_document_get_timeline (document));
  const GPtrArray *notes = fnl_document_get_notes (document);
  FnlFinding finding = { fnl_session_ref (fnl_document_get_session (document)),
                         fnl_document_get_file (document) != NULL
                             ? fnl_document_dup_title (document)
                             : NULL,
                         fnl_selection_get_range (selection), *fnl_selection_get_item (selection),
                         fnl_settings_dup_wait_pattern () };
  FnlRange noted = finding.range;

  finding.has_chosen_frames =
      fnl_read_options_choose_frames (fnl_document_get_read_options (document));
  if (!fnl_selection_has_range (selection))
    fnl_item_get_range (&finding.item, finding.session, &noted);
  finding.notes = (const char *const *) fnl_notes_dup_texts (notes ?: &(GPtrArray){ 0 }, noted);

  return g_memdup2 (&finding, sizeof finding);
}

static void
format_in_thread (GTask *task, gpointer source, gpointer finding, GCancellable *cancellable)
{
  g_task_return_pointer (task, fnl_finding_dup_markdown (finding), g_free);
}

static void
on_formatted (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (FnlDocument) document = data;
  g_autofree char *markdown = g_task_propagate_pointer (G_TASK (result), NULL);

  gdk_clipboard_set_text (gdk_display_get_clipboard (gdk_display_get_default ()), markdown);
  fnl_document_post_message (document, FNL_MESSAGE_BRIEF, _ ("Finding copied as Markdown"));
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  FnlDocument *document = FNL_WINDOW (data)->document;
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_formatted, g_object_ref (document));

  g_task_set_task_data (task, finding_new (document), finding_free);
  g_task_run_in_thread (task, format_in_thread);
}

static gboolean
write_finding (gpointer finding, const char *path, GError **error)
{
  g_autofree char *markdown = fnl_finding_dup_markdown (finding);

  return fnl_output_save (path, markdown, strlen (markdown), error);
}

/* The path for the picture beside @text_path. The file dialog confirmed overwriting only the text
 * file, so the picture gets a name that is not in use. */
static char *
dup_picture_path (const char *text_path)
{
  int length =
      (int) (strlen (text_path) - (g_str_has_suffix (text_path, ".md") ? strlen (".md") : 0));
  char *path = g_strdup_printf ("%.*s.png", length, text_path);

  for (guint number = 2; g_file_test (path, G_FILE_TEST_EXISTS); number++)
    {
      g_free (path);
      path = g_strdup_printf ("%.*s-%u.png", length, text_path, number);
    }

  return path;
}

static void
on_file_chosen (GtkWidget *window, GFile *file)
{
  FnlDocument *document = FNL_WINDOW (window)->document;
  g_autofree char *picture = dup_picture_path (g_file_peek_path (file));
  g_autoptr (GError) error = NULL;
  FnlFinding *finding;

  if (fnl_document_get_session (document) == NULL)
    return;

  if (!fnl_scene_save_picture (fnl_timeline_lay_out (fnl_document_get_timeline (document)), picture,
                               &error))
    {
      fnl_document_post_message (document, FNL_MESSAGE_ERROR, error->message);
      return;
    }

  finding = finding_new (document);
  finding->picture_name = g_path_get_basename (picture);
  fnl_document_write_async (document, file, write_finding, finding, finding_free, NULL, NULL);
}

static void
on_save (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_file_dialog_save (data, _ ("Save Finding"), "finding.md", on_file_chosen);
}

void
fnl_window_init_finding (FnlWindow *self)
{
  static const GActionEntry actions[] = {
    { "copy-finding", on_copy },
    { "save-finding", on_save },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
