#include "config.h"

#include "demo-options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW_FPS 60
#define MIN_SIZE 16
#define MAX_SIZE 4096

const char *const demo_plant_names[] = {
  [DEMO_PLANT_NONE] = "none",
  [DEMO_PLANT_SLOW_TASK] = "slow-task",
  [DEMO_PLANT_HEAVY_PASS] = "heavy-pass",
  [DEMO_PLANT_LATE_SUBMIT] = "late-submit",
  [DEMO_PLANT_FENCE_STALL] = "fence-stall",
  [DEMO_PLANT_FRAME_CAP] = "frame-cap",
};

static const struct option known_options[] = {
  { "fps", required_argument, NULL, 'r' },         { "frames", required_argument, NULL, 'n' },
  { "headless", no_argument, NULL, 'o' },          { "help", no_argument, NULL, 'h' },
  { "hitch-every", required_argument, NULL, 'i' }, { "no-gpu-trace", no_argument, NULL, 'g' },
  { "plant", required_argument, NULL, 'p' },       { "plant-every", required_argument, NULL, 'e' },
  { "plant-ms", required_argument, NULL, 'm' },    { "screenshot", required_argument, NULL, 'c' },
  { "size", required_argument, NULL, 's' },        { "version", no_argument, NULL, 'v' },
  { "workers", required_argument, NULL, 'w' },     { NULL },
};

static void
print_help (void)
{
  fputs (_ ("Usage: fenceline-demo [OPTION…]\n"
            "A small Vulkan game for Fenceline to attach to.\n"
            "\n"
            "  --headless         Draw without a window\n"
            "  --frames N         Stop after N frames\n"
            "  --size WxH         Size of the picture (1280x720; 640x360 on a software driver)\n"
            "  --fps N            Draw at most N frames a second (60; headless 0, for no limit)\n"
            "  --workers N        Number of worker threads (3)\n"
            "  --hitch-every N    Replant the meadow every N frames (200; 0 for never)\n"
            "  --no-gpu-trace     Report no GPU work, fences or memory\n"
            "  --plant CAUSE      Slow frames down: slow-task, heavy-pass, late-submit,\n"
            "                     fence-stall or frame-cap\n"
            "  --plant-every N    Plant it in every Nth frame (10); a frame cap holds for all\n"
            "  --plant-ms N       Make it last N milliseconds (200)\n"
            "  --screenshot FILE  With --headless, save the last frame as a PPM picture\n"
            "  --help, --version\n"),
         stdout);
}

static uint32_t
parse_number (const char *option, const char *text, uint32_t least, uint32_t most)
{
  char *end;
  unsigned long long value = strtoull (text, &end, 10);

  if (!isdigit ((unsigned char) *text) || *end != '\0' || value < least || value > most)
    demo_fail (DEMO_EXIT_USAGE, _ ("--%s needs a number from %u to %u, not “%s”"), option, least,
               most, text);

  return value;
}

static void
parse_size (DemoOptions *options, const char *text)
{
  const char *cross = strchr (text, 'x');
  char width[16];

  if (cross == NULL || cross - text >= (ptrdiff_t) sizeof width)
    demo_fail (DEMO_EXIT_USAGE, _ ("--size needs a size such as 640x360, not “%s”"), text);

  snprintf (width, sizeof width, "%.*s", (int) (cross - text), text);
  options->width = parse_number ("size", width, MIN_SIZE, MAX_SIZE);
  options->height = parse_number ("size", cross + 1, MIN_SIZE, MAX_SIZE);
}

static DemoPlant
parse_plant (const char *text)
{
  for (DemoPlant plant = 0; plant < DEMO_COUNT (demo_plant_names); plant++)
    if (strcmp (text, demo_plant_names[plant]) == 0)
      return plant;

  demo_fail (DEMO_EXIT_USAGE, _ ("“%s” is not a cause that can be planted; see --help"), text);
}

static void
apply_option (DemoOptions *options, const struct option *option, const char *value)
{
  uint32_t fps;

  switch (option->val)
    {
    case 'c':
      options->screenshot = value;
      break;
    case 'e':
      options->plant_every = parse_number (option->name, value, 1, UINT32_MAX);
      break;
    case 'g':
      options->report_gpu = false;
      break;
    case 'h':
      print_help ();
      exit (EXIT_SUCCESS);
    case 'i':
      options->hitch_every = parse_number (option->name, value, 0, UINT32_MAX);
      break;
    case 'm':
      options->plant_length = parse_number (option->name, value, 1, 2000) * DEMO_MILLISECOND;
      break;
    case 'n':
      options->frames = parse_number (option->name, value, 1, UINT32_MAX);
      break;
    case 'o':
      options->headless = true;
      break;
    case 'p':
      options->plant = parse_plant (value);
      break;
    case 'r':
      fps = parse_number (option->name, value, 0, 10000);
      options->frame_period = fps > 0 ? DEMO_SECOND / fps : 0;
      break;
    case 's':
      parse_size (options, value);
      break;
    case 'v':
      puts ("fenceline-demo " PACKAGE_VERSION);
      exit (EXIT_SUCCESS);
    case 'w':
      options->workers = parse_number (option->name, value, 1, DEMO_MAX_WORKERS);
      break;
    }
}

DemoOptions
demo_options_parse (int argc, char **argv)
{
  DemoOptions options = {
    .report_gpu = true,
    .workers = 3,
    .frame_period = -1,
    .hitch_every = 200,
    .plant_every = 10,
    .plant_length = 200 * DEMO_MILLISECOND,
  };
  int found, index;

  while ((found = getopt_long (argc, argv, "", known_options, &index)) != -1)
    {
      if (found == '?')
        demo_fail (DEMO_EXIT_USAGE, _ ("See --help for the options"));
      apply_option (&options, &known_options[index], optarg);
    }

  if (optind < argc)
    demo_fail (DEMO_EXIT_USAGE, _ ("Unexpected argument “%s”"), argv[optind]);
  if (options.screenshot != NULL && !options.headless)
    demo_fail (DEMO_EXIT_USAGE, _ ("--screenshot needs --headless"));

  if (options.plant == DEMO_PLANT_FRAME_CAP)
    options.frame_period = options.plant_length;
  else if (options.frame_period < 0)
    options.frame_period = options.headless ? 0 : DEMO_SECOND / WINDOW_FPS;

  return options;
}

int64_t
demo_options_get_delay (const DemoOptions *options, DemoPlant plant, uint64_t frame)
{
  return options->plant == plant && frame % options->plant_every == 0 ? options->plant_length : 0;
}
