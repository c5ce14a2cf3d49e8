/* Reads the ELF tables of the loaded libraries, where the dynamic linker has no API to ask. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A library's relocation slot, such as a GOT entry, with the address of the variable @name. */
typedef struct
{
  const char *name;
  void **address;
  bool is_read_only;
} FnlGlElfSlot;

/* A number that grows whenever a library is loaded. */
uint64_t fnl_gl_elf_count_loads (void);

/* Finds the first slot, in any loaded library, for which @is_wanted returns true. The dynamic
 * linker is locked during that callback. */
bool fnl_gl_elf_find_slot (bool (*is_wanted) (const FnlGlElfSlot *slot), FnlGlElfSlot *slot);

bool fnl_gl_elf_write_slot (const FnlGlElfSlot *slot, void *value);

/* Looks up @name in musl's own symbol table. musl has no dlvsym(), which is how we get past our own
 * hook of dlsym() on glibc. */
void *fnl_gl_elf_find_in_musl (const char *name);
