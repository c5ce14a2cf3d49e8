#include "config.h"

#include "fnl-json-capture.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-json-number.h"
#include "fnl-json-text.h"
#include "fnl-text.h"

#define MAX_SHOWN_KEY_LENGTH 80

FnlSniffResult
fnl_capture_sniff (const FnlCaptureDialect *dialect, const guint8 *data, gsize size)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  FnlJsonCursor cursor = fnl_json_open_head (data, size);
  g_auto (GStrv) telling = NULL;
  int index;

  g_strv_builder_addv (builder, (const char **) dialect->keys);
  g_strv_builder_add_many (builder, "traceEvents", "ph", "ts", NULL);
  telling = g_strv_builder_end (builder);

  if (cursor.status == FNL_JSON_OK && *cursor.at == '{'
      && (index = fnl_json_find_key (&cursor, (const char *const *) telling)) >= 0
      && g_strv_contains (dialect->keys, telling[index]) && fnl_json_skip_separators (&cursor))
    return (dialect->types & 1U << fnl_json_get_type (*cursor.at)) != 0 ? FNL_SNIFF_YES
                                                                        : FNL_SNIFF_NO;

  return cursor.status == FNL_JSON_CUT ? FNL_SNIFF_NEED_MORE : FNL_SNIFF_NO;
}

gpointer
fnl_capture_create (const FnlCaptureDialect *dialect,
                    FnlBuilder *builder,
                    const FnlReadOptions *options)
{
  FnlCapture *self = g_malloc0 (dialect->size);

  *self = (FnlCapture){ dialect, builder, fnl_json_stream_new (&dialect->handler, self),
                        g_string_new (NULL) };
  dialect->init (self, options);

  return self;
}

void
fnl_capture_destroy (gpointer reader)
{
  FnlCapture *self = reader;

  self->dialect->clear (self);
  fnl_json_stream_free (self->stream);
  g_string_free (self->scratch, TRUE);
  g_clear_error (&self->error);
  g_free (self);
}

gboolean
fnl_capture_feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  FnlCapture *self = reader;

  fnl_json_stream_feed (self->stream, data, size);

  return fnl_reader_check (&self->error, error);
}

gboolean
fnl_capture_finish (gpointer reader, GError **error)
{
  FnlCapture *self = reader;
  FnlJsonStatus status = fnl_json_stream_finish (self->stream);
  g_autofree char *fault = status != FNL_JSON_OK ? fnl_json_stream_dup_fault (self->stream) : NULL;
  gboolean is_cut = status == FNL_JSON_CUT || status == FNL_JSON_UNCLOSED;

  if (!fnl_reader_check (&self->error, error))
    return FALSE;

  if (fault != NULL && (!is_cut || !self->has_content))
    {
      fnl_phrase_set_error (error, FNL_ERROR,
                            is_cut || status == FNL_JSON_BAD ? FNL_ERROR_DAMAGED : FNL_ERROR_LIMIT,
                            fault);
      return FALSE;
    }

  if (!self->has_content)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                   _ ("The file has nothing that Fenceline knows under the key “%s”."),
                   self->dialect->keys[0]);
      return FALSE;
    }

  if (fault != NULL)
    fnl_builder_add_problem (self->builder, "truncated", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE, "%s",
                             fault);

  return self->dialect->finish (self, error);
}

/* Describes where @value is in the file, for an error message. Returns NULL if the load has failed
 * already, since only the first error is kept and counting lines is slow. */
static char *
dup_place (FnlCapture *self, FnlJsonValue value)
{
  g_autofree char *place = NULL;

  if (self->error != NULL)
    return NULL;

  place = fnl_json_stream_dup_place (self->stream, value.text.data);

  return fnl_phrase_dup_translated (place);
}

void
fnl_capture_reject (FnlCapture *self, FnlSlice key, FnlJsonValue value, const char *expected)
{
  g_autofree char *place = dup_place (self, value);

  if (place != NULL)
    {
      g_autofree char *name = g_strndup (key.data, MIN (key.length, MAX_SHOWN_KEY_LENGTH));
      g_autofree char *printable = fnl_text_dup_printable (name);

      g_set_error (&self->error, FNL_ERROR, FNL_ERROR_DAMAGED,
                   _ ("The key “%s” at %s should hold %s."), printable, place, expected);
    }
}

gboolean
fnl_capture_expect (FnlCapture *self, FnlSlice key, FnlJsonValue value, FnlJsonType type)
{
  static const char *const titles[] = {
    [FNL_JSON_BOOLEAN] = N_ ("true or false"), [FNL_JSON_NUMBER] = N_ ("a number"),
    [FNL_JSON_STRING] = N_ ("text"),           [FNL_JSON_ARRAY] = N_ ("an array"),
    [FNL_JSON_OBJECT] = N_ ("an object"),
  };

  if (value.type != type)
    fnl_capture_reject (self, key, value, _ (titles[type]));

  return self->error == NULL;
}

/* Accepts a string too: some tools put 64-bit numbers in quotes, so that no digits are lost. */
guint64
fnl_capture_to_uint (FnlCapture *self, FnlSlice key, FnlJsonValue value)
{
  guint64 number = 0;

  if (!fnl_json_parse_uint (value.text, &number))
    fnl_capture_reject (self, key, value, _ ("a whole number of 64 bits that is not negative"));

  return number;
}

void
fnl_capture_add_size (FnlCapture *self, guint64 *sum, guint64 size, FnlJsonValue value)
{
  g_autofree char *place = NULL;

  if (g_uint64_checked_add (sum, *sum, size) && *sum <= G_MAXINT64)
    return;

  place = dup_place (self, value);

  if (place != NULL)
    g_set_error (&self->error, FNL_ERROR, FNL_ERROR_LIMIT,
                 _ ("With the size at %s, the sum is past 8 EiB."), place);
}

void
fnl_capture_set_detail (FnlCapture *self, const char *name, FnlJsonValue value)
{
  FnlSlice text = fnl_json_get_text (value, self->scratch);

  if (value.type == FNL_JSON_STRING || value.type == FNL_JSON_NUMBER)
    fnl_builder_set_detail (self->builder, name,
                            fnl_builder_intern (self->builder, text.data, (gssize) text.length));
}

FnlCaptureObject
fnl_capture_open (FnlCapture *self, FnlSlice key, FnlJsonValue value)
{
  FnlJsonCursor cursor = fnl_json_enter (value);
  FnlJsonValue name, member;
  FnlCaptureObject object;

  object.capture = self;
  object.whole = value;
  object.n_members = 0;

  if (value.type != FNL_JSON_ABSENT && fnl_capture_expect (self, key, value, FNL_JSON_OBJECT))
    while (object.n_members < G_N_ELEMENTS (object.keys)
           && fnl_json_next_member (&cursor, &name, &member))
      {
        object.keys[object.n_members] = name.text;
        object.values[object.n_members++] = member;
      }

  return object;
}

FnlJsonValue
fnl_capture_find (const FnlCaptureObject *object, const char *key)
{
  FnlSlice wanted = fnl_slice (key);

  if (object->n_members == G_N_ELEMENTS (object->keys))
    return fnl_json_get_member (object->whole, key);

  for (guint i = object->n_members; i-- > 0;)
    if (fnl_slice_equal (object->keys[i], wanted))
      return object->values[i];

  return (FnlJsonValue){ FNL_SLICE_EMPTY, FNL_JSON_ABSENT };
}

gboolean
fnl_capture_has (const FnlCaptureObject *object, const char *key)
{
  return fnl_capture_find (object, key).type > FNL_JSON_NULL;
}

FnlJsonValue
fnl_capture_get (const FnlCaptureObject *object, const char *key, FnlJsonType type)
{
  FnlCapture *self = object->capture;
  FnlJsonValue value = fnl_capture_find (object, key);
  g_autofree char *place = value.type == FNL_JSON_ABSENT ? dup_place (self, object->whole) : NULL;

  if (place != NULL)
    g_set_error (&self->error, FNL_ERROR, FNL_ERROR_DAMAGED,
                 _ ("The key “%s” is missing from the object at %s."), key, place);

  if (type != FNL_JSON_ABSENT)
    fnl_capture_expect (self, fnl_slice (key), value, type);

  return self->error == NULL ? value : (FnlJsonValue){ FNL_SLICE_EMPTY, FNL_JSON_ABSENT };
}

FnlSlice
fnl_capture_get_text (const FnlCaptureObject *object, const char *key)
{
  return fnl_json_get_text (fnl_capture_get (object, key, FNL_JSON_STRING),
                            object->capture->scratch);
}

guint64
fnl_capture_get_uint (const FnlCaptureObject *object, const char *key)
{
  return fnl_capture_to_uint (object->capture, fnl_slice (key),
                              fnl_capture_get (object, key, FNL_JSON_ABSENT));
}

guint64
fnl_capture_find_uint (const FnlCaptureObject *object, const char *key)
{
  return fnl_capture_has (object, key) ? fnl_capture_get_uint (object, key) : 0;
}

guint32
fnl_capture_get_uint32 (const FnlCaptureObject *object, const char *key)
{
  guint64 number = fnl_capture_get_uint (object, key);

  if (number > G_MAXUINT32)
    fnl_capture_reject (object->capture, fnl_slice (key), fnl_capture_find (object, key),
                        _ ("a whole number of 32 bits"));

  return number;
}

gint64
fnl_capture_get_int (const FnlCaptureObject *object, const char *key)
{
  FnlJsonValue value = fnl_capture_get (object, key, FNL_JSON_ABSENT);
  gint64 number = 0;

  if (!fnl_json_parse_int (value.text, &number))
    fnl_capture_reject (object->capture, fnl_slice (key), value, _ ("a whole number of 64 bits"));

  return number;
}

guint
fnl_capture_get_choice (const FnlCaptureObject *object, const char *key, const char *const *choices)
{
  int index = fnl_slice_find (fnl_capture_get_text (object, key), choices);

  if (index < 0)
    {
      g_autofree char *list = g_strjoinv (", ", (char **) choices);
      g_autofree char *expected = g_strdup_printf (_ ("one of %s"), list);

      fnl_capture_reject (object->capture, fnl_slice (key), fnl_capture_find (object, key),
                          expected);
    }

  return MAX (index, 0);
}
