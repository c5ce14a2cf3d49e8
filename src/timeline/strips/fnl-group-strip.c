/* The heading of a process or a group of threads. Collapsing it folds its tracks away. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "layout/fnl-hit.h"
#include "paint/fnl-painter.h"

static int
lay_out (FnlStrip *strip, const FnlScene *scene)
{
  return strip->n_members_shown > 0 ? fnl_scene_grow (scene, FNL_MIN_STRIP_HEIGHT) : 0;
}

/* A heading's name may use the whole width, since the names of processes are long. */
static void
paint (FnlPainter *painter, const FnlStrip *strip, int top)
{
  const FnlTheme *theme = painter->theme;
  FnlRect box = { 0, top, painter->scene->width, strip->height };
  g_autofree char *count = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%u track", "%u tracks", strip->n_members), strip->n_members);

  fnl_canvas_fill (&painter->canvas, box,
                   fnl_color_over (fnl_color_with_alpha (theme->text, 0.05), theme->header));
  box = (FnlRect){ FNL_NAME_INDENT, top + 1, box.width - FNL_NAME_INDENT, box.height - 2 };
  box.x += fnl_canvas_draw_text (&painter->canvas, box, FNL_FONT_BOLD, theme->text,
                                 fnl_scene_get_label (painter->scene, strip->name))
           + 10;
  fnl_canvas_draw_text (&painter->canvas, box, FNL_FONT_REGULAR, theme->dim_text, count);
}

static void
hit_test (const FnlScene *scene, double x, double y, FnlHit *hit)
{
  hit->area = FNL_AREA_HEADER;
}

const FnlStripClass fnl_group_strip_class = {
  .rank = FNL_RANK_THREAD,
  .family = FNL_FAMILY_NONE,
  .lay_out = lay_out,
  .paint = paint,
  .hit_test = hit_test,
};
