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
  gboolean is_wheel; /* on X11, GTK reports two fingers as a wheel too */
  GdkModifierType modifiers;
} FnlScrollStep;

typedef struct
{
  void (*scroll) (GtkWidget *widget, const FnlScrollStep *step);

  /* @factor is by how much the fingers have spread since the last call. */
  void (*pinch) (GtkWidget *widget, double factor, double x);
} FnlScrollFuncs;

void fnl_widget_add_scrolling (GtkWidget *widget, const FnlScrollFuncs *funcs);
