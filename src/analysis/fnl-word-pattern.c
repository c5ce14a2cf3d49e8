#include "config.h"

#include "fnl-word-pattern.h"

#include <string.h>

#include "fnl-basics.h"

/* Only this many bytes of a name's letters and digits are matched; the rest is ignored. */
#define MAX_LETTERS 256

typedef enum
{
  STARTS_WORD = 1 << 0,
  STARTS_PART = 1 << 1,
  ENDS_NAME = 1 << 2,
} Boundary;

typedef struct
{
  char letters[MAX_LETTERS + 8];      /* the name in lower case, without separators */
  guint8 boundaries[MAX_LETTERS + 8]; /* the Boundary flags of the position before each byte */
} Words;

typedef struct
{
  char *letters;
  Boundary before;
  Boundary after;
  gboolean excludes;
} Term;

struct _FnlWordPattern
{
  GArray *terms;
  gboolean only_excludes;
};

static gboolean
starts_word (gunichar before, gunichar letter, gunichar after)
{
  if (!g_unichar_isalnum (before) || g_unichar_isdigit (before) != g_unichar_isdigit (letter))
    return TRUE;

  return g_unichar_isupper (letter) && (!g_unichar_isupper (before) || g_unichar_islower (after));
}

static void
split_words (const char *name, Words *words)
{
  Boundary pending = STARTS_PART;
  gunichar before = ' ';
  gsize length = 0;

  memset (words->boundaries, 0, sizeof words->boundaries);

  for (const char *it = name; *it != '\0' && length < MAX_LETTERS; it = g_utf8_next_char (it))
    {
      gunichar letter = g_utf8_get_char (it);

      /* For the "$" anchor, an opening parenthesis ends the name, since only a function's
       * parameters or a remark follow. */
      if (letter == '(' && length > 0)
        words->boundaries[length] |= ENDS_NAME;
      else if (letter == ':' || letter == '.' || letter == '/')
        pending = STARTS_PART;
      else if (g_unichar_isalnum (letter))
        {
          if (starts_word (before, letter, g_utf8_get_char (g_utf8_next_char (it))))
            words->boundaries[length] |= STARTS_WORD | pending;

          pending = 0;
          length += g_unichar_to_utf8 (g_unichar_tolower (letter), words->letters + length);
        }

      before = letter;
    }

  words->letters[length] = '\0';
  words->boundaries[length] |= STARTS_WORD | ENDS_NAME;
}

static void
term_clear (gpointer term)
{
  g_free (((Term *) term)->letters);
}

FnlWordPattern *
fnl_word_pattern_new (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_auto (GStrv) parts = g_strsplit (valid, ",", -1);
  FnlWordPattern *self = g_new0 (FnlWordPattern, 1);

  self->terms = g_array_new (FALSE, FALSE, sizeof (Term));
  g_array_set_clear_func (self->terms, term_clear);

  for (guint i = 0; parts[i] != NULL; i++)
    {
      const char *part = g_strstrip (parts[i]);
      Term term = { .excludes = *part == '-' };
      Words words;

      split_words (part, &words);

      if (words.letters[0] == '\0')
        continue;

      term.letters = g_strdup (words.letters);
      term.before = part[term.excludes] == '^' ? STARTS_PART : STARTS_WORD;
      term.after = g_str_has_suffix (part, "$") ? ENDS_NAME : STARTS_WORD;
      self->only_excludes = term.excludes && (self->terms->len == 0 || self->only_excludes);
      g_array_append_val (self->terms, term);
    }

  return self;
}

void
fnl_word_pattern_free (FnlWordPattern *self)
{
  g_array_unref (self->terms);
  g_free (self);
}

gboolean
fnl_word_pattern_matches (const FnlWordPattern *self, const char *name)
{
  Words words;

  split_words (name, &words);

  FNL_ARRAY_FOREACH (const Term, term, self->terms)
    for (const char *it = words.letters; (it = strstr (it, term->letters)) != NULL; it++)
      {
        const guint8 *boundaries = words.boundaries + (it - words.letters);

        if ((boundaries[0] & term->before) != 0
            && (boundaries[strlen (term->letters)] & term->after) != 0)
          return !term->excludes;
      }

  return self->only_excludes;
}
