/* Libraries that are gone, replaced or corrupt. */

#include "config.h"

#include "modules/fnl-frame-table.h"
#include "test-symbols.h"

#define NAMED TO_MAIN " > run_plugins > plugin_run > first_worker > leaf"
#define CUT "... > [lib.so] > leaf"

typedef enum
{
  BEFORE_OPENING,
  BEFORE_UNWINDING,
  BEFORE_NAMING,
  AFTER_NAMING,
} Moment;

typedef struct
{
  const char *name;
  Moment moment;
  const char *script;
  const char *stack;
  const char *problems;
} Case;

static const Case cases[] = {
  { "deleted-early", BEFORE_OPENING, "rm lib.so", CUT, "module-missing" },
  { "replaced-early", BEFORE_OPENING, "cp \"$SECOND\" new; mv new lib.so", CUT, "module-replaced" },
  { "replaced-by-pipe", BEFORE_OPENING, "rm lib.so; mkfifo lib.so", CUT, "module-missing" },
  { "not-elf", BEFORE_OPENING, "echo junk >lib.so", CUT, "module-damaged" },
  { "windows", BEFORE_OPENING, "printf 'MZ%58s@\\0\\0\\0PE\\0\\0' '' >lib.so", CUT,
    "module-for-windows" },
  { "almost-windows", BEFORE_OPENING, "printf 'MZ%58s@\\0\\0\\0junk' '' >lib.so", CUT,
    "module-damaged" },
  { "damaged-rules", BEFORE_OPENING,
    "set -- $(objdump -h lib.so | grep '\\.eh_frame '); yes | head -c $((0x$3)) | "
    "dd of=lib.so bs=1 seek=$((0x$6)) conv=notrunc",
    "... > first_worker > leaf", "module-damaged" },
  /* The second rule of the table's one CIE becomes "register 2097151 is undefined". */
  { "huge-register", BEFORE_OPENING,
    "set -- $(objdump -h lib.so | grep '\\.eh_frame '); printf '\\7\\377\\377\\177' | "
    "dd of=lib.so bs=1 seek=$((0x$6 + 20)) conv=notrunc",
    "... > first_worker > leaf", "module-damaged" },
  { "deleted-late", BEFORE_UNWINDING, "rm lib.so", NAMED, "" },
  { "replaced-late", BEFORE_UNWINDING, "cp \"$SECOND\" new; mv new lib.so", NAMED, "" },
  { "touched", BEFORE_UNWINDING, "touch -d yesterday lib.so", NAMED, "" },
  { "overwritten", BEFORE_UNWINDING, "cat \"$SECOND\" >lib.so", CUT, "module-replaced" },
  { "emptied", BEFORE_UNWINDING, ": >lib.so", CUT, "module-replaced" },
  { "overwritten-before-naming", BEFORE_NAMING, "cat \"$SECOND\" >lib.so",
    TO_MAIN " > run_plugins > [lib.so] > [lib.so] > leaf", "module-replaced" },
  { "emptied-after-naming", AFTER_NAMING, ": >lib.so", NAMED, "" },
};

static void
reach (const Case *self, Moment moment)
{
  if (self->moment == moment)
    run_script (self->script);
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autofree char *library = fnl_test_dup_scratch_path ("lib.so");
  g_autoptr (FnlTestTracee) tracee = NULL;
  FnlUnwoundStack stack;
  guint n_locations;

  run_script ("cp \"$FIRST\" lib.so");
  tracee = fnl_test_tracee_new ((const char *[]){ C_PROGRAM, "plugins", library, NULL });
  fnl_test_tracee_run_to_trap (tracee);

  reach (self, BEFORE_OPENING);
  fnl_test_tracee_read_maps (tracee);
  assert_problems (tracee->modules, "");

  reach (self, BEFORE_UNWINDING);
  fnl_unwinder_unwind (tracee->unwinder, tracee->space, &tracee->copy, &stack);
  reach (self, BEFORE_NAMING);
  fnl_symbolizer_resolve (tracee->symbolizer, stack.frames[1], &n_locations);
  reach (self, AFTER_NAMING);

  assert_stack (tracee, self->stack);
  assert_problems (tracee->modules, self->problems);
}

static void
test_deleted_program (void)
{
  g_autofree char *game = fnl_test_dup_scratch_path ("game");
  g_autoptr (FnlTestTracee) tracee = NULL;

  run_script ("cp \"$C\" game");
  tracee = fnl_test_tracee_new ((const char *[]){ game, "chain", NULL });
  fnl_test_tracee_run_to_trap (tracee);
  run_script ("rm game; cp \"$CPP\" game");
  fnl_test_tracee_read_maps (tracee);

  assert_stack (tracee, TO_MAIN CHAIN);
  assert_problems (tracee->modules, "");
}

/* A library that is copied over the old one keeps its inode. */
static void
test_reloaded_in_place (void)
{
  g_autofree char *library = fnl_test_dup_scratch_path ("lib.so");
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  guint64 address = FNL_TEST_BASE + find_symbol (FIRST_PLUGIN, "first_worker", NULL);

  for (int i = 0; i < 2; i++)
    {
      g_autoptr (FnlAddressSpace) space = NULL;
      guint n_locations;
      FnlCodeId code;

      run_script (i == 0 ? "cat \"$FIRST\" >lib.so" : "cat \"$SECOND\" >lib.so");
      space = fnl_test_map_file (modules, library);
      code = fnl_address_space_get_code (space, address);
      g_assert_cmpstr (
          fnl_symbolizer_resolve (symbolizer, code, &n_locations)[0]->location.function, ==,
          i == 0 ? "first_worker" : "second_worker");
    }
}

/* Overwrites four bytes at @offset of the first FDE of the C++ program with @bytes, in printf's
 * notation. Only that FDE's function may lose its rules. */
static void
assert_only_first_entry_is_lost (guint offset, const char *bytes)
{
  g_autofree char *script = g_strdup_printf (
      "cp \"$CPP\" game; set -- $(objdump -h game | grep '\\.eh_frame '); "
      "fde=$(readelf -wf game | awk '/ FDE / { print $1; exit }'); "
      "printf '%s' | dd of=game bs=1 seek=$((0x$6 + 0x$fde + %u)) conv=notrunc status=none; "
      "readelf -wf \"$CPP\" | sed -n 's/.* FDE .*pc=\\([0-9a-f]*\\).*/\\1/p'",
      bytes, offset);
  g_autofree char *output = dup_script_output (script);
  g_auto (GStrv) starts = g_strsplit (g_strstrip (output), "\n", -1);
  g_autofree char *path = fnl_test_dup_scratch_path ("game");
  g_autoptr (FnlElfFile) file = fnl_elf_file_open (path);
  FnlFrameTable *table = fnl_frame_table_new (file);

  g_assert_cmpuint (g_strv_length (starts), >, 5);
  for (guint i = 0; starts[i] != NULL; i++)
    {
      guint64 start = g_ascii_strtoull (starts[i], NULL, 16);
      gboolean is_damaged;
      g_autoptr (Dwarf_Frame) frame = fnl_frame_table_dup_frame (table, start, &is_damaged);

      g_assert_cmpint (is_damaged, ==, i == 0);
      g_assert_cmpint (frame == NULL, ==, i == 0);
    }

  fnl_frame_table_free (table);
}

static void
test_overlong_function (void)
{
  assert_only_first_entry_is_lost (12, "\\0\\0\\1\\0");
}

/* A length of 0 ends the section, so later entries can be found only through its index. */
static void
test_entries_by_index (void)
{
  assert_only_first_entry_is_lost (0, "\\0\\0\\0\\0");
}

/* Whatever happens to the DWARF, a function keeps its symbol's name. */
static void
test_random_dwarf (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("game");
  g_autofree char *extent =
      dup_script_output ("objdump -h \"$C\" | awk '/\\.debug_/ { if (!s) s = $6; e = $6 } "
                         "END { print s, e }'");
  g_autoptr (GRand) rand = g_rand_new_with_seed (20);
  g_autofree char *original = NULL;
  char *rest;
  guint64 start = g_ascii_strtoull (extent, &rest, 16);
  guint64 end = g_ascii_strtoull (rest, NULL, 16);
  guint64 chain_size;
  guint64 chain = find_symbol (C_PROGRAM, "chain", &chain_size);
  guint n_noticed = 0;
  gsize size;

  g_assert_true (g_file_get_contents (C_PROGRAM, &original, &size, NULL));

  for (int round = 0; round < 300; round++)
    {
      g_autofree char *bytes = g_memdup2 (original, size);
      g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
      g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
      g_autoptr (FnlAddressSpace) space = NULL;
      g_autofree char *problems = NULL;

      for (int i = 0; i < 1 + round % 20; i++)
        bytes[g_rand_int_range (rand, start, end)] = g_rand_int (rand);
      g_assert_true (
          g_file_set_contents_full (path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
      space = fnl_test_map_file (modules, path);

      for (guint64 address = chain; address < chain + chain_size; address++)
        {
          FnlCodeId code = fnl_address_space_get_code (space, FNL_TEST_BASE + address);
          guint n_locations;

          g_assert_cmpstr (
              fnl_symbolizer_resolve (symbolizer, code, &n_locations)[0]->location.function, ==,
              "chain");
        }

      problems = fnl_test_take_problem_codes (modules);
      n_noticed += g_str_equal (problems, "debug-info-damaged");
    }

  g_assert_cmpuint (n_noticed, >, 30);
}

void
add_damage_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/damage/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }

  g_test_add_func ("/damage/deleted-program", test_deleted_program);
  g_test_add_func ("/damage/reloaded-in-place", test_reloaded_in_place);
  g_test_add_func ("/damage/overlong-function", test_overlong_function);
  g_test_add_func ("/damage/entries-by-index", test_entries_by_index);
  g_test_add_func ("/damage/random-dwarf", test_random_dwarf);
}
