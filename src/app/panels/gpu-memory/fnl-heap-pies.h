/* Pie charts of the heaps of a snapshot: how much of its budget each has allocated and used. */

#pragma once

#include <gtk/gtk.h>

#include "fnl-gpu-memory.h"

/* Replaces the children of @box with a card for each heap. */
void fnl_heap_pies_fill (GtkBox *box, const FnlGpuMemorySnapshot *snapshot);
