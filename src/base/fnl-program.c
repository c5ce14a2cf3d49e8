#include "config.h"

#include "fnl-program.h"

#include <libintl.h>
#include <locale.h>

char *
fnl_program_find_file (const char *built, const char *installed)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *in_tree = g_build_filename ("..", built, NULL);
  const char *places[] = { installed, in_tree };

  /* Search relative to the executable, which is either in PREFIX/bin or two levels deep in a build
   * tree, as in src/app. */
  for (guint i = 0; program != NULL && i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *relative = g_build_filename ("..", "..", places[i], NULL);
      g_autofree char *path = g_canonicalize_filename (relative, program);

      if (g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }

  return NULL;
}

void
fnl_program_init_locale (void)
{
  g_autofree char *translations = fnl_program_find_file ("po", "share/locale");

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, translations ?: LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
