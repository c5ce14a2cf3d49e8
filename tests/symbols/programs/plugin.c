/* A library that is built twice, alike but for the name of its function WORKER. */

#include "trap.h"

void plugin_run (void (*callback) (void));

static NOT_INLINED void
WORKER (void (*callback) (void))
{
  callback ();
  KEEP_FRAME ();
}

void
plugin_run (void (*callback) (void))
{
  WORKER (callback);
  KEEP_FRAME ();
}
