#include "config.h"

/* A lane of steps: the stages of the selected task, or the critical path of a frame. */

#include "layout/fnl-hit.h"
#include "paint/fnl-painter.h"

static int
lay_out (FnlStrip *strip, const FnlScene *scene)
{
  return scene->full_row_height + 2 * FNL_STRIP_PADDING;
}

/* For colour-blind users, a running step gets a solid underline, and a queued one a dotted one. */
static void
underline_step (FnlPainter *painter, FnlRect box, FnlStepState state)
{
  FnlColor color = fnl_color_with_alpha (painter->theme->span_text, 0.55);
  int dash = state == FNL_STEP_RUNNING ? box.width : 2;

  for (int x = 0; state != FNL_STEP_BLOCKED && x < box.width; x += 2 * dash)
    fnl_canvas_fill (&painter->canvas,
                     (FnlRect){ box.x + x, box.y + box.height - 2, MIN (dash, box.width - x), 2 },
                     color);
}

static void
paint (FnlPainter *painter, const FnlStrip *strip, int top)
{
  const FnlTheme *theme = painter->theme;
  const FnlColor colors[] = { [FNL_STEP_RUNNING] = theme->lengths[2],
                              [FNL_STEP_QUEUED] = theme->lengths[3],
                              [FNL_STEP_BLOCKED] = theme->idle };
  int scale = painter->canvas.scale;
  int y = top + FNL_STRIP_PADDING;
  int height = painter->scene->full_row_height - 1;

  fnl_painter_fill_rows (painter, top, strip->height, painter->background);
  FNL_ARRAY_FOREACH (const FnlStep, step, strip->steps)
    {
      int left = MAX (fnl_viewport_get_column (&painter->viewport, step->range.start), 0);
      int right = fnl_viewport_get_column (&painter->viewport, step->range.end);
      FnlRect box = { painter->scene->header_width * scale + left, y * scale,
                      MAX (right - left - 1, 1), height * scale };

      if (right < 0)
        continue;

      fnl_canvas_fill_device (&painter->canvas, box, colors[step->state]);
      underline_step (painter, fnl_painter_get_rect (painter, left, right - 1, y, height),
                      step->state);
      if (right - left >= FNL_MIN_LABEL_WIDTH * scale)
        fnl_painter_label (painter, fnl_painter_get_rect (painter, left, right, y, height),
                           theme->span_text, step->label, fnl_range_length (step->range));
    }
}

/* Picks the longest of the steps that touch the pointer's column. */
static void
hit_test (const FnlScene *scene, double x, double y, FnlHit *hit)
{
  FnlRange column = fnl_scene_get_range_around (scene, x, 0);

  FNL_ARRAY_FOREACH (const FnlStep, step, hit->strip->steps)
    {
      if (step->range.start <= column.end && step->range.end >= column.start
          && fnl_range_length (step->range) >= fnl_range_length (hit->range))
        {
          hit->item = step->item;
          hit->label = step->label;
          hit->range = step->range;
        }
    }
}

const FnlStripClass fnl_steps_strip_class = {
  .rank = FNL_RANK_STEPS,
  .family = FNL_FAMILY_NONE,
  .is_annotation = TRUE,
  .lay_out = lay_out,
  .paint = paint,
  .hit_test = hit_test,
};
