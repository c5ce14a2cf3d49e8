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

#define SLOT_FIELDS                                                                                \
  (FNL_CHROME_BIT (FNL_CHROME_NAME) | FNL_CHROME_BIT (FNL_CHROME_PH)                               \
   | FNL_CHROME_BIT (FNL_CHROME_TS) | FNL_CHROME_BIT (FNL_CHROME_DUR))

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

  /* Start with key predictions that never match: no text equals 1 under a mask of 0. */
  for (guint i = 0; i < G_N_ELEMENTS (parser->guesses); i++)
    parser->guesses[i].words[0] = 1;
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

/* Reads the next key, sets @field to its FnlChromeField, and leaves @cursor at its value. At the
 * closing brace it sets NO_FIELD. On entry, @field is the previous field. */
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

  if (count < 8 || (guint8) (at[8] - '0') > 9)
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

static inline const char *
read_quickly (const FnlJsonCursor *cursor, const char *at, guint field, FnlChromeEvent *event)
{
  if (field <= FNL_CHROME_DUR)
    return read_time_quickly (at, &event->numbers[field]);

  if (field <= FNL_CHROME_TID)
    return read_id_quickly (at, &event->numbers[field]);

  return read_string_quickly (cursor, at, &event->values[field]);
}

/* Whether the text at @at starts with @text. It compares 8 bytes at a time, which beats memcmp() on
 * short texts, and so may read up to 7 bytes past the end of both. */
static inline gboolean
starts_with (const char *at, FnlSlice text)
{
  gsize i = 0;

  for (; i + 8 < text.length; i += 8)
    if (fnl_json_load_word (at + i) != fnl_json_load_word (text.data + i))
      return FALSE;

  return (fnl_json_load_word (at + i) ^ fnl_json_load_word (text.data + i))
             << 8 * (i + 8 - text.length)
         == 0;
}

/* Fast path: reads the event at @cursor if its text differs from the previous event's only in the
 * values of the name, phase and times. */
static inline gboolean
read_by_layout (FnlChromeParser *parser, FnlJsonCursor *cursor)
{
  const FnlChromeLayout *layout = &parser->layout;
  const char *at = cursor->at;

  for (guint i = 0;; i++)
    {
      FnlSlice fixed = layout->fixed[i];

      if ((gsize) (cursor->end - at) < fixed.length + LOOK_AHEAD || !starts_with (at, fixed))
        return FALSE;

      at += fixed.length;
      if (i == layout->n_slots)
        break;

      at = read_quickly (cursor, at, layout->slots[i], &parser->event);
      if (at == NULL)
        return FALSE;
    }

  cursor->at = at;

  return TRUE;
}

/* If @field is one whose value varies between events, adds its value from @start to @end to @layout
 * as a slot. That ends the current run of fixed text, and starts the next at @end. */
static inline void
learn_slot (FnlChromeLayout *layout, FnlChromeField field, const char *start, const char *end)
{
  if ((FNL_CHROME_BIT (field) & SLOT_FIELDS) == 0)
    return;

  if (layout->n_slots == FNL_CHROME_MAX_SLOTS)
    {
      layout->is_known = FALSE;
      return;
    }

  layout->fixed[layout->n_slots].length = start - layout->fixed[layout->n_slots].data;
  layout->slots[layout->n_slots++] = field;
  layout->fixed[layout->n_slots].data = end;
}

/* Converts the value of ts, dur, pid or tid. Returns FALSE for an unusable time, or an id that is
 * text. JSON's null counts as 0 for an id, and as missing for dur. */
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

/* The rounding error, in picoseconds, of converting @value to the nanoseconds in @time. */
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

/* Fast path: reads fields from @at while each key is the predicted one and read_quickly() accepts
 * its value. Returns where it stopped. @field is the last field read, on entry and on return. */
static inline const char *
read_guessed_fields (FnlChromeParser *parser,
                     const FnlJsonCursor *cursor,
                     const char *at,
                     guint *field,
                     FnlChromeEvent *event)
{
  const char *end = cursor->end;
  const FnlChromeKeyGuess *guess = &parser->guesses[*field];
  guint32 fields = 0;

  while (end - at >= LOOK_AHEAD && is_guess_right (guess, at))
    {
      guint found = guess->field;
      const char *next = read_quickly (cursor, at + guess->length, found, event);

      if (G_UNLIKELY (next == NULL))
        break;

      learn_slot (&parser->layout, found, at + guess->length, next);
      at = next;
      fields |= FNL_CHROME_BIT (found);
      guess = &parser->guesses[found];
    }

  *field = guess - parser->guesses;
  event->present |= fields;
  event->odd &= ~fields;

  return at;
}

/* Slow path: reads one field of any form. At the closing brace, sets @field to NO_FIELD. */
G_GNUC_NO_INLINE static gboolean
read_field (FnlChromeParser *parser, FnlJsonCursor *cursor, guint *field, FnlChromeEvent *event)
{
  const FnlChromeKeyGuess *guess = &parser->guesses[*field];

  if (cursor->end - cursor->at >= LOOK_AHEAD && is_guess_right (guess, cursor->at))
    {
      cursor->at += guess->length;
      *field = guess->field;
    }
  else if (!read_key (parser, cursor, field))
    return FALSE;

  if (*field == NO_FIELD)
    return TRUE;

  event->present |= FNL_CHROME_BIT (*field);
  event->odd &= ~FNL_CHROME_BIT (*field);

  return read_value (parser, cursor, *field, event);
}

static gboolean
read_by_keys (FnlChromeParser *parser, FnlJsonCursor *cursor)
{
  FnlChromeEvent *event = &parser->event;
  FnlChromeLayout *layout = &parser->layout;
  const char *at = cursor->at + 1;
  guint field = NO_FIELD;
  int rounding;

  layout->fixed[0].data = cursor->at;
  layout->n_slots = 0;
  layout->is_known = TRUE;

  event->present = event->odd = 0;
  event->rounding[FNL_CHROME_TS] = event->rounding[FNL_CHROME_DUR] = 0;
  event->numbers[FNL_CHROME_DUR] = -1;
  event->numbers[FNL_CHROME_PID] = event->numbers[FNL_CHROME_TID] = 0;

  while ((at = read_guessed_fields (parser, cursor, at, &field, event)) == cursor->end
         || *at != '}')
    {
      /* This event needs the slow path, so it cannot serve as a template for the next one. */
      layout->is_known = FALSE;
      cursor->at = at;
      if (!read_field (parser, cursor, &field, event))
        return FALSE;

      at = cursor->at;
      if (field == NO_FIELD)
        break;
    }

  /* Round a span's end, not its length. A rounded length could make it overlap the next span by a
   * nanosecond, or stick out of its parent. */
  rounding = event->rounding[FNL_CHROME_TS] + event->rounding[FNL_CHROME_DUR];

  if (G_UNLIKELY (rounding != 0) && event->numbers[FNL_CHROME_DUR] > 0)
    event->numbers[FNL_CHROME_DUR] += (rounding >= 500) - (rounding < -500);

  cursor->at = at + 1;
  layout->fixed[layout->n_slots].length = cursor->at - layout->fixed[layout->n_slots].data;

  return TRUE;
}

/* Without `flatten`, the compiler would not inline the fast paths for values, which are called from
 * two places. */
__attribute__ ((flatten)) gboolean
fnl_chrome_parser_read (FnlChromeParser *parser, FnlJsonCursor *cursor)
{
  return (parser->layout.is_known && read_by_layout (parser, cursor))
         || read_by_keys (parser, cursor);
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
