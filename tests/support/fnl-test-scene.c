#include "config.h"

#include "fnl-test-scene.h"

static FnlTime
ms (double milliseconds)
{
  return (FnlTime) (milliseconds * FNL_MILLISECOND);
}

static void
add_spans (FnlBuilder *builder)
{
  static const struct
  {
    FnlTrackId track;
    const char *name;
    int start;
    int end;
  } spans[] = {
    { FNL_SCENE_GRAPHICS, "Shadows", 4, 8 }, { FNL_SCENE_COMPUTE, "Blur", 9, 12 },
    { FNL_SCENE_GAME, "Frame", 0, 10 },      { FNL_SCENE_GAME, "Input", 1, 2 },
    { FNL_SCENE_GAME, "Physics", 2, 6 },     { FNL_SCENE_GAME, "Solve", 3, 5 },
    { FNL_SCENE_GAME, "Frame", 10, 40 },     { FNL_SCENE_GAME, "Physics", 12, 38 },
    { FNL_SCENE_WORKER_1, "Animate", 2, 4 }, { FNL_SCENE_WORKER_2, "Skin", 5, 8 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (spans); i++)
    fnl_track_writer_add_span (
        fnl_builder_get_track (builder, spans[i].track), ms (spans[i].start), ms (spans[i].end),
        fnl_builder_intern_timer (
            builder, spans[i].track < FNL_SCENE_GAME ? FNL_TRACK_GPU_QUEUE : FNL_TRACK_THREAD,
            spans[i].name, -1),
        FNL_NO_ARGS);
  for (FnlTrackId track = 0; track <= FNL_SCENE_WORKER_2; track++)
    fnl_track_writer_settle (fnl_builder_get_track (builder, track), ms (40));
}

static void
add_gpu (FnlBuilder *builder)
{
  FnlFenceId fence = fnl_builder_add_fence (builder, "Timeline");

  fnl_track_writer_add_work (fnl_builder_get_track (builder, FNL_SCENE_GRAPHICS),
                             &(FnlGpuWork){ ms (4), ms (9), { ms (3), FNL_SCENE_GAME }, 0 });
  fnl_track_writer_add_work (fnl_builder_get_track (builder, FNL_SCENE_COMPUTE),
                             &(FnlGpuWork){ ms (9), ms (12), FNL_MOMENT_NONE, 0 });
  fnl_track_writer_add_stall (fnl_builder_get_track (builder, FNL_SCENE_COMPUTE),
                              (FnlRange){ ms (5), ms (9) });
  fnl_builder_add_fence_marker (builder,
                                &(FnlFenceMarker){ ms (9), FNL_MOMENT_NONE, 1, fence,
                                                   FNL_SCENE_GRAPHICS, FNL_FENCE_SIGNAL, TRUE });
  fnl_builder_add_fence_marker (builder,
                                &(FnlFenceMarker){ ms (9), FNL_MOMENT_NONE, 1, fence,
                                                   FNL_SCENE_COMPUTE, FNL_FENCE_WAIT, TRUE });
  fnl_builder_add_fence_marker (builder,
                                &(FnlFenceMarker){ ms (15), FNL_MOMENT_NONE, 7, fence,
                                                   FNL_SCENE_COMPUTE, FNL_FENCE_WAIT, TRUE });
}

static void
add_task (FnlBuilder *builder, guint64 id, const char *name, FnlTrackId track, int start, int end)
{
  fnl_builder_set_task_name (builder, id, name);
  fnl_builder_set_task_moment (builder, id, FNL_TASK_LAUNCHED,
                               (FnlMoment){ ms (1.5), FNL_SCENE_GAME });
  fnl_builder_set_task_moment (builder, id, FNL_TASK_SCHEDULED,
                               (FnlMoment){ ms (1.5), FNL_SCENE_GAME });
  fnl_builder_set_task_moment (builder, id, FNL_TASK_STARTED, (FnlMoment){ ms (start), track });
  fnl_builder_set_task_moment (builder, id, FNL_TASK_FINISHED, (FnlMoment){ ms (end), track });
  fnl_builder_set_task_moment (builder, id, FNL_TASK_COMPLETED, (FnlMoment){ ms (end), track });
}

FnlBuilder *
fnl_test_scene_new_builder (void)
{
  static const char *const names[] = { "Graphics", "Compute", "Game", "Worker 1", "Worker 2" };
  FnlBuilder *builder = fnl_builder_new ();
  FnlCounterId memory = fnl_builder_add_counter (builder, "Memory", NULL, FNL_UNIT_BYTES);

  fnl_builder_set_format (builder, "test");
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    fnl_builder_add_track (builder, i < FNL_SCENE_GAME ? FNL_TRACK_GPU_QUEUE : FNL_TRACK_THREAD,
                           names[i]);
  add_spans (builder);
  add_gpu (builder);
  add_task (builder, 1, "Animate", FNL_SCENE_WORKER_1, 2, 4);
  add_task (builder, 2, "Skin", FNL_SCENE_WORKER_2, 5, 8);
  fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, 1, 2, ms (1.5));
  fnl_builder_add_flow (builder, &(FnlFlowEnd){ ms (3), FNL_SCENE_WORKER_1 },
                        &(FnlFlowEnd){ ms (4.5), FNL_SCENE_WORKER_2, FNL_BIND_NEXT }, NULL);

  fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ 0, ms (10) }, 0);
  fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ ms (10), ms (40) }, 1);
  fnl_builder_add_bookmark (builder, ms (20), "Boss", -1, FNL_NO_ARGS);
  fnl_builder_add_counter_value (builder, memory, 0, 1024);
  fnl_builder_add_counter_value (builder, memory, ms (20), 4096);

  return builder;
}

FnlSession *
fnl_test_scene_new (void)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();

  return fnl_builder_finish (builder);
}
