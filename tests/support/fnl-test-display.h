/* A display server for a test program alone. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Starts Xvfb, once, and points DISPLAY at it. It ends with this process. */
void fnl_test_ensure_display (void);

/* The same with a headless weston and WAYLAND_DISPLAY. Its socket is in XDG_RUNTIME_DIR. */
void fnl_test_start_wayland (void);

/* A GSpawnChildSetupFunc for a child that must not outlive a failed test. */
void fnl_test_end_with_parent (gpointer data);

G_END_DECLS
