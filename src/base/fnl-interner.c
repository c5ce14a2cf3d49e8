#include "config.h"

#include "fnl-interner.h"

#include <string.h>
#include <xxhash.h>

#include "fnl-race-notes.h"

typedef struct
{
  const char *text;
  guint32 length;
  guint32 hash;
} Slot;

struct _FnlInterner
{
  GStringChunk *strings;
  Slot *slots;
  gsize capacity;
  gsize length;
  gsize n_bytes;
};

FnlInterner *
fnl_interner_new (void)
{
  FnlInterner *self = g_atomic_rc_box_new0 (FnlInterner);

  self->strings = g_string_chunk_new (16384);
  self->capacity = 64;
  self->slots = g_new0 (Slot, self->capacity);

  return self;
}

FnlInterner *
fnl_interner_ref (FnlInterner *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
interner_clear (gpointer data)
{
  FnlInterner *self = data;

  fnl_note_last_unref (self);
  g_string_chunk_free (self->strings);
  g_free (self->slots);
}

void
fnl_interner_unref (FnlInterner *self)
{
  fnl_note_unref (self);
  g_atomic_rc_box_release_full (self, interner_clear);
}

/* The slot that has @key, or the empty one where it belongs. */
static Slot *
find_slot (FnlInterner *self, Slot key)
{
  for (gsize i = key.hash;; i++)
    {
      Slot *slot = &self->slots[i & (self->capacity - 1)];

      if (slot->text == NULL
          || (slot->hash == key.hash && slot->length == key.length
              && memcmp (slot->text, key.text, key.length) == 0))
        return slot;
    }
}

static void
grow (FnlInterner *self)
{
  g_autofree Slot *old = self->slots;
  gsize old_capacity = self->capacity;

  self->capacity *= 2;
  self->slots = g_new0 (Slot, self->capacity);
  for (gsize i = 0; i < old_capacity; i++)
    if (old[i].text != NULL)
      *find_slot (self, old[i]) = old[i];
}

const char *
fnl_interner_add (FnlInterner *self, const char *text, gsize length)
{
  Slot key = { length > 0 ? text : "", length, (guint32) XXH3_64bits (text, length) };
  Slot *slot = find_slot (self, key);

  if (slot->text != NULL)
    return slot->text;

  if (!g_utf8_validate_len (key.text, length, NULL))
    {
      g_autofree char *valid = g_utf8_make_valid (text, (gssize) length);

      return fnl_interner_add (self, valid, strlen (valid));
    }

  key.text = g_string_chunk_insert_len (self->strings, key.text, (gssize) length);
  *slot = key;
  self->n_bytes += length + 1;
  if (++self->length * 2 > self->capacity)
    grow (self);

  return key.text;
}

gsize
fnl_interner_get_memory_size (const FnlInterner *self)
{
  return self->n_bytes + self->capacity * sizeof (Slot);
}
