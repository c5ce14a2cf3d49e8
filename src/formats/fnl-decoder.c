#include "config.h"

#include "fnl-decoder.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-formats.h"
#include "fnl-phrase.h"
#include "io/fnl-text-input.h"

/* Until the input has this many bytes, its format is sniffed after every chunk, so that a live
 * stream is recognised at once. After that, only when the size has doubled. */
#define EAGER_SNIFF_SIZE 256

struct _FnlDecoder
{
  FnlReadOptions options;
  FnlBuilder *builder;

  GByteArray *head; /* the start of the input, buffered until its format is known */
  gsize sniffed_size;
  const FnlFormat *format;
  FnlTextInput *text_input; /* NULL for a binary format */
  gpointer reader;
};

FnlDecoder *
fnl_decoder_new (const FnlReadOptions *options)
{
  FnlDecoder *self = g_new0 (FnlDecoder, 1);

  self->builder = fnl_builder_new ();
  self->head = g_byte_array_new ();
  fnl_read_options_init_copy (&self->options, options);
  if (self->options.skips_levels)
    fnl_builder_skip_levels (self->builder);

  return self;
}

void
fnl_decoder_free (FnlDecoder *self)
{
  if (self->reader != NULL)
    self->format->destroy (self->reader);

  g_clear_pointer (&self->text_input, fnl_text_input_free);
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
      _ ("This is not a trace that Fenceline knows. It reads these formats, also compressed with gzip or zstd: %s. Text must be UTF-8, unless you name its encoding (such as UTF-16) with --encoding or in the Open dialog."),
      titles);
}

static gboolean
feed_reader (FnlDecoder *self, const guint8 *data, gsize size, GError **error)
{
  FnlSlice input = { (const char *) data, size };

  if (self->text_input != NULL
      && !fnl_text_input_decode (self->text_input, data, size, &input, error))
    return FALSE;

  return input.length == 0
         || self->format->feed (self->reader, (const guint8 *) input.data, input.length, error);
}

/* Sets `self->format` if the buffered bytes are enough to recognise it. A binary format is
 * recognised by the raw bytes, whatever the named encoding, and a text format by decoded text. */
static gboolean
sniff_head (FnlDecoder *self, gboolean is_all, GError **error)
{
  const GByteArray *head = self->head;
  g_autoptr (FnlTextInput) trial = fnl_text_input_new (self->options.encoding, error);
  const FnlFormat *format = NULL;
  FnlSniffResult result = fnl_formats_sniff (head->data, head->len, is_all, &format);
  FnlSlice text;

  if (trial == NULL)
    return FALSE;

  if (result == FNL_SNIFF_NO || (result == FNL_SNIFF_YES && !format->is_binary))
    {
      if (!fnl_text_input_decode (trial, head->data, head->len, &text, error))
        return FALSE;

      result = fnl_formats_sniff ((const guint8 *) text.data, text.length,
                                  is_all || head->len == FNL_SNIFF_SIZE, &format);
      if (result == FNL_SNIFF_NO || (result == FNL_SNIFF_YES && format->is_binary))
        {
          set_unknown_format_error (error);
          return FALSE;
        }
    }

  if (result == FNL_SNIFF_YES)
    self->format = format;

  return TRUE;
}

/* Sniffs the buffered input and, if that gives the format, creates its reader and feeds it. */
static gboolean
recognise (FnlDecoder *self, gboolean is_all, GError **error)
{
  g_autoptr (GByteArray) head = NULL;

  self->sniffed_size = self->head->len;
  if (!sniff_head (self, is_all, error))
    return FALSE;

  if (self->format == NULL)
    return TRUE;

  if (!self->format->is_binary)
    self->text_input = fnl_text_input_new (self->options.encoding, NULL);

  head = g_steal_pointer (&self->head);
  fnl_builder_set_format (self->builder, self->format->id);
  self->reader = self->format->create (self->builder, &self->options);

  return feed_reader (self, head->data, head->len, error);
}

static gboolean
is_worth_sniffing (const FnlDecoder *self)
{
  return self->sniffed_size < EAGER_SNIFF_SIZE
         || self->head->len >= MIN (2 * self->sniffed_size, FNL_SNIFF_SIZE);
}

gboolean
fnl_decoder_feed (FnlDecoder *self, const guint8 *data, gsize size, GError **error)
{
  g_return_val_if_fail (data != NULL || size == 0, FALSE);

  if (self->format == NULL && size > 0)
    {
      gsize n_taken = MIN (size, FNL_SNIFF_SIZE - self->head->len);

      g_byte_array_append (self->head, data, n_taken);
      data += n_taken;
      size -= n_taken;

      if (is_worth_sniffing (self) && !recognise (self, FALSE, error))
        return FALSE;
    }

  /* No input is lost while the format is unknown: it is decided within FNL_SNIFF_SIZE bytes, and
   * `head` buffers that many. */
  return self->format == NULL || feed_reader (self, data, size, error);
}

/* Whether the name of a timer or a counter contains U+FFFD, which replaces invalid UTF-8. Names
 * that differed only in such bytes have then been merged, which mixes their figures. */
static gboolean
has_replaced_name (FnlBuilder *builder)
{
  g_autoptr (FnlSession) session = fnl_builder_snapshot (builder);

  FNL_FOR_ALL (FnlTimer, timer, &session->timers)
    if (strstr (timer->name, "\ufffd") != NULL)
      return TRUE;

  for (guint i = 0; i < session->n_counters; i++)
    if (strstr (session->counters[i].name, "\ufffd") != NULL)
      return TRUE;

  return FALSE;
}

static void
report_bad_text (FnlDecoder *self)
{
  char place[FNL_NUMBER_TEXT_SIZE];
  guint64 offset;
  guint64 n_replaced = fnl_text_input_get_n_replaced (self->text_input, &offset);

  if (fnl_text_input_is_cut (self->text_input))
    fnl_builder_add_problem (self->builder, "truncated", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
                             N_ ("The file stops inside a character."));

  if (n_replaced == 0)
    return;

  fnl_builder_add_problem (
      self->builder, "bad-text", FNL_PROBLEM_NOTE, n_replaced, FNL_MOMENT_NONE,
      N_ ("Byte %s is not UTF-8, and was replaced. If the file has another encoding, name it with --encoding or in the Open dialog."),
      fnl_phrase_count (offset, place));

  if (has_replaced_name (self->builder))
    fnl_builder_add_problem (
        self->builder, "bad-name", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("Names of timers or counters are not UTF-8, so different ones may count as one. Name the file’s encoding with --encoding or in the Open dialog."));
}

static gboolean
finish_reader (FnlDecoder *self, GError **error)
{
  if (self->format == NULL && self->head->len == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT, _ ("The input is empty."));
      return FALSE;
    }

  if ((self->format == NULL && !recognise (self, TRUE, error))
      || !self->format->finish (self->reader, error))
    return FALSE;

  if (self->text_input != NULL)
    report_bad_text (self);

  return TRUE;
}

FnlSession *
fnl_decoder_finish_inflated (FnlDecoder *self, const char *damage, GError **error)
{
  g_autoptr (FnlSession) session = NULL;

  if (damage != NULL)
    fnl_builder_add_problem (self->builder, "damaged-compression", FNL_PROBLEM_LOSS, 1,
                             FNL_MOMENT_NONE, "%s", damage);

  /* If decompression found @damage and the reader fails too, report @damage as the error, since it
   * is the likelier cause. */
  if (!finish_reader (self, damage == NULL ? error : NULL))
    {
      if (damage != NULL)
        fnl_phrase_set_error (error, FNL_ERROR, FNL_ERROR_DAMAGED, damage);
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
  return fnl_decoder_finish_inflated (self, NULL, error);
}

FnlSession *
fnl_decoder_snapshot (FnlDecoder *self)
{
  g_autoptr (FnlSession) session = NULL;
  FnlSession *marked = NULL;

  if (self->format != NULL && self->format->flush != NULL)
    self->format->flush (self->reader);

  session = fnl_builder_snapshot (self->builder);

  /* It is no error if the frame marker is missing from a snapshot: it may still come. */
  if (self->options.frame_marker != NULL)
    marked = fnl_session_new_with_frame_marker (session, self->options.frame_marker, NULL);

  return marked != NULL ? marked : g_steal_pointer (&session);
}

FnlBuilder *
fnl_decoder_get_builder (FnlDecoder *self)
{
  return self->builder;
}

gboolean
fnl_decoder_wants_large_chunks (const FnlDecoder *self)
{
  return self->format != NULL && self->format->wants_large_chunks;
}
