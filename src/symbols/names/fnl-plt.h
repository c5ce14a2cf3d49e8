/* Names the stubs through which an x86-64 module calls into other modules. They have no symbols,
 * but each jumps through a slot that a relocation names. */

#pragma once

#include "fnl-symbol-table.h"

void fnl_plt_add_stubs (GArray *symbols, Elf *elf);
