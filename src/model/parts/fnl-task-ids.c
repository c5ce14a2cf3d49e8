#include "config.h"

#include "fnl-task-ids.h"

#include "fnl-id-map.h"
#include "fnl-packings.h"

/* The table uses linear probing, and grows by half once it is three quarters full. */

static guint32
hash_id (guint64 id)
{
  return MAX (fnl_id_hash (&id), 1);
}

static gsize
get_home (const FnlTaskIds *self, guint32 hash)
{
  return (guint64) hash * self->capacity >> 32;
}

static gsize
get_next (const FnlTaskIds *self, gsize place)
{
  return place + 1 < self->capacity ? place + 1 : 0;
}

static gsize
get_distance (const FnlTaskIds *self, gsize from, gsize to)
{
  return to >= from ? to - from : to + self->capacity - from;
}

static FnlTaskIndex
get_index (const FnlTasks *tasks, FnlTaskIdSlot slot)
{
  return tasks->records.first + (guint32) (slot.index - tasks->records.first);
}

/* The slot of @id, or NULL. */
static FnlTaskIdSlot *
find_slot (const FnlTaskIds *self, const FnlTasks *tasks, guint64 id)
{
  guint32 hash = hash_id (id);

  if (self->length == 0)
    return NULL;

  for (gsize i = get_home (self, hash); self->slots[i].hash != 0; i = get_next (self, i))
    if (self->slots[i].hash == hash
        && fnl_tasks_get_member (tasks, get_index (tasks, self->slots[i]), FNL_TASK_MEMBER_ID)
               == id)
      return &self->slots[i];

  return NULL;
}

static void
place_slot (FnlTaskIds *self, FnlTaskIdSlot slot)
{
  gsize i = get_home (self, slot.hash);

  while (self->slots[i].hash != 0)
    i = get_next (self, i);
  self->slots[i] = slot;
}

static void
grow (FnlTaskIds *self)
{
  g_autofree FnlTaskIdSlot *old = self->slots;
  gsize old_capacity = self->capacity;

  self->capacity = MAX (8, old_capacity + old_capacity / 2);
  self->slots = g_new0 (FnlTaskIdSlot, self->capacity);
  for (gsize i = 0; i < old_capacity; i++)
    if (old[i].hash != 0)
      place_slot (self, old[i]);
}

void
fnl_task_ids_clear (FnlTaskIds *self)
{
  g_free (self->slots);
  *self = (FnlTaskIds){ 0 };
}

FnlTaskIndex
fnl_task_ids_lookup (const FnlTaskIds *self, const FnlTasks *tasks, guint64 id)
{
  const FnlTaskIdSlot *slot = find_slot (self, tasks, id);

  return slot != NULL ? get_index (tasks, *slot) : FNL_TASK_NONE;
}

void
fnl_task_ids_add (FnlTaskIds *self, guint64 id, FnlTaskIndex index)
{
  if (self->length++ >= self->capacity / 4 * 3)
    grow (self);

  place_slot (self, (FnlTaskIdSlot){ hash_id (id), (guint32) index });
}

void
fnl_task_ids_release (FnlTaskIds *self, const FnlTasks *tasks, FnlTaskIndex index)
{
  const FnlTaskIdSlot *slot =
      find_slot (self, tasks, fnl_tasks_get_member (tasks, index, FNL_TASK_MEMBER_ID));
  gsize hole;

  if (slot == NULL || get_index (tasks, *slot) != index)
    return;

  /* Backward-shift deletion: move each later slot that probed past the hole back into it. */
  hole = slot - self->slots;
  for (gsize i = get_next (self, hole); self->slots[i].hash != 0; i = get_next (self, i))
    if (get_distance (self, get_home (self, self->slots[i].hash), i)
        >= get_distance (self, hole, i))
      {
        self->slots[hole] = self->slots[i];
        hole = i;
      }
  self->slots[hole].hash = 0;
  self->length--;
}
