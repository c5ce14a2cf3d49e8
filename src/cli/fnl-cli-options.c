/* The options that commands share, and running a command: from its arguments to its exit status. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <locale.h>

#include "fnl-cli.h"
#include "fnl-error.h"
#include "fnl-input.h"
#include "fnl-output.h"

typedef enum
{
  OPTION_FRAME,
  OPTION_FRAME_MARKER,
  OPTION_PROCESS,
  OPTION_ENCODING,
  OPTION_TICK_RATE,
  OPTION_FRAME_TIME,
  OPTION_FROM,
  OPTION_TO,
  OPTION_TRACKS,
  OPTION_BUDGET,
  OPTION_WAITS,
  OPTION_OUTPUT,
  OPTION_FORMAT,
  OPTION_SECTION,
  OPTION_FILTER,
  OPTION_SORT,
  OPTION_LIMIT,
  N_OPTIONS,
} Option;

static const struct
{
  FnlCliFlags flag;
  const char *name;
  const char *placeholder;
  const char *description;
  char letter;
} shared_options[N_OPTIONS] = {
  { FNL_CLI_FRAME, "frame", N_ ("NUMBER"), N_ ("Only the frame with this number") },
  { FNL_CLI_TRACE, "frame-marker", N_ ("NAME"),
    N_ ("Take the spans or instants of this name as the game frames") },
  { FNL_CLI_TRACE, "process", N_ ("NAME[:PID[:SWAPCHAIN]]"),
    N_ ("Choose from a log of several processes") },
  { FNL_CLI_TRACE, "encoding", N_ ("NAME"),
    N_ ("The encoding of a text file that is not UTF-8, such as UTF-16 or WINDOWS-1252") },
  { FNL_CLI_TRACE, "tick-rate", N_ ("HZ"),
    N_ ("The ticks a second of a capture that does not state them") },
  { FNL_CLI_TRACE, "frame-time", "presented|displayed",
    N_ ("Which frames to take from a log with generated frames") },
  { FNL_CLI_RANGE, "from", N_ ("TIME"), N_ ("Start here, such as 1.5s") },
  { FNL_CLI_RANGE, "to", N_ ("TIME"), N_ ("Stop here") },
  { FNL_CLI_TRACKS, "tracks", N_ ("FILTER"), N_ ("Only the tracks whose names pass this filter") },
  { FNL_CLI_BUDGET, "budget", N_ ("TIME"), N_ ("The frame budget, such as 16.7ms or 60fps") },
  { FNL_CLI_WAITS, "waits", N_ ("FILTER"), N_ ("The names of the timers that wait") },
  { FNL_CLI_OUTPUT, "output", N_ ("OUT"), N_ ("Write to this file"), 'o' },
  { FNL_CLI_REPORT, "format", N_ ("FORMAT"), N_ ("table, csv, json or markdown") },
  { FNL_CLI_REPORT, "section", N_ ("KEY"), N_ ("Only this part of the report") },
  { FNL_CLI_REPORT, "filter", N_ ("FILTER"), N_ ("Only the rows that pass this filter") },
  { FNL_CLI_REPORT, "sort", N_ ("KEY"), N_ ("Sort by this column; -KEY puts the largest first") },
  { FNL_CLI_REPORT, "limit", N_ ("N"), N_ ("At most this many rows") },
};

/* The arguments as they were typed. */
typedef struct
{
  char *values[N_OPTIONS];
  char **operands;
  gboolean skips_cache;
  char *help; /* the help text, if --help was given */
} Arguments;

static void
arguments_clear (Arguments *arguments)
{
  for (Option option = 0; option < N_OPTIONS; option++)
    g_free (arguments->values[option]);

  g_strfreev (arguments->operands);
  g_free (arguments->help);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

/* Returns GLib's help text with @usage in place of its usage line, which would put the options
 * before the command. */
static char *
dup_help (GOptionContext *context, const char *usage)
{
  g_autofree char *help = g_option_context_get_help (context, TRUE, NULL);

  return g_strconcat (usage, strstr (help, "\n\n"), NULL);
}

static gboolean
split_arguments (const FnlCommand *command, char **argv, Arguments *arguments, GError **error)
{
  g_autofree char *usage = g_strdup_printf (_ ("Usage: %s %s [OPTION…] %s"), g_get_prgname (),
                                            command->name, _ (command->operands));
  gboolean wants_help = FALSE;
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) copy = g_strdupv (argv);
  GOptionEntry entries[N_OPTIONS + 4] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->operands },
    { "help", 'h', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &wants_help },
  };
  guint n_entries = 2;

  for (Option option = 0; option < N_OPTIONS; option++)
    if ((command->flags & shared_options[option].flag) != 0)
      entries[n_entries++] = (GOptionEntry){
        .long_name = shared_options[option].name,
        .short_name = shared_options[option].letter,
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &arguments->values[option],
        .description = shared_options[option].description,
        .arg_description = shared_options[option].placeholder,
      };

  if ((command->flags & FNL_CLI_TRACE) != 0)
    entries[n_entries++] = (GOptionEntry){
      .long_name = "no-cache",
      .arg_data = &arguments->skips_cache,
      .description = N_ ("Neither read nor write the index of a big trace"),
    };

  if (command->add_options != NULL)
    command->add_options (context);
  if (command->options != NULL)
    g_option_context_add_main_entries (context, command->options, GETTEXT_PACKAGE);

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_set_summary (context, _ (command->summary));

  if (!g_option_context_parse_strv (context, &copy, error))
    return FALSE;

  if (wants_help)
    arguments->help = dup_help (context, usage);

  if (arguments->operands == NULL)
    arguments->operands = g_new0 (char *, 1);

  if (!wants_help && command->n_operands != FNL_ANY_OPERANDS
      && g_strv_length (arguments->operands) != (guint) command->n_operands)
    return fnl_cli_fail_usage (error, "%s", usage);

  return TRUE;
}

static gboolean
parse_budget (const char *text, FnlTime *budget, GError **error)
{
  if (text != NULL && g_str_has_suffix (text, "fps"))
    {
      char *end;
      double rate = g_ascii_strtod (text, &end);

      *budget = g_str_equal (end, "fps") && rate >= 0.001 ? (FnlTime) (FNL_SECOND / rate + 0.5) : 0;
    }
  else if (!fnl_cli_parse_time ("--budget", text, budget, error))
    return FALSE;

  if (text != NULL && *budget <= 0)
    return fnl_cli_fail_usage (error, _ ("--budget: “%s” is not a positive time or rate"), text);

  return TRUE;
}

static gboolean
parse_style (const FnlCommand *command, char **values, FnlReportStyle *style, GError **error)
{
  const char *const formats[] = {
    "table", "csv", "json", "markdown", (command->flags & FNL_CLI_JUNIT) != 0 ? "junit" : NULL,
    NULL,
  };
  guint format = FNL_REPORT_TABLE;
  guint64 limit = G_MAXUINT;

  if (!fnl_cli_parse_choice ("--format", values[OPTION_FORMAT], formats, &format, error))
    return FALSE;

  if (values[OPTION_LIMIT] != NULL
      && !g_ascii_string_to_unsigned (values[OPTION_LIMIT], 10, 0, G_MAXUINT, &limit, NULL))
    return fnl_cli_fail_usage (error, _ ("--limit: “%s” is not a number of rows"),
                               values[OPTION_LIMIT]);

  *style = (FnlReportStyle){
    .format = format,
    .section = values[OPTION_SECTION],
    .filter = values[OPTION_FILTER],
    .sort = values[OPTION_SORT],
    .limit = limit,
  };

  return TRUE;
}

static gboolean
parse_read_options (char **values, FnlReadOptions *options, GError **error)
{
  static const char *const frame_times[] = { "presented", "displayed", NULL };
  const char *tick_rate = values[OPTION_TICK_RATE];
  guint choice = 0;

  *options = (FnlReadOptions){
    .frame_marker = values[OPTION_FRAME_MARKER],
    .process = values[OPTION_PROCESS],
    .encoding = values[OPTION_ENCODING],
  };

  if (tick_rate != NULL && !fnl_parse_tick_rate (tick_rate, &options->tick_rate))
    return fnl_cli_fail_usage (
        error, _ ("--tick-rate: “%s” is not a number of ticks a second, such as 10000000"),
        tick_rate);

  if (!fnl_cli_parse_choice ("--frame-time", values[OPTION_FRAME_TIME], frame_times, &choice,
                             error))
    return FALSE;

  if (values[OPTION_FRAME_TIME] != NULL)
    options->frame_time = FNL_FRAME_TIME_PRESENTED + choice;

  return TRUE;
}

static gboolean
parse_arguments (const FnlCommand *command, Arguments *arguments, FnlCli *cli, GError **error)
{
  char **values = arguments->values;

  *cli = (FnlCli){
    .operands = arguments->operands,
    .skips_cache = arguments->skips_cache,
    .from = FNL_TIME_NONE,
    .to = FNL_TIME_NONE,
    .frame = values[OPTION_FRAME],
    .tracks = values[OPTION_TRACKS],
    .budget = FNL_DEFAULT_BUDGET,
    .waits = values[OPTION_WAITS],
    .output = values[OPTION_OUTPUT],
  };

  for (Option option = 0; option < N_OPTIONS; option++)
    if (option != OPTION_OUTPUT && values[option] != NULL
        && !g_utf8_validate (values[option], -1, NULL))
      return fnl_cli_fail_usage (error, _ ("--%s: the value is not UTF-8"),
                                 shared_options[option].name);

  if (!parse_read_options (values, &cli->read_options, error)
      || !fnl_cli_parse_time ("--from", values[OPTION_FROM], &cli->from, error)
      || !fnl_cli_parse_time ("--to", values[OPTION_TO], &cli->to, error)
      || !parse_budget (values[OPTION_BUDGET], &cli->budget, error)
      || !parse_style (command, values, &cli->style, error))
    return FALSE;

  cli->read_options.skips_levels = (command->flags & FNL_CLI_DRAWS) == 0;

  if (cli->to != FNL_TIME_NONE && cli->from >= cli->to)
    return fnl_cli_fail_usage (error, _ ("--to must be later than --from"));

  if ((command->flags & FNL_CLI_OUTPUT) != 0 && cli->output == NULL)
    return fnl_cli_fail_usage (error, _ ("Name the file to write with -o"));

  return TRUE;
}

/* The values given to the @options whose arg_description starts with @prefix, such as "FILE". */
static GPtrArray *
list_values (const GOptionEntry *options, const char *prefix)
{
  GPtrArray *values = g_ptr_array_new ();

  for (const GOptionEntry *entry = options; entry != NULL && entry->long_name != NULL; entry++)
    {
      if (entry->arg_description == NULL || !g_str_has_prefix (entry->arg_description, prefix))
        continue;

      if (entry->arg == G_OPTION_ARG_FILENAME && *(char **) entry->arg_data != NULL)
        g_ptr_array_add (values, *(char **) entry->arg_data);
      else if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
        for (char **value = *(char ***) entry->arg_data; value != NULL && *value != NULL; value++)
          g_ptr_array_add (values, *value);
    }

  return values;
}

/* Refuses a command line that would overwrite one of its inputs, and protects the inputs until the
 * process ends. Operands are inputs. An option is an input if its arg_description starts with FILE,
 * and an output if it starts with OUT. */
static gboolean
check_files (const FnlCommand *command, const FnlCli *cli, GError **error)
{
  g_autoptr (GPtrArray) inputs = list_values (command->options, "FILE");
  g_autoptr (GPtrArray) outputs = list_values (command->options, "OUT");

  for (char **operand = cli->operands; *operand != NULL; operand++)
    fnl_input_new (*operand);
  for (guint i = 0; i < inputs->len; i++)
    fnl_input_new (inputs->pdata[i]);

  if (cli->output != NULL)
    g_ptr_array_add (outputs, (char *) cli->output);
  if ((command->flags & FNL_CLI_REPORT) != 0)
    g_ptr_array_add (outputs, (char *) "-");

  for (guint i = 0; i < outputs->len; i++)
    if (!fnl_inputs_check_output (outputs->pdata[i], error))
      return FALSE;

  return TRUE;
}

static gboolean
run_on_intact_data (const FnlCommand *command, FnlCli *cli, GError **error)
{
  g_autoptr (GCancellable) damaged =
      (command->flags & FNL_CLI_SKIMS) != 0 ? g_cancellable_new () : NULL;
  gboolean ok;

  cli->style.damaged = damaged;
  ok = command->run (cli, error);
  cli->style.damaged = NULL;
  if (!g_cancellable_is_cancelled (damaged))
    return ok;

  fnl_cli_warn (_ ("The cached index was damaged; reading the trace again"));
  g_clear_error (error);

  return command->run (cli, error);
}

static gboolean
run_command (const FnlCommand *command, Arguments *arguments, FnlCli *cli, GError **error)
{
  if (arguments->help != NULL)
    return fnl_output_save ("-", arguments->help, strlen (arguments->help), error);

  if (!parse_arguments (command, arguments, cli, error) || !check_files (command, cli, error))
    return FALSE;

  /* Machine-readable output must not depend on the locale, even in the numbers of its messages. */
  if (!fnl_report_style_is_for_people (&cli->style))
    setlocale (LC_NUMERIC, "C");

  return run_on_intact_data (command, cli, error);
}

FnlExitStatus
fnl_cli_run (const FnlCommand *command, char **argv)
{
  g_auto (Arguments) arguments = { 0 };
  g_autoptr (GError) error = NULL;
  FnlCli cli = { 0 };

  g_return_val_if_fail (command != NULL && argv != NULL, FNL_EXIT_USAGE);

  if (split_arguments (command, argv, &arguments, &error)
      && run_command (command, &arguments, &cli, &error))
    return cli.status;

  fnl_cli_warn ("%s", error->message);

  if (error->domain == G_OPTION_ERROR
      || g_error_matches (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE))
    return FNL_EXIT_USAGE;

  return FNL_EXIT_IO;
}
