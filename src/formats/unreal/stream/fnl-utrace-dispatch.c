/* Passes events to their handlers. Events with a serial number go in serial order, which is the
 * order in which they happened. The others go in the order of the input. */

#include "config.h"

#include "unreal/fnl-utrace-private.h"

#define FAR_BEHIND (1 << 22)

/* A stream with unhandled records, and the sort key of the first of them. */
typedef struct
{
  FnlUtraceStream *stream;
  gint64 key;
} Head;

typedef struct
{
  FnlUtrace *reader;
  GSequence *ready;   /* Head: the streams that can go on, sorted by input position */
  GSequence *early;   /* Head: the streams that wait for lower serial numbers, sorted by serial */
  GPtrArray *lacking; /* Head: the streams whose next event refers to an id not yet described */
  gboolean may_give_up;
  gboolean has_advanced;
} Dispatcher;

static int
compare_heads (gconstpointer a, gconstpointer b, gpointer data)
{
  const Head *x = a, *y = b;

  return FNL_COMPARE (x->key, y->key) ?: x->stream->id - y->stream->id;
}

static const FnlUtraceRecord *
peek (const Head *head)
{
  return fnl_utrace_queue_peek (&head->stream->handled_records);
}

static Head *
get_first (GSequence *heads)
{
  return g_sequence_is_empty (heads) ? NULL : g_sequence_get (g_sequence_get_begin_iter (heads));
}

static Head *
take_first (GSequence *heads)
{
  Head *head = get_first (heads);

  g_sequence_remove (g_sequence_get_begin_iter (heads));

  return head;
}

static gint64
unwrap_serial (FnlUtrace *reader, const FnlUtraceRecord *record)
{
  /* The first serial number seen need not be the lowest. So expect a far lower one: every stream
   * then waits, until skip_gap() jumps to the lowest that has arrived. */
  if (!reader->has_serial)
    reader->next_serial = (gint64) record->serial - FAR_BEHIND;
  reader->has_serial = TRUE;

  return reader->next_serial
         + fnl_utrace_extend_sign (record->serial - reader->next_serial, FNL_UTRACE_SERIAL_SIZE);
}

static gboolean
is_early (FnlUtrace *reader, const FnlUtraceRecord *record)
{
  return record->has_serial && unwrap_serial (reader, record) > reader->next_serial;
}

static void
enqueue (Dispatcher *self, Head *head)
{
  const FnlUtraceRecord *record = peek (head);

  if (record == NULL)
    return;

  if (is_early (self->reader, record))
    {
      head->key = unwrap_serial (self->reader, record);
      g_sequence_insert_sorted (self->early, head, compare_heads, NULL);
    }
  else
    {
      /* Unreal's "important" stream goes first, since it carries the names and formats that events
       * of the other streams wait for. */
      head->key =
          head->stream->id == FNL_UTRACE_IMPORTANT_STREAM ? -1 : (gint64) record->place.position;
      g_sequence_insert_sorted (self->ready, head, compare_heads, NULL);
    }
}

static gboolean
handle (Dispatcher *self, const FnlUtraceStream *stream, const FnlUtraceRecord *record)
{
  const FnlUtraceType *type = record->type;
  FnlUtraceEvent event = fnl_utrace_record_get_event (record, stream);

  if (type == NULL)
    return TRUE;

  if (type->handler->is_ready != NULL && !type->handler->is_ready (type->handler_data, &event))
    {
      if (!self->may_give_up || fnl_utrace_may_wait (self->reader, record->place))
        return FALSE;

      fnl_utrace_report (self->reader, FNL_UTRACE_MISSING_SPEC, event.offset);
    }

  type->handler->handle (type->handler_data, &event);

  return TRUE;
}

/* Handles the records of a stream's oldest packet. Stops at one that must wait for a lower serial
 * number or a missing name. */
static void
advance (Dispatcher *self, Head *head)
{
  FnlUtrace *reader = self->reader;
  const FnlUtraceRecord *record = peek (head);
  guint64 position = record->place.position;

  for (; record != NULL && record->place.position == position && !is_early (reader, record);
       record = peek (head))
    {
      if (!handle (self, head->stream, record))
        {
          g_ptr_array_add (self->lacking, head);
          return;
        }

      if (record->has_serial && unwrap_serial (reader, record) == reader->next_serial)
        reader->next_serial++;

      fnl_utrace_queue_pop (&head->stream->handled_records);
      self->has_advanced = TRUE;
    }

  enqueue (self, head);
}

static gboolean
retry_lacking (Dispatcher *self)
{
  if (self->lacking->len == 0 || !self->has_advanced)
    return FALSE;

  for (guint i = 0; i < self->lacking->len; i++)
    enqueue (self, self->lacking->pdata[i]);

  g_ptr_array_set_size (self->lacking, 0);
  self->has_advanced = FALSE;

  return TRUE;
}

/* Skips missing serial numbers up to the lowest one that is waiting, unless they may still arrive.
 * The events that a game replays to a late connection have gaps that are never filled. */
static gboolean
skip_gap (Dispatcher *self)
{
  const Head *head = get_first (self->early);
  FnlUtrace *reader = self->reader;

  if (head == NULL)
    return FALSE;

  if (peek (head)->place.position >= reader->synced_position
      && fnl_utrace_may_wait (reader, peek (head)->place)
      && head->key - reader->next_serial < FAR_BEHIND / 2)
    return FALSE;

  reader->next_serial = head->key;

  return TRUE;
}

static void
run (Dispatcher *self)
{
  do
    for (;;)
      {
        while (!g_sequence_is_empty (self->early)
               && get_first (self->early)->key <= self->reader->next_serial)
          enqueue (self, take_first (self->early));

        if (g_sequence_is_empty (self->ready))
          break;

        advance (self, take_first (self->ready));
      }
  while (retry_lacking (self) || skip_gap (self));
}

void
fnl_utrace_dispatch (FnlUtrace *reader)
{
  guint n_streams = reader->streams->len; /* read once, since a handler may add streams */
  g_autofree Head *heads = g_new (Head, n_streams);
  g_autoptr (GSequence) ready = g_sequence_new (NULL);
  g_autoptr (GSequence) early = g_sequence_new (NULL);
  g_autoptr (GPtrArray) lacking = g_ptr_array_new ();
  Dispatcher self = { reader, ready, early, lacking };

  for (guint i = 0; i < n_streams; i++)
    {
      heads[i].stream = reader->streams->pdata[i];
      enqueue (&self, &heads[i]);
    }

  run (&self);

  self.may_give_up = self.has_advanced = TRUE;
  run (&self);
}
