/* Names the addresses of unwound stacks, from symbol tables, DWARF and the map files of JITs.
 *
 * One thread uses it at a time, which need not be the one that unwinds. Nothing goes online. */

#pragma once

#include "fnl-code-location.h"
#include "fnl-module-set.h"

/* A symbolizer's keys are at least this, so the caller can give smaller ones to frames of its own,
 * such as that of the kernel. */
#define FNL_FIRST_LOCATION_KEY 16

typedef struct
{
  guint64 key; /* the same for equal locations, and for no others */
  FnlCodeLocation location;
} FnlNamedLocation;

typedef struct _FnlSymbolizer FnlSymbolizer;

FnlSymbolizer *fnl_symbolizer_new (FnlModuleSet *modules);
void fnl_symbolizer_free (FnlSymbolizer *self);

/* Adds a folder that is searched for debug files like /usr/lib/debug, and before it. */
void fnl_symbolizer_add_debug_folder (FnlSymbolizer *self, const char *folder);

/* Sets the folder in which JITs write their map files. The default is /tmp. */
void fnl_symbolizer_set_jit_folder (FnlSymbolizer *self, const char *folder);

/* The locations of @code, at least one: its function, then what is inlined there, outermost first.
 * They last as long as the symbolizer.
 *
 * The first address of a large module can take seconds. A repeated one takes nanoseconds, so ask
 * for each sample: a JIT may put another function at the same address. */
const FnlNamedLocation *const *fnl_symbolizer_resolve (FnlSymbolizer *self,
                                                       FnlCodeId code,
                                                       guint *n_locations);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSymbolizer, fnl_symbolizer_free)
