#include "config.h"

#include "fnl-vk-registry.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Entries are reused but never freed, so that readers need no lock. */
typedef struct RegistryEntry
{
  struct RegistryEntry *next;
  _Atomic (const void *) key; /* the loader's dispatch pointer, or NULL while the entry is free */
  void *state;
} RegistryEntry;

static _Atomic (RegistryEntry *) entries;

static const void *
get_key (const void *handle)
{
  return *(const void *const *) handle;
}

static RegistryEntry *
find_entry (const void *handle)
{
  const void *key = get_key (handle);
  RegistryEntry *entry = entries;

  while (entry != NULL && entry->key != key)
    entry = entry->next;

  return entry;
}

bool
fnl_vk_registry_add (const void *handle, void *state)
{
  RegistryEntry *entry;

  /* Setting `state` after the key is safe: no lookup can come before the game has the handle. */
  for (entry = entries; entry != NULL; entry = entry->next)
    if (atomic_compare_exchange_strong (&entry->key, &(const void *){ NULL }, get_key (handle)))
      {
        entry->state = state;
        return true;
      }

  entry = malloc (sizeof *entry);
  if (entry == NULL)
    return false;

  *entry = (RegistryEntry){ entries, get_key (handle), state };
  while (!atomic_compare_exchange_weak (&entries, &entry->next, entry))
    ;

  return true;
}

void
fnl_vk_registry_remove (const void *handle)
{
  RegistryEntry *entry = find_entry (handle);

  if (entry != NULL)
    entry->key = NULL;
}

void *
fnl_vk_registry_get (const void *handle)
{
  const RegistryEntry *entry = find_entry (handle);

  return entry != NULL ? entry->state : NULL;
}
