/* Validates an entry of .eh_frame before libdw interprets it. libdw allocates room up to the
 * highest register number that an entry names, so four damaged bytes could cost gigabytes. */

#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct
{
  const guint8 *identity; /* the file's e_ident */
  Elf_Data data;
  guint64 address;
} FnlFrameSection;

/* The address range that an FDE covers. Both members are 0 if the FDE uses an unusual pointer
 * encoding. */
typedef struct
{
  guint64 start;
  guint32 size;
} FnlFrameCode;

/* Whether there is a valid FDE at @offset. Sets @code to the address range that it covers. */
gboolean fnl_frame_entry_check (FnlFrameSection *section, guint64 offset, FnlFrameCode *code);
