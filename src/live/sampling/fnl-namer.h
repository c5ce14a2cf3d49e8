/* The namer symbolizes the sampled stacks. It has a thread of its own because the first look-up in
 * a large library can take seconds, which would stall capturing or the recording. */

#pragma once

#include "fnl-observation.h"

typedef struct _FnlNamer FnlNamer;

FnlNamer *fnl_namer_new (FnlModuleSet *modules);

/* Every FnlNamedStack from this namer must be freed first, since those point to its locations. */
void fnl_namer_free (FnlNamer *self);

/* Queues @batch to be symbolized. Takes ownership of it. */
void fnl_namer_push (FnlNamer *self, FnlObservationBatch *batch);

/* Returns the next symbolized batch, or NULL. Its raw stacks have been replaced with named ones,
 * and its stackless samples in the kernel have been given guessed stacks. */
FnlObservationBatch *fnl_namer_try_pop (FnlNamer *self);

/* Waits until all batches are named. No more may be pushed. */
void fnl_namer_finish (FnlNamer *self);
