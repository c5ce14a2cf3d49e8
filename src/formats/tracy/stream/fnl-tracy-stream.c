/* Reads the welcome message and the LZ4 blocks of a Tracy connection, and dispatches the items. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <lz4.h>

#include "fnl-error.h"
#include "fnl-tracy-stream-private.h"

#define WELCOME_SIZE 1170
#define SHORT_WELCOME_PROTOCOL 75
#define ON_DEMAND_SIZE 16
#define PROGRAM_NAME_SIZE 64
#define HOST_INFO_SIZE 1024
#define FLAG_ON_DEMAND 1
#define FLAG_SPLIT_SAMPLES 8

#define MAX_CONTENT_SIZE 262144
#define MAX_BLOCK_SIZE LZ4_COMPRESSBOUND (MAX_CONTENT_SIZE)
#define DICTIONARY_SIZE 65536
#define WINDOW_CAPACITY (DICTIONARY_SIZE + 2 * MAX_CONTENT_SIZE)

/* A game cannot exit until the viewer disconnects. So at the end, wait for outstanding answers for
 * at most QUIT_PATIENCE, or until nothing has arrived for SILENCE_PATIENCE. */
#define QUIT_PATIENCE (5 * G_TIME_SPAN_SECOND)
#define SILENCE_PATIENCE (2 * G_TIME_SPAN_SECOND)

/* fnl_tracy_queries_part must come first: when it finishes, the events that still wait for answers
 * go to the other modules, which must not have finished yet. */
static const FnlTracyStreamPart *const parts[] = {
  &fnl_tracy_queries_part,   &fnl_tracy_zone_items_part,   &fnl_tracy_series_items_part,
  &fnl_tracy_gpu_items_part, &fnl_tracy_system_items_part,
};

#define FOR_PARTS(part)                                                                            \
  for (const FnlTracyStreamPart *const *part = parts; part < parts + G_N_ELEMENTS (parts); part++)

void
fnl_tracy_stream_report_orphan (FnlTracyStream *self)
{
  fnl_builder_add_problem (
      self->builder, "orphan-events", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
      N_ ("An event refers to something from before the connection, and was left out."));
}

void
fnl_tracy_stream_note_progress (FnlTracyStream *self)
{
  gint64 tick = self->clocks[FNL_TRACY_CLOCK_THREAD];

  if (tick != 0)
    fnl_tracy_backlog_note_time (&self->backlog, fnl_tracy_stream_convert (self, tick));
}

FnlTime
fnl_tracy_stream_get_whole_until (gpointer reader)
{
  FnlTracyStream *self = reader;

  return fnl_tracy_backlog_get_whole_until (&self->backlog, fnl_tracy_queries_have_names (self),
                                            g_get_monotonic_time ());
}

static void
complete (FnlTracyStream *self)
{
  if (!self->is_complete)
    self->completed_at = g_get_monotonic_time ();
  self->is_complete = TRUE;
}

void
fnl_tracy_stream_leave (gpointer reader)
{
  FnlTracyStream *self = reader;

  complete (self);
  if (fnl_tracy_queries_are_answered (self))
    fnl_tracy_queries_quit (self);
}

/* Stops reading, since the stream cannot be resynchronised after damage. Also stops querying:
 * pointers read just before the damage may be wrong, and could crash the game. */
static void
report_damage (FnlTracyStream *self, guint64 offset)
{
  char place[FNL_NUMBER_TEXT_SIZE];

  fnl_builder_add_problem (
      self->builder, "bad-packet", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
      N_ ("The game’s block at byte %s does not follow Tracy’s protocol %u, so reading stopped."),
      fnl_phrase_count (offset, place), self->protocol);
  self->is_damaged = TRUE;
  fnl_tracy_queries_quit (self);
}

static void
read_zone_item (FnlTracyStream *self, const FnlTracyItemType *type, const guint8 *data)
{
  guint64 delta = type->time_size == 2   ? fnl_tracy_take (&data, 2)
                  : type->time_size == 4 ? fnl_tracy_take (&data, 4)
                                         : fnl_tracy_take (&data, 8);
  FnlTime time =
      fnl_tracy_stream_convert (self, fnl_tracy_advance (&self->clocks[FNL_TRACY_CLOCK_THREAD],
                                                         fnl_tracy_unpack_time (type, delta)));
  FnlIdMapEntry *cached;
  guint64 location;

  if (type->kind == FNL_TRACY_ZONE_END)
    {
      fnl_tracy_zone_end (self->thread, time);
      return;
    }

  /* Look up the zone's timer in a cache, which stores id + 1 so that 0 means an empty entry. */
  location = fnl_read_le (data, 8);
  cached = &self->cached_timers[(location >> 5) % FNL_TRACY_N_CACHED_TIMERS];
  if (G_UNLIKELY (cached->key != location || cached->value == 0))
    *cached = (FnlIdMapEntry){
      location, 1 + (guint64) fnl_tracy_stream_ensure_timer (self, FNL_TRACK_THREAD, location)
    };
  fnl_tracy_zone_begin (self->thread, time, cached->value - 1);
}

static void
fill_prefix (FnlTracyPrefix *prefix, FnlSlice data)
{
  fnl_slice_append (g_string_truncate (prefix->bytes, 0), data);
  prefix->is_used = FALSE;
}

static void
dispatch (FnlTracyStream *self, FnlTracyEvent *event)
{
  FnlTracyItem *item = &event->item;
  FnlTracyClock clock = item->type->clock;

  if (clock > FNL_TRACY_CLOCK_ABSOLUTE)
    item->time = fnl_tracy_advance (&self->clocks[clock], item->time);
  if (clock != FNL_TRACY_CLOCK_NONE && clock != FNL_TRACY_CLOCK_GPU)
    item->time = fnl_tracy_stream_convert (self, item->time);

  /* Lock events share one queue in the game with all other items of FNL_TRACY_CLOCK_SERIAL, so all
   * earlier lock events have arrived. */
  if (clock == FNL_TRACY_CLOCK_SERIAL)
    {
      fnl_tracy_settle_locks (self->trace, item->time);
      fnl_tracy_backlog_note_time (&self->backlog, item->time);
    }

  if (item->type->kind == FNL_TRACY_SKIPPED)
    fnl_tracy_skip (self->trace, item->type->variant, 1);
  else if (item->type->kind == FNL_TRACY_TEXT)
    fill_prefix (&self->text, item->data);
  else if (item->type->kind == FNL_TRACY_SECOND_TEXT)
    fill_prefix (&self->second_text, item->data);
  else if (item->type->kind == FNL_TRACY_LOCATION_DATA)
    fill_prefix (&self->location, item->data);
  else if (item->type->kind == FNL_TRACY_TERMINATE)
    complete (self);
  else if (self->handlers[item->type->kind] != NULL)
    self->handlers[item->type->kind](self, event);
}

/* Reads the items of one decompressed block, and returns FALSE if it is damaged. Zone begins and
 * ends are nearly all items, so they bypass the general parser. */
static gboolean
read_items (FnlTracyStream *self, const guint8 *data, const guint8 *end)
{
  while (data < end)
    {
      const FnlTracyItemType *type = &self->table.types[*data];
      gsize size = type->size;

      if (size > (gsize) (end - data))
        return FALSE;

      if (type->kind == FNL_TRACY_ZONE_BEGIN || type->kind == FNL_TRACY_ZONE_END)
        read_zone_item (self, type, data + 1);
      else if (type->kind != FNL_TRACY_IGNORED || type->has_data)
        {
          FnlTracyEvent event = { .thread = self->thread };

          if ((size = fnl_tracy_item_parse (&self->table, data, end - data, &event.item)) == 0)
            return FALSE;
          dispatch (self, &event);
        }
      data += size;
    }

  return TRUE;
}

static gboolean
read_block (FnlTracyStream *self, const guint8 *data, gsize size)
{
  guint8 *content;
  int n_known, content_size;

  if (self->window_size + MAX_CONTENT_SIZE > WINDOW_CAPACITY)
    {
      memmove (self->window, self->window + self->window_size - DICTIONARY_SIZE, DICTIONARY_SIZE);
      self->window_size = DICTIONARY_SIZE;
    }

  content = self->window + self->window_size;
  n_known = (int) MIN (self->window_size, DICTIONARY_SIZE);
  content_size =
      LZ4_decompress_safe_usingDict ((const char *) data, (char *) content, (int) size,
                                     MAX_CONTENT_SIZE, (const char *) content - n_known, n_known);
  if (content_size < 0)
    return FALSE;

  self->window_size += content_size;
  if (!read_items (self, content, content + content_size))
    return FALSE;

  /* A full block means that the game has more queued. A block may end early because a large item
   * did not fit, so count it as full from half the maximum size on. */
  fnl_tracy_stream_note_progress (self);
  fnl_tracy_backlog_end_block (&self->backlog, content_size >= MAX_CONTENT_SIZE / 2);
  return TRUE;
}

static FnlSlice
take_padded_text (const guint8 **cursor, gsize size)
{
  FnlSlice text = { (const char *) *cursor, strnlen ((const char *) *cursor, size) };

  *cursor += size;
  return text;
}

static void
move_start (FnlTracyStream *self)
{
  FnlTime start;

  if (!self->link.find_start (self->first_tick, self->tick_length, &start))
    fnl_builder_add_problem (
        self->builder, "unknown-clock", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("Tracy’s times fit none of this computer’s clocks, so they are not in line with the samples and the layer’s GPU work."));

  fnl_tracy_advance (&self->first_tick,
                     -(guint64) fnl_tracy_truncate_time ((double) start / self->tick_length));
  fnl_builder_extend (self->builder, start);
}

/* Parses the welcome message that opens the stream. Returns its size, or 0 if it is incomplete. */
static gsize
read_welcome (FnlTracyStream *self, const guint8 *data, gsize available)
{
  gsize cost_size = self->protocol < SHORT_WELCOME_PROTOCOL ? 8 : 0;
  gsize size = WELCOME_SIZE + cost_size;
  guint64 unix_start, pid, flags;
  FnlSlice program;

  if (available < size)
    return 0;

  self->tick_length = fnl_bits_to_double (fnl_tracy_take (&data, 8));
  self->first_tick = (gint64) fnl_tracy_take (&data, 8);
  /* Skip the tick at which start-up ended, the cost of an event (in older protocols only) and the
   * timer's resolution. */
  data += 16 + cost_size;
  unix_start = fnl_tracy_take (&data, 8);
  data += 8; /* skip the executable's date */
  pid = fnl_tracy_take (&data, 8);
  fnl_tracy_set_sampling_period (self->trace, (FnlTime) fnl_tracy_take (&data, 8));
  flags = fnl_tracy_take (&data, 1);
  data += 17; /* skip the description of the CPU */

  size += (flags & FLAG_ON_DEMAND) != 0 ? ON_DEMAND_SIZE : 0;
  if (available < size)
    return 0;

  if (!(self->tick_length > 0 && self->tick_length <= FNL_SECOND))
    {
      g_set_error_literal (&self->error, FNL_ERROR, FNL_ERROR_DAMAGED,
                           _ ("The game’s greeting has no valid clock rate"));
      self->is_damaged = TRUE;
      return size;
    }

  if (self->link.find_start != NULL)
    move_start (self);

  program = take_padded_text (&data, PROGRAM_NAME_SIZE);
  fnl_tracy_set_program (self->trace, program, pid, unix_start);
  fnl_tracy_set_host (self->trace, take_padded_text (&data, HOST_INFO_SIZE));
  self->has_split_samples = (flags & FLAG_SPLIT_SAMPLES) != 0;
  self->window = g_malloc (WINDOW_CAPACITY);
  self->has_welcome = *self->link.has_started = TRUE;

  return size;
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  FnlTracyStream *self = user_data;
  gsize done = self->has_welcome || self->is_damaged ? 0 : read_welcome (self, data, size);

  while (self->has_welcome && !self->is_damaged && size - done >= 4)
    {
      gsize block_size = fnl_read_le (data + done, 4);

      if (block_size <= MAX_BLOCK_SIZE && block_size > size - done - 4)
        break;

      if (block_size > MAX_BLOCK_SIZE || !read_block (self, data + done + 4, block_size))
        report_damage (self, self->carry.offset + done);
      done += 4 + block_size;
    }

  return self->is_damaged ? size : done;
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  FnlTracyStream *self = g_new0 (FnlTracyStream, 1);

  self->builder = builder;
  self->trace = fnl_tracy_trace_new (builder, TRUE);
  self->text.bytes = g_string_new (NULL);
  self->second_text.bytes = g_string_new (NULL);
  self->location.bytes = g_string_new (NULL);
  self->thread = fnl_tracy_ensure_thread (self->trace, 0);
  fnl_tracy_backlog_init (&self->backlog);
  fnl_carry_init (&self->carry, consume, self);

  FOR_PARTS (part)
  {
    (*part)->init (self);
    for (FnlTracyItemKind kind = 0; kind < FNL_TRACY_N_ITEM_KINDS; kind++)
      if ((*part)->handlers[kind] != NULL)
        self->handlers[kind] = (*part)->handlers[kind];
  }

  return self;
}

void
fnl_tracy_stream_connect (gpointer reader, guint32 protocol, const FnlTracyLink *link)
{
  const FnlTracyProtocol *known = fnl_tracy_find_protocol (protocol);
  FnlTracyStream *self = reader;

  g_return_if_fail (known != NULL && link != NULL);

  self->protocol = protocol;
  self->link = *link;
  fnl_tracy_item_table_init (&self->table, protocol);
  fnl_builder_set_number_detail (self->builder, NC_ ("detail", "Tracy protocol"), protocol);
  if (known->release != NULL)
    fnl_builder_set_detail (self->builder, NC_ ("detail", "Tracy version"), known->release);
}

static void
destroy (gpointer reader)
{
  FnlTracyStream *self = reader;

  FOR_PARTS (part)
  (*part)->clear (self);
  fnl_tracy_trace_free (self->trace);
  fnl_carry_clear (&self->carry);
  g_string_free (self->text.bytes, TRUE);
  g_string_free (self->second_text.bytes, TRUE);
  g_string_free (self->location.bytes, TRUE);
  g_clear_error (&self->error);
  g_free (self->window);
  g_free (self);
}

/* Flushes the FnlCarry after every chunk, so that each complete block is parsed at once: the game
 * may be waiting for the queries that it leads to. */
static gboolean
feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  FnlTracyStream *self = reader;

  g_return_val_if_fail (self->protocol != 0, FALSE);

  fnl_carry_feed (&self->carry, data, size);
  fnl_carry_flush (&self->carry);
  self->fed_at = g_get_monotonic_time ();

  fnl_tracy_queries_send (self);
  if (self->is_complete && fnl_tracy_queries_are_answered (self))
    fnl_tracy_queries_quit (self);

  return fnl_reader_check (&self->error, error);
}

static void
flush (gpointer reader)
{
  FnlTracyStream *self = reader;

  if (self->is_complete
      && g_get_monotonic_time ()
             > MIN (self->completed_at + QUIT_PATIENCE, self->fed_at + SILENCE_PATIENCE))
    fnl_tracy_queries_quit (self);

  FOR_PARTS (part)
  if ((*part)->flush != NULL)
    (*part)->flush (self);
  fnl_tracy_trace_flush (self->trace);
}

static gboolean
finish (gpointer reader, GError **error)
{
  FnlTracyStream *self = reader;

  if (!self->has_welcome)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                           _ ("The connection was closed before any data came"));
      return FALSE;
    }

  if (!self->is_complete && !self->is_damaged)
    fnl_builder_add_problem (
        self->builder, "cut-off", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The game’s stream has no end: the game was killed, or the connection broke."));

  FOR_PARTS (part)
  if ((*part)->finish != NULL)
    (*part)->finish (self);
  fnl_tracy_trace_finish (self->trace);

  return TRUE;
}

static void
forget (gpointer reader, FnlUsage *usage)
{
  FnlTracyStream *self = reader;

  FOR_PARTS (part)
  if ((*part)->hold != NULL)
    (*part)->hold (self, usage);
  fnl_tracy_trace_forget (self->trace, usage);
  fnl_tracy_stream_forget_timers (self, usage);
}

const FnlFormat fnl_tracy_stream_format = {
  .id = "tracy",
  .title = N_ ("Tracy capture"),
  .create = create,
  .feed = feed,
  .finish = finish,
  .flush = flush,
  .destroy = destroy,
  .is_binary = TRUE,
  .forget = forget,
};
