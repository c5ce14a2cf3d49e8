#include "config.h"

#include "fnl-read-options.h"

#define MAX_TICK_RATE 1e12

void
fnl_read_options_init_copy (FnlReadOptions *options, const FnlReadOptions *source)
{
  *options = source != NULL ? *source : (FnlReadOptions){ 0 };
  options->frame_marker = g_strdup (options->frame_marker);
  options->process = g_strdup (options->process);
  options->encoding = g_strdup (options->encoding);
}

void
fnl_read_options_clear (FnlReadOptions *options)
{
  g_free ((char *) options->frame_marker);
  g_free ((char *) options->process);
  g_free ((char *) options->encoding);
  *options = (FnlReadOptions){ 0 };
}

char *
fnl_read_options_dup_key (const FnlReadOptions *options)
{
  const FnlReadOptions given = options != NULL ? *options : (FnlReadOptions){ 0 };
  g_autoptr (GVariant) tuple =
      g_variant_ref_sink (g_variant_new ("(msmsmstu)", given.frame_marker, given.process,
                                         given.encoding, given.tick_rate, given.frame_time));

  return g_variant_print (tuple, FALSE);
}

gboolean
fnl_parse_tick_rate (const char *text, guint64 *rate)
{
  char *end;
  double value = g_ascii_strtod (text, &end);

  if (*end != '\0' || !(value >= 1 && value <= MAX_TICK_RATE) || value != (double) (guint64) value)
    return FALSE;

  *rate = (guint64) value;

  return TRUE;
}
