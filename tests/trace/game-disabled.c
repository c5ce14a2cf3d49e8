/* Is linked without the library, together with every call of the API. */

#include "game.h"

int
main (void)
{
  int n_evaluated = 0;

  FNL_TRACE_SCOPE_NAMED (n_evaluated++ ? "a" : "b");
  fnl_trace_counter_set (0, n_evaluated++);
  fnl_trace_flush ();
  game_record_memory ();

  return fnl_trace_init (NULL) + fnl_trace_is_on (FNL_TRACE_KIND_ANY) + fnl_trace_listen_port ()
         + n_evaluated;
}
