#include "config.h"

#include "fnl-viewport.h"

#include <math.h>

/* The time @offset nanoseconds after the viewport's start, clamped so that no difference of two
 * times overflows. */
static FnlTime
offset_time (const FnlViewport *viewport, double offset)
{
  FnlTime whole = (FnlTime) CLAMP (offset, -0x1p62, 0x1p62);

  return CLAMP (viewport->start + whole, -FNL_TIME_LIMIT, FNL_TIME_LIMIT);
}

FnlTime
fnl_viewport_get_time (const FnlViewport *viewport, double x)
{
  return offset_time (viewport, floor (viewport->fraction + x * viewport->scale));
}

FnlTime
fnl_viewport_get_time_from (const FnlViewport *viewport, double x)
{
  return offset_time (viewport, ceil (viewport->fraction + x * viewport->scale));
}

int
fnl_viewport_get_column (const FnlViewport *viewport, FnlTime time)
{
  double x = floor (fnl_viewport_get_x (viewport, time));

  return (int) CLAMP (x, -1, viewport->width);
}

FnlRange
fnl_viewport_get_range (const FnlViewport *viewport)
{
  return (FnlRange){ viewport->start,
                     offset_time (viewport,
                                  round (viewport->fraction + viewport->width * viewport->scale)) };
}

void
fnl_viewport_set_range (FnlViewport *viewport, FnlRange range)
{
  viewport->start = range.start;
  viewport->fraction = 0;
  viewport->scale = (double) MAX (fnl_range_length (range), 1) / viewport->width;
}

void
fnl_viewport_set_width (FnlViewport *viewport, int width)
{
  width = MAX (width, 1);
  viewport->scale *= (double) viewport->width / width;
  viewport->width = width;
}

static void
shift (FnlViewport *viewport, double nanoseconds)
{
  double offset = viewport->fraction + nanoseconds;

  viewport->start = offset_time (viewport, floor (offset));
  viewport->fraction = offset - floor (offset);
}

void
fnl_viewport_pan (FnlViewport *viewport, double columns)
{
  shift (viewport, columns * viewport->scale);
}

void
fnl_viewport_set_scale (FnlViewport *viewport, double scale, double x)
{
  shift (viewport, x * (viewport->scale - scale));
  viewport->scale = scale;
}
