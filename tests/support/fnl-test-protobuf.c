#include "config.h"

#include "fnl-test-protobuf.h"

#include "syntax/fnl-protobuf.h"

static void
put_varint (GByteArray *out, guint64 value)
{
  do
    {
      guint8 byte = (value & 0x7f) | (value >= 0x80 ? 0x80 : 0);

      g_byte_array_append (out, &byte, 1);
      value >>= 7;
    }
  while (value != 0);
}

void
fnl_test_put_uint (GByteArray *out, guint number, guint64 value)
{
  put_varint (out, FNL_VARINT (number));
  put_varint (out, value);
}

void
fnl_test_put_bytes (GByteArray *out, guint number, gconstpointer data, gsize size)
{
  put_varint (out, FNL_BYTES (number));
  put_varint (out, size);
  g_byte_array_append (out, data, size);
}

static void
put_fixed (GByteArray *out, guint number, char mark, char **at)
{
  union
  {
    double real;
    guint64 bits;
  } value;

  if (mark == '=')
    value.real = g_ascii_strtod (*at, at);
  else
    value.bits = g_ascii_strtoull (*at, at, 10);

  value.bits = GUINT64_TO_LE (value.bits);
  put_varint (out, FNL_FIXED64 (number));
  g_byte_array_append (out, (const guint8 *) &value, sizeof value);
}

static void put_fields (GByteArray *out, char **at);

static void
put_enclosed (GByteArray *out, guint number, char mark, char **at)
{
  g_autoptr (GByteArray) inner = g_byte_array_new ();

  if (mark == '{')
    put_fields (inner, at);

  while (mark == '[' && **at != ']')
    put_varint (inner, g_ascii_strtoull (*at, at, 10));

  while (mark == '\'' && **at != '\'')
    g_byte_array_append (inner, (const guint8 *) (*at)++, 1);

  g_assert_nonnull (memchr ("}]'", **at, 3));
  (*at)++;
  fnl_test_put_bytes (out, number, inner->data, inner->len);
}

static void
put_fields (GByteArray *out, char **at)
{
  for (*at += strspn (*at, " "); g_ascii_isdigit (**at); *at += strspn (*at, " "))
    {
      guint number = g_ascii_strtoull (*at, at, 10);
      char mark = *(*at)++;

      if (mark == ':')
        fnl_test_put_uint (out, number, g_ascii_strtoull (*at, at, 10));
      else if (mark == '=' || mark == '#')
        put_fixed (out, number, mark, at);
      else
        put_enclosed (out, number, mark, at);
    }
}

void
fnl_test_put_fields (GByteArray *out, const char *notation)
{
  char *at = (char *) notation;

  put_fields (out, &at);
  g_assert_cmpstr (at, ==, "");
}
