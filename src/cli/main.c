/* fenceline-cli: finds the command that the first argument names, and runs it. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <signal.h>
#include <stdio.h>

#include "commands/fnl-commands.h"
#include "fnl-out-of-memory.h"
#include "fnl-output.h"
#include "fnl-program.h"

/* The commands, in the order in which the help lists them. */
/* clang-format off */
static const FnlCommand *const commands[] = {
  &fnl_info_command,
  &fnl_stats_command,
  &fnl_tree_command,
  &fnl_functions_command,
  &fnl_instances_command,
  &fnl_locks_command,
  &fnl_source_command,
  &fnl_frames_command,
  &fnl_explain_command,
  &fnl_limiter_command,
  &fnl_compare_command,
  &fnl_check_command,
  &fnl_render_command,
  &fnl_csv_command,
  &fnl_tasks_command,
  &fnl_gpu_command,
  &fnl_passes_command,
  &fnl_gpu_memory_command,
  &fnl_notes_command,
  &fnl_finding_command,
  &fnl_record_command,
  &fnl_convert_command,
  &fnl_cache_command,
};
/* clang-format on */

static char *
dup_help (void)
{
  GString *help = g_string_new (NULL);

  g_string_append_printf (help, _ ("Usage: %s COMMAND [OPTION…]"), g_get_prgname ());
  g_string_append (help, "\n\n");

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (help, "  %-9s %s\n", commands[i]->name, _ (commands[i]->summary));

  g_string_append_c (help, '\n');
  g_string_append_printf (help, _ ("“%s COMMAND --help” lists a command’s options."),
                          g_get_prgname ());
  g_string_append_c (help, '\n');

  return g_string_free (help, FALSE);
}

static FnlExitStatus
print (const char *text)
{
  g_autoptr (GError) error = NULL;

  if (fnl_output_save ("-", text, strlen (text), &error))
    return FNL_EXIT_DONE;

  fnl_cli_warn ("%s", error->message);

  return FNL_EXIT_IO;
}

static void
do_nothing (int signal_number)
{
}

int
main (int argc, char **argv)
{
  /* Catch SIGPIPE and SIGXFSZ, so that a write fails with an error instead of killing the process.
   * Unlike SIG_IGN, a handler is not inherited by a launched game. */
  struct sigaction carry_on = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };
  g_autofree char *help = NULL;

  sigaction (SIGPIPE, &carry_on, NULL);
  sigaction (SIGXFSZ, &carry_on, NULL);

  fnl_program_init_locale ();
  g_set_prgname ("fenceline-cli");
  fnl_out_of_memory_watch (FNL_EXIT_IO);

  for (gsize i = 0; argc > 1 && i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], commands[i]->name))
      return fnl_cli_run (commands[i], argv + 1);

  help = dup_help ();

  if (argc > 1 && g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[1]))
    return print (help);

  if (argc > 1 && g_str_equal (argv[1], "--version"))
    return print ("fenceline-cli " PACKAGE_VERSION "\n");

  if (argc > 1)
    fnl_cli_warn (_ ("There is no command “%s”"), argv[1]);

  fputs (help, stderr);

  return FNL_EXIT_USAGE;
}
