/* Names the PLT stubs through which an x86-64 module calls into other modules. They have no
 * symbols, but each jumps through a GOT slot whose relocation names the target. */

#pragma once

#include "fnl-symbol-table.h"

void fnl_plt_add_stubs (GArray *symbols, Elf *elf);
