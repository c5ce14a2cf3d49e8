/* The parser of budget files. GKeyFile would not do: it silently lets a repeated key replace a
 * limit, and forgets line numbers. */

#include "config.h"

#include "fnl-budget-file.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-error.h"
#include "fnl-text.h"

#define FORMAT_VERSION "1"
#define COMMENT_MARKS "#;"
#define FLOOR_WORDS "at least"
#define SETTINGS FNL_N_BUDGET_SUBJECTS
#define NO_SECTION (SETTINGS + 1)

#define SPREAD "mean, median, p95, p99, max"
#define TIMER_KEYS                                                                                 \
  SPREAD ", exclusive_mean, exclusive_median, exclusive_p95, exclusive_p99, exclusive_max, calls"

typedef enum
{
  NAME_NEVER,
  NAME_OPTIONAL,
  NAME_REQUIRED,
} NameRule;

static const struct
{
  const char *key;
  NameRule name_rule;
  const char *keys;
} sections[] = {
  [FNL_BUDGET_FRAMES] = { "frames", NAME_NEVER, SPREAD },
  [FNL_BUDGET_HITCHES] = { "hitches", NAME_NEVER, "count, per_minute" },
  [FNL_BUDGET_TIMER] = { "timer", NAME_REQUIRED, TIMER_KEYS },
  [FNL_BUDGET_PASS] = { "pass", NAME_REQUIRED, TIMER_KEYS },
  [FNL_BUDGET_COUNTER] = { "counter", NAME_REQUIRED, "mean, max, last, growth" },
  [FNL_BUDGET_STAT] = { "stat", NAME_REQUIRED, SPREAD },
  [FNL_BUDGET_MEMORY] = { "memory", NAME_OPTIONAL, "allocated, used" },
  [SETTINGS] = { "settings", NAME_NEVER,
                 "version, warmup, warmup_frames, hitch_threshold, allow_lossy" },
};

typedef struct
{
  FnlBudgets *result;
  guint line;
  guint section;
  const char *pattern;
  /* The line of the current section's header, until the section has a key; then 0. */
  guint empty_section_line;
  GHashTable *seen; /* a set of "section key pattern" strings, to detect repeated keys */
} Parser;

gboolean
fnl_budgets_fail (const FnlBudgets *self, guint line, GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_prefixed_error (error,
                              g_error_new_valist (FNL_ERROR, FNL_ERROR_INVALID_VALUE, format, args),
                              "%s:%u: ", self->path, line);
  va_end (args);

  return FALSE;
}

#define fail(parser, error, ...)                                                                   \
  fnl_budgets_fail ((parser)->result, (parser)->line, error, __VA_ARGS__)

const char *
fnl_budget_subject_get_key (FnlBudgetSubject subject)
{
  return sections[subject].key;
}

static gboolean
parse_amount (const char *text, FnlBudget *budget)
{
  static const struct
  {
    const char *name;
    double factor;
    FnlDimension dimension;
  } units[] = {
    { "", 1, FNL_DIMENSION_NUMBER },        { "%", 1, FNL_DIMENSION_PERCENT },
    { "B", 1, FNL_DIMENSION_BYTES },        { "kB", 1e3, FNL_DIMENSION_BYTES },
    { "MB", 1e6, FNL_DIMENSION_BYTES },     { "GB", 1e9, FNL_DIMENSION_BYTES },
    { "KiB", 0x1p10, FNL_DIMENSION_BYTES }, { "MiB", 0x1p20, FNL_DIMENSION_BYTES },
    { "GiB", 0x1p30, FNL_DIMENSION_BYTES },
  };
  FnlTime time;
  char *unit;
  double number;

  budget->is_relative = *text == '+';
  text += budget->is_relative;
  number = g_ascii_strtod (text, &unit);

  if (!g_ascii_isdigit (text[*text == '-' && !budget->is_relative]) || !isfinite (number))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_str_equal (unit + strspn (unit, " "), units[i].name))
      {
        budget->amount = number * units[i].factor;
        budget->dimension = units[i].dimension;
        return TRUE;
      }

  if (!fnl_time_parse (text, &time, NULL))
    return FALSE;

  budget->amount = (double) time;
  budget->dimension = FNL_DIMENSION_TIME;

  return TRUE;
}

/* Parses @text, the "0.2ms" of "+10%, but at least 0.2ms", as the floor of the preceding limit. */
static gboolean
parse_floor (Parser *parser, const char *text, gboolean follows_limit, GError **error)
{
  GArray *budgets = parser->result->budgets;
  FnlBudget *last = follows_limit ? &g_array_index (budgets, FnlBudget, budgets->len - 1) : NULL;
  FnlBudget least = { 0 };

  if (last == NULL || !last->is_relative || last->dimension != FNL_DIMENSION_PERCENT
      || last->floor > 0 || !parse_amount (text + strspn (text, " "), &least) || least.amount <= 0)
    return fail (parser, error,
                 _ ("A floor follows a limit in percent, as in +10%%, but at least 0.2ms"));

  last->floor = least.amount;
  last->floor_dimension = least.dimension;

  return TRUE;
}

static gboolean
parse_limits (Parser *parser, const char *key, const char *value, GError **error)
{
  g_auto (GStrv) limits =
      g_regex_split_simple (",|(?<=%)\\s*(?=(?:but +)?" FLOOR_WORDS ")", value, 0, 0);
  guint kinds = 0;

  for (char **limit = limits; *limit != NULL; limit++)
    {
      FnlBudget budget = { parser->section, parser->pattern,
                           g_string_chunk_insert (parser->result->strings, key),
                           .line = parser->line };

      if (g_regex_match_simple ("^ *(but +)?" FLOOR_WORDS, *limit, 0, 0))
        {
          if (!parse_floor (parser,
                            strstr (g_strstrip (*limit), FLOOR_WORDS) + strlen (FLOOR_WORDS),
                            limit > limits, error))
            return FALSE;
          continue;
        }

      if (!parse_amount (g_strstrip (*limit), &budget))
        return fail (parser, error, _ ("“%s” is not a limit, such as 16.7ms, 512MiB, 3 or +5%%"),
                     *limit);

      /* A key may have only one absolute and one relative limit. This check also catches a comma
       * within a number, as in 1,000 or 16,7ms. */
      if ((kinds & 1U << budget.is_relative) != 0)
        return fail (parser, error, _ ("A key takes at most one absolute and one relative limit"));

      kinds |= 1U << budget.is_relative;
      g_array_append_val (parser->result->budgets, budget);
    }

  return TRUE;
}

static gboolean
parse_setting (Parser *parser, const char *key, const char *value, GError **error)
{
  FnlBudgets *result = parser->result;
  gboolean is_valid;

  if (g_str_equal (key, "version"))
    return g_str_equal (value, FORMAT_VERSION)
           || fail (parser, error, _ ("Version %s needs a newer Fenceline"), value);

  if (g_str_equal (key, "allow_lossy"))
    {
      result->allows_loss = g_ascii_strcasecmp (value, "true") == 0;
      is_valid = result->allows_loss || g_ascii_strcasecmp (value, "false") == 0;
    }
  else if (g_str_equal (key, "warmup_frames"))
    is_valid = g_ascii_string_to_unsigned (value, 10, 0, G_MAXUINT32, &result->warmup_frames, NULL);
  else
    {
      FnlTime *time = g_str_equal (key, "warmup") ? &result->warmup : &result->hitch_threshold;

      is_valid = fnl_time_parse (value, time, NULL) && *time >= 0;
    }

  return is_valid || fail (parser, error, _ ("“%s” is not a value for %s"), value, key);
}

/* Cuts a comment off @value at # or ;. Fails on “16ms; +5%”, which was meant as two limits and
 * would silently lose the second. */
static gboolean
cut_comment (Parser *parser, char *value, GError **error)
{
  char *comment = value + strcspn (value, COMMENT_MARKS);

  if (*comment == ';' && parser->section != SETTINGS
      && parse_amount (g_strstrip (comment + 1), &(FnlBudget){ 0 }))
    return fail (parser, error,
                 _ ("“%s” looks like a limit; put a comma before a limit, and # before a comment"),
                 comment + 1);

  *comment = '\0';

  return TRUE;
}

static gboolean
parse_entry (Parser *parser, char *line, GError **error)
{
  char *value = strchr (line, '=');
  g_auto (GStrv) keys = NULL;

  if (value == NULL || parser->section == NO_SECTION)
    return fail (parser, error, _ ("Expected a [section], or key = value within one"));

  *value++ = '\0';
  keys = g_strsplit (sections[parser->section].keys, ", ", -1);
  parser->empty_section_line = 0;

  if (!g_strv_contains ((const char *const *) keys, g_strstrip (line)))
    return fail (parser, error, _ ("Unknown key “%s”; [%s] takes %s"), line,
                 sections[parser->section].key, sections[parser->section].keys);

  if (!g_hash_table_add (parser->seen,
                         g_strdup_printf ("%u %s %s", parser->section, line,
                                          parser->pattern != NULL ? parser->pattern : "")))
    return fail (parser, error, _ ("“%s” is given twice"), line);

  if (!cut_comment (parser, value, error))
    return FALSE;

  if (*g_strstrip (value) == '\0')
    return fail (parser, error, _ ("“%s” has no value"), line);

  return parser->section == SETTINGS ? parse_setting (parser, line, value, error)
                                     : parse_limits (parser, line, value, error);
}

static gboolean
close_section (const Parser *parser, GError **error)
{
  return parser->empty_section_line == 0
         || fnl_budgets_fail (parser->result, parser->empty_section_line, error,
                              _ ("This section sets no limit"));
}

/* Parses a section header. @title is the text between its brackets. */
static gboolean
parse_header (Parser *parser, char *title, GError **error)
{
  char *name = title + strcspn (title, " \t");

  if (*name != '\0')
    *name++ = '\0';

  for (parser->section = 0; parser->section < G_N_ELEMENTS (sections); parser->section++)
    if (g_str_equal (title, sections[parser->section].key))
      break;

  if (parser->section == G_N_ELEMENTS (sections))
    return fail (parser, error, _ ("Unknown section “%s”"), title);

  parser->pattern =
      *g_strstrip (name) != '\0' ? g_string_chunk_insert (parser->result->strings, name) : NULL;
  parser->empty_section_line = parser->section != SETTINGS ? parser->line : 0;

  if (sections[parser->section].name_rule == (parser->pattern != NULL ? NAME_NEVER : NAME_REQUIRED))
    return fail (parser, error,
                 parser->pattern != NULL ? _ ("[%s] takes no name") : _ ("[%s] needs a name"),
                 title);

  return TRUE;
}

/* Finds the bracket that closes the section header in @line, or NULL. A name may contain ], # and
 * ;, so if a named section's line ends with a bracket, all of it is the header and none is a
 * comment. */
static char *
find_header_end (char *line)
{
  const char *title = line + 1 + strspn (line + 1, " \t");
  const char *after_word = title + strcspn (title, " \t]");

  if (*after_word != ']' && g_str_has_suffix (line, "]"))
    return strrchr (line, ']');

  for (char *end = strchr (line, ']'); end != NULL; end = strchr (end + 1, ']'))
    {
      char next = end[1 + strspn (end + 1, " \t")];

      if (next == '\0' || strchr (COMMENT_MARKS, next) != NULL)
        return end;
    }

  return NULL;
}

static gboolean
parse_line (Parser *parser, char *line, GError **error)
{
  char *header_end;

  if (!g_utf8_validate (line, -1, NULL))
    return fail (parser, error, _ ("This is not UTF-8 text"));

  if (*g_strstrip (line) == '\0' || strchr (COMMENT_MARKS, *line) != NULL)
    return TRUE;

  if (*line != '[' || (header_end = find_header_end (line)) == NULL)
    {
      /* Outside headers, no-break spaces count as spaces: text from a web page often has them. */
      g_auto (GStrv) words = g_strsplit (line, "\u00a0", -1);
      g_autofree char *entry = g_strjoinv (" ", words);

      return parse_entry (parser, entry, error);
    }

  *header_end = '\0';

  return close_section (parser, error) && parse_header (parser, g_strchug (line + 1), error);
}

/* Parses @text line by line. Any character of @line_ends ends a line, and CR LF counts as one
 * end. */
static gboolean
parse_text (Parser *parser, const char *text, gsize length, const char *line_ends, GError **error)
{
  g_autofree char *copy = g_strndup (text, length);
  char *next = copy + fnl_text_get_mark_length (text, length);

  while (next != NULL)
    {
      char *line = next, *end = line + strcspn (line, line_ends);

      parser->line++;

      if (*end == '\0' && end < copy + length)
        return fail (parser, error, _ ("This is not UTF-8 text"));

      next = *end != '\0' ? end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1) : NULL;
      *end = '\0';

      if (!parse_line (parser, line, error))
        return FALSE;
    }

  return close_section (parser, error)
         && (parser->result->budgets->len > 0
             || fail (parser, error, _ ("The file sets no limit")));
}

static FnlBudgets *
budgets_new (const char *path,
             const char *text,
             gsize length,
             const char *line_ends,
             GError **error)
{
  g_autoptr (FnlBudgets) self = g_new0 (FnlBudgets, 1);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  self->strings = g_string_chunk_new (1024);
  self->path = g_string_chunk_insert (self->strings, path);
  self->budgets = g_array_new (FALSE, FALSE, sizeof (FnlBudget));
  self->hitch_threshold = FNL_TIME_NONE;

  return parse_text (&(Parser){ self, .section = NO_SECTION, .seen = seen }, text, length,
                     line_ends, error)
             ? g_steal_pointer (&self)
             : NULL;
}

/* Version 1 of the format allows a CR within a line, such as in a comment. So a lone CR is taken as
 * a line end only if the file does not parse otherwise. */
FnlBudgets *
fnl_budgets_parse (const char *path, const char *text, gsize length, GError **error)
{
  g_return_val_if_fail (path != NULL && text != NULL, NULL);

  return budgets_new (path, text, length, "\n", NULL)
             ?: budgets_new (path, text, length, "\r\n", error);
}

void
fnl_budgets_free (FnlBudgets *self)
{
  g_array_unref (self->budgets);
  g_string_chunk_free (self->strings);
  g_free (self);
}
