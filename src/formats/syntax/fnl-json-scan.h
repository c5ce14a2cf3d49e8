/* The inner loops of the JSON tokenizer, which look at many bytes at once. */

#pragma once

#include <glib.h>
#include <string.h>

#define FNL_EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (byte))

/* Returns the first quote or backslash from @at on, or @end. */
typedef const char *(*FnlJsonScanFunc) (const char *at, const char *end);

/* The fastest scanner that this processor runs. */
FnlJsonScanFunc fnl_json_scan_choose (void);

/* The scanner without SIMD. FENCELINE_PORTABLE=1 makes fnl_json_scan_choose() return it. */
const char *fnl_json_scan_portable (const char *at, const char *end);

/* Loads 8 bytes as a little-endian number. */
static inline guint64
fnl_json_load_word (const char *at)
{
  guint64 word;

  memcpy (&word, at, sizeof word);

  return GUINT64_FROM_LE (word);
}

/* 0 if @word has no quote or backslash. Otherwise the lowest set bit lies in the first such byte.
 */
static inline guint64
fnl_json_mark_quotes (guint64 word)
{
  guint64 quotes = word ^ FNL_EACH_BYTE ('"');
  guint64 backslashes = word ^ FNL_EACH_BYTE ('\\');

  return ((quotes - FNL_EACH_BYTE (1)) | (backslashes - FNL_EACH_BYTE (1))) & ~word
         & FNL_EACH_BYTE (0x80);
}

/* Reads the digits among the 8 bytes at @at, up to the first other byte, and returns how many. */
static inline guint
fnl_json_scan_digits (const char *at, guint64 *value)
{
  guint64 digits = fnl_json_load_word (at) ^ FNL_EACH_BYTE ('0');
  guint64 others = ((digits + FNL_EACH_BYTE (0x80 - 10)) | digits) & FNL_EACH_BYTE (0x80);
  guint count = others != 0 ? (guint) __builtin_ctzll (others) / 8 : 8;

  /* Shift out the bytes after the digits, then combine neighbours into numbers of 2, 4 and 8
   * digits. */
  digits = digits << (32 - 4 * count) << (32 - 4 * count);
  digits = (digits * (10 * 0x100 + 1) >> 8) & G_GUINT64_CONSTANT (0x00ff00ff00ff00ff);
  digits = (digits * (100 * 0x10000 + 1) >> 16) & G_GUINT64_CONSTANT (0x0000ffff0000ffff);
  *value = digits * (10000 * G_GUINT64_CONSTANT (0x100000000) + 1) >> 32;

  return count;
}
