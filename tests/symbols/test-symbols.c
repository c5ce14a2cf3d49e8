#include "config.h"

#include "test-symbols.h"

char *
dup_script_output (const char *script)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  g_autofree char *whole =
      g_strconcat ("cd \"$0\"; C=$1 CPP=$2 FIRST=$3 SECOND=$4; ", script, NULL);
  g_autoptr (FnlTestRun) run = fnl_test_run ((const char *[]){
      "/bin/sh", "-ec", whole, folder, C_PROGRAM, CPP_PROGRAM, FIRST_PLUGIN, SECOND_PLUGIN, NULL });

  if (run->status != 0)
    g_error ("%s: %s", script, run->err);

  return g_steal_pointer (&run->out);
}

void
run_script (const char *script)
{
  g_free (dup_script_output (script));
}

guint64
find_symbol (const char *path, const char *name, guint64 *size)
{
  g_autofree char *quoted = g_shell_quote (path);
  g_autofree char *script = g_strdup_printf ("nm -S %s | grep ' %s$'", quoted, name);
  g_autofree char *line = dup_script_output (script);
  char *rest;
  guint64 address = g_ascii_strtoull (line, &rest, 16);

  if (size != NULL)
    *size = g_ascii_strtoull (rest, NULL, 16);

  return address;
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  add_address_space_tests ();
  add_damage_tests ();
  add_debug_file_tests ();
  add_function_name_tests ();
  add_jit_tests ();
  add_symbolizer_tests ();
  add_unwinder_tests ();

  return g_test_run ();
}
