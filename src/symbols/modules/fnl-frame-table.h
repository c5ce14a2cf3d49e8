/* A module's .eh_frame, which says where its functions are and how to unwind them. It is read
 * whole, and only one thread may use it. */

#pragma once

#include <elfutils/libdw.h>

#include "fnl-elf-file.h"

typedef struct _FnlFrameTable FnlFrameTable;

/* Reads the .eh_frame of @file. A file without one gives an empty table. */
FnlFrameTable *fnl_frame_table_new (const FnlElfFile *file);
void fnl_frame_table_free (FnlFrameTable *self);

/* Whether the file has an .eh_frame that cannot be read. */
gboolean fnl_frame_table_is_damaged (const FnlFrameTable *self);

/* The unwind state at @address, or NULL if no entry covers it or that entry is damaged. Free it
 * with free(). */
Dwarf_Frame *fnl_frame_table_dup_frame (FnlFrameTable *self, guint64 address, gboolean *is_damaged);

/* The start of the function that contains @address, or 0. */
guint64 fnl_frame_table_find_function (FnlFrameTable *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Dwarf_Frame, free)
