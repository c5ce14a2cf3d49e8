/* Source lines and inlined functions, from a module's DWARF. */

#pragma once

#include "fnl-function-name.h"
#include "modules/fnl-module.h"

/* A function, and where in the source it is. */
typedef struct
{
  FnlFunctionName name; /* its text may be NULL */
  char *file;           /* or NULL */
  guint32 line;
} FnlSourceFrame;

/* An empty array of FnlSourceFrame, which frees their texts. */
GArray *fnl_source_frames_new (void);

typedef struct _FnlDebugInfo FnlDebugInfo;

gboolean fnl_elf_has_debug_info (Elf *elf);

/* Reads all the DWARF of @elf, which is the file at @path and must outlast the result. Reports to
 * @module and returns NULL if that fails. */
FnlDebugInfo *fnl_debug_info_new (FnlModule *module,
                                  Elf *elf,
                                  const char *path,
                                  const GPtrArray *folders);
void fnl_debug_info_free (FnlDebugInfo *self);

/* Fills the empty @frames with the function at @address and those inlined there, outermost first.
 * All but the first have names. It stays empty if nothing is known. */
void fnl_debug_info_find (FnlDebugInfo *self, guint64 address, GArray *frames);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlDebugInfo, fnl_debug_info_free)
