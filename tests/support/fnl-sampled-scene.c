#include "config.h"

#include "fnl-sampled-scene.h"

#define MS(start, end) ((FnlRange){ (start) *FNL_MILLISECOND, (end) *FNL_MILLISECOND })

FnlSession *
fnl_sampled_scene_new (gboolean with_spans)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId main = fnl_test_add_thread (builder, "Main", 10);
  FnlTrackId loader = fnl_test_add_thread (builder, "Loader", 11);
  FnlTrackId driver = fnl_test_add_thread (builder, "Driver", 12);
  FnlTrackId idle = fnl_test_add_thread (builder, "Idle", 13);
  const FnlRange ticks[] = { MS (0, 20), MS (60, 70) };

  fnl_test_add_running (builder, main, MS (0, 10), "_start;main:1;update:10;+think:20");
  fnl_test_add_running (builder, main, MS (10, 20), "_start;main:2;draw:30;libgl!glDraw");
  fnl_test_add_blocked (builder, main, MS (20, 60),
                        "_start;main:3;save:40;libc!pthread_mutex_lock;libc!__futex", loader);
  fnl_test_add_running (builder, main, MS (60, 70), "_start;main:1;update:10;+think:21");
  fnl_test_add_blocked (builder, main, MS (70, 100), "_start;main:4;libc!nanosleep", FNL_ID_NONE);

  fnl_test_add_running (builder, loader, MS (0, 60), "libc!clone;load:50;parse:60");
  fnl_test_add_blocked (builder, loader, (FnlRange){ 60 * FNL_MILLISECOND, FNL_TIME_NONE },
                        "libc!clone;load:51;libc!poll", FNL_ID_NONE);
  fnl_test_add_running (builder, driver, MS (0, 100), "libc!clone;libgl!rasterize");
  fnl_test_add_blocked (builder, idle, MS (0, 100), "[cut];doze:70;libc!poll", FNL_ID_NONE);

  for (gsize i = 0; with_spans && i < G_N_ELEMENTS (ticks); i++)
    fnl_track_writer_add_span (fnl_builder_get_track (builder, main), ticks[i].start, ticks[i].end,
                               fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Tick", -1),
                               FNL_NO_ARGS);

  return fnl_builder_finish (builder);
}
