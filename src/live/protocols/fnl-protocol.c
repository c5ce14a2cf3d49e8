#include "config.h"

#include "fnl-protocol.h"

#include <glib/gi18n-lib.h>

static const FnlProtocol *const protocols[] = {
  &fnl_fenceline_protocol,
  &fnl_tracy_protocol,
  &fnl_unreal_protocol,
};

const FnlProtocol *
fnl_protocols_find_by_option (const char *option)
{
  g_return_val_if_fail (option != NULL, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (protocols); i++)
    if (g_strcmp0 (protocols[i]->attach_option, option) == 0)
      return protocols[i];

  return NULL;
}

const FnlProtocol *
fnl_protocols_find_listener (const char *address)
{
  g_return_val_if_fail (address != NULL, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (protocols); i++)
    if (protocols[i]->listens_at != NULL && protocols[i]->listens_at (address))
      return protocols[i];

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
  for (gsize i = 0; i < G_N_ELEMENTS (protocols); i++)
    if (protocols[i]->spool_policy == FNL_SPOOL_WHOLE_STREAM && has_extension (path, protocols[i]))
      return _ (protocols[i]->not_whole_error);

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
