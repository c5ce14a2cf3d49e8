/* Puts each event together from its fixed part and its blocks, and queues it for whoever reads it.
 */

#include "config.h"

#include "fnl-utrace-framer-private.h"

#define MAX_UNFINISHED_EVENTS 16
#define MAX_UNFINISHED_SIZE (8 << 20)

static FnlUtraceQueue *
choose_queue (FnlUtraceFramer *self, const FnlUtraceType *type)
{
  switch (type->role)
    {
    case FNL_UTRACE_ROLE_IGNORED:
      self->stream->n_unread++;
      self->stream->last_unread = type;
      return NULL;

    case FNL_UTRACE_ROLE_HANDLED:
      return &self->stream->handled_records;

    case FNL_UTRACE_ROLE_CLOCK:
      return &self->stream->setup_records;

    case FNL_UTRACE_ROLE_MARKED_SCOPE:
      if (!self->follows_timed_enter)
        return NULL;
      if (self->marked_depths->len >= FNL_MAX_DEPTH)
        {
          fnl_utrace_report (self->reader, FNL_UTRACE_DEEP_SCOPE, self->place.offset);
          return NULL;
        }
      g_array_append_val (self->marked_depths, self->marker_depth);
      G_GNUC_FALLTHROUGH;

    default:
      return self->stream->scopes != NULL ? &self->stream->scope_records : NULL;
    }
}

static FnlUtraceUnfinished *
get_innermost (FnlUtraceFramer *self)
{
  return self->unfinished->len > 0
             ? &g_array_index (self->unfinished, FnlUtraceUnfinished, self->unfinished->len - 1)
             : NULL;
}

void
fnl_utrace_framer_add_block (FnlUtraceFramer *self, guint field, FnlUtraceBytes data)
{
  FnlUtraceBlock block = { field, fnl_utrace_bytes_left (data) };
  FnlUtraceUnfinished *event = get_innermost (self);

  /* A stream that was joined late may open with the blocks of an event whose start it lacks. */
  if (event == NULL || event->queue == NULL)
    return;

  if (self->bodies->len + block.size > MAX_UNFINISHED_SIZE)
    {
      fnl_utrace_report (self->reader, FNL_UTRACE_LARGE_EVENT, self->place.offset);
      g_byte_array_set_size (self->bodies, event->start + event->record.type->fixed_size);
      event->record.type = NULL;
      event->queue = NULL;
      return;
    }

  event->is_fragmented |= (int) field <= event->last_field;
  event->last_field = field;
  g_byte_array_append (self->bodies, (const guint8 *) &block, sizeof block);
  g_byte_array_append (self->bodies, data.at, block.size);
}

static GByteArray *
join_fragments (FnlUtraceBytes body, gsize fixed_size)
{
  FnlUtraceBytes all_blocks = { body.at + fixed_size, body.end }, blocks = all_blocks, data;
  GByteArray *joined = g_byte_array_append (g_byte_array_new (), body.at, fixed_size);
  guint32 sizes[FNL_UTRACE_ATTACHMENT + 1] = { 0 };
  guint field;

  while (fnl_utrace_take_block (&blocks, &field, &data))
    sizes[field] += fnl_utrace_bytes_left (data);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    if (sizes[i] > 0)
      {
        g_byte_array_append (joined, (const guint8 *) &(FnlUtraceBlock){ i, sizes[i] },
                             sizeof (FnlUtraceBlock));
        for (blocks = all_blocks; fnl_utrace_take_block (&blocks, &field, &data);)
          if (field == i)
            g_byte_array_append (joined, data.at, fnl_utrace_bytes_left (data));
      }

  return joined;
}

void
fnl_utrace_framer_end_event (FnlUtraceFramer *self)
{
  FnlUtraceUnfinished *event = get_innermost (self);
  g_autoptr (GByteArray) joined = NULL;
  FnlUtraceBytes body;

  if (event == NULL)
    return;

  body = fnl_utrace_bytes (self->bodies->data + event->start, self->bodies->len - event->start);
  if (event->queue != NULL && event->is_fragmented)
    {
      joined = join_fragments (body, event->record.type->fixed_size);
      body = fnl_utrace_bytes (joined->data, joined->len);
    }

  if (event->queue != NULL)
    fnl_utrace_queue_push (event->queue, event->record, body);

  /* The dispatcher waits for every serial, so it gets an empty record for an event that goes
   * elsewhere. */
  if (event->record.has_serial && event->queue != &self->stream->handled_records)
    {
      event->record.type = NULL;
      fnl_utrace_queue_push (&self->stream->handled_records, event->record, (FnlUtraceBytes){ 0 });
    }

  g_byte_array_set_size (self->bodies, event->start);
  g_array_set_size (self->unfinished, self->unfinished->len - 1);
}

void
fnl_utrace_framer_begin_event (FnlUtraceFramer *self,
                               const FnlUtraceType *type,
                               const guint64 *serial,
                               FnlUtraceBytes fixed)
{
  FnlUtraceUnfinished event = { fnl_utrace_framer_make_record (self, FNL_UTRACE_RECORD_EVENT),
                                .last_field = -1 };

  if (self->unfinished->len == MAX_UNFINISHED_EVENTS)
    {
      fnl_utrace_report (self->reader, FNL_UTRACE_DEEP_EVENT, self->place.offset);
      fnl_utrace_framer_end_event (self);
    }

  event.record.type = type;
  event.record.has_serial = serial != NULL;
  event.record.serial = serial != NULL ? *serial : 0;
  event.start = self->bodies->len;

  if (fnl_utrace_bytes_left (fixed) < type->fixed_size)
    fnl_utrace_report (self->reader, FNL_UTRACE_BAD_EVENT, self->place.offset);
  else if (type->role == FNL_UTRACE_ROLE_THREAD_TIMING)
    self->cycle = fnl_utrace_event_get_uint (&(FnlUtraceEvent){ type, fixed }, "BaseTimestamp");
  else if ((event.queue = choose_queue (self, type)) != NULL)
    g_byte_array_append (self->bodies, fixed.at, type->fixed_size);

  self->follows_timed_enter = FALSE;
  g_array_append_val (self->unfinished, event);
}
