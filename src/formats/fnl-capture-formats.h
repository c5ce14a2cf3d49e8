/* The JSON files that engines, allocators and CapFrameX save. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

extern const FnlFormat fnl_capframex_format;
extern const FnlFormat fnl_o3de_memory_format;
extern const FnlFormat fnl_o3de_profile_format; /* passes, pipeline statistics, CPU regions */
extern const FnlFormat fnl_vma_format;

G_END_DECLS
