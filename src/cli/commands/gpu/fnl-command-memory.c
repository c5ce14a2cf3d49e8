/* `fenceline-cli memory`: prints, draws or compares snapshots of GPU memory. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "fnl-error.h"
#include "fnl-treemap-painter.h"
#include "gpu-memory/fnl-gpu-memory-difference.h"
#include "o3de/fnl-o3de-memory-save.h"

#define N_ROWS_FOR_PEOPLE 20

static char *number;
static char *before_path;
static char *before_number;
static char *save_path;
static char *treemap_path;
static char *size;
static gboolean hides_unused;
static gboolean is_dark;

static const GOptionEntry options[] = {
  { "snapshot", 0, 0, G_OPTION_ARG_FILENAME, &number, N_ ("Counted from 1 (default: the last)"),
    N_ ("NUMBER") },
  { "before", 0, 0, G_OPTION_ARG_FILENAME, &before_path,
    N_ ("Compare with a snapshot of this file"), N_ ("FILE") },
  { "before-snapshot", 0, 0, G_OPTION_ARG_FILENAME, &before_number,
    N_ ("Compare with this snapshot"), N_ ("NUMBER") },
  { "save", 0, 0, G_OPTION_ARG_FILENAME, &save_path, N_ ("Save the snapshot as JSON"), N_ ("OUT") },
  { "treemap", 0, 0, G_OPTION_ARG_FILENAME, &treemap_path,
    N_ ("Draw the treemaps as a PNG or SVG picture"), N_ ("OUT") },
  { "size", 0, 0, G_OPTION_ARG_FILENAME, &size, N_ ("In pixels (default: 1920x1080)"), N_ ("WxH") },
  { "hide-unused", 0, 0, G_OPTION_ARG_NONE, &hides_unused,
    N_ ("Leave unused bytes out of the treemaps") },
  { "dark", 0, 0, G_OPTION_ARG_NONE, &is_dark, N_ ("Use dark colors") },
  G_OPTION_ENTRY_NULL,
};

/* Returns the snapshot whose number, from 1, is @text, or the last one if @text is NULL. @path and
 * @option are for error messages. */
static FnlGpuMemorySnapshot *
choose_snapshot (const FnlSession *session,
                 const char *path,
                 const char *option,
                 const char *text,
                 GError **error)
{
  const GPtrArray *snapshots = session->memory_snapshots;
  guint64 chosen = snapshots->len;

  if (snapshots->len == 0)
    g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA, _ ("%s has no snapshot of GPU memory"), path);
  else if (text != NULL && !g_ascii_string_to_unsigned (text, 10, 1, snapshots->len, &chosen, NULL))
    fnl_cli_fail_usage (error, _ ("%s: “%s” is not a number from 1 to %u"), option, text,
                        snapshots->len);
  else
    return snapshots->pdata[chosen - 1];

  return NULL;
}

static void
add_snapshot (FnlReport *report, FnlGpuMemorySnapshot *snapshot)
{
  guint64 count, bytes;

  fnl_gpu_memory_get_totals (snapshot, &count, &bytes);
  fnl_report_add_count (report, "allocation_count", _ ("Allocations"), count);
  fnl_report_add_bytes (report, "allocation_bytes", _ ("Their size"), bytes);
  fnl_report_add_text (report, "note", _ ("Note"), fnl_gpu_memory_get_note (snapshot));

  fnl_report_take_table (report, "heaps", _ ("Heaps"),
                         fnl_heap_table_new (snapshot, FNL_GPU_MEMORY_FOR_REPORT), G_MAXUINT);
  fnl_report_take_table (report, "pools", _ ("Pools"),
                         fnl_pool_table_new (snapshot, FNL_GPU_MEMORY_FOR_REPORT), G_MAXUINT);
  fnl_report_take_table (report, "allocations", _ ("Allocations"),
                         fnl_gpu_allocation_table_new (snapshot, FNL_GPU_MEMORY_FOR_REPORT),
                         N_ROWS_FOR_PEOPLE);
  fnl_report_set_main (report, "allocations");
}

static gboolean
add_difference (FnlReport *report,
                const FnlCli *cli,
                FnlSession *session,
                FnlGpuMemorySnapshot *after,
                GError **error)
{
  g_autoptr (FnlSession) other =
      before_path != NULL ? fnl_cli_load (cli, before_path, error) : fnl_session_ref (session);
  FnlGpuMemorySnapshot *before = other != NULL
                                     ? choose_snapshot (other, before_path ?: cli->operands[0],
                                                        "--before-snapshot", before_number, error)
                                     : NULL;
  FnlTable *table;
  guint64 gained, lost;

  if (before == NULL)
    return FALSE;

  table = fnl_gpu_memory_difference_new (before, after, FNL_GPU_MEMORY_FOR_REPORT);
  fnl_gpu_memory_difference_get_totals (table, &gained, &lost);
  fnl_report_add_bytes (report, "gained_bytes", _ ("Appeared or grew"), gained);
  fnl_report_add_bytes (report, "lost_bytes", _ ("Went or shrank"), lost);
  fnl_report_take_table (report, "differences", _ ("Differences"), table, N_ROWS_FOR_PEOPLE);
  fnl_report_set_main (report, "differences");

  return TRUE;
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlSession) session = NULL;
  FnlGpuMemorySnapshot *snapshot;
  int width = 0, height = 0;

  if (!fnl_cli_parse_picture_size (size, &width, &height, error)
      || (treemap_path != NULL && !fnl_cli_check_picture_path ("--treemap", treemap_path, error))
      || (session = fnl_cli_load (cli, cli->operands[0], error)) == NULL
      || (snapshot = choose_snapshot (session, cli->operands[0], "--snapshot", number, error))
             == NULL)
    return FALSE;

  fnl_report_add_count (report, "snapshots", _ ("Snapshots"), session->memory_snapshots->len);
  add_snapshot (report, snapshot);

  if (((before_path != NULL || before_number != NULL)
       && !add_difference (report, cli, session, snapshot, error))
      || (save_path != NULL && !fnl_gpu_memory_snapshot_save (snapshot, save_path, error))
      || (treemap_path != NULL
          && !fnl_treemap_save_picture (snapshot, hides_unused ? FNL_GPU_MEMORY_HIDE_UNUSED : 0,
                                        width, height, is_dark, treemap_path, error)))
    return FALSE;

  if (g_strcmp0 (save_path, "-") == 0 || g_strcmp0 (treemap_path, "-") == 0)
    return TRUE;

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_gpu_memory_command = {
  .name = "memory",
  .operands = N_ ("FILE"),
  .summary = N_ ("Print, draw or compare snapshots of GPU memory"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
