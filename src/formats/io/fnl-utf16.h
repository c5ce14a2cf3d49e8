/* Surrogate pairs, as JSON's escapes and Unreal's wide strings hold them. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FNL_REPLACEMENT_CHARACTER 0xfffd

static inline gboolean
fnl_is_high_surrogate (guint64 unit)
{
  return unit >> 10 == 0xd800 >> 10;
}

static inline gboolean
fnl_is_low_surrogate (guint64 unit)
{
  return unit >> 10 == 0xdc00 >> 10;
}

static inline gunichar
fnl_join_surrogates (gunichar high, gunichar low)
{
  return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

G_END_DECLS
