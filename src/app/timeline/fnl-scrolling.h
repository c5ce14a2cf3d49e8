/* Turns wheel, two-finger and pinch events into the callbacks that the timeline's widgets take. */

#pragma once

#include <gtk/gtk.h>

typedef struct
{
  double dx; /* in pixels */
  double dy;
  double zoom; /* the zoom factor for `dy`, if the widget zooms */
  double x;    /* where the pointer is */
  double y;
  gboolean is_wheel; /* a mouse wheel; on X11, GTK reports touchpad scrolling as one too */
  GdkModifierType modifiers;
} FnlScrollStep;

typedef struct
{
  void (*scroll) (GtkWidget *widget, const FnlScrollStep *step);

  /* Called for a pinch around @x. @factor is the change in scale since the last call. */
  void (*pinch) (GtkWidget *widget, double factor, double x);
} FnlScrollFuncs;

void fnl_widget_add_scrolling (GtkWidget *widget, const FnlScrollFuncs *funcs);
