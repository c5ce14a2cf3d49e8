#include "config.h"

#include "fnl-placeholder.h"

#include <string.h>

#include "fnl-text.h"

#define DIGITS "0123456789"

static const char *
find_translation (const char *pattern)
{
  const char *translation = g_dpgettext2 (GETTEXT_PACKAGE, "placeholder", pattern);

  return translation != pattern ? translation : NULL;
}

/* Finds the variable part of @name: its quoted text, or else its first number. Returns its length.
 */
static gsize
find_variable (const char *name, gsize *start)
{
  const char *opening = strstr (name, "“");
  const char *closing = opening != NULL ? g_strrstr (opening, "”") : NULL;

  if (closing != NULL)
    {
      *start = opening + strlen ("“") - name;
      return closing - (name + *start);
    }

  *start = strcspn (name, DIGITS);

  return strspn (name + *start, DIGITS);
}

char *
fnl_placeholder_translate (const char *name)
{
  static const char *const conversions[] = { "%u", "%s" };
  gsize start, length;

  if (strlen (name) > FNL_MAX_PLACEHOLDER_LENGTH)
    return NULL;

  if ((length = find_variable (name, &start)) == 0)
    return g_strdup (find_translation (name));

  for (guint i = 0; i < G_N_ELEMENTS (conversions); i++)
    {
      g_autofree char *pattern =
          g_strdup_printf ("%.*s%s%s", (int) start, name, conversions[i], name + start + length);
      const char *translation = find_translation (pattern);

      if (translation != NULL)
        {
          g_autofree char *value = g_strndup (name + start, length);
          GString *label = g_string_new (translation);

          g_string_replace (label, conversions[i], value, 1);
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
