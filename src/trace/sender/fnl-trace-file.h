/* The file that a process records into, and its renaming. No recording is overwritten.
 *
 * A process that finds a recording of its own, from before a shutdown or an exec, appends to it.
 * Any other process starts in NAME-PID.fnl, and renames that to NAME.fnl once a frame or a scope
 * has shown that it is the game. */

#pragma once

#include <limits.h>

#include "api/fnl-trace-core.h"

typedef enum
{
  FNL_TRACE_FILE_SETTLED,  /* the file has its final name */
  FNL_TRACE_FILE_WAITING,  /* the file is NAME-PID.fnl, and may yet be renamed to NAME.fnl */
  FNL_TRACE_FILE_BORROWED, /* the file is NAME.fnl, which already existed and was empty */
} FnlTraceFileState;

/* The output file. Initialise it to zeros once; it is kept from one recording to the next. */
typedef struct
{
  FnlTraceFileState state;
  bool is_continued; /* we are appending to an earlier recording, so write no header */
  char setting[PATH_MAX];
  pid_t process;
  char name[PATH_MAX]; /* the path of NAME.fnl; absolute, as the game may call chdir() */
  char path[PATH_MAX]; /* the path of NAME-PID.fnl, while the state is FNL_TRACE_FILE_WAITING */
} FnlTraceFile;

/* Opens the file that @setting names, where "%p" is the process id. Returns a descriptor that never
 * blocks, or -1 with errno set after saying why on standard error. */
int fnl_trace_file_open (FnlTraceFile *self, const char *setting);

/* Renames this recording to NAME.fnl, after moving an earlier one to the first free NAME-N.fnl.
 * Renames nothing if another process is still recording into NAME.fnl. */
void fnl_trace_file_take_name (FnlTraceFile *self);

/* Gives the file its final name at the end of a recording. A file that is still NAME-PID.fnl is
 * removed unless it @has_events, and otherwise renamed to NAME.fnl if that name is free. */
void fnl_trace_file_settle (FnlTraceFile *self, bool has_events);
