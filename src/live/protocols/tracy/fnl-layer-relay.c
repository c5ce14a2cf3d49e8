#include "config.h"

#include "fnl-layer-relay.h"

#include "fnl/fnl-framer.h"
#include "fnl/fnl-prologue.h"
#include "sources/fnl-source-private.h"

#define READ_SIZE 65536

/* The most socket reads in one call of produce(), which must not block. */
#define MAX_READS 256

/* How long to wait for the layer's last blocks, which an exiting program sends after it has
 * disconnected from Tracy. */
#define EXIT_PATIENCE (500 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  FnlInstrument instrument;
  GPid pid;
  GSocket *listener; /* where the layer will connect; NULL once it has */
  GSocket *socket;   /* the layer's connection, or NULL while there is none */
  GByteArray *received;
  FnlFramer *framer;
  const FnlWireOutput *output; /* where blocks are passed on to; valid only during produce() */
} Relay;

static gboolean
pass_block_on (const FnlFramedBlock *block, gpointer data, GError **error)
{
  const FnlWireOutput *output = ((Relay *) data)->output;

  output->write (block->payload - FNL_WIRE_BLOCK_HEADER_SIZE,
                 FNL_WIRE_BLOCK_HEADER_SIZE + block->header.stored_size, output->data);
  return TRUE;
}

/* Takes @socket as the layer's connection if it comes from the game's process, and sends the
 * greeting. One non-blocking send is enough, since a new socket's buffer is empty. */
static void
consider (Relay *self, GSocket *socket)
{
  g_autoptr (GByteArray) greeting = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (greeting);
  GPid pid;

  if (!fnl_socket_check_same_user (socket, &pid, NULL) || pid != self->pid)
    return;

  fnl_wire_write_header (&output);
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_COMMANDS, 0,
                         FNL_WIRE_RECORD (FNL_WIRE_HELLO, FNL_WIRE_STRINGS ("")));
  g_socket_set_blocking (socket, FALSE);
  g_socket_send (socket, (const char *) greeting->data, greeting->len, NULL, NULL);

  self->socket = g_object_ref (socket);
  g_clear_object (&self->listener);
}

static void
receive (Relay *self)
{
  for (GSocket *socket;
       self->listener != NULL && (socket = g_socket_accept (self->listener, NULL, NULL)) != NULL;
       g_object_unref (socket))
    consider (self, socket);

  for (guint i = 0; self->socket != NULL && i < MAX_READS; i++)
    {
      g_autoptr (GError) error = NULL;
      guint before = self->received->len;
      char *buffer =
          (char *) g_byte_array_set_size (self->received, before + READ_SIZE)->data + before;
      gssize size = g_socket_receive (self->socket, buffer, READ_SIZE, NULL, &error);

      g_byte_array_set_size (self->received, before + MAX (size, 0));
      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        break;
      if (size <= 0)
        g_clear_object (&self->socket);
    }
}

static void
produce (FnlInstrument *instrument, FnlInstrumentOutput *output)
{
  Relay *self = (Relay *) instrument;

  receive (self);
  self->output = &output->blocks;
  if (self->received->len > 0
      && !fnl_framer_feed (self->framer, self->received->data, self->received->len, NULL))
    g_clear_object (&self->socket);
  g_byte_array_set_size (self->received, 0);
}

static void
stop (FnlInstrument *instrument)
{
  Relay *self = (Relay *) instrument;
  gint64 deadline = g_get_monotonic_time () + EXIT_PATIENCE;

  for (receive (self); self->socket != NULL && g_get_monotonic_time () < deadline; receive (self))
    g_socket_condition_timed_wait (self->socket, G_IO_IN, EXIT_PATIENCE / 10, NULL, NULL);

  g_clear_object (&self->socket);
  g_clear_object (&self->listener);
}

static void
relay_free (FnlInstrument *instrument)
{
  g_autofree Relay *self = (Relay *) instrument;

  g_clear_object (&self->socket);
  g_clear_object (&self->listener);
  g_byte_array_unref (self->received);
  fnl_framer_free (self->framer);
}

FnlInstrument *
fnl_layer_relay_new (GPid pid, GSocket *listener, GSocket *accepted)
{
  static const FnlFramerFuncs funcs = { pass_block_on };
  Relay *self;

  g_return_val_if_fail (G_IS_SOCKET (listener), NULL);

  self = g_new0 (Relay, 1);
  self->instrument = (FnlInstrument){ .produce = produce, .stop = stop, .free = relay_free };
  self->pid = pid;
  self->listener = g_object_ref (listener);
  self->received = g_byte_array_new ();
  self->framer = fnl_framer_new (&funcs, self);
  if (accepted != NULL)
    consider (self, accepted);

  return &self->instrument;
}
