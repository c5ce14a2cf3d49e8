#include "config.h"

#include "fnl-notice.h"

struct _FnlNotice
{
  AdwBin parent_instance;

  GtkImage *icon;
  GtkLabel *message;
  GtkWidget *problems_button;
};

G_DEFINE_FINAL_TYPE (FnlNotice, fnl_notice, ADW_TYPE_BIN)

void
fnl_notice_show (FnlNotice *self, FnlNoticeKind kind, const char *text)
{
  gboolean is_loss = kind == FNL_NOTICE_LOSS;
  const char *classes[] = { is_loss ? "loss" : "failure", NULL };
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  gtk_widget_set_css_classes (GTK_WIDGET (self), classes);
  gtk_image_set_from_icon_name (self->icon,
                                is_loss ? "dialog-warning-symbolic" : "dialog-error-symbolic");
  gtk_label_set_text (self->message, valid);
  gtk_widget_set_visible (self->problems_button, is_loss);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

void
fnl_notice_hide (FnlNotice *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
fnl_notice_class_init (FnlNoticeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_css_name (widget_class, "notice");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_ALERT);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "notice.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlNotice, icon);
  gtk_widget_class_bind_template_child (widget_class, FnlNotice, message);
  gtk_widget_class_bind_template_child (widget_class, FnlNotice, problems_button);
  gtk_widget_class_bind_template_callback (widget_class, fnl_notice_hide);
}

static void
fnl_notice_init (FnlNotice *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
