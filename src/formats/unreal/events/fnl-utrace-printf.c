/* Applies a printf format from a trace to the values that came with it. */

#include "config.h"

#include <math.h>

#include "fnl-utrace-values-private.h"

#define MAX_WIDTH 256
#define NUMBER_SIZE (MAX_WIDTH + 320) /* the largest double has 309 digits before the point */

typedef struct
{
  gboolean pads_right;
  gboolean pads_zeros;
  gboolean is_alternate;
  const char *positive_sign;
  int width;
  int precision; /* negative if the format gives none */
  char letter;
} Conversion;

typedef struct
{
  const char *at;
  const GArray *values;
  guint next_value;
} FormatParser;

static const FnlUtraceValue *
take_value (FormatParser *parser)
{
  if (parser->next_value >= parser->values->len)
    return NULL;

  return &g_array_index (parser->values, FnlUtraceValue, parser->next_value++);
}

static gboolean
is_integer (const FnlUtraceValue *value)
{
  return value != NULL && (value->type == FNL_ARG_INT || value->type == FNL_ARG_UINT);
}

static int
parse_count (FormatParser *parser)
{
  gint64 count = 0;

  if (*parser->at == '*')
    {
      const FnlUtraceValue *value = take_value (parser);

      parser->at++;
      count = is_integer (value) ? fnl_utrace_extend_sign (value->bits, value->size) : 0;
      return CLAMP (count, -G_MAXINT, G_MAXINT);
    }

  for (; g_ascii_isdigit (*parser->at); parser->at++)
    count = MIN (count * 10 + (*parser->at - '0'), G_MAXINT);

  return count;
}

static Conversion
parse_conversion (FormatParser *parser)
{
  gsize n_flags = strspn (parser->at, "-+ #0");
  Conversion conversion = {
    .pads_right = memchr (parser->at, '-', n_flags) != NULL,
    .pads_zeros = memchr (parser->at, '0', n_flags) != NULL,
    .is_alternate = memchr (parser->at, '#', n_flags) != NULL,
    .positive_sign = memchr (parser->at, '+', n_flags)   ? "+"
                     : memchr (parser->at, ' ', n_flags) ? " "
                                                         : "",
    .precision = -1,
  };
  int width;

  parser->at += n_flags;
  width = parse_count (parser);
  conversion.pads_right |= width < 0;
  conversion.width = MIN (ABS (width), MAX_WIDTH);

  if (*parser->at == '.')
    {
      parser->at++;
      conversion.precision = parse_count (parser);
    }

  /* Length modifiers are skipped, since each value carries its own size. */
  if (g_str_has_prefix (parser->at, "I64") || g_str_has_prefix (parser->at, "I32"))
    parser->at += 3;
  parser->at += strspn (parser->at, "hlLjztI");

  conversion.letter = *parser->at;
  parser->at += conversion.letter != '\0';

  return conversion;
}

static void
append_repeated (GString *text, char character, gssize count)
{
  for (gssize i = 0; i < count; i++)
    g_string_append_c (text, character);
}

static void
append_padded (GString *text,
               const Conversion *conversion,
               const char *prefix,
               const char *body,
               gsize length)
{
  gssize padding = conversion->width - (gssize) (strlen (prefix) + length);

  append_repeated (text, ' ', conversion->pads_right || conversion->pads_zeros ? 0 : padding);
  g_string_append (text, prefix);
  append_repeated (text, '0', !conversion->pads_right && conversion->pads_zeros ? padding : 0);
  g_string_append_len (text, body, length);
  append_repeated (text, ' ', conversion->pads_right ? padding : 0);
}

static void
append_integer (GString *text, const Conversion *conversion, const FnlUtraceValue *value)
{
  gint64 with_sign = fnl_utrace_extend_sign (value->bits, value->size);
  int precision = MIN (conversion->precision, MAX_WIDTH);
  char digits[NUMBER_SIZE] = "";
  const char *prefix = "";

  switch (conversion->letter)
    {
    case 'c':
    case 'C':
      if (g_unichar_validate (value->bits))
        g_unichar_to_utf8 (value->bits, digits);
      else
        g_strlcpy (digits, FNL_UTRACE_BAD_CHARACTER, sizeof digits);
      break;

    case 'o':
      g_snprintf (digits, sizeof digits, "%.*" G_GINT64_MODIFIER "o", precision, value->bits);
      break;

    case 'p':
    case 'x':
      prefix = conversion->is_alternate || conversion->letter == 'p' ? "0x" : "";
      g_snprintf (digits, sizeof digits, "%.*" G_GINT64_MODIFIER "x", precision, value->bits);
      break;

    case 'X':
      prefix = conversion->is_alternate ? "0X" : "";
      g_snprintf (digits, sizeof digits, "%.*" G_GINT64_MODIFIER "X", precision, value->bits);
      break;

    case 'u':
      g_snprintf (digits, sizeof digits, "%.*" G_GUINT64_FORMAT, precision, value->bits);
      break;

    default:
      prefix = with_sign < 0 ? "-" : conversion->positive_sign;
      g_snprintf (digits, sizeof digits, "%.*" G_GUINT64_FORMAT, precision,
                  with_sign < 0 ? -(guint64) with_sign : value->bits);
    }

  append_padded (text, conversion, prefix, digits, strlen (digits));
}

static void
append_double (GString *text, const Conversion *conversion, double number)
{
  char format[16], digits[NUMBER_SIZE];

  g_snprintf (format, sizeof format, "%%.%d%c",
              conversion->precision < 0 ? 6 : MIN (conversion->precision, MAX_WIDTH),
              strchr ("eEfFgG", conversion->letter) != NULL ? conversion->letter : 'g');
  g_ascii_formatd (digits, sizeof digits, format, fabs (number));
  append_padded (text, conversion, signbit (number) ? "-" : conversion->positive_sign, digits,
                 strlen (digits));
}

static void
append_string (GString *text, const Conversion *conversion, const char *string)
{
  const char *end = string;

  for (int n = 0; *end != '\0' && n != conversion->precision; n++)
    end = g_utf8_find_next_char (end, NULL);

  append_padded (text, conversion, "", string, end - string);
}

static void
append_conversion (GString *text, FormatParser *parser)
{
  const char *start = parser->at++;
  Conversion conversion = parse_conversion (parser);
  gboolean is_known =
      conversion.letter != '\0' && strchr ("diuoxXpcCsSeEfFgGaA", conversion.letter) != NULL;
  const FnlUtraceValue *value = is_known ? take_value (parser) : NULL;

  if (conversion.letter == '%')
    g_string_append_c (text, '%');
  else if (value == NULL)
    g_string_append_len (text, start, parser->at - start);
  else if (is_integer (value))
    append_integer (text, &conversion, value);
  else if (value->type == FNL_ARG_DOUBLE)
    append_double (text, &conversion, value->number);
  else
    append_string (text, &conversion, value->text);
}

char *
fnl_utrace_dup_formatted (const char *format, const GArray *values)
{
  GString *text = g_string_new (NULL);
  FormatParser parser = { format, values };

  while (*parser.at != '\0')
    if (*parser.at == '%')
      append_conversion (text, &parser);
    else
      g_string_append_c (text, *parser.at++);

  return g_string_free (text, FALSE);
}
