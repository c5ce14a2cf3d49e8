#include "config.h"

#include "fnl-notice.h"

#include "fnl-gtk-basics.h"
#include "fnl-text.h"

/* The longest label of a button from fnl_notice_offer(), in characters. */
#define MAX_CHOICE_WIDTH 64

struct _FnlNotice
{
  AdwBin parent_instance;

  GtkImage *icon;
  GtkLabel *message;
  GtkBox *choices;
  GtkWidget *problems_button;
};

G_DEFINE_FINAL_TYPE (FnlNotice, fnl_notice, ADW_TYPE_BIN)

void
fnl_notice_show (FnlNotice *self, FnlMessageKind kind, const char *text)
{
  static const struct
  {
    const char *css_class;
    const char *icon_name;
  } looks[] = {
    [FNL_MESSAGE_NOTE] = { "offer", "dialog-information-symbolic" },
    [FNL_MESSAGE_LOSS] = { "loss", "dialog-warning-symbolic" },
    [FNL_MESSAGE_ERROR] = { "failure", "dialog-error-symbolic" },
  };
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  g_return_if_fail (kind >= FNL_MESSAGE_NOTE && kind <= FNL_MESSAGE_ERROR);

  fnl_widget_remove_children (self->choices);

  gtk_widget_set_css_classes (GTK_WIDGET (self), (const char *[]){ looks[kind].css_class, NULL });
  gtk_image_set_from_icon_name (self->icon, looks[kind].icon_name);
  gtk_label_set_text (self->message, valid);
  gtk_widget_set_visible (self->problems_button, kind == FNL_MESSAGE_LOSS);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

void
fnl_notice_offer (FnlNotice *self, const char *text, const char *action, const char *const *choices)
{
  fnl_notice_show (self, FNL_MESSAGE_NOTE, text);

  for (guint i = 0; choices[i] != NULL; i++)
    {
      g_autofree char *name = fnl_text_dup_printable (choices[i]);
      GtkWidget *label =
          g_object_new (GTK_TYPE_LABEL, "label", name, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                        "max-width-chars", MAX_CHOICE_WIDTH, NULL);

      gtk_box_append (self->choices,
                      g_object_new (GTK_TYPE_BUTTON, "child", label, "tooltip-text", name,
                                    "action-target", g_variant_new_string (choices[i]),
                                    "action-name", action, NULL));
    }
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
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "widgets/notice.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlNotice, icon);
  gtk_widget_class_bind_template_child (widget_class, FnlNotice, message);
  gtk_widget_class_bind_template_child (widget_class, FnlNotice, choices);
  gtk_widget_class_bind_template_child (widget_class, FnlNotice, problems_button);
  gtk_widget_class_bind_template_callback (widget_class, fnl_notice_hide);
}

static void
fnl_notice_init (FnlNotice *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
