/* Maps time to pixel columns. The start is whole nanoseconds plus a fraction, since a double cannot
 * resolve single nanoseconds when the times are large. */

#pragma once

#include "fnl-time.h"

typedef struct
{
  FnlTime start;
  double fraction; /* a fraction of a nanosecond to add to `start`; 0 up to 1 */
  double scale;    /* nanoseconds for each column */
  int width;
} FnlViewport;

static inline double
fnl_viewport_get_x (const FnlViewport *viewport, FnlTime time)
{
  return ((double) (time - viewport->start) - viewport->fraction) / viewport->scale;
}

/* The whole nanosecond at or before @x. */
FnlTime fnl_viewport_get_time (const FnlViewport *viewport, double x);

/* The first whole nanosecond at or after @x. */
FnlTime fnl_viewport_get_time_from (const FnlViewport *viewport, double x);

/* The column that holds @time, clamped to between -1 and the width. */
int fnl_viewport_get_column (const FnlViewport *viewport, FnlTime time);

FnlRange fnl_viewport_get_range (const FnlViewport *viewport);
void fnl_viewport_set_range (FnlViewport *viewport, FnlRange range);

/* Sets the width and adjusts the scale, so that the range in view does not change. */
void fnl_viewport_set_width (FnlViewport *viewport, int width);

void fnl_viewport_pan (FnlViewport *viewport, double columns);

/* Zooms to @scale, keeping the time at @x where it is. */
void fnl_viewport_set_scale (FnlViewport *viewport, double scale, double x);
