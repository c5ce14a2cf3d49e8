/* The libFuzzer program, which build-aux/fuzz runs. FENCELINE_FUZZ_TARGET chooses the target;
 * without it the program lists them. It writes into the current folder. */

#include "config.h"

#include <signal.h>

#include "fnl-fuzz.h"
#include "fnl-mutators.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);
size_t LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t max_size, unsigned int seed);

static const char *target;
static gboolean is_thorough;

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_autofree const char **names = fnl_fuzz_list_targets ();

  target = g_getenv ("FENCELINE_FUZZ_TARGET");
  is_thorough = g_getenv ("FENCELINE_FUZZ_THOROUGH") != NULL;

  if (target == NULL || !g_strv_contains (names, target))
    {
      for (const char **name = names; *name != NULL; name++)
        g_print ("%s\n", *name);
      exit (target == NULL ? EXIT_SUCCESS : EXIT_FAILURE);
    }

  /* A pool thread that ends can leave GLib's slice cache behind, which would count as a leak. */
  g_thread_pool_set_max_unused_threads (-1);
  g_thread_pool_set_max_idle_time (0);

  signal (SIGPIPE, SIG_IGN);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);

  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  fnl_fuzz_run (&(FnlFuzzInput){ target, data, size, ".", is_thorough });

  return 0;
}

size_t
LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t max_size, unsigned int seed)
{
  g_autoptr (GByteArray) bytes = g_byte_array_append (g_byte_array_new (), data, size);
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

  if (g_rand_int_range (rand, 0, 8) == 0 || g_str_equal (target, "unwinder"))
    fnl_mutate_bytes (bytes);
  else if (g_strv_contains ((const char *[]){ "fnl", "game-socket", "viewer-socket", NULL },
                            target))
    fnl_mutate_blocks (bytes, rand);
  else if (g_str_equal (target, "perfetto"))
    fnl_mutate_protobuf (bytes, rand);
  else
    fnl_mutate_numbers (bytes, rand);

  size = MIN (bytes->len, max_size);
  if (size > 0)
    memcpy (data, bytes->data, size);

  return size;
}
