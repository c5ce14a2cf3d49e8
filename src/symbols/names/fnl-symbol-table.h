/* The function symbols of a module and of its debug files. */

#pragma once

#include "fnl-range-table.h"
#include "modules/fnl-elf-file.h"

typedef struct
{
  FnlAddressRange range; /* one byte long if the symbol has no size */
  const char *name;
  guint8 has_size;
  guint8 is_stub; /* a PLT stub, which jumps to the function called `name` */
  guint8 is_local;
  guint8 is_obsolete; /* an old symbol version, which only old programs link to */
} FnlSymbol;

/* An empty array of FnlSymbol. Its names belong to the Elf handles that it is filled from. */
GArray *fnl_symbol_table_new (void);

/* Adds .symtab and .dynsym. Returns FALSE if one is damaged, which is then left out. */
gboolean fnl_symbol_table_add (GArray *symbols, Elf *elf);

/* Keeps only the most familiar alias at each address, and sorts the array for
 * fnl_range_table_find(). */
void fnl_symbol_table_finish (GArray *symbols);
