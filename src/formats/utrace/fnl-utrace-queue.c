#include "config.h"

#include "fnl-utrace-private.h"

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

guint8 *
fnl_utrace_queue_push (FnlUtraceQueue *queue, const FnlUtraceRecord *record)
{
  FnlUtraceRecord *copy;

  if (get_stride (record) > queue->capacity - queue->end)
    make_room (queue, get_stride (record));

  copy = (FnlUtraceRecord *) (queue->data + queue->end);
  *copy = *record;
  queue->end += get_stride (record);

  return (guint8 *) (copy + 1);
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

  /* A thread that has gone quiet must not keep the room of its busiest round. */
  if (queue->start == queue->end)
    fnl_utrace_queue_clear (queue);
}

void
fnl_utrace_queue_clear (FnlUtraceQueue *queue)
{
  g_free (queue->data);
  *queue = (FnlUtraceQueue){ 0 };
}
