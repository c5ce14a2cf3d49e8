/* Unreal Engine's trace format, protocols 4 to 7, from a file or a socket. */

#pragma once

#include "fnl-reader.h"

extern const FnlFormat fnl_utrace_format;
