#include "config.h"

#include "fnl-track-set.h"

#include <glib/gi18n-lib.h>

#include "fnl-event-hash.h"
#include "fnl-parallel.h"

/* The scope lists that go to one track writer. Beyond FNL_MAX_TRACKS, tracks share a writer. */
typedef struct
{
  GPtrArray *lists;
  gboolean has_whole_spans;
} Destination;

typedef struct
{
  FnlTrackSet *set;
  GArray *destinations; /* Destination, by track id */
} Writing;

FnlTrackSet *
fnl_track_set_new (FnlBuilder *builder)
{
  FnlTrackSet *self = g_new0 (FnlTrackSet, 1);

  self->builder = builder;
  self->names = fnl_name_table_new (builder);
  self->no_process = g_new0 (FnlProcess, 1);
  self->no_process->rank = -1;
  self->processes = g_ptr_array_new_with_free_func (g_free);
  self->tracks = g_ptr_array_new_with_free_func (g_free);
  self->lists = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_scope_list_free);

  return self;
}

void
fnl_track_set_free (FnlTrackSet *self)
{
  fnl_name_table_free (self->names);
  g_free (self->no_process);
  g_ptr_array_unref (self->processes);
  g_ptr_array_unref (self->tracks);
  g_ptr_array_unref (self->lists);
  fnl_id_map_clear (&self->process_indices);
  fnl_id_map_clear (&self->track_indices);
  g_free (self);
}

static FnlOwnerId
keep_id (FnlTrackSet *self, FnlOwnerId id)
{
  if (id.label.data != NULL)
    id.label = fnl_name_table_get (self->names, fnl_name_table_add (self->names, id.label));

  return id;
}

FnlProcess *
fnl_track_set_get_process (FnlTrackSet *self, FnlOwnerId pid)
{
  FnlProcess *process = fnl_id_map_find_item (&self->process_indices, pid.number, self->processes);

  if (process != NULL)
    return process;

  process = g_new0 (FnlProcess, 1);
  process->id = keep_id (self, pid);

  return fnl_id_map_add_item (&self->process_indices, pid.number, self->processes, process);
}

static FnlEventTrack *
add_track (FnlTrackSet *self, guint64 key, FnlProcess *process, FnlTrackKind kind)
{
  FnlEventTrack *track = g_new0 (FnlEventTrack, 1);

  track->process = process;
  track->kind = kind;

  return fnl_id_map_add_item (&self->track_indices, key, self->tracks, track);
}

FnlEventTrack *
fnl_track_set_find_thread (const FnlTrackSet *self, gint64 pid, gint64 tid)
{
  return fnl_id_map_find_item (&self->track_indices, fnl_hash_pair (pid, tid), self->tracks);
}

FnlEventTrack *
fnl_track_set_get_thread (FnlTrackSet *self, FnlOwnerId pid, FnlOwnerId tid)
{
  FnlEventTrack *track = fnl_track_set_find_thread (self, pid.number, tid.number);

  if (track != NULL)
    return track;

  track = add_track (self, fnl_hash_pair (pid.number, tid.number),
                     fnl_track_set_get_process (self, pid), FNL_TRACK_THREAD);
  track->id = keep_id (self, tid);
  track->scopes = fnl_track_set_add_list (self);
  track->scopes->track = track;

  return track;
}

FnlEventTrack *
fnl_track_set_get_track (FnlTrackSet *self, FnlProcess *process, FnlTrackKind kind, guint64 key)
{
  guint64 full_key = fnl_hash_pair (fnl_hash_pair (GPOINTER_TO_SIZE (process), kind), key);
  FnlEventTrack *track = fnl_id_map_find_item (&self->track_indices, full_key, self->tracks);

  return track != NULL ? track : add_track (self, full_key, process, kind);
}

FnlScopeList *
fnl_track_set_add_list (FnlTrackSet *self)
{
  FnlScopeList *list = fnl_scope_list_new ();

  g_ptr_array_add (self->lists, list);

  return list;
}

FnlTrackWriter *
fnl_track_set_open (FnlTrackSet *self, FnlEventTrack *track)
{
  if (G_UNLIKELY (track->writer == NULL))
    {
      track->writer = fnl_builder_add_track (self->builder, track->kind, "");

      /* Write the flag only if it is unset: once it is set, worker threads may be reading it. */
      if (!track->is_kind_known)
        track->is_kind_known = TRUE;
    }

  return track->writer;
}

static void
write_destination (gsize index, guint worker, gpointer data)
{
  const Writing *writing = data;
  Destination *destination = &g_array_index (writing->destinations, Destination, index);
  g_autoptr (GPtrArray) lists = g_steal_pointer (&destination->lists);

  for (guint i = 0; lists != NULL && i < lists->len; i++)
    {
      FnlScopeList *list = lists->pdata[i];
      gboolean is_first_lane = i == 0 && list->track->is_described && list == list->track->scopes;

      fnl_scope_list_write (list, writing->set->names, writing->set->builder, list->track->writer,
                            (lists->len == 1 || is_first_lane) && !destination->has_whole_spans);
    }
}

static void
write_lists (FnlTrackSet *self)
{
  g_autoptr (GArray) destinations = g_array_new (FALSE, TRUE, sizeof (Destination));

  FNL_PTR_ARRAY_FOREACH (FnlScopeList, list, self->lists)
    {
      Destination *destination;
      FnlTrackId id;

      if (list->n_marks == 0)
        continue;

      id = fnl_track_writer_get_id (fnl_track_set_open (self, list->track));
      g_array_set_size (destinations, MAX (destinations->len, id + 1));
      destination = &g_array_index (destinations, Destination, id);
      destination->has_whole_spans |= list->track->has_whole_spans;

      if (destination->lists == NULL)
        destination->lists = g_ptr_array_new ();

      g_ptr_array_add (destination->lists, list);
      fnl_scope_list_prepare (list, self->names, list->track->kind);
    }

  fnl_parallel_for (destinations->len, write_destination, &(Writing){ self, destinations });
}

/* Sorts numeric ids before text ids. */
static int
compare_ids (const FnlOwnerId *a, const FnlOwnerId *b)
{
  if (a->label.data != NULL || b->label.data != NULL)
    return g_strcmp0 (a->label.data, b->label.data);

  return FNL_COMPARE (a->number, b->number);
}

static int
compare_processes (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const FnlProcess *a = *(FnlProcess *const *) a_pointer;
  const FnlProcess *b = *(FnlProcess *const *) b_pointer;

  return FNL_COMPARE (a->sort_index, b->sort_index) ?: compare_ids (&a->id, &b->id);
}

/* Threads come before the other tracks of their process. */
static int
compare_tracks (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const FnlEventTrack *a = *(FnlEventTrack *const *) a_pointer;
  const FnlEventTrack *b = *(FnlEventTrack *const *) b_pointer;

  if ((a->scopes == NULL) != (b->scopes == NULL))
    return a->scopes == NULL ? 1 : -1;

  return FNL_COMPARE (a->sort_index, b->sort_index) ?: compare_ids (&a->id, &b->id);
}

static char *
dup_id_text (const FnlOwnerId *id)
{
  return id->label.length > 0 ? g_strdup (id->label.data)
                              : g_strdup_printf ("%" G_GINT64_FORMAT, id->number);
}

static char *
dup_process_title (const FnlTrackSet *self, const FnlProcess *process)
{
  g_autofree char *id = dup_id_text (&process->id);
  g_autofree char *fallback = process->id.label.length > 0
                                  ? g_strdup (id)
                                  : g_strdup_printf (NC_ ("placeholder", "Process %s"), id);
  const char *name = process->name != FNL_NAME_EMPTY
                         ? fnl_name_table_get (self->names, process->name).data
                         : fallback;

  if (process->labels == FNL_NAME_EMPTY)
    return g_strdup (name);

  return g_strdup_printf ("%s (%s)", name, fnl_name_table_get (self->names, process->labels).data);
}

/* Gives each process its title and sort position. The model tells groups of tracks apart only by
 * title, so processes of the same name get their pid appended. */
static void
describe_processes (FnlTrackSet *self)
{
  g_autoptr (GHashTable) titles = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) shared_titles = g_hash_table_new (NULL, NULL);

  g_ptr_array_sort (self->processes, compare_processes);

  for (guint i = 0; i < self->processes->len; i++)
    {
      FnlProcess *process = self->processes->pdata[i];
      g_autofree char *title = dup_process_title (self, process);

      process->rank = i;
      process->title = fnl_builder_intern (self->builder, title, -1);

      if (!g_hash_table_add (titles, (gpointer) process->title))
        g_hash_table_add (shared_titles, (gpointer) process->title);
    }

  FNL_PTR_ARRAY_FOREACH (FnlProcess, process, self->processes)
    {
      g_autofree char *id = dup_id_text (&process->id);
      g_autofree char *title = g_strjoin (" ", process->title, id, NULL);

      if (g_hash_table_contains (shared_titles, process->title))
        process->title = fnl_builder_intern (self->builder, title, -1);
    }
}

static char *
dup_track_name (const FnlTrackSet *self, const FnlEventTrack *track)
{
  g_autofree char *id = dup_id_text (&track->id);

  /* Trim the name, since PyTorch ends the names of its GPU streams with a space. */
  if (track->name != FNL_NAME_EMPTY)
    return g_strchomp (g_strdup (fnl_name_table_get (self->names, track->name).data));

  if (track->id.label.length > 0)
    return g_steal_pointer (&id);

  if (track->kind == FNL_TRACK_ASYNC)
    return g_strdup (NC_ ("placeholder", "Async"));

  return g_strdup_printf (track->kind == FNL_TRACK_GPU_QUEUE ? NC_ ("placeholder", "Queue %s")
                                                             : NC_ ("placeholder", "Thread %s"),
                          id);
}

static void
describe_tracks (FnlTrackSet *self)
{
  g_ptr_array_sort (self->tracks, compare_tracks);

  for (guint i = 0; i < self->tracks->len; i++)
    {
      const FnlEventTrack *track = self->tracks->pdata[i];
      gboolean has_number = track->kind == FNL_TRACK_THREAD && track->id.label.data == NULL;
      g_autofree char *name = NULL;

      if (track->writer == NULL || track->is_described)
        continue;

      name = dup_track_name (self, track);
      fnl_builder_set_track_info (self->builder, fnl_track_writer_get_id (track->writer),
                                  &(FnlTrackInfo){ name, track->process->title,
                                                   track->process->rank, i,
                                                   has_number ? track->id.number : 0 });
    }
}

void
fnl_track_set_finish (FnlTrackSet *self)
{
  write_lists (self);
  describe_processes (self);
  describe_tracks (self);
}
