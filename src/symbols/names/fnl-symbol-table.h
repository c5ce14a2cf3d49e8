/* The functions that the symbol tables of a module and of its debug files name. */

#pragma once

#include "fnl-range-table.h"
#include "modules/fnl-elf-file.h"

typedef struct
{
  FnlAddressRange range; /* one byte for a symbol without a size */
  const char *name;
  guint8 has_size;
  guint8 is_stub; /* in the PLT; it jumps to the function of that name */
  guint8 is_local;
  guint8 is_obsolete; /* a version that only old programs link to */
} FnlSymbol;

/* An empty array of FnlSymbol. Its names belong to the Elf handles that it is filled from. */
GArray *fnl_symbol_table_new (void);

/* Adds .symtab and .dynsym. Returns FALSE if one is damaged, which is then left out. */
gboolean fnl_symbol_table_add (GArray *symbols, Elf *elf);

/* Keeps the best known name for each address, and readies the array for fnl_range_table_find(). */
void fnl_symbol_table_finish (GArray *symbols);
