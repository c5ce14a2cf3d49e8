#include "config.h"

#include "fnl-module-names.h"

#include "fnl-debug-file.h"
#include "fnl-plt.h"

/* Every member but `module` and `symbols` may be NULL. */
struct _FnlModuleNames
{
  FnlModule *module;
  GArray *symbols;
  Elf *elf;
  FnlDebugFile *debug_file;
  FnlDebugFile *packed_symbols;
  FnlDebugInfo *debug_info;
  FnlFrameTable *frames;
};

static void
forget_debug_file (FnlModuleNames *self)
{
  g_array_set_size (self->symbols, 0);
  g_clear_pointer (&self->debug_info, fnl_debug_info_free);
  g_clear_pointer (&self->debug_file, fnl_debug_file_free);
}

static void
forget_all (FnlModuleNames *self)
{
  forget_debug_file (self);
  g_clear_pointer (&self->packed_symbols, fnl_debug_file_free);
  g_clear_pointer (&self->frames, fnl_frame_table_free);
  g_clear_pointer (&self->elf, elf_end);
}

static void
read_debug_file (FnlModuleNames *self, const GPtrArray *folders)
{
  FnlDebugFile *file = self->debug_file = fnl_debug_file_find (self->module, self->elf, folders);

  if (file == NULL)
    return;

  if (!fnl_symbol_table_add (self->symbols, file->elf))
    fnl_module_report (self->module, FNL_MODULE_DEBUG_DAMAGED, file->path);
  if (fnl_elf_has_debug_info (file->elf))
    self->debug_info = fnl_debug_info_new (self->module, file->elf, file->path, folders);

  if (!fnl_elf_file_is_intact (file->file))
    {
      fnl_module_report (self->module, FNL_MODULE_DEBUG_MISMATCH, file->path);
      forget_debug_file (self);
    }
}

static void
read_files (FnlModuleNames *self, const GPtrArray *folders)
{
  FnlModule *module = self->module;
  gboolean is_sound;

  if (fnl_elf_has_debug_info (self->elf))
    self->debug_info = fnl_debug_info_new (module, self->elf, module->path, folders);
  else
    read_debug_file (self, folders);

  is_sound = fnl_symbol_table_add (self->symbols, self->elf);
  if ((self->packed_symbols = fnl_debug_file_unpack (module, self->elf)) != NULL)
    is_sound &= fnl_symbol_table_add (self->symbols, self->packed_symbols->elf);

  fnl_plt_add_stubs (self->symbols, self->elf);
  fnl_symbol_table_finish (self->symbols);

  self->frames = fnl_frame_table_new (module->file);
  if (!is_sound || fnl_frame_table_is_damaged (self->frames))
    fnl_module_report (module, FNL_MODULE_DAMAGED, NULL);
}

FnlModuleNames *
fnl_module_names_new (FnlModule *module, const GPtrArray *folders)
{
  FnlModuleNames *self = g_new0 (FnlModuleNames, 1);

  self->module = module;
  self->symbols = fnl_symbol_table_new ();
  if (module->file == NULL)
    return self;

  if (fnl_elf_file_is_intact (module->file)
      && (self->elf = fnl_elf_file_begin (module->file)) != NULL)
    read_files (self, folders);

  /* Check that the file did not change while it was read. Nothing is read later, so later changes
   * do no harm. */
  if (self->elf == NULL || !fnl_elf_file_is_intact (module->file))
    {
      fnl_module_report (module, FNL_MODULE_REPLACED, NULL);
      forget_all (self);
    }

  return self;
}

void
fnl_module_names_free (FnlModuleNames *self)
{
  forget_all (self);
  g_array_unref (self->symbols);
  g_free (self);
}

static FnlFunctionName
name_symbol (const FnlSymbol *symbol)
{
  FnlFunctionName name = fnl_function_name_from_symbol (symbol->name);

  if (symbol->is_stub)
    {
      g_autofree char *target = name.text;

      /* A PLT stub counts as library code, since the game's programmer cannot change it. */
      name = (FnlFunctionName){ g_strconcat (target, "@plt", NULL), TRUE };
    }

  return name;
}

/* Names the function at @address. The symbol table wins over DWARF, since DWARF does not know a
 * function's public aliases. */
static void
name_function (FnlModuleNames *self, guint64 address, FnlFunctionName *name)
{
  const char *module = self->module->name;
  const FnlSymbol *symbol = fnl_range_table_find (self->symbols, address);
  guint64 start = 0;

  /* Hand-written assembly may have symbols without sizes. Find the function's start in .eh_frame,
   * and look for such a symbol there. */
  if (symbol == NULL && name->text == NULL && self->frames != NULL
      && (start = fnl_frame_table_find_function (self->frames, address)) != 0)
    {
      symbol = fnl_range_table_find (self->symbols, start);
      if (symbol != NULL && symbol->has_size)
        symbol = NULL;
    }

  if (symbol != NULL)
    {
      FnlFunctionName found = name_symbol (symbol);

      g_free (name->text);
      name->text = found.text;
      name->is_standard |= found.is_standard;
    }
  else if (start != 0)
    name->text = g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", module, start);
  else if (name->text == NULL)
    name->text = module[0] == '[' ? g_strdup (module) : g_strdup_printf ("[%s]", module);
}

GArray *
fnl_module_names_dup_frames (FnlModuleNames *self, guint64 address)
{
  GArray *frames = fnl_source_frames_new ();

  if (self->debug_info != NULL)
    fnl_debug_info_find (self->debug_info, address, frames);
  if (frames->len == 0)
    g_array_set_size (frames, 1);

  name_function (self, address, &g_array_index (frames, FnlSourceFrame, 0).name);

  return frames;
}
