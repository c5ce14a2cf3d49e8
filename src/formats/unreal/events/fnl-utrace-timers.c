#include "config.h"

#include "fnl-utrace-timers-private.h"

#define MAX_TABLE_LENGTH (1 << 18)

/* A game sends a set of arguments ("metadata") for each instance of a scope. To bound memory, a set
 * is freed if it goes unused while this many bytes of other sets arrive. */
#define METADATA_GENERATION_SIZE (32 << 20)
/* Replaces METADATA_GENERATION_SIZE while the flight recorder runs. */
#define SHORT_METADATA_GENERATION_SIZE FNL_UTRACE_PATIENCE
#define METADATA_OVERHEAD 64

/* A game describes each timer only once, so the flight recorder keeps up to this many timers that
 * have no spans left, in case they are used again. */
#define N_SPARE_SPECS 65536

typedef struct
{
  FnlTimerId timer;
  gboolean is_named;
  guint64 id;
  guint64 offset;
  FnlUtraceArgSpec *args; /* NULL if the timer has no arguments */
} TimerSpec;

typedef struct
{
  guint32 spec;
  guint32 size;
  int is_recent; /* atomic: added or used since age_metadata() last ran */
  guint8 values[];
} Metadata;

struct _FnlUtraceTimers
{
  FnlUtrace *reader;
  GArray *specs;
  FnlIdMap spec_indices;
  GArray *table;
  GHashTable *metadata;
  gsize generation_size;
  gsize generation_limit;
};

static TimerSpec *
find_spec (const FnlUtraceTimers *self, guint64 id)
{
  guint64 index = fnl_id_map_lookup (&self->spec_indices, id);

  return index != FNL_ID_MAP_MISSING ? &g_array_index (self->specs, TimerSpec, index) : NULL;
}

static Metadata *
find_metadata (const FnlUtraceTimers *self, guint64 id)
{
  return id <= G_MAXUINT32 ? g_hash_table_lookup (self->metadata, GUINT_TO_POINTER (id)) : NULL;
}

static void
name_spec (FnlUtraceTimers *self, TimerSpec *spec, const char *name, const char *file, guint32 line)
{
  fnl_builder_define_timer (self->reader->builder, spec->timer, name, file, line, 0);
  spec->is_named = TRUE;
}

const FnlTimerId *
fnl_utrace_timers_get_table (const FnlUtraceTimers *self, guint *length)
{
  *length = self->table->len;

  return (const FnlTimerId *) self->table->data;
}

FnlTimerId
fnl_utrace_timers_find (const FnlUtraceTimers *self, guint64 spec)
{
  const TimerSpec *found = find_spec (self, spec);

  return found != NULL ? found->timer : FNL_ID_NONE;
}

gboolean
fnl_utrace_timers_has_metadata (const FnlUtraceTimers *self, guint64 metadata)
{
  const Metadata *found = find_metadata (self, metadata);
  const TimerSpec *spec = found != NULL ? find_spec (self, found->spec) : NULL;

  return spec != NULL && spec->is_named;
}

guint64
fnl_utrace_timers_add_args (const FnlUtraceTimers *self, guint64 metadata, GByteArray *args)
{
  Metadata *found = find_metadata (self, metadata);
  g_autoptr (GArray) values = NULL;
  const TimerSpec *spec;

  if (found == NULL)
    return FNL_UTRACE_SPEC_UNKNOWN;

  g_atomic_int_set (&found->is_recent, TRUE);
  values = fnl_utrace_list_cbor_values (fnl_utrace_bytes (found->values, found->size));
  spec = find_spec (self, found->spec);
  fnl_utrace_add_values (spec != NULL ? spec->args : NULL, values, args);

  return found->spec;
}

FnlTimerId
fnl_utrace_timers_ensure (FnlUtraceTimers *self, guint64 spec, guint64 offset)
{
  FnlTimerId timer = fnl_utrace_timers_find (self, spec);

  if (timer != FNL_ID_NONE)
    return timer;

  timer = fnl_builder_reserve_timer (self->reader->builder, FNL_TRACK_THREAD);
  fnl_id_map_insert (&self->spec_indices, spec, self->specs->len);
  g_array_append_vals (self->specs, &(TimerSpec){ .timer = timer, .id = spec, .offset = offset },
                       1);

  if (spec == FNL_UTRACE_SPEC_COROUTINE || spec == FNL_UTRACE_SPEC_RESUMED)
    name_spec (self, find_spec (self, spec),
               spec == FNL_UTRACE_SPEC_COROUTINE ? "Coroutine" : "Resumed scope", NULL, 0);

  if (spec < MAX_TABLE_LENGTH)
    {
      while (self->table->len <= spec)
        g_array_append_vals (self->table, &(FnlTimerId){ FNL_ID_NONE }, 1);
      g_array_index (self->table, FnlTimerId, spec) = timer;
    }

  return timer;
}

static void
on_spec (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceTimers *self = data;
  guint64 id = (guint32) fnl_utrace_event_get_uint (event, "Id");
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);
  g_autofree char *file = fnl_utrace_event_dup_text (event, "File");
  TimerSpec *spec;

  fnl_utrace_timers_ensure (self, id, event->offset);
  spec = find_spec (self, id);

  if (spec->args == NULL && fnl_utrace_event_has (event, "FieldNames"))
    spec->args = fnl_utrace_arg_spec_new (event);

  name_spec (self, spec, name[0] == '\0' && spec->args != NULL ? spec->args->format : name,
             file[0] != '\0' ? file : NULL, fnl_utrace_event_get_uint (event, "Line"));
}

static void
on_metadata (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceTimers *self = data;
  FnlUtraceBytes values = fnl_utrace_event_get_bytes (event, "Metadata");
  gsize size = fnl_utrace_bytes_left (values);
  Metadata *metadata = g_malloc (sizeof *metadata + size);

  *metadata = (Metadata){ fnl_utrace_event_get_uint (event, "SpecId"), size, TRUE };
  if (size > 0)
    memcpy (metadata->values, values.at, size);

  g_hash_table_insert (self->metadata,
                       GUINT_TO_POINTER ((guint32) fnl_utrace_event_get_uint (event, "Id")),
                       metadata);
  self->generation_size += METADATA_OVERHEAD + size;
}

static gboolean
age_metadata (gpointer key, gpointer value, gpointer data)
{
  return !g_atomic_int_exchange (&((Metadata *) value)->is_recent, FALSE);
}

static void
name_the_unnamed (FnlUtraceTimers *self)
{
  FNL_ARRAY_FOREACH (TimerSpec, spec, self->specs)
    {
      g_autofree char *name = NULL;

      if (spec->is_named)
        continue;

      name = spec->id == FNL_UTRACE_SPEC_UNKNOWN
                 ? g_strdup ("Unknown timer")
                 : g_strdup_printf ("Unknown timer %" G_GUINT64_FORMAT, spec->id);
      name_spec (self, spec, name, NULL, 0);
      fnl_utrace_report (self->reader, FNL_UTRACE_UNNAMED_TIMER, spec->offset);
    }
}

static void
end_round (gpointer data)
{
  FnlUtraceTimers *self = data;

  if (self->generation_size > self->generation_limit)
    {
      g_hash_table_foreach_remove (self->metadata, age_metadata, NULL);
      self->generation_size = 0;
    }

  if (self->reader->is_finishing)
    name_the_unnamed (self);
}

static void
clear_spec (gpointer data)
{
  g_clear_pointer (&((TimerSpec *) data)->args, fnl_utrace_arg_spec_free);
}

static void
forget (gpointer data, FnlUsage *usage)
{
  FnlUtraceTimers *self = data;
  g_auto (FnlIdMap) timers = { 0 };

  self->generation_limit = SHORT_METADATA_GENERATION_SIZE;

  FNL_ARRAY_FOREACH (const TimerSpec, spec, self->specs)
    fnl_id_map_insert (&timers, spec->id, spec->timer);
  fnl_usage_prune_map (usage, FNL_ID_TIMER, &timers, N_SPARE_SPECS);

  for (guint i = self->specs->len; i-- > 0;)
    {
      guint64 id = g_array_index (self->specs, TimerSpec, i).id;

      if (fnl_id_map_lookup (&timers, id) != FNL_ID_MAP_MISSING)
        continue;

      if (id < self->table->len)
        g_array_index (self->table, FnlTimerId, id) = FNL_ID_NONE;
      fnl_id_map_remove (&self->spec_indices, id);
      g_array_remove_index_fast (self->specs, i);
      if (i < self->specs->len)
        fnl_id_map_insert (&self->spec_indices, g_array_index (self->specs, TimerSpec, i).id, i);
    }
}

static void
init (gpointer data)
{
  FnlUtraceTimers *self = data;

  self->reader->timers = self;
  self->generation_limit = METADATA_GENERATION_SIZE;
  self->specs = g_array_new (FALSE, FALSE, sizeof (TimerSpec));
  g_array_set_clear_func (self->specs, clear_spec);
  self->table = g_array_new (FALSE, FALSE, sizeof (FnlTimerId));
  self->metadata = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

static void
clear (gpointer data)
{
  FnlUtraceTimers *self = data;

  g_array_unref (self->specs);
  fnl_id_map_clear (&self->spec_indices);
  g_array_unref (self->table);
  g_hash_table_unref (self->metadata);
}

static const FnlUtraceHandler handlers[] = {
  { "CpuProfiler.EventSpec", on_spec },
  { "CpuProfiler.MetadataSpec", on_spec },
  { "CpuProfiler.Metadata", on_metadata },
  { NULL },
};

const FnlUtracePart fnl_utrace_timers_part = { handlers, sizeof (FnlUtraceTimers),
                                               init,     end_round,
                                               clear,    forget };
