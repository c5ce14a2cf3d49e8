/* Writes stack samples and thread states as .fnl blocks, for the sampler and for the exporter.
 *
 * Threads are given by their ids in the stream; for a live game those are the kernel's thread ids.
 * Records may come in any order of time. Times in whole microseconds take the least room. */

#pragma once

#include "fnl-code-location.h"
#include "fnl-context-switch.h"
#include "fnl-wire-writer.h"

/* The id of the stack that has no frames. */
#define FNL_WIRE_EMPTY_STACK 0

typedef struct _FnlSampleWriter FnlSampleWriter;

FnlSampleWriter *fnl_sample_writer_new (void);
void fnl_sample_writer_free (FnlSampleWriter *self);

/* Call the writer's other functions only between this and fnl_sample_writer_end(), which flushes.
 * Stack ids are valid until then.
 *
 * With @is_fresh, what follows can be read without anything that was written before. The caller
 * must then name its threads again, and repeat the waits that have not ended. */
void fnl_sample_writer_begin (FnlSampleWriter *self, FnlWireOutput *output, gboolean is_fresh);
void fnl_sample_writer_end (FnlSampleWriter *self);

/* Returns the id of the stack made of @caller and one more frame, at @location. @key must identify
 * the location, and never be reused for another; @location is read only when its key is new. */
guint64 fnl_sample_writer_push (FnlSampleWriter *self,
                                guint64 caller,
                                guint64 key,
                                const FnlCodeLocation *location);

/* Names a thread, unless the game names it itself. Such a thread is shown in the group @process,
 * which may be NULL. */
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

/* Records that @thread was blocked in @stack during @range, on a mutex held by the thread @holder
 * unless that is 0. For an unfinished wait the end is FNL_TIME_NONE; a later wait with the same
 * start replaces it. @is_guess says that the unwinder had to guess a frame. Waits without a stack
 * need not be added. */
void fnl_sample_writer_add_wait (FnlSampleWriter *self,
                                 guint32 thread,
                                 FnlRange range,
                                 guint64 stack,
                                 guint32 holder,
                                 gboolean is_guess);

/* Records one finished run of a thread on a core; `turn->core` may be FNL_ID_NONE. The thread
 * counts as blocked from the end of its previous turn until `turn->ready`. */
void fnl_sample_writer_add_turn (FnlSampleWriter *self, const FnlContextSwitch *turn);

/* For a live view: records that @thread ran during @range, and is still on its core. */
void fnl_sample_writer_add_running (FnlSampleWriter *self, guint32 thread, FnlRange range);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSampleWriter, fnl_sample_writer_free)
