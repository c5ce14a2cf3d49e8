/* `fenceline-cli cache`: tells how much the cache of indexes holds, or clears it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "cache/fnl-cache.h"
#include "fnl-commands.h"

static gboolean clears;

static const GOptionEntry options[] = {
  { "clear", 0, 0, G_OPTION_ARG_NONE, &clears, N_ ("Remove every index first") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autofree char *folder = fnl_cache_dup_folder ();
  g_autofree char *name = g_filename_display_name (folder);
  FnlCacheUsage usage;

  if (clears && !fnl_cache_clear (error))
    return FALSE;

  usage = fnl_cache_get_usage ();
  fnl_report_add_text (report, "folder", _ ("Folder"), name);
  fnl_report_add_count (report, "index_count", _ ("Indexes"), usage.n_indexes);
  fnl_report_add_bytes (report, "size_bytes", _ ("Size"), usage.size);
  fnl_report_add_bytes (report, "limit_bytes", _ ("Limit"), fnl_cache_get_max_size ());

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_cache_command = {
  .name = "cache",
  .operands = N_ ("[--clear]"),
  .summary = N_ ("Tell how much the indexes of big traces take, or remove them"),
  .flags = FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
