/* The methods of fnl_track_strip_class that fnl-track-strip-paint.c implements. */

#pragma once

#include "paint/fnl-painter.h"

G_BEGIN_DECLS

void fnl_track_strip_prefetch (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_track_strip_paint (FnlPainter *painter, const FnlStrip *strip, int top);

G_END_DECLS
