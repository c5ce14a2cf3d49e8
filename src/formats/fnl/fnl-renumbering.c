#include "config.h"

#include "fnl-renumbering.h"

#include "fnl-id-map.h"

/* What a number in a record refers to, which decides how it is renumbered. */
typedef enum
{
  PLAIN,

  /* Ids that are defined with a name. Programs that define the same name share one id. */
  COUNTER,
  QUEUE,
  CATEGORY,
  STAT,
  N_NAMED_ROLES,

  OBJECT = N_NAMED_ROLES, /* a task, flow, fence or async span; never shared between programs */
  FRAME,
  OPTIONAL_FRAME,
} Role;

static const guint8 roles[][6] = {
  [FNL_WIRE_COUNTER] = { COUNTER },
  [FNL_WIRE_QUEUE] = { QUEUE },
  [FNL_WIRE_FENCE] = { OBJECT },
  [FNL_WIRE_STAT_CATEGORY] = { CATEGORY },
  [FNL_WIRE_STAT] = { STAT, CATEGORY },
  [FNL_WIRE_FRAME] = { [FNL_WIRE_INDEX (frame, number)] = FRAME },
  [FNL_WIRE_OPEN_FRAME] = { [FNL_WIRE_INDEX (open_frame, number)] = FRAME },
  [FNL_WIRE_COUNTER_VALUE] = { COUNTER },
  [FNL_WIRE_ASYNC_BEGIN] = { OBJECT },
  [FNL_WIRE_ASYNC_END] = { OBJECT },
  [FNL_WIRE_FLOW] = { OBJECT },
  [FNL_WIRE_TASK] = { OBJECT },
  [FNL_WIRE_TASK_DEPENDS] = { OBJECT, OBJECT },
  [FNL_WIRE_TASK_NEST] = { OBJECT, OBJECT },
  [FNL_WIRE_TASK_WAIT_FOR] = { OBJECT },
  [FNL_WIRE_GPU_WORK] = { QUEUE, [FNL_WIRE_INDEX (gpu_work, frame)] = OPTIONAL_FRAME },
  [FNL_WIRE_GPU_WAIT] = { QUEUE, [FNL_WIRE_INDEX (gpu_work, frame)] = OPTIONAL_FRAME },
  [FNL_WIRE_GPU_PASS] = { QUEUE, [FNL_WIRE_INDEX (gpu_work, frame)] = OPTIONAL_FRAME },
  [FNL_WIRE_GPU_FENCE_SIGNAL] = { QUEUE, [FNL_WIRE_INDEX (gpu_fence, frame)] = OPTIONAL_FRAME,
                                  OBJECT },
  [FNL_WIRE_GPU_FENCE_WAIT] = { QUEUE, [FNL_WIRE_INDEX (gpu_fence, frame)] = OPTIONAL_FRAME,
                                OBJECT },
  [FNL_WIRE_GPU_SETTLED] = { QUEUE },
  [FNL_WIRE_STAT_BEGIN] = { STAT },
  [FNL_WIRE_STAT_END] = { STAT },
  [FNL_WIRE_STAT_INT] = { STAT },
  [FNL_WIRE_STAT_DOUBLE] = { STAT },
  [FNL_WIRE_STAT_EVENT] = { CATEGORY },
};

/* Each program's tasks, flows, fences and async spans get a separate range of ids, of this size. */
#define OBJECT_RANGE (G_GUINT64_CONSTANT (1) << 52)

struct _FnlRenumbering
{
  guint64 program[4];
  guint64 n_programs;

  GHashTable *ids_by_name;     /* a definition's name and type -> id shared by all programs */
  FnlIdMap ids[N_NAMED_ROLES]; /* the current program's id -> the id that all programs share */
  guint64 id_offset;
  guint64 last_id;

  guint64 frame_offset;
  guint64 last_frame;
};

FnlRenumbering *
fnl_renumbering_new (void)
{
  FnlRenumbering *self = g_new0 (FnlRenumbering, 1);

  self->ids_by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

static void
forget_ids (FnlRenumbering *self)
{
  for (guint role = 0; role < N_NAMED_ROLES; role++)
    fnl_id_map_clear (&self->ids[role]);
}

void
fnl_renumbering_free (FnlRenumbering *self)
{
  forget_ids (self);
  g_hash_table_unref (self->ids_by_name);
  g_free (self);
}

gboolean
fnl_renumbering_start_program (FnlRenumbering *self, const FnlWireFields *program)
{
  if (self->n_programs > 0 && memcmp (self->program, program->numbers, sizeof self->program) == 0)
    return FALSE;

  memcpy (self->program, program->numbers, sizeof self->program);
  forget_ids (self);
  self->id_offset = self->last_id;
  self->frame_offset = self->last_frame;
  return ++self->n_programs > 1;
}

/* Maps an @id of the current program to the id that all programs share. 0 stays 0, since it means
 * the host (as a queue) or the default category. */
static guint64
translate_id (const FnlRenumbering *self, Role role, guint64 id)
{
  guint64 known = fnl_id_map_lookup (&self->ids[role], id);

  return known != FNL_ID_MAP_MISSING ? known : id != 0 ? id + self->id_offset : 0;
}

/* Gives a definition the id that all programs in the file share for it. Definitions match if they
 * have the same name and the same unit, type or category. Queues of one program may share a name,
 * so their ids must match too. */
static void
define (FnlRenumbering *self, Role role, const FnlWireFields *record)
{
  guint64 id = record->id;
  guint64 second = record->numbers[1];
  g_autofree char *name = NULL;
  guint32 shared_id;

  if (id == 0 || fnl_id_map_lookup (&self->ids[role], id) != FNL_ID_MAP_MISSING)
    return;

  name = g_strdup_printf ("%u %u %u %s", role, role == QUEUE ? (guint) id : 0,
                          (guint) (role == STAT ? translate_id (self, CATEGORY, second) : second),
                          record->name);
  shared_id = GPOINTER_TO_UINT (g_hash_table_lookup (self->ids_by_name, name));
  if (shared_id == 0)
    {
      shared_id = (guint32) (id + self->id_offset);
      g_hash_table_insert (self->ids_by_name, g_steal_pointer (&name),
                           GUINT_TO_POINTER (shared_id));
    }

  fnl_id_map_insert (&self->ids[role], id, shared_id);
  self->last_id = MAX (self->last_id, shared_id);
}

/* Frame numbers are zigzag-encoded, which doubles them, so the frame offset is doubled too. */
static guint64
translate (const FnlRenumbering *self, Role role, guint64 number)
{
  if (role == OBJECT)
    return number + (self->n_programs - 1) * OBJECT_RANGE;
  if (role == FRAME || (role == OPTIONAL_FRAME && number != 0))
    return number + 2 * self->frame_offset;
  return role != PLAIN && role < N_NAMED_ROLES ? translate_id (self, role, number) : number;
}

void
fnl_renumbering_apply (FnlRenumbering *self, FnlWireFields *record)
{
  const guint8 *role;

  if (self->n_programs == 0 || record->type >= G_N_ELEMENTS (roles))
    return;

  role = roles[record->type];
  if (record->type <= FNL_WIRE_STAT && role[0] != PLAIN && role[0] < N_NAMED_ROLES)
    define (self, role[0], record);

  for (guint i = 0; self->n_programs > 1 && i < G_N_ELEMENTS (roles[0]); i++)
    record->numbers[i] = translate (self, role[i], record->numbers[i]);

  if (record->type == FNL_WIRE_FRAME)
    self->last_frame = MAX (self->last_frame, record->frame.number / 2);
}
