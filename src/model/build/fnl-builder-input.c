#include "config.h"

/* What every part does with its input: checks it against the limits, copies it, and counts
 * problems. */

#include <glib/gi18n-lib.h>
#include <xxhash.h>

#include "fnl-builder-private.h"

/* A recording can name its own problems, so their kinds need a limit too. */
#define MAX_PROBLEM_KINDS 256

/* A live game can make up names for ever, so only this many bad ones are remembered. */
#define MAX_BAD_NAMES 16384

static void
problem_clear (gpointer data)
{
  FnlProblem *problem = data;

  g_free ((char *) problem->code);
  g_free ((char *) problem->phrase);
}

void
fnl_builder_init_problems (FnlBuilder *self)
{
  g_mutex_init (&self->problems_mutex);
  self->problems = g_array_new (FALSE, TRUE, sizeof (FnlCountedProblem));
  g_array_set_clear_func (self->problems, problem_clear);
}

static FnlCountedProblem *
find_problem (FnlBuilder *self, const char *code)
{
  for (guint i = 0; i < self->problems->len; i++)
    if (g_str_equal (g_array_index (self->problems, FnlCountedProblem, i).problem.code, code))
      return &g_array_index (self->problems, FnlCountedProblem, i);

  if (self->problems->len >= MAX_PROBLEM_KINDS && !g_str_equal (code, "other"))
    return find_problem (self, "other");

  g_array_append_vals (self->problems, &(FnlCountedProblem){ .problem.code = g_strdup (code) }, 1);

  return &g_array_index (self->problems, FnlCountedProblem, self->problems->len - 1);
}

/* Tracks are filled in parallel, so "first" goes by the moment and not by who came first. */
static gboolean
is_earlier (FnlMoment a, FnlMoment b)
{
  return a.time != FNL_TIME_NONE && (a.time < b.time || (a.time == b.time && a.track < b.track));
}

void
fnl_builder_add_problem (FnlBuilder *self,
                         const char *code,
                         FnlProblemSeverity severity,
                         guint64 count,
                         FnlMoment moment,
                         const char *format,
                         ...)
{
  FnlCountedProblem *counted;
  FnlProblem *problem;

  if (count == 0)
    return;

  g_mutex_lock (&self->problems_mutex);
  counted = find_problem (self, code);
  counted->latest = FNL_TIME_NONE;
  problem = &counted->problem;
  problem->severity = MAX (problem->severity, severity);
  if (!g_uint64_checked_add (&problem->count, problem->count, count))
    problem->count = G_MAXUINT64;

  if (problem->phrase == NULL || is_earlier (moment, problem->moment))
    {
      va_list arguments;

      g_free ((char *) problem->phrase);
      va_start (arguments, format);
      problem->phrase = fnl_phrase_new_valist (format, arguments);
      va_end (arguments);
      problem->moment = moment;
    }
  g_mutex_unlock (&self->problems_mutex);
}

static int
compare_problems (gconstpointer a, gconstpointer b)
{
  const FnlProblem *left = a;
  const FnlProblem *right = b;

  return left->severity != right->severity ? (int) right->severity - (int) left->severity
                                           : strcmp (left->code, right->code);
}

/* A problem goes with the time that held its last case. One that has no time stays. */
static void
drop_problems (FnlBuilder *self)
{
  FnlTime now = fnl_builder_get_extent (self).end;

  for (guint i = self->problems->len; i-- > 0;)
    {
      FnlCountedProblem *counted = &g_array_index (self->problems, FnlCountedProblem, i);
      FnlMoment *first = &counted->problem.moment;

      if (counted->latest == FNL_TIME_NONE)
        counted->latest = now;
      if (first->time == FNL_TIME_NONE || first->time >= self->horizon)
        continue;

      first->time = self->horizon;
      if (counted->latest < self->horizon)
        g_array_remove_index (self->problems, i);
    }
}

void
fnl_builder_update_problems (FnlBuilder *self)
{
  FnlSession *session = self->session;

  g_mutex_lock (&self->problems_mutex);
  drop_problems (self);
  g_array_sort (self->problems, compare_problems);
  fnl_paged_array_clear (&session->problems);
  for (guint i = 0; i < self->problems->len; i++)
    {
      FnlProblem *problem = fnl_paged_array_append (&session->problems);
      g_autofree char *message = NULL;

      *problem = g_array_index (self->problems, FnlCountedProblem, i).problem;
      problem->code = fnl_interner_add (session->names, problem->code, strlen (problem->code));
      problem->phrase =
          fnl_interner_add (session->names, problem->phrase, strlen (problem->phrase));
      message = fnl_phrase_dup_english (problem->phrase);
      problem->message = fnl_interner_add (session->names, message, strlen (message));
    }
  g_mutex_unlock (&self->problems_mutex);
}

gboolean
fnl_builder_widen (FnlBuilder *self, FnlRange *extent, FnlTime time, FnlTrackId track)
{
  if (!fnl_time_is_valid (time))
    {
      fnl_builder_add_problem (
          self, "bad-time", FNL_PROBLEM_LOSS, 1, (FnlMoment){ FNL_TIME_NONE, track },
          N_ ("An event has a time more than 146 years from zero, which cannot be shown."));
      return FALSE;
    }

  *extent = (FnlRange){ MIN (extent->start, time), MAX (extent->end, time) };

  return TRUE;
}

static gsize
limit_text (FnlBuilder *self, const char *text, gssize length)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;

  if (size <= FNL_MAX_NAME_LENGTH)
    return size;

  fnl_builder_add_problem (self, "text-too-long", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
                           N_ ("The text that begins “%.40s” was cut to %d bytes."), text,
                           FNL_MAX_NAME_LENGTH);

  return FNL_MAX_NAME_LENGTH;
}

/* Reports each name once. Two that differ only in their bad bytes have become one. */
static void
report_bad_name (FnlBuilder *self, const char *text, gsize size, const char *valid)
{
  guint64 key = XXH3_64bits (valid, strlen (valid));
  guint64 original = XXH3_64bits (text, size);

  if (fnl_id_map_lookup (&self->bad_names, original) != FNL_ID_MAP_MISSING
      || self->bad_names.length >= 2 * MAX_BAD_NAMES)
    return;

  fnl_builder_add_problem (self, "bad-text", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
                           N_ ("The name “%s” had bytes that are not UTF-8, which were replaced."),
                           valid);
  if (fnl_id_map_lookup (&self->bad_names, key) != FNL_ID_MAP_MISSING)
    fnl_builder_add_problem (
        self, "bad-name", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("Different names that are not UTF-8 have all become “%s”, and count as one."), valid);

  fnl_id_map_insert (&self->bad_names, original, 0);
  fnl_id_map_insert (&self->bad_names, key, 0);
}

const char *
fnl_builder_intern_in (FnlBuilder *self, FnlInterner *names, const char *text, gssize length)
{
  gsize size = limit_text (self, text, length);
  const char *valid = fnl_interner_add (names, text, size);

  /* Replacing a byte makes a text longer. One that was cut may end inside a character. */
  if (G_UNLIKELY (valid[size] != '\0') && size < FNL_MAX_NAME_LENGTH
      && fnl_text_has_bad_bytes (text, size))
    report_bad_name (self, text, size, valid);

  return valid;
}

const char *
fnl_builder_intern (FnlBuilder *self, const char *text, gssize length)
{
  return fnl_builder_intern_in (self, self->session->names, text, length);
}

FnlBlobRef
fnl_builder_keep_text (FnlBuilder *self,
                       FnlBlobArena *heap,
                       FnlTime time,
                       const char *text,
                       gssize length)
{
  gsize size = text != NULL ? limit_text (self, text, length) : 0;
  g_autofree char *valid = NULL;

  if (size == 0 || g_utf8_validate_len (text, size, NULL))
    return fnl_blob_arena_add (heap, time, text, size);

  valid = g_utf8_make_valid (text, (gssize) size);
  if (size < FNL_MAX_NAME_LENGTH && fnl_text_has_bad_bytes (text, size))
    fnl_builder_add_problem (self, "bad-text", FNL_PROBLEM_NOTE, 1,
                             (FnlMoment){ time, FNL_ID_NONE },
                             N_ ("A message had bytes that are not UTF-8, which were replaced."));

  return fnl_blob_arena_add (heap, time, valid, strlen (valid));
}

FnlBlobRef
fnl_builder_keep_args (FnlBuilder *self, FnlBlobArena *heap, FnlMoment moment, FnlArgs args)
{
  FnlArg arg;

  if (fnl_args_find_mended (args, &arg))
    fnl_builder_add_problem (
        self, "bad-text", FNL_PROBLEM_NOTE, 1, moment,
        N_ ("The argument “%s” had bytes that are not UTF-8, which were replaced."), arg.key);

  if (args.size > FNL_MAX_ARGS_SIZE)
    {
      /* Reading stops at the argument that is cut. */
      args.size = FNL_MAX_ARGS_SIZE;
      fnl_builder_add_problem (self, "arguments-too-large", FNL_PROBLEM_NOTE, 1, moment,
                               N_ ("Arguments past the size limit were left out."));
    }

  return fnl_blob_arena_add (heap, moment.time, args.data, args.size);
}

gpointer
fnl_grow_array (gpointer elements, guint length, gsize element_size)
{
  gboolean is_full = (length & (length - 1)) == 0;

  return is_full ? g_realloc_n (elements, MAX (length, 1) * 2, element_size) : elements;
}
