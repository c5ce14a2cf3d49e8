/* Parses one event of Chrome's JSON into its fields. Most of a large load is spent here. */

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
  /* FNL_CHROME_BIT() of each numeric field that failed to convert: a ts or dur that is not a valid
   * time, or a pid or tid that is not an integer. */
  guint32 odd;

  /* The values of ts and dur in nanoseconds, and of pid and tid (hashed if they are text). */
  gint64 numbers[FNL_CHROME_N_NUMBERS];
  gint16 rounding[FNL_CHROME_DUR + 1]; /* rounding errors of ts and dur, in picoseconds */

  /* The JSON value of each field. For ts, dur, pid and tid it is valid only if the field's bit is
   * set in `odd`. */
  FnlJsonValue values[FNL_CHROME_N_FIELDS];
} FnlChromeEvent;

/* A prediction of the next key: the bytes (comma, key and colon) that followed a given field's
 * value in an earlier event. */
typedef struct
{
  guint64 words[2];
  guint64 masks[2];
  guint8 length;
  guint8 field;
} FnlChromeKeyGuess;

/* How many values may vary between events of one FnlChromeLayout: name, ph, ts and dur. */
#define FNL_CHROME_MAX_SLOTS 4

/* A template of an event's text: runs of fixed text, with slots for the values that vary. */
typedef struct
{
  FnlSlice fixed[FNL_CHROME_MAX_SLOTS + 1];
  FnlChromeField slots[FNL_CHROME_MAX_SLOTS];
  guint n_slots;
  gboolean is_known;
} FnlChromeLayout;

/* Most events differ from the previous one only in their name, phase and times, and then only those
 * values are parsed. Otherwise the parser predicts each key from the one before it, since a program
 * always writes its keys in the same order, and checks that with two comparisons. */
typedef struct
{
  FnlChromeEvent event; /* the event that was read last */
  FnlChromeLayout layout;

  /* Indexed by the previous field. The last entry predicts an event's first key. */
  FnlChromeKeyGuess guesses[FNL_CHROME_N_FIELDS + 1];
  GString *scratch;
} FnlChromeParser;

void fnl_chrome_parser_init (FnlChromeParser *parser);
void fnl_chrome_parser_clear (FnlChromeParser *parser);

/* Reads the event whose opening brace is at @cursor into `parser->event`. The text of earlier
 * events must stay valid until fnl_chrome_parser_forget_text() is called. */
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

/* Appends the members of the JSON @object to @args, in the encoding of FnlArgs. */
void fnl_chrome_parser_pack_args (FnlChromeParser *parser, FnlJsonValue object, GByteArray *args);
