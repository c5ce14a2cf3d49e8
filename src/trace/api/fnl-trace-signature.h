/* Finds a function's qualified name in the __PRETTY_FUNCTION__ of GCC or Clang. */

#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Writes a name such as "Physics::Update" to @name. It has no return type, parameters, template
 * arguments or anonymous namespaces, since the two compilers spell those differently. Returns false
 * if there is no name, or it does not fit. */
bool fnl_trace_signature_get_name (const char *signature, char *name, size_t size);
