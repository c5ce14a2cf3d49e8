/* The builder, which format readers call to make a session. One thread may use it at a time, but
 * any thread may read its snapshots.
 *
 * Strings are copied and may hold any bytes. Records may come in any order of time. A record with
 * an invalid time is left out, and reported as a problem. */

#pragma once

#include "fnl-phrase.h"
#include "fnl-session.h"
#include "fnl-track-writer.h"
#include "fnl-usage.h"

typedef struct _FnlBuilder FnlBuilder;

FnlBuilder *fnl_builder_new (void);
void fnl_builder_free (FnlBuilder *self);

/* Moves each chunk of spans to @store once it is full. Call it before adding a track. */
void fnl_builder_set_store (FnlBuilder *self, FnlStore *store);

/* Makes no detail levels, so spans load sooner but are slow to draw. Call it before adding a track,
 * and not for a builder that drops data. */
void fnl_builder_skip_levels (FnlBuilder *self);

/* Undoes fnl_builder_skip_levels(), also for the spans that were added meanwhile. */
void fnl_builder_resume_levels (FnlBuilder *self);

/* Returns a session of the data so far. The data is shared, not copied, so the cost is proportional
 * to the number of tracks, counters and fences, and of the rows that changed. */
FnlSession *fnl_builder_snapshot (FnlBuilder *self);

/* Processes all staged spans and flows, and returns the final snapshot. If the trace has no game
 * frames, they are made from the spans named "Frame" if those are all on one thread, or else from
 * an obvious main loop. Afterwards the builder may only be freed. */
FnlSession *fnl_builder_finish (FnlBuilder *self);

/* Dropping old data, for a flight recorder */

/* Drops the data before @time at the next snapshot. The session is then as if the range from @time
 * on had been saved and loaded. That snapshot has to visit every task and wait. */
void fnl_builder_drop_before (FnlBuilder *self, FnlTime time);

/* A callback in which a format reader adds the ids that it still needs to @usage, and discards its
 * references to all others. */
typedef void (*FnlForgetFunc) (gpointer reader, FnlUsage *usage);

/* Frees the ids and names that neither the data nor @reader needs, which takes a pass over every
 * span. This invalidates the writers of unused tracks, and all texts from fnl_builder_intern().
 * Until it is reused, a freed id has an empty name and no data. */
void fnl_builder_forget_unused (FnlBuilder *self, FnlForgetFunc reader_func, gpointer reader);

/* Estimates the memory that ids and names take, including the reader's tables of them. */
gsize fnl_builder_get_names_size (const FnlBuilder *self);

/* How much memory fnl_builder_drop_before() and fnl_builder_forget_unused() could free: the data of
 * @snapshot, and its names. */
gsize fnl_builder_get_droppable_size (const FnlBuilder *self, const FnlSession *snapshot);

/* Facts about the whole session */

void fnl_builder_set_format (FnlBuilder *self, const char *format);
void fnl_builder_set_detail (FnlBuilder *self, const char *key, const char *value);
void fnl_builder_set_number_detail (FnlBuilder *self, const char *key, guint64 value);

/* Sets the detail "Started" to @unix_seconds as a date, unless that is 0 or above G_MAXUINT32. */
void fnl_builder_set_start_date (FnlBuilder *self, guint64 unix_seconds);
void fnl_builder_add_attachment (FnlBuilder *self, const char *key, const char *text);

/* Widens the session's extent to include @time, such as the moment that the recording began. */
void fnl_builder_extend (FnlBuilder *self, FnlTime time);

/* The time that the data so far covers. Its start is after its end while there is no data. */
FnlRange fnl_builder_get_extent (const FnlBuilder *self);

/* Interns @text, and returns the session's copy. In all functions of the builder, a @length of -1
 * means that the text ends with a NUL. */
const char *fnl_builder_intern (FnlBuilder *self, const char *text, gssize length);

/* Like fnl_builder_intern(), with its limit and problem reports, but keeps the copy in @names. */
const char *fnl_builder_intern_in (FnlBuilder *self,
                                   FnlInterner *names,
                                   const char *text,
                                   gssize length);

/* Adds @count occurrences of the problem @code. Only the message of the earliest is kept. It should
 * name the cause and, unless @moment does, the place in the input. It is stored untranslated:
 * @format and its arguments are those of fnl_phrase_new(). Safe from any thread. */
void fnl_builder_add_problem (FnlBuilder *self,
                              const char *code,
                              FnlProblemSeverity severity,
                              guint64 count,
                              FnlMoment moment,
                              const char *format,
                              ...) G_GNUC_PRINTF (6, 7);

/* The code of the note about an end that has no begin. */
#define FNL_STRAY_END "stray-end"

/* Adds the problem FNL_STRAY_END with its usual message. Safe from any thread. */
void fnl_builder_report_stray_end (FnlBuilder *self, FnlMoment moment);

/* Marks the data in @range as lost, on @track or for FNL_ID_NONE on all tracks. The caller must
 * also add a problem. */
void fnl_builder_add_gap (FnlBuilder *self, FnlTrackId track, FnlRange range);

/* Timers */

/* Returns the timer with @kind and @name, which is made on first use. */
FnlTimerId fnl_builder_intern_timer (FnlBuilder *self,
                                     FnlTrackKind kind,
                                     const char *name,
                                     gssize length);

/* Returns a new timer id that can be used before fnl_builder_define_timer() names it. Until then it
 * has a placeholder for a name. */
FnlTimerId fnl_builder_reserve_timer (FnlBuilder *self, FnlTrackKind kind);

/* Names a reserved timer, which merges it with other timers of that name. @file may be NULL. A
 * second definition is ignored. */
void fnl_builder_define_timer (FnlBuilder *self,
                               FnlTimerId id,
                               const char *name,
                               const char *file,
                               guint32 line,
                               FnlTimerFlags flags);

/* Tracks */

/* Adds a track and returns its writer, which the builder owns. Past FNL_MAX_TRACKS, all further
 * tracks of one kind share a writer. */
FnlTrackWriter *fnl_builder_add_track (FnlBuilder *self, FnlTrackKind kind, const char *name);
FnlTrackWriter *fnl_builder_get_track (FnlBuilder *self, FnlTrackId id);

/* The latest thread track whose OS thread id is @system_id, or FNL_ID_NONE. */
FnlTrackId fnl_builder_find_thread (const FnlBuilder *self, guint64 system_id);

/* To change a track's info, get a copy, edit it, and pass it to fnl_builder_set_track_info(). */
FnlTrackInfo fnl_builder_get_track_info (FnlBuilder *self, FnlTrackId id);
void fnl_builder_set_track_info (FnlBuilder *self, FnlTrackId id, const FnlTrackInfo *info);

/* Adds a context switch, a span on its core's track, and the running and waiting intervals of its
 * thread. The `ready` of @record may be FNL_TIME_NONE. @thread_name, or NULL, names a thread that
 * has no track. */
void fnl_builder_add_context_switch (FnlBuilder *self,
                                     const FnlContextSwitch *record,
                                     const char *thread_name);

/* Adds a context switch from a file that Fenceline saved. Such a file stores the cores' spans and
 * the threads' running intervals separately, so only the thread's wait for a core is derived
 * here. */
void fnl_builder_restore_context_switch (FnlBuilder *self, const FnlContextSwitch *record);

/* Stack samples. Intern a stack frame by frame from the outermost, whose @caller is FNL_ID_NONE. */

FnlLocationId fnl_builder_intern_location (FnlBuilder *self, const FnlCodeLocation *location);
FnlStackId fnl_builder_intern_stack (FnlBuilder *self, FnlStackId caller, FnlLocationId location);

/* Adds a sample, worth @weight of CPU time: the thread of @moment was running in @stack. */
void fnl_builder_add_sample (FnlBuilder *self, FnlMoment moment, FnlTime weight, FnlStackId stack);

/* Adds a wait with its stack. If the thread's last wait is still open, @wait ends that one if it
 * starts later, and otherwise updates it. */
void fnl_builder_add_sampled_wait (FnlBuilder *self, FnlTrackId track, const FnlSampledWait *wait);

/* Frames, bookmarks, the log, counters */

/* Adds a finished frame. @number may be FNL_FRAME_NONE. */
void fnl_builder_add_frame (FnlBuilder *self, FnlFrameKind kind, FnlRange range, gint64 number);

/* Gives the last @count frames the numbers from -@count to -1, because the trace is about to use
 * their numbers again. */
void fnl_builder_number_frames_as_prelude (FnlBuilder *self, FnlFrameKind kind, guint64 count);

/* Records that a frame began at the start of @range, and was still open at its end. An end of
 * FNL_TIME_LIMIT means the end of the trace, less an allowance for threads that send their data
 * late. An empty @range means that no frame is open.
 *
 * Snapshots show the frame as unfinished once it is longer than a hitch, until a whole frame ends
 * after its start or the next call replaces it. */
void fnl_builder_set_open_frame (FnlBuilder *self,
                                 FnlFrameKind kind,
                                 FnlRange range,
                                 gint64 number);

/* Like fnl_builder_set_open_frame(), for when the game may have left its main loop at @start
 * instead of beginning a frame. The frame counts as a hang only if the thread of @start has since
 * got stuck in a span. */
void fnl_builder_presume_open_frame (FnlBuilder *self,
                                     FnlFrameKind kind,
                                     FnlMoment start,
                                     gint64 number);

void fnl_builder_add_bookmark (FnlBuilder *self,
                               FnlTime time,
                               const char *text,
                               gssize length,
                               FnlArgs args);

/* The `text` member of @line is ignored; the line's text is @text. */
void fnl_builder_add_log_line (FnlBuilder *self,
                               const FnlLogLine *line,
                               const char *text,
                               gssize length);

FnlCounterId fnl_builder_add_counter (FnlBuilder *self,
                                      const char *name,
                                      const char *group,
                                      FnlUnit unit);
void fnl_builder_describe_counter (FnlBuilder *self,
                                   FnlCounterId id,
                                   const char *name,
                                   const char *group,
                                   FnlUnit unit);
void fnl_builder_add_counter_value (FnlBuilder *self, FnlCounterId id, FnlTime time, double value);

/* Records in a counter that @track used @cpu_time in the frame that starts at @time. */
void fnl_builder_add_cpu_time (FnlBuilder *self, FnlTrackId track, FnlTime time, FnlTime cpu_time);

/* Records in a counter that @track waited @delay for a core in the frame that starts at @time. */
void fnl_builder_add_run_delay (FnlBuilder *self, FnlTrackId track, FnlTime time, FnlTime delay);

/* Flows */

void fnl_builder_add_flow (FnlBuilder *self,
                           const FnlFlowEnd *from,
                           const FnlFlowEnd *to,
                           const char *name);

/* Stages a flow event, to be matched by @id in order of time. On a tie, starts come first. */
void fnl_builder_add_flow_event (FnlBuilder *self,
                                 guint64 id,
                                 FnlFlowPhase phase,
                                 const FnlFlowEnd *end,
                                 const char *name);

/* Promises that no flow event before @time will come, so that the staged ones can be matched. */
void fnl_builder_settle_flows (FnlBuilder *self, FnlTime time);

/* The GPU */

FnlFenceId fnl_builder_add_fence (FnlBuilder *self, const char *name);
void fnl_builder_set_fence_name (FnlBuilder *self, FnlFenceId id, const char *name);
void fnl_builder_add_fence_marker (FnlBuilder *self, const FnlFenceMarker *marker);
void fnl_builder_add_listed_pass (FnlBuilder *self, const FnlListedPass *pass);

/* Adds a GPU memory snapshot to the session, which takes a reference of its own. */
void fnl_builder_add_gpu_memory (FnlBuilder *self, FnlGpuMemorySnapshot *snapshot);

/* Tasks, identified by the game's ids. A task is made when its id is first used. */

void fnl_builder_set_task_name (FnlBuilder *self, guint64 id, const char *name);
void fnl_builder_set_task_moment (FnlBuilder *self,
                                  guint64 id,
                                  FnlTaskStage stage,
                                  FnlMoment moment);
void fnl_builder_link_tasks (FnlBuilder *self,
                             FnlTaskLinkKind kind,
                             guint64 from_id,
                             guint64 to_id,
                             FnlTime time);
void fnl_builder_begin_task_wait (FnlBuilder *self,
                                  FnlMoment moment,
                                  const guint64 *ids,
                                  guint32 n_ids);

/* Ends the innermost open task wait of the thread of @moment. */
void fnl_builder_end_task_wait (FnlBuilder *self, FnlMoment moment);

/* Frame stats */

void fnl_builder_add_stat_category (FnlBuilder *self, gint32 index, const char *name);
void fnl_builder_define_stat (FnlBuilder *self, const FnlStatDefinition *definition);
void fnl_builder_add_stat_marker (FnlBuilder *self, const FnlStatMarker *marker);
void fnl_builder_add_stat_event (FnlBuilder *self,
                                 FnlMoment moment,
                                 gint32 category,
                                 const char *text);
void fnl_builder_set_stat_metadata (FnlBuilder *self, const char *key, const char *value);
void fnl_builder_add_swap_chain (FnlBuilder *self, const FnlSwapChain *swap_chain);

/* Begins a capture of frame stats. Its `end` may be FNL_TIME_NONE, and be set later. A viewer that
 * attaches late is told of captures that began long ago, so snapshots clip it to the trace's
 * start. */
void fnl_builder_begin_stat_capture (FnlBuilder *self, const FnlStatCapture *capture);
void fnl_builder_end_stat_capture (FnlBuilder *self, FnlTime time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlBuilder, fnl_builder_free)
