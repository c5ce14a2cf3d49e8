/* --state and --within, the options that select which stack samples a command uses. */

#pragma once

#include "fnl-cli.h"
#include "samples/fnl-sample-query.h"

typedef struct
{
  char *state;
  char *within;
} FnlCliSampleOptions;

/* The entries of a GOptionEntry array that fill the FnlCliSampleOptions @values. */
#define FNL_CLI_SAMPLE_ENTRIES(values)                                                             \
  { "state",                                                                                       \
    0,                                                                                             \
    0,                                                                                             \
    G_OPTION_ARG_FILENAME,                                                                         \
    &(values).state,                                                                               \
    N_ ("Which samples: running (default), blocked or all"),                                       \
    N_ ("STATE") },                                                                                \
  {                                                                                                \
    "within", 0, 0, G_OPTION_ARG_FILENAME, &(values).within,                                       \
        N_ ("Only the samples inside this timer’s spans"), N_ ("NAME")                             \
  }

/* Fills @query from @options. Returns the array of timers that @query points into, which the caller
 * must keep alive. Fails if @session has no samples. */
GArray *fnl_cli_choose_samples (const FnlCliSampleOptions *options,
                                const FnlSession *session,
                                FnlSampleQuery *query,
                                GError **error);
