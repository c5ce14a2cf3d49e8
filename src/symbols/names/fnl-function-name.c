#include "config.h"

#include "fnl-function-name.h"

/* Without this macro, libiberty declares a basename() that clashes with libc's. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* Fedora's path, without the libiberty/ folder */
#endif
#include <setjmp.h>

/* Mangled names have back-references, so a short one can expand to gigabytes without a limit. */
#define MAX_NAME_LENGTH 16384

typedef int (*Demangler) (const char *symbol, int options, demangle_callbackref write, void *data);

typedef struct
{
  GString *text;
  jmp_buf too_long;
} Output;

static gboolean
has_any_prefix (const char *text, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (g_str_has_prefix (text, *prefixes))
      return TRUE;

  return FALSE;
}

gboolean
fnl_symbol_is_mangled (const char *symbol)
{
  return g_str_has_prefix (symbol, "_Z") || g_str_has_prefix (symbol, "_R");
}

/* Cuts off a suffix that the compiler added, such as ".cold" or ".isra.0". Other dots stay, as the
 * names of Go and Rust are full of them. */
static void
cut_clone_suffix (char *symbol)
{
  static const char *const kinds[] = {
    "cold", "part", "isra", "constprop", "lto_priv", "localalias", "llvm", "__uniq", "specialized",
  };

  for (char *dot = symbol; *dot != '\0' && (dot = strchr (dot + 1, '.')) != NULL;)
    for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
      if (g_str_has_prefix (dot + 1, kinds[i]) && dot[-1] != '.')
        {
          const char *rest = dot + 1 + strlen (kinds[i]);

          if (*rest == '\0' || (*rest == '.' && rest[1] != '.'))
            {
              *dot = '\0';
              return;
            }
        }
}

/* The demangler's output callback. Demanglers that take a callback keep their state on the stack,
 * so longjmp() out of here leaks nothing. */
static void
write_part (const char *part, gsize length, void *data)
{
  Output *output = data;

  if (output->text->len + length > MAX_NAME_LENGTH)
    longjmp (output->too_long, 1);

  g_string_append_len (output->text, part, length);
}

static gboolean
demangle (Demangler demangler, const char *symbol, GString *text)
{
  Output output = { .text = g_string_truncate (text, 0) };

  if (setjmp (output.too_long) != 0)
    return FALSE;

  return demangler (symbol, DMGL_ANSI, write_part, &output) != 0;
}

static void
erase_abi_tags (GString *name)
{
  const char *end;

  for (const char *tag = name->str;
       (tag = strstr (tag, "[abi:")) != NULL && (end = strchr (tag, ']')) != NULL;)
    g_string_erase (name, tag - name->str, end + 1 - tag);
}

/* Removes the parameters of a function that encloses a lambda or a local class. The demangler keeps
 * them, as in "AI::Update(float) const::{lambda()#1}::operator()". */
static void
erase_enclosing_parameters (GString *name)
{
  gsize open = 0;
  guint depth = 0;

  for (gsize i = 0; i < name->len; i++)
    if (name->str[i] == '(' && depth++ == 0)
      open = i;
    else if (name->str[i] == ')' && depth > 0 && --depth == 0
             && !g_str_has_prefix (name->str + open, "(anonymous namespace)"))
      {
        gsize end =
            i + 1 + (g_str_has_prefix (name->str + i + 1, " const") ? strlen (" const") : 0);

        if (open > 0 && g_str_has_prefix (name->str + end, "::"))
          {
            g_string_erase (name, open, end - open);
            i = open;
          }
      }
}

FnlFunctionName
fnl_function_name_take (char *text)
{
  static const char *const standard[] = { "std::", "__gnu_cxx::", "__cxxabiv1::", NULL };

  return (FnlFunctionName){ text, has_any_prefix (text, standard) };
}

FnlFunctionName
fnl_function_name_from_symbol (const char *symbol)
{
  /* These prefixes mean the standard library only in Rust symbols, since many C++ engines have a
   * namespace "core". */
  static const char *const rust_crates[] = { "std::", "core::", "alloc::", NULL };
  g_autofree char *plain = g_strndup (symbol, MIN (strcspn (symbol, "@"), MAX_NAME_LENGTH));
  g_autoptr (GString) name = g_string_new (NULL);

  cut_clone_suffix (plain);

  /* Rust's legacy mangling is also valid C++ mangling, so Rust is tried first. */
  if (demangle (rust_demangle_callback, plain, name))
    return (FnlFunctionName){
      g_strdup (name->str),
      has_any_prefix (name->str + (name->str[0] == '<'), rust_crates),
    };

  if (demangle (cplus_demangle_v3_callback, plain, name))
    {
      erase_abi_tags (name);
      erase_enclosing_parameters (name);
    }
  else
    {
      /* glibc calls its own functions through aliases with the prefix "__GI_", so strip it. */
      g_string_assign (name, plain + (g_str_has_prefix (plain, "__GI_") ? strlen ("__GI_") : 0));
    }

  return fnl_function_name_take (g_strdup (name->str));
}
