/* An X11 window and its swapchain. Only demo_window_poll() may be called from a second thread. */

#pragma once

#include "demo-image.h"

typedef struct DemoWindow DemoWindow;

DemoWindow *demo_window_new (const DemoGpu *gpu, VkExtent2D size);
void demo_window_free (DemoWindow *window);

VkFormat demo_window_get_format (const DemoWindow *window);

/* Returns false once the user has asked to quit. */
bool demo_window_poll (DemoWindow *window);

/* Returns the next image. Wait for @acquired before drawing into it, and signal @drawn after. */
DemoImage demo_window_acquire (DemoWindow *window, VkSemaphore acquired, VkSemaphore *drawn);
void demo_window_present (DemoWindow *window);
