#include "config.h"

#include "fnl-cli.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#include "fnl-error.h"
#include "fnl-input.h"
#include "fnl-picture.h"
#include "fnl-text.h"
#include "frames/fnl-frame-summary.h"
#include "notes/fnl-notes.h"

void
fnl_cli_warn (const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autofree char *printable = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  printable = fnl_text_dup_printable (message);
  fprintf (stderr, "%s: %s\n", g_get_prgname (), printable);
}

gboolean
fnl_cli_fail_usage (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (FNL_ERROR, FNL_ERROR_INVALID_VALUE, format, args));
  va_end (args);

  return FALSE;
}

gboolean
fnl_cli_parse_time (const char *option, const char *text, FnlTime *time, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (text == NULL || fnl_time_parse (text, time, &cause))
    return TRUE;

  return fnl_cli_fail_usage (error, "%s: %s", option, cause->message);
}

gboolean
fnl_cli_parse_choice (const char *option,
                      const char *text,
                      const char *const *choices,
                      guint *choice,
                      GError **error)
{
  g_autofree char *list = NULL;

  if (text == NULL)
    return TRUE;

  for (guint i = 0; choices[i] != NULL; i++)
    if (g_str_equal (text, choices[i]))
      {
        *choice = i;
        return TRUE;
      }

  list = g_strjoinv (", ", (char **) choices);

  return fnl_cli_fail_usage (error, _ ("%s: “%s” is not one of %s"), option, text, list);
}

static gboolean
parse_length (const char *text, int minimum, int *length)
{
  guint64 value = 0;
  gboolean is_valid =
      g_ascii_string_to_unsigned (text, 10, minimum, FNL_MAX_PICTURE_SIZE, &value, NULL);

  *length = (int) value;

  return is_valid;
}

gboolean
fnl_cli_parse_picture_size (const char *text, int *width, int *height, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text != NULL ? text : "1920x1080", "x", -1);

  if (g_strv_length (parts) == 2 && parse_length (parts[0], FNL_MIN_PICTURE_WIDTH, width)
      && parse_length (parts[1], FNL_MIN_PICTURE_HEIGHT, height))
    return TRUE;

  return fnl_cli_fail_usage (error, _ ("--size: “%s” is not a size from %dx%d to %dx%d"), text,
                             FNL_MIN_PICTURE_WIDTH, FNL_MIN_PICTURE_HEIGHT, FNL_MAX_PICTURE_SIZE,
                             FNL_MAX_PICTURE_SIZE);
}

gboolean
fnl_cli_check_picture_path (const char *option, const char *path, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);

  if (g_str_has_suffix (lower, ".png") || g_str_has_suffix (lower, ".svg")
      || g_str_equal (path, "-") || g_str_has_prefix (path, "/dev/"))
    return TRUE;

  return fnl_cli_fail_usage (error, _ ("%s: “%s” ends in neither .png nor .svg"), option, path);
}

static void
show_progress (double fraction, gpointer data)
{
  if (fraction >= 0)
    fprintf (stderr, "\r%s %3d%%", _ ("Loading…"), (int) (100 * fraction));
  else
    fprintf (stderr, "\r%s", _ ("Loading…"));
}

static void
show_hang (const FnlSession *session, FnlTime whole_length, const char *path)
{
  const FnlFrame *hang = fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME);
  g_autofree char *number = NULL;
  char length[FNL_TIME_TEXT_SIZE];

  if (hang == NULL)
    return;

  number = g_strdup_printf ("%" G_GINT64_FORMAT, hang->number);
  fnl_cli_warn (_ ("%s: note: Frame %s never ends, and counts as at least %s long"), path, number,
                fnl_time_format ((double) MAX (hang->end - hang->start, whole_length), length));
}

void
fnl_cli_show_problems (const FnlSession *session, FnlTime hang_length, const char *path)
{
  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    {
      g_autofree char *text = fnl_session_dup_problem_text (session, problem);
      char count[FNL_NUMBER_TEXT_SIZE];

      fnl_cli_warn ("%s: %s: %s [%s × %s]", path,
                    problem->severity == FNL_PROBLEM_LOSS ? _ ("warning") : _ ("note"), text,
                    problem->code, fnl_text_format_count (problem->count, count));
    }

  show_hang (session, hang_length, path);
}

FnlSession *
fnl_cli_load (const FnlCli *cli, const char *path, GError **error)
{
  FnlLoadObserver observer = { .progress = isatty (STDERR_FILENO) ? show_progress : NULL };
  FnlSession *session =
      cli->skips_cache
          ? fnl_load (path, &cli->read_options, &observer, NULL, error)
          : fnl_load_cached (path, &cli->read_options, &observer, cli->style.damaged, NULL, error);

  /* Protect the file from being overwritten, even if no operand or option named it. */
  fnl_input_new (path);

  if (observer.progress != NULL)
    fputs ("\r\033[K", stderr);

  if (session != NULL && !cli->hides_problems)
    fnl_cli_show_problems (session, 0, path);

  return session;
}

FnlRange
fnl_cli_make_range (const FnlSession *session, FnlTime from, FnlTime to)
{
  FnlRange range = FNL_RANGE_ALL;

  if (from != FNL_TIME_NONE)
    range.start = CLAMP (session->origin + from, -FNL_TIME_LIMIT, FNL_TIME_LIMIT);

  if (to != FNL_TIME_NONE)
    range.end = CLAMP (session->origin + to, -FNL_TIME_LIMIT, FNL_TIME_LIMIT);

  return range;
}

FnlRange
fnl_cli_get_range (const FnlCli *cli, const FnlSession *session)
{
  return fnl_cli_make_range (session, cli->from, cli->to);
}

GArray *
fnl_cli_list_tracks (const FnlCli *cli, const FnlSession *session, GError **error)
{
  g_autoptr (GArray) tracks = fnl_query_list_tracks (session, cli->tracks);

  if (cli->tracks != NULL && tracks->len == 0)
    {
      fnl_cli_fail_usage (error, _ ("--tracks: no track matches “%s”"), cli->tracks);
      return NULL;
    }

  return g_steal_pointer (&tracks);
}

char *
fnl_cli_dup_frames_hint (const FnlSession *session)
{
  g_auto (GStrv) names = fnl_session_list_frame_markers (session);
  g_autoptr (GString) list = g_string_new (NULL);

  if (names[0] == NULL)
    return g_strdup (_ ("The trace marks no frames; --frame-marker can name a span that does"));

  for (guint i = 0; names[i] != NULL; i++)
    {
      g_string_append (list, i > 0 ? ", " : "");
      g_string_append_printf (list, _ ("“%s”"), names[i]);
    }

  return g_strdup_printf (
      _ ("The trace marks no frames; --frame-marker can name a span that does, such as %s"),
      list->str);
}

gboolean
fnl_cli_need_frames (const char *path, const FnlSession *session, FnlRange range, GError **error)
{
  guint64 first, end;

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);

  if (first < end)
    return TRUE;

  if (fnl_session_has_game_frames (session))
    g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA, _ ("%s: The range holds no whole frame"),
                 path);
  else
    {
      g_autofree char *hint = fnl_cli_dup_frames_hint (session);

      g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA, "%s: %s", path, hint);
    }

  return FALSE;
}

gboolean
fnl_cli_find_frame (const FnlSession *session,
                    FnlFrameKind kind,
                    const char *number,
                    guint64 *index,
                    GError **error)
{
  gint64 wanted;

  return (g_ascii_string_to_signed (number, 10, G_MININT64, G_MAXINT64, &wanted, NULL)
          && fnl_session_find_frame_by_number (session, kind, wanted, index))
         || fnl_cli_fail_usage (error, _ ("--frame: the trace has no frame “%s”"), number);
}

gboolean
fnl_cli_choose_range (const FnlCli *cli, const FnlSession *session, FnlRange *range, GError **error)
{
  guint64 index = 0;

  *range = fnl_cli_get_range (cli, session);
  if (cli->frame == NULL)
    return TRUE;
  if (cli->from != FNL_TIME_NONE || cli->to != FNL_TIME_NONE)
    return fnl_cli_fail_usage (error, _ ("Give --frame or a range, not both"));
  if (!fnl_cli_find_frame (session, FNL_FRAME_GAME, cli->frame, &index, error))
    return FALSE;

  *range = fnl_frames_get_range (session, FNL_FRAME_GAME, index);

  return TRUE;
}

GArray *
fnl_cli_list_timers (const FnlSession *session,
                     const char *option,
                     const char *name,
                     GError **error)
{
  g_autoptr (GArray) timers = g_array_new (FALSE, FALSE, sizeof (FnlTimerId));

  for (FnlTrackKind kind = 0; name != NULL && kind < FNL_N_TRACK_KINDS; kind++)
    {
      FnlTimerId timer = fnl_session_find_timer (session, kind, name);

      if (timer != FNL_ID_NONE)
        g_array_append_val (timers, timer);
    }

  if (timers->len > 0)
    return g_steal_pointer (&timers);

  if (name == NULL)
    fnl_cli_fail_usage (error, _ ("Name a timer with --timer"));
  else
    fnl_cli_fail_usage (error, _ ("%s: the trace has no timer “%s”"), option, name);

  return NULL;
}

GPtrArray *
fnl_cli_load_notes (const char *path, const FnlSession *session)
{
  g_autoptr (GError) error = NULL;
  GPtrArray *notes = fnl_notes_load (path, session, &error);

  if (error != NULL)
    fnl_cli_warn ("%s", error->message);

  return notes;
}

gboolean
fnl_cli_find_task (const FnlSession *session, const char *id, FnlTaskIndex *task, GError **error)
{
  guint64 wanted;

  if (g_ascii_string_to_unsigned (id, 10, 0, G_MAXUINT64, &wanted, NULL)
      && (*task = fnl_tasks_find_by_id (&session->tasks, wanted)) != FNL_TASK_NONE)
    return TRUE;

  return fnl_cli_fail_usage (error, _ ("--task: the trace has no task %s"), id);
}
