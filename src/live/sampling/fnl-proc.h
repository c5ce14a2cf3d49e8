/* Inspects the threads of another process through /proc, without stopping or signalling them. */

#pragma once

#include "fnl-observation.h"

/* How much of a blocked thread's stack is copied. */
#define FNL_WAIT_STACK_SIZE (64 << 10)

typedef struct
{
  char name[FNL_THREAD_NAME_SIZE];
  gboolean is_runnable; /* on a core, or waiting for one */
} FnlThreadStatus;

typedef enum
{
  FNL_COPY_DONE,
  FNL_COPY_RUNNING, /* the thread is no longer blocked */
  FNL_COPY_DENIED,
  FNL_COPY_GONE, /* the thread has exited, or its process has called exec */
} FnlCopyResult;

/* The ids (guint32) of the threads of @pid; empty if it has ended. */
GArray *fnl_proc_list_threads (GPid pid);

/* Whether @thread of @pid has a descriptor whose link in /proc is @target, such as "socket:[12]".
 */
gboolean fnl_proc_has_descriptor (GPid pid, guint32 thread, const char *target);

/* Opens /proc/PID/task/THREAD/NAME for reading. Returns -1 if that fails. */
int fnl_proc_open (GPid pid, guint32 thread, const char *name);

/* Reads the name and the state of @thread. Fails if it has exited. */
gboolean fnl_proc_read_status (GPid pid, guint32 thread, FnlThreadStatus *status);

/* Copies the stack of a blocked thread into @buffer, and describes it in @copy. @holder is set to
 * the thread id of the owner if the thread waits for a glibc mutex, and otherwise to 0. The caller
 * must check afterwards that the thread has not run meanwhile. */
FnlCopyResult fnl_proc_copy_wait (GPid pid,
                                  guint32 thread,
                                  guint8 buffer[FNL_WAIT_STACK_SIZE],
                                  FnlStackCopy *copy,
                                  guint32 *holder);

/* Raises this process's soft limit on open files, up to the hard limit, to make room for @count
 * descriptors beyond Fenceline's usual needs. Returns how many of them fit. */
guint fnl_proc_reserve_descriptors (guint count);
