/* Source lines and inlined functions, from a module's DWARF. */

#pragma once

#include "fnl-function-name.h"
#include "modules/fnl-module.h"

/* A function, and where in the source it is. */
typedef struct
{
  FnlFunctionName name; /* `name.text` is NULL if the function is unknown */
  char *file;           /* or NULL */
  guint32 line;
} FnlSourceFrame;

/* An empty array of FnlSourceFrame, which owns the frames' strings. */
GArray *fnl_source_frames_new (void);

typedef struct _FnlDebugInfo FnlDebugInfo;

gboolean fnl_elf_has_debug_info (Elf *elf);

/* Loads the DWARF of @elf, which is the file at @path and must outlive the result. Damage is
 * reported to @module. Returns NULL if no compilation unit is usable. */
FnlDebugInfo *fnl_debug_info_new (FnlModule *module,
                                  Elf *elf,
                                  const char *path,
                                  const GPtrArray *folders);
void fnl_debug_info_free (FnlDebugInfo *self);

/* Fills the empty array @frames with the function at @address and the functions inlined there,
 * outermost first. Only the first may lack a name. @frames stays empty if the DWARF has nothing for
 * @address. */
void fnl_debug_info_find (FnlDebugInfo *self, guint64 address, GArray *frames);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlDebugInfo, fnl_debug_info_free)
