#include "config.h"

#include "fnl-problem-log.h"

#include "fnl-basics.h"
#include "fnl-phrase.h"

typedef struct
{
  const char *code;
  FnlProblemSeverity severity;
  char *phrase;
  guint64 count;
  guint64 written_count;
} Problem;

struct _FnlProblemLog
{
  GMutex mutex;
  GArray *problems;
};

static void
problem_clear (gpointer data)
{
  g_free (((Problem *) data)->phrase);
}

FnlProblemLog *
fnl_problem_log_new (void)
{
  FnlProblemLog *self = g_new (FnlProblemLog, 1);

  g_mutex_init (&self->mutex);
  self->problems = g_array_new (FALSE, FALSE, sizeof (Problem));
  g_array_set_clear_func (self->problems, problem_clear);
  return self;
}

void
fnl_problem_log_free (FnlProblemLog *self)
{
  g_array_unref (self->problems);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

void
fnl_problem_log_add (FnlProblemLog *self,
                     const char *code,
                     FnlProblemSeverity severity,
                     guint64 count,
                     const char *format,
                     ...)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  Problem added = { code, severity, .count = count };
  va_list arguments;

  FNL_ARRAY_FOREACH (Problem, problem, self->problems)
    if (g_str_equal (problem->code, code))
      {
        problem->count += count;
        return;
      }

  va_start (arguments, format);
  added.phrase = fnl_phrase_new_valist (format, arguments);
  va_end (arguments);
  g_array_append_val (self->problems, added);
}

void
fnl_problem_log_write (FnlProblemLog *self, FnlWireOutput *output, gboolean is_fresh)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  FNL_ARRAY_FOREACH (Problem, problem, self->problems)
    {
      g_autofree char *english = NULL;

      if (problem->count == problem->written_count && !is_fresh)
        continue;

      english = fnl_phrase_dup_english (problem->phrase);
      problem->written_count = problem->count;
      fnl_wire_write_record (
          output, FNL_WIRE_BLOCK_DEFINITIONS, 0,
          FNL_WIRE_RECORD (FNL_WIRE_PROBLEM,
                           FNL_WIRE_FIELDS (problem, .count = problem->count,
                                            .is_loss = problem->severity == FNL_PROBLEM_LOSS),
                           FNL_WIRE_STRINGS (problem->code, english, problem->phrase)));
    }
}
