/* The counters of a session, among them each thread's CPU time per frame. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-part.h"

/* A flight recorder keeps the last value of a counter that the game has stopped setting. Such idle
 * counters are limited to this many, or to the number of active ones if that is larger. */
#define MIN_HELD_COUNTERS 256

FnlCounterId
fnl_builder_add_counter (FnlBuilder *self, const char *name, const char *group, FnlUnit unit)
{
  FnlSession *session = self->session;
  FnlCounterId id = fnl_builder_take_vacant_id (self, FNL_ID_COUNTER);

  if (id == FNL_ID_NONE)
    {
      id = session->n_counters++;
      session->counters = fnl_grow_array (session->counters, id, sizeof (FnlCounter));
    }
  fnl_counter_init (&session->counters[id], NULL, NULL, unit);
  fnl_builder_describe_counter (self, id, name, group, unit);

  return id;
}

void
fnl_builder_describe_counter (FnlBuilder *self,
                              FnlCounterId id,
                              const char *name,
                              const char *group,
                              FnlUnit unit)
{
  FnlCounter *counter = &self->session->counters[id];

  g_return_if_fail (id < self->session->n_counters && name != NULL);

  counter->name = fnl_builder_intern (self, name, -1);
  counter->group = fnl_builder_intern_optional (self, group);
  counter->unit = unit;
}

void
fnl_builder_add_counter_value (FnlBuilder *self, FnlCounterId id, FnlTime time, double value)
{
  if (fnl_builder_accept_time (self, time))
    fnl_counter_append (&self->session->counters[id], time, value);
}

static FnlCounterId
ensure_thread_counter (FnlBuilder *self, FnlTrackId track, gboolean is_run_delay)
{
  guint64 key = 2 * (guint64) track + (is_run_delay ? 1 : 0);
  guint64 id = fnl_id_map_lookup (&self->cpu_time_counters, key);

  if (id == FNL_ID_MAP_MISSING)
    {
      id = fnl_builder_add_counter (self, "",
                                    is_run_delay ? NC_ ("placeholder", "Wait for a core per frame")
                                                 : NC_ ("placeholder", "CPU time per frame"),
                                    FNL_UNIT_NANOSECONDS);
      self->session->counters[id].cpu_time_of = track;
      self->session->counters[id].is_run_delay = is_run_delay;
      fnl_id_map_insert (&self->cpu_time_counters, key, id);
    }
  return id;
}

void
fnl_builder_add_cpu_time (FnlBuilder *self, FnlTrackId track, FnlTime time, FnlTime cpu_time)
{
  fnl_builder_add_counter_value (self, ensure_thread_counter (self, track, FALSE), time,
                                 (double) cpu_time);
}

void
fnl_builder_add_run_delay (FnlBuilder *self, FnlTrackId track, FnlTime time, FnlTime delay)
{
  fnl_builder_add_counter_value (self, ensure_thread_counter (self, track, TRUE), time,
                                 (double) delay);
}

static void
copy (FnlSession *copy, const FnlSession *source)
{
  copy->counters = g_new (FnlCounter, source->n_counters);
  for (guint i = 0; i < source->n_counters; i++)
    fnl_counter_init_copy (&copy->counters[i], &source->counters[i]);
}

static void
clear (FnlSession *session)
{
  for (guint i = 0; i < session->n_counters; i++)
    fnl_counter_clear (&session->counters[i]);
  g_free (session->counters);
}

static void
add_size (const FnlSession *session, gsize *size)
{
  for (guint i = 0; i < session->n_counters; i++)
    *size += fnl_counter_get_memory_size (&session->counters[i]);
}

FNL_ASSERT_MEMBERS (FnlCounter, name, group, unit, cpu_time_of, is_run_delay, values, levels);

static void
archive (FnlArchive *archive, FnlSession *session)
{
  FNL_ARCHIVE_LENGTH (archive, session->counters, session->n_counters);
  for (guint i = 0; i < session->n_counters; i++)
    {
      FnlCounter *counter = &session->counters[i];

      fnl_archive_text (archive, &counter->name);
      fnl_archive_text (archive, &counter->group);
      fnl_archive_value (archive, &counter->unit);
      fnl_archive_value (archive, &counter->cpu_time_of);
      fnl_archive_value (archive, &counter->is_run_delay);
      fnl_archive_array (archive, &counter->values,
                         (FnlRecordLayout) FNL_LAYOUT (FnlCounterValue, time, value));
      for (guint level = 0; level < FNL_COUNTER_N_LEVELS; level++)
        fnl_archive_array (archive, &counter->levels[level], FNL_PLAIN_LAYOUT (FnlValueRange));
    }
}

/* A counter is in use if it has a value in or before @range, since a value holds until the next. A
 * CPU time applies to one frame only, so it must be in @range. */
static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  for (FnlCounterId id = 0; id < session->n_counters; id++)
    {
      const FnlCounter *counter = &session->counters[id];
      guint64 first = counter->cpu_time_of != FNL_ID_NONE
                          ? fnl_paged_array_search (&counter->values, range.start)
                          : counter->values.first;

      if (first < fnl_paged_array_search (&counter->values, range.end))
        {
          fnl_usage_add (usage, FNL_ID_COUNTER, id);
          fnl_usage_add (usage, FNL_ID_TRACK, counter->cpu_time_of);
        }
    }
}

static void
clear_builder (FnlBuilder *self)
{
  fnl_id_map_clear (&self->cpu_time_counters);
}

static void
update (FnlBuilder *self)
{
  for (guint i = 0; i < self->session->n_counters; i++)
    {
      FnlCounter *counter = &self->session->counters[i];

      fnl_counter_update (counter);
      if (counter->cpu_time_of != FNL_ID_NONE)
        counter->name = fnl_builder_get_track_info (self, counter->cpu_time_of).name;
    }
}

static gboolean
is_still_set (const FnlCounter *counter, FnlTime time)
{
  return fnl_paged_array_search (&counter->values, time + 1) < counter->values.end;
}

static void
drop (FnlBuilder *self, FnlTime time)
{
  FnlSession *session = self->session;
  guint n_set = 0;
  guint n_held = 0;

  for (guint i = 0; i < session->n_counters; i++)
    n_set += is_still_set (&session->counters[i], time);

  for (guint i = 0; i < session->n_counters; i++)
    {
      FnlCounter *counter = &session->counters[i];

      fnl_counter_drop_before (counter, time);
      if (!is_still_set (counter, time)
          && (fnl_paged_array_length (&counter->values) == 0
              || ++n_held > MAX (n_set, MIN_HELD_COUNTERS)))
        fnl_counter_clear (counter);
    }
}

static void
vacate_counter (FnlBuilder *self, guint32 id)
{
  fnl_counter_clear (&self->session->counters[id]);
  fnl_counter_init (&self->session->counters[id], "", NULL, FNL_UNIT_NONE);
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  /* Keep a thread's CPU time counter for as long as the thread's track is in use. */
  for (FnlCounterId id = 0; id < self->session->n_counters; id++)
    if (fnl_usage_has (usage, FNL_ID_TRACK, self->session->counters[id].cpu_time_of))
      fnl_usage_add (usage, FNL_ID_COUNTER, id);

  fnl_usage_prune_map (usage, FNL_ID_COUNTER, &self->cpu_time_counters, 0);
  fnl_builder_vacate_unused (self, usage, FNL_ID_COUNTER, vacate_counter);
  for (guint i = 0; i < self->session->n_counters; i++)
    {
      fnl_builder_move_name (self, &self->session->counters[i].name);
      fnl_builder_move_name (self, &self->session->counters[i].group);
    }
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  for (guint i = 0; i < session->n_counters; i++)
    counts->counter_values += fnl_paged_array_length (&session->counters[i].values);
}

static guint64
count_counters (const FnlSession *session)
{
  return session->n_counters;
}

static const FnlIdType id_types[] = {
  {
      .kind = FNL_ID_COUNTER,
      .size_in_snapshot = sizeof (FnlCounter),
      .size_in_all = 3 * sizeof (FnlCounter) + 64,
      .count = count_counters,
  },
};

const FnlPart fnl_counters_part = {
  .copy = copy,
  .clear = clear,
  .add_size = add_size,
  .archive = archive,
  .id_types = id_types,
  .n_id_types = G_N_ELEMENTS (id_types),
  .add_counts = add_counts,
  .add_usage = add_usage,
  .clear_builder = clear_builder,
  .update = update,
  .drop = drop,
  .forget = forget,
};
