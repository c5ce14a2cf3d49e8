/* The Selection panel: all that is known of the selected item, or else of the selected range.
 * Each fact that names another item, or a source file, is a link. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "explain/fnl-explain.h"
#include "fnl-error.h"
#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "fnl-waits.h"
#include "frames/fnl-frame-summary.h"
#include "widgets/fnl-gtk-basics.h"

/* Limits on what the panel shows. Copying to the clipboard has none. */
#define MAX_SHOWN_FACTS 256
#define MAX_SHOWN_LENGTH 2000

struct _FnlSelectionPanel
{
  FnlPanel parent_instance;

  char *text;    /* the title and all facts, for the clipboard */
  GArray *shown; /* FnlFact; the href of each link is an index into this array */

  GtkLabel *selection_title;
  GtkGrid *facts;
};

G_DEFINE_FINAL_TYPE (FnlSelectionPanel, fnl_selection_panel, FNL_TYPE_PANEL)

typedef struct
{
  char *title;
  GArray *facts;
} Summary;

static void
summary_free (gpointer data)
{
  g_autofree Summary *summary = data;

  g_free (summary->title);
  g_array_unref (summary->facts);
}

static void
add_verdict (GArray *facts, const FnlPanelQuery *query, guint64 frame, GCancellable *cancellable)
{
  g_autoptr (FnlExplanation) explanation = fnl_explanation_new (
      query->session, frame, FNL_RANGE_ALL, query->wait_pattern, cancellable, NULL);
  g_autofree char *cause = NULL;
  g_autofree char *verdict = NULL;

  if (explanation == NULL)
    return;

  cause = fnl_verdict_dup_brief (&explanation->verdict);
  verdict = fnl_verdict_dup_text (&explanation->verdict);
  if (explanation->verdict.chief.cause != FNL_CAUSE_NONE)
    fnl_facts_add (facts, _ ("Cause"), cause)->link =
        fnl_findings_get_evidence (explanation->suspects, 0);
  fnl_facts_add (facts, _ ("Verdict"), verdict);
}

static GArray *
list_range_facts (const FnlPanelQuery *query, GCancellable *cancellable)
{
  const char *frame_titles[] = {
    [FNL_FRAME_GAME] = _ ("Game frames"), [FNL_FRAME_RENDER] = _ ("Rendering frames")
  };
  const FnlSession *session = query->session;
  char text[MAX (FNL_TIME_TEXT_SIZE, FNL_NUMBER_TEXT_SIZE)];
  FnlRange range = query->range;
  GArray *facts = fnl_facts_new ();

  fnl_facts_add (facts, _ ("Length"), fnl_time_format (fnl_range_length (range), text));

  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    {
      guint64 first, end;

      fnl_session_get_whole_frames (session, kind, range, &first, &end);
      if (kind == FNL_FRAME_GAME && end == first + 1
          && fnl_range_equal (fnl_frames_get_range (session, kind, first), range))
        {
          add_verdict (facts, query, first, cancellable);
          break;
        }
      if (end > first)
        fnl_facts_add (facts, frame_titles[kind], fnl_text_format_count (end - first, text));
    }

  fnl_facts_add (facts, _ ("Start"),
                 fnl_time_format_moment (range.start - session->origin, 1, text));
  fnl_facts_add (facts, _ ("End"), fnl_time_format_moment (range.end - session->origin, 1, text));

  return facts;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Summary summary;

  if (query->selection.kind != FNL_ITEM_NONE)
    {
      g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (query->session, query->wait_pattern);

      summary = (Summary){ fnl_item_dup_title (&query->selection, query->session),
                           fnl_item_list_facts (&query->selection, query->session, waits) };
    }
  else if (!fnl_range_equal (query->range, FNL_RANGE_ALL))
    summary = (Summary){ fnl_range_dup_title (query->range, query->session),
                         list_range_facts (query, cancellable) };
  else
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("Click anything on the timeline to see its details. On a wait, press Q to go to its cause."));
      return NULL;
    }

  return g_memdup2 (&summary, sizeof summary);
}

static char *
dup_shown_text (const char *text)
{
  g_autofree char *start = g_utf8_make_valid (text, (gssize) strnlen (text, MAX_SHOWN_LENGTH));

  return fnl_name_dup_label (start);
}

static gboolean
on_link_activated (FnlSelectionPanel *self, const char *address)
{
  const FnlFact *fact = &g_array_index (self->shown, FnlFact, g_ascii_strtoull (address, NULL, 10));
  FnlItem item = fact->link;

  if (fact->file != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "source.show-place", "(su)", fact->file,
                                fact->line);
  else
    fnl_timeline_go_to (fnl_panel_get_timeline (self), &item);

  return TRUE;
}

static gboolean
is_link (const FnlFact *fact, const FnlSession *session)
{
  FnlRange range;

  return fact->file != NULL || fnl_item_get_range (&fact->link, session, &range);
}

static void
show_fact (FnlSelectionPanel *self, guint row, const FnlFact *fact, gboolean has_link)
{
  g_autofree char *label = dup_shown_text (fact->label);
  g_autofree char *value = dup_shown_text (fact->value);
  g_autofree char *markup = g_markup_printf_escaped ("<a href=\"%u\">%s</a>", row, value);
  GtkWidget *name =
      g_object_new (GTK_TYPE_LABEL, "label", label, "xalign", 1.0, "yalign", 0.0, "ellipsize",
                    PANGO_ELLIPSIZE_MIDDLE, "width-chars",
                    (int) MIN (g_utf8_strlen (label, -1), 16), "max-width-chars", 20, NULL);
  GtkWidget *text =
      g_object_new (GTK_TYPE_LABEL, "use-markup", has_link, "label", has_link ? markup : value,
                    "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "width-chars",
                    16, "hexpand", TRUE, "selectable", !has_link, NULL);

  if (g_utf8_strlen (label, -1) > 16)
    gtk_widget_set_tooltip_text (name, label);
  gtk_widget_add_css_class (name, "dim-label");
  g_signal_connect_swapped (text, "activate-link", G_CALLBACK (on_link_activated), self);
  gtk_grid_attach (self->facts, name, 0, (int) row, 1, 1);
  gtk_grid_attach (self->facts, text, 1, (int) row, 1, 1);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlSelectionPanel *self = FNL_SELECTION_PANEL (panel);
  const Summary *summary = result;
  g_autofree char *old_text = self->text;
  g_autofree char *title = dup_shown_text (summary->title);

  g_clear_pointer (&self->shown, g_array_unref);
  self->shown = g_array_ref (summary->facts);

  /* Keep the labels if their text is unchanged, or each live snapshot would clear the user's text
   * selection. */
  self->text = fnl_facts_dup_text (summary->facts, summary->title);
  if (g_strcmp0 (old_text, self->text) == 0)
    return;

  fnl_widget_remove_children (self->facts);

  gtk_label_set_text (self->selection_title, title);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->selection_title), title);
  for (guint i = 0; i < MIN (self->shown->len, MAX_SHOWN_FACTS); i++)
    {
      const FnlFact *fact = &g_array_index (self->shown, FnlFact, i);

      show_fact (self, i, fact, is_link (fact, query->session));
    }

  if (self->shown->len > MAX_SHOWN_FACTS)
    show_fact (self, MAX_SHOWN_FACTS,
               &(FnlFact){ (char *) "…", _ ("Copy the details to get the rest") }, FALSE);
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
  g_clear_pointer (&FNL_SELECTION_PANEL (object)->shown, g_array_unref);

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
  panel_class->free_result = summary_free;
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
