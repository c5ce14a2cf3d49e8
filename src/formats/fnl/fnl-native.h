/* Fenceline's own format, from a file or straight from a game. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

extern const FnlFormat fnl_native_format;

G_END_DECLS
