/* Compiled once for each target that has `c_pch: gio_pch`. */

#include "config.h"

#include <gio/gio.h>
#include <math.h>
