/* Draws treemaps of GPU memory. A cell's area shows its size, and its colour the kind, such as
 * buffer or image. */

#pragma once

#include <pango/pangocairo.h>

#include "fnl-theme.h"
#include "fnl-treemap-layout.h"

#define FNL_TREEMAP_TITLE_HEIGHT 17

FnlColor fnl_treemap_get_color (FnlTreemapKind kind, gboolean dark);

/* @cells must be laid out with FNL_TREEMAP_TITLE_HEIGHT. @layout is changed to draw the labels. */
void fnl_treemap_paint (const FnlTreemap *treemap,
                        const GArray *cells,
                        gboolean dark,
                        PangoLayout *layout,
                        cairo_t *cr);

/* Saves the device and host memory of @snapshot side by side; see fnl_picture_write(). */
gboolean fnl_treemap_save_picture (FnlGpuMemorySnapshot *snapshot,
                                   FnlGpuMemoryViewFlags flags,
                                   int width,
                                   int height,
                                   gboolean dark,
                                   const char *path,
                                   GError **error);
