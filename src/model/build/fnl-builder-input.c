/* Checks the times, names and arguments from readers against the limits, and copies them. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <xxhash.h>

#include "fnl-builder-private.h"

/* A live game can invent names for ever, so at most this many non-UTF-8 names are reported. */
#define MAX_BAD_NAMES 16384

gboolean
fnl_builder_widen (FnlBuilder *self, FnlRange *extent, FnlTime time, FnlTrackId track)
{
  if (!fnl_time_is_valid (time))
    {
      fnl_builder_add_problem (
          self, "bad-time", FNL_PROBLEM_LOSS, 1, (FnlMoment){ FNL_TIME_NONE, track },
          N_ ("An event has a time more than 146 years from zero, which cannot be shown."));
      return FALSE;
    }

  *extent = (FnlRange){ MIN (extent->start, time), MAX (extent->end, time) };

  return TRUE;
}

static gsize
limit_text (FnlBuilder *self, const char *text, gssize length)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;

  if (size <= FNL_MAX_NAME_LENGTH)
    return size;

  fnl_builder_add_problem (self, "text-too-long", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
                           N_ ("The text that begins “%.40s” was cut to %d bytes."), text,
                           FNL_MAX_NAME_LENGTH);

  return FNL_MAX_NAME_LENGTH;
}

/* Reports a name that is not UTF-8, once. Reports a second problem if its repaired form, @valid, is
 * also that of another such name. */
static void
report_bad_name (FnlBuilder *self, const char *text, gsize size, const char *valid)
{
  guint64 key = XXH3_64bits (valid, strlen (valid));
  guint64 original = XXH3_64bits (text, size);

  if (fnl_id_map_lookup (&self->bad_names, original) != FNL_ID_MAP_MISSING
      || self->bad_names.length >= 2 * MAX_BAD_NAMES)
    return;

  fnl_builder_add_problem (self, "bad-text", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
                           N_ ("The name “%s” had bytes that are not UTF-8, which were replaced."),
                           valid);
  if (fnl_id_map_lookup (&self->bad_names, key) != FNL_ID_MAP_MISSING)
    fnl_builder_add_problem (
        self, "bad-name", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("Different names that are not UTF-8 have all become “%s”, and count as one."), valid);

  fnl_id_map_insert (&self->bad_names, original, 0);
  fnl_id_map_insert (&self->bad_names, key, 0);
}

const char *
fnl_builder_intern_in (FnlBuilder *self, FnlInterner *names, const char *text, gssize length)
{
  gsize size = limit_text (self, text, length);
  const char *valid = fnl_interner_add (names, text, size);

  /* The interner's copy is longer if it replaced bad bytes. Do not report a text that was cut to
   * the limit, since our cut may have split a character. */
  if (G_UNLIKELY (valid[size] != '\0') && size < FNL_MAX_NAME_LENGTH
      && fnl_text_has_bad_bytes (text, size))
    report_bad_name (self, text, size, valid);

  return valid;
}

const char *
fnl_builder_intern (FnlBuilder *self, const char *text, gssize length)
{
  return fnl_builder_intern_in (self, self->session->names, text, length);
}

FnlBlobRef
fnl_builder_keep_text (FnlBuilder *self,
                       FnlBlobArena *heap,
                       FnlTime time,
                       const char *text,
                       gssize length)
{
  gsize size = text != NULL ? limit_text (self, text, length) : 0;
  g_autofree char *valid = NULL;

  if (size == 0 || g_utf8_validate_len (text, size, NULL))
    return fnl_blob_arena_add (heap, time, text, size);

  valid = g_utf8_make_valid (text, (gssize) size);
  if (size < FNL_MAX_NAME_LENGTH && fnl_text_has_bad_bytes (text, size))
    fnl_builder_add_problem (self, "bad-text", FNL_PROBLEM_NOTE, 1,
                             (FnlMoment){ time, FNL_ID_NONE },
                             N_ ("A message had bytes that are not UTF-8, which were replaced."));

  return fnl_blob_arena_add (heap, time, valid, strlen (valid));
}

FnlBlobRef
fnl_builder_keep_args (FnlBuilder *self, FnlBlobArena *heap, FnlMoment moment, FnlArgs args)
{
  FnlArg arg;

  if (fnl_args_find_mended (args, &arg))
    fnl_builder_add_problem (
        self, "bad-text", FNL_PROBLEM_NOTE, 1, moment,
        N_ ("The argument “%s” had bytes that are not UTF-8, which were replaced."), arg.key);

  if (args.size > FNL_MAX_ARGS_SIZE)
    {
      /* This may cut an argument in two, which is safe: decoding stops at a truncated one. */
      args.size = FNL_MAX_ARGS_SIZE;
      fnl_builder_add_problem (self, "arguments-too-large", FNL_PROBLEM_NOTE, 1, moment,
                               N_ ("Arguments past the size limit were left out."));
    }

  return fnl_args_store (args, heap, moment.time);
}

gpointer
fnl_grow_array (gpointer elements, guint length, gsize element_size)
{
  gboolean is_full = (length & (length - 1)) == 0;

  return is_full ? g_realloc_n (elements, MAX (length, 1) * 2, element_size) : elements;
}
