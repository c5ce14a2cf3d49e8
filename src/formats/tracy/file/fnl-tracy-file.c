/* The format of .tracy files: runs the steps of all FnlTracyFilePart modules over the content. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-tracy-file-private.h"

#define SIGNATURE "tracy"
#define PREAMBLE_SIZE 8
#define OLDEST_VERSION FNL_TRACY_VERSION (0, 8, 4)
#define FIRST_UNKNOWN_VERSION FNL_TRACY_VERSION (0, 15, 0)

/* Bytes of a text past this are skipped. The builder has a lower limit, and reports the cut. */
#define MAX_TEXT_LENGTH (2 << 20)

static const FnlTracyFilePart *const parts[] = {
  &fnl_tracy_header_part, &fnl_tracy_names_part,    &fnl_tracy_threads_part,
  &fnl_tracy_gpu_part,    &fnl_tracy_counters_part, &fnl_tracy_system_part,
};

void
fnl_tracy_file_read_length (FnlTracyFile *self, const guint8 *data)
{
  guint64 length = fnl_read_le (data, 8);

  self->size = MIN (length, MAX_TEXT_LENGTH);
  self->excess = length - self->size;
}

/* Concatenates the steps of all parts that apply to @version, and pairs each LIST with its END. */
static GArray *
list_steps (guint32 version)
{
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (FnlTracyStep));
  guint open_lists[FNL_TRACY_MAX_LIST_DEPTH];
  guint depth = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    for (const FnlTracyStep *step = parts[i]->steps; step->kind != FNL_TRACY_STEP_STOP; step++)
      {
        FnlTracyStep copy = *step;

        if (version < step->since || (step->before != 0 && version >= step->before))
          continue;

        if (step->kind == FNL_TRACY_STEP_LIST)
          {
            g_assert (depth < FNL_TRACY_MAX_LIST_DEPTH);
            open_lists[depth++] = steps->len;
          }
        else if (step->kind == FNL_TRACY_STEP_END)
          {
            g_assert (depth > 0);
            copy.partner = open_lists[--depth];
            g_array_index (steps, FnlTracyStep, copy.partner).partner = steps->len;
          }
        g_array_append_val (steps, copy);
      }

  return steps;
}

static void
read_preamble (FnlTracyFile *self, const guint8 *data)
{
  g_autofree char *version = g_strdup_printf ("%u.%u.%u", data[5], data[6], data[7]);

  self->version = FNL_TRACY_VERSION (data[5], data[6], data[7]);
  if (memcmp (data, SIGNATURE, strlen (SIGNATURE)) != 0)
    g_set_error_literal (&self->error, FNL_ERROR, FNL_ERROR_DAMAGED,
                         _ ("The file is compressed like a Tracy capture, but holds none."));
  else if (self->version < OLDEST_VERSION || self->version >= FIRST_UNKNOWN_VERSION)
    g_set_error (&self->error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
                 _ ("The capture was saved by Tracy %s. Fenceline reads those of 0.8.4 to 0.14."),
                 version);
  else
    {
      self->steps = list_steps (self->version);
      fnl_builder_set_detail (self->builder, NC_ ("detail", "Tracy version"), version);
    }
}

/* Returns FALSE if the step needs more input. */
static inline gboolean
run_step (FnlTracyFile *self, const guint8 **cursor, const guint8 *end)
{
  const FnlTracyStep *step = &g_array_index (self->steps, FnlTracyStep, self->step);
  gsize size = step->kind == FNL_TRACY_STEP_BYTES ? self->size : step->size;
  const guint8 *data = *cursor;

  if (size > (gsize) (end - data)
      || (step->kind == FNL_TRACY_STEP_TREE && !step->walk (self, cursor, end)))
    return FALSE;

  *cursor += size;
  if (step->read != NULL)
    step->read (self, data);

  if (step->kind == FNL_TRACY_STEP_BYTES)
    {
      self->n_to_skip = self->excess;
      self->size = self->excess = 0;
    }
  else if (step->kind == FNL_TRACY_STEP_LIST)
    {
      guint64 count = size > 0 ? fnl_read_le (data, 8) : self->count;

      self->clock = 0;
      if (count > 0)
        self->n_left[self->list_depth++] = count;
      else
        self->step = step->partner;
    }
  else if (step->kind == FNL_TRACY_STEP_END)
    {
      if (--self->n_left[self->list_depth - 1] > 0)
        self->step = step->partner;
      else
        self->list_depth--;
    }

  self->step++;
  return TRUE;
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  FnlTracyFile *self = user_data;
  const guint8 *cursor = data, *end = data + size;

  if (self->steps == NULL && self->error == NULL)
    {
      if (size < PREAMBLE_SIZE)
        return 0;

      read_preamble (self, data);
      cursor += PREAMBLE_SIZE;
    }
  if (self->error != NULL)
    return size;

  do
    {
      gsize n_skipped = MIN (self->n_to_skip, (gsize) (end - cursor));

      cursor += n_skipped;
      self->n_to_skip -= n_skipped;
      if (self->step == self->steps->len)
        {
          self->has_surplus |= cursor < end;
          return size;
        }
    }
  while (self->n_to_skip == 0 && run_step (self, &cursor, end));

  return cursor - data;
}

static gboolean
take_content (const guint8 *data, gsize size, gpointer user_data)
{
  FnlTracyFile *self = user_data;

  fnl_carry_feed (&self->carry, data, size);
  return self->error == NULL && !self->has_surplus;
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  FnlTracyFile *self = g_new0 (FnlTracyFile, 1);

  self->builder = builder;
  self->trace = fnl_tracy_trace_new (builder, FALSE);
  self->container = fnl_tracy_container_new (take_content, self);
  fnl_carry_init (&self->carry, consume, self);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    parts[i]->init (self);

  return self;
}

static void
destroy (gpointer reader)
{
  FnlTracyFile *self = reader;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    parts[i]->clear (self);
  g_clear_pointer (&self->steps, g_array_unref);
  g_clear_error (&self->error);
  fnl_carry_clear (&self->carry);
  fnl_tracy_container_free (self->container);
  fnl_tracy_trace_free (self->trace);
  g_free (self);
}

static gboolean
feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  FnlTracyFile *self = reader;

  fnl_tracy_container_feed (self->container, data, size);
  return fnl_reader_check (&self->error, error);
}

static void
flush (gpointer reader)
{
  fnl_tracy_trace_flush (((FnlTracyFile *) reader)->trace);
}

static gboolean
finish (gpointer reader, GError **error)
{
  FnlTracyFile *self = reader;
  g_autofree char *damage = NULL;
  char place[FNL_NUMBER_TEXT_SIZE];
  FnlTracyContainerState state;
  guint64 offset;
  const char *code = "truncated";

  fnl_tracy_container_flush (self->container);
  fnl_carry_flush (&self->carry);
  if (!fnl_reader_check (&self->error, error))
    return FALSE;

  state = fnl_tracy_container_get_state (self->container, &offset);
  if (self->has_surplus)
    {
      code = "bad-record";
      damage = fnl_phrase_new (
          N_ ("The capture goes on after its last section, so it is damaged or was misread."));
    }
  else if (state == FNL_TRACY_CONTAINER_DAMAGED)
    {
      code = "damaged-compression";
      damage = fnl_phrase_new (N_ ("The compressed data is damaged at byte %s."),
                               fnl_phrase_count (offset, place));
    }
  else if (state == FNL_TRACY_CONTAINER_CUT || self->steps == NULL || self->step < self->steps->len
           || self->n_to_skip > 0)
    damage = fnl_phrase_new (N_ ("The capture is cut off after byte %s, or is damaged before it."),
                             fnl_phrase_count (offset, place));

  if (self->steps == NULL)
    {
      fnl_phrase_set_error (error, FNL_ERROR, FNL_ERROR_DAMAGED, damage);
      return FALSE;
    }

  if (damage != NULL)
    fnl_builder_add_problem (self->builder, code, FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE, "%s",
                             damage);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i]->finish != NULL)
      parts[i]->finish (self);
  fnl_tracy_trace_finish (self->trace);

  return TRUE;
}

const FnlFormat fnl_tracy_format = {
  .id = "tracy",
  .title = N_ ("Tracy capture"),
  .suffixes = { "tracy" },
  .sniff = fnl_tracy_container_sniff,
  .create = create,
  .feed = feed,
  .finish = finish,
  .flush = flush,
  .destroy = destroy,
  .is_binary = TRUE,
  .wants_large_chunks = TRUE,
};
