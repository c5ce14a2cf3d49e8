#include "config.h"

#include "fnl-call-boxes.h"

#include "fnl-basics.h"

GArray *
fnl_stack_runs_new (const FnlSession *session, FnlTrackId track, const FnlViewport *viewport)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (FnlStackRun));
  FnlStackRun last = { .right = -1 };

  for (int x = 0; x < viewport->width;)
    {
      FnlTime middle = fnl_viewport_get_time (viewport, x + 0.5);
      FnlStackRun run = { x };

      if (!fnl_thread_find_cover (session, track, middle, &run.cover))
        {
          FnlTime start = fnl_viewport_get_time (viewport, x);

          /* Search from the end of the previous column's sample or wait, which does not reach this
           * column's middle and so should not be shown again. */
          if (last.right >= 0)
            start = MAX (start, last.cover.range.end);
          if (!fnl_thread_find_next_cover (session, track, start, TRUE, &run.cover))
            break;
          if (fnl_viewport_get_column (viewport, run.cover.range.start) > x)
            {
              x = fnl_viewport_get_column (viewport, run.cover.range.start);
              continue;
            }
        }

      run.right = (int) CLAMP (fnl_viewport_get_x (viewport, run.cover.range.end) + 0.5, x + 1,
                               viewport->width);
      run.frame = run.cover.stack;
      if (last.right == x)
        run.n_shared =
            fnl_stacks_count_shared (&session->samples, last.cover.stack, run.cover.stack);

      g_array_append_val (runs, run);
      last = run;
      x = run.right;
    }

  return runs;
}

static FnlStackId
get_frame (FnlStackRun *run, const FnlSamples *samples, guint depth)
{
  FnlStackId frame;

  if (depth == FNL_INNERMOST_ROW)
    return fnl_cover_get_innermost (&run->cover, samples);

  if (fnl_samples_get_stack (samples, run->frame)->depth <= depth)
    run->frame = run->cover.stack;
  if ((frame = fnl_stack_get_frame (samples, run->frame, depth)) != FNL_ID_NONE)
    run->frame = frame;

  return frame;
}

guint
fnl_boxes_of_calls (GArray *runs, const FnlSamples *samples, guint depth, FnlCallBox *boxes)
{
  guint count = 0;

  FNL_ARRAY_FOREACH (FnlStackRun, run, runs)
    {
      FnlStackId frame = get_frame (run, samples, depth);
      FnlCallBox *last = count > 0 ? &boxes[count - 1] : NULL;
      guint n_frames;

      if (frame == FNL_ID_NONE)
        continue;

      n_frames = fnl_samples_get_stack (samples, frame)->depth;
      if (last == NULL || run->n_shared < n_frames
          || (depth == FNL_INNERMOST_ROW
              && (last->is_blocked != run->cover.is_blocked
                  || fnl_samples_get_stack (samples, last->frame)->depth != n_frames)))
        {
          boxes[count++] =
              (FnlCallBox){ run->left, run->right, frame, run->cover.range, run->cover.is_blocked };
          continue;
        }

      last->right = run->right;
      last->range.end = run->cover.range.end;
      last->is_blocked &= run->cover.is_blocked;
    }

  return count;
}
