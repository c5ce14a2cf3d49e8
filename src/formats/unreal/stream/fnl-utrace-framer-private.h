/* What a framer shares between fnl-utrace-framer.c, which cuts a stream into items, and
 * fnl-utrace-framer-events.c, which puts events together from them. */

#pragma once

#include "unreal/fnl-utrace-private.h"

/* An event whose blocks are still coming. Its bytes are in the framer's `bodies`, from `start` on.
 */
typedef struct
{
  FnlUtraceRecord record;
  FnlUtraceQueue *queue; /* NULL if no handler reads this type */
  guint start;
  gboolean is_fragmented; /* a field has several blocks, or they are out of order */
  int last_field;
} FnlUtraceUnfinished;

struct _FnlUtraceFramer
{
  FnlUtraceStream *stream;
  const FnlUtrace *reader;
  GByteArray *bytes;    /* decompressed, and not read yet */
  FnlUtracePlace place; /* of the packet that was decompressed last */

  GArray *unfinished;
  GByteArray *bodies;

  gint64 marker_depth;
  GArray *marked_depths; /* gint64: the depths of the open markers that are scopes */
  gboolean follows_timed_enter;
  guint64 cycle; /* of the last marker */
  gboolean counts_from_start;
};

static inline FnlUtraceRecord
fnl_utrace_framer_make_record (const FnlUtraceFramer *self, FnlUtraceRecordKind kind)
{
  return (FnlUtraceRecord){ .kind = kind,
                            .place = self->place,
                            .cycle = self->cycle,
                            .counts_from_start = self->counts_from_start };
}

/* An event takes the blocks between its begin and its end, and may have others inside it. @serial
 * may be NULL. */
void fnl_utrace_framer_begin_event (FnlUtraceFramer *self,
                                    const FnlUtraceType *type,
                                    const guint64 *serial,
                                    FnlUtraceBytes fixed);
void fnl_utrace_framer_add_block (FnlUtraceFramer *self, guint field, FnlUtraceBytes data);
void fnl_utrace_framer_end_event (FnlUtraceFramer *self);
