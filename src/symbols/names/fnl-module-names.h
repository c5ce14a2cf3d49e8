/* All that one file and its debug files say about its code. It shares no handle with the unwinder.
 */

#pragma once

#include "fnl-debug-info.h"

typedef struct _FnlModuleNames FnlModuleNames;

/* Reads the files, which can take seconds. @folders are those of debug files. */
FnlModuleNames *fnl_module_names_new (FnlModule *module, const GPtrArray *folders);
void fnl_module_names_free (FnlModuleNames *self);

/* The FnlSourceFrame of @address, outermost first. There is at least one, and each has a name. */
GArray *fnl_module_names_dup_frames (FnlModuleNames *self, guint64 address);
