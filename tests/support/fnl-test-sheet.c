#include "config.h"

#include "fnl-test-sheet.h"

#include <math.h>

char *
dump_sheet (const FnlStatSheet *sheet)
{
  g_autofree double *values = g_new (double, sheet->n_rows + 1);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < sheet->n_series; i++)
    {
      fnl_stat_sheet_read (sheet, &sheet->series[i], 0, sheet->n_rows, values);
      g_string_append_printf (text, "%s:", sheet->series[i].counter.name);

      for (guint row = 0; row < sheet->n_rows; row++)
        if (isnan (values[row]))
          g_string_append (text, " -");
        else
          g_string_append_printf (text, " %.12g", values[row]);

      g_string_append_c (text, '\n');
    }

  for (guint i = 0; i < sheet->n_events; i++)
    g_string_append_printf (text, "event %u %s\n", sheet->events[i].row, sheet->events[i].text);

  return g_string_free (text, FALSE);
}

void
assert_sheet (FnlSession *session, guint index, const char *expected)
{
  g_autoptr (FnlStatSheet) sheet = fnl_stat_sheet_new (session, index, NULL, NULL);
  g_autofree char *dump = dump_sheet (sheet);

  g_assert_cmpstr (dump, ==, expected);
}

FnlSession *
decode_log (const char *text, gsize size, const char *process, GError **error)
{
  return fnl_test_decode_with_options (text, size, &(FnlReadOptions){ .process = process }, error);
}
