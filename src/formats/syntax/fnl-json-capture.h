/* What the readers of JSON captures share: telling them apart, and reading keys whose types are
 * fixed. The first bad key fails the load, by name and line; after it the getters give zeros. */

#pragma once

#include "fnl-json-stream.h"
#include "fnl-reader.h"

G_BEGIN_DECLS

/* The first member of each reader. */
typedef struct
{
  FnlBuilder *builder;
  FnlJsonStream *stream;
  GString *scratch;
  GError *error;
  gboolean has_content; /* set by the reader */
} FnlCapture;

/* An object whose first members are at hand without reading it again. */
typedef struct
{
  FnlCapture *capture;
  FnlJsonValue whole;
  guint n_members;
  FnlSlice keys[24];
  FnlJsonValue values[24];
} FnlCaptureObject;

/* Whether the input is an object in which one of @keys comes before any key of a Chrome trace, and
 * holds a value of one of the @types (a mask of 1 << FnlJsonType). @keys end with NULL. */
FnlSniffResult fnl_capture_sniff (const guint8 *data,
                                  gsize size,
                                  const char *const *keys,
                                  guint types);

void fnl_capture_init (FnlCapture *self, FnlBuilder *builder, const FnlJsonHandler *handler);
void fnl_capture_clear (FnlCapture *self);

/* The `feed` of a format. */
gboolean fnl_capture_feed (gpointer reader, const guint8 *data, gsize size, GError **error);

/* Fails unless the reader found something of use, which would have been under @main_key. If it did,
 * a cut is only a problem. */
gboolean fnl_capture_finish (FnlCapture *self, const char *main_key, GError **error);

/* Fails the load unless @value, which belongs to @key, is of @type. */
gboolean fnl_capture_expect (FnlCapture *self, FnlSlice key, FnlJsonValue value, FnlJsonType type);

/* Fails the load: @key should hold @expected, such as "a number". */
void fnl_capture_reject (FnlCapture *self, FnlSlice key, FnlJsonValue value, const char *expected);

guint64 fnl_capture_to_uint (FnlCapture *self, FnlSlice key, FnlJsonValue value);

/* Adds to a sum of sizes, which fails the load at @value if it overflows. */
void fnl_capture_add_size (FnlCapture *self, guint64 *sum, guint64 size, FnlJsonValue value);

/* A detail of the session, if @value is text or a number. */
void fnl_capture_set_detail (FnlCapture *self, const char *name, FnlJsonValue value);

/* @value belongs to @key. An absent one gives an empty object. */
void fnl_capture_open (FnlCapture *self,
                       FnlSlice key,
                       FnlJsonValue value,
                       FnlCaptureObject *object);

/* The value of @key, which may be absent. */
FnlJsonValue fnl_capture_find (const FnlCaptureObject *object, const char *key);
gboolean fnl_capture_has (const FnlCaptureObject *object, const char *key);

/* 0 without the key. */
guint64 fnl_capture_find_uint (const FnlCaptureObject *object, const char *key);

/* These need their key. A @type of FNL_JSON_ABSENT allows any. Text is valid until the next call.
 */
FnlJsonValue fnl_capture_get (const FnlCaptureObject *object, const char *key, FnlJsonType type);
FnlSlice fnl_capture_get_text (const FnlCaptureObject *object, const char *key);
guint64 fnl_capture_get_uint (const FnlCaptureObject *object, const char *key);
guint32 fnl_capture_get_uint32 (const FnlCaptureObject *object, const char *key);
gint64 fnl_capture_get_int (const FnlCaptureObject *object, const char *key);

/* The index of its text in @choices, which end with NULL. */
guint fnl_capture_get_choice (const FnlCaptureObject *object,
                              const char *key,
                              const char *const *choices);

G_END_DECLS
