/* The values that come with log lines, bookmarks, scopes and GPU passes, and the printf formats
 * that turn them into text. A format is input, so it never reaches the C library. */

#pragma once

#include "unreal/stream/fnl-utrace-event-private.h"

typedef struct
{
  FnlArgType type; /* a string, a double, or an integer of either kind */
  guint size;      /* the bytes of an integer, which tell where its sign would be */
  guint64 bits;
  double number;
  char *text;
} FnlUtraceValue;

/* Decode the values (FnlUtraceValue) of a log line, or those in CBOR, up to the first that is
 * malformed. */
GArray *fnl_utrace_list_format_args (FnlUtraceBytes bytes);
GArray *fnl_utrace_list_cbor_values (FnlUtraceBytes bytes);

/* Applies the printf @format to @values. A conversion that is unknown or has no value stays as it
 * is written. */
char *fnl_utrace_dup_formatted (const char *format, const GArray *values);

/* What a timer says about the values of its instances. */
typedef struct
{
  char *format;
  GArray *keys; /* FnlUtraceValue */
} FnlUtraceArgSpec;

/* Reads a spec from the fields NameFormat and FieldNames of @event. */
FnlUtraceArgSpec *fnl_utrace_arg_spec_new (const FnlUtraceEvent *event);
void fnl_utrace_arg_spec_free (FnlUtraceArgSpec *spec);

/* Adds the text that the format makes of @values, then each of them under its key. @spec may be
 * NULL. */
void fnl_utrace_add_values (const FnlUtraceArgSpec *spec, const GArray *values, GByteArray *args);
