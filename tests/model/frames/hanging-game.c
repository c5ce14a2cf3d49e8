/* Usage: hanging-game STYLE ENDING. Makes some short frames in one of the ways that the library
 * has, and then ends well or badly. */

#include <fenceline/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define N_FRAMES 30
#define LONG_WHILE_US 400000

static const char *style;
static int64_t frame_start;

static bool
is (const char *text, const char *other)
{
  return strcmp (text, other) == 0;
}

static void
begin_frame (void)
{
  frame_start = fnl_trace_now ();
  if (is (style, "pairs") || is (style, "begins"))
    fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
  else if (is (style, "announced"))
    fnl_trace_frame_announce (FNL_TRACE_FRAME_GAME, frame_start);
}

static void
end_frame (void)
{
  if (is (style, "pairs"))
    fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
  else if (!is (style, "begins"))
    fnl_trace_frame_at (FNL_TRACE_FRAME_GAME, frame_start, fnl_trace_now ());
}

static void
play (void)
{
  for (int i = 0; i < N_FRAMES; i++)
    {
      begin_frame ();
      fnl_trace_begin_named ("Update", 0);
      usleep (1000);
      fnl_trace_end ();
      end_frame ();
    }
}

/* Until its input is closed. */
static void
stand_still (void)
{
  puts ("still");
  fflush (stdout);
  while (getchar () != EOF)
    ;
}

int
main (int argc, char **argv)
{
  const char *ending = argv[2];

  style = argv[1];
  fnl_trace_init (&(FnlTraceOptions){ .name = "Hanging Game" });
  fnl_trace_begin_named ("main", 0);
  play ();

  if (is (ending, "clean-up"))
    {
      fnl_trace_begin_named ("Unload", 0);
      usleep (LONG_WHILE_US);
      fnl_trace_end ();
    }
  else if (is (ending, "slow-exit"))
    stand_still ();
  else if (is (ending, "menu"))
    {
      fnl_trace_begin_named ("Menu", 0);
      stand_still ();
    }
  else if (is (ending, "stuck"))
    {
      begin_frame ();
      stand_still ();
      end_frame ();
      play ();
    }
  else
    {
      begin_frame ();
      fnl_trace_begin_named ("Deadlock", 0);
      if (is (ending, "exit-in-scope"))
        usleep (LONG_WHILE_US);
      else
        stand_still ();
    }

  return EXIT_SUCCESS;
}
