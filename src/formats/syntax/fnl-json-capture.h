/* Shared by the readers of JSON captures (O3DE, VMA, CapFrameX): sniffing, and typed getters for
 * keys. The first missing or mistyped key fails the load, with its name and line. After that, the
 * getters return zeros and empty values. */

#pragma once

#include "fnl-json-stream.h"
#include "fnl-reader.h"

/* Describes one JSON capture format. Its reader is a zeroed struct of `size` bytes that begins with
 * an FnlCapture. */
typedef struct
{
  /* For sniffing, NULL-terminated. An input matches if its root object has one of `keys` before any
   * key of a Chrome trace, with a value of one of the `types` (a mask of 1 << FnlJsonType). The
   * error for a file without usable content names the first key. */
  const char *keys[9];
  guint types;

  gsize size;
  FnlJsonHandler handler;
  void (*init) (gpointer reader, const FnlReadOptions *options);

  /* Called only if the reader has set `has_content`. In that case a truncated file loads, with a
   * problem instead of an error. */
  gboolean (*finish) (gpointer reader, GError **error);
  void (*clear) (gpointer reader);
} FnlCaptureDialect;

/* The common state of all JSON capture readers, as the first member of each one's own struct. */
typedef struct
{
  const FnlCaptureDialect *dialect;
  FnlBuilder *builder;
  FnlJsonStream *stream;
  GString *scratch;
  GError *error;
  gboolean has_content; /* set by the reader when it has found something of use */
} FnlCapture;

/* A JSON object with an index of its first members, so that a look-up need not parse it again. */
typedef struct
{
  FnlCapture *capture;
  FnlJsonValue whole;
  guint n_members;
  FnlSlice keys[24];
  FnlJsonValue values[24];
} FnlCaptureObject;

/* The functions of an FnlFormat, for FNL_DEFINE_DIALECT(). */
FnlSniffResult fnl_capture_sniff (const FnlCaptureDialect *dialect, const guint8 *data, gsize size);
gpointer fnl_capture_create (const FnlCaptureDialect *dialect,
                             FnlBuilder *builder,
                             const FnlReadOptions *options);
gboolean fnl_capture_feed (gpointer reader, const guint8 *data, gsize size, GError **error);
gboolean fnl_capture_finish (gpointer reader, GError **error);
void fnl_capture_destroy (gpointer reader);

/* Fails the load unless @value, which belongs to @key, is of @type. */
gboolean fnl_capture_expect (FnlCapture *self, FnlSlice key, FnlJsonValue value, FnlJsonType type);

/* Fails the load: @key should hold @expected, such as "a number". */
void fnl_capture_reject (FnlCapture *self, FnlSlice key, FnlJsonValue value, const char *expected);

guint64 fnl_capture_to_uint (FnlCapture *self, FnlSlice key, FnlJsonValue value);

/* Adds @size to @sum. An overflow fails the load, with the place of @value. */
void fnl_capture_add_size (FnlCapture *self, guint64 *sum, guint64 size, FnlJsonValue value);

/* Sets the session's detail @name, if @value is text or a number. */
void fnl_capture_set_detail (FnlCapture *self, const char *name, FnlJsonValue value);

/* Indexes the members of @value for look-ups. It fails the load, naming @key, unless @value is an
 * object or absent; an absent one has no members. */
FnlCaptureObject fnl_capture_open (FnlCapture *self, FnlSlice key, FnlJsonValue value);

/* The value of @key, which may be absent. */
FnlJsonValue fnl_capture_find (const FnlCaptureObject *object, const char *key);
gboolean fnl_capture_has (const FnlCaptureObject *object, const char *key);

/* The number under @key, or 0 if the key is missing. */
guint64 fnl_capture_find_uint (const FnlCaptureObject *object, const char *key);

/* The fnl_capture_get functions fail the load if @key is missing. A @type of FNL_JSON_ABSENT allows
 * any type. Text is valid until the next call. */
FnlJsonValue fnl_capture_get (const FnlCaptureObject *object, const char *key, FnlJsonType type);
FnlSlice fnl_capture_get_text (const FnlCaptureObject *object, const char *key);
guint64 fnl_capture_get_uint (const FnlCaptureObject *object, const char *key);
guint32 fnl_capture_get_uint32 (const FnlCaptureObject *object, const char *key);
gint64 fnl_capture_get_int (const FnlCaptureObject *object, const char *key);

/* The index in @choices of the text under @key. @choices end with NULL. */
guint fnl_capture_get_choice (const FnlCaptureObject *object,
                              const char *key,
                              const char *const *choices);
