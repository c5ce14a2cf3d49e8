/* Offers the recordings that a crash left behind, one after the other. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-dialog.h"
#include "fnl-file-dialog.h"
#include "fnl-file-names.h"
#include "fnl-settings.h"
#include "fnl-spool.h"
#include "fnl-text.h"
#include "fnl-window-live.h"

#define SPOOLS_KEY "fnl-abandoned-spools"

static void offer_next_spool (FnlWindow *self);

static GPtrArray *
get_spools (gpointer self)
{
  return g_object_get_data (self, SPOOLS_KEY);
}

static gboolean
write_spool (gconstpointer spool, const char *path, GError **error)
{
  return fnl_spool_save ((FnlSpool *) spool, path, NULL, error);
}

static void
on_saved (FnlWindow *self, GFile *file, gpointer spool)
{
  fnl_spool_discard (spool);
  fnl_settings_add_recent (FNL_RECENT_FILES, file);
  if (self == NULL)
    return;

  fnl_window_open (self, file);
  offer_next_spool (self);
}

static void
on_file_for_spool (GtkWidget *widget, GFile *file)
{
  static const FnlSaveFuncs funcs = { write_spool, (GDestroyNotify) fnl_spool_free, on_saved };

  fnl_window_save_file (FNL_WINDOW (widget), file, &funcs,
                        g_ptr_array_steal_index (get_spools (widget), 0));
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
