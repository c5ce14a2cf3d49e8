/* The regions of an O3DE CPU capture. The rate of their clock follows them, so they are held until
 * the input ends. */

#pragma once

#include "syntax/fnl-json-capture.h"

G_BEGIN_DECLS

typedef struct _FnlO3deRegions FnlO3deRegions;

FnlO3deRegions *fnl_o3de_regions_new (FnlBuilder *builder);
void fnl_o3de_regions_free (FnlO3deRegions *self);

void fnl_o3de_regions_add (FnlO3deRegions *self, const FnlCaptureObject *entry);

/* A rate of 0 is unknown, which fails if any region has ticks. */
gboolean fnl_o3de_regions_finish (FnlO3deRegions *self, guint64 ticks_per_second, GError **error);

G_END_DECLS
