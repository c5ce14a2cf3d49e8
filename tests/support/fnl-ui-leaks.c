#include "config.h"

#include "fnl-ui-leaks.h"

#include <gtk/gtk.h>

/* GTK's file chooser leaks on several threads. */
static int has_file_chooser;

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/lsan_interface.h>

/* GLib abandons its table of quarks each time that it grows by this much. */
#define QUARK_BLOCK_SIZE (2048 * sizeof (char *))

void __sanitizer_malloc_hook (const void *memory, size_t size);

void
__sanitizer_malloc_hook (const void *memory, size_t size)
{
  if (g_atomic_int_get (&has_file_chooser)
      || (size % QUARK_BLOCK_SIZE == 0 && size <= 3 * QUARK_BLOCK_SIZE))
    __lsan_ignore_object (memory);
}

#endif

static GObject *(*construct_dialog) (GType type,
                                     guint n_properties,
                                     GObjectConstructParam *properties);

/* It starts to leak before it is among the windows. */
static GObject *
construct_file_chooser (GType type, guint n_properties, GObjectConstructParam *properties)
{
  g_atomic_int_set (&has_file_chooser, TRUE);

  return construct_dialog (type, n_properties, properties);
}

static void
on_windows_changed (GListModel *windows)
{
  gboolean found = FALSE;

  for (guint i = 0; i < g_list_model_get_n_items (windows); i++)
    {
      g_autoptr (GtkWindow) window = g_list_model_get_item (windows, i);

      found |= GTK_IS_FILE_CHOOSER_DIALOG (window);
    }

  g_atomic_int_set (&has_file_chooser, found);
}

void
fnl_ui_excuse_library_leaks (void)
{
  GObjectClass *dialog_class = g_type_class_ref (GTK_TYPE_FILE_CHOOSER_DIALOG);

  construct_dialog = dialog_class->constructor;
  dialog_class->constructor = construct_file_chooser;
  g_signal_connect (gtk_window_get_toplevels (), "items-changed", G_CALLBACK (on_windows_changed),
                    NULL);
}
