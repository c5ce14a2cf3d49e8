/* The kernel's perf events for a program: one ring of records for each core, read in order of
 * time. */

#pragma once

#include <linux/perf_event.h>

#include "fnl-unwinder.h"

/* Each core has one event that samples CPU time, and one that samples page faults. */
#define FNL_PERF_EVENTS_PER_CORE 2

/* A perf record, with the fields that all types of record share already extracted. */
typedef struct
{
  const struct perf_event_header *header;
  GPid pid; /* the process of the thread that was on the core */
  guint32 thread;
  FnlTime time;
  guint core;
} FnlPerfRecord;

typedef void (*FnlPerfRecordFunc) (const FnlPerfRecord *record, gpointer data);

typedef struct _FnlPerfRings FnlPerfRings;

/* Creates the ring buffers. Fails where the system refuses perf events. @period is the CPU time
 * between two samples. */
FnlPerfRings *fnl_perf_rings_new (FnlTime period, GError **error);
void fnl_perf_rings_free (FnlPerfRings *self);

guint fnl_perf_rings_get_n_cores (const FnlPerfRings *self);

/* Samples @thread, and the threads and processes that it starts from now on. With @from_exec, that
 * begins with its next exec. It takes FNL_PERF_EVENTS_PER_CORE descriptors for each core. */
gboolean fnl_perf_rings_follow (FnlPerfRings *self,
                                guint32 thread,
                                gboolean from_exec,
                                GError **error);

/* Gives @thread sampling timers of its own, at the price of slower context switches. Otherwise
 * threads that inherited their perf events share one timer when they run back to back, and a tick
 * in the kernel, which leaves no sample, cannot be attributed to one of them. */
gboolean fnl_perf_separate_timers (guint32 thread);

/* Calls @func for each record up to @now, in order of time. @now must have been read from the clock
 * before the call. */
void fnl_perf_rings_drain (FnlPerfRings *self, FnlTime now, FnlPerfRecordFunc func, gpointer data);

/* For fnl_perf_record_is_fault() and fnl_perf_record_get_stack(), @record must be a sample. The
 * stack in @copy points into @record. */
gboolean fnl_perf_record_is_fault (const FnlPerfRecord *record);
void fnl_perf_record_get_stack (const FnlPerfRecord *record, FnlStackCopy *copy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlPerfRings, fnl_perf_rings_free)
