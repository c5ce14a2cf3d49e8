#include <fenceline/trace.h>

#include <stdexcept>

static void
fail ()
{
  FNL_TRACE_FUNCTION ();
  throw std::runtime_error ("expected");
}

int
main ()
{
  fnl_trace_init (nullptr);
  try
    {
      fail ();
    }
  catch (const std::exception &)
    {
      FNL_TRACE_SCOPE ("Caught");
    }
}
