/* State tracks, whose events each name a state that lasts until the next. They become spans. */

#pragma once

#include "trace-events/fnl-scope-list.h"

G_BEGIN_DECLS

typedef struct _FnlPerfettoStates FnlPerfettoStates;

FnlPerfettoStates *fnl_perfetto_states_new (void);
void fnl_perfetto_states_free (FnlPerfettoStates *self);

/* Changes may come in any order of time. FNL_NAME_EMPTY ends a state without beginning another. */
void fnl_perfetto_states_add (FnlPerfettoStates *self,
                              FnlScopeList *track,
                              FnlTime time,
                              FnlNameId name,
                              FnlArgs args);

/* Adds the begins and ends to the tracks. */
void fnl_perfetto_states_finish (FnlPerfettoStates *self);

G_END_DECLS
