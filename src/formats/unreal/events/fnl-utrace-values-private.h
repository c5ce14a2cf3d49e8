/* The values that come with log lines, bookmarks, scopes and GPU passes, and the printf formats
 * that turn them into text. The formats are untrusted, so they are never passed to the C library's
 * printf(). */

#pragma once

#include "unreal/stream/fnl-utrace-event-private.h"

typedef struct
{
  FnlArgType type; /* string, double, or signed or unsigned integer */
  guint size;      /* an integer's size in bytes, for sign extension */
  guint64 bits;
  double number;
  char *text;
} FnlUtraceValue;

/* Decode a log line's printf arguments, or a CBOR sequence, into an array of FnlUtraceValue. Both
 * stop at the first malformed value. */
GArray *fnl_utrace_list_format_args (FnlUtraceBytes bytes);
GArray *fnl_utrace_list_cbor_values (FnlUtraceBytes bytes);

/* Applies the printf @format to @values. A conversion that is unknown or has no value stays as it
 * is written. */
char *fnl_utrace_dup_formatted (const char *format, const GArray *values);

/* Describes the arguments of a timer's spans: a printf format for their label, and their names. */
typedef struct
{
  char *format;
  GArray *keys; /* FnlUtraceValue: the name of each argument */
} FnlUtraceArgSpec;

/* Reads a spec from the fields NameFormat and FieldNames of @event. */
FnlUtraceArgSpec *fnl_utrace_arg_spec_new (const FnlUtraceEvent *event);
void fnl_utrace_arg_spec_free (FnlUtraceArgSpec *spec);

/* Appends @values to @args: first a "Label" made with the format of @spec, then each value under
 * its key. If @spec is NULL, there is no label and the keys are numbered. */
void fnl_utrace_add_values (const FnlUtraceArgSpec *spec, const GArray *values, GByteArray *args);
