#include "config.h"

/* Lays out the ruler, and the strips in the top, main and bottom sections. */

#include "fnl-basics.h"
#include "scene/fnl-scene.h"

/* Zooming in by more than this factor at once counts as a jump of the view, after which the rows
 * are prefetched. */
#define MAX_ZOOM_STEP 4

static void
lay_out_ruler (FnlScene *self)
{
  FnlLayout *layout = &self->layout;
  gboolean has_markers = self->shows_bookmarks || self->shows_events || self->shows_log;

  layout->markers_top = self->ticks_height + (self->frames != NULL ? self->band_height : 0);
  layout->ruler_height = layout->markers_top + (has_markers ? self->band_height : 0) + 1;
}

void
fnl_section_layout_scroll (FnlSectionLayout *section, int pixels)
{
  section->scroll = CLAMP (section->scroll + pixels, 0,
                           MAX (section->content_height - section->height, section->scroll));
}

static void
lay_out_sections (FnlScene *self)
{
  FnlSectionLayout *top = &self->layout.sections[FNL_SECTION_TOP];
  FnlSectionLayout *middle = &self->layout.sections[FNL_SECTION_MAIN];
  FnlSectionLayout *bottom = &self->layout.sections[FNL_SECTION_BOTTOM];
  int room = MAX (self->height - self->layout.ruler_height, 0);
  int pinned_room = room - MIN (middle->content_height, room / 4);

  bottom->height =
      MIN (bottom->content_height, MAX (pinned_room / 2, pinned_room - top->content_height));
  top->height = MIN (top->content_height, pinned_room - bottom->height);
  middle->height = room - top->height - bottom->height;

  top->top = self->layout.ruler_height;
  middle->top = top->top + top->height;
  bottom->top = middle->top + middle->height;
}

/* The strip that keeps its place on the screen when others change their height. */
typedef struct
{
  FnlStrip *strip; /* NULL if there is no anchor */
  /* The strip's offset from the top of the main section. It is relative so that a newly pinned
   * strip above pushes the tracks down and does not cover the first. */
  int top;
  int pointer; /* the pointer's offset from the top of the strip */
  /* The strip is under the pointer, and stays there even if strips must keep unused height. */
  gboolean is_held;
} Anchor;

/* Returns the strip to keep in place: the one under the pointer. Without a pointer it is the first
 * strip in view, or none if the timeline is scrolled to its very top. */
static Anchor
find_anchor (const FnlScene *self)
{
  const FnlSectionLayout *middle = &self->layout.sections[FNL_SECTION_MAIN];
  FnlStrip *strip = fnl_scene_find_strip (self, MAX (self->layout.anchor, middle->top));
  gboolean is_held = self->layout.anchor >= MAX (middle->top, 1) && !self->layout.is_rearranged;

  if (strip == NULL || strip->section != FNL_SECTION_MAIN || (middle->scroll == 0 && !is_held))
    return (Anchor){ NULL };

  return (Anchor){ strip, strip->y - middle->scroll,
                   (int) self->layout.anchor - fnl_scene_get_strip_top (self, strip), is_held };
}

static gboolean
may_show (const FnlScene *self, const FnlStrip *strip)
{
  return fnl_scene_wants_strip (self, strip) && !fnl_strip_is_folded_away (strip);
}

/* Computes the height of each strip. A heading is shown only if one of its tracks is, so headings
 * are measured last. */
static void
measure_strips (FnlScene *self)
{
  for (int of_headings = FALSE; of_headings <= TRUE; of_headings++)
    FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->strips)
      {
        if ((strip->kind == FNL_STRIP_GROUP) != of_headings)
          continue;

        strip->previous_height = strip->height;
        strip->height = may_show (self, strip) ? strip->klass->lay_out (strip, self) : 0;
        strip->n_members_shown = 0;
        if (strip->heading != NULL && strip->section == FNL_SECTION_MAIN)
          strip->heading->n_members_shown +=
              strip->height > 0
              || (strip->heading->is_collapsed && fnl_scene_wants_strip (self, strip));
      }
}

static void
stack_strips (FnlScene *self)
{
  for (FnlStripSection section = 0; section < FNL_N_SECTIONS; section++)
    self->layout.sections[section].content_height = 0;

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->strips)
    {
      int *content_height = &self->layout.sections[strip->section].content_height;

      strip->y = *content_height;
      strip->height = MIN (strip->height, G_MAXINT / 4 - *content_height);
      *content_height += strip->height;
    }

  lay_out_sections (self);
}

/* Pushes @anchor down by @missing pixels, by giving the strips above it back some of the height
 * that they had in the previous layout. */
static void
prop_up (FnlScene *self, const FnlStrip *anchor, int missing)
{
  guint end = 0;

  g_ptr_array_find (self->strips, anchor, &end);
  for (guint i = end; i-- > 0 && missing > 0;)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);
      int kept = MIN (strip->previous_height - strip->height, missing);

      /* A strip whose height is now 0 gets at least the minimum height, so that its name fits. If
       * that pushes @anchor too far down, keep_anchor() scrolls to compensate. */
      if (strip->height == 0 && kept > 0)
        kept = MAX (kept, fnl_scene_grow (self, FNL_MIN_STRIP_HEIGHT));

      if (strip->section == FNL_SECTION_MAIN && may_show (self, strip) && kept > 0)
        {
          strip->height += kept;
          missing -= kept;
        }
    }
}

/* Scrolls so that the @anchor strip is where it was on the screen before this layout. */
static void
keep_anchor (FnlScene *self, const Anchor *anchor)
{
  FnlSectionLayout *middle = &self->layout.sections[FNL_SECTION_MAIN];
  FnlStrip *strip = anchor->strip;

  if (anchor->is_held && may_show (self, strip))
    {
      int reach = anchor->pointer + FNL_MIN_STRIP_HEIGHT;

      strip->height = MAX (strip->height, MIN (strip->previous_height, reach));
      prop_up (self, strip, anchor->top - strip->y);
      stack_strips (self);
    }

  middle->scroll = MAX (strip->y - anchor->top, 0);
}

/* After a jump of the view, each row may have to be read from the disk. Asking for all of them at
 * once is far quicker than one by one. */
static void
prefetch_after_jump (FnlScene *self)
{
  FnlRange view = fnl_viewport_get_range (&self->viewport);
  FnlRange before = self->layout.view;

  self->layout.view = view;
  if (view.start <= before.end && view.end >= before.start
      && fnl_range_length (view) >= fnl_range_length (before) / MAX_ZOOM_STEP)
    return;

  FNL_PTR_ARRAY_FOREACH (const FnlStrip, strip, self->strips)
    if (strip->klass->prefetch_layout != NULL && fnl_scene_wants_strip (self, strip))
      strip->klass->prefetch_layout (strip, self);
}

void
fnl_scene_lay_out (FnlScene *self)
{
  FnlLayout *layout = &self->layout;
  Anchor anchor;

  if (layout->is_valid)
    return;

  prefetch_after_jump (self);
  anchor = find_anchor (self);

  lay_out_ruler (self);
  measure_strips (self);
  stack_strips (self);
  if (anchor.strip != NULL)
    keep_anchor (self, &anchor);

  for (FnlSectionLayout *section = layout->sections; section < layout->sections + FNL_N_SECTIONS;
       section++)
    if (!anchor.is_held || section != &layout->sections[FNL_SECTION_MAIN])
      section->scroll = MIN (section->scroll, MAX (section->content_height - section->height, 0));

  layout->is_valid = TRUE;
  layout->is_fresh = layout->is_rearranged = FALSE;
}

int
fnl_scene_get_strip_top (const FnlScene *self, const FnlStrip *strip)
{
  const FnlSectionLayout *section = &self->layout.sections[strip->section];

  return section->top + strip->y - section->scroll;
}

FnlRect
fnl_scene_get_section_bounds (const FnlScene *self, FnlStripSection section)
{
  return (FnlRect){ 0, self->layout.sections[section].top, self->width,
                    self->layout.sections[section].height };
}

FnlStripSection
fnl_scene_find_section (const FnlScene *self, double y)
{
  if (y >= self->layout.sections[FNL_SECTION_BOTTOM].top)
    return FNL_SECTION_BOTTOM;

  return y >= self->layout.sections[FNL_SECTION_MAIN].top ? FNL_SECTION_MAIN : FNL_SECTION_TOP;
}

FnlStrip *
fnl_scene_find_strip (const FnlScene *self, double y)
{
  FnlStripSection section = fnl_scene_find_section (self, y);

  for (guint i = 0; i < self->strips->len && y >= self->layout.ruler_height; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);
      int top = fnl_scene_get_strip_top (self, strip);

      if (strip->section == section && y >= top && y < top + strip->height)
        return strip;
    }

  return NULL;
}
