#include "config.h"

#include "fnl-vk-containers.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_CAPACITY 8

bool
fnl_vk_array_grow (void *items, uint32_t *capacity, uint64_t needed, size_t item_size)
{
  uint64_t wanted = LEAST_CAPACITY + needed + needed / 2;
  void *memory;

  memcpy (&memory, items, sizeof memory);
  memory = wanted <= UINT32_MAX ? reallocarray (memory, wanted, item_size) : NULL;
  if (memory == NULL)
    return false;

  memcpy (items, &memory, sizeof memory);
  *capacity = wanted;

  return true;
}

static size_t
get_home (const FnlVkMap *map, uint64_t key)
{
  return (size_t) (((key ^ key >> 32) * UINT64_C (0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

/* The slot of @key, or the free one where it would go. */
static FnlVkMapSlot *
find_slot (const FnlVkMap *map, uint64_t key)
{
  size_t index = get_home (map, key);

  while (map->slots[index].value != NULL && map->slots[index].key != key)
    index = (index + 1) & (map->capacity - 1);

  return &map->slots[index];
}

void *
fnl_vk_map_get (const FnlVkMap *map, uint64_t key)
{
  return map->count > 0 ? find_slot (map, key)->value : NULL;
}

static bool
grow_map (FnlVkMap *map)
{
  size_t capacity = map->capacity > 0 ? 2 * map->capacity : LEAST_CAPACITY;
  FnlVkMap grown = { calloc (capacity, sizeof (FnlVkMapSlot)), capacity, map->count };

  if (grown.slots == NULL)
    return false;

  for (size_t i = 0; i < map->capacity; i++)
    if (map->slots[i].value != NULL)
      *find_slot (&grown, map->slots[i].key) = map->slots[i];
  free (map->slots);
  *map = grown;

  return true;
}

bool
fnl_vk_map_add (FnlVkMap *map, uint64_t key, void *value)
{
  if (map->count >= map->capacity / 2 && !grow_map (map))
    return false;

  *find_slot (map, key) = (FnlVkMapSlot){ key, value };
  map->count++;

  return true;
}

void *
fnl_vk_map_take (FnlVkMap *map, uint64_t key)
{
  void *value = fnl_vk_map_get (map, key);
  size_t mask = map->capacity - 1, hole;

  if (value == NULL)
    return NULL;

  /* Linear probing stops at a free slot, so shift later entries back to close the hole. */
  hole = (size_t) (find_slot (map, key) - map->slots);
  for (size_t i = (hole + 1) & mask; map->slots[i].value != NULL; i = (i + 1) & mask)
    if (((i - get_home (map, map->slots[i].key)) & mask) >= ((i - hole) & mask))
      {
        map->slots[hole] = map->slots[i];
        hole = i;
      }

  map->slots[hole].value = NULL;
  map->count--;

  return value;
}

void *
fnl_vk_map_next (const FnlVkMap *map, size_t *cursor)
{
  void *value = NULL;

  while (value == NULL && *cursor < map->capacity)
    value = map->slots[(*cursor)++].value;

  return value;
}

void
fnl_vk_map_clear (FnlVkMap *map)
{
  free (map->slots);
  *map = (FnlVkMap){ 0 };
}
