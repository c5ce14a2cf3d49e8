/* A Wayland compositor that shows nothing and has a touchpad, since neither xdotool nor a headless
 * weston can scroll with two fingers or pinch. It runs on a thread of the test program, and GDK
 * talks to it as to any other. Each event is handled by the time that its call returns. */

#pragma once

#include "fnl-ui.h"

/* For fnl_ui_init_on_wayland(). */
void touchpad_start_compositor (void);

/* Puts the pointer on @widget of the newest window, in the widget's own coordinates. */
void touchpad_point_at (GtkWidget *widget, double x, double y);

/* Shift and Ctrl, held until the next call. */
void touchpad_hold (GdkModifierType modifiers);

/* Two fingers go @dx and @dy in each of @n_steps, and are lifted. */
void touchpad_scroll (double dx, double dy, guint n_steps);

/* Two fingers spread to @scale times their distance in @n_steps, and are lifted. */
void touchpad_pinch (double scale, guint n_steps);

/* The wheel of a mouse beside it. A positive notch is towards the user. */
void touchpad_turn_wheel (int notches);
