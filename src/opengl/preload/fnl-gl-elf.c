#include "config.h"

#include "fnl-gl-elf.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE_BYTES ((uintptr_t) 4096)

#ifdef __x86_64__
typedef Elf64_Rela Relocation;
#define RELOCATION_SYMBOL ELF64_R_SYM
#define RELOCATIONS DT_RELA
#define RELOCATIONS_SIZE DT_RELASZ
#define N_RELATIVE_RELOCATIONS DT_RELACOUNT
#else
typedef Elf32_Rel Relocation;
#define RELOCATION_SYMBOL ELF32_R_SYM
#define RELOCATIONS DT_REL
#define RELOCATIONS_SIZE DT_RELSZ
#define N_RELATIVE_RELOCATIONS DT_RELCOUNT
#endif

typedef ElfW (Dyn) Entry;
typedef ElfW (Sym) Symbol;
typedef ElfW (Phdr) Segment;

typedef struct
{
  bool (*is_wanted) (const FnlGlElfSlot *slot);
  FnlGlElfSlot *slot;
} Search;

static uintptr_t
get_value (const Entry *entries, int tag)
{
  for (; entries != NULL && entries->d_tag != DT_NULL; entries++)
    if (entries->d_tag == tag)
      return entries->d_un.d_val;

  return 0;
}

/* Returns the address of the table @tag in a dynamic section. glibc has already added the library's
 * @base to it, but musl has not. */
static const void *
get_table (const Entry *entries, int tag, uintptr_t base)
{
  uintptr_t address = get_value (entries, tag);

  return (const void *) (address != 0 && address < base ? base + address : address);
}

static int
note_loads (struct dl_phdr_info *object, size_t size, void *count)
{
  *(uint64_t *) count = object->dlpi_adds;
  return 1;
}

uint64_t
fnl_gl_elf_count_loads (void)
{
  uint64_t count = 0;

  dl_iterate_phdr (note_loads, &count);
  return count;
}

static bool
is_read_only (const struct dl_phdr_info *object, uintptr_t offset)
{
  for (const Segment *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
       segment++)
    if (segment->p_type == PT_GNU_RELRO && offset >= (segment->p_vaddr & -PAGE_BYTES)
        && offset < ((segment->p_vaddr + segment->p_memsz) & -PAGE_BYTES))
      return true;

  return false;
}

static int
search_object (struct dl_phdr_info *object, size_t size, void *data)
{
  const Search *search = data;
  uintptr_t base = object->dlpi_addr;
  const Entry *entries = NULL;
  const Relocation *relocations;
  const Symbol *symbols;
  const char *names;
  size_t count;

  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      entries = (const Entry *) (base + object->dlpi_phdr[i].p_vaddr);

  relocations = get_table (entries, RELOCATIONS, base);
  symbols = get_table (entries, DT_SYMTAB, base);
  names = get_table (entries, DT_STRTAB, base);
  count = get_value (entries, RELOCATIONS_SIZE) / sizeof *relocations;
  if (relocations == NULL || symbols == NULL || names == NULL)
    return 0;

  for (size_t i = get_value (entries, N_RELATIVE_RELOCATIONS); i < count; i++)
    {
      const Symbol *symbol = &symbols[RELOCATION_SYMBOL (relocations[i].r_info)];
      uintptr_t offset = relocations[i].r_offset;

      if (ELF32_ST_TYPE (symbol->st_info) != STT_OBJECT)
        continue;

      *search->slot = (FnlGlElfSlot){ names + symbol->st_name, (void **) (base + offset) };
      if (search->is_wanted (search->slot))
        {
          search->slot->is_read_only = is_read_only (object, offset);
          return 1;
        }
    }

  return 0;
}

bool
fnl_gl_elf_find_slot (bool (*is_wanted) (const FnlGlElfSlot *slot), FnlGlElfSlot *slot)
{
  return dl_iterate_phdr (search_object, &(Search){ is_wanted, slot }) != 0;
}

bool
fnl_gl_elf_write_slot (const FnlGlElfSlot *slot, void *value)
{
  void *page = (void *) ((uintptr_t) slot->address & -PAGE_BYTES);

  /* The page is left writable, since another thread may be about to write to it too. */
  if (slot->is_read_only && mprotect (page, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
    return false;

  *slot->address = value;
  return true;
}

void *
fnl_gl_elf_find_in_musl (const char *name)
{
  void *libc = dlopen ("libc.so", RTLD_LAZY | RTLD_NOLOAD);
  const struct link_map *map;
  const Symbol *symbols;
  const uint32_t *hash;
  const char *names;

  if (libc == NULL || dlinfo (libc, RTLD_DI_LINKMAP, (void *) &map) != 0)
    return NULL;

  symbols = get_table (map->l_ld, DT_SYMTAB, map->l_addr);
  names = get_table (map->l_ld, DT_STRTAB, map->l_addr);
  hash = get_table (map->l_ld, DT_HASH, map->l_addr);

  /* The hash table's second word is the number of symbols. */
  for (uint32_t i = 0; hash != NULL && symbols != NULL && names != NULL && i < hash[1]; i++)
    if (strcmp (names + symbols[i].st_name, name) == 0)
      return (void *) (map->l_addr + symbols[i].st_value);

  return NULL;
}
