/* What the readers of Fenceline's own Chrome events share: their state, and access to the arguments
 * of the current event. */

#pragma once

#include "fnl-chrome-extension.h"

struct _FnlChromeExtension
{
  FnlEvents *events;
  FnlBuilder *builder;
  const FnlTraceEvent *event; /* the one being read */

  FnlIdMap tracks;   /* from the tid of a declared track to its FnlTrackId */
  FnlIdMap timers;   /* from the `id` of a declared timer to its FnlTimerId */
  FnlIdMap counters; /* from a counter's tid to its FnlCounterId */
  FnlIdMap fences;   /* from `fence_id` to an FnlFenceId */
  FnlIdMap lanes;    /* from a track and an async id to a place in `lane_lists` */
  GPtrArray *lane_lists;
  GByteArray *pass_args;
  gboolean is_within_export;
};

/* Reads `self->event`. Returns FALSE, and adds nothing, if the event lacks a required argument. */
typedef gboolean (*FnlExtensionFunc) (FnlChromeExtension *self);

typedef struct
{
  const char *category;
  char phase;
  FnlExtensionFunc read;
} FnlExtensionReader;

/* The readers for GPU queues, tasks and frame stats. The list ends with a NULL category. */
extern const FnlExtensionReader fnl_extension_record_readers[];

/* The arguments of the current event. One of the wrong type counts as missing. */

gboolean fnl_extension_find_arg (const FnlChromeExtension *self, const char *key, FnlArg *arg);
gboolean fnl_extension_find_uint (const FnlChromeExtension *self, const char *key, guint64 *value);
gint64 fnl_extension_get_int (const FnlChromeExtension *self, const char *key, gint64 fallback);
gboolean fnl_extension_get_boolean (const FnlChromeExtension *self, const char *key);

/* The text under @key, or NULL. */
const char *fnl_extension_get_text (const FnlChromeExtension *self, const char *key);

/* The number under @key, or NAN. The export writes numbers that are not finite as strings. */
double fnl_extension_get_double (const FnlChromeExtension *self, const char *key);

/* The index of the text among @names, or -1. */
int fnl_extension_get_choice (const FnlChromeExtension *self,
                              const char *key,
                              const char *const *names);

/* The time under @key, or FNL_TIME_NONE if it is missing or out of range. */
FnlTime fnl_extension_get_time (const FnlChromeExtension *self, const char *key);

/* The declared track whose tid the argument is, or FNL_ID_NONE. */
FnlTrackId fnl_extension_get_track (const FnlChromeExtension *self, const char *key);

/* The declared track that the event itself is on, or FNL_ID_NONE. */
FnlTrackId fnl_extension_get_own_track (const FnlChromeExtension *self);

/* Makes @track of @kind, unless its kind is known already. */
void fnl_extension_apply_kind (FnlEventTrack *track, FnlTrackKind kind);

/* The arguments of a GPU pass, with its frame and its statistics as the model's own types. */
FnlArgs fnl_extension_restore_pass_args (FnlChromeExtension *self, FnlArgs args);
