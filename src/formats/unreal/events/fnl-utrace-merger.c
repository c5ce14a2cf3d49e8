#include "config.h"

#include "fnl-utrace-merger-private.h"

/* Marks (begins and ends of unbatched scopes) are queued until the thread's next batch. That may
 * never come, so beyond this many bytes the oldest marks are written anyway. */
#define MAX_WAITING_SIZE (4 << 20)

typedef struct
{
  FnlTime time;
  FnlTimerId timer;
  guint args_size;
} ScopeMark;

struct _FnlUtraceMerger
{
  FnlTrackWriter *writer;
  GArray *marks;
  GByteArray *mark_args;
  guint next_mark;
  guint next_mark_args;

  guint batch_depth;
  /* guint: for each open marked (unbatched) scope, how many batched scopes enclose it. */
  GArray *open_marks;
};

/* The position up to which a batch of scopes has been written to the track. */
typedef struct
{
  const FnlUtraceBatch *batch;
  guint next_event;
  guint next_args;
  guint next_arg_byte;
} Cursor;

FnlUtraceMerger *
fnl_utrace_merger_new (FnlTrackWriter *writer)
{
  FnlUtraceMerger *self = g_new0 (FnlUtraceMerger, 1);

  self->writer = writer;
  self->marks = g_array_new (FALSE, FALSE, sizeof (ScopeMark));
  self->mark_args = g_byte_array_sized_new (1);
  self->open_marks = g_array_new (FALSE, FALSE, sizeof (guint));

  return self;
}

void
fnl_utrace_merger_free (FnlUtraceMerger *self)
{
  g_array_unref (self->marks);
  g_byte_array_unref (self->mark_args);
  g_array_unref (self->open_marks);
  g_free (self);
}

/* How many batched scopes enclose the innermost open unbatched scope; 0 if none is open. */
static guint
get_floor (const FnlUtraceMerger *self)
{
  return self->open_marks->len > 0
             ? g_array_index (self->open_marks, guint, self->open_marks->len - 1)
             : 0;
}

static void
write_mark (FnlUtraceMerger *self)
{
  const ScopeMark *mark = &g_array_index (self->marks, ScopeMark, self->next_mark++);

  if (mark->timer != FNL_ID_NONE)
    {
      fnl_track_writer_begin (
          self->writer, mark->time, mark->timer,
          (FnlArgs){ self->mark_args->data + self->next_mark_args, mark->args_size });
      self->next_mark_args += mark->args_size;
      g_array_append_val (self->open_marks, self->batch_depth);
    }
  else if (self->open_marks->len > 0)
    {
      fnl_track_writer_end_at_depth (self->writer, get_floor (self) + self->open_marks->len - 1,
                                     mark->time);
      g_array_set_size (self->open_marks, self->open_marks->len - 1);
    }
}

static void
drop_written_marks (FnlUtraceMerger *self)
{
  if (self->next_mark < self->marks->len / 2 || self->next_mark == 0)
    return;

  g_array_remove_range (self->marks, 0, self->next_mark);
  g_byte_array_remove_range (self->mark_args, 0, self->next_mark_args);
  self->next_mark = self->next_mark_args = 0;
}

static void
write_events (FnlUtraceMerger *self, Cursor *cursor, guint end)
{
  const FnlUtraceBatch *batch = cursor->batch;

  for (; cursor->next_args < batch->args->len; cursor->next_args++)
    {
      FnlUtraceBatchArgs args = g_array_index (batch->args, FnlUtraceBatchArgs, cursor->next_args);

      if (args.index >= end)
        break;

      fnl_track_writer_add_events (self->writer, batch->events + cursor->next_event,
                                   args.index - cursor->next_event);
      fnl_track_writer_begin (self->writer, batch->events[args.index].time,
                              batch->events[args.index].timer,
                              (FnlArgs){ batch->arg_bytes->data + cursor->next_arg_byte,
                                         args.end - cursor->next_arg_byte });
      cursor->next_event = args.index + 1;
      cursor->next_arg_byte = args.end;
    }

  fnl_track_writer_add_events (self->writer, batch->events + cursor->next_event,
                               end - cursor->next_event);
  cursor->next_event = end;
}

/* Ends the innermost batched scope, although unbatched ones that began inside it are still open. */
static void
end_around_marks (FnlUtraceMerger *self, FnlTime time)
{
  guint n_outside = self->open_marks->len;

  while (n_outside > 0
         && g_array_index (self->open_marks, guint, n_outside - 1) == self->batch_depth)
    g_array_index (self->open_marks, guint, --n_outside) = self->batch_depth - 1;

  fnl_track_writer_end_at_depth (self->writer, --self->batch_depth + n_outside, time);
}

static void
write_events_before (FnlUtraceMerger *self, Cursor *cursor, FnlTime time)
{
  const FnlScopeEvent *events = cursor->batch->events;

  for (;;)
    {
      guint floor = get_floor (self), depth = self->batch_depth, end = cursor->next_event;

      for (; end < cursor->batch->n_events && events[end].time < time; end++)
        {
          guint next_depth = depth + (events[end].timer != FNL_ID_NONE ? 1 : -1);

          if (next_depth < floor)
            break;
          depth = next_depth;
        }

      self->batch_depth = depth;
      write_events (self, cursor, end);
      if (end == cursor->batch->n_events || events[end].time >= time)
        return;

      end_around_marks (self, events[cursor->next_event++].time);
    }
}

/* Call this before writing an unbatched begin or end at @time. Batched scopes that were already
 * open and end at the same time go first, so this writes the batch up to the last such end. */
static void
write_ends_at (FnlUtraceMerger *self, Cursor *cursor, FnlTime time)
{
  const FnlScopeEvent *events = cursor->batch->events;
  guint depth = self->batch_depth, end = cursor->next_event;

  for (guint i = end; i < cursor->batch->n_events && events[i].time == time
                      && self->batch_depth > get_floor (self);
       i++)
    {
      depth += events[i].timer != FNL_ID_NONE ? 1 : -1;
      if (depth < self->batch_depth)
        {
          self->batch_depth = depth;
          end = i + 1;
        }
    }

  write_events (self, cursor, end);
}

void
fnl_utrace_merger_add_mark (FnlUtraceMerger *self, FnlTime time, FnlTimerId timer, FnlArgs args)
{
  g_array_append_vals (self->marks, &(ScopeMark){ time, timer, args.size }, 1);
  g_byte_array_append (self->mark_args, args.size > 0 ? args.data : (const guint8 *) "", args.size);

  while ((self->marks->len - self->next_mark) * sizeof (ScopeMark) + self->mark_args->len
             - self->next_mark_args
         > MAX_WAITING_SIZE)
    write_mark (self);

  drop_written_marks (self);
}

void
fnl_utrace_merger_add_batch (FnlUtraceMerger *self, const FnlUtraceBatch *batch)
{
  Cursor cursor = { batch };

  while (batch->n_events > 0 && self->next_mark < self->marks->len)
    {
      FnlTime time = g_array_index (self->marks, ScopeMark, self->next_mark).time;

      if (time > batch->events[batch->n_events - 1].time)
        break;

      write_events_before (self, &cursor, time);
      write_ends_at (self, &cursor, time);
      write_mark (self);
    }

  if (get_floor (self) > 0)
    write_events_before (self, &cursor, G_MAXINT64);
  else
    write_events (self, &cursor, batch->n_events);

  self->batch_depth = batch->depth;
  drop_written_marks (self);
}

void
fnl_utrace_merger_release (FnlUtraceMerger *self)
{
  while (self->next_mark < self->marks->len)
    write_mark (self);

  drop_written_marks (self);
}

void
fnl_utrace_merger_end_all (FnlUtraceMerger *self, FnlTime time)
{
  fnl_utrace_merger_release (self);

  for (guint n_open = self->batch_depth + self->open_marks->len; n_open > 0; n_open--)
    fnl_track_writer_end (self->writer, time);

  self->batch_depth = 0;
  g_array_set_size (self->open_marks, 0);
}
