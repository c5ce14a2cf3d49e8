#include "config.h"

#include "touchpad.h"

#include <math.h>
#include <wayland-server.h>

#include "pointer-gestures-unstable-v1-server.h"
#include "xdg-shell-server.h"

/* What libinput reports for a notch of a wheel. */
#define NOTCH_DISTANCE 10

/* Held by whichever thread uses the rest. */
static GMutex mutex;
static struct wl_display *display;
static struct wl_resource *pointer;
static struct wl_resource *keyboard;
static struct wl_resource *pinch;
static struct wl_resource *window_surface;
static struct wl_resource *entered_surface;

static int dispatch (const void *implementation,
                     void *target,
                     uint32_t opcode,
                     const struct wl_message *request,
                     union wl_argument *args);

static uint32_t
get_time (void)
{
  return (uint32_t) (g_get_monotonic_time () / G_TIME_SPAN_MILLISECOND);
}

/* The data of a resource is the surface that it was made for, if any. */
static struct wl_resource *
create_resource (struct wl_client *client,
                 const struct wl_interface *interface,
                 int version,
                 uint32_t id,
                 struct wl_resource *surface)
{
  struct wl_resource *resource = wl_resource_create (client, interface, version, id);

  wl_resource_set_dispatcher (resource, dispatch, NULL, surface, NULL);

  return resource;
}

/* Makes the object that @request asks for, or gives NULL when it asks for none. */
static struct wl_resource *
create_requested (struct wl_resource *parent,
                  const struct wl_message *request,
                  const union wl_argument *args)
{
  const char *types = request->signature + strspn (request->signature, "0123456789");
  struct wl_resource *surface =
      g_str_equal (request->name, "get_xdg_surface") ? (struct wl_resource *) args[1].o : NULL;

  if (*types != 'n')
    return NULL;

  return create_resource (wl_resource_get_client (parent), request->types[0],
                          wl_resource_get_version (parent), args[0].n, surface);
}

/* Does the least that keeps a client drawing: any size is fine, and every frame is shown at once.
 */
static int
dispatch (const void *implementation,
          void *target,
          uint32_t opcode,
          const struct wl_message *request,
          union wl_argument *args)
{
  struct wl_resource *created = create_requested (target, request, args);
  const char *name = request->name;

  if (g_str_equal (name, "get_pointer"))
    pointer = created;
  else if (g_str_equal (name, "get_keyboard"))
    keyboard = created;
  else if (g_str_equal (name, "get_pinch_gesture"))
    pinch = created;
  else if (g_str_equal (name, "get_toplevel"))
    {
      window_surface = wl_resource_get_user_data (target);
      xdg_toplevel_send_configure (created, 0, 0, &(struct wl_array){ 0 });
      xdg_surface_send_configure (target, wl_display_next_serial (display));
    }
  else if (g_str_equal (name, "attach") && args[0].o != NULL)
    wl_buffer_send_release ((struct wl_resource *) args[0].o);
  else if (g_str_equal (name, "frame"))
    {
      wl_callback_send_done (created, get_time ());
      wl_resource_destroy (created);
    }
  else if (g_str_equal (name, "destroy") || g_str_equal (name, "release"))
    {
      if (target == entered_surface)
        entered_surface = NULL;
      wl_resource_destroy (target);
    }

  return 0;
}

static void
bind_global (struct wl_client *client, void *interface, uint32_t version, uint32_t id)
{
  struct wl_resource *resource = create_resource (client, interface, (int) version, id, NULL);

  if (interface == &wl_seat_interface)
    wl_seat_send_capabilities (resource, WL_SEAT_CAPABILITY_POINTER | WL_SEAT_CAPABILITY_KEYBOARD);
}

static gpointer
serve (gpointer loop)
{
  GPollFD requests = { .fd = wl_event_loop_get_fd (loop), .events = G_IO_IN };

  for (;;)
    {
      g_poll (&requests, 1, -1);
      g_mutex_lock (&mutex);
      wl_event_loop_dispatch (loop, 0);
      wl_display_flush_clients (display);
      g_mutex_unlock (&mutex);
    }

  return NULL;
}

void
touchpad_start_compositor (void)
{
  static const struct
  {
    const struct wl_interface *interface;
    int version;
  } globals[] = {
    { &wl_compositor_interface, 4 }, { &wl_data_device_manager_interface, 3 },
    { &xdg_wm_base_interface, 1 },   { &zwp_pointer_gestures_v1_interface, 1 },
    { &wl_seat_interface, 5 },
  };

  display = wl_display_create ();
  wl_display_init_shm (display);
  for (guint i = 0; i < G_N_ELEMENTS (globals); i++)
    wl_global_create (display, globals[i].interface, globals[i].version,
                      (void *) globals[i].interface, bind_global);

  g_setenv ("WAYLAND_DISPLAY", wl_display_add_socket_auto (display), TRUE);
  g_unsetenv ("DISPLAY");
  g_thread_unref (g_thread_new ("compositor", serve, wl_display_get_event_loop (display)));
}

/* Once the compositor has seen all that GDK has asked for. */
static void
begin_events (void)
{
  gdk_display_sync (gdk_display_get_default ());
  g_mutex_lock (&mutex);
}

/* The answer to the sync comes after the events, and GDK holds some back until the next frame. */
static void
end_events (void)
{
  g_mutex_unlock (&mutex);
  gdk_display_sync (gdk_display_get_default ());
  fnl_ui_wait_for_paint ();
}

void
touchpad_point_at (GtkWidget *widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  double offset_x, offset_y;

  g_assert_true (gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), x, y, &x, &y));
  gtk_native_get_surface_transform (native, &offset_x, &offset_y);

  begin_events ();
  if (entered_surface != window_surface)
    wl_pointer_send_enter (pointer, wl_display_next_serial (display), window_surface, 0, 0);
  entered_surface = window_surface;
  wl_pointer_send_motion (pointer, get_time (), wl_fixed_from_double (x + offset_x),
                          wl_fixed_from_double (y + offset_y));
  wl_pointer_send_frame (pointer);
  end_events ();
}

void
touchpad_hold (GdkModifierType modifiers)
{
  /* These two have the same bits in every keymap as in GDK. */
  begin_events ();
  wl_keyboard_send_modifiers (keyboard, wl_display_next_serial (display),
                              modifiers & (GDK_SHIFT_MASK | GDK_CONTROL_MASK), 0, 0, 0);
  end_events ();
}

/* Each step is handled before the next is sent, or GDK would add them up. */
void
touchpad_scroll (double dx, double dy, guint n_steps)
{
  for (guint i = 0; i < n_steps; i++)
    {
      begin_events ();
      wl_pointer_send_axis_source (pointer, WL_POINTER_AXIS_SOURCE_FINGER);
      wl_pointer_send_axis (pointer, get_time (), WL_POINTER_AXIS_HORIZONTAL_SCROLL,
                            wl_fixed_from_double (dx));
      wl_pointer_send_axis (pointer, get_time (), WL_POINTER_AXIS_VERTICAL_SCROLL,
                            wl_fixed_from_double (dy));
      wl_pointer_send_frame (pointer);
      end_events ();
    }

  begin_events ();
  wl_pointer_send_axis_source (pointer, WL_POINTER_AXIS_SOURCE_FINGER);
  wl_pointer_send_axis_stop (pointer, get_time (), WL_POINTER_AXIS_HORIZONTAL_SCROLL);
  wl_pointer_send_axis_stop (pointer, get_time (), WL_POINTER_AXIS_VERTICAL_SCROLL);
  wl_pointer_send_frame (pointer);
  end_events ();
}

void
touchpad_pinch (double scale, guint n_steps)
{
  begin_events ();
  zwp_pointer_gesture_pinch_v1_send_begin (pinch, wl_display_next_serial (display), get_time (),
                                           window_surface, 2);
  for (guint i = 1; i <= n_steps; i++)
    zwp_pointer_gesture_pinch_v1_send_update (
        pinch, get_time (), 0, 0, wl_fixed_from_double (pow (scale, (double) i / n_steps)), 0);
  zwp_pointer_gesture_pinch_v1_send_end (pinch, wl_display_next_serial (display), get_time (),
                                         FALSE);
  end_events ();
}

void
touchpad_turn_wheel (int notches)
{
  begin_events ();
  wl_pointer_send_axis_source (pointer, WL_POINTER_AXIS_SOURCE_WHEEL);
  wl_pointer_send_axis_discrete (pointer, WL_POINTER_AXIS_VERTICAL_SCROLL, notches);
  wl_pointer_send_axis (pointer, get_time (), WL_POINTER_AXIS_VERTICAL_SCROLL,
                        wl_fixed_from_int (notches * NOTCH_DISTANCE));
  wl_pointer_send_frame (pointer);
  end_events ();
}
