/* The programs and libraries that the processes of one recording have mapped, and the addresses in
 * them that stacks have passed through.
 *
 * Two threads may work on a set at once. One owns its address spaces and its unwinder, and the
 * other its symbolizer. Neither waits for the other's reading of files. */

#pragma once

#include "fnl-session.h"

/* An address in a module, as a small number. It stays valid as long as the set, also after the
 * module is unmapped, and is the same in all processes. */
typedef guint32 FnlCodeId;

/* Any address that is in no known mapping. */
#define FNL_CODE_ID_UNKNOWN 0

/* A problem with one file. Each file reports each problem code at most once. */
typedef struct
{
  const char *code; /* a literal, listed in docs/problems.md */
  FnlProblemSeverity severity;
  char *phrase; /* see fnl-phrase.h */
} FnlModuleProblem;

typedef struct _FnlModuleSet FnlModuleSet;

/* Address spaces, unwinders and symbolizers each hold a reference. Safe from any thread. */
FnlModuleSet *fnl_module_set_new (void);
FnlModuleSet *fnl_module_set_ref (FnlModuleSet *self);
void fnl_module_set_unref (FnlModuleSet *self);

/* The problems (FnlModuleProblem) since the last call, or NULL if there are none. The array frees
 * its phrases. Safe from any thread. */
GArray *fnl_module_set_take_problems (FnlModuleSet *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlModuleSet, fnl_module_set_unref)
