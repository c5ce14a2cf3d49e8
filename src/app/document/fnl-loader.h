/* Loads a file off the main thread. */

#pragma once

#include "fnl-load.h"

G_BEGIN_DECLS

/* All are called on the main thread, and none once the loader is freed. */
typedef struct
{
  /* @fraction is negative when the size is unknown. @partial is NULL when there is no newer one. */
  void (*progress) (gpointer owner, double fraction, FnlSession *partial);
  /* With a session or an error. */
  void (*done) (gpointer owner, FnlSession *session, const GError *error);
  /* The owner heeds fnl_loader_get_damaged(), so a cached index is used before it is verified. */
  gboolean watches_damage;
} FnlLoaderFuncs;

typedef struct _FnlLoader FnlLoader;

/* Starts at once. @options, which may be NULL, are copied. */
FnlLoader *fnl_loader_new (GFile *file,
                           const FnlReadOptions *options,
                           const FnlLoaderFuncs *funcs,
                           gpointer owner);

/* Cancels, and does not wait. */
void fnl_loader_free (FnlLoader *self);

GFile *fnl_loader_get_file (const FnlLoader *self);
const FnlReadOptions *fnl_loader_get_options (const FnlLoader *self);

/* See fnl_load_cached(). */
GCancellable *fnl_loader_get_damaged (const FnlLoader *self);

/* For all later loads of this process, whatever the setting says. */
void fnl_loader_turn_cache_off (void);

G_END_DECLS
