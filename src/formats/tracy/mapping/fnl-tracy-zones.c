/* Turns a thread's zones, with their texts and values, into spans.
 *
 * A wait for a lock must become a child of the zone around it, or the critical path would not see
 * it. Tracy keeps the two apart, and a game sends a thread's zones before the events of its locks.
 * So zones are held back here until the locks have caught up, and then both are merged by time. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-trace-private.h"

#define MIN_CAPACITY 16
#define FILE_CAPACITY 2048

/* The most events that are buffered for one thread. At this limit at least the older half is
 * written, even if lock waits among them may still arrive. */
#define MAX_CAPACITY 65536

/* A lock wait is queued until its thread's next zone event, so that it can be nested. After this
 * many flushes without one, or once MAX_WAITS are queued, the waits go to a separate lane
 * instead. */
#define MAX_IDLE_FLUSHES 40
#define MAX_WAITS 262144

#define MAX_VALUES 64
#define MAX_TEXT_LENGTH (FNL_MAX_ARGS_SIZE / 2)

typedef struct
{
  guint64 depth;
  char *name;
  GString *text;
  GByteArray *values; /* the zone's values, encoded as span arguments */
  guint n_values;
  gboolean is_shown; /* these arguments have been written at least once */
  gboolean has_news; /* the name, text or values changed since they were last written */
} OpenNote;

typedef struct
{
  guint64 event; /* how many of the thread's events precede these arguments */
  GByteArray *args;
} WrittenNote;

typedef struct
{
  FnlTime start;
  FnlTime end;
  FnlTimerId timer;
  guint64 holder;
} Wait;

FNL_DEFINE_ASCENDING (compare_waits, Wait, start)

static void
open_note_clear (gpointer data)
{
  OpenNote *note = data;

  g_free (note->name);
  if (note->text != NULL)
    g_string_free (note->text, TRUE);
  g_clear_pointer (&note->values, g_byte_array_unref);
}

static void
written_note_free (gpointer data)
{
  g_autofree WrittenNote *note = data;

  g_byte_array_unref (note->args);
}

static OpenNote *
get_last_note (const FnlTracyThread *self)
{
  return &g_array_index (self->open_notes, OpenNote, self->open_notes->len - 1);
}

/* Returns the note (name, text and values) of the innermost open zone, made on first use. Returns
 * NULL if no zone is open, or it is nested too deep. */
static OpenNote *
ensure_note (FnlTracyThread *self)
{
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_STRAY_TEXT, self->depth == 0);
  if (self->depth == 0 || self->depth > FNL_MAX_DEPTH)
    return NULL;

  if (self->open_notes == NULL)
    {
      self->open_notes = g_array_new (FALSE, FALSE, sizeof (OpenNote));
      g_array_set_clear_func (self->open_notes, open_note_clear);
    }
  if (self->noted_depth != self->depth)
    g_array_append_vals (self->open_notes, &(OpenNote){ self->depth }, 1);
  self->noted_depth = self->depth;
  get_last_note (self)->has_news = TRUE;

  return get_last_note (self);
}

void
fnl_tracy_zone_set_name (FnlTracyThread *thread, FnlSlice name)
{
  OpenNote *note = ensure_note (thread);

  if (note == NULL)
    return;

  g_free (note->name);
  note->name = g_strndup (name.data, name.length);
}

static void
report_too_large (FnlTracyThread *self)
{
  fnl_builder_add_problem (self->trace->builder, "arguments-too-large", FNL_PROBLEM_NOTE, 1,
                           FNL_MOMENT_NONE, N_ ("Arguments past the size limit were left out."));
}

void
fnl_tracy_zone_add_text (FnlTracyThread *thread, FnlSlice line)
{
  OpenNote *note = ensure_note (thread);

  if (note == NULL)
    return;

  if (note->text == NULL)
    note->text = fnl_slice_append (g_string_new (NULL), line);
  else if (note->text->len + line.length < MAX_TEXT_LENGTH)
    fnl_slice_append (g_string_append_c (note->text, '\n'), line);
  else
    report_too_large (thread);
}

void
fnl_tracy_zone_add_value (FnlTracyThread *thread, guint64 value)
{
  OpenNote *note = ensure_note (thread);
  char key[32] = "value";

  if (note == NULL)
    return;

  if (note->n_values == MAX_VALUES)
    {
      report_too_large (thread);
      return;
    }

  if (note->n_values++ == 0)
    note->values = g_byte_array_new ();
  else
    g_snprintf (key, sizeof key, "value %u", note->n_values);
  fnl_args_add_uint (note->values, key, -1, value);
}

/* Queues the name, text and values of the innermost open zone as span arguments, if they changed.
 * All are written again each time, which is safe because the last argument with a key wins. */
static void
write_note (FnlTracyThread *self)
{
  OpenNote *note = get_last_note (self);
  WrittenNote written = { self->n_released + self->n_events };

  if (!note->has_news)
    return;

  written.args = g_byte_array_new ();
  if (note->name != NULL)
    fnl_args_add_string (written.args, "name", -1, note->name, -1);
  if (note->text != NULL)
    fnl_args_add_string (written.args, "text", -1, note->text->str, (gssize) note->text->len);
  if (note->values != NULL)
    g_byte_array_append (written.args, note->values->data, note->values->len);

  g_queue_push_tail (&self->written_notes, g_memdup2 (&written, sizeof written));
  note->is_shown = TRUE;
  note->has_news = FALSE;
}

/* Writes the arguments of the innermost zone before it ends, since it may hang or never end. This
 * is called when a child begins and at a flush, and acts only once for a zone. */
void
fnl_tracy_thread_show_note (FnlTracyThread *self)
{
  if (!get_last_note (self)->is_shown)
    write_note (self);
}

void
fnl_tracy_thread_end_note (FnlTracyThread *self)
{
  write_note (self);
  g_array_set_size (self->open_notes, self->open_notes->len - 1);
  self->noted_depth = self->open_notes->len > 0 ? get_last_note (self)->depth : G_MAXUINT64;
}

/* Writes a lock wait as a child of the open zones if it fits between the last written event and
 * @next_event. Otherwise it goes to a separate lane. */
static void
write_wait (FnlTracyThread *self, const Wait *wait, FnlTime next_event)
{
  FnlTrackWriter *writer = fnl_tracy_thread_get_writer (self);
  g_autoptr (GByteArray) args = g_byte_array_new ();
  FnlTime end = wait->end != FNL_TIME_NONE ? wait->end : G_MAXINT64;

  if (wait->holder != 0)
    fnl_args_add_int (args, "lock_holder", -1, (gint64) wait->holder);

  if (wait->start < self->released_at || end > next_event)
    {
      fnl_track_writer_add_span (writer, wait->start, wait->end, wait->timer, fnl_args_view (args));
      return;
    }

  fnl_track_writer_begin (writer, wait->start, wait->timer, fnl_args_view (args));
  if (wait->end != FNL_TIME_NONE)
    fnl_track_writer_end (writer, wait->end);
  self->released_at = end;
}

static void
sort_waits (FnlTracyThread *self)
{
  if (self->waits != NULL && !self->are_waits_sorted)
    g_array_sort (self->waits, compare_waits);
  self->are_waits_sorted = TRUE;
}

static const Wait *
get_next_wait (const FnlTracyThread *self)
{
  return self->waits != NULL && self->n_written_waits < self->waits->len
             ? &g_array_index (self->waits, Wait, self->n_written_waits)
             : NULL;
}

/* Removes the written entries from `waits`, but only once they are half of it, so that the total
 * cost of moving the rest stays linear. */
static void
drop_written_waits (FnlTracyThread *self)
{
  if (self->n_written_waits == 0 || self->n_written_waits < self->waits->len / 2)
    return;

  g_array_remove_range (self->waits, 0, self->n_written_waits);
  self->n_written_waits = 0;
}

static void
write_all_waits (FnlTracyThread *self, FnlTime next_event)
{
  sort_waits (self);
  for (const Wait *wait; (wait = get_next_wait (self)) != NULL; self->n_written_waits++)
    write_wait (self, wait, next_event);
  drop_written_waits (self);
}

void
fnl_tracy_thread_add_wait (FnlTracyThread *self, FnlRange range, FnlTimerId timer, guint64 holder)
{
  if (self->waits == NULL)
    self->waits = g_array_new (FALSE, FALSE, sizeof (Wait));

  if (self->waits->len == 0)
    self->are_waits_sorted = TRUE;
  else if (range.start < g_array_index (self->waits, Wait, self->waits->len - 1).start)
    {
      g_array_remove_range (self->waits, 0, self->n_written_waits);
      self->n_written_waits = 0;
      self->are_waits_sorted = FALSE;
    }

  g_array_append_vals (self->waits, &(Wait){ range.start, range.end, timer, holder }, 1);
  if (self->trace->is_live && self->waits->len >= MAX_WAITS)
    write_all_waits (self, FNL_TIME_NONE);
}

/* Attaches the queued arguments that belong right after the thread's first @n_events events to the
 * innermost open span. */
static void
release_notes (FnlTracyThread *self, guint64 n_events)
{
  for (const WrittenNote *note;
       (note = g_queue_peek_head (&self->written_notes)) != NULL && note->event == n_events;
       written_note_free (g_queue_pop_head (&self->written_notes)))
    fnl_track_writer_add_args (fnl_tracy_thread_get_writer (self), fnl_args_view (note->args));
}

/* Writes the first @count buffered events to the track, merged with the arguments and lock waits
 * that lie among them. */
static void
release (FnlTracyThread *self, guint count)
{
  release_notes (self, self->n_released);
  if (count == 0)
    return;

  sort_waits (self);
  for (guint done = 0, end; done < count; done = end)
    {
      FnlTrackWriter *writer = fnl_tracy_thread_get_writer (self);
      const WrittenNote *note = g_queue_peek_head (&self->written_notes);
      const Wait *wait = get_next_wait (self);
      guint limit = note != NULL ? MIN (note->event - self->n_released, count) : count;

      end = wait != NULL ? done : limit;
      while (end < limit && self->events[end].time <= wait->start)
        end++;

      fnl_track_writer_add_events (writer, self->events + done, end - done);
      if (end > done)
        self->released_at = MAX (self->released_at, self->events[end - 1].time);

      if (end < limit)
        {
          write_wait (self, wait, self->events[end].time);
          self->n_written_waits++;
        }
      else
        release_notes (self, self->n_released + end);
    }

  drop_written_waits (self);
  self->n_released += count;
  self->n_events -= count;
  self->n_old_events -= MIN (self->n_old_events, count);
  self->n_idle_flushes = 0;
  memmove (self->events, self->events + count, self->n_events * sizeof *self->events);
}

/* Counts the buffered events that can be written, as all lock events up to them have arrived. */
static guint
count_settled (const FnlTracyThread *self)
{
  guint low = 0, high = self->n_events;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (self->events[middle].time <= self->trace->locks_settled)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

void
fnl_tracy_thread_make_room (FnlTracyThread *self)
{
  guint n_settled = count_settled (self);

  if (self->capacity >= FILE_CAPACITY
      && (n_settled >= self->capacity / 2 || self->capacity == MAX_CAPACITY))
    {
      release (self, MAX (n_settled, self->capacity / 2));
      return;
    }

  self->capacity = MAX (MIN_CAPACITY, 2 * self->capacity);
  self->events = g_renew (FnlScopeEvent, self->events, self->capacity);
}

gboolean
fnl_tracy_thread_start_run (FnlTracyThread *self, guint64 n_endable, FnlScopeRun *run)
{
  guint64 n_plain = self->depth - (self->noted_depth != G_MAXUINT64 ? self->noted_depth : 0);
  const Wait *wait;

  if (self->noted_depth == self->depth)
    fnl_tracy_thread_show_note (self);
  release (self, self->n_events);
  sort_waits (self);
  wait = get_next_wait (self);

  return self->writer != NULL
         && fnl_scope_run_start (run, self->writer, wait != NULL ? wait->start : FNL_TIME_LIMIT,
                                 MIN (n_endable, n_plain));
}

void
fnl_tracy_thread_finish_run (FnlTracyThread *self, FnlScopeRun run)
{
  self->depth += fnl_scope_run_finish (&run, self->writer);
  self->released_at = MAX (self->released_at, run.time);
}

/* Writes the events up to `locks_settled`. That time never advances in a game without locks or
 * frames, so if it has not moved since the last flush, the events from before that flush are
 * written too. */
void
fnl_tracy_zones_flush (FnlTracyThread *self)
{
  const FnlTracyTrace *trace = self->trace;
  guint n_overdue = trace->locks_settled == trace->flushed_locks ? self->n_old_events : 0;

  if (self->noted_depth == self->depth)
    fnl_tracy_thread_show_note (self);
  release (self, MAX (count_settled (self), n_overdue));
  self->n_old_events = self->n_events;
  if (!trace->is_live)
    return;

  if (get_next_wait (self) != NULL && self->n_events == 0
      && ++self->n_idle_flushes >= MAX_IDLE_FLUSHES)
    write_all_waits (self, FNL_TIME_NONE);
  if (self->writer != NULL)
    fnl_track_writer_settle (self->writer, FNL_TIME_LIMIT);
}

void
fnl_tracy_zones_finish (FnlTracyThread *self)
{
  if (self->noted_depth == self->depth)
    write_note (self);
  release (self, self->n_events);
  write_all_waits (self, G_MAXINT64);
}

void
fnl_tracy_zones_hold (FnlTracyThread *self, FnlUsage *usage)
{
  for (guint i = 0; i < self->n_events; i++)
    fnl_usage_add (usage, FNL_ID_TIMER, self->events[i].timer);
  for (guint i = self->n_written_waits; self->waits != NULL && i < self->waits->len; i++)
    fnl_usage_add (usage, FNL_ID_TIMER, g_array_index (self->waits, Wait, i).timer);

  /* Free an empty buffer, so that threads that have ended do not pile up memory. */
  if (self->n_events == 0)
    {
      g_clear_pointer (&self->events, g_free);
      self->capacity = 0;
    }
}

void
fnl_tracy_zones_clear (FnlTracyThread *self)
{
  g_free (self->events);
  g_clear_pointer (&self->open_notes, g_array_unref);
  g_queue_clear_full (&self->written_notes, written_note_free);
  g_clear_pointer (&self->waits, g_array_unref);
}
