/* Loads a trace and exits, so that the time and memory of a whole process can be measured. */

#include "config.h"

#include "fnl-load.h"

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlSession) session = fnl_load (argc > 1 ? argv[1] : "-", NULL, NULL, NULL, &error);

  if (session == NULL)
    g_printerr ("%s\n", error->message);

  return session != NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
