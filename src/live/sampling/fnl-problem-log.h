/* Counts what goes wrong in sampling, and writes it to the recording as problems. Safe from any
 * thread. */

#pragma once

#include "fnl-session.h"
#include "fnl-wire-writer.h"

typedef struct _FnlProblemLog FnlProblemLog;

FnlProblemLog *fnl_problem_log_new (void);
void fnl_problem_log_free (FnlProblemLog *self);

/* Counts @count occurrences of the problem @code, which must be a string literal. Only the first
 * message of each code is kept. Mark @format with N_(), or pass "%s" and a phrase. */
void fnl_problem_log_add (FnlProblemLog *self,
                          const char *code,
                          FnlProblemSeverity severity,
                          guint64 count,
                          const char *format,
                          ...) G_GNUC_PRINTF (5, 6);

/* Writes the problems whose counts have grown since the last call, or all of them if @is_fresh. */
void fnl_problem_log_write (FnlProblemLog *self, FnlWireOutput *output, gboolean is_fresh);
