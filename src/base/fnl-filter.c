#include "config.h"

#include "fnl-filter.h"

#include <string.h>

struct _FnlFilter
{
  GPtrArray *terms; /* case-folded; an excluding term keeps its leading "-" */
  gboolean has_including_term;
};

static const char *
get_needle (const char *term)
{
  return term + (*term == '-');
}

FnlFilter *
fnl_filter_new (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  g_autofree char *folded = g_utf8_casefold (valid, -1);
  g_auto (GStrv) parts = g_strsplit (folded, ",", -1);
  g_autoptr (FnlFilter) self = g_new0 (FnlFilter, 1);

  self->terms = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; parts[i] != NULL; i++)
    if (*get_needle (g_strstrip (parts[i])) != '\0')
      {
        g_ptr_array_add (self->terms, g_strdup (parts[i]));
        self->has_including_term |= *parts[i] != '-';
      }

  return self->terms->len > 0 ? g_steal_pointer (&self) : NULL;
}

void
fnl_filter_free (FnlFilter *self)
{
  if (self == NULL)
    return;

  g_ptr_array_unref (self->terms);
  g_free (self);
}

/* Returns the index of the first filter term that occurs in @text, or @limit if none of the first
 * @limit terms does. */
static guint
find_term (const FnlFilter *self, const char *text, guint limit)
{
  char buffer[256];
  g_autofree char *allocated = NULL;
  const char *folded = buffer;
  gsize i = 0;

  /* Fold short ASCII names on the stack, without allocating: most names are such, and a table may
   * have a million. */
  for (; text[i] != '\0' && (guchar) text[i] < 0x80 && i < sizeof buffer - 1; i++)
    buffer[i] = (char) (g_ascii_isupper (text[i]) ? text[i] - 'A' + 'a' : text[i]);
  buffer[i] = '\0';
  if (text[i] != '\0')
    folded = allocated = g_utf8_casefold (text, -1);

  for (guint term = 0; term < limit; term++)
    if (strstr (folded, get_needle (self->terms->pdata[term])) != NULL)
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

  return term < self->terms->len ? *(const char *) self->terms->pdata[term] != '-'
                                 : !self->has_including_term;
}
