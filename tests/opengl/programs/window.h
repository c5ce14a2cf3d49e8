/* The window of the test game. Each way to get one is a file of its own. */

#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define WINDOW_SIZE 256

#define CHECK(condition)                                                                           \
  ((condition) ? (void) 0                                                                          \
               : (fprintf (stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), exit (1)))

typedef struct GameWindow GameWindow;
typedef void (*GameFunction) (void);

/* @api is "glx", "egl", "core" (GLX with a core profile) or "es" (EGL with OpenGL ES). The new
 * window has a context of its own, which is current. */
GameWindow *window_open (const char *api);

void window_make_current (GameWindow *self);
void window_swap (GameWindow *self);
GameFunction window_get_function (GameWindow *self, const char *name);
void window_close (GameWindow *self);
