#include "config.h"

#include "fnl-native-extension.h"

#include "fnl-native-samples.h"
#include "notes/fnl-notes.h"

static void
read_notes (FnlNativeReader *self, const FnlWireFields *record)
{
  if (record->type == FNL_WIRE_NOTES)
    fnl_builder_add_attachment (self->builder, FNL_NOTES_ATTACHMENT, record->name);
}

/* The user's notes have no `write`, since notes/fnl-notes-block.c appends them to the file. */
static const FnlNativeExtension notes = { .block = FNL_WIRE_BLOCK_NOTES, .read = read_notes };

static const FnlNativeExtension *const extensions[] = { &fnl_native_samples, &notes };

const FnlNativeExtension *
fnl_native_find_extension (FnlWireBlockType block)
{
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (extensions[i]->block == block)
      return extensions[i];

  return NULL;
}

gpointer
fnl_native_get_state (const FnlNativeReader *self, const FnlNativeExtension *extension)
{
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (extensions[i] == extension)
      return self->extension_states[i];

  g_assert_not_reached ();
}

void
fnl_native_init_extensions (FnlNativeReader *self)
{
  self->extension_states = g_new (gpointer, G_N_ELEMENTS (extensions));
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    self->extension_states[i] = g_malloc0 (extensions[i]->state_size);
}

void
fnl_native_clear_extensions (FnlNativeReader *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    {
      if (extensions[i]->clear_state != NULL)
        extensions[i]->clear_state (self->extension_states[i]);
      g_free (self->extension_states[i]);
    }
  g_free (self->extension_states);
}

void
fnl_native_add_extension_usage (const FnlNativeReader *self, FnlUsage *usage)
{
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (extensions[i]->hold != NULL)
      extensions[i]->hold (self->extension_states[i], usage);
}

void
fnl_native_write_extensions (FnlNativeWriter *writer)
{
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (extensions[i]->write != NULL)
      extensions[i]->write (writer);
}
