#include "config.h"

#include "fnl-chrome-event.h"

#include "fnl-args.h"
#include "syntax/fnl-json-number.h"
#include "syntax/fnl-json-text.h"
#include "trace-events/fnl-event-hash.h"

#define NO_FIELD FNL_CHROME_N_FIELDS
#define MICROSECOND_DIGITS 3

/* The fast paths load 8 bytes at a time without checking for the end, so they run only where this
 * many bytes are left. */
#define LOOK_AHEAD 64

static const char *const keys[] = {
  "ts",    "dur", "pid", "tid",     "ph",      "name",     "cat",   "args",  "id", "id2",
  "scope", "s",   "bp",  "bind_id", "flow_in", "flow_out", ".file", ".line", NULL,
};

G_STATIC_ASSERT (G_N_ELEMENTS (keys) == FNL_CHROME_N_FIELDS);

static const guint64 powers_of_ten[] = { 1,      10,      100,      1000,     10000,
                                         100000, 1000000, 10000000, 100000000 };

void
fnl_chrome_parser_init (FnlChromeParser *parser)
{
  *parser = (FnlChromeParser){ .scratch = g_string_new (NULL) };

  /* Start with guesses that never match: no text gives the word 1 under a mask of 0. */
  for (guint i = 0; i < G_N_ELEMENTS (parser->guesses); i++)
    parser->guesses[i].words[0] = 1;
  for (guint i = 0; i < G_N_ELEMENTS (parser->value_guesses); i++)
    parser->value_guesses[i].word = 1;
}

void
fnl_chrome_parser_clear (FnlChromeParser *parser)
{
  g_string_free (parser->scratch, TRUE);
}

static inline gboolean
is_guess_right (const FnlChromeKeyGuess *guess, const char *at)
{
  return (((fnl_json_load_word (at) & guess->masks[0]) ^ guess->words[0])
          | ((fnl_json_load_word (at + 8) & guess->masks[1]) ^ guess->words[1]))
         == 0;
}

static void
learn_key (FnlChromeKeyGuess *guess, FnlSlice text, FnlChromeField field)
{
  char bytes[sizeof guess->words] = { 0 };
  char mask[sizeof guess->masks] = { 0 };

  if (text.length > sizeof bytes)
    return;

  memcpy (bytes, text.data, text.length);
  memset (mask, 0xff, text.length);
  *guess = (FnlChromeKeyGuess){
    .words = { fnl_json_load_word (bytes), fnl_json_load_word (bytes + 8) },
    .masks = { fnl_json_load_word (mask), fnl_json_load_word (mask + 8) },
    .length = text.length,
    .field = field,
  };
}

/* Moves to the next value and gives its field, or to the closing brace and gives NO_FIELD. */
static gboolean
read_key (FnlChromeParser *parser, FnlJsonCursor *cursor, guint *field)
{
  FnlChromeKeyGuess *guess = &parser->guesses[*field];
  const char *start = cursor->at;
  FnlJsonValue key;
  int index;

  if (!fnl_json_skip_separators (cursor))
    return FALSE;

  if (*cursor->at == '}')
    {
      *field = NO_FIELD;
      return TRUE;
    }

  if (!fnl_json_read_key (cursor, &key) || !fnl_json_skip_separators (cursor))
    return FALSE;

  index = fnl_slice_find (fnl_json_get_text (key, parser->scratch), keys);
  *field = index >= 0 ? index : FNL_CHROME_OTHER;
  learn_key (guess, (FnlSlice){ start, cursor->at - start }, *field);

  return TRUE;
}

/* Fast paths for the usual forms of values. Each returns the end of its value, or NULL for a form
 * that it leaves to the tokenizer. */

static inline const char *
read_digits_quickly (const char *at, guint64 *value)
{
  guint count = fnl_json_scan_digits (at, value);
  guint64 low;

  if (count < 8)
    return count > 0 ? at + count : NULL;

  count = fnl_json_scan_digits (at + 8, &low);
  *value = *value * powers_of_ten[count] + low;

  return at + 8 + count;
}

static inline gboolean
ends_value (const char *at)
{
  return *at == ',' || *at == '}';
}

static inline const char *
read_time_quickly (const char *at, gint64 *time)
{
  guint64 whole;
  guint64 fraction = 0;
  guint n_decimals = 0;

  at = read_digits_quickly (at, &whole);

  if (at == NULL)
    return NULL;

  if (*at == '.')
    {
      n_decimals = fnl_json_scan_digits (at + 1, &fraction);
      at += 1 + n_decimals;
    }

  if (n_decimals > MICROSECOND_DIGITS || whole >= FNL_TIME_LIMIT / FNL_MICROSECOND
      || !ends_value (at))
    return NULL;

  *time = (gint64) (whole * FNL_MICROSECOND
                    + fraction * powers_of_ten[MICROSECOND_DIGITS - n_decimals]);

  return at;
}

static inline const char *
read_id_quickly (const char *at, gint64 *id)
{
  guint64 value;

  at = read_digits_quickly (at, &value);
  *id = (gint64) value;

  return at != NULL && ends_value (at) ? at : NULL;
}

static inline const char *
read_string_quickly (const FnlJsonCursor *cursor, const char *at, FnlJsonValue *value)
{
  const char *start = at + 1;
  guint64 marks = fnl_json_mark_quotes (fnl_json_load_word (start));

  if (*at != '"')
    return NULL;

  at = marks != 0 ? start + __builtin_ctzll (marks) / 8 : cursor->scan (start, cursor->end);
  *value = (FnlJsonValue){ { start, at - start }, FNL_JSON_STRING, FALSE };

  return at < cursor->end && *at == '"' ? at + 1 : NULL;
}

/* For an id or a category. With a right guess, the processor need not wait for the search for the
 * value's end before it goes on to the next field. */
static inline const char *
read_repeated_quickly (FnlChromeValueGuess *guess,
                       const FnlJsonCursor *cursor,
                       const char *at,
                       guint field,
                       FnlChromeEvent *event)
{
  gboolean is_id = field < FNL_CHROME_N_NUMBERS;
  guint64 word = fnl_json_load_word (at);
  const char *next;

  if (G_LIKELY ((word & guess->mask) == guess->word))
    {
      if (is_id)
        event->numbers[field] = guess->number;
      else
        event->values[field] =
            (FnlJsonValue){ { at + 1, guess->length - 2 }, FNL_JSON_STRING, FALSE };
      return at + guess->length;
    }

  next = is_id ? read_id_quickly (at, &event->numbers[field])
               : read_string_quickly (cursor, at, &event->values[field]);
  if (next != NULL && next - at < (gssize) sizeof word)
    {
      guint64 mask = G_MAXUINT64 >> 8 * (sizeof word - 1 - (next - at));

      *guess =
          (FnlChromeValueGuess){ word & mask, mask, next - at, is_id ? event->numbers[field] : 0 };
    }

  return next;
}

static inline const char *
read_quickly (FnlChromeParser *parser,
              const FnlJsonCursor *cursor,
              const char *at,
              guint field,
              FnlChromeEvent *event)
{
  if (field <= FNL_CHROME_DUR)
    return read_time_quickly (at, &event->numbers[field]);

  if (field <= FNL_CHROME_TID || field == FNL_CHROME_CAT)
    return read_repeated_quickly (&parser->value_guesses[field], cursor, at, field, event);

  if (field == FNL_CHROME_PH && at[0] == '"' && at[1] != '"' && at[1] != '\\' && at[2] == '"')
    {
      event->values[field] = (FnlJsonValue){ { at + 1, 1 }, FNL_JSON_STRING, FALSE };
      return at + 3;
    }

  return read_string_quickly (cursor, at, &event->values[field]);
}

/* Converts a time or an id. Returns FALSE for an unusable time, or an id that is text. Null counts
 * as 0 for an id, and as no duration. */
static gboolean
convert_number (FnlChromeParser *parser, FnlJsonValue value, guint field, gint64 *number)
{
  FnlSlice text = fnl_json_get_text (value, parser->scratch);

  if (value.type == FNL_JSON_NULL)
    {
      *number = field == FNL_CHROME_DUR ? -1 : 0;
      return field != FNL_CHROME_TS;
    }

  if (field <= FNL_CHROME_DUR)
    return fnl_json_parse_scaled (text, MICROSECOND_DIGITS, number) && fnl_time_is_valid (*number);

  if (fnl_json_parse_int (text, number))
    return TRUE;

  *number = (gint64) fnl_hash_text (0, text);

  return FALSE;
}

/* The picoseconds by which @value is more than its rounded @time. */
static gint16
find_rounding (FnlChromeParser *parser, FnlJsonValue value, FnlTime time)
{
  gint64 picoseconds;

  if (!fnl_json_parse_scaled (fnl_json_get_text (value, parser->scratch), MICROSECOND_DIGITS + 3,
                              &picoseconds))
    return 0;

  return (gint16) ((picoseconds / 1000 - time) * 1000 + picoseconds % 1000);
}

static gboolean
read_value (FnlChromeParser *parser, FnlJsonCursor *cursor, guint field, FnlChromeEvent *event)
{
  if (!fnl_json_read_value (cursor, &event->values[field]))
    return FALSE;

  if (field < FNL_CHROME_N_NUMBERS
      && !convert_number (parser, event->values[field], field, &event->numbers[field]))
    event->odd |= FNL_CHROME_BIT (field);
  else if (field <= FNL_CHROME_DUR)
    event->rounding[field] = find_rounding (parser, event->values[field], event->numbers[field]);

  return TRUE;
}

gboolean
fnl_chrome_parser_read (FnlChromeParser *parser, FnlJsonCursor *cursor, FnlChromeEvent *event)
{
  const char *at = cursor->at + 1;
  const char *end = cursor->end;
  guint32 present = 0;
  guint field = NO_FIELD;
  int rounding;

  event->odd = 0;
  event->rounding[FNL_CHROME_TS] = event->rounding[FNL_CHROME_DUR] = 0;
  event->numbers[FNL_CHROME_DUR] = -1;
  event->numbers[FNL_CHROME_PID] = event->numbers[FNL_CHROME_TID] = 0;

  while (at == end || *at != '}')
    {
      const FnlChromeKeyGuess *guess = &parser->guesses[field];
      const char *next;

      if (G_LIKELY (end - at >= LOOK_AHEAD && is_guess_right (guess, at)))
        {
          at += guess->length;
          field = guess->field;
        }
      else
        {
          guint found = field;

          cursor->at = at;
          if (!read_key (parser, cursor, &found))
            return FALSE;

          at = cursor->at;
          field = found;
          if (field == NO_FIELD)
            break;
        }

      present |= FNL_CHROME_BIT (field);
      event->odd &= ~FNL_CHROME_BIT (field);
      next = end - at >= LOOK_AHEAD ? read_quickly (parser, cursor, at, field, event) : NULL;

      if (G_UNLIKELY (next == NULL))
        {
          cursor->at = at;
          if (!read_value (parser, cursor, field, event))
            return FALSE;
          next = cursor->at;
        }

      at = next;
    }

  /* Round a span's end, not its length. A rounded length could make it overlap the next span by a
   * nanosecond, or stick out of its parent. */
  rounding = event->rounding[FNL_CHROME_TS] + event->rounding[FNL_CHROME_DUR];

  if (G_UNLIKELY (rounding != 0) && event->numbers[FNL_CHROME_DUR] > 0)
    event->numbers[FNL_CHROME_DUR] += (rounding >= 500) - (rounding < -500);

  event->present = present;
  cursor->at = at + 1;

  return TRUE;
}

/* Adds a numeric argument. Returns FALSE for one that is not finite or too large, which is then
 * kept as text. */
static gboolean
pack_number (GByteArray *args, FnlSlice key, FnlSlice text)
{
  gboolean is_whole = memchr (text.data, '.', text.length) == NULL;
  gint64 int_value;
  guint64 uint_value;
  double double_value;

  if (is_whole && fnl_json_parse_int (text, &int_value))
    fnl_args_add_int (args, key.data, (gssize) key.length, int_value);
  else if (is_whole && fnl_json_parse_uint (text, &uint_value))
    fnl_args_add_uint (args, key.data, (gssize) key.length, uint_value);
  else if (fnl_json_parse_double (text, &double_value))
    fnl_args_add_double (args, key.data, (gssize) key.length, double_value);
  else
    return FALSE;

  return TRUE;
}

static void
pack_arg (GByteArray *args, FnlSlice key, FnlJsonValue value, GString *scratch)
{
  if (value.type == FNL_JSON_NUMBER && pack_number (args, key, value.text))
    return;

  if (value.type == FNL_JSON_NUMBER || value.type == FNL_JSON_STRING)
    {
      FnlSlice text = fnl_json_get_text (value, scratch);

      fnl_args_add_string (args, key.data, (gssize) key.length, text.data, (gssize) text.length);
      return;
    }

  fnl_json_append_strict (g_string_truncate (scratch, 0), value);
  fnl_args_add_json (args, key.data, (gssize) key.length, scratch->str, (gssize) scratch->len);
}

void
fnl_chrome_parser_pack_args (FnlChromeParser *parser, FnlJsonValue object, GByteArray *args)
{
  if (object.type == FNL_JSON_OBJECT)
    FNL_JSON_FOR_MEMBERS (member, object)
      {
        g_autoptr (GString) unescaped_key = member.key.has_escapes ? g_string_new (NULL) : NULL;

        pack_arg (args, fnl_json_get_text (member.key, unescaped_key), member.value,
                  parser->scratch);
      }
}
