#include "config.h"

#include "fnl-text-input.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-text.h"

#define INCOMPLETE_CHARACTER ((gunichar) -2)
#define MAX_UTF8_LENGTH 4
#define ASCII_STRIDE 64

struct _FnlTextInput
{
  char *encoding;        /* NULL for UTF-8 */
  GConverter *converter; /* NULL for UTF-8 */
  GString *pending;      /* the bytes of an incomplete character at the end of the last chunk */
  GString *joined;       /* a buffer for `pending` followed by the next chunk */
  GString *output;
  guint64 offset; /* the input offset of the first byte that is not decoded yet */
  gboolean has_begun;
  guint64 n_replaced;
  guint64 first_replaced;
};

FnlTextInput *
fnl_text_input_new (const char *encoding, GError **error)
{
  g_autoptr (FnlTextInput) self = g_new0 (FnlTextInput, 1);

  self->pending = g_string_new (NULL);
  self->joined = g_string_new (NULL);
  self->output = g_string_new (NULL);

  if (encoding == NULL || g_ascii_strcasecmp (encoding, "UTF-8") == 0)
    return g_steal_pointer (&self);

  self->encoding = g_strdup (encoding);
  if (*encoding != '\0')
    self->converter = G_CONVERTER (g_charset_converter_new ("UTF-8", encoding, NULL));
  if (self->converter == NULL)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                   _ ("“%s” is not an encoding that this system knows. “iconv -l” lists them."),
                   encoding);
      return NULL;
    }

  return g_steal_pointer (&self);
}

void
fnl_text_input_free (FnlTextInput *self)
{
  g_free (self->encoding);
  g_clear_object (&self->converter);
  g_string_free (self->pending, TRUE);
  g_string_free (self->joined, TRUE);
  g_string_free (self->output, TRUE);
  g_free (self);
}

static gboolean
is_ascii_stride (const char *at)
{
  guint64 bits = 0, word;

#pragma GCC unroll 8
  for (gsize i = 0; i < ASCII_STRIDE; i += sizeof word)
    {
      memcpy (&word, at + i, sizeof word);
      bits |= word;
    }

  return (bits & G_GUINT64_CONSTANT (0x8080808080808080)) == 0;
}

/* Returns the end of the valid UTF-8 that starts at @at. A NUL counts as valid, because readers
 * need to see it to recognise binary data, and the zeros that a crash leaves at the end of a
 * file. */
static const char *
find_end_of_valid (const char *at, const char *end)
{
  while (at < end)
    {
      const char *stop;

      /* Skip ASCII 64 bytes at a time. GLib validates byte by byte, which would take as long as
       * parsing the JSON. */
      while (end - at > ASCII_STRIDE && is_ascii_stride (at))
        at += ASCII_STRIDE;

      g_utf8_validate_len (at, MIN (end - at, ASCII_STRIDE), &stop);
      if (stop == at && *at != '\0')
        break;

      at = MAX (stop, at + 1);
    }

  return at;
}

static gboolean
is_cut_character (const char *at, const char *end)
{
  return end - at < MAX_UTF8_LENGTH && memchr (at, '\0', end - at) == NULL
         && g_utf8_get_char_validated (at, end - at) == INCOMPLETE_CHARACTER;
}

/* Sets @text to @input with invalid bytes replaced by U+FFFD. Returns how many bytes it consumed:
 * all but an incomplete character at the end. Valid input, the usual case, is not copied. */
static gsize
make_valid (FnlTextInput *self, FnlSlice input, FnlSlice *text)
{
  const char *at = input.data, *end = at + input.length, *stop;

  for (; (stop = find_end_of_valid (at, end)) < end && !is_cut_character (stop, end); at = stop + 1)
    {
      if (self->n_replaced++ == 0)
        self->first_replaced = self->offset + (stop - input.data);
      g_string_append (g_string_append_len (self->output, at, stop - at), "\ufffd");
    }

  *text = (FnlSlice){ at, stop - at };
  if (at != input.data)
    *text = fnl_slice_from_string (fnl_slice_append (self->output, *text));

  return stop - input.data;
}

static gboolean
convert (FnlTextInput *self, FnlSlice input, gsize *n_taken, FnlSlice *text, GError **error)
{
  g_autoptr (GError) failure = NULL;
  char buffer[16384];
  gsize n_read, n_written;

  if (self->offset == 0 && fnl_text_get_mark_length (input.data, input.length) > 0)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                   _ ("The file starts with the mark of UTF-8, so it is not in the encoding %s."),
                   self->encoding);
      return FALSE;
    }

  while (*n_taken < input.length
         && g_converter_convert (self->converter, input.data + *n_taken, input.length - *n_taken,
                                 buffer, sizeof buffer, G_CONVERTER_NO_FLAGS, &n_read, &n_written,
                                 &failure)
                != G_CONVERTER_ERROR)
    {
      g_string_append_len (self->output, buffer, (gssize) n_written);
      *n_taken += n_read;
    }

  if (failure != NULL && !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    {
      char offset[FNL_NUMBER_TEXT_SIZE];

      g_set_error (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                   _ ("The text at byte %s is not in the encoding %s."),
                   fnl_text_format_count (self->offset + *n_taken, offset), self->encoding);
      return FALSE;
    }

  *text = fnl_slice_from_string (self->output);

  return TRUE;
}

gboolean
fnl_text_input_decode (FnlTextInput *self,
                       const guint8 *data,
                       gsize size,
                       FnlSlice *text,
                       GError **error)
{
  FnlSlice input = { size > 0 ? (const char *) data : "", size };
  gsize n_taken = 0;

  if (self->pending->len > 0)
    {
      fnl_slice_append (g_string_truncate (self->joined, 0), fnl_slice_from_string (self->pending));
      input = fnl_slice_from_string (fnl_slice_append (self->joined, input));
    }

  g_string_truncate (self->output, 0);
  if (self->converter == NULL)
    n_taken = make_valid (self, input, text);
  else if (!convert (self, input, &n_taken, text, error))
    return FALSE;

  self->offset += n_taken;
  g_string_truncate (self->pending, 0);
  g_string_append_len (self->pending, input.data + n_taken, (gssize) (input.length - n_taken));

  if (!self->has_begun && text->length > 0)
    {
      gsize mark_length = fnl_text_get_mark_length (text->data, text->length);

      *text = (FnlSlice){ text->data + mark_length, text->length - mark_length };
      self->has_begun = TRUE;
    }

  return TRUE;
}

guint64
fnl_text_input_get_n_replaced (const FnlTextInput *self, guint64 *first_offset)
{
  *first_offset = self->first_replaced;

  return self->n_replaced;
}

gboolean
fnl_text_input_is_cut (const FnlTextInput *self)
{
  return self->pending->len > 0;
}
