#include "config.h"

#include "fnl-filter.h"

#include <string.h>

typedef struct
{
  char *folded;
  gboolean excludes;
} Term;

struct _FnlFilter
{
  GArray *terms;
  gboolean has_including_term;
};

static void
term_clear (gpointer data)
{
  g_free (((Term *) data)->folded);
}

FnlFilter *
fnl_filter_new (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  g_auto (GStrv) parts = g_strsplit (valid, ",", -1);
  g_autoptr (FnlFilter) self = g_new0 (FnlFilter, 1);

  self->terms = g_array_new (FALSE, FALSE, sizeof (Term));
  g_array_set_clear_func (self->terms, term_clear);

  for (guint i = 0; parts[i] != NULL; i++)
    {
      const char *part = g_strstrip (parts[i]);
      Term term = { .excludes = *part == '-' };

      part += term.excludes;
      if (*part == '\0')
        continue;

      term.folded = g_utf8_casefold (part, -1);
      g_array_append_val (self->terms, term);
      self->has_including_term |= !term.excludes;
    }

  return self->terms->len > 0 ? g_steal_pointer (&self) : NULL;
}

void
fnl_filter_free (FnlFilter *self)
{
  if (self == NULL)
    return;

  g_array_unref (self->terms);
  g_free (self);
}

/* The position of the leftmost term that @text holds, if that is before @limit; else @limit. */
static guint
find_term (const FnlFilter *self, const char *text, guint limit)
{
  char buffer[256];
  g_autofree char *allocated = NULL;
  const char *folded = buffer;
  gsize i = 0;

  /* Most names are short and ASCII, and a table may have a million of them. */
  for (; text[i] != '\0' && (guchar) text[i] < 0x80 && i < sizeof buffer - 1; i++)
    buffer[i] = (char) (g_ascii_isupper (text[i]) ? text[i] - 'A' + 'a' : text[i]);
  buffer[i] = '\0';
  if (text[i] != '\0')
    folded = allocated = g_utf8_casefold (text, -1);

  for (guint term = 0; term < limit; term++)
    if (strstr (folded, g_array_index (self->terms, Term, term).folded) != NULL)
      return term;

  return limit;
}

gboolean
fnl_filter_matches (const FnlFilter *self, const char *text)
{
  return fnl_filter_matches_any (self, &text, 1);
}

gboolean
fnl_filter_matches_any (const FnlFilter *self, const char *const *texts, guint n_texts)
{
  guint term;

  if (self == NULL)
    return TRUE;

  term = self->terms->len;
  for (guint i = 0; i < n_texts && term > 0; i++)
    if (texts[i] != NULL)
      term = find_term (self, texts[i], term);

  return term < self->terms->len ? !g_array_index (self->terms, Term, term).excludes
                                 : !self->has_including_term;
}
