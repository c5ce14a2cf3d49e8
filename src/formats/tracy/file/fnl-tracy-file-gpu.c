/* The GPU contexts of a .tracy file. Their times are already on the CPU's clock. */

#include "config.h"

#include "fnl-tracy-file-private.h"

#define ZONE_BEGIN_SIZE 31

typedef struct
{
  FnlTracyGpuZone zone;
  guint64 n_siblings_left;
} OpenZone;

typedef struct _FnlTracyGpu
{
  FnlTracyQueue *queue;
  guint64 context_thread; /* the context's only thread, or 0 if each thread has its own zones */
  guint64 thread;

  guint64 n_left; /* zones still to be read at the current depth */
  GArray *open;   /* OpenZone */
  gint64 cpu_clock;
  gint64 gpu_clock;
} Gpu;

static void
read_context (FnlTracyFile *self, const guint8 *data)
{
  const char *name = fnl_tracy_file_find_indexed (self, fnl_read_le (data + 22, 3));

  self->gpu->context_thread = fnl_read_le (data, 8);
  self->gpu->queue = fnl_tracy_add_queue (self->trace, data[21]);
  fnl_tracy_queue_set_name (self->gpu->queue, fnl_tracy_file_slice (name));
}

static void
read_tree_start (FnlTracyFile *self, const guint8 *data)
{
  Gpu *gpu = self->gpu;

  gpu->thread = gpu->context_thread != 0 ? gpu->context_thread : fnl_read_le (data, 8);
  gpu->n_left = fnl_read_le (data + 8, 8);
  gpu->cpu_clock = gpu->gpu_clock = 0;
}

static void
read_zone_begin (FnlTracyFile *self, const guint8 **cursor)
{
  Gpu *gpu = self->gpu;
  OpenZone open = { { .thread = gpu->thread, .is_outermost = gpu->open->len == 0 },
                    gpu->n_left - 1 };
  guint16 location;

  open.zone.cpu.start = fnl_tracy_file_take_time (&gpu->cpu_clock, cursor);
  open.zone.gpu.start = fnl_tracy_file_take_time (&gpu->gpu_clock, cursor);
  location = fnl_tracy_take (cursor, 2);
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_CALL_STACK, fnl_tracy_take (cursor, 3) != 0);
  *cursor += 2; /* skip the zone's thread, which is known already */
  gpu->n_left = fnl_tracy_take (cursor, 8);

  open.zone.timer = fnl_tracy_file_get_timers (self, FNL_TRACK_GPU_QUEUE)[location];
  if (open.zone.timer == FNL_ID_NONE)
    open.zone.timer = fnl_tracy_file_add_timer (self, FNL_TRACK_GPU_QUEUE, location);
  g_array_append_val (gpu->open, open);
}

static void
read_zone_end (Gpu *gpu, const guint8 *data)
{
  OpenZone *open = &g_array_index (gpu->open, OpenZone, gpu->open->len - 1);

  open->zone.cpu.end = fnl_tracy_file_take_time (&gpu->cpu_clock, &data);
  open->zone.gpu.end = fnl_tracy_file_take_time (&gpu->gpu_clock, &data);
  fnl_tracy_queue_add_zone (gpu->queue, &open->zone);

  gpu->n_left = open->n_siblings_left;
  g_array_set_size (gpu->open, gpu->open->len - 1);
}

static gboolean
walk_zones (FnlTracyFile *self, const guint8 **cursor, const guint8 *end)
{
  Gpu *gpu = self->gpu;
  int end_size = self->version >= FNL_TRACY_VERSION (0, 12, 4) ? 18 : 16;

  while (gpu->n_left > 0 || gpu->open->len > 0)
    if (end - *cursor < (gpu->n_left > 0 ? ZONE_BEGIN_SIZE : end_size))
      return FALSE;
    else if (gpu->n_left > 0)
      read_zone_begin (self, cursor);
    else
      {
        read_zone_end (gpu, *cursor);
        *cursor += end_size;
      }

  return TRUE;
}

static void
skip_annotation (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_GPU_ANNOTATION, 1);
}

#define ANNOTATED SINCE (0, 12, 4)

/* clang-format off */
static const FnlTracyStep steps[] = {
  RECORD (16, NULL), /* skip the totals of GPU zones */
  LIST (),
    RECORD (33, read_context),
    LIST (ANNOTATED), RECORD (11, NULL, ANNOTATED), END (ANNOTATED), /* the annotations' names */
    LIST (), RECORD (16, read_tree_start), TREE (walk_zones), END (),
    LIST (ANNOTATED), RECORD (2, NULL, ANNOTATED),
      LIST (ANNOTATED), RECORD (16, skip_annotation, ANNOTATED), END (ANNOTATED),
    END (ANNOTATED),
  END (),
  STOP,
};
/* clang-format on */

static void
init (FnlTracyFile *self)
{
  self->gpu = g_new0 (Gpu, 1);
  self->gpu->open = g_array_new (FALSE, FALSE, sizeof (OpenZone));
}

static void
clear (FnlTracyFile *self)
{
  g_array_unref (self->gpu->open);
  g_free (self->gpu);
}

const FnlTracyFilePart fnl_tracy_gpu_part = { steps, init, NULL, clear };
