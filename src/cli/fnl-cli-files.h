/* Refuses a command line that would write over one of its inputs, before the command runs.
 *
 * A command declares nothing for this. Its operands are inputs, and the placeholder in an option's
 * help tells the rest: FILE is read, and one that starts with OUT is written. */

#pragma once

#include "fnl-cli.h"

G_BEGIN_DECLS

/* Protects the inputs of @command until the process ends, and checks its outputs. */
gboolean fnl_cli_check_files (const FnlCommand *command, const FnlCli *cli, GError **error);

G_END_DECLS
