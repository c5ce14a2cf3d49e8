#include "config.h"

#include "fnl-symbol-table.h"

#include "fnl-basics.h"
#include "fnl-function-name.h"

#define VERSION_HIDDEN 0x8000

GArray *
fnl_symbol_table_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (FnlSymbol));
}

/* Whether a symbol is an old version. A .symtab has "name@@VERSION" for the current version and
 * "name@VERSION" for older ones. A .dynsym has its @versions in a separate section. */
static gboolean
is_obsolete (const char *name, Elf_Data *versions, int index)
{
  const char *at = strchr (name, '@');
  GElf_Versym version;

  if (at != NULL)
    return at[1] != '@';

  return gelf_getversym (versions, index, &version) != NULL && (version & VERSION_HIDDEN) != 0;
}

static gboolean
add_section (GArray *symbols, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
  Elf_Data *data = elf_getdata (section, NULL);
  Elf_Scn *versions =
      header->sh_type == SHT_DYNSYM ? fnl_elf_find_section (elf, ".gnu.version") : NULL;
  Elf_Data *version_data = elf_getdata (versions, NULL);
  GElf_Sym entry;

  for (int i = 0; gelf_getsym (data, i, &entry) != NULL; i++)
    {
      int type = GELF_ST_TYPE (entry.st_info);
      FnlSymbol symbol;
      const char *name;

      if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF)
        continue;
      if ((name = elf_strptr (elf, header->sh_link, entry.st_name)) == NULL)
        return FALSE;

      symbol = (FnlSymbol){
        .range = { entry.st_value, fnl_size_add (entry.st_value, MAX (entry.st_size, 1)) },
        .name = name,
        .has_size = entry.st_size > 0,
        .is_local = GELF_ST_BIND (entry.st_info) == STB_LOCAL,
        .is_obsolete = is_obsolete (name, version_data, i),
      };
      if (*name != '\0' && *name != '@')
        g_array_append_val (symbols, symbol);
    }

  return data != NULL;
}

gboolean
fnl_symbol_table_add (GArray *symbols, Elf *elf)
{
  gboolean is_sound = !fnl_elf_has_lost_sections (elf);
  gboolean has_table[2] = { FALSE, FALSE };

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    {
      guint n_before = symbols->len;
      GElf_Shdr header;

      if (gelf_getshdr (section, &header) == NULL
          || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        continue;

      /* A valid file has at most one .symtab and one .dynsym, so a second one counts as damage. */
      if (has_table[header.sh_type == SHT_DYNSYM] || !add_section (symbols, elf, section, &header))
        {
          g_array_set_size (symbols, n_before);
          is_sound = FALSE;
        }

      has_table[header.sh_type == SHT_DYNSYM] = TRUE;
    }

  return is_sound;
}

static gsize
count_underscores (const char *name)
{
  return fnl_symbol_is_mangled (name) ? 0 : strspn (name, "_");
}

/* Orders two names for the same code so that the one that programmers write comes first: "read"
 * before "__libc_read", "free" before "cfree", and "open" before "open64". */
static int
compare_aliases (const FnlSymbol *a, const FnlSymbol *b)
{
  int order = FNL_COMPARE (b->has_size, a->has_size);

  if (order == 0)
    order = FNL_COMPARE (count_underscores (a->name), count_underscores (b->name));
  if (order == 0)
    order = FNL_COMPARE (a->is_obsolete, b->is_obsolete);
  if (order == 0)
    order = FNL_COMPARE (a->is_local, b->is_local);
  if (order == 0)
    order = FNL_COMPARE (strcspn (a->name, "@"), strcspn (b->name, "@"));

  return order != 0 ? order : strcmp (a->name, b->name);
}

void
fnl_symbol_table_finish (GArray *symbols)
{
  FnlSymbol *all = (FnlSymbol *) symbols->data;
  guint n_kept = 0;

  fnl_range_table_sort (symbols);

  for (guint i = 0; i < symbols->len; i++)
    if (n_kept == 0 || all[i].range.start != all[n_kept - 1].range.start)
      all[n_kept++] = all[i];
    else if (compare_aliases (&all[i], &all[n_kept - 1]) < 0)
      all[n_kept - 1] = all[i];

  fnl_range_table_sort (g_array_set_size (symbols, n_kept));
}
