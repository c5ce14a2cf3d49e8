#include "config.h"

#include "fnl-flight-dialog.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "fnl-file-names.h"
#include "fnl-settings.h"

/* The GVariant type of the flight recorder's settings. They are one tuple under one key, so that a
 * running recording never sees half of a change. */
#define FORMAT "(uuuus)"

typedef struct
{
  /* How long the flight recorder keeps data. 0 means off, as in `megabytes` and `threshold_ms`. */
  guint seconds;
  guint megabytes;
  guint threshold_ms;
  guint margin_seconds;
  char *folder;
} Stored;

struct _FnlFlightDialog
{
  FnlDialog parent_instance;

  FnlNotice *notice;
  GtkCheckButton *limits_time;
  GtkSpinButton *seconds;
  GtkCheckButton *limits_size;
  GtkSpinButton *megabytes;
  GtkCheckButton *saves_spikes;
  GtkSpinButton *threshold;
  GtkSpinButton *margin;
  GtkEditable *spike_folder;
};

G_DEFINE_FINAL_TYPE (FnlFlightDialog, fnl_flight_dialog, FNL_TYPE_DIALOG)

static void
stored_clear (Stored *stored)
{
  g_free (stored->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stored, stored_clear)

static Stored
load (void)
{
  const char *documents = g_get_user_special_dir (G_USER_DIRECTORY_DOCUMENTS);
  Stored stored;

  g_settings_get (fnl_settings_get (), FNL_FLIGHT_KEY, FORMAT, &stored.seconds, &stored.megabytes,
                  &stored.threshold_ms, &stored.margin_seconds, &stored.folder);
  if (*stored.folder == '\0')
    {
      g_free (stored.folder);
      stored.folder = g_filename_display_name (documents != NULL ? documents : g_get_home_dir ());
    }

  return stored;
}

FnlFlightSettings
fnl_flight_settings_load (const char *title)
{
  g_auto (Stored) stored = load ();
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *name = fnl_dup_dated_name (title, now);

  return (FnlFlightSettings){
    .keep_time = stored.seconds * FNL_SECOND,
    .keep_size = (guint64) stored.megabytes << 20,
    .spike_threshold = stored.threshold_ms * FNL_MILLISECOND,
    .spike_margin = stored.margin_seconds * FNL_SECOND,
    .spike_stem = g_build_filename (stored.folder, name, NULL),
  };
}

char *
fnl_flight_settings_dup_limit_text (void)
{
  g_auto (Stored) stored = load ();

  if (stored.seconds > 0 && stored.megabytes > 0)
    return g_strdup_printf (_ ("keeps the last %u s or %u MiB"), stored.seconds, stored.megabytes);
  if (stored.seconds > 0)
    return g_strdup_printf (_ ("keeps the last %u s"), stored.seconds);

  return stored.megabytes > 0 ? g_strdup_printf (_ ("keeps the last %u MiB"), stored.megabytes)
                              : NULL;
}

static guint
get_value (GtkCheckButton *check, GtkSpinButton *spin)
{
  gtk_spin_button_update (spin);

  return check == NULL || gtk_check_button_get_active (check)
             ? gtk_spin_button_get_value_as_int (spin)
             : 0;
}

static void
set_value (GtkCheckButton *check, GtkSpinButton *spin, guint value)
{
  gtk_check_button_set_active (check, value > 0);
  if (value > 0)
    gtk_spin_button_set_value (spin, value);
}

/* The settings are stored only on Apply, not while typing. Otherwise typing a limit of "30" would
 * first apply "3", and drop most of a running recording. */
static void
on_apply (FnlFlightDialog *self)
{
  g_autofree char *folder = fnl_dialog_dup_path (self->spike_folder);
  guint threshold = get_value (self->saves_spikes, self->threshold);

  if (threshold > 0
      && (folder == NULL || !g_file_test (folder, G_FILE_TEST_IS_DIR)
          || g_access (folder, W_OK) != 0))
    {
      fnl_notice_show (self->notice, FNL_MESSAGE_ERROR,
                       _ ("Choose a folder that spikes can be saved in"));
      return;
    }

  g_settings_set (fnl_settings_get (), FNL_FLIGHT_KEY, FORMAT,
                  get_value (self->limits_time, self->seconds),
                  get_value (self->limits_size, self->megabytes), threshold,
                  get_value (NULL, self->margin), folder != NULL ? folder : "");
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
on_choose_folder (FnlFlightDialog *self)
{
  fnl_dialog_choose_path (self->spike_folder, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
}

static void
fnl_flight_dialog_class_init (FnlFlightDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "live/flight-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, notice);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, limits_time);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, seconds);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, limits_size);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, megabytes);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, saves_spikes);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, threshold);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, margin);
  gtk_widget_class_bind_template_child (widget_class, FnlFlightDialog, spike_folder);
  gtk_widget_class_bind_template_callback (widget_class, on_apply);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_folder);
}

static void
fnl_flight_dialog_init (FnlFlightDialog *self)
{
  g_auto (Stored) stored = load ();

  gtk_widget_init_template (GTK_WIDGET (self));
  set_value (self->limits_time, self->seconds, stored.seconds);
  set_value (self->limits_size, self->megabytes, stored.megabytes);
  set_value (self->saves_spikes, self->threshold, stored.threshold_ms);
  gtk_spin_button_set_value (self->margin, stored.margin_seconds);
  gtk_editable_set_text (self->spike_folder, stored.folder);
}
