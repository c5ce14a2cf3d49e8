/* Loads a trace from a file or from standard input. */

#pragma once

#include <gio/gio.h>

#include "fnl-reader.h"

/* Callbacks that report on a load. They run on the loading thread, and either may be NULL. */
typedef struct
{
  /* @fraction is the share of the file read so far, or negative when its size is unknown. */
  void (*progress) (double fraction, gpointer data);
  /* Called a few times a second with what has been read so far. Take a reference to keep it. */
  void (*partial) (FnlSession *session, gpointer data);
  gpointer data;
} FnlLoadObserver;

/* Blocks until @path is loaded; "-" is standard input. @options and @observer may be NULL. The
 * message of an error names the file. */
FnlSession *fnl_load (const char *path,
                      const FnlReadOptions *options,
                      const FnlLoadObserver *observer,
                      GCancellable *cancellable,
                      GError **error);

/* Like fnl_load(), but a large regular file is restored from the cache, or saved to it. A fault of
 * the cache never makes the load fail.
 *
 * If @damaged is NULL, the whole cached index is verified before it is used. Otherwise spans are
 * verified when they are first read, and damage cancels @damaged, on any thread. The session is
 * then wrong, though safe to read, and the caller should load the trace again. */
FnlSession *fnl_load_cached (const char *path,
                             const FnlReadOptions *options,
                             const FnlLoadObserver *observer,
                             GCancellable *damaged,
                             GCancellable *cancellable,
                             GError **error);
