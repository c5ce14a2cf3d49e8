/* Hashes for the ids of events, which may be any text and are compared as 64-bit numbers. */

#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "io/fnl-slice.h"

static inline guint64
fnl_hash_text (guint64 seed, FnlSlice text)
{
  return XXH3_64bits_withSeed (text.data, text.length, seed);
}

static inline guint64
fnl_hash_pair (guint64 first, guint64 second)
{
  const guint64 pair[] = { first, second };

  return XXH3_64bits (pair, sizeof pair);
}
