#include "config.h"

#include "fnl-symbolizer.h"

#include <xxhash.h>

#include "fnl-interner.h"
#include "fnl-symbols-private.h"
#include "names/fnl-jit-map.h"
#include "names/fnl-module-names.h"

typedef struct
{
  guint n_locations;
  const FnlNamedLocation *locations[];
} Answer;

/* An interned location. `alone` points to `named`, as a one-element list for addresses that resolve
 * to only this location. */
typedef struct
{
  FnlNamedLocation named;
  const FnlNamedLocation *alone;
} Location;

struct _FnlSymbolizer
{
  FnlModuleSet *modules;
  GPtrArray *folders; /* the folders to search for debug files */
  char *jit_folder;
  FnlInterner *texts;
  GHashTable *locations; /* FnlCodeLocation with interned strings -> Location */
  GPtrArray *answers;    /* a cache, indexed by FnlCodeId: Answer, or NULL if not resolved yet */
  GHashTable *names;     /* from FnlModule to FnlModuleNames */
  GHashTable *jit_maps;  /* from FnlModule to FnlJitMap */
};

static guint
hash_location (gconstpointer data)
{
  const FnlCodeLocation *location = data;
  const gsize fields[] = { (gsize) location->function, (gsize) location->file, location->line };

  return XXH3_64bits (fields, sizeof fields);
}

static gboolean
are_locations_equal (gconstpointer first, gconstpointer second)
{
  const FnlCodeLocation *a = first;
  const FnlCodeLocation *b = second;

  return a->function == b->function && a->module == b->module && a->file == b->file
         && a->line == b->line && a->flags == b->flags;
}

FnlSymbolizer *
fnl_symbolizer_new (FnlModuleSet *modules)
{
  FnlSymbolizer *self;

  g_return_val_if_fail (modules != NULL, NULL);

  self = g_new0 (FnlSymbolizer, 1);
  self->modules = fnl_module_set_ref (modules);
  self->folders = g_ptr_array_new_with_free_func (g_free);
  self->jit_folder = g_strdup ("/tmp");
  self->texts = fnl_interner_new ();
  self->locations = g_hash_table_new_full (hash_location, are_locations_equal, NULL, g_free);
  self->answers = g_ptr_array_new_with_free_func (g_free);
  self->names = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) fnl_module_names_free);
  self->jit_maps = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) fnl_jit_map_free);
  g_ptr_array_add (self->folders, g_strdup ("/usr/lib/debug"));

  return self;
}

void
fnl_symbolizer_free (FnlSymbolizer *self)
{
  g_hash_table_unref (self->jit_maps);
  g_hash_table_unref (self->names);
  g_ptr_array_unref (self->answers);
  g_hash_table_unref (self->locations);
  fnl_interner_unref (self->texts);
  g_free (self->jit_folder);
  g_ptr_array_unref (self->folders);
  fnl_module_set_unref (self->modules);
  g_free (self);
}

void
fnl_symbolizer_add_debug_folder (FnlSymbolizer *self, const char *folder)
{
  g_return_if_fail (self != NULL && folder != NULL);

  g_ptr_array_insert (self->folders, self->folders->len - 1, g_strdup (folder));
}

void
fnl_symbolizer_set_jit_folder (FnlSymbolizer *self, const char *folder)
{
  g_return_if_fail (self != NULL && folder != NULL);

  g_free (self->jit_folder);
  self->jit_folder = g_strdup (folder);
}

static const char *
intern_text (FnlSymbolizer *self, const char *text)
{
  return text != NULL ? fnl_interner_add (self->texts, text, strlen (text)) : NULL;
}

static const Location *
intern_location (FnlSymbolizer *self, FnlCodeLocation wanted)
{
  Location *location;

  wanted.function = intern_text (self, wanted.function);
  wanted.module = intern_text (self, wanted.module);
  wanted.file = intern_text (self, wanted.file);

  if ((location = g_hash_table_lookup (self->locations, &wanted)) == NULL)
    {
      location = g_new (Location, 1);
      location->named.key = FNL_FIRST_LOCATION_KEY + g_hash_table_size (self->locations);
      location->named.location = wanted;
      location->alone = &location->named;
      g_hash_table_insert (self->locations, &location->named.location, location);
    }

  return location;
}

static const Location *
name_generated (FnlSymbolizer *self, FnlCodePlace place)
{
  const FnlModule *module = place.module;
  FnlJitMap *map = g_hash_table_lookup (self->jit_maps, module);
  const char *name;

  if (map == NULL)
    {
      map = fnl_jit_map_new (self->jit_folder, module->generator, module->generator_start);
      g_hash_table_insert (self->jit_maps, place.module, map);
    }

  name = fnl_jit_map_find (map, place.address);

  return intern_location (self,
                          (FnlCodeLocation){ name != NULL ? name : module->name, module->name });
}

static Answer *
answer_new (FnlSymbolizer *self, FnlCodePlace place)
{
  FnlModuleNames *names = g_hash_table_lookup (self->names, place.module);
  g_autoptr (GArray) frames = NULL;
  Answer *answer;

  if (names == NULL)
    {
      names = fnl_module_names_new (place.module, self->folders);
      g_hash_table_insert (self->names, place.module, names);
    }

  frames = fnl_module_names_dup_frames (names, place.address);
  answer = g_malloc (sizeof *answer + frames->len * sizeof answer->locations[0]);
  answer->n_locations = frames->len;

  for (guint i = 0; i < frames->len; i++)
    {
      const FnlSourceFrame *frame = &g_array_index (frames, FnlSourceFrame, i);
      FnlCodeLocation location = { frame->name.text, place.module->name, frame->file, frame->line };

      if (i > 0)
        location.flags |= FNL_CODE_INLINED;
      if (place.module->is_system || frame->name.is_standard)
        location.flags |= FNL_CODE_SYSTEM;

      answer->locations[i] = &intern_location (self, location)->named;
    }

  return answer;
}

const FnlNamedLocation *const *
fnl_symbolizer_resolve (FnlSymbolizer *self, FnlCodeId code, guint *n_locations)
{
  Answer *answer;

  g_return_val_if_fail (self != NULL && n_locations != NULL, NULL);

  answer = code < self->answers->len ? self->answers->pdata[code] : NULL;
  if (answer == NULL)
    {
      FnlCodePlace place = fnl_module_set_get_place (self->modules, code);

      *n_locations = 1;
      if (place.module == NULL)
        return &intern_location (self, (FnlCodeLocation){ .flags = FNL_CODE_UNKNOWN })->alone;
      if (place.module->generator != 0)
        return &name_generated (self, place)->alone;

      if (code >= self->answers->len)
        g_ptr_array_set_size (self->answers, code + 1);
      answer = self->answers->pdata[code] = answer_new (self, place);
    }

  *n_locations = answer->n_locations;

  return answer->locations;
}
