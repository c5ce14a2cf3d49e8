#include "config.h"

#include "fnl-scope-list.h"

#include "build/fnl-span-matcher.h"

#define BATCH_LENGTH 256

struct _FnlScopeMark
{
  FnlTime time;
  guint32 name;        /* FnlNameId; for a span, an FnlTimerId after fnl_scope_list_prepare() */
  guint32 kind : 2;    /* FnlScopeKind */
  guint32 detail : 30; /* 1 + an index into the list's `details`, or 0 for none */
};

/* The arguments of an FnlScopeMark, and its end if it is a whole span. Few have either, so these
 * are stored separately to keep the marks small. */
typedef struct
{
  FnlArgs args;
  FnlTime end;
} Detail;

typedef struct
{
  FnlScopeList *list;
  FnlBuilder *builder;
  FnlTrackWriter *writer;

  FnlScopeEvent batch[BATCH_LENGTH];
  guint batch_length;

  FnlSpanMatcher matcher;
} Writing;

FnlScopeList *
fnl_scope_list_new (void)
{
  FnlScopeList *self = g_new0 (FnlScopeList, 1);

  fnl_paged_array_init (&self->details, sizeof (Detail));
  self->latest = FNL_TIME_NONE;

  return self;
}

static void
clear (FnlScopeList *self)
{
  g_clear_pointer (&self->marks, g_free);
  self->n_marks = self->max_marks = 0;
  fnl_paged_array_clear (&self->details);
  g_clear_pointer (&self->args, g_string_chunk_free);
}

void
fnl_scope_list_free (FnlScopeList *self)
{
  clear (self);
  g_free (self);
}

static guint32
add_detail (FnlScopeList *self, FnlArgs args, FnlTime end)
{
  if (self->args == NULL)
    self->args = g_string_chunk_new (1024);

  fnl_paged_array_push (&self->details, Detail, fnl_args_keep (args, self->args), end);

  return self->details.end;
}

static inline void
add_mark (FnlScopeList *self, FnlScopeMark mark)
{
  self->is_unsorted |= mark.time < self->latest;
  self->latest = mark.time;

  if (G_UNLIKELY (self->n_marks == self->max_marks))
    {
      self->max_marks = MAX (2 * self->max_marks, 8);
      self->marks = g_renew (FnlScopeMark, self->marks, self->max_marks);
    }

  self->marks[self->n_marks++] = mark;
}

void
fnl_scope_list_add (FnlScopeList *self,
                    FnlScopeKind kind,
                    FnlTime time,
                    FnlNameId name,
                    FnlArgs args)
{
  add_mark (self, (FnlScopeMark){ time, name, kind,
                                  args.size > 0 ? add_detail (self, args, FNL_TIME_NONE) : 0 });
}

void
fnl_scope_list_add_whole (FnlScopeList *self, FnlRange range, FnlNameId name, FnlArgs args)
{
  self->has_whole_spans = TRUE;
  add_mark (self, (FnlScopeMark){ range.start, name, FNL_SCOPE_WHOLE,
                                  add_detail (self, args, range.end) });
}

FnlNameId
fnl_scope_list_get_first_name (const FnlScopeList *self)
{
  FnlNameId name = FNL_NAME_EMPTY;

  for (gsize i = 0; i < self->n_marks && name == FNL_NAME_EMPTY; i++)
    name = self->marks[i].kind != FNL_SCOPE_END ? self->marks[i].name : FNL_NAME_EMPTY;

  return name;
}

void
fnl_scope_list_prepare (FnlScopeList *self, FnlNameTable *names, FnlTrackKind kind)
{
  for (gsize i = 0; i < self->n_marks; i++)
    {
      FnlScopeMark *mark = &self->marks[i];
      gboolean needs_timer = (mark->kind == FNL_SCOPE_BEGIN) | (mark->kind == FNL_SCOPE_WHOLE);
      guint32 other = mark->kind == FNL_SCOPE_END ? FNL_ID_NONE : mark->name;
      FnlTimerId timer = fnl_name_table_find_timer (names, mark->name, kind);

      /* Begins and ends come in an unpredictable order, so use & and not && to avoid a branch. */
      if (G_UNLIKELY (needs_timer & (timer == FNL_ID_NONE)))
        timer = fnl_name_table_make_timer (names, mark->name, kind);

      mark->name = needs_timer ? timer : other;
    }
}

static Detail
get_detail (const FnlScopeList *self, const FnlScopeMark *mark)
{
  if (mark->detail == 0)
    return (Detail){ FNL_NO_ARGS, FNL_TIME_NONE };

  return *fnl_paged_array_at (&self->details, Detail, mark->detail - 1);
}

static void
flush_batch (Writing *writing)
{
  fnl_track_writer_add_events (writing->writer, writing->batch, writing->batch_length);
  writing->batch_length = 0;
}

/* Passes a begin or an end on to the track writer, which pairs them on its own stack. */
static void
write_in_order (Writing *writing, const FnlScopeMark *mark)
{
  FnlArgs args = get_detail (writing->list, mark).args;

  if (args.size > 0 || writing->batch_length == BATCH_LENGTH)
    flush_batch (writing);

  if (args.size > 0 && mark->kind == FNL_SCOPE_BEGIN)
    {
      fnl_track_writer_begin (writing->writer, mark->time, mark->name, args);
      return;
    }

  if (args.size > 0 && fnl_track_writer_get_depth (writing->writer) > 0)
    fnl_track_writer_add_args (writing->writer, args);

  writing->batch[writing->batch_length++] = (FnlScopeEvent){ mark->time, mark->name };
}

static void
write_staged (Writing *writing, const FnlScopeMark *mark)
{
  Detail detail = get_detail (writing->list, mark);
  guint64 family = writing->list->family;

  if (mark->kind == FNL_SCOPE_WHOLE)
    fnl_track_writer_add_family_span (writing->writer, mark->time, detail.end, mark->name,
                                      detail.args, family);
  else if (mark->kind == FNL_SCOPE_BEGIN)
    fnl_span_matcher_begin (&writing->matcher, &(FnlOpenSpan){ writing->writer, mark->time,
                                                               mark->name, detail.args, family });
  else
    fnl_span_matcher_end (&writing->matcher, writing->builder,
                          (FnlMoment){ mark->time, fnl_track_writer_get_id (writing->writer) }, 0,
                          FNL_SPAN_UNNAMED, detail.args);
}

static int
compare_times (gconstpointer a_pointer, gconstpointer b_pointer, gpointer data)
{
  const FnlScopeMark *a = a_pointer;
  const FnlScopeMark *b = b_pointer;

  return FNL_COMPARE (a->time, b->time);
}

void
fnl_scope_list_write (FnlScopeList *self,
                      const FnlNameTable *names,
                      FnlBuilder *builder,
                      FnlTrackWriter *writer,
                      gboolean is_alone)
{
  Writing writing = { self, builder, writer };

  if (self->is_unsorted)
    g_qsort_with_data (self->marks, (int) self->n_marks, sizeof (FnlScopeMark), compare_times,
                       NULL);

  for (gsize i = 0; i < self->n_marks; i++)
    {
      const FnlScopeMark *mark = &self->marks[i];

      if (mark->kind == FNL_SCOPE_INSTANT)
        {
          FnlSlice text = fnl_name_table_get (names, mark->name);

          fnl_track_writer_add_instant (writer, mark->time, text.data, (gssize) text.length,
                                        get_detail (self, mark).args);
        }
      else if (is_alone && !self->has_whole_spans)
        write_in_order (&writing, mark);
      else
        write_staged (&writing, mark);
    }

  flush_batch (&writing);
  fnl_span_matcher_finish (&writing.matcher);
  clear (self);
}
