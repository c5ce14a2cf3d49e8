/* The fields of FnlInstances. */

#pragma once

#include "fnl-instances.h"

/* One span in a list of instances. It is kept small, since a list may have tens of millions. */
typedef struct
{
  FnlTime start;
  FnlTime length;
  guint32 row;    /* an index into FnlInstances.rows */
  guint32 offset; /* the span's index in its row, less that of FnlInstances.rows[row] */
} FnlInstance;

struct _FnlInstances
{
  FnlSession *session;
  GArray *rows;    /* FnlSpanRef: for each row, the span that FnlInstance.offset counts from */
  GArray *records; /* FnlInstance */
  GPtrArray *keys;
  FnlColumnType types[FNL_MAX_ARGUMENT_COLUMNS]; /* for each key, a type that fits all its values */
};

static inline FnlSpanRef
fnl_instances_get_ref (const FnlInstances *self, guint index)
{
  const FnlInstance *record = &g_array_index (self->records, FnlInstance, index);
  FnlSpanRef ref = g_array_index (self->rows, FnlSpanRef, record->row);

  ref.index += record->offset;

  return ref;
}

static inline gboolean
fnl_instances_find_arg (const FnlInstances *self, guint index, const char *key, FnlArg *arg)
{
  FnlSpanRef ref = fnl_instances_get_ref (self, index);

  return fnl_args_find_labelled (fnl_track_get_span_args (self->session->tracks[ref.track], ref),
                                 key, arg);
}
