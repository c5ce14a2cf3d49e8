/* The programs and libraries that the processes of one recording have mapped, and the addresses in
 * them that stacks have passed through.
 *
 * Two threads may use a set at once: one owns its address spaces and its unwinder, and the other
 * its symbolizer. Neither blocks while the other reads files. */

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
  const char *code; /* a static string, listed in docs/problems.md */
  FnlProblemSeverity severity;
  char *phrase; /* the message in translatable form; see fnl-phrase.h */
} FnlModuleProblem;

typedef struct _FnlModuleSet FnlModuleSet;

/* A set is reference-counted, and any thread may take or drop a reference. Address spaces,
 * unwinders and symbolizers each hold one. */
FnlModuleSet *fnl_module_set_new (void);
FnlModuleSet *fnl_module_set_ref (FnlModuleSet *self);
void fnl_module_set_unref (FnlModuleSet *self);

/* The problems (FnlModuleProblem) since the last call, or NULL if there are none. The array owns
 * their `phrase` strings. Safe from any thread. */
GArray *fnl_module_set_take_problems (FnlModuleSet *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlModuleSet, fnl_module_set_unref)
