/* What fnl-ui-leaks.c excuses must not include the project's own leaks. This plants some, so the
 * sanitizer's reports in its output are expected. */

#include "config.h"

#include "test-app.h"

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/lsan_interface.h>

/* Several, since a stale copy of a pointer on a stack may keep one reachable. */
#define N_BLOCKS 16

typedef struct
{
  gsize size;
  guintptr inverted[N_BLOCKS]; /* so that they do not look like pointers */
} Leak;

static gpointer
plant (gpointer data)
{
  Leak *leak = data;

  for (guint i = 0; i < N_BLOCKS; i++)
    leak->inverted[i] = ~(guintptr) g_strnfill (leak->size - 1, 'x');

  return NULL;
}

static void
plant_once (gpointer data)
{
  plant (data);
}

static void
assert_caught (Leak *leak)
{
  g_assert_true (__lsan_do_recoverable_leak_check ());

  for (guint i = 0; i < N_BLOCKS; i++)
    g_free ((gpointer) ~leak->inverted[i]);
  g_assert_false (__lsan_do_recoverable_leak_check ());
}

static void
test_leaks_beside_file_chooser (FnlWindow *window)
{
  Leak in_callback = { 24 };
  Leak on_thread = { 24 };
  Leak like_quark_table = { 2048 * sizeof (char *) };

  fnl_ui_press ("ctrl+o");
  fnl_ui_find ("GtkFileChooserDialog");

  g_idle_add_once (plant_once, &in_callback);
  fnl_ui_wait_until (in_callback.inverted[0] != 0);
  assert_caught (&in_callback);

  g_thread_join (g_thread_new ("leak", plant, &on_thread));
  assert_caught (&on_thread);

  plant (&like_quark_table);
  assert_caught (&like_quark_table);

  fnl_ui_press ("Escape");
  fnl_ui_wait_until (fnl_ui_lookup ("GtkFileChooserDialog") == NULL);
}

#endif

void
add_leak_check_tests (void)
{
#ifdef __SANITIZE_ADDRESS__
  fnl_ui_add_test ("/app/leaks-beside-file-chooser", test_leaks_beside_file_chooser);
#endif
}
