/* Runs the fuzzer's seeds, and the inputs with which it once found a fault, in any build. */

#include "config.h"

#include <signal.h>

#include "fnl-fuzz.h"
#include "fnl-test-session.h"
#include "fnl-test.h"

/* Each cut of an ELF file is written to disk, so not all are tried. */
#define ELF_CUT_STEP 29

static guint64
count_kept (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlSession) session = fnl_test_decode (data, size, 0, &error);
  FnlSessionCounts counts =
      session != NULL ? fnl_session_get_counts (session) : (FnlSessionCounts){ 0 };
  const FnlProblem *splits = session != NULL ? fnl_test_find_problem (session, "split-span") : NULL;

  g_assert_true ((session == NULL) == (error != NULL));

  return counts.cpu_spans + counts.gpu_spans + counts.async_spans + counts.open_spans
         + counts.game_frames - (splits != NULL ? splits->count : 0);
}

/* A longer piece never keeps less than a shorter one, unless the whole file takes it back. */
static void
cut_everywhere (const FnlFuzzInput *whole)
{
  guint64 all = count_kept (whole->data, whole->size);
  guint64 before = 0;

  for (gsize size = 0; size < whole->size; size++)
    {
      guint64 kept = count_kept (whole->data, size);

      if (kept < MIN (before, all))
        g_error ("Cut at byte %zu, it keeps less than before", size);
      before = kept;
    }
}

static void
run_cuts (const FnlFuzzInput *whole)
{
  FnlFuzzInput part = *whole;

  for (part.size = 0; part.size < whole->size; part.size += ELF_CUT_STEP)
    fnl_fuzz_run (&part);
}

/* Returns how many of the inputs were accepted. */
static guint
replay (const char *kind, const char *target, void (*then) (const FnlFuzzInput *input))
{
  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, "fuzz", kind, target, NULL);
  g_autofree char *scratch = fnl_test_dup_scratch_path (".");
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n_accepted = 0;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *data = NULL;
      FnlFuzzInput input = { target, .scratch = scratch, .is_thorough = TRUE };

      g_test_message ("%s", path);
      g_assert_true (g_file_get_contents (path, &data, &input.size, NULL));
      input.data = (const guint8 *) data;
      n_accepted += fnl_fuzz_run (&input);

      if (then != NULL)
        then (&input);
    }

  return n_accepted;
}

static void
test_target (gconstpointer target)
{
  void (*cut) (const FnlFuzzInput *) = g_str_equal (target, "unwinder") ? run_cuts : cut_everywhere;

  g_assert_cmpuint (replay ("seeds", target, g_str_has_suffix (target, "-socket") ? NULL : cut), >,
                    0);
  replay ("findings", target, NULL);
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
