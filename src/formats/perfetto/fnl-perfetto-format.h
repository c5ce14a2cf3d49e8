/* Perfetto's protobuf traces. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

extern const FnlFormat fnl_perfetto_format;

G_END_DECLS
