#include "config.h"

#include "fnl-placeholder.h"

#include <string.h>

#include "fnl-text.h"

#define DIGITS "0123456789"

/* Longer than any placeholder; it spares long names a search of the catalogue. */
#define MAX_LENGTH 64

static const char *
find_translation (const char *pattern)
{
  const char *translation = g_dpgettext2 (GETTEXT_PACKAGE, "placeholder", pattern);

  return translation != pattern ? translation : NULL;
}

char *
fnl_placeholder_translate (const char *name)
{
  static const char *const conversions[] = { "%u", "%s" };
  gsize start = strcspn (name, DIGITS);
  gsize n_digits = strspn (name + start, DIGITS);

  if (strlen (name) > MAX_LENGTH || strchr (name, '%') != NULL)
    return NULL;

  if (n_digits == 0)
    return g_strdup (find_translation (name));

  for (guint i = 0; i < G_N_ELEMENTS (conversions); i++)
    {
      g_autofree char *pattern =
          g_strdup_printf ("%.*s%s%s", (int) start, name, conversions[i], name + start + n_digits);
      const char *translation = find_translation (pattern);

      if (translation != NULL)
        {
          g_autofree char *number = g_strndup (name + start, n_digits);
          GString *label = g_string_new (translation);

          g_string_replace (label, conversions[i], number, 1);
          return g_string_free (label, FALSE);
        }
    }

  return NULL;
}

char *
fnl_name_dup_label (const char *name)
{
  g_autofree char *translation = fnl_placeholder_translate (name);

  return fnl_text_dup_printable (translation ?: name);
}
