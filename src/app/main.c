#include "config.h"

#include "fnl-application.h"
#include "fnl-program.h"

int
main (int argc, char **argv)
{
  g_autoptr (FnlApplication) application = NULL;

  fnl_program_init_locale ();
  application = fnl_application_new ();

  return g_application_run (G_APPLICATION (application), argc, argv);
}
