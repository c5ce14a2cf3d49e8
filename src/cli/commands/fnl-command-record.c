/* `fenceline-cli record`: records a game into a file. */

#include "config.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>

#include "export/fnl-export.h"
#include "fnl-commands.h"
#include "fnl-error.h"
#include "fnl-input.h"
#include "fnl-output.h"
#include "fnl-recording.h"
#include "fnl-text.h"
#include "sampling/fnl-sampler.h"

static struct
{
  char *attach;
  char *token;
  char *listen_unreal;
  char *ask_unreal;
  /* The protocol whose own attach option, such as --attach-tracy, was given; or NULL. */
  const FnlProtocol *protocol;
  char *address; /* the HOST[:PORT] given with `protocol`'s attach option */
  /* The number of protocols whose attach options were given. More than one is an error. */
  guint n_protocols;
  char *duration;
  char *start_timeout;
  char *follow;
  char *keep;
  int keep_megabytes;
  char *spike;
  char *spike_margin;
  char *sample;
  char *sample_rate;
  gboolean gpu_statistics;
  gboolean memory_snapshot;
} given;

static gboolean
choose_protocol (const char *option, const char *address, gpointer data, GError **error)
{
  FNL_FOR_PROTOCOLS (protocol)
    if (protocol->tcp != NULL && g_str_equal (option + strlen ("--"), protocol->tcp->option))
      {
        given.n_protocols += protocol != given.protocol;
        given.protocol = protocol;
      }

  g_free (given.address);
  given.address = g_strdup (address);
  return TRUE;
}

static const GOptionEntry source_options[] = {
  { "attach", 0, 0, G_OPTION_ARG_FILENAME, &given.attach, N_ ("Record a program that is running"),
    N_ ("PID|HOST:PORT") },
  { "token", 0, 0, G_OPTION_ARG_FILENAME, &given.token,
    N_ ("The game’s token; FENCELINE_TOKEN keeps it out of the process list"), N_ ("TOKEN") },
  { "listen-unreal", 0, 0, G_OPTION_ARG_FILENAME, &given.listen_unreal,
    N_ ("Wait for an Unreal game; its usual port is 1981"), N_ ("[ADDRESS:]PORT") },
  { "ask-unreal", 0, 0, G_OPTION_ARG_FILENAME, &given.ask_unreal,
    N_ ("Ask an Unreal game to connect, through its control port"), N_ ("HOST[:PORT]") },
  G_OPTION_ENTRY_NULL,
};

static void
add_source_options (GOptionContext *context)
{
  g_option_context_add_main_entries (context, source_options, GETTEXT_PACKAGE);

  FNL_FOR_PROTOCOLS (protocol)
    if (protocol->tcp != NULL)
      {
        const GOptionEntry entries[] = {
          { protocol->tcp->option, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
            choose_protocol, protocol->tcp->description, N_ ("HOST[:PORT]") },
          G_OPTION_ENTRY_NULL,
        };

        g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
      }
}

static const GOptionEntry options[] = {
  { "duration", 0, 0, G_OPTION_ARG_FILENAME, &given.duration,
    N_ ("Stop after this long, and end a program that was started"), N_ ("TIME") },
  { "start-timeout", 0, 0, G_OPTION_ARG_FILENAME, &given.start_timeout,
    N_ ("Give up if the game has not connected after this long"), N_ ("TIME") },
  { "follow", 0, 0, G_OPTION_ARG_FILENAME, &given.follow,
    N_ ("Take the process of this name for the game, if several draw"), N_ ("NAME") },
  { "keep", 0, 0, G_OPTION_ARG_FILENAME, &given.keep, N_ ("Keep only the last so many seconds"),
    N_ ("TIME") },
  { "keep-mb", 0, 0, G_OPTION_ARG_INT, &given.keep_megabytes,
    N_ ("Keep only the last so many megabytes"), N_ ("NUMBER") },
  { "spike", 0, 0, G_OPTION_ARG_FILENAME, &given.spike,
    N_ ("Save each frame longer than this, beside the output"), N_ ("TIME") },
  { "spike-margin", 0, 0, G_OPTION_ARG_FILENAME, &given.spike_margin,
    N_ ("How much to save before and after such a frame; 2s by default"), N_ ("TIME") },
  { "sample", 0, 0, G_OPTION_ARG_FILENAME, &given.sample,
    N_ ("How to sample the stacks of a local program; auto by default"), "auto|perf|timer|off" },
  { "sample-rate", 0, 0, G_OPTION_ARG_FILENAME, &given.sample_rate,
    N_ ("Samples a second for each busy thread; 1000 by default"), N_ ("HZ") },
  { "gpu-statistics", 0, 0, G_OPTION_ARG_NONE, &given.gpu_statistics,
    N_ ("Switch pipeline statistics on") },
  { "memory-snapshot", 0, 0, G_OPTION_ARG_NONE, &given.memory_snapshot,
    N_ ("Take a snapshot of GPU memory after the first frame") },
  G_OPTION_ENTRY_NULL,
};

typedef struct
{
  FnlRecording *recording;
  gboolean has_ended;
  gboolean wants_snapshot;
  gboolean is_disk_only; /* the recording streams to disk; the session has only recent data */
  FnlTime start_timeout; /* how long to wait for the game to connect; 0 for no limit */
  guint start_timer;
  gboolean has_timed_out;
  GError *error;
  char *outcome;
} Run;

static gboolean
parse_length (const char *option, const char *text, FnlTime *time, GError **error)
{
  return fnl_cli_parse_time (option, text, time, error)
         && (text == NULL || *time > 0
             || fnl_cli_fail_usage (error, _ ("%s must be more than zero"), option));
}

static gboolean
fail_without_one_source (GError **error)
{
  g_autoptr (GString) names = g_string_new ("--attach");

  FNL_FOR_PROTOCOLS (protocol)
    if (protocol->tcp != NULL)
      g_string_append_printf (names, ", --%s", protocol->tcp->option);

  /* Translators: %s is a list of options. */
  return fnl_cli_fail_usage (error, _ ("Give one of %s, --listen-unreal and -- PROGRAM"),
                             names->str);
}

static gboolean
parse_options (const FnlCli *cli, FnlRecordingOptions *parsed, GError **error)
{
  FnlFlightSettings *flight = &parsed->flight;
  gboolean listens = given.listen_unreal != NULL || given.ask_unreal != NULL;
  const FnlProtocol *protocol = given.protocol
                                    ?: listens ? &fnl_unreal_protocol
                                               : &fnl_fenceline_protocol;
  gboolean is_as_it_came = fnl_protocol_matches_path (protocol, cli->output);
  const char *not_whole_error = fnl_protocols_get_not_whole_error (cli->output);
  gboolean has_limit = given.keep != NULL || given.keep_megabytes != 0;
  FnlExportFormat format;

  *parsed = (FnlRecordingOptions){
    .flight = { .keep_size = (guint64) given.keep_megabytes << 20,
                .spike_margin = FNL_DEFAULT_SPIKE_MARGIN },
    .disk_only = is_as_it_came && protocol->spool_policy != FNL_SPOOL_CHECKPOINTS && !has_limit
                 && given.spike == NULL,
  };

  if ((given.attach != NULL) + given.n_protocols + listens + (cli->operands[0] != NULL) != 1)
    return fail_without_one_source (error);
  if (given.follow != NULL && cli->operands[0] == NULL)
    return fnl_cli_fail_usage (error, _ ("--follow needs -- PROGRAM"));
  if (given.keep_megabytes < 0)
    return fnl_cli_fail_usage (error, _ ("%s must be more than zero"), "--keep-mb");
  if (has_limit && not_whole_error != NULL)
    return fnl_cli_fail_usage (error, "%s", not_whole_error);

  return (is_as_it_came || fnl_export_guess_format (cli->output, &format, error))
         && parse_length ("--duration", given.duration, &parsed->duration, error)
         && parse_length ("--keep", given.keep, &flight->keep_time, error)
         && parse_length ("--spike", given.spike, &flight->spike_threshold, error)
         && parse_length ("--spike-margin", given.spike_margin, &flight->spike_margin, error);
}

static gboolean
attaches_by_tcp (void)
{
  return given.attach != NULL && strchr (given.attach, ':') != NULL;
}

/* Creates the sampler that the options ask for. Leaves @sampler NULL if nothing is to be
 * sampled. */
static gboolean
create_sampler (const FnlCli *cli, FnlInstrument **sampler, GError **error)
{
  FnlSamplingMethod method = FNL_SAMPLING_AUTO;
  guint64 rate = FNL_DEFAULT_SAMPLE_RATE;
  gboolean is_remote = given.protocol != NULL || attaches_by_tcp ();
  gboolean can_hold_samples = fnl_protocols_get_not_whole_error (cli->output) == NULL;

  if (given.sample != NULL && !fnl_sampling_method_parse (given.sample, &method))
    return fnl_cli_fail_usage (error, _ ("--sample must be auto, perf, timer or off"));
  if (given.sample_rate != NULL
      && !g_ascii_string_to_unsigned (given.sample_rate, 10, FNL_MIN_SAMPLE_RATE,
                                      FNL_MAX_SAMPLE_RATE, &rate, NULL))
    return fnl_cli_fail_usage (error, _ ("--sample-rate must be a whole number from %d to %d"),
                               FNL_MIN_SAMPLE_RATE, FNL_MAX_SAMPLE_RATE);

  if (method == FNL_SAMPLING_OFF
      || (method == FNL_SAMPLING_AUTO && (is_remote || !can_hold_samples)))
    return TRUE;
  if (is_remote)
    return fnl_cli_fail_usage (error, _ ("To sample a game, attach to it by its process id"));
  if (!can_hold_samples)
    return fnl_cli_fail_usage (error, _ ("To keep samples, save the recording as .fnl"));

  return (*sampler = fnl_sampler_new (method, rate, error)) != NULL;
}

static FnlSource *
open_running_source (gboolean is_sampled, GError **error)
{
  guint64 pid;

  if (given.protocol != NULL)
    return fnl_source_new_for_protocol (given.protocol, given.address, error);
  if (given.attach == NULL)
    return fnl_source_new_for_unreal (
        given.listen_unreal != NULL ? given.listen_unreal : G_STRINGIFY (FNL_UNREAL_TRACE_PORT),
        given.ask_unreal, error);
  if (g_ascii_string_to_unsigned (given.attach, 10, 1, G_MAXINT, &pid, NULL))
    return is_sampled ? fnl_source_new_for_process (pid, error)
                      : fnl_source_new_for_pid (pid, error);

  return fnl_source_new_for_tcp (
      given.attach, given.token != NULL ? given.token : g_getenv ("FENCELINE_TOKEN"), error);
}

static FnlSource *
open_source (const FnlCli *cli, FnlTime start_timeout, GError **error)
{
  const char *const statistics[] = { "FENCELINE_GPU_STATISTICS=1", NULL };
  FnlInstrument *sampler = NULL;
  FnlSource *source;

  if (!create_sampler (cli, &sampler, error))
    return NULL;

  if (cli->operands[0] != NULL)
    return fnl_source_new_for_launch (
        &(FnlLaunch){ .argv = (const char *const *) cli->operands,
                      .environment = given.gpu_statistics ? statistics : NULL,
                      .ends_with_recording = TRUE,
                      .game_name = given.follow,
                      .start_timeout = start_timeout,
                      .keeps_off_stdout = g_str_equal (cli->output, "-"),
                      .instruments = (FnlInstrument *[]){ sampler, NULL } },
        error);

  source = open_running_source (sampler != NULL, error);
  if (sampler != NULL && source != NULL)
    fnl_source_add_instrument (source, sampler);
  else if (sampler != NULL)
    sampler->free (sampler);
  return source;
}

static void
show_progress (const FnlRecordingStatus *status)
{
  char size[FNL_NUMBER_TEXT_SIZE], rate[FNL_NUMBER_TEXT_SIZE], drops[FNL_NUMBER_TEXT_SIZE];

  fputs ("\r\033[K", stderr);
  if (status->state == FNL_RECORDING_RECEIVING)
    g_printerr (_ ("%s received · %s spans/s · drops: %s · Ctrl+C stops"),
                fnl_text_format_bytes ((double) status->n_bytes, size),
                fnl_text_format_count ((guint64) status->spans_per_second, rate),
                fnl_text_format_count (status->n_drops, drops));
  fputc ('\r', stderr);
}

static gboolean
has_frames (const FnlSession *session)
{
  return session->frames[FNL_FRAME_GAME].end + session->frames[FNL_FRAME_RENDER].end > 0;
}

static void
changed (gpointer owner)
{
  Run *self = owner;
  FnlRecordingStatus status = fnl_recording_get_status (self->recording);
  g_autoptr (FnlSession) session = fnl_recording_ref_session (self->recording);

  if (self->wants_snapshot && session != NULL && has_frames (session))
    {
      self->wants_snapshot = FALSE;
      fnl_recording_send_command (self->recording,
                                  &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_MEMORY_SNAPSHOT });
    }

  if (isatty (STDERR_FILENO))
    show_progress (&status);
}

static void
warn (gpointer owner, const char *message)
{
  if (isatty (STDERR_FILENO))
    fputs ("\033[K", stderr);
  fnl_cli_warn ("%s", message);
}

static void
spike_saved (gpointer owner, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *message = g_strdup_printf (_ ("Saved a spike as %s"), name);

  warn (owner, message);
}

static void
ended (gpointer owner, const GError *error, const char *outcome)
{
  Run *self = owner;

  self->has_ended = TRUE;
  self->error = error != NULL ? g_error_copy (error) : NULL;
  self->outcome = g_strdup (outcome);
}

static gboolean
stop (gpointer recording)
{
  fnl_recording_stop (recording);
  return G_SOURCE_CONTINUE;
}

static void
check_start (gpointer data)
{
  Run *self = data;

  self->start_timer = 0;
  self->has_timed_out = fnl_recording_get_status (self->recording).state == FNL_RECORDING_WAITING;
  if (self->has_timed_out)
    fnl_recording_stop (self->recording);
}

static void
wait_for_end (Run *self)
{
  guint handlers[] = {
    g_unix_signal_add (SIGINT, stop, self->recording),
    g_unix_signal_add (SIGTERM, stop, self->recording),
    g_unix_signal_add (SIGHUP, stop, self->recording),
  };

  if (self->start_timeout > 0)
    self->start_timer = g_timeout_add_once (MIN (self->start_timeout / FNL_MILLISECOND, G_MAXINT),
                                            check_start, self);
  while (!self->has_ended)
    g_main_context_iteration (NULL, TRUE);
  g_clear_handle_id (&self->start_timer, g_source_remove);

  for (gsize i = 0; i < G_N_ELEMENTS (handlers); i++)
    g_source_remove (handlers[i]);
}

/* A game that speaks another protocol, such as Tracy's, closes the connection at the trace
 * library's greeting. If that caused @failure, sets @error to suggest the right option and returns
 * TRUE. */
static gboolean
suggest_other_option (const GError *failure, GError **error)
{
  gboolean has_hung_up = g_error_matches (failure, FNL_ERROR, FNL_ERROR_NO_DATA)
                         || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED);
  const FnlProtocol *protocol =
      has_hung_up && attaches_by_tcp () ? fnl_protocols_find_listener (given.attach) : NULL;

  if (protocol != NULL)
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT,
        /* Translators: the first %s is an address, and the second an option. */
        _ ("The game at %s does not use the trace library. Record it with --%s in place of --attach"),
        given.attach, protocol->tcp->option);
  return protocol != NULL;
}

static gboolean
save (Run *self, const FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_recording_ref_session (self->recording);
  FnlExportFormat format;

  if (session == NULL && self->has_timed_out)
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("No game connected in time, so nothing was recorded; --start-timeout sets the limit"));
      return FALSE;
    }

  if (session == NULL && self->error != NULL)
    {
      if (!suggest_other_option (self->error, error))
        g_propagate_error (error, g_steal_pointer (&self->error));
      return FALSE;
    }

  if (self->outcome != NULL)
    warn (self, self->outcome);
  if (self->error != NULL)
    warn (self, self->error->message);
  if (given.duration != NULL && cli->operands[0] != NULL && self->outcome == NULL && session != NULL
      && !has_frames (session))
    warn (
        self,
        _ ("The recording ended before any frame. If the game is slow to start, make --duration longer"));
  if (session != NULL)
    fnl_cli_show_problems (
        session, self->is_disk_only ? fnl_recording_get_status (self->recording).hang_length : 0,
        cli->output);

  if (fnl_recording_save (self->recording, cli->output, NULL, error))
    {
      g_autofree char *omissions = fnl_export_guess_format (cli->output, &format, NULL)
                                       ? fnl_export_dup_omissions (session, FNL_RANGE_ALL, format)
                                       : NULL;

      if (omissions != NULL)
        warn (self, omissions);
      return TRUE;
    }

  if (fnl_recording_keep_spool (self->recording))
    warn (self, _ ("The recording was kept, and Fenceline’s window will offer to recover it"));
  return FALSE;
}

/* Protects the launched program's executable and its standard input from being overwritten by the
 * output. The operands are protected already, but the executable may be found through PATH. */
static void
add_inputs_of_launch (const char *program)
{
  g_autofree char *path = g_find_program_in_path (program);

  if (path != NULL)
    fnl_input_new (path);
  fnl_input_new ("-");
}

/* Checks that @path can be written, so that a failure comes before the game starts and not after an
 * hour of play. */
static gboolean
check_output (const char *path, GError **error)
{
  g_autoptr (FnlOutput) output = NULL;

  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && !g_file_test (path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
    return TRUE;

  return (output = fnl_output_new (path, error)) != NULL;
}

static gboolean
run (FnlCli *cli, GError **error)
{
  static const FnlRecordingFuncs funcs = { changed, spike_saved, warn, ended, warn };
  const char *dot = strrchr (cli->output, '.');
  g_autofree char *stem =
      dot != NULL ? g_strndup (cli->output, dot - cli->output) : g_strdup ("fenceline");
  Run self = { .wants_snapshot = given.memory_snapshot };
  FnlRecordingOptions parsed;
  FnlSource *source;
  gboolean succeeded;

  if (cli->operands[0] != NULL)
    add_inputs_of_launch (cli->operands[0]);

  /* With --duration the command should end unattended, so do not wait forever for the launched game
   * to connect. */
  if (cli->operands[0] != NULL && given.duration != NULL)
    self.start_timeout = FNL_DEFAULT_START_TIMEOUT;

  if (!parse_options (cli, &parsed, error)
      || !parse_length ("--start-timeout", given.start_timeout, &self.start_timeout, error)
      || !check_output (cli->output, error)
      || (source = open_source (cli, self.start_timeout, error)) == NULL)
    return FALSE;

  if (given.listen_unreal != NULL || given.ask_unreal != NULL)
    fnl_cli_warn ("%s", fnl_source_get_activity (source));

  parsed.flight.spike_stem = stem;
  self.is_disk_only = parsed.disk_only;
  self.recording = fnl_recording_new (source, &parsed, &funcs, &self);
  if (given.gpu_statistics)
    fnl_recording_send_command (self.recording,
                                &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_SET_KINDS,
                                                    .kinds = FNL_TRACE_KIND_GPU_STATISTICS,
                                                    .enabled = TRUE });

  wait_for_end (&self);
  succeeded = save (&self, cli, error);

  fnl_recording_close (self.recording);
  g_clear_error (&self.error);
  g_free (self.outcome);
  return succeeded;
}

const FnlCommand fnl_record_command = {
  .name = "record",
  .operands = N_ ("[-- PROGRAM ARGUMENT…]"),
  .summary = N_ ("Record a running game, or start one and record it"),
  .n_operands = FNL_ANY_OPERANDS,
  .flags = FNL_CLI_OUTPUT,
  .options = options,
  .add_options = add_source_options,
  .run = run,
};
