/* Tells the measurements in a frame log from what is left when its writer subtracts unsigned
 * counters the wrong way round, such as -1844674407370955 ms: 2^64 ticks of a 10 MHz clock. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether @value is such a remnant. @is_small says that its column holds milliseconds or a sensor's
 * readings, which never reach 10^9. Other columns may hold large numbers, such as bytes or
 * timestamps. */
gboolean fnl_is_wrapped_value (double value, gboolean is_small);

/* Whether a frame can be that long. */
gboolean fnl_is_frame_time (double milliseconds);

G_END_DECLS
