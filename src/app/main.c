/* The entry point of the graphical program. */

#include "config.h"

#include "fnl-application.h"
#include "fnl-out-of-memory.h"
#include "fnl-program.h"

/* The exit status when memory runs out. fenceline-cli uses the same. */
#define EXIT_OUT_OF_MEMORY 3

int
main (int argc, char **argv)
{
  g_autoptr (FnlApplication) application = NULL;

  fnl_program_init_locale ();
  g_set_prgname ("fenceline");
  fnl_out_of_memory_watch (EXIT_OUT_OF_MEMORY);
  application = fnl_application_new ();

  return g_application_run (G_APPLICATION (application), argc, argv);
}
