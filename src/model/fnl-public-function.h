/* Which functions of the system are fit to be named to a person. */

#pragma once

#include "fnl-samples.h"

/* Whether @location is a function, and not of a library's inner workings. Those have a leading
 * underscore, as __gthread_mutex_lock and std::_Rb_tree do. */
gboolean fnl_location_is_public (const FnlLocation *location);
