/* An event of Chrome's trace event model, which its JSON, Perfetto's legacy events and Android's
 * atrace text all follow. */

#pragma once

#include "fnl-track-set.h"

G_BEGIN_DECLS

typedef struct
{
  char phase;           /* "ph" */
  char reach;           /* of an instant: 'g', 'p', or anything else for its thread */
  FnlTime time;         /* valid, except for metadata */
  FnlTime duration;     /* negative when there is none; else it leads to a valid time */
  FnlScopeList *scopes; /* of its thread */
  FnlProcess *process;
  FnlNameId name;
  FnlSlice category;
  FnlArgs args;

  gboolean has_id;
  guint64 id; /* takes in the scope, and the process of a local id */
  FnlSlice id_text;
  gboolean binds_to_enclosing;

  /* A flow on a span. */
  gboolean flows_in;
  gboolean flows_out;
  guint64 bind_id;
} FnlTraceEvent;

G_END_DECLS
