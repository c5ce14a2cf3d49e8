#include "config.h"

#include "fnl-test-sampling.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fnl-test-vulkan.h"

#define NOBODY 65534

static void
require (gboolean succeeded)
{
  if (!succeeded)
    _exit (126);
}

/* A build tree in root's home is closed to others. The user then keeps the right to pass the
 * permissions of files, which gives no right over perf events or processes. */
static void
become_nobody (void)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
  struct __user_cap_data_struct rights[2] = { { 1 << CAP_DAC_OVERRIDE, 1 << CAP_DAC_OVERRIDE,
                                                1 << CAP_DAC_OVERRIDE } };
  gboolean is_reachable;

  require (setgroups (0, NULL) == 0 && setgid (NOBODY) == 0 && setresuid (NOBODY, 0, 0) == 0);
  is_reachable = access (CLI_PATH, R_OK | X_OK) == 0;

  require (is_reachable || prctl (PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0);
  require (setuid (NOBODY) == 0);
  require (is_reachable
           || (syscall (SYS_capset, &header, rights) == 0
               && prctl (PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0) == 0));
}

static void
refuse_perf (void)
{
  struct sock_filter filter[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  require (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
           && prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                     &(struct sock_fprog){ G_N_ELEMENTS (filter), filter })
                  == 0);
}

static void
set_child_up (gpointer perf)
{
  if (geteuid () == 0)
    become_nobody ();
  if (GPOINTER_TO_INT (perf) == FNL_TEST_PERF_REFUSED)
    refuse_perf ();
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

gboolean
fnl_test_sampling_has_perf (FnlTestPerf perf)
{
  struct perf_event_attr attributes = { .type = PERF_TYPE_SOFTWARE,
                                        .size = sizeof attributes,
                                        .config = PERF_COUNT_SW_TASK_CLOCK,
                                        .exclude_kernel = 1,
                                        .exclude_hv = 1 };
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      set_child_up (GINT_TO_POINTER (perf));
      _exit (syscall (SYS_perf_event_open, &attributes, 0, -1, -1, 0) < 0);
    }

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_true (WIFEXITED (status) && WEXITSTATUS (status) <= 1);
  return WEXITSTATUS (status) == 0;
}

static char *
dup_home (void)
{
  char *home = fnl_test_dup_scratch_path ("user");
  g_autofree char *temporary = g_strconcat (g_get_tmp_dir (), "/", NULL);
  g_autofree char *folder = g_strdup (home);

  g_assert_no_errno (g_mkdir_with_parents (home, 0700));
  if (geteuid () != 0)
    return home;

  /* The folders above it, up to the temporary one, are the test's own. */
  g_assert_no_errno (chown (home, NOBODY, NOBODY));
  for (*strrchr (folder, '/') = '\0'; g_str_has_prefix (folder, temporary);
       *strrchr (folder, '/') = '\0')
    g_assert_no_errno (g_chmod (folder, 0711));
  return home;
}

char *
fnl_test_sampling_dup_path (const char *name)
{
  g_autofree char *home = dup_home ();

  return g_build_filename (home, name, NULL);
}

static GSubprocessLauncher *
new_vulkan_launcher (FnlTestPerf perf)
{
  static const char *const folders[] = { "HOME",          "XDG_CACHE_HOME",  "XDG_CONFIG_HOME",
                                         "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME" };
  GSubprocessLauncher *launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  FnlTestDriver driver = fnl_test_vulkan_has_driver (FNL_TEST_DRIVER_THREE_QUEUES)
                             ? FNL_TEST_DRIVER_THREE_QUEUES
                             : FNL_TEST_DRIVER_LAVAPIPE;
  g_auto (GStrv) environment = fnl_test_vulkan_dup_environment (driver, FALSE);
  g_autofree char *home = dup_home ();

  g_subprocess_launcher_set_environ (launcher, environment);
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    g_subprocess_launcher_setenv (launcher, folders[i], home, TRUE);
  g_subprocess_launcher_set_cwd (launcher, home);
  g_subprocess_launcher_set_child_setup (launcher, set_child_up, GINT_TO_POINTER (perf), NULL);
  return launcher;
}

/* A sanitizer's runtime is preloaded for the Vulkan layer's sake, and would add threads and frames.
 */
GSubprocessLauncher *
fnl_test_sampling_new_launcher (FnlTestPerf perf)
{
  GSubprocessLauncher *launcher = new_vulkan_launcher (perf);

  g_subprocess_launcher_unsetenv (launcher, "LD_PRELOAD");
  return launcher;
}

FnlTestRun *
fnl_test_sampling_finish (GSubprocess *process)
{
  FnlTestRun *run = g_new0 (FnlTestRun, 1);
  g_autoptr (GError) error = NULL;

  g_subprocess_communicate_utf8 (process, NULL, NULL, &run->out, &run->err, &error);
  g_assert_no_error (error);
  run->status = g_subprocess_get_if_exited (process) ? g_subprocess_get_exit_status (process)
                                                     : 128 + g_subprocess_get_term_sig (process);
  return run;
}

GSubprocess *
fnl_test_sampling_start_record (FnlTestPerf perf, const char *path, const char *arguments)
{
  g_autoptr (GSubprocessLauncher) launcher = strstr (arguments, PLANTED_GAME_PATH) != NULL
                                                 ? new_vulkan_launcher (perf)
                                                 : fnl_test_sampling_new_launcher (perf);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;
  g_auto (GStrv) argv = NULL;
  GSubprocess *process;

  g_assert_true (g_shell_parse_argv (arguments, NULL, &words, NULL));
  g_strv_builder_add_many (builder, CLI_PATH, "record", "-o", path, NULL);
  g_strv_builder_addv (builder, (const char **) words);
  argv = g_strv_builder_end (builder);

  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, NULL);
  g_assert_nonnull (process);
  return process;
}

char *
fnl_test_sampling_record (FnlTestPerf perf, const char *arguments, FnlTestRun **run)
{
  static guint n_recordings;
  g_autofree char *name = g_strdup_printf ("sampled-%u.fnl", ++n_recordings);
  char *path = fnl_test_sampling_dup_path (name);
  g_autoptr (GSubprocess) process = fnl_test_sampling_start_record (perf, path, arguments);
  g_autoptr (FnlTestRun) result = fnl_test_sampling_finish (process);

  if (result->status != 0)
    g_error ("record %s ended with status %d:\n%s%s", arguments, result->status, result->out,
             result->err);

  if (run != NULL)
    *run = g_steal_pointer (&result);
  return path;
}

const char *
fnl_test_sampling_get_planted_game (void)
{
  return "'" PLANTED_GAME_PATH "'";
}

char *
fnl_test_record_planted_game (FnlTestPerf perf, const char *hitch)
{
  g_autofree char *arguments =
      g_strdup_printf ("-- %s --hitch-frame %d --hitch '%s'", FNL_TEST_PLANTED_GAME,
                       FNL_TEST_PLANTED_FRAME, hitch != NULL ? hitch : "");
  g_autoptr (FnlTestRun) run = NULL;
  char *path = fnl_test_sampling_record (perf, arguments, &run);

  if (strstr (run->err, "planted-game exited with status 0") == NULL)
    g_error ("The game failed:\n%s", run->err);
  return path;
}
