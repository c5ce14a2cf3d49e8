/* Names the addresses of unwound stacks, from symbol tables, DWARF and the map files of JITs.
 *
 * Only one thread may use it at a time, which need not be the thread that unwinds. It never uses
 * the network. */

#pragma once

#include "fnl-code-location.h"
#include "fnl-module-set.h"

/* The lowest `key` of an FnlNamedLocation. The caller can use smaller keys for placeholder frames
 * of its own, such as the one for time in the kernel. */
#define FNL_FIRST_LOCATION_KEY 16

typedef struct
{
  guint64 key; /* two locations have the same key if and only if they are equal */
  FnlCodeLocation location;
} FnlNamedLocation;

typedef struct _FnlSymbolizer FnlSymbolizer;

FnlSymbolizer *fnl_symbolizer_new (FnlModuleSet *modules);
void fnl_symbolizer_free (FnlSymbolizer *self);

/* Adds a folder to search for debug files. It has the layout of /usr/lib/debug, and is searched
 * before that. */
void fnl_symbolizer_add_debug_folder (FnlSymbolizer *self, const char *folder);

/* Sets the folder in which JITs write their map files. The default is /tmp. */
void fnl_symbolizer_set_jit_folder (FnlSymbolizer *self, const char *folder);

/* Returns the locations of @code, at least one: its function, then the functions inlined there,
 * outermost first. They last as long as the symbolizer.
 *
 * The first address of a large module can take seconds, but a repeated address takes nanoseconds.
 * Do not cache the result, since a JIT may put another function at the same address. */
const FnlNamedLocation *const *fnl_symbolizer_resolve (FnlSymbolizer *self,
                                                       FnlCodeId code,
                                                       guint *n_locations);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSymbolizer, fnl_symbolizer_free)
