/* What a command of fenceline-cli is, and what it is given.
 *
 * A command is one file that defines an FnlCommand, and a line in fnl-commands.h and in main.c. Its
 * own options go into static variables; take text as G_OPTION_ARG_FILENAME, which needs no locale.
 */

#pragma once

#include "fnl-load.h"
#include "fnl-query.h"
#include "report/fnl-report.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_EXIT_DONE = 0,
  FNL_EXIT_FAILED = 1, /* a budget or a comparison */
  FNL_EXIT_USAGE = 2,  /* from G_OPTION_ERROR and FNL_ERROR_INVALID_VALUE */
  FNL_EXIT_IO = 3,     /* from any other error */
} FnlExitStatus;

/* The shared options that a command takes. */
typedef enum
{
  FNL_CLI_TRACE = 1 << 0,  /* those of FnlReadOptions, and --no-cache */
  FNL_CLI_RANGE = 1 << 1,  /* --from, --to */
  FNL_CLI_TRACKS = 1 << 2, /* --tracks */
  FNL_CLI_BUDGET = 1 << 3, /* --budget */
  FNL_CLI_WAITS = 1 << 4,  /* --waits */
  FNL_CLI_OUTPUT = 1 << 5, /* -o, which is then required */
  FNL_CLI_REPORT = 1 << 6, /* --format, --section, --filter, --sort, --limit */
  FNL_CLI_JUNIT = 1 << 7,  /* --format junit, which the command writes itself */

  /* It may read few spans, so an index in the cache is verified only as they are read. Should one
   * be damaged, it is run again, which must replace any output other than a report. */
  FNL_CLI_SKIMS = 1 << 8,
} FnlCliFlags;

/* The command line, parsed and checked. What was not given is NULL or FNL_TIME_NONE. */
typedef struct
{
  char **operands; /* never NULL */
  FnlReadOptions read_options;
  gboolean skips_cache;
  FnlTime from; /* these two count from the start of the trace */
  FnlTime to;
  const char *tracks;
  FnlTime budget;
  const char *waits;
  const char *output;
  FnlReportStyle style;

  gboolean hides_problems; /* set it before loading to report them in another way */
  FnlExitStatus status;    /* of a command that returns TRUE */
} FnlCli;

#define FNL_ANY_OPERANDS (-1)

typedef struct
{
  const char *name;
  const char *operands; /* for the help, such as "FILE"; marked with N_() */
  const char *summary;  /* the same */
  int n_operands;
  FnlCliFlags flags;
  const GOptionEntry *options; /* its own, or NULL */
  gboolean (*run) (FnlCli *cli, GError **error);
} FnlCommand;

/* Parses the arguments after the command's name, which is @argv[0], and runs it. */
FnlExitStatus fnl_cli_run (const FnlCommand *command, char **argv);

/* Shows progress on a terminal, and then the trace's problems, both on standard error. */
FnlSession *fnl_cli_load (const FnlCli *cli, const char *path, GError **error);

void fnl_cli_show_problems (const FnlSession *session, const char *path);

/* --from and --to on the clock of @session. */
FnlRange fnl_cli_get_range (const FnlCli *cli, const FnlSession *session);

/* Says that @session has no frames, and names the spans that may mark them. */
char *fnl_cli_dup_frames_hint (const FnlSession *session);

/* Fails, with a hint, unless @range of the trace at @path has a whole game frame. */
gboolean fnl_cli_need_frames (const char *path,
                              const FnlSession *session,
                              FnlRange range,
                              GError **error);

/* These take the value of --frame and of --task. */
gboolean fnl_cli_find_frame (const FnlSession *session,
                             FnlFrameKind kind,
                             const char *number,
                             guint64 *index,
                             GError **error);
gboolean fnl_cli_find_task (const FnlSession *session,
                            const char *id,
                            FnlTaskIndex *task,
                            GError **error);

/* --budget, or the default one. */
FnlTime fnl_cli_get_budget (const FnlCli *cli);

/* The ids (FnlTrackId) that --tracks lets through. That it matches none is an error. */
GArray *fnl_cli_list_tracks (const FnlCli *cli, const FnlSession *session, GError **error);

/* These read the value of @option, and name it in their errors. A NULL @text changes nothing. */
gboolean fnl_cli_parse_time (const char *option, const char *text, FnlTime *time, GError **error);
gboolean fnl_cli_parse_choice (const char *option,
                               const char *text,
                               const char *const *choices,
                               guint *choice,
                               GError **error);

/* @from and @to count from the start of @session, and may be missing. */
FnlRange fnl_cli_make_range (const FnlSession *session, FnlTime from, FnlTime to);

/* Sets an error that ends the program with FNL_EXIT_USAGE, and returns FALSE. */
gboolean fnl_cli_fail_usage (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* One line on standard error, after the program's name. Control characters are made visible. */
void fnl_cli_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);

G_END_DECLS
