/* Writes stack samples and thread states as .fnl blocks, for a sampler and for the exporter.
 *
 * Threads are given by their ids in the stream, which for a game are the system's. Records may come
 * in any order of time. Times in whole microseconds take the least room. */

#pragma once

#include "fnl-code-location.h"
#include "fnl-context-switch.h"
#include "fnl-wire-writer.h"

/* The id of the stack that has no frames. */
#define FNL_WIRE_EMPTY_STACK 0

typedef struct _FnlSampleWriter FnlSampleWriter;

FnlSampleWriter *fnl_sample_writer_new (void);
void fnl_sample_writer_free (FnlSampleWriter *self);

/* All other calls lie between a begin and an end, which flushes. Stack ids last until the end.
 *
 * With @is_fresh, what follows can be read without anything that was written before. The caller
 * then names its threads again, and repeats the waits that have not ended. */
void fnl_sample_writer_begin (FnlSampleWriter *self, FnlWireOutput *output, gboolean is_fresh);
void fnl_sample_writer_end (FnlSampleWriter *self);

/* Returns the id of the stack made of @caller and one more frame, at @location. @key must identify
 * the location, and never be reused for another; @location is read only when its key is new. */
guint64 fnl_sample_writer_push (FnlSampleWriter *self,
                                guint64 caller,
                                guint64 key,
                                const FnlCodeLocation *location);

/* Names a thread, unless the game names it itself. @process, or NULL, is the group that such a
 * thread is shown in. */
void fnl_sample_writer_name_thread (FnlSampleWriter *self,
                                    guint32 thread,
                                    const char *name,
                                    const char *process);

/* @thread ran in @stack at @time. The sample stands for @weight of its CPU time. */
void fnl_sample_writer_add_sample (FnlSampleWriter *self,
                                   guint32 thread,
                                   FnlTime time,
                                   FnlTime weight,
                                   guint64 stack);

/* @thread was blocked in @stack during @range, on a mutex of the thread @holder unless that is 0.
 * The end of a wait that goes on is FNL_TIME_NONE; a later wait with the same start replaces it.
 * @is_guess says that the unwinder had to guess a frame. A wait without a stack needs no record. */
void fnl_sample_writer_add_wait (FnlSampleWriter *self,
                                 guint32 thread,
                                 FnlRange range,
                                 guint64 stack,
                                 guint32 holder,
                                 gboolean is_guess);

/* A whole turn on a core; `core` may be FNL_ID_NONE. Between its turns a thread counts as blocked,
 * except from each turn's `ready` on. */
void fnl_sample_writer_add_turn (FnlSampleWriter *self, const FnlContextSwitch *turn);

/* A part of a turn that has not ended yet, so that a live view shows it. */
void fnl_sample_writer_add_running (FnlSampleWriter *self, guint32 thread, FnlRange range);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSampleWriter, fnl_sample_writer_free)
