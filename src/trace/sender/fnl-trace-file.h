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
  FNL_TRACE_FILE_WAITING,  /* the file is at NAME-PID.fnl */
  FNL_TRACE_FILE_BORROWED, /* the file is at NAME.fnl, which was there and empty */
} FnlTraceFileState;

/* The output file. Initialize it to zeros once; it is kept from one recording to the next. */
typedef struct
{
  FnlTraceFileState state;
  bool is_continued; /* the file has the stream's header already */
  char setting[PATH_MAX];
  pid_t process;
  char name[PATH_MAX]; /* absolute, as the game may change its folder */
  char path[PATH_MAX]; /* NAME-PID.fnl, while the state is WAITING */
} FnlTraceFile;

/* Opens the file that @setting names, where "%p" is the process id. Returns a descriptor that never
 * blocks, or -1 with errno set after saying why on standard error. */
int fnl_trace_file_open (FnlTraceFile *self, const char *setting);

/* Renames this recording to NAME.fnl, after moving an earlier one to the first free NAME-N.fnl.
 * Renames nothing if another process is still recording into NAME.fnl. */
void fnl_trace_file_take_name (FnlTraceFile *self);

/* Gives the file its final name at the end of a recording. If it has not taken NAME.fnl yet, it
 * gets that name if it is free, or is removed unless it @has_events. */
void fnl_trace_file_settle (FnlTraceFile *self, bool has_events);
