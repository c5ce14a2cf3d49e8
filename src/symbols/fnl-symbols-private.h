/* The internal calls of FnlModuleSet and FnlAddressSpace, for the unwinder and the symbolizer. */

#pragma once

#include "modules/fnl-module.h"

typedef struct
{
  FnlModule *module; /* NULL for an unknown address */
  guint64 address;   /* the address in the module's ELF file, without the load bias */
} FnlCodePlace;

/* Functions for the thread that unwinds. The modules that they return last as long as the set. */
FnlModule *fnl_module_set_open_file (FnlModuleSet *self,
                                     GPid pid,
                                     const FnlMapping *mapping,
                                     const char *path,
                                     gboolean is_main);
FnlModule *fnl_module_set_open_vdso (FnlModuleSet *self, gboolean is_like_ours);
FnlModule *fnl_module_set_add_generated (FnlModuleSet *self, GPid pid);
FnlCodeId fnl_module_set_intern (FnlModuleSet *self, FnlCodePlace place);

/* The module and the address that @code stands for. Safe from any thread. */
FnlCodePlace fnl_module_set_get_place (FnlModuleSet *self, FnlCodeId code);

FnlCodePlace fnl_address_space_find (FnlAddressSpace *self, guint64 address);
