#include "config.h"

#include "fnl-wait-button.h"

#include "fnl-settings.h"

struct _FnlWaitButton
{
  AdwBin parent_instance;

  GtkPopover *popover;
  GtkEditable *pattern;
};

G_DEFINE_FINAL_TYPE (FnlWaitButton, fnl_wait_button, ADW_TYPE_BIN)

static void
on_show (FnlWaitButton *self)
{
  g_autofree char *pattern = fnl_settings_dup_wait_pattern ();

  gtk_editable_set_text (self->pattern, pattern);
}

static void
on_apply (FnlWaitButton *self)
{
  g_settings_set (fnl_settings_get (), FNL_WAIT_PATTERN, "ms",
                  gtk_editable_get_text (self->pattern));
  gtk_popover_popdown (self->popover);
}

static void
on_reset (FnlWaitButton *self)
{
  g_settings_reset (fnl_settings_get (), FNL_WAIT_PATTERN);
  gtk_popover_popdown (self->popover);
}

static void
fnl_wait_button_class_init (FnlWaitButtonClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "widgets/wait-button.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlWaitButton, popover);
  gtk_widget_class_bind_template_child (widget_class, FnlWaitButton, pattern);
  gtk_widget_class_bind_template_callback (widget_class, on_show);
  gtk_widget_class_bind_template_callback (widget_class, on_apply);
  gtk_widget_class_bind_template_callback (widget_class, on_reset);
}

static void
fnl_wait_button_init (FnlWaitButton *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
