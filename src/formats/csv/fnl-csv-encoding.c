#include "config.h"

#include "fnl-csv-encoding-private.h"

#include <string.h>

#define BYTE_ORDER_MARK 0xfeff
#define REPLACEMENT 0xfffd

static void
add_unit (FnlCsvTranscoder *self, gunichar unit, GString *text)
{
  gboolean is_high = (unit & ~0x3ffu) == 0xd800, is_low = (unit & ~0x3ffu) == 0xdc00;

  if (self->high_surrogate != 0 && is_low)
    g_string_append_unichar (text,
                             0x10000 + ((self->high_surrogate & 0x3ff) << 10) + (unit & 0x3ff));
  else if (self->high_surrogate != 0 || is_low)
    g_string_append_unichar (text, REPLACEMENT);

  if (unit < 0x80)
    g_string_append_c (text, (char) unit);
  else if (!is_high && !is_low && unit != BYTE_ORDER_MARK)
    g_string_append_unichar (text, unit);

  self->high_surrogate = is_high ? unit : 0;
}

static void
convert (FnlCsvTranscoder *self, const guint8 *data, gsize size, GString *text)
{
  guint low = self->encoding == FNL_CSV_UTF16_BE;

  if (self->encoding == FNL_CSV_BYTES)
    {
      g_string_append_len (text, (const char *) data, size);
      return;
    }

  for (gsize i = 0; i < size; i++)
    {
      self->held[self->n_held++] = data[i];
      if (self->n_held == 2)
        {
          add_unit (self, self->held[low] | self->held[1 - low] << 8, text);
          self->n_held = 0;
        }
    }
}

/* Without a mark, the zero bytes of the first two letters give UTF-16 away. */
static void
decide (FnlCsvTranscoder *self, GString *text)
{
  guint8 head[sizeof self->held];
  gsize n_skipped;

  memcpy (head, self->held, sizeof head);
  n_skipped = memcmp (head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

  if (memcmp (head, "\xff\xfe", 2) == 0 || (head[1] == 0 && head[3] == 0))
    self->encoding = FNL_CSV_UTF16_LE;
  else if (memcmp (head, "\xfe\xff", 2) == 0 || (head[0] == 0 && head[2] == 0))
    self->encoding = FNL_CSV_UTF16_BE;
  else
    self->encoding = FNL_CSV_BYTES;

  self->n_held = 0;
  convert (self, head + n_skipped, sizeof head - n_skipped, text);
}

void
fnl_csv_transcode (FnlCsvTranscoder *self, const guint8 *data, gsize size, GString *text)
{
  for (; self->encoding == FNL_CSV_UNDECIDED && size > 0; size--)
    {
      self->held[self->n_held++] = *data++;
      if (self->n_held == sizeof self->held)
        decide (self, text);
    }

  if (size > 0)
    convert (self, data, size, text);
}
