#include "config.h"

#include "fnl-snapshot-picker.h"

#include <glib/gi18n-lib.h>

#include "fnl-file-names.h"
#include "fnl-input.h"
#include "fnl-settings.h"
#include "o3de/fnl-o3de-memory-save.h"
#include "widgets/fnl-file-dialog.h"

#define RECENT_KEY "recent-memory-captures"

/* The most memory snapshots to list. Each stays in memory, and a live game may send any number. */
#define MAX_LISTED 1000

struct _FnlSnapshotPicker
{
  GtkBox parent_instance;

  FnlDocument *document; /* not owned; the Memory panel holds a reference */
  GPtrArray *snapshots;  /* FnlGpuMemorySnapshot, newest first, parallel to `titles` */
  GPtrArray *inputs;     /* FnlInput: protects the loaded files from being overwritten by a save */
  gint64 lineage;
  FnlGpuMemorySnapshot *newest; /* the session's newest snapshot that is already listed */
  FnlLoader *loader;
  gboolean is_updating;

  GtkStringList *titles;
  GtkDropDown *snapshot;
  GtkDropDown *baseline;
  GtkWidget *baseline_box;
  GMenu *recent_menu;
};

G_DEFINE_FINAL_TYPE (FnlSnapshotPicker, fnl_snapshot_picker, GTK_TYPE_BOX)

static FnlGpuMemorySnapshot *
get_chosen (FnlSnapshotPicker *self, GtkDropDown *drop_down)
{
  guint index = gtk_drop_down_get_selected (drop_down);

  return index < self->snapshots->len ? self->snapshots->pdata[index] : NULL;
}

FnlGpuMemorySnapshot *
fnl_snapshot_picker_get_snapshot (FnlSnapshotPicker *self)
{
  return get_chosen (self, self->snapshot);
}

FnlGpuMemorySnapshot *
fnl_snapshot_picker_get_baseline (FnlSnapshotPicker *self)
{
  return self->snapshots->len > 1 ? get_chosen (self, self->baseline) : NULL;
}

void
fnl_snapshot_picker_show_baseline (FnlSnapshotPicker *self, gboolean visible)
{
  gtk_widget_set_visible (self->baseline_box, visible);
}

static void
emit_changed (FnlSnapshotPicker *self)
{
  if (self->is_updating)
    return;

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "snapshots.save", self->snapshots->len > 0);
  g_signal_emit_by_name (self, "changed");
}

static void
truncate_list (FnlSnapshotPicker *self, guint length)
{
  gtk_string_list_splice (self->titles, length, self->snapshots->len - length, NULL);
  g_ptr_array_set_size (self->snapshots, length);
}

/* The new snapshot becomes the chosen one, unless the user is looking at an older one. */
static void
add_snapshot (FnlSnapshotPicker *self, FnlGpuMemorySnapshot *snapshot, const char *title)
{
  gboolean follows = self->snapshots->len == 0 || gtk_drop_down_get_selected (self->snapshot) == 0;

  self->is_updating = TRUE;
  truncate_list (self, MIN (self->snapshots->len, MAX_LISTED - 1));
  g_ptr_array_insert (self->snapshots, 0, fnl_gpu_memory_snapshot_ref (snapshot));
  gtk_string_list_splice (self->titles, 0, 0, (const char *const[]){ title, NULL });
  if (follows)
    gtk_drop_down_set_selected (self->snapshot, 0);
  self->is_updating = FALSE;
}

static void
add_session_snapshot (FnlSnapshotPicker *self,
                      const FnlSession *session,
                      FnlGpuMemorySnapshot *snapshot)
{
  GFile *file = fnl_document_get_file (self->document);
  char moment[FNL_TIME_TEXT_SIZE];
  g_autofree char *title = NULL;

  if (snapshot->time != FNL_TIME_NONE)
    title = g_strdup_printf (_ ("At %s"), fnl_time_format_moment (snapshot->time - session->origin,
                                                                  FNL_MILLISECOND, moment));
  else
    title = file != NULL ? fnl_file_dup_display_name (file) : g_strdup (_ ("Snapshot"));

  add_snapshot (self, snapshot, title);
}

static void
forget_all (FnlSnapshotPicker *self)
{
  self->is_updating = TRUE;
  truncate_list (self, 0);
  g_ptr_array_set_size (self->inputs, 0);
  self->is_updating = FALSE;
  g_clear_pointer (&self->newest, fnl_gpu_memory_snapshot_unref);
}

gboolean
fnl_snapshot_picker_update (FnlSnapshotPicker *self, FnlDocument *document)
{
  const FnlSession *session = fnl_document_get_session (document);
  gint64 lineage = session != NULL ? (gint64) session->lineage : -1;
  const GPtrArray *all = session != NULL ? session->memory_snapshots : NULL;
  guint first_new = all != NULL ? all->len : 0;

  if (lineage != self->lineage)
    forget_all (self);

  self->document = document;
  self->lineage = lineage;

  while (first_new > 0 && all->pdata[first_new - 1] != self->newest
         && all->len - first_new < MAX_LISTED)
    first_new--;

  if (all == NULL || first_new == all->len)
    return FALSE;

  for (guint i = first_new; i < all->len; i++)
    add_session_snapshot (self, session, all->pdata[i]);

  g_clear_pointer (&self->newest, fnl_gpu_memory_snapshot_unref);
  self->newest = fnl_gpu_memory_snapshot_ref (all->pdata[all->len - 1]);
  emit_changed (self);

  return TRUE;
}

static void
on_loaded (gpointer owner, FnlSession *session, const GError *error)
{
  FnlSnapshotPicker *self = owner;
  g_autoptr (GFile) file = g_object_ref (fnl_loader_get_file (self->loader));
  g_autofree char *name = fnl_file_dup_display_name (file);

  g_clear_pointer (&self->loader, fnl_loader_free);

  if (session == NULL || session->memory_snapshots->len == 0)
    {
      g_autofree char *message = g_strdup_printf (_ ("%s has no snapshot of GPU memory"), name);

      fnl_document_post_message (self->document, FNL_MESSAGE_ERROR,
                                 session == NULL ? error->message : message);
      return;
    }

  fnl_settings_add_recent (RECENT_KEY, file);
  g_ptr_array_add (self->inputs, fnl_input_new (g_file_peek_path (file)));
  add_snapshot (self, session->memory_snapshots->pdata[session->memory_snapshots->len - 1], name);
  gtk_drop_down_set_selected (self->snapshot, 0);
  emit_changed (self);
  fnl_document_post_losses (self->document, session);
}

static void
load_file (GtkWidget *widget, GFile *file, const char *encoding)
{
  static const FnlLoaderFuncs funcs = { .done = on_loaded };
  FnlSnapshotPicker *self = FNL_SNAPSHOT_PICKER (widget);

  g_clear_pointer (&self->loader, fnl_loader_free);
  self->loader = fnl_loader_new (file, &(FnlReadOptions){ .encoding = encoding }, &funcs, self);
}

static void
on_load (GtkWidget *widget, const char *action, GVariant *parameter)
{
  fnl_file_dialog_open (widget, _ ("Load Snapshot"), FALSE, load_file);
}

static void
on_load_uri (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (parameter, NULL));

  load_file (widget, file, NULL);
}

static gboolean
write_snapshot (gpointer snapshot, const char *path, GError **error)
{
  return fnl_gpu_memory_snapshot_save (snapshot, path, error);
}

static void
on_saved (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GFile) file = data;

  if (fnl_document_write_finish (FNL_DOCUMENT (document), result, NULL))
    fnl_settings_add_recent (RECENT_KEY, file);
}

static void
save_file (GtkWidget *widget, GFile *file)
{
  FnlSnapshotPicker *self = FNL_SNAPSHOT_PICKER (widget);
  FnlGpuMemorySnapshot *snapshot = fnl_snapshot_picker_get_snapshot (self);

  if (snapshot != NULL)
    fnl_document_write_async (
        self->document, file, write_snapshot, fnl_gpu_memory_snapshot_ref (snapshot),
        (GDestroyNotify) fnl_gpu_memory_snapshot_unref, on_saved, g_object_ref (file));
}

static void
on_save (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *name = g_date_time_format (now, "gpu-memory-%Y%m%d-%H%M%S.json");

  fnl_file_dialog_save (widget, _ ("Save Snapshot"), name, save_file);
}

static void
on_capture_clicked (FnlSnapshotPicker *self)
{
  gtk_drop_down_set_selected (self->snapshot, 0);
}

static void
update_recent_menu (FnlSnapshotPicker *self)
{
  fnl_settings_fill_recent_menu (RECENT_KEY, self->recent_menu, "snapshots.load-uri");
}

static void
fnl_snapshot_picker_dispose (GObject *object)
{
  FnlSnapshotPicker *self = FNL_SNAPSHOT_PICKER (object);

  self->is_updating = TRUE;
  g_clear_pointer (&self->loader, fnl_loader_free);
  g_clear_pointer (&self->newest, fnl_gpu_memory_snapshot_unref);
  g_clear_pointer (&self->snapshots, g_ptr_array_unref);
  g_clear_pointer (&self->inputs, g_ptr_array_unref);

  G_OBJECT_CLASS (fnl_snapshot_picker_parent_class)->dispose (object);
}

static void
fnl_snapshot_picker_class_init (FnlSnapshotPickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = fnl_snapshot_picker_dispose;

  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);

  gtk_widget_class_install_action (widget_class, "snapshots.load", NULL, on_load);
  gtk_widget_class_install_action (widget_class, "snapshots.load-uri", "s", on_load_uri);
  gtk_widget_class_install_action (widget_class, "snapshots.save", NULL, on_save);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/snapshot-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlSnapshotPicker, titles);
  gtk_widget_class_bind_template_child (widget_class, FnlSnapshotPicker, snapshot);
  gtk_widget_class_bind_template_child (widget_class, FnlSnapshotPicker, baseline);
  gtk_widget_class_bind_template_child (widget_class, FnlSnapshotPicker, baseline_box);
  gtk_widget_class_bind_template_child (widget_class, FnlSnapshotPicker, recent_menu);
  gtk_widget_class_bind_template_callback (widget_class, emit_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_capture_clicked);
}

static void
fnl_snapshot_picker_init (FnlSnapshotPicker *self)
{
  self->snapshots = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_gpu_memory_snapshot_unref);
  self->inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_input_free);
  self->lineage = -1;

  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (fnl_settings_get (), "changed::" RECENT_KEY,
                           G_CALLBACK (update_recent_menu), self, G_CONNECT_SWAPPED);
  update_recent_menu (self);
}
