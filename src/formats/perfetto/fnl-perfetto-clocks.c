#include "config.h"

#include "fnl-perfetto-clocks.h"

#include <glib/gi18n-lib.h>

#include "fnl-id-map.h"
#include "trace-events/fnl-event-hash.h"

#define FIRST_PRIVATE_ID 64
#define LAST_PRIVATE_ID 127
#define MAX_CLOCKS_IN_SNAPSHOT 16

/* A clock that needs this many conversions to reach the trace's clock counts as unconnected. */
#define UNREACHED 8

enum
{
  SNAPSHOT_CLOCKS = 1,
  SNAPSHOT_PRIMARY_CLOCK = 2
};
enum
{
  CLOCK_ID = 1,
  CLOCK_TIMESTAMP = 2,
  CLOCK_IS_INCREMENTAL = 3,
  CLOCK_MULTIPLIER = 4
};

typedef struct
{
  guint64 from;
  guint64 to;
} Reading;

typedef struct
{
  FnlClock *from;
  FnlClock *to;
  GArray *readings;
} Link;

struct _FnlClock
{
  guint32 id;
  guint64 multiplier;
  gboolean is_incremental;
  guint64 running;

  GPtrArray *links_in;
  const Link *onward; /* the first conversion on the shortest path to the trace's clock */
  guint distance;
};

struct _FnlClocks
{
  FnlBuilder *builder;
  GPtrArray *clocks;
  GPtrArray *links;
  FnlIdMap clock_indices;
  FnlIdMap link_indices;
  gboolean has_primary;
};

static void
clock_free (FnlClock *clock)
{
  g_ptr_array_unref (clock->links_in);
  g_free (clock);
}

static void
link_free (Link *link)
{
  g_array_unref (link->readings);
  g_free (link);
}

/* If @distance is fewer conversions than @clock needs so far to reach the trace's clock, makes
 * @onward its first conversion, and updates the clocks that convert through @clock. */
static void
reach (FnlClock *clock, const Link *onward, guint distance)
{
  if (distance >= clock->distance)
    return;

  clock->onward = onward;
  clock->distance = distance;

  FNL_PTR_ARRAY_FOREACH (const Link, link, clock->links_in)
    reach (link->from, link, distance + 1);
}

static void
set_trace_clock (FnlClocks *self, FnlClock *trace_clock)
{
  FNL_PTR_ARRAY_FOREACH (FnlClock, clock, self->clocks)
    {
      clock->onward = NULL;
      clock->distance = UNREACHED;
    }

  reach (trace_clock, NULL, 0);
}

FnlClocks *
fnl_clocks_new (FnlBuilder *builder)
{
  FnlClocks *self = g_new0 (FnlClocks, 1);

  self->builder = builder;
  self->clocks = g_ptr_array_new_with_free_func ((GDestroyNotify) clock_free);
  self->links = g_ptr_array_new_with_free_func ((GDestroyNotify) link_free);
  set_trace_clock (self, fnl_clocks_get (self, 0, FNL_CLOCK_BOOTTIME));

  return self;
}

void
fnl_clocks_free (FnlClocks *self)
{
  g_ptr_array_unref (self->clocks);
  g_ptr_array_unref (self->links);
  fnl_id_map_clear (&self->clock_indices);
  fnl_id_map_clear (&self->link_indices);
  g_free (self);
}

FnlClock *
fnl_clocks_get (FnlClocks *self, guint32 sequence, guint32 id)
{
  guint64 key =
      id >= FIRST_PRIVATE_ID && id <= LAST_PRIVATE_ID ? (guint64) sequence << 32 | id : id;
  FnlClock *clock = fnl_id_map_find_item (&self->clock_indices, key, self->clocks);

  if (clock != NULL)
    return clock;

  clock = g_new (FnlClock, 1);
  *clock = (FnlClock){
    .id = id, .multiplier = 1, .links_in = g_ptr_array_new (), .distance = UNREACHED
  };

  return fnl_id_map_add_item (&self->clock_indices, key, self->clocks, clock);
}

static Link *
get_link (FnlClocks *self, FnlClock *from, FnlClock *to)
{
  guint64 key = fnl_hash_pair (GPOINTER_TO_SIZE (from), GPOINTER_TO_SIZE (to));
  Link *link = fnl_id_map_find_item (&self->link_indices, key, self->links);

  if (link != NULL)
    return link;

  link = g_new (Link, 1);
  *link = (Link){ from, to, g_array_new (FALSE, FALSE, sizeof (Reading)) };
  fnl_id_map_add_item (&self->link_indices, key, self->links, link);
  g_ptr_array_add (to->links_in, link);
  reach (from, link, to->distance + 1);

  return link;
}

/* On overflow the result saturates, and fnl_clocks_convert() then reports it as out of range. */
guint64
fnl_clock_read (FnlClock *clock, guint64 timestamp)
{
  guint64 nanoseconds;

  if (!g_uint64_checked_mul (&nanoseconds, timestamp, clock->multiplier)
      || (clock->is_incremental
          && !g_uint64_checked_add (&nanoseconds, nanoseconds, clock->running)))
    return G_MAXUINT64;

  clock->running = nanoseconds;

  return nanoseconds;
}

static FnlClock *
read_clock (FnlClocks *self, guint32 sequence, FnlMessage message)
{
  FnlClock *clock = fnl_clocks_get (self, sequence, fnl_message_get_uint (message, CLOCK_ID));
  guint64 multiplier = fnl_message_get_uint (message, CLOCK_MULTIPLIER);

  clock->multiplier = MAX (multiplier, 1);
  clock->is_incremental = fnl_message_get_uint (message, CLOCK_IS_INCREMENTAL) != 0;
  clock->running = 0;
  fnl_clock_read (clock, fnl_message_get_uint (message, CLOCK_TIMESTAMP));

  return clock;
}

gboolean
fnl_clocks_add_snapshot (FnlClocks *self, guint32 sequence, FnlMessage snapshot)
{
  guint32 primary = fnl_message_get_uint (snapshot, SNAPSHOT_PRIMARY_CLOCK);
  FnlClock *clocks[MAX_CLOCKS_IN_SNAPSHOT];
  guint n_clocks = 0;
  FnlMessage message;

  /* Only the first snapshot that names a primary clock counts, since times have already been
   * converted to it. */
  if (primary != 0 && !self->has_primary)
    {
      self->has_primary = TRUE;
      set_trace_clock (self, fnl_clocks_get (self, sequence, primary));
    }

  while (n_clocks < MAX_CLOCKS_IN_SNAPSHOT
         && fnl_message_next_message (&snapshot, SNAPSHOT_CLOCKS, &message))
    clocks[n_clocks++] = read_clock (self, sequence, message);

  for (guint from = 0; from < n_clocks; from++)
    for (guint to = 0; to < n_clocks; to++)
      if (clocks[from] != clocks[to])
        g_array_append_vals (get_link (self, clocks[from], clocks[to])->readings,
                             &(Reading){ clocks[from]->running, clocks[to]->running }, 1);

  return !fnl_message_has (snapshot, FNL_BYTES (SNAPSHOT_CLOCKS));
}

/* The last pair of clock readings in @link that is not after @time, or else the first pair. */
static const Reading *
find_reading (const Link *link, guint64 time)
{
  const Reading *readings = (const Reading *) link->readings->data;
  guint low = 0;

  for (guint high = link->readings->len; high - low > 1;)
    {
      guint middle = low + (high - low) / 2;

      if (readings[middle].from <= time)
        low = middle;
      else
        high = middle;
    }

  return &readings[low];
}

FnlTime
fnl_clocks_convert (FnlClocks *self, const FnlClock *clock, guint64 nanoseconds)
{
  gboolean is_saturated = nanoseconds == G_MAXUINT64;

  if (G_UNLIKELY (clock->distance == UNREACHED && self->links->len > 0))
    fnl_builder_add_problem (
        self->builder, "unknown-clock", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("No snapshot so far ties the clock %u to that of the trace; its times are taken as they are."),
        clock->id);

  for (const Link *link = clock->onward; link != NULL; link = link->to->onward)
    {
      const Reading *reading = find_reading (link, nanoseconds);

      nanoseconds += reading->to - reading->from;
    }

  if (G_LIKELY (!is_saturated && fnl_time_is_valid ((FnlTime) nanoseconds)))
    return (FnlTime) nanoseconds;

  fnl_builder_add_problem (
      self->builder, "bad-time", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
      N_ ("An event has a time on the clock %u that is out of range, and was skipped."), clock->id);

  return FNL_TIME_NONE;
}
