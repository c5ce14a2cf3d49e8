/* Checks an entry of .eh_frame before libdw runs it. libdw makes room for any register that an
 * entry names, so four damaged bytes could cost gigabytes. */

#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct
{
  const guint8 *identity; /* the file's e_ident */
  Elf_Data data;
  guint64 address;
} FnlFrameSection;

/* Whether there is a sound FDE at @offset. @function gets its start, or 0 in a rare encoding. */
gboolean fnl_frame_entry_check (FnlFrameSection *section, guint64 offset, guint64 *function);
