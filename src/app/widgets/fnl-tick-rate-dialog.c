#include "config.h"

#include "fnl-tick-rate-dialog.h"

#include <glib/gi18n-lib.h>

#include "fnl-file-names.h"

#define WINDOWS_TICK_RATE 10000000
#define LINUX_TICK_RATE 1000000000

#define FNL_TYPE_TICK_RATE_DIALOG (fnl_tick_rate_dialog_get_type ())
G_DECLARE_FINAL_TYPE (FnlTickRateDialog,
                      fnl_tick_rate_dialog,
                      FNL,
                      TICK_RATE_DIALOG,
                      AdwMessageDialog)

struct _FnlTickRateDialog
{
  AdwMessageDialog parent_instance;

  GtkWidget *widget; /* a weak pointer */
  GFile *file;
  FnlReadOptions options;
  FnlLoadFunc load;

  GtkCheckButton *windows_choice;
  GtkCheckButton *linux_choice;
  GtkCheckButton *other_choice;
  GtkEditable *tick_rate;
};

G_DEFINE_FINAL_TYPE (FnlTickRateDialog, fnl_tick_rate_dialog, ADW_TYPE_MESSAGE_DIALOG)

/* The tick rate, or 0 until the user chooses one. None is preselected, as that would be a guess. */
static guint64
get_rate (FnlTickRateDialog *self)
{
  guint64 rate = 0;

  if (gtk_check_button_get_active (self->windows_choice))
    return WINDOWS_TICK_RATE;
  if (gtk_check_button_get_active (self->linux_choice))
    return LINUX_TICK_RATE;

  return fnl_parse_tick_rate (gtk_editable_get_text (self->tick_rate), &rate) ? rate : 0;
}

static void
on_choice_changed (FnlTickRateDialog *self)
{
  adw_message_dialog_set_response_enabled (ADW_MESSAGE_DIALOG (self), "open", get_rate (self) > 0);
}

static void
on_rate_typed (FnlTickRateDialog *self)
{
  gtk_check_button_set_active (self->other_choice, TRUE);
  on_choice_changed (self);
}

static void
on_response (FnlTickRateDialog *self, const char *response)
{
  self->options.tick_rate = get_rate (self);

  if (g_str_equal (response, "open") && self->widget != NULL)
    self->load (self->widget, self->file, &self->options);
}

void
fnl_tick_rate_dialog_ask (GtkWidget *widget, const FnlLoader *loader, FnlLoadFunc load)
{
  GFile *file = fnl_loader_get_file (loader);
  FnlTickRateDialog *self =
      g_object_new (FNL_TYPE_TICK_RATE_DIALOG, "transient-for", gtk_widget_get_root (widget), NULL);
  g_autofree char *name = fnl_file_dup_display_name (file);

  g_set_weak_pointer (&self->widget, widget);
  self->file = g_object_ref (file);
  self->load = load;
  fnl_read_options_init_copy (&self->options, fnl_loader_get_options (loader));

  adw_message_dialog_format_body (
      ADW_MESSAGE_DIALOG (self),
      _ ("“%s” counts time in ticks, but does not say how many make a second. That depends on the computer that recorded it."),
      name);
  gtk_window_present (GTK_WINDOW (self));
}

static void
fnl_tick_rate_dialog_finalize (GObject *object)
{
  FnlTickRateDialog *self = FNL_TICK_RATE_DIALOG (object);

  g_clear_weak_pointer (&self->widget);
  g_clear_object (&self->file);
  fnl_read_options_clear (&self->options);

  G_OBJECT_CLASS (fnl_tick_rate_dialog_parent_class)->finalize (object);
}

static void
fnl_tick_rate_dialog_class_init (FnlTickRateDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_tick_rate_dialog_finalize;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "widgets/tick-rate-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlTickRateDialog, windows_choice);
  gtk_widget_class_bind_template_child (widget_class, FnlTickRateDialog, linux_choice);
  gtk_widget_class_bind_template_child (widget_class, FnlTickRateDialog, other_choice);
  gtk_widget_class_bind_template_child (widget_class, FnlTickRateDialog, tick_rate);
  gtk_widget_class_bind_template_callback (widget_class, on_choice_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_rate_typed);
  gtk_widget_class_bind_template_callback (widget_class, on_response);
}

static void
fnl_tick_rate_dialog_init (FnlTickRateDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
