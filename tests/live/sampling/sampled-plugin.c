/* Built twice, with the same layout and another name for its work. */

#include "sampled-program.h"

void run_plugin (void);

static KEPT void
WORK (void)
{
  COMPUTE_FOR (100);
}

KEPT void
run_plugin (void)
{
  WORK ();
}
