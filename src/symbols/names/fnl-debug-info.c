#include "config.h"

#include "fnl-debug-info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "fnl-debug-file.h"
#include "fnl-dwarf-unit.h"

/* The most DIE references or enclosing scopes that are followed to build a function's name. */
#define MAX_NAME_STEPS 32

struct _FnlDebugInfo
{
  FnlModule *module;
  char *path;
  Dwarf *dwarf;
  FnlDebugFile *shared_file; /* the file with the DWARF that dwz shares between modules, or NULL */
  Dwarf *shared_dwarf;
  GArray *roots;     /* FnlDieRange: the address ranges of the compilation units */
  GHashTable *units; /* Dwarf_CU -> FnlDwarfUnit, filled on demand */
};

static void
clear_frame (gpointer data)
{
  FnlSourceFrame *frame = data;

  g_free (frame->name.text);
  g_free (frame->file);
}

GArray *
fnl_source_frames_new (void)
{
  GArray *frames = g_array_new (FALSE, TRUE, sizeof (FnlSourceFrame));

  g_array_set_clear_func (frames, clear_frame);

  return frames;
}

gboolean
fnl_elf_has_debug_info (Elf *elf)
{
  return fnl_elf_find_section (elf, ".debug_info") != NULL
         || fnl_elf_find_section (elf, ".zdebug_info") != NULL;
}

/* Makes sure that the sections with strings end in a NUL, since libdw 0.188 returns strings that
 * run past the end of their section. Returns FALSE for an unterminated string section. In
 * .debug_info the last byte is set to NUL instead: a valid one has another byte there only in a
 * unit without functions. */
static gboolean
end_strings (Elf *elf)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    {
      const char *name = fnl_elf_get_section_name (elf, section);
      gboolean is_info = strstr (name, "debug_info") != NULL;
      gboolean is_strings = strstr (name, "debug_") != NULL && strstr (name, "_str") != NULL
                            && strstr (name, "_offsets") == NULL;
      const Elf_Data *data = is_info || is_strings ? elf_getdata (section, NULL) : NULL;
      char *last;

      if (data == NULL || data->d_buf == NULL || data->d_size == 0)
        continue;

      last = (char *) data->d_buf + data->d_size - 1;
      if (is_strings && *last != '\0')
        return FALSE;
      *last = '\0';
    }

  return TRUE;
}

static Dwarf *
begin_dwarf (Elf *elf)
{
  Dwarf *dwarf = dwarf_begin_elf (elf, DWARF_C_READ, NULL);

  if (dwarf != NULL && !end_strings (elf))
    g_clear_pointer (&dwarf, dwarf_end);

  return dwarf;
}

/* Opens the shared debug file that dwz made. Left to itself, libdw would map any file of that name,
 * without checking its build id. */
static gboolean
open_shared_file (FnlDebugInfo *self, const GPtrArray *folders)
{
  g_autoptr (GBytes) build_id = NULL;
  const char *name;
  const void *id;
  gssize size = dwelf_dwarf_gnu_debugaltlink (self->dwarf, &name, &id);

  if (size <= 0)
    return size == 0;

  build_id = g_bytes_new (id, size);
  self->shared_file = fnl_debug_file_find_shared (self->path, name, build_id, folders);
  if (self->shared_file == NULL)
    return FALSE;

  self->shared_dwarf = begin_dwarf (self->shared_file->elf);
  if (self->shared_dwarf == NULL || !fnl_elf_file_is_intact (self->shared_file->file))
    return FALSE;

  dwarf_setalt (self->dwarf, self->shared_dwarf);

  return TRUE;
}

/* Indexes the address ranges of the compilation units. .debug_aranges would be quicker, but clang
 * does not write it. */
static gboolean
read_roots (FnlDebugInfo *self)
{
  gboolean is_sound = TRUE;
  guint64 dropped_end = 0;
  Dwarf_CU *unit = NULL;
  guint n_units = 0;
  Dwarf_Die root;
  guint8 type;
  int result;

  for (; (result = dwarf_get_units (self->dwarf, unit, &unit, NULL, &type, &root, NULL)) == 0;
       n_units++)
    if (root.addr == NULL || dwarf_tag (&root) == DW_TAG_invalid)
      is_sound = FALSE;
    else if (type == DW_UT_compile || type == DW_UT_skeleton)
      is_sound &= fnl_die_add_ranges (&root, self->module, self->roots, &dropped_end);

  fnl_range_table_sort (self->roots);

  return is_sound && result > 0 && n_units > 0;
}

FnlDebugInfo *
fnl_debug_info_new (FnlModule *module, Elf *elf, const char *path, const GPtrArray *folders)
{
  g_autoptr (FnlDebugInfo) self = g_new0 (FnlDebugInfo, 1);

  self->module = module;
  self->path = g_strdup (path);
  self->roots = g_array_new (FALSE, FALSE, sizeof (FnlDieRange));
  self->units = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) fnl_dwarf_unit_free);
  self->dwarf = begin_dwarf (elf);

  if (self->dwarf == NULL || !open_shared_file (self, folders) || !read_roots (self))
    fnl_module_report (module, FNL_MODULE_DEBUG_DAMAGED, path);

  return self->roots->len > 0 ? g_steal_pointer (&self) : NULL;
}

void
fnl_debug_info_free (FnlDebugInfo *self)
{
  g_hash_table_unref (self->units);
  g_array_unref (self->roots);
  dwarf_end (self->dwarf);
  dwarf_end (self->shared_dwarf);
  g_clear_pointer (&self->shared_file, fnl_debug_file_free);
  g_free (self->path);
  g_free (self);
}

/* The index of the compilation unit that @die is in, or NULL if the unit is damaged. */
static const FnlDwarfUnit *
get_unit (FnlDebugInfo *self, Dwarf_Die *die)
{
  FnlDwarfUnit *unit = g_hash_table_lookup (self->units, die->cu);
  Dwarf_Die root;

  if (unit == NULL && dwarf_diecu (die, &root, NULL, NULL) != NULL)
    {
      unit = fnl_dwarf_unit_new (&root, self->module);
      g_hash_table_insert (self->units, die->cu, unit);
    }

  return unit != NULL && !unit->is_damaged ? unit : NULL;
}

static guint32
get_number (Dwarf_Attribute *attribute)
{
  Dwarf_Word number;

  return dwarf_formudata (attribute, &number) == 0 && number <= G_MAXUINT32 ? number : 0;
}

/* Follows @die's abstract origins and specifications to the DIE that declares it. */
static Dwarf_Die
find_declaration (Dwarf_Die die)
{
  Dwarf_Attribute link;
  Dwarf_Die next;

  for (int i = 0; i < MAX_NAME_STEPS
                  && (dwarf_attr (&die, DW_AT_abstract_origin, &link) != NULL
                      || dwarf_attr (&die, DW_AT_specification, &link) != NULL)
                  && dwarf_formref_die (&link, &next) != NULL;
       i++)
    die = next;

  return die;
}

static const char *
get_scope_name (Dwarf_Die *die)
{
  const char *name = dwarf_diename (die);

  if (name != NULL)
    return name;

  return dwarf_tag (die) == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed type}";
}

/* Builds a function's qualified name from its enclosing scopes, since GCC gives no mangled name to
 * a function with internal linkage. */
static char *
dup_qualified_name (FnlDebugInfo *self, Dwarf_Die die)
{
  gboolean is_call_operator = g_strcmp0 (dwarf_diename (&die), "operator()") == 0;
  g_autoptr (GString) name = NULL;

  if (dwarf_diename (&die) == NULL)
    return NULL;

  name = g_string_new (dwarf_diename (&die));

  for (int i = 0; i < MAX_NAME_STEPS; i++)
    {
      Dwarf_Die declaration = find_declaration (die);
      const FnlDwarfUnit *unit = get_unit (self, &declaration);
      guint64 parent;

      if (unit == NULL)
        return NULL;

      parent = fnl_id_map_lookup (&unit->parents, dwarf_dieoffset (&declaration));
      if (parent == FNL_ID_MAP_MISSING
          || dwarf_offdie (dwarf_cu_getdwarf (declaration.cu), parent, &die) == NULL)
        break;

      g_string_prepend (name, "::");
      g_string_prepend (name, i == 0 && is_call_operator && dwarf_diename (&die) == NULL
                                  ? "{lambda}"
                                  : get_scope_name (&die));
    }

  return g_string_free (g_steal_pointer (&name), FALSE);
}

static char *
dup_path (Dwarf_Die *root, const char *file)
{
  Dwarf_Attribute attribute;
  const char *folder = dwarf_formstring (dwarf_attr (root, DW_AT_comp_dir, &attribute));

  if (file == NULL)
    return NULL;
  if (g_path_is_absolute (file))
    return g_canonicalize_filename (file, "/");
  if (folder != NULL && g_path_is_absolute (folder))
    return g_canonicalize_filename (file, folder);

  return g_strdup (file);
}

/* The path of the source file whose number is in @attribute, or NULL. @attribute may be NULL. */
static char *
dup_file (Dwarf_Attribute *attribute)
{
  Dwarf_Files *files;
  Dwarf_Half version;
  Dwarf_Die root;

  if (attribute == NULL
      || dwarf_cu_die (attribute->cu, &root, &version, NULL, NULL, NULL, NULL, NULL) == NULL
      || (version < 5 && get_number (attribute) == 0)
      || dwarf_getsrcfiles (&root, &files, NULL) != 0)
    return NULL;

  return dup_path (&root, dwarf_filesrc (files, get_number (attribute), NULL, NULL));
}

static gboolean
is_declared_by_system (Dwarf_Die *die)
{
  static const char *const folders[] = { "/usr/include/", "/usr/lib/gcc/", "/usr/lib/llvm",
                                         "/usr/lib/clang/", "/rustc/" };
  Dwarf_Attribute attribute;
  g_autofree char *file = dup_file (dwarf_attr_integrate (die, DW_AT_decl_file, &attribute));

  for (gsize i = 0; i < G_N_ELEMENTS (folders) && file != NULL; i++)
    if (g_str_has_prefix (file, folders[i]))
      return TRUE;

  return FALSE;
}

static FnlFunctionName
find_name (FnlDebugInfo *self, Dwarf_Die *die)
{
  FnlFunctionName name = { 0 };
  Dwarf_Attribute attribute;
  const char *symbol =
      dwarf_formstring (dwarf_attr_integrate (die, DW_AT_linkage_name, &attribute));
  char *text;

  if (symbol == NULL)
    symbol = dwarf_formstring (dwarf_attr_integrate (die, DW_AT_MIPS_linkage_name, &attribute));

  if (symbol != NULL && fnl_symbol_is_mangled (symbol))
    name = fnl_function_name_from_symbol (symbol);
  else if ((text = dup_qualified_name (self, *die)) != NULL)
    name = fnl_function_name_take (text);

  name.is_standard |= is_declared_by_system (die);

  return name;
}

static FnlSourceFrame *
get_last (GArray *frames)
{
  return &g_array_index (frames, FnlSourceFrame, frames->len - 1);
}

/* Sets @inner to the lexical block or inlined call in @scope that contains @address. Like libdw,
 * returns 0 if found, 1 if not, and -1 for an error. */
static int
find_inner_scope (Dwarf_Die *scope, guint64 address, Dwarf_Die *inner)
{
  int result;

  for (result = dwarf_child (scope, inner); result == 0; result = dwarf_siblingof (inner, inner))
    {
      int tag = dwarf_tag (inner);
      int has_address = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block
                            ? dwarf_haspc (inner, address)
                            : 0;

      if (has_address != 0)
        return has_address > 0 ? 0 : -1;
    }

  return result;
}

/* Whether the inlined @call is really a part of @caller. When GCC splits a function and then
 * inlines the part again, it describes that as the function calling itself from the line of its
 * declaration. */
static gboolean
is_own_part (Dwarf_Die *call, Dwarf_Die *caller)
{
  Dwarf_Attribute call_line;
  Dwarf_Attribute line;

  return find_declaration (*call).addr == find_declaration (*caller).addr
         && get_number (dwarf_attr (call, DW_AT_call_line, &call_line))
                == get_number (dwarf_attr_integrate (call, DW_AT_decl_line, &line));
}

static gboolean
add_inlined (FnlDebugInfo *self, Dwarf_Die function, guint64 address, GArray *frames)
{
  Dwarf_Die scope = function;

  for (int depth = 0; depth < FNL_MAX_DIE_DEPTH; depth++)
    {
      FnlSourceFrame frame = { 0 };
      Dwarf_Attribute attribute;
      Dwarf_Die inner;
      int result = find_inner_scope (&scope, address, &inner);

      if (result != 0)
        return result > 0;

      scope = inner;
      if (dwarf_tag (&scope) != DW_TAG_inlined_subroutine || is_own_part (&scope, &function))
        continue;

      function = scope;
      frame.name = find_name (self, &function);
      if (frame.name.text == NULL)
        return FALSE;

      get_last (frames)->file = dup_file (dwarf_attr (&function, DW_AT_call_file, &attribute));
      get_last (frames)->line = get_number (dwarf_attr (&function, DW_AT_call_line, &attribute));
      g_array_append_val (frames, frame);
    }

  return FALSE;
}

static gboolean
find_line (Dwarf_Die *root, guint64 address, FnlSourceFrame *frame)
{
  Dwarf_Lines *lines;
  Dwarf_Line *line;
  gsize n_lines;
  int number;

  if (!dwarf_hasattr (root, DW_AT_stmt_list))
    return TRUE;
  if (dwarf_getsrclines (root, &lines, &n_lines) != 0)
    return FALSE;

  if ((line = dwarf_getsrc_die (root, address)) != NULL && dwarf_lineno (line, &number) == 0)
    {
      frame->file = dup_path (root, dwarf_linesrc (line, NULL, NULL));
      frame->line = MAX (number, 0);
    }

  return TRUE;
}

static gboolean
find_in_unit (FnlDebugInfo *self, Dwarf_Die *root, guint64 address, GArray *frames)
{
  const FnlDwarfUnit *unit = get_unit (self, root);
  FnlDieRange *function;

  if (unit == NULL)
    return FALSE;

  g_array_set_size (frames, 1);

  if ((function = fnl_range_table_find (unit->functions, address)) != NULL)
    {
      get_last (frames)->name = find_name (self, &function->die);
      if (!add_inlined (self, function->die, address, frames))
        return FALSE;
    }

  return address < unit->dropped_end || find_line (root, address, get_last (frames));
}

void
fnl_debug_info_find (FnlDebugInfo *self, guint64 address, GArray *frames)
{
  FnlDieRange *root = fnl_range_table_find (self->roots, address);

  if (root != NULL && !find_in_unit (self, &root->die, address, frames))
    {
      g_array_set_size (frames, 0);
      fnl_module_report (self->module, FNL_MODULE_DEBUG_DAMAGED, self->path);
    }
}
