/* Shared by the files of the .fnl writer. An id in the file is the model's id plus one, so that
 * FNL_ID_NONE becomes 0. */

#pragma once

#include <fenceline/trace.h>

#include "export/fnl-export-private.h"
#include "fnl-wire-writer.h"

typedef struct
{
  FnlExport *export;
  const FnlSession *session;
  FnlRange range;
  FnlWireOutput output;
  FnlWireRecords definitions;
  FnlWireRecords events;
} FnlNativeWriter;

#define WIRE_ID(id) ((guint32) ((id) + 1))
#define OPTIONAL(value, base) fnl_wire_from_optional ((value) != FNL_TIME_NONE, value, base)
#define STATISTICS(statistics)                                                                     \
  (statistics).counts[0], (statistics).counts[1], (statistics).counts[2], (statistics).counts[3],  \
      (statistics).counts[4], (statistics).counts[5], (statistics).counts[6]

/* Write a definition, or an event at @time. The other arguments are those of FNL_WIRE_RECORD(). */
#define DEFINE(self, ...)                                                                          \
  fnl_wire_records_add (&(self)->definitions, 0, FNL_WIRE_RECORD (__VA_ARGS__))
#define EMIT(self, time, ...)                                                                      \
  fnl_wire_records_add (&(self)->events, time, FNL_WIRE_RECORD (__VA_ARGS__))

/* Writes @args for the innermost scope of @scopes, or as events at @time if @scopes is NULL. */
void fnl_native_write_args (FnlNativeWriter *self,
                            FnlWireScopes *scopes,
                            FnlTime time,
                            FnlArgs args);

/* Writes all events except spans and frames. */
void fnl_native_write_records (FnlNativeWriter *self);
