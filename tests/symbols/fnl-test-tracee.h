/* A real program under ptrace, which is stopped wherever a test wants to see its stack. */

#pragma once

#include "fnl-symbolizer.h"
#include "fnl-unwinder.h"

typedef struct
{
  GPid pid;
  GPid thread; /* the one that is stopped */
  FnlModuleSet *modules;
  FnlAddressSpace *space;
  FnlUnwinder *unwinder;
  FnlSymbolizer *symbolizer;
  FnlStackCopy copy; /* of the last stop, with all registers */
  guint8 bytes[65536];
} FnlTestTracee;

/* Starts a program, stopped at its first instruction. */
FnlTestTracee *fnl_test_tracee_new (const char *const *argv);
void fnl_test_tracee_free (FnlTestTracee *self);

/* Starts a program, runs it to its first trap and reads its maps. */
FnlTestTracee *fnl_test_tracee_trap (const char *program, const char *argument);

/* Each stops again, and renews the copy. The maps are the caller's to read. */
void fnl_test_tracee_run_to_trap (FnlTestTracee *self);
void fnl_test_tracee_step (FnlTestTracee *self);
void fnl_test_tracee_run_for (FnlTestTracee *self, gulong microseconds);

void fnl_test_tracee_read_maps (FnlTestTracee *self);

/* The copy's functions, outermost first, as "main > update > (inlined) > leaf". A whole stack
 * starts with "|" and a cut one with "...", in place of the system's frames that lead it, and a
 * guessed one ends with " ?". Further frames of system modules in a row are one "*". */
char *fnl_test_tracee_dup_stack (FnlTestTracee *self);

/* Maps the whole file at @path at FNL_TEST_BASE, as the main program. */
#define FNL_TEST_BASE G_GUINT64_CONSTANT (0x10000000)
FnlAddressSpace *fnl_test_map_file (FnlModuleSet *modules, const char *path);

/* The codes of the problems since the last call, with spaces between them. */
char *fnl_test_take_problem_codes (FnlModuleSet *modules);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTestTracee, fnl_test_tracee_free)
