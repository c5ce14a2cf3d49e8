/* The codes and messages of the problems that an Unreal trace can have. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-phrase.h"
#include "fnl-utrace-private.h"

static const struct
{
  const char *code;
  FnlProblemSeverity severity;
  const char *message;
} problems[] = {
  [FNL_UTRACE_TRUNCATED] = { "truncated", FNL_PROBLEM_LOSS,
                             N_ ("The trace is cut off; what it had not sent whole is missing") },
  [FNL_UTRACE_BAD_PACKET_SIZE] = { "bad-packet-size", FNL_PROBLEM_LOSS,
                                   N_ ("A packet has an impossible size, so the rest of the trace cannot be read") },
  [FNL_UTRACE_BAD_PACKET] = { "bad-packet", FNL_PROBLEM_LOSS,
                              N_ ("A packet cannot be decompressed, and was left out") },
  [FNL_UTRACE_BAD_DECLARATION] = { "bad-declaration", FNL_PROBLEM_LOSS,
                                   N_ ("The declaration of an event type is malformed, or contradicts an earlier one") },
  [FNL_UTRACE_UNDECLARED_TYPE] = { "undeclared-event", FNL_PROBLEM_LOSS,
                                   N_ ("An event is of a type that was never declared, so the rest of its packet was left out") },
  [FNL_UTRACE_BAD_EVENT] = { "bad-event", FNL_PROBLEM_LOSS,
                             N_ ("An event is malformed, and was left out from there on") },
  [FNL_UTRACE_LARGE_BATCH] = { "bad-event", FNL_PROBLEM_LOSS,
                               N_ ("A batch of scopes is larger than 64 KiB, and was left out") },
  [FNL_UTRACE_DEEP_COROUTINE] = { "bad-event", FNL_PROBLEM_LOSS,
                                  N_ ("A coroutine has more than 64 open scopes, so the rest of its batch was left out") },
  [FNL_UTRACE_LARGE_EVENT] = { "oversized-event", FNL_PROBLEM_LOSS,
                               N_ ("The strings and arrays of an event take more than 8 MiB, so it was left out") },
  [FNL_UTRACE_DEEP_EVENT] = { "oversized-event", FNL_PROBLEM_LOSS,
                              N_ ("More than 16 events lie inside each other, and one was ended early") },
  [FNL_UTRACE_DEEP_SCOPE] = { "too-deep", FNL_PROBLEM_LOSS,
                              N_ ("A scope or a GPU pass is nested more than 4,096 deep, and was left out") },
  [FNL_UTRACE_REPEATED_TEXT] = { "oversized-event", FNL_PROBLEM_LOSS,
                                 N_ ("Log lines and bookmarks grow to more than 1,000 times the size of the trace, so further ones have no text") },
  [FNL_UTRACE_BAD_TIME] = { "bad-time", FNL_PROBLEM_LOSS,
                            N_ ("An event has a time that is out of range") },
  [FNL_UTRACE_MISSING_SPEC] = { "missing-spec", FNL_PROBLEM_NOTE,
                                N_ ("An event refers to a name or a text that is not in the trace") },
  [FNL_UTRACE_UNNAMED_TIMER] = { "missing-spec", FNL_PROBLEM_LOSS,
                                 N_ ("The name of a scope is not in the trace, so its timer lacks it") },
  [FNL_UTRACE_STRAY_END] = { FNL_STRAY_END, FNL_PROBLEM_NOTE,
                             N_ ("A span ends that never began, as happens when a recording starts late") },
  [FNL_UTRACE_UNPAIRED_MARK] = { "unpaired-mark", FNL_PROBLEM_NOTE,
                                 N_ ("A frame, a region or a batch of GPU work lacks its begin or its end, and was left out") },
  [FNL_UTRACE_BROKEN_FRAME] = { "broken-frame", FNL_PROBLEM_LOSS,
                                N_ ("A frame within the trace lacks its begin or its end, and was left out") },
  [FNL_UTRACE_UNTIMED_GPU_EVENT] = { "untimed-gpu-event", FNL_PROBLEM_LOSS,
                                     N_ ("A GPU event has no time, and was left out") },
};

void
fnl_utrace_report_several (const FnlUtrace *reader,
                           FnlUtraceProblem problem,
                           guint64 offset,
                           guint64 count)
{
  g_autofree char *cause = fnl_phrase_new_literal (problems[problem].message);
  char text[FNL_NUMBER_TEXT_SIZE];

  fnl_builder_add_problem (reader->builder, problems[problem].code, problems[problem].severity,
                           count, FNL_MOMENT_NONE,
                           /* Translators: what is wrong, and where in the file. */
                           N_ ("%s (at byte %s)."), cause, fnl_phrase_count (offset, text));
}

void
fnl_utrace_report_unread (const FnlUtrace *reader)
{
  const FnlUtraceStream *busiest = NULL;
  guint64 total = 0;

  FNL_PTR_ARRAY_FOREACH (const FnlUtraceStream, stream, reader->streams)
    {
      total += stream->n_unread;
      if (stream->n_unread > (busiest != NULL ? busiest->n_unread : 0))
        busiest = stream;
    }

  if (busiest != NULL)
    fnl_builder_add_problem (
        reader->builder, "unread-events", FNL_PROBLEM_NOTE, total, FNL_MOMENT_NONE,
        N_ ("Events of kinds that Fenceline does not show, such as “%.100s”, were skipped."),
        busiest->last_unread->name);
}
