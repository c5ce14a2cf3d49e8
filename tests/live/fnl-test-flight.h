/* A made-up game that plays straight into a flight recorder, with no socket and no clock. */

#pragma once

#include "fnl-intake.h"

G_BEGIN_DECLS

#define FNL_TEST_FRAME_LENGTH (16 * FNL_MILLISECOND)

/* What the game makes anew in every frame, and never uses again. */
typedef enum
{
  FNL_FRESH_THREADS,
  FNL_FRESH_SITES,
  FNL_FRESH_NAMES, /* of scopes and GPU passes */
  FNL_FRESH_ARGUMENTS,
  FNL_FRESH_COUNTERS,
  FNL_FRESH_FENCES,
  FNL_FRESH_QUEUES,
  FNL_FRESH_TASKS,
  FNL_FRESH_STATS,
  FNL_FRESH_FLOWS, /* and locks */
  FNL_FRESH_ASYNC_TRACKS,
  FNL_FRESH_MESSAGES, /* the categories of log lines, and the values of details */
  FNL_N_FRESH_KINDS,
} FnlFreshKind;

#define FNL_FRESH_ALL ((1U << FNL_N_FRESH_KINDS) - 1)

typedef struct
{
  const FnlProtocol *protocol;
  FnlFlightSettings settings;
  guint fresh_kinds; /* a bit for each FnlFreshKind */
  guint n_fresh;     /* of each, in a frame */
  guint32 seed;
  FnlInstrument *instrument; /* runs before each snapshot; or NULL */
} FnlTestFlightPlan;

typedef struct _FnlTestFlight FnlTestFlight;

const char *fnl_fresh_kind_get_name (FnlFreshKind kind);

/* Unreal has a fence for each of its few queues, no flows, and log categories only in its code. */
gboolean fnl_fresh_kind_occurs (FnlFreshKind kind, const FnlProtocol *protocol);

FnlTestFlight *fnl_test_flight_new (const FnlTestFlightPlan *plan);
void fnl_test_flight_free (FnlTestFlight *self);

/* Takes a snapshot and applies the limits every few frames, as a recording does. */
void fnl_test_flight_play (FnlTestFlight *self, guint n_frames);

/* The latest snapshot. */
FnlSession *fnl_test_flight_get_session (const FnlTestFlight *self);

/* What counts towards a limit on size. */
gsize fnl_test_flight_get_memory_size (const FnlTestFlight *self);

/* Of a file, or of all files below a folder. */
guint64 fnl_test_get_tree_size (const char *path);

/* Of the files in all spools. */
guint64 fnl_test_get_spool_size (void);

/* Ends the recording as a crash would, so that its spool can be recovered. */
void fnl_test_flight_abandon (FnlTestFlight *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTestFlight, fnl_test_flight_free)

G_END_DECLS
