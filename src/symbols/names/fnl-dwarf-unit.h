/* An index of one compilation unit's DWARF, to save libdw a walk of the unit for each address. */

#pragma once

#include <elfutils/libdw.h>

#include "fnl-id-map.h"
#include "fnl-range-table.h"
#include "modules/fnl-module.h"

/* The limit on the nesting of DIEs. Real code nests far less deeply. */
#define FNL_MAX_DIE_DEPTH 256

typedef struct
{
  FnlAddressRange range;
  Dwarf_Die die;
} FnlDieRange;

typedef struct
{
  gboolean is_damaged;
  GArray *functions; /* FnlDieRange */

  /* The highest end address of the functions that the linker discarded, which DWARF places at
   * address 0. No source line is looked up below it, as their lines overlap those of real code. */
  guint64 dropped_end;

  /* From the DIE offset of a function, type or namespace to that of its parent scope. */
  FnlIdMap parents;
} FnlDwarfUnit;

FnlDwarfUnit *fnl_dwarf_unit_new (Dwarf_Die *root, const FnlModule *module);
void fnl_dwarf_unit_free (FnlDwarfUnit *self);

/* Appends the address ranges of @die that are in the module's code to @table. A range at address 0
 * is of a function that the linker discarded, and raises @dropped_end to its end. Returns FALSE if
 * the ranges cannot be read. */
gboolean fnl_die_add_ranges (Dwarf_Die *die,
                             const FnlModule *module,
                             GArray *table,
                             guint64 *dropped_end);
