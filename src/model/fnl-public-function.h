/* Tells a library's public functions, which are worth naming to the user, from its internal
 * ones. */

#pragma once

#include "fnl-samples.h"

/* Whether @location is a real function, and not internal to a library. Internal names have a
 * leading underscore, as in __gthread_mutex_lock and std::_Rb_tree. */
gboolean fnl_location_is_public (const FnlLocation *location);
