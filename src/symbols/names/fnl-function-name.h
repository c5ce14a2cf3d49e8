/* Turns a symbol into the name that a programmer would use, such as "AI::Update". */

#pragma once

#include <glib.h>

typedef struct
{
  char *text;
  gboolean is_standard; /* of the standard library of C++ or Rust */
} FnlFunctionName;

/* The name has no parameters, return type, version or hash. A part or copy that the compiler made
 * of a function gets that function's name. */
FnlFunctionName fnl_function_name_from_symbol (const char *symbol);

/* Makes a name from @text, a qualified name in C or C++, and takes ownership of it. */
FnlFunctionName fnl_function_name_take (char *text);

gboolean fnl_symbol_is_mangled (const char *symbol);
