/* What the files of the Chrome JSON reader share. */

#pragma once

#include "fnl-chrome-event.h"
#include "fnl-chrome-extension.h"

typedef struct
{
  FnlBuilder *builder;
  FnlEvents *events;
  GString *scratch;

  /* The current event, as it was parsed and as it is added. */
  const FnlChromeEvent *source;
  const FnlTraceEvent *event;
  gboolean is_incomplete; /* see fnl_extension_require() */

  GPtrArray *pieces;   /* of the list's text, made on first use */
  gsize list_size;     /* the bytes of the current list that were read so far */
  gboolean is_lost;    /* after a syntax error, while looking for the next event */
  gboolean has_events; /* some item had a phase */
  char *damage;        /* a phrase for the first syntax error in the list, or NULL */

  /* What Fenceline's own events have declared. */
  FnlIdMap tracks;   /* from the tid of a declared track to its FnlTrackId */
  FnlIdMap timers;   /* from the `id` of a declared timer to its FnlTimerId */
  FnlIdMap counters; /* from a counter's tid to its FnlCounterId */
  FnlIdMap fences;   /* from `fence_id` to an FnlFenceId */
  FnlIdMap lanes;    /* from a track and an async id to a place in `lane_lists` */
  GPtrArray *lane_lists;
  GByteArray *pass_args;
  gboolean is_within_export; /* the export's last event is still to come */
} FnlChromeReader;

/* The `read_items` of an FnlJsonHandler. After damage it goes on with the next whole event. */
gboolean fnl_chrome_read_list (gpointer reader, FnlJsonCursor *cursor, guint64 offset);
void fnl_chrome_piece_free (gpointer data);

/* Adds the event @source with its packed @args, or reports why it cannot be used. @offset is its
 * place in the input. */
void fnl_chrome_import (FnlChromeReader *self,
                        const FnlChromeEvent *source,
                        FnlArgs args,
                        guint64 offset);

/* Reads @event if it is one of Fenceline's own. Returns FALSE if the caller is still to add it as
 * an ordinary event; its arguments may then have been replaced by ones that last until the next
 * call. */
gboolean fnl_chrome_extension_read (FnlChromeReader *self, FnlTraceEvent *event, guint64 offset);

/* A callback that reads `self->event`. It adds nothing unless fnl_extension_require() holds. */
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

/* The arguments of the current event. One of the wrong type counts as missing. */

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

/* The declared track whose tid is the argument under @key, or FNL_ID_NONE. */
FnlTrackId fnl_extension_get_track (const FnlChromeReader *self, const char *key);

/* The time of the current record, and the track that its event is on. */
FnlMoment fnl_extension_get_moment (const FnlChromeReader *self);

/* Sets the kind of @track to @kind, unless it has one already. */
void fnl_extension_apply_kind (FnlEventTrack *track, FnlTrackKind kind);

/* The arguments of a GPU pass, with its frame and its statistics as the model's own types. */
FnlArgs fnl_extension_restore_pass_args (FnlChromeReader *self, FnlArgs args);
