/* Tracy's items hold only pointers to names and source locations. This file queries the game for
 * the contents, and queues the events that need an answer until it arrives. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-stream-private.h"

/* The most unanswered queries in one queue. The game reads queries only between its own writes, so
 * they must fit well within the socket's buffer. */
#define MAX_OPEN_QUERIES 1000

/* Once the events that wait for answers take this many bytes, they are handled without names. */
#define MAX_WAITING_SIZE (128 << 20)

typedef struct
{
  FnlTracyEventFunc retry;
  FnlTracyEvent event; /* a copy, which owns `event.item.data` */
} Waiter;

typedef struct
{
  FnlTracyAnswer answer;
  FnlTracyQuery query;
  guint64 key;
  gboolean is_open;    /* the query was sent, and the game has not answered */
  gboolean is_settled; /* `answer` is final */
  GArray *waiters;     /* Waiter: the events to retry when the answer arrives; or NULL */
} Question;

/* A queue of queries. There are two: the game resolves addresses and other processes' threads
 * slowly, so those have their own queue and never hold up the queries for names. */
typedef struct
{
  GQueue unsent; /* Question */
  guint n_open;
} Line;

typedef struct _FnlTracyQueries
{
  GPtrArray *questions; /* Question */
  FnlIdMap indices[FNL_TRACY_N_QUERIES];
  Line lines[2];
  /* Question: the source location queries sent, oldest first. Their answers carry no key, and are
   * matched by order. */
  GQueue open_locations;
  gsize waiting_size;
  gboolean has_quit;
  gboolean is_finishing;

  /* The answer to an address query that is being received. Each item brings one function. */
  guint64 address;
  guint n_functions;
  const char *module;
  GArray *functions; /* FnlTracyFunction */
  GStringChunk *texts;
} Queries;

static Line *
get_line (Queries *queries, FnlTracyQuery query)
{
  return &queries
              ->lines[query == FNL_TRACY_QUERY_ADDRESS || query == FNL_TRACY_QUERY_FOREIGN_THREAD];
}

static Question *
find_question (Queries *queries, FnlTracyQuery query, guint64 key)
{
  return fnl_id_map_find_item (&queries->indices[query], key, queries->questions);
}

static Question *
ensure_question (Queries *queries, FnlTracyQuery query, guint64 key)
{
  Question *question = find_question (queries, query, key);

  if (question != NULL)
    return question;

  question = g_new0 (Question, 1);
  question->query = query;
  question->key = key;
  question->is_settled = key == 0 || queries->is_finishing;
  if (!question->is_settled && !queries->has_quit)
    g_queue_push_tail (&get_line (queries, query)->unsent, question);

  return fnl_id_map_add_item (&queries->indices[query], key, queries->questions, question);
}

static void
waiter_clear (gpointer data)
{
  g_free ((char *) ((Waiter *) data)->event.item.data.data);
}

static void
question_free (gpointer data)
{
  g_autofree Question *question = data;

  g_free (question->answer.text);
  g_free (question->answer.file);
  g_clear_pointer (&question->waiters, g_array_unref);
}

static void
settle (FnlTracyStream *self, Question *question)
{
  g_autoptr (GArray) waiters = g_steal_pointer (&question->waiters);

  question->is_settled = TRUE;
  for (guint i = 0; waiters != NULL && i < waiters->len; i++)
    {
      const Waiter *waiter = &g_array_index (waiters, Waiter, i);

      self->queries->waiting_size -= sizeof *waiter + waiter->event.item.data.length;
      waiter->retry (self, &waiter->event);
    }
}

static void
give_up (FnlTracyStream *self, Question *question)
{
  if (question->is_settled)
    return;

  fnl_builder_add_problem (self->builder, "unanswered-queries", FNL_PROBLEM_NOTE, 1,
                           FNL_MOMENT_NONE,
                           N_ ("The game did not tell a name that it was asked for."));
  settle (self, question);
}

void
fnl_tracy_ask (FnlTracyStream *self, FnlTracyQuery query, guint64 key)
{
  ensure_question (self->queries, query, key);
}

const FnlTracyAnswer *
fnl_tracy_await (FnlTracyStream *self,
                 FnlTracyQuery query,
                 guint64 key,
                 FnlTracyEventFunc retry,
                 const FnlTracyEvent *event)
{
  Question *question = ensure_question (self->queries, query, key);
  Waiter waiter;

  if (self->queries->waiting_size > MAX_WAITING_SIZE && question->waiters != NULL)
    give_up (self, question);
  if (question->is_settled)
    return &question->answer;

  if (question->waiters == NULL)
    {
      question->waiters = g_array_new (FALSE, FALSE, sizeof waiter);
      g_array_set_clear_func (question->waiters, waiter_clear);
    }

  waiter = (Waiter){ retry, *event };
  waiter.event.item.data.data = g_memdup2 (event->item.data.data, event->item.data.length);
  g_array_append_val (question->waiters, waiter);
  self->queries->waiting_size += sizeof waiter + event->item.data.length;

  return NULL;
}

static void
write_query (FnlTracyStream *self, FnlTracyQuery query, guint64 key)
{
  guint8 bytes[FNL_TRACY_QUERY_SIZE] = { fnl_tracy_query_get_number (query, self->protocol) };

  key = GUINT64_TO_LE (key);
  memcpy (bytes + 1, &key, sizeof key);
  g_byte_array_append (self->link.queries, bytes, sizeof bytes);
}

void
fnl_tracy_queries_send (FnlTracyStream *self)
{
  Queries *queries = self->queries;

  for (Line *line = queries->lines; line < queries->lines + G_N_ELEMENTS (queries->lines); line++)
    for (; line->unsent.length > 0 && line->n_open < MAX_OPEN_QUERIES; line->n_open++)
      {
        Question *question = g_queue_pop_head (&line->unsent);

        write_query (self, question->query, question->key);
        question->is_open = TRUE;
        if (question->query == FNL_TRACY_QUERY_LOCATION)
          g_queue_push_tail (&queries->open_locations, question);
      }
}

gboolean
fnl_tracy_queries_are_answered (const FnlTracyStream *self)
{
  const Line *lines = self->queries->lines;

  return lines[0].unsent.length + lines[0].n_open + lines[1].unsent.length + lines[1].n_open == 0;
}

gboolean
fnl_tracy_queries_have_names (const FnlTracyStream *self)
{
  const Line *names = get_line (self->queries, FNL_TRACY_QUERY_STRING);

  return names->unsent.length + names->n_open == 0;
}

void
fnl_tracy_queries_quit (FnlTracyStream *self)
{
  if (self->queries->has_quit)
    return;

  g_queue_clear (&self->queries->lines[0].unsent);
  g_queue_clear (&self->queries->lines[1].unsent);
  write_query (self, FNL_TRACY_QUERY_QUIT, 0);
  self->queries->has_quit = *self->link.has_ended = TRUE;
}

/* Notes that the game has answered @question, which may be NULL. Returns FALSE if the answer should
 * be ignored, because it was not asked for or was given up on. */
static gboolean
close_question (Queries *queries, Question *question)
{
  Line *line;

  if (question == NULL || !question->is_open)
    return FALSE;

  line = get_line (queries, question->query);
  line->n_open -= line->n_open > 0;
  question->is_open = FALSE;

  return !question->is_settled;
}

static void
read_name (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  Question *question = find_question (self->queries, item->type->variant, item->fields[0]);

  if (!close_question (self->queries, question))
    return;

  question->answer.text = g_strndup (item->data.data, item->data.length);
  settle (self, question);
}

/* Completes a source location once its name, function and file strings have arrived. @event is the
 * FNL_TRACY_SOURCE_LOCATION item, with the location's key stored in place of the colour. */
static void
resolve_location (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const guint64 *fields = event->item.fields;
  Question *question = find_question (self->queries, FNL_TRACY_QUERY_LOCATION, fields[4]);
  const char *texts[3];

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      const FnlTracyAnswer *answer =
          fnl_tracy_await (self, FNL_TRACY_QUERY_STRING, fields[i], resolve_location, event);

      if (answer == NULL)
        return;
      texts[i] = answer->text;
    }

  if (question->is_settled)
    return;

  question->answer = (FnlTracyAnswer){
    g_strdup (texts[0] != NULL && *texts[0] != '\0' ? texts[0] : texts[1]),
    g_strdup (texts[2]),
    fields[3],
  };
  settle (self, question);
}

static void
read_location (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Question *question = g_queue_pop_head (&self->queries->open_locations);
  FnlTracyEvent keyed = *event;

  if (!close_question (self->queries, question))
    return;

  for (guint i = 0; i < 3; i++)
    fnl_tracy_ask (self, FNL_TRACY_QUERY_STRING, event->item.fields[i]);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR, event->item.fields[4] != 0);
  keyed.item.fields[4] = question->key;
  resolve_location (self, &keyed);
}

static void
define_address_if_whole (FnlTracyStream *self)
{
  Queries *queries = self->queries;
  Question *question = find_question (queries, FNL_TRACY_QUERY_ADDRESS, queries->address);

  if (queries->functions->len != queries->n_functions || !close_question (queries, question))
    return;

  fnl_tracy_define_address (self->trace, queries->address, queries->module,
                            (const FnlTracyFunction *) queries->functions->data,
                            queries->n_functions);
  settle (self, question);
}

static void
read_address (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Queries *queries = self->queries;

  g_string_chunk_clear (queries->texts);
  g_array_set_size (queries->functions, 0);
  queries->address = event->item.fields[0];
  queries->n_functions = event->item.fields[1];
  queries->module =
      g_string_chunk_insert (queries->texts, fnl_tracy_prefix_take (&self->text)->str);
  define_address_if_whole (self);
}

static void
read_function (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Queries *queries = self->queries;
  FnlTracyFunction function = { .line = event->item.fields[0] };

  if (queries->functions->len >= queries->n_functions)
    return;

  function.function =
      g_string_chunk_insert (queries->texts, fnl_tracy_prefix_take (&self->text)->str);
  function.file =
      g_string_chunk_insert (queries->texts, fnl_tracy_prefix_take (&self->second_text)->str);
  g_array_append_val (queries->functions, function);
  define_address_if_whole (self);
}

/* Counts one address query as answered. A game that was built without call stacks replies to each
 * with FNL_TRACY_NO_ANSWER, which does not say which address it means. */
static void
read_no_answer (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Line *line = get_line (self->queries, FNL_TRACY_QUERY_ADDRESS);

  line->n_open -= line->n_open > 0;
}

/* Gives up on all unanswered queries. String queries go first, so that a source location that lacks
 * only some of its strings keeps the others. */
static void
finish (FnlTracyStream *self)
{
  GPtrArray *questions = self->queries->questions;

  self->queries->is_finishing = TRUE;
  for (guint i = 0; i < questions->len; i++)
    if (((Question *) questions->pdata[i])->query == FNL_TRACY_QUERY_STRING)
      give_up (self, questions->pdata[i]);
  for (guint i = 0; i < questions->len; i++)
    give_up (self, questions->pdata[i]);
}

static void
init (FnlTracyStream *self)
{
  Queries *queries = self->queries = g_new0 (Queries, 1);

  queries->questions = g_ptr_array_new_with_free_func (question_free);
  queries->functions = g_array_new (FALSE, FALSE, sizeof (FnlTracyFunction));
  queries->texts = g_string_chunk_new (1024);
}

static void
clear (FnlTracyStream *self)
{
  g_autofree Queries *queries = self->queries;

  g_ptr_array_unref (queries->questions);
  for (FnlTracyQuery query = 0; query < FNL_TRACY_N_QUERIES; query++)
    fnl_id_map_clear (&queries->indices[query]);
  g_queue_clear (&queries->lines[0].unsent);
  g_queue_clear (&queries->lines[1].unsent);
  g_queue_clear (&queries->open_locations);
  g_array_unref (queries->functions);
  g_string_chunk_free (queries->texts);
}

const FnlTracyStreamPart fnl_tracy_queries_part = {
  .handlers = {
    [FNL_TRACY_NAME] = read_name,
    [FNL_TRACY_SOURCE_LOCATION] = read_location,
    [FNL_TRACY_ADDRESS] = read_address,
    [FNL_TRACY_FUNCTION] = read_function,
    [FNL_TRACY_NO_ANSWER] = read_no_answer,
  },
  .init = init,
  .clear = clear,
  .finish = finish,
};
