/* The commands, each of which is in a file of its own. */

#pragma once

#include "fnl-cli.h"

G_BEGIN_DECLS

extern const FnlCommand fnl_frames_command;
extern const FnlCommand fnl_info_command;
extern const FnlCommand fnl_stats_command;

G_END_DECLS
