/* The symbols and DWARF of one module, from its file and its debug files. It shares no libelf or
 * libdw handle with the unwinder, so another thread may use it. */

#pragma once

#include "fnl-debug-info.h"

typedef struct _FnlModuleNames FnlModuleNames;

/* Reads the module's file and debug files, which can take seconds. @folders are searched for debug
 * files. */
FnlModuleNames *fnl_module_names_new (FnlModule *module, const GPtrArray *folders);
void fnl_module_names_free (FnlModuleNames *self);

/* The function at @address and the functions inlined there (FnlSourceFrame), outermost first. There
 * is at least one, and each has a name. */
GArray *fnl_module_names_dup_frames (FnlModuleNames *self, guint64 address);
