/* Reads the flows of trace events, and the GPU kernels that they end on. Both are buffered until
 * the input ends, since events come in any order. */

#include "config.h"

#include "fnl-event-hash.h"
#include "fnl-events-private.h"

/* A GPU compute kernel. A flow that ends on it tells when, and by which thread, it was launched. */
typedef struct
{
  FnlGpuWork work;
  FnlEventTrack *queue;
  FnlNameId name;
} Kernel;

void
fnl_events_init_flows (FnlEvents *self)
{
  fnl_paged_array_init (&self->flow_marks, sizeof (FnlFlowMark));
  fnl_paged_array_init (&self->kernels, sizeof (Kernel));
}

void
fnl_events_add_flow_mark (FnlEvents *self, const FnlFlowMark *mark)
{
  *(FnlFlowMark *) fnl_paged_array_append (&self->flow_marks) = *mark;
}

static guint64
get_kernel_key (const FnlEventTrack *queue, FnlTime start)
{
  return fnl_hash_pair (GPOINTER_TO_SIZE (queue), start);
}

void
fnl_events_add_kernel (FnlEvents *self, FnlEventTrack *queue, FnlRange range, FnlNameId name)
{
  fnl_id_map_insert (&self->kernel_indices, get_kernel_key (queue, range.start), self->kernels.end);
  fnl_paged_array_push (&self->kernels, Kernel,
                        { range.start, range.end, FNL_MOMENT_NONE, FNL_FRAME_NONE }, queue, name);
}

static FnlMoment
get_moment (FnlEvents *self, const FnlFlowMark *mark)
{
  return (FnlMoment){ mark->time, fnl_track_writer_get_id (
                                      fnl_track_set_open (self->tracks, mark->scopes->track)) };
}

/* The kernel that starts where the flow ends, or NULL. */
static Kernel *
find_kernel (FnlEvents *self, const FnlFlowMark *mark)
{
  guint64 index;

  if (mark->phase != FNL_FLOW_FINISH || mark->scopes->track->kind != FNL_TRACK_GPU_QUEUE)
    return NULL;

  index =
      fnl_id_map_lookup (&self->kernel_indices, get_kernel_key (mark->scopes->track, mark->time));

  return index != FNL_ID_MAP_MISSING ? fnl_paged_array_edit (&self->kernels, index) : NULL;
}

static void
find_launches (FnlEvents *self)
{
  g_auto (FnlIdMap) starts = { 0 };

  fnl_paged_array_sort (&self->flow_marks);

  for (guint64 i = 0, ahead = 0; i < self->flow_marks.end; i++)
    {
      const FnlFlowMark *mark = fnl_paged_array_get (&self->flow_marks, i);
      Kernel *kernel = find_kernel (self, mark);
      guint64 start;

      /* Collect all flow starts up to this mark's time, since a start may be sorted after an end
       * that has the same time. */
      for (; ahead < self->flow_marks.end; ahead++)
        {
          const FnlFlowMark *other = fnl_paged_array_get (&self->flow_marks, ahead);

          if (other->time > mark->time)
            break;
          if (other->phase == FNL_FLOW_START)
            fnl_id_map_insert (&starts, other->id, ahead);
        }

      start = fnl_id_map_lookup (&starts, mark->id);

      if (kernel != NULL && start != FNL_ID_MAP_MISSING)
        kernel->work.submit = get_moment (self, fnl_paged_array_get (&self->flow_marks, start));
    }
}

static void
write_flow_mark (FnlEvents *self, const FnlFlowMark *mark)
{
  FnlFlowEnd end = { mark->time, get_moment (self, mark).track, mark->binding, FNL_ID_NONE };
  const Kernel *kernel = find_kernel (self, mark);
  gboolean is_named = mark->binding != FNL_BIND_TIMER && mark->name != FNL_NAME_EMPTY;

  /* Bind the flow to its span by timer. By time alone, a neighbouring span or an enclosing wait
   * could be chosen instead of the kernel. */
  if (kernel != NULL || mark->binding == FNL_BIND_TIMER)
    {
      end.binding = FNL_BIND_TIMER;
      end.timer = fnl_name_table_get_timer (self->names, kernel != NULL ? kernel->name : mark->name,
                                            mark->scopes->track->kind);
    }

  fnl_builder_add_flow_event (self->tracks->builder, mark->id, mark->phase, &end,
                              is_named ? fnl_name_table_get (self->names, mark->name).data : NULL);
}

void
fnl_events_write_flows (FnlEvents *self)
{
  if (self->kernels.end > 0)
    find_launches (self);

  FNL_FOR_ALL (FnlFlowMark, mark, &self->flow_marks)
    write_flow_mark (self, mark);

  FNL_FOR_ALL (Kernel, kernel, &self->kernels)
    fnl_track_writer_add_work (fnl_track_set_open (self->tracks, kernel->queue), &kernel->work);

  fnl_paged_array_clear (&self->flow_marks);
}
