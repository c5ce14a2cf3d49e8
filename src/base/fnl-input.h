/* The files that this process has read and still uses, which no FnlOutput may overwrite. */

#pragma once

#include <glib.h>

typedef struct _FnlInput FnlInput;

/* Protects the file at @path from being overwritten by an FnlOutput, until the result is freed. "-"
 * is standard input. */
FnlInput *fnl_input_new (const char *path);
void fnl_input_free (FnlInput *self);

/* Fails with FNL_ERROR_INVALID_VALUE if @output is the file of an FnlInput, by any name or link.
 * "-" is standard output. Safe from any thread. */
gboolean fnl_inputs_check_output (const char *output, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlInput, fnl_input_free)
