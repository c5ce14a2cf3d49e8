/* Converts the timeline's colours to GTK's. */

#pragma once

#include <gdk/gdk.h>

#include "fnl-theme.h"

static inline GdkRGBA
fnl_rgba_of_color (FnlColor color)
{
  return (GdkRGBA){ (color >> 16 & 0xFF) / 255.f, (color >> 8 & 0xFF) / 255.f,
                    (color & 0xFF) / 255.f, (color >> 24) / 255.f };
}
