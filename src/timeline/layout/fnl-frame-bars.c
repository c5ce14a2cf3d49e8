#include "config.h"

#include "fnl-frame-bars.h"

#include "scene/fnl-scene.h"

#define END_PADDING 8
/* While the view follows a live game, the latest frames get bars this wide. */
#define FOLLOWED_BAR_WIDTH 3

gboolean
fnl_scene_get_bar_window (const FnlScene *self, FnlBarWindow *window)
{
  gboolean is_following = self->switches[FNL_SWITCH_FOLLOWING];
  double width = MAX (self->viewport.width - END_PADDING, 1);
  double count = self->bars->count;
  double length;

  if (self->frames == NULL)
    return FALSE;

  window->frames = self->frames;
  length = (double) fnl_paged_array_length (window->frames);
  if (count == 0)
    count = is_following ? width / FOLLOWED_BAR_WIDTH : length;
  window->exact_count = MAX (count, width / FNL_MAX_BAR_WIDTH);
  count = ceil (window->exact_count);

  window->exact_first =
      (double) window->frames->first
      + CLAMP (is_following ? length : self->bars->first - (double) window->frames->first, 0,
               MAX (length - count, 0));
  window->first = (guint64) window->exact_first;
  window->end = MIN (window->first + (guint64) count, window->frames->end);
  window->width = width;
  window->frames_per_column = count / width;

  return TRUE;
}

const GArray *
fnl_scene_get_bars (const FnlScene *self, const FnlBarWindow *window)
{
  FnlFrameBars *bars = self->bars;
  double total = 0;
  FnlBar *bar = NULL;

  if (bars->worst != NULL && bars->worst_first == window->first && bars->worst_end == window->end
      && bars->worst_density == window->frames_per_column)
    return bars->worst;

  g_clear_pointer (&bars->worst, g_array_unref);
  bars->worst = g_array_new (FALSE, FALSE, sizeof (FnlBar));
  for (guint64 i = window->first; i < window->end; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (window->frames, i);
      FnlTime length = frame->end - frame->start;
      int left = fnl_bar_window_get_column (window, i);

      if (bar == NULL || left != bar->left)
        {
          g_array_append_vals (bars->worst, &(FnlBar){ .length = -1 }, 1);
          bar = &g_array_index (bars->worst, FnlBar, bars->worst->len - 1);
        }
      if (length > bar->length)
        *bar =
            (FnlBar){ i, length, left, MAX (fnl_bar_window_get_column (window, i + 1), left + 1) };
      total += (double) length;
    }

  bars->worst_first = window->first;
  bars->worst_end = window->end;
  bars->worst_density = window->frames_per_column;
  bars->mean = total / (double) (window->end - window->first);

  return bars->worst;
}

const FnlCategory *
fnl_scene_get_frame_category (const FnlScene *self, guint64 index)
{
  const FnlFrameBars *bars = self->bars;

  index -= bars->first_categorized;
  if (bars->categories == NULL || self->frame_kind != FNL_FRAME_GAME
      || index >= bars->categories->len || bars->categories->data[index] >= bars->legend->len)
    return NULL;

  return &g_array_index (bars->legend, FnlCategory, bars->categories->data[index]);
}

gboolean
fnl_scene_find_frame_bar (const FnlScene *self, double x, guint64 *index)
{
  int column = (int) x - self->header_width;
  const GArray *worst;
  FnlTime longest = -1;
  FnlBarWindow window;
  int reach;

  if (column < 0 || !fnl_scene_get_bar_window (self, &window))
    return FALSE;

  /* Thin bars are hard to hit, so the longest frame within two pixels of the pointer is taken. */
  reach = window.frames_per_column > 1.0 / 3 ? 2 : 0;
  worst = fnl_scene_get_bars (self, &window);
  FNL_ARRAY_FOREACH (const FnlBar, bar, worst)
    {
      if (column >= bar->left - reach && column < bar->right + reach && bar->length > longest)
        {
          *index = bar->frame;
          longest = bar->length;
        }
    }

  return longest >= 0;
}
