/* Loads a whole file. */

#pragma once

#include <gio/gio.h>

#include "fnl-reader.h"

G_BEGIN_DECLS

/* Called on the loading thread. Either may be NULL. */
typedef struct
{
  /* @fraction is negative when the size is unknown. */
  void (*progress) (double fraction, gpointer data);
  /* A few times a second, what can be shown already. Take a reference to keep it. */
  void (*partial) (FnlSession *session, gpointer data);
  gpointer data;
} FnlLoadObserver;

/* Blocks. "-" is standard input. @options and @observer may be NULL. An error names the file. */
FnlSession *fnl_load (const char *path,
                      const FnlReadOptions *options,
                      const FnlLoadObserver *observer,
                      GCancellable *cancellable,
                      GError **error);

/* The same through the cache, which takes big regular files and never makes a load fail.
 *
 * With a NULL @damaged, all of an index is verified before it is used. Otherwise spans are verified
 * as they are first read, and damage cancels @damaged, on any thread: the session is then wrong,
 * though safe to read, and the trace is to be loaded again. */
FnlSession *fnl_load_cached (const char *path,
                             const FnlReadOptions *options,
                             const FnlLoadObserver *observer,
                             GCancellable *damaged,
                             GCancellable *cancellable,
                             GError **error);

G_END_DECLS
