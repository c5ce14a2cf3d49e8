/* A thread that names the frames of observations. It is apart from capturing and from the recording
 * because the first name in a large library can take seconds. */

#pragma once

#include "fnl-observation.h"

typedef struct _FnlNamer FnlNamer;

FnlNamer *fnl_namer_new (FnlModuleSet *modules);

/* The stacks that the namer has named must be freed first. */
void fnl_namer_free (FnlNamer *self);

/* Queues @batch to be named, and takes it. */
void fnl_namer_push (FnlNamer *self, FnlObservationBatch *batch);

/* The next batch that is named, or NULL. It has no raw stacks and no kernel ticks. */
FnlObservationBatch *fnl_namer_try_pop (FnlNamer *self);

/* Waits until all batches are named. No more may be pushed. */
void fnl_namer_finish (FnlNamer *self);
