/* An X11 window and its swapchain. Only the events may be polled from another thread. */

#pragma once

#include "demo-image.h"

typedef struct DemoWindow DemoWindow;

DemoWindow *demo_window_new (const DemoGpu *gpu, VkExtent2D size);
void demo_window_free (DemoWindow *window);

VkFormat demo_window_get_format (const DemoWindow *window);

/* Returns false once the user has asked to quit. */
bool demo_window_poll (DemoWindow *window);

/* The next image to draw into, once @acquired is signalled. Signal @drawn after drawing. */
DemoImage demo_window_acquire (DemoWindow *window, VkSemaphore acquired, VkSemaphore *drawn);
void demo_window_present (DemoWindow *window);
