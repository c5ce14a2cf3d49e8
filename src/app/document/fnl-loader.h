/* Loads a file off the main thread. */

#pragma once

#include "fnl-load.h"

/* The callbacks run on the main thread, and never after the loader is freed. */
typedef struct
{
  /* Optional. @fraction is negative when the size is unknown. @partial is what has been read so
   * far, or NULL if nothing was added since the last call. */
  void (*progress) (gpointer owner, double fraction, FnlSession *partial);
  /* Called when the load ends, with either a session or an error. */
  void (*done) (gpointer owner, FnlSession *session, const GError *error);
  /* Set this if the owner watches fnl_loader_get_damaged(). The loader may then use a cached index
   * before it is verified. */
  gboolean watches_damage;
} FnlLoaderFuncs;

typedef struct _FnlLoader FnlLoader;

/* Starts loading @file at once. @options, which may be NULL, are copied. */
FnlLoader *fnl_loader_new (GFile *file,
                           const FnlReadOptions *options,
                           const FnlLoaderFuncs *funcs,
                           gpointer owner);

/* Cancels the load without waiting for its thread. */
void fnl_loader_free (FnlLoader *self);

GFile *fnl_loader_get_file (const FnlLoader *self);
const FnlReadOptions *fnl_loader_get_options (const FnlLoader *self);

/* Cancelled when the cached index proves damaged. NULL without `watches_damage`. */
GCancellable *fnl_loader_get_damaged (const FnlLoader *self);

/* Turns the cache off for all later loads of this process, whatever the setting says. */
void fnl_loader_turn_cache_off (void);
