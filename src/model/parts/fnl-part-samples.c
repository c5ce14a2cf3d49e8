/* The stack samples of a session. Equal locations and equal stacks are kept once. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-part.h"

/* An entry of the builder's hash tables of locations and of functions. Its FnlLocation comes first,
 * and is the key. */
typedef struct
{
  FnlLocation location;
  FnlLocationId id;
} KnownLocation;

static guint
hash_function (gconstpointer key)
{
  const FnlLocation *location = key;

  return g_direct_hash (location->name) * 31 + g_direct_hash (location->module);
}

static gboolean
is_same_function (gconstpointer a, gconstpointer b)
{
  const FnlLocation *left = a, *right = b;

  return left->name == right->name && left->module == right->module;
}

static guint
hash_location (gconstpointer key)
{
  const FnlLocation *location = key;

  return (hash_function (key) * 31 + g_direct_hash (location->file)) * 31 + location->line;
}

static gboolean
is_same_location (gconstpointer a, gconstpointer b)
{
  const FnlLocation *left = a, *right = b;

  return is_same_function (a, b) && left->file == right->file && left->line == right->line
         && left->flags == right->flags;
}

static void
index_location (FnlBuilder *self, const FnlLocation *location, FnlLocationId id)
{
  KnownLocation *known = g_memdup2 (&(KnownLocation){ *location, id }, sizeof *known);

  g_hash_table_add (self->locations, known);
  if (location->function == id)
    g_hash_table_add (self->functions, known);
}

static const char *
get_function_name (const FnlCodeLocation *code)
{
  if ((code->flags & FNL_CODE_KERNEL) != 0)
    return NC_ ("placeholder", "[kernel]");
  if ((code->flags & FNL_CODE_CUT) != 0)
    return NC_ ("placeholder", "[cut stack]");

  return code->function != NULL && *code->function != '\0' ? code->function
                                                           : NC_ ("placeholder", "[unknown code]");
}

FnlLocationId
fnl_builder_intern_location (FnlBuilder *self, const FnlCodeLocation *location)
{
  FnlPagedArray *locations = &self->session->samples.locations;
  FnlLocation kept = {
    .name = fnl_builder_intern (self, get_function_name (location), -1),
    .module = fnl_builder_intern_optional (self, location->module),
    .file = fnl_builder_intern_optional (self, location->file),
    .line = location->line,
    /* _start is linked into every program, but is the C library's code and not the game's. */
    .flags =
        location->flags | (g_strcmp0 (location->function, "_start") == 0 ? FNL_CODE_SYSTEM : 0),
  };
  const KnownLocation *known = g_hash_table_lookup (self->locations, &kept);
  FnlLocationId id;

  if (known != NULL)
    return known->id;

  id = fnl_builder_take_id (self, FNL_ID_LOCATION, locations);
  known = g_hash_table_lookup (self->functions, &kept);
  kept.function = known != NULL ? known->id : id;
  kept.name_hash = g_str_hash (kept.name);
  *(FnlLocation *) fnl_paged_array_edit (locations, id) = kept;
  index_location (self, &kept, id);

  return id;
}

static guint64
get_stack_key (FnlStackId caller, FnlLocationId location)
{
  return (guint64) caller << 32 | location;
}

FnlStackId
fnl_builder_intern_stack (FnlBuilder *self, FnlStackId caller, FnlLocationId location)
{
  FnlSamples *samples = &self->session->samples;
  guint64 id = fnl_id_map_lookup (&self->stacks, get_stack_key (caller, location));
  guint32 depth;

  if (id != FNL_ID_MAP_MISSING)
    return id;

  depth = caller != FNL_ID_NONE ? fnl_samples_get_stack (samples, caller)->depth + 1 : 1;
  if (depth > FNL_MAX_DEPTH)
    {
      fnl_builder_add_problem (
          self, "stacks-too-deep", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
          N_ ("A sampled stack has more than %d frames; the inner ones are left out."),
          FNL_MAX_DEPTH);
      return caller;
    }

  id = fnl_builder_take_id (self, FNL_ID_STACK, &samples->stacks);
  *(FnlStack *) fnl_paged_array_edit (&samples->stacks, id) = (FnlStack){ caller, location, depth };
  fnl_id_map_insert (&self->stacks, get_stack_key (caller, location), id);

  return id;
}

static FnlThreadSamples *
ensure_thread (FnlBuilder *self, FnlTrackId track)
{
  FnlSamples *samples = &self->session->samples;

  g_assert (track < self->tracks->len);

  for (; samples->n_threads <= track; samples->n_threads++)
    {
      FnlThreadSamples *thread;

      samples->threads = fnl_grow_array (samples->threads, samples->n_threads, sizeof *thread);
      thread = &samples->threads[samples->n_threads];
      fnl_paged_array_init_packed (&thread->samples, &fnl_sample_packing);
      fnl_paged_array_init_packed (&thread->waits, &fnl_sampled_wait_packing);
    }

  return &samples->threads[track];
}

/* Replaces an empty stack by a single unknown frame, so that analyses need no special case. */
static FnlStackId
ensure_frame (FnlBuilder *self, FnlStackId stack)
{
  static const FnlCodeLocation unknown = { .flags = FNL_CODE_UNKNOWN };

  return stack != FNL_ID_NONE
             ? stack
             : fnl_builder_intern_stack (self, stack, fnl_builder_intern_location (self, &unknown));
}

void
fnl_builder_add_sample (FnlBuilder *self, FnlMoment moment, FnlTime weight, FnlStackId stack)
{
  /* Ranges are half open, so extend the trace to 1 ns after the sample, or the last sample would
   * lie outside it. */
  if (fnl_builder_accept_time (self, moment.time)
      && fnl_builder_accept_time (self, moment.time + 1))
    fnl_paged_array_push (&ensure_thread (self, moment.track)->samples, FnlSample, moment.time,
                          CLAMP (weight, 0, G_MAXUINT32), ensure_frame (self, stack));
}

/* A wait's start does not extend the trace backwards, because a live stream repeats waits that
 * began long ago. */
void
fnl_builder_add_sampled_wait (FnlBuilder *self, FnlTrackId track, const FnlSampledWait *wait)
{
  FnlPagedArray *waits = &ensure_thread (self, track)->waits;
  gboolean is_open = wait->end == FNL_TIME_NONE;
  FnlRange last = fnl_paged_array_length (waits) > 0
                      ? fnl_paged_array_get_range (waits, waits->end - 1)
                      : (FnlRange){ 0, 0 };
  FnlSampledWait *added = NULL;

  if ((!fnl_time_is_valid (wait->start) && !fnl_builder_accept_time (self, wait->start))
      || (!is_open && (wait->end < wait->start || !fnl_builder_accept_time (self, wait->end))))
    return;

  /* This wait updates or ends the thread's open wait. Their starts may differ, since a flight
   * recorder may have clipped the open one. */
  if (last.end == FNL_TIME_NONE && (is_open || wait->end >= last.start))
    added = fnl_paged_array_edit (waits, waits->end - 1);

  if (added == NULL || wait->start > added->start)
    {
      if (added != NULL)
        added->end = wait->start;
      added = fnl_paged_array_append (waits);
      added->start = wait->start;
    }

  added->end = wait->end;
  added->stack = ensure_frame (self, wait->stack);
  added->holder = wait->holder;
  added->is_guess = wait->is_guess;
}

#define FOR_THREADS(thread, session)                                                               \
  for (FnlThreadSamples *thread = (session)->samples.threads;                                      \
       thread != NULL && thread < (session)->samples.threads + (session)->samples.n_threads;       \
       thread++)

static void
copy (FnlSession *copy, const FnlSession *source)
{
  copy->samples.threads = g_new (FnlThreadSamples, source->samples.n_threads);
  for (guint i = 0; i < source->samples.n_threads; i++)
    {
      const FnlThreadSamples *thread = &source->samples.threads[i];

      fnl_paged_array_init_copy (&copy->samples.threads[i].samples, &thread->samples);
      fnl_paged_array_init_copy (&copy->samples.threads[i].waits, &thread->waits);
    }
}

static void
clear (FnlSession *session)
{
  FOR_THREADS (thread, session)
    {
      fnl_paged_array_clear (&thread->samples);
      fnl_paged_array_clear (&thread->waits);
    }
  g_free (session->samples.threads);
}

static void
add_size (const FnlSession *session, gsize *size)
{
  FOR_THREADS (thread, session)
    *size += fnl_paged_array_get_memory_size (&thread->samples)
             + fnl_paged_array_get_memory_size (&thread->waits);
}

static void
archive (FnlArchive *archive, FnlSession *session)
{
  FNL_ARCHIVE_LENGTH (archive, session->samples.threads, session->samples.n_threads);
  FOR_THREADS (thread, session)
    {
      fnl_archive_packed_array (archive, &thread->samples, &fnl_sample_packing);
      fnl_archive_packed_array (archive, &thread->waits, &fnl_sampled_wait_packing);
    }
}

static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  for (FnlTrackId track = 0; track < session->samples.n_threads; track++)
    {
      const FnlThreadSamples *thread = &session->samples.threads[track];

      FNL_FOR_RANGE (FnlSample, sample, &thread->samples, range)
        {
          fnl_usage_add (usage, FNL_ID_TRACK, track);
          fnl_usage_add (usage, FNL_ID_STACK, sample->stack);
        }
      FNL_FOR_WAITS (wait, thread, range)
        {
          fnl_usage_add (usage, FNL_ID_TRACK, track);
          fnl_usage_add (usage, FNL_ID_TRACK, wait->holder);
          fnl_usage_add (usage, FNL_ID_STACK, wait->stack);
        }
    }
}

static void
init_builder (FnlBuilder *self)
{
  self->locations = g_hash_table_new_full (hash_location, is_same_location, g_free, NULL);
  self->functions = g_hash_table_new (hash_function, is_same_function);
}

static void
clear_builder (FnlBuilder *self)
{
  g_hash_table_unref (self->functions);
  g_hash_table_unref (self->locations);
  fnl_id_map_clear (&self->stacks);
}

static void
update (FnlBuilder *self)
{
  FOR_THREADS (thread, self->session)
    {
      fnl_paged_array_sort (&thread->samples);
      fnl_paged_array_sort (&thread->waits);
    }
}

static void
drop (FnlBuilder *self, FnlTime time)
{
  FOR_THREADS (thread, self->session)
    {
      fnl_drop_moments_before (&thread->samples, time);
      fnl_drop_intervals_before (&thread->waits, time);
    }
}

static void
vacate_location (FnlBuilder *self, guint32 id)
{
  *(FnlLocation *) fnl_paged_array_edit (&self->session->samples.locations, id) =
      (FnlLocation){ .name = "", .flags = FNL_CODE_UNKNOWN, .function = id };
}

static void
vacate_stack (FnlBuilder *self, guint32 id)
{
  *(FnlStack *) fnl_paged_array_edit (&self->session->samples.stacks, id) =
      (FnlStack){ .caller = FNL_ID_NONE, .depth = 1 };
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  FnlPagedArray *locations = &self->session->samples.locations;

  fnl_usage_prune_map (usage, FNL_ID_STACK, &self->stacks, 0);
  fnl_builder_vacate_unused (self, usage, FNL_ID_STACK, vacate_stack);
  fnl_builder_vacate_unused (self, usage, FNL_ID_LOCATION, vacate_location);

  /* Rebuild the hash tables, whose keys are addresses of interned names that are about to move. */
  g_hash_table_remove_all (self->functions);
  g_hash_table_remove_all (self->locations);
  for (FnlLocationId id = 0; id < locations->end; id++)
    if (fnl_usage_has (usage, FNL_ID_LOCATION, id))
      {
        FnlLocation *location = fnl_paged_array_edit (locations, id);

        fnl_builder_move_name (self, &location->name);
        fnl_builder_move_name (self, &location->module);
        fnl_builder_move_name (self, &location->file);
        index_location (self, location, id);
      }
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  counts->stack_samples = fnl_samples_count (&session->samples);
}

static gboolean
fills_tracks (const FnlSession *session)
{
  return fnl_samples_has_any (&session->samples);
}

static guint64
count_locations (const FnlSession *session)
{
  return session->samples.locations.end;
}

static guint64
count_stacks (const FnlSession *session)
{
  return session->samples.stacks.end;
}

static guint32
follow_location (FnlUsage *usage, const FnlSession *session, guint32 id)
{
  return fnl_samples_get_location (&session->samples, id)->function;
}

static guint32
follow_stack (FnlUsage *usage, const FnlSession *session, guint32 id)
{
  const FnlStack *stack = fnl_samples_get_stack (&session->samples, id);

  fnl_usage_add (usage, FNL_ID_LOCATION, stack->location);
  return stack->caller;
}

static const FnlIdType id_types[] = {
  {
      .kind = FNL_ID_LOCATION,
      .size_in_snapshot = sizeof (FnlLocation),
      .size_in_all = 3 * sizeof (FnlLocation) + 128,
      .count = count_locations,
      .follow = follow_location,
  },
  {
      .kind = FNL_ID_STACK,
      .size_in_snapshot = sizeof (FnlStack),
      .size_in_all = 2 * sizeof (FnlStack) + 96,
      .count = count_stacks,
      .follow = follow_stack,
  },
};

static const FnlPartArray arrays[] = {
  FNL_ARRAY (samples.locations,
             LIST,
             FnlLocation,
             name,
             module,
             file,
             line,
             flags,
             function,
             name_hash),
  FNL_ARRAY (samples.stacks, LIST, FnlStack, caller, location, depth),
};

const FnlPart fnl_samples_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .copy = copy,
  .clear = clear,
  .add_size = add_size,
  .archive = archive,
  .id_types = id_types,
  .n_id_types = G_N_ELEMENTS (id_types),
  .add_counts = add_counts,
  .fills_tracks = fills_tracks,
  .add_usage = add_usage,
  .init_builder = init_builder,
  .clear_builder = clear_builder,
  .update = update,
  .drop = drop,
  .forget = forget,
};
