#include "config.h"

#include "fnl-plt.h"

#include "fnl-id-map.h"

#define JUMP_SIZE 6

/* Reads a relocation section, and maps the address of each GOT slot in @slots to its symbol's name
 * in @names. */
static void
read_relocations (Elf *elf, const char *section_name, FnlIdMap *slots, GPtrArray *names)
{
  Elf_Scn *section = fnl_elf_find_section (elf, section_name);
  GElf_Shdr header;
  GElf_Shdr table_header;
  GElf_Rela relocation;
  Elf_Data *relocations;
  Elf_Data *table;

  if (gelf_getshdr (section, &header) == NULL
      || gelf_getshdr (elf_getscn (elf, header.sh_link), &table_header) == NULL)
    return;

  relocations = elf_getdata (section, NULL);
  table = elf_getdata (elf_getscn (elf, header.sh_link), NULL);

  for (int i = 0; gelf_getrela (relocations, i, &relocation) != NULL; i++)
    {
      guint type = GELF_R_TYPE (relocation.r_info);
      const char *name;
      GElf_Sym symbol;

      if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
          && gelf_getsym (table, GELF_R_SYM (relocation.r_info), &symbol) != NULL
          && (name = elf_strptr (elf, table_header.sh_link, symbol.st_name)) != NULL
          && *name != '\0')
        fnl_id_map_add_item (slots, relocation.r_offset, names, (gpointer) name);
    }
}

/* The address of the GOT slot in the "jmp *slot(%rip)" that starts a PLT stub, after any endbr64
 * and bnd; or 0. */
static guint64
find_slot (const guint8 *code, gsize size, guint64 address)
{
  gsize at = memcmp (code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
  gint32 distance;

  at += code[at] == 0xf2;
  if (at + JUMP_SIZE > size || code[at] != 0xff || code[at + 1] != 0x25)
    return 0;

  memcpy (&distance, code + at + 2, sizeof distance);

  return address + at + JUMP_SIZE + distance;
}

static void
add_section (GArray *symbols, Elf_Scn *section, const FnlIdMap *slots, const GPtrArray *names)
{
  const Elf_Data *data = elf_rawdata (section, NULL);
  GElf_Shdr header;
  gsize size;

  if (data == NULL || data->d_buf == NULL || gelf_getshdr (section, &header) == NULL)
    return;

  size = header.sh_entsize == 8 ? 8 : 16;

  for (gsize at = 0; at + size <= data->d_size; at += size)
    {
      guint64 address = header.sh_addr + at;
      guint64 slot = find_slot ((const guint8 *) data->d_buf + at, size, address);
      FnlSymbol stub = {
        .range = { address, address + size },
        .name = slot != 0 ? fnl_id_map_find_item (slots, slot, names) : NULL,
        .has_size = TRUE,
        .is_stub = TRUE,
      };

      if (stub.name != NULL)
        g_array_append_val (symbols, stub);
    }
}

void
fnl_plt_add_stubs (GArray *symbols, Elf *elf)
{
  static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got" };
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_auto (FnlIdMap) slots = { 0 };
  GElf_Ehdr header;

  if (gelf_getehdr (elf, &header) == NULL || header.e_machine != EM_X86_64)
    return;

  read_relocations (elf, ".rela.plt", &slots, names);
  read_relocations (elf, ".rela.dyn", &slots, names);

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    add_section (symbols, fnl_elf_find_section (elf, sections[i]), &slots, names);
}
