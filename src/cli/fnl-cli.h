/* The interface of a fenceline-cli command, and the helpers that commands share.
 *
 * A command is one file that defines an FnlCommand, and a line in fnl-commands.h and in main.c. Its
 * own options go into static variables. Declare text options as G_OPTION_ARG_FILENAME, so that GLib
 * does not convert them from the locale's encoding. */

#pragma once

#include "fnl-load.h"
#include "fnl-query.h"
#include "report/fnl-report.h"

typedef enum
{
  FNL_EXIT_DONE = 0,
  FNL_EXIT_FAILED = 1, /* a budget is broken, or a comparison found a regression */
  FNL_EXIT_USAGE = 2,  /* for G_OPTION_ERROR and FNL_ERROR_INVALID_VALUE */
  FNL_EXIT_IO = 3,     /* for any error that is not a usage error */
} FnlExitStatus;

/* The shared options that a command takes. */
typedef enum
{
  FNL_CLI_TRACE = 1 << 0,  /* the options that fill FnlReadOptions, and --no-cache */
  FNL_CLI_RANGE = 1 << 1,  /* --from, --to */
  FNL_CLI_TRACKS = 1 << 2, /* --tracks */
  FNL_CLI_BUDGET = 1 << 3, /* --budget */
  FNL_CLI_WAITS = 1 << 4,  /* --waits */
  FNL_CLI_OUTPUT = 1 << 5, /* -o, which is then required */
  FNL_CLI_REPORT = 1 << 6, /* --format, --section, --filter, --sort, --limit */
  FNL_CLI_JUNIT = 1 << 7,  /* --format junit, which the command writes itself */

  /* The command may read only a few spans, so the cached index is verified lazily, as they are
   * read. If it proves damaged, the command is run again, so it must be safe to repeat. */
  FNL_CLI_SKIMS = 1 << 8,

  /* The command draws the timeline, so its trace needs detail levels. */
  FNL_CLI_DRAWS = 1 << 9,
  FNL_CLI_FRAME = 1 << 10, /* --frame, in place of a range; see fnl_cli_choose_range() */
} FnlCliFlags;

/* The command line, parsed and checked. An option that was not given is NULL or FNL_TIME_NONE. */
typedef struct
{
  char **operands; /* never NULL */
  FnlReadOptions read_options;
  gboolean skips_cache;
  FnlTime from; /* `from` and `to` count from the start of the trace */
  FnlTime to;
  const char *frame;
  const char *tracks;
  FnlTime budget; /* FNL_DEFAULT_BUDGET if it was not given */
  const char *waits;
  const char *output;
  FnlReportStyle style;

  /* Set by a command that reports the problems itself, so that fnl_cli_load() does not. */
  gboolean hides_problems;
  FnlExitStatus status; /* the exit status if the command returns TRUE */
} FnlCli;

#define FNL_ANY_OPERANDS (-1)

typedef struct
{
  const char *name;
  const char *operands; /* the operands in the usage line, such as "FILE"; marked with N_() */
  const char *summary;  /* one line for the help; marked with N_() */
  int n_operands;
  FnlCliFlags flags;
  const GOptionEntry *options; /* the command's own options, or NULL */
  /* Adds options that are built at run time; may be NULL. */
  void (*add_options) (GOptionContext *context);
  gboolean (*run) (FnlCli *cli, GError **error);
} FnlCommand;

/* Parses the arguments after the command's name, which is @argv[0], and runs it. */
FnlExitStatus fnl_cli_run (const FnlCommand *command, char **argv);

/* Loads a trace. Shows progress on a terminal, and then the trace's problems, on standard error. */
FnlSession *fnl_cli_load (const FnlCli *cli, const char *path, GError **error);

/* Prints the problems of @session, and any hang, on standard error. If @session holds only the end
 * of the recording at @path, pass the full length of its unfinished frame as @hang_length;
 * otherwise 0. */
void fnl_cli_show_problems (const FnlSession *session, FnlTime hang_length, const char *path);

/* Returns the range that --from and --to select, in the times of @session. */
FnlRange fnl_cli_get_range (const FnlCli *cli, const FnlSession *session);

/* Returns a message that @session has no frames, which suggests span names for --frame-marker. */
char *fnl_cli_dup_frames_hint (const FnlSession *session);

/* Fails, with a hint, unless @range of the trace at @path has a whole game frame. */
gboolean fnl_cli_need_frames (const char *path,
                              const FnlSession *session,
                              FnlRange range,
                              GError **error);

/* Find the frame that --frame names, or the task that --task names, or fail with a usage error. */
gboolean fnl_cli_find_frame (const FnlSession *session,
                             FnlFrameKind kind,
                             const char *number,
                             guint64 *index,
                             GError **error);
gboolean fnl_cli_find_task (const FnlSession *session,
                            const char *id,
                            FnlTaskIndex *task,
                            GError **error);

/* Sets @range to the game frame that --frame names, or else to --from and --to. */
gboolean fnl_cli_choose_range (const FnlCli *cli,
                               const FnlSession *session,
                               FnlRange *range,
                               GError **error);

/* Returns the timers (FnlTimerId) called @name: one for each kind of track that has such a timer.
 * Fails if there is none, naming @option in the error. */
GArray *fnl_cli_list_timers (const FnlSession *session,
                             const char *option,
                             const char *name,
                             GError **error);

/* The notes (FnlNote) of the trace at @path. Prints a warning if they cannot be read. */
GPtrArray *fnl_cli_load_notes (const char *path, const FnlSession *session);

/* Returns the ids (FnlTrackId) of the tracks that pass --tracks. Fails if the filter matches
 * none. */
GArray *fnl_cli_list_tracks (const FnlCli *cli, const FnlSession *session, GError **error);

/* These parse @text, the value of @option, and name the option in errors. If @text is NULL, they
 * succeed and leave the result unchanged. */
gboolean fnl_cli_parse_time (const char *option, const char *text, FnlTime *time, GError **error);
gboolean fnl_cli_parse_choice (const char *option,
                               const char *text,
                               const char *const *choices,
                               guint *choice,
                               GError **error);

/* Reads the value of --size; NULL gives the default. */
gboolean fnl_cli_parse_picture_size (const char *text, int *width, int *height, GError **error);

gboolean fnl_cli_check_picture_path (const char *option, const char *path, GError **error);

/* Converts @from and @to, which count from the start of @session, to a range of its times.
 * FNL_TIME_NONE leaves that side unbounded. */
FnlRange fnl_cli_make_range (const FnlSession *session, FnlTime from, FnlTime to);

/* Sets an error that ends the program with FNL_EXIT_USAGE, and returns FALSE. */
gboolean fnl_cli_fail_usage (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Prints one line on standard error, after the program's name. Control characters are made
 * visible. */
void fnl_cli_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);
