/* What each kind of source implements, and what a recording calls on its thread. */

#pragma once

#include "fnl-source.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_STREAM_FENCELINE,
  FNL_STREAM_UNREAL,
} FnlStreamKind;

/* How the stream before went. */
typedef enum
{
  FNL_ATTEMPT_NONE,
  FNL_ATTEMPT_USELESS, /* it was not of the expected kind */
  FNL_ATTEMPT_NO_FRAMES,
} FnlAttempt;

typedef struct
{
  FnlStreamKind kind;

  /* Waits for a connection. After an attempt, NULL without an error means that none will follow. */
  GSocket *(*connect) (FnlSource *self,
                       FnlAttempt previous,
                       GCancellable *cancellable,
                       GError **error);

  /* No further connection is wanted. May be NULL. */
  void (*stop_listening) (FnlSource *self);

  /* At the very end: a sentence on what became of the game, or NULL. May be NULL. */
  char *(*finish) (FnlSource *self, GCancellable *cancellable);

  void (*clear) (FnlSource *self);
} FnlSourceClass;

struct _FnlSource
{
  const FnlSourceClass *class;
  char *title;
  char *activity;
  char *token;
  gboolean is_remote; /* a silent peer is then given up on */
};

/* Allocates @size bytes, which start with the source, and takes @activity. */
gpointer fnl_source_alloc (const FnlSourceClass *class,
                           gsize size,
                           const char *title,
                           char *activity);

gboolean fnl_socket_check_same_user (GSocket *socket, GError **error);

/* @address is "HOST" or "HOST:PORT". */
GSocketConnection *fnl_socket_connect_tcp (const char *address,
                                           guint16 default_port,
                                           GCancellable *cancellable,
                                           GError **error);

G_END_DECLS
