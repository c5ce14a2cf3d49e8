/* Reads blocks of scopes. Each is decoded whole before it is used, so a damaged one has no effect.
 * Tracks are decoded in parallel, by workers that may look names up but not add them. A worker
 * stops at a block with a new name, and the reader's thread decodes the rest of that track. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-native-private.h"
#include "fnl-parallel.h"

typedef enum
{
  DECODED,
  DAMAGED,
  HAS_NEW_NAME,
} Outcome;

/* An argument record in a block of scopes, and how many begins and ends precede it there. */
typedef struct
{
  guint n_events;
  const guint8 *record;
} Note;

typedef struct
{
  FnlNativeReader *reader;
  FnlNativeTrack *track;
  FnlNativeScratch *scratch;
  gboolean may_add_names;

  const guint8 *at; /* the read position; NULL after damage */
  const guint8 *end;
  FnlTime time;
  guint64 depth;
  guint64 n_restated; /* how many events at the block's start list scopes that are already open */
  guint n_events;
} Decoder;

void
fnl_native_scratch_init (FnlNativeScratch *scratch)
{
  *scratch = (FnlNativeScratch){
    .payload = g_byte_array_new (),
    .args = g_byte_array_new (),
    .events = g_array_new (FALSE, FALSE, sizeof (FnlScopeEvent)),
    .notes = g_array_new (FALSE, FALSE, sizeof (Note)),
  };
}

void
fnl_native_scratch_clear (FnlNativeScratch *scratch)
{
  g_byte_array_unref (scratch->payload);
  g_byte_array_unref (scratch->args);
  g_array_unref (scratch->events);
  g_array_unref (scratch->notes);
}

static FnlTimerId
decode_timer (Decoder *self, guint64 op)
{
  FnlTrackKind kind = self->track->kind;
  const char *name = "";
  guint64 number = 0;
  guint64 timer;

  self->at = fnl_wire_parse_varint (self->at, self->end, &number);
  if (op == FNL_WIRE_SCOPE_BEGIN_NAMED)
    self->at = fnl_wire_parse_string (self->at, self->end, &name);
  if (self->at == NULL)
    return FNL_NATIVE_NO_TIMER;

  if (op == FNL_WIRE_SCOPE_BEGIN_NAMED)
    return self->may_add_names ? fnl_native_ensure_name (self->reader, kind, name, number)
                               : fnl_native_lookup_name (self->reader, kind, name, number);
  if (self->may_add_names)
    return fnl_native_ensure_site (self->reader, number, kind);

  timer = fnl_id_map_lookup (&self->reader->sites, number);
  return timer != FNL_ID_MAP_MISSING ? timer : FNL_NATIVE_NO_TIMER;
}

static gboolean
add_event (Decoder *self, FnlTime time, FnlTimerId timer)
{
  g_array_index (self->scratch->events, FnlScopeEvent, self->n_events++) =
      (FnlScopeEvent){ time, timer };
  return timer != FNL_NATIVE_NO_TIMER;
}

static gboolean
decode_start (Decoder *self)
{
  guint64 time = 0;

  self->at = fnl_wire_parse_varint (self->at, self->end, &time);
  self->at = fnl_wire_parse_varint (self->at, self->end, &self->depth);
  self->at = fnl_wire_parse_varint (self->at, self->end, &self->n_restated);
  self->time = fnl_wire_to_signed (time);

  for (guint64 i = 0; self->at != NULL && i < self->n_restated; i++)
    {
      guint64 age = 0, op = 0;

      self->at = fnl_wire_parse_varint (self->at, self->end, &age);
      self->at = fnl_wire_parse_varint (self->at, self->end, &op);
      if (!add_event (self, (FnlTime) ((guint64) self->time - age), decode_timer (self, op)))
        return FALSE;
    }

  return self->at != NULL;
}

/* The fast path: decodes entries while they are ends, or begins whose timer is in `small_sites`.
 * The CPU cannot predict which of the two comes next, so the loop does not branch on it. */
static void
decode_plain_entries (Decoder *self)
{
  const FnlTimerId *timers = &g_array_index (self->reader->small_sites, FnlTimerId, 0);
  const guint64 n_timers = self->reader->small_sites->len;
  FnlScopeEvent *first = &g_array_index (self->scratch->events, FnlScopeEvent, 0);
  FnlScopeEvent *event = first + self->n_events;
  const guint8 *const end = self->end;
  const guint8 *at = self->at;
  guint64 time = self->time;

  while (at < end)
    {
      guint64 entry, site;
      const guint8 *after_entry = fnl_wire_get_varint (at, &entry);
      gsize site_size = fnl_wire_get_varint (after_entry, &site) - after_entry;
      guint64 is_begin = -(entry & FNL_WIRE_SCOPE_BEGIN);
      guint64 index = ((site & G_MAXINT64) + 1) & is_begin;

      if (G_UNLIKELY ((entry & FNL_WIRE_SCOPE_BEGIN_NAMED) != 0 || index >= n_timers
                      || timers[index] == FNL_NATIVE_NO_TIMER))
        break;

      time += entry >> FNL_WIRE_SCOPE_OP_BITS;
      *event++ = (FnlScopeEvent){ (FnlTime) time, timers[index] };
      at = after_entry + (site_size & is_begin);
    }

  self->at = at <= end ? at : NULL;
  self->time = (FnlTime) time;
  self->n_events = event - first;
}

/* Whether @record is the argument with which the trace library marks a scope whose true end is
 * unknown, because the game called one end too many. */
static gboolean
marks_unknown_end (const FnlWireFields *record)
{
  return record->type == FNL_WIRE_ARG_INT
         && g_strcmp0 (record->pair.key, "fenceline.end_unknown") == 0;
}

static gboolean
decode_other_entry (Decoder *self)
{
  FnlWireFields fields = { 0 };
  guint64 entry = 0;

  self->at = fnl_wire_parse_varint (self->at, self->end, &entry);
  self->time = (FnlTime) ((guint64) self->time + (entry >> FNL_WIRE_SCOPE_OP_BITS));

  if ((entry & FNL_WIRE_SCOPE_OP_MASK) != FNL_WIRE_SCOPE_RECORD)
    return add_event (self, self->time, decode_timer (self, entry & FNL_WIRE_SCOPE_OP_MASK));

  g_array_append_vals (self->scratch->notes, &(Note){ self->n_events, self->at }, 1);
  self->at = fnl_wire_parse_record (self->at, self->end, &fields);
  return self->at != NULL && (self->may_add_names || !marks_unknown_end (&fields));
}

static Outcome
decode (Decoder *self, const FnlFramedBlock *block)
{
  gboolean ok;

  if ((self->at = fnl_framed_block_unpack (block, self->scratch->payload)) == NULL)
    return DAMAGED;

  self->end = self->at + block->header.size;

  /* Each event takes at least a byte, so the block's size bounds the number of events. */
  g_array_set_size (self->scratch->events, block->header.size + 1);
  g_array_set_size (self->scratch->notes, 0);

  for (ok = decode_start (self); ok; ok = self->at != NULL && decode_other_entry (self))
    {
      decode_plain_entries (self);
      if (self->at == self->end)
        return DECODED;
    }

  return self->at == NULL ? DAMAGED : HAS_NEW_NAME;
}

/* Resynchronises the track's open scopes with those that the block lists as open at its start,
 * since earlier blocks may be missing. A listed scope that began by the track's last event is open
 * already; the track's other open scopes must have ended, and are closed. Returns the index of the
 * first event to apply. */
static guint
rejoin (const Decoder *self, const FnlScopeEvent *events)
{
  FnlNativeTrack *track = self->track;
  guint depth = fnl_track_writer_get_depth (track->writer);
  guint64 n_known = 0;

  while (n_known < self->n_restated && events[n_known].time <= track->last_scope_time)
    n_known++;
  if (n_known == self->n_restated)
    n_known = MAX (n_known, self->depth);

  for (; depth > n_known; depth--)
    fnl_track_writer_end (track->writer, track->last_scope_time);

  return MIN (depth, self->n_restated);
}

/* If the viewer attached late, a block lists open scopes that began long before. Clamp their begins
 * to the start of the data, unless blocks were lost: then the data may have started earlier. */
static void
cut_restated (const Decoder *self, FnlScopeEvent *events, guint first)
{
  FnlTime start =
      MIN (self->reader->data_start,
           self->n_restated < self->n_events ? events[self->n_restated].time : self->time);

  if (g_atomic_int_get (&self->reader->has_lost_blocks))
    return;

  for (guint i = first; i < self->n_restated; i++)
    events[i].time = MAX (events[i].time, start);
}

/* Renames the innermost open span to “NAME” (end unknown), which keeps its unreliable length out of
 * the statistics of its timer. */
static void
rename_for_unknown_end (const Decoder *self)
{
  const FnlTimer *timer = fnl_track_writer_get_open_timer (self->track->writer);
  g_autofree char *name = NULL;

  if (timer == NULL)
    return;

  name = g_strdup_printf (NC_ ("placeholder", "“%s” (end unknown)"), timer->name);
  fnl_track_writer_set_open_timer (
      self->track->writer,
      fnl_native_ensure_name (self->reader, self->track->kind, name,
                              timer->flags & FNL_TIMER_IS_WAIT ? FNL_TRACE_SCOPE_WAIT : 0));
}

static void
apply (const Decoder *self)
{
  FnlScopeEvent *events = &g_array_index (self->scratch->events, FnlScopeEvent, 0);
  const GArray *notes = self->scratch->notes;
  FnlTrackWriter *writer = self->track->writer;
  guint done = rejoin (self, events);

  cut_restated (self, events, done);
  FNL_ARRAY_FOREACH (const Note, note, notes)
    {
      FnlWireFields fields = { 0 };

      fnl_track_writer_add_events (writer, events + done, note->n_events - done);
      done = note->n_events;

      g_byte_array_set_size (self->scratch->args, 0);
      fnl_wire_parse_record (note->record, self->end, &fields);
      if (marks_unknown_end (&fields))
        rename_for_unknown_end (self);
      else if (fnl_native_read_arg (self->scratch->args, &fields))
        fnl_track_writer_add_args (writer, fnl_args_view (self->scratch->args));
      else
        fnl_native_report_unknown (self->reader);
    }

  fnl_track_writer_add_events (writer, events + done, self->n_events - done);
  self->track->last_scope_time = self->time;
}

static void
read_track (FnlNativeReader *reader, FnlNativeTrack *track, guint worker, gboolean may_add_names)
{
  for (; track->n_blocks_read < track->blocks->len; track->n_blocks_read++)
    {
      const FnlFramedBlock *block =
          &g_array_index (track->blocks, FnlFramedBlock, track->n_blocks_read);
      Decoder decoder = { reader, track, &reader->scratch[worker], may_add_names };
      Outcome outcome = decode (&decoder, block);

      if (outcome == HAS_NEW_NAME)
        break;

      if (outcome == DECODED)
        apply (&decoder);
      else
        fnl_native_report_block (reader, block->offset);
    }
}

static void
read_track_on_worker (gsize index, guint worker, gpointer data)
{
  FnlNativeReader *self = data;

  read_track (self, self->busy_tracks->pdata[index], worker, FALSE);
}

void
fnl_native_set_scopes_aside (FnlNativeReader *self, const FnlFramedBlock *block)
{
  static const guint8 padding[FNL_PAYLOAD_PADDING];
  FnlNativeTrack *track = fnl_native_ensure_thread (self, block->header.thread);
  FnlFramedBlock copy = *block;

  if (fnl_time_is_valid (block->header.time))
    self->data_start = MIN (self->data_start, block->header.time);

  /* `batch` must never be reallocated, as blocks point into it. Its size limit counts each block's
   * header, which is not copied, so that leaves room for the padding. */
  G_STATIC_ASSERT (sizeof padding <= FNL_WIRE_BLOCK_HEADER_SIZE);
  copy.payload = self->batch->data + self->batch->len;
  g_byte_array_append (self->batch, block->payload, block->header.stored_size);
  g_byte_array_append (self->batch, padding, sizeof padding);

  if (track->blocks == NULL)
    track->blocks = g_array_new (FALSE, FALSE, sizeof copy);
  if (track->blocks->len == 0)
    g_ptr_array_add (self->busy_tracks, track);
  g_array_append_val (track->blocks, copy);
}

void
fnl_native_read_scopes (FnlNativeReader *self)
{
  fnl_parallel_for (self->busy_tracks->len, read_track_on_worker, self);

  FNL_PTR_ARRAY_FOREACH (FnlNativeTrack, track, self->busy_tracks)
    {
      read_track (self, track, 0, TRUE);
      g_array_set_size (track->blocks, 0);
      track->n_blocks_read = 0;
    }

  g_ptr_array_set_size (self->busy_tracks, 0);
  g_byte_array_set_size (self->batch, 0);
}
