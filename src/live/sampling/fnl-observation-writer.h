/* Writes the sampler's symbolized observations to a recording, on the game's clock. It remembers
 * the threads' names and ongoing waits, and repeats them whenever its output must be readable
 * without the earlier blocks. */

#pragma once

#include "fnl-instrument.h"
#include "fnl-namer.h"

typedef struct _FnlObservationWriter FnlObservationWriter;

FnlObservationWriter *fnl_observation_writer_new (void);
void fnl_observation_writer_free (FnlObservationWriter *self);

/* Writes all that @namer has ready, and sets the `complete_until` of @output. */
void fnl_observation_writer_write (FnlObservationWriter *self,
                                   FnlNamer *namer,
                                   FnlInstrumentOutput *output);
