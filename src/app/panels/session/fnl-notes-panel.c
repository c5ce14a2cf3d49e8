/* The Notes panel: the notes and named views of the trace, and the text of the chosen one. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-findings.h"
#include "fnl-record-table-private.h"

enum
{
  COLUMN_TEXT,
  COLUMN_SUBJECT,
  COLUMN_START,
  COLUMN_ID,
  N_COLUMNS,
};

struct _FnlNotesPanel
{
  FnlPanel parent_instance;

  char *edited;              /* the id of the note in the editor, or NULL */
  gboolean has_pending_text; /* text was typed while the trace was being reloaded */

  GtkWidget *remove_button;
  FnlTableView *table;
  GtkTextView *editor;
};

G_DEFINE_FINAL_TYPE (FnlNotesPanel, fnl_notes_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  return fnl_range_length (session->extent) > 0;
}

static const FnlNote *
get_edited (FnlNotesPanel *self)
{
  return fnl_document_find_note (fnl_panel_get_document (self), self->edited);
}

/* Opens the note @id in the editor. The previous note is deleted if it has no text. */
static void
edit (FnlNotesPanel *self, const char *id)
{
  FnlDocument *document = fnl_panel_get_document (self);
  g_autofree char *next = g_strdup (id);
  g_autofree char *left = g_steal_pointer (&self->edited);
  const FnlNote *note = fnl_document_find_note (document, next);

  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->editor), note != NULL ? note->text : "",
                            -1);
  gtk_text_view_set_editable (self->editor, note != NULL);
  gtk_widget_set_sensitive (self->remove_button, note != NULL);
  self->edited = g_steal_pointer (&next);

  note = fnl_document_find_note (document, left);
  if (note != NULL && *note->text == '\0' && g_strcmp0 (left, self->edited) != 0)
    fnl_document_remove_note (document, left);
}

static void
on_text_changed (FnlNotesPanel *self, GtkTextBuffer *buffer)
{
  g_autoptr (FnlNote) note = get_edited (self) != NULL ? fnl_note_copy (get_edited (self)) : NULL;

  self->has_pending_text = note == NULL && self->edited != NULL;
  if (note == NULL)
    return;

  g_free (note->text);
  g_object_get (buffer, "text", &note->text, NULL);
  fnl_document_put_note (fnl_panel_get_document (self), note);
}

static char *
dup_subject (const FnlNote *note, const FnlSession *session)
{
  if (note->view != NULL || note->timer != NULL)
    return g_strdup (note->view != NULL ? C_ ("note", "View") : note->timer);

  return fnl_range_length (note->range) > 0 ? fnl_range_dup_title (note->range, session)
                                            : g_strdup (C_ ("note", "Point in time"));
}

static void
list_notes (FnlNotesPanel *self)
{
  static const FnlColumn columns[N_COLUMNS] = {
    { "text", N_ ("Text"), FNL_COLUMN_TEXT },
    { "subject", N_ ("Subject"), FNL_COLUMN_TEXT },
    { "start_ns", N_ ("Start"), FNL_COLUMN_MOMENT },
    { "id", "", FNL_COLUMN_TEXT },
  };
  FnlSession *session = fnl_panel_get_session (self);
  const GPtrArray *notes = fnl_document_get_notes (fnl_panel_get_document (self));
  FnlFindings *findings = notes != NULL ? fnl_findings_new (session, columns, N_COLUMNS) : NULL;
  g_autoptr (FnlTable) table = NULL;
  guint row;

  for (guint i = 0; notes != NULL && i < notes->len; i++)
    {
      const FnlNote *note = notes->pdata[i];
      g_autofree char *line = g_strndup (note->text, strcspn (note->text, "\n"));
      g_autofree char *subject = dup_subject (note, session);

      fnl_findings_add (findings, FNL_NO_ITEM, FNL_CELL_TEXT (line), FNL_CELL_TEXT (subject),
                        fnl_cell_of_moment (session, note->range.start), FNL_CELL_TEXT (note->id));
    }

  table = findings != NULL ? fnl_findings_free_to_table (findings) : NULL;
  fnl_table_view_set_table (self->table, table);
  if (notes != NULL && g_ptr_array_find ((GPtrArray *) notes, get_edited (self), &row))
    fnl_table_view_select (self->table, row);
  else
    fnl_table_view_unselect_all (self->table);
}

static void
on_row_selected (FnlNotesPanel *self, guint row)
{
  if (row == FNL_TABLE_NO_ROW)
    return;

  edit (self, fnl_table_get_cell (fnl_table_view_get_table (self->table), row, COLUMN_ID).text);
  if (get_edited (self) != NULL)
    fnl_document_go_to_note (fnl_panel_get_document (self), get_edited (self));
}

static gboolean
can_add (FnlNotesPanel *self)
{
  gboolean can = fnl_document_get_notes (fnl_panel_get_document (self)) != NULL;

  if (!can)
    gtk_widget_error_bell (GTK_WIDGET (self));

  return can;
}

static void
add (FnlNotesPanel *self, const FnlNote *note)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->editor);
  GtkTextIter start, end;

  fnl_document_put_note (fnl_panel_get_document (self), note);
  edit (self, note->id);
  list_notes (self);

  gtk_text_buffer_get_bounds (buffer, &start, &end);
  gtk_text_buffer_select_range (buffer, &start, &end);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.show-panel", "s", "notes");
  gtk_widget_grab_focus (GTK_WIDGET (self->editor));
}

/* Adds a note on the selected item, or else on the range, or else on the moment @time. */
static void
add_on_selection (FnlNotesPanel *self, FnlTime time)
{
  FnlSelection *selection = fnl_panel_get_selection (self);
  const FnlSession *session = fnl_selection_get_session (selection);
  const FnlItem *item = fnl_selection_get_item (selection);
  FnlRange range = fnl_selection_has_range (selection) ? fnl_selection_get_range (selection)
                                                       : (FnlRange){ time, time };
  g_autoptr (FnlNote) note = NULL;
  FnlSpanRef ref;
  FnlSpan span;

  if (!can_add (self))
    return;

  fnl_item_get_range (item, session, &range);
  note = fnl_note_new (range);
  ref = fnl_item_find_span (item, session);
  if (fnl_session_get_span (session, ref, &span))
    {
      note->range = (FnlRange){ span.start, span.end };
      note->track = g_strdup (session->tracks[ref.track]->info.name);
      note->timer = g_strdup (fnl_session_get_timer (session, span.timer)->name);
    }

  add (self, note);
}

static void
on_add_at (GtkWidget *widget, const char *action, GVariant *time)
{
  add_on_selection (FNL_NOTES_PANEL (widget), g_variant_get_int64 (time));
}

static void
on_add_clicked (FnlNotesPanel *self)
{
  FnlRange view = fnl_timeline_get_view (fnl_panel_get_timeline (self));

  add_on_selection (self, view.start + fnl_range_length (view) / 2);
}

static void
on_add_view (FnlNotesPanel *self)
{
  FnlDocument *document = fnl_panel_get_document (self);
  g_autoptr (FnlNote) note = NULL;

  if (!can_add (self))
    return;

  note = fnl_note_new (fnl_range_intersect (fnl_timeline_get_view (fnl_panel_get_timeline (self)),
                                            fnl_document_get_session (document)->extent));
  note->view = fnl_document_dup_view (document);
  g_free (note->text);
  note->text = g_strdup (_ ("Unnamed view"));
  add (self, note);
}

static void
on_remove (FnlNotesPanel *self)
{
  fnl_document_remove_note (fnl_panel_get_document (self), self->edited);
  edit (self, NULL);
}

/* Escape moves the focus out of the editor, so that the timeline's keys work again. */
static gboolean
on_editor_key (GtkWidget *widget, guint key)
{
  return key == GDK_KEY_Escape
         && gtk_widget_grab_focus (GTK_WIDGET (FNL_NOTES_PANEL (widget)->table));
}

/* Closes the edited note if it is gone. Otherwise saves any text that was typed during a reload. */
static void
on_notes_changed (FnlNotesPanel *self)
{
  if (self->edited != NULL && get_edited (self) == NULL)
    edit (self, NULL);
  else if (self->has_pending_text)
    on_text_changed (self, gtk_text_view_get_buffer (self->editor));

  list_notes (self);
}

static void
attached (FnlPanel *panel)
{
  g_signal_connect_object (fnl_panel_get_document (panel), "notes-changed",
                           G_CALLBACK (on_notes_changed), panel, G_CONNECT_SWAPPED);
}

static void
fnl_notes_panel_finalize (GObject *object)
{
  g_free (FNL_NOTES_PANEL (object)->edited);

  G_OBJECT_CLASS (fnl_notes_panel_parent_class)->finalize (object);
}

static void
fnl_notes_panel_class_init (FnlNotesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_notes_panel_finalize;
  panel_class->is_present = is_present;
  panel_class->attached = attached;

  gtk_widget_class_install_action (widget_class, "notes.add-at", "x", on_add_at);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/notes-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlNotesPanel, remove_button);
  gtk_widget_class_bind_template_child (widget_class, FnlNotesPanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlNotesPanel, editor);
  gtk_widget_class_bind_template_callback (widget_class, on_add_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_add_view);
  gtk_widget_class_bind_template_callback (widget_class, on_remove);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
fnl_notes_panel_init (FnlNotesPanel *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_text_view_set_editable (self->editor, FALSE);
  gtk_widget_set_sensitive (self->remove_button, FALSE);
  g_signal_connect_object (gtk_text_view_get_buffer (self->editor), "changed",
                           G_CALLBACK (on_text_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_editor_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self->editor), keys);
}
