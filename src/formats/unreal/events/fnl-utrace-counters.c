/* Reads Unreal's counters (values that are set) and stats (values that any thread may add to). A
 * game describes thousands of them whether it sends values or not, so each is added to the session
 * only when its first value arrives. */

#include "config.h"

#include "unreal/fnl-utrace-private.h"

/* Threads send their operations on stats in batches. Operations are held back for STAGING_TIME, so
 * that those of all threads can be applied in order of time. */
#define STAGING_TIME (500 * FNL_MILLISECOND)
#define MAX_STAGED (1 << 20)

/* A game describes each counter only once, so the flight recorder keeps up to this many
 * descriptions of counters that it has removed, in case they get values again. */
#define N_SPARE_SPECS 16384

/* The flight recorder keeps up to this many counters whose values have all been dropped, so that
 * their graphs stay in place in the window. */
#define N_SPARE_COUNTERS 256

#define STAT_KEY(id) (G_GUINT64_CONSTANT (1) << 63 | (id))
#define DISPLAY_HINT_MEMORY 1

enum
{
  OP_INCREMENT,
  OP_DECREMENT,
  OP_ADD_INTEGER,
  OP_SET_INTEGER,
  OP_ADD_FLOAT,
  OP_SET_FLOAT
};

typedef struct
{
  guint64 key; /* the id of a counter, or the STAT_KEY() of a stat */
  char *name;
  char *group; /* the name of the stat's group, or NULL */
  FnlUnit unit;
  gboolean clears_every_frame;
  FnlCounterId id; /* FNL_ID_NONE while the counter is not in the session */
  gboolean is_touched;
  FnlTime time;
  double value;
} GameCounter;

typedef struct
{
  FnlTime time;
  double operand;
  GameCounter *counter; /* NULL if this entry marks the start of a frame */
  gboolean is_set;
} Operation;

struct _FnlUtraceCounters
{
  FnlUtrace *reader;
  GHashTable *counters; /* GameCounter, by key */
  FnlIdMap last_cycles; /* thread id -> the cycle that its next Stats.EventBatch counts from */
  GArray *staged;       /* Operation */
  GPtrArray *touched;   /* GameCounter: the stats to reset to 0 at the next frame */
};

static GameCounter *
get_counter (FnlUtraceCounters *self, guint64 key)
{
  GameCounter *counter = g_hash_table_lookup (self->counters, &key);

  if (counter == NULL)
    {
      char *name = g_strdup_printf (key >= STAT_KEY (0) ? "Stat %u" : "Counter %u", (guint32) key);

      counter = g_new (GameCounter, 1);
      *counter = (GameCounter){ key, name, .id = FNL_ID_NONE, .time = FNL_TIME_NONE };
      g_hash_table_add (self->counters, counter);
    }

  return counter;
}

static void
describe (FnlUtraceCounters *self,
          GameCounter *counter,
          const FnlUtraceEvent *event,
          gboolean is_memory)
{
  FnlBuilder *builder = self->reader->builder;
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);
  g_autofree char *group = fnl_utrace_event_dup_text (event, "Group");

  if (name[0] != '\0')
    {
      g_free (counter->name);
      counter->name = g_steal_pointer (&name);
    }
  g_free (counter->group);
  counter->group = group[0] != '\0' ? g_steal_pointer (&group) : NULL;
  counter->unit = is_memory ? FNL_UNIT_BYTES : FNL_UNIT_NONE;

  if (counter->id != FNL_ID_NONE)
    fnl_builder_describe_counter (builder, counter->id, counter->name, counter->group,
                                  counter->unit);
}

static void
set_value (FnlUtraceCounters *self, GameCounter *counter, FnlTime time, double value)
{
  if (counter->id == FNL_ID_NONE)
    counter->id = fnl_builder_add_counter (self->reader->builder, counter->name, counter->group,
                                           counter->unit);

  counter->time = time;
  counter->value = value;
  fnl_builder_add_counter_value (self->reader->builder, counter->id, time, value);
}

/* Counters */

static void
on_counter_spec (gpointer data, const FnlUtraceEvent *event)
{
  describe (data, get_counter (data, (guint32) fnl_utrace_event_get_uint (event, "Id")), event,
            fnl_utrace_event_get_uint (event, "DisplayHint") == DISPLAY_HINT_MEMORY);
}

static void
on_counter_value (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceCounters *self = data;

  set_value (self, get_counter (self, (guint32) fnl_utrace_event_get_uint (event, "CounterId")),
             fnl_utrace_get_time (self->reader, event, "Cycle"),
             fnl_utrace_event_get_double (event, "Value"));
}

/* Stats */

static void
on_stat_spec (gpointer data, const FnlUtraceEvent *event)
{
  GameCounter *counter = get_counter (data, STAT_KEY (fnl_utrace_event_get_uint (event, "Id")));

  counter->clears_every_frame = fnl_utrace_event_get_uint (event, "ShouldClearEveryFrame") != 0;
  describe (data, counter, event, fnl_utrace_event_get_uint (event, "IsMemory") != 0);
}

static gboolean
take_operand (FnlUtraceBytes *bytes, guint op, double *operand)
{
  guint64 bits;

  if (op == OP_INCREMENT || op == OP_DECREMENT)
    *operand = op == OP_INCREMENT ? 1 : -1;
  else if ((op == OP_ADD_INTEGER || op == OP_SET_INTEGER) && fnl_utrace_take_varint (bytes, &bits))
    *operand = (double) (gint64) ((bits >> 1) ^ -(bits & 1));
  else if ((op == OP_ADD_FLOAT || op == OP_SET_FLOAT)
           && fnl_utrace_take_uint (bytes, sizeof (double), &bits))
    *operand = fnl_bits_to_double (bits);
  else
    return FALSE;

  return TRUE;
}

/* Appends the stat operations in @event to `staged`. Their times are deltas, the first from @cycle.
 * Returns the cycle of the last operation. */
static guint64
stage_batch (FnlUtraceCounters *self, const FnlUtraceEvent *event, guint64 cycle)
{
  FnlUtraceBytes bytes = fnl_utrace_event_get_bytes (event, "Data");

  while (bytes.at < bytes.end)
    {
      Operation operation;
      guint64 head, step;

      if (!fnl_utrace_take_varint (&bytes, &head) || !fnl_utrace_take_varint (&bytes, &step)
          || !take_operand (&bytes, head & 7, &operation.operand)
          || (operation.time = fnl_utrace_clock_convert (&self->reader->clock, cycle += step))
                 == FNL_TIME_NONE)
        {
          fnl_utrace_report (self->reader, FNL_UTRACE_BAD_EVENT, event->offset);
          break;
        }

      operation.counter = get_counter (self, STAT_KEY (head >> 3));
      operation.is_set = (head & 7) == OP_SET_INTEGER || (head & 7) == OP_SET_FLOAT;
      g_array_append_val (self->staged, operation);
    }

  return cycle;
}

static void
on_stat_batch (gpointer data, const FnlUtraceEvent *event)
{
  stage_batch (data, event, 0);
}

static void
on_old_stat_batch (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceCounters *self = data;
  guint64 cycle = fnl_id_map_lookup (&self->last_cycles, event->thread);

  cycle = stage_batch (self, event, cycle != FNL_ID_MAP_MISSING ? cycle : 0);
  fnl_id_map_insert (&self->last_cycles, event->thread, MIN (cycle, FNL_ID_MAP_MISSING - 1));
}

void
fnl_utrace_counters_begin_frame (FnlUtraceCounters *self, FnlTime time)
{
  if (time != FNL_TIME_NONE)
    g_array_append_vals (self->staged, &(Operation){ .time = time }, 1);
}

static void
clear_touched (FnlUtraceCounters *self, FnlTime time)
{
  FNL_PTR_ARRAY_FOREACH (GameCounter, counter, self->touched)
    {
      counter->is_touched = FALSE;
      set_value (self, counter, MAX (time, counter->time), 0);
    }

  g_ptr_array_set_size (self->touched, 0);
}

static void
apply (FnlUtraceCounters *self, const Operation *operation)
{
  GameCounter *counter = operation->counter;

  /* An operation that arrives late still counts, at the time of the stat's latest value. */
  set_value (self, counter, MAX (operation->time, counter->time),
             operation->operand + (operation->is_set ? 0 : counter->value));

  if (counter->clears_every_frame && !counter->is_touched)
    {
      counter->is_touched = TRUE;
      g_ptr_array_add (self->touched, counter);
    }
}

static int
compare_operations (gconstpointer a, gconstpointer b)
{
  const Operation *x = a, *y = b;

  return FNL_COMPARE (x->time, y->time) ?: (y->counter == NULL) - (x->counter == NULL);
}

static void
end_round (gpointer data)
{
  FnlUtraceCounters *self = data;
  GArray *staged = self->staged;
  guint n_applied = 0;

  g_array_sort (staged, compare_operations);

  for (; n_applied < staged->len; n_applied++)
    {
      const Operation *operation = &g_array_index (staged, Operation, n_applied);

      if (!self->reader->is_finishing && staged->len - n_applied < MAX_STAGED
          && g_array_index (staged, Operation, staged->len - 1).time - operation->time
                 < STAGING_TIME)
        break;

      if (operation->counter == NULL)
        clear_touched (self, operation->time);
      else
        apply (self, operation);
    }

  if (n_applied > 0)
    g_array_remove_range (staged, 0, n_applied);
}

static void
free_counter (gpointer data)
{
  GameCounter *counter = data;

  g_free (counter->name);
  g_free (counter->group);
  g_free (counter);
}

/* For the flight recorder: removes the counters whose values have all been dropped, and frees their
 * descriptions, except for N_SPARE_COUNTERS and N_SPARE_SPECS of them. */
static void
forget (gpointer data, FnlUsage *usage)
{
  FnlUtraceCounters *self = data;
  g_autoptr (GArray) released = g_array_new (FALSE, FALSE, sizeof (FnlIdMapEntry));
  g_autoptr (GHashTable) staged = g_hash_table_new (NULL, NULL);
  g_auto (FnlIdMap) ids = { 0 };
  GHashTableIter iter;
  GameCounter *counter;

  FNL_ARRAY_FOREACH (const Operation, operation, self->staged)
    g_hash_table_add (staged, operation->counter);

  for (g_hash_table_iter_init (&iter, self->counters);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &counter);)
    if (counter->id != FNL_ID_NONE)
      fnl_id_map_insert (&ids, counter->key, counter->id);
  fnl_usage_prune_map (usage, FNL_ID_COUNTER, &ids, N_SPARE_COUNTERS);

  for (g_hash_table_iter_init (&iter, self->counters);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &counter);)
    if (fnl_id_map_lookup (&ids, counter->key) == FNL_ID_MAP_MISSING)
      {
        counter->id = FNL_ID_NONE;
        if (!counter->is_touched && !g_hash_table_contains (staged, counter))
          g_array_append_vals (released, &(FnlIdMapEntry){ counter->key }, 1);
      }

  for (guint i = fnl_usage_choose_spares (released, N_SPARE_SPECS); i < released->len; i++)
    g_hash_table_remove (self->counters, &g_array_index (released, FnlIdMapEntry, i).key);
}

static void
init (gpointer data)
{
  FnlUtraceCounters *self = data;

  self->reader->counters = self;
  self->counters = g_hash_table_new_full (fnl_id_hash, g_int64_equal, NULL, free_counter);
  self->staged = g_array_new (FALSE, FALSE, sizeof (Operation));
  self->touched = g_ptr_array_new ();
}

static void
clear (gpointer data)
{
  FnlUtraceCounters *self = data;

  g_hash_table_unref (self->counters);
  g_array_unref (self->staged);
  g_ptr_array_unref (self->touched);
  fnl_id_map_clear (&self->last_cycles);
}

static const FnlUtraceHandler handlers[] = {
  { "Counters.Spec", on_counter_spec },
  { "Counters.SetValueInt", on_counter_value },
  { "Counters.SetValueFloat", on_counter_value },
  { "Stats.Spec", on_stat_spec },
  { "Stats.EventBatch", on_old_stat_batch },
  { "Stats.EventBatch2", on_stat_batch },
  { NULL },
};

const FnlUtracePart fnl_utrace_counters_part = { handlers, sizeof (FnlUtraceCounters),
                                                 init,     end_round,
                                                 clear,    forget };
