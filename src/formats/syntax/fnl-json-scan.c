#include "config.h"

#include "fnl-json-scan.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

const char *
fnl_json_scan_portable (const char *at, const char *end)
{
  for (; end - at >= 8; at += 8)
    {
      guint64 marks = fnl_json_mark_quotes (fnl_json_load_word (at));

      if (marks != 0)
        return at + __builtin_ctzll (marks) / 8;
    }

  while (at < end && *at != '"' && *at != '\\')
    at++;

  return at;
}

#ifdef __x86_64__
__attribute__ ((target ("avx2"))) static const char *
scan_avx2 (const char *at, const char *end)
{
  for (; end - at >= 32; at += 32)
    {
      __m256i bytes = _mm256_loadu_si256 ((const __m256i *) at);
      __m256i quotes = _mm256_cmpeq_epi8 (bytes, _mm256_set1_epi8 ('"'));
      __m256i backslashes = _mm256_cmpeq_epi8 (bytes, _mm256_set1_epi8 ('\\'));
      guint marks = _mm256_movemask_epi8 (_mm256_or_si256 (quotes, backslashes));

      if (marks != 0)
        return at + __builtin_ctz (marks);
    }

  return fnl_json_scan_portable (at, end);
}
#endif

FnlJsonScanFunc
fnl_json_scan_choose (void)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx2") && g_strcmp0 (g_getenv ("FENCELINE_PORTABLE"), "1") != 0)
    return scan_avx2;
#endif

  return fnl_json_scan_portable;
}
