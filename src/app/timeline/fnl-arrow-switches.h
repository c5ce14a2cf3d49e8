/* The seven switches for task arrows, each with the colours of the arrows that it shows. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Its switches are the actions "timeline.task-…". */
GtkWidget *fnl_arrow_switches_new (void);

G_END_DECLS
