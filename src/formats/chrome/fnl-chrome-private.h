/* The state and functions shared by the files of the Chrome JSON reader. */

#pragma once

#include "fnl-chrome-event.h"
#include "fnl-chrome-extension.h"

typedef struct
{
  FnlBuilder *builder;
  FnlEvents *events;
  GString *scratch;

  /* The current event: its parsed JSON fields, and the FnlTraceEvent made from them. */
  const FnlChromeEvent *source;
  const FnlTraceEvent *event;
  gboolean is_incomplete; /* the current event lacks a required argument */

  GPtrArray *pieces;   /* reusable parsing state, one for each piece of text parsed in parallel */
  gsize list_size;     /* bytes read so far of the current list of events */
  gboolean is_lost;    /* set while skipping to the next event after a syntax error */
  gboolean has_events; /* an item with a "ph" key has been read */
  char *damage;        /* the message (see fnl-phrase.h) for the first syntax error, or NULL */

  /* The ids declared in a file that Fenceline exported. */
  FnlIdMap tracks;   /* from the tid of a declared track to its FnlTrackId */
  FnlIdMap timers;   /* from the `id` of a declared timer to its FnlTimerId */
  FnlIdMap counters; /* from a counter's tid to its FnlCounterId */
  FnlIdMap fences;   /* from `fence_id` to an FnlFenceId */
  FnlIdMap lanes;    /* hash of a thread and an async id -> index in `lane_lists` */
  GPtrArray *lane_lists;
  GByteArray *pass_args;
  gboolean is_within_export; /* between the first and last events of a Fenceline export */
} FnlChromeReader;

/* Reads a list of events, as the `read_items` callback of an FnlJsonHandler. After a syntax error
 * it resumes at the next whole event. */
gboolean fnl_chrome_read_list (gpointer reader, FnlJsonCursor *cursor, guint64 offset);
void fnl_chrome_piece_free (gpointer data);

/* Adds the event @source with its packed @args, or reports why it cannot be used. @offset is its
 * place in the input. */
void fnl_chrome_import (FnlChromeReader *self,
                        const FnlChromeEvent *source,
                        FnlArgs args,
                        guint64 offset);

/* Reads @event if it has one of Fenceline's own categories. Returns FALSE if the caller should add
 * it as an ordinary event, whose `args` may then be new and last until the next call. */
gboolean fnl_chrome_extension_read (FnlChromeReader *self, FnlTraceEvent *event, guint64 offset);

/* A callback that reads `self->event` into the session. It checks the event's arguments with
 * fnl_extension_require(), and adds nothing if that fails. */
typedef void (*FnlExtensionFunc) (FnlChromeReader *self);

/* Returns @condition. If that is FALSE, the event counts as lacking a required argument. */
static inline gboolean
fnl_extension_require (FnlChromeReader *self, gboolean condition)
{
  self->is_incomplete |= !condition;
  return condition;
}

typedef struct
{
  const char *category;
  char phase;
  FnlExtensionFunc read;
} FnlExtensionReader;

/* The readers for GPU queues, tasks and frame stats. The list ends with a NULL category. */
extern const FnlExtensionReader fnl_extension_record_readers[];

/* Getters for the current event's arguments. One of the wrong type counts as missing. */

gboolean fnl_extension_find_arg (const FnlChromeReader *self, const char *key, FnlArg *arg);
gboolean fnl_extension_find_uint (const FnlChromeReader *self, const char *key, guint64 *value);
gint64 fnl_extension_get_int (const FnlChromeReader *self, const char *key, gint64 fallback);
gboolean fnl_extension_get_boolean (const FnlChromeReader *self, const char *key);

/* The text under @key, or NULL. */
const char *fnl_extension_get_text (const FnlChromeReader *self, const char *key);

/* The number under @key, or NAN. The export writes numbers that are not finite as strings. */
double fnl_extension_get_double (const FnlChromeReader *self, const char *key);

/* The index in @names of the text under @key, or -1. */
int fnl_extension_get_choice (const FnlChromeReader *self,
                              const char *key,
                              const char *const *names);

/* The time under @key, or FNL_TIME_NONE if it is missing or out of range. */
FnlTime fnl_extension_get_time (const FnlChromeReader *self, const char *key);

/* The track whose tid is the argument under @key, or FNL_ID_NONE if it was not declared. */
FnlTrackId fnl_extension_get_track (const FnlChromeReader *self, const char *key);

/* The current event's "time_ns" argument, and its track. */
FnlMoment fnl_extension_get_moment (const FnlChromeReader *self);

/* Sets the kind of @track to @kind, unless it has one already. */
void fnl_extension_apply_kind (FnlEventTrack *track, FnlTrackKind kind);

/* Returns the @args of a GPU pass, with its frame number and pipeline statistics converted from
 * JSON back to the model's argument types. */
FnlArgs fnl_extension_restore_pass_args (FnlChromeReader *self, FnlArgs args);
