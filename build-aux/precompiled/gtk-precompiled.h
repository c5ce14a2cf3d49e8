/* Compiled once for each target that has `c_pch: gtk_pch`. */

#include "config.h"

#include <adwaita.h>
#include <math.h>
