/* Runs the fuzzer's seeds, and the inputs with which it once found a fault, in any build. */

#include "config.h"

#include <signal.h>

#include "fnl-fuzz.h"
#include "fnl-test.h"

/* Returns how many of the inputs were accepted. */
static guint
replay (const char *kind, const char *target)
{
  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, "fuzz", kind, target, NULL);
  g_autofree char *scratch = fnl_test_dup_scratch_path (".");
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n_accepted = 0;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *data = NULL;
      gsize size;

      g_test_message ("%s", path);
      g_assert_true (g_file_get_contents (path, &data, &size, NULL));
      n_accepted +=
          fnl_fuzz_run (&(FnlFuzzInput){ target, (const guint8 *) data, size, scratch, TRUE });
    }

  return n_accepted;
}

static void
test_target (gconstpointer target)
{
  g_assert_cmpuint (replay ("seeds", target), >, 0);
  replay ("findings", target);
}

int
main (int argc, char **argv)
{
  g_autofree const char **targets = fnl_fuzz_list_targets ();

  fnl_test_init (&argc, &argv);
  signal (SIGPIPE, SIG_IGN);

  for (const char **target = targets; *target != NULL; target++)
    {
      g_autofree char *path = g_strconcat ("/replay/", *target, NULL);

      g_test_add_data_func (path, *target, test_target);
    }

  return g_test_run ();
}
