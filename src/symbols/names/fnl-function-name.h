/* Turns a symbol into the name that a programmer would use, such as "AI::Update". */

#pragma once

#include <glib.h>

typedef struct
{
  char *text;
  gboolean is_standard; /* the function is in the standard library of C++ or Rust */
} FnlFunctionName;

/* Demangles @symbol, leaving out parameters, return type, version and hash. A compiler's clone of a
 * function, such as "f.cold", gets that function's name. */
FnlFunctionName fnl_function_name_from_symbol (const char *symbol);

/* Makes a name from @text, a qualified name in C or C++, and takes ownership of it. */
FnlFunctionName fnl_function_name_take (char *text);

gboolean fnl_symbol_is_mangled (const char *symbol);
