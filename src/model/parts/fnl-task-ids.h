/* A hash table from the game's task ids to task indices. An FnlIdMap would take more memory than
 * the packed tasks do, so this stores only a hash of each id, and reads the full id from the
 * task. */

#pragma once

#include "fnl-tasks.h"

typedef struct
{
  guint32 hash;  /* 0 in an empty slot */
  guint32 index; /* the low 32 bits of the FnlTaskIndex; fewer than 2^32 tasks are kept at once */
} FnlTaskIdSlot;

/* A zero-filled struct is an empty table. Every task in the table must still have its record in the
 * FnlTasks. */
typedef struct
{
  gsize length;

  /* private */
  FnlTaskIdSlot *slots;
  gsize capacity;
} FnlTaskIds;

void fnl_task_ids_clear (FnlTaskIds *self);

/* Returns FNL_TASK_NONE for an unknown @id. */
FnlTaskIndex fnl_task_ids_lookup (const FnlTaskIds *self, const FnlTasks *tasks, guint64 id);

/* @id must not be in the table yet. */
void fnl_task_ids_add (FnlTaskIds *self, guint64 id, FnlTaskIndex index);

/* Forgets the id of the record at @index, unless a newer record has taken that id. */
void fnl_task_ids_release (FnlTaskIds *self, const FnlTasks *tasks, FnlTaskIndex index);
