/* The Selection panel: all that is known of the selected item, or else of the selected range. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-placeholder.h"
#include "fnl-text.h"

/* Limits on what the panel shows. Copying to the clipboard has none. */
#define MAX_SHOWN_FACTS 60
#define MAX_SHOWN_LENGTH 2000

struct _FnlSelectionPanel
{
  FnlPanel parent_instance;

  char *text; /* the title and all facts, for the clipboard */

  GtkLabel *selection_title;
  GtkFlowBox *facts;
};

G_DEFINE_FINAL_TYPE (FnlSelectionPanel, fnl_selection_panel, FNL_TYPE_PANEL)

static void
add_fact (GPtrArray *texts, const char *label, const char *value)
{
  g_ptr_array_add (texts, g_strdup (label));
  g_ptr_array_add (texts, g_strdup (value));
}

static void
describe_item (GPtrArray *texts, const FnlItem *item, const FnlSession *session)
{
  g_autoptr (GArray) facts = fnl_item_list_facts (item, session);

  g_ptr_array_add (texts, fnl_item_dup_title (item, session));
  for (guint i = 0; i < facts->len; i++)
    add_fact (texts, g_array_index (facts, FnlFact, i).label,
              g_array_index (facts, FnlFact, i).value);
}

static void
describe_range (GPtrArray *texts, FnlRange range, const FnlSession *session)
{
  const char *frame_titles[] = {
    [FNL_FRAME_GAME] = _ ("Game frames"), [FNL_FRAME_RENDER] = _ ("Rendering frames")
  };
  char text[MAX (FNL_TIME_TEXT_SIZE, FNL_NUMBER_TEXT_SIZE)];

  g_ptr_array_add (texts, g_strdup (_ ("Selected Range")));
  add_fact (texts, _ ("Length"), fnl_time_format (fnl_range_length (range), text));
  add_fact (texts, _ ("Start"), fnl_time_format_moment (range.start - session->origin, 1, text));
  add_fact (texts, _ ("End"), fnl_time_format_moment (range.end - session->origin, 1, text));

  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    {
      guint64 first, end;

      fnl_session_get_whole_frames (session, kind, range, &first, &end);
      if (end > first)
        add_fact (texts, frame_titles[kind], fnl_text_format_count (end - first, text));
    }
}

/* Returns a GPtrArray of strings: a title, then each label followed by its value. */
static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

  if (query->selection.kind != FNL_ITEM_NONE)
    describe_item (texts, &query->selection, query->session);
  else if (!fnl_range_equal (query->range, FNL_RANGE_ALL))
    describe_range (texts, query->range, query->session);
  else
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("Click anything on the timeline to see its details, or drag on the ruler to select a range"));
      return NULL;
    }

  return g_steal_pointer (&texts);
}

static void
set_label_text (GtkLabel *label, const char *text)
{
  g_autofree char *start = g_utf8_make_valid (text, (gssize) strnlen (text, MAX_SHOWN_LENGTH));
  g_autofree char *line = fnl_name_dup_label (start);

  gtk_label_set_text (label, line);
  gtk_widget_set_tooltip_text (GTK_WIDGET (label), strlen (start) > 16 ? start : NULL);
}

static void
show_fact (FnlSelectionPanel *self, const char *label, const char *value)
{
  GtkLabel *name = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                 "width-chars", 15, "max-width-chars", 15, NULL);
  GtkLabel *text = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                 "width-chars", 28, "max-width-chars", 28, "hexpand", TRUE,
                                 "selectable", TRUE, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);

  set_label_text (name, label);
  set_label_text (text, value);
  gtk_widget_add_css_class (GTK_WIDGET (name), "dim-label");
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (name));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (text));
  gtk_flow_box_append (self->facts, box);
}

static char *
join_texts (const GPtrArray *texts)
{
  GString *joined = g_string_new (NULL);

  for (guint i = 0; i < texts->len; i++)
    g_string_append_printf (joined, i % 2 == 0 ? "%s\n" : "%s: ", (const char *) texts->pdata[i]);

  return g_string_free (joined, FALSE);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlSelectionPanel *self = FNL_SELECTION_PANEL (panel);
  const GPtrArray *texts = result;
  g_autofree char *old_text = self->text;
  guint n_facts = texts->len / 2;
  GtkFlowBoxChild *child;

  /* Unchanged labels are kept, or each live snapshot would clear the user's text selection. */
  self->text = join_texts (texts);
  if (g_strcmp0 (old_text, self->text) == 0)
    return;

  while ((child = gtk_flow_box_get_child_at_index (self->facts, 0)) != NULL)
    gtk_flow_box_remove (self->facts, GTK_WIDGET (child));

  set_label_text (self->selection_title, texts->pdata[0]);
  for (guint i = 0; i < MIN (n_facts, MAX_SHOWN_FACTS); i++)
    show_fact (self, texts->pdata[2 * i + 1], texts->pdata[2 * i + 2]);

  if (n_facts > MAX_SHOWN_FACTS)
    show_fact (self, "…", _ ("Copy the details to get the rest"));
}

static void
on_copy_clicked (FnlSelectionPanel *self)
{
  if (self->text != NULL)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), self->text);
}

static gboolean
is_present (const FnlSession *session)
{
  return session->n_tracks > 0 || fnl_range_length (session->extent) > 0;
}

static void
fnl_selection_panel_finalize (GObject *object)
{
  g_free (FNL_SELECTION_PANEL (object)->text);

  G_OBJECT_CLASS (fnl_selection_panel_parent_class)->finalize (object);
}

static void
fnl_selection_panel_class_init (FnlSelectionPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_selection_panel_finalize;
  panel_class->interests = FNL_CHANGE_SELECTION | FNL_CHANGE_RANGE;
  panel_class->is_present = is_present;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) g_ptr_array_unref;
  panel_class->present = present;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/selection-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlSelectionPanel, selection_title);
  gtk_widget_class_bind_template_child (widget_class, FnlSelectionPanel, facts);
  gtk_widget_class_bind_template_callback (widget_class, on_copy_clicked);
}

static void
fnl_selection_panel_init (FnlSelectionPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
