/* Finds the files that hold what was stripped from a module. Only this machine is searched, and a
 * file is used only if it is from the same build. */

#pragma once

#include "modules/fnl-module.h"

typedef struct
{
  char *path;
  Elf *elf;
  FnlElfFile *file; /* NULL for MiniDebugInfo, which is decompressed into memory */
  GByteArray *image;
} FnlDebugFile;

/* Finds the debug file of @module: by its build id in each of @folders, and then by .gnu_debuglink.
 * @elf is a libelf handle of the module itself. */
FnlDebugFile *fnl_debug_file_find (FnlModule *module, Elf *elf, const GPtrArray *folders);

/* Finds the shared file into which dwz moved parts of the DWARF of the file @referrer. */
FnlDebugFile *fnl_debug_file_find_shared (const char *referrer,
                                          const char *name,
                                          GBytes *build_id,
                                          const GPtrArray *folders);

/* Decompresses the symbol table that Fedora and others leave in a module as MiniDebugInfo. */
FnlDebugFile *fnl_debug_file_unpack (FnlModule *module, Elf *elf);

void fnl_debug_file_free (FnlDebugFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlDebugFile, fnl_debug_file_free)
