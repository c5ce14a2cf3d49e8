/* Offers the recordings that a crash left behind, one after the other. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "export/fnl-export.h"
#include "fnl-file-names.h"
#include "fnl-settings.h"
#include "fnl-spool.h"
#include "fnl-text.h"
#include "live/fnl-dialog.h"
#include "notes/fnl-notes.h"
#include "widgets/fnl-file-dialog.h"

typedef struct
{
  FnlWindow *window; /* not owned; valid only until its document is closed */
  GFile *file;
  FnlSpool *spool;
  gboolean converts; /* the file name asks for `format`, which is not the spool's own */
  FnlExportFormat format;
  char *omissions; /* a message about data that `format` cannot hold, or NULL */
} Recovery;

static void offer_next_spool (FnlWindow *self);

static void
recovery_free (gpointer data)
{
  Recovery *recovery = data;

  g_object_unref (recovery->file);
  fnl_spool_free (recovery->spool);
  g_free (recovery->omissions);
  g_free (recovery);
}

static gboolean
write_trace (Recovery *recovery, const char *path, GError **error)
{
  g_autoptr (FnlSession) session = NULL;

  if (!recovery->converts)
    return fnl_spool_save (recovery->spool, path, NULL, error);

  if ((session = fnl_spool_load (recovery->spool, error)) == NULL)
    return FALSE;

  recovery->omissions = fnl_export_dup_omissions (session, FNL_RANGE_ALL, recovery->format);

  return fnl_export (session, FNL_RANGE_ALL, recovery->format, path, NULL, error);
}

static gboolean
write_spool (gpointer data, const char *path, GError **error)
{
  Recovery *recovery = data;
  g_autofree char *notes_path = fnl_spool_dup_notes_path (recovery->spool);
  g_autoptr (GPtrArray) notes = fnl_notes_load (notes_path, NULL, NULL);

  return write_trace (recovery, path, error)
         && fnl_notes_pass_on (notes, FNL_RANGE_ALL, path, error);
}

static void
on_saved (GObject *source, GAsyncResult *result, gpointer data)
{
  FnlDocument *document = FNL_DOCUMENT (source);
  const Recovery *recovery = data;

  if (!fnl_document_write_finish (document, result, NULL))
    return;

  /* If the chosen export format could not hold all the data, keep the spool, so that recovery is
   * offered again at the next start. */
  if (recovery->omissions == NULL)
    fnl_spool_discard (recovery->spool);
  else
    fnl_document_post_message (document, FNL_MESSAGE_BRIEF, recovery->omissions);

  fnl_settings_add_recent (FNL_RECENT_FILES, recovery->file);
  if (fnl_document_is_closed (document))
    return;

  fnl_window_open (recovery->window, recovery->file);
  offer_next_spool (recovery->window);
}

static void
on_file_for_spool (GtkWidget *widget, GFile *file)
{
  FnlWindow *self = FNL_WINDOW (widget);
  g_autofree char *name = g_ascii_strdown (g_file_peek_path (file), -1);
  g_autofree char *own_ending =
      g_strconcat (".", fnl_spool_get_extension (self->abandoned_spools->pdata[0]), NULL);
  gboolean converts = !g_str_has_suffix (name, own_ending);
  FnlExportFormat format = FNL_EXPORT_FNL;
  g_autoptr (GError) error = NULL;
  Recovery *recovery;

  if (converts && !fnl_export_guess_format (name, &format, &error))
    {
      fnl_document_post_message (self->document, FNL_MESSAGE_ERROR, error->message);
      offer_next_spool (self);
      return;
    }

  recovery = g_new (Recovery, 1);
  *recovery = (Recovery){ self, g_object_ref (file),
                          g_ptr_array_steal_index (self->abandoned_spools, 0), converts, format };
  fnl_document_write_async (self->document, file, write_spool, recovery, recovery_free, on_saved,
                            recovery);
}

static void
on_recovery_response (FnlWindow *self, const char *response)
{
  FnlSpool *spool = self->abandoned_spools->pdata[0];
  g_autofree char *stem =
      fnl_dup_dated_name (fnl_spool_get_title (spool), fnl_spool_get_date (spool));
  g_autofree char *name = g_strconcat (stem, ".", fnl_spool_get_extension (spool), NULL);

  if (g_str_equal (response, "save"))
    fnl_file_dialog_save (GTK_WIDGET (self), _ ("Save Recovered Recording"), name,
                          on_file_for_spool);
  else if (g_str_equal (response, "discard"))
    {
      fnl_spool_discard (spool);
      g_ptr_array_remove_index (self->abandoned_spools, 0);
      offer_next_spool (self);
    }
  else
    g_clear_pointer (&self->abandoned_spools, g_ptr_array_unref);
}

static void
offer_next_spool (FnlWindow *self)
{
  g_autofree char *date = NULL;
  g_autofree char *body = NULL;
  char size[FNL_NUMBER_TEXT_SIZE];
  FnlSpool *spool;

  if (self->abandoned_spools->len == 0)
    return;

  spool = self->abandoned_spools->pdata[0];
  date = g_date_time_format (fnl_spool_get_date (spool), "%x %X");
  body = g_strdup_printf (_ ("Fenceline ended before its recording of “%s” (%s, %s) was saved."),
                          fnl_spool_get_title (spool), date,
                          fnl_text_format_bytes ((double) fnl_spool_get_size (spool), size));
  fnl_dialog_ask_to_save (GTK_WINDOW (self), _ ("Recover Recording?"), body, _ ("_Not Now"),
                          _ ("_Save and Open…"), G_CALLBACK (on_recovery_response));
}

void
fnl_window_offer_recovery (FnlWindow *self)
{
  g_return_if_fail (FNL_IS_WINDOW (self) && self->abandoned_spools == NULL);

  self->abandoned_spools = fnl_spool_list_abandoned ();
  offer_next_spool (self);
}
