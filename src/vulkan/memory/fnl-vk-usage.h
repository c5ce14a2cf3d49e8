/* Spells out the usage flags of buffers and images. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct
{
  char text[512];
} FnlVkUsageText;

/* Spells out @usage, such as "Index | Vertex". Flags without a name come last, as one hexadecimal
 * number. */
FnlVkUsageText fnl_vk_usage_describe (uint64_t usage, bool is_image);
