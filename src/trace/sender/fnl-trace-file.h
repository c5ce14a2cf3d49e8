/* The file that a process records into, and the names that it has. No recording is overwritten.
 *
 * A process that finds a recording of its own, from before a shutdown or an exec, adds to it. Any
 * other starts in NAME-PID.fnl, and takes NAME.fnl once it has shown that it is the game. */

#pragma once

#include <limits.h>

#include "api/fnl-trace-core.h"

typedef enum
{
  FNL_TRACE_FILE_SETTLED,  /* keeps the name that it has */
  FNL_TRACE_FILE_WAITING,  /* at NAME-PID.fnl */
  FNL_TRACE_FILE_BORROWED, /* at NAME.fnl, which was there and empty */
} FnlTraceFileState;

/* Starts out as zeros, and is kept from one recording to the next. */
typedef struct
{
  FnlTraceFileState state;
  bool is_continued; /* it has the stream's header already */
  char setting[PATH_MAX];
  pid_t process;
  char name[PATH_MAX]; /* absolute, as the game may change its folder */
  char path[PATH_MAX]; /* where it is now */
} FnlTraceFile;

/* "%p" in @setting is the process id. Returns a descriptor that never blocks, or -1 with errno set
 * after saying why on standard error. */
int fnl_trace_file_open (FnlTraceFile *self, const char *setting);

/* Moves an earlier recording aside to the first free NAME-N.fnl, and takes its name. One that
 * another process is still recording into is left alone. */
void fnl_trace_file_take_name (FnlTraceFile *self);

/* At the end of a recording that may never have taken the name. Without @has_events it is removed.
 * Otherwise it gets the name if that is free. */
void fnl_trace_file_settle (FnlTraceFile *self, bool has_events);
