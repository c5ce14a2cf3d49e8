/* Finds a task's record by the id that the game gave it. An FnlIdMap would take more memory than
 * the packed tasks do, so this keeps only a hash of each id, and compares the record's own. */

#pragma once

#include "fnl-tasks.h"

typedef struct
{
  guint32 hash;  /* 0 in an empty slot */
  guint32 index; /* the low half; fewer tasks than that counts are kept at once */
} FnlTaskIdSlot;

/* A zero-filled struct is an empty one. Each record that it has must be in the tasks. */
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

/* @id must be unknown. */
void fnl_task_ids_add (FnlTaskIds *self, guint64 id, FnlTaskIndex index);

/* Forgets the id of the record at @index, unless a newer record has taken that id. */
void fnl_task_ids_release (FnlTaskIds *self, const FnlTasks *tasks, FnlTaskIndex index);
