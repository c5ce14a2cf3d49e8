/* What the fuzzer feeds. The ordinary suite replays the kept inputs through the same targets. */

#pragma once

#include "fnl-session.h"
#include "fnl-table.h"

G_BEGIN_DECLS

typedef struct
{
  const char *target;
  const guint8 *data;
  gsize size;
  const char *scratch;  /* a folder */
  gboolean is_thorough; /* otherwise only some of the sessions are used */
} FnlFuzzInput;

/* The id of each format, and then the other ways in. Free the array alone. */
const char **fnl_fuzz_list_targets (void);

/* Aborts on a fault. Returns whether the input was accepted. */
gboolean fnl_fuzz_run (const FnlFuzzInput *input);

gboolean fnl_fuzz_game_socket (const FnlFuzzInput *input);
gboolean fnl_fuzz_unwinder (const FnlFuzzInput *input);

/* Analyses, exports and paints @session. */
void fnl_fuzz_use_session (FnlSession *session, const char *scratch);

/* Reads every cell of @table, which may be NULL, and drops it. */
void fnl_fuzz_use_table (FnlTable *table);

G_END_DECLS
