#include "config.h"

#include "fnl-formats.h"

#include <glib/gi18n-lib.h>

#include "chrome/fnl-chrome-format.h"
#include "fnl-capture-formats.h"
#include "fnl-csv-formats.h"
#include "fnl/fnl-native.h"
#include "perfetto/fnl-perfetto-format.h"
#include "unreal/fnl-utrace.h"

/* A format is chosen once all those before it have said no. Those with a magic number come first,
 * so that a live stream never waits for the guesswork of the others. */
static const FnlFormat *const formats[] = {
  /* With a magic number */
  &fnl_native_format,
  &fnl_utrace_format,

  /* Tables of text */
  &fnl_unreal_csv_format,
  &fnl_presentmon_format,
  &fnl_mangohud_format,
  &fnl_mangohud_summary_format,
  &fnl_o3de_memory_csv_format,

  /* Protobuf and JSON */
  &fnl_perfetto_format,
  &fnl_o3de_memory_format,
  &fnl_o3de_profile_format,
  &fnl_vma_format,
  &fnl_capframex_format,
  &fnl_chrome_format,

  NULL,
};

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
