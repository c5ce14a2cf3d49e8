#include "config.h"

#include <glib/gi18n-lib.h>
#include <locale.h>

#include "fnl-application.h"

int
main (int argc, char **argv)
{
  g_autoptr (FnlApplication) application = NULL;

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  application = fnl_application_new ();

  return g_application_run (G_APPLICATION (application), argc, argv);
}
