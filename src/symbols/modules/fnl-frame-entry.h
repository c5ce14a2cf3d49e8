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

/* The code that an FDE covers. Both members are 0 for one in a rare encoding. */
typedef struct
{
  guint64 start;
  guint32 size;
} FnlFrameCode;

/* Whether there is a sound FDE at @offset. */
gboolean fnl_frame_entry_check (FnlFrameSection *section, guint64 offset, FnlFrameCode *code);
