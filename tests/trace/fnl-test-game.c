#include "config.h"

#include "fnl-test-game.h"

#include <sys/utsname.h>

#include "fnl-load.h"

void
fnl_test_game_init (void)
{
  g_autofree char *name = g_strdup_printf ("-test-%d", getpid ());

  g_setenv ("FENCELINE_NAMESPACE", name, TRUE);
}

const char *
fnl_test_game_get_path (void)
{
  return GAME_PATH;
}

static GStrv
dup_argv (const char *program, const char *orders, const char *environment)
{
  g_autofree char *quoted = g_shell_quote (program != NULL ? program : GAME_PATH);
  g_autofree char *line = g_strjoin (" ", "env", environment, quoted, orders, NULL);
  GStrv argv = NULL;

  g_assert_true (g_shell_parse_argv (line, NULL, &argv, NULL));
  return argv;
}

FnlTestRun *
fnl_test_game_run (const char *program, const char *orders, const char *environment)
{
  g_auto (GStrv) argv = dup_argv (program, orders, environment);

  return fnl_test_run ((const char *const *) argv);
}

FnlSession *
fnl_test_load (const char *path)
{
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_load (path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  return session;
}

FnlSession *
fnl_test_game_record (const char *program, const char *orders, const char *environment)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("game.fnl");
  g_autofree char *all = g_strdup_printf ("%s 'FENCELINE_OUTPUT=%s'", environment, path);
  g_autoptr (FnlTestRun) run = fnl_test_game_run (program, orders, all);

  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpstr (run->out, ==, "");
  g_assert_cmpint (run->status, ==, 0);
  return fnl_test_load (path);
}

FnlTestGame *
fnl_test_game_start (const char *orders, const char *environment)
{
  g_autofree char *all = g_strconcat (orders, " serve", NULL);
  g_auto (GStrv) argv = dup_argv (NULL, all, environment);
  FnlTestGame *self = g_new0 (FnlTestGame, 1);
  g_autoptr (GError) error = NULL;
  g_autofree char *greeting = NULL;

  self->process =
      g_subprocess_newv ((const char *const *) argv,
                         G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error);
  g_assert_no_error (error);
  self->pid = g_ascii_strtoull (g_subprocess_get_identifier (self->process), NULL, 10);
  self->answers = g_data_input_stream_new (g_subprocess_get_stdout_pipe (self->process));

  greeting = g_data_input_stream_read_line (self->answers, NULL, NULL, NULL);
  g_assert_true (greeting != NULL && g_str_has_prefix (greeting, "port "));
  self->port = g_ascii_strtoull (greeting + strlen ("port "), NULL, 10);
  return self;
}

void
fnl_test_game_order (FnlTestGame *self, const char *order)
{
  g_autofree char *answer = NULL;

  g_assert_true (g_output_stream_printf (g_subprocess_get_stdin_pipe (self->process), NULL, NULL,
                                         NULL, "%s\n", order));
  answer = g_data_input_stream_read_line (self->answers, NULL, NULL, NULL);
  g_assert_cmpstr (answer, ==, "done");
}

int
fnl_test_game_end (FnlTestGame *self, const char *order)
{
  g_assert_true (g_output_stream_printf (g_subprocess_get_stdin_pipe (self->process), NULL, NULL,
                                         NULL, "%s\n", order));
  g_subprocess_wait (self->process, NULL, NULL);
  self->was_ended = TRUE;

  return g_subprocess_get_if_signaled (self->process)
             ? 128 + g_subprocess_get_term_sig (self->process)
             : g_subprocess_get_exit_status (self->process);
}

gboolean
fnl_test_knows_fatal_signals (void)
{
  struct utsname kernel;

  return uname (&kernel) == 0 && strverscmp (kernel.release, "6.15") >= 0;
}

void
fnl_test_game_free (FnlTestGame *self)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (self->process), NULL, NULL);
  g_subprocess_wait (self->process, NULL, NULL);
  if (!self->was_ended && g_subprocess_get_if_signaled (self->process))
    g_assert_cmpint (g_subprocess_get_term_sig (self->process), ==, SIGKILL);
  else if (!self->was_ended)
    g_assert_cmpint (g_subprocess_get_exit_status (self->process), ==, 0);

  g_object_unref (self->answers);
  g_object_unref (self->process);
  g_free (self);
}

/* Times are told from other numbers by lying within the session. */
static gboolean
replace_time (const GMatchInfo *match, GString *result, gpointer data)
{
  const FnlRange *extent = data;
  g_autofree char *digits = g_match_info_fetch (match, 0);
  FnlTime time = g_ascii_strtoll (digits, NULL, 10);

  g_string_append (result, time >= extent->start && time <= extent->end ? "T" : digits);
  return FALSE;
}

char *
fnl_test_dump_timeless (const FnlSession *session, FnlDumpParts parts)
{
  g_autoptr (GRegex) number = g_regex_new ("[0-9]{9,}", 0, 0, NULL);
  g_autofree char *dump = fnl_test_dump_session (session, parts);

  return g_regex_replace_eval (number, dump, -1, 0, 0, replace_time, (gpointer) &session->extent,
                               NULL);
}

void
fnl_test_assert_dump_has (const FnlSession *session, FnlDumpParts parts, const char *const *lines)
{
  g_autofree char *dump = fnl_test_dump_timeless (session, parts);

  for (; *lines != NULL; lines++)
    if (strstr (dump, *lines) == NULL)
      g_error ("Missing:\n%s\nfrom:\n%.6000s", *lines, dump);
}

void
fnl_test_assert_dump_is (const FnlSession *session, FnlDumpParts parts, const char *expected)
{
  g_autofree char *dump = fnl_test_dump_timeless (session, parts);

  g_assert_cmpstr (dump, ==, expected);
}

GArray *
fnl_test_list_spans (const FnlSession *session, const char *name)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (FnlSpan));

  for (guint i = 0; i < session->n_tracks; i++)
    {
      const FnlRow *row;

      for (guint depth = 0; (row = fnl_track_get_row (session->tracks[i], 0, depth)); depth++)
        for (guint64 k = row->first; k < row->end; k++)
          {
            FnlSpan span;

            if (fnl_row_get (row, k, &span)
                && g_str_equal (fnl_session_get_timer (session, span.timer)->name, name))
              g_array_append_val (found, span);
          }
    }

  return found;
}
