#include "config.h"

#include "fnl-module-set.h"

#include "fnl-symbols-private.h"

/* The limit on distinct code addresses, which bounds the memory of an endless recording. Further
 * addresses count as unknown. */
#define MAX_CODES (1 << 22)

struct _FnlModuleSet
{
  FnlModuleLog log;

  /* This lock also publishes new modules to the symbolizer's thread. It is a pthread mutex because
   * ThreadSanitizer would not see a GMutex. */
  pthread_mutex_t places_mutex;
  GArray *places; /* FnlCodePlace, by FnlCodeId */

  /* The members from here on belong to the thread that unwinds. */
  GPtrArray *modules;
  GHashTable *files; /* a string from dup_key() -> FnlModule */
  FnlModule *vdsos[2];
};

FnlModuleSet *
fnl_module_set_new (void)
{
  FnlModuleSet *self = g_atomic_rc_box_new0 (FnlModuleSet);

  pthread_mutex_init (&self->log.mutex, NULL);
  pthread_mutex_init (&self->places_mutex, NULL);
  self->places = g_array_new (FALSE, TRUE, sizeof (FnlCodePlace));
  g_array_set_size (self->places, FNL_CODE_ID_UNKNOWN + 1);
  self->modules = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_module_free);
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  return self;
}

FnlModuleSet *
fnl_module_set_ref (FnlModuleSet *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  FnlModuleSet *self = data;

  g_hash_table_unref (self->files);
  g_ptr_array_unref (self->modules);
  g_array_unref (self->places);
  g_clear_pointer (&self->log.problems, g_array_unref);
  pthread_mutex_destroy (&self->places_mutex);
  pthread_mutex_destroy (&self->log.mutex);
}

void
fnl_module_set_unref (FnlModuleSet *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

GArray *
fnl_module_set_take_problems (FnlModuleSet *self)
{
  GArray *problems;

  g_return_val_if_fail (self != NULL, NULL);

  pthread_mutex_lock (&self->log.mutex);
  problems = g_steal_pointer (&self->log.problems);
  pthread_mutex_unlock (&self->log.mutex);

  return problems;
}

static FnlModule *
keep (FnlModuleSet *self, FnlModule *module)
{
  g_ptr_array_add (self->modules, module);

  return module;
}

static char *
dup_key (const FnlMapping *mapping, const char *path, gboolean is_main)
{
  GString *key = g_string_new (is_main ? "main " : "library ");

  for (guint i = 0; i < mapping->build_id_size; i++)
    g_string_append_printf (key, "%02x", mapping->build_id[i]);
  if (mapping->build_id_size == 0)
    g_string_append_printf (key, "%u:%u:%" G_GUINT64_FORMAT, mapping->device_major,
                            mapping->device_minor, mapping->inode);
  g_string_append (key, path);

  return g_string_free (key, FALSE);
}

FnlModule *
fnl_module_set_open_file (FnlModuleSet *self,
                          GPid pid,
                          const FnlMapping *mapping,
                          const char *path,
                          gboolean is_main)
{
  g_autofree char *key = dup_key (mapping, path, is_main);
  FnlModule *known = g_hash_table_lookup (self->files, key);
  FnlModule *module;

  /* Check the content too: a library that is copied over the old one and loaded again keeps its
   * inode. */
  if (known != NULL && known->file != NULL && fnl_elf_file_is_intact (known->file))
    return known;

  module = fnl_module_new_file (&self->log, pid, mapping, path, is_main);
  if (known != NULL && known->has_failed && module->has_failed)
    {
      fnl_module_free (module);
      return known;
    }

  g_hash_table_insert (self->files, g_steal_pointer (&key), module);

  return keep (self, module);
}

FnlModule *
fnl_module_set_open_vdso (FnlModuleSet *self, gboolean is_like_ours)
{
  FnlModule **vdso = &self->vdsos[is_like_ours ? 1 : 0];

  if (*vdso == NULL)
    *vdso = keep (self, fnl_module_new_vdso (&self->log, is_like_ours));

  return *vdso;
}

FnlModule *
fnl_module_set_add_generated (FnlModuleSet *self, GPid pid)
{
  return keep (self, fnl_module_new_generated (&self->log, pid));
}

FnlCodeId
fnl_module_set_intern (FnlModuleSet *self, FnlCodePlace place)
{
  FnlModule *module = place.module;
  guint64 code;

  if (module == NULL)
    return FNL_CODE_ID_UNKNOWN;
  if ((code = fnl_id_map_lookup (&module->codes, place.address)) != FNL_ID_MAP_MISSING)
    return code;
  if (self->places->len == MAX_CODES)
    return FNL_CODE_ID_UNKNOWN;

  /* If the module's file failed to open, report that only now that a stack passes through it. */
  if (module->has_failed && module->codes.length == 0)
    fnl_module_report (module, module->failure, strerrordesc_np (module->failure_errno));

  pthread_mutex_lock (&self->places_mutex);
  code = self->places->len;
  g_array_append_val (self->places, place);
  pthread_mutex_unlock (&self->places_mutex);

  fnl_id_map_insert (&module->codes, place.address, code);

  return code;
}

FnlCodePlace
fnl_module_set_get_place (FnlModuleSet *self, FnlCodeId code)
{
  FnlCodePlace place = { 0 };

  pthread_mutex_lock (&self->places_mutex);
  if (code < self->places->len)
    place = g_array_index (self->places, FnlCodePlace, code);
  pthread_mutex_unlock (&self->places_mutex);

  return place;
}
