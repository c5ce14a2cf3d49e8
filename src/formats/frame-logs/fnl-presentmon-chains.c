/* The swap chains of a PresentMon log: which one a row belongs to, and which one is shown. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-basics.h"
#include "fnl-presentmon-private.h"

#define COMPOSITOR "dwm.exe"
#define MAX_LISTED_CHAINS 8

static void
free_chain (gpointer data)
{
  FnlPresentChain *chain = data;

  g_free (chain->application);
  g_free (chain->process);
  g_free (chain->address);
  g_free (chain->selector);
  g_ptr_array_unref (chain->texts);
  fnl_presents_clear (&chain->presents);
  g_free (chain);
}

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

void
fnl_present_log_init_chains (FnlPresentLog *self)
{
  self->chains = g_ptr_array_new_with_free_func (free_chain);
  self->by_selector = g_hash_table_new (g_str_hash, g_str_equal);
  self->by_cells = g_hash_table_new_full ((GHashFunc) g_string_hash, (GEqualFunc) g_string_equal,
                                          free_string, NULL);
  self->cells = g_string_new (NULL);
}

void
fnl_present_log_clear_chains (FnlPresentLog *self)
{
  g_string_free (self->cells, TRUE);
  g_hash_table_unref (self->by_cells);
  g_hash_table_unref (self->by_selector);
  g_ptr_array_unref (self->chains);
}

/* Ids */

/* Ids are compared in a plain spelling, which the dup_plain functions return. For text that is no
 * number they return NULL. */

static char *
dup_plain_process (const char *text)
{
  guint64 number;

  return g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT32, &number, NULL)
             ? g_strdup_printf ("%u", (guint32) number)
             : NULL;
}

static char *
dup_plain_address (const char *text)
{
  const char *digits = g_ascii_strncasecmp (text, "0x", 2) == 0 ? text + 2 : text;
  guint64 number;

  return g_ascii_string_to_unsigned (digits, 16, 0, G_MAXUINT64, &number, NULL)
             ? g_strdup_printf ("0x%" G_GINT64_MODIFIER "X", number)
             : NULL;
}

/* Reports an id that is no number, and returns its text. That still tells swap chains apart, though
 * perhaps not as the number did. */
static char *
dup_odd_id (FnlPresentLog *self,
            const FnlCsvRow *row,
            guint column,
            const char *heading,
            gboolean *is_odd)
{
  fnl_csv_report_cell (self->log.csv, row, column, heading);
  *is_odd = TRUE;

  return fnl_csv_row_dup (row, column);
}

static char *
dup_process (FnlPresentLog *self, const FnlCsvRow *row, gboolean *is_odd)
{
  double number = fnl_csv_read_number (self->log.csv, row, self->process, NULL);

  if (number >= 0 && number <= G_MAXUINT32 && number == floor (number))
    return g_strdup_printf ("%u", (guint32) number);

  return dup_odd_id (self, row, self->process, "ProcessID", is_odd);
}

static char *
dup_address (FnlPresentLog *self, const FnlCsvRow *row, gboolean *is_odd)
{
  g_autofree char *text = fnl_csv_row_dup (row, self->address);
  char *plain = dup_plain_address (self->address != FNL_CSV_NO_COLUMN ? text : "0");

  return plain != NULL ? plain : dup_odd_id (self, row, self->address, "SwapChainAddress", is_odd);
}

static FnlPresentChain *
find_by_ids (FnlPresentLog *self, const FnlCsvRow *row, gboolean *is_odd)
{
  g_autofree char *application = fnl_csv_row_dup (row, self->application);
  g_autofree char *process = dup_process (self, row, is_odd);
  g_autofree char *address = dup_address (self, row, is_odd);
  g_autofree char *selector = g_strjoin (":", application, process, address, NULL);
  FnlPresentChain *chain = g_hash_table_lookup (self->by_selector, selector);

  if (chain != NULL)
    return chain;

  chain = g_new (FnlPresentChain, 1);
  *chain = (FnlPresentChain){
    g_steal_pointer (&application),
    g_steal_pointer (&process),
    g_steal_pointer (&address),
    g_steal_pointer (&selector),
    .texts = g_ptr_array_new_with_free_func (g_free),
  };
  fnl_presents_init (&chain->presents);
  for (guint i = 0; i < self->series->len; i++)
    {
      const FnlPresentColumn *column = &g_array_index (self->series, FnlPresentColumn, i);

      fnl_presents_add_series (&chain->presents, column->name, column->unit);
    }

  for (guint i = 0; i < self->described->len; i++)
    g_ptr_array_add (
        chain->texts,
        fnl_csv_row_dup (row, g_array_index (self->described, FnlPresentColumn, i).index));

  g_ptr_array_add (self->chains, chain);
  g_hash_table_insert (self->by_selector, chain->selector, chain);

  return chain;
}

/* The chain of an earlier row that had exactly the same id cells, or NULL. This spares parsing
 * them. The key that was looked up stays in `cells`. */
static FnlPresentChain *
find_by_cells (FnlPresentLog *self, const FnlCsvRow *row)
{
  const guint columns[] = { self->application, self->process, self->address };
  GString *cells = g_string_truncate (self->cells, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    {
      const FnlCsvCell *cell = fnl_csv_row_get (row, columns[i]);
      guint32 head = cell->length << 1 | cell->is_quoted;

      g_string_append_len (cells, (const char *) &head, sizeof head);
      g_string_append_len (cells, cell->text, cell->length);
    }

  return g_hash_table_lookup (self->by_cells, cells);
}

gboolean
fnl_present_log_has_chain (FnlPresentLog *self, const FnlCsvRow *row)
{
  return find_by_cells (self, row) != NULL;
}

FnlPresentChain *
fnl_present_log_get_chain (FnlPresentLog *self, const FnlCsvRow *row)
{
  FnlPresentChain *chain = find_by_cells (self, row);
  const GString *cells = self->cells;
  gboolean is_odd = FALSE;

  if (chain != NULL)
    return chain;

  chain = find_by_ids (self, row, &is_odd);
  if (!is_odd)
    g_hash_table_insert (self->by_cells, g_string_new_len (cells->str, (gssize) cells->len), chain);

  return chain;
}

/* Choosing the swap chain to show */

static int
compare_chains (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE ((*(FnlPresentChain *const *) b)->presents.rows->len,
                      (*(FnlPresentChain *const *) a)->presents.rows->len);
}

static gboolean
matches_id (const char *wanted, char *(*dup_plain) (const char *), const char *id)
{
  g_autofree char *plain = dup_plain (wanted);

  return wanted[0] == '\0' || g_str_equal (plain != NULL ? plain : wanted, id);
}

static gboolean
is_wanted (const FnlPresentChain *chain, const char *wanted)
{
  g_auto (GStrv) parts = g_strsplit (wanted, ":", 3);
  g_autofree char *with_extension = g_strconcat (parts[0], ".exe", NULL);

  if (parts[0] == NULL || g_str_equal (wanted, chain->selector))
    return TRUE;

  if (parts[0][0] != '\0' && g_ascii_strcasecmp (parts[0], chain->application) != 0
      && g_ascii_strcasecmp (with_extension, chain->application) != 0)
    return FALSE;

  return parts[1] == NULL
         || (matches_id (parts[1], dup_plain_process, chain->process)
             && (parts[2] == NULL || matches_id (parts[2], dup_plain_address, chain->address)));
}

FnlPresentChain *
fnl_present_log_choose_chain (FnlPresentLog *self)
{
  g_autoptr (GString) list = g_string_new (NULL);

  g_ptr_array_sort (self->chains, compare_chains);

  for (guint i = 0; i < self->chains->len; i++)
    {
      FnlPresentChain *chain = self->chains->pdata[i];

      if (self->wanted != NULL ? is_wanted (chain, self->wanted)
                               : g_ascii_strcasecmp (chain->application, COMPOSITOR) != 0)
        return chain;

      if (i <= MAX_LISTED_CHAINS)
        g_string_append_printf (list, "%s%s", i > 0 ? ", " : "",
                                i < MAX_LISTED_CHAINS ? chain->selector : "…");
    }

  if (self->wanted == NULL)
    return self->chains->pdata[0];

  fnl_csv_fail (self->log.csv, FNL_ERROR_INVALID_VALUE,
                _ ("No swap chain matches “%s”. The log has %s."), self->wanted, list->str);

  return NULL;
}
