#include "config.h"

#include "fnl-ui-leaks.h"

#include <gtk/gtk.h>

static int has_file_chooser;

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/lsan_interface.h>
#include <unwind.h>

#define QUARK_BLOCK_SIZE (2048 * sizeof (char *))

/* From the linker: the bounds of this program's code, which includes all of the project's. */
extern const char __executable_start[], etext[];

typedef enum
{
  ASKER_LIBRARY, /* on a thread of its own, or in a callback of its own from the main loop */
  ASKER_QUARKS,
  ASKER_PROJECT, /* directly, or through any call into a library */
} Asker;

typedef struct
{
  gboolean is_past_hook;
  Asker asker;
} Search;

static _Unwind_Reason_Code
visit_frame (struct _Unwind_Context *context, void *data)
{
  Search *search = data;
  guintptr function = _Unwind_GetRegionStart (context);

  if (function < (guintptr) __executable_start || function >= (guintptr) etext)
    search->is_past_hook = TRUE;
  else if (search->is_past_hook)
    search->asker = ASKER_PROJECT;

  if (function == (guintptr) g_quark_from_string
      || function == (guintptr) g_quark_from_static_string || function == (guintptr) g_intern_string
      || function == (guintptr) g_intern_static_string)
    search->asker = ASKER_QUARKS;

  /* The test that runs the main loop is not the cause of what the loop dispatches. */
  return search->asker != ASKER_LIBRARY || function == (guintptr) g_main_context_iteration
             ? _URC_END_OF_STACK
             : _URC_NO_REASON;
}

/* Who wants the memory that is being allocated. This unwinder needs no frame pointers, but is too
 * slow for every allocation. */
static Asker
find_asker (void)
{
  Search search = { FALSE, ASKER_LIBRARY };

  _Unwind_Backtrace (visit_frame, &search);

  return search.asker;
}

void __sanitizer_malloc_hook (const void *memory, size_t size);

void
__sanitizer_malloc_hook (const void *memory, size_t size)
{
  /* The first table of quarks is made before main(). */
  static int has_first_table;
  gboolean is_excused = FALSE;

  if (size > 0 && size % QUARK_BLOCK_SIZE == 0)
    is_excused = find_asker () == ASKER_QUARKS
                 || (size == QUARK_BLOCK_SIZE
                     && g_atomic_int_compare_and_exchange (&has_first_table, FALSE, TRUE));

  if (is_excused || (g_atomic_int_get (&has_file_chooser) && find_asker () == ASKER_LIBRARY))
    __lsan_ignore_object (memory);
}

#endif

static GObject *(*construct_dialog) (GType type,
                                     guint n_properties,
                                     GObjectConstructParam *properties);

/* A file chooser starts to leak before it is among the windows. */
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

void
fnl_ui_excuse_first_folder (GtkFileChooser *chooser)
{
#ifdef __SANITIZE_ADDRESS__
  g_autoptr (GFile) folder = gtk_file_chooser_get_current_folder (chooser);

  if (folder != NULL)
    __lsan_ignore_object (folder);
#endif
}
