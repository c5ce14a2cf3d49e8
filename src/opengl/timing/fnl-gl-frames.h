/* Reports the time between two swaps as a frame. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts the first frame, unless that has been done. With @expects_layer, the Vulkan layer is given
 * time to report the frames instead. */
void fnl_gl_frames_begin (bool expects_layer);

/* Notes that a swap of @window, with @context current, has returned. */
void fnl_gl_frames_add_swap (uintptr_t window, uintptr_t context);

/* Notes that @context is gone, or with 0 that any may be. If it drew the frames, the open frame is
 * withdrawn, so that a closed window does not show as a hang. */
void fnl_gl_frames_end_context (uintptr_t context);
