/* Reads the tables of the loaded libraries, for what the dynamic linker has no call. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The place where a library keeps the address of the variable @name. */
typedef struct
{
  const char *name;
  void **address;
  bool is_read_only;
} FnlGlElfSlot;

/* A number that grows whenever a library is loaded. */
uint64_t fnl_gl_elf_count_loads (void);

/* Finds the first slot that is wanted. The dynamic linker is locked during @is_wanted. */
bool fnl_gl_elf_find_slot (bool (*is_wanted) (const FnlGlElfSlot *slot), FnlGlElfSlot *slot);

bool fnl_gl_elf_write_slot (const FnlGlElfSlot *slot, void *value);

/* The function @name of musl, which has no dlvsym() to get past a hook of dlsym(). */
void *fnl_gl_elf_find_in_musl (const char *name);
