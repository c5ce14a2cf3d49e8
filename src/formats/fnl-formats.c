#include "config.h"

#include "fnl-formats.h"

#include <glib/gi18n-lib.h>

/* Every format, in the order in which they are tried: a format is chosen only after all before it
 * have declined. Those with a magic number come first, so that a live stream is recognised by its
 * first bytes. CSV formats come next, and then protobuf and JSON. */
#define FOR_EACH_FORMAT(DO)                                                                        \
  DO (fnl_native_format)                                                                           \
  DO (fnl_utrace_format)                                                                           \
  DO (fnl_tracy_format)                                                                            \
  DO (fnl_unreal_csv_format)                                                                       \
  DO (fnl_presentmon_format)                                                                       \
  DO (fnl_mangohud_format)                                                                         \
  DO (fnl_mangohud_summary_format)                                                                 \
  DO (fnl_o3de_memory_csv_format)                                                                  \
  DO (fnl_perfetto_format)                                                                         \
  DO (fnl_o3de_memory_format)                                                                      \
  DO (fnl_o3de_profile_format)                                                                     \
  DO (fnl_vma_format)                                                                              \
  DO (fnl_capframex_format)                                                                        \
  DO (fnl_chrome_format)

#define DECLARE(format) extern const FnlFormat format;
#define LIST(format) &(format),

FOR_EACH_FORMAT (DECLARE)

static const FnlFormat *const formats[] = { FOR_EACH_FORMAT (LIST) NULL };

const FnlFormat *const *
fnl_formats_get_all (void)
{
  return formats;
}

FnlSniffResult
fnl_formats_sniff (const guint8 *data, gsize size, gboolean is_all, const FnlFormat **format)
{
  gboolean can_wait = !is_all && size < FNL_SNIFF_SIZE;

  for (const FnlFormat *const *candidate = formats; *candidate != NULL; candidate++)
    {
      FnlSniffResult result = (*candidate)->sniff (data, MIN (size, FNL_SNIFF_SIZE));

      if (result == FNL_SNIFF_NEED_MORE && can_wait)
        return FNL_SNIFF_NEED_MORE;

      if (result == FNL_SNIFF_YES)
        {
          *format = *candidate;
          return FNL_SNIFF_YES;
        }
    }

  return FNL_SNIFF_NO;
}

char *
fnl_formats_dup_titles (const char *separator)
{
  GString *titles = g_string_new (NULL);

  for (const FnlFormat *const *format = formats; *format != NULL; format++)
    {
      if (titles->len > 0)
        g_string_append (titles, separator);
      g_string_append (titles, _ ((*format)->title));
    }

  return g_string_free (titles, FALSE);
}

GStrv
fnl_formats_dup_suffixes (void)
{
  g_autoptr (GStrvBuilder) suffixes = g_strv_builder_new ();

  for (const FnlFormat *const *format = formats; *format != NULL; format++)
    g_strv_builder_addv (suffixes, (const char **) (*format)->suffixes);
  g_strv_builder_add_many (suffixes, "gz", "zst", NULL);

  return g_strv_builder_end (suffixes);
}
