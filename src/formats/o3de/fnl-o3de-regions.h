/* Collects the regions of an O3DE CPU capture. The file gives the rate of their clock after them,
 * so they are held until the input ends. */

#pragma once

#include "syntax/fnl-json-capture.h"

G_BEGIN_DECLS

typedef struct _FnlO3deRegions FnlO3deRegions;

FnlO3deRegions *fnl_o3de_regions_new (FnlBuilder *builder);
void fnl_o3de_regions_free (FnlO3deRegions *self);

void fnl_o3de_regions_add (FnlO3deRegions *self, const FnlCaptureObject *entry);

/* Adds the regions to the session. A rate of 0 is unknown, which fails if any region is timed in
 * ticks. */
gboolean fnl_o3de_regions_finish (FnlO3deRegions *self, guint64 ticks_per_second, GError **error);

G_END_DECLS
