/* Each case makes the program "game" from the C program, and says what is then known of it. */

#include "config.h"

#include "test-symbols.h"

#define SPLIT "objcopy --only-keep-debug \"$C\" game.debug; "
#define LINK "objcopy -S --add-gnu-debuglink=game.debug \"$C\" game; "
#define LINK_WITHOUT_ID                                                                            \
  "objcopy -S -R .note.gnu.build-id --add-gnu-debuglink=game.debug \"$C\" game; "
#define STRIP "objcopy -S \"$C\" game; "
#define MOVE_TO_BUILD_ID                                                                           \
  "id=$(readelf -n game | sed -n 's,.*Build ID: \\(..\\),\\1/,p'); "                               \
  "mkdir -p debug/.build-id/${id%/*}; mv game.debug debug/.build-id/$id.debug; "
#define SHARE "cp \"$C\" game; cp game twin; dwz -m shared.debug -M shared.debug game twin; "

typedef enum
{
  KNOWS_STARTS,
  KNOWS_SYMBOLS,
  KNOWS_DWARF,
} Knowledge;

typedef struct
{
  const char *name;
  const char *script;
  Knowledge knowledge;
  const char *problems;
} Case;

static const Case cases[] = {
  { "stripped", STRIP, KNOWS_STARTS, "" },
  { "no-sections",
    STRIP "printf '\\0\\0\\0\\0' >zero; "
          "for at in 40 60; do dd if=zero of=game bs=1 seek=$at conv=notrunc; done",
    KNOWS_STARTS, "" },
  { "no-index", "objcopy -S -R .eh_frame_hdr \"$C\" game", KNOWS_STARTS, "" },
  { "symtab", "objcopy -g \"$C\" game", KNOWS_SYMBOLS, "" },
  { "no-aranges", "objcopy -R .debug_aranges \"$C\" game", KNOWS_DWARF, "" },
  { "compressed", "objcopy --compress-debug-sections=zlib \"$C\" game", KNOWS_DWARF, "" },
  { "link", SPLIT LINK, KNOWS_DWARF, "" },
  { "link-in-subfolder", SPLIT LINK "mkdir .debug; mv game.debug .debug", KNOWS_DWARF, "" },
  { "link-in-debug-folder", SPLIT LINK "mkdir debug; mv game.debug debug", KNOWS_DWARF, "" },
  { "link-by-crc", SPLIT LINK_WITHOUT_ID, KNOWS_DWARF, "" },
  { "link-wrong-crc", SPLIT LINK_WITHOUT_ID "echo >>game.debug", KNOWS_STARTS,
    "debug-file-mismatch" },
  { "link-other-build", SPLIT LINK "cp \"$CPP\" game.debug", KNOWS_STARTS, "debug-file-mismatch" },
  { "link-to-nothing", SPLIT LINK "rm game.debug", KNOWS_STARTS, "" },
  { "link-to-pipe", SPLIT LINK "rm game.debug; mkfifo game.debug", KNOWS_STARTS, "" },
  { "build-id", SPLIT STRIP MOVE_TO_BUILD_ID, KNOWS_DWARF, "" },
  { "build-id-other-build", "cp \"$CPP\" game.debug; " STRIP MOVE_TO_BUILD_ID, KNOWS_STARTS,
    "debug-file-mismatch" },
  { "mini",
    SPLIT "objcopy -g game.debug; xz game.debug; "
          "objcopy -S --add-section .gnu_debugdata=game.debug.xz \"$C\" game",
    KNOWS_SYMBOLS, "" },
  { "mini-damaged",
    SPLIT "xz -c game.debug | head -c 500 >cut; "
          "objcopy -S --add-section .gnu_debugdata=cut \"$C\" game",
    KNOWS_STARTS, "module-damaged" },
  { "dwz", SHARE, KNOWS_DWARF, "" },
  { "dwz-other-build", SHARE "cp \"$CPP\" shared.debug", KNOWS_SYMBOLS, "debug-info-damaged" },
  { "damaged-info",
    "yes | head -c 999 >junk; objcopy --update-section .debug_info=junk \"$C\" game", KNOWS_SYMBOLS,
    "debug-info-damaged" },
  { "damaged-abbreviations",
    "yes | head -c 999 >junk; objcopy --update-section .debug_abbrev=junk \"$C\" game",
    KNOWS_SYMBOLS, "debug-info-damaged" },
  { "damaged-lines",
    "yes | head -c 999 >junk; objcopy --update-section .debug_line=junk \"$C\" game", KNOWS_SYMBOLS,
    "debug-info-damaged" },
  { "cut-short", "head -c -3000 \"$C\" >game; chmod +x game", KNOWS_STARTS, "module-damaged" },
};

static char *
dup_expected (Knowledge knowledge)
{
  if (knowledge != KNOWS_STARTS)
    return g_strdup (knowledge == KNOWS_DWARF ? TO_MAIN CHAIN : TO_MAIN " > chain > leaf");

  return g_strdup_printf (
      "| > game+0x%lx > * > game+0x%lx > game+0x%lx > game+0x%lx",
      find_symbol (C_PROGRAM, "_start", NULL), find_symbol (C_PROGRAM, "main", NULL),
      find_symbol (C_PROGRAM, "chain", NULL), find_symbol (C_PROGRAM, "leaf", NULL));
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autofree char *game = fnl_test_dup_scratch_path ("game");
  g_autofree char *folder = fnl_test_dup_scratch_path ("debug");
  g_autofree char *expected = dup_expected (self->knowledge);
  g_autoptr (FnlTestTracee) tracee = NULL;

  run_script (self->script);
  tracee = fnl_test_tracee_trap (game, "chain");
  fnl_symbolizer_add_debug_folder (tracee->symbolizer, folder);

  assert_stack (tracee, expected);
  assert_problems (tracee->modules, self->problems);
}

/* Code that follows an exported function does not get its name. */
static void
test_symbol_sizes (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("lib.so");
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  g_autoptr (FnlAddressSpace) space = NULL;
  guint64 exported_size;
  guint64 hidden_size;
  guint64 exported = find_symbol (FIRST_PLUGIN, "plugin_run", &exported_size);
  guint64 hidden = find_symbol (FIRST_PLUGIN, "first_worker", &hidden_size);
  g_autofree char *hidden_name = g_strdup_printf ("lib.so+0x%lx", hidden);

  run_script ("objcopy -S \"$FIRST\" lib.so");
  space = fnl_test_map_file (modules, path);

  for (guint64 address = hidden - 32; address < exported + exported_size + 32; address++)
    {
      guint n_locations;
      const FnlNamedLocation *const *named = fnl_symbolizer_resolve (
          symbolizer, fnl_address_space_get_code (space, FNL_TEST_BASE + address), &n_locations);

      g_assert_cmpstr (named[0]->location.function, ==,
                       address - exported < exported_size ? "plugin_run"
                       : address - hidden < hidden_size   ? hidden_name
                                                          : "[lib.so]");
    }
}

void
add_debug_file_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/debug-files/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }

  g_test_add_func ("/debug-files/symbol-sizes", test_symbol_sizes);
}
