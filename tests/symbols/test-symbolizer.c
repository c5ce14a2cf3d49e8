#include "config.h"

#include <dlfcn.h>
#include <unistd.h>

#include "test-symbols.h"

/* All locations of the tracee's stack, outermost first. */
static GPtrArray *
list_locations (FnlTestTracee *tracee)
{
  GPtrArray *all = g_ptr_array_new ();
  FnlUnwoundStack stack;

  fnl_unwinder_unwind (tracee->unwinder, tracee->space, &tracee->copy, &stack);

  for (guint i = stack.n_frames; i-- > 0;)
    {
      guint n_locations;
      const FnlNamedLocation *const *named =
          fnl_symbolizer_resolve (tracee->symbolizer, stack.frames[i], &n_locations);

      for (guint j = 0; j < n_locations; j++)
        g_ptr_array_add (all, (gpointer) &named[j]->location);
    }

  return all;
}

static void
test_lines (gconstpointer program)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (program, "chain");
  g_autoptr (GPtrArray) locations = list_locations (tracee);

  for (guint i = locations->len - 4; i < locations->len; i++)
    {
      const FnlCodeLocation *location = locations->pdata[i];
      g_autofree char *mark = g_strdup_printf ("/* in %s */", location->function);
      g_autofree char *source = NULL;
      g_auto (GStrv) lines = NULL;

      g_assert_true (g_str_has_suffix (program, location->module));
      g_assert_cmpint (location->flags & FNL_CODE_SYSTEM, ==, 0);
      g_assert_true (g_file_get_contents (location->file, &source, NULL, NULL));
      lines = g_strsplit (source, "\n", -1);
      g_assert_true (g_str_has_suffix (lines[location->line - 1], mark));
    }
}

static void
test_cpp (void)
{
  static const struct
  {
    const char *pattern;
    FnlCodeFlags flags;
  } expected[] = {
    { "main", 0 },
    { "AI::Update", 0 },
    { "std::for_each<*>", FNL_CODE_INLINED | FNL_CODE_SYSTEM },
    { "AI::Update::*::operator()", FNL_CODE_INLINED },
    { "AI::Plan", FNL_CODE_INLINED },
    { "nav::Rebuild", 0 },
    { "nav::Search", FNL_CODE_INLINED },
    { "(anonymous namespace)::Grid::Cost", FNL_CODE_INLINED },
    { "core::Clamp<int>", 0 },
  };
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (CPP_PROGRAM, NULL);
  g_autoptr (GPtrArray) locations = list_locations (tracee);

  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    {
      const FnlCodeLocation *location =
          locations->pdata[locations->len - G_N_ELEMENTS (expected) + i];

      if (!g_pattern_match_simple (expected[i].pattern, location->function))
        g_error ("%s is not %s", location->function, expected[i].pattern);
      g_assert_cmphex (location->flags, ==, expected[i].flags);
    }
}

/* llvm-addr2line is an independent reader of the same DWARF. It has an extra frame where GCC
 * describes a part of a function as inlined into that function. */
static void
test_against_llvm (void)
{
  g_autofree char *output = dup_script_output (
      "objdump -d -j .text \"$CPP\" | sed -n 's/^ *\\([0-9a-f]*\\):.*/0x\\1/p' | "
      "llvm-addr2line -a -i -e \"$CPP\" | sed 's/ (discr.*//; s,.*/,,; s/.*:[0?]$/?/' | "
      "tr '\\n' ' ' | sed 's/ 0x/\\n0x/g; s/ $//'");
  g_auto (GStrv) lines = g_strsplit (output, "\n", -1);
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  g_autoptr (FnlAddressSpace) space = fnl_test_map_file (modules, CPP_PROGRAM);
  guint n_shorter = 0;

  g_assert_cmpuint (g_strv_length (lines), >, 1000);

  for (char **line = lines; *line != NULL; line++)
    {
      g_autoptr (GString) places = g_string_new (NULL);
      char *expected;
      guint64 address = FNL_TEST_BASE + g_ascii_strtoull (*line, &expected, 16);
      guint n_locations;
      const FnlNamedLocation *const *named = fnl_symbolizer_resolve (
          symbolizer, fnl_address_space_get_code (space, address), &n_locations);

      for (guint i = n_locations; i-- > 0;)
        {
          const FnlCodeLocation *location = &named[i]->location;

          g_assert_null (strchr (location->function, '.'));
          g_assert_false (g_str_has_prefix (location->function, "_Z"));
          if (location->line == 0)
            g_string_append (places, " ?");
          else
            g_string_append_printf (places, " %s:%u", strrchr (location->file, '/') + 1,
                                    location->line);
        }

      /* The padding between functions has a line, but no function. */
      if (named[0]->location.function[0] != '[' && !g_str_equal (places->str, expected))
        {
          g_string_replace (places, " ", " *", 0);
          g_string_append_c (g_string_erase (places, 1, 1), '*');
          if (!g_pattern_match_simple (places->str, expected))
            g_error ("%s is not %s", expected, places->str);
          n_shorter++;
        }
    }

  g_assert_cmpuint (n_shorter, <, g_strv_length (lines) / 20);
}

static void
test_keys (void)
{
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  g_autoptr (FnlAddressSpace) space = fnl_test_map_file (modules, C_PROGRAM);
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) used = g_hash_table_new (NULL, NULL);

  for (guint64 address = 0x1000; address < 0x2000; address++)
    {
      guint n_locations;
      const FnlNamedLocation *const *named = fnl_symbolizer_resolve (
          symbolizer, fnl_address_space_get_code (space, FNL_TEST_BASE + address), &n_locations);
      const FnlCodeLocation *last = &named[n_locations - 1]->location;
      gpointer key = GSIZE_TO_POINTER (named[n_locations - 1]->key);
      char *text = g_strdup_printf ("%s %s %u %u", last->function,
                                    last->file != NULL ? last->file : "", last->line, last->flags);

      g_assert_cmpuint (GPOINTER_TO_SIZE (key), >=, FNL_FIRST_LOCATION_KEY);
      if (g_hash_table_contains (keys, text))
        g_assert_true (g_hash_table_lookup (keys, text) == key);
      else
        g_assert_true (g_hash_table_add (used, key));
      g_hash_table_insert (keys, text, key);
    }

  g_assert_cmpuint (g_hash_table_size (keys), >, 50);
}

static void
test_public_names (void)
{
  static const char *const names[] = {
    "read", "malloc", "free", "open", "pthread_mutex_lock", "clock_nanosleep"
  };
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  g_autoptr (FnlAddressSpace) space = fnl_address_space_new (modules, getpid ());
  void *libc = dlopen ("libc.so.6", RTLD_NOW);

  g_assert_true (fnl_address_space_read_maps (space, NULL));

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      FnlCodeId code = fnl_address_space_get_code (space, (gsize) dlsym (libc, names[i]) + 4);
      guint n_locations;
      const FnlCodeLocation *location =
          &fnl_symbolizer_resolve (symbolizer, code, &n_locations)[0]->location;

      g_assert_cmpstr (location->function, ==, names[i]);
      g_assert_cmpstr (location->module, ==, "libc.so.6");
      g_assert_cmphex (location->flags, ==, FNL_CODE_SYSTEM);
    }

  dlclose (libc);
}

/* A packaged game may be under /usr/lib too. */
static void
test_main_program_is_not_system (void)
{
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  g_autoptr (FnlAddressSpace) space = NULL;
  void *libc = dlopen ("libc.so.6", RTLD_NOW);
  const char *function = dlsym (libc, "qsort");
  const FnlCodeLocation *location;
  guint n_locations;
  FnlCodeId code;
  Dl_info info;

  g_assert_true (dladdr (function, &info));
  space = fnl_test_map_file (modules, info.dli_fname);
  code = fnl_address_space_get_code (space, FNL_TEST_BASE + (function - (char *) info.dli_fbase));
  location = &fnl_symbolizer_resolve (symbolizer, code, &n_locations)[0]->location;

  g_assert_cmpstr (location->function, ==, "qsort");
  g_assert_cmphex (location->flags, ==, 0);
  dlclose (libc);
}

static void
test_stubs (gconstpointer program)
{
  g_autofree char *quoted = g_shell_quote (program);
  g_autofree char *script = g_strdup_printf (
      "objdump -d %s | sed -n 's/^\\([0-9a-f]*\\) <\\(.*@plt\\)>:$/\\1 \\2/p'", quoted);
  g_autofree char *output = dup_script_output (script);
  g_auto (GStrv) lines = g_strsplit (g_strchomp (output), "\n", -1);
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (program, "chain");
  guint64 bias =
      tracee->copy.registers.values[FNL_REGISTER_IP] - 1 - find_symbol (program, "leaf", NULL);

  g_assert_cmpuint (g_strv_length (lines), >, 10);

  /* Functions start at multiples of 16, and a prologue may come before the trap. */
  bias &= ~(guint64) 15;

  for (char **line = lines; *line != NULL; line++)
    {
      char *name;
      FnlCodeId code =
          fnl_address_space_get_code (tracee->space, bias + g_ascii_strtoull (*line, &name, 16));
      guint n_locations;

      g_assert_cmpstr (
          fnl_symbolizer_resolve (tracee->symbolizer, code, &n_locations)[0]->location.function, ==,
          name + 1);
    }
}

typedef struct
{
  FnlSymbolizer *symbolizer;
  GAsyncQueue *codes;
} Namer;

static gpointer
name_codes (gpointer data)
{
  const Namer *namer = data;
  guint n_in_callback = 0;

  for (gpointer code; (code = g_async_queue_pop (namer->codes)) != namer;)
    {
      guint n_locations;
      const FnlNamedLocation *const *named =
          fnl_symbolizer_resolve (namer->symbolizer, GPOINTER_TO_UINT (code), &n_locations);

      n_in_callback += g_str_equal (named[0]->location.function, "compare_numbers");
    }

  return GUINT_TO_POINTER (n_in_callback);
}

static void
test_naming_on_another_thread (void)
{
  g_autoptr (FnlTestTracee) tracee =
      fnl_test_tracee_new ((const char *[]){ C_PROGRAM, "work", NULL });
  g_autoptr (GAsyncQueue) codes = g_async_queue_new ();
  Namer namer = { tracee->symbolizer, codes };
  GThread *thread = g_thread_new ("namer", name_codes, &namer);

  /* Only now are the modules opened. */
  fnl_test_tracee_run_to_trap (tracee);
  fnl_test_tracee_read_maps (tracee);

  for (int i = 0; i < 4000; i++, fnl_test_tracee_step (tracee))
    {
      FnlUnwoundStack stack;

      fnl_unwinder_unwind (tracee->unwinder, tracee->space, &tracee->copy, &stack);
      for (guint j = 0; j < stack.n_frames; j++)
        g_async_queue_push (codes, GUINT_TO_POINTER (stack.frames[j]));
    }

  g_async_queue_push (codes, &namer);
  g_assert_cmpuint (GPOINTER_TO_UINT (g_thread_join (thread)), >, 0);
}

void
add_symbolizer_tests (void)
{
  g_test_add_data_func ("/symbolizer/lines/dwarf-5", C_PROGRAM, test_lines);
  g_test_add_data_func ("/symbolizer/lines/dwarf-4", FRAMED_PROGRAM, test_lines);
  g_test_add_func ("/symbolizer/cpp", test_cpp);
  g_test_add_func ("/symbolizer/against-llvm", test_against_llvm);
  g_test_add_func ("/symbolizer/keys", test_keys);
  g_test_add_func ("/symbolizer/public-names", test_public_names);
  g_test_add_func ("/symbolizer/main-program-is-not-system", test_main_program_is_not_system);
  g_test_add_data_func ("/symbolizer/stubs/lazy", C_PROGRAM, test_stubs);
  g_test_add_data_func ("/symbolizer/stubs/with-endbr", FRAMED_PROGRAM, test_stubs);
  g_test_add_func ("/symbolizer/naming-on-another-thread", test_naming_on_another_thread);
}
