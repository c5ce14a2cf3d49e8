/* The end of a .tracy file: call stacks and context switches, and then symbols, machine code and
 * source files, which are only counted. */

#include "config.h"

#include "fnl-tracy-file-private.h"

#define N_CORES 256
#define FUNCTION_SIZE 18

#define SCRIPT_FRAME_BIT (G_GUINT64_CONSTANT (1) << 62)

typedef struct
{
  FnlTracyThread *thread;
  FnlTime time;
  guint32 stack; /* the number of its stack in the file, from 1 */
  gboolean is_sleep;
} Sample;

typedef struct
{
  guint first; /* the index of the stack's first entry in `addresses` */
  guint length;
  FnlStackId id;
} Stack;

typedef struct _FnlTracySystem
{
  GArray *samples; /* Sample */

  /* To save memory, only the stacks that samples use are kept, and only their addresses named. */
  guint64 n_stacks;
  FnlIdMap stack_indices; /* from the file's stack numbers to indices in `stacks` */
  GArray *stacks;         /* Stack */
  GArray *addresses;      /* guint64 */
  FnlIdMap used_addresses;
  guint64 address;
  const char *module;

  FnlTracyThread *thread;
  FnlIdMap scheduled_threads; /* the set of threads that have their own list of context switches */
  guint n_cores;
} System;

void
fnl_tracy_file_keep_sample (FnlTracyFile *self,
                            FnlTracyThread *thread,
                            FnlTime time,
                            guint32 stack,
                            gboolean is_sleep)
{
  System *system = self->system;

  g_array_append_vals (system->samples, &(Sample){ thread, time, stack, is_sleep }, 1);
  fnl_id_map_ensure_record (&system->stack_indices, stack, system->stacks);
}

/* Decodes a stack frame. An address is sign-extended from 62 bits; a script's frame is not. */
static guint64
read_address (const guint8 *data)
{
  guint64 frame = fnl_read_le (data, 8);

  return (frame & SCRIPT_FRAME_BIT) != 0 ? frame : (guint64) ((gint64) (frame << 2) >> 2);
}

static void
read_stack_length (FnlTracyFile *self, const guint8 *data)
{
  self->size = 8 * fnl_read_le (data, 2);
}

static void
read_stack (FnlTracyFile *self, const guint8 *data)
{
  System *system = self->system;
  guint64 index = fnl_id_map_lookup (&system->stack_indices, ++system->n_stacks);

  if (index == FNL_ID_MAP_MISSING)
    return;

  g_array_index (system->stacks, Stack, index) = (Stack){ system->addresses->len, self->size / 8 };
  for (gsize i = 0; i < self->size; i += 8)
    {
      guint64 address = read_address (data + i);

      g_array_append_val (system->addresses, address);
      fnl_id_map_insert (&system->used_addresses, address, 0);
    }
}

static void
read_frame (FnlTracyFile *self, const guint8 *data)
{
  self->system->address = read_address (data);
  self->size = (gsize) FUNCTION_SIZE * data[8];
  self->system->module = fnl_tracy_file_find_indexed (self, fnl_read_le (data + 9, 3));
}

static void
read_functions (FnlTracyFile *self, const guint8 *data)
{
  System *system = self->system;
  FnlTracyFunction functions[G_MAXUINT8];
  guint count = self->size / FUNCTION_SIZE;

  if (fnl_id_map_lookup (&system->used_addresses, system->address) == FNL_ID_MAP_MISSING)
    return;

  for (guint i = 0; i < count; i++, data += FUNCTION_SIZE)
    functions[i] = (FnlTracyFunction){
      fnl_tracy_file_find_indexed (self, fnl_read_le (data, 3)),
      fnl_tracy_file_find_indexed (self, fnl_read_le (data + 3, 3)),
      fnl_read_le (data + 6, 4),
    };
  fnl_tracy_define_address (self->trace, system->address, system->module, functions, count);
}

static void
add_samples (FnlTracyFile *self)
{
  System *system = self->system;

  FNL_ARRAY_FOREACH (Stack, stack, system->stacks)
    stack->id =
        stack->length > 0 ? fnl_tracy_intern_stack (
            self->trace, &g_array_index (system->addresses, guint64, stack->first), stack->length)
                          : FNL_ID_NONE;

  FNL_ARRAY_FOREACH (const Sample, sample, system->samples)
    {
      guint64 index = fnl_id_map_lookup (&system->stack_indices, sample->stack);

      fnl_tracy_add_sample (sample->thread, sample->time,
                            g_array_index (system->stacks, Stack, index).id, sample->is_sleep);
    }

  g_array_set_size (system->samples, 0);
  g_array_set_size (system->stacks, 0);
}

static void
end_stacks (FnlTracyFile *self, const guint8 *data)
{
  add_samples (self);
}

static void
read_app_info (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_add_app_info (self->trace,
                          fnl_tracy_file_slice (fnl_tracy_file_take_reference (self, &data)));
}

static void
skip_bytes (FnlTracyFile *self, const guint8 *data)
{
  self->excess = fnl_read_le (data, 4);
}

static void
skip_image (FnlTracyFile *self, const guint8 *data)
{
  self->excess = fnl_read_le (data, 2) * fnl_read_le (data + 2, 2) / 2;
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_FRAME_IMAGE, 1);
}

static void
read_scheduled_thread (FnlTracyFile *self, const guint8 *data)
{
  self->system->thread = fnl_tracy_ensure_thread (self->trace, fnl_read_le (data, 8));
  fnl_id_map_insert (&self->system->scheduled_threads, self->system->thread->id, 0);
}

/* Reads a time slice on a core. One without an end lasts to the end of the capture, or its thread
 * would seem to be blocked. */
static FnlRange
take_turn (FnlTracyFile *self, const guint8 **cursor)
{
  FnlRange range = { fnl_tracy_file_take_time (&self->clock, cursor) };

  range.end = fnl_tracy_file_take_time (&self->clock, cursor);
  if (range.end == FNL_TIME_NONE)
    range.end = self->last_time;

  return range;
}

static void
read_thread_turn (FnlTracyFile *self, const guint8 *data)
{
  FnlTracyThread *thread = self->system->thread;
  FnlTracyTurn turn;

  turn.woken = fnl_tracy_file_take_time (&self->clock, &data);
  turn.range = take_turn (self, &data);
  turn.core = data[0];
  turn.state = self->clock != FNL_TRACY_NEVER ? data[2] : FNL_TRACY_STATE_UNKNOWN;
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_UNSTARTED_TURN, turn.range.start == FNL_TIME_NONE);
  if (turn.range.start == FNL_TIME_NONE)
    return;

  if (thread->is_fiber)
    fnl_tracy_thread_add_run (thread, turn.range);
  else
    fnl_tracy_add_turn (thread, &turn, fnl_tracy_file_find_foreign_name (self, thread->id));
}

static void
count_cores (FnlTracyFile *self, const guint8 *data)
{
  self->count = N_CORES;
}

static void
begin_core (FnlTracyFile *self, const guint8 *data)
{
  self->system->n_cores++;
}

/* Reads a time slice from a core's list. Skips the idle thread 0, and the threads whose slices were
 * already read from their own lists, which leaves those of other processes. */
static void
read_core_turn (FnlTracyFile *self, const guint8 *data)
{
  FnlTracyTurn turn = { FNL_TIME_NONE, .core = self->system->n_cores - 1,
                        .state = FNL_TRACY_STATE_UNKNOWN };
  guint64 thread = fnl_tracy_file_find_machine_thread (self, fnl_read_le (data + 16, 2));

  turn.range = take_turn (self, &data);
  if (thread != 0 && turn.range.start != FNL_TIME_NONE
      && fnl_id_map_lookup (&self->system->scheduled_threads, thread) == FNL_ID_MAP_MISSING)
    fnl_tracy_add_turn (fnl_tracy_ensure_thread (self->trace, thread), &turn,
                        fnl_tracy_file_find_foreign_name (self, thread));
}

static void
skip_symbol (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_SYMBOL, 1);
}

static void
skip_code (FnlTracyFile *self, const guint8 *data)
{
  skip_bytes (self, data + 8);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_MACHINE_CODE, 1);
}

static void
skip_code_addresses (FnlTracyFile *self, const guint8 *data)
{
  self->excess = 8 * fnl_read_le (data + 8, 2);
}

static void
count_hardware_kinds (FnlTracyFile *self, const guint8 *data)
{
  self->count = 6;
}

static void
skip_hardware_sample (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_HARDWARE_SAMPLE, 1);
}

static void
skip_source_file (FnlTracyFile *self, const guint8 *data)
{
  skip_bytes (self, data);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_SOURCE_FILE, 1);
}

#define OLDEST BEFORE (0, 8, 5)

/* clang-format off */
static const FnlTracyStep steps[] = {
  LIST (), RECORD (2, read_stack_length), BYTES (read_stack), END (),
  LIST (), RECORD (12, read_frame), BYTES (read_functions), END (),
  CALL (end_stacks),
  LIST_OF (9, read_app_info),

  RECORD (4, skip_bytes), BYTES (NULL), /* the frame images' dictionary */
  LIST (), RECORD (5, skip_image), BYTES (NULL), END (),

  LIST (), RECORD (8, read_scheduled_thread),
    LIST (), RECORD (35, read_thread_turn), RECORD (1, NULL, SINCE (0, 11, 3)), END (),
  END (),
  RECORD (8, count_cores),
  COUNTED_LIST, CALL (begin_core), LIST_OF (18, read_core_turn), END (),
  LIST_OF (16, NULL), /* the process of each thread */
  LIST_OF (24, NULL), /* the totals of each thread */

  RECORD (16, NULL), LIST_OF (32, skip_symbol),
  LIST (), RECORD (12, skip_code), BYTES (NULL), END (),
  LIST (OLDEST), RECORD (10, skip_code_addresses, OLDEST), BYTES (NULL, OLDEST), END (OLDEST),
  LIST_OF (16, NULL), /* the symbol of each address */
  LIST (), RECORD (8, count_hardware_kinds),
    COUNTED_LIST, LIST_OF (8, skip_hardware_sample), END (),
  END (),
  LIST (), RECORD (4, skip_bytes), BYTES (NULL), RECORD (4, skip_source_file), BYTES (NULL), END (),
  STOP,
};
/* clang-format on */

static void
init (FnlTracyFile *self)
{
  System *system = self->system = g_new0 (System, 1);

  system->samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  system->stacks = g_array_new (FALSE, TRUE, sizeof (Stack));
  system->addresses = g_array_new (FALSE, FALSE, sizeof (guint64));
}

static void
clear (FnlTracyFile *self)
{
  g_autofree System *system = self->system;

  g_array_unref (system->samples);
  fnl_id_map_clear (&system->stack_indices);
  g_array_unref (system->stacks);
  g_array_unref (system->addresses);
  fnl_id_map_clear (&system->used_addresses);
  fnl_id_map_clear (&system->scheduled_threads);
}

const FnlTracyFilePart fnl_tracy_system_part = { steps, init, add_samples, clear };
