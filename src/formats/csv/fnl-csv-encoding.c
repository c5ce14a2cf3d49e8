#include "config.h"

#include "fnl-csv-encoding-private.h"

#include <string.h>

void
fnl_csv_transcoder_clear (FnlCsvTranscoder *self)
{
  g_clear_pointer (&self->utf16, fnl_utf16_free);
}

static void
convert (FnlCsvTranscoder *self, const guint8 *data, gsize size, GString *text)
{
  const GString *converted =
      self->utf16 != NULL ? fnl_utf16_convert (self->utf16, data, size) : NULL;

  if (converted != NULL)
    g_string_append_len (text, converted->str, (gssize) converted->len);
  else
    g_string_append_len (text, (const char *) data, (gssize) size);
}

/* The zero bytes of the first two letters give UTF-16 away. */
static void
read_head (FnlCsvTranscoder *self, GString *text)
{
  const guint8 *head = self->head;
  gsize n_skipped = memcmp (head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  gboolean is_big_endian = head[0] == 0 && head[2] == 0;

  if (is_big_endian || (head[1] == 0 && head[3] == 0))
    self->utf16 = fnl_utf16_new (is_big_endian);

  convert (self, head + n_skipped, sizeof self->head - n_skipped, text);
}

void
fnl_csv_transcode (FnlCsvTranscoder *self, const guint8 *data, gsize size, GString *text)
{
  for (; self->head_size < sizeof self->head && size > 0; size--)
    {
      self->head[self->head_size++] = *data++;
      if (self->head_size == sizeof self->head)
        read_head (self, text);
    }

  if (size > 0)
    convert (self, data, size, text);
}
