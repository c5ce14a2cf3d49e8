/* The sections of a .tracy file about threads: locks, messages, zones and samples. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-file-private.h"

#define ZONE_BEGIN_SIZE 18
#define ZONE_END_SIZE 8
#define MESSAGE_HAS_NO_COLOR G_MAXUINT32

typedef struct
{
  FnlTime time;
  const char *text;
  guint8 source;
  guint8 level;
  gboolean is_added;
} Message;

/* A zone's optional text and name, as indices for fnl_tracy_file_find_indexed(). */
typedef struct
{
  guint32 text;
  guint32 name;
} Extra;

typedef struct _FnlTracyThreads
{
  FnlTracyLock *lock;
  FnlTime lock_time;
  GArray *lock_threads; /* guint64: ids of the threads that use the current lock */

  GArray *messages; /* Message: all threads' messages, which come before their threads */
  FnlIdMap message_indices;
  GArray *extras; /* Extra */

  FnlTracyThread *thread;
  FnlIdMap sleep_times;
  gboolean is_in_tree;
  guint32 n_left;      /* zones still to be read at the current depth */
  GArray *outer_lists; /* guint32: the `n_left` of each enclosing depth */
  guint depth;         /* how many entries of `outer_lists` are in use */
  guint64 n_unended;   /* zones that were read without an end time, and are still open */
} Threads;

static void
read_lock (FnlTracyFile *self, const guint8 *data)
{
  Threads *threads = self->threads;
  const char *name = fnl_tracy_file_find_indexed (self, fnl_read_le (data + 4, 3));
  const FnlTracySource *source = fnl_tracy_file_find_source (self, fnl_read_le (data + 7, 2));

  if (name == NULL && source != NULL)
    name = source->name != NULL && *source->name != '\0' ? source->name : source->function;

  threads->lock = fnl_tracy_ensure_lock (self->trace, fnl_read_le (data, 4));
  threads->lock_time = (FnlTime) fnl_read_le (data + 11, 8);
  g_array_set_size (threads->lock_threads, 0);
  if (name != NULL)
    fnl_tracy_lock_set_name (
        threads->lock, (FnlSlice){ name, strnlen (name, FNL_TRACY_MAX_LOCK_NAME_LENGTH) }, TRUE);
}

static void
read_lock_thread (FnlTracyFile *self, const guint8 *data)
{
  guint64 thread = fnl_read_le (data, 8);

  if (self->threads->lock_threads->len <= G_MAXUINT8)
    g_array_append_val (self->threads->lock_threads, thread);
}

static void
read_lock_event (FnlTracyFile *self, const guint8 *data)
{
  Threads *threads = self->threads;
  FnlTime time = fnl_tracy_advance (&threads->lock_time, fnl_read_le (data, 8));

  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_LOCK_MARK, fnl_read_le (data + 8, 2) != 0);
  if (data[10] < threads->lock_threads->len && data[11] < FNL_TRACY_N_LOCK_EVENTS)
    fnl_tracy_lock_add_event (threads->lock, data[11],
                              g_array_index (threads->lock_threads, guint64, data[10]), time);
  else
    fnl_builder_add_problem (self->builder, "bad-event", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
                             N_ ("An event of a lock is malformed, and was left out."));
}

static void
read_message (FnlTracyFile *self, const guint8 *data)
{
  Threads *threads = self->threads;
  Message message = { .level = FNL_TRACY_LEVEL_INFO };

  fnl_id_map_insert (&threads->message_indices, fnl_tracy_take (&data, 8), threads->messages->len);
  message.time = fnl_tracy_advance (&self->clock, fnl_tracy_take (&data, 8));
  message.text = fnl_tracy_file_take_reference (self, &data);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR,
                  fnl_read_le (data, 4) != MESSAGE_HAS_NO_COLOR);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_CALL_STACK, fnl_read_le (data + 4, 3) != 0);
  g_array_append_val (threads->messages, message);
}

static void
read_message_level (FnlTracyFile *self, const guint8 *data)
{
  GArray *messages = self->threads->messages;

  g_array_index (messages, Message, messages->len - 1).source = data[0];
  g_array_index (messages, Message, messages->len - 1).level = data[1];
}

static void
add_message (FnlTracyFile *self, FnlTracyThread *thread, Message *message)
{
  if (!message->is_added)
    fnl_tracy_add_message (self->trace, thread,
                           &(FnlTracyMessage){ message->time, fnl_tracy_file_slice (message->text),
                                               message->source, message->level });
  message->is_added = TRUE;
}

static void
read_message_key (FnlTracyFile *self, const guint8 *data)
{
  Threads *threads = self->threads;
  guint64 index = fnl_id_map_lookup (&threads->message_indices, fnl_read_le (data, 8));

  if (index != FNL_ID_MAP_MISSING)
    add_message (self, threads->thread, &g_array_index (threads->messages, Message, index));
}

static void
read_extra (FnlTracyFile *self, const guint8 *data)
{
  Extra extra = { fnl_read_le (data + 3, 3), fnl_read_le (data + 6, 3) };

  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_CALL_STACK, fnl_read_le (data, 3) != 0);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR, fnl_read_le (data + 9, 3) != 0);
  g_array_append_val (self->threads->extras, extra);
}

static void
read_thread (FnlTracyFile *self, const guint8 *data)
{
  self->threads->thread = fnl_tracy_ensure_thread (self->trace, fnl_read_le (data, 8));
  fnl_id_map_clear (&self->threads->sleep_times);
  if (data[24] != 0)
    fnl_tracy_thread_make_fiber (self->threads->thread);
}

static void
skip_group (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_THREAD_GROUP, fnl_read_le (data, 4) != 0);
}

/* A file keeps a zone's value as a line of its text: "12", or from Tracy 0.12 on "12 [0xc]". */
static gboolean
parse_value (const FnlTracyFile *self, FnlSlice line, guint64 *value)
{
  char text[48];

  if (line.length == 0 || line.length >= sizeof text || !g_ascii_isdigit (*line.data))
    return FALSE;

  *value = g_ascii_strtoull (line.data, NULL, 10);
  g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT, *value);
  if (self->version < FNL_TRACY_VERSION (0, 12, 0) && fnl_slice_is (line, text))
    return TRUE;

  g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT " [0x%" G_GINT64_MODIFIER "x]", *value,
              *value);
  return fnl_slice_is (line, text);
}

static void
add_extra (FnlTracyFile *self, guint32 index)
{
  const GArray *extras = self->threads->extras;
  Extra extra = index < extras->len ? g_array_index (extras, Extra, index) : (Extra){ 0 };
  const char *name = fnl_tracy_file_find_indexed (self, extra.name);
  const char *text = fnl_tracy_file_find_indexed (self, extra.text);
  FnlTracyThread *thread = self->threads->thread;

  if (name != NULL)
    fnl_tracy_zone_set_name (thread, fnl_slice (name));

  while (text != NULL)
    {
      FnlSlice line = { text, strcspn (text, "\n") };
      guint64 value;

      if (parse_value (self, line, &value))
        fnl_tracy_zone_add_value (thread, value);
      else
        fnl_tracy_zone_add_text (thread, line);
      text = text[line.length] != '\0' ? text + line.length + 1 : NULL;
    }
}

/* A zone without an end time is normally its thread's last. If another event follows, at @time, the
 * zone is ended there. */
static inline void
end_unended (Threads *threads, FnlTime time)
{
  for (; G_UNLIKELY (threads->n_unended > 0); threads->n_unended--)
    fnl_tracy_zone_end (threads->thread, time);
}

static inline void
read_zone_end (Threads *threads, FnlTime time)
{
  if (G_UNLIKELY (time == FNL_TRACY_NEVER))
    {
      threads->n_unended++;
      return;
    }

  end_unended (threads, time);
  fnl_tracy_zone_end (threads->thread, time);
}

/* The slow path: reads the zone begin or end at @data, and returns its size. */
static gsize
walk_any_zone (FnlTracyFile *self, const FnlTimerId *timers, const guint8 *data)
{
  Threads *threads = self->threads;
  GArray *outer = threads->outer_lists;
  guint16 location;
  guint32 extra;
  FnlTime time;

  if (threads->n_left == 0)
    {
      read_zone_end (threads, fnl_tracy_advance (&self->clock, fnl_read_le (data, 8)));
      threads->n_left = g_array_index (outer, guint32, --threads->depth);
      return ZONE_END_SIZE;
    }

  location = fnl_tracy_take (&data, 2);
  time = fnl_tracy_advance (&self->clock, fnl_tracy_take (&data, 8));
  extra = fnl_tracy_take (&data, 4);
  if (timers[location] == FNL_ID_NONE)
    fnl_tracy_file_add_timer (self, FNL_TRACK_THREAD, location);

  end_unended (threads, time);
  fnl_tracy_zone_begin (threads->thread, time, timers[location]);
  if (extra != 0)
    add_extra (self, extra);

  if (threads->depth + 1 >= outer->len)
    g_array_set_size (outer, threads->depth + 2);
  g_array_index (outer, guint32, threads->depth++) = threads->n_left - 1;
  threads->n_left = fnl_tracy_take (&data, 4);
  return ZONE_BEGIN_SIZE;
}

/* The fast path: reads zones that have a known timer and no text or name. Returns where it
 * stopped. */
static const guint8 *
walk_plain_zones (FnlTracyFile *self,
                  const FnlTimerId *timers,
                  const guint8 *data,
                  const guint8 *end)
{
  Threads *threads = self->threads;
  guint32 *const lists = &g_array_index (threads->outer_lists, guint32, 0);
  guint32 *const too_deep = lists + threads->outer_lists->len;
  guint32 *top = lists + threads->depth;
  guint32 n_left = threads->n_left;
  FnlScopeRun started, run;

  /* The file's times are deltas, so the fast path must start at their running sum. That sum must
   * not be negative, or a missing end (time -1) would not be rejected for going back in time. */
  if (!fnl_tracy_thread_start_run (threads->thread, threads->depth, &started)
      || started.time != self->clock || started.time < 0)
    return data;

  for (run = started; end - data >= ZONE_BEGIN_SIZE + ZONE_END_SIZE;)
    {
      FnlTimerId timer;
      guint32 n_children;
      guint64 start;

      if (n_left == 0)
        {
          if (!fnl_scope_run_end (&run, (FnlTime) (run.time + fnl_read_le (data, 8))))
            break;
          n_left = *--top;
          data += ZONE_END_SIZE;
          continue;
        }

      timer = timers[fnl_read_le (data, 2)];
      start = run.time + fnl_read_le (data + 2, 8);
      n_children = fnl_read_le (data + 14, 4);
      if (G_UNLIKELY (timer == FNL_ID_NONE || fnl_read_le (data + 10, 4) != 0))
        break;

      if (n_children == 0)
        {
          if (!fnl_scope_run_add_childless (
                  &run, (FnlTime) start,
                  (FnlTime) (start + fnl_read_le (data + ZONE_BEGIN_SIZE, 8)), timer))
            break;
          n_left--;
          data += ZONE_BEGIN_SIZE + ZONE_END_SIZE;
        }
      else
        {
          if (top == too_deep || !fnl_scope_run_begin (&run, (FnlTime) start, timer))
            break;
          *top++ = n_left - 1;
          n_left = n_children;
          data += ZONE_BEGIN_SIZE;
        }
    }

  fnl_tracy_thread_finish_run (threads->thread, run);
  threads->depth = top - lists;
  threads->n_left = n_left;
  self->clock = run.time;

  return data;
}

/* Reads a thread's tree of zones. A list is a count, and for each zone its begin, the list of its
 * children and its end. The depth is unlimited, so this uses an explicit stack, not recursion. */
static gboolean
walk_zones (FnlTracyFile *self, const guint8 **cursor, const guint8 *end)
{
  Threads *threads = self->threads;
  const FnlTimerId *timers = fnl_tracy_file_get_timers (self, FNL_TRACK_THREAD);

  if (!threads->is_in_tree)
    {
      if (end - *cursor < 4)
        return FALSE;

      threads->n_left = fnl_tracy_take (cursor, 4);
      threads->n_unended = 0;
      threads->is_in_tree = TRUE;
      self->clock = 0;
    }

  while (threads->n_left > 0 || threads->depth > 0)
    {
      if (end - *cursor < (threads->n_left > 0 ? ZONE_BEGIN_SIZE : ZONE_END_SIZE))
        return FALSE;

      *cursor += walk_any_zone (self, timers, *cursor);
      if (threads->n_left > 0 && threads->n_unended == 0)
        *cursor = walk_plain_zones (self, timers, *cursor, end);
    }

  threads->is_in_tree = FALSE;
  return TRUE;
}

static void
read_sleep (FnlTracyFile *self, const guint8 *data)
{
  FnlTime time = fnl_tracy_advance (&self->clock, fnl_read_le (data, 8));

  fnl_id_map_insert (&self->threads->sleep_times, time, 0);
  fnl_tracy_file_keep_sample (self, self->threads->thread, time, fnl_read_le (data + 8, 3), TRUE);
}

/* The file repeats the stacks of sleeping threads among the samples. They are skipped here, since
 * they stand for no CPU time. */
static void
read_sample (FnlTracyFile *self, const guint8 *data)
{
  FnlTime time = fnl_tracy_advance (&self->clock, fnl_read_le (data, 8));

  if (fnl_id_map_lookup (&self->threads->sleep_times, time) != FNL_ID_MAP_MISSING)
    fnl_id_map_remove (&self->threads->sleep_times, time);
  else
    fnl_tracy_file_keep_sample (self, self->threads->thread, time, fnl_read_le (data + 8, 3),
                                FALSE);
}

/* clang-format off */
static const FnlTracyStep steps[] = {
  LIST (), RECORD (27, read_lock), LIST_OF (8, read_lock_thread), LIST_OF (12, read_lock_event), END (),
  LIST (), RECORD (32, read_message), RECORD (2, read_message_level, SINCE (0, 13, 2)), END (),
  LIST_OF (12, read_extra),

  RECORD (16, NULL), /* skip the totals of zones */
  LIST (),
    RECORD (25, read_thread),
    RECORD (4, skip_group, SINCE (0, 11, 1)),
    TREE (walk_zones),
    LIST_OF (8, read_message_key),
    LIST_OF (11, read_sleep),
    LIST_OF (11, read_sample),
  END (),
  STOP,
};
/* clang-format on */

static void
init (FnlTracyFile *self)
{
  Threads *threads = self->threads = g_new0 (Threads, 1);

  threads->lock_threads = g_array_new (FALSE, FALSE, sizeof (guint64));
  threads->messages = g_array_new (FALSE, FALSE, sizeof (Message));
  threads->extras = g_array_new (FALSE, FALSE, sizeof (Extra));
  threads->outer_lists = g_array_new (FALSE, FALSE, sizeof (guint32));
}

/* Adds the messages that no thread has listed, which happens if the file is cut off. */
static void
finish (FnlTracyFile *self)
{
  FNL_ARRAY_FOREACH (Message, message, self->threads->messages)
    add_message (self, NULL, message);
}

static void
clear (FnlTracyFile *self)
{
  g_autofree Threads *threads = self->threads;

  g_array_unref (threads->lock_threads);
  g_array_unref (threads->messages);
  fnl_id_map_clear (&threads->message_indices);
  g_array_unref (threads->extras);
  fnl_id_map_clear (&threads->sleep_times);
  g_array_unref (threads->outer_lists);
}

const FnlTracyFilePart fnl_tracy_threads_part = { steps, init, finish, clear };
