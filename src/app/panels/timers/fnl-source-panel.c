/* The Source panel: the source code around the line that the selected span, call or log line came
 * from. The actions "source.set-timer" and "source.show-place" show another location. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-settings.h"
#include "fnl-source-file.h"
#include "fnl-text.h"
#include "samples/fnl-functions.h"
#include "widgets/fnl-file-dialog.h"
#include "widgets/fnl-file-opener.h"

#define REACH 100
#define TIME_WIDTH 9
#define FOLDERS_KEY "source-folders"

typedef struct
{
  char *name; /* the source file's path, as recorded in the trace */
  guint line;
  GVariant *folders;

  /* The results, which `compute` fills in. */
  char *path;
  char *failure;
  guint first_line;
  FnlTable *sampled; /* the sampled time of each line of the function at `line`; or NULL */
} Job;

struct _FnlSourcePanel
{
  FnlPanel parent_instance;

  char *name; /* the source file's path as recorded in the trace, or NULL */
  guint line;
  char *path; /* the local path of the file that is shown, or NULL */
  /* The text view is up to date, so a live snapshot must not reset its scrolling. */
  gboolean is_shown;

  GtkLabel *place;
  GtkWidget *open_button;
  GtkEditable *editor_command;
  GtkLabel *failure;
  GtkWidget *scroller;
  GtkTextView *lines;
};

G_DEFINE_FINAL_TYPE (FnlSourcePanel, fnl_source_panel, FNL_TYPE_PANEL)

static void
show_again (FnlSourcePanel *self)
{
  self->is_shown = FALSE;
  fnl_panel_refresh (self);
}

static void
set_place (FnlSourcePanel *self, const char *name, guint line)
{
  if (g_strcmp0 (name, self->name) == 0 && line == self->line)
    return;

  g_free (self->name);
  self->name = g_strdup (name);
  self->line = line;
  show_again (self);
}

/* Shows the source of the timer @id. Several timer ids may share its name, and not all have a
 * source location, so this takes the first that has one. */
static void
on_set_timer (GtkWidget *widget, const char *action, GVariant *id)
{
  const FnlSession *session = fnl_panel_get_session (widget);

  FNL_FOR_ALL (FnlTimer, timer, &session->timers)
    if (timer->canonical == g_variant_get_uint32 (id) && timer->file != NULL)
      {
        set_place (FNL_SOURCE_PANEL (widget), timer->file, timer->line);
        return;
      }

  set_place (FNL_SOURCE_PANEL (widget), NULL, 0);
}

static void
follow_selection (FnlSourcePanel *self)
{
  const FnlSession *session = fnl_panel_get_session (self);
  const FnlItem *item = fnl_selection_get_item (fnl_panel_get_selection (self));
  FnlStackId stack = fnl_item_find_stack (item, session);
  FnlSpan span;

  /* For a thread state (running, ready or blocked), show the game's innermost function, which tells
   * the user more than the system code that the thread blocked in. */
  if (item->kind == FNL_ITEM_STRETCH && stack != FNL_ID_NONE)
    stack = fnl_samples_get_gist (&session->samples, stack).caller;

  if (stack != FNL_ID_NONE)
    set_place (self, fnl_samples_get_leaf (&session->samples, stack)->file,
               fnl_samples_get_leaf (&session->samples, stack)->line);
  else if (item->kind == FNL_ITEM_LOG_LINE)
    set_place (self, item->log_line.file, item->log_line.line);
  else if (item->kind != FNL_ITEM_NONE
           && fnl_session_get_span (session, fnl_item_find_span (item, session), &span))
    set_place (self, fnl_session_get_timer (session, span.timer)->file,
               fnl_session_get_timer (session, span.timer)->line);
}

static void
on_show_place (GtkWidget *widget, const char *action, GVariant *place)
{
  const char *name;
  guint32 line;

  g_variant_get (place, "(&su)", &name, &line);
  set_place (FNL_SOURCE_PANEL (widget), name, line);
  gtk_widget_activate_action (widget, "win.show-panel", "s", "source");
}

static gboolean
is_present (const FnlSession *session)
{
  FNL_FOR_ALL (FnlTimer, timer, &session->timers)
    if (timer->file != NULL)
      return TRUE;

  FNL_FOR_ALL (FnlLocation, location, &session->samples.locations)
    if (location->file != NULL)
      return TRUE;

  return fnl_paged_array_length (&session->log) > 0;
}

static gpointer
dup_options (FnlPanel *panel)
{
  FnlSourcePanel *self = FNL_SOURCE_PANEL (panel);
  Job job = { g_strdup (self->name), self->line,
              g_settings_get_value (fnl_settings_get (), FOLDERS_KEY) };

  return g_memdup2 (&job, sizeof job);
}

static void
job_free (gpointer data)
{
  g_autofree Job *job = data;

  g_free (job->name);
  g_variant_unref (job->folders);
  g_free (job->path);
  g_free (job->failure);
  g_clear_pointer (&job->sampled, fnl_table_unref);
}

/* A table of the CPU time of each line of the sampled function at @job's file and line, or NULL. */
static FnlTable *
measure_lines (const FnlPanelQuery *query, const Job *job, GCancellable *cancellable)
{
  FNL_FOR_ALL (FnlLocation, location, &query->session->samples.locations)
    if (location->line == job->line && g_strcmp0 (location->file, job->name) == 0)
      return fnl_line_table_new (query->session, &(FnlQuery){ query->range, query->tracks },
                                 &(FnlSampleQuery){ FNL_SAMPLES_RUNNING }, location->function,
                                 cancellable, NULL);

  return NULL;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;
  gsize n_mappings = g_variant_n_children (job->folders);
  g_autofree FnlSourceMapping *mappings = g_new0 (FnlSourceMapping, n_mappings + 1);
  g_autoptr (GError) failure = NULL;
  GStrv lines = NULL;

  if (job->name == NULL)
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("Select a span, a timer or a log line whose place in the source the trace has"));
      return NULL;
    }

  /* Serialise the variant first, so that strings borrowed from it live as long as it does. */
  g_variant_get_data (job->folders);
  for (gsize i = 0; i < n_mappings; i++)
    g_variant_get_child (job->folders, i, "(&s^&ay)", &mappings[i].prefix, &mappings[i].folder);

  if ((job->path = fnl_source_file_find (job->name, mappings, n_mappings)) == NULL)
    job->failure = g_strdup (_ (
        "This file is not at that place on this computer. Choose the folder that has the sources, and it will be remembered."));
  else if ((lines = fnl_source_file_read_around (job->path, MAX (job->line, 1), REACH,
                                                 &job->first_line, &failure))
           == NULL)
    job->failure = g_strdup (failure->message);
  else
    job->sampled = measure_lines (query, job, cancellable);

  return lines;
}

/* Scrolls to the current line. A GtkTextView lays its lines out incrementally, so this also runs
 * whenever the content's height changes. */
static void
scroll_to_line (FnlSourcePanel *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->lines);
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->lines));
  GtkTextIter line;
  int top;

  gtk_text_buffer_get_iter_at_mark (buffer, &line, gtk_text_buffer_get_mark (buffer, "current"));
  gtk_text_view_get_line_yrange (self->lines, &line, &top, NULL);
  gtk_adjustment_set_value (adjustment, top - 0.4 * gtk_adjustment_get_page_size (adjustment));
}

/* The text of the left margin for @line: its sampled time, if there is one, and its number. */
static char *
dup_margin (const Job *job, guint line, gboolean *is_sampled)
{
  guint n_rows = job->sampled != NULL ? fnl_table_get_n_rows (job->sampled) : 0;
  char time[FNL_TIME_TEXT_SIZE] = "";

  for (guint row = 0; row < n_rows && *time == '\0'; row++)
    {
      const FnlLocation *location = fnl_function_table_get_location (job->sampled, row);

      if (location->line == line && g_strcmp0 (location->file, job->name) == 0)
        fnl_time_format (fnl_table_get_cell (job->sampled, row, FNL_FUNCTION_COLUMN_TOTAL).number,
                         time);
    }
  *is_sampled = *time != '\0';

  return g_strdup_printf ("%*s%s%5u  ",
                          n_rows > 0 ? MAX (TIME_WIDTH - (int) g_utf8_strlen (time, -1), 0) : 0, "",
                          time, line);
}

static void
show_lines (FnlSourcePanel *self, const Job *job, const char *const *lines)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->lines);
  GtkTextIter end;

  gtk_text_buffer_set_text (buffer, "", 0);
  gtk_text_buffer_get_end_iter (buffer, &end);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      gboolean is_sampled;
      g_autofree char *number = dup_margin (job, job->first_line + i, &is_sampled);
      g_autofree char *text = g_strconcat (lines[i], "\n", NULL);
      const char *tag = job->first_line + i == job->line ? "current" : NULL;

      if (tag != NULL || i == 0)
        gtk_text_buffer_move_mark_by_name (buffer, "current", &end);
      gtk_text_buffer_insert_with_tags_by_name (buffer, &end, number, -1,
                                                is_sampled ? "sampled" : "number", tag, NULL);
      gtk_text_buffer_insert_with_tags_by_name (buffer, &end, text, -1, tag, NULL);
    }

  scroll_to_line (self);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlSourcePanel *self = FNL_SOURCE_PANEL (panel);
  const Job *job = query->options;
  g_autofree char *name =
      job->path != NULL ? g_filename_display_name (job->path) : g_strdup (job->name);
  g_autofree char *place = g_strdup_printf ("%s:%u", name, job->line);
  g_autofree char *printable = fnl_text_dup_printable (place);

  if (self->is_shown)
    return;

  self->is_shown = TRUE;
  g_free (self->path);
  self->path = g_strdup (job->path);

  gtk_label_set_text (self->place, printable);
  gtk_label_set_text (self->failure, job->failure ?: "");
  gtk_widget_set_sensitive (self->open_button, job->path != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->failure), result == NULL);
  gtk_widget_set_visible (self->scroller, result != NULL);
  if (result != NULL)
    show_lines (self, job, result);
}

static void
on_folder_chosen (GtkWidget *widget, GFile *folder)
{
  FnlSourcePanel *self = FNL_SOURCE_PANEL (widget);
  g_autofree char *prefix = self->name != NULL
                                ? fnl_source_file_dup_prefix (self->name, g_file_peek_path (folder))
                                : NULL;
  g_autoptr (GVariant) known = g_settings_get_value (fnl_settings_get (), FOLDERS_KEY);
  g_autoptr (GVariant) added = NULL;
  GVariantBuilder folders;

  if (prefix == NULL)
    {
      fnl_document_post_message (fnl_panel_get_document (self), FNL_MESSAGE_BRIEF,
                                 _ ("That folder does not have this file"));
      return;
    }

  added = g_variant_ref_sink (g_variant_new ("(s^ay)", prefix, g_file_peek_path (folder)));
  g_variant_builder_init (&folders, g_variant_get_type (known));
  for (gsize i = 0; i < g_variant_n_children (known); i++)
    {
      g_autoptr (GVariant) mapping = g_variant_get_child_value (known, i);

      if (!g_variant_equal (mapping, added))
        g_variant_builder_add_value (&folders, mapping);
    }

  g_variant_builder_add_value (&folders, added);
  g_settings_set_value (fnl_settings_get (), FOLDERS_KEY, g_variant_builder_end (&folders));
  show_again (self);
}

static void
on_choose_folder (GtkWidget *widget)
{
  fnl_file_dialog_choose (widget, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, on_folder_chosen);
}

static void
on_open (FnlSourcePanel *self)
{
  if (self->path != NULL && self->is_shown)
    fnl_open_in_editor (GTK_WIDGET (self), fnl_panel_get_document (self), self->path, self->line);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  const FnlSession *session = fnl_panel_get_session (panel);

  if (change & FNL_CHANGE_SELECTION)
    follow_selection (FNL_SOURCE_PANEL (panel));
  if ((change & (FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS)) && session != NULL
      && fnl_samples_has_any (&session->samples))
    show_again (FNL_SOURCE_PANEL (panel));
}

static void
reset (FnlPanel *panel)
{
  set_place (FNL_SOURCE_PANEL (panel), NULL, 0);
}

static void
fnl_source_panel_finalize (GObject *object)
{
  g_free (FNL_SOURCE_PANEL (object)->name);
  g_free (FNL_SOURCE_PANEL (object)->path);

  G_OBJECT_CLASS (fnl_source_panel_parent_class)->finalize (object);
}

static void
fnl_source_panel_class_init (FnlSourcePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_source_panel_finalize;
  panel_class->is_present = is_present;
  panel_class->dup_options = dup_options;
  panel_class->free_options = job_free;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) g_strfreev;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_install_action (widget_class, "source.set-timer", "u", on_set_timer);
  gtk_widget_class_install_action (widget_class, "source.show-place", "(su)", on_show_place);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/source-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlSourcePanel, place);
  gtk_widget_class_bind_template_child (widget_class, FnlSourcePanel, open_button);
  gtk_widget_class_bind_template_child (widget_class, FnlSourcePanel, editor_command);
  gtk_widget_class_bind_template_child (widget_class, FnlSourcePanel, failure);
  gtk_widget_class_bind_template_child (widget_class, FnlSourcePanel, scroller);
  gtk_widget_class_bind_template_child (widget_class, FnlSourcePanel, lines);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_folder);
  gtk_widget_class_bind_template_callback (widget_class, on_open);
}

static void
fnl_source_panel_init (FnlSourcePanel *self)
{
  GtkTextBuffer *buffer;
  GtkTextIter start;

  gtk_widget_init_template (GTK_WIDGET (self));
  g_settings_bind (fnl_settings_get (), "editor-command", self->editor_command, "text",
                   G_SETTINGS_BIND_DEFAULT);

  buffer = gtk_text_view_get_buffer (self->lines);
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_create_mark (buffer, "current", &start, TRUE);
  gtk_text_buffer_create_tag (buffer, "number", "foreground", "#888888", NULL);
  gtk_text_buffer_create_tag (buffer, "sampled", "background", "rgba(230,97,0,0.2)", NULL);
  gtk_text_buffer_create_tag (buffer, "current", "paragraph-background", "rgba(53,132,228,0.25)",
                              "weight", PANGO_WEIGHT_BOLD, NULL);
  g_signal_connect_object (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->lines)), "changed",
                           G_CALLBACK (scroll_to_line), self, G_CONNECT_SWAPPED);
}
