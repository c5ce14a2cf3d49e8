#include "config.h"

#include "fnl-test.h"

#include <locale.h>
#include <sys/resource.h>
#include <sys/wait.h>

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/lsan_interface.h>
#include <stdio.h>

static GPrintFunc next_print_handler;

/* GLib abandons the names of a test's directories on purpose, when it isolates the next test. The
 * line that it prints for each test is the only hook in between. */
static void
excuse_directory_names (const char *text)
{
  if (g_str_has_prefix (text, "ok "))
    {
      gconstpointer names[] = {
        g_get_home_dir (),           g_get_user_cache_dir (),   g_get_user_config_dir (),
        g_get_user_data_dir (),      g_get_user_state_dir (),   g_get_user_runtime_dir (),
        g_get_system_config_dirs (), g_get_system_data_dirs (),
      };

      for (guint i = 0; i < G_N_ELEMENTS (names); i++)
        __lsan_ignore_object (names[i]);
    }

  if (next_print_handler != NULL)
    next_print_handler (text);
  else if (fputs (text, stdout) >= 0)
    fflush (stdout);
}

#endif

void
fnl_test_init (int *argc, char ***argv)
{
  setlocale (LC_ALL, "");
  g_test_init (argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);

#ifdef __SANITIZE_ADDRESS__
  next_print_handler = g_set_print_handler (excuse_directory_names);
#endif
}

char *
fnl_test_dup_sample_path (const char *relative_path)
{
  const char *reference_dir = g_getenv ("FENCELINE_REFERENCE_DIR");

  if (reference_dir == NULL || *reference_dir == '\0')
    {
      g_test_skip ("no sample files: set the Meson option reference_dir");
      return NULL;
    }

  return g_build_filename (reference_dir, "samples", relative_path, NULL);
}

JsonObject *
fnl_test_load_expected (const char *folder)
{
  g_autofree char *relative_path = g_build_filename (folder, "expected.json", NULL);
  g_autofree char *path = fnl_test_dup_sample_path (relative_path);
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    return NULL;

  g_file_get_contents (path, &text, NULL, &error);
  g_assert_no_error (error);

  return fnl_test_parse_json (text);
}

JsonObject *
fnl_test_parse_json (const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) root = json_from_string (text, &error);

  g_assert_no_error (error);
  g_assert_true (root != NULL && JSON_NODE_HOLDS_OBJECT (root));

  return json_node_dup_object (root);
}

char *
fnl_test_dup_scratch_path (const char *name)
{
  g_autofree char *folder = g_build_filename (g_get_home_dir (), "scratch", NULL);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));

  return g_build_filename (folder, name, NULL);
}

void
fnl_test_limit_file_size (guint64 size)
{
  struct rlimit limit;

  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  limit.rlim_cur = MIN (size, limit.rlim_max);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
}

FnlTestRun *
fnl_test_run (const char *const *argv)
{
  return fnl_test_run_in (argv, NULL);
}

FnlTestRun *
fnl_test_run_in (const char *const *argv, const char *const *base)
{
  FnlTestRun *run = g_new0 (FnlTestRun, 1);
  g_auto (GStrv) environment = base != NULL ? g_strdupv ((GStrv) base) : g_get_environ ();
  g_autoptr (GError) error = NULL;
  int status = 0;

  /* GLib isolates the directories of this process only. */
  environment = g_environ_setenv (environment, "XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);
  environment = g_environ_setenv (environment, "XDG_CONFIG_HOME", g_get_user_config_dir (), TRUE);
  environment = g_environ_setenv (environment, "XDG_DATA_HOME", g_get_user_data_dir (), TRUE);
  environment = g_environ_setenv (environment, "XDG_STATE_HOME", g_get_user_state_dir (), TRUE);

  g_spawn_sync (NULL, (char **) argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &run->out,
                &run->err, &status, &error);
  g_assert_no_error (error);
  run->status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);

  return run;
}

void
fnl_test_run_free (FnlTestRun *run)
{
  g_free (run->out);
  g_free (run->err);
  g_free (run);
}
