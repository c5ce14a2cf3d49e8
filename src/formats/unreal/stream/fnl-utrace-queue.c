/* FnlUtraceQueue: records and their bodies in one buffer, first in and first out. */

#include "config.h"

#include "unreal/fnl-utrace-private.h"

static gsize
get_stride (const FnlUtraceRecord *record)
{
  return sizeof *record + ((record->size + (gsize) 7) & ~(gsize) 7);
}

static void
make_room (FnlUtraceQueue *queue, gsize size)
{
  gsize length = queue->end - queue->start;

  if (queue->start > 0)
    memmove (queue->data, queue->data + queue->start, length);

  queue->start = 0;
  queue->end = length;
  queue->capacity = 2 * (length + size);
  queue->data = g_realloc (queue->data, queue->capacity);
}

void
fnl_utrace_queue_push (FnlUtraceQueue *queue, FnlUtraceRecord record, FnlUtraceBytes body)
{
  FnlUtraceRecord *copy;

  record.size = fnl_utrace_bytes_left (body);
  if (get_stride (&record) > queue->capacity - queue->end)
    make_room (queue, get_stride (&record));

  copy = (FnlUtraceRecord *) (queue->data + queue->end);
  *copy = record;
  if (record.size > 0)
    memcpy (copy + 1, body.at, record.size);

  queue->end += get_stride (&record);
  queue->peak = MAX (queue->peak, queue->end);
}

const FnlUtraceRecord *
fnl_utrace_queue_peek (const FnlUtraceQueue *queue)
{
  return queue->start < queue->end ? (const FnlUtraceRecord *) (queue->data + queue->start) : NULL;
}

void
fnl_utrace_queue_pop (FnlUtraceQueue *queue)
{
  queue->start += get_stride ((const FnlUtraceRecord *) (queue->data + queue->start));

  if (queue->start == queue->end)
    queue->start = queue->end = 0;
}

void
fnl_utrace_queue_trim (FnlUtraceQueue *queue)
{
  if (queue->end == 0 && queue->peak < queue->capacity / 8)
    fnl_utrace_queue_clear (queue);

  queue->peak = 0;
}

void
fnl_utrace_queue_clear (FnlUtraceQueue *queue)
{
  g_free (queue->data);
  *queue = (FnlUtraceQueue){ 0 };
}
