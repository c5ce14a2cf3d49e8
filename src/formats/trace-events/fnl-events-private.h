/* What the files behind fnl-events.h share. */

#pragma once

#include "fnl-events.h"

/* A counter's name and id are cut to this length, as the name of each of its series repeats
 * them. */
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
