#include "config.h"

#include "test-symbols.h"

#define THROUGH(name) TO_MAIN " > run_generated > " name " > leaf"

static FnlTestTracee *
trap_in_generated_code (void)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  FnlTestTracee *tracee = fnl_test_tracee_trap (C_PROGRAM, "generated");

  fnl_symbolizer_set_jit_folder (tracee->symbolizer, folder);

  return tracee;
}

/* Runs @script with $MAP for the map file, and $AT for the start of the generated code. */
static void
edit_map (FnlTestTracee *tracee, const char *script)
{
  g_autofree char *whole = NULL;
  guint64 return_address;

  memcpy (&return_address, tracee->copy.stack, sizeof return_address);
  whole = g_strdup_printf ("MAP=perf-%d.map AT=%lx; %s", tracee->pid, return_address - 6, script);
  run_script (whole);
}

static void
test_growing_map (void)
{
  g_autoptr (FnlTestTracee) tracee = trap_in_generated_code ();

  assert_stack (tracee, THROUGH ("[jit]"));

  edit_map (tracee, "printf 'junk\\n1000 10 other\\n%s 5 too short\\n' $AT >$MAP");
  assert_stack (tracee, THROUGH ("[jit]"));

  edit_map (tracee, "printf '%s 8 JS:*update game' $AT >>$MAP");
  assert_stack (tracee, THROUGH ("[jit]"));
  edit_map (tracee, "echo .js:1 >>$MAP");
  assert_stack (tracee, THROUGH ("JS:*update game.js:1"));

  edit_map (tracee, "head -c 200000 /dev/zero | tr '\\0' x >>$MAP; echo >>$MAP; "
                    "echo 0x$AT 0x100 newer >>$MAP");
  assert_stack (tracee, THROUGH ("newer"));

  edit_map (tracee, "echo $AT 2 overwrites the start >>$MAP");
  assert_stack (tracee, THROUGH ("[jit]"));

  edit_map (tracee, "echo $AT 8 afresh >$MAP");
  assert_stack (tracee, THROUGH ("afresh"));

  edit_map (tracee, "echo $AT 8 last >>$MAP; rm $MAP");
  assert_stack (tracee, THROUGH ("last"));
}

static void
test_refused_maps (void)
{
  g_autoptr (FnlTestTracee) tracee = trap_in_generated_code ();

  edit_map (tracee, "echo $AT 8 stale >$MAP; touch -d '1 hour ago' $MAP");
  assert_stack (tracee, THROUGH ("[jit]"));

  edit_map (tracee, "rm $MAP; echo $AT 8 linked >real; ln -s real $MAP");
  assert_stack (tracee, THROUGH ("[jit]"));

  edit_map (tracee, "rm $MAP; mkfifo $MAP");
  assert_stack (tracee, THROUGH ("[jit]"));

  /* Only root can make a file of another user. */
  edit_map (tracee, "rm $MAP; echo $AT 8 foreign >$MAP; chown $(($(id -u) + 1)) $MAP || rm $MAP");
  assert_stack (tracee, THROUGH ("[jit]"));

  edit_map (tracee, "mv real $MAP");
  assert_stack (tracee, THROUGH ("linked"));
}

void
add_jit_tests (void)
{
  g_test_add_func ("/jit/growing-map", test_growing_map);
  g_test_add_func ("/jit/refused-maps", test_refused_maps);
}
