#include "config.h"

#include "fnl-async-spans.h"

#include "fnl-event-hash.h"

#define NO_MARK FNL_ID_MAP_MISSING

typedef struct
{
  FnlTime time;
  guint64 key; /* the category and the id */
  FnlEventTrack *track;
  FnlArgs args;
  FnlNameId name;
  char phase;

  /* Only for a begin. `outer` is the previous open begin with the same key, and `outer_namesake`
   * the previous one with the same key and name. */
  gboolean is_closed;
  guint64 outer;
  guint64 outer_namesake;
} Mark;

struct _FnlAsyncSpans
{
  FnlTrackSet *tracks;
  FnlPagedArray marks;
  GStringChunk *args;
  GByteArray *joined_args;
  FnlIdMap innermost; /* from a key, or a key with a name, to a begin */
};

FnlAsyncSpans *
fnl_async_spans_new (FnlTrackSet *tracks)
{
  FnlAsyncSpans *self = g_new0 (FnlAsyncSpans, 1);

  self->tracks = tracks;
  fnl_paged_array_init (&self->marks, sizeof (Mark));
  self->args = g_string_chunk_new (4096);
  self->joined_args = g_byte_array_new ();

  return self;
}

void
fnl_async_spans_free (FnlAsyncSpans *self)
{
  fnl_paged_array_clear (&self->marks);
  g_string_chunk_free (self->args);
  g_byte_array_unref (self->joined_args);
  fnl_id_map_clear (&self->innermost);
  g_free (self);
}

void
fnl_async_spans_add (FnlAsyncSpans *self, const FnlTraceEvent *event)
{
  FnlNameId category = fnl_name_table_add (self->tracks->names, event->category);
  FnlEventTrack *track =
      fnl_track_set_get_track (self->tracks, event->process, FNL_TRACK_ASYNC, category);
  gboolean is_old_kind = event->phase == 'S' || event->phase == 'F';

  track->name = category;
  fnl_paged_array_push (&self->marks, Mark, .time = event->time,
                        .key = fnl_hash_pair (event->id, (guint64) category << 1 | is_old_kind),
                        .track = track, .args = fnl_args_keep (event->args, self->args),
                        .name = event->name, .phase = event->phase);
}

static Mark *
get_mark (FnlAsyncSpans *self, guint64 index)
{
  return fnl_paged_array_edit (&self->marks, index);
}

static void
open_span (FnlAsyncSpans *self, guint64 index)
{
  Mark *begin = get_mark (self, index);
  guint64 named_key = fnl_hash_pair (begin->key, begin->name);

  begin->outer = fnl_id_map_lookup (&self->innermost, begin->key);
  begin->outer_namesake = fnl_id_map_lookup (&self->innermost, named_key);
  fnl_id_map_insert (&self->innermost, begin->key, index);
  fnl_id_map_insert (&self->innermost, named_key, index);
}

/* The latest open begin with the key of @end, and with its name if it has one. */
static guint64
find_begin (FnlAsyncSpans *self, const Mark *end)
{
  gboolean is_named = end->name != FNL_NAME_EMPTY;
  guint64 key = is_named ? fnl_hash_pair (end->key, end->name) : end->key;
  guint64 index = fnl_id_map_lookup (&self->innermost, key);

  while (index != NO_MARK && get_mark (self, index)->is_closed)
    index = is_named ? get_mark (self, index)->outer_namesake : get_mark (self, index)->outer;

  if (index != NO_MARK)
    fnl_id_map_insert (&self->innermost, key, index);
  else
    fnl_id_map_remove (&self->innermost, key);

  return index;
}

/* Writes the span that begins at the mark @index. It never ended if @end is NULL. */
static void
close_span (FnlAsyncSpans *self, guint64 index, const Mark *end)
{
  Mark *begin = get_mark (self, index);
  FnlArgs args =
      fnl_args_join (begin->args, end != NULL ? end->args : FNL_NO_ARGS, self->joined_args);

  begin->is_closed = TRUE;
  fnl_track_writer_add_family_span (
      fnl_track_set_open (self->tracks, begin->track), begin->time,
      end != NULL ? end->time : FNL_TIME_NONE,
      fnl_name_table_get_timer (self->tracks->names, begin->name, FNL_TRACK_ASYNC), args,
      begin->phase == 'S' ? index : begin->key);
}

static void
take_end (FnlAsyncSpans *self, const Mark *end)
{
  guint64 index = find_begin (self, end);

  if (index != NO_MARK)
    close_span (self, index, end);
  else
    fnl_builder_report_stray_end (self->tracks->builder, (FnlMoment){ end->time, FNL_ID_NONE });
}

static void
take_instant (FnlAsyncSpans *self, const Mark *mark)
{
  FnlSlice text = fnl_name_table_get (self->tracks->names, mark->name);

  fnl_track_writer_add_instant (fnl_track_set_open (self->tracks, mark->track), mark->time,
                                text.data, (gssize) text.length, mark->args);
}

static gboolean
is_begin (const Mark *mark)
{
  return mark->phase == 'b' || mark->phase == 'S';
}

void
fnl_async_spans_finish (FnlAsyncSpans *self)
{
  fnl_paged_array_sort (&self->marks);

  for (guint64 i = 0; i < self->marks.end; i++)
    {
      Mark mark = *get_mark (self, i);

      if (is_begin (&mark))
        open_span (self, i);
      else if (mark.phase == 'e' || mark.phase == 'F')
        take_end (self, &mark);
      else
        take_instant (self, &mark);
    }

  for (guint64 i = self->marks.end; i-- > 0;)
    if (is_begin (get_mark (self, i)) && !get_mark (self, i)->is_closed)
      close_span (self, i, NULL);

  fnl_paged_array_clear (&self->marks);
}
