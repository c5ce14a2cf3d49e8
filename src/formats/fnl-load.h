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

G_END_DECLS
