#include "config.h"

#include "fnl-utf16.h"

struct _FnlUtf16
{
  gboolean is_big_endian;
  int first_byte;          /* of a unit, or -1 */
  gunichar high_surrogate; /* or 0 */
  GString *output;
};

FnlUtf16 *
fnl_utf16_new (gboolean is_big_endian)
{
  FnlUtf16 *self = g_new0 (FnlUtf16, 1);

  self->is_big_endian = is_big_endian;
  self->first_byte = -1;
  self->output = g_string_new (NULL);

  return self;
}

FnlUtf16 *
fnl_utf16_new_for_mark (const guint8 mark[2])
{
  gboolean is_big_endian = mark[0] == 0xfe && mark[1] == 0xff;

  return is_big_endian || (mark[0] == 0xff && mark[1] == 0xfe) ? fnl_utf16_new (is_big_endian)
                                                               : NULL;
}

void
fnl_utf16_free (FnlUtf16 *self)
{
  g_string_free (self->output, TRUE);
  g_free (self);
}

static void
add_unit (FnlUtf16 *self, gunichar unit)
{
  gunichar high = self->high_surrogate;

  self->high_surrogate = fnl_is_high_surrogate (unit) ? unit : 0;

  if (high != 0 && fnl_is_low_surrogate (unit))
    unit = fnl_join_surrogates (high, unit);
  else if (high != 0)
    g_string_append_unichar (self->output, FNL_REPLACEMENT_CHARACTER);

  if (self->high_surrogate == 0)
    g_string_append_unichar (self->output,
                             fnl_is_low_surrogate (unit) ? FNL_REPLACEMENT_CHARACTER : unit);
}

const GString *
fnl_utf16_convert (FnlUtf16 *self, const guint8 *data, gsize size)
{
  g_string_truncate (self->output, 0);

  for (gsize i = 0; i < size; i++)
    {
      int first = self->first_byte;

      self->first_byte = first < 0 ? data[i] : -1;

      if (first >= 0)
        add_unit (self, self->is_big_endian ? first << 8 | data[i] : data[i] << 8 | first);
    }

  return self->output;
}
