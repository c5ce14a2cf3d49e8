/* The entries of an activity record, which packs one thread's stack samples, turns on a core and
 * waits. docs/fnl-format.md is the specification. */

#pragma once

#include "fnl-time.h"

typedef enum
{
  FNL_ENTRY_SAMPLE,
  FNL_ENTRY_WEIGHT,
  FNL_ENTRY_TURN,
  FNL_ENTRY_FULL_TURN,
  FNL_ENTRY_RUNNING,
  FNL_ENTRY_WAIT,
  FNL_ENTRY_OPEN_WAIT,
  FNL_N_ENTRY_KINDS,
} FnlEntryKind;

#define FNL_ENTRY_KIND_BITS 3
#define FNL_ENTRY_STATE_BITS 2

/* The CPU time that a sample stands for, until an FNL_ENTRY_WEIGHT entry changes it. */
#define FNL_ENTRY_FIRST_WEIGHT FNL_MILLISECOND

typedef struct
{
  FnlEntryKind kind;
  /* When a sample was taken, a wait began, or a turn on a core ended. For FNL_ENTRY_RUNNING, the
   * end of the running time that the entry reports. */
  FnlTime time;
  union
  {
    guint64 lengths[3];
    struct
    {
      guint64 length, wait, reported;
    };
  };
  union
  {
    guint64 values[2];
    guint64 weight;
    struct
    {
      guint64 stack, holder_and_guess;
    };
    struct
    {
      guint64 core_and_state, waker;
    };
  };
} FnlEntry;

static const struct
{
  guint8 n_lengths;
  guint8 n_values;
  guint8 has_stack; /* the entry has a stack, stored as a delta from the previous stack's id */
} fnl_entry_shapes[FNL_N_ENTRY_KINDS] G_GNUC_UNUSED = {
  [FNL_ENTRY_SAMPLE] = { 0, 1, TRUE },
  [FNL_ENTRY_WEIGHT] = { 0, 1 },
  [FNL_ENTRY_TURN] = { 2, 1 },
  [FNL_ENTRY_FULL_TURN] = { 3, 2 },
  [FNL_ENTRY_RUNNING] = { 1, 0 },
  [FNL_ENTRY_WAIT] = { 1, 2, TRUE },
  [FNL_ENTRY_OPEN_WAIT] = { 0, 2, TRUE },
};

/* The time of @entry, or its end if it is a wait. The next entry's time is a delta from this. */
static inline FnlTime
fnl_entry_get_end (const FnlEntry *entry)
{
  return (FnlTime) ((guint64) entry->time + (entry->kind == FNL_ENTRY_WAIT ? entry->length : 0));
}
