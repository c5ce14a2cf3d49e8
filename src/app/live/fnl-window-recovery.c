/* Offers the recordings that a crash left behind, one after the other. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "document/fnl-file-names.h"
#include "export/fnl-export.h"
#include "fnl-dialog.h"
#include "fnl-settings.h"
#include "fnl-spool.h"
#include "fnl-text.h"
#include "fnl-window-live.h"
#include "widgets/fnl-file-dialog.h"

#define SPOOLS_KEY "fnl-abandoned-spools"

typedef struct
{
  FnlSpool *spool;
  gboolean converts; /* to `format`, because the name asks for another than the spool's own */
  FnlExportFormat format;
  char *omissions; /* set by the thread that writes */
} Recovery;

static void offer_next_spool (FnlWindow *self);

static GPtrArray *
get_spools (gpointer self)
{
  return g_object_get_data (self, SPOOLS_KEY);
}

static void
recovery_free (gpointer data)
{
  Recovery *recovery = data;

  fnl_spool_free (recovery->spool);
  g_free (recovery->omissions);
  g_free (recovery);
}

static gboolean
write_spool (gconstpointer data, const char *path, GError **error)
{
  Recovery *recovery = (Recovery *) data;
  g_autoptr (FnlSession) session = NULL;

  if (!recovery->converts)
    return fnl_spool_save (recovery->spool, path, NULL, error);

  if ((session = fnl_spool_load (recovery->spool, error)) == NULL)
    return FALSE;

  recovery->omissions = fnl_export_dup_omissions (session, FNL_RANGE_ALL, recovery->format);

  return fnl_export (session, FNL_RANGE_ALL, recovery->format, path, NULL, error);
}

static void
on_saved (FnlWindow *self, GFile *file, gpointer data)
{
  const Recovery *recovery = data;

  /* A recording that could not be saved whole is offered again at the next start. */
  if (recovery->omissions == NULL)
    fnl_spool_discard (recovery->spool);

  fnl_settings_add_recent (FNL_RECENT_FILES, file);
  if (self == NULL)
    return;

  if (recovery->omissions != NULL)
    fnl_window_show_toast (self, recovery->omissions);
  fnl_window_open (self, file);
  offer_next_spool (self);
}

static void
on_file_for_spool (GtkWidget *widget, GFile *file)
{
  static const FnlSaveFuncs funcs = { write_spool, recovery_free, on_saved };
  g_autofree char *name = g_ascii_strdown (g_file_peek_path (file), -1);
  g_autofree char *own_ending =
      g_strconcat (".", fnl_spool_get_extension (get_spools (widget)->pdata[0]), NULL);
  Recovery recovery = { .converts = !g_str_has_suffix (name, own_ending) };
  g_autoptr (GError) error = NULL;

  if (recovery.converts && !fnl_export_guess_format (name, &recovery.format, &error))
    {
      fnl_window_show_error (FNL_WINDOW (widget), error->message);
      offer_next_spool (FNL_WINDOW (widget));
      return;
    }

  recovery.spool = g_ptr_array_steal_index (get_spools (widget), 0);
  fnl_window_save_file (FNL_WINDOW (widget), file, &funcs, g_memdup2 (&recovery, sizeof recovery));
}

static void
on_recovery_response (FnlWindow *self, const char *response)
{
  FnlSpool *spool = get_spools (self)->pdata[0];
  g_autofree char *stem =
      fnl_dup_dated_name (fnl_spool_get_title (spool), fnl_spool_get_date (spool));
  g_autofree char *name = g_strconcat (stem, ".", fnl_spool_get_extension (spool), NULL);

  if (g_str_equal (response, "save"))
    fnl_file_dialog_save (GTK_WIDGET (self), _ ("Save Recovered Recording"), name,
                          on_file_for_spool);
  else if (g_str_equal (response, "discard"))
    {
      fnl_spool_discard (spool);
      g_ptr_array_remove_index (get_spools (self), 0);
      offer_next_spool (self);
    }
  else
    g_object_set_data (G_OBJECT (self), SPOOLS_KEY, NULL);
}

static void
offer_next_spool (FnlWindow *self)
{
  g_autofree char *date = NULL;
  g_autofree char *body = NULL;
  char size[FNL_NUMBER_TEXT_SIZE];
  FnlSpool *spool;

  if (get_spools (self)->len == 0)
    return;

  spool = get_spools (self)->pdata[0];
  date = g_date_time_format (fnl_spool_get_date (spool), "%x %X");
  body = g_strdup_printf (_ ("Fenceline ended before its recording of “%s” (%s, %s) was saved."),
                          fnl_spool_get_title (spool), date,
                          fnl_text_format_bytes ((double) fnl_spool_get_size (spool), size));
  fnl_dialog_ask_to_save (self, _ ("Recover Recording?"), body, _ ("_Not Now"),
                          _ ("_Save and Open…"), on_recovery_response);
}

void
fnl_window_offer_recovery (FnlWindow *self)
{
  g_object_set_data_full (G_OBJECT (self), SPOOLS_KEY, fnl_spool_list_abandoned (),
                          (GDestroyNotify) g_ptr_array_unref);
  offer_next_spool (self);
}
