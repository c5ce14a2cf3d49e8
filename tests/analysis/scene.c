#include "config.h"

#include "scene.h"

static FnlTime
to_time (double milliseconds)
{
  return milliseconds != NEVER ? MS (milliseconds) : FNL_TIME_NONE;
}

/* The builder does not tell a track's kind, so queues are put in a group. */
static gboolean
is_queue (FnlBuilder *scene, FnlTrackId track)
{
  return fnl_builder_get_track_info (scene, track).group != NULL;
}

FnlTrackId
scene_thread (FnlBuilder *scene, const char *name)
{
  return fnl_track_writer_get_id (fnl_builder_add_track (scene, FNL_TRACK_THREAD, name));
}

FnlTrackId
scene_queue (FnlBuilder *scene, const char *name)
{
  FnlTrackId id =
      fnl_track_writer_get_id (fnl_builder_add_track (scene, FNL_TRACK_GPU_QUEUE, name));

  fnl_builder_set_track_info (scene, id, &(FnlTrackInfo){ name, "GPU" });

  return id;
}

void
scene_span (FnlBuilder *scene, FnlTrackId track, const char *name, double start, double end)
{
  FnlTrackKind kind = is_queue (scene, track) ? FNL_TRACK_GPU_QUEUE : FNL_TRACK_THREAD;

  fnl_track_writer_add_span (fnl_builder_get_track (scene, track), MS (start), to_time (end),
                             fnl_builder_intern_timer (scene, kind, name, -1), FNL_NO_ARGS);
}

void
scene_frame (FnlBuilder *scene, double start, double end)
{
  fnl_builder_add_frame (scene, FNL_FRAME_GAME, MS_RANGE (start, end), FNL_FRAME_NONE);
}

void
scene_moment (FnlBuilder *scene, guint64 task, FnlTaskStage stage, FnlTrackId track, double time)
{
  fnl_builder_set_task_moment (scene, task, stage, (FnlMoment){ MS (time), track });
}

void
scene_task (FnlBuilder *scene,
            guint64 task,
            const char *name,
            FnlTrackId track,
            double start,
            double end)
{
  fnl_builder_set_task_name (scene, task, name);
  scene_moment (scene, task, FNL_TASK_STARTED, track, start);
  scene_moment (scene, task, FNL_TASK_FINISHED, track, end);
  scene_moment (scene, task, FNL_TASK_COMPLETED, track, end);
  scene_span (scene, track, name, start, end);
}

void
scene_link (FnlBuilder *scene, guint64 prerequisite, guint64 subsequent)
{
  fnl_builder_link_tasks (scene, FNL_LINK_PREREQUISITE, prerequisite, subsequent, FNL_TIME_NONE);
}

void
scene_batch (FnlBuilder *scene,
             FnlTrackId queue,
             const char *pass,
             FnlRange range,
             FnlTrackId thread,
             double submit)
{
  FnlGpuWork work = { range.start, range.end, { to_time (submit), thread }, FNL_FRAME_NONE };

  fnl_track_writer_add_work (fnl_builder_get_track (scene, queue), &work);
  scene_span (scene, queue, pass, (double) range.start / 1e6, (double) range.end / 1e6);
}

void
scene_fence (FnlBuilder *scene,
             FnlFenceOperation operation,
             FnlFenceId fence,
             guint64 value,
             FnlTrackId track,
             double time)
{
  gboolean on_gpu = is_queue (scene, track);
  FnlMoment cpu = on_gpu ? FNL_MOMENT_NONE : (FnlMoment){ MS (time), track };

  fnl_builder_add_fence_marker (
      scene, &(FnlFenceMarker){ MS (time), cpu, value, fence, track, operation, on_gpu });
}

FnlSession *
scene_finish (FnlBuilder *scene)
{
  FnlSession *session;

  fnl_builder_extend (scene, 0);
  session = fnl_builder_finish (scene);
  fnl_builder_free (scene);

  return session;
}

static guint
find_column (const FnlTable *table, const char *key)
{
  for (guint column = 0; column < fnl_table_get_n_columns (table); column++)
    if (g_str_equal (fnl_table_get_column (table, column)->key, key))
      return column;

  g_error ("no column %s", key);
}

FnlCell
table_get (const FnlTable *table, guint row, const char *key)
{
  return fnl_table_get_cell (table, row, find_column (table, key));
}

static void
append_cell (GString *text, const FnlTable *table, guint row, const char *key)
{
  FnlColumnType type = fnl_table_get_column (table, find_column (table, key))->type;
  FnlCell cell = table_get (table, row, key);

  if (cell.is_empty || type == FNL_COLUMN_TEXT)
    g_string_append (text, cell.is_empty ? "-" : cell.text);
  else if (fnl_column_type_is_integer (type))
    fnl_cell_append_number (&cell, type, text);
  else
    g_string_append_printf (
        text, "%g",
        type == FNL_COLUMN_DURATION || type == FNL_COLUMN_MOMENT ? cell.number / 1e6 : cell.number);
}

char *
table_dup_text (const FnlTable *table, const char *keys)
{
  g_autoptr (GArray) rows =
      fnl_table_list_rows (table, NULL, fnl_table_is_tree (table) ? 0 : -1, FALSE);
  g_auto (GStrv) columns = g_strsplit (keys, " ", -1);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    {
      guint row = g_array_index (rows, guint, i);

      g_string_append (text, i > 0 ? "; " : "");

      for (guint depth = fnl_table_get_depth (table, row); depth > 0; depth--)
        g_string_append_c (text, '>');

      for (char **key = columns; *key != NULL; key++)
        {
          g_string_append (text, key > columns ? " " : "");
          append_cell (text, table, row, *key);
        }
    }

  return g_string_free (text, FALSE);
}
