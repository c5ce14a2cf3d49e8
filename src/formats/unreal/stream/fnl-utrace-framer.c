/* Decompresses one stream and splits it into items: events, declarations and scope markers. A
 * framer changes no shared state, so all streams are framed in parallel. */

#include "config.h"

#include <lz4.h>

#include "unreal/fnl-utrace-private.h"

#define MAX_UNFINISHED_EVENTS 16
#define MAX_UNFINISHED_SIZE (8 << 20)
#define MAX_LZ4_EXPANSION 255
#define FIRST_DECLARED_UID 16
#define FIRST_DECLARED_UID_4 5

typedef enum
{
  STATUS_DONE,
  STATUS_NEEDS_BYTES,
  STATUS_NEEDS_TYPE
} ItemStatus;

typedef enum
{
  ITEM_INVALID,
  ITEM_DECLARATION,
  ITEM_BLOCK,
  ITEM_TERMINAL,
  ITEM_ENTER,
  ITEM_LEAVE
} ItemKind;

typedef enum
{
  STAMP_NONE,
  STAMP_DELTA,
  STAMP_FROM_START,
  STAMP_ABSOLUTE
} Stamp;

typedef struct
{
  ItemKind kind;
  Stamp stamp;
} Item;

/* The item that each built-in type id (uid) stands for. The three tables are for protocol 4,
 * protocols 5 and 6, and protocol 7. */
static const Item items_4[FIRST_DECLARED_UID] = {
  { ITEM_DECLARATION },        { ITEM_ENTER }, { ITEM_ENTER, STAMP_DELTA }, { ITEM_LEAVE },
  { ITEM_LEAVE, STAMP_DELTA },
};
static const Item items_5[FIRST_DECLARED_UID] = {
  [1] = { ITEM_BLOCK }, [3] = { ITEM_TERMINAL },           [4] = { ITEM_ENTER },
  [5] = { ITEM_LEAVE }, [8] = { ITEM_ENTER, STAMP_DELTA }, [12] = { ITEM_LEAVE, STAMP_DELTA },
};
static const Item items_7[FIRST_DECLARED_UID] = {
  [1] = { ITEM_BLOCK },
  [3] = { ITEM_TERMINAL },
  [4] = { ITEM_ENTER },
  [5] = { ITEM_LEAVE },
  [6] = { ITEM_ENTER, STAMP_ABSOLUTE },
  [7] = { ITEM_LEAVE, STAMP_ABSOLUTE },
  [8] = { ITEM_ENTER, STAMP_FROM_START },
  [9] = { ITEM_LEAVE, STAMP_FROM_START },
};

/* An event whose blocks (its strings and arrays) are still coming. Its bytes are in the framer's
 * `bodies`, from offset `start` on. */
typedef struct
{
  FnlUtraceRecord record;
  FnlUtraceQueue *queue; /* the queue that gets the finished event, or NULL to discard it */
  guint start;
  /* One field's data came in several pieces, or fields came out of order. */
  gboolean is_fragmented;
  int last_field;
} Unfinished;

struct _FnlUtraceFramer
{
  FnlUtraceStream *stream;
  const FnlUtrace *reader;
  GByteArray *bytes;    /* decompressed, and not read yet */
  FnlUtracePlace place; /* the position of the packet that was decompressed last */

  GArray *unfinished;
  GByteArray *bodies;

  gint64 marker_depth;
  /* gint64: for each open unbatched scope, the `marker_depth` at which it began. */
  GArray *marked_depths;
  gboolean follows_timed_enter;
  guint64 cycle; /* the timestamp of the last enter or leave marker */
  gboolean counts_from_start;
};

static FnlUtraceRecord
make_record (const FnlUtraceFramer *self, FnlUtraceRecordKind kind)
{
  return (FnlUtraceRecord){ .kind = kind,
                            .place = self->place,
                            .cycle = self->cycle,
                            .counts_from_start = self->counts_from_start };
}

FnlUtraceFramer *
fnl_utrace_framer_new (FnlUtraceStream *stream)
{
  FnlUtraceFramer *self = g_new0 (FnlUtraceFramer, 1);

  self->stream = stream;
  self->reader = stream->reader;
  self->bytes = g_byte_array_new ();
  self->unfinished = g_array_new (FALSE, FALSE, sizeof (Unfinished));
  self->bodies = g_byte_array_sized_new (1);
  self->marked_depths = g_array_new (FALSE, FALSE, sizeof (gint64));

  return self;
}

void
fnl_utrace_framer_free (FnlUtraceFramer *self)
{
  g_byte_array_unref (self->bytes);
  g_array_unref (self->unfinished);
  g_byte_array_unref (self->bodies);
  g_array_unref (self->marked_depths);
  g_free (self);
}

static void
push_scope_mark (FnlUtraceFramer *self, FnlUtraceRecordKind kind)
{
  if (self->stream->scopes != NULL)
    fnl_utrace_queue_push (&self->stream->scope_records, make_record (self, kind),
                           (FnlUtraceBytes){ 0 });
}

/* Events. Each is assembled from its fixed-size fields and its blocks (strings and arrays), and
 * then queued according to its type. */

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

static Unfinished *
get_innermost (FnlUtraceFramer *self)
{
  return self->unfinished->len > 0
             ? &g_array_index (self->unfinished, Unfinished, self->unfinished->len - 1)
             : NULL;
}

static void
add_block (FnlUtraceFramer *self, guint field, FnlUtraceBytes data)
{
  FnlUtraceBlock block = { field, fnl_utrace_bytes_left (data) };
  Unfinished *event = get_innermost (self);

  /* If the recorder connected late, a stream may begin with the trailing data of an event whose
   * start was missed. Ignore that, and the data of discarded events. */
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

static void
end_event (FnlUtraceFramer *self)
{
  Unfinished *event = get_innermost (self);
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

  /* The dispatcher stalls at a gap in the serial numbers, so give it an empty record for an event
   * that is discarded or goes to another queue. */
  if (event->record.has_serial && event->queue != &self->stream->handled_records)
    {
      event->record.type = NULL;
      fnl_utrace_queue_push (&self->stream->handled_records, event->record, (FnlUtraceBytes){ 0 });
    }

  g_byte_array_set_size (self->bodies, event->start);
  g_array_set_size (self->unfinished, self->unfinished->len - 1);
}

/* Opens an event, which collects the blocks (strings and arrays) that follow until end_event().
 * Events may nest. @serial is NULL if the event has none. */
static void
begin_event (FnlUtraceFramer *self,
             const FnlUtraceType *type,
             const guint64 *serial,
             FnlUtraceBytes fixed)
{
  Unfinished event = { make_record (self, FNL_UTRACE_RECORD_EVENT), .last_field = -1 };

  if (self->unfinished->len == MAX_UNFINISHED_EVENTS)
    {
      fnl_utrace_report (self->reader, FNL_UTRACE_DEEP_EVENT, self->place.offset);
      end_event (self);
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

/* Parsing the items of a stream. An incomplete item has no effect, and is read again when more
 * bytes have come. */

static ItemStatus
read_block (FnlUtraceFramer *self, FnlUtraceBytes *bytes)
{
  gboolean is_old = self->reader->protocol == 4;
  FnlUtraceBytes data;
  guint64 header;

  if (!fnl_utrace_take_uint (bytes, 4, &header)
      || !fnl_utrace_take (bytes, header >> (is_old ? 8 : 13), &data))
    return STATUS_NEEDS_BYTES;

  add_block (self, is_old ? header & 0x7f : header >> 8 & 0x1f, data);

  return STATUS_DONE;
}

static ItemStatus
read_marker (FnlUtraceFramer *self, Item item, FnlUtraceBytes *bytes)
{
  GArray *depths = self->marked_depths;
  guint64 stamp;

  if (item.stamp != STAMP_NONE)
    {
      if (!fnl_utrace_take_uint (bytes, item.stamp == STAMP_ABSOLUTE ? 8 : 7, &stamp))
        return STATUS_NEEDS_BYTES;

      self->cycle = item.stamp == STAMP_DELTA ? self->cycle + stamp : stamp;
      self->counts_from_start = item.stamp != STAMP_ABSOLUTE;
    }

  self->follows_timed_enter = item.kind == ITEM_ENTER && item.stamp != STAMP_NONE;
  self->marker_depth += item.kind == ITEM_ENTER ? 1 : -1;

  if (depths->len > 0 && g_array_index (depths, gint64, depths->len - 1) > self->marker_depth)
    {
      g_array_set_size (depths, depths->len - 1);
      push_scope_mark (self, FNL_UTRACE_RECORD_LEAVE);
    }

  return STATUS_DONE;
}

static ItemStatus
read_declaration (FnlUtraceFramer *self, FnlUtraceBytes *bytes)
{
  FnlUtraceBytes body;
  guint64 size;

  if (!fnl_utrace_take_uint (bytes, 2, &size) || !fnl_utrace_take (bytes, size, &body))
    return STATUS_NEEDS_BYTES;

  fnl_utrace_queue_push (&self->stream->setup_records,
                         make_record (self, FNL_UTRACE_RECORD_DECLARATION), body);

  return STATUS_DONE;
}

static ItemStatus
read_event (FnlUtraceFramer *self, const FnlUtraceType *type, FnlUtraceBytes *bytes)
{
  gboolean has_serial = !(type->flags & FNL_UTRACE_NO_SYNC);
  guint64 size = type->fixed_size, serial;
  FnlUtraceBytes body;

  if ((self->reader->protocol == 4 && !fnl_utrace_take_uint (bytes, 2, &size))
      || (has_serial && !fnl_utrace_take_uint (bytes, FNL_UTRACE_SERIAL_SIZE, &serial))
      || !fnl_utrace_take (bytes, size, &body))
    return STATUS_NEEDS_BYTES;

  begin_event (self, type, has_serial ? &serial : NULL, body);

  if (size > type->fixed_size)
    add_block (self, FNL_UTRACE_ATTACHMENT,
               (FnlUtraceBytes){ body.at + type->fixed_size, body.end });

  if (!(type->flags & FNL_UTRACE_HAS_AUX))
    end_event (self);

  return STATUS_DONE;
}

static ItemStatus
read_thread_item (FnlUtraceFramer *self, FnlUtraceBytes *bytes)
{
  guint protocol = self->reader->protocol;
  FnlUtraceBytes from_start = *bytes;
  guint64 uid;
  Item item;

  if (protocol == 4 && self->unfinished->len > 0)
    item = (Item){ *bytes->at & 0x80   ? ITEM_BLOCK
                   : *bytes->at++ == 0 ? ITEM_TERMINAL
                                       : ITEM_INVALID };
  else
    {
      /* The lowest bit is set if the type id (uid) has two bytes. In protocol 4, the uid 0 of a
       * declaration has two bytes even without that bit. */
      if (!fnl_utrace_take_uint (
              bytes, (*bytes->at & 1) || (protocol == 4 && *bytes->at == 0) ? 2 : 1, &uid))
        return STATUS_NEEDS_BYTES;

      uid >>= 1;
      if (uid >= (protocol == 4 ? FIRST_DECLARED_UID_4 : FIRST_DECLARED_UID))
        return self->reader->types[uid] != NULL ? read_event (self, self->reader->types[uid], bytes)
                                                : STATUS_NEEDS_TYPE;

      item = (protocol == 4 ? items_4 : protocol < 7 ? items_5 : items_7)[uid];
    }

  switch (item.kind)
    {
    case ITEM_DECLARATION:
      return read_declaration (self, bytes);

    case ITEM_BLOCK:
      *bytes = from_start;
      return read_block (self, bytes);

    case ITEM_TERMINAL:
      end_event (self);
      return STATUS_DONE;

    case ITEM_ENTER:
    case ITEM_LEAVE:
      return read_marker (self, item, bytes);

    default:
      return STATUS_NEEDS_TYPE;
    }
}

/* Reads an item of stream 0 (declarations) or 1 (important events), where each item carries its
 * size. */
static ItemStatus
read_sized_item (FnlUtraceFramer *self, FnlUtraceBytes *bytes, gboolean may_give_up)
{
  const FnlUtraceType *type;
  FnlUtraceBytes body;
  guint64 uid, size;

  if (!fnl_utrace_take_uint (bytes, 2, &uid))
    return STATUS_NEEDS_BYTES;

  if (uid == 0)
    return read_declaration (self, bytes);

  if (!fnl_utrace_take_uint (bytes, 2, &size) || !fnl_utrace_take (bytes, size, &body))
    return STATUS_NEEDS_BYTES;

  if ((type = self->reader->types[uid]) == NULL)
    {
      if (!may_give_up)
        return STATUS_NEEDS_TYPE;

      fnl_utrace_report (self->reader, FNL_UTRACE_UNDECLARED_TYPE, self->place.offset);
      return STATUS_DONE;
    }

  begin_event (self, type, NULL, body);

  for (body.at += MIN (size, type->fixed_size);
       (type->flags & FNL_UTRACE_HAS_AUX) && body.at < body.end;)
    /* Type id 3 ends an event's strings and arrays. Streams 0 and 1 store ids as they are, not
     * shifted left by a bit as other streams do. */
    if (*body.at == 3)
      body.at++;
    else if (read_block (self, &body) != STATUS_DONE)
      {
        fnl_utrace_report (self->reader, FNL_UTRACE_BAD_EVENT, self->place.offset);
        break;
      }

  end_event (self);

  return STATUS_DONE;
}

/* Packets */

/* Reports @problem and discards the parser's state. Reading resumes with the next packet, since
 * most packets start at the boundary of an item. */
static void
lose_track (FnlUtraceFramer *self, FnlUtraceProblem problem)
{
  fnl_utrace_report (self->reader, problem, self->place.offset);
  g_byte_array_set_size (self->bytes, 0);
  g_byte_array_set_size (self->bodies, 0);
  g_array_set_size (self->unfinished, 0);
  g_array_set_size (self->marked_depths, 0);
  self->follows_timed_enter = FALSE;
  push_scope_mark (self, FNL_UTRACE_RECORD_LOSS);
}

static void
append_packet (FnlUtraceFramer *self, const FnlUtraceRecord *packet)
{
  FnlUtraceBytes payload = fnl_utrace_record_get_body (packet);
  guint start = self->bytes->len;
  guint64 size = 0;

  self->place = packet->place;

  if (packet->kind == FNL_UTRACE_RECORD_PACKET)
    {
      g_byte_array_append (self->bytes, payload.at, packet->size);
      return;
    }

  fnl_utrace_take_uint (&payload, 2, &size);

  /* The buffer never shrinks, so do not allocate a size that LZ4 cannot make of this payload. */
  if (size > MAX_LZ4_EXPANSION * fnl_utrace_bytes_left (payload))
    size = 0;

  g_byte_array_set_size (self->bytes, start + size);
  if (size == 0
      || LZ4_decompress_safe ((const char *) payload.at, (char *) self->bytes->data + start,
                              fnl_utrace_bytes_left (payload), size)
             != (int) size)
    lose_track (self, FNL_UTRACE_BAD_PACKET);
}

/* Parses all complete items in the decompressed buffer. Returns FALSE if it stopped at an event
 * whose type is not declared yet. */
static gboolean
read_items (FnlUtraceFramer *self, gboolean may_give_up)
{
  gboolean is_sized = self->reader->protocol > 4 && self->stream->id <= FNL_UTRACE_IMPORTANT_STREAM;
  FnlUtraceBytes bytes = fnl_utrace_bytes (self->bytes->data, self->bytes->len);
  ItemStatus status = STATUS_DONE;

  while (status == STATUS_DONE && bytes.at < bytes.end)
    {
      FnlUtraceBytes rest = bytes;

      status =
          is_sized ? read_sized_item (self, &rest, may_give_up) : read_thread_item (self, &rest);
      if (status == STATUS_DONE)
        bytes = rest;
    }

  if (fnl_utrace_bytes_left (bytes) < self->bytes->len)
    g_byte_array_remove_range (self->bytes, 0, self->bytes->len - fnl_utrace_bytes_left (bytes));

  if (status == STATUS_NEEDS_TYPE && may_give_up)
    lose_track (self, FNL_UTRACE_UNDECLARED_TYPE);

  return status != STATUS_NEEDS_TYPE || may_give_up;
}

void
fnl_utrace_framer_run (FnlUtraceFramer *self, gboolean may_give_up)
{
  const FnlUtraceRecord *packet;

  while (read_items (self, may_give_up && !fnl_utrace_may_wait (self->reader, self->place))
         && (packet = fnl_utrace_queue_peek (&self->stream->packets)) != NULL)
    {
      append_packet (self, packet);
      fnl_utrace_queue_pop (&self->stream->packets);
    }
}

gboolean
fnl_utrace_framer_is_busy (const FnlUtraceFramer *self)
{
  return self->bytes->len > 0 || self->unfinished->len > 0;
}
