#include "config.h"

#include "scenario.h"

#include <string.h>

#define ENTRY(name) { #name, scenario_##name },

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*func) (const Stage *stage);
  } scenarios[] = { SCENARIOS (ENTRY) };

  for (size_t i = 0; argc == 2 && i < DEMO_COUNT (scenarios); i++)
    if (strcmp (argv[1], scenarios[i].name) == 0)
      {
        Stage stage = stage_create (demo_gpu_new (false));

        scenarios[i].func (&stage);
        stage_destroy (&stage);
        demo_gpu_free (stage.gpu);
        return 0;
      }

  demo_fail (DEMO_EXIT_USAGE, "Name one scenario");
}
