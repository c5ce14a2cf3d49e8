#include "config.h"

#include "fnl-decoder-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-formats.h"
#include "fnl-inflater.h"
#include "fnl-utf16.h"

/* Up to this size every new byte is sniffed at once, as a live stream needs. */
#define EAGER_SNIFF_SIZE 256

struct _FnlDecoder
{
  FnlReadOptions options;
  FnlBuilder *builder;

  GByteArray *raw_head;  /* the first bytes, until it is known whether they are compressed */
  FnlInflater *inflater; /* or NULL */

  guint8 mark[2]; /* the first plain bytes, which may say that the rest is UTF-16 */
  guint mark_size;
  FnlUtf16 *utf16; /* or NULL */

  GByteArray *head; /* the first bytes for the reader, until their format is known */
  gsize sniffed_size;
  const FnlFormat *format;
  gpointer reader;
};

FnlDecoder *
fnl_decoder_new (const FnlReadOptions *options)
{
  FnlDecoder *self = g_new0 (FnlDecoder, 1);

  self->builder = fnl_builder_new ();
  self->raw_head = g_byte_array_new ();
  self->head = g_byte_array_new ();
  fnl_read_options_init_copy (&self->options, options);

  return self;
}

void
fnl_decoder_free (FnlDecoder *self)
{
  if (self->reader != NULL)
    self->format->destroy (self->reader);

  g_clear_pointer (&self->inflater, fnl_inflater_free);
  g_clear_pointer (&self->utf16, fnl_utf16_free);
  g_clear_pointer (&self->raw_head, g_byte_array_unref);
  g_clear_pointer (&self->head, g_byte_array_unref);
  fnl_builder_free (self->builder);
  fnl_read_options_clear (&self->options);
  g_free (self);
}

static void
set_unknown_format_error (GError **error)
{
  g_autofree char *titles = fnl_formats_dup_titles (", ");

  g_set_error (
      error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT,
      _ ("This is not a trace that Fenceline knows. It reads these formats, also compressed with gzip or zstd: %s."),
      titles);
}

/* Starts the reader if the head tells the format by now. */
static gboolean
recognise (FnlDecoder *self, gboolean is_all, GError **error)
{
  g_autoptr (GByteArray) head = NULL;
  FnlSniffResult result =
      fnl_formats_sniff (self->head->data, self->head->len, is_all, &self->format);

  self->sniffed_size = self->head->len;

  if (result == FNL_SNIFF_NEED_MORE)
    return TRUE;

  if (result == FNL_SNIFF_NO)
    {
      set_unknown_format_error (error);
      return FALSE;
    }

  head = g_steal_pointer (&self->head);
  fnl_builder_set_format (self->builder, self->format->id);
  self->reader = self->format->create (self->builder, &self->options);

  return self->format->feed (self->reader, head->data, head->len, error);
}

static gboolean
is_worth_sniffing (const FnlDecoder *self)
{
  return self->sniffed_size < EAGER_SNIFF_SIZE
         || self->head->len >= MIN (2 * self->sniffed_size, FNL_SNIFF_SIZE);
}

static gboolean
feed_reader (FnlDecoder *self, const guint8 *data, gsize size, GError **error)
{
  if (self->format == NULL && size > 0)
    {
      gsize n_taken = MIN (size, FNL_SNIFF_SIZE - self->head->len);

      g_byte_array_append (self->head, data, n_taken);
      data += n_taken;
      size -= n_taken;

      if (is_worth_sniffing (self) && !recognise (self, FALSE, error))
        return FALSE;
    }

  /* A full head is always recognised or refused, so no bytes are left without a format. */
  return size == 0 || self->format == NULL || self->format->feed (self->reader, data, size, error);
}

gboolean
fnl_decoder_feed_plain (FnlDecoder *self, const guint8 *data, gsize size, GError **error)
{
  const GString *text;

  for (; self->mark_size < sizeof self->mark && size > 0; data++, size--)
    {
      self->mark[self->mark_size++] = *data;

      if (self->mark_size < sizeof self->mark)
        continue;

      self->utf16 = fnl_utf16_new_for_mark (self->mark);

      if (self->utf16 == NULL && !feed_reader (self, self->mark, sizeof self->mark, error))
        return FALSE;
    }

  if (self->utf16 == NULL)
    return feed_reader (self, data, size, error);

  text = fnl_utf16_convert (self->utf16, data, size);

  return feed_reader (self, (const guint8 *) text->str, text->len, error);
}

static gboolean
take_inflated (const guint8 *data, gsize size, gpointer self, GError **error)
{
  return fnl_decoder_feed_plain (self, data, size, error);
}

static gboolean
feed_raw (FnlDecoder *self, const guint8 *data, gsize size, GError **error)
{
  if (self->inflater != NULL)
    return fnl_inflater_feed (self->inflater, data, size, error);

  return fnl_decoder_feed_plain (self, data, size, error);
}

static gboolean
release_raw_head (FnlDecoder *self, GError **error)
{
  g_autoptr (GByteArray) head = g_steal_pointer (&self->raw_head);

  return feed_raw (self, head->data, head->len, error);
}

gboolean
fnl_decoder_feed (FnlDecoder *self, const guint8 *data, gsize size, GError **error)
{
  for (; self->raw_head != NULL && size > 0; data++, size--)
    {
      FnlCompression compression;
      FnlSniffResult result;

      g_byte_array_append (self->raw_head, data, 1);
      result = fnl_inflater_sniff (self->raw_head->data, self->raw_head->len, &compression);

      if (result == FNL_SNIFF_YES)
        self->inflater = fnl_inflater_new (compression, take_inflated, self);

      if (result != FNL_SNIFF_NEED_MORE && !release_raw_head (self, error))
        return FALSE;
    }

  return feed_raw (self, data, size, error);
}

static gboolean
finish_reader (FnlDecoder *self, GError **error)
{
  if (self->mark_size == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT, _ ("The input is empty."));
      return FALSE;
    }

  if (self->format == NULL && self->head->len == 0)
    {
      set_unknown_format_error (error);
      return FALSE;
    }

  if (self->format == NULL && !recognise (self, TRUE, error))
    return FALSE;

  return self->format->finish (self->reader, error);
}

FnlSession *
fnl_decoder_finish_plain (FnlDecoder *self, const char *damage, GError **error)
{
  g_autoptr (FnlSession) session = NULL;

  if (damage != NULL)
    fnl_builder_add_problem (self->builder, "damaged-compression", FNL_PROBLEM_LOSS, 1,
                             FNL_MOMENT_NONE, "%s", damage);

  /* Damage is the likelier cause of whatever the reader has to say. */
  if (!finish_reader (self, damage == NULL ? error : NULL))
    {
      if (damage != NULL)
        g_set_error_literal (error, FNL_ERROR, FNL_ERROR_DAMAGED, damage);
      return NULL;
    }

  session = fnl_builder_finish (self->builder);

  if (self->options.frame_marker != NULL)
    return fnl_session_new_with_frame_marker (session, self->options.frame_marker, error);

  return g_steal_pointer (&session);
}

FnlSession *
fnl_decoder_finish (FnlDecoder *self, GError **error)
{
  g_autofree char *damage = NULL;

  if (self->raw_head != NULL && !release_raw_head (self, error))
    return NULL;

  if (self->inflater != NULL)
    damage = fnl_inflater_dup_damage (self->inflater);

  return fnl_decoder_finish_plain (self, damage, error);
}

FnlSession *
fnl_decoder_snapshot (FnlDecoder *self)
{
  g_autoptr (FnlSession) session = NULL;
  FnlSession *marked = NULL;

  if (self->format != NULL && self->format->flush != NULL)
    self->format->flush (self->reader);

  session = fnl_builder_snapshot (self->builder);

  /* The marker may be yet to come. */
  if (self->options.frame_marker != NULL)
    marked = fnl_session_new_with_frame_marker (session, self->options.frame_marker, NULL);

  return marked != NULL ? marked : g_steal_pointer (&session);
}

FnlBuilder *
fnl_decoder_get_builder (FnlDecoder *self)
{
  return self->builder;
}
