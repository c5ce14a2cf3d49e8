/* Finds the fields of one event of Chrome's JSON. This is where a large trace spends its time. */

#pragma once

#include "fnl-time.h"
#include "syntax/fnl-json-cursor.h"

typedef enum
{
  /* The fields that are read as numbers come first. */
  FNL_CHROME_TS,
  FNL_CHROME_DUR,
  FNL_CHROME_PID,
  FNL_CHROME_TID,

  FNL_CHROME_PH,
  FNL_CHROME_NAME,
  FNL_CHROME_CAT,
  FNL_CHROME_ARGS,
  FNL_CHROME_ID,
  FNL_CHROME_ID2,
  FNL_CHROME_SCOPE,
  FNL_CHROME_S,
  FNL_CHROME_BP,
  FNL_CHROME_BIND_ID,
  FNL_CHROME_FLOW_IN,
  FNL_CHROME_FLOW_OUT,
  FNL_CHROME_FILE,
  FNL_CHROME_LINE,
  FNL_CHROME_OTHER,
  FNL_CHROME_N_FIELDS,
} FnlChromeField;

#define FNL_CHROME_N_NUMBERS (FNL_CHROME_TID + 1)
#define FNL_CHROME_BIT(field) (1U << (field))

typedef struct
{
  guint32 present; /* FNL_CHROME_BIT() of each field that the event has */
  guint32 odd;     /* the bits of times that are unusable, and of ids that are text */

  /* Times in nanoseconds. An id that is text has its hash here. */
  gint64 numbers[FNL_CHROME_N_NUMBERS];
  gint16 rounding[FNL_CHROME_DUR + 1]; /* the picoseconds that were dropped from the two times */

  /* A numeric field has a valid entry here only if its bit is set in `odd`. */
  FnlJsonValue values[FNL_CHROME_N_FIELDS];
} FnlChromeEvent;

/* The bytes that followed a field's value last time, up to the start of the next value: a comma, a
 * key and a colon. */
typedef struct
{
  guint64 words[2];
  guint64 masks[2];
  guint8 length;
  guint8 field;
} FnlChromeKeyGuess;

/* The fields whose values differ between neighbours: the name, the phase and the two times. */
#define FNL_CHROME_MAX_SLOTS 4

/* The text of an event, as fixed stretches with slots between them. */
typedef struct
{
  FnlSlice fixed[FNL_CHROME_MAX_SLOTS + 1];
  FnlChromeField slots[FNL_CHROME_MAX_SLOTS];
  guint n_slots;
  gboolean is_known;
} FnlChromeLayout;

/* Most events differ from the one before only in the slots of its layout, and then only those are
 * parsed. For the others the parser predicts each key, as a program always writes its keys in the
 * same order, and checks it with two comparisons. */
typedef struct
{
  FnlChromeEvent event; /* the last one that was read */
  FnlChromeLayout layout;
  FnlChromeKeyGuess
      guesses[FNL_CHROME_N_FIELDS + 1]; /* by the previous field; the last is for the first key */
  GString *scratch;
} FnlChromeParser;

void fnl_chrome_parser_init (FnlChromeParser *parser);
void fnl_chrome_parser_clear (FnlChromeParser *parser);

/* Reads the event whose opening brace is at @cursor into `event`. The parser looks back at the text
 * of earlier events, until fnl_chrome_parser_forget_text() is called. */
gboolean fnl_chrome_parser_read (FnlChromeParser *parser, FnlJsonCursor *cursor);

static inline void
fnl_chrome_parser_forget_text (FnlChromeParser *parser)
{
  parser->layout.is_known = FALSE;
}

static inline gboolean
fnl_chrome_event_has (const FnlChromeEvent *event, FnlChromeField field)
{
  return (event->present & FNL_CHROME_BIT (field)) != 0;
}

static inline gboolean
fnl_chrome_event_is_odd (const FnlChromeEvent *event, FnlChromeField field)
{
  return (event->odd & FNL_CHROME_BIT (field)) != 0;
}

static inline FnlJsonValue
fnl_chrome_event_get (const FnlChromeEvent *event, FnlChromeField field)
{
  return fnl_chrome_event_has (event, field) ? event->values[field]
                                             : (FnlJsonValue){ FNL_SLICE_EMPTY };
}

/* The character in @field if its value has exactly one, or else NUL. */
static inline char
fnl_chrome_event_get_letter (const FnlChromeEvent *event, FnlChromeField field)
{
  FnlSlice text = fnl_chrome_event_get (event, field).text;

  return text.length == 1 ? text.data[0] : '\0';
}

/* Whether @event starts at a valid time and, if it is a whole span, ends at one. */
static inline gboolean
fnl_chrome_event_has_usable_times (const FnlChromeEvent *event, char phase)
{
  if (!fnl_chrome_event_has (event, FNL_CHROME_TS)
      || fnl_chrome_event_is_odd (event, FNL_CHROME_TS))
    return FALSE;

  return phase != 'X'
         || (!fnl_chrome_event_is_odd (event, FNL_CHROME_DUR)
             && event->numbers[FNL_CHROME_TS] + event->numbers[FNL_CHROME_DUR] < FNL_TIME_LIMIT);
}

/* Appends the members of @object to packed arguments. */
void fnl_chrome_parser_pack_args (FnlChromeParser *parser, FnlJsonValue object, GByteArray *args);
