#include "config.h"

#include <sys/wait.h>
#include <unistd.h>

#include "test-symbols.h"

#define PAGE 4096

static const FnlCodeLocation *
locate (FnlSymbolizer *symbolizer, FnlCodeId code)
{
  guint n_locations;

  return &fnl_symbolizer_resolve (symbolizer, code, &n_locations)[0]->location;
}

static void
test_reloaded_plugin (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_new (
      (const char *[]){ C_PROGRAM, "plugins", FIRST_PLUGIN, SECOND_PLUGIN, NULL });
  FnlUnwoundStack first;

  fnl_test_tracee_read_maps (tracee);
  fnl_test_tracee_run_to_trap (tracee);
  fnl_unwinder_unwind (tracee->unwinder, tracee->space, &tracee->copy, &first);
  g_assert_true (first.met_unknown_address);

  fnl_test_tracee_read_maps (tracee);
  fnl_unwinder_unwind (tracee->unwinder, tracee->space, &tracee->copy, &first);
  g_assert_false (first.met_unknown_address);

  fnl_test_tracee_run_to_trap (tracee);
  fnl_test_tracee_read_maps (tracee);
  assert_stack (tracee, TO_MAIN " > run_plugins > plugin_run > second_worker > leaf");

  /* The earlier stack is named only now that its library is gone. */
  g_assert_cmpstr (locate (tracee->symbolizer, first.frames[1])->function, ==, "first_worker");
}

static void
test_fork_and_exec (void)
{
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  g_autoptr (FnlAddressSpace) parent = fnl_test_map_file (modules, FIRST_PLUGIN);
  g_autoptr (FnlAddressSpace) child = fnl_address_space_fork (parent, getpid ());
  guint64 address = FNL_TEST_BASE + find_symbol (FIRST_PLUGIN, "first_worker", NULL);
  FnlCodeId code = fnl_address_space_get_code (parent, address);

  g_assert_cmpuint (fnl_address_space_get_code (child, address), ==, code);

  fnl_address_space_add (child, &(FnlMapping){ FNL_TEST_BASE, FNL_TEST_BASE, 0, SECOND_PLUGIN });
  g_assert_cmpstr (locate (symbolizer, fnl_address_space_get_code (child, address))->function, ==,
                   "second_worker");

  fnl_address_space_clear (child);
  g_assert_cmpuint (fnl_address_space_get_code (child, address), ==, FNL_CODE_ID_UNKNOWN);
  g_assert_cmpuint (fnl_address_space_get_code (parent, address), ==, code);
  g_assert_cmpstr (locate (symbolizer, code)->function, ==, "first_worker");
}

/* Against a model that has each page's latest mapping. */
static void
test_random_mappings (void)
{
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlAddressSpace) space = fnl_address_space_new (modules, getpid ());
  g_autoptr (GRand) rand = g_rand_new_with_seed (20);
  FnlCodeId model[64] = { 0 };

  for (int round = 0; round < 400; round++)
    {
      g_autofree char *name = g_strdup_printf ("%d.so", round);
      g_autofree char *path = fnl_test_dup_scratch_path (name);
      guint first = g_rand_int_range (rand, 0, G_N_ELEMENTS (model));
      guint count = g_rand_int_range (rand, 0, MIN (12, G_N_ELEMENTS (model) - first) + 1);

      fnl_address_space_add (space, &(FnlMapping){ first * PAGE, count * PAGE, 0, path });

      for (guint page = 0; page < G_N_ELEMENTS (model); page++)
        {
          FnlCodeId code = fnl_address_space_get_code (space, page * PAGE);

          g_assert_cmpint (code != model[page], ==, page >= first && page < first + count);
          g_assert_cmpint (fnl_address_space_contains (space, page * PAGE + PAGE - 1), ==,
                           code != FNL_CODE_ID_UNKNOWN);
          model[page] = code;
        }
    }
}

static void
test_build_id (void)
{
  g_autofree char *hex = dup_script_output ("readelf -n \"$FIRST\" | sed -n 's/.*Build ID: //p'");
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  g_autoptr (FnlAddressSpace) space = fnl_address_space_new (modules, getpid ());
  guint64 address = FNL_TEST_BASE + find_symbol (FIRST_PLUGIN, "first_worker", NULL);
  FnlMapping mapping = { FNL_TEST_BASE, FNL_TEST_BASE, 0, FIRST_PLUGIN };

  for (const char *at = hex; g_ascii_isxdigit (*at); at += 2)
    mapping.build_id[mapping.build_id_size++] =
        g_ascii_xdigit_value (at[0]) << 4 | g_ascii_xdigit_value (at[1]);

  fnl_address_space_add (space, &mapping);
  g_assert_cmpstr (locate (symbolizer, fnl_address_space_get_code (space, address))->function, ==,
                   "first_worker");
  assert_problems (modules, "");

  mapping.path = SECOND_PLUGIN;
  fnl_address_space_add (space, &mapping);
  g_assert_cmpstr (locate (symbolizer, fnl_address_space_get_code (space, address))->function, ==,
                   "[second-plugin.so]");
  assert_problems (modules, "module-replaced");
}

static void
test_ended_process (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "chain");
  g_autoptr (GError) error = NULL;
  siginfo_t info;

  kill (tracee->pid, SIGKILL);
  g_assert_no_errno (waitid (P_PID, tracee->pid, &info, WEXITED | WNOWAIT));

  g_assert_false (fnl_address_space_read_maps (tracee->space, &error));
  g_assert_nonnull (error);
  assert_stack (tracee, TO_MAIN CHAIN);
}

void
add_address_space_tests (void)
{
  g_test_add_func ("/address-space/reloaded-plugin", test_reloaded_plugin);
  g_test_add_func ("/address-space/fork-and-exec", test_fork_and_exec);
  g_test_add_func ("/address-space/random-mappings", test_random_mappings);
  g_test_add_func ("/address-space/build-id", test_build_id);
  g_test_add_func ("/address-space/ended-process", test_ended_process);
}
