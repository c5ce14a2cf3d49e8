/* However a spreadsheet or Windows has saved a table, it reads as the clean one does. */

#include "config.h"

#include <math.h>

#include "fnl-test-sheet.h"
#include "readers.h"
#include "syntax/fnl-csv-number.h"

typedef struct
{
  const char *above;  /* the header */
  const char *header; /* whose spelling is of no account */
  const char *rows;
  const char *below;
} Table;

/* Cells are parted by "|". */
static const Table tables[] = {
  { "", "EVENTS|FrameTime", "Crème;\"B\"|16.667\n|0.25|1234.5\n",
    "EVENTS|FrameTime|Late\n[HasHeaderRowAtEnd]|1|[os]|Linux\n" },
  { "//Key=value\n", "Application|ProcessID|SwapChainAddress|MsBetweenPresents|MsGPUBusy",
    "Crème.exe|9208|0x1F|16.811|NA\nCrème.exe|9208|0x1F|0.115|1234.5\n", "" },
  { "os|cpu\nLinux|Crème\n", "fps|frametime|cpu_load|elapsed",
    "125.000|8|21.5|8000000\n62.5|16|0|24000000\n", "" },
  { "",
    "Pool Name|Memory Type (0 == Host : 1 == Device)|Allocation Name|Allocation Type|Byte Size|Flags",
    "P|1|Crème|1|5000000000|65\nP|0||0|2|4\n", "" },
};

typedef enum
{
  SEMICOLONS = 1 << 0,
  TABS = 1 << 1,
  DECIMAL_COMMAS = 1 << 2,
  ALL_QUOTED = 1 << 3,
  PADDED = 1 << 4,
  CAPITALS = 1 << 5,
  TITLE = 1 << 6,
  EMPTY_ROWS = 1 << 7,
  TRAILING_SEPARATORS = 1 << 8,
  CRLF = 1 << 9,
  CR = 1 << 10,
  N_FORM_BITS = 11,
} Form;

static const char *const encodings[][2] = {
  { "UTF-8", "" },    { "UTF-8", "\ufeff" }, { "UTF-16LE", "\ufeff" }, { "UTF-16BE", "\ufeff" },
  { "UTF-16LE", "" }, { "UTF-16BE", "" },    { "WINDOWS-1252", "" },
};

static void
append_cell (GString *text, const char *plain, Form form, const char *separator)
{
  g_autoptr (GString) cell = g_string_new (plain);
  gboolean is_quoted;

  if ((form & DECIMAL_COMMAS) && g_ascii_isdigit (plain[0]))
    g_string_replace (cell, ".", ",", 0);

  is_quoted = (form & ALL_QUOTED) || strstr (cell->str, separator) != NULL;
  if (is_quoted)
    g_string_replace (cell, "\"", "\"\"", 0);

  g_string_append_printf (text, is_quoted ? "%s\"%s\"%s" : "%s%s%s", form & PADDED ? " " : "",
                          cell->str, form & PADDED ? "  " : "");
}

static void
append_rows (GString *text, const char *rows, Form form)
{
  const char *separator = form & SEMICOLONS ? ";" : form & TABS ? "\t" : ",";
  const char *line_break = form & CRLF ? "\r\n" : form & CR ? "\r" : "\n";
  g_auto (GStrv) lines = g_strsplit (rows, "\n", -1);

  for (char **line = lines; *line != NULL && **line != '\0'; line++)
    {
      g_auto (GStrv) cells = g_strsplit (*line, "|", -1);

      for (char **cell = cells; *cell != NULL; cell++)
        append_cell (g_string_append (text, cell > cells ? separator : ""), *cell, form, separator);

      g_string_append_printf (text, "%s%s", form & TRAILING_SEPARATORS ? separator : "",
                              line_break);
      if (form & EMPTY_ROWS)
        g_string_append_printf (text, "%s%s%s%s", line_break, separator, separator, line_break);
    }
}

static GBytes *
write_table (const Table *table, Form form, guint encoding)
{
  g_autoptr (GString) text = g_string_new (encodings[encoding][1]);
  g_autofree char *header =
      form & CAPITALS ? g_ascii_strup (table->header, -1) : g_strdup (table->header);
  char *converted;
  gsize size;

  append_rows (text, form & TITLE ? "Run 3|of 4" : "", form);
  append_rows (text, table->above, form);
  append_rows (text, header, form);
  append_rows (text, table->rows, form);
  append_rows (text, table->below, form);
  converted = g_convert (text->str, text->len, encodings[encoding][0], "UTF-8", NULL, &size, NULL);

  return g_bytes_new_take (converted, size);
}

static FnlSession *
read_table (const Table *table, Form form, guint encoding, guint32 seed)
{
  g_autoptr (GBytes) bytes = write_table (table, form, encoding);
  g_autoptr (GError) error = NULL;
  const FnlReadOptions options = { .encoding = encodings[encoding][0] };
  FnlSession *session = fnl_test_decode_in_chunks (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), &options, seed, &error);

  g_assert_no_error (error);

  return session;
}

static void
test_forms (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autoptr (FnlSession) clean = read_table (&tables[i], 0, 0, 0);
      g_autofree char *dump = fnl_test_dump_session (clean, FNL_DUMP_ALL);

      g_assert_nonnull (strstr (dump, "Crème"));
      g_assert_cmpuint (clean->problems.end, ==, 0);

      /* Each form alone, and then mixtures. */
      for (guint n = 0; n < 150; n++)
        {
          Form form = n < N_FORM_BITS ? 1 << n : g_rand_int_range (random, 0, 1 << N_FORM_BITS);
          g_autoptr (FnlSession) saved =
              read_table (&tables[i], form, n % G_N_ELEMENTS (encodings), n);

          fnl_test_assert_same_session (clean, saved, FNL_DUMP_ALL);
        }
    }
}

/* Rows are read as they come only after the head of a file. */
static void
test_long_file (void)
{
  g_autoptr (GString) rows = g_string_new (NULL);
  Table table = tables[3];
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (FnlSession) session = NULL;

  for (guint i = 0; i < 7000; i++)
    g_string_append_printf (rows, "Pool|1|\"Name\" %u|0|%u|4\n", i, i);

  table.rows = rows->str;
  bytes = write_table (&table, ALL_QUOTED | CRLF | PADDED, 0);
  session = read_table (&table, ALL_QUOTED | CRLF | PADDED, 2, 1);
  g_assert_cmpuint (g_bytes_get_size (bytes), >, 5 * 65536);
  g_assert_cmpuint (
      g_array_index (((FnlGpuMemorySnapshot *) session->memory_snapshots->pdata[0])->pools,
                     FnlGpuMemoryPool, 0)
          .used,
      ==, 7000 * 6999 / 2);
  fnl_test_assert_chunks_change_nothing (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                         3);
}

static void
test_numbers (void)
{
  static const struct
  {
    const char *text;
    char mark;
    double value; /* NAN for none */
  } cases[] = {
    { "16.5", ',', 16.5 },
    { "16,5", '.', 16.5 },
    { "1,234", '.', 1234 },
    { "1,234", ',', 1.234 },
    { "0,234", '.', 0.234 },
    { "1.234.567,5", '.', 1234567.5 },
    { "1\u00a0234,5", ',', 1234.5 },
    { "1'234", '.', 1234 },
    { "\u22122", '.', -2 },
    { "+.5", '.', 0.5 },
    { "2,5E+03", ',', 2500 },
    { "17.59230000000000", '.', 17.5923 },
    { "0.12345678901234567", '.', 0.12345678901234567 },
    { "12345678901234567890", '.', 12345678901234567890.0 },
    { "NA", '.', NAN },
    { "-", '.', NAN },
    { ".", '.', NAN },
    { "1.2.3", '.', NAN },
    { "1 2", '.', NAN },
    { "0x10", '.', NAN },
    { "1e999", '.', NAN },
    { "5 ms", '.', NAN },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      double value;

      fnl_csv_parse_number (&(FnlCsvCell){ cases[i].text, strlen (cases[i].text) },
                            (FnlCsvNotation){ cases[i].mark, TRUE }, &value);
      if (!isnan (value) || !isnan (cases[i].value))
        g_assert_cmpfloat (value, ==, cases[i].value);
    }
}

void
add_csv_form_tests (void)
{
  g_test_add_func ("/csv/forms", test_forms);
  g_test_add_func ("/csv/long-file", test_long_file);
  g_test_add_func ("/csv/numbers", test_numbers);
}
