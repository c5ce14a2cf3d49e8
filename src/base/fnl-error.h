/* The error domain of failures that Fenceline expects, such as bad input. */

#pragma once

#include <glib.h>

#define FNL_ERROR (fnl_error_quark ())

typedef enum
{
  FNL_ERROR_UNKNOWN_FORMAT, /* the input is of no format that Fenceline reads */
  FNL_ERROR_UNSUPPORTED,    /* a known format, but an unsupported version or variant */
  FNL_ERROR_DAMAGED,        /* nothing of the input can be used */
  FNL_ERROR_LIMIT,          /* the input is past a documented limit */
  FNL_ERROR_INVALID_VALUE,  /* an argument or a value from the user is invalid */
  FNL_ERROR_NO_DATA,        /* the trace lacks what was asked for */
  FNL_ERROR_NO_TICK_RATE,   /* the input cannot be read until the user gives its clock's rate */
} FnlError;

GQuark fnl_error_quark (void);
