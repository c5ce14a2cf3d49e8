/* The least of a game, which build-aux/check-install builds against the library. */

#include <fenceline/trace.h>

int
main (void)
{
  fnl_trace_init (&(FnlTraceOptions){ .name = "Game" });

  for (int i = 0; i < 3; i++)
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
      FNL_TRACE_SCOPE ("Update");
    }

  return 0;
}
