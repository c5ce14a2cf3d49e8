/* build-aux/lint has clang-tidy read this before each file.
 *
 * GLib's and GTK's headers define six inline functions for each type that g_autoptr() knows, and
 * clang-tidy spends much of its time on walking through them. It reports nothing there, and does
 * not follow the cleanup attribute. So they are replaced by one declaration for all types. */

#if __has_include(<glib.h>)

#include "config.h"

#include <glib.h>

void fnl_lint_clean_up (const void *variable);

#undef G_DEFINE_AUTOPTR_CLEANUP_FUNC
#undef _GLIB_DEFINE_AUTOPTR_CHAINUP
#undef g_autoptr
#undef g_autolist
#undef g_autoslist

#define G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, func) _Static_assert(sizeof &func, "");
#define _GLIB_DEFINE_AUTOPTR_CHAINUP(Type, Parent)
#define g_autoptr(Type) __attribute__ ((cleanup (fnl_lint_clean_up))) __typeof__ (Type *)
#define g_autolist(Type) g_autoptr (GList)
#define g_autoslist(Type) g_autoptr (GSList)

#endif
