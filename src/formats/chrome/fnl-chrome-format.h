/* Chrome's Trace Event JSON: an object with "traceEvents", an array of events, or bare events. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

extern const FnlFormat fnl_chrome_format;

G_END_DECLS
