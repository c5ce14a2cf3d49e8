#include "config.h"

#include "fnl-error.h"

G_DEFINE_QUARK (fnl - error - quark, fnl_error)
