/* The options of the commands that draw. */

#pragma once

#include "fnl-cli.h"

G_BEGIN_DECLS

/* Reads the value of --size; NULL gives the default. */
gboolean fnl_cli_parse_picture_size (const char *text, int *width, int *height, GError **error);

gboolean fnl_cli_check_picture_path (const char *option, const char *path, GError **error);

G_END_DECLS
