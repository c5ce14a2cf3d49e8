#include "config.h"

#include "fnl-span-matcher.h"

#include <xxhash.h>

/* An open span is on a stack for its id and, if it has a name, on another for its id and name. They
 * are doubly linked, since a span that is popped from one may be in the middle of the other. */
typedef enum
{
  BY_ID,
  BY_NAME,
} Stack;

typedef struct _Node Node;

struct _Node
{
  FnlOpenSpan span;
  GList link; /* the node's link in the matcher's `open` queue */
  Node *older[2];
  Node *newer[2];
  guint8 args[];
};

static Stack
get_last_stack (guint32 name)
{
  return name != FNL_SPAN_UNNAMED ? BY_NAME : BY_ID;
}

static guint64
get_key (Stack stack, guint64 id, guint32 name)
{
  return stack == BY_NAME ? XXH3_64bits ((guint64[]){ id, name }, 2 * sizeof id) : id;
}

static gpointer
get_latest (const FnlSpanMatcher *self, Stack stack, guint64 key)
{
  guint64 address = fnl_id_map_lookup (&self->latest[stack], key);

  return address != FNL_ID_MAP_MISSING ? GSIZE_TO_POINTER (address) : NULL;
}

void
fnl_span_matcher_begin (FnlSpanMatcher *self, const FnlOpenSpan *span)
{
  Node *node = g_malloc (sizeof *node + span->args.size);

  *node = (Node){ *span, .link.data = node };
  if (span->args.size > 0)
    node->span.args.data = memcpy (node->args, span->args.data, span->args.size);
  g_queue_push_tail_link (&self->open, &node->link);

  for (Stack stack = BY_ID; stack <= get_last_stack (span->name); stack++)
    {
      guint64 key = get_key (stack, span->id, span->name);

      node->older[stack] = get_latest (self, stack, key);
      if (node->older[stack] != NULL)
        node->older[stack]->newer[stack] = node;
      fnl_id_map_insert (&self->latest[stack], key, GPOINTER_TO_SIZE (node));
    }
}

FnlOpenSpan *
fnl_span_matcher_find (const FnlSpanMatcher *self, guint64 id, guint32 name)
{
  return get_latest (self, get_last_stack (name), get_key (get_last_stack (name), id, name));
}

void
fnl_span_matcher_drop (FnlSpanMatcher *self, FnlOpenSpan *span)
{
  g_autofree Node *node = (Node *) span;

  g_queue_unlink (&self->open, &node->link);
  for (Stack stack = BY_ID; stack <= get_last_stack (span->name); stack++)
    {
      guint64 key = get_key (stack, span->id, span->name);
      Node *older = node->older[stack];

      if (older != NULL)
        older->newer[stack] = node->newer[stack];

      if (node->newer[stack] != NULL)
        node->newer[stack]->older[stack] = older;
      else if (older != NULL)
        fnl_id_map_insert (&self->latest[stack], key, GPOINTER_TO_SIZE (older));
      else
        fnl_id_map_remove (&self->latest[stack], key);
    }
}

void
fnl_span_matcher_close (FnlSpanMatcher *self, FnlOpenSpan *span, FnlTime end, FnlArgs args)
{
  g_autoptr (GByteArray) joined = args.size > 0 ? g_byte_array_new () : NULL;

  fnl_track_writer_add_family_span (span->track, span->start, end, span->timer,
                                    fnl_args_join (span->args, args, joined), span->family);
  fnl_span_matcher_drop (self, span);
}

void
fnl_span_matcher_end (FnlSpanMatcher *self,
                      FnlBuilder *builder,
                      FnlMoment end,
                      guint64 id,
                      guint32 name,
                      FnlArgs args)
{
  FnlOpenSpan *span = fnl_span_matcher_find (self, id, name);

  if (span != NULL)
    fnl_span_matcher_close (self, span, end.time, args);
  else
    fnl_builder_report_stray_end (builder, end);
}

/* Closes the innermost span first: of two with equal times, the one closed later is the parent. */
void
fnl_span_matcher_finish (FnlSpanMatcher *self)
{
  while (self->open.length > 0)
    fnl_span_matcher_close (self, g_queue_peek_tail (&self->open), FNL_TIME_NONE, FNL_NO_ARGS);
  fnl_span_matcher_clear (self);
}

void
fnl_span_matcher_clear (FnlSpanMatcher *self)
{
  while (self->open.length > 0)
    g_free (g_queue_pop_head_link (&self->open)->data);
  fnl_id_map_clear (&self->latest[BY_ID]);
  fnl_id_map_clear (&self->latest[BY_NAME]);
}

void
fnl_span_matcher_add_usage (const FnlSpanMatcher *self, FnlUsage *usage)
{
  for (const GList *link = self->open.head; link != NULL; link = link->next)
    {
      const FnlOpenSpan *span = link->data;

      fnl_usage_add (usage, FNL_ID_TRACK, fnl_track_writer_get_id (span->track));
      fnl_usage_add (usage, FNL_ID_TIMER, span->timer);
    }
}
