/* Functions shared by the files that implement FnlEvents. */

#pragma once

#include "fnl-events.h"

/* A counter event's name and id are cut to this length, since they are repeated in the name of the
 * counter for each of its arguments. */
#define FNL_MAX_COUNTER_NAME_LENGTH 256

/* fnl-event-flows.c */
void fnl_events_init_flows (FnlEvents *self);
void fnl_events_add_kernel (FnlEvents *self, FnlEventTrack *queue, FnlRange range, FnlNameId name);
void fnl_events_write_flows (FnlEvents *self);

/* fnl-event-counters.c */
void fnl_events_init_counters (FnlEvents *self);
FnlEventOutcome fnl_events_add_counter_values (FnlEvents *self, const FnlTraceEvent *event);
void fnl_events_name_counters (FnlEvents *self);
gboolean fnl_events_read_number (const FnlArg *arg, double *value);
