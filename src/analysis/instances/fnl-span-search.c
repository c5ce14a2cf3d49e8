#include "config.h"

#include "fnl-span-search.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-filter.h"

/* The outcomes of a comparison that satisfy a condition. */
typedef enum
{
  LESS = 1 << 0,
  EQUAL = 1 << 1,
  GREATER = 1 << 2,
} Outcomes;

typedef struct
{
  char *key; /* the argument to compare; empty to compare the span's length */
  char *text;
  long double number; /* `text` as a number, or NAN; holds any 64-bit id exactly */
  Outcomes outcomes;
} Condition;

struct _FnlSpanSearch
{
  FnlFilter *words;
  /* The entire search text as a name filter, to find timers named like "Cascade=2"; or NULL. */
  FnlFilter *whole;
  GArray *conditions;
};

const char *
fnl_arg_get_label (const FnlArg *arg)
{
  return arg->type == FNL_ARG_STATISTICS ? NULL : arg->type == FNL_ARG_FRAME ? "frame" : arg->key;
}

gboolean
fnl_args_find_labelled (FnlArgs args, const char *key, FnlArg *arg)
{
  gboolean is_found = FALSE;
  FnlArg next;

  while (fnl_args_next (&args, &next))
    if (g_strcmp0 (fnl_arg_get_label (&next), key) == 0)
      {
        *arg = next;
        is_found = TRUE;
      }

  return is_found;
}

static long double
get_exact_number (const FnlArg *arg)
{
  if (arg->type == FNL_ARG_INT || arg->type == FNL_ARG_UINT)
    return arg->type == FNL_ARG_INT ? (long double) arg->int_value : (long double) arg->uint_value;

  return (long double) fnl_arg_get_number (arg);
}

static long double
parse_number (const char *text)
{
  guint64 whole;
  char *end;
  double number = g_ascii_strtod (text, &end);

  if (g_ascii_string_to_unsigned (text + (*text == '-'), 10, 0, G_MAXUINT64, &whole, NULL))
    return *text == '-' ? -(long double) whole : (long double) whole;

  return end > text && *end == '\0' && isfinite (number) ? (long double) number : (long double) NAN;
}

static void
condition_clear (gpointer data)
{
  g_free (((Condition *) data)->key);
  g_free (((Condition *) data)->text);
}

static gboolean
add_condition (FnlSpanSearch *self, const char *term)
{
  const char *sign = term + strcspn (term, "<>=!");
  const char *value = sign + (*sign != '\0') + (*sign != '\0' && sign[1] == '=');
  Condition condition = { g_strstrip (g_strndup (term, sign - term)),
                          g_strstrip (g_strdup (value)) };
  gboolean is_order = *sign == '<' || *sign == '>';
  FnlTime length;

  condition.outcomes = *sign == '!' ? LESS | GREATER
                                    : (*sign == '<' ? LESS : 0) | (*sign == '>' ? GREATER : 0)
                                          | (value > sign && value[-1] == '=' ? EQUAL : 0);
  condition.number = *condition.key != '\0' ? parse_number (condition.text)
                     : fnl_time_parse (condition.text, &length, NULL) ? (long double) length
                                                                      : (long double) NAN;

  if (*sign == '\0' || (*sign == '!' && value[-1] != '=')
      || ((is_order || *condition.key == '\0') && isnan (condition.number)))
    {
      condition_clear (&condition);
      return FALSE;
    }

  g_array_append_val (self->conditions, condition);

  return TRUE;
}

static FnlSpanSearch *
search_new (void)
{
  FnlSpanSearch *self = g_new0 (FnlSpanSearch, 1);

  self->conditions = g_array_new (FALSE, FALSE, sizeof (Condition));
  g_array_set_clear_func (self->conditions, condition_clear);

  return self;
}

/* Parses the conditions at the end of @term, and cuts them off. Each is the shortest run of
 * trailing words that parses, so "Animate kind=big boss >2 ms" has one word and two conditions. */
static void
take_conditions (FnlSpanSearch *self, char *term)
{
  for (gsize start = strlen (term); start-- > 0;)
    if ((start == 0 || term[start - 1] == ' ') && term[start] != ' '
        && add_condition (self, term + start))
      term[start] = '\0';
}

FnlSpanSearch *
fnl_span_search_new (const char *text)
{
  g_autoptr (FnlSpanSearch) self = search_new ();
  g_auto (GStrv) terms = g_strsplit (text ?: "", ",", -1);
  g_autofree char *words = NULL;

  for (char **term = terms; *term != NULL; term++)
    take_conditions (self, *term);

  words = g_strjoinv (",", terms);
  self->words = fnl_filter_new (words);
  if (text != NULL && self->conditions->len > 0 && strchr (text, ',') == NULL)
    self->whole = fnl_filter_new (text + (*text == '-'));

  return self->words != NULL || self->conditions->len > 0 ? g_steal_pointer (&self) : NULL;
}

FnlSpanSearch *
fnl_span_search_new_for_conditions (const char *const *conditions, GError **error)
{
  g_autoptr (FnlSpanSearch) self = search_new ();

  for (; conditions != NULL && *conditions != NULL; conditions++)
    if (!add_condition (self, *conditions))
      {
        g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                     _ ("“%s” is not a condition, such as kind=villager, bytes>4096 or >2ms"),
                     *conditions);
        return NULL;
      }

  return g_steal_pointer (&self);
}

void
fnl_span_search_free (FnlSpanSearch *self)
{
  fnl_filter_free (self->words);
  fnl_filter_free (self->whole);
  g_array_unref (self->conditions);
  g_free (self);
}

FnlNameVerdict
fnl_span_search_judge_name (const FnlSpanSearch *self, const char *name)
{
  if (self == NULL || (self->whole != NULL && fnl_filter_matches (self->whole, name)))
    return FNL_NAME_SUFFICES;
  if (!fnl_filter_matches (self->words, name))
    return FNL_NAME_FAILS;

  return self->conditions->len > 0 ? FNL_NAME_PASSES : FNL_NAME_SUFFICES;
}

static Outcomes
compare_numbers (long double a, long double b)
{
  return a < b ? LESS : a > b ? GREATER : EQUAL;
}

/* Whether a span with @length and @args meets @condition. It does not if it lacks the argument. */
static gboolean
meets (const Condition *condition, FnlTime length, FnlArgs args)
{
  long double number;
  FnlArg arg;

  if (*condition->key == '\0')
    return (condition->outcomes & compare_numbers ((long double) length, condition->number)) != 0;
  if (!fnl_args_find_labelled (args, condition->key, &arg))
    return FALSE;

  if (arg.type != FNL_ARG_STRING && arg.type != FNL_ARG_JSON)
    number = get_exact_number (&arg);
  else if (condition->outcomes == EQUAL || condition->outcomes == (LESS | GREATER))
    return g_str_equal (arg.text, condition->text) == (condition->outcomes == EQUAL);
  else
    number = parse_number (arg.text);

  return isnan (number) || isnan (condition->number)
             ? condition->outcomes == (LESS | GREATER)
             : (condition->outcomes & compare_numbers (number, condition->number)) != 0;
}

gboolean
fnl_span_search_passes (const FnlSpanSearch *self,
                        const char *name,
                        FnlNameVerdict verdict,
                        FnlTime length,
                        FnlArgs args)
{
  FnlArgs rest = args;
  FnlArg arg;

  while (verdict == FNL_NAME_FAILS && fnl_args_next (&rest, &arg))
    if ((arg.type == FNL_ARG_STRING || arg.type == FNL_ARG_JSON)
        && fnl_filter_matches_any (self->words, (const char *[]){ name, arg.text }, 2))
      verdict = FNL_NAME_PASSES;

  if (verdict != FNL_NAME_PASSES)
    return verdict == FNL_NAME_SUFFICES;

  FNL_ARRAY_FOREACH (const Condition, condition, self->conditions)
    if (!meets (condition, length, args))
      return FALSE;

  return TRUE;
}
