/* A growable array and a hash table with 64-bit keys. The layer runs inside other programs, so it
 * has no GLib, and must survive a failed allocation. A zeroed container is empty. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FNL_VK_COUNT(array) (sizeof (array) / sizeof ((array)[0]))

#define FNL_VK_ARRAY(Type)                                                                         \
  struct                                                                                           \
  {                                                                                                \
    Type *items;                                                                                   \
    uint32_t length, capacity;                                                                     \
  }

/* Makes room for @n more items. False when there is no memory. */
#define fnl_vk_array_reserve(array, n)                                                             \
  ((n) <= (array)->capacity - (array)->length                                                      \
   || fnl_vk_array_grow (&(array)->items, &(array)->capacity, (uint64_t) (array)->length + (n),    \
                         sizeof *(array)->items))

/* Appends into room that was reserved. */
#define fnl_vk_array_put(array, ...) ((array)->items[(array)->length++] = (__VA_ARGS__))

#define fnl_vk_array_append(array, ...)                                                            \
  (fnl_vk_array_reserve (array, 1) && (fnl_vk_array_put (array, __VA_ARGS__), true))

#define FNL_VK_FOREACH(item, array)                                                                \
  for (__typeof__ (*(array)->items) *item = (array)->items;                                        \
       item != NULL && item < (array)->items + (array)->length; item++)

/* The slow path of fnl_vk_array_reserve(). @items is the address of the array's `items`. */
bool fnl_vk_array_grow (void *items, uint32_t *capacity, uint64_t needed, size_t item_size);

typedef struct
{
  uint64_t key;
  void *value; /* NULL in a free slot */
} FnlVkMapSlot;

typedef struct
{
  FnlVkMapSlot *slots;
  size_t capacity; /* a power of two */
  size_t count;
} FnlVkMap;

void *fnl_vk_map_get (const FnlVkMap *map, uint64_t key);

/* @key must not be in the map. False when there is no memory. */
bool fnl_vk_map_add (FnlVkMap *map, uint64_t key, void *value);

/* Removes @key, and returns its value or NULL. */
void *fnl_vk_map_take (FnlVkMap *map, uint64_t key);

/* Returns the next value, or NULL at the end. Start with @cursor at 0. */
void *fnl_vk_map_next (const FnlVkMap *map, size_t *cursor);

void fnl_vk_map_clear (FnlVkMap *map);
