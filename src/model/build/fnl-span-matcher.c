#include "config.h"

#include "fnl-span-matcher.h"

#include <xxhash.h>

/* An open span is on the stack of its id and, if it has a name, on that of its id and name. The
 * stacks are doubly linked, since an end that is found on one may be in the middle of the other. */
typedef enum
{
  BY_ID,
  BY_NAME,
} Stack;

typedef struct _OpenSpan OpenSpan;

struct _OpenSpan
{
  GList link; /* in `open` */
  guint64 keys[2];
  OpenSpan *older[2];
  OpenSpan *newer[2];
  Stack last_stack;
};

void
fnl_span_matcher_clear (FnlSpanMatcher *self, GDestroyNotify free_func)
{
  GList *link;

  while ((link = g_queue_pop_head_link (&self->open)) != NULL)
    {
      if (free_func != NULL)
        free_func (link->data);
      g_free (link);
    }
  fnl_id_map_clear (&self->latest[BY_ID]);
  fnl_id_map_clear (&self->latest[BY_NAME]);
}

static guint64
get_key (guint64 id, guint32 name)
{
  return name != FNL_SPAN_UNNAMED ? XXH3_64bits ((guint64[]){ id, name }, 2 * sizeof id) : id;
}

static OpenSpan *
get_latest (const FnlSpanMatcher *self, Stack stack, guint64 key)
{
  guint64 address = fnl_id_map_lookup (&self->latest[stack], key);

  return address != FNL_ID_MAP_MISSING ? GSIZE_TO_POINTER (address) : NULL;
}

void
fnl_span_matcher_begin (FnlSpanMatcher *self, guint64 id, guint32 name, gpointer record)
{
  OpenSpan *span = g_new (OpenSpan, 1);

  *span = (OpenSpan){ .link.data = record,
                      .keys = { id, get_key (id, name) },
                      .last_stack = name != FNL_SPAN_UNNAMED ? BY_NAME : BY_ID };
  g_queue_push_tail_link (&self->open, &span->link);

  for (Stack stack = BY_ID; stack <= span->last_stack; stack++)
    {
      span->older[stack] = get_latest (self, stack, span->keys[stack]);
      if (span->older[stack] != NULL)
        span->older[stack]->newer[stack] = span;
      fnl_id_map_insert (&self->latest[stack], span->keys[stack], GPOINTER_TO_SIZE (span));
    }
}

gpointer
fnl_span_matcher_end (FnlSpanMatcher *self, guint64 id, guint32 name)
{
  g_autofree OpenSpan *span =
      get_latest (self, name != FNL_SPAN_UNNAMED ? BY_NAME : BY_ID, get_key (id, name));

  if (span == NULL)
    return NULL;

  g_queue_unlink (&self->open, &span->link);
  for (Stack stack = BY_ID; stack <= span->last_stack; stack++)
    {
      OpenSpan *older = span->older[stack];

      if (older != NULL)
        older->newer[stack] = span->newer[stack];

      if (span->newer[stack] != NULL)
        span->newer[stack]->older[stack] = older;
      else if (older != NULL)
        fnl_id_map_insert (&self->latest[stack], span->keys[stack], GPOINTER_TO_SIZE (older));
      else
        fnl_id_map_remove (&self->latest[stack], span->keys[stack]);
    }

  return span->link.data;
}

gboolean
fnl_span_matcher_is_open (const FnlSpanMatcher *self, guint64 id)
{
  return get_latest (self, BY_ID, id) != NULL;
}
