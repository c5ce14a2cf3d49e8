/* Reads the state of the game's process from Linux. This also works in a keeper, and after the game
 * has ended. */

#pragma once

#include "api/fnl-trace-core.h"
#include "fnl-trace-added-threads.h"

/* The fields of a FNL_WIRE_PROGRAM record, which identifies the process that wrote a file. The
 * first three stay the same across an exec. */
typedef enum
{
  FNL_TRACE_IDENTITY_PID,
  FNL_TRACE_IDENTITY_START,
  FNL_TRACE_IDENTITY_BOOT,
  FNL_TRACE_IDENTITY_PROGRAM,
  FNL_TRACE_IDENTITY_SIZE,
} FnlTraceIdentityPart;

typedef enum
{
  FNL_TRACE_PROCESS_RUNNING,
  FNL_TRACE_PROCESS_DUMPING_CORE,
  FNL_TRACE_PROCESS_DESERTED,     /* all of the game's own threads have ended */
  FNL_TRACE_PROCESS_CHANGED_USER, /* the game's user or groups changed since the last check */
} FnlTraceProcessState;

/* Call this on the sender's thread before the other functions here. Without @has_keeper no pidfd is
 * opened, since only a keeper outlives the game to read its exit status. */
void fnl_trace_process_open (bool has_keeper);
void fnl_trace_process_close (void);

const uint64_t *fnl_trace_process_get_identity (void);
pid_t fnl_trace_process_get_id (void);
FnlTraceProcessState fnl_trace_process_read_state (void);

/* Whether the sender's standard error is a pipe or a socket that the game has since closed or
 * redirected. Its reader would wait for as long as the sender holds it open. */
bool fnl_trace_process_has_dropped_stderr_pipe (void);

/* Whether the calling thread has a seccomp filter that the game's parent lacks. Such a filter may
 * kill the game for starting a process. A filter that the parent has too is harmless, since it let
 * the parent start the game. */
bool fnl_trace_process_has_own_seccomp_filter (void);

/* Returns how many nanoseconds @thread has waited for a core so far, or -1 if that is unknown. */
int64_t fnl_trace_process_read_run_delay (uint32_t thread);

/* Returns the program's name, which is valid until the next call. Wine leaves argv[0] empty, and
 * the name of the main thread is then used. */
const char *fnl_trace_process_read_name (void);

/* Whether the process @pid is called FNL_TRACE_SENDER_NAME, which marks it as a keeper. */
bool fnl_trace_process_is_named_as_sender (pid_t pid);

/* Returns the signal that ended the game or is making it dump core, or 0 if none is known. */
int fnl_trace_process_read_fatal_signal (void);

/* For a keeper whose game has ended or called exec: whether it has exited with status 0. False if
 * that cannot be known, as before Linux 6.15 once the game's parent has reaped it. */
bool fnl_trace_process_has_succeeded (void);
