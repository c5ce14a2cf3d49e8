#include "config.h"

#include "fnl-protocol.h"

#include <glib/gi18n-lib.h>

/* List a new protocol here. When the user gives an address without a protocol, these are tried in
 * order. Fenceline's and Unreal's are declared in the header instead, since they have sources of
 * their own. */
#define FOR_EACH_PROTOCOL(DO) DO (fnl_tracy_protocol)

#define DECLARE(protocol) extern const FnlProtocol protocol;
#define LIST(protocol) &(protocol),

FOR_EACH_PROTOCOL (DECLARE)

const FnlProtocol *const *
fnl_protocols_get_all (void)
{
  static const FnlProtocol *const protocols[] = { &fnl_fenceline_protocol, &fnl_unreal_protocol,
                                                  FOR_EACH_PROTOCOL (LIST) NULL };

  return protocols;
}

const FnlProtocol *
fnl_protocols_find_listener (const char *address)
{
  g_return_val_if_fail (address != NULL, NULL);

  FNL_FOR_PROTOCOLS (protocol)
    if (protocol->tcp != NULL && protocol->tcp->listens_at (address))
      return protocol;

  return NULL;
}

static gboolean
has_extension (const char *path, const FnlProtocol *protocol)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && protocol->extension != NULL
         && g_ascii_strcasecmp (dot + 1, protocol->extension) == 0;
}

gboolean
fnl_protocol_matches_path (const FnlProtocol *self, const char *path)
{
  return g_str_equal (path, "-") || has_extension (path, self);
}

const char *
fnl_protocols_get_not_whole_error (const char *path)
{
  FNL_FOR_PROTOCOLS (protocol)
    if (protocol->spool_policy == FNL_SPOOL_WHOLE_STREAM && has_extension (path, protocol))
      return _ (protocol->not_whole_error);

  return NULL;
}

void
fnl_connection_accept_block (FnlConnection *self, const FnlFramedBlock *block)
{
  const FnlWireBlockHeader *header = &block->header;

  g_byte_array_append (self->accepted, block->payload - FNL_WIRE_BLOCK_HEADER_SIZE,
                       FNL_WIRE_BLOCK_HEADER_SIZE + header->stored_size);
  if (header->type == FNL_WIRE_BLOCK_DEFINITIONS)
    fnl_prologue_add_block (self->prologue, block);
  else if (header->type == FNL_WIRE_BLOCK_WATERMARK && fnl_time_is_valid (header->time))
    self->watermark = header->time;
}
