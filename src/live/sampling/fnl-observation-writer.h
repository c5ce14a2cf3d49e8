/* Writes named observations to a recording, on the game's clock. It remembers the threads' names
 * and the waits that go on, to repeat them when the recording starts afresh. */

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
