/* The state and functions shared by the files of the Chrome JSON writer. Each group of tracks
 * becomes a process, and each track a thread. An event's JSON object stays open for more keys until
 * the next event begins. */

#pragma once

#include "export/fnl-export-private.h"
#include "fnl-chrome-extension.h"
#include "syntax/fnl-json-writer.h"

typedef struct
{
  FnlExport *export;
  const FnlSession *session;
  FnlJsonWriter *json;

  GHashTable *groups; /* from the name of a group to its pid */
  guint *pids;        /* track id -> pid */
  guint last_tid;
} FnlChromeWriter;

/* The tid that a track has in the JSON. FNL_ID_NONE becomes 0, which no track has. */
#define TID(track) ((guint32) ((track) + 1))

/* Returns the pid for a @group of tracks (or NULL), and declares that process on first use. */
guint fnl_chrome_ensure_process (FnlChromeWriter *self, const char *group);

/* Declares a thread for data that has no track in the session, and returns its tid. */
guint fnl_chrome_add_thread (FnlChromeWriter *self, guint pid, const char *name);

/* Begins an event. In all fnl_chrome_begin functions, @category may be NULL. */
void fnl_chrome_begin_event (FnlChromeWriter *self,
                             char phase,
                             const char *name,
                             const char *category,
                             guint pid,
                             guint tid);

/* Begins an event with a timestamp. The track of @moment may be FNL_ID_NONE. */
void fnl_chrome_begin_moment (FnlChromeWriter *self,
                              char phase,
                              const char *name,
                              const char *category,
                              FnlMoment moment);

/* Begins a metadata event, which other viewers ignore, and opens its "args". The time of @moment
 * may be FNL_TIME_NONE, and its track FNL_ID_NONE. */
void fnl_chrome_begin_record (FnlChromeWriter *self, const char *category, FnlMoment moment);

/* Adds the keys `ts` and `dur`, for the part of @range that is exported. */
void fnl_chrome_add_interval (FnlChromeWriter *self, FnlRange range);
void fnl_chrome_add_timestamp (FnlChromeWriter *self, FnlTime time);

void fnl_chrome_begin_args (FnlChromeWriter *self);
void fnl_chrome_add_args (FnlChromeWriter *self, FnlArgs args);

/* Optional keys: a @text of NULL or a @time of FNL_TIME_NONE adds nothing. */
void fnl_chrome_add_text (FnlChromeWriter *self, const char *key, const char *text);
void fnl_chrome_add_nanoseconds (FnlChromeWriter *self, const char *key, FnlTime time);

void fnl_chrome_add_statistics (FnlChromeWriter *self, const FnlPipelineStatistics *statistics);

/* Writes the session's data other than the declarations of tracks and timers, frames and spans. */
void fnl_chrome_write_records (FnlChromeWriter *self);
