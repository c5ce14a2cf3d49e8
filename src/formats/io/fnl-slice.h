/* A view of text that lies elsewhere. It has no NUL at its end, and may hold any bytes. */

#pragma once

#include <glib.h>
#include <string.h>

typedef struct
{
  const char *data;
  gsize length;
} FnlSlice;

#define FNL_SLICE_EMPTY ((FnlSlice){ "", 0 })

static inline FnlSlice
fnl_slice (const char *text)
{
  return (FnlSlice){ text, strlen (text) };
}

static inline FnlSlice
fnl_slice_from_string (const GString *string)
{
  return (FnlSlice){ string->str, string->len };
}

/* At most the first @max_length bytes. */
static inline FnlSlice
fnl_slice_head (FnlSlice slice, gsize max_length)
{
  return (FnlSlice){ slice.data, MIN (slice.length, max_length) };
}

static inline GString *
fnl_slice_append (GString *string, FnlSlice slice)
{
  return g_string_append_len (string, slice.data, (gssize) slice.length);
}

static inline gboolean
fnl_slice_equal (FnlSlice a, FnlSlice b)
{
  return a.length == b.length && (a.length == 0 || memcmp (a.data, b.data, a.length) == 0);
}

static inline gboolean
fnl_slice_is (FnlSlice slice, const char *text)
{
  return fnl_slice_equal (slice, fnl_slice (text));
}

static inline gboolean
fnl_slice_has_prefix (FnlSlice slice, const char *prefix)
{
  return fnl_slice_is (fnl_slice_head (slice, strlen (prefix)), prefix);
}

/* The index of @slice in @texts, which ends with NULL, or -1. */
static inline int
fnl_slice_find (FnlSlice slice, const char *const *texts)
{
  for (int i = 0; texts[i] != NULL; i++)
    if (fnl_slice_is (slice, texts[i]))
      return i;

  return -1;
}
