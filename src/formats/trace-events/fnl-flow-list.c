#include "config.h"

#include "fnl-flow-list.h"

#include "fnl-event-hash.h"

typedef struct
{
  FnlGpuWork work;
  FnlEventTrack *queue;
  FnlNameId name;
} Kernel;

struct _FnlFlowList
{
  FnlTrackSet *tracks;
  FnlPagedArray marks;
  FnlPagedArray kernels;
  FnlIdMap kernel_indices; /* by queue and start */
};

FnlFlowList *
fnl_flow_list_new (FnlTrackSet *tracks)
{
  FnlFlowList *self = g_new0 (FnlFlowList, 1);

  self->tracks = tracks;
  fnl_paged_array_init (&self->marks, sizeof (FnlFlowMark));
  fnl_paged_array_init (&self->kernels, sizeof (Kernel));

  return self;
}

void
fnl_flow_list_free (FnlFlowList *self)
{
  fnl_paged_array_clear (&self->marks);
  fnl_paged_array_clear (&self->kernels);
  fnl_id_map_clear (&self->kernel_indices);
  g_free (self);
}

void
fnl_flow_list_add (FnlFlowList *self, const FnlFlowMark *mark)
{
  *(FnlFlowMark *) fnl_paged_array_append (&self->marks) = *mark;
}

static guint64
get_kernel_key (const FnlEventTrack *queue, FnlTime start)
{
  return fnl_hash_pair (GPOINTER_TO_SIZE (queue), start);
}

void
fnl_flow_list_add_kernel (FnlFlowList *self, FnlEventTrack *queue, FnlRange range, FnlNameId name)
{
  fnl_id_map_insert (&self->kernel_indices, get_kernel_key (queue, range.start), self->kernels.end);
  fnl_paged_array_push (&self->kernels, Kernel,
                        { range.start, range.end, FNL_MOMENT_NONE, FNL_FRAME_NONE }, queue, name);
}

static FnlMoment
get_moment (FnlFlowList *self, const FnlFlowMark *mark)
{
  return (FnlMoment){ mark->time, fnl_track_writer_get_id (
                                      fnl_track_set_open (self->tracks, mark->scopes->track)) };
}

/* The kernel that starts where the flow ends, or NULL. */
static Kernel *
find_kernel (FnlFlowList *self, const FnlFlowMark *mark)
{
  guint64 index;

  if (mark->phase != FNL_FLOW_FINISH || mark->scopes->track->kind != FNL_TRACK_GPU_QUEUE)
    return NULL;

  index =
      fnl_id_map_lookup (&self->kernel_indices, get_kernel_key (mark->scopes->track, mark->time));

  return index != FNL_ID_MAP_MISSING ? fnl_paged_array_edit (&self->kernels, index) : NULL;
}

static void
find_launches (FnlFlowList *self)
{
  g_auto (FnlIdMap) starts = { 0 };

  fnl_paged_array_sort (&self->marks);

  for (guint64 i = 0, ahead = 0; i < self->marks.end; i++)
    {
      const FnlFlowMark *mark = fnl_paged_array_get (&self->marks, i);
      Kernel *kernel = find_kernel (self, mark);
      guint64 start;

      /* Look ahead, since a flow's start may be sorted after an end that has the same time. */
      for (; ahead < self->marks.end; ahead++)
        {
          const FnlFlowMark *other = fnl_paged_array_get (&self->marks, ahead);

          if (other->time > mark->time)
            break;
          if (other->phase == FNL_FLOW_START)
            fnl_id_map_insert (&starts, other->id, ahead);
        }

      start = fnl_id_map_lookup (&starts, mark->id);

      if (kernel != NULL && start != FNL_ID_MAP_MISSING)
        kernel->work.submit = get_moment (self, fnl_paged_array_get (&self->marks, start));
    }
}

static void
write_mark (FnlFlowList *self, const FnlFlowMark *mark)
{
  FnlNameTable *names = self->tracks->names;
  FnlFlowEnd end = { mark->time, get_moment (self, mark).track, mark->binding, FNL_ID_NONE };
  const Kernel *kernel = find_kernel (self, mark);
  gboolean is_named = mark->binding != FNL_BIND_TIMER && mark->name != FNL_NAME_EMPTY;

  /* Bind the flow to the kernel by its timer. By time alone, a neighbour or an enclosing wait could
   * be chosen. */
  if (kernel != NULL || mark->binding == FNL_BIND_TIMER)
    {
      end.binding = FNL_BIND_TIMER;
      end.timer = fnl_name_table_get_timer (names, kernel != NULL ? kernel->name : mark->name,
                                            mark->scopes->track->kind);
    }

  fnl_builder_add_flow_event (self->tracks->builder, mark->id, mark->phase, &end,
                              is_named ? fnl_name_table_get (names, mark->name).data : NULL);
}

void
fnl_flow_list_finish (FnlFlowList *self)
{
  if (self->kernels.end > 0)
    find_launches (self);

  FNL_FOR_ALL (FnlFlowMark, mark, &self->marks)
    write_mark (self, mark);

  FNL_FOR_ALL (Kernel, kernel, &self->kernels)
    fnl_track_writer_add_work (fnl_track_set_open (self->tracks, kernel->queue), &kernel->work);

  fnl_paged_array_clear (&self->marks);
}
