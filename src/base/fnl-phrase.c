#include "config.h"

#include "fnl-phrase.h"

#include <glib/gi18n-lib.h>

/* A phrase is encoded as OPEN format (ARGUMENT text)* CLOSE, and a count as COUNT followed by
 * digits. These markers are noncharacters, which Unicode reserves for a program's internal use. */
#define OPEN "\uFDD0"
#define ARGUMENT "\uFDD1"
#define CLOSE "\uFDD2"
#define COUNT "\uFDD3"
#define MARK_SIZE (sizeof OPEN - 1)

/* The deepest nesting of phrases. They are also read from files, so the recursion needs a limit. */
#define MAX_DEPTH 8

typedef struct
{
  const char *at;
  guint depth;
  gboolean translates;
} Parser;

/* The length of the printf conversion that starts with the "%" at @text. */
static gsize
measure_conversion (const char *text)
{
  gsize length = 1 + strspn (text + 1, "0123456789$.*-+ #hlz");

  return length + (g_ascii_isalpha (text[length]) || text[length] == '%');
}

char *
fnl_phrase_new_valist (const char *format, va_list arguments)
{
  g_autoptr (GString) conversions = g_string_new (NULL);
  g_autofree char *values = NULL;

  /* For a format of just "%s", return the argument itself. Otherwise a phrase would be nested one
   * level deeper each time that it is passed on. */
  if (g_str_equal (format, "%s"))
    return g_strdup (va_arg (arguments, const char *));

  for (const char *at = format; (at = strchr (at, '%')) != NULL; at += measure_conversion (at))
    if (at[1] != '%')
      g_string_append_len (g_string_append (conversions, ARGUMENT), at, measure_conversion (at));

  values = g_strdup_vprintf (conversions->str, arguments);

  return g_strconcat (OPEN, format, values, CLOSE, NULL);
}

char *
fnl_phrase_new (const char *format, ...)
{
  va_list arguments;
  char *phrase;

  va_start (arguments, format);
  phrase = fnl_phrase_new_valist (format, arguments);
  va_end (arguments);

  return phrase;
}

char *
fnl_phrase_new_literal (const char *text)
{
  return g_strconcat (OPEN, text, CLOSE, NULL);
}

const char *
fnl_phrase_count (guint64 count, char text[FNL_NUMBER_TEXT_SIZE])
{
  g_snprintf (text, FNL_NUMBER_TEXT_SIZE, COUNT "%" G_GUINT64_FORMAT, count);

  return text;
}

static gboolean
take_mark (Parser *self, const char *mark)
{
  if (strncmp (self->at, mark, MARK_SIZE) != 0)
    return FALSE;

  self->at += MARK_SIZE;

  return TRUE;
}

static gboolean
is_at_end_of_part (const Parser *self)
{
  return *self->at == '\0'
         || (self->depth > 0
             && (g_str_has_prefix (self->at, ARGUMENT) || g_str_has_prefix (self->at, CLOSE)));
}

static void
append_count (Parser *self, GString *out)
{
  gsize n_digits = strspn (self->at, "0123456789");
  char text[FNL_NUMBER_TEXT_SIZE];

  if (self->translates)
    g_string_append (out, fnl_text_format_count (g_ascii_strtoull (self->at, NULL, 10), text));
  else
    for (gsize i = 0; i < n_digits; i++)
      g_string_append_printf (out, i > 0 && (n_digits - i) % 3 == 0 ? ",%c" : "%c", self->at[i]);

  self->at += n_digits;
}

/* Appends @format with its conversions replaced by @arguments, which a translation may reorder with
 * "%2$s". Each argument is used only once, so that a phrase from a file cannot expand without
 * bound. */
static void
substitute (GString *out, const char *format, GPtrArray *arguments)
{
  guint64 next = 0;

  for (const char *at = format; *at != '\0'; at += *at == '%' ? measure_conversion (at) : 1)
    if (*at != '%' || at[1] == '%')
      g_string_append_c (out, *at);
    else
      {
        char *end;
        guint64 position = g_ascii_strtoull (at + 1, &end, 10);
        guint64 index = *end == '$' ? position - 1 : next++;

        if (index < arguments->len)
          {
            char *argument = arguments->pdata[index];

            g_string_append (out, argument);
            *argument = '\0';
          }
      }
}

static char *take_text (Parser *self);

static void
append_phrase (Parser *self, GString *out)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *format = NULL;

  self->depth++;
  format = take_text (self);
  while (take_mark (self, ARGUMENT))
    g_ptr_array_add (arguments, take_text (self));
  take_mark (self, CLOSE);
  self->depth--;

  /* An empty format is not translated, since gettext would return the catalogue's header for it. */
  substitute (out, self->translates && *format != '\0' ? _ (format) : format, arguments);
}

static char *
take_text (Parser *self)
{
  GString *out = g_string_new (NULL);

  while (!is_at_end_of_part (self))
    if (self->depth < MAX_DEPTH && take_mark (self, OPEN))
      append_phrase (self, out);
    else if (take_mark (self, COUNT))
      append_count (self, out);
    else
      g_string_append_c (out, *self->at++);

  return g_string_free (out, FALSE);
}

char *
fnl_phrase_dup_english (const char *phrase)
{
  return take_text (&(Parser){ .at = phrase });
}

char *
fnl_phrase_dup_translated (const char *phrase)
{
  return take_text (&(Parser){ .at = phrase, .translates = TRUE });
}

void
fnl_phrase_set_error (GError **error, GQuark domain, int code, const char *phrase)
{
  g_autofree char *message = fnl_phrase_dup_translated (phrase);

  g_set_error_literal (error, domain, code, message);
}
