/* The plots and the memory pools of a .tracy file. */

#include "config.h"

#include "fnl-tracy-file-private.h"

typedef struct
{
  FnlTime time;
  guint64 bytes; /* the allocation's size; negated (modulo 2^64) for a free */
} Change;

typedef struct _FnlTracyCounters
{
  FnlCounterId plot;
  guint64 pool_name;
  GArray *changes; /* Change: the allocations and frees of the current memory pool */
} Counters;

FNL_DEFINE_ASCENDING (compare_changes, Change, time)

static void
read_plot (FnlTracyFile *self, const guint8 *data)
{
  FnlTracyPlotKind kind = data[0] == FNL_TRACY_PLOT_CPU_LOAD || data[0] == FNL_TRACY_PLOT_POWER
                              ? data[0]
                              : FNL_TRACY_PLOT_OF_GAME;
  const char *name = fnl_tracy_file_find_pointed (self, fnl_read_le (data + 8, 8));

  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR, fnl_read_le (data + 4, 3) != 0);
  self->counters->plot = fnl_tracy_ensure_plot (self->trace, kind, name);
  if (kind == FNL_TRACY_PLOT_OF_GAME)
    fnl_tracy_set_plot_format (self->trace, name, data[1]);
}

static void
read_plot_value (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_add_plot_value (self->trace, self->counters->plot,
                            fnl_tracy_advance (&self->clock, fnl_read_le (data, 8)),
                            fnl_bits_to_double (fnl_read_le (data + 8, 8)));
}

static void
read_pool_count (FnlTracyFile *self, const guint8 *data)
{
  self->count = fnl_read_le (data, 8);
}

static void
read_pool (FnlTracyFile *self, const guint8 *data)
{
  self->counters->pool_name = fnl_read_le (data, 8);
  self->count = fnl_read_le (data + 8, 8);
}

static void
read_block (FnlTracyFile *self, const guint8 *data)
{
  Change change = { fnl_tracy_advance (&self->clock, fnl_read_le (data + 22, 8)),
                    fnl_read_le (data + 8, 8) };
  gint64 lifetime = (gint64) fnl_read_le (data + 30, 8);

  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_CALL_STACK,
                  (fnl_read_le (data + 16, 3) != 0) + (fnl_read_le (data + 19, 3) != 0));
  g_array_append_val (self->counters->changes, change);
  if (lifetime < 0)
    return;

  fnl_tracy_advance (&change.time, lifetime);
  change.bytes = -change.bytes;
  g_array_append_val (self->counters->changes, change);
}

/* Adds a memory pool's counter. The file is in order of allocation, so the frees need sorting. */
static void
add_pool (FnlTracyFile *self)
{
  Counters *counters = self->counters;
  const Change *last;
  guint64 in_use = 0;
  FnlCounterId pool;

  if (counters->changes->len == 0)
    return;

  pool = fnl_tracy_add_pool (self->trace);
  if (counters->pool_name == 0 || fnl_tracy_file_find_pointed (self, counters->pool_name) != NULL)
    fnl_tracy_name_pool (self->trace, pool,
                         fnl_tracy_file_find_pointed (self, counters->pool_name));

  g_array_sort (counters->changes, compare_changes);
  last = &g_array_index (counters->changes, Change, counters->changes->len - 1);
  FNL_ARRAY_FOREACH (const Change, change, counters->changes)
    {
      in_use += change->bytes;
      if (change == last || change[1].time != change->time)
        fnl_tracy_add_plot_value (self->trace, pool, change->time, (double) in_use);
    }

  g_array_set_size (counters->changes, 0);
}

static void
read_pool_end (FnlTracyFile *self, const guint8 *data)
{
  add_pool (self);
}

/* clang-format off */
static const FnlTracyStep steps[] = {
  LIST (), RECORD (40, read_plot), LIST_OF (16, read_plot_value), END (),

  RECORD (16, read_pool_count),
  COUNTED_LIST,
    RECORD (32, read_pool),
    COUNTED_LIST, RECORD (42, read_block), END (),
    RECORD (32, read_pool_end),
  END (),
  STOP,
};
/* clang-format on */

static void
init (FnlTracyFile *self)
{
  self->counters = g_new0 (Counters, 1);
  self->counters->changes = g_array_new (FALSE, FALSE, sizeof (Change));
}

static void
clear (FnlTracyFile *self)
{
  g_array_unref (self->counters->changes);
  g_free (self->counters);
}

const FnlTracyFilePart fnl_tracy_counters_part = { steps, init, add_pool, clear };
