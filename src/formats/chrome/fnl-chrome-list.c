/* Reads a list of events on all cores.
 *
 * The text is cut into pieces at guessed starts of events, and the pieces are parsed in parallel.
 * If a piece does not start where the previous one ended, the guess was wrong and it is parsed
 * again. The events go to the builder in file order, so the result never depends on the cuts. */

#include "config.h"

#include <stdatomic.h>

#include "fnl-chrome-private.h"
#include "fnl-parallel.h"
#include "syntax/fnl-json-stream.h"
#include "syntax/fnl-json-text.h"

#define PIECE_SIZE (64 << 10)
#define MAX_PIECES 64
#define MIN_WINDOW_SIZE 256

/* An event with one of these fields takes the slower, serial path through fnl_chrome_import(). */
#define RARE_FIELDS                                                                                \
  (FNL_CHROME_BIT (FNL_CHROME_BIND_ID) | FNL_CHROME_BIT (FNL_CHROME_FILE)                          \
   | FNL_CHROME_BIT (FNL_CHROME_LINE))

typedef enum
{
  /* Span events ('X', 'B', 'E') whose CPU thread and name have been seen before. They are nearly
   * all of a large trace, so workers look up their thread and name in parallel. */
  RECORD_WHOLE,
  RECORD_BEGIN,
  RECORD_END,

  RECORD_OTHER, /* any other event, or a syntax error; its data is in Piece.others */
} RecordKind;

typedef struct
{
  FnlRange range;
  FnlEventTrack *thread;
  FnlNameId name;
  guint32 kind : 2;
  guint32 args_size : 30;
} Record;

typedef struct
{
  const char *position;
  FnlJsonStatus fault;
  FnlChromeEvent event; /* valid if `fault` is FNL_JSON_OK */
} Other;

typedef struct
{
  const char *start;
  const char *limit; /* items that start at or after this belong to the next piece */
  FnlJsonCursor cursor;
  gboolean is_lost; /* set while skipping to the next event after a syntax error */
  gboolean is_closed;
  atomic_bool is_read; /* a worker has finished parsing this piece */

  Record *records;
  gsize n_records;
  gsize max_records;
  GArray *others;
  GByteArray *args;

  FnlChromeParser parser;
  FnlEventTrack *last_thread;
} Piece;

static Piece *
piece_new (void)
{
  Piece *piece = g_new0 (Piece, 1);

  piece->others = g_array_new (FALSE, FALSE, sizeof (Other));
  piece->args = g_byte_array_sized_new (256);
  fnl_chrome_parser_init (&piece->parser);

  return piece;
}

void
fnl_chrome_piece_free (gpointer data)
{
  Piece *piece = data;

  g_free (piece->records);
  g_array_unref (piece->others);
  g_byte_array_unref (piece->args);
  fnl_chrome_parser_clear (&piece->parser);
  g_free (piece);
}

static inline Record *
add_record (Piece *piece)
{
  if (G_UNLIKELY (piece->n_records == piece->max_records))
    {
      piece->max_records = MAX (2 * piece->max_records, 256);
      piece->records = g_renew (Record, piece->records, piece->max_records);
    }

  return &piece->records[piece->n_records++];
}

static FnlEventTrack *
find_cpu_thread (const FnlEvents *events, Piece *piece, const FnlChromeEvent *event)
{
  gint64 pid = event->numbers[FNL_CHROME_PID];
  gint64 tid = event->numbers[FNL_CHROME_TID];
  FnlEventTrack *thread = piece->last_thread;

  if (thread != NULL && thread->id.number == tid && thread->process->id.number == pid)
    return thread;

  thread = fnl_track_set_find_thread (events->tracks, pid, tid);
  piece->last_thread =
      thread != NULL && thread->is_kind_known && thread->kind == FNL_TRACK_THREAD ? thread : NULL;

  return piece->last_thread;
}

/* Fills in @record and returns TRUE if @event is a span with a known thread and name. It changes no
 * shared state, so workers may call it in parallel. */
static gboolean
resolve_span (const FnlEvents *events, Piece *piece, const FnlChromeEvent *event, Record *record)
{
  char phase = fnl_chrome_event_get_letter (event, FNL_CHROME_PH);
  FnlJsonValue name = fnl_chrome_event_get (event, FNL_CHROME_NAME);
  FnlTime duration = event->numbers[FNL_CHROME_DUR];

  if ((phase != 'X' && phase != 'B' && phase != 'E') || (event->present & RARE_FIELDS) != 0
      || !fnl_chrome_event_has_usable_times (event, phase))
    return FALSE;

  record->kind = phase == 'X' ? RECORD_WHOLE : phase == 'B' ? RECORD_BEGIN : RECORD_END;
  record->range =
      fnl_trace_event_get_range (event->numbers[FNL_CHROME_TS], phase == 'X' ? duration : -1);
  record->thread = find_cpu_thread (events, piece, event);
  record->name =
      phase == 'E'
          ? FNL_NAME_EMPTY
          : fnl_name_table_find (events->names, fnl_json_get_text (name, piece->parser.scratch));

  return record->thread != NULL && record->name != FNL_ID_NONE;
}

static inline void
add_event (const FnlEvents *events, Piece *piece, const char *position, const FnlChromeEvent *event)
{
  Record record = { 0 };

  if (fnl_chrome_event_has (event, FNL_CHROME_ARGS))
    {
      guint args_start = piece->args->len;

      fnl_chrome_parser_pack_args (&piece->parser, event->values[FNL_CHROME_ARGS], piece->args);
      record.args_size = piece->args->len - args_start;
    }

  if (!resolve_span (events, piece, event, &record))
    {
      record.kind = RECORD_OTHER;
      g_array_append_vals (piece->others, &(Other){ position, FNL_JSON_OK, *event }, 1);
    }

  *add_record (piece) = record;
}

static void
lose_track (Piece *piece, FnlJsonStatus fault)
{
  if (!piece->is_lost)
    {
      *add_record (piece) = (Record){ .kind = RECORD_OTHER };
      g_array_append_vals (piece->others, &(Other){ piece->cursor.at, fault }, 1);
    }

  piece->is_lost = TRUE;
  piece->cursor.status = FNL_JSON_OK;
}

static void
read_item (const FnlEvents *events, Piece *piece)
{
  static const FnlChromeEvent no_event = { 0 };
  FnlJsonCursor *cursor = &piece->cursor;
  const guint32 essentials = FNL_CHROME_BIT (FNL_CHROME_PH) | FNL_CHROME_BIT (FNL_CHROME_TS);
  gboolean is_object = *cursor->at == '{';
  const FnlChromeEvent *event = is_object ? &piece->parser.event : &no_event;
  const char *position = cursor->at;
  FnlJsonValue value;

  if (G_LIKELY (is_object) ? !fnl_chrome_parser_read (&piece->parser, cursor)
                           : !fnl_json_read_value (cursor, &value))
    {
      if (cursor->status == FNL_JSON_CUT)
        cursor->at = position;
      else
        lose_track (piece, cursor->status);
      return;
    }

  if (piece->is_lost && (event->present & essentials) == essentials)
    piece->is_lost = FALSE;

  /* Skip empty objects: programs end a list with one, so that a comma can follow every event. */
  if (!piece->is_lost && (event->present != 0 || !is_object))
    add_event (events, piece, position, event);
}

static void
read_piece (const FnlEvents *events, Piece *piece)
{
  FnlJsonCursor *cursor = &piece->cursor;

  piece->n_records = 0;
  piece->is_closed = FALSE;
  g_array_set_size (piece->others, 0);
  g_byte_array_set_size (piece->args, 0);
  fnl_chrome_parser_forget_text (&piece->parser);
  cursor->at = piece->start;
  cursor->status = FNL_JSON_OK;

  while (cursor->status == FNL_JSON_OK && !piece->is_closed && fnl_json_skip_separators (cursor)
         && cursor->at < piece->limit)
    if (G_UNLIKELY (piece->is_lost) && *cursor->at != '{')
      cursor->at++;
    else if (*cursor->at == ']')
      piece->is_closed = TRUE;
    else
      read_item (events, piece);
}

static void
import_other (FnlChromeReader *self, const Other *other, FnlArgs args, guint64 offset)
{
  if (other->fault == FNL_JSON_OK)
    {
      self->has_events |= fnl_chrome_event_has (&other->event, FNL_CHROME_PH);
      fnl_chrome_import (self, &other->event, args, offset);
      return;
    }

  if (self->damage == NULL)
    self->damage = fnl_json_dup_fault (other->fault, offset, 0);

  fnl_builder_add_problem (self->builder, "bad-json", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE, "%s",
                           self->damage);
}

/* Adds the parsed events of @piece, which starts at @offset in the input, to the session. */
static void
import_piece (FnlChromeReader *self, const Piece *piece, guint64 offset)
{
  const Other *other = (const Other *) piece->others->data;
  FnlArgs args = { piece->args->data, 0 };

  for (gsize i = 0; i < piece->n_records; i++)
    {
      const Record *record = &piece->records[i];

      args = (FnlArgs){ args.data + args.size, record->args_size };

      if (record->kind == RECORD_WHOLE)
        fnl_track_set_add_span (self->events->tracks, record->thread, record->range, record->name,
                                args);
      else if (record->kind != RECORD_OTHER)
        fnl_scope_list_add (record->thread->scopes,
                            record->kind == RECORD_BEGIN ? FNL_SCOPE_BEGIN : FNL_SCOPE_END,
                            record->range.start, record->name, args);
      else
        {
          import_other (self, other, args, offset + (other->position - piece->start));
          other++;
        }
    }
}

/* Guesses the next event's start: the first opening brace after a closing one, or else @end. */
static const char *
guess_event_start (const char *at, const char *end)
{
  while ((at = memchr (at, '}', end - at)) != NULL)
    {
      for (at++; at < end && fnl_json_is_separator (*at); at++)
        ;

      if (at < end && *at == '{')
        return at;
    }

  return end;
}

/* Cuts the text at @cursor into pieces for the workers, and returns how many. Text past the end of
 * the list of events would be parsed in vain, so the amount taken starts small and grows with the
 * part of the list already read. */
static guint
cut_into_pieces (FnlChromeReader *self, const FnlJsonCursor *cursor)
{
  gsize window_size = CLAMP (self->list_size, MIN_WINDOW_SIZE, MAX_PIECES * PIECE_SIZE);
  const char *end = cursor->at + MIN (window_size, (gsize) (cursor->end - cursor->at));
  guint n_pieces = 0;

  for (const char *at = cursor->at; at < end; n_pieces++)
    {
      Piece *piece;

      if (n_pieces == self->pieces->len)
        g_ptr_array_add (self->pieces, piece_new ());

      piece = self->pieces->pdata[n_pieces];
      piece->start = at;
      piece->limit = at = guess_event_start (at + MIN (PIECE_SIZE, end - at), end);
      piece->cursor = *cursor;
      piece->is_read = FALSE;
      piece->is_lost = FALSE;
    }

  return n_pieces;
}

/* Pieces of the text that are parsed in parallel, and then added to the session in order. */
typedef struct
{
  FnlChromeReader *reader;
  FnlJsonCursor *cursor; /* the position after the last piece added to the session */
  const char *start;     /* points to the byte at `offset` in the input */
  guint64 offset;
  guint n_pieces;
  guint n_taken;
  atomic_bool is_taking; /* a try-lock on this struct and the builder */
} Batch;

static gboolean
was_guessed_right (const Batch *batch, const Piece *piece)
{
  return piece->start == batch->cursor->at && !batch->reader->is_lost;
}

static gboolean
ends_batch (const Piece *piece)
{
  return piece->is_closed || piece->cursor.status == FNL_JSON_CUT;
}

static void
take_piece (Batch *batch, const Piece *piece)
{
  FnlChromeReader *self = batch->reader;
  FnlJsonCursor *cursor = batch->cursor;

  import_piece (self, piece, batch->offset + (piece->start - batch->start));
  self->is_lost = piece->is_lost;
  self->list_size = piece->is_closed ? 0 : self->list_size + (piece->cursor.at - cursor->at);
  cursor->at = piece->cursor.at + piece->is_closed;
  batch->n_taken++;
}

/* Adds parsed pieces to the session, in order, while they hold only spans of known names and
 * threads. That changes no table that the workers read, so it can overlap with parsing. */
static void
take_plain_pieces (Batch *batch)
{
  while (batch->n_taken < batch->n_pieces)
    {
      const Piece *piece = batch->reader->pieces->pdata[batch->n_taken];

      if (!piece->is_read || piece->others->len > 0 || ends_batch (piece)
          || !was_guessed_right (batch, piece))
        return;

      take_piece (batch, piece);
    }
}

static void
read_piece_in_parallel (gsize index, guint worker, gpointer data)
{
  Batch *batch = data;
  Piece *piece = batch->reader->pieces->pdata[index];

  read_piece (batch->reader->events, piece);
  piece->is_read = TRUE;

  if (!atomic_exchange (&batch->is_taking, TRUE))
    {
      take_plain_pieces (batch);
      batch->is_taking = FALSE;
    }
}

gboolean
fnl_chrome_read_list (gpointer reader, FnlJsonCursor *cursor, guint64 offset)
{
  FnlChromeReader *self = reader;
  const char *start = cursor->at;

  while (cursor->at < cursor->end)
    {
      Batch batch = { self, cursor, start, offset, cut_into_pieces (self, cursor) };

      fnl_parallel_for (batch.n_pieces, read_piece_in_parallel, &batch);

      while (batch.n_taken < batch.n_pieces)
        {
          Piece *piece = self->pieces->pdata[batch.n_taken];

          if (!was_guessed_right (&batch, piece))
            {
              piece->start = cursor->at;
              piece->is_lost = self->is_lost;
              read_piece (self->events, piece);
            }

          take_piece (&batch, piece);
          if (ends_batch (piece))
            return piece->is_closed;
        }
    }

  return FALSE;
}
