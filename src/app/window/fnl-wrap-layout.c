#include "config.h"

#include "fnl-wrap-layout.h"

/* Returns the size that the children take within @width, and with @places also allocates them. */
static GtkRequisition
wrap (GtkWidget *widget, int width, gboolean places)
{
  gboolean is_mirrored = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  GtkRequisition total = { 0 };
  int x = 0, top = 0;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkRequisition size;

      if (!gtk_widget_should_layout (child))
        continue;

      gtk_widget_get_preferred_size (child, NULL, &size);
      if (x > 0 && size.width > width - x)
        {
          x = 0;
          top = total.height;
        }
      if (places)
        gtk_widget_size_allocate (child,
                                  &(GtkAllocation){ is_mirrored ? width - x - size.width : x, top,
                                                    size.width, size.height },
                                  -1);

      x += size.width;
      total = (GtkRequisition){ MAX (total.width, x), MAX (total.height, top + size.height) };
    }

  return total;
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
measure (GtkWidget *widget,
         GtkOrientation orientation,
         int for_size,
         int *minimum,
         int *natural,
         int *minimum_baseline,
         int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    *minimum = *natural = wrap (widget, for_size >= 0 ? for_size : G_MAXINT, FALSE).height;
  else
    {
      *minimum = wrap (widget, 0, FALSE).width;
      *natural = wrap (widget, G_MAXINT, FALSE).width;
    }
}

static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  wrap (widget, width, TRUE);
}

GtkLayoutManager *
fnl_wrap_layout_new (void)
{
  return gtk_custom_layout_new (get_request_mode, measure, allocate);
}
